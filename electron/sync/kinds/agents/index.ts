// This file decides what an export does about each sub-agent in one tool.
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isInUse } from '../../../../shared/loading.ts';
import { areEquivalent, isWithin } from '../../../../shared/tool-limits.ts';
import { quote } from '../../../base/diagnostics.ts';
import { normalizeId } from '../../../formats/names.ts';
import { isInside } from '../../../fs/confinement.ts';
import { fingerprintOf } from '../../../protocol/fingerprint.ts';
import { DELEGATION_ROLE } from '../../../protocol/kinds/agent.ts';
import { lostTools } from '../../../tools/formats/agent-limits.ts';
import { UntranslatableError, unlessUntranslatable } from '../../../tools/formats/errors.ts';
import { compact, omit, pick } from '../../../tools/formats/keys.ts';
import { readAgentSettings, readAgents, type ToolAgent } from '../../../tools/read/agents.ts';
import type { CodingTool } from '../../../tools/tool.ts';
import type { SyncContext } from '../../context.ts';
import type { SyncedEntry } from '../../entries.ts';
import { entriesById } from '../../entries.ts';
import { recordedKeys } from '../../export-records.ts';
import { nativeTarget, unsupportedKind } from '../common.ts';
import type { Copy, ExportTarget, KindSyncer } from '../kind-syncer.ts';
import { assertNoLinkText } from '../link-text.ts';
import { settingsReader } from '../tool-settings.ts';
import { removeAgent, writeAgent } from './files.ts';
import { importableAgent } from './import.ts';
import { AgentLimits } from './limits.ts';

type Entry = SyncedEntry<'agent'>;

