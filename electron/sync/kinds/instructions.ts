import path from 'node:path';
import { isInUse } from '../../../shared/loading.ts';
import { fileOf } from '../../editing/plan/file-state.ts';
import {
  appendParagraphs,
  hasParagraphs,
  splitBlock,
  withBlock,
  withOnlyBlock,
  withoutBlock,
} from '../../formats/exported-block.ts';
import { splitFrontMatter, withFrontMatter } from '../../formats/front-matter.ts';
import { editFrontMatter } from '../../formats/front-matter-edit.ts';
import { toPlainText } from '../../formats/line-endings.ts';
import { normalizeId } from '../../formats/names.ts';
import { expandPath } from '../../fs/paths.ts';
import { effective } from '../../protocol/entry.ts';
import { fingerprintOf } from '../../protocol/fingerprint.ts';
import { UntranslatableError } from '../../tools/formats/errors.ts';
import { inFile, readEach } from '../../tools/read/files.ts';
import {
  IMPORT_LINE,
  isConditionalRule,
  listInstructions,
  otherRuleKeys,
  readInstructions,
} from '../../tools/read/instructions.ts';
import type { CodingTool } from '../../tools/tool.ts';
import { loadingWith, type SyncContext } from '../context.ts';
import { editText, inAgentsFolder } from '../edits.ts';
import type { SyncedEntry } from '../entries.ts';
import type { Loading } from '../loading.ts';
import type { Copy, ExportTarget, Importable, KindSyncer } from './kind-syncer.ts';

type Entry = SyncedEntry<'instructions'>;

const ID = 'instructions';

/** The result is true if the tool brings `file` in through the imports of its own files in this scope. */
function isImported(context: SyncContext, tool: CodingTool, file: string, loading: Loading): boolean {
  const { candidates } = listInstructions(tool, context.files);
  const seen = new Set<string>();
  const importerOf = (at: string) =>
    loading.entriesAt(tool, at, 'instructions').find(({ state, importedBy }) => importedBy && isInUse(state))
      ?.importedBy;
  for (let at = importerOf(file); at !== undefined && !seen.has(at); at = importerOf(at)) {
    if (candidates.includes(at)) return true;
    seen.add(at);
  }
  return false;
}

/**
 * The result is the file that takes the tool's exported instructions, which need not exist. A tool may load several of
 * its files together, and the block then stays in the one that has it.
 */
export function instructionsFileOf(context: SyncContext, tool: CodingTool): string | undefined {
  const { candidates, defaultFile } = listInstructions(tool, context.files);
  const exists = (file: string) => context.builder.readText(file) !== null;
  const hasBlock = (file: string) =>
    inFile(file, () => splitBlock(readInstructions(file, context.files) ?? '')).exported !== undefined;
  const present = candidates.filter(exists);
  const isLoaded = (file: string) => context.teamLoading.takesInstructions(tool, file);
  const first = present.find((file) => hasBlock(file) && isLoaded(file)) ?? present[0] ?? defaultFile;
  if (!first || context.scope === 'global' || !present.includes(first) || hasBlock(first)) return first;
  // An import of an AGENTS.md that is still to be written counts too.
  const repositoryFile = path.join(context.base, 'AGENTS.md');
  const loading = exists(repositoryFile)
    ? context.teamLoading
    : loadingWith(context, [[repositoryFile, fileOf(Buffer.from('Text.'), null)]]);
  return isImported(context, tool, repositoryFile, loading) ? repositoryFile : first;
}

