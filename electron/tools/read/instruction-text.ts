// A tool's file of instructions is made to stand by itself here: its imports become their text, and its paths start at
// the folder in which the tools are started.
import path from 'node:path';
import { DotdeckError } from '../../../shared/errors.ts';
import { splitFrontMatter } from '../../formats/front-matter.ts';
import { toPlainText } from '../../formats/line-endings.ts';
import { type Paragraph, paragraphsOf } from '../../formats/paragraphs.ts';
import { expandPath, relativeWithSlashes } from '../../fs/paths.ts';
import { findKeyBlocks, findShapes } from '../../secrets/token-shapes.ts';
import { asInstructions, isImportable } from '../load/claude-code/imports.ts';
import { MAX_IMPORT_DEPTH as CLAUDE_DEPTH } from '../load/claude-code/instruction-reader.ts';
import { findImports } from '../load/gemini/imports.ts';
import { MAX_IMPORT_DEPTH as GEMINI_DEPTH } from '../load/gemini/instructions.ts';
import type { CodingTool } from '../tool.ts';
import { type FileReader, ifReadable } from './files.ts';
import { listInstructions } from './instructions.ts';

interface ImportSyntax {
  maxDepth: number;
  /** The lines are counted from 1. */
  find(text: string): { name: string; line: number }[];
}

const CLAUDE_IMPORTS: ImportSyntax = {
  maxDepth: CLAUDE_DEPTH,
  find: (text) => asInstructions(text).imports.filter(({ name, isIncidental }) => !isIncidental && isImportable(name)),
};

const GEMINI_IMPORTS: ImportSyntax = {
  maxDepth: GEMINI_DEPTH,
  find: (text) => findImports(text).map(({ written, line }) => ({ name: written, line })),
};

/** Most readers of AGENTS.md follow no import, so a line of that shape stays text there. */
export function importSyntaxOf(
  file: string,
  tools: readonly CodingTool[],
  files: FileReader,
): ImportSyntax | undefined {
  if (path.basename(file) === 'AGENTS.md') return undefined;
  const owner = tools.find((tool) => listInstructions(tool, files).candidates.includes(file))?.id;
  if (owner === 'gemini') return GEMINI_IMPORTS;
  return owner === 'claude-code' ? CLAUDE_IMPORTS : undefined;
}

interface TextOptions {
  files: FileReader;
  syntax: ImportSyntax | undefined;
  home: string;
  /** Paths start here afterwards. Without a root, as for the user's own files, they stay as they are. */
  root: string | undefined;
  /** The result says why this file's text must stay where it is, and is undefined if it may be taken. */
  whyLeft(file: string): string | undefined;
}

export interface StandaloneText {
  text: string;
  /** The text of these files was brought in. */
  brought: string[];
  /** These imports are not in the text, and stay in the tool's file. Each name is as that file would write it. */
  left: { name: string; file: string; why: string }[];
}

/** One text may have this many imports, which may bring in this many characters. */
const [MAX_NAMES, MAX_LENGTH] = [1000, 1_000_000];

