// No tool runs a skill's scripts or the commands in its pages by itself, but the model is told to. So the audit's
// cautions are looked for in those too.
import path from 'node:path';
import type { Caution } from '../../../shared/audit.ts';
import { MAX_FILE_BYTES } from '../../base/limits.ts';
import { forEachInSlices } from '../../base/slices.ts';
import { fencesOf } from '../../formats/fences.ts';
import { toPlainText } from '../../formats/line-endings.ts';
import { startOf } from '../../inspection/options.ts';
import { Cautions, capped } from '../../trust/audit/cautions/cautions.ts';
import type { Code } from '../../trust/audit/commands/programs.ts';
import { languageOf } from '../../trust/audit/commands/source-code.ts';
import { seenThrough } from '../../trust/file-hashes.ts';
import type { SkillFile, SkillFiles } from '../skill-files.ts';
import { isSame, shown } from './files.ts';
import type { Side } from './sides.ts';

const PAGE = /\.(?:md|mdx|markdown|txt)$/i;
const SHELL_BLOCK = /^(?:(?:ba|z)?sh|shell|console|terminal|fish|powershell|pwsh|ps1|bat|cmd|!|)$/;

/** A piece of code starts on this line of its file. */
type Piece = Code & { line: number };

function commandsInPage(text: string): Piece[] {
  const lines = text.split('\n');
  const fences = fencesOf(lines);
  const pieces: Piece[] = [];
  let block: Piece | undefined;
  for (const [index, line] of lines.entries()) {
    const language = fences[index];
    if (language === undefined || !SHELL_BLOCK.test(language) || /^[\s>]*(?:```|~~~)/.test(line)) block = undefined;
    else if (block) block.text += `\n${line.replace(/^\s*\$ /, '')}`;
    else {
      block = { language: 'shell', text: line.replace(/^\s*\$ /, ''), line: index + 1 };
      pieces.push(block);
    }
    if (language === undefined)
      for (const [, span = ''] of line.matchAll(/`([^`]+)`/g))
        if (span.includes(' ')) pieces.push({ language: 'shell', text: span, line: index + 1 });
  }
  return pieces;
}

function piecesOf(name: string, { bytes, isExecutable }: SkillFile): Piece[] {
  if (bytes.length > MAX_FILE_BYTES || bytes.includes(0)) return [];
  const text = toPlainText(bytes.toString());
  if (PAGE.test(name)) return commandsInPage(text);
  const language = languageOf(name, text, isExecutable && path.extname(name) === '');
  return language ? [{ language, text, line: 1 }] : [];
}

/** The result has a list for each skill, without what the same file held before. */
export async function cautionsOf(
  { options, layer, files }: Side,
  skills: readonly { path: string; before: SkillFiles | null; after: SkillFiles }[],
): Promise<Caution[][]> {
  const { start, root } = startOf(options);
  const isGlobal = layer === 'global';
  const cautions = new Cautions({ root: isGlobal ? start.home : root, home: start.home, isGlobal });
  function inFile(folder: string, name: string, file: SkillFile): Caution[] {
    const realPath = path.join(files.realPath(folder), name);
    return piecesOf(name, file).flatMap((code) =>
      seenThrough(options.overlay, () => cautions.inScript({ name, code, realPath }, isGlobal ? [] : [start.cwd])).map(
        (caution) => ({ ...caution, line: code.line + (caution.line ?? 1) - 1 }),
      ),
    );
  }
  const all: Caution[][] = [];
  for (const { path: folder, before, after } of skills) {
    const found: Caution[] = [];
    await forEachInSlices(after, ([name, file]) => {
      const was = before?.get(name);
      if (isSame(was, file)) return;
      const known = new Set(was && inFile(folder, name, was).map(({ message }) => message));
      found.push(...inFile(folder, name, file).filter(({ message }) => !known.has(message)));
    });
    all.push(
      capped(found).map((each) => ({ ...each, message: shown(each.message), script: shown(each.script ?? '') })),
    );
  }
  return all;
}
