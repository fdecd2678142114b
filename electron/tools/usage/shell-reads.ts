// Codex has no tool for skills, so its model reads them with the shell. This file finds those reads in a command.
import path from 'node:path';
import { parseShell } from '../../formats/shell-syntax.ts';
import { isSkillFile, SKILL_FILE } from './records.ts';

/** A program that searches, lists or changes the file does not load the skill. */
const PRINTS = /^(?:cat|sed|head|tail|nl|awk|bat|less|more|type|get-content|gc)$/i;
const SHELL = /^(?:ba|z|da)?sh$/;
const EDITS_IN_PLACE = /^(?:-[a-zA-Z]*i|--in-place)/;

const isRooted = (name: string) => path.isAbsolute(name) || /^(?:~|\$\{?HOME\}?)(?:[\\/]|$)/.test(name);

export const within = (folder: string, name: string) => (isRooted(name) ? name : path.join(folder, name));

/** A path stays relative where the command's folder is not known. */
export function skillFilesReadBy(text: string, startFolder = ''): string[] {
  if (!text.includes(SKILL_FILE)) return [];
  let folder = startFolder;
  const files = parseShell(text).commands.flatMap(({ words: [program = '', ...args], input, outputs }) => {
    const name = path.basename(program);
    if (name === 'cd' && args.length > 0) folder = within(folder, args.at(-1) ?? '');
    if (SHELL.test(name) && /^-\w*c$/.test(args[0] ?? '')) return skillFilesReadBy(args[1] ?? '', folder);
    const isEdit = name === 'sed' && args.some((each) => EDITS_IN_PLACE.test(each));
    const isCopy = outputs.some((each) => !/^(?:\/dev\/|&?\d$)/.test(each));
    if (!PRINTS.test(name) || isEdit || isCopy) return [];
    return [...args, input ?? ''].filter(isSkillFile).map((each) => within(folder, each));
  });
  return [...new Set(files)];
}
