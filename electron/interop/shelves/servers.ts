import { isDeepStrictEqual } from 'node:util';
import { readState, textOf } from '../../editing/plan/file-state.ts';
import { SecretReferences } from '../../editing/secret-references.ts';
import { DotdeckError } from '../../errors.ts';
import { isInside } from '../../protocol/confinement.ts';
import { normalizeId } from '../../protocol/entry.ts';
import { fingerprintOf } from '../../protocol/fingerprint.ts';
import { isMap } from '../../protocol/formats/field.ts';
import { variablesIn } from '../../protocol/variables.ts';
import { maskArguments, maskText } from '../../secrets/masking.ts';
import { findLiteralSecrets } from '../../secrets/scanner.ts';
import { type Server, Untranslatable, unlessUntranslatable } from '../adapter.ts';
import { assertLoads, serverOf, unknownKeysOf, writeOwnServer } from '../own-servers.ts';
import type { Ours, Site, Tool } from '../site.ts';
import { patch, valueAt } from '../syntax.ts';
import { fillArgumentsFromEnv, isSameConnection, readServer, writeServer } from '../translate-server.ts';
import { type Copy, inFile, type Offer, readEach, type Shelf, type Target } from './shelf.ts';

type Entry = Ours<'mcp-server'>;

/** People paste one tool's snippet into another's file. */
const ROOT_KEYS = ['mcpServers', 'mcp_servers', 'servers'];

interface Held {
  path: string;
  name: string;
  value: unknown;
  isPrivate: boolean;
}

export function serverShelf(site: Site, tool: Tool): Shelf<Entry> {
  const { draft, scope, resolution } = site;
  const { servers: format, places } = tool;
  const { syntax, root } = format;
  const read = (value: unknown) => readServer(format, value, scope === 'workspace');
  const write = (server: Server, name: string) => writeServer(format, server, name, scope === 'workspace');
  const fingerprint = (value: unknown) => fingerprintOf(unlessUntranslatable(() => read(value).server) ?? value);
  const edit = (file: string, change: (text: string) => string) =>
    draft.writeText(
      file,
      inFile(file, () => change(draft.readText(file) ?? '')),
    );

  // Named from this layer alone and in its order, so that every export and every check gives the same names.
  const entries = site.entries.filter((entry) => entry.kind === 'mcp-server');
  const references = new SecretReferences(entries.flatMap(({ fields }) => fields.variables));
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
    return Object.entries(map).map(([name, value]) => ({ path, name, value, isPrivate }));
  }
  const files = places.servers ?? [];
  const shared = readEach(files, (file) => heldIn(file, draft.readText(file), [root]));
  // Outside the draft, which in a workspace can reach none of the user's files.
  const { file: stateFile, at: privateAt = [] } = places.privateServers ?? {};
  const own = readEach(stateFile ? [stateFile] : [], (file) =>
    heldIn(file, textOf(readState(resolution.scan.disk.realPath(file) ?? file)), privateAt, true),
  );

  function offerOf({ path, name, value, isPrivate }: Held): Offer<Entry> {
    const { workspace, userHome } = resolution.config;
    if (scope === 'global' && workspace && !isInside(userHome, workspace) && isInside(draft.realPath(path), workspace))
      throw new Untranslatable(
        'Its file lies in the open workspace, whose servers need approval before they become global.',
      );
    const { server, dropped, prompted, hasDeadReference } = read(value);
    // Dotdeck would expand such a reference from the user's variables, where the tool left it to the server.
    const settle = (form: Server) => (hasDeadReference ? fillArgumentsFromEnv(form) : form);
    assertLoads(name, server);
    const shown = new SecretReferences().apply(name, server);
    const address = shown.url
      ? maskText(shown.url)
      : maskArguments([shown.command ?? '', ...(shown.args ?? [])]).join(' ');
    return {
      summary: isPrivate ? `${address} (until now private to you)` : address,
      dropped,
      isSameAs(entry) {
        const ours = serverOf(entry, site);
        return isSameConnection(unlessUntranslatable(() => write(ours, name).carried) ?? ours, settle(server));
      },
      write(spelling) {
        assertLoads(spelling, server);
        const safe = settle(site.secrets.apply(spelling, server));
        writeOwnServer(site, spelling, safe);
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

  function targetOf(entry: Entry): Target {
    const [failure] = shared.failures.values();
    if (failure) throw failure;
    const held = shared.found.find(({ name }) => normalizeId(name) === entry.id);
    const path = held?.path ?? files.find((file) => draft.readText(file) !== null) ?? files[0];
    if (!path) throw new Untranslatable(`${tool.name} has no servers in this scope.`);

    const asWritten = serverOf(entry, site);
    const theirs = held && unlessUntranslatable(() => read(held.value));
    const agreesWith = (server: Server) => {
      const needed = format.neededKey?.(server);
      const works = !theirs?.hasDeadReference && (!needed || valueAt(held?.value, [needed]));
      return (
        works &&
        isDeepStrictEqual(
          theirs?.server,
          unlessUntranslatable(() => write(server, entry.spelling).carried),
        )
      );
    };
    if (draft.realPath(path) === entry.realPath) {
      if (theirs && agreesWith(asWritten)) return { path, match: 'native', dropped: [], write: () => '' };
      throw new Untranslatable(
        "Its file is a link to Dotdeck's own, which spells this server another way. Remove the link.",
      );
    }
    // A literal secret is never copied into one more file.
    const server = theirs && agreesWith(asWritten) ? asWritten : references.apply(entry.spelling, asWritten);
    const { value, dropped, managed } = write(server, entry.spelling);
    const [onlyHere, onlyThere] = [unknownKeysOf(entry, site), theirs?.dropped ?? []];
    const onOneSide = [...onlyHere, ...onlyThere].filter((key) => onlyHere.includes(key) !== onlyThere.includes(key));
    const match = !held ? 'absent' : theirs && agreesWith(server) ? 'same' : 'different';
    const hasSecret = match === 'different' && theirs && findLiteralSecrets(theirs.server).length > 0;
    return {
      path,
      match,
      detail: hasSecret
        ? `${tool.name} has a version with a literal secret, which an export replaces with a reference.`
        : undefined,
      found: held && fingerprint(held.value),
      dropped: [...dropped, ...onOneSide],
      write() {
        edit(path, (text) =>
          held
            ? patch(syntax, text, [root, held.name], value, managed)
            : syntax.set(text, [root, entry.spelling], value),
        );
        listVariables(server, references);
        return fingerprint(value);
      },
    };
  }

  const copies = [...shared.found, ...own.found].map(
    (held): Copy<Entry> => ({
      id: normalizeId(held.name),
      spelling: held.name,
      path: held.path,
      fingerprint: () => (held.isPrivate ? '' : fingerprint(held.value)),
      remove: () => edit(held.path, (text) => syntax.remove(text, [root, held.name])),
      offer: () => offerOf(held),
    }),
  );
  return { copies, problems: [...shared.problems, ...own.problems, ...misplaced], targetOf };
}
