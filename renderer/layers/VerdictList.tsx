import { Link2, Wrench } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import type { ToolStart } from '../../shared/inspection.ts';
import { type LoadingToolId, TOOL_NAMES } from '../../shared/loading.ts';
import type { Entry } from '../../shared/manifest.ts';
import type { Verdict } from '../../shared/tool-rows.ts';
import { Button } from '../components/Button.tsx';
import { LoadBadge, PathLabel } from '../components/Tags.tsx';
import { useApp } from '../state/app.ts';
import { proposeEdit, proposeTransfer } from '../state/plans.ts';
import { countOf, nameTools } from '../text/format.ts';
import { toLines } from './verdicts.ts';
import './VerdictList.css';

interface VerdictListProps {
  label: string;
  verdicts: readonly Verdict[];
  /** A line that speaks of another file than this one names it. */
  path: string;
  /** Dotdeck has this entry for the file. */
  own: Entry | undefined;
  start?: ToolStart;
  /** The caller may add links and buttons to a line. */
  extras?: (verdict: Verdict) => ReactNode;
}

function link({ source, id }: Entry, tools: LoadingToolId[]) {
  return proposeTransfer(useApp.getState().activeId, {
    type: 'export',
    scope: source.layer === 'workspace' ? 'workspace' : 'global',
    tools,
    items: [{ kind: 'skill', id }],
    overwrite: false,
  });
}

/** An export can link one of Dotdeck's skills into the folders of the tools that ignore it where it is. */
function LinkButton({ verdicts, own }: { verdicts: readonly Verdict[]; own: Entry | undefined }) {
  if (own?.kind !== 'skill' || own.status !== 'effective' || own.source.layer === 'explicit') return null;
  const tools = verdicts.flatMap(({ tool, entry: { state, fix, path } }) =>
    tool !== 'dotdeck' && state === 'ignored' && !fix && path.endsWith('SKILL.md') ? tool : [],
  );
  if (tools.length === 0) return null;
  return (
    <Button icon={Link2} onClick={() => link(own, tools)}>
      Link to {tools.length > 2 ? countOf(tools.length, 'tool') : nameTools(tools)}…
    </Button>
  );
}

/** The list says why each tool does what it does, and offers each fix once. */
export function VerdictList({ label, verdicts, path, own, start, extras }: VerdictListProps) {
  const lines = toLines(verdicts);
  const ordered = lines.flatMap((line) => line.verdicts);

  function fixOf(verdict: Verdict): ReactNode {
    const { tool, entry } = verdict;
    const { kind, id, fix } = entry;
    if (tool === 'dotdeck' || !fix || ordered.find((each) => each.entry.fix === fix) !== verdict) return null;
    const run = () => proposeEdit({ type: 'toolFix', tool, kind, id, path: entry.path, ...start });
    return (
      <Button key={tool} icon={Wrench} title={fix} onClick={run}>
        {fix}…
      </Button>
    );
  }

  return (
    <ul className="plain-list verdicts" aria-label={label}>
      {lines.map(({ first, verdicts: sharing, text }) => (
        <li key={`${first.tool}:${first.entry.state}:${first.entry.path}:${text}`} data-state={first.entry.state}>
          <LoadBadge state={first.entry.state} />
          <p>
            <strong>
              {sharing.map(({ tool }, index) => (
                <Fragment key={tool}>
                  {index > 0 && (index === sharing.length - 1 ? ' and ' : ', ')}
                  <span>{TOOL_NAMES[tool]}</span>
                </Fragment>
              ))}
            </strong>
            {text}
          </p>
          {first.entry.path !== path && (
            <div className="inline verdict-file">
              <span className="number">File</span>
              <PathLabel path={first.entry.path} />
            </div>
          )}
          <div className="verdict-actions">
            {extras?.(first)}
            {sharing.map(fixOf)}
            <LinkButton verdicts={sharing} own={own} />
          </div>
        </li>
      ))}
    </ul>
  );
}
