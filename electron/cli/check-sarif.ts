// This file writes SARIF 2.1.0, with what GitHub's code scanning asks of it.
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import manual from '../../docs/diagnostics.md';
import manifest from '../../package.json' with { type: 'json' };
import type { Diagnostic, Source } from '../../shared/diagnostics.ts';
import { shownSeverity } from '../../shared/problem-groups.ts';
import { DIAGNOSTIC_CODES, type DiagnosticCode } from '../../shared/vocabulary.ts';
import { listedIn, type Report } from './check-report.ts';
import { oneLine, printJson } from './terminal.ts';

const SCHEMA = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';
const LEVELS = { error: 'error', warning: 'warning', info: 'note' } as const;

/** A rule's help is its row in the manual, which a test holds to the list of codes. */
function ruleOf(code: DiagnosticCode) {
  const row = manual.split('\n').find((line) => line.startsWith(`| \`${code}\` |`)) ?? '';
  const [, , , severity, advice] = row.split(/\s*(?<!\\)\|\s*/).map((cell) => cell.replace(/\[(.+?)\]\(.+?\)/g, '$1'));
  const meaning = DIAGNOSTIC_CODES[code];
  const help = `${advice}.\n\nSeverity: ${severity}.`;
  return {
    id: code,
    shortDescription: { text: meaning },
    fullDescription: { text: `${meaning}. ${advice}.`.replaceAll('`', '') },
    help: { text: help.replaceAll('`', ''), markdown: help },
  };
}

function artifactAt(file: string) {
  if (path.isAbsolute(file)) return { uri: pathToFileURL(file).href };
  const uri = file.toWellFormed().split('/').map(encodeURIComponent).join('/');
  return /^~(\/|$)/.test(file) ? { uri } : { uri, uriBaseId: '%SRCROOT%' };
}

function locationOf({ path: file, line = 1, column = 1 }: Source) {
  const region = { startLine: line, startColumn: column, endLine: line };
  return { physicalLocation: { artifactLocation: artifactAt(file), region } };
}

/** Even in plain text, SARIF takes `[text](target)` for a link, which a repository's text must not make. */
const messageOf = (text: string) => ({ text: oneLine(text).replaceAll('](', '] (') });

function resultOf(problem: Diagnostic, codes: DiagnosticCode[]) {
  const { code, message, source, related, tools, accepted } = problem;
  return {
    ruleId: code,
    ruleIndex: codes.indexOf(code),
    level: LEVELS[shownSeverity(problem)],
    message: messageOf(message),
    locations: [locationOf(source)],
    ...(related.length > 0 && { relatedLocations: related.map((each, id) => ({ id, ...locationOf(each) })) }),
    ...(accepted && { suppressions: [{ kind: 'external', status: 'accepted', justification: accepted }] }),
    ...(tools && { properties: { tools } }),
  };
}

export function printSarif(report: Report): void {
  const listed = listedIn(report);
  const codes = [...new Set(listed.map(({ code }) => code))].sort();
  const toolExecutionNotifications = report.gaps.map((gap) => ({ level: 'warning', message: messageOf(gap) }));
  const run = {
    tool: { driver: { name: 'Dotdeck', semanticVersion: manifest.version, rules: codes.map(ruleOf) } },
    invocations: [{ executionSuccessful: true, toolExecutionNotifications }],
    columnKind: 'utf16CodeUnits',
    results: listed.map((each) => resultOf(each, codes)),
  };
  printJson({ $schema: SCHEMA, version: '2.1.0', runs: [run] });
}
