// What an export or an adoption makes of a tool's files must hold for everyone who has the repository.
import { isInside } from '../../fs/confinement.ts';
import { repositoryOf } from '../../fs/git-ignore.ts';
import type { TextReader } from '../../tools/read/files.ts';
import type { SyncContext } from '../context.ts';
import { personalFileTest } from '../personal-files.ts';

/** In a workspace, the reader finds nothing in the files that are this user's alone. */
export function teamReaderOf({ scope, base, files, userFiles, resolution }: SyncContext): TextReader {
  if (scope === 'global') return userFiles;
  const isPersonal = personalFileTest(repositoryOf(base) ?? base);
  const { userHome } = resolution.config;
  // A container may keep its home inside the checkout.
  const isUsers = (file: string) => !isInside(file, base) || (isInside(userHome, base) && isInside(file, userHome));
  return { readText: (file) => (isUsers(file) || isPersonal(file) ? null : files.readText(file)) };
}
