// A tool runs the shell lines of a command or a skill, and gives the model their output in their place.
import { positionsIn } from '../../formats/positions.ts';
import type { Gate, Source, Timing } from './item.ts';
import type { MarkdownFile } from './markdown.ts';
import type { Search } from './search.ts';

/** A shell line starts at this offset of a text. */
export interface ShellLine {
  command: string;
  offset: number;
}

/** The pattern is global, and its first group that matched is the command. */
export function shellLinesIn(text: string, pattern: RegExp): ShellLine[] {
  return [...text.matchAll(pattern)].flatMap((match) => {
    const command = match.slice(1).find(Boolean)?.trim();
    return command ? { command, offset: match.index } : [];
  });
}

export function addShellLines(
  search: Search,
  file: Source & Pick<MarkdownFile, 'body' | 'bodyLine'>,
  lines: readonly ShellLine[],
  { timing, gate }: { timing: Timing; gate: Gate },
): void {
  const positionOf = positionsIn(file.body);
  for (const { command, offset } of lines)
    search.add(file, {
      kind: 'shell-line',
      name: 'shell line',
      line: file.bodyLine + positionOf(offset).line - 1,
      what: 'Runs a command',
      text: command,
      definition: command,
      commands: [{ run: command }],
      timing,
      gate,
    });
}
