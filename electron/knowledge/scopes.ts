import type { KnowledgeEntry } from '../../shared/knowledge.ts';
import type { ResolvedEntryOf } from '../protocol/entry.ts';
import type { Resolution } from '../protocol/resolve.ts';

/** A `.agents` folder that was read, with its memories. */
export interface MemoryRoot {
  scope: string;
  layer: KnowledgeEntry['layer'];
  memories: ResolvedEntryOf<'memory'>[];
}

/** What one workspace sees of the store. */
export interface Visibility {
  scopes: string[];
  /** The global memories that it shadows or disables, as scope and ID. Other workspaces still see them. */
  hidden: [string, string][];
}

/** Where the entries that are added in a workspace go; for null, those that every workspace sees. */
export const addedScope = (workspace: string | null) => `added:${workspace ?? ''}`;

/** One for each ID, whatever the other layer holds. Only notes can share an ID and stay valid. */
function winnersOf(memories: ResolvedEntryOf<'memory'>[]): ResolvedEntryOf<'memory'>[] {
  const winners = new Map<string, ResolvedEntryOf<'memory'>>();
  for (const memory of memories) {
    const rival = winners.get(memory.id);
    if (memory.state !== 'invalid' && (!rival || memory.strength > rival.strength)) winners.set(memory.id, memory);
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
      memories.filter(({ status }) => status === 'shadowed').map(({ id }): [string, string] => [scope, id]),
    ),
  };
}
