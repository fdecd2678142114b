// This file decides which of the tools' answers are worth a warning.
import type { Diagnostic } from '../../shared/diagnostics.ts';
import { diagnostic } from '../base/diagnostics.ts';
import type { ToolFix } from '../tools/load/loader.ts';
import type { Inspection } from './inspect-tools.ts';
import { layerOf } from './views.ts';

export interface ToolProblem {
  diagnostic: Diagnostic;
  /** The diagnostic's own `fix` is the title of this one. */
  fix?: ToolFix;
}

export function findToolProblems(inspection: Inspection): ToolProblem[] {
  const present = Object.values(inspection.tools).filter(({ isPresent }) => isPresent);
  return present.flatMap(({ tool, findings }) =>
    findings.map(({ code, message, path, line, fix }) => ({
      diagnostic: {
        ...diagnostic('warning', code, message, { layer: layerOf(path, inspection), path, line }),
        tools: [tool],
        fix: fix?.title,
      },
      fix,
    })),
  );
}
