// A tool's skill is copied into `.agents` here. Adopt takes only one whose folder a link can then replace.
import path from 'node:path';
import { quote } from '../../../base/diagnostics.ts';
import { editFrontMatter } from '../../../formats/front-matter-edit.ts';
import { isInside } from '../../../fs/confinement.ts';
import { withSlashes } from '../../../fs/paths.ts';
import { UntranslatableError } from '../../../tools/formats/errors.ts';
import { commandOfSkill } from '../../../tools/read/commands.ts';
import { ifReadable, inFile, readEach } from '../../../tools/read/files.ts';
import { readSkill, type ToolSkill } from '../../../tools/read/skills.ts';
import type { CodingTool } from '../../../tools/tool.ts';
import type { SyncContext } from '../../context.ts';
import { editText, inAgentsFolder } from '../../edits.ts';
import type { SyncedEntry } from '../../entries.ts';
import type { Importable } from '../kind-syncer.ts';
import { digestOf, neighboursLost } from './folders.ts';

/** The real folder is one that a tool keeps itself, and not a source elsewhere that its link leads to. */
export function isInToolFolder({ tools, builder }: SyncContext, real: string): boolean {
  const folders = Object.values(tools).flatMap(({ paths }) => [...(paths.skills ?? []), ...(paths.moreSkills ?? [])]);
  return readEach([...new Set(folders)], (folder) => [
    path.join(builder.realPath(path.dirname(folder)), path.basename(folder)),
  ]).found.includes(path.dirname(real));
}

function describedSkillAt({ files }: SyncContext, folder: string): ToolSkill & { description: string } {
  const skill = readSkill(folder, files);
  if (!skill) {
    const holdsSkills = files.list(folder).some((name) => files.isFile(path.join(folder, name, 'SKILL.md')));
    throw new UntranslatableError(
      holdsSkills ? 'It is a folder of further skills, which stay where they are.' : 'Its folder has no SKILL.md.',
    );
  }
  const { description } = skill.keys;
  if (typeof description !== 'string' || !description.trim()) throw new UntranslatableError('It has no "description".');
  return { ...skill, description };
}

/** Skills that name each other move together or not at all. `asked` holds those that are already in question. */
function whyItStays(context: SyncContext, real: string, asked: Set<string>): string | undefined {
  const { builder, realFolder, loading } = context;
  asked.add(real);
  if (/^(?:false|no|off)$/i.test(String(describedSkillAt(context, real).keys.enabled)))
    return 'It would arrive disabled, and the tool loads it all the same.';
  if (!isInToolFolder(context, real)) return `It is a link to ${loading.shown(real)}, where it is kept.`;
  const [leftOut] = builder.contentsOf(real).leftOut;
  if (leftOut) return `It may need a file that must stay there: ${leftOut}`;
  const lost = neighboursLost(context, real, path.join(realFolder, 'skills', path.basename(real))).find((name) => {
    const [up, sibling = '..'] = name.split(path.sep);
    const folder = path.join(real, up ?? '', sibling);
    if (sibling === '..') return true;
    if (asked.has(folder)) return false;
    const { found } = readEach([folder], () => [whyItStays(context, builder.realPath(folder), asked)]);
    return found.length === 0 || found[0] !== undefined;
  });
  return lost && `It uses ${quote(withSlashes(lost))}, which it would not find from .agents.`;
}

export function importableSkill(
  context: SyncContext,
  tool: CodingTool,
  folder: string,
): Importable<SyncedEntry<'skill'>> | undefined {
  const { builder } = context;
  const real = builder.realPath(folder);
  if (isInside(real, context.realFolder) || builder.state(real).type !== 'folder') return undefined;
  // The link may lead the other way, from `.agents` to the tool's folder.
  const own = path.join(context.folder, 'skills', path.basename(real));
  if (ifReadable(() => builder.realPath(own)) === real) return undefined;
  const { file, keys, description } = describedSkillAt(context, folder);
  // Such a skill is imported as the command that it stands for.
  if (tool.id === 'codex' && commandOfSkill(keys)) return undefined;
  return {
    summary: description,
    dropped: [],
    // The answer takes reading every file, so it waits until a skill differs from all in `.agents`.
    get whyNotAdopted() {
      return ifReadable(() => whyItStays(context, real, new Set()));
    },
    isSameAs(entry) {
      const source = builder.realPath(path.dirname(entry.source.path));
      return source === real || digestOf(context, source) === digestOf(context, real);
    },
    assertCopyable: () => void builder.contentsOf(folder),
    write(name, replaced) {
      const target = replaced ? path.dirname(replaced.source.path) : path.join(inAgentsFolder(context, 'skills'), name);
      if (replaced) builder.removeAllButSecrets(target);
      else if (builder.state(target).type !== 'absent')
        throw new UntranslatableError(`${target} is there already, and is not this skill.`);
      builder.copy(folder, target, { merges: Boolean(replaced) });
      if (name === path.basename(folder)) return;
      editText(context, path.join(target, path.basename(file)), (text) =>
        inFile(file, () => editFrontMatter(text, { name, id: undefined })),
      );
    },
  };
}
