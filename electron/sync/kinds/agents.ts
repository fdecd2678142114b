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
import { isMap } from '../../formats/values.ts';
import { fingerprintOf } from '../../protocol/fingerprint.ts';
import { DELEGATION_ROLE } from '../../protocol/kinds/agent.ts';
import { Untranslatable, unlessUntranslatable } from '../adapter.ts';
import { inOwnNames, lostTools, readLimits } from '../agent-limits.ts';
import type { CodingTool, SyncContext, SyncedEntry } from '../context.ts';
import { agentInFile, agentsInConfig, type HeldAgent, writeAgentFile } from '../held-agents.ts';
import { compact, omit, pick, recordedKeys } from '../keys.ts';
import { ownFile } from '../own-servers.ts';
import {
  assertFileName,
  type Copy,
  editText,
  emptyShelf,
  filesIn,
  inFile,
  type KindSyncer,
  type Offer,
  readEach,
  readSettings,
  type Target,
} from './kind-syncer.ts';

type Entry = SyncedEntry<'agent'>;

/** The keys of an agent that no tool has a place for. */
function lostKeys({ fields, extra, spelling }: Entry): string[] {
  const { name, modelPreset, capabilities, skills } = fields;
  const ownName = normalizeId(name) === normalizeId(spelling) ? null : name;
  return Object.keys(compact({ ...extra, modelPreset, capabilities, name: ownName, skills: skills && true }));
}

