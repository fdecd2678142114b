import type { AuditExamined as Examined } from '../../shared/audit.ts';
import { auditedToolName } from '../../shared/audit-words.ts';
import { revealInvisible } from '../../shared/invisible.ts';
import { Fold } from '../components/Fold.tsx';
import { PagedList } from '../components/PagedList.tsx';
import { PathLabel } from '../components/Tags.tsx';
import { useApp } from '../state/app.ts';
import { countOf, formatList } from '../text/format.ts';
import { shortenPath } from '../text/paths.ts';

/** The text says where Dotdeck looked, so that a short list is not taken for more. */
export function AuditExamined({ examined }: { examined: Examined }) {
  const { scope, root, tools, folderCount, files } = examined;
  const userHome = useApp((app) => app.userHome);
  const folder = revealInvisible(shortenPath(root, userHome, null));
  const where =
    scope === 'global' ? `the tools’ folders in ${folder}` : `${countOf(folderCount, 'folder')} of ${folder}`;
  return (
    <>
      {files.length > 0 && (
        <Fold title={`${countOf(files.length, 'file')} that Dotdeck read`}>
          <PagedList rows={files}>{(path) => <PathLabel path={revealInvisible(path)} />}</PagedList>
        </Fold>
      )}
      <p className="faint audit-examined">
        Dotdeck searched {where} for the files of {formatList(tools.map(auditedToolName))}
        {files.length === 0 && ', and found none to read'}. It ran nothing.
        {scope === 'workspace' && ' Your own set-up is audited in the Global workspace.'}
      </p>
    </>
  );
}
