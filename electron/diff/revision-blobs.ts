// This file gives the contents of a revision's files. Most are on the disk as they were, and so are read from there:
// that needs no process, and they come with the line endings and filters of a checkout, though no filter is run.
import { hash } from 'node:crypto';
import path from 'node:path';
import { DotdeckError } from '../../shared/errors.ts';
import { MAX_FILE_BYTES } from '../base/limits.ts';
import { entryOnDisk } from '../fs/follow-links.ts';
import { untouchedTest } from '../fs/git-index.ts';
import { readPlainFile } from '../fs/plain-file.ts';
import { askGitSync, batchBlobs, type GitAnswer, lfsPointerOf, objectIdOf } from '../processes/git.ts';
import { gitFailure } from './revision-name.ts';

export interface Blob {
  /** The name starts at the root of its repository or submodule, and has forward slashes. */
  name: string;
  id: string;
}

const MAX_BATCH = { files: 1024, bytes: 64 * 2 ** 20 };

/** Git would give these bytes this ID, in a repository whose IDs are as long as `like`. */
const idOf = (bytes: Buffer, like: string) => objectIdOf('blob', bytes, like.length === 64 ? 'sha256' : 'sha1');

/** A partial clone lacks some objects, and Git fetches them for any comparison that the user asks for. */
export function unreadable(root: string, commit: string, what: string, answer: GitAnswer): DotdeckError {
  const settings = askGitSync(root, ['config', '--get-regexp', String.raw`^remote\..*\.promisor$|\.partialclone$`]);
  if (settings.status !== 0)
    return gitFailure(root, { ...answer, stderr: answer.stderr || (answer.errorCode ? '' : `it lacks ${what}.`) });
  const emptyTree = hash(commit.length === 64 ? 'sha256' : 'sha1', 'tree 0\0');
  return new DotdeckError(
    'config',
    `${root} is a partial clone that lacks ${what}, and Dotdeck fetches nothing. Clone with no --filter, or have Git fetch the revision's files with:\n  git diff --shortstat ${emptyTree} ${commit}`,
  );
}

/** These are the blobs of one commit, in one repository or submodule. */
export class Blobs {
  /** The loaders take an error for a missing file, so whoever ran them asks for this afterwards. */
  failure: DotdeckError | undefined;
  readonly all: Blob[] = [];
  readonly #root: string;
  readonly #commit: string;
  readonly #stagedId: (name: string) => string | undefined;
  readonly #isUntouched: ReturnType<typeof untouchedTest>;
  readonly #fetched = new Map<string, Buffer>();
  readonly #contents = new Map<Blob, Buffer | undefined>();
  #batchSize = 1;

  constructor(root: string, commit: string, stagedId: (name: string) => string | undefined) {
    this.#root = root;
    this.#commit = commit;
    this.#stagedId = stagedId;
    this.#isUntouched = untouchedTest(root);
  }

  /** The bytes are as a checkout would write them. The result is undefined where the disk has just these. */
  unlessOnDisk(blob: Blob): Buffer | undefined {
    if (!this.#contents.has(blob)) this.#contents.set(blob, this.#compare(blob));
    return this.#contents.get(blob);
  }

  targetOf(link: Blob): string {
    const entry = entryOnDisk(path.join(this.#root, link.name));
    const written = entry.type === 'link' ? entry.target.replaceAll(path.sep, '/') : '';
    const target = idOf(Buffer.from(written), link.id) === link.id ? written : String(this.#read(link));
    return target.replaceAll('/', path.sep);
  }

  #compare(blob: Blob): Buffer | undefined {
    const { name, id } = blob;
    const file = path.join(this.#root, name);
    const small = readPlainFile(file, MAX_FILE_BYTES);
    if (small && idOf(small, id) === id) return undefined;
    const staged = this.#stagedId(name);
    // A filter's work cannot be undone here, but the index knows that nobody has written to the file since.
    if (staged === id && this.#isUntouched(name, id)) return undefined;
    const onDisk = small ?? readPlainFile(file);
    if (!onDisk) return this.#read(blob);
    const diskId = idOf(onDisk, id);
    if (diskId === id) return undefined;

    // Where the index has these very bytes, the line endings were committed, and so are a change like any other.
    const isConverted = diskId !== staged && onDisk.includes('\r\n') && !onDisk.includes(0);
    const withEndings = (bytes: Buffer, ending: string) =>
      Buffer.from(bytes.toString('latin1').replace(/\r?\n/g, ending), 'latin1');
    if (isConverted && idOf(withEndings(onDisk, '\n'), id) === id) return undefined;
    const bytes = this.#read(blob);
    const pointed = lfsPointerOf(bytes);
    if (pointed && pointed === hash('sha256', onDisk)) return undefined;
    return isConverted && !bytes.includes('\r') && !bytes.includes(0) ? withEndings(bytes, '\r\n') : bytes;
  }

  #read(blob: Blob): Buffer {
    if (this.failure) throw this.failure;
    if (!this.#fetched.has(blob.id) && this.#batchSize > 1) this.#fetch(this.#neighboursOf(blob), MAX_BATCH.bytes);
    const answer = this.#fetched.has(blob.id) ? undefined : this.#fetch([blob]);
    const bytes = this.#fetched.get(blob.id);
    if (bytes) return bytes;
    if (answer) this.failure ??= unreadable(this.#root, this.#commit, `the contents of ${blob.name}`, answer);
    throw this.failure;
  }

  /** The readers cannot wait for a process that stays, so each one that is started brings more of what may come next. */
  #neighboursOf(blob: Blob): Blob[] {
    const extension = path.extname(blob.name);
    const alike = this.all.filter((each) => each.name.endsWith(extension) && !this.#fetched.has(each.id));
    const at = Math.max(alike.indexOf(blob), 0);
    return [blob, ...alike.slice(at + 1, at + this.#batchSize)];
  }

  /** What came before a failure is kept. */
  #fetch(blobs: readonly Blob[], maxBuffer?: number): GitAnswer {
    this.#batchSize = Math.min(this.#batchSize * 4, MAX_BATCH.files);
    const input = Buffer.from(blobs.map(({ id }) => `${id}\n`).join(''));
    const answer = askGitSync(this.#root, ['cat-file', '--batch'], { input, ...(maxBuffer && { maxBuffer }) });
    for (const [id, bytes] of batchBlobs(answer.stdout)) this.#fetched.set(id, bytes);
    return answer;
  }
}
