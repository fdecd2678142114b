import type { Diagnostic } from '../../shared/diagnostics.ts';
import type { Model, PromptPart } from '../../shared/manifest.ts';
import { compareText } from '../../shared/order.ts';
import { diagnostic } from '../base/diagnostics.ts';
import type { Config } from '../config/config.ts';
import { withoutBlock } from '../formats/exported-block.ts';
import { hasParagraphs, missingFrom, overlaps } from '../formats/paragraphs.ts';
import { withoutRules } from '../formats/rule-block.ts';
import { checkToolNames } from './checks/tool-names.ts';
import { switchAcrossLayers } from './dotagents/server-switches.ts';
import { effective, type ParsedEntry, type ParseResult, type ResolvedEntry } from './entry.ts';
import { DELEGATION_ROLE } from './kinds/agent.ts';
import { PROMPT_KINDS } from './kinds/prompt.ts';
import { withMachineSwitches } from './machine-switches.ts';
import { checkAgentPresets, selectModel } from './model-selection.ts';
import { findCommandsBehindSkills, findHooksThatStayOn, type Ranking, rank } from './precedence.ts';
import { completeTasks } from './task-fingerprint.ts';

/** A merge says which entries won, and what follows from that. Nothing in it is masked. */
export interface Merged extends Ranking {
  promptParts: PromptPart[];
  model: Model | null;
  delegates: string[];
  diagnostics: Diagnostic[];
}

/** An import joins paragraphs in their sections, and puts a file's text in place of an `@path` line. */
function saysAll(text: string, part: string): boolean {
  if (hasParagraphs(text, part)) return true;
  return overlaps(text, part) && missingFrom(text, part).every(({ key }) => /^@\S+(?: @\S+)*$/.test(key));
}

/** The repository's instructions lose what another part already says: the same file, an export or an imported text. */
function dropRepeatedInstructions(entries: ResolvedEntry[], config: Config): ResolvedEntry[] {
  const instructions = effective(entries, 'instructions');
  const parts = [...config.lead.system, ...effective(entries, 'system-prompt'), ...instructions];
  // Where the file that it was exported from is not read, the export is all that there is.
  const hasOrigin = (of: 'instructions' | 'rule') =>
    entries.some(({ kind, source, status }) => kind === of && source.layer === 'workspace' && status !== 'invalid');
  return entries.flatMap((entry) => {
    if (entry.kind !== 'repo-instructions') return entry;
    if (parts.some(({ realPath }) => realPath === entry.realPath)) return [];
    if (entry.status !== 'effective' || !entry.fields.body) return entry;
    const own = hasOrigin('rule') ? withoutRules(entry.fields.body).trim() : entry.fields.body;
    const body = hasOrigin('instructions') ? withoutBlock(own).trim() : own;
    if (!body || instructions.some(({ fields }) => saysAll(fields.body, body))) return [];
    return body === entry.fields.body ? entry : { ...entry, fields: { body } };
  });
}

function protocolPromptParts(entries: readonly ResolvedEntry[]): PromptPart[] {
  return PROMPT_KINDS.flatMap((kind) => effective(entries, kind)).map(({ kind, source, fields }) => ({
    kind,
    source,
    text: fields.body,
  }));
}

/** The rules that are always on come last, the user's before the workspace's. One that the prompt already says is left out. */
function withRules(parts: PromptPart[], entries: readonly ResolvedEntry[]): PromptPart[] {
  const rules = effective(entries, 'rule').filter(({ fields }) => fields.trigger === 'always_on');
  const before = rules.length > 0 ? composePrompt(parts) : '';
  const said = new Set<string>();
  const added = rules
    .toSorted((a, b) => compareText(a.source.layer, b.source.layer))
    .filter(({ fields: { body } }) => !said.has(body) && said.add(body) && !hasParagraphs(before, body));
  return parts.concat(added.map(({ kind, source, fields }) => ({ kind, source, text: fields.body })));
}

export function composePrompt(parts: readonly { text: string }[]): string {
  return parts
    .map((part) => part.text)
    .filter(Boolean)
    .join('\n\n');
}

export function sortDiagnostics(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const compare = (a: Diagnostic, b: Diagnostic) =>
    Number(b.severity === 'error') - Number(a.severity === 'error') ||
    compareText(a.source.path, b.source.path) ||
    a.source.line - b.source.line ||
    a.source.column - b.source.column ||
    compareText(a.code, b.code) ||
    compareText(a.message, b.message);
  return diagnostics
    .toSorted(compare)
    .filter((each, index, sorted) => index === 0 || compare(sorted[index - 1] ?? each, each) !== 0);
}

function checkMemoriesAreUsed(entries: readonly ResolvedEntry[], config: Config): Diagnostic[] {
  const [first, ...others] = config.knowledgeEnabled ? [] : effective(entries, 'memory');
  if (!first) return [];
  const which = others.length > 0 ? `this memory or ${others.length} more` : 'this memory';
  const message = `The knowledge store is off, so the agent cannot find ${which}. Set "enabled = true" under [knowledge] to use it.`;
  return [diagnostic('warning', 'knowledge_skipped', message, first.source)];
}

/** The winners are picked among the entries that `admit` lets in. The merge is pure, and touches no file. */
export function merge(found: ParseResult, config: Config, admit: (entry: ParsedEntry) => boolean = () => true): Merged {
  const diagnostics = [...found.diagnostics];
  const admitted = switchAcrossLayers(found, diagnostics).filter(admit);
  const others = rank(admitted.filter((entry) => entry.kind !== 'task'));
  const settled = withMachineSwitches(dropRepeatedInstructions(others.entries, config), config);
  const tasks = rank(
    completeTasks(
      admitted.filter((entry) => entry.kind === 'task'),
      settled,
      config,
      diagnostics,
    ),
  );
  // "task" is the last kind in a manifest's order.
  const entries = settled.concat(withMachineSwitches(tasks.entries, config));

  const system = config.lead.system.map(({ source, text }): PromptPart => ({ kind: 'system', source, text }));
  const targets = config.delegation
    ? effective(entries, 'agent').filter(({ fields }) => fields.role === DELEGATION_ROLE)
    : [];
  const model = selectModel(entries, config, diagnostics);
  return {
    entries,
    shadowed: [...others.shadowed, ...tasks.shadowed],
    promptParts: withRules([...system, ...protocolPromptParts(entries)], entries).filter((part) => part.text),
    model,
    delegates: targets.map(({ id }) => id),
    diagnostics: [
      ...diagnostics,
      ...checkAgentPresets(entries, config, diagnostics),
      ...checkToolNames(entries, config),
      ...checkMemoriesAreUsed(entries, config),
      ...findCommandsBehindSkills(entries),
      ...findHooksThatStayOn(entries),
    ],
  };
}
