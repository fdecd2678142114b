// Most tools keep a command or a rule in a file of its own. Such files are compared, written and imported here.
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { editFrontMatter, type FrontMatterChanges } from '../../formats/front-matter-edit.ts';
import { normalizeId } from '../../formats/names.ts';
import { isInside } from '../../fs/confinement.ts';
import { fingerprintOf } from '../../protocol/fingerprint.ts';
import { inFile, type ReadResult } from '../../tools/read/files.ts';
import type { SyncContext } from '../context.ts';
import { editText } from '../edits.ts';
import type { SyncedEntry } from '../entries.ts';
import type { Copy, ExportTarget, Importable, KindSyncer } from './kind-syncer.ts';

export interface EntryFile<Content> {
  file: string;
  name: string;
  /** The content is the part of the file that an export writes, in the tool's own terms. */
  content: Content;
  /** The file has these keys or comments besides, which an export leaves alone. */
  additions: string[];
}

/** An import writes this into a Markdown file of `.agents`. */
export interface ImportedText {
  summary: string;
  keys: FrontMatterChanges;
  body: string;
  dropped: string[];
}

/** Each function may throw an `UntranslatableError`. */
export interface EntryFileFormat<Entry, Content> {
  files: ReadResult<EntryFile<Content>>;
  /** An entry that has no copy yet gets this file. */
  newFileFor(entry: Entry): string;
  toTool(entry: Entry): { content: Content; dropped: string[] };
  /** The result is the tool's file with this content. An empty text gives a new file. */
  edit(text: string, content: Content, file: string): string;
  fromTool(file: EntryFile<Content>): ImportedText;
  /** An imported entry with this name gets this file in `.agents`. */
  sourceFileFor(name: string): string;
}

export function entryFileSyncer<Entry extends SyncedEntry, Content>(
  context: SyncContext,
  format: EntryFileFormat<Entry, Content>,
): KindSyncer<Entry> {
  const { builder } = context;
  const { found, failures, problems } = format.files;
  const byId = Map.groupBy(found, ({ name }) => normalizeId(name));

  function targetOf(entry: Entry): ExportTarget {
    const [copy] = byId.get(entry.id) ?? [];
    const file = copy?.file ?? format.newFileFor(entry);
    const failure = copy ? undefined : [...failures].find(([at]) => isInside(file, at))?.[1];
    if (failure) throw failure;
    const { content, dropped } = format.toTool(entry);
    const isNative = builder.realPath(file) === entry.realPath;
    return {
      path: file,
      match: isNative ? 'native' : !copy ? 'absent' : isDeepStrictEqual(copy.content, content) ? 'same' : 'different',
      fingerprint: copy && fingerprintOf(copy.content),
      wanted: fingerprintOf(content),
      dropped,
      write: () => editText(context, file, (text) => inFile(file, () => format.edit(text, content, file))),
    };
  }

  function importableOf(copy: EntryFile<Content>): Importable<Entry> {
    const { summary, keys, body, dropped } = format.fromTool(copy);
    const applyTo = (text: string) => editFrontMatter(text, keys, body);
    return {
      summary,
      dropped,
      applyTo,
      isSameAs: (entry) => isDeepStrictEqual(format.toTool(entry).content, copy.content),
      write(name, replaced) {
        const target = replaced?.source.path ?? format.sourceFileFor(name);
        editText(context, target, (text) => inFile(target, () => applyTo(text)));
        builder.keepAsPrivateAs(target, copy.file);
      },
    };
  }

  const agentsFolder = path.join(context.realFolder, path.sep);
  const copies = found
    // A file that is reached through a link into `.agents` is the entry itself.
    .filter(({ file }) => !builder.realPath(file).startsWith(agentsFolder))
    .map(
      (copy): Copy<Entry> => ({
        id: normalizeId(copy.name),
        spelling: copy.name,
        path: copy.file,
        fingerprint: () => fingerprintOf(copy.content),
        hasAdditions: () => copy.additions.length > 0,
        remove: () => builder.remove(copy.file),
        toImportable: () => importableOf(copy),
      }),
    );
  return { copies, problems, targetOf };
}
