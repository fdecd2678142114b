import { UNNAMED_HOOK } from '../../../shared/hooks.ts';
import type { HookHandler } from '../../../shared/manifest.ts';
import { compareText } from '../../../shared/order.ts';
import { quoteIfUnclear } from '../../formats/values.ts';
import { isInside } from '../../fs/confinement.ts';
import { realPathOf } from '../../fs/follow-links.ts';
import { effective, type ResolvedEntryOf } from '../../protocol/entry.ts';
import { fingerprintOf } from '../../protocol/fingerprint.ts';
import { hook } from '../../protocol/kinds/hook.ts';
import type { Resolution } from '../../protocol/resolve.ts';
import { lineOf, omissionsIn } from '../hook-handlers.ts';
import { noteOnShellScripts, scriptFacts, scriptHashes, scriptsOfShellLines } from '../shell-scripts.ts';
import { type ApprovableOf, type ApprovalRules, type Fact, fact, noteOnReplaced } from './approval-rules.ts';

type Hook = ResolvedEntryOf<'hook'>;

/** The order of a file's events means nothing. */
const byEvent = (handlers: readonly HookHandler[]) => handlers.toSorted((a, b) => compareText(a.event, b.event));
export const isOwn = ({ source }: Pick<Hook, 'source'>) => source.layer !== 'workspace';
const linesOf = (handlers: readonly HookHandler[]) => handlers.map(lineOf).filter((line) => line !== null);

/** Of the user's own handlers, only those need an approval that would run a workspace's script, which may be a clone's. */
export function handlersToApprove(entry: Hook, { config }: Resolution): HookHandler[] {
  const { workspace, userHome } = config;
  const { handlers } = entry.fields;
  if (!isOwn(entry)) return handlers;
  // A workspace that holds the user's home is no clone.
  if (workspace === null || isInside(realPathOf(userHome) ?? userHome, workspace)) return [];
  const nameScripts = (some: HookHandler[]) => scriptsOfShellLines(linesOf(some), config).length > 0;
  return nameScripts(handlers) ? handlers.filter((handler) => nameScripts([handler])) : [];
}

/** A decision is stored under an ID, and both layers' unnamed hooks have the same one, so it covers them together. */
function coveredWith(entry: Hook, resolution: Resolution): { entry: Hook; handlers: HookHandler[] }[] {
  const namesakes = effective(resolution.entries, 'hook').filter(({ id }) => id === entry.id);
  return (entry.id === UNNAMED_HOOK ? namesakes : [entry])
    .map((each) => ({ entry: each, handlers: byEvent(handlersToApprove(each, resolution)) }))
    .filter(({ handlers }) => handlers.length > 0);
}

/** The hook's scripts are read as they are now. The result is undefined for a hook that needs no approval. */
export function approvableHook(entry: Hook, resolution: Resolution): ApprovableOf<'hook'> | undefined {
  const covered = coveredWith(entry, resolution);
  const own = covered.find((each) => each.entry.key === entry.key);
  if (!own) return undefined;
  const handlers = covered.map((each) => each.handlers);
  const scripts = scriptsOfShellLines(linesOf(handlers.flat()), resolution.config);
  const fingerprint = fingerprintOf({ handlers, scripts: scriptHashes(scripts) });
  const item = { entry, scope: resolution.config.workspace ?? '', policy: 'prompt', scripts, fingerprint } as const;
  const isPartial = own.handlers.length < entry.fields.handlers.length;
  return isPartial ? { ...item, part: "handlers that name this workspace's scripts" } : item;
}

/** Labels are unique, since a later version is compared with this one by them. */
function handlerFacts(entry: Hook, covered: HookHandler[], masked: boolean): Fact[] {
  const handlers = masked ? hook.mask({ handlers: covered }).handlers : covered;
  return [...Map.groupBy(handlers, ({ event }) => event)].flatMap(([event, all]) =>
    all.flatMap(({ matcher, type, command, timeout, extra }, index) => {
      const name = `${isOwn(entry) ? 'Your ' : ''}${quoteIfUnclear(event)}${all.length > 1 ? ` (${index + 1})` : ''}`;
      return [
        ...fact(name, command ?? 'No command'),
        ...fact(`${name}: matcher`, matcher),
        ...fact(`${name}: type`, type === 'command' ? null : type),
        ...fact(`${name}: time limit`, timeout === null ? null : `${timeout} s`),
        ...fact(`${name}: other keys`, extra ? JSON.stringify(extra) : null),
      ];
    }),
  );
}

const WILL_RUN =
  "will run in the workspace as the agent works, with all of your user's rights and no further question.";

export const hookRules: ApprovalRules<ApprovableOf<'hook'>> = {
  findApprovable: (resolution) =>
    effective(resolution.entries, 'hook').flatMap((entry) => approvableHook(entry, resolution) ?? []),

  facts: ({ entry, scripts = [] }, resolution, masked) => [
    ...coveredWith(entry, resolution).flatMap((each) => handlerFacts(each.entry, each.handlers, masked)),
    ...scriptFacts(scripts, masked),
  ],

  consequences: ({ entry, scripts = [] }, resolution) => ({
    effect: isOwn(entry)
      ? `These handlers are your own, but they name scripts of this workspace, which ${WILL_RUN}`
      : `These commands ${WILL_RUN}`,
    texts: [],
    notes: [...noteOnReplaced(entry, resolution), noteOnShellScripts(scripts), ...omissionsIn(entry.fields.handlers)],
  }),
};
