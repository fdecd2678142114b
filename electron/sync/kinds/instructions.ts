import path from 'node:path';
import { appendParagraphs, hasParagraphs, splitBlock, withBlock, withoutBlock } from '../../formats/exported-block.ts';
import { splitFrontMatter } from '../../formats/front-matter.ts';
import { editFrontMatter } from '../../formats/front-matter-edit.ts';
import { toPlainText } from '../../formats/line-endings.ts';
import { normalizeId } from '../../formats/names.ts';
import { expandPath } from '../../fs/paths.ts';
import { effective } from '../../protocol/entry.ts';
import { fingerprintOf } from '../../protocol/fingerprint.ts';
import { Untranslatable } from '../adapter.ts';
import type { CodingTool, SyncContext, SyncedEntry } from '../context.ts';
import { ownFile } from '../own-servers.ts';
import { json, valueAt } from '../syntax.ts';
import {
  type Copy,
  editText,
  filesIn,
  inFile,
  type KindSyncer,
  type Offer,
  readEach,
  type Target,
} from './kind-syncer.ts';

type Entry = SyncedEntry<'instructions'>;

const ID = 'instructions';
const IMPORT_LINE = /^@(\S+)[ \t]*$/gm;

/** Cursor's globs are seldom valid YAML, so a rule's front matter is not parsed as that. */
function isConditional(file: string, block: string): boolean {
  if (file.endsWith('.mdc')) return !/^alwaysApply:\s*["']?true\b/im.test(block);
  if (file.endsWith('.instructions.md')) return !/^applyTo:\s*["']?\*\*(?:\/\*)?["']?\s*$/m.test(block);
  return /^paths:/m.test(block);
}

/** Settings that do not parse are reported with the servers, which share their file. */
function instructionFilesOf({ draft }: SyncContext, { places }: CodingTool): string[] {
  const { instructions = [], instructionsSetting: setting } = places;
  const [usual] = instructions;
  if (!setting || !usual) return instructions;
  const { found } = readEach([setting.file], (file) =>
    [valueAt(json.parse(draft.readText(file) ?? ''), setting.at)].flat(),
  );
  const names = found.filter((name): name is string => typeof name === 'string' && /^[^/\\]+\.md$/i.test(name));
  return names.length > 0 ? names.map((name) => path.join(path.dirname(usual), name)) : instructions;
}

export function instructionShelf(site: SyncContext, tool: CodingTool): KindSyncer<Entry> {
  const { draft, ledger, base, resolution } = site;
  const { overridingInstructions, instructionsHead = '', rules = [] } = tool.places;
  const usual = instructionFilesOf(site, tool);
  const instructions = overridingInstructions ? [overridingInstructions, ...usual] : usual;
  const read = (file: string) => inFile(file, () => splitBlock(toPlainText(draft.readText(file) ?? '')));
  const exists = (file: string) => draft.readText(file) !== null;
  const [ours, repositoryFile] = [path.join(site.folder, 'agents.md'), path.join(base, 'AGENTS.md')];
  const imported = (file: string) => ({ kind: 'imported', id: ID, path: file });
  const importsOf = (file: string) =>
    [...(tool.followsImports ? read(file).rest.matchAll(IMPORT_LINE) : [])].map(([, name = '']) =>
      expandPath(name, path.dirname(file), resolution.config.userHome),
    );

  function targetOf({ fields: { body }, realPath, source }: Entry): Target {
    const first = instructions.find(exists) ?? usual[0];
    if (!first) throw new Untranslatable(`${tool.name} keeps no instructions in a file in this scope.`);
    if (!body) throw new Untranslatable('It holds no text.');
    if (/^<!-- dotdeck:/m.test(body))
      throw new Untranslatable('It holds the comments that mark an export. Remove them.');
    const imports = importsOf(first);
    const file = imports.includes(repositoryFile) && read(first).exported === undefined ? repositoryFile : first;
    const { exported, rest } = read(file);
    // What was imported from here would otherwise stand twice: as it was, and as it is now.
    const isOrigin = exported === undefined && ledger.holds(imported(file), fingerprintOf(rest));
    const write = () => {
      const [hidden] =
        file === repositoryFile && !exists(file) ? effective(resolution.entries, 'repo-instructions') : [];
      if (hidden)
        draft.notes.push(
          `Dotdeck and OpenCode will read the new AGENTS.md and not ${path.basename(hidden.source.path)}. To keep its text, import it first.`,
        );
      editText(site, file, (text) => withBlock(isOrigin ? '' : text || instructionsHead, body));
      return fingerprintOf(body);
    };
    const target = { path: file, dropped: [], write };
    if (imports.includes(source.path) || draft.isSameFile(draft.realPath(file), realPath))
      return { ...target, match: 'native' };
    if (exported !== undefined)
      return { ...target, match: exported === body ? 'same' : 'different', found: fingerprintOf(exported) };
    if (isOrigin) return { ...target, match: rest.trim() === body ? 'same' : 'different' };
    return { ...target, match: hasParagraphs(rest, body) ? 'same' : 'absent' };
  }

  /** The file's own text, which is added to the end of `agents.md`. */
  function offerOf(file: string, rest: string): Offer<Entry> | undefined {
    const { block, body } = inFile(file, () => splitFrontMatter(rest));
    const isAlreadyRead = (name: string) => [ours, repositoryFile].includes(expandPath(name, path.dirname(file), base));
    const text = body.replace(IMPORT_LINE, (line, name: string) => (isAlreadyRead(name) ? '' : line)).trim();
    const target = ownFile(site, 'agents.md');
    const present = toPlainText(draft.readText(target) ?? '');
    if (!text || hasParagraphs(present, text) || (present && ledger.holds(imported(file), fingerprintOf(rest))))
      return undefined;
    if (isConditional(file, block))
      throw new Untranslatable('It applies only to some files or on request, and agents.md always applies.');
    const keys = [...block.matchAll(/^(?!alwaysApply|applyTo)([\w-]+):[ \t]*\S/gm)].map(([, key = '']) => key);
    return {
      summary: present ? 'Its text is added to the end of agents.md.' : 'Its text becomes agents.md.',
      dropped: [...keys, ...[...text.matchAll(IMPORT_LINE)].map(([line]) => line.trim())],
      isSameAs: () => false,
      write() {
        draft.keepAsPrivateAs(target, file);
        editText(site, target, (before) => (hasParagraphs(before, text) ? before : appendParagraphs(before, text)));
        if (text === rest.trim()) ledger.record(imported(file), fingerprintOf(rest));
      },
    };
  }

  function copiesIn(file: string): Copy<Entry>[] {
    if (!exists(file) || draft.isSameFile(file, ours)) return [];
    const { exported, rest } = read(file);
    const spelling = path.relative(base, file);
    const remove = () => {
      editText(site, file, withoutBlock);
      const isBare = ['', instructionsHead.trim()].includes(draft.readText(file)?.trim() ?? '');
      if (isBare && draft.state(file).type === 'file') draft.remove(file);
    };
    const copy = { spelling, path: file, remove };
    const blockOffer = (body: string): Offer<Entry> => ({
      summary: 'The instructions that were exported to it.',
      dropped: [],
      isSameAs: (entry) => entry.fields.body === body,
      write(_, replaced) {
        const target = ownFile(site, 'agents.md');
        draft.keepAsPrivateAs(target, file);
        editText(site, target, (text) => (replaced ? editFrontMatter(text, {}, body) : appendParagraphs(text, body)));
      },
    });
    // Dotdeck reads a repository's AGENTS.md itself.
    const isReadHere = site.scope === 'workspace' && draft.isSameFile(file, repositoryFile);
    return [
      ...(exported
        ? [{ ...copy, id: ID, fingerprint: () => fingerprintOf(exported), offer: () => blockOffer(exported) }]
        : []),
      ...(isReadHere
        ? []
        : [{ ...copy, id: normalizeId(spelling), fingerprint: () => '', offer: () => offerOf(file, rest) }]),
    ];
  }

  const listing = readEach(rules, (at) =>
    draft.state(draft.realPath(at)).type === 'file' ? [at] : filesIn(site, at, /\.mdc?$/),
  );
  const held = readEach([...new Set([...instructions, ...listing.found])], copiesIn);
  return { copies: held.found, problems: [...listing.problems, ...held.problems], targetOf };
}
