import { type KnowledgeEntry, newKnowledgeSchema } from '../../shared/knowledge.ts';
import { ConfigError } from '../config/config.ts';
import type { Knowledge } from '../knowledge/knowledge.ts';
import { parseImportance } from '../protocol/kinds/memory.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { assertRunnable } from '../trust/activation.ts';
import type { CommonOptions } from './common-options.ts';
import { noteErrors } from './diagnostics.ts';
import { note, oneLine, print, printJson, printTable } from './terminal.ts';
import { withWorkspace } from './with-workspace.ts';
import { noteMissingWorkspaces } from './workspaces.ts';

/** This many matches fit a terminal. JSON holds every match. */
const SHOWN_MATCHES = 20;
const ALL = Number.MAX_SAFE_INTEGER;

function withKnowledge(
  options: CommonOptions,
  work: (knowledge: Knowledge, resolution: Resolution) => void | Promise<void>,
): Promise<number> {
  return withWorkspace(options, async ({ host, activation: { resolution } }) => {
    assertRunnable(resolution);
    noteErrors(resolution);
    noteMissingWorkspaces(host.services.store, resolution.config.workspace);
    host.services.knowledge.import(resolution);
    await work(host.services.knowledge, resolution);
    return 0;
  });
}

function printEntries(options: CommonOptions, entries: KnowledgeEntry[], whenEmpty: string): void {
  if (options.json) printJson(entries);
  else if (entries.length === 0) print(whenEmpty);
  else
    printTable(
      ['ID', 'FROM', 'IMPORTANCE', 'TOPICS', 'SUMMARY'],
      entries.map(({ id, layer, origin, importance, topics, summary }) => [
        id,
        origin === 'memory' ? `${layer} memory` : origin,
        String(importance),
        topics.join(', '),
        summary,
      ]),
    );
}

export function list(options: CommonOptions): Promise<number> {
  return withKnowledge(options, async (knowledge, resolution) => {
    const entries = await knowledge.search(resolution, { text: '', limit: ALL });
    printEntries(
      options,
      entries,
      'Nothing is stored yet. Write a file in .agents/memories, or run "dotdeck memory add".',
    );
  });
}

export function search(options: CommonOptions, ...words: string[]): Promise<number> {
  return withKnowledge(options, async (knowledge, resolution) => {
    const shown = options.json ? ALL : SHOWN_MATCHES;
    const entries = await knowledge.search(resolution, { text: words.join(' '), limit: Math.min(shown + 1, ALL) });
    printEntries(options, entries.slice(0, shown), 'No entry matches.');
    if (entries.length > shown) note(`These are the best ${shown} matches. Add --json for all of them.`);
  });
}

export function add(
  options: CommonOptions & { topic?: string[]; importance?: string },
  ...words: string[]
): Promise<number> {
  const importance = parseImportance(options.importance ?? 'normal');
  if (importance === undefined)
    throw new ConfigError('--importance takes low, normal, high, critical, or a number from 0 to 1.');
  if (!words.join('').trim()) throw new ConfigError("The entry's text is empty.");
  const { data, error } = newKnowledgeSchema.safeParse({ text: words.join(' '), topics: options.topic, importance });
  if (error)
    throw new ConfigError(
      error.issues.map(({ path, message }) => `The entry's ${String(path[0])}: ${message}.`).join(' '),
    );
  return withKnowledge(options, (knowledge, resolution) => {
    const entry = knowledge.add(resolution, data, 'user');
    if (options.json) printJson([entry]);
    else print(`Added ${entry.id}.`);
  });
}

export function remove(options: CommonOptions, id: string): Promise<number> {
  return withKnowledge(options, (knowledge, resolution) => {
    knowledge.remove(resolution, id);
    if (options.json) printJson({ removed: id });
    else print(`Removed ${oneLine(id)}.`);
  });
}
