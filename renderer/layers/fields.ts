import { labelOf } from '../../shared/agent-names.ts';
import { capitalize } from '../../shared/count.ts';
import { revealInvisible } from '../../shared/invisible.ts';
import type { Entry, HookHandler } from '../../shared/manifest.ts';
import { describeSchedule } from '../../shared/schedule.ts';
import type { RuleTrigger } from '../../shared/vocabulary.ts';
import { formatValue } from '../text/format.ts';

/** These fields are shown as the entry's text, or are of no use to a reader. */
const NOT_LISTED = new Set(['body', 'prompt', 'text', 'fingerprint', 'intervalMinutes', 'handlers']);
const ALLOW_LISTS = new Set([
  'tools',
  'mcpServers',
  'skills',
  'allowedTools',
  'enabledTools',
  'enabledServers',
  'enabledBuiltinTools',
  'enabledRuntimeTools',
]);
const LABELS: Record<string, string> = {
  args: 'Arguments',
  env: 'Environment',
  cwd: 'Folder',
  id: 'ID',
  url: 'URL',
  baseUrl: 'Endpoint',
  timeout: 'Timeout (ms)',
  timeoutMinutes: 'Time limit (min)',
  mcpServers: 'MCP servers',
  profileId: 'Runs as',
  disableModelInvocation: 'Only on request',
  trigger: 'Applies',
  globs: 'Files',
  argumentHint: 'Arguments',
};
const TRIGGERS: Record<RuleTrigger, string> = {
  always_on: 'Always',
  glob: 'When the agent reads or writes one of its files',
  model_decision: 'When the model finds that its description fits',
  manual: 'When you type its ID after a slash',
};

function showField(name: string, value: unknown): string {
  if (value === null || value === undefined || value === false) return '';
  if (value === true) return 'Yes';
  if (Array.isArray(value)) {
    return value.length === 0 && ALLOW_LISTS.has(name)
      ? 'None'
      : value.map(formatValue).join(name === 'args' || name === 'globs' ? '\n' : ', ');
  }
  if (typeof value !== 'object') return String(value);
  return Object.entries(value)
    .map(([key, inner]) => `${key}: ${formatValue(inner)}`)
    .join('\n');
}

/** The list has the fields that are set, in words, and then the front matter keys that Dotdeck does not use. */
export function listFields(entry: Entry): { key: string; label: string; text: string }[] {
  // A rule's files are listed right below its trigger.
  const order = entry.kind === 'rule' && { trigger: null, globs: null };
  const fields: Record<string, unknown> = { ...order, ...entry.fields };
  if (entry.kind === 'task') fields.schedule = describeSchedule(entry.fields);
  if (entry.kind === 'rule') fields.trigger = TRIGGERS[entry.fields.trigger];
  if (entry.kind === 'agent') Object.assign(fields, entry.fields.toolConfig, { toolConfig: null });
  const label = labelOf(entry);
  for (const key of ['name', 'displayName']) if (fields[key] === label) fields[key] = null;
  if (label !== entry.spelling) fields.id = entry.spelling;

  const known = Object.entries(fields)
    .filter(([name]) => !NOT_LISTED.has(name))
    .map(([name, value]) => ({
      key: name,
      label: LABELS[name] ?? capitalize(name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)),
      text: showField(name, value),
    }));
  const extra = Object.entries(entry.extra ?? {}).map(([name, value]) => ({
    key: `extra.${name}`,
    label: name,
    text: value === false ? 'No' : showField('', value),
  }));
  return [...known, ...extra].filter(({ text }) => text !== '');
}

/** A hook has one list for each of its handlers. */
export function listHandlerFields({ event, matcher, type, command, timeout, extra = {} }: HookHandler) {
  const rows: [string, unknown][] = [
    ['Event', event],
    ['Matcher', matcher],
    ['Type', type === 'command' ? null : type],
    ['Command', command],
    ['Time limit', timeout && `${timeout} s`],
    ...Object.entries(extra).map(([name, value]): [string, unknown] => [name, value === false ? 'No' : value]),
  ];
  return rows
    .map(([label, value], index) => ({
      key: String(index),
      label,
      text: revealInvisible(showField('', value)),
      isCode: label === 'Command' || label === 'Matcher',
    }))
    .filter(({ text }) => text !== '');
}

/** An entry's text is what it gives the model. Only a skill's is not in the manifest. */
export function entryText(entry: Entry, fileBody: string): string {
  const { fields } = entry;
  if (entry.kind === 'skill') return fileBody;
  if ('body' in fields) return fields.body;
  if ('prompt' in fields) return fields.prompt;
  return 'text' in fields ? fields.text : '';
}
