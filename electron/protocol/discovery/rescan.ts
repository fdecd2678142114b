import type { ParseResult } from '../entry.ts';
import type { Scan } from './scan.ts';

const isParseResult = (value: unknown): value is ParseResult =>
  typeof value === 'object' && value !== null && 'entries' in value;

/** Discovery looks no further into an entry than its ID, and whether it is valid. DotAgents' lists reach other files. */
function looksTheSame(before: ParseResult, after: ParseResult): boolean {
  const outline = ({ entries }: ParseResult) =>
    JSON.stringify(entries.map(({ key, state }) => [key, state === 'invalid']));
  if (before.switches?.length || after.switches?.length) return false;
  return before.entries.length > 0 && outline(before) === outline(after);
}

/**
 * An ordinary save needs no new walk through the folders. The result is undefined when the change could reach beyond
 * the saved files' own entries. `changed` holds real paths.
 */
export function rescanSavedFiles(scan: Scan, changed: ReadonlySet<string>): Scan | undefined {
  const readings = scan.disk.readAgain(changed);
  if (!readings) return undefined;
  const entries = [...scan.entries];
  let { diagnostics } = scan;
  for (const { before, after } of readings) {
    if (!isParseResult(before) || !isParseResult(after) || !looksTheSame(before, after)) return undefined;
    for (const [index, entry] of after.entries.entries()) {
      const old = before.entries[index];
      const at = old ? entries.indexOf(old) : -1;
      // Discovery replaces an entry that has a rival.
      if (at === -1) return undefined;
      entries[at] = entry;
    }
    const outdated = new Set(before.diagnostics);
    diagnostics = diagnostics.filter((each) => !outdated.has(each)).concat(after.diagnostics);
  }
  return { ...scan, entries, diagnostics };
}
