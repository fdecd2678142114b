// This file prints the audit. Every line of a repository's text starts with a bar, so none can pass for Dotdeck's own.
import type { AuditExamined, AuditItem, AuditReport, AuditScript, GateView } from '../../shared/audit.ts';
import { describeGates, isRuleList, mainGatesOf, needsName } from '../../shared/audit-text.ts';
import {
  ACCEPTING_MEANS,
  AUDIT_KINDS,
  AUDIT_SECTION_IDS,
  AUDIT_SECTIONS,
  AUDIT_STATES,
  type AuditKind,
  auditedToolName,
  isUnread,
  SHORT_FINGERPRINT,
  sectionOf,
} from '../../shared/audit-words.ts';
import { count, listOf, withCommas } from '../../shared/count.ts';
import { revealInvisible } from '../../shared/invisible.ts';
import { shellWord } from '../base/shell-word.ts';
import { userHomeOf } from '../fs/paths.ts';
import { describeHunk } from './hunks.ts';
import { heading, oneLine, paint, shortPath } from './terminal.ts';

export interface ReportOptions {
  workspace?: string;
  global?: boolean;
  /** The accepted items are left out. */
  check?: boolean;
  /** Nothing is shortened. */
  verbose?: boolean;
}

const MOST_CHARACTERS = 400;
const MOST_DIFF_LINES = 40;
/** A person can read about this many items in a minute. */
const MOST_LISTED = 20;

const placeOf = (file: string) => revealInvisible(shortPath(file, userHomeOf(process.env)));
const shortOf = ({ fingerprint }: AuditItem) => fingerprint.slice(0, SHORT_FINGERPRINT);
const quoted = (text: string, margin: string) =>
  text.split('\n').map((line) => `${margin}${paint('dim', '|')} ${line}`.trimEnd());

/** A command that is printed for the user to run must be about the same folder. */
export function commandFor({ workspace, global }: ReportOptions, rest: string): string {
  return oneLine(
    ['dotdeck audit', rest, global ? '--global' : workspace ? `-C ${shellWord(workspace)}` : ''].join(' '),
  );
}

/** A file's title has said that much already. */
const saysMore = ({ tool, reason }: GateView) =>
  reason !== `${auditedToolName(tool)} asks only whether you trust the folder.`;

/** White space goes first, or it could push the rest of a command out of sight. */
function shorten(item: AuditItem): string {
  const lines = item.text.split('\n').flatMap((line) => line.replace(/\s+/g, ' ').trim() || []);
  const joined = lines.join(isRuleList(item) ? ', ' : '\n');
  const rest = joined.length - MOST_CHARACTERS;
  if (rest <= MOST_CHARACTERS / 4) return joined;
  return `${joined.slice(0, MOST_CHARACTERS).toWellFormed()}${paint('yellow', `… and ${withCommas(rest)} more characters`)}`;
}

export function cautionLines({ cautions }: Pick<AuditItem, 'cautions'>, margin: string): string[] {
  return cautions.map(({ message, script, line }) => {
    const place = script ? ` (${script}${line ? `:${line}` : ''})` : '';
    return paint('yellow', `${margin}! ${oneLine(message + place)}`);
  });
}

function changeLines(changes: AuditItem['changes'], margin: string, most = Number.POSITIVE_INFINITY): string[] {
  return changes.flatMap(({ label, hunks, note = '' }) => {
    const lines = hunks.flatMap(describeHunk);
    const rest = lines.length > most ? [paint('yellow', `… and ${count(lines.length - most, 'more line')}`)] : [];
    return [
      `${margin}${oneLine(`Changed: ${label}${note && `. ${note}`}`)}`,
      ...[...lines.slice(0, most), ...rest].map((line) => `${margin}  ${line}`),
    ];
  });
}

const sentenceOf = (item: AuditItem) => oneLine(`${item.what} ${item.when}${needsName(item) ? ` · ${item.name}` : ''}`);

