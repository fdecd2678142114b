import { hash } from 'node:crypto';
import type { FieldsOf } from '../../shared/manifest.ts';
import { summarize } from '../base/summarize.ts';
import type { ResolvedEntryOf } from '../protocol/entry.ts';
import { asInFiles } from '../protocol/machine-switches.ts';
import type { Redactor } from '../secrets/redactor.ts';
import type { Store } from '../store/store.ts';
import { deleteEntry, saveEntry } from './rows.ts';
import type { MemoryRoot } from './scopes.ts';

type Content = FieldsOf<'memory'>;

// A file that has not changed keeps its `fields` from one resolution to the next.
const digests = new WeakMap<Content, string>();

/** The digest covers the text as written, so that processes that know different secrets agree on it. */
function digestOf(fields: Content): string {
  const digest = digests.get(fields) ?? hash('sha256', JSON.stringify(fields), 'base64url');
  digests.set(fields, digest);
  return digest;
}

/** A summary cut from the text is cut again, or it could end in half a secret. */
export function redactContent({ text, summary, topics, importance }: Content, redactor: Redactor): Content {
  const safe = redactor.text(text);
  const isCut = safe !== text && summary === summarize(text);
  return {
    text: safe,
    summary: isCut ? summarize(safe) : redactor.text(summary),
    topics: redactor.value(topics),
    importance,
  };
}

/** A root's rows are made to agree with its files. The write lock is taken only if they differ. */
export function importMemories(store: Store, redactor: Redactor, { scope, layer, memories }: MemoryRoot): void {
  // A memory is judged by its own file and not by its status, since being shadowed holds in one workspace only.
  const usable = memories.filter((memory) => asInFiles(memory).state === 'usable');
  if (usable.length === 0 && !store.exists) return;
  const rows = store.all<{ id: string; path: string; digest: string }>(
    'SELECT id, path, digest FROM knowledge WHERE scope = ?',
    scope,
  );
  const stored = new Map(rows.map((row) => [row.id, row]));

  /** A secret may have been stored before it was known to be one. */
  const storesSecret = ({ id, fields }: ResolvedEntryOf<'memory'>) =>
    [fields.text, fields.summary, ...fields.topics].some((text) => redactor.holdsSecret(text)) &&
    Object.values(
      store.get<Record<string, string>>(
        'SELECT text, summary, topics FROM knowledge WHERE scope = ? AND id = ?',
        scope,
        id,
      ) ?? {},
    ).some((text) => redactor.holdsSecret(text));

  const changed = usable.filter((memory) => {
    const row = stored.get(memory.id);
    return row?.digest !== digestOf(memory.fields) || row.path !== memory.source.path || storesSecret(memory);
  });
  for (const { id } of usable) stored.delete(id);
  if (changed.length === 0 && stored.size === 0) return;

  store.write(() => {
    for (const id of stored.keys()) deleteEntry(store, scope, id);
    for (const { id, fields, source } of changed) {
      const content = { ...redactContent(fields, redactor), description: redactor.text(fields.description ?? '') };
      saveEntry(store, scope, { id, ...content, origin: 'memory', layer, path: source.path }, digestOf(fields));
    }
  });
}
