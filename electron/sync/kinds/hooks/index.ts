import path from 'node:path';
import type { HookHandler } from '../../../../shared/manifest.ts';
import { unique } from '../../../base/collections.ts';
import { normalizeId } from '../../../formats/names.ts';
import { relativeWithSlashes } from '../../../fs/paths.ts';
import { startOf } from '../../../inspection/options.ts';
import { fingerprintOf } from '../../../protocol/fingerprint.ts';
import { maskText } from '../../../secrets/masking.ts';
import { LostLimitError, UntranslatableError, unlessUntranslatable } from '../../../tools/formats/errors.ts';
import type { HookPlace } from '../../../tools/formats/hook-commands.ts';
import { CLAUDE_HOOKS, CURSOR_IMPORTS, HOOK_FORMATS, type HookFormat } from '../../../tools/formats/hook-formats.ts';
import { formatFor, fromToolHandler, toToolHandlers } from '../../../tools/formats/translate-hook.ts';
import { ifReadable } from '../../../tools/read/files.ts';
import { readHookFiles } from '../../../tools/read/hooks.ts';
import type { CodingTool } from '../../../tools/tool.ts';
import type { SyncContext } from '../../context.ts';
import type { SyncedEntry } from '../../entries.ts';
import { findDifference } from '../../team-settings.ts';
import { isGlobalFileInWorkspace, leadsIntoAgents, nativeTarget, unsupportedKind } from '../common.ts';
import type { Copy, ExportTarget, Importable, KindSyncer } from '../kind-syncer.ts';
import { type Addition, editHookFile } from './edits.ts';
import { type Found, type Group, groupHandlers, type Part, partOf, piecesOf, recordedMarksOf } from './groups.ts';
import { takeBack, writeToHooksJson } from './hooks-json.ts';
import { actionOf, hasSecret, markOf, marksIn, pairEdits, runOf, toFingerprint } from './marks.ts';
import { hookVerdicts, switchedOffBy } from './verdicts.ts';

type Entry = SyncedEntry<'hook'>;

const HOLDS_SECRET = 'it holds a literal secret, which Dotdeck copies nowhere; use a variable';

const marksOf = (items: readonly { mark: string }[]) => new Set(items.map(({ mark }) => mark));
const onePerMark = <T extends { mark: string }>(items: readonly T[]) => [
  ...new Map(items.map((item) => [item.mark, item])).values(),
];

/** The result is a clause that says why an export never changes or removes this handler. */
function whyFixed(found: Found): string | undefined {
  if (hasSecret(found.handler)) return 'it holds a literal secret that may have no other copy; use a variable there';
  return found.path.endsWith('.toml')
    ? 'Dotdeck only reads the hooks in config.toml; move it to hooks.json'
    : undefined;
}

function placeOf({ scope, loadOptions }: SyncContext, tool: CodingTool): HookPlace {
  const inRepository = () => {
    const { root, start } = startOf(loadOptions);
    return relativeWithSlashes(root, start.cwd);
  };
  const isGlobal = scope === 'global';
  return { tool: tool.id, isGlobal, subfolder: isGlobal || tool.id !== 'codex' ? '' : inRepository() };
}

/** The returned function tells whether the tool gets a handler from Claude Code's settings, now or after this export. */
function sharingOf(
  context: SyncContext,
  tool: CodingTool,
  format: HookFormat,
): (handler: HookHandler, id: string) => boolean {
  const { builder, scope, tools } = context;
  const claude = tools['claude-code'];
  const place = placeOf(context, claude);
  const [own = '', claudes = ''] = [tool.paths.hooks?.[0], claude.paths.hooks?.[0]];
  const isLinked = tool !== claude && ifReadable(() => builder.isSameFile(own, claudes));
  // Copilot reads a repository's settings for Claude Code, and not the user's.
  const readsThem = isLinked || tool.id === 'cursor' || (tool.id === 'vscode' && scope === 'workspace');
  let present: Set<string> | undefined;
  return (handler, id) => {
    const isAccepted = findDifference(context.settings, claude.id, { kind: 'hook', id });
    const { event, type } = handler;
    const isTaken = tool.id === 'cursor' ? CURSOR_IMPORTS.includes(event) : format.events.has(event);
    if (!readsThem || !isTaken || !format.types.includes(type)) return false;
    const isExported = context.team.includes(claude.id) && !isAccepted && !hasSecret(handler);
    if (isExported && unlessUntranslatable(() => toToolHandlers(CLAUDE_HOOKS, place, handler))) return true;
    present ??= new Set(
      readHookFiles(claude, context.files).found.flatMap(({ handlers, isPrivate }) =>
        isPrivate ? [] : handlers.map((each) => runOf(fromToolHandler(CLAUDE_HOOKS, place, each).handler)),
      ),
    );
    return present.has(runOf(handler));
  };
}

