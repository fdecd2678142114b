// The rest of Dotdeck reaches a source of skills through this file.
import { DotdeckError } from '../../../shared/errors.ts';
import { shortCommit } from '../../../shared/skill-text.ts';
import { unique } from '../../base/collections.ts';
import type { Variables } from '../../fs/paths.ts';
import type { Store } from '../../store/store.ts';
import { type Address, folderOfSkill, isCommitId, shownOrigin, shownSource } from './address.ts';
import { type Progress, type SourceContext, stopIfCancelled } from './context.ts';
import { unlessGitFails } from './failures.ts';
import { foldersOnceNamed, versionsOf } from './history.ts';
import { SOURCE_LIMITS, type SourceLimits } from './limits.ts';
import { localOrigin } from './local-origin.ts';
import type { Origin } from './origin.ts';
import type { FetchedSkill } from './read-skills.ts';
import { branchOf, remoteOrigin } from './remote-origin.ts';
import { Scratch } from './scratch.ts';
import { type Snapshot, snapshotAt } from './snapshot.ts';

export { type Address, addressOf, folderOfSkill, parseSource, shownSource } from './address.ts';
export type { Progress } from './context.ts';
export type { ListedSkill, SkillListing } from './find-skills.ts';
export { folderHash } from './hash.ts';
export type { FetchedSkill, Snapshot };

export interface SourcesOptions {
  store: Store;
  /** Git gets these variables, and no others. */
  env: Variables;
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  limits?: Partial<SourceLimits>;
}

/**
 * Each address is fetched once, and kept until `close`. Cancel throws `cancelled`, a failure `fetch_failed`, and a
 * limit `limit_exceeded`.
 */
export class Sources {
  readonly #context: SourceContext;
  readonly #closing = new AbortController();
  readonly #origins = new Map<string, Origin>();
  readonly #snapshots = new Map<string, Promise<Snapshot | null>>();
  readonly #running = new Set<Promise<unknown>>();

  constructor({ store, env, signal, onProgress = () => {}, limits }: SourcesOptions) {
    this.#context = {
      store,
      env,
      onProgress,
      signal: AbortSignal.any([this.#closing.signal, ...(signal ? [signal] : [])]),
      limits: { ...SOURCE_LIMITS, ...limits },
      scratch: new Scratch(env),
    };
  }

  latest(address: Address): Promise<Snapshot> {
    return this.#once([address], () => this.#originOf(address).latest(address));
  }

  /** The result is null where the source no longer has the commit. */
  at(address: Address, commit: string): Promise<Snapshot | null> {
    return this.#once([address, commit], async () => {
      const revision = isCommitId(commit) && (await this.#originOf(address).find(address, commit.toLowerCase()));
      return revision ? snapshotAt(address, revision) : null;
    });
  }

  /** The result is the commit that the user has named, or else the latest. Either way, the address keeps its ref. */
  async wanted(address: Address, commit: string | undefined): Promise<Snapshot> {
    const latest = await this.latest(address);
    const snapshot = commit === undefined ? latest : await this.#named(latest, commit);
    if (!snapshot) throw new DotdeckError('not_found', shownSource(`${address.source} has no commit ${commit}.`));
    return snapshot;
  }

  /** A server gives out any commit that it holds, so a lock or a link can pass off a stranger's as the source's own. */
  doubtsAbout(address: Address, commit: string | null): Promise<string[]> {
    return this.#track(async () => {
      if (!commit) return [];
      const isOwn = await unlessGitFails(this.#originOf(address).vouchesFor(address, commit));
      stopIfCancelled(this.#context);
      if (isOwn) return [];
      const branch = branchOf(address) === 'HEAD' ? 'the default branch' : address.ref;
      // An update keeps the lock's label in `source`.
      const origin = shownOrigin({ source: address.url, sourceType: address.type });
      const history = `the recent history of ${branch} of ${origin}`;
      const doubt =
        isOwn === undefined
          ? `Commit ${shortCommit(commit)} was not checked, because ${history} could not be fetched.`
          : `Commit ${shortCommit(commit)} was not found in ${history}.`;
      return [
        shownSource(`${doubt} It may be a stranger's, since hosts such as GitHub also serve the commits of forks.`),
      ];
    });
  }

  /** The result is the newest version that matches. The skill is given by the path of its `SKILL.md`, or by its name. */
  search(address: Address, skill: string, matches: (skill: FetchedSkill) => boolean): Promise<FetchedSkill | null> {
    return this.#track(async () => {
      const latest = await this.latest(address);
      const isPath = /(?:^|[/\\])SKILL\.md$/i.test(skill);
      const folders = isPath ? [folderOfSkill(skill)] : (await latest.list([skill])).skills.map(({ folder }) => folder);
      const current = (await latest.read(folders)).find(matches);
      const history = current ? undefined : await this.#originOf(address).history(latest.address);
      if (!history) return current ?? null;
      const earlier = isPath ? [] : await foldersOnceNamed(history, skill);
      for await (const version of versionsOf(latest.address, history, unique([...folders, ...earlier])))
        if (matches(version)) return version;
      return null;
    });
  }

  /** What is still running is ended, and the temporary folder is removed. */
  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled(this.#running);
    await this.#context.scratch.remove();
  }

  /** Git fetches only by a whole ID, so a short one is looked for in the ref's recent history. */
  #named(latest: Snapshot, commit: string): Promise<Snapshot | null> {
    const { address } = latest;
    if (isCommitId(commit) || !/^[\da-f]{7,}$/.test(commit)) return this.at(address, commit);
    return this.#once([address, 'short', commit], async () => {
      if (latest.commit?.startsWith(commit)) return latest;
      const history = await this.#originOf(address).history(address);
      const found = await history?.repository.commitOf(commit);
      // Git prefers a branch of that name.
      return history && found?.id.startsWith(commit) ? snapshotAt(address, { ...history, commit: found }) : null;
    });
  }

  #originOf(address: Address): Origin {
    const create = address.type === 'local' ? localOrigin : remoteOrigin;
    const origin = this.#origins.get(address.url) ?? create(this.#context, address);
    this.#origins.set(address.url, origin);
    return origin;
  }

  #once<T extends Snapshot | null>(parts: unknown[], work: () => Promise<T>): Promise<T> {
    const key = JSON.stringify(parts);
    const snapshot = (this.#snapshots.get(key) as Promise<T> | undefined) ?? this.#track(work);
    this.#snapshots.set(key, snapshot);
    return snapshot;
  }

  async #track<T>(work: () => Promise<T>): Promise<T> {
    stopIfCancelled(this.#context);
    const running = work();
    this.#running.add(running);
    return running.finally(() => this.#running.delete(running));
  }
}
