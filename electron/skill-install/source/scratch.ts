// Git works for a source in temporary repositories, which hold no hook, template or setting of anyone's.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { DotdeckError, messageOf } from '../../../shared/errors.ts';
import type { Variables } from '../../fs/paths.ts';

const REMOVAL = { recursive: true, force: true, maxRetries: 5 };
const PREFIX = 'dotdeck-source-';
const ABANDONED_MS = 24 * 60 * 60 * 1000;
const open = new Set<string>();

process.on('exit', () => {
  for (const folder of open) fs.rmSync(folder, REMOVAL);
});

export function setIdLength(repository: string, length: number): void {
  const format = length === 64 ? '1\n[extensions]\n\tobjectformat = sha256' : '0';
  fs.writeFileSync(path.join(repository, 'config'), `[core]\n\trepositoryformatversion = ${format}\n`);
}

/** A Dotdeck that was killed could not remove its own folder. What cannot be removed is another user's. */
async function removeAbandoned(parent: string): Promise<void> {
  const names = await fs.promises.readdir(parent).catch(() => []);
  const folders = names.filter((name) => name.startsWith(PREFIX)).map((name) => path.join(parent, name));
  await Promise.allSettled(
    folders.map(async (folder) => {
      const isOld = Date.now() - (await fs.promises.lstat(folder)).mtimeMs > ABANDONED_MS;
      if (isOld && !open.has(folder)) await fs.promises.rm(folder, REMOVAL);
    }),
  );
}

export class Scratch {
  readonly #parent: string;
  #folder: string | undefined;
  #count = 0;

  constructor(env: Variables) {
    this.#parent = path.resolve(env.TMPDIR || os.tmpdir());
  }

  /** The repository is written by hand, since `git init` costs a process and copies the user's template. */
  newRepository(idLength = 40): string {
    try {
      this.#folder ??= fs.mkdtempSync(path.join(this.#parent, PREFIX));
      open.add(this.#folder);
      const repository = path.join(this.#folder, String(++this.#count));
      for (const name of ['objects/pack', 'objects/info', 'refs', 'info'])
        fs.mkdirSync(path.join(repository, name), { recursive: true });
      fs.writeFileSync(path.join(repository, 'HEAD'), 'ref: refs/heads/none\n');
      // These attributes win over all others, so that a source cannot call on a filter that the user has set up.
      fs.writeFileSync(path.join(repository, 'info/attributes'), '* -filter\n');
      setIdLength(repository, idLength);
      return repository;
    } catch (error) {
      throw new DotdeckError('fetch_failed', `Dotdeck cannot make a temporary folder: ${messageOf(error)}`);
    }
  }

  async remove(): Promise<void> {
    if (!this.#folder) return;
    await Promise.all([fs.promises.rm(this.#folder, REMOVAL), removeAbandoned(this.#parent)]);
    open.delete(this.#folder);
  }
}
