// The folders of a `.agents` root that hold one entry a child: agents, tasks and memories.
import type { Dirent } from 'node:fs';
import type { Kind } from '../../../shared/kinds.ts';
import { Report } from '../../base/diagnostics.ts';
import type { ParsedEntry } from '../entry.ts';
import { agentKind, readAgentConfig } from '../kinds/agent.ts';
import { type MarkdownKind, readMarkdownEntry } from '../kinds/markdown-entry.ts';
import { memoryKind } from '../kinds/memory.ts';
import { taskKind } from '../kinds/task.ts';
import { findNamed, isFirstVisit, readSpellings } from './duplicates.ts';
import type { CheckedPath, Explorer, ScanContext } from './explorer.ts';
import { findMisnamed, reportMisnamed } from './misnamed.ts';

export function readMarkdownFile<K extends Kind>(
  explorer: Explorer,
  kind: MarkdownKind<K>,
  place: CheckedPath,
  fallbackId: string,
): ParsedEntry[] {
  return explorer.collect(
    explorer.read(place, kind.kind, fallbackId, (file, text) => readMarkdownEntry(kind, file, text)),
  );
}

const isEntryFileName = (name: string) => /(?<!^readme)\.md$/i.test(name);
const stemOf = (place: CheckedPath) => place.name.slice(0, -'.md'.length);
const mayBeFolder = (place: CheckedPath) => place.type === 'folder' || place.type === 'missing';

/** False for a folder that has been read by another path. */
function isUnread(seen: Set<string>, folder: CheckedPath): boolean {
  return folder.refusal !== undefined || folder.type !== 'folder' || isFirstVisit(seen, folder.realPath);
}

function collection(
  kind: keyof ScanContext['seen'],
  readChild: (explorer: Explorer, child: CheckedPath) => ParsedEntry[],
) {
  return function* (explorer: Explorer, folder: CheckedPath): Generator<void, ParsedEntry[]> {
    const seen = explorer.context.seen[kind];
    const entries: ParsedEntry[] = [];
    const children = isUnread(seen, folder) ? explorer.list(folder) : [];
    // Real folders first, so that an entry keeps its own folder's name and not an alias's.
    for (const child of children.toSorted((a, b) => Number(a.isSymbolicLink()) - Number(b.isSymbolicLink()))) {
      // Editors and macOS leave hidden companions beside the files that they touch.
      const place = child.name.startsWith('.') ? undefined : explorer.locate(folder, child);
      if (place && isUnread(seen, place)) entries.push(...readChild(explorer, place));
      yield;
    }
    return entries;
  };
}

function findEntryFile(explorer: Explorer, folder: CheckedPath, children: Dirent[], name: string): CheckedPath[] {
  const files = findNamed(explorer, folder, children, name);
  if (files.length > 0 || children.length === 0) return files;
  const misnamed = findMisnamed(children, name);
  if (misnamed.length > 0) reportMisnamed(explorer, folder, misnamed, name);
  else
    explorer.note('info', 'nothing_loaded', `This folder has no ${name}, so nothing is loaded from it.`, folder.path);
  return files;
}

/** Two files make this entry, so the cache keeps their texts and not the result. */
function readAgentFolder(explorer: Explorer, folder: CheckedPath, children: Dirent[]): ParsedEntry[] {
  const readRaw = (place: CheckedPath) => explorer.read(place, 'text', folder.name, (file, text) => ({ file, text }));
  return readSpellings(findEntryFile(explorer, folder, children, 'agent.md'), (place) => {
    const [json, rival] = findNamed(explorer, folder, children, 'config.json').map(readRaw);
    const config =
      json && readAgentConfig(rival ? null : json.text, new Report(json.file, explorer.context.diagnostics));
    const { file, text } = readRaw(place);
    return explorer.collect(readMarkdownEntry(agentKind(config), file, text));
  });
}

export const findAgents = collection('agent', (explorer, child) => {
  const namedAsFile = isEntryFileName(child.name);
  if (!mayBeFolder(child) || (namedAsFile && child.refusal)) {
    return namedAsFile ? readMarkdownFile(explorer, agentKind(), child, stemOf(child)) : [];
  }
  const children = explorer.list(child);
  const isMisplacedFolder = namedAsFile && !children.some(({ name }) => name.toLowerCase() === 'agent.md');
  return isMisplacedFolder
    ? readMarkdownFile(explorer, agentKind(), child, stemOf(child))
    : readAgentFolder(explorer, child, children);
});

export const findTasks = collection('task', (explorer, child) => {
  if (!mayBeFolder(child) && !child.refusal) {
    const message =
      'A loose file in tasks/ is a note and is never scheduled. To make it a task, move it to tasks/<name>/task.md.';
    explorer.note('info', 'unknown_artifact', message, child.path);
    return [];
  }
  const files = findEntryFile(explorer, child, explorer.list(child), 'task.md');
  return readSpellings(files, (file) => readMarkdownFile(explorer, taskKind, file, child.name));
});

export const findMemories = collection('memory', (explorer, child) =>
  isEntryFileName(child.name) ? readMarkdownFile(explorer, memoryKind, child, stemOf(child)) : [],
);
