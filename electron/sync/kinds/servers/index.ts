// This file decides what an export does about each server in one tool, and edits the tool's file.
import { isDeepStrictEqual } from 'node:util';
import { listOf } from '../../../../shared/count.ts';
import { DotdeckError } from '../../../../shared/errors.ts';
import { isServerWithin } from '../../../../shared/tool-limits.ts';
import { quote } from '../../../base/diagnostics.ts';
import { editJson } from '../../../formats/json-edit.ts';
import { normalizeId } from '../../../formats/names.ts';
import { editToml } from '../../../formats/toml-edit.ts';
import { isMap } from '../../../formats/values.ts';
import { maskText } from '../../../secrets/masking.ts';
import { findLiteralSecrets } from '../../../secrets/scanner.ts';
import { LostLimitError, UntranslatableError, unlessUntranslatable } from '../../../tools/formats/errors.ts';
import { omit, pick, valueAt } from '../../../tools/formats/keys.ts';
import type { Server } from '../../../tools/formats/servers.ts';
import type { TranslatedServer } from '../../../tools/formats/translate-server.ts';
import { inFile, readEach } from '../../../tools/read/files.ts';
import type { CodingTool } from '../../../tools/tool.ts';
import type { SyncContext } from '../../context.ts';
import { editsFor, type KeyEdit } from '../../edits.ts';
import { sharedSwitchTest, stillLoads } from '../../switches/outcomes.ts';
import { nativeTarget } from '../common.ts';
import type { Copy, ExportTarget, KindSyncer } from '../kind-syncer.ts';
import { assertNoLinkText } from '../link-text.ts';
import { fillArgumentsFromEnv, ServerCopies, type ServerEntry, TOOL_LISTS } from './copies.ts';
import { importableServer } from './import.ts';
import { serverOf, unexportedKeysOf } from './mcp-json.ts';
import { haveSameRecipient, namesHome, relativeProgram } from './programs.ts';
import { referenceNamer, variablesOf, withSecretsOf } from './secrets.ts';

const EDITORS = { json: editJson, toml: editToml };

/**
 * The result is `wanted`, with the file's own spelling of each text that has not changed, such as `${input:key}`.
 * `rewritten` is what an export would make of `current`.
 */
function inOwnSpelling(wanted: unknown, current: unknown, rewritten: unknown): unknown {
  if (Array.isArray(wanted) && Array.isArray(current) && Array.isArray(rewritten))
    return wanted.map((item) => (rewritten.includes(item) ? current[rewritten.indexOf(item)] : item));
  if (!isMap(wanted)) return wanted === rewritten && String(current).includes('$') ? current : wanted;
  const inner = (key: string) => inOwnSpelling(wanted[key], valueAt(current, [key]), valueAt(rewritten, [key]));
  return Object.fromEntries(Object.keys(wanted).map((key) => [key, inner(key)]));
}

/** The copy holds a `${NAME}` that neither the tool nor the server fills in. */
const hasDeadReference = (copy: TranslatedServer) =>
  copy.hasUnexpandedReference && isDeepStrictEqual(fillArgumentsFromEnv(copy.server), copy.server);

