// This file writes a layout to a scratch folder, and asks Dotdeck about it.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { inspectTools } from '../../electron/inspection/inspect-tools.ts';
import { relativeName } from '../../electron/tools/load/folders.ts';
import type { LoadedEntry } from '../../electron/tools/load/loader.ts';
import { isInUse } from '../../shared/loading.ts';
import { createWorld, type World } from '../support/world.ts';
import type { AgentId, Layout, View } from './agent.ts';
import { NODE, ROOT, SERVER } from './files.ts';

export function hashOf(layout: Layout): string {
  return createHash('sha256').update(JSON.stringify(layout)).digest('hex').slice(0, 12);
}

/** The placeholders give way to the machine's paths, in keys as well as in values. */
export function filledIn<T>(value: T, world: World): T {
  if (typeof value === 'string') {
    const server = path.join(import.meta.dirname, 'server.mjs');
    return value.replaceAll(ROOT, world.root).replaceAll(NODE, process.execPath).replaceAll(SERVER, server) as T;
  }
  if (Array.isArray(value)) return value.map((each) => filledIn(each, world)) as T;
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map((pair) => filledIn(pair, world)));
}

export function build(layout: Layout): World {
  const world = createWorld();
  world.write(filledIn(layout.files, world));
  world.write({ [layout.cwd]: { folder: true } });
  for (const name of layout.reads ?? []) if (!world.exists(name)) world.write({ [name]: 'export {};\n' });
  return world;
}

/** A file is known by its real name, since a link carries the marker of its target. */
export function realName(file: string, world: World): string {
  return relativeName(fs.existsSync(file) ? fs.realpathSync(file) : file, world.root);
}

function nameOf({ kind, id, path: file, definition }: LoadedEntry, world: World): string {
  if (kind !== 'mcp-server') return realName(file, world);
  const name = `${realName(file, world)}#${id}`;
  const own = /"server=([^"]+)"/.exec(JSON.stringify(definition) ?? '')?.[1];
  return own?.startsWith(`${name}#`) ? own : name;
}

export async function viewOf(tool: AgentId, layout: Layout, world: World): Promise<View> {
  const { tools, examined } = await inspectTools({
    cwd: world.path(layout.cwd),
    home: world.home,
    env: { ...world.env, ...filledIn(layout.env, world) },
    assumeTrusted: layout.assumeTrusted,
  });
  const { findings, trust, whyStopped } = tools[tool];
  // A tool that a fault stops must use nothing, whatever it will use once that is fixed.
  const isHeldUp = ({ kind, state }: LoadedEntry) => whyStopped && kind !== 'settings' && isInUse(state);
  const entries = tools[tool].entries.map((entry) => ({
    ...entry,
    ...(isHeldUp(entry) && { state: 'ignored' as const, reason: whyStopped, cut: undefined, isHeldUp: true }),
    name: nameOf(entry, world),
  }));
  return { entries, layout, world, root: examined.root, findings, isTrusted: trust.isTrusted };
}
