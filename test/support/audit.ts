// These helpers audit a world's workspace, or its home.
import path from 'node:path';
import { Redactor } from '../../electron/secrets/redactor.ts';
import { Store } from '../../electron/store/store.ts';
import { Audit } from '../../electron/trust/audit/audit.ts';
import { Decisions } from '../../electron/trust/decisions.ts';
import type { World } from './world.ts';

interface Options {
  /** This folder of the world is audited. With `home`, it is the user's own set-up. */
  cwd?: string;
  env?: Record<string, string>;
}

/** The database is closed once `work` has ended. */
export async function withAudit<T>(world: World, { cwd = 'ws', env }: Options, work: (audit: Audit) => T | Promise<T>) {
  const store = new Store(world.app);
  const services = { store, decisions: new Decisions(store, 'library'), environment: { redactor: new Redactor() } };
  try {
    return await work(
      await Audit.of({ cwd: world.path(cwd), home: world.home, env: { ...world.env, ...env } }, services),
    );
  } finally {
    store.close();
  }
}

/** An item's path starts at the world's root, as in `ws/.mcp.json`. */
export async function auditWorld(world: World, options: Options = {}) {
  const { examined, items } = await withAudit(world, options, (audit) => audit.report());
  return { examined, items: items.map((item) => ({ ...item, path: path.relative(world.root, item.path) })) };
}

export async function itemsFor(tool: string, world: World, options: Options = {}) {
  return (await auditWorld(world, options)).items.filter(({ tools }) => tools.includes(tool));
}

export function acceptAll(world: World, options: Options = {}) {
  return withAudit(world, options, async (audit) =>
    audit.accept((await audit.report()).items.map((item) => item.fingerprint)),
  );
}
