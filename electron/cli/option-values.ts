// These functions read the values of options that are neither plain text nor one of a few choices.
import { InvalidArgumentError } from 'commander';

const HOUR_MS = 3_600_000;
const UNIT_MS: Record<string, number> = { h: HOUR_MS, d: 24 * HOUR_MS, w: 7 * 24 * HOUR_MS };

/** The result is the time at which the period starts. A date starts at its local midnight. */
export function parseSince(written: string): number | 'all' {
  const text = written.trim().toLowerCase();
  if (text === 'all') return text;
  const [, amount, unit = ''] = /^([1-9]\d{0,4}) ?(h|d|w)(?:ours?|ays?|eeks?)?$/.exec(text) ?? [];
  if (UNIT_MS[unit]) return Date.now() - Number(amount) * UNIT_MS[unit];
  const date = new Date(`${text}T00:00`);
  // The parser would take 31 February for a day in March.
  if (/^\d{4}-\d\d-\d\d$/.test(text) && date.getDate() === Number(text.slice(-2))) return date.getTime();
  throw new InvalidArgumentError('Give a period such as 12h, 30d or 8w, a date such as 2026-01-31, or "all".');
}

export function parseBudget(written: string): number {
  const text = written.trim().toLowerCase();
  if (/^\d+(\.\d+)?k$/.test(text)) return Math.round(Number.parseFloat(text) * 1000);
  if (/^(\d+|\d{1,3}([,_]\d{3})+)$/.test(text)) return Number(text.replace(/\D/g, ''));
  throw new InvalidArgumentError('Give a number of tokens, such as 8000 or 8k.');
}

export function parseCommit(written: string): string {
  const text = written.trim().toLowerCase();
  if (/^[\da-f]{7,64}$/.test(text)) return text;
  throw new InvalidArgumentError("Give at least 7 characters of the commit's ID. A branch or tag goes in --ref.");
}
