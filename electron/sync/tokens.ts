// A plan says how it changes what each tool sends with every request.
import type { PlanView } from '../../shared/editing.ts';
import type { OtherToolId } from '../../shared/other-tools.ts';
import { estimateTokens } from '../base/tokens.ts';
import { composePrompt } from '../protocol/merge.ts';
import type { Resolution } from '../protocol/resolve.ts';
import type { CodingTool } from '../tools/tool.ts';
import type { SyncContext } from './context.ts';
import type { Loading } from './loading.ts';

type TokenChanges = NonNullable<PlanView['tokens']>;

/** Instructions and rules are sent whole, and skills, commands and sub-agents by name and description. */
function tokensOf(loading: Loading, tool: CodingTool): number {
  const texts = loading.entries(tool).map(({ kind, id, path, state, cut, description = '' }) => {
    if (state !== 'loaded' && state !== 'cut' && state !== 'conflict') return '';
    if (kind === 'skill' || kind === 'command' || kind === 'agent') return `${id} ${description}`;
    if (kind !== 'instructions' && kind !== 'rule') return '';
    return loading.textOf(path).split('\n', cut?.line).join('\n');
  });
  return texts.reduce((sum, text) => sum + estimateTokens(text), 0);
}

export function tokenChanges(
  { loading, tools }: SyncContext,
  ids: readonly OtherToolId[],
  before: Loading,
): TokenChanges {
  return ids.flatMap((tool) =>
    tool === 'claude-desktop'
      ? []
      : { tool, before: tokensOf(before, tools[tool]), after: tokensOf(loading, tools[tool]) },
  );
}

/** An import changes no other tool's files, so it is Dotdeck's own prompt that is measured. */
export function promptChange(...resolutions: [before: Resolution, after: Resolution]): TokenChanges {
  const [before = 0, after = 0] = resolutions.map(({ promptParts }) => estimateTokens(composePrompt(promptParts)));
  return before === after ? [] : [{ tool: 'dotdeck', before, after }];
}