export function hookSyncer(context: SyncContext, tool: CodingTool): KindSyncer<Entry> {
  const format = HOOK_FORMATS[tool.id];
  const [newFile] = tool.paths.hooks ?? [];
  if (format && newFile) return syncerFor(context, tool, format, newFile);
  const why =
    tool.id === 'opencode'
      ? 'OpenCode has no file of hooks, only plugins in JavaScript.'
      : `${tool.name} has no hooks here.`;
  return unsupportedKind(why);
}

function syncerFor(context: SyncContext, tool: CodingTool, format: HookFormat, newFile: string): KindSyncer<Entry> {
  const { builder, records } = context;
  const read = readHookFiles(tool, context.files);
  const entries = context.entries.filter((entry) => entry.kind === 'hook');
  const place = placeOf(context, tool);
  const linked = read.found.filter((file) => leadsIntoAgents(context, file.path));
  const files = read.found.filter((file) => !linked.includes(file));
  const groups = groupHandlers({
    ...{ format, place, files, entries },
    records: files.flatMap((file) => records.inFile('hook', file.path).map((each) => ({ ...each, path: file.path }))),
  });
  const isShared = sharingOf(context, tool, format);
  const verdictOn = hookVerdicts(context, tool);
  const entryMarks = marksOf(piecesOf([...groups.values()].flatMap(({ parts }) => parts)));

  /** The tool gets the `shared` parts from Claude Code's settings, and needs the `own` ones in a file of its own. */
  function divide({ id, parts, found }: Group) {
    const present = marksOf(found);
    const shared = parts.filter(({ source }) => isShared(source, id));
    const canBeWritten = ({ source, pieces }: Part) =>
      pieces.length > 0 && (pieces.every(({ mark }) => present.has(mark)) || !hasSecret(source));
    const rest = parts.filter((part) => !shared.includes(part));
    return { shared, own: rest.filter(canBeWritten), refused: rest.filter((part) => !canBeWritten(part)) };
  }

  function pathOf({ records, found }: Group): string {
    return records[0]?.path ?? found[0]?.path ?? newFile;
  }

  /** An entry may have gained a handler that the tool had already, for another hook. That is no edit of this copy. */
  function fingerprintOfCopy(group: Group): string | undefined {
    const { found, parts, records } = group;
    if (found.length === 0 || found.some((each) => each.isPrivate || whyFixed(each))) return undefined;
    const [present, wanted] = [marksOf(found), marksOf(piecesOf(parts))];
    const fits = (marks: string[]) =>
      marks.length > 0 &&
      marks.every((mark) => present.has(mark)) &&
      [...present].every((mark) => marks.includes(mark) || wanted.has(mark));
    return records.find(({ fingerprint }) => fits(marksIn(fingerprint)))?.fingerprint ?? toFingerprint(present);
  }

  /** Each handler leads to the groups that have given it up. */
  const released = new Map<Found, Set<Group>>();
  const additions = new Map<string, Addition & { path: string }>();

  function flush(): void {
    const needs = [...groups.values()].flatMap((group) => {
      if (group.entry?.status !== 'effective') return [];
      const marks = new Set([...marksOf(piecesOf(divide(group).own)), ...recordedMarksOf(group)]);
      return group.found.filter((found) => marks.has(found.mark) && !released.get(found)?.has(group));
    });
    const needed = new Set(needs);
    const removed = [...released.keys()].filter((found) => !needed.has(found));
    const added = [...additions.values()];
    for (const file of unique([...removed, ...added].map((each) => each.path))) {
      const isHere = (each: { path: string }) => each.path === file;
      editHookFile(context, format, file, { removed: removed.filter(isHere), added: added.filter(isHere) });
    }
  }

  /** A handler goes only when no other hook needs it, which is known once all have been compared. */
  function release(group: Group, handlers: readonly Found[]): void {
    for (const found of handlers) {
      const why = whyFixed(found);
      if (why) builder.notes.push(`${tool.name}: a handler of "${group.id}" stays in ${found.path}, since ${why}.`);
      else released.set(found, (released.get(found) ?? new Set()).add(group));
    }
    context.pendingEdits.set(`${tool.id}:hooks`, flush);
  }

  /** The result says what the tool would lose if it got this handler from Claude Code's settings instead. */
  function lossByMoving({ handler }: Found): string | undefined {
    if (tool.id === 'vscode')
      return "Copilot would then run it from Claude Code's settings, which its cloud agent and, by default, VS Code's Local agent do not read.";
    const own = Object.keys(handler.extra ?? {}).find((key) => !CLAUDE_HOOKS.keys.includes(key));
    return own && `${tool.name} would then run it from Claude Code's settings, which have no "${own}".`;
  }

  function whyNotAdopted(found: Found, { id }: Group): string | undefined {
    if (found.isPrivate) return `${path.basename(found.path)} is private to you.`;
    const off = switchedOffBy([files.find((file) => file.path === found.path)?.data], found);
    if (off) return `"${off}" switches it off there, and it would run in other tools.`;
    return isShared(found.handler, id) ? lossByMoving(found) : undefined;
  }

  /** An import must give back what it took, or the next export would change the tool's own hook. */
  function assertImportable(found: Found): void {
    const { pieces, refusal } = partOf(format, place, found.handler);
    const why =
      (isGlobalFileInWorkspace(context, found.path) &&
        'its file lies in the open workspace, whose hooks need approval') ||
      (hasSecret(found.handler) && HOLDS_SECRET) ||
      (found.fault ?? refusal) ||
      (toFingerprint(marksOf(pieces)) !== markOf(found.handler) && 'Dotdeck could not write it back as it is');
    if (why) throw new UntranslatableError(`Its ${found.event} handler stays where it is: ${why}.`);
  }

  function importableOf(group: Group): Importable<Entry> | undefined {
    const { entry, found, parts } = group;
    const [present, recorded] = [marksOf(found), recordedMarksOf(group)];
    const added = onePerMark(found).filter(({ mark }) => !entryMarks.has(mark));
    const { own } = divide(group);
    const isDeleted = piecesOf(own).some(({ mark }) => recorded.has(mark) && !present.has(mark));
    if (added.length === 0 && !isDeleted) return undefined;
    for (const each of added) assertImportable(each);
    const shown = added.length > 0 ? added : found;
    const events = unique(shown.map(({ handler }) => handler.event)).join(', ');
    const actions = unique(shown.map(({ handler }) => maskText(actionOf(handler)).replace(/\s+/g, ' ')));
    const isPrivate = found.some((each) => each.isPrivate);
    return {
      summary: `${events}: ${actions.join('; ').slice(0, 200)}${isPrivate ? ' (until now private to you)' : ''}`,
      dropped: unique(added.flatMap(({ dropped }) => dropped)),
      whyNotAdopted: added.map((each) => whyNotAdopted(each, group)).find(Boolean),
      isSameAs: () => false,
      write(spelling, replaced) {
        const handlers =
          replaced && parts.length > 0 ? takeBack(group, added, new Set(own)) : added.map(({ handler }) => handler);
        if (handlers.length === 0) throw new UntranslatableError(`It only lacks a handler that "${entry?.id}" has.`);
        const file = writeToHooksJson(context, spelling, handlers, replaced);
        for (const from of unique(found.map((each) => each.path))) builder.keepAsPrivateAs(file, from);
        if (isPrivate)
          builder.notes.push(`"${spelling}" was private to you. In .agents, all who share this workspace see it.`);
        // The copy gives way once Claude Code has the hook, so that the tool does not run it twice.
        const fingerprint = added.some(({ handler }) => isShared(handler, group.id)) && fingerprintOfCopy(group);
        if (fingerprint) records.record({ kind: 'hook', id: normalizeId(spelling), path: pathOf(group) }, fingerprint);
      },
    };
  }

  function copyOf(group: Group): Copy<Entry> {
    const { id, entry, found } = group;
    return {
      id,
      spelling: entry?.spelling ?? id,
      path: pathOf(group),
      fingerprint: () => fingerprintOfCopy(group),
      hasAdditions: () => found.some(({ hasOwnLabel }) => hasOwnLabel),
      remove: () => release(group, found),
      toImportable: () => importableOf(group),
    };
  }

  function linkedTarget(entry: Entry): ExportTarget | undefined {
    const link = linked.find((file) => builder.realPath(file.path) === entry.realPath) ?? linked[0];
    if (!link) return undefined;
    // The tool finds only the group `hooks`, and only these tools spell events and tools as `.agents` does.
    if (entry.spelling === 'hooks' && ['claude-code', 'codex', 'vscode'].includes(tool.id)) {
      const exported = { file: link.path, handlers: link.handlers, settings: [link.data], isShared: false };
      return { ...nativeTarget(link.path), verdict: () => verdictOn(exported) };
    }
    if (link.path !== newFile) return undefined;
    throw new UntranslatableError(`${link.path} is a link into .agents, where ${tool.name} does not find this hook.`);
  }

  /** A handler that is rewritten keeps the spelling of its event, on which the fields that it is sent may depend. */
  function add(group: Group, own: Part[], surplus: Found[], file: string): void {
    const present = marksOf(group.found);
    const missing = onePerMark(piecesOf(own)).filter(({ mark }) => !present.has(mark));
    const earlier = pairEdits(missing, surplus);
    for (const piece of missing) {
      const replaced = earlier.get(piece);
      const [respelt] = partOf(formatFor(format, place, replaced?.event), place, piece.handler).pieces;
      const isRespelt = respelt?.mark === piece.mark && respelt.written.event !== piece.written.event;
      const written = isRespelt ? respelt.written : piece.written;
      if (!additions.has(piece.mark)) additions.set(piece.mark, { written, replaced, path: replaced?.path ?? file });
    }
  }

  function targetOf(entry: Entry): ExportTarget {
    const failure = [...read.failures].find(([file]) => !tool.paths.privateHooks?.includes(file))?.[1];
    if (failure) throw failure;
    const native = linkedTarget(entry);
    if (native) return native;
    const group = groups.get(entry.id) ?? { id: entry.id, parts: [], records: [], found: [] };
    const { found } = group;
    const { shared, own, refused } = divide(group);
    const whyRefused = refused.map(({ source, refusal }) => `${source.event} (${refusal ?? HOLDS_SECRET})`);
    if (own.length + shared.length === 0) {
      // The events are not named, so that one note can serve many hooks.
      const reasons = unique(refused.map(({ refusal }) => refusal ?? HOLDS_SECRET));
      throw new LostLimitError(`No handler can be carried: ${reasons.join('; ')}.`);
    }

    const [present, wanted, viaClaude] = [marksOf(found), marksOf(piecesOf(own)), marksOf(piecesOf(shared))];
    const isRecorded = group.records.length > 0;
    const surplus = found.filter(({ mark }) => !wanted.has(mark));
    const doubled = surplus.filter(({ mark }) => viaClaude.has(mark));
    const isComplete = [...wanted].every((mark) => present.has(mark));
    // A second copy that Dotdeck did not write stays, until adopt claims it.
    const staying = isRecorded ? [] : doubled;
    const going = surplus.filter((each) => !staying.includes(each));
    const fixed = going.map(whyFixed).find(Boolean);
    if (fixed) throw new UntranslatableError(`${tool.name} has another version, which stays: ${fixed}.`);

    const current = fingerprintOfCopy(group);
    const isAsExported = group.records.some(({ fingerprint }) => fingerprint === current);
    let match: ExportTarget['match'] = 'different';
    if (wanted.size === 0 && (found.length === 0 || isAsExported)) match = 'elsewhere';
    else if (going.length === 0 && isComplete) match = 'same';
    else if (going.length === 0 && (found.length === 0 || !isRecorded)) match = 'absent';
    const canMove = context.isAdopting && !staying.some(lossByMoving);
    const [claudeFile = newFile] = context.tools['claude-code'].paths.hooks ?? [];
    const ownFile = match !== 'same' && pathOf(group).endsWith('.toml') ? newFile : pathOf(group);
    const file = match === 'elsewhere' ? claudeFile : ownFile;
    const isOwnMatch = match === 'same' && current !== undefined;
    return {
      path: file,
      match,
      fingerprint: staying.length > 0 && !canMove ? undefined : isOwnMatch ? toFingerprint(present) : current,
      wanted: wanted.size > 0 ? toFingerprint(wanted) : fingerprintOf([...viaClaude].sort()).slice(0, 12),
      dropped: unique([...whyRefused, ...own.flatMap(({ dropped }) => dropped), ...shared.flatMap(lossesOfShared)]),
      detail:
        staying.length > 0 && match === 'same'
          ? `${tool.name} has it in a file of its own and also reads Claude Code's, so it may run it twice.`
          : undefined,
      verdict: () =>
        verdictOn({
          file,
          handlers: piecesOf([...own, ...shared]).map(({ written }) => written),
          settings: files
            .filter((each) => each.path === file || /settings/.test(path.basename(each.path)))
            .map(({ data }) => data),
          isShared: shared.length > 0,
        }),
      write() {
        release(group, going);
        add(group, own, going, ownFile);
      },
    };
  }

  /** Nothing is translated on this way, and nothing can be kept from the tool. */
  function lossesOfShared({ source, refusal, dropped }: Part): string[] {
    if (refusal)
      return [`the limits of ${source.event} (${tool.name} reads it in Claude Code's settings, but ${refusal})`];
    const ownKeys = Object.keys(source.extra ?? {}).filter((key) => format.keys.includes(key));
    return [...dropped, ...ownKeys.filter((key) => !CLAUDE_HOOKS.keys.includes(key))];
  }

  const copies = [...groups.values()].filter(({ found }) => found.length > 0).map(copyOf);
  return { copies, problems: read.problems, targetOf };
}
