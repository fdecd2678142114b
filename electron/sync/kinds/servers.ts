import { isDeepStrictEqual } from 'node:util';
import { combineServerLimits, isServerWithin } from '../../../shared/tool-limits.ts';
import { quote } from '../../base/diagnostics.ts';
import { SecretReferences } from '../../editing/secret-references.ts';
import { editJson } from '../../formats/json-edit.ts';
import { normalizeId } from '../../formats/names.ts';
import { editToml } from '../../formats/toml-edit.ts';
import { VARIABLE_REFERENCE, variablesIn } from '../../formats/variables.ts';
import { isInside } from '../../fs/confinement.ts';
import { fingerprintOf } from '../../protocol/fingerprint.ts';
import { OAUTH_KEYS } from '../../protocol/readers/oauth.ts';
import { maskArguments, maskText } from '../../secrets/masking.ts';
import { findLiteralSecrets } from '../../secrets/scanner.ts';
import { LostLimitError, UntranslatableError, unlessUntranslatable } from '../../tools/formats/errors.ts';
import { compact, omit, pick, valueAt } from '../../tools/formats/keys.ts';
import { mapTexts, type Server } from '../../tools/formats/servers.ts';
import { fromToolFormat, toToolFormat } from '../../tools/formats/translate-server.ts';
import { inFile, readEach } from '../../tools/read/files.ts';
import { readServers, type ToolServer } from '../../tools/read/servers.ts';
import type { CodingTool } from '../../tools/tool.ts';
import type { SyncContext } from '../context.ts';
import { editsFor, type KeyEdit } from '../edits.ts';
import type { SyncedEntry } from '../entries.ts';
import { recordedKeys } from '../export-records.ts';
import type { Copy, ExportTarget, Importable, KindSyncer } from './kind-syncer.ts';
import { assertLoads, serverOf, unexportedKeysOf, writeToMcpJson } from './mcp-json.ts';

type Entry = SyncedEntry<'mcp-server'>;

const TOOL_LISTS = ['enabledTools', 'disabledTools'];
/** A user may have added these keys to a copy, and an export leaves them alone unless it has a value of its own. */
const ADDABLE = [...TOOL_LISTS, 'startupTimeout'];

const EDITORS = { json: editJson, toml: editToml };

const INTERPRETER =
  /^(?:node|nodejs|tsx|ts-node|npx|bunx?|deno|python[\d.]*|py|uv|ruby|php|perl|java|dotnet|go|(?:ba|z)?sh|pwsh)(?:\.exe|\.cmd)?$/i;
const SCRIPT = /\.(?:[cm]?[jt]s|py|rb|php|pl|jar|dll|go|sh|ps1)$/i;
const NAMES_FOLDER = /^(?:--(?:directory|cwd|prefix)(?:=|$)|-C$)/;

/** The result is a program or script that the server's command line finds from whatever folder it is started in. */
function relativeProgram({ command = '', args = [] }: Server): string | undefined {
  const isRelative = (text: string) => !/^(?:[/\\~$@-]|[A-Za-z][\w+.-]*:)|\s/.test(text);
  if (isRelative(command) && /[/\\]/.test(command)) return command;
  const runsScripts = INTERPRETER.test(command.replace(/^.*[/\\]/, '')) && !args.some((arg) => NAMES_FOLDER.test(arg));
  const script = runsScripts ? args.find((arg) => SCRIPT.test(arg)) : undefined;
  return script && isRelative(script) ? script : undefined;
}

/** A program such as `mcp-remote` fills in a `${NAME}` that reaches it from its own `env`, and so does this. */
function fillArgumentsFromEnv(server: Server): Server {
  const env = new Map(Object.entries(server.env ?? {}));
  const args = server.args?.map((arg) =>
    arg.replace(VARIABLE_REFERENCE, (whole, name: string) => env.get(name) ?? whole),
  );
  return compact({ ...server, args });
}

