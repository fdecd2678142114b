// What export or adopt makes of a tool's settings must hold for everyone who has the repository.

import { memoize } from '../../base/collections.ts';
import { isInside } from '../../fs/confinement.ts';
import { repositoryOf } from '../../fs/git-ignore.ts';
import { personalFileTest } from '../../inspection/personal-files.ts';
import type { TextReader } from '../../tools/read/files.ts';
import type { SyncContext } from '../context.ts';

/** In a workspace, the reader finds nothing in the files that are this user's alone. */
function teamReaderOf({ scope, base, files, userFiles, resolution }: SyncContext): TextReader {
  if (scope === 'global') return userFiles;
  const isPersonal = personalFileTest(repositoryOf(base) ?? base);
  const { userHome } = resolution.config;
  // A container may keep its home inside the checkout.
  const isUsers = (file: string) => !isInside(file, base) || (isInside(userHome, base) && isInside(file, userHome));
  return { readText: (file) => (isUsers(file) || isPersonal(file) ? null : files.readText(file)) };
}

/** The team's settings are those that every clone has. The user's include the team's. */
export type SettingsOf<Settings> = (whose: 'team' | 'user') => Settings;

export function settingsReader<Settings>(
  context: SyncContext,
  read: (files: TextReader) => Settings,
): SettingsOf<Settings> {
  return memoize((whose) => read(whose === 'team' ? teamReaderOf(context) : context.userFiles));
}
