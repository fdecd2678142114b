import { createHash } from 'node:crypto';
import path from 'node:path';
import { editFrontMatter } from '../../formats/front-matter-edit.ts';
import { normalizeId } from '../../formats/names.ts';
import { isInside } from '../../fs/confinement.ts';
import { folderLinkTarget } from '../../fs/platform-links.ts';
import { UntranslatableError } from '../../tools/formats/errors.ts';
import type { LoadedEntry } from '../../tools/load/loader.ts';
import { commandOfSkill } from '../../tools/read/commands.ts';
import { readEach } from '../../tools/read/files.ts';
import { listSkills, readSkill } from '../../tools/read/skills.ts';
import type { CodingTool } from '../../tools/tool.ts';
import { loadingWith, type SyncContext } from '../context.ts';
import { editText, inAgentsFolder } from '../edits.ts';
import type { SyncedEntry } from '../entries.ts';
import type { Loading } from '../loading.ts';
import type { Copy, ExportTarget, Importable, KindSyncer } from './kind-syncer.ts';

type Entry = SyncedEntry<'skill'>;

const MISNAMED = 'Its file must be named SKILL.md, in capitals.';

/** The tool passes over the skill for something in its own files, which no link changes. */
const isRefused = ({ state }: LoadedEntry) => state === 'rejected' || state === 'ignored';

/** The digest is equal for two folders that hold the same, apart from what a copy leaves out. */
function digestOf({ builder }: SyncContext, folder: string): string {
  const hash = createHash('sha256');
  for (const { name, state } of builder.contentsOf(folder).taken) {
    hash.update(`\0${name}\0${state.type}\0`);
    if (state.type === 'file') hash.update(state.hash);
    if (state.type === 'link') hash.update(state.target);
  }
  return hash.digest('hex');
}

// Every tool asks where each skill lies, so the answer is worked out once.
const realFolders = new WeakMap<Entry, string>();