/** The two may differ in `enabled`, and in literal secrets in `copied` where `own` has references. */
function isSameConnection(own: Server, copied: Server): boolean {
  const hasSecrets = findLiteralSecrets(copied).length > 0;
  const outline = (server: Server) =>
    mapTexts({ ...server, enabled: undefined }, (text) => (hasSecrets ? text.replace(VARIABLE_REFERENCE, '$') : text));
  return [copied, new SecretReferences().apply('', copied)].some((form) =>
    isDeepStrictEqual(outline(own), outline(form)),
  );
}

export function serverSyncer(context: SyncContext, tool: CodingTool): KindSyncer<Entry> {
  const { builder, scope, resolution } = context;
  const { servers: format } = tool;
  const { syntax, root } = format;
  const read = (value: unknown) => fromToolFormat(format, value, scope === 'workspace');
  const write = (server: Server, name: string) => toToolFormat(format, server, name, scope === 'workspace');

  const queues = new Map<string, KeyEdit[]>();
  function edit(file: string, edits: KeyEdit[]): void {
    const queue = queues.get(file) ?? [];
    queue.push(...edits);
    queues.set(file, queue);
    const flush = () =>
      builder.writeText(
        file,
        inFile(file, () => EDITORS[syntax](builder.readText(file) ?? '', queue)),
      );
    context.pendingEdits.set(`${tool.id}:${file}`, flush);
  }

  // References are named from this layer alone and in its order, so that they differ only where a variable holds another value.
  const lookUp = context.lookUpReference;
  const entries = context.entries.filter((entry) => entry.kind === 'mcp-server');
  const references = new SecretReferences(
    entries.flatMap(({ fields }) => fields.variables),
    lookUp,
  );
  for (const { spelling, fields } of entries) references.rewrites(spelling, fields);
  const listVariables = (server: Server, { variables }: SecretReferences) => {
    for (const name of variablesIn([JSON.stringify(server)])) if (variables.has(name)) builder.variables.add(name);
  };

  const toolServers = readServers(tool, context.files, context.userFiles);
  const switchesOf = (name: string) => toolServers.switchesOf(name, resolution.config.workspace);
  const byId = Map.groupBy(
    toolServers.found.filter(({ isPrivate }) => !isPrivate),
    ({ name }) => normalizeId(name),
  );
  const files = tool.paths.servers ?? [];
  const [newFile = files[0]] = readEach(files, (file) => (builder.readText(file) === null ? [] : [file])).found;

  /** The result is the copy in Dotdeck's form, the fingerprint of the part that an export wrote, and the added keys. */
  function examine({ path, name, value }: ToolServer) {
    const translated = unlessUntranslatable(() => read(value));
    if (!translated) return { translated, fingerprint: fingerprintOf(value), added: [] };
    const present = ADDABLE.filter((key) => key in translated.server);
    const besides = (keys: string[]) => present.filter((key) => !keys.includes(key));
    const fingerprintWith = (keys: string[]) => fingerprintOf(omit(translated.server, besides(keys)));
    const location = { kind: 'mcp-server', id: normalizeId(name), path };
    const written = recordedKeys(present, (keys) => context.records.matches(location, fingerprintWith(keys)));
    return { translated, fingerprint: fingerprintWith(written ?? present), added: besides(written ?? []) };
  }

  function importableOf({ path, name, value, isPrivate }: ToolServer): Importable<Entry> {
    const { workspace, userHome } = resolution.config;
    if (
      scope === 'global' &&
      workspace &&
      !isInside(userHome, workspace) &&
      isInside(builder.realPath(path), workspace)
    )
      throw new UntranslatableError(
        'Its file lies in the open workspace, whose servers need approval before they become global.',
      );
    const { server: asRead, imported, readOAuth, dropped, prompted, hasUnexpandedReference } = read(value);
    const oauth = readOAuth(OAUTH_KEYS);
    const switches = switchesOf(name);
    const [settingsProblem] = toolServers.settingsProblems;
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
    context.secrets.reserve(variablesIn([JSON.stringify(fillArguments(server))]));
    const shown = new SecretReferences().apply(name, server);
    const address = shown.url
      ? maskText(shown.url)
      : maskArguments([shown.command ?? '', ...(shown.args ?? [])]).join(' ');
    return {
      summary: `${address}${isPrivate ? ' (until now private to you)' : ''}${server.enabled === false ? ' (arrives disabled)' : ''}`,
      dropped: dropped.flatMap((key) => (key === 'oauth' && oauth ? oauth.dropped : key)),
      isSameAs(entry) {
        const own = serverOf(entry, context);
        const connection = omit(own, ADDABLE);
        const carried = unlessUntranslatable(() => write(connection, name).carried) ?? connection;
        return (
          isSameConnection(carried, fillArguments(omit(asRead, ADDABLE))) &&
          (!asRead.startupTimeout || asRead.startupTimeout === own.startupTimeout) &&
          isServerWithin(own, server) &&
          (!server.enabledTools || isServerWithin(pick(server, ['enabledTools']), pick(own, ['enabledTools'])))
        );
      },
      write(spelling) {
        assertLoads(spelling, server);
        const safe = fillArguments(context.secrets.apply(spelling, server));
        builder.keepAsPrivateAs(writeToMcpJson(context, spelling, safe), path);
        if (switches.isOff)
          builder.notes.push(`"${spelling}" arrives disabled, since ${tool.name}'s settings switch it off.`);
        else if (settingsProblem)
          builder.notes.push(
            `"${spelling}" arrives disabled, since settings that may limit it cannot be read. ${settingsProblem}`,
          );
        listVariables(safe, context.secrets);
        for (const variable of prompted) builder.variables.add(variable);
        if (/\/sse\/?(?:\?|$)/.test(server.url ?? ''))
          builder.notes.push(
            `The address of "${spelling}" ends in /sse. Dotdeck needs the server's streamable HTTP address, often /mcp.`,
          );
        if (isPrivate)
          builder.notes.push(`"${spelling}" was private to you. In .agents, all who share this workspace see it.`);
      },
    };
  }

  /** The export is refused where the tool would run another program, or offer more tools, than Dotdeck does. */
  function assertLimitsKept(server: Server, dropped: string[], name: string): void {
    const startsInWorkspace = scope === 'workspace' && /^\.[/\\]?$/.test(server.cwd ?? '');
    if (dropped.includes('cwd') && !startsInWorkspace)
      throw new LostLimitError(
        `${tool.name} has no "cwd", so it would start the server in another folder, and could run other files. Use absolute paths, and remove "cwd".`,
      );
    const program = scope === 'global' && !server.cwd && relativeProgram(server);
    if (program)
      throw new LostLimitError(
        `${tool.name} would look for ${quote(maskText(program))} in whichever repository is open, and run that one's. Give its absolute path.`,
      );
    if (dropped.some((key) => TOOL_LISTS.includes(key)) && !isServerWithin(switchesOf(name), server))
      throw new LostLimitError(`${tool.name} has no key for a server's list of tools, so it would offer all of them.`);
  }

  /** Each form has references for the server's secrets. A second has the copy's names, where those are right here too. */
  function withReferences(spelling: string, server: Server, copied: Server | undefined): Server[] {
    const fresh = references.apply(spelling, server);
    const [used, freshNames] = [copied ?? {}, fresh].map((form) => variablesIn([JSON.stringify(form)]));
    // Another machine may have had to qualify a name that is free on this one.
    const isAvoided = (name: string) => Object.hasOwn(server.env ?? {}, name) && !used?.includes(name);
    const copyNames = new SecretReferences([], (name) => (isAvoided(name) ? '\0' : lookUp(name)));
    const other = copyNames.apply(spelling, server);
    const belongsToAnother = (name: string) => references.variables.has(name) && !freshNames?.includes(name);
    return [...copyNames.variables].some(belongsToAnother) ? [fresh] : [fresh, other];
  }

  function targetOf(entry: Entry): ExportTarget {
    const [failure] = toolServers.failures.values();
    if (failure) throw failure;
    const [copy] = byId.get(entry.id) ?? [];
    const path = copy?.path ?? newFile;
    if (!path) throw new UntranslatableError(`${tool.name} has no servers in this scope.`);

    const { translated, fingerprint, added = [] } = copy ? examine(copy) : {};
    const own = serverOf(entry, context);
    const kept = omit(pick(translated?.server ?? {}, added), Object.keys(own));
    const asWritten: Server = { ...own, ...kept };
    const agreesWith = (server: Server) => {
      const needed = format.requiredKey?.(server);
      if (!translated || translated.hasUnexpandedReference || (needed && !valueAt(copy?.value, [needed]))) return false;
      const carried = unlessUntranslatable(() => write(server, entry.spelling).carried);
      // An import spells out the time that the tool gives a start by itself.
      return [translated.server, { ...translated.server, ...pick(translated.imported, ['startupTimeout']) }].some(
        (form) => isDeepStrictEqual(form, carried),
      );
    };
    if (builder.realPath(path) === entry.realPath) {
      if (!agreesWith(asWritten))
        throw new UntranslatableError(
          "Its file is a link to Dotdeck's own, which spells this server another way. Remove the link.",
        );
      return { path, match: 'native', dropped: write(asWritten, entry.spelling).dropped, wanted: '', write() {} };
    }
    // A literal secret is never copied into one more file.
    const [fresh = asWritten, ...others] = withReferences(entry.spelling, asWritten, translated?.server);
    const agreed = [asWritten, fresh, ...others].find(agreesWith);
    const server = agreed ?? fresh;
    const { value, carried, dropped, managed } = write(server, entry.spelling);
    assertLimitsKept(server, dropped, copy?.name ?? entry.spelling);

    const [onlyHere, onlyThere] = [unexportedKeysOf(entry, context), translated?.dropped ?? []];
    const onOneSide = [...onlyHere, ...onlyThere].filter((key) => onlyHere.includes(key) !== onlyThere.includes(key));
    const match = !copy ? 'absent' : agreed ? 'same' : 'different';
    const hasSecret = match === 'different' && translated && findLiteralSecrets(translated.server).length > 0;
    const replacesAdded = added.some(
      (key) => !isDeepStrictEqual(valueAt(translated?.server, [key]), valueAt(carried, [key])),
    );
    return {
      path,
      match,
      detail: hasSecret
        ? `${tool.name} has a version with a literal secret, which an export replaces with a reference.`
        : undefined,
      fingerprint: replacesAdded ? undefined : fingerprint,
      wanted: fingerprintOf(omit(carried, Object.keys(kept))),
      dropped: [...dropped.filter((key) => !TOOL_LISTS.includes(key)), ...onOneSide, ...Object.keys(kept)],
      write() {
        // Nobody knows who wrote the lists of tools in a copy that cannot be read.
        const replaceable = [...managed].filter(
          (key) => translated || !Object.values(format.toolKeys ?? {}).includes(key),
        );
        edit(path, editsFor(copy?.value, [root, copy?.name ?? entry.spelling], value, replaceable));
        listVariables(server, references);
      },
    };
  }

  const copies = toolServers.found.map(
    (copy): Copy<Entry> => ({
      id: normalizeId(copy.name),
      spelling: copy.name,
      path: copy.path,
      fingerprint: () => (copy.isPrivate ? undefined : examine(copy).fingerprint),
      hasAdditions() {
        const { translated, added } = examine(copy);
        return copy.hasComments || added.length > 0 || Boolean(translated?.hasOtherKeys);
      },
      remove: () => edit(copy.path, [{ at: [root, copy.name] }]),
      toImportable: () => importableOf(copy),
    }),
  );
  return { copies, problems: toolServers.problems, targetOf };
}
