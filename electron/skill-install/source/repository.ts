// This file reads the objects of a local repository, or of a temporary one that a fetch has filled.
import { DotdeckError } from '../../../shared/errors.ts';
import { askGit, batchBlobs, type GitAnswer } from '../../processes/git.ts';
import { shownSource } from './address.ts';
import { type SourceContext, stopIfCancelled } from './context.ts';
import { gitFailed, noGit } from './failures.ts';

/** This is the listing of about half a million files. A few objects made by hand can list billions. */
const MAX_LISTING_BYTES = 64 * 2 ** 20;

export interface Commit {
  id: string;
  treeId: string;
}

/** A local source may be a folder inside its repository, which `base` then names. */
export interface Revision {
  repository: Repository;
  commit: Commit;
  base: string;
}

export class Repository {
  readonly context: SourceContext;
  readonly source: string;
  readonly folder: string;
  readonly #options: string[];

  /** Git may be set to use a bare repository only where it is named outright. */
  constructor(context: SourceContext, source: string, folder: string, isBare: boolean) {
    this.context = context;
    this.source = source;
    this.folder = folder;
    this.#options = isBare ? [`--git-dir=${folder}`, '--bare'] : [];
  }

  /** The result is undefined where the repository has no such commit. */
  async commitOf(name: string): Promise<Commit | undefined> {
    const input = `${name}^{commit}\n${name}^{commit}^{tree}\n`;
    const answer = String(await this.ask(['cat-file', '--batch-check'], input));
    const [, id, treeId] = /^(\w+) commit \d+\n(\w+) tree /.exec(answer) ?? [];
    return id && treeId ? { id, treeId } : undefined;
  }

  async blobs(files: readonly { path: string; id?: string; size: number }[]): Promise<Buffer[]> {
    if (files.length === 0) return [];
    const input = [...new Set(files.map(({ id }) => `${id}\n`))].join('');
    const room = files.reduce((sum, { size }) => sum + size + 128, 0);
    const blobs = new Map(batchBlobs(await this.ask(['cat-file', '--batch'], input, room)));
    return files.map(({ path, id = '' }) => {
      const bytes = blobs.get(id);
      if (!bytes) throw gitFailed('read', this.source, `it lacks the contents of ${path}.`);
      return bytes;
    });
  }

  async ask(args: string[], input?: string, maxBuffer = MAX_LISTING_BYTES): Promise<Buffer> {
    const { env, signal } = this.context;
    stopIfCancelled(this.context);
    const answer = await askGit(this.folder, [...this.#options, ...args], { env, signal, input, maxBuffer });
    stopIfCancelled(this.context);
    if (answer.status !== 0) throw this.#failure(answer);
    return answer.stdout;
  }

  #failure({ errorCode, stderr }: GitAnswer): DotdeckError {
    if (errorCode === 'ENOENT') return noGit();
    if (errorCode !== 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER') return gitFailed('read', this.source, stderr);
    return new DotdeckError('limit_exceeded', `${shownSource(this.source)} has too many files to look through.`);
  }
}
