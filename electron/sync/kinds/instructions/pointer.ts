// Where a tool reads two files, one has the text and the other has only a line that points to it.
import path from 'node:path';

const POINTER = /^(?:@(?:\.\.\/)?AGENTS\.md|The instructions are in \[[\w./-]+\]\([\w./-]+\)\.)$/;

const nameOf = (from: string, to: string) => path.relative(from, to).replaceAll(path.sep, '/');

export const isPointer = (text: string) => POINTER.test(text);

export const withoutPointers = (text: string) =>
  text
    .split('\n')
    .filter((line) => !isPointer(line))
    .join('\n')
    .trim();

/** Claude Code follows an import. Cursor and VS Code, which read the same file, do not. */
export const importLine = (file: string, to: string) => `@${nameOf(path.dirname(file), to)}`;

/** Other programs read such files as `.cursorrules` too, and the sentence tells their models where to look. */
export const linkLine = (file: string, to: string, base: string) =>
  `The instructions are in [${nameOf(base, to)}](${nameOf(path.dirname(file), to)}).`;