const LINK = /(`+)[^`\n]{0,2000}\1|(\]\(<?|^ {0,3}\[(?!\^)[^\]\n]{1,200}\]: +(?=\S*[./]\w))([^\s()<>]{1,1000})/gm;
const isRelative = (target: string) => !/^(?:[a-z][\w+.-]*:|[/#~$<{])/i.test(target);
const slashed = (from: string, to: string) => relativeWithSlashes(from, to) || '.';

export const hasRelativeLinks = (text: string) =>
  paragraphsOf(text).some(
    ({ type, text }) =>
      type !== 'code' && [...text.matchAll(LINK)].some(([, code, , target = '']) => !code && isRelative(target)),
  );

/** The front matter is as it was written. A text whose first line only looks like its start has none. */
export function splitHeader(text: string): { header: string; body: string } {
  const split = ifReadable(() => splitFrontMatter(text));
  const body = split?.body ?? text.trim();
  return {
    header: text
      .trimEnd()
      .slice(0, text.trimEnd().length - body.length)
      .trim(),
    body,
  };
}

function asCode(text: string, name: string): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `\`${name}\`:\n\n${fence}${path.extname(name).slice(1)}\n${text}\n${fence}`;
}

/** `body` is what `top` holds below its front matter. */
export function standaloneTextOf(top: string, body: string, options: TextOptions): StandaloneText {
  const { files, syntax, home, root } = options;
  const result: StandaloneText = { text: '', brought: [], left: [] };
  const seen = new Set([top]);
  let [length, names] = [0, 0];

  function withLinksMoved({ type, text }: Paragraph, folder: string): string {
    if (type === 'code' || root === undefined || folder === root) return text;
    return text.replace(LINK, (all, code?: string, opening = '', target = '') => {
      if (code || !isRelative(target)) return all;
      // Many writers start a path at the repository's root, wherever their file lies.
      const exists = (from: string) => {
        const at = path.resolve(from, target.replace(/[#?].*/, ''));
        return ifReadable(() => files.isFile(at) || files.list(at).length > 0);
      };
      return exists(root) && !exists(folder) ? all : opening + slashed(root, path.resolve(folder, target));
    });
  }

  /** The result is the text that the import brings, false if it stays behind, or undefined if it names no file. */
  function follow(name: string, from: string, depth: number): string | false | undefined {
    const file = expandPath(name, path.dirname(from), home);
    if (seen.has(file)) return result.left.some((each) => each.file === file) ? false : '';
    const leave = (why: string) => {
      const isRooted = name.startsWith('~') || path.isAbsolute(name);
      result.left.push({ name: isRooted || from === top ? name : slashed(path.dirname(top), file), file, why });
      seen.add(file);
      return false as const;
    };
    // A name that is meant as a file stays behind whether or not this machine has it.
    const isPath = /^(?:~|\.\.?)?\/|^\.\w|\.(?:md|mdc|markdown|txt)$/i.test(name);
    const isThere = ifReadable(() => files.isFile(file));
    if (!isPath && !isThere) return undefined;
    const why = options.whyLeft(file);
    if (why) return leave(why);
    if (!isThere) return leave('there is no such file');
    if (depth >= (syntax?.maxDepth ?? 0)) return undefined;
    const saved = ifReadable(() => toPlainText(files.readText(file) ?? ''));
    if (saved === undefined) return leave('it cannot be read as text');
    length += saved.length;
    if (length > MAX_LENGTH) return leave('the imports hold too much');
    if (findShapes(saved).length > 0 || findKeyBlocks(saved).length > 0) return leave('it may hold secrets');
    seen.add(file);
    result.brought.push(file);
    if (/^(?:\.(?:md|mdc|markdown|txt))?$/i.test(path.extname(file)))
      return expand(file, splitHeader(saved).body, depth + 1);
    return asCode(saved.trim(), slashed(root ?? path.dirname(top), file));
  }

  function expand(file: string, text: string, depth: number): string {
    const found = text.includes('@') ? (syntax?.find(text) ?? []) : [];
    names += found.length;
    if (names > MAX_NAMES)
      throw new DotdeckError('limit_exceeded', `${top} has more than 1,000 @ imports, with the files that it imports.`);
    const imports = Map.groupBy(found, ({ line }) => line - 1);
    const lines = text.split('\n');
    const parts: string[] = [];
    let done = 0;
    for (const paragraph of paragraphsOf(text)) {
      const brought: string[] = [];
      const own = withLinksMoved(paragraph, path.dirname(file))
        .split('\n')
        .flatMap((written, index) => {
          let line = written;
          for (const { name } of imports.get(paragraph.start + index) ?? []) {
            const taken = follow(name, file, depth);
            if (taken === undefined) continue;
            if (taken) brought.push(taken);
            const spelling = `@${name.replaceAll(' ', '\\ ')}`;
            if (line.replace(/^\s*[*+-] /, '').trim() === spelling) return [];
            const isMoved = root !== undefined && isRelative(name);
            const shown = isMoved ? slashed(root, path.resolve(path.dirname(file), name)) : name;
            // Without its sign the name imports nothing in any tool.
            line = line.replaceAll(spelling, () => shown);
          }
          return line;
        });
      const whole = [own.join('\n'), ...brought].filter(Boolean).join('\n\n');
      if (whole) parts.push([...lines.slice(done, paragraph.start), whole].join('\n'));
      if (brought.length > 0 && lines[paragraph.end]?.trim()) parts.push('');
      done = paragraph.end;
    }
    return parts.join('\n').trim();
  }

  result.text = expand(top, body, 0);
  return result;
}
