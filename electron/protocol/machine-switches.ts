// The configuration's `disabled` lists switch entries off on one machine. They apply once the winners are known, so
// nothing takes the place of what they switch off.
import { labelOf } from '../../shared/agent-names.ts';
import { combineServerLimits } from '../../shared/tool-limits.ts';
import type { Config } from '../config/config.ts';
import { matchesId, type SwitchPattern, toolsOfServer } from '../config/switch-patterns.ts';
import type { ResolvedEntry } from './entry.ts';

/** An agent whose ID is a UUID is shown by its name, so that counts too. */
export function namesEntry(pattern: SwitchPattern, entry: ResolvedEntry): boolean {
  if (pattern.kind !== entry.kind) return false;
  return matchesId(pattern, entry.id) || (entry.kind === 'agent' && matchesId(pattern, labelOf(entry)));
}

function switched(entry: ResolvedEntry, patterns: Config['disabled']): ResolvedEntry {
  if (entry.state !== 'usable') return entry;
  const disabledBy = patterns.find((pattern) => namesEntry(pattern, entry))?.source;
  if (disabledBy) {
    const status = entry.status === 'shadowed' ? entry.status : 'disabled';
    return { ...entry, state: 'disabled', status, disabledBy, inFiles: entry };
  }
  if (entry.kind !== 'mcp-server') return entry;
  const disabledTools = patterns.flatMap((pattern) => toolsOfServer(pattern, entry.id) ?? []);
  if (disabledTools.length === 0) return entry;
  const fields = { ...entry.fields, ...combineServerLimits(entry.fields, { disabledTools }) };
  return { ...entry, fields, inFiles: entry };
}

export function withMachineSwitches(entries: ResolvedEntry[], { disabled }: Config): ResolvedEntry[] {
  return disabled.length === 0 ? entries : entries.map((entry) => switched(entry, disabled));
}

/** Fingerprints, exports and edits go by the entry as its files have it, which is the same on every machine. */
export const asInFiles = (entry: ResolvedEntry): ResolvedEntry => entry.inFiles ?? entry;
