// A command reaches a tool in a file of its own, unless the tool already reads one that is written for another.
import path from 'node:path';
import { isInside } from '../../../fs/confinement.ts';
import { COMMAND_FORMATS, skillNameOf } from '../../../tools/formats/command-files.ts';
import { LostLimitError, UntranslatableError, unlessUntranslatable } from '../../../tools/formats/errors.ts';
import { commandOfSkill } from '../../../tools/read/commands.ts';
import { ifReadable } from '../../../tools/read/files.ts';
import type { CodingTool } from '../../../tools/tool.ts';
import type { SyncContext } from '../../context.ts';
import type { SyncedEntry } from '../../entries.ts';
import { unsupportedKind } from '../common.ts';
import type { ExportTarget, KindSyncer } from '../kind-syncer.ts';
import { commandFiles } from './files.ts';

type Entry = SyncedEntry<'command'>;

export function commandSyncer(context: SyncContext, tool: CodingTool): KindSyncer<Entry> {
  const { builder, tools, team, loading } = context;
  const [format, folder] = [COMMAND_FORMATS[tool.id], tool.paths.commands?.[0]];
  if (!format || !folder) return unsupportedKind('It reads no commands from files.');
  const own = commandFiles(context, tool, format, folder);
  const leadsTo = (at: string) => ifReadable(() => builder.realPath(at)) ?? at;
  const skills = new Set(
    context.entries.flatMap(({ kind, id, status, extra }) =>
      kind === 'skill' && status === 'effective' && !commandOfSkill(extra) ? id : [],
    ),
  );

  /** Each tool's folder is here unless it is itself a link, which is then the one that reads another's files. */
  const othersFolders = Object.values(tools).flatMap((other) => {
    const folders =
      other.id === tool.id ? [] : [...(other.paths.commands ?? []), ...(other.paths.skills?.slice(0, 1) ?? [])];
    return folders
      .filter((at) => !builder.isLink(at) && !builder.isLink(path.dirname(at)))
      .map((at) => ({ other, real: leadsTo(at) }));
  });
  const ownerOf = (file: string) => {
    const at = leadsTo(file);
    return at === file ? undefined : othersFolders.find(({ real }) => isInside(at, real))?.other;
  };

  /** A skill wins in Claude Code. Codex loads neither, so a copy that is there should go. */
  function assertNoSkill({ id, spelling }: Entry, target?: ExportTarget): void {
    if (tool.id === 'codex' && skills.has(skillNameOf(spelling)))
      throw new LostLimitError('Codex takes it as a skill, and a skill has that name already. Rename one of them.');
    if (tool.id === 'claude-code' && target?.match === 'absent' && skills.has(id))
      throw new UntranslatableError('A skill has the same name, and Claude Code would run that. Rename one of them.');
  }

  let codex: KindSyncer<Entry> | undefined;
  /** Cursor offers Codex's skills after a slash, so a file of its own would be a second. */
  function throughCodex(entry: Entry): ExportTarget | undefined {
    const { codex: owner } = tools;
    const [skillFolder = ''] = owner.paths.commands ?? [];
    if (tool.id === 'codex' || !tool.paths.skills?.includes(skillFolder)) return undefined;
    codex ??= commandSyncer(context, owner);
    const syncer = codex;
    const target = ifReadable(() => unlessUntranslatable(() => syncer.targetOf(entry)));
    if (!target || !(target.match === 'same' || (team.includes('codex') && target.match !== 'native')))
      return undefined;
    const detail = `${tool.name} reads the skill that stands for it in Codex, as /${path.basename(path.dirname(target.path))}.`;
    return { ...target, match: 'elsewhere', detail, verdict: undefined };
  }

  const copies = own.copies.filter((copy) => !ownerOf(copy.path));
  const copiesById = Map.groupBy(copies, ({ id }) => id);

  function targetOf(entry: Entry): ExportTarget {
    const shared = throughCodex(entry);
    const [copy] = copiesById.get(entry.id) ?? [];
    const isRecorded = copy && context.records.has({ kind: 'command', id: entry.id, path: copy.path });
    // A file that is Dotdeck's gives way to the skill. Adopt first makes it so, if it agrees.
    if (shared && (!copy || (isRecorded && !copy.hasAdditions?.()))) return shared;
    assertNoSkill(entry);
    const target = own.targetOf(entry);
    if (shared) {
      const reason = `${tool.name} offers it twice: from ${loading.shown(target.path)}, and as Codex's skill.`;
      const isLeft = target.match === 'same' && !context.isAdopting && !copy?.hasAdditions?.();
      return { ...(isLeft ? shared : target), verdict: () => ({ state: 'partial', reason }) };
    }
    assertNoSkill(entry, target);
    const owner = ownerOf(target.path);
    if (!owner) return target;
    // Two tools that wrote one file in their own spellings would never both be in sync.
    const through = `${loading.shown(target.path)} leads through a link to a folder of ${owner.name}`;
    const isRead = COMMAND_FORMATS[owner.id]?.suffix === format?.suffix && ![tool.id, owner.id].includes('codex');
    if (isRead && (team.includes(owner.id) || target.match === 'same'))
      return { ...target, match: 'elsewhere', detail: `${through}, whose copy it gets.` };
    throw new UntranslatableError(`${through}, so nothing is written there for ${tool.name}.`);
  }

  return { copies, problems: own.problems, targetOf };
}
