// This file is the one place where Git talks to a server. The user's own settings count, so that private repositories
// work, but nothing may prompt, and nothing of the source's may run.
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { DotdeckError, systemCode } from '../../../shared/errors.ts';
import type { Variables } from '../../fs/paths.ts';
import { INERT_OPTIONS } from '../../processes/git.ts';
import { type Address, shownSource } from './address.ts';
import { type SourceContext, stopIfCancelled } from './context.ts';
import { gitFailed, lacksRef, noGit, refusesIds } from './failures.ts';
import { inMebibytes } from './limits.ts';
import { Repository } from './repository.ts';
import { setIdLength } from './scratch.ts';

const PROTOCOLS = ['https', 'http', 'ssh', 'git', 'file'];
const REMOTE = 'dotdeck-source';
const POLL_MS = 50;
const KEPT_CHARACTERS = 8192;
const PROGRESS = /(Receiving objects|Resolving deltas): +(\d+)%/g;
/** What comes is kept as one pack, whose size on the disk is then the size of the download. */
const SETTINGS = [
  'fetch.unpackLimit=1',
  'core.bigFileThreshold=64m',
  'gc.auto=0',
  'maintenance.auto=false',
  'fetch.writeCommitGraph=false',
  'credential.interactive=false',
];
/** Of Git's variables, only these say how to connect. Others, as in a hook, name the files of another repository. */
const isKept = ([name]: [string, unknown]) => !/^GIT_(?!CONFIG_|SSH|SSL_|HTTP_|PROXY_|EXEC_PATH$)/i.test(name);

function variablesFor(env: Variables): Variables {
  const allowed = env.GIT_ALLOW_PROTOCOL?.split(':') ?? PROTOCOLS;
  return {
    ...Object.fromEntries(Object.entries(env).filter(isKept)),
    GIT_ALLOW_PROTOCOL: PROTOCOLS.filter((name) => allowed.includes(name)).join(':') || 'none',
    GIT_NO_LAZY_FETCH: '1',
    GIT_TERMINAL_PROMPT: '0',
    GIT_ASKPASS: '',
    GCM_INTERACTIVE: 'never',
    // Each question of ssh's goes to a program that says no, whichever ssh command the user has set.
    SSH_ASKPASS: 'false',
    SSH_ASKPASS_REQUIRE: 'force',
    // The cause of a failure is read from Git's English.
    LC_ALL: 'C',
    LANGUAGE: 'en',
  };
}

function sizeOf(folder: string): number {
  try {
    const sizes = fs.readdirSync(folder).map((name) => fs.statSync(path.join(folder, name), { throwIfNoEntry: false }));
    return sizes.reduce((sum, stats) => sum + (stats?.size ?? 0), 0);
  } catch {
    return 0;
  }
}

/** A remote fetches from one URL into one temporary repository, so a second commit brings only what is new. */
export class Remote {
  readonly repository: Repository;
  readonly #context: SourceContext;
  readonly #address: Address;
  readonly #folder: string;
  #last: Promise<unknown> = Promise.resolve();
  #count = 0;
  #failure: unknown;

