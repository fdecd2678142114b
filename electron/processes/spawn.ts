import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import spawn from 'cross-spawn';
import type { Variables } from '../fs/paths.ts';
import type { Store } from '../store/store.ts';
import { identityOf, ownIdentity } from './identity.ts';
import { forgetTree } from './orphans.ts';
import { endTree, killTree, markOf, NO_LEADER, TREE_VARIABLE, type Tree } from './tree.ts';
import { findWindowsProgram, systemProgram } from './windows-programs.ts';

export interface SpawnOptions {
  cwd: string;
  /** The process gets these variables, and inherits none. */
  env: Variables;
  /** The label says what the process is. It is stored, so it must hold no secret. */
  label: string;
}

export interface OwnedProcess {
  child: ChildProcessWithoutNullStreams;
  /** The promise settles when the first process exits. The rest of its tree is then ended unasked. */
  exited: Promise<{ code: number | null; signal: NodeJS.Signals | null }>;
  /** The whole tree is ended. The promise never rejects, and a second call only waits for it. */
  end(): Promise<void>;
}

const living = new Set<Tree>();

process.on('exit', () => {
  for (const tree of living) killTree(tree);
});

function isFile(file: string): boolean {
  try {
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** The working folder is kept out of each search that Windows, cross-spawn or a batch file makes for a bare name. */
function onWindows(command: string, env: Variables): { program: string; env: Variables } {
  const program = findWindowsProgram(command, env, isFile);
  if (!program) throw Object.assign(new Error(`spawn ${command} ENOENT`), { code: 'ENOENT' });
  // cross-spawn runs a batch file through this variable of Dotdeck's own process, or else through a bare cmd.exe.
  process.env.ComSpec ||= systemProgram('cmd.exe');
  return { program, env: { ...env, NoDefaultCurrentDirectoryInExePath: '1' } };
}

/**
 * The process tree is recorded, so that it cannot outlive Dotdeck for long. The promise rejects if it cannot be
 * recorded, or cannot start.
 */
export async function spawnOwned(
  store: Store,
  command: string,
  args: readonly string[],
  { cwd, env: given, label }: SpawnOptions,
): Promise<OwnedProcess> {
  const { program, env } = process.platform === 'win32' ? onWindows(command, given) : { program: command, env: given };
  const owner = ownIdentity();
  const mark = markOf(owner) + randomUUID();
  // The row comes first, so that a crash at any moment leaves one, and nothing starts unless it can be written.
  const unstarted = { pid: NO_LEADER, started: mark };
  const insert = 'INSERT INTO child_processes VALUES (?, ?, ?, ?, ?)';
  store.write(() => store.run(insert, unstarted.pid, unstarted.started, owner.pid, owner.started, label));
  let tree: Tree | undefined;
  try {
    const child = spawn(program, args, {
      cwd,
      env: { ...env, [TREE_VARIABLE]: mark },
      // On Windows this would open a console instead of a group.
      detached: process.platform !== 'win32',
      windowsHide: true,
    }) as ChildProcessWithoutNullStreams;
    if (child.pid === undefined) throw (await once(child, 'error'))[0];
    const leader = identityOf(child.pid);
    tree = { leader, mark, child };
    const update = 'UPDATE OR REPLACE child_processes SET pid = ?, started = ? WHERE pid = ? AND started = ?';
    store.write(() => store.run(update, leader.pid, leader.started, unstarted.pid, unstarted.started));
    return own(store, child, tree);
  } catch (error) {
    if (tree) killTree(tree);
    else forgetTree(store, unstarted);
    throw error;
  }
}

function own(store: Store, child: ChildProcessWithoutNullStreams, tree: Tree): OwnedProcess {
  living.add(tree);
  let ending: Promise<void> | undefined;
  const end = () => {
    ending ??= endTree(tree)
      .then(() => {
        living.delete(tree);
        forgetTree(store, tree.leader);
      })
      // The row stays, and the next start deals with it.
      .catch(() => {});
    return ending;
  };
  // Writing to a process that has gone fails, and its exit already says so.
  child.stdin.on('error', () => {});
  const exited: OwnedProcess['exited'] = new Promise((resolve) => {
    child.on('exit', (code, signal) => resolve({ code, signal }));
    // On Windows, cross-spawn reports a missing command in place of the exit.
    child.on('error', () => resolve({ code: 1, signal: null }));
  });
  void exited.then(end);
  return { child, exited, end };
}
