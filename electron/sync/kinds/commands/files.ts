// Most tools keep a command in a file of its own. Such files are compared, written and imported here.
import { isDeepStrictEqual } from 'node:util';
import { editFrontMatter, type FrontMatterChanges } from '../../../formats/front-matter-edit.ts';
import { normalizeId } from '../../../formats/names.ts';
import { isInside } from '../../../fs/confinement.ts';
import { fingerprintOf } from '../../../protocol/fingerprint.ts';
import { UntranslatableError, unlessUntranslatable } from '../../../tools/formats/errors.ts';
import { inFile, type ReadResult } from '../../../tools/read/files.ts';
import type { SyncContext } from '../../context.ts';
import { editText } from '../../edits.ts';
import type { SyncedEntry } from '../../entries.ts';
import type { Copy, ExportTarget, Importable, KindSyncer } from '../kind-syncer.ts';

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
  /** The plan says this of the file once it is imported. */
  note?: string;
}

/** Each function may throw an `UntranslatableError`. */
export interface EntryFileFormat<Entry, Content, File extends EntryFile<Content> = EntryFile<Content>> {
  files: ReadResult<File>;
  /** An entry that has no copy yet gets this file. */
  newFileFor(entry: Entry): string;
  toTool(entry: Entry): { content: Content; dropped: string[] };
  /** The result is the tool's file with this content. An empty text gives a new file. */
  edit(text: string, content: Content, file: string, copy: File | undefined, entry: Entry): string;
  /** `replaced` is the text of the entry that the import changes, which may hold more than the tool could carry. */
  fromTool(file: File, replaced?: string): ImportedText;
  /** The file says what the entry does, although an export would spell it in another way or refuse it. */
  saysTheSame?(file: File, entry: Entry): boolean;
  /** The default removes the file. */
  remove?(file: File): void;
  /** An imported entry with this name gets this file in `.agents`. */
  sourceFileFor(name: string): string;
}

export function entryFileSyncer<
  Entry extends SyncedEntry,
  Content,
  File extends EntryFile<Content> = EntryFile<Content>,
>(context: SyncContext, format: EntryFileFormat<Entry, Content, File>): KindSyncer<Entry> {
  const { builder } = context;
  const { found, failures, problems } = format.files;
  const byId = Map.groupBy(found, ({ name }) => normalizeId(name));
  const isInAgents = (file: string) => isInside(builder.realPath(file), context.realFolder);

  function translate(entry: Entry, copy: File | undefined) {
    try {
      const { content, dropped } = format.toTool(entry);
      const isSame = copy && (isDeepStrictEqual(copy.content, content) || format.saysTheSame?.(copy, entry));
      return { content, dropped, isSame: Boolean(isSame) };
    } catch (error) {
      if (!(error instanceof UntranslatableError && copy && format.saysTheSame?.(copy, entry))) throw error;
      return { content: copy.content, dropped: [], isSame: true };
    }
  }

  function targetOf(entry: Entry): ExportTarget {
    const [copy] = byId.get(entry.id) ?? [];
    const file = copy?.file ?? format.newFileFor(entry);
    const failure = copy ? undefined : [...failures].find(([at]) => isInside(file, at))?.[1];
    if (failure) throw failure;
    const real = builder.realPath(file);
    if (real === entry.realPath)
      return { path: file, match: 'native', wanted: fingerprintOf(entry.fields), dropped: [], write() {} };
    if (isInside(real, context.realFolder))
      throw new UntranslatableError(
        `${context.loading.shown(file)} lies behind a link into .agents, where an export writes nothing.`,
      );
    const { content, dropped, isSame } = translate(entry, copy);
    return {
      path: file,
      match: !copy ? 'absent' : isSame ? 'same' : 'different',
      fingerprint: copy && fingerprintOf(copy.content),
      wanted: fingerprintOf(content),
      dropped,
      write: () => editText(context, file, (text) => inFile(file, () => format.edit(text, content, file, copy, entry))),
    };
  }

  function importableOf(copy: File): Importable<Entry> {
    const fresh = format.fromTool(copy);
    const { summary, dropped, note } = fresh;
    // A name that `.agents` cannot take is refused here, before anything is in the plan.
    format.sourceFileFor(copy.name);
    function applyTo(text: string): string {
      const { keys, body } = text ? format.fromTool(copy, text) : fresh;
      return editFrontMatter(text, keys, body);
    }
    return {
      summary,
      dropped,
      applyTo,
      isSameAs: (entry) => unlessUntranslatable(() => translate(entry, copy).isSame) ?? false,
      write(name, replaced) {
        const target = replaced?.source.path ?? format.sourceFileFor(name);
        editText(context, target, (text) => inFile(target, () => applyTo(text)));
        builder.keepAsPrivateAs(target, copy.file);
        if (note) builder.notes.push(`${copy.file}: ${note}`);
      },
    };
  }

  const copies = found
    // A file that is reached through a link into `.agents` is the entry itself.
    .filter(({ file }) => !isInAgents(file))
    .map(
      (copy): Copy<Entry> => ({
        id: normalizeId(copy.name),
        spelling: copy.name,
        path: copy.file,
        fingerprint: () => fingerprintOf(copy.content),
        hasAdditions: () => copy.additions.length > 0,
        remove: () => (format.remove ? format.remove(copy) : builder.remove(copy.file)),
        toImportable: () => importableOf(copy),
      }),
    );
  return { copies, problems, targetOf };
}
