// A disabled entry's copy may have keys of its own, which a removal would lose.
import type { CodingTool } from '../../tools/tool.ts';
import type { SyncContext } from '../context.ts';
import type { SyncedEntry } from '../entries.ts';
import type { Copy } from '../kinds/kind-syncer.ts';
import { ownKeysOf } from '../removals.ts';
import { isSwitchable, sharedNeeds } from './needs.ts';
import { type Outcome, sharedSwitchTest } from './outcomes.ts';

/** The result is true if a switch will do, and the copy has no edit to show. A switch inside the copy is no edit. */
export function keepsCopyOff(context: SyncContext, tool: CodingTool, entry: SyncedEntry, copy: Copy): boolean {
  if (!isSwitchable(entry)) return false;
  const { kind, id, spelling } = entry;
  const needs = sharedNeeds(context, tool, { kind, id, spelling, entry, isOff: true, isOverride: false, tools: [] });
  const test = sharedSwitchTest(context, tool);
  const [{ records }, location] = [context, { kind, id: copy.id, path: copy.path }];
  // Only a Markdown copy's keys are recorded, so a server's count as its own whenever they came.
  const hasKnownKeys = kind === 'mcp-server' || records.hadKeys(location, ownKeysOf(context, copy));
  const isUnedited = hasKnownKeys && records.matches(location, copy.fingerprint());
  const holds = (outcome: Outcome) =>
    'off' in outcome && (isUnedited || (outcome.state === 'set' && outcome.off.file === copy.path));
  return needs.length > 0 && needs.every(({ thing }) => holds(test(thing)));
}
