/** A short list has the first item of each sort before the second of any, and keeps the items' order. */
export function leadingOfEach<Item>(items: readonly Item[], sortOf: (item: Item) => string, limit: number): Item[] {
  const firsts = [...Map.groupBy(items, sortOf).values()].flatMap((ofSort) => ofSort.slice(0, 1));
  const chosen = [...new Set([...firsts, ...items])].slice(0, limit);
  return items.filter((item) => chosen.includes(item));
}
