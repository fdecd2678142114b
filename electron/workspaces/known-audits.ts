// The app follows every folder in which the user has accepted something, open or not. There may be many, so each has a
// few watches and two counts, and no audit is kept.
import { EventEmitter } from 'node:events';
import path from 'node:path';
import { DotdeckError, messageOf } from '../../shared/errors.ts';
import type { Config } from '../config/config.ts';
import { gitFilesOf, hasChangedSince, revisionAt } from '../inspection/dependencies.ts';
import { inspectOptionsOf, startOf } from '../inspection/options.ts';
import { FolderWatches, type WatchSystem } from '../protocol/watch/folder-watches.ts';
import { targetsOfNames } from '../protocol/watch/targets.ts';
import { Acceptances, type AcceptedScope } from '../trust/audit/acceptances.ts';
import type { Audit } from '../trust/audit/audit.ts';
import { GLOBAL_ID } from './saved-list.ts';
import type { Services } from './services.ts';
import { isMissing } from './stored.ts';
import type { WorkspaceOptions } from './workspace.ts';
import type { WorkspaceHandle, WorkspaceList } from './workspace-list.ts';

/** So many of a workspace's items have changed, or been added, since the user accepted what was there. */
export interface AuditNews {
  workspaceId: string;
  changed: number;
  added: number;
}

const PAUSES = {
  /** At launch the folders are audited this far apart. */
  stagger: 1500,
  /** The pause lets a pull or a save finish. */
  settle: 1000,
  /** A folder can come back, and a watch can fail or lose an event, so the watched files are also compared this often. */
  poll: 60_000,
};

/** Beyond this many folders of items and scripts, a change is found when Git next moves. */
export const MAX_WATCHED_FOLDERS = 12;
/** A tool may write its state file all the time. An audit that finds nothing new is followed by a rest this many times as long. */
const REST_FACTOR = 100;

export interface KnownAuditsOptions {
  services: Services;
  workspaces: WorkspaceList;
  configOf(options: WorkspaceOptions): Promise<Config>;
  pauses?: typeof PAUSES;
  system?: WatchSystem;
}

interface Known extends AcceptedScope {
  workspaceId: string;
  watches: FolderWatches;
  /** The files of Git, and those of the items and scripts, had these revisions. There are none without an audit. */
  seen?: { git: Revisions; own: Revisions };
  news?: AuditNews;
  problem?: string;
  dueAt: number;
  restsUntil: number;
}

type Revisions = ReadonlyMap<string, string>;
const revisionsOf = (files: string[]): Revisions => new Map(files.map((file) => [file, revisionAt(file)]));
const haveChanged = (revisions: Revisions) => [...revisions].some(([file, revision]) => revisionAt(file) !== revision);

/** Items and scripts take turns at the watches, and those that run soonest come first. */
function watchedFilesOf({ itemFiles, scriptFiles }: Audit): string[] {
  const foldersOf = (files: string[]) => [...new Set(files.map((file) => path.dirname(file)))].entries();
  const ranked = [...foldersOf(itemFiles), ...foldersOf(scriptFiles)].sort(([a], [b]) => a - b);
  const folders = [...new Set(ranked.map(([, folder]) => folder))].slice(0, MAX_WATCHED_FOLDERS);
  return [...itemFiles, ...scriptFiles].filter((file) => folders.includes(path.dirname(file)));
}

interface Events {
  /** The `news` is other news. */
  change: [];
  /** The user has not been told of this yet, in this run of the app or an earlier one. */
  untold: [news: AuditNews];
  /** The workspace has no news any more. */
  settled: [workspaceId: string];
  problem: [message: string];
}

export class KnownAudits extends EventEmitter<Events> {
  readonly #options: KnownAuditsOptions;
  readonly #pauses: typeof PAUSES;
  readonly #known = new Map<string, Known>();
  readonly #closing = new AbortController();
  readonly #poll: NodeJS.Timeout;
  #timer: NodeJS.Timeout | undefined;
  #running: Promise<void> | undefined;

