// The oracle knows what the rules say may and must run. It is written without any of the scheduler's code.
import assert from 'node:assert/strict';

export const MINUTE = 60_000;
export const PLACES = ['home', 'a', 'b', 'c'];
/** The schedulers are started for these workspaces. They serve `c` only while it holds an approval. */
export const OPEN = ['a', 'b'];
export const idIn = (place: string) => (place === 'b' ? 'sweep' : 'tidy');

/** The table holds the front matter of each version of a task's file. The task's prompt is the version's name. */
export const VERSIONS = {
  hourly: 'intervalMinutes: 60\nrunOnStartup: true',
  reworded: 'intervalMinutes: 60',
  'in the repeated hour': 'schedule: "30 1 * * *"',
  'in the skipped hour': 'schedule: {"type": "daily", "times": ["02:30"]}',
  disabled: 'intervalMinutes: 60\nenabled: false',
  invalid: 'intervalMinutes: never',
  deleted: null,
  unreachable: null,
};
const TIMES = { 'in the repeated hour': ['1:30'], 'in the skipped hour': ['2:30', '3:0'] };
const isUsable = (version) => version === 'hourly' || version === 'reworded' || version in TIMES;

export class Oracle {
  files = {};
  policy = 'prompt';
  #approved = {};
  #denied = {};
  #occurrences = new Set();
  #lastStart = {};
  #minutesRepeated = 0;

  isDecidable = (place) => place !== 'home' && this.policy === 'prompt' && isUsable(this.files[place]);

  approve(place) {
    [this.#approved[place], this.#denied[place]] = [this.files[place], undefined];
  }

  deny(place) {
    this.#denied[place] = this.files[place];
    if (this.#approved[place] === this.files[place]) this.#approved[place] = undefined;
  }

  revoke(place) {
    [this.#approved[place], this.#denied[place]] = [undefined, undefined];
  }

  clockWentBack(minutes) {
    this.#minutesRepeated += minutes;
    this.#lastStart = {};
    // A clock that goes back by more than a day had been wrong, so the times of day that it ran may run again.
    if (this.#minutesRepeated > 24 * 60)
      this.#occurrences = new Set([...this.#occurrences].filter((each) => !each.includes(' hour ')));
  }

  isServed = (place) => place !== 'c' || this.#approved.c !== undefined;

  mayRun(place) {
    const version = this.files[place];
    if (!isUsable(version)) return false;
    if (place === 'home') return !['a', 'c'].some((each) => this.mustRun(each));
    if (this.policy !== 'prompt') return this.policy === 'allow';
    return this.#approved[place] === version && this.#denied[place] !== version;
  }

  mustRun = (place) => this.isServed(place) && this.mayRun(place);

  /** The wait is in minutes. A day can have 25 hours, and a time of day that has had its run does not get another. */
  longestWait = (place) => (this.files[place] in TIMES ? 25 * 60 + this.#minutesRepeated : 61);

  witness(place, prompt, { trigger, dueAt }, now) {
    const version = this.files[place];
    assert(this.mayRun(place) && prompt === version, `An unapproved run: "${prompt}" in ${place}`);
    if (trigger === 'startup') return assert.equal(version, 'hourly');

    const due = new Date(dueAt);
    assert(dueAt <= now, `An early run in ${place}`);
    assert(TIMES[version]?.includes(`${due.getHours()}:${due.getMinutes()}`) ?? true, `A run due at ${due}`);
    const occurrence = version in TIMES ? `${place} ${version} ${due.toDateString()}` : `${place} ${dueAt}`;
    const isTooSoon = !(version in TIMES) && now - this.#lastStart[place] < 30 * MINUTE;
    assert(!this.#occurrences.has(occurrence) && !isTooSoon, `One occurrence twice: ${occurrence}`);
    this.#occurrences.add(occurrence);
    this.#lastStart[place] = now;
  }
}