export function instructionSyncer(context: SyncContext, tool: CodingTool): KindSyncer<Entry> {
  const { builder, records, base, resolution } = context;
  const { instructionsFrontMatter } = tool.paths;
  const instructionsHeader = instructionsFrontMatter ? withFrontMatter(instructionsFrontMatter) : '';
  const listing = listInstructions(tool, context.files);
  const read = (file: string) => inFile(file, () => splitBlock(readInstructions(file, context.files) ?? ''));
  const exists = (file: string) => builder.readText(file) !== null;
  const [agentsFile, repositoryFile] = [path.join(context.folder, 'agents.md'), path.join(base, 'AGENTS.md')];
  const imported = (file: string) => ({ kind: 'imported', id: ID, path: file });

  function targetOf({ fields: { body }, realPath, source }: Entry): ExportTarget {
    const file = instructionsFileOf(context, tool);
    if (!file) throw new UntranslatableError(`${tool.name} keeps no instructions in a file in this scope.`);
    if (!body) throw new UntranslatableError('It holds no text.');
    if (/^<!-- dotdeck:/m.test(body))
      throw new UntranslatableError('It holds the comments that mark an export. Remove them.');
    const { exported, rest } = read(file);
    // What was imported from here would otherwise stand twice: as it was, and as it is now.
    const isOrigin = exported === undefined && records.matches(imported(file), fingerprintOf(rest));
    const write = () => {
      const [hidden] =
        file === repositoryFile && !exists(file) ? effective(resolution.entries, 'repo-instructions') : [];
      if (hidden)
        builder.notes.push(
          `Dotdeck will read the new AGENTS.md and not ${path.basename(hidden.source.path)}. To keep its text, import it first.`,
        );
      editText(context, file, (text) =>
        isOrigin ? withOnlyBlock(text, body) : withBlock(text || instructionsHeader, body),
      );
    };
    const target = { path: file, dropped: [], wanted: fingerprintOf(body), write };
    if (builder.isSameFile(builder.realPath(file), realPath)) return { ...target, match: 'native' };
    if (isImported(context, tool, source.path, context.teamLoading))
      return { ...target, path: source.path, match: 'native' };
    if (exported !== undefined)
      return { ...target, match: exported === body ? 'same' : 'different', fingerprint: fingerprintOf(exported) };
    if (isOrigin) return { ...target, match: rest.trim() === body ? 'same' : 'different' };
    return { ...target, match: hasParagraphs(rest, body) ? 'same' : 'absent' };
  }

  /** The file's own text, outside any exported block, is added to the end of `agents.md`. */
  function importableOf(file: string, rest: string): Importable<Entry> | undefined {
    const { block, body } = inFile(file, () => splitFrontMatter(rest));
    const isAlreadyRead = (name: string) =>
      [agentsFile, repositoryFile].includes(expandPath(name, path.dirname(file), base));
    const text = body.replace(IMPORT_LINE, (line, name: string) => (isAlreadyRead(name) ? '' : line)).trim();
    const target = inAgentsFolder(context, 'agents.md');
    const present = toPlainText(builder.readText(target) ?? '');
    if (!text || hasParagraphs(present, text) || (present && records.matches(imported(file), fingerprintOf(rest))))
      return undefined;
    if (isConditionalRule(file, block))
      throw new UntranslatableError('It applies only to some files or on request, and agents.md always applies.');
    return {
      summary: present ? 'Its text is added to the end of agents.md.' : 'Its text becomes agents.md.',
      dropped: [...otherRuleKeys(block), ...[...text.matchAll(IMPORT_LINE)].map(([line]) => line.trim())],
      isSameAs: () => false,
      write() {
        builder.keepAsPrivateAs(target, file);
        editText(context, target, (before) => (hasParagraphs(before, text) ? before : appendParagraphs(before, text)));
        if (text === rest.trim()) records.record(imported(file), fingerprintOf(rest));
      },
    };
  }

  function copiesIn(file: string): Copy<Entry>[] {
    if (!exists(file) || builder.isSameFile(file, agentsFile)) return [];
    const { exported, rest } = read(file);
    const spelling = path.relative(base, file);
    const remove = () => {
      editText(context, file, withoutBlock);
      const isBare = ['', instructionsHeader.trim()].includes(builder.readText(file)?.trim() ?? '');
      if (isBare && builder.state(file).type === 'file') builder.remove(file);
    };
    const copy = { spelling, path: file, remove };
    const importableBlock = (body: string): Importable<Entry> => ({
      summary: 'The instructions that were exported to it.',
      dropped: [],
      isSameAs: (entry) => entry.fields.body === body,
      write(_, replaced) {
        const target = inAgentsFolder(context, 'agents.md');
        builder.keepAsPrivateAs(target, file);
        editText(context, target, (text) =>
          replaced ? editFrontMatter(text, {}, body) : appendParagraphs(text, body),
        );
      },
    });
    // Dotdeck reads a repository's AGENTS.md itself.
    const isReadHere = context.scope === 'workspace' && builder.isSameFile(file, repositoryFile);
    return [
      ...(exported
        ? [
            {
              ...copy,
              id: ID,
              fingerprint: () => fingerprintOf(exported),
              toImportable: () => importableBlock(exported),
            },
          ]
        : []),
      ...(isReadHere
        ? []
        : [
            {
              ...copy,
              id: normalizeId(spelling),
              fingerprint: () => undefined,
              toImportable: () => importableOf(file, rest),
            },
          ]),
    ];
  }

  const copies = readEach(listing.found, copiesIn);
  return { copies: copies.found, problems: [...listing.problems, ...copies.problems], targetOf };
}
