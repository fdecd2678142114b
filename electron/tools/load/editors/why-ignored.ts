// An editor reads from the folder that it opens, which need not be the repository's root.
import path from 'node:path';
import type { Files } from '../files.ts';
import { whyNotSkillFile } from '../fixes.ts';
import { shownPath } from '../folders.ts';
import type { AgentFile, Explanation, Start } from '../loader.ts';

/** The reason is for a file that lies in one of the editor's places, but in another folder than the open one. */
export function openedElsewhere(editor: string, { folder }: AgentFile, start: Start): Explanation {
  const [other, open] = [shownFolder(folder, start), shownFolder(start.cwd, start)];
  return { reason: `${editor} would read this if it opened ${other}, and it opens ${open}.` };
}

export function shownFolder(folder: string, start: Start): string {
  return shownPath(folder, start).replace(/[/\\]?$/, '/');
}

/** The reason is for a file in a folder of skills that has another name than a skill's. */
export function notSkillFile(
  editor: string,
  files: Files,
  { kind, path: file, folder, place }: AgentFile,
): Explanation | undefined {
  if (kind !== 'skill' || path.basename(file) === 'SKILL.md') return undefined;
  return whyNotSkillFile(editor, files, file, path.dirname(file) !== path.join(folder, place));
}
