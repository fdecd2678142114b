export const unique = <T>(items: readonly T[]): T[] => [...new Set(items)];

/** The result holds, once each, the items that are not among the others. */
export function without<T>(items: Iterable<T>, others: Iterable<T>): T[] {
  const left = new Set(others);
  return unique([...items]).filter((item) => !left.has(item));
}

/** The returned function computes its result once for each key. */
export function memoize<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as Value;
  };
}

const indexes = new WeakMap<object, Map<string, unknown[]>>();

/** The result is the first item with this key. A list is indexed once, so it must not change, and must always be searched by the same key. */
export function findBy<T>(list: readonly T[], keyOfItem: (item: T) => string, key: string): T | undefined {
  const index = indexes.get(list) ?? Map.groupBy(list, keyOfItem);
  indexes.set(list, index);
  return index.get(key)?.[0] as T | undefined;
}
