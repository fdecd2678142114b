// The `skills` command pins no commit, so the version that it installed is looked for in the source's history.
import { unique } from '../../base/collections.ts';
import { type Address, folderOfSkill } from './address.ts';
import type { FetchedSkill } from './read-skills.ts';
import type { Revision } from './repository.ts';
import { snapshotAt } from './snapshot.ts';
import { parentOf, within } from './tree.ts';

/** These folders once held a skill, and are named as it is. The source's root goes by any name. */
export async function foldersOnceNamed({ repository, commit, base }: Revision, name: string): Promise<string[]> {
  const { historyDepth } = repository.context.limits;
  const commits = await repository.ask(['rev-list', `--max-count=${historyDepth}`, commit.id]);
  const options = ['--stdin', '--root', '-r', '-z', '--name-only', '--no-commit-id', '--diff-filter=A'];
  const added = await repository.ask(['diff-tree', ...options, '--', '*SKILL.md'], String(commits));
  const start = base && `${base}/`;
  const files = String(added)
    .split('\0')
    .filter((file) => file.startsWith(start));
  const ends = (file: string) =>
    file === 'SKILL.md' || `/${file.toLowerCase()}`.endsWith(`/${name.toLowerCase()}/skill.md`);
  return unique(
    files
      .map((file) => file.slice(start.length))
      .filter(ends)
      .map(parentOf),
  );
}

/** The versions of what these folders hold come newest first. */
export async function* versionsOf(address: Address, from: Revision, folders: string[]): AsyncGenerator<FetchedSkill> {
  const { repository, commit, base } = from;
  if (folders.length === 0) return;
  const paths = folders.map((folder) => within(base, folderOfSkill(folder)) || '.');
  const options = ['--full-history', '--format=%T', `--max-count=${repository.context.limits.historyVersions}`];
  const listed = await repository.ask(['--literal-pathspecs', 'rev-list', ...options, commit.id, '--', ...paths]);
  for (const [, id = '', treeId = ''] of String(listed).matchAll(/^commit (\w+)\n(\w+)$/gm))
    yield* await (await snapshotAt(address, { ...from, commit: { id, treeId } })).read(folders);
}
