import { onTestFinished } from 'vitest';
import { loadConfig } from '../../electron/config/load.ts';
import { Knowledge } from '../../electron/knowledge/knowledge.ts';
import { resolve } from '../../electron/protocol/resolve.ts';
import { Redactor } from '../../electron/secrets/redactor.ts';
import { Store } from '../../electron/store/store.ts';
import { config } from '../support/resolution.ts';
import { scratchWorld } from '../support/scratch.ts';
import type { Files } from '../support/world.ts';

/** The memory files are given by ID, and go in the `.agents` of `home`, `ws` or another folder. */
export const memories = (folder: string, texts: Record<string, string>): Files =>
  Object.fromEntries(Object.entries(texts).map(([id, text]) => [`${folder}/.agents/memories/${id}.md`, text]));

export function scratchKnowledge(files: Files = {}) {
  const world = scratchWorld({ ...config(), other: { folder: true }, ...files });
  const store = new Store(world.app);
  const redactor = new Redactor();
  const knowledge = new Knowledge(store, redactor);
  onTestFinished(async () => {
    await knowledge.close();
    store.close();
  });
  const read = async (folder = 'ws') => resolve(await loadConfig({ env: world.env, cwd: world.path(folder) }));
  const find = async (text = '', folder = 'ws', more = {}) =>
    knowledge.search(await read(folder), { text, limit: 100, ...more });
  const ids = async (...args: Parameters<typeof find>) => (await find(...args)).map(({ id }) => id);
  const writes = () => store.get('SELECT total_changes() AS count').count;
  return { world, store, redactor, knowledge, read, find, ids, writes };
}
