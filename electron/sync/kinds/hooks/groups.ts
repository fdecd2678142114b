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
  eventAndActionOf,
  hasSecret,
  pairEdits,
  runsSameScript,
  secretlessFingerprintOf,
  signatureOf,
  signaturesIn,
  withoutLabels,
  withoutSecrets,
} from './signatures.ts';

type Entry = SyncedEntry<'hook'>;

/** An output is one handler that an export would write. `handler` is what an import would make of it. */
export interface Output {
  written: ToolHandler;
  handler: HookHandler;
  signature: string;
}

/** A translation holds one handler of an entry, and what the tool gets for it. */
export interface Translation {
  source: HookHandler;
  outputs: Output[];
  lost: string[];
  dropped: string[];
  /** There are no outputs, for the reason in this clause. */
  refusal?: string;
}

export interface FoundHandler extends FileHandler, ReadHandler {
  signature: string;
  isPrivate: boolean;
  /** It has a label that its entry lacks, and that its signature leaves out. */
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
  translations: Translation[];
  records: HookRecord[];
  found: FoundHandler[];
}

export function translate(format: HookFormat, place: HookPlace, source: HookHandler): Translation {
  try {
    const { handlers, lost, dropped } = toToolHandlers(format, place, source);
    const outputs = handlers.map((written) => {
      const { handler } = fromToolHandler(format, place, written);
      return { written, handler, signature: signatureOf(handler) };
    });
    return { source, outputs, lost, dropped };
  } catch (error) {
    if (!(error instanceof UntranslatableError)) throw error;
    return { source, outputs: [], lost: [], dropped: [], refusal: error.message };
  }
}

export const outputsOf = (translations: readonly Translation[]) => translations.flatMap(({ outputs }) => outputs);
export const recordedSignaturesOf = ({ records }: Group) =>
  new Set(records.flatMap((each) => signaturesIn(each.fingerprint)));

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
  outputs: Output[],
): FoundHandler[] {
  let bySecretless: Map<string, string> | undefined;
  return files.flatMap(({ handlers, isPrivate }) =>
    handlers.map((each) => {
      const read = fromToolHandler(format, place, each);
      const found = { ...each, ...read, isPrivate, signature: signatureOf(read.handler), hasOwnLabel: false };
      // A handler that the tool does not run is another version of one that it would.
      if (!format.isFlat && !(each.isNested && typeof each.keys.type === 'string')) {
        const fault = `${format.name} runs only a handler that has a "type", in the "hooks" list of a matcher`;
        return { ...found, fault, signature: signatureOf({ ...read.handler, type: '' }) };
      }
      if (known.has(found.signature)) return found;
      const unlabelled = signatureOf(withoutLabels(read.handler));
      if (known.has(unlabelled)) return { ...found, signature: unlabelled, hasOwnLabel: true };
      if (!hasSecret(read.handler)) return found;
      bySecretless ??= new Map(outputs.map(({ handler, signature }) => [secretlessFingerprintOf(handler), signature]));
      return { ...found, signature: bySecretless.get(secretlessFingerprintOf(read.handler)) ?? found.signature };
    }),
  );
}

/** A recorded handler that is gone has been edited, if one that nobody knows is like it. The result holds the others. */
function attachEdits(groups: readonly Group[], present: ReadonlySet<string>, unknown: FoundHandler[]): FoundHandler[] {
  const gone = groups.flatMap((group) => {
    const recorded = recordedSignaturesOf(group);
    const missing = [...recorded].flatMap((signature) => (present.has(signature) ? [] : { group, signature }));
    // An edit that has been taken back is the entry's now, though the record is older.
    const settled = pairEdits(
      missing,
      group.found.filter(({ signature }) => !recorded.has(signature)),
    );
    return missing.filter((each) => !settled.has(each));
  });
  const bySignature = Map.groupBy(gone, ({ signature }) => signature);
  const before = [...bySignature].map(([signature, owners]) => {
    const outputs = owners.flatMap(({ group }) => outputsOf(group.translations));
    return { signature, owners, handler: outputs.find((output) => output.signature === signature)?.handler };
  });
  const edited = new Set<FoundHandler>();
  for (const [{ signature, owners }, found] of pairEdits(before, unknown))
    for (const { group } of owners) {
      // With its entry gone too, another command is the user's own hook, and no leftover.
      if (!group.entry && !runsSameScript(signature, found.signature)) continue;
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
    const group = groups.get(id) ?? { id, translations: [], records: [], found: [] };
    groups.set(id, group);
    return group;
  }
  for (const entry of entries) {
    const translations = entry.fields.handlers.map((handler) => translate(format, place, handler));
    Object.assign(groupOf(entry.id), { entry, translations });
  }
  for (const record of records) groupOf(record.id).records.push(record);
  const known = [...groups.values()];
  const claims = known.flatMap((group) => {
    const signatures = new Set([
      ...outputsOf(group.translations).map(({ signature }) => signature),
      ...recordedSignaturesOf(group),
    ]);
    return [...signatures].map((signature) => ({ signature, group }));
  });
  const owners = Map.groupBy(claims, ({ signature }) => signature);
  const all = findHandlers(sources, owners, outputsOf(known.flatMap(({ translations }) => translations)));
  const shared = all.filter(({ isPrivate }) => !isPrivate);
  for (const found of shared) for (const { group } of owners.get(found.signature) ?? []) group.found.push(found);
  const unknown = shared.filter(({ signature }) => !owners.has(signature));
  const unedited = attachEdits(known, new Set(shared.map(({ signature }) => signature)), unknown);

  // A handler that runs an entry's command at the same event is another version of it, which an export must not double.
  const handlers = known.flatMap((group) => group.translations.map(({ source }) => ({ group, source })));
  const byEventAndAction = Map.groupBy(unedited.length > 0 ? handlers : [], ({ source }) => eventAndActionOf(source));
  const byScript = Map.groupBy(unedited.length > 0 ? handlers : [], ({ source }) => scriptOf(source));
  const byEvent = Map.groupBy(handlers, ({ source }) => source.event);
  const others = unedited.filter((found) => {
    const isNamedForIt = ({ group }: { group: Group }) =>
      [group.id, group.id.replace(/-\d+$/, '')].includes(nameOf(found.handler));
    const owner =
      byEventAndAction.get(eventAndActionOf(found.handler))?.[0] ??
      byScript.get(scriptOf(found.handler))?.find(isNamedForIt) ??
      byEvent.get(found.handler.event)?.find(({ source }) => wraps(found.handler.command ?? '', source.command ?? ''));
    owner?.group.found.push(found);
    return !owner;
  });

  const sharedSignatures = new Set(shared.map(({ signature }) => signature));
  const personal = all.filter(
    ({ isPrivate, signature }) => isPrivate && !owners.has(signature) && !sharedSignatures.has(signature),
  );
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
