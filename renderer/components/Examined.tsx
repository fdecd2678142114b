import { EXAMPLE_ID } from '../../shared/commands.ts';
import type { InspectionView } from '../../shared/inspection.ts';
import { useApp } from '../state/app.ts';
import { countOf } from '../text/format.ts';
import { shortenPath } from '../text/paths.ts';

const MAX_GAPS = 3;

/** Each gap is a sentence that names a part which was not searched. */
export function describeGaps(gaps: readonly string[]): string {
  const more = gaps.length - MAX_GAPS;
  return [...gaps.slice(0, MAX_GAPS), ...(more > 0 ? [`${countOf(more, 'other part')} went unread too.`] : [])].join(
    ' ',
  );
}

/** The text says where Dotdeck looked, so that what it found is not taken for more. */
export function Examined({ examined: { root, home, fileCount, gaps } }: Pick<InspectionView, 'examined'>) {
  const folder = shortenPath(
    root,
    useApp((app) => app.userHome),
    null,
  );
  const whose = useApp((app) => app.activeId) === EXAMPLE_ID ? 'the example’s own' : 'your';
  const repository = fileCount > 0 ? `${countOf(fileCount, 'file')} in ${folder}` : folder;
  const where = root === home ? '' : `${repository}, and `;
  return `Dotdeck searched ${where}the tools’ folders in ${whose} home. ${describeGaps(gaps)}`.trim();
}
