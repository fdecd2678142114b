import { randomBytes } from 'node:crypto';
import { DotdeckError } from '../../shared/errors.ts';
import type { KnowledgeEntry, KnowledgeQuery, NewKnowledge } from '../../shared/knowledge.ts';
import { quote } from '../base/diagnostics.ts';
import { summarize } from '../base/summarize.ts';
import { normalizeId } from '../formats/names.ts';
import { effective } from '../protocol/entry.ts';
import { DEFAULT_IMPORTANCE } from '../protocol/kinds/memory.ts';
import type { Resolution } from '../protocol/resolve.ts';
import type { Redactor } from '../secrets/redactor.ts';
import type { Store } from '../store/store.ts';
import { importMemories, redactContent } from './import-memories.ts';
import { deleteEntry, saveEntry } from './rows.ts';
import { addedScope, memoryRoots, visibilityOf } from './scopes.ts';
import type { TopicCount } from './search.ts';
import { SearchThread } from './search-thread.ts';

function assertOn({ config }: Resolution): void {
  if (config.knowledgeEnabled) return;
  throw new DotdeckError(
    'knowledge_off',
    `The knowledge store is off. To use it, set "enabled = true" under [knowledge] in ${config.file}.`,
  );
}

/**
 * The knowledge store holds memories from files, and the entries that the user or the agent added. Each workspace sees
 * only its own and the global ones.
 */
export class Knowledge {
  readonly #store: Store;
  readonly #redactor: Redactor;
  readonly #searchThread: SearchThread;
  /** Each resolution is imported once, so that a long run, which keeps its resolution, cannot undo a later edit. */
  #imported = new WeakSet<Resolution>();
  #generation = 0;

  constructor(store: Store, redactor: Redactor) {
    this.#store = store;
    this.#redactor = redactor;
    this.#searchThread = new SearchThread(store.file);
  }

  /** An import throws a `store` error if the database cannot be used. The next search tries again. */
  import(resolution: Resolution): void {
    if (this.#generation !== this.#store.generation) {
      // The database was replaced. The new one lacks the memories, and the search thread still has the old one open.
      this.#generation = this.#store.generation;
      this.#imported = new WeakSet();
      void this.#searchThread.stop();
    }
    if (!resolution.config.knowledgeEnabled || resolution.strictFailure || this.#imported.has(resolution)) return;
    if (this.#redactor.expectsMore) return;
    for (const root of memoryRoots(resolution)) importMemories(this.#store, this.#redactor, root);
    this.#imported.add(resolution);
  }

  async search(resolution: Resolution, query: KnowledgeQuery): Promise<KnowledgeEntry[]> {
    const entries = await this.#read<KnowledgeEntry>(resolution, query);
    // A secret may have become known since an entry was stored.
    return entries.map((entry) => ({ ...entry, ...redactContent(entry, this.#redactor) }));
  }

  async topics(resolution: Resolution): Promise<TopicCount[]> {
    return this.#redactor.value(await this.#read<TopicCount>(resolution));
  }

  /** The entry belongs to the workspace; outside every workspace, it is global. */
  add(resolution: Resolution, entry: NewKnowledge, origin: 'user' | 'agent'): KnowledgeEntry {
    assertOn(resolution);
    const { workspace } = resolution.config;
    const { text, summary, topics, importance = DEFAULT_IMPORTANCE } = entry;
    const content = { text, summary: summary || summarize(text), topics: [...new Set(topics)], importance };
    const added: KnowledgeEntry = {
      id: randomBytes(6).toString('hex'),
      ...redactContent(content, this.#redactor),
      origin,
      layer: workspace === null ? 'global' : 'workspace',
      path: null,
    };
    this.#store.write(() => saveEntry(this.#store, addedScope(workspace), added));
    return added;
  }

  /** Only an entry that was added can be removed. A memory goes only with its file. */
  remove(resolution: Resolution, id: string): void {
    assertOn(resolution);
    const store = this.#store;
    const scopes = [resolution.config.workspace, null].map(addedScope);
    const isStored = (scope: string) => store.get('SELECT 1 FROM knowledge WHERE scope = ? AND id = ?', scope, id);
    const scope = store.exists ? scopes.find(isStored) : undefined;
    if (scope && store.erase(() => deleteEntry(store, scope, id))) return;
    const memory = effective(resolution.entries, 'memory').find((each) => each.id === normalizeId(id));
    if (!memory) throw new DotdeckError('not_found', `There is no entry ${quote(id)} here.`);
    throw new DotdeckError(
      'is_memory',
      `${quote(id)} is a memory from ${memory.source.path}. Delete that file, or set "enabled: false" in it.`,
    );
  }

  /** The search thread must end before the store is closed. */
  close(): Promise<void> {
    return this.#searchThread.stop();
  }

  async #read<Row>(resolution: Resolution, query?: KnowledgeQuery): Promise<Row[]> {
    assertOn(resolution);
    this.import(resolution);
    // This query also checks and migrates the database, which the search thread cannot do.
    if (!this.#store.exists || !this.#store.get('SELECT 1 FROM knowledge LIMIT 1')) return [];
    return this.#searchThread.send<Row>({ visibility: visibilityOf(resolution), query });
  }
}
