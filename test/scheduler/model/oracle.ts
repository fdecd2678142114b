// The oracle knows what the rules say may and must run. It is written without any of the scheduler's code.
import assert from 'node:assert/strict';

export const MINUTE = 60_000;
export const FOLDERS = ['home', 'a', 'b', 'c'];
/** The schedulers are started for these workspaces. They serve `c` only while it holds an approval. */
export const OPEN = ['a', 'b'];
export const idIn = (folder: string) => (folder === 'b' ? 'sweep' : 'tidy');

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

  isDecidable = (folder) => folder !== 'home' && this.policy === 'prompt' && isUsable(this.files[folder]);

  approve(folder) {
    [this.#approved[folder], this.#denied[folder]] = [this.files[folder], undefined];
  }

  deny(folder) {
    this.#denied[folder] = this.files[folder];
    if (this.#approved[folder] === this.files[folder]) this.#approved[folder] = undefined;
  }

  revoke(folder) {
    [this.#approved[folder], this.#denied[folder]] = [undefined, undefined];
  }

  clockWentBack(minutes) {
    this.#minutesRepeated += minutes;
    this.#lastStart = {};
    // A clock that goes back by more than a day had been wrong, so the times of day that it ran may run again.
    if (this.#minutesRepeated > 24 * 60)
      this.#occurrences = new Set([...this.#occurrences].filter((each) => !each.includes(' hour ')));
  }

  isServed = (folder) => folder !== 'c' || this.#approved.c !== undefined;

  mayRun(folder) {
    const version = this.files[folder];
    if (!isUsable(version)) return false;
    if (folder === 'home') return !['a', 'c'].some((each) => this.mustRun(each));
    if (this.policy !== 'prompt') return this.policy === 'allow';
    return this.#approved[folder] === version && this.#denied[folder] !== version;
  }

  mustRun = (folder) => this.isServed(folder) && this.mayRun(folder);

  /** The wait is in minutes. A day can have 25 hours, and a time of day that has had its run does not get another. */
  longestWait = (folder) => (this.files[folder] in TIMES ? 25 * 60 + this.#minutesRepeated : 61);

  witness(folder, prompt, { trigger, dueAt }, now) {
    const version = this.files[folder];
    assert(this.mayRun(folder) && prompt === version, `An unapproved run: "${prompt}" in ${folder}`);
    if (trigger === 'startup') return assert.equal(version, 'hourly');

    const due = new Date(dueAt);
    assert(dueAt <= now, `An early run in ${folder}`);
    assert(TIMES[version]?.includes(`${due.getHours()}:${due.getMinutes()}`) ?? true, `A run due at ${due}`);
    const occurrence = version in TIMES ? `${folder} ${version} ${due.toDateString()}` : `${folder} ${dueAt}`;
    const isTooSoon = !(version in TIMES) && now - this.#lastStart[folder] < 30 * MINUTE;
    assert(!this.#occurrences.has(occurrence) && !isTooSoon, `One occurrence twice: ${occurrence}`);
    this.#occurrences.add(occurrence);
    this.#lastStart[folder] = now;
  }
}
