// This file words the answer of `dotdeck diff`, as text and as Markdown. Both have the same sections, and all that a
// repository wrote passes through a format's `quote`.

import { GATE_PHRASES, isRuleList } from '../../shared/audit-text.ts';
import { ASKS } from '../../shared/audit-words.ts';
import { capitalize, count, listOf, listSome, withCommas } from '../../shared/count.ts';
import { revealInvisible } from '../../shared/invisible.ts';
import { LOADED_KINDS } from '../../shared/loading.ts';
import { unique } from '../base/collections.ts';
import {
  type Change,
  type Detail,
  HOWS,
  inToolOrder,
  type Report,
  type Run,
  type ToolId,
  toolName,
} from '../diff/report.ts';
import { heading, paint, plain } from './terminal.ts';

type Quote = (text: string, most?: number) => string;

/** An item's first line is its title, and the others stand below it. */
type Item = [title: string, ...below: string[]];

interface Section {
  title: string;
  items: Item[];
  note?: string;
}

const MOST_IN_NAME = 160;
const MOST_IN_COMMAND = 1000;
const MOST_NAMED = 4;
const MOST_DETAILS = 8;
/** GitHub takes 65,536 characters. The rest is left for what a workflow adds. */
const MOST_IN_COMMENT = 60_000;
/** A section keeps this much for its heading, its note, its fold and its count. */
const SECTION_FRAME = 400;
const MOST_UNFOLDED = 15;

/** The result is one line with nothing hidden. A runner obeys `##[` anywhere in a line, and `::` only at its start. */
function inert(text: string, most = MOST_IN_NAME): string {
  // White space goes first, or it could push the rest of a command out of sight.
  const line = text
    .trim()
    .replace(/[ \t]*\n[ \t\n]*/g, ' ⏎ ')
    .replace(/[ \t]+/g, ' ');
  const whole = revealInvisible(plain(line)).replaceAll('##[', '##\\u005b');
  if (whole.length <= most * 1.25) return whole;
  return `${whole.slice(0, most).toWellFormed()}… (${withCommas(whole.length - most)} more characters)`;
}

