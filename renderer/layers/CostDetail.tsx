import { TOOL_NAMES } from '../../shared/loading.ts';
import type { Entry } from '../../shared/manifest.ts';
import { ActionMenu } from '../components/ActionMenu.tsx';
import { MeasureServers } from '../components/MeasureServers.tsx';
import { type Figures, highestOf, sumOf, tokensOf, unmeasuredIn } from '../snapshot/figures.ts';
import type { ToolsAsked } from '../state/context.ts';
import { nameTools } from '../text/format.ts';
import { formatTime } from '../text/time.ts';
import { switchActionsFor } from './EntryActions.tsx';
import { tokensCell, usesCell } from './figure-columns.tsx';
import type { Switchable } from './switches.ts';
import './CostDetail.css';

interface CostDetailProps {
  figures: Figures;
  asked: ToolsAsked;
  /** A server's tools are switched where the server can be. */
  switchable: Switchable | undefined;
  /** Dotdeck has this entry for the row. */
  own: Entry | undefined;
  hasWorkspace: boolean;
}

/** A tool has the highest of the agents' figures, and the sum of their uses, as the server's row does. */
function serverToolsOf({ figures: { byTool, uses }, own }: CostDetailProps) {
  const listed = byTool.flatMap(({ costs }) => costs.flatMap(({ tools = [] }) => tools));
  const used = byTool.flatMap(({ use }) => use?.tools ?? []);
  const limits = own?.kind === 'mcp-server' && own.status !== 'invalid' ? own.fields : undefined;
  const off = [
    ...byTool.flatMap(({ costs }) => costs.flatMap(({ offTools = [] }) => offTools)),
    ...(limits?.disabledTools?.filter((id) => !id.includes('*')) ?? []),
  ];
  return [...new Set([...[...listed, ...used].map(({ id }) => id), ...off])]
    .map((id) => {
      const costs = listed.filter((each) => each.id === id);
      const counts = used.flatMap((each) => (each.id === id ? each.uses : []));
      const isOff = off.includes(id);
      return {
        id,
        isOff,
        isOn: costs.length > 0 || !isOff,
        tokens: highestOf(costs.map(({ tokens }) => tokens)),
        uses: counts.length > 0 ? sumOf(counts) : typeof uses === 'number' ? 0 : uses,
      };
    })
    .sort((a, b) => (b.tokens ?? 0) - (a.tokens ?? 0));
}

function ServerTools(props: CostDetailProps) {
  const { figures, switchable, hasWorkspace } = props;
  const tools = serverToolsOf(props);
  if (tools.length === 0) return null;
  const hasUses = figures.uses !== undefined;
  return (
    <table className="cost-table" aria-label="The server’s tools">
      <thead>
        <tr>
          <th scope="col">Its tools</th>
          <th scope="col">Tokens</th>
          {hasUses && <th scope="col">Used</th>}
          <td />
        </tr>
      </thead>
      <tbody>
        {tools.map(({ id, tokens, uses, isOn, isOff }) => (
          <tr key={id} className={isOn ? undefined : 'faint'}>
            <th scope="row" className="code truncate" title={id}>
              {id}
            </th>
            <td>{isOn ? tokensCell(tokens ?? null) : 'Disabled'}</td>
            {hasUses && <td>{usesCell(uses)}</td>}
            <td className="cost-switch">
              {switchable && (
                <ActionMenu
                  variant="quiet"
                  label={`Actions for ${id}`}
                  actions={switchActionsFor(
                    {
                      ...switchable,
                      target: { kind: 'mcp-tool', id: `${switchable.target.id}/${id}` },
                      isOn,
                      isOff,
                    },
                    hasWorkspace,
                  )}
                />
              )}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** The section has each tool's figures for a row, and for a server its tools and its last listing. */
function CostDetail(props: CostDetailProps) {
  const { byTool, uses } = props.figures;
  const hasUses = uses !== undefined;
  const servers = byTool.flatMap(({ costs }) => costs.filter(({ kind }) => kind === 'mcp-server'));
  const unmeasured = unmeasuredIn(servers);
  // The line that offers to measure a server says what its notes would.
  const notes = Map.groupBy(
    byTool.flatMap(({ tool, costs }) =>
      costs.flatMap(({ id, note }) => (note && !unmeasured.includes(id) ? { tool, note } : [])),
    ),
    ({ note }) => note,
  );
  const [last] = byTool
    .flatMap(({ tool, use }) => (use?.lastUsedAt ? { tool, at: use.lastUsedAt } : []))
    .sort((a, b) => b.at - a.at);
  const listedAt = highestOf(servers.map((server) => server.listedAt));
  const listed = listedAt && unmeasured.length === 0 ? formatTime(listedAt) : undefined;

  return (
    <div className="cost-detail stack">
      <table className="cost-table" aria-label="Cost and use">
        <thead>
          <tr>
            <th scope="col">Estimated</th>
            <th scope="col" title="Tokens in every request">
              Tokens
            </th>
            <th scope="col" title="Tokens that are added once it is used">
              On demand
            </th>
            {hasUses && <th scope="col">Used</th>}
          </tr>
        </thead>
        <tbody>
          {byTool.map((each) => (
            <tr key={each.tool}>
              <th scope="row" className="truncate">
                {TOOL_NAMES[each.tool]}
              </th>
              <td>{tokensCell(tokensOf(each))}</td>
              <td>{tokensCell(sumOf(each.costs.map(({ onDemandTokens }) => onDemandTokens)))}</td>
              {hasUses && <td>{usesCell(each.use?.uses)}</td>}
            </tr>
          ))}
        </tbody>
      </table>
      {last && (
        <p className="faint">
          Last used {formatTime(last.at)}, in {TOOL_NAMES[last.tool]}.
        </p>
      )}
      {[...notes].map(([note, of]) => {
        const tools = [...new Set(of.map(({ tool }) => tool))];
        const isClear = tools.length === byTool.length || tools.every((tool) => note.includes(TOOL_NAMES[tool]));
        return (
          <p key={note} className="faint">
            {!isClear && `${nameTools(tools)}: `}
            {note}
          </p>
        );
      })}
      {servers.length > 0 && (
        <MeasureServers
          asked={props.asked}
          unmeasured={unmeasured}
          only={{ ids: [...new Set(servers.map(({ id }) => id))], listed }}
        />
      )}
      <ServerTools {...props} />
    </div>
  );
}

/** A row that no tool sends or counts has no figures, and so no such tab. */
export const costDetailOf = (props: CostDetailProps) =>
  props.figures.byTool.length > 0 ? <CostDetail {...props} /> : null;
