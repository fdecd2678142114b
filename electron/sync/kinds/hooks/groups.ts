// This file sorts a tool's handlers into named groups: the copies of Dotdeck's hooks, and those that an import would make.
import type { HookHandler } from '../../../../shared/manifest.ts';
import { compareText } from '../../../../shared/order.ts';
import { fold } from '../../../formats/names.ts';
import { UntranslatableError } from '../../../tools/formats/errors.ts';
import { type HookPlace, nameFor, subjectOf, wraps } from '../../../tools/formats/hook-commands.ts';
import type { HookFormat } from '../../../tools/formats/hook-formats.ts';
import {
  fromToolHandler,
  type ReadHandler,
  type ToolHandler,
  toToolHandlers,
} from '../../../tools/formats/translate-hook.ts';
import type { FileHandler, HookFile } from '../../../tools/read/hooks.ts';
import type { SyncedEntry } from '../../entries.ts';
import {
  actionOf,
  hasSecret,
  markOf,
  marksIn,
  outlineOf,
  pairEdits,
  runOf,
  runsSameScript,
  withoutLabels,
  withoutSecrets,
} from './marks.ts';

type Entry = SyncedEntry<'hook'>;

/** A piece is one handler that an export would write. `handler` is what an import would make of it. */
export interface Piece {
  written: ToolHandler;
  handler: HookHandler;
  mark: string;
}

/** A part is one handler of an entry, with what the tool gets for it. */
export interface Part {
  source: HookHandler;
  pieces: Piece[];
  lost: string[];
  dropped: string[];
  /** There are no pieces, for the reason in this clause. */
  refusal?: string;
}

export interface Found extends FileHandler, ReadHandler {
  mark: string;
  isPrivate: boolean;
  /** It has a label that its entry lacks, and that its mark leaves out. */
  hasOwnLabel: boolean;
}

export interface HookRecord {
  id: string;
  path: string;
  fingerprint: string;
}

export interface Group {
  id: string;
  entry?: Entry;
  parts: Part[];
  records: HookRecord[];
  found: Found[];
}

export function partOf(format: HookFormat, place: HookPlace, source: HookHandler): Part {
  try {
    const { handlers, lost, dropped } = toToolHandlers(format, place, source);
    const pieces = handlers.map((written) => {
      const { handler } = fromToolHandler(format, place, written);
      return { written, handler, mark: markOf(handler) };
    });
    return { source, pieces, lost, dropped };
  } catch (error) {
    if (!(error instanceof UntranslatableError)) throw error;
    return { source, pieces: [], lost: [], dropped: [], refusal: error.message };
  }
}

export const piecesOf = (parts: readonly Part[]) => parts.flatMap(({ pieces }) => pieces);
export const recordedMarksOf = ({ records }: Group) => new Set(records.flatMap((each) => marksIn(each.fingerprint)));

/** At the top of `hooks.json`, these names would be taken for something else. */
const RESERVED = ['hooks', 'version', 'description', 'enabled', 'disabled'];

const scriptOf = (handler: HookHandler) => subjectOf(actionOf(withoutSecrets(handler)));

function nameOf(handler: HookHandler): string {
  const name = handler.type === 'command' ? nameFor(actionOf(withoutSecrets(handler))) : '';
  const event = handler.event.replace(/([a-z])([A-Z])/g, '$1-$2').toLowerCase();
  return RESERVED.includes(fold(name))
    ? `${name}-script`
    : name || `on-${event.replace(/[^a-z\d-]/g, '').slice(0, 40)}`;
}

export interface Sources {
  format: HookFormat;
  place: HookPlace;
  files: readonly HookFile[];
  entries: readonly Entry[];
  records: readonly HookRecord[];
}

function findHandlers(
  { format, place, files }: Sources,
  known: ReadonlyMap<string, unknown>,
  pieces: Piece[],
): Found[] {
  let byOutline: Map<string, string> | undefined;
  return files.flatMap(({ handlers, isPrivate }) =>
    handlers.map((each) => {
      const read = fromToolHandler(format, place, each);
      const found = { ...each, ...read, isPrivate, mark: markOf(read.handler), hasOwnLabel: false };
      // A handler that the tool does not run is another version of one that it would.
      if (!format.isFlat && !(each.isNested && typeof each.keys.type === 'string')) {
        const fault = `${format.name} runs only a handler that has a "type", in the "hooks" list of a matcher`;
        return { ...found, fault, mark: markOf({ ...read.handler, type: '' }) };
      }
      if (known.has(found.mark)) return found;
      const unlabelled = markOf(withoutLabels(read.handler));
      if (known.has(unlabelled)) return { ...found, mark: unlabelled, hasOwnLabel: true };
      if (!hasSecret(read.handler)) return found;
      byOutline ??= new Map(pieces.map(({ handler, mark }) => [outlineOf(handler), mark]));
      return { ...found, mark: byOutline.get(outlineOf(read.handler)) ?? found.mark };
    }),
  );
}

