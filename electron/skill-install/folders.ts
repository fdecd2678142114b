// A skill's folder is found, read and written here. No link in it, or at it, is ever followed.
import path from 'node:path';
import { DotdeckError } from '../../shared/errors.ts';
import { bytesOf } from '../editing/plan/file-state.ts';
import { PlanBuilder } from '../editing/plan/plan-builder.ts';
import { MAX_STEPS } from '../editing/plan/planned-disk.ts';
import { isTemporaryName } from '../fs/atomic-write.ts';
import { isInsideAny } from '../fs/confinement.ts';
import { ifReadable } from '../tools/read/files.ts';
import type { SkillContext } from './context.ts';
import { installedHashOf, isLitter } from './hashes.ts';
import type { SkillFile, SkillFiles } from './skill-files.ts';

/** A clone's lock must not reach the project's other folders by way of a link. The user's own links are followed. */
export function assertConfined({ input, layer, folder, toolFolders }: SkillContext): void {
  if (layer === 'global') return;
  const real = PlanBuilder.targetOf(folder);
  // `.agents` may be a link too, even to the project's root, so it is not enough to lie inside it.
  const isOwn = path.basename(real) === 'skills' && isInsideAny(real, [PlanBuilder.targetOf(path.dirname(folder))]);
  const trusted = input.resolution.config.protocol.trustedRoots.map(PlanBuilder.targetOf);
  if (!isOwn && !isInsideAny(real, [...trusted, ...toolFolders]))
    throw new DotdeckError(
      'path_escape',
      `${folder} leads to ${real}, so it is not written. If you trust that place, add it to trusted_roots.`,
    );
}

/** The `skills` command can copy a skill into the tools' own folders, in place of a link. */
export function copiesOf({ builder, folder, toolFolders }: SkillContext, folderName: string): string[] {
  const real = PlanBuilder.targetOf(folder);
  return toolFolders
    .flatMap((each) => (each === real ? [] : path.join(each, folderName)))
    .filter((copy) => !builder.isLink(copy) && builder.exists(path.join(copy, 'SKILL.md')));
}

/** A skill lies in `.agents/skills`, unless a copy in a tool's folder is all there is of it. */
export function folderOf(context: SkillContext, folderName: string): string {
  const own = path.join(context.folder, folderName);
  return context.builder.exists(own) ? own : (copiesOf(context, folderName)[0] ?? own);
}

/** A skill that Git tracks arrives together with its lock. Any other stays as it is when the lock changes. */
export const comesWithLock = ({ repository }: SkillContext, folder: string) =>
  repository.isTracked(path.join(folder, 'SKILL.md'));

/**
 * The result is null where there is no folder, or one with no files. A link in it counts as a file that holds its
 * target, as in Git. The function throws for what cannot be read, and for a link or a file in the folder's place.
 */
export function readSkillFiles({ builder }: SkillContext, folder: string): SkillFiles | null {
  const { type } = builder.state(folder);
  if (type === 'absent') return null;
  if (type !== 'folder') throw new DotdeckError('refused', `${folder} is a ${type}, and not a folder of its own.`);
  const files = new Map<string, SkillFile>();
  const addAll = (prefix: string) => {
    for (const child of builder.list(path.join(folder, prefix))) {
      if (isLitter(child) || isTemporaryName(child)) continue;
      if (files.size > MAX_STEPS) throw new DotdeckError('limit_exceeded', `${folder} holds more than 20,000 files.`);
      const name = prefix + child;
      const state = builder.state(path.join(folder, name));
      if (state.type === 'folder') addAll(`${name}/`);
      if (state.type === 'link') files.set(name, { bytes: Buffer.from(state.target), isExecutable: false });
      if (state.type === 'file')
        files.set(name, { bytes: bytesOf(state), isExecutable: ((state.mode ?? 0) & 0o100) !== 0 });
    }
  };
  addAll('');
  return files.size > 0 ? files : null;
}

/** These copies in the tools' folders hold what the skill's folder holds, and so share its fate. */
export function equalCopiesOf(context: SkillContext, folder: string, files: SkillFiles | null): string[] {
  return copiesOf(context, path.basename(folder)).filter((copy) => {
    const held = copy !== folder && files && ifReadable(() => readSkillFiles(context, copy));
    return held && installedHashOf(held) === installedHashOf(files);
  });
}

function writeInto(context: SkillContext, folder: string, files: SkillFiles): void {
  const { builder } = context;
  if (builder.state(folder).type !== 'folder') builder.remove(folder);
  const before: SkillFiles = readSkillFiles(context, folder) ?? new Map();
  const real = builder.realPath(folder);
  const fileAt = (name: string) => path.join(folder, name);
  const newNames = new Map([...files.keys()].flatMap((name) => (before.has(name) ? [] : [[name.toLowerCase(), name]])));
  const gone = [...before.keys()].filter((name) => !files.has(name));
  for (const name of gone) {
    // Some disks take two names that differ in letter case for one.
    const renamed = newNames.get(name.toLowerCase());
    if (renamed && path.dirname(renamed) === path.dirname(name)) builder.renameFile(fileAt(name), fileAt(renamed));
    else builder.remove(fileAt(name));
  }
  for (const [name, { bytes, isExecutable }] of files) {
    const old = before.get(name);
    if (old?.bytes.equals(bytes) && old.isExecutable === isExecutable) continue;
    if (builder.realPath(path.dirname(fileAt(name))) !== path.dirname(path.join(real, name)))
      throw new DotdeckError('path_escape', `${fileAt(name)} lies behind a link, so it is not written.`);
    if (builder.state(fileAt(name)).type !== 'file') builder.remove(fileAt(name));
    builder.writeBytes(fileAt(name), bytes, isExecutable);
  }
  for (const name of gone)
    for (let at = path.dirname(fileAt(name)); at !== folder; at = path.dirname(at))
      if (builder.exists(at) && builder.state(at).type === 'folder' && builder.list(at).length === 0)
        builder.remove(at);
}

/** The folder comes to hold just these files, beside its litter. Only those that differ are written. */
export function writeSkillFiles(context: SkillContext, folder: string, files: SkillFiles): void {
  const before = ifReadable(() => readSkillFiles(context, folder)) ?? null;
  for (const each of [folder, ...equalCopiesOf(context, folder, before)]) writeInto(context, each, files);
  context.written.set(folder, { before, after: files });
}
