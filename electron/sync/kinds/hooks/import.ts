// An import writes a hook into `.agents/hooks.json` here. An edit that is taken back changes only what was edited.
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { HookHandler } from '../../../../shared/manifest.ts';
import { unique } from '../../../base/collections.ts';
import { toEventMap } from '../../../formats/hooks.ts';
import { normalizeId } from '../../../formats/names.ts';
import { maskText } from '../../../secrets/masking.ts';
import { UntranslatableError } from '../../../tools/formats/errors.ts';
import { plainCommand } from '../../../tools/formats/hook-commands.ts';
import { plainMatcher, withNames } from '../../../tools/formats/hook-matchers.ts';
import { omit } from '../../../tools/formats/keys.ts';
import type { SyncContext } from '../../context.ts';
import { inAgentsFolder } from '../../edits.ts';
import type { SyncedEntry } from '../../entries.ts';
import { isGlobalFileInWorkspace } from '../common.ts';
import type { Importable } from '../kind-syncer.ts';
import { lossByMoving } from './claude-settings.ts';
import { HOLDS_SECRET, type HookCopies } from './copies.ts';
import {
  type FoundHandler,
  type Group,
  outputsOf,
  recordedSignaturesOf,
  type Translation,
  translate,
} from './groups.ts';
import {
  actionOf,
  hasSecret,
  onePerSignature,
  pairEdits,
  signatureOf,
  signaturesOf,
  toFingerprint,
} from './signatures.ts';
import { switchedOffBy } from './verdicts.ts';

/** The result is `source` with the changes that made `after` of `before`, which is how the tool had it. */
function withChanges(source: HookHandler, before: HookHandler, after: HookHandler): HookHandler {
  const isSameCommand = plainCommand(before.command ?? '') === plainCommand(after.command ?? '');
  return {
    ...after,
    matcher: plainMatcher(before.matcher) === plainMatcher(after.matcher) ? source.matcher : after.matcher,
    command: isSameCommand ? source.command : after.command,
    timeout: before.timeout === after.timeout ? source.timeout : after.timeout,
    extra: { ...omit(source.extra ?? {}, Object.keys(before.extra ?? {})), ...after.extra },
  };
}

/** The tool never had the `lost` names of a matcher, so an edit that was made there does not speak of them. */
function keepingLost({ source, lost }: Translation, edited: HookHandler[]): HookHandler[] {
  const [only] = edited;
  if (lost.length === 0 || !only || edited.some(({ matcher }) => matcher === null || matcher === source.matcher))
    return edited;
  const matcher = edited.length === 1 && only.event === source.event && withNames(only.matcher ?? '', lost);
  return matcher ? [{ ...only, matcher }] : [...edited, { ...source, matcher: lost.join('|') }];
}

/** `added` holds the tool's handlers that are not the entry's. A translation that is not `expected` in the tool stays. */
function takeBack(
  { translations, found }: Group,
  added: FoundHandler[],
  expected: ReadonlySet<Translation>,
): HookHandler[] {
  const present = new Set(found.map(({ signature }) => signature));
  const missing = outputsOf(translations).filter(({ signature }) => !present.has(signature));
  const edits = pairEdits(missing, added);
  const kept = translations.flatMap((translation) => {
    const { source, outputs } = translation;
    const isKept = (output: (typeof outputs)[number]) =>
      present.has(output.signature) || (!expected.has(translation) && !edits.has(output));
    if (outputs.every(isKept)) return source;
    const edited = outputs.flatMap((output) => {
      const own = outputs.length > 1 ? { ...source, matcher: output.handler.matcher } : source;
      const edit = edits.get(output);
      return isKept(output) ? own : edit ? withChanges(own, output.handler, edit.handler) : [];
    });
    return keepingLost(translation, edited);
  });
  const paired = new Set(edits.values());
  return [...kept, ...added.flatMap((each) => (paired.has(each) ? [] : each.handler))];
}

