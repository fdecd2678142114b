// This file points out what is worth a closer look in an item or in its scripts.
import type { Caution } from '../../../shared/audit.ts';
import type { FoundItem } from '../../tools/audit/item.ts';
import type { CoveredScript } from './scripts.ts';

/** The messages may quote the item, so they are masked before they are shown. */
export function cautionsOf(_item: FoundItem, _scripts: readonly CoveredScript[]): Caution[] {
  return [];
}
