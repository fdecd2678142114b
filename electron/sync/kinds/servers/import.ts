// A tool's server is brought into `mcp.json` here, as a new entry or as an edit of one.
import { isDeepStrictEqual } from 'node:util';
import { combineServerLimits, isServerWithin } from '../../../../shared/tool-limits.ts';
import { normalizeId } from '../../../formats/names.ts';
import { OAUTH_KEYS } from '../../../protocol/readers/oauth.ts';
import { maskArguments, maskText } from '../../../secrets/masking.ts';
import { UntranslatableError, unlessUntranslatable } from '../../../tools/formats/errors.ts';
import { omit, pick } from '../../../tools/formats/keys.ts';
import { mapTexts, type Server, textsOf } from '../../../tools/formats/servers.ts';
import { fromToolFormat, type TranslatedServer } from '../../../tools/formats/translate-server.ts';
import { readServers, type ToolServer } from '../../../tools/read/servers.ts';
import type { SyncContext } from '../../context.ts';
import { isGlobalFileInWorkspace } from '../common.ts';
import type { Importable } from '../kind-syncer.ts';
import { ADDABLE, fillArgumentsFromEnv, type ServerCopies, type ServerEntry, TOOL_LISTS } from './copies.ts';
import { assertLoads, serverOf, writeToMcpJson, writtenServerOf } from './mcp-json.ts';
import { variablesOf, withoutSecrets, withReferencesOf, withSecretsMarked } from './secrets.ts';

const everyToolsServers = new WeakMap<SyncContext, { id: string; server: Server }[]>();

/** The result holds the servers of every tool that are not private, and that name no value which an editor asks for. */
function serversOfAllTools(context: SyncContext): { id: string; server: Server }[] {
  const { tools, files, scope } = context;
  const all =
    everyToolsServers.get(context) ??
    Object.values(tools).flatMap((tool) =>
      readServers(tool, files, { readText: () => null }).found.flatMap(({ name, value }) => {
        const read = unlessUntranslatable(() => fromToolFormat(tool.servers, value, scope === 'workspace'));
        return read?.prompted.size === 0 ? { id: normalizeId(name), server: read.server } : [];
      }),
    );
  everyToolsServers.set(context, all);
  return all;
}

/** A secret takes the reference that another tool has for it, and never a variable that another server uses. */
function withKnownReferences(context: SyncContext, name: string, server: Server, prompted: Set<string>): Server {
  context.secrets.reserve(context.builder.variables);
  if (!context.isAdopting) return server;
  const all = serversOfAllTools(context);
  const known = all
    .filter(({ id }) => id === normalizeId(name))
    .reduce((result, other) => withReferencesOf(other.server, result, prompted), server);
  context.secrets.reserve(all.flatMap((other) => variablesOf(other.server)));
  return known;
}

/** An edit changes only what it touched, so the entry keeps its own spelling, and the keys that the tool has no place for. */
function editOf(copies: ServerCopies, copy: TranslatedServer, entry: ServerEntry) {
  const forms = copies.homeFormsOf(serverOf(entry, copies.context));
  const [before = {}] = forms.flatMap((form) => copies.carriedBy(copy, form, entry.spelling) ?? []);
  const keyOf = ({ at: [key, inner], text }: ReturnType<typeof textsOf>[number]) =>
    JSON.stringify([key, typeof inner === 'string' && inner, text]);
  const earlierPlaces = new Map(textsOf(before).map((each) => [keyOf(each), String(each.at)]));
  const unchanged = new Map(textsOf(copy.server).map((each) => [String(each.at), earlierPlaces.get(keyOf(each))]));
  const own = writtenServerOf(entry);
  const keepsFolder = before.command && copy.server.command && !before.cwd && !copy.server.cwd;
  return {
    cleared: Object.keys(before).filter((key) => !(key in copy.server) && !TOOL_LISTS.includes(key)),
    own,
    withUnchangedFrom(source: Server, server: Server): Server {
      const texts = new Map(textsOf(source).map(({ at, text }) => [String(at), text]));
      const kept = mapTexts(server, (text, at) => texts.get(unchanged.get(String(at)) ?? '') ?? text);
      return { ...kept, ...(keepsFolder && pick(own, ['cwd'])) };
    },
  };
}

