import path from 'node:path';
import { styleText } from 'node:util';
import { isInside } from '../fs/confinement.ts';
import { Redactor } from '../secrets/redactor.ts';

type Style = Parameters<typeof styleText>[0];

const escapeCharacter = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
// Control characters drive a terminal, and direction marks reorder what it shows.
const UNSAFE = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

let redactor = new Redactor();

/** From here on, all that is printed passes through this redactor. */
export function redactOutputWith(next: Redactor): void {
  redactor = next;
}

/** A file's or a model's text must pass through here to be safe to print. */
export function plain(text: string): string {
  return text.replace(UNSAFE, escapeCharacter);
}

export function oneLine(text: string): string {
  return plain(text.replace(/\s+/g, ' ').trim());
}

/**
 * A runner of GitHub Actions obeys a line that starts with `::`, and `##[` anywhere in one. In JSON, the escapes leave
 * the value as it is.
 */
export function withoutWorkflowCommands(text: string): string {
  return text.replace(/:(?=:)(?<=(?:^|\n)[^\S\n]*:)|(?<=##(?:vso)?)\[/g, escapeCharacter);
}

/** Text is coloured only where the stream is a terminal that wants colour. */
export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return stream.isTTY ? styleText(style, text, { stream }) : text;
}

export const heading = (text: string) => `\n${paint('bold', text)}`;

export function write(text: string, stream: NodeJS.WriteStream = process.stdout): void {
  stream.write(redactor.text(text));
}

export function print(...lines: string[]): void {
  write(`${lines.join('\n')}\n`);
}

/** A table with no headings is its rows alone. */
export function tableLines(headings: string[], rows: string[][]): string[] {
  const cells = [headings, ...rows].flatMap((row) => (row.length > 0 ? [row.map(oneLine)] : []));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0),
  );
  const lines = cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
  return lines.map((line, index) => (index === 0 && headings.length > 0 ? paint('dim', line) : line));
}

export const printTable = (headings: string[], rows: string[][]) => print(tableLines(headings, rows).join('\n'));

export function printJson(value: unknown): void {
  // The strings are masked one by one, so that no mask can take a quote or half an escape with it.
  process.stdout.write(`${withoutWorkflowCommands(plain(JSON.stringify(redactor.value(value), null, 2)))}\n`);
}

/** A note goes to stderr, so that it stays out of the command's output. */
export function note(message: string): void {
  write(`${paint('dim', 'dotdeck:', process.stderr)} ${withoutWorkflowCommands(plain(message))}\n`, process.stderr);
}

/** Only a terminal is shown progress, on one line that the next overwrites. An empty text clears the line. */
export function showProgress(text: string): void {
  const { stderr } = process;
  if (!stderr.isTTY || process.env.TERM === 'dumb') return;
  const line = oneLine(redactor.text(text)).slice(0, (stderr.columns || 80) - 1);
  stderr.write(`\r${line}\u001b[K`);
}

/** The path is as short as it can be while a terminal can still open it. */
export function shortPath(file: string, userHome: string): string {
  if (isInside(file, process.cwd())) return oneLine(path.relative(process.cwd(), file) || '.');
  return oneLine(isInside(file, userHome) ? path.join('~', path.relative(userHome, file)) : file);
}

export const localTime = (time: number | null) => (time === null ? '' : new Date(time).toLocaleString());

export const isoTime = (time: number | null) => (time === null ? null : new Date(time).toISOString());
