// Where a tool reads two files, one has the text and the other has only a line that points to it.
import path from 'node:path';
import { relativeWithSlashes } from '../../../fs/paths.ts';

const POINTER = /^(?:@(?:\.\.\/)?AGENTS\.md|The instructions are in \[[\w./-]+\]\([\w./-]+\)\.)$/;

export const isPointer = (text: string) => POINTER.test(text);

export const withoutPointers = (text: string) =>
  text
    .split('\n')
    .filter((line) => !isPointer(line))
    .join('\n')
    .trim();

/** Claude Code follows an import. Cursor and VS Code, which read the same file, do not. */
export const importLine = (file: string, to: string) => `@${relativeWithSlashes(path.dirname(file), to)}`;

/** Other programs read such files as `.cursorrules` too, and the sentence tells their models where to look. */
export const linkLine = (file: string, to: string, base: string) =>
  `The instructions are in [${relativeWithSlashes(base, to)}](${relativeWithSlashes(path.dirname(file), to)}).`;
