// This file keeps one workspace's inspection equal to the disk, for as long as the window shows that workspace.
import { createHash } from 'node:crypto';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Diagnostic } from '../../shared/diagnostics.ts';
import { DotdeckError } from '../../shared/errors.ts';
import type { InspectionView, ToolStart } from '../../shared/inspection.ts';
import { forEachInSlices, runInSlices } from '../base/slices.ts';
import { isInside } from '../fs/confinement.ts';
import { realPathOf } from '../fs/follow-links.ts';
import { warnOfFailure } from '../protocol/resolution-source.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { FolderWatches, isDenied, type WatchFailure, type WatchSystem } from '../protocol/watch/folder-watches.ts';
import { RETRY_MS, watchWarning } from '../protocol/watch/live-resolution.ts';
import { isFolder } from '../protocol/watch/targets.ts';
import { type Content, findContentProblems } from './content/problems.ts';
import { Dependencies, revisionAt, type Staleness } from './dependencies.ts';
import { type Inspection, inspectTools } from './inspect-tools.ts';
import { listRepository, type RepositoryListing } from './list-repository.ts';
import { notChecked } from './not-checked.ts';
import type { InspectOptions } from './options.ts';
import { findToolProblems } from './problems.ts';
import { type NamedFile, namedFilesOf } from './shown-files.ts';
import { startFoldersOf, toWindowTool } from './window-view.ts';

export interface Answer {
  inspection: Inspection;
  tools: InspectionView['tools'];
  named: ReadonlyMap<string, NamedFile>;
}

/** The fingerprint covers all that the window can show of an answer, the files' texts included. */
type Outcome = { fingerprint: string } & ({ answer: Answer; error?: undefined } | { answer?: undefined; error: Error });

/** A study, as the audit is, makes an inspection of its own. It shares the listing, the parsed files and the watches. */
export interface Study {
  inspection: Inspection;
  /** The study also rests on the text of these real paths, which its inspection did not read. */
  texts: Iterable<string>;
  named: ReadonlyMap<string, NamedFile>;
}

interface Pass {
  startedAt: number;
  staleness: Staleness;
}

export interface LiveInspectionOptions<Made extends Study> {
  inspect: InspectOptions;
  /** The content of Dotdeck's own entries is checked too, wherever they lie. */
  resolution?(): Resolution | undefined;
  /** Once it has been asked for, the study is made again after each pass, for the default start. */
  makeStudy(options: InspectOptions): Promise<Made>;
  /** The study has been made again, or has failed. */
  onStudy(): void;
  /** An answer that had been given is now another. */
  onChange(): void;
  /** The `diagnostics` may be others. */
  onProblems(): void;
  system?: WatchSystem;
}

/** The pause lets a save or a checkout finish, and Dotdeck's own view of it go first. */
const SETTLE_MS = 120;
/** With more changed paths than this, the system may have dropped some events. */
const MAX_CHANGED_PATHS = 1000;
/** Beside the default, the starts that were last asked about are kept up to date. */
const MAX_OTHER_STARTS = 2;
const DEFAULT = '';

const RANKS: readonly Staleness[] = ['none', 'files', 'listing'];
const worse = (a: Staleness, b: Staleness) => (RANKS.indexOf(a) > RANKS.indexOf(b) ? a : b);
const shownIn = ({ named }: Pick<Answer, 'named'>) => [...named.values()].flatMap(({ realPath }) => realPath ?? []);

const noLongerWanted = () =>
  new DotdeckError('cancelled', 'The tools were not inspected, since that is no longer wanted.');

async function outcomeOf(inspection: Inspection, content?: Content): Promise<Outcome> {
  const digest = createHash('sha1').update(JSON.stringify([inspection.examined, startFoldersOf(inspection)]));
  const tools: Answer['tools'] = [];
  await forEachInSlices(Object.values(inspection.tools), (inspected) => {
    const view = toWindowTool(inspected, inspection);
    tools.push(view);
    digest.update(JSON.stringify(view));
  });
  const named = namedFilesOf(inspection);
  // A skill's other pages are no entries, and may be shown for the sake of their problems.
  for (const { diagnostic } of content?.problems ?? [])
    named.set(diagnostic.source.path, { realPath: inspection.files.realPath(diagnostic.source.path) });
  await forEachInSlices(shownIn({ named }), (file) => digest.update(revisionAt(file)));
  return { answer: { inspection, tools, named }, fingerprint: digest.digest('hex') };
}

