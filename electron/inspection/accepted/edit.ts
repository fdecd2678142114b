// Acceptances go into `dotdeck.toml` in order of code and path, so that two branches seldom add theirs at one line.
import { compareText } from '../../../shared/order.ts';
import { lineStart, replaceSpans } from '../../formats/text-edit.ts';
import { type OutlineItem, outlineToml, readToml } from '../../formats/toml.ts';
import { editToml, formatValue, type TomlEdit } from '../../formats/toml-edit.ts';
import { isMap, startsWithPath } from '../../formats/values.ts';
import { type Acceptance, normalizePath, TABLES } from './file.ts';

type NewAcceptance = Pick<Acceptance, 'code' | 'path' | 'reason' | 'isLocal'>;

const NEW_FILE = '# "dotdeck check" passes over the findings that are accepted here. Commit this file.\n';

const tableOf = ({ isLocal, code }: NewAcceptance) => [isLocal ? TABLES.local : TABLES.shared, code];
const lineOf = ({ path, reason }: NewAcceptance) => `${formatValue(path)} = ${formatValue(reason)}\n`;
const hasHeader = ({ node }: OutlineItem) => node.type === 'TOMLTable';

/** The comments right above a line belong to it. */
function startOf(text: string, { node }: OutlineItem): number {
  let start = lineStart(text, node.range[0]);
  while (start > 0 && /^[ \t]*#/.test(text.slice(lineStart(text, start - 1), start)))
    start = lineStart(text, start - 1);
  return start;
}

/** The text has `\n` line endings. What it holds stays as it is, but for the reason of a path that is there already. */
export function withAcceptances(saved: string, added: readonly NewAcceptance[]): string {
  const text = saved.trim() ? saved.replace(/(?<!\n)$/, '\n') : NEW_FILE;
  const outline = outlineToml(text);
  const nameOf = ({ at }: OutlineItem) => at.join(' ');
  const headers = outline.filter(
    (item) => hasHeader(item) && Object.values(TABLES).some((each) => each === item.at[0]),
  );
  const sorted = added.toSorted((a, b) => compareText(a.path, b.path));
  const tables = [...Map.groupBy(sorted, (each) => tableOf(each).join(' '))].sort(([a], [b]) => compareText(a, b));
  const insertions: { start: number; lines: string }[] = [];
  const edits: TomlEdit[] = [];
  for (const [name, own] of tables) {
    const at = name.split(' ');
    const header = headers.find((item) => nameOf(item) === name);
    const items = outline.filter((item) => item.at.length === 3 && item.type === 'pair' && startsWithPath(item.at, at));
    const pairs = items.map((item) => ({ item, path: normalizePath(String(item.at[2])) }));
    // An inline table or a dotted key takes no header beside it.
    const hasOtherForm = outline.some(
      (item) => item.type === 'pair' && (startsWithPath(item.at, at) || startsWithPath(at, item.at)),
    );
    if (!header && !hasOtherForm) {
      const table = `[${at.join('.')}]\n${own.map(lineOf).join('')}`;
      const next = headers.find((item) => nameOf(item) > name);
      insertions.push(
        next ? { start: startOf(text, next), lines: `${table}\n` } : { start: text.length, lines: `\n${table}` },
      );
      continue;
    }
    for (const each of own) {
      const next = pairs.find(({ path }) => path === each.path) ?? pairs.find(({ path }) => path > each.path);
      const key = next?.path === each.path ? String(next.item.at[2]) : undefined;
      if (!header || key !== undefined) edits.push({ at: [...at, key ?? each.path], value: each.reason });
      else {
        const start = next ? startOf(text, next.item) : text.indexOf('\n', header.node.range[1]) + 1;
        insertions.push({ start, lines: lineOf(each) });
      }
    }
  }
  // A table's last lines come before a new table that starts at the same place.
  const isTable = (lines: string) => Number(/^\n?\[/.test(lines));
  insertions.sort((a, b) => a.start - b.start || isTable(a.lines) - isTable(b.lines));
  const spans = insertions.map((each) => ({ ...each, end: each.start }));
  return editToml(
    replaceSpans(text, spans, ({ lines }) => lines),
    edits,
  );
}

/** A table goes with its last acceptance. */
export function withoutAcceptances(text: string, removed: readonly Acceptance[]): string {
  const settings = Object(readToml(text));
  const edits = [...Map.groupBy(removed, ({ at }) => at.slice(0, 2).join(' '))].flatMap(([name, own]) => {
    const [table = '', code = ''] = name.split(' ');
    const reasons: unknown = settings[table]?.[code];
    return isMap(reasons) && Object.keys(reasons).length === own.length ? { at: [table, code] } : own;
  });
  return editToml(text, edits);
}
