// This is the hash that the `skills` command puts in a lock.
import { createHash } from 'node:crypto';
import type { CheckedOut } from './tree.ts';

type Named = readonly [path: string, bytes: Buffer];

/**
 * The hash is of each file's path and then its bytes. `skills` sorts the paths in the user's language, and Dotdeck in
 * English, so that a whole team gets the same.
 */
export function folderHash(files: Iterable<Named>, language: string | null = 'en'): string {
  const digest = createHash('sha256');
  const sorted = [...files].sort(([one], [other]) => one.localeCompare(other, language ?? undefined));
  for (const [file, bytes] of sorted) digest.update(file).update(bytes);
  return digest.digest('hex');
}

/** Git for Windows leaves a file that is not text, or that has a carriage return already. */
function asOnWindows({ bytes, hasFixedEndings }: CheckedOut): Buffer {
  if (hasFixedEndings || bytes.includes(0) || bytes.includes('\r')) return bytes;
  return Buffer.from(bytes.toString('latin1').replaceAll('\n', '\r\n'), 'latin1');
}

/**
 * `skills` may have taken these other hashes of the same commit: in this machine's language, or on Windows, where a
 * checkout has CRLF and most often writes a link's target as a plain file.
 */
export function otherHashes(files: ReadonlyMap<string, CheckedOut>, links: readonly Named[]): string[] {
  const plain = [...files].map(([file, { bytes }]): Named => [file, bytes]);
  const windows = [...files].map(([file, each]): Named => [file, asOnWindows(each)]);
  const checkouts = [plain, windows].flatMap((each) => (links.length > 0 ? [each, [...each, ...links]] : [each]));
  const languages = new Intl.Collator().resolvedOptions().locale.startsWith('en') ? ['en'] : ['en', null];
  return checkouts.flatMap((each) => languages.map((language) => folderHash(each, language)));
}
