import type { TokenChange } from '../../shared/context.ts';
import { TOOLS_WITHOUT_SWITCHES } from '../../shared/context-words.ts';
import { TOOL_NAMES } from '../../shared/loading.ts';
import { formatList, formatNumber, nameTools } from '../text/format.ts';

/** The changes are what each tool would send without the entries. Only the plan knows which switches can be set. */
export function describeSaving(changes: readonly TokenChange[]): string {
  const { reached = [], unreached = [] } = Object.groupBy(
    changes.map(({ tool, before, after }) => ({ tool, saved: before - after })).sort((a, b) => b.saved - a.saved),
    ({ tool }) => (TOOLS_WITHOUT_SWITCHES.includes(tool) ? 'unreached' : 'reached'),
  );
  const savings = reached.flatMap(({ tool, saved }, index) =>
    saved > 0 ? `${formatNumber(saved)}${index === 0 ? ' tokens a request' : ''} in ${TOOL_NAMES[tool]}` : [],
  );
  // A tool that cuts its list of skills may fill the room with more of the others' descriptions.
  const growth = reached.flatMap(({ tool, saved }) =>
    saved < 0 ? `${formatNumber(-saved)} in ${TOOL_NAMES[tool]}` : [],
  );
  const staying = unreached.flatMap(({ tool, saved }) => (saved > 0 ? tool : []));
  return [
    savings.length > 0 ? `Disabling can save about ${formatList(savings)}.` : 'No saving is known.',
    growth.length > 0 ? `It adds ${formatList(growth)}.` : [],
    staying.length > 0 ? `Dotdeck has no switch for ${nameTools(staying)}.` : [],
  ]
    .flat()
    .join(' ');
}
