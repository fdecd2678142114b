// This file decides what to fetch from a server, and fetches each ref once.
import { memoize } from '../../base/collections.ts';
import { type Address, isCommitId } from './address.ts';
import type { SourceContext } from './context.ts';
import { noSuchRef } from './failures.ts';
import type { Origin } from './origin.ts';
import { Remote } from './remote.ts';
import type { Revision } from './repository.ts';
import { snapshotAt } from './snapshot.ts';

async function revisionIn({ repository }: Pick<Remote, 'repository'>, name: string): Promise<Revision | undefined> {
  const commit = await repository.commitOf(name);
  return commit && { repository, commit, base: '' };
}

/** An address that follows one commit is measured against the default branch. */
export const branchOf = ({ ref }: Pick<Address, 'ref'>) => (ref && !isCommitId(ref) ? ref : 'HEAD');

export function remoteOrigin(context: SourceContext, first: Address): Origin {
  const remote = new Remote(context, first);

  // A shallow fetch into the same repository would cut the history short again.
  const historyOf = memoize(async (ref: string) => {
    const deep = new Remote(context, first);
    const fetched = await deep.fetch(ref, context.limits.historyDepth);
    return typeof fetched === 'object' ? revisionIn(deep, fetched.name) : undefined;
  });

  // Commits without their files are a small download.
  const commitsOf = memoize(async (ref: string) => {
    const bare = new Remote(context, first);
    const fetched = await bare.fetch(ref, context.limits.historyDepth, '--filter=tree:0');
    return typeof fetched === 'object' ? String(await bare.repository.ask(['rev-list', fetched.name])) : '';
  });

  const tipOf = memoize(async (ref: string) => {
    const fetched = await remote.fetch(ref, 1);
    return typeof fetched === 'object' ? revisionIn(remote, fetched.name) : fetched;
  });

  async function vouchesFor(address: Address, commit: string): Promise<boolean> {
    const branch = branchOf(address);
    // A repository on this machine holds no stranger's fork.
    if (/^file:/i.test(address.url)) return true;
    const tip = await tipOf(branch);
    return (typeof tip === 'object' && tip.commit.id === commit) || (await commitsOf(branch)).includes(commit);
  }

  async function find(ref: string, branch = 'HEAD'): Promise<Revision | undefined> {
    const tip = await tipOf(ref);
    if (tip !== 'not-by-id') return tip === 'missing' ? undefined : tip;
    // An older server gives a commit only as part of a branch.
    const history = await historyOf(branch);
    return history && revisionIn(history, ref);
  }

  async function latest(address: Address): ReturnType<Origin['latest']> {
    const { isRefOpen, ...settled } = address;
    const revision = await find(address.ref ?? 'HEAD');
    if (revision) return snapshotAt(settled, revision);
    const linked = `${address.ref}/${address.subpath}/`;
    const refs = isRefOpen && address.ref ? await remote.refsUnder(address.ref) : [];
    const ref = refs.findLast((each) => linked.startsWith(`${each}/`));
    if (!ref) throw noSuchRef(address.source, address.ref);
    return latest({ ...settled, ref, subpath: linked.slice(ref.length + 1, -1) || undefined });
  }

  return {
    latest,
    find: (address, commit) => find(commit, branchOf(address)),
    vouchesFor,
    history: (address) => historyOf(address.ref ?? 'HEAD'),
  };
}
