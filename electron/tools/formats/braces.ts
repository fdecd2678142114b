import type { ShellLine } from '../../formats/shell-lines.ts';

/**
 * Gemini CLI runs each `!{…}` of a command and embeds each `@{…}`. Each ends at the brace that balances its own,
 * whatever is quoted. One that never ends stops the command.
 */
export function bracedIn(text: string, opening: '!{' | '@{'): ShellLine[] {
  const found: ShellLine[] = [];
  let [offset, depth] = [0, 0];
  for (const { 0: mark, index } of text.matchAll(/[!@]?\{|\}/g)) {
    if (depth > 0) depth += mark === '}' ? -1 : 1;
    else {
      if (mark === opening) [offset, depth] = [index, 1];
      continue;
    }
    const command = depth === 0 && text.slice(offset + 2, index).trim();
    if (command) found.push({ command, offset, length: index + 1 - offset });
  }
  return found;
}
