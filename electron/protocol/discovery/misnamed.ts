import type { Dirent } from 'node:fs';
import path from 'node:path';
import { isOneEditApart } from '../../formats/typos.ts';
import type { CheckedPath, Explorer } from './explorer.ts';

/** An editor or a typo can give a Markdown file these extensions, as in `SKILL.md.txt`, or none at all. */
const TEXT_EXTENSIONS = /(\.(md|mdx|mdc|markdown|txt))*\s*$/;

/** A file such as `SKILLS.md` or `skill.txt` was probably meant to be `SKILL.md`. */
export function findMisnamed(children: readonly Dirent[], name: string): Dirent[] {
  const stemOf = (file: string) => file.toLowerCase().replace(TEXT_EXTENSIONS, '');
  const stem = stemOf(name);
  return children.filter((child) => {
    if (child.isDirectory() || child.name.startsWith('.') || child.name.toLowerCase() === name.toLowerCase())
      return false;
    return stemOf(child.name) === stem || isOneEditApart(stemOf(child.name), stem);
  });
}

/** Of several, only the user knows which is the entry, so none gets the fix. */
export function reportMisnamed(explorer: Explorer, folder: CheckedPath, files: readonly Dirent[], name: string): void {
  const isSkill = name === 'SKILL.md';
  for (const file of files) {
    const message = `Only a file called ${name} is read here, so nothing is loaded from this folder. Rename ${file.name}.`;
    const fix = { fix: `Rename it to ${name}`, ...(!isSkill && { replace: { from: file.name, to: name } }) };
    const code = isSkill ? 'skill_file_name' : 'entry_file_name';
    const at = path.join(folder.path, file.name);
    explorer.note('warning', code, message, at, files.length === 1 && file.isFile() ? fix : undefined);
  }
}
