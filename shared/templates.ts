import { PROVIDER_IDS } from './providers.ts';
import type { Kind } from './vocabulary.ts';

export interface FormField {
  name: string;
  label: string;
  /** `lines` holds one item a line. */
  control: 'line' | 'lines' | 'text' | readonly string[];
  isRequired?: boolean;
  /** What the form starts with. */
  initial?: string;
  hint?: string;
}

const id: FormField = {
  name: 'id',
  label: 'ID',
  control: 'line',
  isRequired: true,
  hint: 'Lower case, digits and hyphens.',
};
const body = (label: string, initial: string): FormField => ({
  name: 'body',
  label,
  control: 'text',
  isRequired: true,
  initial,
});
const description = (hint: string): FormField => ({
  name: 'description',
  label: 'Description',
  control: 'line',
  isRequired: true,
  hint,
});

/** The form that creates each kind. An empty value is an absent one. */
export const CREATE_FORMS: Record<Kind, FormField[]> = {
  'system-prompt': [body('Prompt', 'You are a careful, concise assistant.')],
  instructions: [body('Instructions', '# How to work here\n\n- ')],
  'repo-instructions': [body('Instructions', '# About this repository\n\n## Commands\n\n## Conventions\n')],
  skill: [id, description('What it does, and when to use it. The model chooses by this.'), body('Steps', '1. ')],
  'mcp-server': [
    id,
    {
      name: 'command',
      label: 'Command',
      control: 'line',
      hint: 'For a local server: its program, or its whole command line. Give this or a URL.',
    },
    { name: 'args', label: 'Arguments', control: 'lines', hint: 'One a line.' },
    { name: 'env', label: 'Environment', control: 'lines', hint: 'NAME=value, one a line. Write a secret as ${NAME}.' },
    { name: 'url', label: 'URL', control: 'line', hint: 'For a remote server.' },
    {
      name: 'headers',
      label: 'Headers',
      control: 'lines',
      hint: 'Name: value, one a line. Write a secret as ${NAME}.',
    },
  ],
  'model-preset': [
    id,
    { name: 'provider', label: 'Provider', control: PROVIDER_IDS, isRequired: true, initial: 'anthropic' },
    { name: 'model', label: 'Model', control: 'line', isRequired: true },
    { name: 'baseUrl', label: 'Base URL', control: 'line', hint: "Only if it is not the provider's own." },
    {
      name: 'keyVariable',
      label: 'Key variable',
      control: 'line',
      hint: "Only if it is not the provider's usual one.",
    },
  ],
  agent: [
    id,
    description('When work should be handed to it.'),
    { name: 'tools', label: 'Tools', control: 'line', hint: "Comma-separated. Empty allows all of its parent's." },
    { name: 'model', label: 'Preset', control: 'line', hint: "Empty for its parent's model." },
    body('Prompt', 'You are '),
  ],
  task: [
    id,
    { name: 'name', label: 'Name', control: 'line' },
    {
      name: 'schedule',
      label: 'Schedule',
      control: 'line',
      isRequired: true,
      initial: '0 9 * * 1-5',
      hint: 'A cron expression, or a number of minutes.',
    },
    body('Prompt', ''),
  ],
  memory: [
    id,
    { name: 'title', label: 'Title', control: 'line' },
    { name: 'tags', label: 'Topics', control: 'line', hint: 'Comma-separated.' },
    { name: 'importance', label: 'Importance', control: ['low', 'normal', 'high', 'critical'], initial: 'normal' },
    body('Text', ''),
  ],
};
