import { isDeepStrictEqual } from 'node:util';
import { DotdeckError } from '../../../shared/errors.ts';
import { combineServerLimits, isServerWithin } from '../../../shared/tool-limits.ts';
import { quote } from '../../base/diagnostics.ts';
import { SecretReferences } from '../../editing/secret-references.ts';
import { commentedKeys } from '../../formats/json.ts';
import { normalizeId } from '../../formats/names.ts';
import { isMap } from '../../formats/values.ts';
import { variablesIn } from '../../formats/variables.ts';
import { isInside } from '../../fs/confinement.ts';
import { fingerprintOf } from '../../protocol/fingerprint.ts';
import { maskArguments, maskText } from '../../secrets/masking.ts';
import { findLiteralSecrets } from '../../secrets/scanner.ts';
import { type Server, type Switches, TooWide, Untranslatable, unlessUntranslatable } from '../adapter.ts';
import type { CodingTool, SyncContext, SyncedEntry } from '../context.ts';
import { omit, pick, recordedKeys } from '../keys.ts';
import { assertLoads, serverOf, unknownKeysOf, writeOwnServer } from '../own-servers.ts';
import { type Edit, editsFor, json, valueAt } from '../syntax.ts';
import {
  fillArgumentsFromEnv,
  isSameConnection,
  readServer,
  relativeProgram,
  writeServer,
} from '../translate-server.ts';
import {
  type Copy,
  inFile,
  type KindSyncer,
  type Offer,
  readEach,
  readSettings,
  type Target,
  usersText,
} from './kind-syncer.ts';

type Entry = SyncedEntry<'mcp-server'>;

/** People paste one tool's snippet into another's file. */
const ROOT_KEYS = ['mcpServers', 'mcp_servers', 'servers'];

const TOOL_LISTS = ['enabledTools', 'disabledTools'];
/** What a user may have added to a copy, and an export leaves alone unless it has a value of its own. */
const ADDABLE = [...TOOL_LISTS, 'startupTimeout'];

interface Held {
  path: string;
  name: string;
  value: unknown;
  isPrivate: boolean;
  hasComments: boolean;
}

