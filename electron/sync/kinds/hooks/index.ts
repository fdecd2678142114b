// This file decides what an export does about each hook in one tool.
import path from 'node:path';
import { unique } from '../../../base/collections.ts';
import { fingerprintOf } from '../../../protocol/fingerprint.ts';
import { LostLimitError, UntranslatableError } from '../../../tools/formats/errors.ts';
import { HOOK_FORMATS, type HookFormat } from '../../../tools/formats/hook-formats.ts';
import { formatFor } from '../../../tools/formats/translate-hook.ts';
import type { CodingTool } from '../../../tools/tool.ts';
import type { SyncContext } from '../../context.ts';
import type { SyncedEntry } from '../../entries.ts';
import { nativeTarget, unsupportedKind } from '../common.ts';
import type { Copy, ExportTarget, KindSyncer } from '../kind-syncer.ts';
import { lossByMoving, lossesOfShared } from './claude-settings.ts';
import { HOLDS_SECRET, readHookCopies, whyReadOnly } from './copies.ts';
import { type Addition, editHookFile } from './edits.ts';
import {
  type FoundHandler,
  type Group,
  outputsOf,
  recordedSignaturesOf,
  type Translation,
  translate,
} from './groups.ts';
import { importableHook } from './import.ts';
import { onePerSignature, pairEdits, signaturesOf, toFingerprint } from './signatures.ts';
import { hookVerdicts } from './verdicts.ts';

type Entry = SyncedEntry<'hook'>;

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
  const { builder } = context;
  const hooks = readHookCopies(context, tool, format, newFile);
  const { read, place, linked, files, groups, splitBySource, pathOf, fingerprintOfCopy } = hooks;
  const verdictOn = hookVerdicts(context, tool);

  /** Each handler leads to the groups that have given it up. */
  const released = new Map<FoundHandler, Set<Group>>();
  const additions = new Map<string, Addition & { path: string }>();

  function flush(): void {
    const needs = [...groups.values()].flatMap((group) => {
      if (group.entry?.status !== 'effective') return [];
      const signatures = new Set([
        ...signaturesOf(outputsOf(splitBySource(group).own)),
        ...recordedSignaturesOf(group),
      ]);
      return group.found.filter((found) => signatures.has(found.signature) && !released.get(found)?.has(group));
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
  function release(group: Group, handlers: readonly FoundHandler[]): void {
    for (const found of handlers) {
      const why = whyReadOnly(found);
      if (why) builder.notes.push(`${tool.name}: a handler of "${group.id}" stays in ${found.path}, since ${why}.`);
      else released.set(found, (released.get(found) ?? new Set()).add(group));
    }
    context.pendingEdits.set(`${tool.id}:hooks`, flush);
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
      toImportable: () => importableHook(hooks, group),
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
  function add(group: Group, own: Translation[], surplus: FoundHandler[], file: string): void {
    const present = signaturesOf(group.found);
    const missing = onePerSignature(outputsOf(own)).filter(({ signature }) => !present.has(signature));
    const earlier = pairEdits(missing, surplus);
    for (const output of missing) {
      const replaced = earlier.get(output);
      const [inOldSpelling] = translate(formatFor(format, place, replaced?.event), place, output.handler).outputs;
      const keepsSpelling =
        inOldSpelling?.signature === output.signature && inOldSpelling.written.event !== output.written.event;
      const written = keepsSpelling ? inOldSpelling.written : output.written;
      if (!additions.has(output.signature))
        additions.set(output.signature, { written, replaced, path: replaced?.path ?? file });
    }
  }

  function targetOf(entry: Entry): ExportTarget {
    const failure = [...read.failures].find(([file]) => !tool.paths.privateHooks?.includes(file))?.[1];
    if (failure) throw failure;
    const native = linkedTarget(entry);
    if (native) return native;
    const group = groups.get(entry.id) ?? { id: entry.id, translations: [], records: [], found: [] };
    const { found } = group;
    const { shared, own, refused } = splitBySource(group);
    const whyRefused = refused.map(({ source, refusal }) => `${source.event} (${refusal ?? HOLDS_SECRET})`);
    if (own.length + shared.length === 0) {
      // The events are not named, so that one note can serve many hooks.
      const reasons = unique(refused.map(({ refusal }) => refusal ?? HOLDS_SECRET));
      throw new LostLimitError(`No handler can be carried: ${reasons.join('; ')}.`);
    }

    const [present, wanted, viaClaude] = [
      signaturesOf(found),
      signaturesOf(outputsOf(own)),
      signaturesOf(outputsOf(shared)),
    ];
    const isRecorded = group.records.length > 0;
    const surplus = found.filter(({ signature }) => !wanted.has(signature));
    const doubled = surplus.filter(({ signature }) => viaClaude.has(signature));
    const isComplete = [...wanted].every((signature) => present.has(signature));
    // A second copy that Dotdeck did not write stays, until adopt claims it.
    const staying = isRecorded ? [] : doubled;
    const going = surplus.filter((each) => !staying.includes(each));
    const readOnly = going.map(whyReadOnly).find(Boolean);
    if (readOnly) throw new UntranslatableError(`${tool.name} has another version, which stays: ${readOnly}.`);

    const current = fingerprintOfCopy(group);
    const isAsExported = group.records.some(({ fingerprint }) => fingerprint === current);
    let match: ExportTarget['match'] = 'different';
    if (wanted.size === 0 && (found.length === 0 || isAsExported)) match = 'elsewhere';
    else if (going.length === 0 && isComplete) match = 'same';
    else if (going.length === 0 && (found.length === 0 || !isRecorded)) match = 'absent';
    const canMove = context.isAdopting && !staying.some((each) => lossByMoving(tool, each));
    const [claudeFile = newFile] = context.tools['claude-code'].paths.hooks ?? [];
    const ownFile = match !== 'same' && pathOf(group).endsWith('.toml') ? newFile : pathOf(group);
    const file = match === 'elsewhere' ? claudeFile : ownFile;
    const isOwnMatch = match === 'same' && current !== undefined;
    return {
      path: file,
      match,
      fingerprint: staying.length > 0 && !canMove ? undefined : isOwnMatch ? toFingerprint(present) : current,
      wanted: wanted.size > 0 ? toFingerprint(wanted) : fingerprintOf([...viaClaude].sort()).slice(0, 12),
      dropped: unique([
        ...whyRefused,
        ...own.flatMap(({ dropped }) => dropped),
        ...shared.flatMap((each) => lossesOfShared(tool, format, each)),
      ]),
      detail:
        staying.length > 0 && match === 'same'
          ? `${tool.name} has it in a file of its own and also reads Claude Code's, so it may run it twice.`
          : undefined,
      verdict: () =>
        verdictOn({
          file,
          handlers: outputsOf([...own, ...shared]).map(({ written }) => written),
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

  const copies = [...groups.values()].filter(({ found }) => found.length > 0).map(copyOf);
  return { copies, problems: read.problems, targetOf };
}
