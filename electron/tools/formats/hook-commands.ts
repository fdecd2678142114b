// A hook's command must find the project's scripts in each tool. Its script also gives an imported hook a name.
import type { OtherToolId } from '../../../shared/other-tools.ts';
import { normalizeId, slugOf } from '../../formats/names.ts';

export interface HookPlace {
  tool: OtherToolId;
  isGlobal: boolean;
  /** The workspace lies at this path in its repository, with forward slashes. It is empty at the top. */
  subfolder: string;
}

const PROJECT = /\$(?:(?:CLAUDE|GEMINI|CURSOR)_PROJECT_DIR\b|\{(?:CLAUDE|GEMINI|CURSOR)_PROJECT_DIR\})/g;
const braced = (name: string) => `\${${name}_PROJECT_DIR}`;
const GIT_TOP = '$(git rev-parse --show-toplevel)';
const ENTER_PROJECT = 'cd "$CLAUDE_PROJECT_DIR" || exit; ';
const ENTER_CURSOR = 'cd "$HOME/.cursor" || exit; ';

const SCRIPT = /\.(?:[cm]?[jt]s|py|rb|php|pl|go|(?:ba|z)?sh|ps1|cmd|bat)$/i;
const LAUNCHER =
  /^(?:(?:ba|z)?sh|node|npx|bunx?|deno|p?npm|yarn|uvx?|python[\d.]*|run|exec|env|xargs|if|then|else|do)$/;
/** These commands say little of what a hook is for, so any other names it first. */
const PLUMBING =
  /^(?:cat|jq|tr|read|echo|printf|grep|head|tail|test|true|exit|export|set|cd|fi|done|for|while|case|esac)$/;

