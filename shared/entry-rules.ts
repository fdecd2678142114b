// These rules say which actions an entry allows. The window offers actions by them, and a plan is refused by them.

import { UNNAMED_HOOK } from './hooks.ts';
import { isApprovalKind } from './kinds.ts';
import type { Entry } from './manifest.ts';

type Placed = Pick<Entry, 'kind' | 'status' | 'source'>;

/** The configuration's servers and delegates have no file of their own, and are changed in its text alone. */
export const hasOwnFile = ({ kind, source }: Placed) => source.layer !== 'explicit' || kind === 'skill';

/** What needs approval goes into the global layer only once it has it, and only what is in effect can have it. */
export const mayGoGlobal = ({ kind, status }: Placed) => status === 'effective' || !isApprovalKind(kind);

/** The result says why no workspace can shadow the entry. It ends a sentence that starts with the entry's name. */
export function whyNotSwitchedOff({ kind, source }: Placed): string | undefined {
  if (source.layer === 'workspace') return 'belongs to this workspace. Disable it instead';
  if (kind === 'task') return 'runs outside every workspace, so none can switch it off. Pause or disable it instead';
  if (kind === 'hook') return 'may be your guard, so no workspace can switch it off. Disable it instead';
  if (kind === 'agent' && source.layer === 'explicit') return `beats every workspace agent. Edit ${source.path}`;
  return undefined;
}

/** The result says why a copy in the workspace would not replace the entry. It ends a sentence in the same way. */
export function whyNotOverridden({ kind, id }: Pick<Entry, 'kind' | 'id'>): string | undefined {
  return kind === 'hook' && id === UNNAMED_HOOK
    ? 'has no name of its own, so a copy would run beside it. Rename its key first'
    : undefined;
}
