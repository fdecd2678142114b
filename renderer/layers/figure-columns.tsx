// Every list in Layers ends with these two columns.
import type { ReactNode } from 'react';
import { TOOL_NAMES } from '../../shared/loading.ts';
import type { GridColumn } from '../components/Grid.tsx';
import { type Figure, type Figures, type Sort, type ToolFigures, tokensOf } from '../snapshot/figures.ts';
import { useUsageChoice } from '../state/context.ts';
import { countOf, formatNumber } from '../text/format.ts';
import { describeDoubt } from './doubts.ts';
import type { ListFigures } from './useFigures.ts';
import './figure-columns.css';

const describeTokens = (tokens: Figure) =>
  tokens === undefined ? '' : tokens === null ? 'Unknown' : formatNumber(tokens);

const describeUses = (uses: Figure) => (uses === undefined ? '' : uses === null ? 'Unknown' : countOf(uses, 'time'));

/** A narrow column has a question mark in place of the word. */
const UNKNOWN = (
  <span className="figure-unknown">
    <span className="figure-word">Unknown</span>
  </span>
);

export function tokensCell(tokens: Figure): ReactNode {
  if (tokens === undefined) return null;
  return tokens === null ? UNKNOWN : <span className={tokens ? undefined : 'faint'}>{formatNumber(tokens)}</span>;
}

export function usesCell(uses: Figure, isRemovable = false): ReactNode {
  if (uses === undefined) return null;
  if (uses === null) return UNKNOWN;
  if (isRemovable) return <span className="figure-never">Never</span>;
  return (
    <span className={uses ? undefined : 'faint'}>
      {formatNumber(uses)}
      <span className="figure-word"> {uses === 1 ? 'time' : 'times'}</span>
    </span>
  );
}

function eachTool({ byTool }: Figures, describe: (figures: ToolFigures) => string): string[] {
  return byTool.flatMap((each) => (describe(each) ? `${TOOL_NAMES[each.tool]}: ${describe(each)}` : []));
}

export function useFigureColumns<Row>(
  { asked, costs, uses, of }: ListFigures<Row>,
  sort: Sort | undefined,
  onSort: (by: Sort['by']) => void,
): GridColumn<Row>[] {
  const isOn = useUsageChoice((choice) => choice.isOn);
  const isOfMany = asked.tools.length > 1;
  const sortOf = (by: Sort['by'], title: string): GridColumn<Row>['sort'] => ({
    title,
    direction: sort?.by === by ? (sort.isAscending ? 'ascending' : 'descending') : undefined,
    onPress: () => onSort(by),
  });
  return [
    {
      key: 'tokens',
      heading: 'Tokens',
      sort: sortOf('tokens', `Estimated tokens in every request${isOfMany ? ', in the tool that sends most' : ''}`),
      cell: (row) => (costs.value ? tokensCell(of(row).tokens) : costs.failure ? UNKNOWN : <span />),
      tooltip(row) {
        if (!costs.value) return costs.failure ?? 'Counting tokens…';
        return eachTool(of(row), (each) => describeTokens(tokensOf(each))).join('\n') || 'It is not sent to the model.';
      },
    },
    {
      key: 'uses',
      heading: 'Used',
      sort: sortOf('uses', isOn ? `Uses in the period${isOfMany ? ', in all tools' : ''}` : 'Turn on the Used column'),
      cell: (row) => (uses.value ? usesCell(of(row).uses, of(row).isRemovable) : uses.isLoading ? <span /> : null),
      tooltip(row) {
        if (!isOn) return 'The Used column is off. Its heading turns it on.';
        if (!uses.value) return uses.isLoading ? 'Reading the transcripts…' : 'The transcripts were not read.';
        const { doubt } = of(row);
        const counts = eachTool(of(row), ({ use }) => describeUses(use?.uses));
        return (
          [...counts, ...(doubt ? [describeDoubt(doubt, uses.value)] : [])].join('\n') || 'No use of it is counted.'
        );
      },
    },
  ];
}
