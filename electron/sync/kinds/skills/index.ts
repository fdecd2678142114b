// A tool gets a skill through a link in its own folder, unless it reads the skill where it lies.
import path from 'node:path';
import { normalizeId } from '../../../formats/names.ts';
import { isInside } from '../../../fs/confinement.ts';
import { repositoryOf } from '../../../fs/git-ignore.ts';
import { withSlashes } from '../../../fs/paths.ts';
import { folderLinkTarget } from '../../../fs/platform-links.ts';
import { UntranslatableError } from '../../../tools/formats/errors.ts';
import type { LoadedEntry } from '../../../tools/load/loader.ts';
import { commandOfSkill } from '../../../tools/read/commands.ts';
import { ifReadable } from '../../../tools/read/files.ts';
import { listSkills } from '../../../tools/read/skills.ts';
import type { CodingTool } from '../../../tools/tool.ts';
import { loadingWith, type SyncContext } from '../../context.ts';
import type { SyncedEntry } from '../../entries.ts';
import type { Loading } from '../../loading.ts';
import type { Copy, ExportTarget, KindSyncer } from '../kind-syncer.ts';
import { assertNoLinkText, linkTextAt } from '../link-text.ts';
import { digestOf, lostProgram, neighboursLost } from './folders.ts';
import { importableSkill, isInToolFolder } from './import.ts';

type Entry = SyncedEntry<'skill'>;

const MISNAMED = 'Its file must be named SKILL.md, in capitals.';

/** The tool passes over the skill for something in its own files, which no link changes. */
const isRefused = ({ state }: LoadedEntry) => state === 'rejected' || state === 'ignored';

const nameOf = ({ source }: Entry) => path.basename(path.dirname(source.path));

// Every tool asks where each skill lies, so the answer is worked out once.
const realFolders = new WeakMap<Entry, string>();