export function skillSyncer(context: SyncContext, tool: CodingTool): KindSyncer<Entry> {
  const { builder } = context;
  const [own] = tool.paths.skills ?? [];
  const listing = listSkills(tool, context.files);
  const ownNames = new Set(listing.found.find(({ folder }) => folder === own)?.names);
  /** Only a link can be Dotdeck's work. */
  const fingerprintAt = (at: string) => {
    const state = builder.state(at);
    return state.type === 'link' ? `link:${state.target}` : undefined;
  };
  const leadsTo = (at: string) => readEach([at], () => [builder.realPath(at)]).found[0];
  const agentsFolder = leadsTo(context.folder) ?? context.folder;

  const nameOf = ({ source }: Entry) => path.basename(path.dirname(source.path));
  /** A link of the user's may lead the tool to a workspace's skill, but on this machine alone. */
  const reachedAs = ({ source }: Entry) =>
    context.loading
      .entriesAt(tool, source.path, 'skill')
      .filter((each) => context.scope === 'global' || isInside(each.path, context.base));

  let linked: Loading | undefined;
  /** The result says why the tool would refuse the skill even with a link in its folder. */
  function whyNoLinkHelps(entry: Entry, folder: string): string | undefined {
    linked ??= loadingWith(
      context,
      context.entries
        .filter((each): each is Entry => each.kind === 'skill' && !ownNames.has(nameOf(each)))
        .filter((each) => reachedAs(each).length === 0)
        .map((each) => [path.join(folder, nameOf(each)), { type: 'link', target: path.dirname(each.source.path) }]),
    );
    const file = path.join(folder, nameOf(entry), path.basename(entry.source.path));
    const [found] = linked.entriesAt(tool, file, 'skill');
    if (found) return isRefused(found) ? found.reason : undefined;
    return path.basename(file) === 'SKILL.md' ? linked.whyIgnored(tool, file, 'skill') : MISNAMED;
  }

  function targetOf(entry: Entry): ExportTarget {
    if (!own) throw new UntranslatableError('It reads no skills from files.');
    if (commandOfSkill(entry.extra))
      throw new UntranslatableError('It stands for a command, which is exported itself.');
    const source = realFolders.get(entry) ?? builder.realPath(path.dirname(entry.source.path));
    realFolders.set(entry, source);
    const reaching = reachedAs(entry);
    const [best] = reaching;
    if (best && isRefused(best)) throw new UntranslatableError(best.reason);
    const failure = listing.failures.get(own);
    if (failure && !best) throw failure;

    const link = path.join(own, nameOf(entry));
    const isTaken = ownNames.has(nameOf(entry));
    const refusal = best || isTaken ? undefined : whyNoLinkHelps(entry, own);
    if (refusal) throw new UntranslatableError(refusal);
    const isNative = reaching.some(({ path: file }) => {
      const folder = path.dirname(file);
      return (
        file === entry.source.path || path.join(leadsTo(path.dirname(folder)) ?? '', path.basename(folder)) === source
      );
    });
    const linkTarget = failure ? '' : folderLinkTarget(builder.realPath(own), source);
    const write = () => {
      if (isTaken) builder.remove(link);
      builder.link(link, linkTarget);
    };
    const fingerprint = isTaken ? fingerprintAt(link) : undefined;
    const target = { path: link, dropped: [], fingerprint, wanted: `link:${linkTarget}`, write };
    if (isNative) return { ...target, path: entry.source.path, match: 'native' };
    if (isTaken && leadsTo(link) === source) return { ...target, match: 'same', detail: 'Linked.' };
    if (best) return { ...target, path: path.dirname(best.path), match: 'same', detail: 'Linked.' };
    if (!isTaken) return { ...target, match: 'absent', detail: 'Not linked.' };
    if (leadsTo(link) && digestOf(context, link) === digestOf(context, source))
      return { ...target, match: 'same', detail: 'It has a copy with the same files.' };
    const location = { kind: entry.kind, id: entry.id, path: link };
    const isEdited = context.records.has(location) && !context.records.matches(location, fingerprintAt(link));
    const detail = isEdited
      ? `Edited in ${tool.name} since the last export.`
      : 'It has different files under this name.';
    return { ...target, match: 'different', detail };
  }

  function importableOf(folder: string): Importable<Entry> | undefined {
    const real = builder.realPath(folder);
    if (isInside(real, agentsFolder) || builder.state(real).type !== 'folder') return undefined;
    const skill = readSkill(folder, context.files);
    if (!skill) throw new UntranslatableError('Its folder has no SKILL.md.');
    const { file, keys } = skill;
    // Such a skill is imported as the command that it stands for.
    if (tool.id === 'codex' && commandOfSkill(keys)) return undefined;
    if (typeof keys.description !== 'string') throw new UntranslatableError('It has no "description".');
    return {
      summary: keys.description,
      dropped: [],
      isSameAs: (entry) => digestOf(context, path.dirname(entry.source.path)) === digestOf(context, folder),
      assertCopyable: () => void builder.contentsOf(folder),
      write(name, replaced) {
        const target = replaced
          ? path.dirname(replaced.source.path)
          : path.join(inAgentsFolder(context, 'skills'), name);
        if (replaced) builder.removeAllButSecrets(target);
        builder.copy(folder, target, { merges: Boolean(replaced) });
        if (name === path.basename(folder)) return;
        editText(context, path.join(target, path.basename(file)), (text) =>
          editFrontMatter(text, { name, id: undefined }),
        );
      },
    };
  }

  const copies = listing.found
    .flatMap(({ folder, names }) =>
      names.filter((name) => !name.startsWith('.')).map((name) => path.join(folder, name)),
    )
    .map(
      (folder): Copy<Entry> => ({
        id: normalizeId(path.basename(folder)),
        spelling: path.basename(folder),
        path: folder,
        fingerprint: () => readEach([folder], () => [fingerprintAt(folder)]).found[0],
        remove: () => builder.remove(folder),
        toImportable: () => importableOf(folder),
      }),
    );
  return { copies, problems: listing.problems, targetOf };
}