export class LiveInspection<Made extends Study> {
  readonly #options: LiveInspectionOptions<Made>;
  readonly #watches: FolderWatches;
  readonly #closing = new AbortController();
  /** The start that was asked about last comes last. */
  readonly #starts = new Map<string, ToolStart>([[DEFAULT, {}]]);
  readonly #outcomes = new Map<string, Outcome>();
  readonly #listings = new Map<string, RepositoryListing>();
  readonly #changed = new Set<string>();
  #dependencies = new Dependencies();
  #staleness: Staleness = 'listing';
  /** The promise ends with the last pass, and never rejects. */
  #latest: Promise<void> = Promise.resolve();
  /** This pass is queued and has not started. */
  #next: Promise<void> | undefined;
  /** The promise ends with the study of the last pass, and never rejects. */
  #studied: Promise<unknown> = Promise.resolve();
  #isStudyWanted = false;
  #study: { made: Made; error?: undefined } | { made?: undefined; error: unknown } | undefined;
  #timer: NodeJS.Timeout | undefined;
  #retry: NodeJS.Timeout | undefined;
  /**
   * A pass is followed by a rest of its own length, so that a stream of changes leaves time for other work. A listing
   * does not count, since it holds nothing up.
   */
  #restsUntil = 0;
  #busySince = 0;
  #problems: Diagnostic[] = [];
  #content: Content | undefined;
  #watchFailure: WatchFailure | undefined;
  #hasSpareWatches = true;

  constructor(options: LiveInspectionOptions<Made>) {
    this.#options = options;
    this.#watches = new FolderWatches((changed) => this.#onEvent(changed), options.system);
    void this.#queue();
  }

