// This file finds the entries that a recorded use may mean.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { CountedKind } from '../../shared/context-words.ts';
import type { ToolEntry } from '../../shared/inspection.ts';
import { memoize } from '../base/collections.ts';
import { normalizeId } from '../formats/names.ts';
import type { Naming } from '../tools/usage/naming.ts';
import { isSkillFile } from '../tools/usage/records.ts';
import type { Places } from './count-places.ts';
import type { RecordedSession } from './sessions.ts';

export interface CountedEntry extends Pick<ToolEntry, 'id' | 'path' | 'state' | 'plugin'> {
  kind: CountedKind;
  realPath: string;
  /** Only sessions that started in this real folder, or below it, count for the entry. With null, all do. */
  scope: string | null;
  otherNames: string[];
  /** A use of the skill is also one of this sub-agent, in which it runs. */
  runsIn?: string;
}

export interface Match {
  entries: CountedEntry[];
  /** The use is of this tool of the server. */
  tool?: string;
}

type Use = RecordedSession['uses'][number];

/**
 * Each tool replaces other characters in the name of a server or its tool, and none changes the length. No other name
 * is compared so, since all letters of other scripts become one.
 */
export const looseSpelling = (name: string) => name.replace(/[^A-Za-z\d]/g, '_').toLowerCase();

/** A name that the model is given has no dot, colon or space. */
const SPELLINGS = [(name: string) => name, (name: string) => name.replace(/[^\w-]/g, '_'), looseSpelling];

const folderNameOf = (file: string) => path.basename(path.dirname(file));

function indexOf(entries: CountedEntry[], namesOf: (entry: CountedEntry) => string[]): (name: string) => Match {
  const index = new Map<string, CountedEntry[]>();
  for (const entry of entries)
    for (const name of new Set(namesOf(entry))) index.set(name, [...(index.get(name) ?? []), entry]);
  return (name) => ({ entries: index.get(name) ?? [] });
}

/** The longest name comes first, since a server's may start with another's and the separator. */
function serverMatches(servers: CountedEntry[], separator: string, name: string, tool: string | undefined): Match[] {
  const byLength = [...Map.groupBy(servers, ({ id }) => id.length)].sort(([one], [other]) => other - one);
  return byLength.flatMap(([length, group]) => {
    const [head, rest] = [name.slice(0, length), name.slice(length)];
    if (rest && (tool !== undefined || !rest.startsWith(separator))) return [];
    return SPELLINGS.map((spell) => ({
      entries: group.filter(({ id }) => spell(id) === head || (spell === looseSpelling && spell(id) === spell(head))),
      tool: tool ?? (rest.slice(separator.length) || undefined),
    }));
  });
}

/**
 * The returned function gives the matches of a use, from the surest to the least sure. With `isLenient`, a skill's
 * file also matches by its folder's name, wherever it is.
 */
export function matcherOf(entries: CountedEntry[], naming: Naming, places: Places, isLenient = false) {
  const keyOf = (kind: CountedKind, name: string) =>
    `${kind === 'command' && naming.skillMayBeCommand ? 'skill' : kind} ${name}`;
  const skills = entries.filter(({ kind }) => kind === 'skill');
  const servers = entries.filter(({ kind }) => kind === 'mcp-server');
  const byId = indexOf(entries, ({ kind, id }) => [keyOf(kind, id)]);
  const byAnyName = indexOf(entries, ({ kind, id, otherNames }) =>
    [id, ...otherNames].map((name) => keyOf(kind, normalizeId(name))),
  );
  const byFile = indexOf(skills, ({ realPath }) => [realPath]);
  const byFolder = indexOf(skills, (skill) =>
    isLenient ? [skill.id, folderNameOf(skill.path)] : skill.plugin ? [folderNameOf(skill.path)] : [],
  );
  // A plugin's folder is named for its version, so an update leaves the records with a path that is gone.
  const ofFile = memoize((file: string) => [
    byFile(file),
    ...(byFolder(folderNameOf(file)).entries.length > 0 && (isLenient || !existsSync(file))
      ? [byFolder(folderNameOf(file))]
      : []),
  ]);
  const ofServer = memoize((name: string) =>
    memoize((tool: string | undefined) => serverMatches(servers, naming.separator, name, tool)),
  );

  return ({ kind, name, tool }: Use, cwd: string | null): Match[] => {
    if (kind === 'mcp-server') return ofServer(name)(tool);
    if (!isSkillFile(name)) return [byId(keyOf(kind, name)), byAnyName(keyOf(kind, normalizeId(name)))];
    const file = places.fileOf(name, cwd);
    return file ? ofFile(file) : [];
  };
}
export type Matcher = ReturnType<typeof matcherOf>;
