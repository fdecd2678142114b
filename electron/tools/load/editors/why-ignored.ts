// An editor reads from the folder that it opens, which need not be the repository's root.
import path from 'node:path';
import { shownPath } from '../folders.ts';
import type { AgentFile, Start } from '../loader.ts';

/** The reason is for a file that lies in one of the editor's places, but in another folder than the open one. */
export function openedElsewhere(editor: string, { folder }: AgentFile, start: Start): string {
  return `${editor} would read this if it opened ${shownFolder(folder, start)}, and it opens ${shownFolder(start.cwd, start)}.`;
}

export function shownFolder(folder: string, start: Start): string {
  return shownPath(folder, start).replace(/[/\\]?$/, '/');
}

/** The reason is for a file in a folder of skills that has another name than a skill's. */
export function notSkillFile(editor: string, file: AgentFile): string | undefined {
  if (file.kind !== 'skill' || path.basename(file.path) === 'SKILL.md') return undefined;
  return `${editor} looks for a folder that holds a file named SKILL.md, in capitals.`;
}
