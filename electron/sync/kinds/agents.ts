import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import {
  agentLimits,
  areEquivalent,
  isWithin,
  type Limits,
  listedLimits,
  NO_LIMITS,
} from '../../../shared/tool-limits.ts';
import { quote } from '../../base/diagnostics.ts';
import { editFrontMatter } from '../../formats/front-matter-edit.ts';
import { normalizeId } from '../../formats/names.ts';
import { fingerprintOf } from '../../protocol/fingerprint.ts';
import { DELEGATION_ROLE } from '../../protocol/kinds/agent.ts';
import { inOwnNames, lostTools, readLimits } from '../../tools/formats/agent-limits.ts';
import { UntranslatableError, unlessUntranslatable } from '../../tools/formats/errors.ts';
import { compact, omit, pick } from '../../tools/formats/keys.ts';
import { readAgents, type ToolAgent } from '../../tools/read/agents.ts';
import { inFile } from '../../tools/read/files.ts';
import type { CodingTool } from '../../tools/tool.ts';
import type { SyncContext } from '../context.ts';
import { assertFileName, editText, inAgentsFolder } from '../edits.ts';
import type { SyncedEntry } from '../entries.ts';
import { recordedKeys } from '../export-records.ts';
import { removeAgent, writeAgent } from './agent-files.ts';
import type { Copy, ExportTarget, Importable, KindSyncer } from './kind-syncer.ts';

type Entry = SyncedEntry<'agent'>;

const NO_AGENTS: KindSyncer<Entry> = {
  copies: [],
  problems: [],
  targetOf() {
    throw new UntranslatableError('It has no sub-agents in files.');
  },
};

/** No tool has a place for these keys of an agent. */
function lostKeys({ fields, extra, spelling }: Entry): string[] {
  const { name, modelPreset, capabilities, skills } = fields;
  const ownName = normalizeId(name) === normalizeId(spelling) ? null : name;
  return Object.keys(compact({ ...extra, modelPreset, capabilities, name: ownName, skills: skills && true }));
}

