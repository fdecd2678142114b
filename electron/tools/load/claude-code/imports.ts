// This file finds the `@path` imports in a file of instructions. Claude Code takes them from Markdown's prose alone.
import path from 'node:path';
import { asMarkdown, type Markdown } from './front-matter.ts';

export interface Import {
  /** The path is as it was written, without the `@` and any `#section`. */
  name: string;
  line: number;
  /** The import stands in a code span or a comment of a list item, where its writer hardly meant one. */
  isIncidental: boolean;
}

export interface Instructions extends Markdown {
  imports: Import[];
  /** The model would get this text, which has no front matter and no comment that stands on lines of its own. */
  text: string;
}

/** Claude Code 2.1.358 was seen to import these, and a name with no extension. */
const TEXT_EXTENSIONS = new Set(
  `adoc asciidoc astro bash bat c cc cfg cjs clj cljc cljs cmake cmd conf config cpp cs css csv cts cxx dart diff edn ejs
  elm env erb erl ex exs f f90 f95 fish for go gql gradle graphql h hbs hpp hrl hs htm html hxx ini jade java js json jsx
  kt kts latex less lhs lock log lua make makefile md mjs ml mli mts org patch php pl pm properties proto ps1 pug py pyi
  pyw r rake rb rs rst sass sbt scala scss sh sql svelte swift tex text toml ts tsx txt vue xml yaml yml zsh`.split(
    /\s+/,
  ),
);

export function isImportable(file: string): boolean {
  const extension = path.extname(file).slice(1).toLowerCase();
  return extension === '' || TEXT_EXTENSIONS.has(extension);
}

const FENCE = /^ {0,3}(`{3,}(?=[^`]*$)|~{3,})/;
const QUOTE = /^ {0,3}> ?/;
const ITEM = /^( {0,3}(?:[*+-]|\d{1,9}[.)]))( {1,4}(?! )| |$)/;
const HEADING = /^ {0,3}#{1,6}(\s|$)/;
const RULE = /^ {0,3}(([-*_]) *(\2 *){2,}|=+ *)$/;
const DEFINITION = /^ {0,3}\[[^\]]+\]: *\S+( +["'(].*["')])? *$/;
const COMMENT_START = /^ {0,3}<!--/;
const RAW_START = /^ {0,3}<(script|pre|style|textarea)(\s|>|$)/i;
const BLOCK_TAG =
  /^ {0,3}<\/?(address|article|aside|blockquote|body|caption|center|d[dlt]|details|dialog|div|fieldset|figure|footer|form|h[1-6]|head|header|hr|html|iframe|li|link|main|menu|meta|nav|[ou]l|option|p|param|search|section|summary|table|tbody|t[dhr]|tfoot|thead|title)(\s|\/?>|$)/i;
const TAG = String.raw`</?[A-Za-z][\w-]*(?:\s+[A-Za-z_:][\w.:-]*(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'=<>]+))?)*\s*/?>`;
const LONE_TAG = new RegExp(`^ {0,3}${TAG}\\s*$`);

// Each part has a bound, so that a long line of signs that never close takes linear time.
const NOT_PROSE = new RegExp(
  String.raw`\\[!-/:-@[-\x60{-~\n]|(?<!\x60)(\x60+)(?!\x60).{1,2000}?(?<!\x60)\1(?!\x60)|<!--.{0,2000}?-->|${TAG}|!\[[^\]]{0,500}\]\([^)]{0,500}\)`,
  'gs',
);
const LINK = /\[([^[\]]{0,500})\](\([^)]{0,500}\))/g;
const EMPHASIS = /(?<![\w*])(\*{1,3}|_{1,3})(?![\s*_])(.{1,500}?)(?<![\s*_])\1(?![\w*])/gs;
const IMPORT = /(?<=^|\s)@((?:[^\s\\]|\\ )+)/g;
/** Punctuation is taken for part of any other name. */
const AFTER_MARKDOWN = /(?<=\.md)[.,:;!?)\]}]+$/i;
const MAX_NESTING = 20;

const isBlank = (line: string) => line.trim() === '';
const blanked = (text: string) => text.replace(/[^\n]/g, ' ');
const endsParagraph = (line: string) =>
  [FENCE, QUOTE, HEADING, RULE, COMMENT_START, RAW_START, BLOCK_TAG].some((start) => start.test(line)) ||
  /^ {0,3}([*+-]|1[.)]) /.test(line);

/** The search ends with the last comment's end, so that many comments that never close take linear time. */
function withoutComments(text: string, comments: RegExp): string {
  const end = text.lastIndexOf('-->') + '-->'.length;
  return text.slice(0, end).replace(comments, blanked) + text.slice(end);
}