export function serverShelf(site: SyncContext, tool: CodingTool): KindSyncer<Entry> {
  const { draft, scope, resolution } = site;
  const { servers: format, places } = tool;
  const { syntax, root } = format;
  const read = (value: unknown) => readServer(format, value, scope === 'workspace');
  const write = (server: Server, name: string) => writeServer(format, server, name, scope === 'workspace');

  const queues = new Map<string, Edit[]>();
  function edit(file: string, edits: Edit[]): void {
    const queue = queues.get(file) ?? [];
    queue.push(...edits);
    queues.set(file, queue);
    const flush = () =>
      draft.writeText(
        file,
        inFile(file, () => syntax.edit(draft.readText(file) ?? '', queue)),
      );
    site.pending.set(`${tool.id}:${file}`, flush);
  }

  // Named from this layer alone and in its order, so that the names differ only where a variable holds another value.
  const lookUp = site.lookUpReference ?? site.lookUp;
  const entries = site.entries.filter((entry) => entry.kind === 'mcp-server');
  const references = new SecretReferences(
    entries.flatMap(({ fields }) => fields.variables),
    lookUp,
  );
  for (const { spelling, fields } of entries) references.rewrites(spelling, fields);
  const listVariables = (server: Server, { variables }: SecretReferences) => {
    for (const name of variablesIn([JSON.stringify(server)])) if (variables.has(name)) draft.variables.add(name);
  };

  const misplaced: string[] = [];
  function heldIn(path: string, text: string | null | undefined, at: string[], isPrivate = false): Held[] {
    const data = syntax.parse(text ?? '') ?? {};
    const map = valueAt(data, at) ?? {};
    if (!isMap(data) || !isMap(map))
      throw new DotdeckError('invalid_value', `"${at.at(-1)}" must be a map with a key for each server.`);
    const stray = ROOT_KEYS.find((key) => isMap(valueAt(data, [key])));
    if (stray && !isPrivate && valueAt(data, at) === undefined)
      misplaced.push(
        `${path}: ${tool.name} reads servers under "${root}", so it ignores those under "${stray}". Rename that key.`,
      );
    // An edit of TOML leaves every comment where it is.
    const commented = syntax === json ? commentedKeys(text ?? '', at) : new Set();
    return Object.entries(map).map(([name, value]) => ({
      path,
      name,
      value,
      isPrivate,
      hasComments: commented.has(name),
    }));
  }
  const files = places.servers ?? [];
  const shared = readEach([...new Set([...(places.moreServers ?? []), ...files])], (file) =>
    heldIn(file, draft.readText(file), [root]),
  );
  const byId = Map.groupBy(shared.found, ({ name }) => normalizeId(name));
  const [newFile = files[0]] = readEach(files, (file) => (draft.readText(file) === null ? [] : [file])).found;
  const { file: stateFile, at: privateAt = [] } = places.privateServers ?? {};
  const own = readEach(stateFile ? [stateFile] : [], (file) => heldIn(file, usersText(site, file), privateAt, true));
  const hasServers = shared.found.length + own.found.length > 0;
  const settings = readSettings(site, hasServers ? places.settings : []);

  function switchesOf(name: string): Switches {
    const switches = format.switches?.(settings.found, name, resolution.config.workspace) ?? { isOff: false };
    return switches.disabledTools?.includes('*') ? { isOff: true } : switches;
  }

  /** The copy as it was read, with the fingerprint of the part that an export wrote, and what was added to that. */
  function examine({ path, name, value }: Held) {
    const theirs = unlessUntranslatable(() => read(value));
    if (!theirs) return { theirs, fingerprint: fingerprintOf(value), added: [] };
    const present = ADDABLE.filter((key) => key in theirs.server);
    const besides = (keys: string[]) => present.filter((key) => !keys.includes(key));
    const fingerprintWith = (keys: string[]) => fingerprintOf(omit(theirs.server, besides(keys)));
    const spot = { kind: 'mcp-server', id: normalizeId(name), path };
    const written = recordedKeys(present, (keys) => site.ledger.holds(spot, fingerprintWith(keys)));
    return { theirs, fingerprint: fingerprintWith(written ?? present), added: besides(written ?? []) };
  }

  function offerOf({ path, name, value, isPrivate }: Held): Offer<Entry> {
    const { workspace, userHome } = resolution.config;
    if (scope === 'global' && workspace && !isInside(userHome, workspace) && isInside(draft.realPath(path), workspace))
      throw new Untranslatable(
        'Its file lies in the open workspace, whose servers need approval before they become global.',
      );
    const { server: asRead, imported, readOAuth, dropped, prompted, hasDeadReference } = read(value);
    const oauth = readOAuth();
    const switches = switchesOf(name);
    const [unread] = settings.problems;
    const server: Server = {
      ...imported,
      ...(oauth && { oauth: oauth.settings }),
      ...combineServerLimits(imported, switches),
      ...((switches.isOff || unread) && { enabled: false }),
    };
    // Dotdeck would expand such a reference from the user's variables, where the tool left it to the server.
    const settle = (form: Server) => (hasDeadReference ? fillArgumentsFromEnv(form) : form);
    assertLoads(name, server);
    // Another server's literal secret must not take a name that this one refers to.
    site.secrets.reserve(variablesIn([JSON.stringify(settle(server))]));
    const shown = new SecretReferences().apply(name, server);
    const address = shown.url
      ? maskText(shown.url)
      : maskArguments([shown.command ?? '', ...(shown.args ?? [])]).join(' ');
    return {
      summary: `${address}${isPrivate ? ' (until now private to you)' : ''}${server.enabled === false ? ' (arrives disabled)' : ''}`,
      dropped: dropped.flatMap((key) => (key === 'oauth' && oauth ? oauth.dropped : key)),
      isSameAs(entry) {
        const ours = serverOf(entry, site);
        const connection = omit(ours, ADDABLE);
        const carried = unlessUntranslatable(() => write(connection, name).carried) ?? connection;
        return (
          isSameConnection(carried, settle(omit(asRead, ADDABLE))) &&
          (!asRead.startupTimeout || asRead.startupTimeout === ours.startupTimeout) &&
          isServerWithin(ours, server) &&
          (!server.enabledTools || isServerWithin(pick(server, ['enabledTools']), pick(ours, ['enabledTools'])))
        );
      },
      write(spelling) {
        assertLoads(spelling, server);
        const safe = settle(site.secrets.apply(spelling, server));
        draft.keepAsPrivateAs(writeOwnServer(site, spelling, safe), path);
        if (switches.isOff)
          draft.notes.push(`"${spelling}" arrives disabled, since ${tool.name}'s settings switch it off.`);
        else if (unread)
          draft.notes.push(
            `"${spelling}" arrives disabled, since settings that may limit it cannot be read. ${unread}`,
          );
        listVariables(safe, site.secrets);
        for (const variable of prompted) draft.variables.add(variable);
        if (/\/sse\/?(?:\?|$)/.test(server.url ?? ''))
          draft.notes.push(
            `The address of "${spelling}" ends in /sse. Dotdeck needs the server's streamable HTTP address, often /mcp.`,
          );
        if (isPrivate)
          draft.notes.push(`"${spelling}" was private to you. In .agents, all who share this workspace see it.`);
      },
    };
  }

  /** Throws where the tool would run another program, or offer more tools, than Dotdeck does. */
  function assertNoWider(server: Server, dropped: string[], name: string): void {
    const startsInWorkspace = scope === 'workspace' && /^\.[/\\]?$/.test(server.cwd ?? '');
    if (dropped.includes('cwd') && !startsInWorkspace)
      throw new TooWide(
        `${tool.name} has no "cwd", so it would start the server in another folder, and could run other files. Use absolute paths, and remove "cwd".`,
      );
    const program = scope === 'global' && !server.cwd && relativeProgram(server);
    if (program)
      throw new TooWide(
        `${tool.name} would look for ${quote(maskText(program))} in whichever repository is open, and run that one's. Give its absolute path.`,
      );
    if (dropped.some((key) => TOOL_LISTS.includes(key)) && !isServerWithin(switchesOf(name), server))
      throw new TooWide(`${tool.name} has no key for a server's list of tools, so it would offer all of them.`);
  }

  /** The server with references for its secrets, under the names that the copy has where those are right here too. */
  function withReferences(spelling: string, server: Server, theirs: Server | undefined): Server[] {
    const fresh = references.apply(spelling, server);
    const [used, ours] = [theirs ?? {}, fresh].map((form) => variablesIn([JSON.stringify(form)]));
    // Another machine may have had to qualify a name that is free on this one.
    const isSpurned = (name: string) => Object.hasOwn(server.env ?? {}, name) && !used?.includes(name);
    const theirNames = new SecretReferences([], (name) => (isSpurned(name) ? '\0' : lookUp(name)));
    const other = theirNames.apply(spelling, server);
    const isAnothers = (name: string) => references.variables.has(name) && !ours?.includes(name);
    return [...theirNames.variables].some(isAnothers) ? [fresh] : [fresh, other];
  }

  function targetOf(entry: Entry): Target {
    const [failure] = shared.failures.values();
    if (failure) throw failure;
    const [held] = byId.get(entry.id) ?? [];
    const path = held?.path ?? newFile;
    if (!path) throw new Untranslatable(`${tool.name} has no servers in this scope.`);

    const { theirs, fingerprint, added = [] } = held ? examine(held) : {};
    const ours = serverOf(entry, site);
    const kept = omit(pick(theirs?.server ?? {}, added), Object.keys(ours));
    const asWritten: Server = { ...ours, ...kept };
    const agreesWith = (server: Server) => {
      const needed = format.neededKey?.(server);
      if (!theirs || theirs.hasDeadReference || (needed && !valueAt(held?.value, [needed]))) return false;
      const carried = unlessUntranslatable(() => write(server, entry.spelling).carried);
      // An import spells out the time that the tool gives a start by itself.
      return [theirs.server, { ...theirs.server, ...pick(theirs.imported, ['startupTimeout']) }].some((form) =>
        isDeepStrictEqual(form, carried),
      );
    };
    if (draft.realPath(path) === entry.realPath) {
      if (!agreesWith(asWritten))
        throw new Untranslatable(
          "Its file is a link to Dotdeck's own, which spells this server another way. Remove the link.",
        );
      return { path, match: 'native', dropped: write(asWritten, entry.spelling).dropped, write: () => '' };
    }
    // A literal secret is never copied into one more file.
    const [fresh = asWritten, ...others] = withReferences(entry.spelling, asWritten, theirs?.server);
    const agreed = [asWritten, fresh, ...others].find(agreesWith);
    const server = agreed ?? fresh;
    const { value, carried, dropped, managed } = write(server, entry.spelling);
    assertNoWider(server, dropped, held?.name ?? entry.spelling);

    const [onlyHere, onlyThere] = [unknownKeysOf(entry, site), theirs?.dropped ?? []];
    const onOneSide = [...onlyHere, ...onlyThere].filter((key) => onlyHere.includes(key) !== onlyThere.includes(key));
    const match = !held ? 'absent' : agreed ? 'same' : 'different';
    const hasSecret = match === 'different' && theirs && findLiteralSecrets(theirs.server).length > 0;
    const isOff = match === 'same' && held && switchesOf(held.name).isOff;
    const replacesAdded = added.some(
      (key) => !isDeepStrictEqual(valueAt(theirs?.server, [key]), valueAt(carried, [key])),
    );
    return {
      path,
      match,
      detail: hasSecret
        ? `${tool.name} has a version with a literal secret, which an export replaces with a reference.`
        : isOff
          ? `${tool.name} has the same, and its settings switch it off.`
          : undefined,
      found: replacesAdded ? undefined : fingerprint,
      dropped: [...dropped.filter((key) => !TOOL_LISTS.includes(key)), ...onOneSide, ...Object.keys(kept)],
      write() {
        // Of a copy that cannot be read, it is not known who wrote the lists of tools.
        const replaceable = [...managed].filter((key) => theirs || !Object.values(format.toolKeys ?? {}).includes(key));
        edit(path, editsFor(held?.value, [root, held?.name ?? entry.spelling], value, replaceable));
        listVariables(server, references);
        return fingerprintOf(omit(carried, Object.keys(kept)));
      },
    };
  }

  const copies = [...shared.found, ...own.found].map(
    (held): Copy<Entry> => ({
      id: normalizeId(held.name),
      spelling: held.name,
      path: held.path,
      fingerprint: () => (held.isPrivate ? '' : examine(held).fingerprint),
      hasAdditions() {
        const { theirs, added } = examine(held);
        return held.hasComments || added.length > 0 || Boolean(theirs?.hasOtherKeys);
      },
      remove: () => edit(held.path, [{ at: [root, held.name] }]),
      offer: () => offerOf(held),
    }),
  );
  return { copies, problems: [...shared.problems, ...own.problems, ...misplaced], targetOf };
}
