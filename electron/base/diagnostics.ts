import type { Diagnostic, Source } from '../../shared/diagnostics.ts';
import { DotdeckError, type ErrorCode } from '../../shared/errors.ts';
import { revealInvisible } from '../../shared/invisible.ts';
import type { DiagnosticCode, Layer, Severity } from '../../shared/vocabulary.ts';

/** Lines and columns count from 1, in the whole file. */
export interface Position {
  line: number;
  column: number;
}

export type Fix = Pick<Diagnostic, 'fix' | 'replace' | 'isMinor'>;

export const FILE_START: Position = { line: 1, column: 1 };

/**
 * A reader throws this when a whole file or folder cannot be read. The code that named the file turns it into a
 * diagnostic.
 */
export class ReadError extends Error {
  readonly code: DiagnosticCode & ErrorCode;
  readonly at: Position;

  constructor(code: ReadError['code'], message: string, at: Position = FILE_START) {
    super(message);
    this.code = code;
    this.at = at;
  }
}

/** A `ReadError` becomes a `DotdeckError` that names the line, for a caller that reports no diagnostics. */
export function withLineInMessage<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof ReadError)) throw error;
    throw new DotdeckError('parse_error', `Line ${error.at.line}: ${error.message}`);
  }
}

export function diagnostic(
  severity: Severity,
  code: DiagnosticCode,
  message: string,
  source: Source,
  related: Source[] = [],
): Diagnostic {
  const { layer, path, line = 1, column = 1 } = source;
  return { severity, code, message, source: { layer, path, line, column }, related };
}

/** A report collects what is wrong with one file. */
export class Report {
  readonly layer: Layer;
  readonly path: string;
  readonly diagnostics: Diagnostic[];

  constructor(file: { layer: Layer; path: string }, diagnostics: Diagnostic[] = []) {
    this.layer = file.layer;
    this.path = file.path;
    this.diagnostics = diagnostics;
  }

  sourceAt(at: Position): Required<Source> {
    return { layer: this.layer, path: this.path, line: at.line, column: at.column };
  }

  add(severity: Severity, code: DiagnosticCode, message: string, at: Position = FILE_START, fix?: Fix): void {
    this.diagnostics.push({ ...diagnostic(severity, code, message, this.sourceAt(at)), ...fix });
  }

  /** If `read` throws a `ReadError`, the report gains an error and the result is undefined. */
  attempt<T>(read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof ReadError)) throw error;
      this.add('error', error.code, error.message, error.at);
      return undefined;
    }
  }
}

/** A user's text goes into a message quoted, escaped and shortened, with its invisible characters spelt out. */
export function quote(text: string): string {
  return revealInvisible(JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text));
}

/**
 * The result is a space and a sentence that names the text's first invisible character. It is empty if there is none.
 */
export function pointOutInvisible(text: string): string {
  const [spelt] = /⟦U\+\w+⟧/.exec(revealInvisible(text)) ?? [];
  if (!spelt) return '';
  const name = spelt === '⟦U+00A0⟧' ? 'a no-break space' : 'a character that cannot be seen';
  return ` There is ${name} here, ${spelt}, as in text copied from a web page. Type that part again.`;
}
