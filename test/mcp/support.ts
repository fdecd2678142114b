import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'vitest';
import { readProcesses } from '../../electron/processes/identity.ts';
import { eventually } from '../support/eventually.ts';
import { config } from '../support/resolution.ts';
import { GLOBAL } from '../support/samples.ts';
import { scratchHost, scratchWorld } from '../support/scratch.ts';
import { PROJECT_ROOT } from '../support/world.ts';

export const CANARY = 'canary-7f3a9c1e5b2d4f60';
const fixture = (name: string) => path.join(PROJECT_ROOT, 'test/fixtures/servers', name);
export const installed = (name: string) =>
  path.join(PROJECT_ROOT, 'node_modules/@modelcontextprotocol', name, 'dist/index.js');
export const ON_LOOPBACK = ['--import', pathToFileURL(fixture('loopback.mjs')).href];

export const node = (...args: string[]) => ({ command: process.execPath, args });
/** Each start adds its process id to `marker` in the user's home. */
export const unruly = (...args: string[]) => ({
  ...node(fixture('unruly.mjs'), ...args),
  env: { MARKER: `\${HOME}/marker`, BROKEN_IF: `\${HOME}/broken`, API_TOKEN: `\${API_TOKEN:-}` },
});
export const quirky = node(fixture('quirky.mjs'));
/** The image is a PNG of one pixel. */
export const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
export const wrapped = { ...unruly(), ...node(fixture('wrapper.mjs'), fixture('unruly.mjs')) };

export const servers = (mcpServers: object, root = GLOBAL) => ({ [`${root}/mcp.json`]: { json: { mcpServers } } });
export const worldWith = (files) => scratchWorld({ ...config(), ...files });
export const isRunning = (pid: number) => readProcesses(pid).some(({ isZombie }) => !isZombie);
export const marked = (world) =>
  world.exists('home/marker') ? world.read('home/marker').trim().split('\n').map(Number) : [];

/** The result has the process ids of the server, its wrapper and its helper, once the `busy` tool has begun. */
export async function busyTree(world) {
  await eventually(() => expect(marked(world).filter(isRunning)).toHaveLength(3));
  return marked(world);
}

export async function open(files, options = {}) {
  const world = worldWith(files);
  const host = scratchHost(world, options);
  const workspace = host.open();
  await workspace.loaded();
  const pool = workspace.servers;
  return {
    world,
    host,
    workspace,
    pool,
    status: (id: string) => pool.list().find((server) => server.id === id),
    about: async (id: string) => JSON.parse((await pool.call(id, 'about', {})).text),
    approve: async (id: string) =>
      workspace.approvals.approve(await workspace.approvals.show({ kind: 'mcp-server', id })),
  };
}
