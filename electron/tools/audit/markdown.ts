// A skill, a command or a sub-agent is read here, since its front matter can run things as settings do.
import { asMarkdown } from '../load/claude-code/front-matter.ts';
import type { SettingsFile } from '../load/documents.ts';
import type { Failure } from '../load/files.ts';

export interface MarkdownFile extends SettingsFile {
  body: string;
  /** The body starts on this line of the file. */
  bodyLine: number;
  /** The front matter does not parse, and seems to hold a key that runs or allows something. */
  fault?: Failure;
}

/** A sloppy description is common, and runs nothing. An escape can spell any key. */
const MAY_GRANT_POWER = /hooks|allowed.?tools|mcp.?servers|permission|\\[xuU]/i;

interface Outline {
  line: number;
  column: number;
  children: Map<string, Outline>;
}

/** The outline follows the indentation alone, since the block need not be YAML that every parser takes. */
function outlineOf(block: string): Outline {
  const root: Outline = { line: 0, column: -1, children: new Map() };
  const open = [root];
  function enter(line: number, column: number, key?: string): void {
    while ((open.at(-1) ?? root).column >= column) open.pop();
    const { children } = open.at(-1) ?? root;
    const child = { line, column, children: new Map() };
    children.set(key ?? String(children.size), child);
    open.push(child);
  }
  for (const [line, text] of block.split('\n').entries()) {
    const [, indent = '', dash = '', key] = /^(\s*)(-\s+)?(?:["']?([^\s:"'#][^:"']*)["']?:)?/.exec(text) ?? [];
    // The items of a list may stand in the same column as its key.
    if (dash) enter(line, indent.length + 0.5);
    if (key) enter(line, indent.length + dash.length, key.trim());
  }
  return root;
}

function lineIn(outline: Outline, [key = '', ...rest]: readonly string[]): number {
  const child = outline.children.get(key);
  return child ? lineIn(child, rest) : outline.line;
}

/** Claude Code forgives the most in front matter, so its reader finds whatever another tool's would. */
export function asMarkdownFile(saved: string): MarkdownFile {
  const { keys, block = '', body, bodyLine, fault } = asMarkdown(saved);
  const firstLine = /^\ufeff?---\s*\n/.exec(saved)?.[0].split('\n').length ?? 1;
  let outline: Outline | undefined;
  const message = `${fault?.message.replace(/^./, (letter) => letter.toUpperCase())}.`;
  return {
    data: keys,
    lineOf(...at) {
      outline ??= outlineOf(block);
      return firstLine + lineIn(outline, at);
    },
    body,
    bodyLine,
    ...(fault && MAY_GRANT_POWER.test(block) && { fault: { code: 'parse_error', message, line: fault.line } }),
  };
}
