import { Cron } from 'croner';
import type { Schedule } from '../../../shared/manifest.ts';
import { type Fields, unquoteJson } from '../../formats/fields.ts';
import { fold } from '../../formats/names.ts';
import { type Field, isMap } from '../../formats/values.ts';

export const TIME_ZONE_KEYS = ['timezone', 'tz'];

const NICKNAMES = new Map([
  ['@hourly', '0 * * * *'],
  ['@daily', '0 0 * * *'],
  ['@midnight', '0 0 * * *'],
  ['@weekly', '0 0 * * 0'],
  ['@monthly', '0 0 1 * *'],
  ['@yearly', '0 0 1 1 *'],
  ['@annually', '0 0 1 1 *'],
]);
const LAST_VALUES = [59, 23, 31, 12, 6];

/** A nickname is written out, and so is a step such as `5/15`, which runs from there to the end of its field. */
function inFull(written: string): string {
  const fields = (NICKNAMES.get(written.toLowerCase()) ?? written).split(/\s+/);
  return fields
    .map((field, index) => field.replace(/(?<=^|,)(\d+|[a-z]{3})(?=\/)/gi, `$1-${LAST_VALUES[index]}`))
    .join(' ');
}

/** The result is undefined for a five-field cron expression that has a next time. */
function cronProblem(expression: string): string | undefined {
  const shape = 'a five-field cron expression, such as "0 9 * * 1-5"';
  if (expression.startsWith('@'))
    return `${shape}, or one of ${[...NICKNAMES.keys()].join(', ')}. For other times there are "intervalMinutes" and "runOnStartup"`;
  // croner also takes seconds and dates.
  if (!/^[\w*,/#?+-]+( [\w*,/#?+-]+){4}$/.test(expression)) return shape;
  try {
    return new Cron(expression).nextRun() ? undefined : 'a cron expression that comes round; this date never does';
  } catch {
    return `${shape}, with each field in its range`;
  }
}

function readTimesOfDay(map: Fields): Schedule | undefined {
  const type = fold(map.text('type') ?? '');
  const times = map.list('times')?.map((time) => time.trim().padStart(5, '0')) ?? [];
  const days = map.list('daysOfWeek')?.map((day) => day.trim()) ?? [];
  map.unknown(['type', 'times', 'daysOfWeek', ...TIME_ZONE_KEYS]);
  const refuse = (need: string) => void map.fail('invalid_value', `This "schedule" needs ${need}.`);

  if (type !== 'daily' && type !== 'weekly') return refuse('a "type" of daily or weekly');
  if (times.length === 0 || !times.every((time) => /^([01]\d|2[0-3]):[0-5]\d$/.test(time))) {
    return refuse('"times" on the 24-hour clock, such as ["09:00"]');
  }
  if ((type === 'weekly' && days.length === 0) || !days.every((day) => /^[0-6]$/.test(day))) {
    return refuse('"daysOfWeek" from 0 (Sunday) to 6 (Saturday)');
  }
  const sorted = (items: string[]) => [...new Set(items)].sort();
  return type === 'daily'
    ? { type, times: sorted(times) }
    : { type, times: sorted(times), daysOfWeek: sorted(days).map(Number) };
}

export function readSchedule(fields: Fields, field: Field): Schedule | undefined {
  const value = unquoteJson(field.value);
  if (typeof value !== 'string') return readTimesOfDay(fields.nested(field));
  const expression = inFull(value.trim());
  const problem = cronProblem(expression);
  return problem ? fields.reject(field, problem) : expression;
}

/** The result is undefined when the system knows no such zone. */
function systemNameOf(timeZone: string): string | undefined {
  try {
    return new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}

/** The zone may stand beside the schedule, or among its keys. */
export function readTimeZone(fields: Fields, schedule: Field | undefined): string | undefined {
  const inner = schedule && isMap(unquoteJson(schedule.value)) ? fields.nested(schedule) : undefined;
  const holder = inner?.has(...TIME_ZONE_KEYS) ? inner : fields;
  const [field, written] = [holder.find(...TIME_ZONE_KEYS), holder.text(...TIME_ZONE_KEYS)];
  if (!field || written === undefined || fold(written) === 'local') return undefined;
  const known = systemNameOf(written);
  // The system takes some abbreviations, and guesses: it reads BST as Bangladesh, and EST has no summer time.
  if (!known || /^(?!utc|gmt)[a-z]{3}$/i.test(written))
    return holder.reject(field, 'the name of a time zone, such as Asia/Tokyo, America/New_York or UTC');
  const outer = holder === fields ? undefined : fields.text(...TIME_ZONE_KEYS);
  if (outer && systemNameOf(outer) !== known)
    fields.fail('conflicting_fields', 'This task names two time zones. Keep one of them.', field);
  // The system's name may be an older one, such as Asia/Calcutta for Asia/Kolkata.
  return known.toLowerCase() === written.toLowerCase() ? known : written;
}
