// A local folder is read as it is on the disk, as `skills` reads it. Git is only asked about its commits.
import fs from 'node:fs';
import path from 'node:path';
import { DotdeckError } from '../../../shared/errors.ts';
import { entryOnDisk, realPathOf } from '../../fs/follow-links.ts';
import { repositoryOf } from '../../fs/git-ignore.ts';
import { relativeWithSlashes } from '../../fs/paths.ts';
import { isExactly } from '../hashes.ts';
import { type Address, shownSource } from './address.ts';
import { type SourceContext, stopIfCancelled } from './context.ts';
import { noSuchRef, unlessGitFails } from './failures.ts';
import { folderTree } from './folder-tree.ts';
import type { Origin } from './origin.ts';
import type { FetchedSkill } from './read-skills.ts';
import { Repository, type Revision } from './repository.ts';
import { type Snapshot, snapshotAt, snapshotOf } from './snapshot.ts';

const isSame = (onDisk: FetchedSkill, committed: FetchedSkill) =>
  onDisk.computedHash === committed.computedHash && isExactly(onDisk.files, committed.files);

function realFolder(written: string): string {
  const folder = realPathOf(written) ?? written;
  const { type } = entryOnDisk(folder);
  if (type === 'folder') return folder;
  const fault = type === 'file' ? "is a file. Name a skill's folder, or a repository." : 'does not exist.';
  throw new DotdeckError('fetch_failed', `${shownSource(written)} ${fault}`);
}

export function localOrigin(context: SourceContext, { url }: Address): Origin {
  const folder = realFolder(url);
  const isBare = ['HEAD', 'objects', 'refs'].every((name) => fs.existsSync(path.join(folder, name)));
  const top = isBare ? folder : repositoryOf(folder);
  const repository = top === undefined ? undefined : new Repository(context, url, top, isBare);

  async function find(name: string): Promise<Revision | undefined> {
    const commit = await repository?.commitOf(name);
    return repository && commit && { repository, commit, base: relativeWithSlashes(repository.folder, folder) };
  }

  function onDisk(address: Address): Snapshot {
    const snapshot = snapshotOf(context, address, folderTree(folder), null);
    // A folder can be installed with no Git at all, and its skills then have no commit.
    const head = unlessGitFails(find('HEAD').then((revision) => revision && snapshotAt(address, revision)));
    return {
      ...snapshot,
      async read(folders) {
        const [committed, skills] = await Promise.all([
          unlessGitFails(head.then((each) => each?.read(folders))),
          snapshot.read(folders),
        ]);
        stopIfCancelled(context);
        return skills.map((skill) => {
          const same = committed?.find((each) => each.skillPath === skill.skillPath);
          return same && isSame(skill, same) ? { ...same, leftOut: skill.leftOut } : skill;
        });
      },
    };
  }

  return {
    async latest(address) {
      if (!address.ref && !isBare) return onDisk(address);
      if (!repository) throw new DotdeckError('fetch_failed', `${shownSource(url)} is not in Git, so it has no refs.`);
      const revision = await find(address.ref ?? 'HEAD');
      if (!revision) throw noSuchRef(url, address.ref);
      return snapshotAt(address, revision);
    },
    find: (_address, commit) => find(commit),
    vouchesFor: async () => true,
    history: (address) => find(address.ref ?? 'HEAD'),
  };
}