/** The first line counts the states, so only an item that is not new says its own. */
function titleOf(item: AuditItem): string {
  const state = item.state === 'new' ? '' : ` ${paint(item.state === 'changed' ? 'red' : 'dim', item.state)}`;
  return `    ${sentenceOf(item)} ${paint('dim', `(line ${item.line}, ${shortOf(item)})`)}${state}`;
}

/** One command often serves several events. It is printed once, below all of them. */
function itemLines(items: readonly AuditItem[], { verbose }: ReportOptions): string[] {
  const margin = '      ';
  const printed = new Set<string>();
  /** Several commands may run one script, whose diff is printed once. */
  function withoutRepeat(change: AuditItem['changes'][number]) {
    const key = JSON.stringify(change);
    if (printed.has(key)) return { label: change.label, hunks: [], note: 'Its diff is above.' };
    printed.add(key);
    return change;
  }
  const bodyOf = (item: AuditItem) => [
    ...quoted(verbose ? item.text : shorten(item), margin),
    ...cautionLines(item, margin),
    ...changeLines(item.changes.map(withoutRepeat), margin, verbose ? undefined : MOST_DIFF_LINES),
  ];
  // Two texts may differ only in the part that is cut off.
  const groups = Map.groupBy(items, (item) => JSON.stringify([item.text, item.cautions, item.changes]));
  return [...groups.values()].flatMap((own) => [...own.map(titleOf), ...own.slice(0, 1).flatMap(bodyOf)]);
}

function countKinds(items: readonly AuditItem[]): string {
  const words = (kind: AuditKind): { noun: string; plural?: string } => AUDIT_KINDS[kind];
  const kinds = [...Map.groupBy(items, ({ kind }) => kind)];
  return listOf(kinds.map(([kind, own]) => count(own.length, words(kind).noun, words(kind).plural)));
}

/** However long the report grows, it lists these items. */
function isUrgent({ stage, state, kind, isNested, cautions }: AuditItem): boolean {
  const actsByItself = (stage === 'opening' || stage === 'session') && !isNested;
  const isAlarming = cautions.some(({ type }) => type !== 'unpinned-package');
  return actsByItself || isAlarming || state === 'changed' || kind === 'hidden-text';
}

/** The rest of a section is listed whole or not at all, so that no item stands out by chance. */
function chooseListed(items: readonly AuditItem[]): Set<AuditItem> {
  const listed = new Set(items.filter(isUrgent));
  const rest = Map.groupBy(
    items.filter((item) => !listed.has(item)),
    (item) => `${sectionOf(item)} ${item.isNested}`,
  );
  for (const group of rest.values()) {
    if (listed.size + group.length > MOST_LISTED && group.length > 1) continue;
    for (const item of group) listed.add(item);
  }
  return listed;
}

function countedLines(counted: readonly AuditItem[], isAll: boolean): string[] {
  if (counted.length === 0) return [];
  const files = count(new Set(counted.map(({ path }) => path)).size, 'file');
  const where = counted.every(({ isNested }) => isNested) ? `${files} of nested folders` : files;
  const unpinned = counted.filter(({ cautions }) => cautions.length > 0).length;
  return [
    `  ${isAll ? '' : 'And '}${countKinds(counted)} in ${where}, which --verbose lists.`,
    ...(unpinned > 0 ? [paint('yellow', `    ! ${unpinned} of them can run a package with no fixed version.`)] : []),
  ];
}

function sectionLines(items: readonly AuditItem[], listed: ReadonlySet<AuditItem>, options: ReportOptions): string[] {
  const fileOf = (item: AuditItem) => `  ${paint('bold', placeOf(item.path))}: ${describeGates(item).join('; ')}`;
  const groups = Map.groupBy(
    items.filter((item) => listed.has(item)),
    fileOf,
  );
  return [
    ...[...groups].flatMap(([title, own]) => [title, ...itemLines(own, options)]),
    ...countedLines(
      items.filter((item) => !listed.has(item)),
      groups.size === 0,
    ),
  ];
}

