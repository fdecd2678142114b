/** This reporter serves Vitest and Playwright, whose own summaries count the skipped tests and give no reason. */
export default class SkipReasons {
  readonly #counts = new Map<string, number>();

  #count(reason?: string) {
    if (reason) this.#counts.set(reason, (this.#counts.get(reason) ?? 0) + 1);
  }

  #print() {
    for (const [reason, count] of this.#counts) console.log(`${String(count).padStart(5)} skipped. ${reason}`);
  }

  onTestCaseResult = (test) => this.#count(test.result().note);
  onTestRunEnd = () => this.#print();

  onTestEnd = (test) => this.#count(test.annotations.find(({ type }) => type === 'skip')?.description);
  onEnd = () => this.#print();
}