  constructor(context: SourceContext, address: Address) {
    this.#context = context;
    this.#address = address;
    this.#folder = context.scratch.newRepository();
    this.repository = new Repository(context, address.source, this.#folder, true);
  }

  /** The result is the commit's name in the repository, or says why the server did not give it. */
  fetch(ref: string, depth: number, ...options: string[]): Promise<{ name: string } | 'missing' | 'not-by-id'> {
    // Git locks a shallow repository while it fetches. A server that has failed once is not waited for again.
    const fetched = this.#last.then(() =>
      this.#failure ? Promise.reject(this.#failure) : this.#fetch(ref, depth, options),
    );
    this.#last = fetched.catch((error) => {
      this.#failure = error;
    });
    return fetched;
  }

  /** The list has the branches and tags whose names start with this and a slash. */
  async refsUnder(start: string): Promise<string[]> {
    const patterns = [`refs/heads/${start}/*`, `refs/tags/${start}/*`];
    const { isDone, stdout, stderr } = await this.#run([
      'ls-remote',
      '--heads',
      '--tags',
      '--refs',
      REMOTE,
      ...patterns,
    ]);
    if (!isDone) throw gitFailed('fetch', this.#address.source, stderr);
    return [...stdout.matchAll(/\trefs\/(?:heads|tags)\/(.+)/g)].map(([, name = '']) => name);
  }

  async #fetch(ref: string, depth: number, more: string[]): ReturnType<Remote['fetch']> {
    const name = `refs/fetched/${++this.#count}`;
    const options = ['--progress', `--depth=${depth}`, '--no-tags', '--no-recurse-submodules', ...more];
    const args = ['fetch', ...options, '--', REMOTE, `${ref}:${name}`];
    let answer = await this.#run(args);
    if (/mismatched algorithms|does not support our hash|object format/.test(answer.stderr)) {
      setIdLength(this.#folder, 64);
      answer = await this.#run(args);
    }
    if (answer.isDone) return { name };
    if (refusesIds(answer.stderr)) return 'not-by-id';
    if (lacksRef(answer.stderr)) return 'missing';
    throw gitFailed('fetch', this.#address.source, answer.stderr);
  }

  async #run(args: string[]): Promise<{ isDone: boolean; stdout: string; stderr: string }> {
    const { store, env, signal, limits, onProgress } = this.#context;
    const shown = shownSource(this.#address.source);
    const { spawnOwned } = await import('../../processes/spawn.ts');
    stopIfCancelled(this.#context);
    onProgress({ text: `Connecting to ${shown}`, percent: null });
    const settings = [...SETTINGS, `remote.${REMOTE}.url=${this.#address.url}`].flatMap((each) => ['-c', each]);
    const packs = path.join(this.#folder, 'objects/pack');
    const sizeBefore = sizeOf(packs);
    const { child, exited, end } = await spawnOwned(
      store,
      'git',
      [`--git-dir=${this.#folder}`, '--bare', ...INERT_OPTIONS, ...settings, ...args],
      { cwd: this.#folder, env: variablesFor(env), label: 'Git, fetching skills' },
    ).catch((error) => {
      throw systemCode(error) === 'ENOENT' ? noGit() : error;
    });
    child.stdin.end();
    const closed = once(child, 'close').catch(() => {});

    let [stdout, stderr, said, received, heardAt] = ['', '', 0, 0, performance.now()];
    let failure: DotdeckError | undefined;
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      said += text.length;
      stdout += text;
    });
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      said += text.length;
      stderr = (stderr + text).slice(-KEPT_CHARACTERS);
      const [, stage, percent] = [...text.matchAll(PROGRESS)].at(-1) ?? [];
      const verb = stage === 'Receiving objects' ? 'Fetching' : 'Unpacking';
      if (stage) onProgress({ text: `${verb} ${shown}`, percent: Math.min(Number(percent), 100) });
    });
    function check(): void {
      const now = said + sizeOf(packs) - sizeBefore;
      if (now !== received) [received, heardAt] = [now, performance.now()];
      if (received > limits.downloadBytes) {
        const limit = inMebibytes(limits.downloadBytes);
        const message = `${shown} is larger than ${limit}, which is the most that Dotdeck downloads. Clone it yourself, and add the folder.`;
        failure ??= new DotdeckError('limit_exceeded', message);
      } else if (performance.now() - heardAt > limits.silenceMs) {
        const message = `${shown} sent nothing for ${limits.silenceMs / 1000} seconds, so the fetch was ended. The server may be down, or Git may have been waiting for a sign-in.`;
        failure ??= new DotdeckError('fetch_failed', message);
      }
      if (failure || signal.aborted) void end();
    }
    const timer = setInterval(check, POLL_MS);
    const { code } = await exited;
    clearInterval(timer);
    await end();
    await closed;
    stopIfCancelled(this.#context);
    check();
    if (failure) throw failure;
    return { isDone: code === 0, stdout, stderr };
  }
}
