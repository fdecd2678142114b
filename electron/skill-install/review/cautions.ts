// No tool runs a skill's scripts or the commands in its pages by itself, but the model is told to. So the audit's
// cautions are looked for in those too.
import path from 'node:path';
import type { Caution } from '../../../shared/audit.ts';
import { MAX_FILE_BYTES } from '../../base/limits.ts';
import { forEachInSlices } from '../../base/slices.ts';
import { fencesOf } from '../../formats/fences.ts';
import { toPlainText } from '../../formats/line-endings.ts';
import { startOf } from '../../inspection/options.ts';
import { Cautions, capped, downloadsQuotedIn } from '../../trust/audit/cautions/cautions.ts';
import type { Code, Language } from '../../trust/audit/commands/programs.ts';
import { languageOf } from '../../trust/audit/commands/source-code.ts';
import { seenThrough } from '../../trust/file-hashes.ts';
import type { SkillFile } from '../skill-files.ts';
import { type ChangedSkill, isSame, shown } from './files.ts';
import type { Side } from './sides.ts';

const PAGE = /\.(?:mdx?|markdown|txt)$/i;
const FENCE = /^[\s>]*(?:```|~~~)/;
const PROMPT = /^[\s>]*\$ /;
/** A block with no language is as often a diagram or an output, so only its lines that start like a command count. */
const COMMAND = /^\s*(?:\$ |[a-z.~/][\w./-]* )/;
const BLOCKS: [RegExp, Language][] = [
  [/^(?:(?:ba|z)?sh|shell|console|terminal|fish|powershell|pwsh|ps1|bat|cmd|!|)$/, 'shell'],
  [/^(?:python3?|py)$/, 'python'],
  [/^(?:javascript|typescript|m?js|ts)$/, 'javascript'],
];

/** A piece of code starts on this line of its file. */
type Piece = Code & { line: number };

function codeInPage(lines: readonly string[]): Piece[] {
  const fences = fencesOf(lines);
  const pieces: Piece[] = [];
  let block: Piece | undefined;
  for (const [index, written] of lines.entries()) {
    const [fence, line] = [fences[index], index + 1];
    if (fence === undefined)
      for (const [, text = ''] of written.matchAll(/`([^`]+)`/g))
        if (COMMAND.test(text)) pieces.push({ language: 'shell', text: text.replace(PROMPT, ''), line });
    const language = fence === undefined ? undefined : BLOCKS.find(([names]) => names.test(fence))?.[1];
    const isCode = fence !== '' || COMMAND.test(written) || block?.text.endsWith('\\');
    if (!language || !isCode || FENCE.test(written)) block = undefined;
    else if (block) block.text += `\n${written.replace(PROMPT, '')}`;
    else {
      block = { language, text: written.replace(PROMPT, ''), line };
      pieces.push(block);
    }
  }
  return pieces;
}

/** Most manuals name packages to install. Only one that the skill's own text has fetched and run is worth a word. */
const isWorthAWord = (page: string, { type, message }: Caution) =>
  type !== 'unpinned-package' || (page === 'SKILL.md' && message.startsWith('Runs'));

function cautionsIn(name: string, { bytes, isExecutable }: SkillFile, inCode: (code: Code) => Caution[]): Caution[] {
  if (bytes.length > MAX_FILE_BYTES || bytes.includes(0)) return [];
  const text = toPlainText(bytes.toString());
  const language = languageOf(name, text, isExecutable && path.extname(name) === '');
  if (language && language !== 'other' && !PAGE.test(name)) return inCode({ language, text });
  const lines = text.split('\n');
  const pieces = language ? [{ language, text, line: 1 }] : [];
  return [
    ...[...pieces, ...(PAGE.test(name) ? codeInPage(lines) : [])].flatMap((piece) =>
      inCode(piece).map((caution) => ({ ...caution, line: piece.line + (caution.line ?? 1) - 1 })),
    ),
    // A recipe, a package's script or a file of data can be run too.
    ...lines.flatMap((line, index) => downloadsQuotedIn(line).map((caution) => ({ ...caution, line: index + 1 }))),
  ].filter((caution) => isWorthAWord(name, caution));
}

/** The result has a list for each skill, without what the same file held before. */
export async function cautionsOf(
  { options, layer, files }: Side,
  skills: readonly ChangedSkill[],
): Promise<Caution[][]> {
  const { start, root } = startOf(options);
  const isGlobal = layer === 'global';
  const cautions = new Cautions({ root: isGlobal ? start.home : root, home: start.home, isGlobal });
  const all: Caution[][] = [];
  for (const { path: folder, before, after } of skills) {
    const found: Caution[] = [];
    await forEachInSlices(after, ([name, file]) => {
      const was = before?.get(name);
      if (isSame(was, file)) return;
      const realPath = path.join(files.realPath(folder), name);
      const inCode = (code: Code) =>
        seenThrough(options.overlay, () => cautions.inScript({ name, code, realPath }, isGlobal ? [] : [start.cwd]));
      const known = new Set(was && cautionsIn(name, was, inCode).map(({ message }) => message));
      for (const each of cautionsIn(name, file, inCode))
        if (!known.has(each.message)) found.push({ ...each, script: name });
    });
    all.push(
      capped(found).map((each) => ({ ...each, message: shown(each.message), script: shown(each.script ?? '') })),
    );
  }
  return all;
}
