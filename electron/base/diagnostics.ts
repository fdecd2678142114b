import type { Diagnostic, Source } from '../../shared/diagnostics.ts';
import { DotdeckError, type ErrorCode } from '../../shared/errors.ts';
import { revealInvisible } from '../../shared/invisible.ts';
import type { DiagnosticCode, Layer, Severity } from '../../shared/vocabulary.ts';

/** 1-based, in the file. */
export interface Position {
  line: number;
  column: number;
}

export type Fix = Pick<Diagnostic, 'fix' | 'replace'>;

export const FILE_START: Position = { line: 1, column: 1 };

/** Thrown when a whole file or folder cannot be read; whoever named it turns this into a diagnostic. */
export class ReadError extends Error {
  readonly code: DiagnosticCode & ErrorCode;
  readonly at: Position;

  constructor(code: ReadError['code'], message: string, at: Position = FILE_START) {
    super(message);
    this.code = code;
    this.at = at;
  }
}

/** Turns a `ReadError` into a `DotdeckError` that names the line, for a caller that reports no diagnostics. */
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

/** Collects what is wrong with one file. */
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

  /** Runs `read`; a `ReadError` becomes an error, and the result undefined. */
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

/** A user's text inside a message: quoted, escaped and short, with what cannot be seen spelt out. */
export function quote(text: string): string {
  return revealInvisible(JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text));
}

/** A sentence, after a space, that names the first character of a faulty text that cannot be seen. Empty if all can. */
export function pointOutInvisible(text: string): string {
  const [spelt] = /⟦U\+\w+⟧/.exec(revealInvisible(text)) ?? [];
  if (!spelt) return '';
  const name = spelt === '⟦U+00A0⟧' ? 'a no-break space' : 'a character that cannot be seen';
  return ` There is ${name} here, ${spelt}, as in text copied from a web page. Type that part again.`;
}
