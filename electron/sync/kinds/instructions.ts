import path from 'node:path';
import { appendParagraphs, hasParagraphs, splitBlock, withBlock, withoutBlock } from '../../formats/exported-block.ts';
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
  importedFiles,
  isConditionalRule,
  listInstructions,
  otherRuleKeys,
  readInstructions,
} from '../../tools/read/instructions.ts';
import type { CodingTool } from '../../tools/tool.ts';
import type { SyncContext } from '../context.ts';
import { editText, inAgentsFolder } from '../edits.ts';
import type { SyncedEntry } from '../entries.ts';
import type { Copy, ExportTarget, Importable, KindSyncer } from './kind-syncer.ts';

type Entry = SyncedEntry<'instructions'>;

const ID = 'instructions';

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
    const first = listing.candidates.find(exists) ?? listing.defaultFile;
    if (!first) throw new UntranslatableError(`${tool.name} keeps no instructions in a file in this scope.`);
    if (!body) throw new UntranslatableError('It holds no text.');
    if (/^<!-- dotdeck:/m.test(body))
      throw new UntranslatableError('It holds the comments that mark an export. Remove them.');
    const inFirst = read(first);
    const imports = importedFiles(tool, first, inFirst.rest, resolution.config.userHome);
    const file = imports.includes(repositoryFile) && inFirst.exported === undefined ? repositoryFile : first;
    const { exported, rest } = file === first ? inFirst : read(file);
    // What was imported from here would otherwise stand twice: as it was, and as it is now.
    const isOrigin = exported === undefined && records.matches(imported(file), fingerprintOf(rest));
    const write = () => {
      const [hidden] =
        file === repositoryFile && !exists(file) ? effective(resolution.entries, 'repo-instructions') : [];
      if (hidden)
        builder.notes.push(
          `Dotdeck and OpenCode will read the new AGENTS.md and not ${path.basename(hidden.source.path)}. To keep its text, import it first.`,
        );
      editText(context, file, (text) => withBlock(isOrigin ? '' : text || instructionsHeader, body));
      return fingerprintOf(body);
    };
    const target = { path: file, dropped: [], write };
    if (imports.includes(source.path) || builder.isSameFile(builder.realPath(file), realPath))
      return { ...target, match: 'native' };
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
            { ...copy, id: normalizeId(spelling), fingerprint: () => '', toImportable: () => importableOf(file, rest) },
          ]),
    ];
  }

  const copies = readEach(listing.found, copiesIn);
  return { copies: copies.found, problems: [...listing.problems, ...copies.problems], targetOf };
}