export function importableServer(
  copies: ServerCopies,
  { path, name, value, isPrivate }: ToolServer,
): Importable<ServerEntry> | undefined {
  const { context, tool } = copies;
  // This is only a switch, for a server that another file defines.
  if (isDeepStrictEqual(value, { enabled: false })) return undefined;
  const { builder, scope, resolution } = context;
  if (isGlobalFileInWorkspace(context, path))
    throw new UntranslatableError(
      'Its file lies in the open workspace, whose servers need approval before they become global.',
    );
  const copy = copies.read(value);
  const { imported, dropped, prompted, hasUnexpandedReference } = copy;
  const oauth = copy.readOAuth(OAUTH_KEYS);
  const { workspace } = resolution.config;
  const teamSwitches = copies.settings('team').switchesOf(name, scope === 'workspace' ? workspace : null);
  const userSwitches = copies.settings('user').switchesOf(name, workspace);
  // Adopt works for the team, so one person's settings must not limit what it brings in.
  const switches = context.isAdopting ? teamSwitches : userSwitches;
  const [settingsProblem] = copies.settings(context.isAdopting ? 'team' : 'user').problems;
  const server: Server = {
    ...imported,
    ...(oauth && { oauth: oauth.settings }),
    ...combineServerLimits(imported, switches),
    ...((switches.isOff || settingsProblem) && { enabled: false }),
  };
  // Dotdeck would expand such a reference from the user's variables, where the tool left it to the server.
  const fillArguments = (form: Server) => (hasUnexpandedReference ? fillArgumentsFromEnv(form) : form);
  assertLoads(name, server);
  // Another server's literal secret must not take a name that this one refers to.
  context.secrets.reserve(variablesOf(fillArguments(server)));
  const shown = withoutSecrets(name, server);
  const address = shown.url
    ? maskText(shown.url)
    : maskArguments([shown.command ?? '', ...(shown.args ?? [])]).join(' ');

  function whyNotAdopted(): string | undefined {
    if (isPrivate) return `It is private to you, in ${context.loading.shown(path)}.`;
    if (server.enabled !== false) return undefined;
    return settingsProblem
      ? `Settings that may limit it cannot be read. ${settingsProblem}`
      : `It is switched off in ${tool.name}.`;
  }

  function notesOn(spelling: string): string[] {
    const isLimitedForUser = userSwitches.isOff || !isServerWithin(server, userSwitches);
    return [
      switches.isOff && `"${spelling}" arrives disabled, since ${tool.name}'s settings switch it off.`,
      !switches.isOff &&
        settingsProblem &&
        `"${spelling}" arrives disabled, since settings that may limit it cannot be read. ${settingsProblem}`,
      context.isAdopting &&
        isLimitedForUser &&
        `Your own settings of ${tool.name} switch off or limit "${spelling}". They hold there alone, and not in .agents.`,
      /\/sse\/?(?:\?|$)/.test(server.url ?? '') &&
        `The address of "${spelling}" ends in /sse. Dotdeck needs the server's streamable HTTP address, often /mcp.`,
      isPrivate && `"${spelling}" was private to you. In .agents, all who share this workspace see it.`,
    ].filter((note) => typeof note === 'string');
  }

  return {
    summary: `${address}${isPrivate ? ' (until now private to you)' : ''}${server.enabled === false ? ' (arrives disabled)' : ''}`,
    dropped: dropped.flatMap((key) => (key === 'oauth' && oauth ? oauth.dropped : key)),
    whyNotAdopted: whyNotAdopted(),
    isSameAs(entry) {
      const own = serverOf(entry, context);
      const others = [...ADDABLE, 'enabled'];
      const connection = { ...copy, server: omit(copy.server, others), imported: {} };
      const limits = combineServerLimits(imported, teamSwitches);
      return (
        copies.homeFormsOf(omit(own, ADDABLE)).some((form) => copies.agrees(connection, form, name)) &&
        (copy.server.enabled !== false || entry.status === 'disabled') &&
        (!copy.server.startupTimeout || copy.server.startupTimeout === own.startupTimeout) &&
        isServerWithin(own, limits) &&
        (!limits.enabledTools || isServerWithin(pick(limits, ['enabledTools']), pick(own, ['enabledTools'])))
      );
    },
    write(spelling, replaced) {
      assertLoads(spelling, server);
      const edit = replaced && editOf(copies, copy, replaced);
      const changed = edit ? edit.withUnchangedFrom(withSecretsMarked(edit.own), server) : server;
      const safe = context.secrets.apply(spelling, withKnownReferences(context, name, changed, prompted));
      const written = fillArguments(edit ? edit.withUnchangedFrom(edit.own, safe) : safe);
      // An edit of a copy does not switch its entry on.
      const off: Server = replaced?.status === 'disabled' ? { enabled: false } : {};
      builder.keepAsPrivateAs(writeToMcpJson(context, spelling, { ...written, ...off }, edit?.cleared ?? []), path);
      builder.notes.push(...notesOn(spelling));
      const known = new Set([
        ...variablesOf(server).filter((each) => !prompted.has(each)),
        ...variablesOf(edit?.own ?? {}),
      ]);
      for (const variable of variablesOf(written))
        if (!known.has(variable) || context.secrets.variables.has(variable)) builder.variables.add(variable);
    },
  };
}
