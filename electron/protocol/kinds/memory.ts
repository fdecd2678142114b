import { MAX_NOTE_DEPTH } from '../../base/limits.ts';
import { summarize } from '../../base/summarize.ts';
import type { Fields } from '../../formats/fields.ts';
import { toList } from '../../formats/fields.ts';
import { fold } from '../../formats/names.ts';
import { findNamed, isFirstVisit, readIfUnique } from '../discovery/duplicates.ts';
import type { CheckedPath, Explorer } from '../discovery/explorer.ts';
import { collection, isEntryFileName, readMarkdownFile, stemOf } from '../discovery/reader-helpers.ts';
import { reportUnsupported } from '../dotagents/unsupported.ts';
import type { ParsedEntry } from '../entry.ts';
import type { MarkdownReader } from '../readers/markdown-entry.ts';
import { readMarkdownEntry } from '../readers/markdown-entry.ts';
import type { KindModule } from './kind-module.ts';

export const DEFAULT_IMPORTANCE = 0.5;
const IMPORTANCE_WORDS: [number, string[]][] = [
  [0.1, ['trivial', 'lowest']],
  [0.3, ['low', 'minor']],
  [0.5, ['normal', 'medium', 'moderate']],
  [0.8, ['high', 'major']],
  [1, ['critical', 'highest', 'urgent']],
];

/** An importance is a word such as `high`, or a number from 0 to 1. */
export function parseImportance(text: string): number | undefined {
  const word = text.trim().toLowerCase();
  const score = /^(\d*\.)?\d+$/.test(word)
    ? Number(word)
    : IMPORTANCE_WORDS.find(([, words]) => words.includes(word))?.[0];
  return score !== undefined && score <= 1 ? score : undefined;
}

function readImportance(fields: Fields): number {
  const field = fields.find('importance');
  if (!field) return DEFAULT_IMPORTANCE;
  const score = typeof field.value === 'string' ? parseImportance(field.value) : undefined;
  if (score !== undefined) return score;
  const message =
    '"importance" is not understood, so 0.5 is used. Write low, normal, high, critical, or a number from 0 to 1.';
  fields.report.add('warning', 'invalid_value', message, field);
  return DEFAULT_IMPORTANCE;
}

const memoryReader: MarkdownReader<'memory'> = {
  kind: 'memory',
  keys: ['id', 'enabled', 'title', 'content', 'tags', 'importance'],
  read({ fields, body, enabled }) {
    const text = body || (fields.text('content') ?? '');
    if (enabled && !text && !fields.has('content')) {
      fields.fail('missing_field', 'This memory has no text. Write it below the front matter, or in "content".');
    }
    const summary = fields.text('title') ?? summarize(text);
    return { fields: { text, summary, topics: fields.list('tags') ?? [], importance: readImportance(fields) } };
  },
};

/** DotAgents writes milliseconds, and takes a date too. */
function timeOf(fields: Fields): number {
  const times = ['updatedAt', 'updated', 'createdAt', 'created']
    .flatMap((key) => fields.all(key))
    .map(({ value }) => Number(value) || Date.parse(String(value)));
  return times.find((time) => time > 0) ?? 0;
}

/** A knowledge note of DotAgents is read as a memory. */
const noteReader: MarkdownReader<'memory'> = {
  kind: 'memory',
  keys: [...memoryReader.keys.filter((key) => key !== 'content'), 'kind', 'summary'],
  read({ fields, body, enabled }) {
    const kind = fields.text('kind');
    const [context] = fields.all('context');
    const [title, description] = [fields.text('title'), fields.text('summary')];
    const text = body || description || title || '';
    const isNote = kind ? fold(kind) === 'note' : Boolean(title && context);
    if (isNote && enabled && !text)
      fields.fail('missing_field', 'This note has no text. Write it below the front matter.');
    if (isNote && enabled && context?.value === 'auto') {
      const instead = '"auto" does not put this note in the prompt. The agent can search for it';
      reportUnsupported(fields, context, 'info', instead);
    }
    return {
      // Of two with one ID the newer counts, as in DotAgents, and any note beats the memory that it has replaced.
      priority: 1 + timeOf(fields),
      whyNoEntry: isNote || !enabled ? undefined : 'This file has no "kind: note", so it is not read as a memory.',
      fields: {
        text,
        summary: title ?? description ?? summarize(text),
        ...(description && { description }),
        topics: fields.list('tags') ?? [],
        importance: readImportance(fields),
      },
    };
  },
};

const findMemories = collection('memory', (explorer, child) =>
  isEntryFileName(child.name) ? readMarkdownFile(explorer, memoryReader, child, stemOf(child)) : [],
);

/**
 * In DotAgents' `knowledge` folder, a note is a `<name>/<name>.md` at any depth, and the files beside it are its
 * assets.
 */
function* findNotes(explorer: Explorer, root: CheckedPath): Generator<void, ParsedEntry[]> {
  const seen = explorer.seen('memory');
  const entries: ParsedEntry[] = [];
  // Links wait until the real folders are done, so that a note is found under its own folder's name.
  const [direct, linked] = [[{ folder: root, depth: 0, isAsset: false }], [] as Visit[]];

  for (let next = direct.pop(); next; next = direct.pop() ?? linked.pop()) {
    const { folder, depth, isAsset } = next;
    if (!folder.refusal && !isFirstVisit(seen, folder.realPath)) continue;
    const children = explorer.list(folder).filter(({ name }) => !name.startsWith('.') && name !== 'node_modules');
    const files = depth === 0 ? [] : findNamed(explorer, folder, children, `${folder.name.toLowerCase()}.md`);
    const read = (place: CheckedPath) =>
      explorer.read(place, 'note', folder.name, (file, text) => readMarkdownEntry(noteReader, file, text));
    entries.push(...readIfUnique(files, (place) => explorer.collect(read(place))));

    if (files.length === 0 && !isAsset && children.some(({ name }) => isEntryFileName(name))) {
      const message = 'The Markdown files right in this folder are not read. A note is knowledge/<name>/<name>.md.';
      explorer.note('info', 'unknown_artifact', message, folder.path);
    }
    for (const child of children.filter((each) => !each.isFile())) {
      const place = explorer.locate(folder, child);
      const isInNote = isAsset || files.length > 0;
      // A link that leads nowhere may have been a note.
      if (!place || !(place.type === 'folder' || (place.type === 'missing' && !isInNote))) continue;
      const visit = { folder: place, depth: depth + 1, isAsset: isInNote };
      if (depth < MAX_NOTE_DEPTH) (place.isLink ? linked : direct).push(visit);
      else if (!isInNote) {
        const message = `This folder is more than ${MAX_NOTE_DEPTH} below knowledge/, so no note is read from it. Move it up.`;
        explorer.note('error', 'limit_exceeded', message, place.path);
      }
    }
    yield;
  }
  return entries;
}

interface Visit {
  folder: CheckedPath;
  depth: number;
  /** The folder lies in a note's folder. */
  isAsset: boolean;
}

export const memory: KindModule<'memory'> = {
  readFolder: findMemories,
  otherFolders: { knowledge: findNotes },
  fromForm: ({ title, tags, importance }) => ({ title, tags: tags && toList(tags), importance }),
};