/** GitHub makes no link, mention or markup of a code span, and a longer fence keeps every backtick inside. */
function asCode(text: string, most?: number): string {
  const line = inert(text, most) || ' ';
  const fence = '`'.repeat(Math.max(0, ...(line.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return fence.length > 1 ? `${fence} ${line} ${fence}` : `\`${line}\``;
}

const groupsOf = <T>(values: readonly T[], keyOf: (value: T, index: number) => unknown) =>
  [...Map.groupBy(values, (value, index) => JSON.stringify(keyOf(value, index))).values()] as [T, ...T[]][];

function quoteSome(texts: readonly string[], quote: Quote): string {
  return listSome(
    unique(texts).map((text, index) => (index > MOST_NAMED ? text : quote(text))),
    MOST_NAMED,
  );
}

const describeDetails = (details: readonly Detail[], quote: Quote) =>
  details.map(({ summary, subjects }) => (subjects.length > 0 ? `${summary}: ${quoteSome(subjects, quote)}` : summary));

/** A tool that reads several copies is named where it asks least. */
function describeAsking(gates: Run['gates']): string {
  const leastOf = (tool: ToolId) => ASKS.find((asks) => gates.some((each) => each.tool === tool && each.asks === asks));
  const byAnswer = Map.groupBy(inToolOrder(gates.map(({ tool }) => tool)), leastOf);
  return ASKS.flatMap((asks) => {
    const names = byAnswer.get(asks)?.map(toolName);
    return names ? `${listOf(names)} ${GATE_PHRASES[asks][names.length > 1 ? 1 : 0]}` : [];
  }).join('; ');
}

/** One command that several tools or events run is listed once. */
function runItems(runs: readonly Run[], quote: Quote): Item[] {
  const groups = groupsOf(runs, ({ kind, change, text, cautions }) => [kind, change, text, cautions]);
  return groups.map((group): Item => {
    const [{ kind, change, what, text, cautions }] = group;
    const all = (pick: (run: Run) => string | string[]) => unique(group.flatMap(pick));
    const names =
      kind === 'mcp-server' || kind === 'task'
        ? ` ${quoteSome(
            all((run) => run.name),
            quote,
          )}`
        : '';
    const when = quoteSome(
      all((run) => run.when),
      quote,
    );
    const places = quoteSome(
      all(({ path, line }) => `${path}:${line}`),
      quote,
    );
    const details = all((run) => describeDetails(run.details, quote));
    const asking = describeAsking(group.flatMap(({ gates }) => gates));
    const more = details.length > MOST_DETAILS ? [`and ${details.length - MOST_DETAILS} more`] : [];
    return [
      `${change === 'added' ? 'New' : 'Changed'}${names}: ${quote(isRuleList({ kind }) ? text.replaceAll('\n', ', ') : text, MOST_IN_COMMAND)}`,
      `${what} ${when}, in ${places}`,
      ...(details.length > 0 ? [capitalize([...details.slice(0, MOST_DETAILS), ...more].join('; '))] : []),
      ...(asking ? [asking] : []),
      ...cautions.map(({ message, script }) => `Caution${script ? `, in ${quote(script)}` : ''}: ${quote(message)}`),
    ];
  });
}

/** Copies, whether exported or made by hand, stand with their entry. An entry that moved is told at its new place. */
function changeGroups({ changes }: Report): [Change, ...Change[]][] {
  const nameOf = ({ kind, id, path }: Pick<Change, 'kind' | 'id' | 'path'>) => JSON.stringify([kind, id, path]);
  const moved = new Set(changes.flatMap((each) => (each.movedFrom ? nameOf({ ...each, path: each.movedFrom }) : [])));
  const copies = Map.groupBy(changes, ({ copyOf }) =>
    copyOf && !moved.has(nameOf(copyOf)) ? nameOf(copyOf) : undefined,
  );
  const own = copies.get(undefined)?.filter((each) => !moved.has(nameOf(each))) ?? [];
  return groupsOf(own, ({ kind, id, change, details, movedFrom }) => [kind, id, change, details, !movedFrom]).map(
    (group) => [...group, ...group.flatMap((each) => copies.get(nameOf(each)) ?? [])],
  );
}

const verbOf = ({ change, movedFrom }: Change) => (movedFrom ? 'moved' : change);

function changeItem(group: [Change, ...Change[]], quote: Quote): Item {
  const [first, ...others] = group;
  const { kind, id, path, details, movedFrom } = first;
  const noun = kind === 'hook' ? kind : LOADED_KINDS[kind].noun;
  const name = id === path ? quote(path) : `${quote(id)} in ${quote(path)}`;
  // A plugin is installed in the home, which is not read.
  const unused = kind === 'plugin' ? 'not installed here' : 'no tool loads it here';
  const named = inToolOrder(group.flatMap(({ tools }) => tools)).map(toolName);
  const tools = named.length > MOST_NAMED ? count(named.length, 'tool') : named.join(', ') || unused;
  const pathsOf = (isCopy: boolean) => others.flatMap((each) => (!each.copyOf === isCopy ? [] : each.path));
  const parts = [
    ...details,
    ...[
      { summary: 'also in', subjects: pathsOf(false) },
      { summary: 'exported to', subjects: pathsOf(true) },
    ].filter(({ subjects }) => subjects.length > 0),
  ];
  const rest = describeDetails(parts, quote).join('; ');
  return [
    `${capitalize(verbOf(first))} ${noun} ${name}${movedFrom ? `, from ${quote(movedFrom)}` : ''} (${tools})${rest && `: ${rest}`}`,
  ];
}

/** A hook that newly runs has been told in full, so such hooks of one file share a line here. */
function entryItems(report: Report, quote: Quote): Item[] {
  const told = new Set(report.runs.map(({ path, text }) => `${path}\n${text}`));
  const isTold = ({ kind, change, path, details: [command] }: Change) =>
    kind === 'hook' && change !== 'removed' && command?.subjects.every((text) => told.has(`${path}\n${text}`));
  const lineOf = (group: [Change, ...Change[]], index: number) =>
    group.length === 1 && isTold(group[0]) ? [group[0].change, group[0].path] : index;
  return groupsOf(changeGroups(report), lineOf).map(([first, ...others]): Item => {
    if (others.length === 0) return changeItem(first, quote);
    const ids = [first, ...others].map(([{ id }]) => id);
    const [{ change, path }] = first;
    return [
      `${capitalize(change)} ${count(ids.length, 'hook')} in ${quote(path)}, as listed above: ${quoteSome(ids, quote)}`,
    ];
  });
}

/** The sections come in the order of their claim on a comment's space. */
function sectionsOf(report: Report, quote: Quote): Section[] {
  const { runs, accepted, differences, tokens, examined } = report;
  const signed = (number: number) => `${number > 0 ? '+' : '−'}${withCommas(Math.abs(number))}`;
  const others = examined.otherFiles.length > 0 ? [quoteSome(examined.otherFiles, quote)] : [];
  const sections: Section[] = [
    { title: 'What newly runs or is allowed', items: runItems(runs, quote) },
    {
      title: 'Newly accepted',
      items: [
        ...accepted.map(
          ({ code, path, reason }): Item => [`${quote(code)} in ${quote(path)}: ${quote(reason, MOST_IN_COMMAND)}`],
        ),
        ...differences.map(
          ({ tool, entry, reason }): Item => [
            `A difference of ${quote(entry)} in ${quote(tool)}: ${quote(reason, MOST_IN_COMMAND)}`,
          ],
        ),
      ],
    },
    {
      title: 'Tokens in every request',
      items: [...Map.groupBy(tokens, ({ before, after }) => after - before)].map(([change, group]) => [
        `${signed(change)} for ${listOf(group.map(({ tool, after }) => `${toolName(tool)} (now ${withCommas(after)})`))}`,
      ]),
      note: "These are estimates, and servers' tools are not counted.",
    },
    { title: 'Entries', items: entryItems(report, quote) },
    {
      title: 'Not examined',
      items: [
        ...others.map((files): Item => [`Changed among the agents' files, but part of no entry: ${files}`]),
        ...examined.gaps.map((gap): Item => [`Note: ${quote(gap, MOST_IN_COMMAND)}`]),
      ],
    },
  ];
  return sections.filter(({ items }) => items.length > 0);
}

function hasChanged({ changes, runs, tokens, accepted, differences, examined }: Report): boolean {
  return [changes, runs, tokens, accepted, differences, examined.otherFiles].some(({ length }) => length > 0);
}

function revisionOf({ ref, commit }: Report, quote: Quote): string {
  const short = commit.slice(0, 10);
  return commit.startsWith(ref) ? quote(short) : `${quote(ref)} (${quote(short)})`;
}

function summaryOf(report: Report, quote: Quote): string {
  const byVerb = Map.groupBy(changeGroups(report), ([first]) => verbOf(first));
  const counts = [...HOWS, 'moved' as const].flatMap((verb) => {
    const number = byVerb.get(verb)?.length;
    return number ? `${withCommas(number)} ${verb}` : [];
  });
  return `Entries since ${revisionOf(report, quote)}: ${listOf(counts) || 'none changed'}.`;
}

/** Every line starts with Dotdeck's own words or a dash, so none can be a workflow command. */
export function asText(report: Report): string {
  const { tools, entryCount } = report.examined;
  const compared = `${count(entryCount, 'entry', 'entries')} of the working tree${tools.length > 0 ? `, for ${listOf(tools.map(toolName))}` : ''}`;
  const first = hasChanged(report)
    ? summaryOf(report, inert)
    : `Nothing that the agents get has changed since ${revisionOf(report, inert)}. Compared ${compared}.`;
  const lines = sectionsOf(report, inert).flatMap(({ title, items, note }) => [
    heading(title),
    ...items.flatMap(([own, ...below]) => [`- ${own}`, ...below.map((line) => `    ${line}`)]),
    ...(note ? [paint('dim', note)] : []),
  ]);
  return `${[first, ...lines].join('\n')}\n`;
}

/** The result is empty when nothing changed. It has lists and no table, since a bar would end a cell even in code. */
export function asMarkdown(report: Report): string {
  if (!hasChanged(report)) return '';
  const sections = sectionsOf(report, asCode);
  const blocks = ['### What changes for the agents', summaryOf(report, asCode)];
  const sizeOf = (text: string) => Buffer.byteLength(text) + 1;
  let room = MOST_IN_COMMENT - sizeOf(blocks.join('\n\n')) - sections.length * SECTION_FRAME;
  // The entries can be many, so the short sections after them get their space first.
  const claims = sections.toSorted((a, b) => Number(a.title === 'Entries') - Number(b.title === 'Entries'));
  const kept = new Map(claims.map((section) => [section, [] as string[]]));
  for (const [{ items }, lines] of kept) {
    for (const [own, ...below] of items) {
      const line = [`- ${own}`, ...below.map((each) => `  - ${each}`)].join('\n');
      if (sizeOf(line) > room) break;
      room -= sizeOf(line);
      lines.push(line);
    }
  }
  for (const section of sections) {
    const lines = kept.get(section) ?? [];
    const shown = lines.length > MOST_UNFOLDED + 5 ? MOST_UNFOLDED : lines.length;
    const cut = section.items.length - lines.length;
    blocks.push(`#### ${section.title}`, lines.slice(0, shown).join('\n'));
    if (shown < lines.length)
      blocks.push(
        `<details><summary>${withCommas(lines.length - shown)} more</summary>`,
        lines.slice(shown).join('\n'),
        '</details>',
      );
    if (cut > 0) blocks.push(`**${withCommas(cut)} more did not fit.** \`dotdeck diff\` lists them all.`);
    blocks.push(section.note ?? '');
  }
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