export function skillSyncer(context: SyncContext, tool: CodingTool): KindSyncer<Entry> {
  const { builder, records, realFolder, scope, base } = context;
  const [own] = tool.paths.skills ?? [];
  const listing = listSkills(tool, context.files);
  const places = listing.found.flatMap(({ folder, names }) =>
    names.filter((name) => !name.startsWith('.')).map((name) => path.join(folder, name)),
  );
  const placesByName = Map.groupBy(places, (place) => normalizeId(path.basename(place)));
  const placeOf = (entry: Entry) => placesByName.get(normalizeId(nameOf(entry)))?.[0];
  const skills = context.entries.filter((entry) => entry.kind === 'skill');
  const leadsTo = (at: string) => ifReadable(() => builder.realPath(at));

  function sourceOf(entry: Entry): string {
    const folder = path.dirname(entry.source.path);
    const source = realFolders.get(entry) ?? leadsTo(folder) ?? folder;
    realFolders.set(entry, source);
    return source;
  }
  const sources = new Set(skills.map(sourceOf));
  const realBase = context.resolution.scan.disk.realPath(base) ?? base;

  /** Wherever a link lies and however it is written, it is named as the usual link from `.claude/skills` would be. */
  function linkFingerprint(target: string): string {
    const name = isInside(target, realFolder)
      ? path.join('.agents', path.relative(realFolder, target))
      : path.relative(realBase, target);
    return `link:../../${withSlashes(name)}`;
  }

  /** A link to a skill is known by where it leads, and a copy by what it holds. A skill's own folder is no copy. */
  function fingerprintAt(at: string, id: string): string | undefined {
    const state = builder.state(at);
    if (state.type === 'folder') return sources.has(builder.realPath(at)) ? undefined : digestOf(context, at);
    const written = state.type === 'link' ? state.target : linkTextAt(context, at);
    if (written === undefined) return undefined;
    const target = path.resolve(builder.realPath(path.dirname(at)), written);
    // Release 0.1.0 recorded a link as it was written.
    const recorded = [linkFingerprint(target), `link:${written}`].find((each) =>
      records.matches({ kind: 'skill', id, path: at }, each),
    );
    if (recorded) return recorded;
    const isCopy = state.type === 'link' && builder.exists(at) && !isInside(builder.realPath(at), realFolder);
    return isCopy && !sources.has(builder.realPath(at)) ? digestOf(context, at) : linkFingerprint(target);
  }

  const reachedAs = ({ source }: Entry) => context.teamLoading.entriesAt(tool, source.path, 'skill');

  let linked: Loading | undefined;
  /** The result says why the tool would refuse the skill even with a link in its folder. */
  function whyNoLinkHelps(entry: Entry, folder: string): string | undefined {
    linked ??= loadingWith(
      context,
      skills
        .filter((each) => !placeOf(each) && reachedAs(each).length === 0)
        .map((each) => [path.join(folder, nameOf(each)), { type: 'link', target: path.dirname(each.source.path) }]),
    );
    const file = path.join(folder, nameOf(entry), path.basename(entry.source.path));
    const [found] = linked.entriesAt(tool, file, 'skill');
    if (found) return isRefused(found) ? found.reason : undefined;
    return path.basename(file) === 'SKILL.md' ? linked.whyIgnored(tool, file, 'skill') : MISNAMED;
  }

  const repository = scope === 'workspace' ? (repositoryOf(realBase) ?? realBase) : undefined;
  /** A link to what only this machine has would lead nowhere on any other, and would still enter the lock. */
  function assertEveryoneHas({ source: { path: file } }: Entry, source: string): void {
    if (!repository || isInside(source, realFolder)) return;
    if (!isInside(source, repository))
      throw new UntranslatableError('It lies outside the repository, so a link would work on this machine alone.');
    if (context.repository.isIgnored(file) && !context.repository.isIgnored(path.join(context.folder, 'x')))
      throw new UntranslatableError('Git ignores its folder, so a link would work on this machine alone.');
  }

  /** The result says what the tool's copy has, or reaches, that a link to `source` would not. */
  function whatALinkLoses(place: string, source: string): string | undefined {
    const real = builder.realPath(place);
    const isFolder = builder.state(place).type === 'folder';
    if (isFolder && builder.contentsOf(real).leftOut.length > 0) return 'holds files that may be secret';
    const [neighbour] = neighboursLost(context, real, source);
    if (neighbour) return `uses ${withSlashes(neighbour)}, which .agents lacks`;
    const program = lostProgram(context, real, source);
    return program && `can run ${program}, which is not executable in .agents`;
  }

  /** The tool has files of its own under the skill's name. */
  function compareCopy(entry: Entry, place: string, source: string) {
    const fingerprint = ifReadable(() => fingerprintAt(place, entry.id));
    const real = leadsTo(place);
    if (!real || builder.state(real).type !== 'folder') return { match: 'different', fingerprint } as const;
    const isSame = digestOf(context, real) === digestOf(context, source);
    const loss = isSame && !context.isAdopting ? undefined : whatALinkLoses(place, source);
    if (!isSame) {
      const isOwn = records.matches({ kind: 'skill', id: entry.id, path: place }, fingerprint);
      if (!loss || !isOwn) return { match: 'different', fingerprint } as const;
      return { match: 'different', detail: `Changed in .agents, but the copy of ${tool.name} ${loss}.` } as const;
    }
    const isRedundant = context.isAdopting && !loss && isInside(source, realFolder) && isInToolFolder(context, real);
    return { match: 'same', fingerprint, isRedundant, detail: 'It has a copy with the same files.' } as const;
  }

  function targetOf(entry: Entry): ExportTarget {
    if (!own) throw new UntranslatableError('It reads no skills from files.');
    if (commandOfSkill(entry.extra))
      throw new UntranslatableError('It stands for a command, which is exported itself.');
    const source = sourceOf(entry);
    const reaching = reachedAs(entry);
    const [best] = reaching;
    if (best && isRefused(best)) throw new UntranslatableError(best.reason);
    const failure = listing.failures.get(own);
    if (failure && !best) throw failure;

    const place = placeOf(entry);
    const link = place ?? path.join(own, nameOf(entry));
    const wanted = linkFingerprint(source);
    const write = () => {
      if (place) builder.remove(place);
      builder.link(link, folderLinkTarget(builder.realPath(path.dirname(link)), source));
    };
    const target = { path: link, dropped: [], wanted, write };
    const isNative = reaching.some(({ path: file }) => {
      const folder = path.dirname(file);
      return (
        file === entry.source.path || path.join(leadsTo(path.dirname(folder)) ?? '', path.basename(folder)) === source
      );
    });
    const native = { ...target, path: entry.source.path, match: 'native' } as const;
    const real = place && leadsTo(place);
    if (place && real === source) {
      const isLink = builder.state(place).type === 'link';
      const isRecorded = records.has({ kind: 'skill', id: entry.id, path: place });
      if (!isLink || place === path.dirname(entry.source.path) || (isNative && !isRecorded)) return native;
      assertEveryoneHas(entry, source);
      return { ...target, match: 'same', fingerprint: wanted, detail: 'Linked.' };
    }
    // A tool that reads the skill where it lies would list a folder of its own as a second.
    const holdsSkill = real && builder.exists(path.join(real, 'SKILL.md'));
    if (isNative && !holdsSkill) return native;
    if (best && !holdsSkill) return { ...target, path: path.dirname(best.path), match: 'same', detail: 'Linked.' };

    assertNoLinkText(context, place ?? own);
    if (real && isInside(source, real))
      throw new UntranslatableError(`It lies inside ${link}, where its link would go.`);
    assertEveryoneHas(entry, source);
    if (place) return { ...target, ...compareCopy(entry, place, source) };
    const refusal = whyNoLinkHelps(entry, own);
    if (refusal) throw new UntranslatableError(refusal);
    return { ...target, match: 'absent', detail: 'Not linked.' };
  }

  // A skill's link has its folder's name, which need not be its ID.
  const idsByName = new Map(skills.map((entry) => [nameOf(entry), entry.id]));
  const copies = places.map((place): Copy<Entry> => {
    const spelling = path.basename(place);
    const id = idsByName.get(spelling) ?? normalizeId(spelling);
    return {
      id,
      spelling,
      path: place,
      fingerprint: () => ifReadable(() => fingerprintAt(place, id)),
      hasAdditions: () =>
        ifReadable(() => builder.state(place).type === 'folder' && builder.contentsOf(place).leftOut.length > 0) ??
        true,
      remove: () => builder.remove(place),
      toImportable: () => importableSkill(context, tool, place),
    };
  });
  return { copies, problems: listing.problems, targetOf };
}
