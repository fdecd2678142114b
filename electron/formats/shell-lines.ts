// A command's text may hold shell lines, whose output the model gets in their place. They are written as in Claude Code.

export interface ShellLine {
  command: string;
  /** The line, with its marks, starts at this offset and has this length. */
  offset: number;
  length: number;
}

const SHELL_LINE = /^[ \t]*```![ \t]*\n([\s\S]*?)\n[ \t]*```|(?<=^|\s)!`([^`]+)`/gm;

export function shellLinesOf(text: string): ShellLine[] {
  return [...text.matchAll(SHELL_LINE)].flatMap((match) => {
    const command = (match[1] ?? match[2])?.trim();
    return command ? { command, offset: match.index, length: match[0].length } : [];
  });
}
