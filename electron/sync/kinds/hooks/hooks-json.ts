// An import writes a hook into `.agents/hooks.json` here. An edit that is taken back changes only what was edited.
import { isDeepStrictEqual } from 'node:util';
import type { HookHandler } from '../../../../shared/manifest.ts';
import { toEventMap } from '../../../formats/hooks.ts';
import { plainCommand } from '../../../tools/formats/hook-commands.ts';
import { plainMatcher, withNames } from '../../../tools/formats/hook-matchers.ts';
import { omit } from '../../../tools/formats/keys.ts';
import type { SyncContext } from '../../context.ts';
import { inAgentsFolder } from '../../edits.ts';
import type { SyncedEntry } from '../../entries.ts';
import { type Found, type Group, type Part, piecesOf } from './groups.ts';
import { pairEdits } from './marks.ts';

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

/** The tool never had the `lost` parts of a matcher, so an edit that was made there does not speak of them. */
function keepingLost({ source, lost }: Part, edited: HookHandler[]): HookHandler[] {
  const [only] = edited;
  if (lost.length === 0 || !only || edited.some(({ matcher }) => matcher === null || matcher === source.matcher))
    return edited;
  const matcher = edited.length === 1 && only.event === source.event && withNames(only.matcher ?? '', lost);
  return matcher ? [{ ...only, matcher }] : [...edited, { ...source, matcher: lost.join('|') }];
}

/** `added` holds the tool's handlers that are not the entry's. A part that is not `expected` in the tool stays. */
export function takeBack({ parts, found }: Group, added: Found[], expected: ReadonlySet<Part>): HookHandler[] {
  const present = new Set(found.map(({ mark }) => mark));
  const missing = piecesOf(parts).filter(({ mark }) => !present.has(mark));
  const edits = pairEdits(missing, added);
  const kept = parts.flatMap((part) => {
    const { source, pieces } = part;
    const isKept = (piece: (typeof pieces)[number]) =>
      present.has(piece.mark) || (!expected.has(part) && !edits.has(piece));
    if (pieces.every(isKept)) return source;
    const edited = pieces.flatMap((piece) => {
      const own = pieces.length > 1 ? { ...source, matcher: piece.handler.matcher } : source;
      const edit = edits.get(piece);
      return isKept(piece) ? own : edit ? withChanges(own, piece.handler, edit.handler) : [];
    });
    return keepingLost(part, edited);
  });
  const paired = new Set(edits.values());
  return [...kept, ...added.flatMap((each) => (paired.has(each) ? [] : each.handler))];
}

/** In a hook that is replaced, only the events that change are written. The result is the file's path. */
export function writeToHooksJson(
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