  constructor(options: KnownAuditsOptions) {
    super();
    const { workspaces, pauses = PAUSES } = options;
    this.#options = options;
    this.#pauses = pauses;
    this.#poll = setInterval(() => this.refresh(), pauses.poll).unref();
    // The window watches more folders, and the tray should not lag behind it.
    const follow = (handle: WorkspaceHandle) =>
      handle.audit.on('change', () => {
        const id = workspaces.idOf(handle.path);
        for (const known of this.#known.values()) if (known.workspaceId === id) this.#queue(known, pauses.settle);
      });
    workspaces.shown().forEach(follow);
    workspaces.on('shown', follow).on('decided', () => this.#followDecisions(0));
    this.#followDecisions(pauses.stagger);
  }

  get news(): AuditNews[] {
    return [...this.#known.values()].flatMap(({ news }) => news ?? []);
  }

  /** No audit is under way or due. */
  get isIdle(): boolean {
    return !this.#running && [...this.#known.values()].every(({ dueAt }) => dueAt === Infinity);
  }

  /** A folder is audited again if a watched file has changed, or if its last audit could not be made. */
  refresh(): void {
    // Another process may have forgotten a workspace, which is no decision.
    this.#followDecisions(0);
    for (const known of this.#known.values()) {
      const { seen, scope, dueAt } = known;
      const isStale = seen ? haveChanged(seen.git) || haveChanged(seen.own) : !isMissing(scope);
      if (isStale && dueAt === Infinity) this.#queue(known, 0);
    }
  }

  async close(): Promise<void> {
    this.#closing.abort();
    clearInterval(this.#poll);
    clearTimeout(this.#timer);
    for (const { watches } of this.#known.values()) watches.close();
    this.#known.clear();
    await this.#running;
  }

  #followDecisions(stagger: number): void {
    if (this.#closing.signal.aborted) return;
    let scopes: AcceptedScope[];
    try {
      scopes = new Acceptances(this.#options.services).scopes();
    } catch (error) {
      // The tray says that the database cannot be read, and its return counts as a decision.
      if (error instanceof DotdeckError) return;
      throw error;
    }
    for (const known of this.#known.values()) {
      if (scopes.some(({ scope }) => scope === known.scope)) continue;
      this.#known.delete(known.scope);
      known.watches.close();
      this.#publish(known, undefined);
    }
    for (const [index, accepted] of scopes.entries()) {
      const old = this.#known.get(accepted.scope);
      if (old?.lastDecision !== accepted.lastDecision)
        this.#queue(old ? Object.assign(old, accepted) : this.#add(accepted), stagger * (index + 1));
    }
  }

  #add(accepted: AcceptedScope): Known {
    const { workspaces, system } = this.#options;
    const onEvent = () => {
      const rest = known.seen && haveChanged(known.seen.git) ? 0 : known.restsUntil - performance.now();
      this.#queue(known, Math.max(this.#pauses.settle, rest));
    };
    const known: Known = {
      ...accepted,
      workspaceId: accepted.layer === 'global' ? GLOBAL_ID : workspaces.idOf(accepted.scope),
      watches: new FolderWatches(onEvent, system),
      dueAt: Infinity,
      restsUntil: 0,
    };
    this.#known.set(known.scope, known);
    return known;
  }

  #queue(known: Known, pause: number): void {
    known.dueAt = Math.min(known.dueAt, performance.now() + pause);
    this.#planNext();
  }

  /** One folder is audited at a time. */
  #planNext(): void {
    clearTimeout(this.#timer);
    const [next] = [...this.#known.values()].filter(({ dueAt }) => dueAt < Infinity).sort((a, b) => a.dueAt - b.dueAt);
    if (!next || this.#running) return;
    const run = () => {
      next.dueAt = Infinity;
      this.#running = this.#look(next)
        .catch((error) => {
          next.seen = undefined;
          this.#noteProblem(next, `It cannot be audited. ${messageOf(error)}`);
        })
        .finally(() => {
          this.#running = undefined;
          this.#planNext();
        });
    };
    this.#timer = setTimeout(run, Math.max(next.dueAt - performance.now(), 0)).unref();
  }

  /** The folder is read as the window would read it. There are no options for one that is missing, or is not this configuration's home. */
  async #optionsOf({ scope, workspaceId }: Known) {
    const { services, workspaces, configOf } = this.#options;
    if (isMissing(scope)) return undefined;
    const [config] = await Promise.all([configOf(workspaces.optionsOf(workspaceId)), services.environment.ready]);
    const inspect = inspectOptionsOf(config, services.environment.ofShell());
    const options = { ...inspect, within: workspaces.withinOf(workspaceId), signal: this.#closing.signal };
    return startOf(options).start.cwd === scope ? options : undefined;
  }

  async #look(known: Known): Promise<void> {
    const options = await this.#optionsOf(known);
    if (!options) {
      known.seen = undefined;
      this.#publish(known, undefined);
      await known.watches.update(targetsOfNames([]), false);
      return;
    }
    const { Audit } = await import('../trust/audit/audit.ts');
    const [{ root }, before, startedAt] = [startOf(options), known.seen, Date.now()];
    const hasGitMoved = !before || haveChanged(before.git);
    const wasEdited = before !== undefined && haveChanged(before.own);
    const git = revisionsOf(gitFilesOf(root));
    const audit = await Audit.of(options, this.#options.services);
    if (this.#known.get(known.scope) !== known) return;

    const items = audit.news.list();
    const changed = items.filter(({ state }) => state === 'changed').length;
    const news = { workspaceId: known.workspaceId, changed, added: items.length - changed };
    const isOther = this.#publish(known, items.length > 0 ? news : undefined);
    if (audit.news.tell(items, { withEdits: hasGitMoved })) this.emit('untold', news);
    const rest = wasEdited && !isOther ? Math.min((Date.now() - startedAt) * REST_FACTOR, this.#pauses.poll) : 0;
    known.restsUntil = performance.now() + rest;

    const files = watchedFilesOf(audit);
    known.seen = { git, own: revisionsOf(files) };
    const targets = targetsOfNames([path.join(root, '.git'), ...git.keys(), ...files]);
    // On Windows, a watch below the root would keep the user from renaming it.
    const trees = new Set((this.#options.system ?? process).platform === 'win32' ? [root] : []);
    const [failure] = (await known.watches.update({ ...targets, trees }, true)).failures;
    if (failure) this.#noteProblem(known, `${failure.folder} cannot be watched (${failure.code}), so it is polled.`);
    else known.problem = undefined;
    // A change before its watch was set raised no event.
    if (haveChanged(git) || files.some((file) => !before?.own.has(file) && hasChangedSince(startedAt, file)))
      this.#queue(known, this.#pauses.settle);
  }

  /** The result is false if the news is as it was. */
  #publish(known: Known, news: AuditNews | undefined): boolean {
    if (known.news?.changed === news?.changed && known.news?.added === news?.added) return false;
    known.news = news;
    this.emit('change');
    if (!news) this.emit('settled', known.workspaceId);
    return true;
  }

  #noteProblem(known: Known, problem: string): void {
    if (problem !== known.problem && !this.#closing.signal.aborted) this.emit('problem', `${known.scope}: ${problem}`);
    known.problem = problem;
  }
}
