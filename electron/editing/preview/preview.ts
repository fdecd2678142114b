import type { Diagnostic } from '../../../shared/diagnostics.ts';
import { diagnostic } from '../../base/diagnostics.ts';
import { ConfigError } from '../../config/config.ts';
import { parseConfig } from '../../config/parse.ts';
import type { Overrides } from '../../config/protocol-settings.ts';
import { bodyOf } from '../../formats/front-matter.ts';
import { readText } from '../../fs/read.ts';
import type { ResolvedEntry } from '../../protocol/entry.ts';
import type { Resolution } from '../../protocol/resolve.ts';
import type { Baseline } from '../context.ts';
import type { Plan, Step } from '../plan/plan.ts';
import { effectsBetween } from './effects.ts';
import { resolveAfter } from './resolve-after.ts';

export interface Preview {
  effects: string[];
  diagnostics: Diagnostic[];
}

function configFailure(error: unknown, file: string): Preview {
  if (!(error instanceof ConfigError)) throw error;
  const message = error.source ? error.message.slice(error.source.path.length).replace(/^[:\d]* /, '') : error.message;
  const source = error.source ?? { layer: 'explicit', path: file };
  const code = message.includes('not valid TOML') ? 'parse_error' : 'invalid_value';
  return {
    effects: ['The configuration does not load, so nothing is in effect.'],
    diagnostics: [diagnostic('error', code, message, source)],
  };
}

/** A preview tells what would be in effect, and what would be wrong, after these steps. */
export async function preview(before: Resolution, steps: readonly Step[], overrides: Overrides): Promise<Preview> {
  try {
    const after = await resolveAfter(before, steps, overrides);
    const bodyIn = ({ scan }: Resolution, { realPath }: ResolvedEntry) => bodyOf(readText(realPath, scan.disk.fs).text);
    const touched = new Set(steps.map((step) => step.path));
    const bodyChanged = (was: ResolvedEntry, is: ResolvedEntry) =>
      touched.has(is.realPath) && bodyIn(before, was) !== bodyIn(after, is);
    return { effects: effectsBetween(before, after, bodyChanged), diagnostics: after.diagnostics };
  } catch (error) {
    return configFailure(error, before.config.file);
  }
}

/** While there is no resolution to compare with, a configuration file's text can only be parsed. */
export function previewAlone(file: string, text: string): Preview {
  try {
    return { effects: [], diagnostics: parseConfig(file, text).diagnostics };
  } catch (error) {
    return configFailure(error, file);
  }
}

export async function withEffects(plan: Plan, { resolution, overrides }: Baseline): Promise<Plan> {
  if (!resolution || plan.steps.length === 0) return plan;
  return { ...plan, effects: [...plan.effects, ...(await preview(resolution, plan.steps, overrides)).effects] };
}