export function agentSyncer(context: SyncContext, tool: CodingTool): KindSyncer<Entry> {
  const { builder, records } = context;
  const { agents: format } = tool;
  const [folder] = tool.paths.agents ?? [];
  const toolAgents = readAgents(tool, context.files, context.userFiles);
  if (!folder || !format || !toolAgents) return NO_AGENTS;
  const idOf = ({ name }: ToolAgent) => normalizeId(name);
  const byId = Map.groupBy(toolAgents.found, idOf);
  const inlineById = Map.groupBy(toolAgents.inline, idOf);
  const files = new Set(toolAgents.found.map(({ file }) => file));

  // The servers come from this layer alone, so that every machine writes the same.
  const servers = context.entries.flatMap(({ kind, spelling }) => (kind === 'mcp-server' ? spelling : []));
  const limitKeys = format.limits.keys;
  /** The result is what the tool itself makes of these keys. */
  const enforced = (keys: object, ...others: object[]) =>
    listedLimits(inOwnNames(format.limits, readLimits(format.limits, pick(keys, limitKeys), ...others).lists), servers);
  const limitsOf = ({ fields }: Entry): Limits => {
    const limits = agentLimits(fields, servers);
    // An agent that names skills needs the tool that loads them. No tool can narrow it, so the list is not carried.
    return fields.skills?.length === 0 ? { ...limits, deny: [...limits.deny, { tool: 'skill' }] } : limits;
  };
  /** A key counts only if Dotdeck can enforce the limit that it sets. */
  const isLimit = (key: string, value: unknown) => {
    const { lists, isOff, unenforceable } = readLimits(format.limits, { [key]: value });
    return unenforceable.length === 0 && (isOff || !isWithin(NO_LIMITS, listedLimits(lists)));
  };

  /** The result names the copy's limits that an export wrote, if the rest is as that export left it. */
  const writtenKeys = (copy: ToolAgent) =>
    recordedKeys(
      limitKeys.filter((key) => key in copy.otherKeys),
      (keys) => records.matches({ kind: 'agent', id: idOf(copy), path: copy.file }, fingerprintWith(copy, keys)),
    );
  const fingerprintWith = ({ text, otherKeys }: Pick<ToolAgent, 'text' | 'otherKeys'>, keys: string[]) =>
    // Front matter gives every scalar back as text.
    fingerprintOf({
      ...text,
      ...pick(otherKeys, keys),
      ...(otherKeys.readonly === true && keys.includes('readonly') && { readonly: 'true' }),
    });

  const targetOf = (entry: Entry): ExportTarget => {
    const { description, prompt, role } = entry.fields;
    const text = { description, prompt };
    const named = path.join(folder, entry.spelling + format.suffix);
    const [copy] = byId.get(entry.id) ?? [];
    const failure = toolAgents.failures.get(folder) ?? (copy ? undefined : toolAgents.failures.get(named));
    if (failure) throw failure;
    if (role !== DELEGATION_ROLE) throw new UntranslatableError(`Its role is ${quote(role)}, so it is no sub-agent.`);
    if (!description || !prompt) throw new UntranslatableError('A sub-agent needs a description and a prompt.');
    if (format.needsSlug && !/^[a-z\d_-]+$/.test(entry.spelling))
      throw new UntranslatableError(
        `${tool.name} takes only lower-case letters, digits, "-" and "_" in an agent's name.`,
      );
    if (!copy && files.has(named)) throw new UntranslatableError(`${named} holds an agent with another name.`);

    const file = copy?.file ?? named;
    const own = limitsOf(entry);
    const copyLimits = pick(copy?.otherKeys ?? {}, limitKeys);
    if (builder.realPath(file) === entry.realPath) {
      if (isWithin(enforced(copyLimits), own))
        return { path: file, match: 'native', dropped: [], wanted: '', write() {} };
      throw new UntranslatableError(
        `Its file is a link to Dotdeck's own, whose limits ${tool.name} does not read. Remove the link.`,
      );
    }

    const written = copy && writtenKeys(copy);
    const byHand = Object.keys(omit(copyLimits, written ?? []));
    // Limits that say the same in the user's own words stay as they are.
    const inlineLimits = (inlineById.get(entry.id) ?? []).flatMap((other) =>
      other === copy ? [] : [pick(other.otherKeys, limitKeys)],
    );
    const isEquivalent =
      copy && byHand.length + inlineLimits.length > 0 && areEquivalent(enforced(copyLimits, ...inlineLimits), own);
    const wanted = isEquivalent ? undefined : format.limits.write(own, servers);
    // A limit that was set by hand is never lifted for want of one here.
    const kept = wanted ? byHand.filter((key) => !(key in wanted)) : [];
    const hasLimits =
      !wanted || [copyLimits, omit(copyLimits, kept)].some((keys) => areEquivalent(enforced(keys), enforced(wanted)));
    const changes = hasLimits
      ? {}
      : { ...Object.fromEntries((written ?? []).map((key) => [key, undefined])), ...wanted };
    const lost = wanted ? lostTools(own, enforced(wanted), servers) : [];
    const narrowing =
      lost.length > 0 && `${tool.name} cannot express its limits exactly, so there it lacks ${lost.join(', ')}.`;
    const match = !copy ? 'absent' : hasLimits && isDeepStrictEqual(copy.text, text) ? 'same' : 'different';
    return {
      path: file,
      match,
      detail: (match === 'same' && narrowing) || undefined,
      fingerprint:
        copy && written && !byHand.some((key) => key in changes) ? fingerprintWith(copy, written) : undefined,
      wanted: fingerprintWith({ text, otherKeys: hasLimits ? omit(copyLimits, kept) : (wanted ?? {}) }, limitKeys),
      dropped: [...new Set([...lostKeys(entry), ...Object.keys(omit(copy?.otherKeys ?? {}, limitKeys)), ...kept])],
      write() {
        writeAgent(context, format, copy ?? { file, name: entry.spelling }, { ...text, limits: changes });
        if (narrowing) builder.notes.push(`The agent ${quote(entry.spelling)}: ${narrowing}`);
      },
    };
  };

  const importableOf = (copy: ToolAgent): Importable<Entry> => {
    const { file, at, name: spelling, text: agent, otherKeys, cutComments } = copy;
    assertFileName(spelling);
    if (!agent.prompt) throw new UntranslatableError('It has no prompt.');
    if (at && agent.prompt.includes('{file:'))
      throw new UntranslatableError('It takes its prompt from a file, with {file:…}, which Dotdeck does not follow.');
    const overrides = toolAgents.overridesOf(spelling);
    const { lists, isOff, unenforceable, narrowings } = readLimits(format.limits, otherKeys, ...overrides);
    if (toolAgents.settingsProblems.length > 0)
      unenforceable.push(
        `The settings of ${tool.name}, which may limit it, cannot be read. ${toolAgents.settingsProblems[0]}`,
      );
    const limits = listedLimits(lists, servers);
    const isCarried = ([key, value]: [string, unknown]) =>
      isLimit(key, value) || (key === 'tools' && unenforceable.length === 0);
    return {
      summary: isOff || unenforceable.length > 0 ? `${agent.description} (arrives disabled)`.trim() : agent.description,
      dropped: [
        ...Object.entries(compact(otherKeys)).flatMap((pair) => (isCarried(pair) ? [] : pair[0])),
        ...cutComments,
      ],
      isSameAs(entry) {
        const { description, prompt } = entry.fields;
        if (!isDeepStrictEqual({ description, prompt }, agent)) return false;
        const own = limitsOf(entry);
        const allowsAsMuch =
          !limits.allow || isWithin({ ...NO_LIMITS, allow: limits.allow }, { ...NO_LIMITS, allow: own.allow });
        const exported = unlessUntranslatable(() => enforced(format.limits.write(own, servers)));
        return (isWithin(own, limits) && allowsAsMuch) || Boolean(exported && areEquivalent(exported, limits));
      },
      write(name, replaced) {
        const target = replaced?.source.path ?? path.join(inAgentsFolder(context, 'agents'), name, 'agent.md');
        const asValue = (names?: string[] | null) => names && (names.join(', ') || []);
        // A `config.json` beside the file would override `tools`, while `allowedTools` holds as well.
        const hasConfig = replaced && builder.list(path.dirname(target)).some((each) => /^config\.json$/i.test(each));
        const [first, second] = [lists.tools, lists.allowedTools].flatMap((list) => (list ? [list] : []));
        // A limit that the tool's version lacks stays, since the tool may have no way to say it.
        const keys = Object.entries({
          tools: asValue(hasConfig && !second ? null : first),
          allowedTools: asValue(second ?? (hasConfig ? first : null)),
          disallowedTools: asValue(lists.disallowedTools),
          readonly: lists.readOnly,
          enabled: isOff || unenforceable.length > 0 ? false : null,
        }).filter(([, value]) => value !== null && value !== undefined);
        const changes = { description: agent.description, ...Object.fromEntries(keys) };
        editText(context, target, (before) => inFile(target, () => editFrontMatter(before, changes, agent.prompt)));
        builder.keepAsPrivateAs(target, file);
        const note = (sentence: string) => builder.notes.push(`The agent ${quote(name)} ${sentence}`);
        if (isOff) note(`arrives disabled, as it is in ${tool.name}.`);
        else if (unenforceable.length > 0)
          note(`arrives disabled. ${unenforceable.join(' ')} Check its limits before you enable it.`);
        if (narrowings.length > 0) note(`may do less here. ${narrowings.join(' ')}`);
      },
    };
  };

  const copies = toolAgents.found.map(
    (copy): Copy<Entry> => ({
      id: idOf(copy),
      spelling: copy.name,
      path: copy.file,
      fingerprint: () => fingerprintWith(copy, writtenKeys(copy) ?? limitKeys),
      hasAdditions: () => copy.hasComments || Object.keys(omit(copy.otherKeys, writtenKeys(copy) ?? [])).length > 0,
      remove: () => removeAgent(context, copy),
      toImportable: () => importableOf(copy),
    }),
  );
  return { copies, problems: toolAgents.problems, targetOf };
}
