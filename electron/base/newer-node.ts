import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { DotdeckError } from '../../shared/errors.ts';

/** A newer Node is installed beside Dotdeck, as an optional dependency. */
function findNode(): string | undefined {
  const name = `node-${process.platform}-${process.arch}`;
  const folders = createRequire(import.meta.url).resolve.paths(name) ?? [];
  return folders.map((folder) => path.join(folder, name, 'bin', 'node')).find((file) => existsSync(file));
}

/** The same program runs again on a newer Node, and this process exits with its status. */
export async function restartOnNewerNode(whyNeeded: string): Promise<never> {
  const node = findNode();
  if (!node || node === process.execPath) throw new DotdeckError('old_node', whyNeeded);
  const child = spawn(node, [...process.execArgv, ...process.argv.slice(1)], { stdio: 'inherit' });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  await once(child, 'exit');
  process.exit(child.exitCode ?? 1);
}
