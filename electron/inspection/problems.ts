// This file decides which of the tools' answers are worth a warning. Only a tool that is present gets any.
import { basename, dirname } from 'node:path';
import { listOf } from '../../shared/count.ts';
import type { Diagnostic } from '../../shared/diagnostics.ts';
import { isInUse, type LoadingToolId, TOOL_NAMES } from '../../shared/loading.ts';
import type { DiagnosticCode, Severity } from '../../shared/vocabulary.ts';
import { diagnostic } from '../base/diagnostics.ts';
import { isInstructionsName } from '../tools/load/agent-names.ts';
import { shownPath } from '../tools/load/folders.ts';
import { lineOfKey } from '../tools/load/front-matter.ts';
import type { Finding, LoadedEntry, ToolFix } from '../tools/load/loader.ts';
import { differingServers } from './differing-servers.ts';
import { globMatcher } from './glob-matches.ts';
import type { InspectedTool, Inspection } from './inspect-tools.ts';
import { layerOf } from './views.ts';

export interface ToolProblem {
  diagnostic: Diagnostic;
  /** The diagnostic's own `fix` is the title of this one. */
  fix?: ToolFix;
  /** The fix changes one of the user's own files, wherever the problem is. */
  isFixGlobal: boolean;
}

/** A fault is one tool's problem, before it is joined with those of other tools at the same place. */
interface Fault extends Finding {
  severity?: Severity;
}

/** A hidden file costs nothing if the model gets this share of its lines from other files. */
const COVERED_SHARE = 0.9;

function faultAt(code: DiagnosticCode, { path, line, reason, related, fix }: LoadedEntry): Fault {
  return { code, message: reason, path, line, related, fix };
}

function linesOf(file: string, { files }: Inspection): string[] {
  return (files.read(file).value ?? '').split('\n').flatMap((line) => line.trim() || []);
}

function hiddenInstructions({ tool, entries }: InspectedTool, inspection: Inspection): Fault[] {
  const hidden = entries.filter(({ hiddenBy, state }) => hiddenBy && !isInUse(state));
  if (hidden.length === 0) return [];
  const sent = entries.filter(
    ({ kind, state, isUnopened }) => (kind === 'instructions' || kind === 'rule') && isInUse(state) && !isUnopened,
  );
  const sentLines = new Set(sent.flatMap(({ path }) => linesOf(path, inspection)));
  const sentFolders = new Set(sent.map(({ path }) => dirname(path)));
  const owners = new Map(inspection.agentFiles.map(({ path, owner }) => [path, owner]));
  return hidden.flatMap((entry): Fault[] => {
    const hider = entry.hiddenBy ?? '';
    // Another tool's file is only this one's last resort, and is no loss beside a file of this tool's own.
    const isForOther = (owners.get(entry.path) ?? tool) !== tool;
    const hasOwnBeside = sentFolders.has(dirname(entry.path));
    if (!isInstructionsName(entry.path) || (isForOther && hasOwnBeside)) return [];
    const lines = linesOf(entry.path, inspection);
    if (lines.filter((line) => sentLines.has(line)).length >= lines.length * COVERED_SHARE) return [];
    // A short file that only sends its reader to the one that is loaded loses nothing.
    if (lines.length <= 5 && lines.some((line) => line.includes(shownPath(hider, inspection.start)))) return [];
    const severity = isForOther && layerOf(entry.path, inspection) === 'global' ? 'info' : 'warning';
    return [{ ...faultAt('instructions_hidden', entry), severity, related: [hider] }];
  });
}

/** It does not matter which of several equal copies wins. An entry that is alone clashes with a built-in one. */
function nameConflicts({ entries }: InspectedTool, { files }: Inspection): Fault[] {
  const rivals = Map.groupBy(
    entries.filter(({ state }) => state === 'conflict'),
    ({ kind, id }) => `${kind} ${id}`,
  );
  return [...rivals.values()].flatMap((group) => {
    const texts = new Set(group.map(({ path }) => files.read(path).value?.replace(/\s+/g, ' ').trim() ?? path));
    const [first] = group.toSorted((a, b) => b.path.length - a.path.length);
    if (!first || (group.length > 1 && texts.size === 1)) return [];
    const related = group.flatMap(({ path }) => (path === first.path ? [] : path));
    return { ...faultAt('name_conflict', first), related };
  });
}

/** What lies outside the repository has no path that all clones share, so it is reported where it is named. */
function unopenedFault(entry: LoadedEntry, { files }: Inspection): Fault {
  const fault: Fault = { ...faultAt('not_examined', entry), severity: 'info' };
  const { path, importedBy = entry.related?.[0] } = entry;
  if (!importedBy || !files.isUnknown(dirname(path))) return fault;
  const line = (files.read(importedBy).value ?? '').split('\n').findIndex((text) => text.includes(basename(path))) + 1;
  const message = `This names a file or folder that was not examined. ${entry.reason}`;
  return { ...fault, message, path: importedBy, line: line || undefined };
}

