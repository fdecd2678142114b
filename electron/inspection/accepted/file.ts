// `dotdeck.toml` lists the accepted findings under `[accepted.CODE]`, as `"path" = "reason"`. This file reads them.
import path from 'node:path';
import { NEVER_ACCEPTED } from '../../../shared/accepted.ts';
import type { Diagnostic } from '../../../shared/diagnostics.ts';
import { revealInvisible } from '../../../shared/invisible.ts';
import { DIAGNOSTIC_CODES, type DiagnosticCode } from '../../../shared/vocabulary.ts';
import { FILE_START, type Position, quote, ReadError, Report } from '../../base/diagnostics.ts';
import { toPlainText } from '../../formats/line-endings.ts';
import { outlineToml, parseToml } from '../../formats/toml.ts';
import { suggestKey } from '../../formats/typos.ts';
import { isMap } from '../../formats/values.ts';
import { maskLiteralSecrets } from '../../secrets/masking.ts';
import { notATool, toolIdOf } from '../team-tools.ts';

export interface Acceptance extends Position {
  code: DiagnosticCode;
  /** The path is relative to the workspace, and has forward slashes. */
  path: string;
  /** The reason may be shown: its secrets are masked, and its invisible characters spelt out. */
  reason: string;
  /** The repository alone does not have this finding. It came with someone's home, personal files or start folder. */
  isLocal: boolean;
  /** These are its keys in the file, as they were written. */
  at: string[];
}

export interface AcceptedFile {
  acceptances: Acceptance[];
  /** What one of these problems concerns accepts nothing. After an error, the whole file accepts nothing. */
  problems: Diagnostic[];
}

export const TABLES = { shared: 'accepted', local: 'accepted_locally' } as const;

const CODES = Object.keys(DIAGNOSTIC_CODES) as DiagnosticCode[];
const HOW_TO_WRITE = 'An accepted finding is written under [accepted.CODE], as "PATH" = "the reason".';

export const normalizePath = (written: string) =>
  path.posix.normalize(written.trim().replaceAll('\\', '/')).replace(/(?<=.)\/$/, '');

const didYouMean = (meant: string | undefined) => (meant ? ` Did you mean "${meant}"?` : '');

function whyNotAcceptance(written: string, reason: unknown): string | undefined {
  // Without quotes, the dot in a file's name parts two keys.
  if (isMap(reason)) return `${HOW_TO_WRITE} The path needs its quotes.`;
  if (typeof reason !== 'string') return HOW_TO_WRITE;
  if (/\p{Cc}/u.test(written)) return `A backslash in ${quote(written)} is read as an escape. Write forward slashes.`;
  if (!written.trim() || /^(?:[/\\]|~[/\\]|[a-z]:)/i.test(written.trim()))
    return `${quote(written)} is not a path in the workspace. Write it relative to the folder that holds .agents.`;
  return reason.trim() ? undefined : `${quote(written)} has no reason, so it is not accepted. Say why it may stay.`;
}

/** Each key, and each table on the way to it, gets the place where it is first written. */
function positionsIn(text: string): Map<string, Position> {
  const positions = new Map<string, Position>();
  for (const { at, node } of outlineToml(text).toReversed()) {
    const { line, column } = node.loc.start;
    for (const depth of at.keys()) positions.set(JSON.stringify(at.slice(0, depth + 1)), { line, column: column + 1 });
  }
  return positions;
}

function parseWithHint(text: string): unknown {
  try {
    return parseToml(text);
  } catch (error) {
    if (!(error instanceof ReadError)) throw error;
    const hint = text.split('\n')[error.at.line - 1]?.includes('\\') ? ' Write paths with forward slashes.' : '';
    throw new ReadError(error.code, `${error.message}${hint} No finding is accepted until it is fixed.`, error.at);
  }
}

/** The text is the file as it was saved. */
export function readAcceptedFile(saved: string, file: string): AcceptedFile {
  const [text, report] = [toPlainText(saved), new Report({ layer: 'workspace', path: file })];
  const found: AcceptedFile = { acceptances: [], problems: report.diagnostics };
  const settings = report.attempt(() => parseWithHint(text));
  if (!isMap(settings)) return found;
  let positions: Map<string, Position> | undefined;
  const locate = (at: string[]) => {
    positions ??= positionsIn(text);
    return positions.get(JSON.stringify(at)) ?? FILE_START;
  };
  const warn = (code: DiagnosticCode, message: string, ...at: string[]) =>
    report.add('warning', code, message, locate(at));

  function readCode(table: string, name: string, reasons: unknown): void {
    const code = CODES.find((each) => each === name);
    if (!isMap(reasons)) warn('invalid_value', HOW_TO_WRITE, table, name);
    else if (!code) {
      const message = `${quote(name)} is not a finding's code, so it accepts nothing.`;
      warn('unknown_field', message + didYouMean(suggestKey(name, CODES)), table, name);
    } else if (NEVER_ACCEPTED.includes(code)) warn('invalid_value', `${code} cannot be accepted.`, table, name);
    else {
      for (const [written, reason] of Object.entries(reasons)) {
        const [at, fault] = [[table, name, written], whyNotAcceptance(written, reason)];
        if (fault) warn('invalid_value', fault, ...at);
        else {
          const [shown, isLocal] = [revealInvisible(maskLiteralSecrets(String(reason).trim())), table === TABLES.local];
          found.acceptances.push({ code, path: normalizePath(written), reason: shown, isLocal, at, ...locate(at) });
        }
      }
    }
  }

  const tables: string[] = Object.values(TABLES);
  for (const [key, codes] of Object.entries(settings)) {
    if (key === 'tools') {
      // A misspelt tool would go unchecked.
      for (const name of [codes].flat().filter((each) => !toolIdOf(each))) warn('invalid_value', notATool(name), key);
    } else if (!tables.includes(key)) {
      const meant = key === 'accept' ? TABLES.shared : suggestKey(key, [...tables, 'tools'], 4);
      if (meant) warn('unknown_field', `${quote(key)} is not a known key.${didYouMean(meant)}`, key);
    } else if (!isMap(codes)) warn('invalid_value', HOW_TO_WRITE, key);
    else for (const [name, reasons] of Object.entries(codes)) readCode(key, name, reasons);
  }
  return found;
}

/** The result holds what is in effect, so a file that does not parse gives nothing. */
export const parseAccepted = (text: string, file: string): Acceptance[] => readAcceptedFile(text, file).acceptances;
