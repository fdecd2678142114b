// This table says how each tool's records name an entry, and what they cannot show.
import type { CountedKind, UsageToolId } from '../../../shared/context-words.ts';
import type { LoadedEntry } from '../load/loader.ts';

export interface Naming {
  /** This stands between a server's name and its tool's. */
  separator: string;
  /** A use that is recorded as a skill's may be a command's. */
  skillMayBeCommand?: boolean;
  /** The records do not show when an entry of these kinds is used. */
  unrecorded?: CountedKind[];
  /** The entry also answers to these names, unless another has one as its ID. */
  otherNamesOf?(entry: LoadedEntry): string[];
}

export const NAMING: Record<UsageToolId, Naming> = {
  'claude-code': {
    separator: '__',
    skillMayBeCommand: true,
    otherNamesOf({ kind, id, alias, plugin }) {
      const prefix = id.slice(0, id.lastIndexOf(':') + 1);
      // A skill below the start folder has that folder before its name, but not in a session that started there.
      const bare = kind === 'skill' && !plugin ? [id.slice(prefix.length)] : [];
      return [...bare, ...(alias ? [alias, prefix + alias] : [])];
    },
  },
  codex: { separator: '__' },
  gemini: {
    separator: '_',
    // A command whose name is taken gets its place before it.
    otherNamesOf: ({ kind, id, plugin }) =>
      kind === 'command'
        ? (plugin ? [`${plugin}.`, `${plugin}:`] : ['user.', 'workspace.']).map((each) => each + id)
        : [],
  },
  opencode: { separator: '_', unrecorded: ['command'] },
  dotdeck: { separator: '.' },
};
