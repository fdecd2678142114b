// A skill, a command or a sub-agent is read here, since its front matter can run things as settings do.
import { toPlainText } from '../../formats/line-endings.ts';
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

/** Each key is looked for below the one before it, and an index counts the items of a list. */
function lineIn(block: string, at: readonly string[]): number {
  const lines = block.split('\n');
  let found = 0;
  for (const [depth, key] of at.entries()) {
    const isIndex = /^\d+$/.test(key);
    const isKey = (line: string) =>
      (depth === 0 ? line : line.replace(/^[\s-]+/, '')).replace(/["']/g, '').startsWith(`${key}:`);
    const later = [...lines.keys()].filter((index) => index >= found && (isIndex ? index > found : true));
    const dash = later.map((index) => /^\s*- /.exec(lines[index] ?? '')?.[0]).find(Boolean) ?? '- ';
    const matches = later.filter((index) => (isIndex ? lines[index]?.startsWith(dash) : isKey(lines[index] ?? '')));
    found = matches[isIndex ? Number(key) : 0] ?? found;
  }
  return found;
}

/** Claude Code forgives the most in front matter, so its reader finds whatever another tool's would. */
export function asMarkdownFile(saved: string): MarkdownFile {
  const { keys, block = '', body, bodyLine, fault } = asMarkdown(saved);
  const firstLine = () => (block ? toPlainText(saved).split(block)[0]?.split('\n').length : undefined) ?? 1;
  const message = `${fault?.message.replace(/^./, (letter) => letter.toUpperCase())}.`;
  return {
    data: keys,
    lineOf: (...at) => firstLine() + lineIn(block, at),
    body,
    bodyLine,
    ...(fault && MAY_GRANT_POWER.test(block) && { fault: { code: 'parse_error', message, line: fault.line } }),
  };
}
