// A `.gitattributes` can change the bytes that a checkout writes, and so the hash that `skills` takes. Git itself
// applies it here, in a temporary repository where no filter can run and no setting of the user's changes the result.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { MAX_FILE_BYTES } from '../../base/limits.ts';
import { flatMapInSlices } from '../../base/slices.ts';
import { sizeCounter } from './limits.ts';
import { isSafeName } from './names.ts';
import { Repository } from './repository.ts';
import { type CheckedOut, type Entry, parentOf } from './tree.ts';

const SETTINGS = ['core.autocrlf=false', 'core.eol=lf', 'core.ignoreCase=false', `core.attributesFile=${os.devNull}`];
const CONVERTS = /^(?:eol=crlf|ident=set|working-tree-encoding=(?!unset$).*)$/;
const FIXES_ENDINGS = /^(?:eol=(?:lf|crlf)|(?:text|crlf)=(?:unset|input))$/;

function foldersAbove(files: readonly Entry[]): Set<string> {
  const folders = new Set(['']);
  for (const file of files) for (let at = parentOf(file.path); !folders.has(at); at = parentOf(at)) folders.add(at);
  return folders;
}

/** Each path starts at the top of the repository, and `stored` has the files' blobs in the same order. */
export async function applyAttributes(
  repository: Repository,
  attributes: readonly Entry[],
  files: readonly Entry[],
  stored: Buffer[],
): Promise<CheckedOut[]> {
  // Git refuses a path that could not be installed either.
  const plain = files.filter((file) => file.path.split('/').every((name) => isSafeName(name)));
  const folders = foldersAbove(plain);
  const rules = attributes.filter((each) => each.size <= MAX_FILE_BYTES && folders.has(parentOf(each.path)));
  if (rules.length === 0 || plain.length === 0) return stored.map((bytes) => ({ bytes }));

  const { context, source } = repository;
  const objects = String(await repository.ask(['rev-parse', '--git-path', 'objects'])).slice(0, -1);
  const gitFolder = context.scratch.newRepository(rules[0]?.id?.length);
  const work = path.join(gitFolder, 'work');
  fs.mkdirSync(work);
  fs.writeFileSync(path.join(gitFolder, 'objects/info/alternates'), `${path.resolve(repository.folder, objects)}\n`);
  const options = [`--git-dir=${gitFolder}`, `--work-tree=${work}`, ...SETTINGS.flatMap((each) => ['-c', each])];
  const checkout = new Repository(context, source, work, false);
  const ask = async (args: string[], records: string[]) =>
    String(await checkout.ask([...options, ...args], records.map((record) => `${record}\0`).join('')));

  await ask(
    ['update-index', '-z', '--index-info'],
    [...rules, ...plain].map(({ id, path }) => `100644 ${id}\t${path}`),
  );
  const listed = await ask(
    ['check-attr', '--cached', '--all', '-z', '--stdin'],
    plain.map(({ path }) => path),
  );
  const [converted, fixed] = [new Set<string>(), new Set<string>()];
  for (const [, file = '', name, value] of listed.matchAll(/([^\0]*)\0([^\0]*)\0([^\0]*)\0/g)) {
    if (CONVERTS.test(`${name}=${value}`)) converted.add(file);
    if (FIXES_ENDINGS.test(`${name}=${value}`)) fixed.add(file);
  }

  // With --temp, Git names each file itself, so no name of the source's reaches the disk.
  const written = converted.size > 0 ? await ask(['checkout-index', '--temp', '-z', '--stdin'], [...converted]) : '';
  const places = new Map([...written.matchAll(/([^\t]+)\t([^\0]+)\0/g)].map(([, at = '', file]) => [file, at]));
  const count = sizeCounter(context.limits);
  return flatMapInSlices(stored.entries(), ([index, blob]) => {
    const file = files[index]?.path ?? '';
    const place = places.get(file);
    count(place ? fs.statSync(path.join(work, place)).size : blob.length);
    return [{ bytes: place ? fs.readFileSync(path.join(work, place)) : blob, hasFixedEndings: fixed.has(file) }];
  });
}