/** In a hook that is replaced, only the events that change are written. The result is the file's path. */
function writeToHooksJson(
  context: SyncContext,
  spelling: string,
  handlers: readonly HookHandler[],
  replaced: SyncedEntry<'hook'> | undefined,
): string {
  const file = replaced?.source.path ?? inAgentsFolder(context, 'hooks.json');
  const [before, after] = [toEventMap(replaced?.fields.handlers ?? []), toEventMap(handlers)];
  const changed = Object.keys({ ...before, ...after }).filter((key) => !isDeepStrictEqual(before[key], after[key]));
  const edits = changed.map((event) => ({ at: [spelling, event], value: after[event] }));
  context.builder.editJson(file, replaced ? edits : [{ at: [spelling], value: after }]);
  return file;
}

function whyNotAdopted({ tool, files, isShared }: HookCopies, found: FoundHandler, { id }: Group): string | undefined {
  if (found.isPrivate) return `${path.basename(found.path)} is private to you.`;
  const off = switchedOffBy([files.find((file) => file.path === found.path)?.data], found);
  if (off) return `"${off}" switches it off there, and it would run in other tools.`;
  return isShared(found.handler, id) ? lossByMoving(tool, found) : undefined;
}

/** An import must give back what it took, or the next export would change the tool's own hook. */
function assertImportable({ context, format, place }: HookCopies, found: FoundHandler): void {
  const { outputs, refusal } = translate(format, place, found.handler);
  const why =
    (isGlobalFileInWorkspace(context, found.path) &&
      'its file lies in the open workspace, whose hooks need approval') ||
    (hasSecret(found.handler) && HOLDS_SECRET) ||
    (found.fault ?? refusal) ||
    (toFingerprint(signaturesOf(outputs)) !== signatureOf(found.handler) && 'Dotdeck could not write it back as it is');
  if (why) throw new UntranslatableError(`Its ${found.event} handler stays where it is: ${why}.`);
}

export function importableHook(hooks: HookCopies, group: Group): Importable<SyncedEntry<'hook'>> | undefined {
  const { context, entrySignatures, isShared, splitBySource, pathOf, fingerprintOfCopy } = hooks;
  const { builder, records } = context;
  const { entry, found, translations } = group;
  const [present, recorded] = [signaturesOf(found), recordedSignaturesOf(group)];
  const added = onePerSignature(found).filter(({ signature }) => !entrySignatures.has(signature));
  const { own } = splitBySource(group);
  const isDeleted = outputsOf(own).some(({ signature }) => recorded.has(signature) && !present.has(signature));
  if (added.length === 0 && !isDeleted) return undefined;
  for (const each of added) assertImportable(hooks, each);
  const shown = added.length > 0 ? added : found;
  const events = unique(shown.map(({ handler }) => handler.event)).join(', ');
  const actions = unique(shown.map(({ handler }) => maskText(actionOf(handler)).replace(/\s+/g, ' ')));
  const isPrivate = found.some((each) => each.isPrivate);
  return {
    summary: `${events}: ${actions.join('; ').slice(0, 200)}${isPrivate ? ' (until now private to you)' : ''}`,
    dropped: unique(added.flatMap(({ dropped }) => dropped)),
    whyNotAdopted: added.map((each) => whyNotAdopted(hooks, each, group)).find(Boolean),
    isSameAs: () => false,
    write(spelling, replaced) {
      const handlers =
        replaced && translations.length > 0
          ? takeBack(group, added, new Set(own))
          : added.map(({ handler }) => handler);
      if (handlers.length === 0) throw new UntranslatableError(`It only lacks a handler that "${entry?.id}" has.`);
      const file = writeToHooksJson(context, spelling, handlers, replaced);
      for (const from of unique(found.map((each) => each.path))) builder.keepAsPrivateAs(file, from);
      if (isPrivate)
        builder.notes.push(`"${spelling}" was private to you. In .agents, all who share this workspace see it.`);
      // The copy gives way once Claude Code has the hook, so that the tool does not run it twice.
      const fingerprint = added.some(({ handler }) => isShared(handler, group.id)) && fingerprintOfCopy(group);
      if (fingerprint) records.record({ kind: 'hook', id: normalizeId(spelling), path: pathOf(group) }, fingerprint);
    },
  };
}
