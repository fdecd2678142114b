// Dotdeck's own agent is one more reader of the files. This file puts its resolution into the other tools' terms.
import { join } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import { labelOf } from '../../shared/agent-names.ts';
import { listOf } from '../../shared/count.ts';
import { explainEntry } from '../../shared/explain.ts';
import { HOOK_EVENTS } from '../../shared/hooks.ts';
import type { ToolView } from '../../shared/inspection.ts';
import { type Kind, summarizeEntry } from '../../shared/kinds.ts';
import { isInUse, type LoadedKind, type LoadState } from '../../shared/loading.ts';
import type { Entry, FieldsOf } from '../../shared/manifest.ts';
import { losesWholeFile, type Status } from '../../shared/vocabulary.ts';
import { isInside } from '../fs/confinement.ts';
import type { ResolvedEntry } from '../protocol/entry.ts';
import { toEntry } from '../protocol/manifest.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { CLAUDE_INSTRUCTIONS } from '../tools/compatible-paths.ts';
import { shownPath } from '../tools/load/folders.ts';
import type { AgentFile, Explanation, LoadedEntry, Start, Verdict } from '../tools/load/loader.ts';
import { ignoredEntries } from './ignored.ts';
import type { Inspection } from './inspect-tools.ts';
import { toView } from './views.ts';

