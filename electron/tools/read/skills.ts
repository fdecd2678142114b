import path from 'node:path';
import type { CodingTool } from '../tool.ts';
import { type FileReader, inFile, type Markdown, type ReadResult, readEach, readMarkdown } from './files.ts';

export interface SkillFolder {
  folder: string;
  /** Each name may be a skill's folder, which `readSkill` reads. */
  names: string[];
}

export interface ToolSkill extends Markdown {
  file: string;
}

/** The folders are the tool's own, and the one for links comes first. No skill is opened, since most callers need only the names. */
export function listSkills({ paths }: CodingTool, files: Pick<FileReader, 'list'>): ReadResult<SkillFolder> {
  return readEach([...(paths.skills ?? []).slice(0, 1), ...(paths.moreSkills ?? [])], (folder) => [
    { folder, names: files.list(folder) },
  ]);
}

/** The result is undefined when the folder has no `SKILL.md` in any letter case. */
export function readSkill(folder: string, files: FileReader): ToolSkill | undefined {
  const name = files.list(folder).find((each) => each.toLowerCase() === 'skill.md');
  if (!name) return undefined;
  const file = path.join(folder, name);
  return { file, ...inFile(file, () => readMarkdown(files.readText(file) ?? '')) };
}
