import { CircleCheck, CircleDashed, Link2 } from 'lucide-react';
import { OTHER_TOOL_NAMES, type OtherToolId } from '../../shared/other-tools.ts';
import { Button } from '../components/Button.tsx';
import { Notice } from '../components/Feedback.tsx';
import { proposeTransfer } from '../state/plans.ts';
import { useReply } from '../state/queries.ts';
import { useSnapshot } from '../state/workspace.ts';
import './SkillInOtherTools.css';

/** The list says, for each tool, whether it will load this skill. The tools that will load it share a line. */
export default function SkillInOtherTools({ workspaceId, entryKey }: { workspaceId: string; entryKey: string }) {
  const entry = useSnapshot()?.entries.find(({ key }) => key === entryKey);
  const reply = useReply('sync.skillSupport', { workspaceId, key: entryKey });
  if (!reply || !entry) return null;
  if (!reply.ok) return <Notice severity="error">{reply.message}</Notice>;

  const loading = reply.value.filter(({ loads }) => loads).map(({ tool }) => OTHER_TOOL_NAMES[tool]);
  const byReason = Map.groupBy(
    reply.value.filter(({ loads }) => !loads),
    ({ tool, detail, canLink }) => (canLink ? tool : detail),
  );
  const link = (tool: OtherToolId) =>
    proposeTransfer(workspaceId, {
      type: 'export',
      scope: entry.source.layer === 'workspace' ? 'workspace' : 'global',
      tools: [tool],
      items: [{ kind: 'skill', id: entry.id }],
      overwrite: false,
    });

  return (
    <ul className="plain-list skill-in-other-tools" aria-label="In other tools">
      {loading.length > 0 && (
        <li>
          <CircleCheck className="toned" data-tone="good" />
          <span className="grow">Loads in {loading.join(', ')}</span>
        </li>
      )}
      {[...byReason].map(([reason, tools]) => {
        const names = tools.map(({ tool }) => OTHER_TOOL_NAMES[tool]).join(', ');
        const [first] = tools;
        return (
          <li key={reason}>
            <CircleDashed className="faint" />
            <span className="grow">
              {names}: {first?.detail}
            </span>
            {first?.canLink && (
              <Button icon={Link2} aria-label={`Link to ${names}`} onClick={() => link(first.tool)}>
                Link
              </Button>
            )}
          </li>
        );
      })}
    </ul>
  );
}