/** The user's decisions hold some winners back, and let the entries that they would replace stand in. */
export interface ApprovalEffects {
  withheld: readonly { key: string; reason: string; isInUse?: boolean }[];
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

/** These make a rule, a command or a hook invalid, though they are warnings. Errors are sorted first. */
const INVALIDATING_CODES = ['invalid_value', 'missing_field', 'conflicting_fields', 'duplicate_id'];

/** Beside the other tools' reasons, this says more than that no other layer has the entry. */
const USES: Partial<Record<LoadedKind, string>> = {
  instructions: 'Dotdeck sends it with every request.',
  rule: 'Dotdeck sends it with every request.',
  skill: 'Dotdeck lists it to the model.',
  agent: 'Dotdeck offers this sub-agent to the model.',
  'mcp-server': 'Dotdeck starts it for a chat.',
};

function whenHookRuns({ handlers }: FieldsOf<'hook'>): string {
  const events = HOOK_EVENTS.filter((event) =>
    handlers.some((each) => each.event === event && each.type === 'command'),
  );
  return events.length > 0
    ? `Dotdeck runs it at ${listOf(events)}.`
    : "It has no command for an event of Dotdeck's agent, and is kept for other tools.";
}

function whenRuleApplies({ trigger, globs }: FieldsOf<'rule'>): string | undefined {
  if (trigger === 'glob')
    return `It arrives when the agent first reads or writes a file that matches ${globs.join(', ')}.`;
  if (trigger === 'model_decision') return 'Dotdeck lists it to the model, which reads it when its description fits.';
  return trigger === 'manual'
    ? 'It is not listed to the model, and loads when you type its ID after a slash.'
    : undefined;
}

/** An entry can be in effect and still not be in a request. */
function whenInEffect(entry: Entry | ResolvedEntry, { config, diagnostics }: Resolution, reason: string): Verdict {
  const when = entry.kind === 'rule' && whenRuleApplies(entry.fields);
  if (when) return { state: 'on-demand', reason: when };
  if (entry.kind === 'command') {
    const clash = diagnostics.find(({ code, source }) => code === 'collision' && source.path === entry.source.path);
    return clash
      ? { state: 'shadowed', reason: clash.message }
      : { state: 'on-demand', reason: `It loads when you type /${entry.id}.` };
  }
  if (entry.kind === 'agent' && !config.delegation) return { state: 'disabled', reason };
  if (entry.kind === 'skill' && entry.fields.disableModelInvocation)
    return { state: 'on-demand', reason: `It is not listed to the model, and loads when you type /${entry.id}.` };
  if (entry.kind !== 'memory') return { state: 'loaded', reason };
  return config.knowledgeEnabled
    ? { state: 'on-demand', reason: 'The agent finds it when it searches its knowledge.' }
    : { state: 'disabled', reason: 'The knowledge store is off.' };
}

/** The result is true if this entry of an activation can reach the model. */
export function isOffered(entry: ResolvedEntry, resolution: Resolution): boolean {
  return entry.status === 'effective' && isInUse(whenInEffect(entry, resolution, '').state);
}

/** An entry of Dotdeck's own goes by these in a view, and in its cost and use. */
export function identityOf(entry: Pick<Entry, 'kind' | 'spelling' | 'fields' | 'source'>, start: Start) {
  const { path, layer } = entry.source;
  const kind = KINDS[entry.kind];
  const id = kind === 'instructions' ? shownPath(path, start) : labelOf(entry);
  return { kind, id, path, layer: layer === 'workspace' ? layer : ('global' as const) };
}

function entriesOf(resolution: Resolution, effects: ApprovalEffects, { start }: Inspection): LoadedEntry[] {
  const entries = resolution.entries.map(toEntry);
  const byKey = new Map(entries.map((entry) => [entry.key, entry]));
  const losersByKey = Map.groupBy(entries, ({ shadowedBy }) => shadowedBy);
  const withheld = new Map(effects.withheld.map((each) => [each.key, each]));
  const errors = Map.groupBy(
    resolution.diagnostics.filter((each) => losesWholeFile(each) || INVALIDATING_CODES.includes(each.code)),
    ({ source }) => source.path,
  );

  function verdictOf(entry: Entry, winner: Entry | undefined): Verdict {
    const held = withheld.get(entry.key);
    if (held)
      return {
        state: held.isInUse ? whenInEffect(entry, resolution, held.reason).state : 'untrusted',
        reason: held.reason,
      };
    const winnerHeld = winner && withheld.get(winner.key);
    const standsIn = effects.standIns.includes(entry.key);
    const reason = explainEntry(entry, {
      winner,
      losers: losersByKey.get(entry.key) ?? [],
      delegation: resolution.config.delegation,
      isWithheld: winnerHeld !== undefined && !winnerHeld.isInUse,
      standsIn,
    });
    const verdict = whenInEffect(entry, resolution, reason);
    const isPlain = entry.status === 'effective' && verdict.state === 'loaded' && !losersByKey.has(entry.key);
    if (isPlain && entry.kind === 'hook') return { ...verdict, reason: whenHookRuns(entry.fields) };
    if (isPlain) return { ...verdict, reason: USES[KINDS[entry.kind]] ?? reason };
    if (standsIn || entry.status === 'effective') return verdict;
    const state = STATES[entry.status];
    const error = errors.get(entry.source.path)?.find(({ source }) => source.line >= (entry.source.line ?? 1));
    const cause = state === 'rejected' && error ? ` Line ${error.source.line}: ${error.message}` : '';
    return { state, reason: reason + cause };
  }

  return entries.map((entry) => {
    const { path, line } = entry.source;
    const [kind, winner] = [KINDS[entry.kind], byKey.get(entry.shadowedBy ?? '')];
    return {
      ...identityOf(entry, start),
      ...verdictOf(entry, winner),
      line: /\.mdc?$/i.test(path) ? undefined : line,
      description: kind === 'instructions' || kind === 'mcp-server' ? undefined : summarizeEntry(entry),
      related: winner && [winner.source.path],
    };
  });
}

/** Dotdeck passes over these files for a reason other than their place. */
function whyIgnored({ path: file, kind }: AgentFile, { scan, config }: Resolution): Explanation | undefined {
  if (scan.entries.some(({ kind, source }) => kind === 'repo-instructions' && source.path === file))
    return { reason: 'Dotdeck leaves this file out, because its other instructions already say the same.' };
  if (config.workspace && config.lead.repoInstructions && file === join(config.workspace, CLAUDE_INSTRUCTIONS))
    return { reason: `Dotdeck reads ${CLAUDE_INSTRUCTIONS} only where there is no AGENTS.md.` };
  const isRead = (name: string) =>
    scan.roots.some(({ state, path }) => state === 'read' && isInside(file, join(path, name)));
  if (kind === 'settings' && isRead('hooks.json'))
    return { reason: 'Dotdeck reads this file, and finds no hook in it.' };
  if (['rules', 'commands', 'workflows'].some(isRead))
    return {
      reason: 'Dotdeck reads only Markdown files in this folder, and no hidden file or material of a .mdc rule.',
    };
  const off = scan.roots.find(({ state, path }) => state === 'off' && isInside(file, path));
  return off && { reason: `Dotdeck's configuration has this .agents folder switched off.` };
}

/** Without `effects`, everything that needs an approval counts as approved. */
export function dotdeckView(inspection: Inspection, resolution: Resolution, effects = NO_EFFECTS): ToolView {
  const { agentFiles, files, start } = inspection;
  const entries = entriesOf(resolution, effects, inspection);
  const listed = new Set(entries.map(({ path }) => path));
  const failures = new Map(
    resolution.diagnostics.flatMap((each) => (losesWholeFile(each) ? [[each.source.path, each] as const] : [])),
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
