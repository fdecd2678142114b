// The main process compares two entries of one name, because the window holds only masked values.

import fs from 'node:fs';
import path from 'node:path';
import type { Comparison } from '../../shared/comparison.ts';
import { DotdeckError } from '../../shared/errors.ts';
import { readUnlessDatabase } from '../fs/database-files.ts';
import { maskLiteralSecrets } from '../secrets/masking.ts';
import type { Redactor } from '../secrets/redactor.ts';
import type { ResolvedEntry } from './entry.ts';
import { toEntry } from './manifest.ts';
import { type LastRead, readOpened } from './opened-files.ts';

/** The comparison runs in the main process, so it reads only this much of a skill's resources. */
const MAX_RESOURCES = 2000;
const MAX_RESOURCE_BYTES = 64 * 1024 * 1024;

/** A version holds a text as it was written, and as it may be shown. */
interface Version {
  written: string;
  masked: string;
}

function compareTexts(name: string, before: Version, after: Version): Comparison['texts'][number] {
  const linesOf = (text: string) => text.split('\n');
  const [oldWritten, oldMasked] = [new Set(linesOf(before.written)), new Set(linesOf(before.masked))];
  const [written, masked] = [linesOf(after.written), linesOf(after.masked)];
  const hidesChange = (line: string, index: number) =>
    written.length === masked.length && oldMasked.has(line) && !oldWritten.has(written[index] ?? '');
  return {
    name,
    isSame: before.written === after.written,
    before: before.masked,
    after: masked.map((line, index) => (hidesChange(line, index) ? `${line}  (another value)` : line)).join('\n'),
  };
}

/** Keys are sorted, since their order in the file means nothing. */
function settingsText(settings: object): string {
  const tidy = (_name: string, value: unknown) =>
    value && typeof value === 'object' && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : (value ?? undefined);
  return JSON.stringify(settings, tidy, 2);
}

/** The map holds a skill's files by relative path, with no link followed. It is null if there are too many. */
function listResources({ realPath }: ResolvedEntry): Map<string, string> | null {
  const root = path.dirname(realPath);
  const [files, folders] = [new Map<string, string>(), [root]];
  for (const folder of folders) {
    for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
      const file = path.join(folder, entry.name);
      if (file === realPath || entry.name === '.DS_Store' || entry.name === '.git') continue;
      if (entry.isDirectory()) folders.push(file);
      else files.set(path.relative(root, file), file);
    }
    if (files.size + folders.length > MAX_RESOURCES) return null;
  }
  return files;
}

function readBytes(file: string): Buffer {
  return readUnlessDatabase(file, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
}

/** Only names are given, because a resource such as `.env` may be nothing but secrets. */
function compareResources(from: ResolvedEntry, to: ResolvedEntry): Comparison['resources'] {
  let bytes = 0;
  function compare(before: string | undefined, after: string | undefined) {
    if (!before || !after) return before ? 'removed' : 'added';
    try {
      const [a, b] = [fs.lstatSync(before), fs.lstatSync(after)];
      if (a.isSymbolicLink() || b.isSymbolicLink())
        return fs.realpathSync.native(before) === fs.realpathSync.native(after) ? null : 'unread';
      if (a.size !== b.size || (a.mode ^ b.mode) & fs.constants.S_IXUSR) return 'changed';
      bytes += a.size;
      if (!a.isFile() || !b.isFile() || bytes > MAX_RESOURCE_BYTES) return 'unread';
      return readBytes(before).equals(readBytes(after)) ? null : 'changed';
    } catch {
      return 'unread';
    }
  }

  const unread = [{ name: 'The other files of the skill', state: 'unread' as const }];
  try {
    const [before, after] = [listResources(from), listResources(to)];
    if (!before || !after) return unread;
    return [...new Set([...before.keys(), ...after.keys()])].sort().flatMap((name) => {
      const state = compare(before.get(name), after.get(name));
      return state ? { name, state } : [];
    });
  } catch {
    return unread;
  }
}

export function compareEntries(lastRead: LastRead, keys: [from: string, to: string], redactor: Redactor): Comparison {
  const { resolution } = lastRead;
  const [from, to] = keys.map((key) => resolution?.entries.find((entry) => entry.key === key));
  if (!resolution || !from || !to) throw new DotdeckError('stale', 'One of the two entries is no longer there.');
  // An entry that shares its file is compared by its fields, so that its neighbours stay out of the picture.
  if (![from, to].every(({ source }) => /\.mdc?$/i.test(source.path))) {
    const settingsOf = (entry: ResolvedEntry): Version => {
      const state = entry.state === 'usable' ? {} : { [entry.state]: true };
      const shown = toEntry(entry);
      return {
        written: settingsText({ ...entry.extra, ...entry.fields, ...state }),
        masked: settingsText(redactor.value({ ...shown.extra, ...shown.fields, ...state })),
      };
    };
    return { texts: [compareTexts('settings.json', settingsOf(from), settingsOf(to))], resources: [], isWhole: false };
  }

  const versionOf = (file: string | undefined): Version => {
    const written = file ? readOpened(lastRead, file).text : '';
    return { written, masked: redactor.text(maskLiteralSecrets(written)) };
  };
  const configOf = ({ kind, source }: ResolvedEntry) =>
    kind === 'agent' && /^agent\.md$/i.test(path.basename(source.path))
      ? [...resolution.scan.disk.files.keys()].find(
          (file) => path.dirname(file) === path.dirname(source.path) && /^config\.json$/i.test(path.basename(file)),
        )
      : undefined;
  const texts = [compareTexts(path.basename(to.source.path), versionOf(from.source.path), versionOf(to.source.path))];
  const [before, after] = [configOf(from), configOf(to)];
  if (before || after) texts.push(compareTexts('config.json', versionOf(before), versionOf(after)));
  return { texts, resources: to.kind === 'skill' ? compareResources(from, to) : [], isWhole: true };
}
