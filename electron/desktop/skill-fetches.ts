import type { Send } from '../../shared/ipc.ts';
import type { Host } from '../host.ts';
import type { Sources } from '../skill-install/source/index.ts';

/**
 * These are the sources that the window's dialogs hold. Each step of a dialog reads the same ones, and so the very commit
 * that was first fetched.
 */
export class SkillFetches {
  readonly #host: Host;
  readonly #send: Send;
  readonly #open = new Map<string, Promise<Sources>>();
  readonly #closing = new Set<Promise<unknown>>();

  constructor(host: Host, send: Send) {
    this.#host = host;
    this.#send = send;
  }

  /** A handler calls this before it waits for anything, so that a Cancel which follows at once finds the fetch. */
  sourcesOf(fetchId: string): Promise<Sources> {
    const sources = this.#open.get(fetchId) ?? this.#start(fetchId);
    this.#open.set(fetchId, sources);
    return sources;
  }

  async close(fetchId: string): Promise<void> {
    const open = this.#open.get(fetchId);
    if (!open) return;
    this.#open.delete(fetchId);
    const closing = open.then((sources) => sources.close());
    this.#closing.add(closing);
    await closing.finally(() => this.#closing.delete(closing));
  }

  /** This also waits for those that are already closing, so that quitting leaves no temporary folder. */
  async closeAll(): Promise<void> {
    await Promise.allSettled([...this.#closing, ...[...this.#open.keys()].map((fetchId) => this.close(fetchId))]);
  }

  async #start(fetchId: string): Promise<Sources> {
    const { store, environment } = this.#host.services;
    // Git, ssh's agent and a credential helper may be known to the login shell alone.
    const [{ Sources }] = await Promise.all([import('../skill-install/source/index.ts'), environment.ready]);
    return new Sources({
      store,
      env: { ...environment.ofShell(), ...(await environment.network.variables()), PATH: environment.get('PATH') },
      onProgress: (progress) => this.#send('skills.progress', { fetchId, ...progress }),
    });
  }
}