const isLauncher = (word: string) => LAUNCHER.test(word.replace(/^.*\//, ''));

const wordsOf = (command: string) =>
  command
    .replaceAll(GIT_TOP, '$TOP')
    .replace(/^[ \t]*#.*$/gm, '')
    .replace(/(?:\bcd[ \t]|[<>])[ \t]*[^\s;&|]+/g, '')
    .replace(/["']/g, '')
    .split(/[\s;&|()]+/)
    .filter(Boolean);

/** The result is the first script that the command names, or its program where a path leads to that. */
function scriptIn(command: string): string | undefined {
  const words = wordsOf(command).filter((word) => !/^-|[*=]|:\/\//.test(word));
  const [program] = words.filter((word) => !isLauncher(word));
  const isPath = program && /^[\w.$~/][^@]*\/[\w.-]+$/.test(program) && !/^(?:\/usr)?\/bin\//.test(program);
  return words.find((word) => SCRIPT.test(word) && !word.startsWith('\\')) ?? (isPath ? program : undefined);
}

const hasRelativeScript = (command: string) =>
  /^[\w.][^:]*$/.test(scriptIn(command) ?? '') && !/^\s*cd\s/.test(command);

/** Every spelling of the project's folder becomes one. */
export const plainCommand = (command: string) => command.trim().replace(PROJECT, () => braced('CLAUDE'));

/** Commands that run one script have the same subject, and any other command is its own. */
export function subjectOf(command: string): string {
  const plain = plainCommand(command);
  return scriptIn(plain)?.replace(/^(?:\$\{CLAUDE_PROJECT_DIR(?::-[^}]*)?\}|\$TOP|\.)\//, '') ?? plain;
}

/** A name comes from this many characters, since unclosed quotes make the search of a long command slow. */
const MAX_NAMED = 1000;

/** The result lists the program of each part of a command line. */
function programsIn(command: string): string[] {
  const unquoted = command
    .replace(/^[ \t]*#.*$/gm, '')
    .replace(/'[^']*'|"(?:[^"\\]|\\.)*"|\[\[[^\]\n]{0,200}\]\]/g, ' ');
  return unquoted.split(/[\n;&|()]+/).flatMap((part) => {
    const words = part.trim().split(/\s+/);
    const program = words.find((word) => !isLauncher(word) && !/^-|=|^\{/.test(word)) ?? '';
    return /^[@/]?[a-z][\w@./-]+$/i.test(program) ? program : [];
  });
}

/** The result is empty where the command has no word to go by. */
export function nameFor(command: string): string {
  const programs = programsIn(command.slice(0, MAX_NAMED));
  // A script that stands in the hook itself often starts with a comment that says what it is for.
  const remark = /^\s*# ?([a-z][\w-]*(?: [\w-]+){0,2})/i.exec(command)?.[1];
  const word = scriptIn(command) ?? programs.find((program) => !PLUMBING.test(program)) ?? remark ?? programs[0] ?? '';
  const stem = word.startsWith('@') ? word.slice(1) : (word.split(/[/\\]/).at(-1) ?? '');
  return slugOf(normalizeId(stem.replace(SCRIPT, '').replace(/@.*/, '')));
}

/** A tool's own wrapper may be given the other command to run, as in `./for-codex.sh make test`. */
export function wraps(outer: string, inner: string): boolean {
  const words = wordsOf(inner);
  return (
    words.length > 1 &&
    wordsOf(outer)
      .join(' ')
      .endsWith(` ${words.join(' ')}`)
  );
}

/** Setting the variable, and not replacing it, also serves quoted code and the scripts that read it themselves. */
function setProject({ subfolder }: HookPlace): string {
  const below = subfolder && `/${subfolder.replace(/["$`\\]/g, '\\$&')}`;
  return `export CLAUDE_PROJECT_DIR="$(git rev-parse --show-toplevel 2>/dev/null || pwd)${below}"; `;
}

const without = (text: string, start: string) => (text.startsWith(start) ? text.slice(start.length) : text);

export function writeCommand(command: string, place: HookPlace): string {
  const { tool, isGlobal } = place;
  // Gemini CLI puts quotes of its own around a bare `$GEMINI_PROJECT_DIR`, which break a path inside other quotes.
  if (tool === 'gemini') return command.replace(PROJECT, () => braced('GEMINI'));
  if (tool === 'cursor' && isGlobal) {
    if (command.startsWith(ENTER_CURSOR)) return without(command, ENTER_CURSOR);
    return hasRelativeScript(command) ? ENTER_PROJECT + command : command;
  }
  if (tool !== 'codex' && tool !== 'vscode') return command;
  // Codex runs a hook in the folder where it was started.
  if (tool === 'codex' && hasRelativeScript(command)) return setProject(place) + ENTER_PROJECT + command;
  return command.includes('CLAUDE_PROJECT_DIR') ? setProject(place) + command : command;
}

/** `cwd` is the handler's own folder, which starts at the project. */
export function readCommand(command: string, place: HookPlace, cwd: unknown): string {
  const { tool, isGlobal, subfolder } = place;
  if (tool === 'claude-code') return command;
  // The user's own hooks start in Cursor's folder. Anywhere else, a relative path would lead to a repository's script.
  if (tool === 'cursor' && isGlobal && hasRelativeScript(command)) return ENTER_CURSOR + command;
  let text = without(command, setProject(place));
  if (text.startsWith(ENTER_PROJECT) && hasRelativeScript(without(text, ENTER_PROJECT)))
    text = without(text, ENTER_PROJECT);
  text = text.replace(/\$(\{?)(?:GEMINI|CURSOR)_PROJECT_DIR\b/g, '$$$1CLAUDE_PROJECT_DIR');
  if (!subfolder) text = text.replaceAll(GIT_TOP, () => braced('CLAUDE'));
  if (tool !== 'vscode' || typeof cwd !== 'string' || /^\.?\/?$/.test(cwd)) return text;
  const folder = cwd.replace(/["$`\\]/g, '\\$&');
  return `cd "${cwd.startsWith('/') ? '' : '$CLAUDE_PROJECT_DIR/'}${folder}" || exit; ${text}`;
}
