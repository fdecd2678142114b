// Dotdeck's own agent is one more reader of the files. This file puts its resolution into the other tools' terms.
import { join } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import { labelOf } from '../../shared/agent-names.ts';
import { explainEntry } from '../../shared/explain.ts';
import type { ToolView } from '../../shared/inspection.ts';
import { type Kind, summarizeEntry } from '../../shared/kinds.ts';
import type { LoadedKind, LoadState } from '../../shared/loading.ts';
import type { Entry } from '../../shared/manifest.ts';
import type { Status } from '../../shared/vocabulary.ts';
import { isInside } from '../fs/confinement.ts';
import { toEntry } from '../protocol/manifest.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { CLAUDE_INSTRUCTIONS } from '../tools/compatible-paths.ts';
import { shownPath } from '../tools/load/folders.ts';
import type { AgentFile, Explanation, LoadedEntry, Verdict } from '../tools/load/loader.ts';
import { ignoredEntries } from './ignored.ts';
import type { Inspection } from './inspect-tools.ts';
import { toView } from './views.ts';

/** The user's decisions hold some winners back, and let the entries that they would replace stand in. */
export interface ApprovalEffects {
  withheld: readonly { key: string; reason: string }[];
  standIns: readonly string[];
}

const NO_EFFECTS: ApprovalEffects = { withheld: [], standIns: [] };

const KINDS: Record<Kind, LoadedKind> = {
  'system-prompt': 'instructions',
  instructions: 'instructions',
  'repo-instructions': 'instructions',
  rule: 'rule',
  command: 'command',
  hook: 'settings',
  skill: 'skill',
  'mcp-server': 'mcp-server',
  'model-preset': 'model-preset',
  agent: 'agent',
  task: 'task',
  memory: 'memory',
};

const STATES: Record<Status, LoadState> = {
  effective: 'loaded',
  disabled: 'disabled',
  shadowed: 'shadowed',
  invalid: 'rejected',
  unsupported: 'rejected',
};

/** Beside the other tools' reasons, this says more than that no other layer has the entry. */
const USES: Partial<Record<LoadedKind, string>> = {
  instructions: 'Dotdeck sends it with every request.',
  skill: 'Dotdeck lists it to the model.',
  agent: 'Dotdeck offers this sub-agent to the model.',
  'mcp-server': 'Dotdeck starts it for a chat.',
};

/** An entry can be in effect and still not be in a request. */
function whenInEffect(entry: Entry, { config }: Resolution, reason: string): Verdict {
  if (entry.kind === 'agent' && !config.delegation) return { state: 'disabled', reason };
  if (entry.kind === 'skill' && entry.fields.disableModelInvocation)
    return { state: 'on-demand', reason: `It is not listed to the model, and loads when you type /${entry.id}.` };
  if (entry.kind !== 'memory') return { state: 'loaded', reason };
  return config.knowledgeEnabled
    ? { state: 'on-demand', reason: 'The agent finds it when it searches its knowledge.' }
    : { state: 'disabled', reason: 'The knowledge store is off.' };
}

function entriesOf(resolution: Resolution, effects: ApprovalEffects, { start }: Inspection): LoadedEntry[] {
  const entries = resolution.entries.map(toEntry);
  const byKey = new Map(entries.map((entry) => [entry.key, entry]));
  const losersByKey = Map.groupBy(entries, ({ shadowedBy }) => shadowedBy);
  const withheld = new Map(effects.withheld.map(({ key, reason }) => [key, reason]));
  const errors = Map.groupBy(
    resolution.diagnostics.filter(({ severity }) => severity === 'error'),
    ({ source }) => source.path,
  );

  function verdictOf(entry: Entry, winner: Entry | undefined): Verdict {
    const held = withheld.get(entry.key);
    if (held) return { state: 'untrusted', reason: held };
    const standsIn = effects.standIns.includes(entry.key);
    const reason = explainEntry(entry, {
      winner,
      losers: losersByKey.get(entry.key) ?? [],
      delegation: resolution.config.delegation,
      isWithheld: withheld.has((winner ?? entry).key),
      standsIn,
    });
    const verdict = whenInEffect(entry, resolution, reason);
    const isPlain = entry.status === 'effective' && verdict.state === 'loaded' && !losersByKey.has(entry.key);
    if (isPlain) return { ...verdict, reason: USES[KINDS[entry.kind]] ?? reason };
    if (standsIn || entry.status === 'effective') return verdict;
    const state = STATES[entry.status];
    const error = errors.get(entry.source.path)?.find(({ source }) => source.line >= (entry.source.line ?? 1));
    const cause = state === 'rejected' && error ? ` Line ${error.source.line}: ${error.message}` : '';
    return { state, reason: reason + cause };
  }

  return entries.map((entry) => {
    const { path, line, layer } = entry.source;
    const [kind, winner] = [KINDS[entry.kind], byKey.get(entry.shadowedBy ?? '')];
    return {
      kind,
      id: kind === 'instructions' ? shownPath(path, start) : entry.kind === 'agent' ? labelOf(entry) : entry.spelling,
      path,
      ...verdictOf(entry, winner),
      layer: layer === 'workspace' ? 'workspace' : 'global',
      line: /\.md$/i.test(path) ? undefined : line,
      description: kind === 'instructions' || kind === 'mcp-server' ? undefined : summarizeEntry(entry),
      related: winner && [winner.source.path],
    };
  });
}

/** Dotdeck passes over these files for a reason other than their place. */
function whyIgnored({ path: file }: AgentFile, { scan, config }: Resolution): Explanation | undefined {
  if (scan.entries.some(({ kind, source }) => kind === 'repo-instructions' && source.path === file))
    return { reason: 'Dotdeck leaves this file out, because its other instructions already say the same.' };
  if (config.workspace && config.lead.repoInstructions && file === join(config.workspace, CLAUDE_INSTRUCTIONS))
    return { reason: `Dotdeck reads ${CLAUDE_INSTRUCTIONS} only where there is no AGENTS.md.` };
  const off = scan.roots.find(({ state, path }) => state === 'off' && isInside(file, path));
  return off && { reason: `Dotdeck's configuration has this .agents folder switched off.` };
}

/** Without `effects`, everything that needs an approval counts as approved. */
export function dotdeckView(inspection: Inspection, resolution: Resolution, effects = NO_EFFECTS): ToolView {
  const { agentFiles, files, start } = inspection;
  const entries = entriesOf(resolution, effects, inspection);
  const listed = new Set(entries.map(({ path }) => path));
  const failures = new Map(
    resolution.diagnostics.flatMap((each) => (each.severity === 'error' ? [[each.source.path, each] as const] : [])),
  );
  // A file that does not parse has a diagnostic, and may have no entry.
  const ignored = ignoredEntries(
    { tool: 'dotdeck', entries, whyIgnored: (file) => whyIgnored(file, resolution) },
    agentFiles,
    files,
    start,
  ).map((entry): LoadedEntry => {
    const failure = listed.has(entry.path) ? undefined : failures.get(entry.path);
    if (!failure) return entry;
    const { line } = failure.source;
    return {
      ...entry,
      state: 'rejected',
      line,
      reason: `Dotdeck cannot use this file. Line ${line}: ${failure.message}`,
    };
  });
  return toView({ tool: 'dotdeck', checkedAgainst: manifest.version, entries: [...entries, ...ignored] }, inspection);
}
