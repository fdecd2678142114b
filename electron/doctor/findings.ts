// This file joins the lacks that have one cause, and says what to do about each.
import { count, listOf } from '../../shared/count.ts';
import type { Source } from '../../shared/diagnostics.ts';
import type { DoctorTool, Missing, MissingPlace } from '../../shared/doctor.ts';
import { namesOfTools } from '../../shared/doctor-words.ts';
import { flatMapInSlices } from '../base/slices.ts';
import { maskText } from '../secrets/masking.ts';
import type { Lack } from './needs.ts';

export interface PlacedLack extends Lack, Pick<MissingPlace, 'entry' | 'tools'> {
  source: Source;
}

interface Wording {
  name: string;
  /** This many different paths have the cause. With several, the name is their folder's. */
  paths: number;
  tools: readonly DoctorTool[];
  canBeSaved: boolean;
  key?: string;
}

const MAX_SHOWN_LENGTH = 300;
const KIND_ORDER: readonly Missing['kind'][] = ['command', 'interpreter', 'path', 'permission', 'variable', 'link'];

const INSTALLS: Record<string, string> = {
  ...Object.fromEntries(['node', 'npm', 'npx'].map((name) => [name, 'Node.js'])),
  uvx: 'uv',
  bunx: 'Bun',
  pwsh: 'PowerShell',
};
const SYSTEMS: Record<string, NodeJS.Platform> = {
  ...Object.fromEntries(['osascript', 'afplay', 'say', 'pbcopy', 'terminal-notifier'].map((name) => [name, 'darwin'])),
  ...Object.fromEntries(['cmd', 'cmd.exe', 'powershell', 'powershell.exe', 'wsl'].map((name) => [name, 'win32'])),
};

function commandAdvice(name: string): string {
  const system = Object.hasOwn(SYSTEMS, name) && SYSTEMS[name] !== process.platform && SYSTEMS[name];
  if (system) return `It belongs to ${system === 'darwin' ? 'macOS' : 'Windows'}. Use a command that this system has.`;
  return `Install ${Object.hasOwn(INSTALLS, name) ? INSTALLS[name] : 'it'}, or add its folder to the PATH.`;
}

const WORDS: Record<Missing['kind'] | NonNullable<Lack['detail']>, (wording: Wording) => [string, string]> = {
  command: ({ name }) => [`The command ${name} is not on the PATH.`, commandAdvice(name)],
  'has-arguments': ({ name }) => [
    `The command "${name}" is not on the PATH, since its arguments count as part of its name.`,
    'Give the program and each argument separately.',
  ],
  interpreter: ({ name }) => [
    `The interpreter ${name}, which a script's first line names, does not exist.`,
    'Install it, or start the script with "#!/usr/bin/env" and its name.',
  ],
  'line-endings': ({ name, paths }) => [
    `${paths > 1 ? `${count(paths, 'script')} have` : `${name} has`} Windows line endings, so the interpreter is not found.`,
    'Save with LF line endings.',
  ],
  path: ({ name, paths }) => [
    paths > 1 ? `${name} does not exist, and ${count(paths, 'path')} lead into it.` : `${name} does not exist.`,
    'Create, build or install it, or correct the path.',
  ],
  dangling: ({ name }) => [`${name} is a link that leads nowhere.`, 'Restore its target, or correct the link.'],
  'empty-folder': ({ name }) => [
    `${name} is not found, since a server of your own starts in an empty folder.`,
    'Write the whole path, or set "cwd".',
  ],
  unexpanded: ({ name, tools }) => [
    `${name} is not found, since ${name.startsWith('~') ? '"~"' : 'a variable'} is not expanded there by ${listOf(namesOfTools(tools))}.`,
    'Write the whole path, or start it through "sh -c".',
  ],
  'not-a-file': ({ name }) => [`${name} is a folder, and cannot be run.`, 'Name the program in it.'],
  'not-a-folder': ({ name }) => [`${name} is a file, where a folder is needed.`, 'Correct the path.'],
  permission: ({ name, paths }) => [
    paths > 1 ? `${count(paths, 'script')} in ${name} are not executable.` : `${name} is not executable.`,
    `Run "chmod +x" on ${paths > 1 ? 'them' : 'it'}.`,
  ],
  variable: ({ name, canBeSaved, tools }) => [
    `The variable ${name} is not set.`,
    canBeSaved
      ? `Export it in your shell's profile, or${tools.length > 1 ? ', for Dotdeck alone,' : ''} save it in the app under Settings, Variables.`
      : "Export it in your shell's profile, and start the tool again.",
  ],
  withheld: ({ name }) => [
    `The variable ${name} holds a secret, and Dotdeck gives none to a hook.`,
    'Have the hook read it from a file or a keychain.',
  ],
  'not-passed': ({ name, tools, key }) => [
    `The variable ${name} is not passed on by ${listOf(namesOfTools(tools))}.`,
    `Name it in the entry's "${key}", and export it in your shell's profile.`,
  ],
  'other-tools': ({ name, tools }) => [
    `The variable ${name} is not set by ${listOf(namesOfTools(tools))} here.`,
    /_PROJECT_DIR$|^workspace/.test(name)
      ? 'Use a relative path or, in a hook, "$(git rev-parse --show-toplevel)".'
      : /PLUGIN_|^extension/.test(name)
        ? 'Only an installed plugin gets it. Install this as one, or write the path.'
        : 'A hook gets its event as JSON on standard input. Read the value from there.',
  ],
  link: ({ name, paths }) => [
    paths > 1
      ? `${count(paths, 'link')} lead to ${name}, which does not exist.`
      : `A link leads to ${name}, which does not exist.`,
    `Restore it, or correct or delete the ${paths > 1 ? 'links' : 'link'}.`,
  ],
};

