// This file decides which entries may be suggested for removal.
import { statSync } from 'node:fs';
import { type CountedKind, isEnough } from '../../shared/context-words.ts';
import { normalizeId } from '../formats/names.ts';
import type { Counts } from './count.ts';
import { type CountedEntry, looseSpelling } from './count-names.ts';

const NEW_FOR_MS = 7 * 24 * 60 * 60 * 1000;

/** An edit renews a file's time of change, and a copy its time of birth, so the earlier counts. Some systems keep no birth. */
function isNew({ kind, realPath }: CountedEntry): boolean {
  // A server shares its file with others, and a tool may rewrite that file in every session.
  if (kind === 'mcp-server') return false;
  try {
    const { birthtimeMs, mtimeMs } = statSync(realPath);
    return Date.now() - Math.min(birthtimeMs || mtimeMs, mtimeMs) < NEW_FOR_MS;
  } catch {
    return true;
  }
}

/** The result is undefined if the entry's own tool had enough chances to use it. */
export function whyTooEarly(entry: CountedEntry, { examinedIn }: Counts): 'few-sessions' | 'new' | undefined {
  if (!isEnough(examinedIn(entry.scope))) return 'few-sessions';
  return isNew(entry) ? 'new' : undefined;
}

/** One tool's command is another's skill, as an export to Codex makes it. */
const FAMILIES: Record<CountedKind, string> = {
  skill: 'skill',
  command: 'skill',
  agent: 'agent',
  'mcp-server': 'server',
};

function keysOf({ kind, id, realPath }: CountedEntry): string[] {
  if (kind === 'mcp-server') return [`${FAMILIES[kind]} ${looseSpelling(id)}`];
  // A file of settings holds many entries.
  return [`${FAMILIES[kind]} ${normalizeId(id).replace(/[:/]/g, '-')}`, ...(/\.md$/i.test(realPath) ? [realPath] : [])];
}

/** The returned function tells an entry that has the name or the file of one of these. */
export function namesakeOf(entries: Iterable<CountedEntry>): (entry: CountedEntry) => boolean {
  const keys = new Set([...entries].flatMap(keysOf));
  return (entry) => keysOf(entry).some((key) => keys.has(key));
}
