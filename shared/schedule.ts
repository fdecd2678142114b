import type { FieldsOf } from './manifest.ts';

const DAY_NAMES = ['Sun', 'Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat'];
const INTERVAL_UNITS = [
  ['week', 10_080],
  ['day', 1440],
  ['hour', 60],
] as const;

export function describeSchedule({
  schedule,
  intervalMinutes,
  timezone,
}: Pick<FieldsOf<'task'>, 'schedule' | 'intervalMinutes'> & { timezone?: string | null }) {
  const zone = timezone ? ` (${timezone})` : '';
  if (typeof schedule === 'string') return `Cron ${schedule}${zone}`;
  if (schedule) {
    const days = schedule.type === 'daily' ? 'Daily' : schedule.daysOfWeek.map((day) => DAY_NAMES[day]).join(', ');
    return `${days} at ${schedule.times.join(', ')}${zone}`;
  }
  if (intervalMinutes === null) return 'No schedule';
  const [unit, minutes] = INTERVAL_UNITS.find(([, size]) => intervalMinutes % size === 0) ?? ['minute', 1];
  return intervalMinutes === minutes ? `Every ${unit}` : `Every ${intervalMinutes / minutes} ${unit}s`;
}
