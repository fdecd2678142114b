import type { SyncedKind } from '../../shared/sync.ts';
import type { CodingTool } from '../tools/tool.ts';
import type { SyncContext } from './context.ts';
import { agentSyncer } from './kinds/agents/index.ts';
import { commandSyncer } from './kinds/commands/index.ts';
import { hookSyncer } from './kinds/hooks/index.ts';
import { instructionSyncer } from './kinds/instructions/index.ts';
import type { KindSyncer } from './kinds/kind-syncer.ts';
import { ruleSyncer } from './kinds/rules/index.ts';
import { serverSyncer } from './kinds/servers/index.ts';
import { skillSyncer } from './kinds/skills/index.ts';

export type Syncers = Record<SyncedKind, KindSyncer>;
export const createSyncers = (context: SyncContext, tool: CodingTool): Syncers => ({
  instructions: instructionSyncer(context, tool),
  rule: ruleSyncer(context, tool),
  skill: skillSyncer(context, tool),
  command: commandSyncer(context, tool),
  'mcp-server': serverSyncer(context, tool),
  agent: agentSyncer(context, tool),
  hook: hookSyncer(context, tool),
});

/** One file may serve two kinds. */
export const problemsOf = (syncers: Syncers) => [
  ...new Set(Object.values(syncers).flatMap(({ problems }) => problems)),
];
