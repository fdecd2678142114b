// A tool's sub-agent is brought into `.agents` here, as a new entry or as an edit of one.
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isWithin, listedLimits, NO_LIMITS } from '../../../../shared/tool-limits.ts';
import { quote } from '../../../base/diagnostics.ts';
import { editFrontMatter } from '../../../formats/front-matter-edit.ts';
import { readLimits } from '../../../tools/formats/agent-limits.ts';
import { UntranslatableError } from '../../../tools/formats/errors.ts';
import { compact } from '../../../tools/formats/keys.ts';
import type { AgentSettings, ToolAgent } from '../../../tools/read/agents.ts';
import { inFile, readMarkdown } from '../../../tools/read/files.ts';
import type { CodingTool } from '../../../tools/tool.ts';
import type { SyncContext } from '../../context.ts';
import { assertFileName, editText, inAgentsFolder } from '../../edits.ts';
import type { SyncedEntry } from '../../entries.ts';
import type { Importable } from '../kind-syncer.ts';
import { assertNoLinkText } from '../link-text.ts';
import type { SettingsOf } from '../tool-settings.ts';
import type { AgentLimits } from './limits.ts';

type Entry = SyncedEntry<'agent'>;

export interface AgentSource {
  context: SyncContext;
  tool: CodingTool;
  limits: AgentLimits;
  settings: SettingsOf<AgentSettings>;
}

/** `existing` is the entry that has the copy's ID, if one does. */
export function importableAgent(source: AgentSource, copy: ToolAgent, existing: Entry | undefined): Importable<Entry> {
  const { context, tool, limits } = source;
  const { builder } = context;
  const { file, at, name: spelling, text: agent, otherKeys, cutComments } = copy;
  assertNoLinkText(context, file);
  assertFileName(spelling);
  if (!agent.prompt) throw new UntranslatableError('It has no prompt.');
  if (at && agent.prompt.includes('{file:'))
    throw new UntranslatableError('It takes its prompt from a file, with {file:…}, which Dotdeck does not follow.');
  const readWith = (whose: 'team' | 'user') =>
    readLimits(limits.format, otherKeys, ...source.settings(whose).overridesOf(spelling));
  // Adopt works for the team, so one person's settings must not limit what it brings in.
  const whose = context.isAdopting ? 'team' : 'user';
  const { lists, isOff, unenforceable, narrowings } = readWith(whose);
  const [problem] = source.settings(whose).problems;
  if (problem) unenforceable.push(`The settings of ${tool.name}, which may limit it, cannot be read. ${problem}`);
  const isDisabled = isOff || unenforceable.length > 0;
  const theirs = listedLimits(lists, limits.servers);

  function whyNotAdopted(): string | undefined {
    if (isOff) return `It is switched off in ${tool.name}.`;
    if (isDisabled) return `It would arrive disabled. ${unenforceable.join(' ')}`;
    if (!agent.description) return 'It has no description, so no other tool would take it.';
    return otherKeys.mode === 'primary' ? `It is a main agent of ${tool.name}, and no sub-agent.` : undefined;
  }

  /** A limit that the tool's version lacks stays, since the tool may have no way to say it. */
  function limitKeysFor(entry: Entry | undefined) {
    const asValue = (names?: string[] | null) => names && (names.join(', ') || []);
    // A `config.json` beside the file would override `tools`, while `allowedTools` holds as well.
    const hasConfig =
      entry && builder.list(path.dirname(entry.source.path)).some((each) => /^config\.json$/i.test(each));
    const [first, second] = [lists.tools, lists.allowedTools].flatMap((list) => (list ? [list] : []));
    const keys = Object.entries({
      tools: asValue(hasConfig && !second ? null : first),
      allowedTools: asValue(second ?? (hasConfig ? first : null)),
      disallowedTools: asValue(lists.disallowedTools),
      readonly: lists.readOnly,
    });
    return Object.fromEntries(keys.filter(([, value]) => value !== null && value !== undefined));
  }

  /** Only what the tool's version changed is written, since an export may have had to narrow or reword the rest. */
  function applyTo(text: string, entry: Entry | undefined): string {
    const { keys, body } = readMarkdown(text);
    const exported = entry ? [limits.of(entry), listedLimits(readLimits({}, keys).lists, limits.servers)] : [];
    const keepsLimits = exported.some((own) => limits.isCopyOf(own, theirs));
    // DotAgents' guidelines went out at the end of the prompt.
    const ending =
      typeof keys.guidelines === 'string' && !body.endsWith(keys.guidelines.trim()) && keys.guidelines.trim();
    const keepsEnding = ending && agent.prompt.endsWith(ending);
    const changes = {
      ...(keys.description !== agent.description && { description: agent.description }),
      ...(!keepsLimits && limitKeysFor(entry)),
      ...(isDisabled && { enabled: false }),
      ...(ending && !keepsEnding && { guidelines: null }),
    };
    return editFrontMatter(text, changes, keepsEnding ? agent.prompt.slice(0, -ending.length) : agent.prompt);
  }

  return {
    summary: isDisabled ? `${agent.description} (arrives disabled)`.trim() : agent.description,
    dropped: [
      ...Object.entries(compact(otherKeys)).flatMap(([key, value]) => (limits.isCarried(key, value) ? [] : key)),
      ...cutComments,
    ],
    whyNotAdopted: whyNotAdopted(),
    applyTo: (text) => applyTo(text, existing),
    isSameAs(entry) {
      const { description, prompt } = entry.fields;
      if (!isDeepStrictEqual({ description, prompt }, agent)) return false;
      const [own, there] = [limits.of(entry), listedLimits(readWith('team').lists, limits.servers)];
      const allowsAsMuch =
        !there.allow || isWithin({ ...NO_LIMITS, allow: there.allow }, { ...NO_LIMITS, allow: own.allow });
      return (isWithin(own, there) && allowsAsMuch) || limits.isCopyOf(own, there);
    },
    write(name, replaced) {
      const target = replaced?.source.path ?? path.join(inAgentsFolder(context, 'agents'), name, 'agent.md');
      editText(context, target, (before) => inFile(target, () => applyTo(before, replaced)));
      builder.keepAsPrivateAs(target, file);
      const note = (sentence: string) => builder.notes.push(`The agent ${quote(name)} ${sentence}`);
      if (isOff) note(`arrives disabled, as it is in ${tool.name}.`);
      else if (isDisabled) note(`arrives disabled. ${unenforceable.join(' ')} Check its limits before you enable it.`);
      if (narrowings.length > 0) note(`may do less here. ${narrowings.join(' ')}`);
      if (context.isAdopting && !isDeepStrictEqual(readWith('user'), readWith('team')))
        note(
          `is switched off or limited by your own settings of ${tool.name}. They hold there alone, and not in .agents.`,
        );
    },
  };
}
