import { Journal } from '../editing/plan/journal.ts';
import { moveOriginals } from '../editing/skill-originals.ts';
import { relinkExports } from './local-records.ts';

/** The journal, the export records and skills' originals name a workspace by its path, and so must follow it. */
export function fileHistoryIn(home: string) {
  const journal = new Journal(home);
  return {
    knows: (workspace: string) => journal.knows(workspace),
    relink(from: string, to: string): void {
      journal.relink(from, to);
      relinkExports(home, from, to);
      moveOriginals(home, from, to);
    },
    forget(workspace: string): void {
      journal.forget(workspace);
      moveOriginals(home, workspace, null);
    },
  };
}
