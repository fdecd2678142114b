import { APPROVAL_KINDS, type ApprovalKind } from '../../../shared/kinds.ts';
import type { Resolution } from '../../protocol/resolve.ts';
import type { ApprovableEntry, ApprovableOf, ApprovalRules } from './approval-rules.ts';
import { commandRules } from './command.ts';
import { hookRules } from './hook.ts';
import { serverRules } from './mcp-server.ts';
import { presetRules } from './model-preset.ts';
import { taskRules } from './task.ts';

const RULES: { [K in ApprovalKind]: ApprovalRules<ApprovableOf<K>> } = {
  command: commandRules,
  hook: hookRules,
  'mcp-server': serverRules,
  'model-preset': presetRules,
  task: taskRules,
};

export const rulesFor = (kind: ApprovalKind): ApprovalRules => RULES[kind];

/** The result holds every entry that needs an approval, or that the task policy decides. */
export function findApprovable(resolution: Resolution): ApprovableEntry[] {
  return APPROVAL_KINDS.flatMap((kind) => rulesFor(kind).findApprovable(resolution));
}
