// Ripgrep lists the repository, so that ignored trees are never entered and nothing of the repository's is run.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { forEachInSlices } from '../base/slices.ts';
import { gitIgnoreTest } from '../fs/git-ignore.ts';
import { type RipgrepOptions, ripgrep, unreadableIn, walkArguments } from '../processes/ripgrep.ts';
import { isAgentName } from '../tools/load/agent-names.ts';
import { TOOL_CHECKOUTS } from '../tools/sensitive-files.ts';

const MAX_LISTED_FILES = 1_000_000;
/** Most repositories are listed sooner, and so pay nothing for the search for endless rules. */
const PATIENCE_MS = 300;

export interface RepositoryListing {
  /** Each name starts at the root, and has forward slashes. Ignored files are not among them. */
  files: string[];
  /** The names of the folders that were searched are written the same way. The root's is empty. */
  folders: string[];
  /** These folders hold an agent file or a tool's folder, even an ignored one. The outermost come first. */
  agentFolders: string[];
  /** Each sentence names a part that was not searched. */
  gaps: string[];
}

/** These trees hold other people's projects, or further copies of this one, whether or not Git ignores them. */
const SKIPPED = ['node_modules', ...TOOL_CHECKOUTS];

export const isSkipped = (name: string) => [...SKIPPED, '.git'].some((each) => `/${name}`.endsWith(`/${each}`));

function childrenOf(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    // Ripgrep has named a folder that cannot be read.
    return [];
  }
}

/**
 * Ripgrep names no link and no ignored file, yet `CLAUDE.md` is often the one and `CLAUDE.local.md` the other. So the
 * folders that it entered are looked into once more, and `files` gains their links.
 */
async function findAgentFolders(
  root: string,
  folders: Set<string>,
  files: string[],
  userHome: string,
): Promise<string[]> {
  const isIgnored = gitIgnoreTest(root, userHome);
  const found: string[] = [];
  await forEachInSlices(folders, (name) => {
    const folder = name ? path.join(root, name) : root;
    const children = childrenOf(folder);
    if (children.some((child) => isAgentName(child.name))) found.push(folder);
    for (const child of children) {
      if (child.isFile()) continue;
      const below = name ? `${name}/${child.name}` : child.name;
      if (child.isSymbolicLink() && !isIgnored(path.join(folder, child.name))) files.push(below);
      if (!child.isDirectory()) continue;
      // A folder of nothing but links or ignored files has not been named.
      if (!folders.has(below) && !isSkipped(below) && !isIgnored(path.join(folder, child.name), true))
        folders.add(below);
    }
  });
  return found.sort();
}

function isEndless(file: string): boolean {
  try {
    const stats = fs.statSync(file);
    return !stats.isFile() && !stats.isDirectory();
  } catch {
    return false;
  }
}

/** Ripgrep never ends where a file of ignore rules is a pipe or a device, and a clone can bring a link to one. */
async function findEndlessRules(root: string, userHome: string, signal: AbortSignal): Promise<string | undefined> {
  await sleep(PATIENCE_MS, undefined, { signal });
  const isIgnored = gitIgnoreTest(root, userHome);
  const folders = [''];
  for (const folder of folders) {
    signal.throwIfAborted();
    const at = (name: string) => path.posix.join(folder, name);
    const endless = ['.gitignore', '.git/info/exclude'].map(at).find((name) => isEndless(path.join(root, name)));
    if (endless) return endless;
    const children = await fs.promises.readdir(path.join(root, folder), { withFileTypes: true }).catch(() => []);
    for (const child of children)
      if (child.isDirectory() && !isSkipped(at(child.name)) && !isIgnored(path.join(root, at(child.name)), true))
        folders.push(at(child.name));
  }
}

interface Walk extends Pick<RipgrepOptions, 'userHome' | 'signal' | 'onRecord'> {
  root: string;
  /** The walk starts again, so what it has named is forgotten. */
  restart?(): void;
}

/** Each sentence of the result names a part that could not be walked as Git would. */
async function listFiles(globs: readonly string[], { root, restart, ...options }: Walk): Promise<string[]> {
  const args = ['--files', ...walkArguments({ real: root, root }, options.userHome), ...globs];
  async function run(flags: string[], signal: AbortSignal): Promise<string[]> {
    const stderr = await ripgrep([...args, ...flags, '.'], { ...options, cwd: root, separator: '\0', signal });
    return unreadableIn(stderr).map((name) => `${name} cannot be read.`);
  }
  const [stuck, walked] = [new AbortController(), new AbortController()];
  const endless = findEndlessRules(root, options.userHome, walked.signal).catch(() => undefined);
  void endless.then((name) => name && stuck.abort());
  try {
    return await run([], AbortSignal.any([options.signal, stuck.signal]));
  } catch (error) {
    if (!stuck.signal.aborted) throw error;
    restart?.();
    const gap = `${await endless} is a pipe or a device, so Git's ignore rules were not followed.`;
    return [...(await run(['--no-ignore-vcs'], options.signal)), gap];
  } finally {
    walked.abort();
  }
}

/**
 * The search ends at the first file that has one of these names, in any letter case, or lies in a folder that has.
 * `skipped` is a glob, and `counts` may pass over a file by its name from the root.
 */
export async function holdsAnyOf(
  names: readonly string[],
  skipped: string,
  root: string,
  userHome: string,
  counts: (name: string) => boolean,
): Promise<boolean> {
  const globs = names.flatMap((name) => [`--iglob=**/${name}`, `--iglob=**/${name}/**`]);
  let isFound = false;
  const skipping = [...[...SKIPPED, '.git'].map((name) => `**/${name}`), skipped].map((glob) => `--iglob=!${glob}`);
  function onRecord(record: string): boolean {
    isFound ||= counts(record.slice('./'.length));
    return !isFound;
  }
  await listFiles([...globs, ...skipping], { root, userHome, signal: new AbortController().signal, onRecord });
  return isFound;
}

/** The root is a real path. */
export async function listRepository(root: string, userHome: string, signal: AbortSignal): Promise<RepositoryListing> {
  const files: string[] = [];
  const folders = new Set(['']);
  let last = '';
  function onRecord(record: string): boolean {
    const name = record.slice('./'.length);
    const folder = name.slice(0, Math.max(name.lastIndexOf('/'), 0));
    for (let at = folder; at !== last && !folders.has(at); at = at.slice(0, Math.max(at.lastIndexOf('/'), 0)))
      folders.add(at);
    last = folder;
    return files.push(name) < MAX_LISTED_FILES;
  }
  const globs = SKIPPED.map((name) => `--glob=!**/${name}`);
  const gaps = await listFiles(globs, { root, userHome, signal, onRecord, restart: () => files.splice(0) });
  if (files.length >= MAX_LISTED_FILES) {
    const gap = 'The folder holds over a million files, so the folders below the start were not searched.';
    return { files: [], folders: [], agentFolders: [], gaps: [gap] };
  }
  const agentFolders = await findAgentFolders(root, folders, files, userHome);
  // Node cannot open a name that is not UTF-8 by the text that it makes of it.
  const misnamed = [...folders].filter(
    (name) => path.basename(name).includes('\ufffd') && !fs.existsSync(path.join(root, name)),
  );
  return {
    files,
    folders: [...folders],
    agentFolders,
    gaps: [...gaps, ...misnamed.map((name) => `${name} was not searched, since its name is not UTF-8.`)],
  };
}
