// The audit lists what a setting allows. A change can also allow more by taking a limit away, which this file finds.
import { without } from '../base/collections.ts';
import { isMap } from '../formats/values.ts';
import { maskText } from '../secrets/masking.ts';
import { LIMITING_KEYS, PERMISSION_ACTIONS } from '../tools/load/entry-keys.ts';
import { type KeyChange, keyName } from './compare-values.ts';

const itemsOf = (value: unknown) =>
  (Array.isArray(value) ? value.map(String) : typeof value === 'string' ? value.split(/,(?![^(]*\))/) : []).map(
    (item) => item.trim(),
  );

/** A text that is no action, and a missing one, rank below all. */
const strictnessOf = (action: unknown) => PERMISSION_ACTIONS.indexOf(String(action));

function liftedBy({ at, before, after, isReordered }: KeyChange): string | undefined {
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
    ? before !== false && after === undefined
    : LIMITING_KEYS.actions.test(key) &&
      !isMap(after) &&
      (before === false || strictnessOf(before) > Math.max(strictnessOf(after), 0));
  return isLifted ? `${name} is no longer ${maskText(String(before))}` : undefined;
}

/** Each text is masked, and names a limit that the changes take away or may weaken. */
export const liftedLimits = (changes: readonly KeyChange[]) =>
  changes.flatMap((change) => {
    const text = liftedBy(change);
    return text ? { at: change.at, text } : [];
  });
