import { Journal } from '../editing/plan/journal.ts';
import { relinkExports } from './local-records.ts';

/** The journal and the export records name a workspace by its path, and so must follow when it is re-linked or forgotten. */
export function fileHistoryIn(home: string) {
  const journal = new Journal(home);
  return {
    knows: (workspace: string) => journal.knows(workspace),
    relink(from: string, to: string): void {
      journal.relink(from, to);
      relinkExports(home, from, to);
    },
    forget: (workspace: string) => journal.forget(workspace),
  };
}