/** Every item is listed, however many there are. */
export function describeItems(items: readonly AuditItem[], options: ReportOptions): string[] {
  const listed = new Set(items);
  const sections = Map.groupBy(items, sectionOf);
  return AUDIT_SECTION_IDS.flatMap((id) => {
    const own = sections.get(id);
    return own ? [paint('bold', AUDIT_SECTIONS[id]), ...sectionLines(own, listed, options), ''] : [];
  });
}

function summaryOf({ examined: { scope, folder }, items }: AuditReport): string {
  const subject = scope === 'global' ? 'Your own set-up' : revealInvisible(oneLine(folder));
  if (items.length === 0)
    return `Dotdeck found nothing in ${scope === 'global' ? 'your own set-up' : subject} that makes another tool run something.`;
  const states = AUDIT_STATES.flatMap((state) => {
    const own = items.filter((item) => item.state === state);
    return own.length > 0 ? `${own.length} ${state}` : [];
  });
  return `${subject} has ${count(items.length, 'item')} that other tools can run or obey: ${listOf(states)}.`;
}

function examinedLines(
  { scope, tools, folderCount, files, gaps }: AuditExamined,
  { verbose }: ReportOptions,
): string[] {
  const where = scope === 'global' ? "the tools' own folders" : count(folderCount, 'folder');
  const sentence = `Searched ${where} for the files of ${listOf(tools.map(auditedToolName))}, and read ${count(files.length, 'file')}.`;
  const listed = verbose ? files.map((file) => `  ${placeOf(file)}`) : [];
  return [
    ...[sentence, ...listed].map((line) => paint('dim', line)),
    ...gaps.map((gap) => paint('yellow', oneLine(gap))),
  ];
}

export function describeReport(report: AuditReport, options: ReportOptions): string[] {
  const shown = options.check ? report.items.filter(isUnread) : report.items;
  const sections = [...Map.groupBy(shown, sectionOf)];
  const listed = options.verbose ? new Set(shown) : chooseListed(shown);
  const gates = [...listed].flatMap(mainGatesOf).filter(saysMore);
  const reasons = new Set(gates.map(({ reason }) => `  ${oneLine(reason)}`));
  const next = [
    ACCEPTING_MEANS,
    `To read an item whole, with its scripts: ${commandFor(options, 'show FINGERPRINT')}`,
    `To accept: ${commandFor(options, 'accept FINGERPRINT…')}, or --all for every item`,
  ];
  return [
    summaryOf(report),
    ...sections.flatMap(([section, items]) => [
      heading(AUDIT_SECTIONS[section]),
      ...sectionLines(items, listed, options),
    ]),
    ...(reasons.size > 0 ? [heading('What the tools ask'), ...[...reasons].sort(), ''] : []),
    ...examinedLines(report.examined, options),
    ...(shown.some(isUnread) ? next : []),
  ];
}

export function describeItem(item: AuditItem, scripts: readonly AuditScript[], options: ReportOptions): string[] {
  return [
    paint('bold', oneLine(`${AUDIT_KINDS[item.kind].noun} ${item.name}: ${item.state}`)),
    `${placeOf(item.path)}:${item.line}`,
    `${oneLine(`${item.what} ${item.when}`)}.`,
    ...quoted(item.text, '  '),
    ...cautionLines(item, '  '),
    '',
    ...item.gates.map(({ reason }) => oneLine(reason)),
    ...(item.changes.length > 0 ? [heading('Since you accepted it'), ...changeLines(item.changes, '  ')] : []),
    ...scripts.flatMap(({ name, text, note }) => [
      `${heading(oneLine(name))} ${paint('dim', `(${oneLine(note)})`)}`,
      ...(text === null ? [] : quoted(text.trimEnd(), '  ')),
    ]),
    '',
    isUnread(item)
      ? `To accept: ${commandFor(options, `accept ${item.fingerprint}`)}`
      : `Fingerprint: ${item.fingerprint}`,
  ];
}
