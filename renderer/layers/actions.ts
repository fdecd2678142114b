import type { Edit, WritableLayer } from '../../shared/editing.ts';
import { hasOwnFile, mayGoGlobal, whyNotOverridden, whyNotSwitchedOff } from '../../shared/entry-rules.ts';
import { KINDS } from '../../shared/kinds.ts';
import type { Entry, Root } from '../../shared/manifest.ts';
import { writableLayers } from '../snapshot/entries.ts';
import { switchableOfEntries } from './switches.ts';

interface EntryAction {
  label: string;
  edit: Edit;
}

/** A shadowed entry's status does not tell whether it is enabled, so it can be switched either way. */
function canSwitch(entry: Entry, enabled: boolean): boolean {
  const { status } = entry;
  return hasOwnFile(entry) && status !== 'invalid' && (status === 'shadowed' || (status === 'disabled') === enabled);
}

/** An entry has these actions beside editing its text and those of `switches.ts`.
 * `candidates` are all the entries with its kind and ID. */
export function actionsFor(entry: Entry, candidates: readonly Entry[], roots: readonly Root[]): EntryAction[] {
  const { key, kind, status, source } = entry;
  const keys = [key];
  const hasRoomIn = (layer: WritableLayer) =>
    KINDS[kind].file !== null &&
    status !== 'invalid' &&
    writableLayers(roots, kind).includes(layer) &&
    !candidates.some((candidate) => candidate.source.layer === layer);
  // Instructions have no name to be switched by, and no other tool has a switch for them. Their own file is changed.
  const isUnnamed = !switchableOfEntries([entry]);
  const everywhere =
    source.layer === 'global' && writableLayers(roots, kind).includes('workspace') ? ' everywhere' : '';
  const canBeShadowed = isUnnamed && status === 'effective' && !whyNotSwitchedOff(entry);
  const canBeOverridden = source.layer === 'global' && !whyNotOverridden(entry);
  const canMove = source.layer === 'workspace' && mayGoGlobal(entry);
  const actions: [boolean, string, Edit][] = [
    [canBeShadowed && hasRoomIn('workspace'), 'Disable here', { type: 'switchOff', key }],
    [isUnnamed && canSwitch(entry, false), `Disable${everywhere}`, { type: 'setEnabled', keys, enabled: false }],
    [isUnnamed && canSwitch(entry, true), `Enable${everywhere}`, { type: 'setEnabled', keys, enabled: true }],
    [canBeOverridden && hasRoomIn('workspace'), 'Override in this workspace', { type: 'override', key }],
    [canMove && hasRoomIn('global'), 'Move to global', { type: 'moveToGlobal', key }],
    [hasOwnFile(entry), 'Delete', { type: 'delete', keys }],
  ];
  return actions.flatMap(([applies, label, edit]) => (applies ? { label, edit } : []));
}
