// The audit lists what a setting allows. A change can also allow more by taking a limit away, which this file finds.
import { without } from '../base/collections.ts';
import { maskText } from '../secrets/masking.ts';
import { isLoosest, LIMITING_KEYS, PERMISSION_ACTIONS } from '../tools/load/entry-keys.ts';
import { type KeyChange, keyName } from './compare-values.ts';
import type { SideEntry } from './entries.ts';

const itemsOf = (value: unknown) =>
  (Array.isArray(value) ? value.map(String) : typeof value === 'string' ? value.split(/,(?![^(]*\))/) : []).map(
    (item) => item.trim(),
  );

/** A text that is no action, and a missing one, rank below all. */
const strictnessOf = (action: unknown) => PERMISSION_ACTIONS.indexOf(String(action));

function liftedBy({ at, before, after, isReordered }: KeyChange, hasActions: boolean): string | undefined {
  const [key, name] = [at.join('.'), keyName(at)];
  const listed = (verb: string, items: string[]) =>
    items.length > 0 ? `${name} ${verb} ${items.map(maskText).join(', ')}` : undefined;
  if (isReordered) return `${name} has its rules in another order, and the last that matches decides`;
  if (before === undefined) return undefined;
  if (LIMITING_KEYS.refusing.test(key)) return listed('no longer has', without(itemsOf(before), itemsOf(after)));
  if (LIMITING_KEYS.exhaustive.test(key))
    return after === undefined
      ? `${name} is no longer set`
      : listed('now also has', without(itemsOf(after), itemsOf(before)));
  const isLifted = LIMITING_KEYS.switches.test(key)
    ? after === undefined && !isLoosest(before)
    : hasActions &&
      LIMITING_KEYS.actions.test(key) &&
      (before === false || strictnessOf(before) > Math.max(strictnessOf(after), 0));
  return isLifted ? `${name} is no longer ${maskText(String(before))}` : undefined;
}

/** Each text is masked, and names a limit that the changes take away or may weaken. */
export const liftedLimits = (changes: readonly KeyChange[], { uses }: SideEntry) =>
  changes.flatMap((change) => {
    const text = liftedBy(change, (uses.get('opencode')?.state ?? 'ignored') !== 'ignored');
    return text ? { at: change.at, text } : [];
  });
