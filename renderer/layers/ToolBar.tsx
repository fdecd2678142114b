import { ShieldCheck, ShieldQuestionMark } from 'lucide-react';
import { capitalize } from '../../shared/count.ts';
import { describeCheckedAgainst, TOOL_NAMES } from '../../shared/loading.ts';
import type { InspectedTool } from '../snapshot/tool-rows.ts';
import './ToolBar.css';

interface ToolBarProps {
  tool: InspectedTool;
  isAssumed: boolean | undefined;
  onAssume: (assume: boolean) => void;
}

/** The bar says how far one tool's answer can be relied on, and whether the tool trusts the folder. */
export function ToolBar({
  tool: { tool, checkedAgainst, isPresent, trust },
  isAssumed = false,
  onAssume,
}: ToolBarProps) {
  const Icon = trust.isTrusted ? ShieldCheck : ShieldQuestionMark;
  return (
    <section className="tool-bar" aria-label={`About ${TOOL_NAMES[tool]}`}>
      <Icon className="toned" data-tone={trust.isTrusted === false ? 'warning' : 'neutral'} />
      <p className="grow">
        {trust.reason}{' '}
        <span className="faint">
          {!isPresent && `${TOOL_NAMES[tool]} was not found here or in your home. `}
          {capitalize(describeCheckedAgainst(checkedAgainst))}.
        </span>
      </p>
      <label className="inline" title="Shows what would load once trusted and approved. It changes no file.">
        <input type="checkbox" checked={isAssumed} onChange={(event) => onAssume(event.target.checked)} />
        Assume trusted
      </label>
    </section>
  );
}