/** Spaces take the place of all that is not prose, since an import may start straight after any of it. */
function proseOf(text: string): string {
  const inner = (_: string, sign: string, words: string) => blanked(sign) + words + blanked(sign);
  return text
    .replace(NOT_PROSE, blanked)
    .replace(LINK, (_, words: string, target: string) => ` ${words} ${blanked(target)}`)
    .replace(EMPHASIS, inner)
    .replace(EMPHASIS, inner);
}

function importsInText(text: string, firstLine: number, isIncidental = false): Import[] {
  return text.split('\n').flatMap((line, index) =>
    [...line.matchAll(IMPORT)].flatMap(([, written = '']) => {
      const name = written.replace(/#.*/, '').replaceAll('\\ ', ' ').replace(AFTER_MARKDOWN, '');
      return /^([\w.-]|~\/|\/.)/.test(name) ? { name, line: firstLine + index, isIncidental } : [];
    }),
  );
}

/** `lines` have lost the marks of the quotes and list items that they stand in. */
function importsInBlocks(lines: string[], firstLine: number, depth = 0, isInItem = false): Import[] {
  const found: Import[][] = [];
  let at = 0;
  const endOf = (isEnd: (line: string, index: number) => boolean, from = at + 1) => {
    let end = from;
    while (end < lines.length && !isEnd(lines[end] ?? '', end)) end += 1;
    return end;
  };
  /** A line with no mark still belongs to a quote or an item if it goes on with a paragraph there. */
  const goesOn = (line: string, index: number) =>
    !isBlank(line) && !isBlank(lines[index - 1] ?? '') && !endsParagraph(line) && !ITEM.test(line);

  while (at < lines.length && depth < MAX_NESTING) {
    const line = lines[at] ?? '';
    const [fence, item, raw] = [FENCE.exec(line)?.[1], ITEM.exec(line), RAW_START.exec(line)?.[1]];
    let end = at + 1;
    if (isBlank(line) || line.startsWith('    ') || RULE.test(line) || DEFINITION.test(line)) {
      // Indented code and these lines hold no prose.
    } else if (fence) {
      end = endOf((each) => /^ {0,3}[`~]+ *$/.test(each) && each.trimStart().startsWith(fence)) + 1;
    } else if (QUOTE.test(line)) {
      end = endOf((each, index) => !QUOTE.test(each) && !goesOn(each, index));
      const quoted = lines.slice(at, end).map((each) => each.replace(QUOTE, ''));
      found.push(importsInBlocks(quoted, firstLine + at, depth + 1));
    } else if (item) {
      const indent = ' '.repeat(Math.max(item[0].length, (item[1] ?? '').length + 1));
      end = endOf((each, index) => !isBlank(each) && !each.startsWith(indent) && !goesOn(each, index));
      const rest = lines.slice(at + 1, end).map((each) => (each.startsWith(indent) ? each.slice(indent.length) : each));
      found.push(importsInBlocks([line.slice(item[0].length), ...rest], firstLine + at, depth + 1, true));
    } else if (COMMENT_START.test(line)) {
      end = endOf((each) => each.includes('-->'), at) + 1;
      const rest = withoutComments(lines.slice(at, end).join('\n'), /<!--.*?-->/gs);
      if (end <= lines.length) found.push(importsInText(rest, firstLine + at));
    } else if (raw) {
      end = endOf((each) => each.toLowerCase().includes(`</${raw.toLowerCase()}>`), at) + 1;
    } else if (BLOCK_TAG.test(line) || LONE_TAG.test(line)) {
      end = endOf(isBlank);
    } else {
      if (!HEADING.test(line)) end = endOf((each) => isBlank(each) || endsParagraph(each));
      const text = lines.slice(at, end).join('\n');
      if (text.includes('@')) {
        // Claude Code also searches a list item's text as it is written, with its code spans.
        if (isInItem && !HEADING.test(line)) found.push(importsInText(text, firstLine + at, true));
        found.push(importsInText(proseOf(text), firstLine + at));
      }
    }
    at = end;
  }
  return found.flat();
}

export function asInstructions(saved: string): Instructions {
  const markdown = asMarkdown(saved);
  const { body, bodyLine } = markdown;
  const linesOf = () => body.split(/\r|\n/).map((line) => line.replace(/^\t+/, (tabs) => '    '.repeat(tabs.length)));
  const imports = body.includes('@') ? importsInBlocks(linesOf(), bodyLine) : [];
  return { ...markdown, imports, text: withoutComments(body, /^ {0,3}<!--.*?-->/gms).trim() };
}
