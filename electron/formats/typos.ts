import { withoutInvisible } from '../../shared/invisible.ts';
import type { Fix } from '../base/diagnostics.ts';
import { fold, foldKnown } from './names.ts';

/** An edit adds, drops or changes one letter, or swaps two neighbours. */
export function isOneEditApart(a: string, b: string): boolean {
  if (a === b || Math.abs(a.length - b.length) > 1) return false;
  let same = 0;
  while (a[same] === b[same]) same += 1;
  const restMatches = (skipA: number, skipB: number) => a.slice(same + skipA) === b.slice(same + skipB);
  const swapped = a[same] === b[same + 1] && a[same + 1] === b[same];
  return restMatches(1, 1) || restMatches(1, 0) || restMatches(0, 1) || (swapped && restMatches(2, 2));
}

/** The result is the known key, of at least `minLength` letters, for which `key` is probably a typo. */
export function suggestKey(key: string, known: readonly string[], minLength = 0): string | undefined {
  const folded = fold(key);
  const visible = withoutInvisible(folded);
  return (
    (visible === folded ? undefined : known.find((name) => foldKnown(name) === visible)) ??
    known.find((name) => foldKnown(name).length >= minLength && isOneEditApart(visible, foldKnown(name)))
  );
}

export const renameKey = (from: string, to: string): Fix => ({
  fix: `Rename the key to "${to}"`,
  replace: { from, to },
});