/** Masking comes first, since a secret that was cut would no longer be known. */
export function shown(text: string): string {
  const masked = maskText(text).replaceAll('\0', '');
  return masked.length > MAX_SHOWN_LENGTH ? `${masked.slice(0, MAX_SHOWN_LENGTH)}…` : masked;
}

const toolsOf = (lacks: readonly PlacedLack[]) => [...new Set(lacks.flatMap(({ tools }) => tools))];

/** The folder is cut from the text as written, and so may be a whole variable. */
function folderOf({ written, depth = 0 }: Lack): string {
  const names = written.replace(/[/\\]+$/, '').split(/(?=[/\\])/);
  return depth >= names.length && !written.includes('$')
    ? '.'
    : names.slice(0, Math.max(1, names.length - depth)).join('');
}

function findingOf(first: PlacedLack, lacks: readonly PlacedLack[]): Missing {
  const { kind, detail } = first;
  const byPlace = Map.groupBy(lacks, ({ source, entry, written }) =>
    [source.path, source.line, entry?.id, written].join('\0'),
  );
  const places = [...byPlace.values()].flatMap((same) =>
    same.slice(0, 1).map(({ source: { layer, path, line }, entry, written }) => ({
      ...{ layer, path, line },
      entry: entry && { ...entry, id: shown(entry.id) },
      written: shown(written),
      tools: toolsOf(same),
    })),
  );
  const names = new Set(
    lacks.map(({ written, depth = 0 }) => written.split(/[/\\]/).slice(-Math.max(depth, 1)).join('/')),
  );
  const name = shown(names.size > 1 ? folderOf(first) : first.written);
  const tools = toolsOf(lacks);
  const canBeSaved =
    kind === 'variable' &&
    !detail &&
    lacks.some(({ entry, tools }) => tools[0] === 'dotdeck' && entry?.kind === 'mcp-server');
  const paths = kind === 'link' ? places.length : names.size;
  const [message, advice] = WORDS[detail ?? kind]({ name, paths, tools, canBeSaved, key: first.key });
  return { kind, name, message, advice, canBeSaved, tools, places };
}

/** The workspace's own findings come before the user's. */
export async function findingsOf(lacks: readonly PlacedLack[]): Promise<Missing[]> {
  const groups = Map.groupBy(lacks, ({ kind, cause }) => `${kind} ${cause}`).values();
  const rankOf = ({ kind, places }: Missing) =>
    (places.some(({ layer }) => layer === 'workspace') ? 0 : KIND_ORDER.length) + KIND_ORDER.indexOf(kind);
  const findings = await flatMapInSlices(groups, (group) => (group[0] ? [findingOf(group[0], group)] : []));
  return findings.sort((a, b) => rankOf(a) - rankOf(b));
}
