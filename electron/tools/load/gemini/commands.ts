// Gemini CLI's commands are TOML files. The model is never shown them, and a name that two share runs neither.
import path from 'node:path';
import { ParseError, parseTOML } from 'toml-eslint-parser';
import { valueAt } from '../../formats/keys.ts';
import { asToml, hasByteOrderMark, refusal } from '../documents.ts';
import { relativeName, walk } from '../folders.ts';
import type { LoadedEntry } from '../loader.ts';
import { rivalsOf } from '../names.ts';
import type { Context } from './context.ts';
import type { Extension } from './plugins.ts';

const BUILT_IN = `about auth bug bug-memory chat clear commands compress copy corgi directory docs editor export-session
  extensions footer gemma help ide init mcp memory model policies privacy quit resume rewind settings setup-github
  shortcuts stats tasks terminal-setup theme tools vim`.split(/\s+/);

/** These built-in commands are there unless a setting is off. */
const BUILT_IN_UNLESS_OFF = {
  agents: ['experimental', 'enableAgents'],
  hooks: ['hooksConfig', 'enabled'],
  permissions: ['security', 'folderTrust', 'enabled'],
  plan: ['general', 'plan', 'enabled'],
  skills: ['skills', 'enabled'],
};

/** These are there only if one is on. */
const BUILT_IN_IF_ON = { restore: ['general', 'checkpointing', 'enabled'], voice: ['experimental', 'voiceMode'] };

const MAX_NAME_PART = 50;

function builtInNames({ settings }: Context): Set<string> {
  return new Set([
    ...BUILT_IN,
    ...Object.entries(BUILT_IN_UNLESS_OFF).flatMap(([name, at]) => (settings.off(...at) ? [] : name)),
    ...Object.entries(BUILT_IN_IF_ON).flatMap(([name, at]) => (settings.isOn(...at) ? name : [])),
  ]);
}

/** Gemini CLI's parser is older than Dotdeck's. These are the differences that a prompt can meet. */
function checkOlderToml(saved: string, prompt: string): void {
  if (hasByteOrderMark(saved)) throw refusal('It starts with a byte order mark.');
  const quotes = /["']$/.test(prompt) ? saved.search(/(?:(?<!\\)""""|'''')[ \t]*$/m) : -1;
  if (quotes >= 0) {
    throw refusal(
      'A quotation mark stands right before the three that end the text.',
      saved.slice(0, quotes).split('\n').length,
    );
  }
  try {
    if (/\\[ex]/.test(saved)) parseTOML(saved, { tomlVersion: '1.0.0' });
  } catch (error) {
    // The parser runs out of stack on a very long prompt, which has already been read as newer TOML.
    if (error instanceof RangeError) return;
    if (!(error instanceof ParseError)) throw error;
    throw refusal('This file is not valid TOML 1.0.', error.lineNumber);
  }
}

function asCommand(saved: string): { description?: string } {
  const file = asToml(saved);
  const [prompt, description] = [valueAt(file.data, ['prompt']), valueAt(file.data, ['description'])];
  const needsText = (key: string) => refusal(`It needs a text under "${key}".`, file.lineOf(key));
  if (typeof prompt !== 'string') throw needsText('prompt');
  if (description !== undefined && typeof description !== 'string') throw needsText('description');
  checkOlderToml(saved, prompt);
  return { description };
}

export function nameOfCommand(file: string, folder: string): string {
  const shortened = (part: string) => (part.length > MAX_NAME_PART ? `${part.slice(0, MAX_NAME_PART - 3)}...` : part);
  const parts = relativeName(file, folder).slice(0, -'.toml'.length).split('/');
  return parts.map((part) => shortened(part.replace(/[^\w.-]/g, '_'))).join(':');
}

/** `prefix` goes before a command's name once that name is taken. */
function addCommands(context: Context, folder: string, prefix: string, extension?: Extension) {
  const { files, list } = context;
  return walk(files, folder).flatMap((file) => {
    if (!file.endsWith('.toml')) return [];
    const { value, failure } = files.parse(file, asCommand);
    const id = nameOfCommand(file, folder);
    const name = { kind: 'command', id, path: file, description: value?.description, plugin: extension?.name } as const;
    const runs = { ...name, state: 'on-demand', reason: `Gemini CLI sends it when you type /${id}.` } as const;
    let entry: LoadedEntry;
    if (extension?.off) entry = list.add({ ...name, ...extension.off });
    else entry = failure ? context.addUnread(runs, failure) : list.add(runs);
    return entry.state === 'on-demand' ? { entry, prefix } : [];
  });
}

/** The skills must have been listed. */
export function loadCommands(context: Context, extensions: readonly Extension[]): void {
  const project = context.takesCommandsAndAgents && context.inProjectFolder('commands');
  const commands = [
    ...addCommands(context, context.inUserFolder('commands'), 'user.'),
    ...(project ? addCommands(context, project, 'workspace.') : []),
    ...(context.takesCommandsAndAgents ? extensions : []).flatMap((extension) =>
      addCommands(context, path.join(extension.folder, 'commands'), `${extension.name}:`, extension),
    ),
  ];
  if (commands.length === 0) return;
  const builtIn = builtInNames(context);
  const skills = context.list.entries.filter(
    ({ kind, state, plugin }) => kind === 'skill' && state === 'loaded' && !plugin,
  );
  const skillNames = new Set(skills.map(({ id }) => id));
  for (const [name, group] of Map.groupBy(commands, ({ entry }) => entry.id)) {
    const renamed = new Map<string, number>();
    const namesakes = group.map(({ entry }) => entry);
    for (const { entry, prefix } of group) {
      const earlier = renamed.get(prefix) ?? 0;
      renamed.set(prefix, earlier + 1);
      const related = rivalsOf(entry, namesakes);
      const instead = `/${prefix}${name}${earlier || ''}`;
      if (builtIn.has(name) || related[0]) {
        const cause = builtIn.has(name)
          ? `Gemini CLI has a command of its own called /${name}.`
          : `${context.shown(related[0] ?? '')} has the same name, so /${name} runs neither in Gemini CLI.`;
        Object.assign(entry, { state: 'conflict', reason: `${cause} Type ${instead} for this one.`, related });
      } else if (skillNames.has(name))
        entry.reason += ` A skill has the same name, so in an interactive session it is ${instead}.`;
    }
  }
}
