// Several tools stumble over the same slips. Each slip has one reason and one fix, so that its warnings read alike.
import path from 'node:path';
import { hasByteOrderMark } from './documents.ts';
import type { Files } from './files.ts';
import type { Explanation, ToolFix } from './loader.ts';

/** The names of a folder are compared, since on some disks the file itself answers to the name in other letters. */
export function renameFix(files: Files, file: string, name: string): ToolFix | undefined {
  if (files.list(path.dirname(file)).includes(name)) return undefined;
  return { type: 'rename', title: `Rename ${path.basename(file)} to ${name}`, path: file, name };
}

export function renameKeyFix(file: string, from: string, to: string): ToolFix {
  return { type: 'renameKey', title: `Rename "${from}" to "${to}"`, path: file, from, to };
}

export function addSkillNameFix(file: string, name: string): ToolFix {
  return { type: 'setKey', title: `Add "name: ${name}"`, path: file, at: ['name'], value: name };
}

export function byteOrderMarkFix(files: Files, file: string): ToolFix | undefined {
  if (!hasByteOrderMark(files.read(file).value ?? '')) return undefined;
  return { type: 'removeByteOrderMark', title: 'Remove the byte order mark', path: file };
}

/** A file that lies directly in the folder of skills needs a folder of its own too, so a new name would not help. */
export function whyNotSkillFile(toolName: string, files: Files, file: string, isInOwnFolder = true): Explanation {
  return {
    reason: `${toolName} reads a skill only from a file named SKILL.md, in capitals, in the skill's own folder.`,
    fix: isInOwnFolder ? renameFix(files, file, 'SKILL.md') : undefined,
  };
}

/** The result is undefined unless the file has one of these names in another letter case. */
export function whyMisspelt(
  toolName: string,
  files: Files,
  file: string,
  names: readonly string[],
): Explanation | undefined {
  const name = path.basename(file);
  const meant = names.find((each) => each !== name && each.toLowerCase() === name.toLowerCase());
  if (!meant) return undefined;
  return { reason: `${toolName} looks for ${meant}, in exactly those letters.`, fix: renameFix(files, file, meant) };
}
