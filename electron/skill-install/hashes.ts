// These functions tell whether two sets of a skill's files are the same, with no network and no git.
import { hash } from 'node:crypto';
import type { InstalledSkill } from '../../shared/skill-install.ts';
import { objectIdOf } from '../processes/git.ts';
import type { SkillFiles } from './skill-files.ts';

/** A system, an interpreter or a package manager leaves these in a skill's folder. They are no edit. */
export const isLitter = (name: string) =>
  /(?:^|\/)(?:\.git|\.DS_Store|Thumbs\.db|__pycache__|__pypackages__|\.venv|node_modules)(?:\/|$)/.test(name);

/** A folder is read without its litter, so a source's own would look as if the user had deleted it. */
export const withoutLitter = (files: SkillFiles): SkillFiles => new Map([...files].filter(([name]) => !isLitter(name)));

/** Only the files that both have are compared. Windows has no executable bit. */
export const hasOtherModes = (a: SkillFiles, b: SkillFiles) =>
  process.platform !== 'win32' && [...a].some(([name, file]) => b.get(name)?.isExecutable === !file.isExecutable);

/** Line endings and the executable bit count here. */
export const isExactly = (a: SkillFiles, b: SkillFiles) =>
  a.size === b.size && [...a].every(([name, { bytes }]) => b.get(name)?.bytes.equals(bytes)) && !hasOtherModes(a, b);

/** Git gives a text other line endings on Windows. */
export function withUnixEndings(bytes: Buffer): Buffer {
  if (!bytes.includes('\r\n') || bytes.includes(0)) return bytes;
  return Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
}

export const allWithUnixEndings = (files: SkillFiles): SkillFiles =>
  new Map([...files].map(([name, file]) => [name, { ...file, bytes: withUnixEndings(file.bytes) }]));

function digestsOf(files: SkillFiles): Map<string, string> {
  const kept = [...withoutLitter(files)];
  return new Map(kept.map(([name, { bytes }]) => [name.normalize('NFC'), hash('sha256', withUnixEndings(bytes))]));
}

/** The hash is the same in every clone, so it covers neither line endings nor the executable bit. Locks hold it. */
export function installedHashOf(files: SkillFiles): string {
  return hash('sha256', JSON.stringify([...digestsOf(files)].sort(([a], [b]) => (a < b ? -1 : 1))));
}

/** The list is empty just where the two have one `installedHashOf`. */
export function editsBetween(original: SkillFiles, files: SkillFiles): NonNullable<InstalledSkill['edits']> {
  const [before, after] = [digestsOf(original), digestsOf(files)];
  return [...new Set([...before.keys(), ...after.keys()])].sort().flatMap((path) => {
    if (before.get(path) === after.get(path)) return [];
    return { path, change: !before.has(path) ? 'added' : after.has(path) ? 'changed' : 'removed' };
  });
}

/** Git would give a folder of these files this ID. */
export function treeIdOf(files: SkillFiles): string {
  // A folder's name keeps its slash here, since Git sorts it so.
  const groups = Map.groupBy(files, ([name]) => name.slice(0, name.indexOf('/') + 1) || name);
  const sorted = [...groups].sort(([a], [b]) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
  const lines = sorted.flatMap(([name, members]) => {
    const file = files.get(name);
    if (file)
      return [
        Buffer.from(`${file.isExecutable ? 100755 : 100644} ${name}\0`),
        Buffer.from(objectIdOf('blob', file.bytes), 'hex'),
      ];
    const inner = new Map(members.map(([path, each]) => [path.slice(name.length), each]));
    return [Buffer.from(`40000 ${name.slice(0, -1)}\0`), Buffer.from(treeIdOf(inner), 'hex')];
  });
  return objectIdOf('tree', Buffer.concat(lines));
}