function entryFaults(
  { tool, entries, findings }: InspectedTool,
  inspection: Inspection,
  matchesAFile: GlobTest,
): Fault[] {
  return entries.flatMap((entry): Fault | Fault[] => {
    const { kind, state, cut, globs = [], globsFrom, path, plugin } = entry;
    // The user cannot fix a plugin's files, which an update would replace.
    if (plugin !== undefined && kind !== 'plugin') return [];
    if (entry.isUnopened) return unopenedFault(entry, inspection);
    if (state === 'cut' || cut) return { ...faultAt('instructions_cut', entry), line: cut?.line ?? entry.line };
    if (state === 'rejected') return faultAt('rejected_by_tool', entry);
    const isMisnamed = kind === 'skill' && state === 'ignored' && entry.fix?.type === 'rename';
    if (isMisnamed && !findings.some((finding) => finding.path === path)) {
      const message = `${TOOL_NAMES[tool]} needs the name SKILL.md, in capitals, so it never finds this skill.`;
      return { ...faultAt('ignored_file', entry), message };
    }
    const isScoped = state === 'on-demand' && globs.length > 0 && layerOf(path, inspection) === 'workspace';
    if (!isScoped || matchesAFile(globs, globsFrom ?? inspection.examined.root, path)) return [];
    const patterns = globs.length > 3 ? `${globs.slice(0, 3).join(', ')} or its other patterns` : globs.join(' or ');
    const message = `${TOOL_NAMES[tool]} has no file to apply this ${kind} to: none in the repository matches ${patterns}. Files that Git ignores were not examined.`;
    return { code: 'unmatched_glob', message, path };
  });
}

type GlobTest = ReturnType<typeof globMatcher>;

/** Tools that have the same thing to say of one place say it once. */
function joinMessages(faults: readonly (Fault & { tools: LoadingToolId[] })[]): string {
  const alike = Map.groupBy(faults, ({ tools: [tool], message }) =>
    tool ? message.replaceAll(TOOL_NAMES[tool], '') : message,
  );
  const sentences = [...alike.values()].map(([first, ...rest]) => {
    const others = [...new Set(rest.flatMap(({ tools }) => tools))].filter((tool) => !first?.tools.includes(tool));
    const also = others.length > 0 ? ` The same goes for ${listOf(others.map((tool) => TOOL_NAMES[tool]))}.` : '';
    return `${first?.message}${also}`;
  });
  return sentences.join(' ');
}

/** A fault of this code lies in one of these keys of the front matter. */
const KEYS_AT_FAULT: Partial<Record<DiagnosticCode, string[]>> = {
  name_conflict: ['name'],
  skill_undescribed: ['description'],
  unmatched_glob: ['paths', 'globs', 'applyTo'],
};

/** A loader judges a whole file. The line of the key that its message is about tells a reviewer more than the first. */
function lineOfFault({ code, message, path }: Fault, { files }: Inspection): number | undefined {
  if (code !== 'rejected_by_tool' && code !== 'ignored_key' && !KEYS_AT_FAULT[code]) return undefined;
  const [block = ''] = /^\ufeff?---.*?\n---/s.exec(files.read(path).value ?? '') ?? [];
  const named = Array.from(message.matchAll(/"([\w-]+)"|\b[Ii]ts (name|description)\b/g), ([, a, b]) => a ?? b ?? '');
  return (KEYS_AT_FAULT[code] ?? named).map((key) => lineOfKey(block, key)).find((line) => line > 1);
}

export function findToolProblems(inspection: Inspection): ToolProblem[] {
  const present = Object.values(inspection.tools).filter(({ isPresent }) => isPresent);
  const matchesAFile = globMatcher(inspection);
  const faults: (Fault & { tools: LoadingToolId[] })[] = [
    ...present.flatMap((each) =>
      [
        ...hiddenInstructions(each, inspection),
        ...entryFaults(each, inspection, matchesAFile),
        ...nameConflicts(each, inspection),
        ...each.findings,
      ].map((fault) => ({ ...fault, tools: [each.tool] })),
    ),
    ...differingServers(present, inspection).map((found) => ({ ...found, code: 'server_differs' as const })),
  ];
  const sourceOf = (path: string, line?: number) => ({ layer: layerOf(path, inspection), path, line });
  // A file that several tools reach, each through a link of its own, has one problem.
  const byPlace = Map.groupBy(
    faults,
    ({ code, path, line }) => `${code} ${line ?? 1} ${inspection.files.realPath(path)}`,
  );
  return [...byPlace.values()].flatMap((group) => {
    const first = group.find(({ path }) => inspection.files.realPath(path) === path) ?? group[0];
    if (!first) return [];
    const { severity = 'warning', code, path, line = lineOfFault(first, inspection) } = first;
    const related = [...new Set(group.flatMap((fault) => fault.related ?? []))].map((file) => sourceOf(file));
    const fix = group.find((fault) => fault.fix)?.fix;
    const tools = [...new Set(group.flatMap((fault) => fault.tools))];
    const found = diagnostic(severity, code, joinMessages(group), sourceOf(path, line), related);
    const isFixGlobal = fix !== undefined && layerOf(fix.path, inspection) === 'global';
    return { diagnostic: { ...found, tools, ...(fix && { fix: fix.title }) }, fix, isFixGlobal };
  });
}
