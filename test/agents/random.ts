// A layout draws from this generator alone, so that its seed gives the same layout on every machine.
import { createHash } from 'node:crypto';

export type Random = ReturnType<typeof seeded>;

export function seeded(seed: number) {
  let draws = 0;
  /** The number is at least 0 and less than 1. */
  const next = () => createHash('sha256').update(`${seed}:${draws++}`).digest().readUInt32BE() / 2 ** 32;
  /** Both ends are included. */
  const int = (least: number, most: number) => least + Math.floor(next() * (most - least + 1));
  const chance = (probability: number) => next() < probability;
  return {
    seed,
    int,
    chance,
    pick: <T>(list: readonly T[]): T => list[int(0, list.length - 1)],
    /** The items keep their order. */
    subset: <T>(list: readonly T[], probability = 0.5): T[] => list.filter(() => chance(probability)),
    shuffle: <T>(list: readonly T[]): T[] =>
      list
        .map((item) => ({ item, place: next() }))
        .sort((one, other) => one.place - other.place)
        .map(({ item }) => item),
  };
}
