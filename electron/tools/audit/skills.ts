// Several tools read a skill, a command or a sub-agent in Claude Code's shape. This file lists what one can run or allow.
import path from 'node:path';
import { addHooks } from './hooks.ts';
import { type Condition, EACH_CALL, type Gate, onlyIf, type Place, type Source, type Timing } from './item.ts';
import type { MarkdownFile } from './markdown.ts';
import type { Document, Search } from './search.ts';
import { addSettings } from './settings.ts';
import { addShellLines, type ShellLine, shellLinesIn } from './shell-lines.ts';

export type HookGate = Parameters<typeof addHooks>[3];

/** A tool has no gate for a part that it ignores. */
export interface SkillGates {
  hooks?: HookGate;
  allowedTools?: Gate;
  shellLines?: Gate;
}

export interface Skill {
  /** The path is absolute. */
  path: string;
  /** The name is the file's, or that of a `SKILL.md`'s folder, unless it is given here. */
  name?: string;
}

export const ON_INVOKING: Timing = { stage: 'invoked', when: 'before the model reads the text' };

export const whileInUse = (name: string): Condition => ({ stage: 'invoked', when: `once ${name} is invoked` });

// Claude Code passes over some code spans first. So matches may overlap here, and a decoy cannot swallow a real line's start.
const FENCED = /```!(?=([\s\S]*?)```)/g;
const INLINE = /(?<=^|\s)!(?=`([^`]+)`)/g;

/** Claude Code runs both forms. */
export function shellLinesOfSkill(body: string): ShellLine[] {
  return [...shellLinesIn(body, FENCED), ...shellLinesIn(body, INLINE)];
}

export const isSkillFile = (file: string) => /^skill\.md$/i.test(path.basename(file));

export function nameOfSkill(file: string): string {
  return isSkillFile(file) ? path.basename(path.dirname(file)) : path.basename(file, '.md');
}

/** The result is the file as it was read, with its condition, so that a finder can list further keys. */
export function addSkill(
  search: Search,
  place: Place,
  { path: at, name = nameOfSkill(at) }: Skill,
  { hooks, allowedTools, shellLines }: SkillGates,
): (Source & MarkdownFile) | undefined {
  const variables = { ...place.variables, CLAUDE_SKILL_DIR: path.dirname(at) };
  const file = search.markdown(onlyIf({ ...place, variables }, whileInUse(`/${name}`)), at);
  if (!file) return undefined;
  if (hooks) addHooks(search, file, ['hooks'], hooks);
  if (allowedTools) addAllowedTools(search, file, ['allowed-tools'], allowedTools);
  if (shellLines) addShellLines(search, file, shellLinesOfSkill(file.body), { timing: ON_INVOKING, gate: shellLines });
  return file;
}

export function addAllowedTools(search: Search, document: Document, at: readonly string[], gate: Gate): void {
  const what = 'Lets these tools run without a question';
  addSettings(search, document, [{ at, kind: 'allowed-tools', what, timing: EACH_CALL, gate }]);
}
