// This file decides whether a handler is meant for an occasion, by its matcher and its `if`.
import path from 'node:path';
import picomatch from 'picomatch';
import { DotdeckError, messageOf } from '../../../shared/errors.ts';
import type { HookHandler } from '../../../shared/manifest.ts';
import { splitNarrowed } from '../../../shared/tool-names.ts';
import { runInTime } from '../../base/time-limit.ts';
import { parseShell, type ShellCommand } from '../../formats/shell-syntax.ts';
import { ASSIGNMENT, callOf } from '../../trust/audit/commands/programs.ts';
import type { Input } from './tool-terms.ts';

export interface Subject {
  /** A pattern is tested on the first name, and a list on all. With no names, the event has no matchers. */
  names?: readonly string[];
  /** A call of a tool has this input, in Claude Code's terms. */
  toolInput?: Input;
}

const LIST_OF_NAMES = /^[\w\s,|-]+$/;
const PATTERN_MS = 250;

function matchesName(matcher: string, names: readonly string[]): boolean {
  if (LIST_OF_NAMES.test(matcher)) return matcher.split(/[|,]/).some((name) => names.includes(name.trim()));
  return new RegExp(matcher).test(names[0] ?? '');
}

const withInner = (commands: readonly ShellCommand[]): ShellCommand[] =>
  commands.flatMap((command) => [command, ...withInner(command.inner)]);

/** A command that cannot be known before it runs counts as a match, so that a guard sees it. */
function matchesCommand(pattern: string, line: string): boolean {
  const { commands, isTruncated } = parseShell(line);
  const [, start = pattern, anyArguments] = /^(.*)([ :]\*)$/s.exec(pattern) ?? [];
  const pieces = start.split('*').map((piece) => piece.replace(/[^\w\s]/g, '\\$&'));
  const test = new RegExp(`^${pieces.join('.*')}${anyArguments ? '( .*)?' : ''}$`, 's');
  if (isTruncated || (/\s/.test(start) && /[$`]/.test(line))) return true;
  return withInner(commands).some(({ words }) => {
    const { program, args } = callOf(words);
    const written = words.slice(words.findIndex((word) => !ASSIGNMENT.test(word)));
    return /[$`]/.test(program) || [written, [program, ...args]].some((each) => test.test(each.join(' ')));
  });
}

/** As in Claude Code's rules, `//` starts at the disk's root, and a pattern with no slash holds at any depth. */
function matchesFile(pattern: string, file: string, folder: string, userHome: string): boolean {
  const [, start = '', rest = ''] = /^(\/\/|~\/|\.?\/)?(.*)$/s.exec(pattern) ?? [];
  const base = start === '//' ? path.parse(folder).root : start === '~/' ? userHome : folder;
  const glob = start || rest.includes('/') ? rest : `**/${rest}`;
  return picomatch([glob, `${glob}/**`], { dot: true })(path.relative(base, file).replaceAll(path.sep, '/'));
}

function meetsCondition(rule: string, { names = [], toolInput }: Subject, folder: string, userHome: string): boolean {
  const { name, commands: pattern = '*' } = splitNarrowed(rule);
  // A rule for Edit covers every tool that changes a file, and one for a server covers its tools.
  const isNamed = (each: string) =>
    each === name || (name === 'Edit' && each === 'Write') || each.startsWith(`${name.replace(/__\*$/, '')}__`);
  if (!toolInput || !names.some(isNamed)) return false;
  const { command, file_path, path: searched, subagent_type, skill } = toolInput;
  const [file, called] = [file_path ?? searched, subagent_type ?? skill];
  if (pattern === '*' || names[0]?.startsWith('mcp__')) return true;
  if (typeof command === 'string') return matchesCommand(pattern, command);
  if (typeof file === 'string') return matchesFile(pattern, file, folder, userHome);
  return typeof called !== 'string' || matchesCommand(pattern, called);
}

/** A matcher or a condition that is not valid, or is too slow, throws. */
export function isMeantFor({ matcher, extra }: HookHandler, subject: Subject, folder: string, home: string): boolean {
  const rule = extra?.if;
  const test = () =>
    (matcher === null || !subject.names || matchesName(matcher, subject.names)) &&
    (typeof rule !== 'string' || meetsCondition(rule, subject, folder, home));
  let result: { value: boolean } | undefined;
  try {
    result = runInTime(PATTERN_MS, test);
  } catch (error) {
    throw new DotdeckError('config', `its pattern is not valid (${messageOf(error)})`);
  }
  if (!result) throw new DotdeckError('config', 'its pattern takes too long to test');
  return result.value;
}