/** A recorded handler that is gone has been edited, if one that nobody knows is like it. The result holds the others. */
function attachEdits(groups: readonly Group[], present: ReadonlySet<string>, unknown: Found[]): Found[] {
  const gone = groups.flatMap((group) => {
    const recorded = recordedMarksOf(group);
    const missing = [...recorded].flatMap((mark) => (present.has(mark) ? [] : { group, mark }));
    // An edit that has been taken back is the entry's now, though the record is older.
    const settled = pairEdits(
      missing,
      group.found.filter(({ mark }) => !recorded.has(mark)),
    );
    return missing.filter((each) => !settled.has(each));
  });
  const byMark = Map.groupBy(gone, ({ mark }) => mark);
  const before = [...byMark].map(([mark, owners]) => {
    const pieces = owners.flatMap(({ group }) => piecesOf(group.parts));
    return { mark, owners, handler: pieces.find((piece) => piece.mark === mark)?.handler };
  });
  const edited = new Set<Found>();
  for (const [{ mark, owners }, found] of pairEdits(before, unknown))
    for (const { group } of owners) {
      // With its entry gone too, another command is the user's own hook, and no leftover.
      if (!group.entry && !runsSameScript(mark, found.mark)) continue;
      group.found.push(found);
      edited.add(found);
    }
  return unknown.filter((found) => !edited.has(found));
}

/** Every entry and every record has a group, though the tool may have nothing of it. A handler may be in several. */
export function groupHandlers(sources: Sources): Map<string, Group> {
  const { format, place, entries, records } = sources;
  const groups = new Map<string, Group>();
  function groupOf(id: string): Group {
    const group = groups.get(id) ?? { id, parts: [], records: [], found: [] };
    groups.set(id, group);
    return group;
  }
  for (const entry of entries) {
    const parts = entry.fields.handlers.map((handler) => partOf(format, place, handler));
    Object.assign(groupOf(entry.id), { entry, parts });
  }
  for (const record of records) groupOf(record.id).records.push(record);
  const known = [...groups.values()];
  const claims = known.flatMap((group) => {
    const marks = new Set([...piecesOf(group.parts).map(({ mark }) => mark), ...recordedMarksOf(group)]);
    return [...marks].map((mark) => ({ mark, group }));
  });
  const owners = Map.groupBy(claims, ({ mark }) => mark);
  const all = findHandlers(sources, owners, piecesOf(known.flatMap(({ parts }) => parts)));
  const shared = all.filter(({ isPrivate }) => !isPrivate);
  for (const found of shared) for (const { group } of owners.get(found.mark) ?? []) group.found.push(found);
  const unknown = shared.filter(({ mark }) => !owners.has(mark));
  const unedited = attachEdits(known, new Set(shared.map(({ mark }) => mark)), unknown);

  // A handler that runs an entry's command at the same event is another version of it, which an export must not double.
  const handlers = known.flatMap((group) => group.parts.map(({ source }) => ({ group, source })));
  const byRun = Map.groupBy(unedited.length > 0 ? handlers : [], ({ source }) => runOf(source));
  const byScript = Map.groupBy(unedited.length > 0 ? handlers : [], ({ source }) => scriptOf(source));
  const byEvent = Map.groupBy(handlers, ({ source }) => source.event);
  const others = unedited.filter((found) => {
    const isNamedForIt = ({ group }: { group: Group }) =>
      [group.id, group.id.replace(/-\d+$/, '')].includes(nameOf(found.handler));
    const owner =
      byRun.get(runOf(found.handler))?.[0] ??
      byScript.get(scriptOf(found.handler))?.find(isNamedForIt) ??
      byEvent.get(found.handler.event)?.find(({ source }) => wraps(found.handler.command ?? '', source.command ?? ''));
    owner?.group.found.push(found);
    return !owner;
  });

  const sharedMarks = new Set(shared.map(({ mark }) => mark));
  const personal = all.filter(({ isPrivate, mark }) => isPrivate && !owners.has(mark) && !sharedMarks.has(mark));
  const counts = new Map<string, number>();
  for (const list of [others, personal]) {
    const joined = [...Map.groupBy(list, ({ handler }) => scriptOf(handler))].sort(([a], [b]) => compareText(a, b));
    for (const [, found] of joined) {
      const [name = ''] = found.map(({ handler }) => nameOf(handler)).sort(compareText);
      const numbered = (count: number) => (count > 1 ? `${name}-${count}` : name);
      let count = counts.get(name) ?? 1;
      while (groups.has(numbered(count))) count++;
      counts.set(name, count);
      groupOf(numbered(count)).found = found;
    }
  }
  return groups;
}