  /** These are the tools' problems for the default start, and what kept Dotdeck from finding or following them. */
  get diagnostics(): Diagnostic[] {
    const failure = this.#watchFailure;
    return failure ? [...this.#problems, watchWarning(failure, this.#layerOf(failure.folder))] : this.#problems;
  }

  /** These are the answers so far. The default start's is first, unless it failed. */
  get answers(): Answer[] {
    return [...this.#outcomes.values()].flatMap(({ answer }) => answer ?? []);
  }

  get latest(): Inspection | undefined {
    return this.#outcomes.get(DEFAULT)?.answer?.inspection;
  }

  get latestStudy(): Made | undefined {
    return this.#study?.made;
  }

  /** The last study is given, unless there is none or it must be `fresh`. It is kept up to date from now on. */
  async study({ fresh = false } = {}): Promise<Made> {
    this.#isStudyWanted = true;
    if (fresh) this.#staleness = worse(this.#staleness, 'files');
    // A pass that is under way makes the first study before it sets its watches.
    else if (!this.#study) await this.#studied;
    if (fresh || !this.#study) {
      void this.#queue();
      await this.#studied;
    }
    if (!this.#study || this.#closing.signal.aborted) throw noLongerWanted();
    if (!this.#study.made) throw this.#study.error;
    return this.#study.made;
  }

  /** The last answer is given, unless there is none or it must be `fresh`. The start is followed from now on. */
  async answer(start: ToolStart = {}, { fresh = false } = {}): Promise<Answer> {
    const key = await this.#follow(start);
    if (fresh) this.#staleness = worse(this.#staleness, 'files');
    if (fresh || !this.#outcomes.has(key)) await this.#queue();
    const outcome = this.#outcomes.get(key);
    if (!outcome) throw noLongerWanted();
    if (!outcome.answer) throw outcome.error;
    return outcome.answer;
  }

  /** Everything is looked at again, since not every folder is watched and events can be lost. */
  refresh(): Promise<void> {
    this.#staleness = 'listing';
    return this.#queue();
  }

  async close(): Promise<void> {
    this.#closing.abort();
    this.#watches.close();
    await this.#latest;
    clearTimeout(this.#timer);
    clearTimeout(this.#retry);
  }

  async #follow({ startIn, assumeTrusted = false }: ToolStart): Promise<string> {
    if (startIn === undefined && !assumeTrusted) return DEFAULT;
    const { start, root, home } = (await this.answer()).inspection.examined;
    const folder = startIn === undefined ? start : path.isAbsolute(startIn) ? realPathOf(startIn) : null;
    // The folders below the home are no repository.
    if (!folder || !(isInside(home, root) ? folder === root : isInside(folder, root)))
      throw new DotdeckError('refused', `${startIn} is not in this workspace's repository.`);
    if (folder === start && !assumeTrusted) return DEFAULT;
    const key = `${assumeTrusted} ${folder}`;
    this.#starts.delete(key);
    this.#starts.set(key, { startIn: folder, assumeTrusted });
    for (const old of [...this.#starts.keys()].slice(1, -MAX_OTHER_STARTS)) {
      this.#starts.delete(old);
      this.#outcomes.delete(old);
    }
    return key;
  }

  #onEvent(changed: string | null): void {
    if (changed === null || this.#changed.size >= MAX_CHANGED_PATHS) this.#staleness = 'listing';
    else this.#changed.add(changed);
    this.#queueSoon();
  }

  #queueSoon(): void {
    const pause = Math.max(SETTLE_MS, this.#restsUntil - performance.now());
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      void this.#queue();
    }, pause).unref();
  }

  #queue(): Promise<void> {
    if (this.#next) return this.#next;
    const inspected = this.#latest.then(() => this.#run());
    const studied = inspected.then((pass) => pass && this.#makeStudy(pass));
    this.#latest = studied.then((pass) => pass && this.#watch(pass)).catch(warnOfFailure);
    // Those who wait for an answer do not wait for the study, and nobody waits for the watches.
    this.#studied = studied.catch(() => {});
    this.#next = inspected.then(
      () => {},
      () => {},
    );
    return this.#next;
  }

  /** There is no pass where nothing is due, or once this is closed. */
  async #run(): Promise<Pass | undefined> {
    this.#next = undefined;
    const changes = [...this.#changed].map((changed) => this.#dependencies.stalenessAfter(changed));
    const staleness = changes.reduce(worse, this.#staleness);
    this.#changed.clear();
    this.#staleness = 'none';
    const due = [...this.#starts].filter(([key]) => staleness !== 'none' || !this.#outcomes.has(key));
    if (due.length === 0 && (this.#study || !this.#isStudyWanted)) return undefined;
    if (staleness === 'listing') this.#listings.clear();

    const startedAt = Date.now();
    this.#busySince = performance.now();
    let hasChanged = false;
    for (const [key, start] of due) {
      const outcome = await this.#inspect(key, start);
      if (!outcome) return undefined;
      const before = this.#outcomes.get(key);
      hasChanged ||= before !== undefined && before.fingerprint !== outcome.fingerprint;
      if (this.#starts.has(key)) this.#outcomes.set(key, outcome);
    }
    if (hasChanged) this.#options.onChange();
    this.#options.onProblems();
    return { startedAt, staleness };
  }

  async #makeStudy(pass: Pass): Promise<Pass> {
    const { inspect, makeStudy, onStudy } = this.#options;
    const before = this.#study;
    if (this.#isStudyWanted && (!before || pass.staleness !== 'none')) {
      try {
        this.#study = { made: await makeStudy(this.#optionsFor(inspect.cwd, before?.made?.inspection)) };
      } catch (error) {
        this.#study = { error };
      }
      if (!this.#closing.signal.aborted) onStudy();
    }
    const now = performance.now();
    this.#restsUntil = now + (now - this.#busySince);
    return pass;
  }

  /** The method throws where there is nothing to inspect. */
  #optionsFor(cwd: string, earlier = this.latest): InspectOptions {
    const { signal } = this.#closing;
    signal.throwIfAborted();
    if (!isFolder(cwd)) throw new DotdeckError('not_a_folder', `${cwd} is not a folder.`);
    return {
      ...this.#options.inspect,
      cwd,
      signal,
      earlier: earlier?.files,
      list: async (root, ...rest) => {
        const kept = this.#listings.get(root);
        if (kept) return kept;
        const listing = await listRepository(root, ...rest);
        this.#busySince = performance.now();
        this.#listings.set(root, listing);
        return listing;
      },
    };
  }

  /** There is no outcome once this is closed. */
  async #inspect(key: string, { startIn, assumeTrusted }: ToolStart): Promise<Outcome | undefined> {
    const { signal } = this.#closing;
    const cwd = startIn ?? this.#options.inspect.cwd;
    try {
      const earlier = this.#outcomes.get(key)?.answer?.inspection;
      const inspection = await inspectTools({ ...this.#optionsFor(cwd, earlier), assumeTrusted });
      await setImmediate();
      if (key === DEFAULT) await this.#findProblems(inspection);
      const outcome = await outcomeOf(inspection, key === DEFAULT ? this.#content : undefined);
      signal.throwIfAborted();
      return outcome;
    } catch (error) {
      if (signal.aborted) return undefined;
      if (!(error instanceof DotdeckError)) warnOfFailure(error);
      const problem = notChecked(error, { layer: this.#layerOf(cwd), path: cwd });
      const { message } = problem;
      if (key === DEFAULT) this.#problems = [problem];
      const code = error instanceof DotdeckError ? error.code : 'internal';
      return { error: new DotdeckError(code, message), fingerprint: message };
    }
  }

  async #findProblems(inspection: Inspection): Promise<void> {
    const options = { resolution: this.#options.resolution?.(), earlier: this.#content };
    const ofTools = findToolProblems(inspection);
    this.#content = await runInSlices(findContentProblems(inspection, options));
    this.#problems = [...ofTools, ...this.#content.problems].map((problem) => problem.diagnostic);
  }

  async #watch({ startedAt, staleness: cause }: Pass): Promise<void> {
    // After a failure the old watches stay, so that the change which removes its cause is noticed.
    if (!this.latest || this.#closing.signal.aborted) return;
    const dependencies = new Dependencies();
    await forEachInSlices(this.answers, (answer) => dependencies.add(answer.inspection, shownIn(answer)));
    dependencies.heed(this.#content?.restsOn ?? []);
    const study = this.latestStudy;
    if (study) dependencies.add(study.inspection, study.texts);
    const before = this.#dependencies;
    this.#dependencies = dependencies;
    const platform = this.#options.system?.platform ?? process.platform;
    const { added, failures } = await this.#watches.update(
      dependencies.targets(this.#hasSpareWatches, platform),
      cause === 'listing',
    );
    // A folder that is only on the way to a name, as `/home` is, need not be readable.
    const failure = failures.find((each) => dependencies.isListed(each.folder) || !isDenied(each));
    let staleness: Staleness = 'none';
    if (failure && this.#hasSpareWatches && !isDenied(failure)) {
      // The system is short of watches, so it gets back those that are not needed.
      this.#hasSpareWatches = false;
      staleness = 'files';
    } else {
      this.#noteWatchFailure(failure);
    }
    await forEachInSlices([...added, ...dependencies.textsIn(new Set(added))], (file) => {
      staleness = worse(staleness, dependencies.stalenessSince(startedAt, file));
    });
    // A folder that was watched for other names raised no event for these.
    await forEachInSlices(dependencies.namesNewSince(before), (file) => {
      if (dependencies.hasChangedUnseen(startedAt, file)) staleness = worse(staleness, 'files');
    });
    this.#staleness = worse(this.#staleness, staleness);
    if (staleness !== 'none') this.#queueSoon();
  }

  #noteWatchFailure(failure: WatchFailure | undefined): void {
    const isNews = failure?.folder !== this.#watchFailure?.folder;
    this.#watchFailure = failure;
    if (isNews) this.#options.onProblems();
    clearTimeout(this.#retry);
    if (!failure) return;
    this.#retry = setTimeout(() => {
      this.#staleness = worse(this.#staleness, 'files');
      void this.#queue();
    }, RETRY_MS).unref();
  }

  #layerOf(folder: string): 'global' | 'workspace' {
    const { cwd, home } = this.#options.inspect;
    return isInside(folder, cwd) && !isInside(home, cwd) ? 'workspace' : 'global';
  }
}
