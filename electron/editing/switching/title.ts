// `EarlierTexts` finds the journal's switchings by the first word of this title.
import { count, listOf } from '../../../shared/count.ts';
import { textOfPattern } from '../../config/switch-patterns.ts';
import { countOfKind } from '../preview/effects.ts';
import { type SwitchOrder, someOf } from './context.ts';

const MAX_NAMED = 2;

/** Many names are counted. A glob stands for any number of entries, so it is always given as typed. */
export function titleOf({ enabled, targets }: SwitchOrder): string {
  const verb = enabled ? 'Enable' : 'Disable';
  if (targets.length <= MAX_NAMED || targets.some(({ id, isExact }) => !isExact && /[*?]/.test(id)))
    return `${verb} ${someOf(targets.map(textOfPattern))}`;
  const counts = [...Map.groupBy(targets, ({ kind }) => kind)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([kind, { length }]) => {
      if (kind === 'mcp-tool') return count(length, 'MCP tool');
      return kind === 'plugin' ? count(length, 'plugin') : countOfKind(length, kind);
    });
  return `${verb} ${listOf(counts)}`;
}
