import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { writeAtomically } from '../fs/atomic-write.ts';

/** Workspaces and exported sessions lie in different places, so each has a folder of its own. */
export type DialogKind = 'workspace' | 'session';

/**
 * Each dialog opens where it was last used. Since Electron 43 the system no longer remembers that, and it would always
 * be Downloads.
 */
export function dialogFolders(file: string, userHome: string) {
  function read(): Partial<Record<DialogKind, string>> {
    try {
      return { ...JSON.parse(new TextDecoder().decode(readFileSync(file))) };
    } catch {
      return {};
    }
  }

  return {
    get(kind: DialogKind): string {
      const folder = read()[kind] ?? userHome;
      try {
        return statSync(folder).isDirectory() ? folder : userHome;
      } catch {
        return userHome;
      }
    },
    remember(kind: DialogKind, chosen: string): void {
      try {
        writeAtomically(file, JSON.stringify({ ...read(), [kind]: path.dirname(chosen) }));
      } catch {
        // A folder that cannot be remembered must not cost the user their choice.
      }
    },
  };
}
