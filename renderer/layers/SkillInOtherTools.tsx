import { useMemo } from 'react';
import type { Entry } from '../../shared/manifest.ts';
import { Notice } from '../components/Feedback.tsx';
import { otherToolsOf, placeOfEntry, rowAt, toolRowsOf } from '../snapshot/tool-rows.ts';
import { useInspection } from '../state/inspection.ts';
import { VerdictList } from './VerdictList.tsx';
import { verdictsOn } from './verdicts.ts';

/** The list says what each tool that is present makes of this skill. */
export function SkillInOtherTools({ entry }: { entry: Entry }) {
  const { reply, inspection } = useInspection();
  const tools = inspection ? otherToolsOf(inspection).map(({ tool }) => tool) : [];
  const hasTools = tools.length > 0;
  const row = useMemo(
    () => (inspection && hasTools ? rowAt(toolRowsOf(inspection), placeOfEntry(entry)) : undefined),
    [inspection, hasTools, entry],
  );
  if (reply?.ok !== false && !row) return null;
  const { path } = entry.source;
  return (
    <div className="entry-other-tools">
      {reply?.ok === false && <Notice severity="error">{reply.message}</Notice>}
      {row && <VerdictList label="In other tools" verdicts={verdictsOn(row, tools, path)} path={path} own={entry} />}
    </div>
  );
}