export function agentShelf(site: SyncContext, tool: CodingTool): KindSyncer<Entry> {
  const { draft, ledger } = site;
  const { agents: format, places } = tool;
  const { agents: folders = [], inlineAgents = [] } = places;
  const [folder] = folders;
  if (!folder || !format) return emptyShelf('It has no sub-agents in files.');
  const listing = readEach(folders, (at) => filesIn(site, at, format.suffix === '.toml' ? /\.toml$/ : /\.md$/));
  const read = readEach([...listing.found, ...inlineAgents], (file) =>
    inlineAgents.includes(file) ? agentsInConfig(site, format, file) : [agentInFile(site, format, file)],
  );
  const held = read.found.filter(({ file, agent }) => agent.prompt || !inlineAgents.includes(file));
  const idOf = ({ spelling }: HeldAgent) => normalizeId(spelling);
  const byId = Map.groupBy(held, idOf);
  const inConfig = Map.groupBy(
    read.found.filter(({ file }) => inlineAgents.includes(file)),
    idOf,
  );
  const settings = readSettings(site, format.adjustment && held.length > 0 ? places.settings : []);
  const files = new Set(held.map(({ file }) => file));

  // From this layer alone, so that every machine writes the same.
  const servers = site.entries.flatMap(({ kind, spelling }) => (kind === 'mcp-server' ? spelling : []));
  const limitKeys = format.limits.keys;
  /** What the tool itself makes of these keys. */
  const enforced = (keys: object, ...others: object[]) =>
    listedLimits(inOwnNames(format.limits, readLimits(format.limits, pick(keys, limitKeys), ...others).lists), servers);
  const limitsOf = ({ fields }: Entry): Limits => {
    const limits = agentLimits(fields, servers);
    // An agent that names skills needs the tool that loads them. No tool can narrow it, so the list is not carried.
    return fields.skills?.length === 0 ? { ...limits, deny: [...limits.deny, { tool: 'skill' }] } : limits;
  };
  /** Whether this key sets a limit that Dotdeck can enforce. */
  const isLimit = (key: string, value: unknown) => {
    const { lists, isOff, gaps } = readLimits(format.limits, { [key]: value });
    return gaps.length === 0 && (isOff || !isWithin(NO_LIMITS, listedLimits(lists)));
  };

  /** The limits in it that an export wrote, if the rest is as that export left it. */
  const writtenKeys = (copy: HeldAgent) =>
    recordedKeys(
      limitKeys.filter((key) => key in copy.rest),
      (keys) => ledger.holds({ kind: 'agent', id: idOf(copy), path: copy.file }, fingerprint(copy, keys)),
    );
  const fingerprint = ({ agent, rest }: Pick<HeldAgent, 'agent' | 'rest'>, keys: string[]) =>
    // Front matter gives every scalar back as text.
    fingerprintOf({
      ...agent,
      ...pick(rest, keys),
      ...(rest.readonly === true && keys.includes('readonly') && { readonly: 'true' }),
    });

  const targetOf = (entry: Entry): Target => {
    const { description, prompt, role } = entry.fields;
    const agent = { description, prompt };
    const named = path.join(folder, entry.spelling + format.suffix);
    const [copy] = byId.get(entry.id) ?? [];
    const failure = listing.failures.get(folder) ?? (copy ? undefined : read.failures.get(named));
    if (failure) throw failure;
    if (role !== DELEGATION_ROLE) throw new Untranslatable(`Its role is ${quote(role)}, so it is no sub-agent.`);
    if (!description || !prompt) throw new Untranslatable('A sub-agent needs a description and a prompt.');
    if (format.needsSlug && !/^[a-z\d_-]+$/.test(entry.spelling))
      throw new Untranslatable(`${tool.name} takes only lower-case letters, digits, "-" and "_" in an agent's name.`);
    if (!copy && files.has(named)) throw new Untranslatable(`${named} holds an agent with another name.`);

    const file = copy?.file ?? named;
    const own = limitsOf(entry);
    const theirs = pick(copy?.rest ?? {}, limitKeys);
    if (draft.realPath(file) === entry.realPath) {
      if (isWithin(enforced(theirs), own)) return { path: file, match: 'native', dropped: [], write: () => '' };
      throw new Untranslatable(
        `Its file is a link to Dotdeck's own, whose limits ${tool.name} does not read. Remove the link.`,
      );
    }

    const written = copy && writtenKeys(copy);
    const byHand = Object.keys(omit(theirs, written ?? []));
    // Limits that say the same in the user's own words stay as they are.
    const beside = (inConfig.get(entry.id) ?? []).flatMap((other) =>
      other === copy ? [] : [pick(other.rest, limitKeys)],
    );
    const isSaid = copy && byHand.length + beside.length > 0 && areEquivalent(enforced(theirs, ...beside), own);
    const wanted = isSaid ? undefined : format.limits.write(own, servers);
    // A limit that was set by hand is never lifted for want of one here.
    const kept = wanted ? byHand.filter((key) => !(key in wanted)) : [];
    const hasLimits =
      !wanted || [theirs, omit(theirs, kept)].some((keys) => areEquivalent(enforced(keys), enforced(wanted)));
    const changes = hasLimits
      ? {}
      : { ...Object.fromEntries((written ?? []).map((key) => [key, undefined])), ...wanted };
    const lost = wanted ? lostTools(own, enforced(wanted), servers) : [];
    const narrowing =
      lost.length > 0 && `${tool.name} cannot express its limits exactly, so there it lacks ${lost.join(', ')}.`;
    const match = !copy ? 'absent' : hasLimits && isDeepStrictEqual(copy.agent, agent) ? 'same' : 'different';
    return {
      path: file,
      match,
      detail: (match === 'same' && narrowing) || undefined,
      found: copy && written && !byHand.some((key) => key in changes) ? fingerprint(copy, written) : undefined,
      dropped: [...new Set([...lostKeys(entry), ...Object.keys(omit(copy?.rest ?? {}, limitKeys)), ...kept])],
      write() {
        if (copy) copy.write(agent, changes);
        else writeAgentFile(site, format, file, entry.spelling, agent, changes);
        if (narrowing) draft.notes.push(`The agent ${quote(entry.spelling)}: ${narrowing}`);
        const rest = hasLimits ? omit(theirs, kept) : (wanted ?? {});
        return fingerprint({ agent, rest }, limitKeys);
      },
    };
  };

  const offerOf = (copy: HeldAgent): Offer<Entry> => {
    const { file, spelling, agent, rest, cut } = copy;
    assertFileName(spelling);
    if (!agent.prompt) throw new Untranslatable('It has no prompt.');
    if (inlineAgents.includes(file) && agent.prompt.includes('{file:'))
      throw new Untranslatable('It takes its prompt from a file, with {file:…}, which Dotdeck does not follow.');
    const adjustments = settings.found.map((data) => format.adjustment?.(data, spelling)).filter(isMap);
    const { lists, isOff, gaps, remarks } = readLimits(format.limits, rest, ...adjustments);
    if (settings.problems.length > 0)
      gaps.push(`The settings of ${tool.name}, which may limit it, cannot be read. ${settings.problems[0]}`);
    const limits = listedLimits(lists, servers);
    const isCarried = ([key, value]: [string, unknown]) =>
      isLimit(key, value) || (key === 'tools' && gaps.length === 0);
    return {
      summary: isOff || gaps.length > 0 ? `${agent.description} (arrives disabled)`.trim() : agent.description,
      dropped: [...Object.entries(compact(rest)).flatMap((pair) => (isCarried(pair) ? [] : pair[0])), ...cut],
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
        const target = replaced?.source.path ?? path.join(ownFile(site, 'agents'), name, 'agent.md');
        const text = (names?: string[] | null) => names && (names.join(', ') || []);
        // A `config.json` beside the file would override `tools`, while `allowedTools` holds as well.
        const hasConfig = replaced && draft.list(path.dirname(target)).some((each) => /^config\.json$/i.test(each));
        const [first, second] = [lists.tools, lists.allowedTools].flatMap((list) => (list ? [list] : []));
        // A limit that the tool's version lacks stays, since the tool may have no way to say it.
        const keys = Object.entries({
          tools: text(hasConfig && !second ? null : first),
          allowedTools: text(second ?? (hasConfig ? first : null)),
          disallowedTools: text(lists.disallowedTools),
          readonly: lists.readOnly,
          enabled: isOff || gaps.length > 0 ? false : null,
        }).filter(([, value]) => value !== null && value !== undefined);
        const changes = { description: agent.description, ...Object.fromEntries(keys) };
        editText(site, target, (before) => inFile(target, () => editFrontMatter(before, changes, agent.prompt)));
        draft.keepAsPrivateAs(target, file);
        const note = (sentence: string) => draft.notes.push(`The agent ${quote(name)} ${sentence}`);
        if (isOff) note(`arrives disabled, as it is in ${tool.name}.`);
        else if (gaps.length > 0) note(`arrives disabled. ${gaps.join(' ')} Check its limits before you enable it.`);
        if (remarks.length > 0) note(`may do less here. ${remarks.join(' ')}`);
      },
    };
  };

  const copies = held.map(
    (copy): Copy<Entry> => ({
      id: idOf(copy),
      spelling: copy.spelling,
      path: copy.file,
      fingerprint: () => fingerprint(copy, writtenKeys(copy) ?? limitKeys),
      hasAdditions: () => copy.hasComments || Object.keys(omit(copy.rest, writtenKeys(copy) ?? [])).length > 0,
      remove: copy.remove,
      offer: () => offerOf(copy),
    }),
  );
  return { copies, problems: [...listing.problems, ...read.problems], targetOf };
}