export function serverSyncer(context: SyncContext, tool: CodingTool): KindSyncer<ServerEntry> {
  const { builder, scope, base } = context;
  const { syntax, root, toolKeys = {} } = tool.servers;
  const servers = new ServerCopies(context, tool);
  const { found, failures, problems } = servers.all;
  const byId = Map.groupBy(
    found.filter(({ isPrivate }) => !isPrivate),
    ({ name }) => normalizeId(name),
  );
  const files = tool.paths.servers ?? [];
  const [newFile = files[0]] = readEach(files, (file) => (builder.readText(file) === null ? [] : [file])).found;
  const ownFiles = new Set([...files, ...(tool.paths.moreServers ?? [])].filter((file) => servers.isOwnFile(file)));
  const withReferences = referenceNamer(
    [...servers.entries.values()].map((entry) => ({ ...entry, server: serverOf(entry, context) })),
    context.lookUpReference,
  );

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

  /** The export is refused where the tool would run another program than Dotdeck does. */
  function assertFolderKept(server: Server, keepsFolder: boolean): void {
    const startsInWorkspace = scope === 'workspace' && /^\.[/\\]?$/.test(server.cwd ?? '');
    if (server.cwd && !keepsFolder && !startsInWorkspace)
      throw new LostLimitError(
        `${tool.name} has no "cwd", so it would start the server in another folder, and could run other files. Use absolute paths, and remove "cwd".`,
      );
    const program = scope === 'global' && !server.cwd && relativeProgram(server);
    if (program)
      throw new LostLimitError(
        `${tool.name} would look for ${quote(maskText(program))} in whichever repository is open, and run that one's. Give its absolute path.`,
      );
  }

  /** A limit that only this user's settings keep is not kept for the team. */
  const isLimitedBySettings = (server: Server, name: string) =>
    isServerWithin(servers.settings('team').switchesOf(name, scope === 'workspace' ? base : null), server);

  const testSwitch = sharedSwitchTest(context, tool);
  /** The result says why the tool's own switches cannot withhold the server's `disabledTools`. An export sets those. */
  function whyNoSwitches({ disabledTools = [] }: Server, name: string, path: string): string | undefined {
    for (const each of disabledTools) {
      const outcome = testSwitch({ kind: 'mcp-tool', name, tool: each, path });
      if (outcome.state === 'unreadable') throw new DotdeckError('parse_error', outcome.why);
      if (outcome.state === 'none') return outcome.why;
    }
    return undefined;
  }

  /** The loaders say whether the tool can use the file at all. */
  function linkedTarget(entry: ServerEntry, path: string, copy: TranslatedServer | undefined): ExportTarget {
    const own = serverOf(entry, context);
    const isSwitched = () => !own.enabledTools && !tool.servers.toolKeys && !whyNoSwitches(own, entry.spelling, path);
    if (copy && !isServerWithin(copy.server, own) && !isLimitedBySettings(own, entry.spelling) && !isSwitched())
      throw new UntranslatableError(
        `Its file is a link to Dotdeck's own, whose list of tools ${tool.name} does not read. Remove the link.`,
      );
    const dropped = copy && own.cwd && own.cwd !== '.' && !copy.server.cwd ? ['cwd'] : [];
    return { ...nativeTarget(path), dropped, ...verdictOn(entry, path, copy) };
  }

  function verdictOn(entry: ServerEntry, path: string, copy?: TranslatedServer): Pick<ExportTarget, 'verdict'> {
    if (!copy || !hasDeadReference(copy)) return {};
    const remedy = ownFiles.has(path) ? 'Remove the link' : 'Delete its copy';
    const reason = `${tool.name} spells variables another way, and may pass this server's on as text. ${remedy}, and export again.`;
    return { verdict: () => context.loading.verdictOn(tool, entry, path) ?? { state: 'partial', reason } };
  }

  /** The result is the first form that the tool can take. With none, the function throws why. */
  function firstWritable(forms: Server[], name: string) {
    const server = forms.find((form) => unlessUntranslatable(() => servers.write(form, name)));
    const [last = {}] = forms.slice(-1);
    if (
      !server &&
      !servers.hasHomeVariable &&
      namesHome(last) &&
      variablesOf(omit(last, ['env', 'headers'])).join() === 'HOME'
    )
      throw new UntranslatableError(
        `${tool.name} has no way to say "home", and a path of this machine does not belong in a workspace's file.`,
      );
    return { server: server ?? last, ...servers.write(server ?? last, name) };
  }

  /** A copy keeps the name that a colleague's export gave its variable, whatever that holds on this machine. */
  function listVariables(name: string, own: Server, written: Server): void {
    const values = findLiteralSecrets(own).map(({ text, start, end }) => text.slice(start, end));
    for (const variable of values.length > 0 ? variablesOf(written) : []) {
      if (variablesOf(own).includes(variable) || variable === 'HOME') continue;
      builder.variables.add(variable);
      const held = context.lookUpReference(variable);
      if (held && !values.includes(held))
        builder.notes.push(
          `${variable} holds another value on this machine, which ${tool.name} would give to ${quote(name)}. Put a variable of its own in mcp.json.`,
        );
    }
  }

  function targetOf(entry: ServerEntry): ExportTarget {
    const [copy] = byId.get(entry.id) ?? [];
    const path = copy?.path ?? newFile;
    if (!path) throw new UntranslatableError(`${tool.name} has no servers in this scope.`);
    const { translated, fingerprint, added = [] } = copy ? servers.examine(copy) : {};
    if (ownFiles.has(path)) return linkedTarget(entry, path, translated);
    assertNoLinkText(context, ...failures.keys());
    const [failure] = failures.values();
    if (failure) throw failure;

    const name = copy?.name ?? entry.spelling;
    const own = serverOf(entry, context);
    // A tool may ignore a list that stands in its file in another's spelling. An import took it, and the copy keeps it.
    const hasIdleLists = !tool.servers.toolKeys && translated && isServerWithin(translated.imported, own);
    const kept = omit(pick(translated?.server ?? {}, added), Object.keys(own));
    const forms = withReferences(entry.spelling, { ...own, ...kept }, translated?.server).flatMap((form) =>
      servers.homeFormsOf(form),
    );
    const isSame = translated && forms.some((form) => servers.agrees(translated, form, name));
    const withSecrets = forms.map((form) =>
      translated ? withSecretsOf(translated.server, translated.prompted, form) : { server: form, losesSecret: false },
    );
    const writable = () =>
      firstWritable(
        withSecrets.map(({ server }) => server),
        name,
      );
    // What the copy says already need not be something that an export could write.
    const written = isSame ? unlessUntranslatable(writable) : writable();
    const carried = written?.carried ?? translated?.server ?? {};
    const lost = written?.dropped ?? [];
    assertFolderKept(own, Boolean(carried.cwd));
    const uncarried = TOOL_LISTS.filter((key) => key in own && !(key in carried) && !isLimitedBySettings(own, name));
    const noSwitch = uncarried.includes('disabledTools') ? whyNoSwitches(own, name, path) : undefined;
    const lostLists = uncarried.filter((key) => key !== 'disabledTools' || noSwitch);
    // To switch off one tool must not cost a tool the server that it has. It gets no new one without the limit.
    const isKept = copy && !lostLists.includes('enabledTools') && !own.disabledTools?.join().includes('*');
    if (lostLists.length > 0 && !hasIdleLists && !isKept)
      throw new LostLimitError(`${tool.name} has no key for a server's list of tools, so it would offer all of them.`);
    const stillOffered = noSwitch && stillLoads(noSwitch, `offers ${listOf((own.disabledTools ?? []).map(quote))}`);

    const [onlyHere, onlyThere] = [unexportedKeysOf(entry, context), translated?.dropped ?? []];
    const onOneSide = [...onlyHere, ...onlyThere].filter((key) => onlyHere.includes(key) !== onlyThere.includes(key));
    const hasMoved = translated && !isSame && !haveSameRecipient(translated.server, carried);
    const losesSignIn = hasMoved && findLiteralSecrets(pick(Object(copy?.value), ['oauth'])).length > 0;
    const losesSecret =
      !isSame && (losesSignIn || withSecrets.find(({ server }) => server === written?.server)?.losesSecret);
    const replacesAdded =
      !isSame && added.some((key) => !isDeepStrictEqual(valueAt(translated?.server, [key]), valueAt(carried, [key])));
    const cause = hasMoved ? 'must not follow it to another address or program' : 'has no place in the new version';
    return {
      path,
      match: !copy ? 'absent' : isSame ? 'same' : 'different',
      detail: losesSecret
        ? `${tool.name} has a version with a literal secret, which ${cause}. Overwriting saves the secret, and takes it out.`
        : undefined,
      // A disabled entry must not claim a copy that it was imported from, which would then be removed.
      fingerprint: replacesAdded || losesSecret || entry.status === 'disabled' ? undefined : fingerprint,
      wanted: servers.fingerprintOf(name, omit(carried, Object.keys(kept))),
      dropped: [...lost.filter((key) => !TOOL_LISTS.includes(key)), ...lostLists, ...onOneSide, ...Object.keys(kept)],
      ...verdictOn(entry, path, translated),
      stillOffered,
      write() {
        if (!written) return;
        // Nobody knows who wrote the lists of tools in a copy that cannot be read.
        const replaceable = [...written.managed, ...(losesSignIn ? ['oauth'] : [])].filter(
          (key) => translated || !Object.values(toolKeys).includes(key),
        );
        const rewritten = translated && !hasMoved && unlessUntranslatable(() => servers.write(translated.server, name));
        const spelt = rewritten ? inOwnSpelling(written.value, copy?.value, rewritten.value) : undefined;
        const reread = spelt ? unlessUntranslatable(() => servers.read(spelt)) : undefined;
        const isFaithful = reread && !reread.hasUnexpandedReference && isDeepStrictEqual(reread.server, carried);
        edit(
          path,
          editsFor(copy?.value, [root, name], isFaithful && isMap(spelt) ? spelt : written.value, replaceable),
        );
        listVariables(name, own, written.server);
      },
    };
  }

  const copies = found
    .filter(({ path }) => !ownFiles.has(path))
    .map(
      (copy): Copy<ServerEntry> => ({
        id: normalizeId(copy.name),
        spelling: copy.name,
        path: copy.path,
        fingerprint: () => (copy.isPrivate ? undefined : servers.examine(copy).fingerprint),
        hasAdditions() {
          const { translated, added } = servers.examine(copy);
          if (!translated || translated.hasOtherKeys) return true;
          return copy.hasComments || added.length > 0 || findLiteralSecrets(translated.server).length > 0;
        },
        remove: () => edit(copy.path, [{ at: [root, copy.name] }]),
        toImportable: () => importableServer(servers, copy),
      }),
    );
  return { copies, problems, targetOf };
}
