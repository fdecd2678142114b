// Entries are switched off and on by name, in every tool at once. These functions say what a row allows.
import type { SwitchRequest, SwitchTarget } from '../../shared/context.ts';
import { SWITCH_KIND_IDS } from '../../shared/context-words.ts';
import { isInUse } from '../../shared/loading.ts';
import type { Entry } from '../../shared/manifest.ts';
import type { ToolRow } from '../../shared/tool-rows.ts';

export interface Switchable {
  target: SwitchTarget;
  /** A row is both where one tool has it on and another off. */
  isOn: boolean;
  isOff: boolean;
  /** The user's own files have it, so it can be switched for every workspace. */
  isUsers: boolean;
  isWorkspaces: boolean;
}

function targetOf(kind: string, id: string): SwitchTarget | undefined {
  const switchKind = SWITCH_KIND_IDS.find((each) => each === kind);
  return switchKind && { kind: switchKind, id };
}

/** The candidates are all of Dotdeck's entries with one kind and ID. */
export function switchableOfEntries(candidates: readonly Entry[]): Switchable | undefined {
  const [first] = candidates;
  const target = first && targetOf(first.kind, first.spelling);
  return (
    target && {
      target,
      isOn: candidates.some(({ status }) => status === 'effective'),
      isOff: candidates.some(({ status }) => status === 'disabled'),
      isUsers: candidates.some(({ source }) => source.layer !== 'workspace'),
      isWorkspaces: candidates.some(({ source }) => source.layer === 'workspace'),
    }
  );
}

export function switchableOfRow({ kind, name, verdicts }: ToolRow): Switchable | undefined {
  const read = verdicts.filter(({ entry }) => entry.state !== 'ignored');
  const target = targetOf(kind, name);
  return (
    target && {
      target,
      isOn: read.some(({ entry }) => isInUse(entry.state) || entry.state === 'untrusted'),
      isOff: read.some(({ entry }) => entry.state === 'disabled'),
      isUsers: read.some(({ entry }) => entry.layer === 'global'),
      isWorkspaces: read.some(({ entry }) => entry.layer === 'workspace'),
    }
  );
}

/** The request takes those of the rows that it applies to. */
export function requestFor(rows: readonly Switchable[], enabled: boolean, isGlobal: boolean): SwitchRequest {
  const applying = rows.filter(({ isOn, isOff, isUsers }) => (enabled ? isOff : isOn) && (isUsers || !isGlobal));
  const targets = new Map(applying.map(({ target }) => [`${target.kind}:${target.id}`, target]));
  return { enabled, isGlobal, targets: [...targets.values()] };
}

/**
 * A global task or hook is the same in every workspace. To switch a global entry in one workspace may take the user's
 * configuration, which the example must not change.
 */
export const isEverywhereOnly = ({ target, isUsers, isWorkspaces }: Switchable, isExample: boolean) =>
  isUsers && !isWorkspaces && (isExample || target.kind === 'task' || target.kind === 'hook');

/** Only the user's own entry, seen from a workspace, can be switched in two places. */
export function switchesFor(
  row: Switchable,
  hasWorkspace: boolean,
  isExample = false,
): { label: string; request: SwitchRequest }[] {
  const places: [string, boolean][] = !hasWorkspace
    ? [['', true]]
    : !row.isUsers
      ? [['', false]]
      : [...(isEverywhereOnly(row, isExample) ? [] : [[' here', false] as [string, boolean]]), [' everywhere', true]];
  return [false, true].flatMap((enabled) =>
    places.flatMap(([where, isGlobal]) => {
      const request = requestFor([row], enabled, isGlobal);
      return request.targets.length > 0 ? { label: `${enabled ? 'Enable' : 'Disable'}${where}`, request } : [];
    }),
  );
}
