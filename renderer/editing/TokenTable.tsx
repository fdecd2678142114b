import type { PlanView } from '../../shared/editing.ts';
import { TOOL_NAMES } from '../../shared/loading.ts';
import { formatNumber } from '../text/format.ts';
import './TokenTable.css';

const TITLE = 'Tokens in every request, estimated';

export function TokenTable({ tokens }: { tokens: NonNullable<PlanView['tokens']> }) {
  return (
    <section className="stack" aria-label={TITLE}>
      <h3>{TITLE}</h3>
      <div className="card">
        <table className="token-table">
          <thead>
            <tr>
              <td />
              {tokens.map(({ tool }) => (
                <th key={tool} scope="col">
                  {TOOL_NAMES[tool]}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {(['before', 'after'] as const).map((moment) => (
              <tr key={moment}>
                <th scope="row">{moment === 'before' ? 'Before' : 'After'}</th>
                {tokens.map((each) => (
                  <td key={each.tool}>{formatNumber(each[moment])}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