const idOf = ({ name }: ToolAgent) => normalizeId(name);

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
  const toolAgents = readAgents(tool, context.files);
  if (!folder || !format || !toolAgents) return unsupportedKind('It has no sub-agents in files.');
  const limits = new AgentLimits(context, format.limits);
  const { keys: limitKeys } = format.limits;
  const agents = context.entries.filter((entry) => entry.kind === 'agent');
  const entries = entriesById(agents, 'agent');

  const sources = new Set(agents.map(({ realPath }) => realPath));
  const isOwnFile = (real: string) => sources.has(real) || isInside(real, context.realFolder);
  const byRealPath = Map.groupBy(toolAgents.found, ({ file }) => builder.realPath(file));
  const found = [...byRealPath].flatMap(([real, copies]) => (isOwnFile(real) ? [] : copies));
  const files = new Set(toolAgents.found.map(({ file }) => file));
  const inlineById = Map.groupBy(toolAgents.inline, idOf);
  const isLoaded = ({ file }: ToolAgent) =>
    context.teamLoading.entriesAt(tool, file, 'agent').some(({ state }) => isInUse(state));
  /** Of several files that give one name, the one that the tool loads is the copy. */
  const byId = new Map(
    [...Map.groupBy(found, idOf)].map(([id, all]) => [id, (all.length > 1 && all.find(isLoaded)) || all[0]]),
  );

  const fingerprintWith = ({ text, otherKeys }: Pick<ToolAgent, 'text' | 'otherKeys'>, keys: string[]) =>
    fingerprintOf({ ...text, ...limits.inPlainSpelling(pick(otherKeys, keys)) });
  const limitKeysOf = (copy: ToolAgent) => limitKeys.filter((key) => key in copy.otherKeys);
  /** The result names the copy's limits that are Dotdeck's, if the rest is as the last sync left it. */
  const writtenKeys = (copy: ToolAgent) =>
    recordedKeys(limitKeysOf(copy), (keys) =>
      records.matches({ kind: 'agent', id: idOf(copy), path: copy.file }, fingerprintWith(copy, keys)),
    );

  function assertHasForm({ fields, spelling }: Entry, copy: ToolAgent | undefined): void {
    const { description, prompt, role } = fields;
    if (role !== DELEGATION_ROLE) throw new UntranslatableError(`Its role is ${quote(role)}, so it is no sub-agent.`);
    if (!prompt || (!description && copy?.text.description !== ''))
      throw new UntranslatableError('A sub-agent needs a description and a prompt.');
    if (!copy && format?.needsSlug && !/^[a-z\d_-]+$/.test(spelling))
      throw new UntranslatableError(
        `${tool.name} takes only lower-case letters, digits, "-" and "_" in an agent's name.`,
      );
  }

  /** Nothing is written through a link into `.agents`. The loaders say whether the tool can use what it finds there. */
  function linkedTarget(entry: Entry, named: string): ExportTarget | undefined {
    const [linked] = byRealPath.get(entry.realPath) ?? [];
    if (linked && !isWithin(limits.enforced(linked.otherKeys), limits.of(entry)))
      throw new UntranslatableError(
        `Its file is a link to Dotdeck's own, whose limits ${tool.name} does not read. Remove the link.`,
      );
    if (linked) return nativeTarget(linked.file);
    if (byId.has(entry.id) || !isOwnFile(builder.realPath(named))) return undefined;
    throw new UntranslatableError(`${named} leads into .agents, where ${tool.name} does not find it. Remove the link.`);
  }

  /** The result says what an export does about the copy's limits, and which of their keys it answers for. */
  function planLimits(entry: Entry, copy: ToolAgent | undefined) {
    const own = limits.of(entry);
    const present = pick(copy?.otherKeys ?? {}, limitKeys);
    const inline = (inlineById.get(entry.id) ?? []).flatMap((other) =>
      other === copy ? [] : [pick(other.otherKeys, limitKeys)],
    );
    const written = copy && writtenKeys(copy);
    const byHand = Object.keys(omit(present, written ?? []));
    const enforced = limits.enforced(present, ...inline);
    // An import takes a limit under a key that the tool passes over, and the copy then says as much as it ever did.
    const isIdle = copy && !isWithin(enforced, own) && isWithin(enforced, limits.meant(present, ...inline));
    const meant = copy && (isIdle ? limits.meant(copy.otherKeys, ...inline) : enforced);
    // Limits that say the same in the user's own words stay as they are.
    if (meant && areEquivalent(meant, own)) {
      const exported = unlessUntranslatable(() => format?.limits.write(own, limits.servers)) ?? {};
      // A later export must not lift a rule that asks, for which `.agents` has no place.
      const isOwn = (key: string) =>
        isDeepStrictEqual(present[key], exported[key]) ||
        (limits.isCarried(key, present[key]) && !JSON.stringify(present[key]).includes('"ask"'));
      const answered = pick(present, written ?? Object.keys(present).filter(isOwn));
      return { isSame: true, changes: {}, answered, written, byHand, kept: [], lost: [], isIdle };
    }
    const wanted = limits.format.write(own, limits.servers);
    // A limit that was set by hand is never lifted for want of one here.
    const kept = byHand.filter((key) => !(key in wanted));
    const isSame = [present, omit(present, kept)].some((keys) =>
      areEquivalent(limits.enforced(keys), limits.enforced(wanted)),
    );
    const changes = isSame ? {} : { ...Object.fromEntries((written ?? []).map((key) => [key, undefined])), ...wanted };
    const lost = lostTools(own, limits.enforced(wanted), limits.servers);
    return { isSame, changes, answered: isSame ? omit(present, kept) : wanted, written, byHand, kept, lost };
  }

  const targetOf = (entry: Entry): ExportTarget => {
    const { description, prompt } = entry.fields;
    const text = { description, prompt };
    const named = path.join(folder, entry.spelling + format.suffix);
    const copy = byId.get(entry.id);
    const folderFailure = toolAgents.failures.get(folder);
    if (folderFailure) throw folderFailure;
    const linked = linkedTarget(entry, named);
    if (linked) return linked;
    const file = copy?.file ?? named;
    assertNoLinkText(context, folder, file);
    const failure = copy ? undefined : toolAgents.failures.get(named);
    if (failure) throw failure;
    assertHasForm(entry, copy);
    if (!copy && files.has(named)) throw new UntranslatableError(`${named} holds an agent with another name.`);

    const { isSame, changes, answered, written, byHand, kept, lost, isIdle } = planLimits(entry, copy);
    const match = !copy ? 'absent' : isSame && isDeepStrictEqual(copy.text, text) ? 'same' : 'different';
    const wanted = fingerprintWith({ text, otherKeys: answered }, limitKeys);
    const isUntouched = copy && written && !byHand.some((key) => key in changes);
    const caveat = isIdle
      ? `${tool.name} does not enforce the limits that its copy names.`
      : lost.length > 0 && `${tool.name} cannot express its limits exactly, so there it lacks ${lost.join(', ')}.`;
    return {
      path: file,
      match,
      detail: (match === 'same' && caveat) || undefined,
      fingerprint: match === 'same' ? wanted : isUntouched ? fingerprintWith(copy, written) : undefined,
      wanted,
      dropped: [...new Set([...lostKeys(entry), ...Object.keys(omit(copy?.otherKeys ?? {}, limitKeys)), ...kept])],
      write() {
        writeAgent(context, format, copy ?? { file, name: entry.spelling }, { ...text, limits: changes });
        if (caveat) builder.notes.push(`The agent ${quote(entry.spelling)}: ${caveat}`);
      },
    };
  };

  const settings = settingsReader(context, (reader) => readAgentSettings(tool, reader));
  const isChosen = (copy: ToolAgent) => byId.get(idOf(copy)) === copy;
  const copies = [...found.filter(isChosen), ...found.filter((copy) => !isChosen(copy))].map(
    (copy): Copy<Entry> => ({
      id: idOf(copy),
      spelling: copy.name,
      path: copy.file,
      fingerprint: () => fingerprintWith(copy, writtenKeys(copy) ?? limitKeys),
      hasAdditions: () => copy.hasComments || Object.keys(omit(copy.otherKeys, writtenKeys(copy) ?? [])).length > 0,
      remove: () => removeAgent(context, copy),
      toImportable() {
        if (isChosen(copy)) return importableAgent({ context, tool, limits, settings }, copy, entries.get(idOf(copy)));
        throw new UntranslatableError(`${byId.get(idOf(copy))?.file} has the same name, and counts in its place.`);
      },
    }),
  );
  return { copies, problems: toolAgents.problems, targetOf };
}
