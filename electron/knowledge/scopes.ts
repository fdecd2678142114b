import type { KnowledgeEntry } from '../../shared/knowledge.ts';
import type { ResolvedEntryOf } from '../protocol/entry.ts';
import type { Resolution } from '../protocol/resolve.ts';

/** A root is a `.agents` folder that was read, with its memories. */
export interface MemoryRoot {
  scope: string;
  layer: KnowledgeEntry['layer'];
  memories: ResolvedEntryOf<'memory'>[];
}

/** One workspace sees this much of the store. */
export interface Visibility {
  scopes: string[];
  /**
   * Each pair is the scope and ID of a memory that is shadowed or switched off for this workspace. Other workspaces may
   * still see it.
   */
  hidden: [string, string][];
}

/** The entries that are added in a workspace go into this scope. Every workspace sees the scope for null. */
export const addedScope = (workspace: string | null) => `added:${workspace ?? ''}`;

/** Each ID has one winner in a layer, whatever the other layer holds. Only notes can share an ID and stay valid. */
function winnersOf(memories: ResolvedEntryOf<'memory'>[]): ResolvedEntryOf<'memory'>[] {
  const winners = new Map<string, ResolvedEntryOf<'memory'>>();
  for (const memory of memories) {
    const rival = winners.get(memory.id);
    if (memory.state !== 'invalid' && (!rival || memory.priority > rival.priority)) winners.set(memory.id, memory);
  }
  return [...winners.values()];
}

export function memoryRoots({ scan, entries }: Resolution): MemoryRoot[] {
  const all = entries.filter((entry) => entry.kind === 'memory');
  return scan.roots.flatMap(({ layer, state, realPath }) => {
    if (layer === 'explicit' || state !== 'read') return [];
    return {
      scope: `${layer}:${realPath}`,
      layer,
      memories: winnersOf(all.filter(({ source }) => source.layer === layer)),
    };
  });
}

export function visibilityOf(resolution: Resolution): Visibility {
  const roots = memoryRoots(resolution);
  return {
    scopes: [...roots.map(({ scope }) => scope), addedScope(resolution.config.workspace), addedScope(null)],
    hidden: roots.flatMap(({ scope, memories }) =>
      memories
        .filter(({ status, disabledBy }) => status === 'shadowed' || disabledBy)
        .map(({ id }): [string, string] => [scope, id]),
    ),
  };
}
