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
const isOwn = ({ source }: Hook) => source.layer !== 'workspace';
const linesOf = ({ fields }: Hook) => fields.handlers.map(lineOf).filter((line) => line !== null);

/** One of the user's own hooks needs an approval only where it would run a workspace's script, which may be a clone's. */
function needsApproval(entry: Hook, resolution: Resolution): boolean {
  const { workspace, userHome } = resolution.config;
  if (!isOwn(entry)) return true;
  // A workspace that holds the user's home is no clone.
  if (workspace === null || isInside(realPathOf(userHome) ?? userHome, workspace)) return false;
  return scriptsOfShellLines(linesOf(entry), resolution.config).length > 0;
}

/** A decision is stored under an ID, and both layers' unnamed hooks have the same one, so it covers them together. */
function coveredWith(entry: Hook, resolution: Resolution): Hook[] {
  if (entry.id !== UNNAMED_HOOK) return [entry];
  return effective(resolution.entries, 'hook').filter(
    (each) => each.key === entry.key || (each.id === entry.id && needsApproval(each, resolution)),
  );
}

/** The hook's scripts are read as they are now. The result is undefined for a hook that needs no approval. */
export function approvableHook(entry: Hook, resolution: Resolution): ApprovableOf<'hook'> | undefined {
  if (!needsApproval(entry, resolution)) return undefined;
  const covered = coveredWith(entry, resolution);
  const scripts = scriptsOfShellLines(covered.flatMap(linesOf), resolution.config);
  const handlers = covered.map(({ fields }) => byEvent(fields.handlers));
  const fingerprint = fingerprintOf({ handlers, scripts: scriptHashes(scripts) });
  return { entry, scope: resolution.config.workspace ?? '', policy: 'prompt', scripts, fingerprint };
}

/** Labels are unique, since a later version is compared with this one by them. */
function handlerFacts(entry: Hook, masked: boolean): Fact[] {
  const { handlers } = masked ? hook.mask(entry.fields) : entry.fields;
  return [...Map.groupBy(byEvent(handlers), ({ event }) => event)].flatMap(([event, all]) =>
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
    ...coveredWith(entry, resolution).flatMap((each) => handlerFacts(each, masked)),
    ...scriptFacts(scripts, masked),
  ],

  consequences: ({ entry, scripts = [] }, resolution) => ({
    effect: isOwn(entry)
      ? `This hook is your own, but it names scripts of this workspace, which ${WILL_RUN}`
      : `These commands ${WILL_RUN}`,
    texts: [],
    notes: [...noteOnReplaced(entry, resolution), noteOnShellScripts(scripts), ...omissionsIn(entry.fields.handlers)],
  }),
};
