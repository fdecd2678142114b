// This file works out when a task is due, and notices what upsets the clock: a new time zone, a step back, and sleep.
import { Cron } from 'croner';
import type { Schedule } from '../../shared/manifest.ts';
import type { TaskDefinition } from '../../shared/tasks.ts';

export type Timing = Pick<TaskDefinition, 'intervalMinutes' | 'schedule' | 'timezone'>;

export const MINUTE = 60_000;
export const DAY = 1440 * MINUTE;

function patternsOf(schedule: Schedule): string[] {
  if (typeof schedule === 'string') return [schedule];
  const days = schedule.type === 'weekly' ? schedule.daysOfWeek.join(',') : '*';
  return schedule.times.map((time) => `${Number(time.slice(3))} ${Number(time.slice(0, 2))} * * ${days}`);
}

function nextMatch(pattern: string, after: number, timezone: string | undefined): number {
  const cron = new Cron(pattern, { timezone });
  let next = cron.nextRun(new Date(after));
  // In the hour that the clocks repeat, a local time can name a moment that has passed.
  for (let skip = 1; next && next.getTime() <= after; skip += 1) next = cron.nextRun(new Date(after + skip * MINUTE));
  return next?.getTime() ?? Number.MAX_SAFE_INTEGER;
}

/**
 * The result is the first time after `now`. Whatever was missed before `now` is left out, which is why a task catches
 * up only once.
 */
export function nextDue({ schedule, intervalMinutes, timezone }: Timing, now: number, lastDue?: number): number {
  if (schedule) return Math.min(...patternsOf(schedule).map((pattern) => nextMatch(pattern, now, timezone)));
  const interval = (intervalMinutes ?? 0) * MINUTE;
  // A run that is about on time keeps the beat; one that catches up starts a new one.
  const isOnTime = lastDue !== undefined && now - lastDue < interval / 2;
  return (isOnTime ? lastDue : now) + interval;
}

/**
 * A time of day that was planned in another time zone moves to the nearest match in this one since `plannedAt`. So a
 * journey neither drops that day's run nor adds a second.
 */
export function inThisZone(timing: Timing, dueAt: number, plannedAt: number): number {
  const later = nextDue(timing, dueAt - 1);
  return later === dueAt ? dueAt : nextDue(timing, Math.max(plannedAt, dueAt - (later - dueAt)));
}

/**
 * The next time must be worked out again when the clock has gone back far enough since `plannedAt`. Times of day wait
 * out a small step, so that they do not come round twice.
 */
export function isClockSetBack({ schedule }: Timing, plannedAt: number, now: number): boolean {
  return plannedAt - now > (schedule ? 180 : 1) * MINUTE;
}

/** The result is the system's time zone as it is now, which `Date` follows from here on. */
export function readTimeZone(): string {
  // Node keeps the zone that it started in until TZ is assigned or deleted, even if it was never set.
  if (process.env.TZ === undefined) delete process.env.TZ;
  return new Intl.DateTimeFormat().resolvedOptions().timeZone;
}

/** A timer that is this late was not merely kept waiting by a busy machine. */
export const SLEEP_GAP_MS = 30_000;

/** The message of a run that sleep broke begins with this. */
export const SLEPT = 'The machine slept during this run.';

/** The function that is returned ends the watch, and says whether the machine slept during it. */
export function watchForSleep(now: () => number): () => boolean {
  let [last, hasSlept] = [now(), false];
  const look = () => {
    hasSlept ||= now() - last > SLEEP_GAP_MS;
    last = now();
  };
  const timer = setInterval(look, 1000).unref();
  return () => {
    clearInterval(timer);
    // A connection that sleep broke can fail before any timer fires.
    look();
    return hasSlept;
  };
}
