// The `skills` command records what it installed in two lock files, which Dotdeck shares. Their format is known here.

import path from 'node:path';
import * as z from 'zod';
import type { WritableLayer } from '../../shared/editing.ts';
import { DotdeckError } from '../../shared/errors.ts';
import type { Config } from '../config/config.ts';
import { conflictLinesIn } from '../formats/conflict-markers.ts';
import { readJson } from '../formats/json.ts';
import { toPlainText } from '../formats/line-endings.ts';
import { isMap } from '../formats/values.ts';
import { withSlashes } from '../fs/paths.ts';
import { GLOBAL_SKILL_LOCK } from './compatible-paths.ts';
import { omit } from './formats/keys.ts';
import { inFile } from './read/files.ts';

export const WORKSPACE_SKILL_LOCK = 'skills-lock.json';
const VERSIONS = { workspace: 1, global: 3 };
const FETCHED_TYPES = ['github', 'gitlab', 'git', 'local'];

const optionalText = z
  .string()
  .nullish()
  .transform((text) => text || undefined)
  .optional();
const entrySchema = z.object({
  source: z.string().min(1),
  sourceType: z.string().min(1),
  sourceUrl: optionalText,
  ref: optionalText,
  /** The path names the `SKILL.md`, from the source's root. A local source has none, and is searched by name. */
  skillPath: optionalText,
  /** A workspace's lock has this hash of the skill's folder in its source. */
  computedHash: optionalText,
  /** The user's lock has the same hash here or, for GitHub, the folder's tree ID. */
  skillFolderHash: optionalText,
  // Dotdeck adds these two keys. The `skills` command drops them when it installs the skill again.
  commit: optionalText,
  installedHash: optionalText,
});
export type LockEntry = z.infer<typeof entrySchema>;

export interface LockedSkill {
  name: string;
  folderName: string;
  entry: LockEntry;
  /** The sentence says why Dotdeck neither fetches nor changes the skill. */
  whyUnmanaged?: string;
  /** Another program wrote the entry, which is never changed. */
  isForeign: boolean;
}

export interface LockPlace {
  layer: WritableLayer;
  file: string;
}

/** A pin is one version of a skill, in terms that suit either lock. A local source is an absolute path. */
export interface Pin extends Pick<LockEntry, 'source' | 'sourceType' | 'ref' | 'skillPath' | 'installedHash'> {
  url: string;
  computedHash: string;
  treeId?: string | null;
  commit?: string | null;
}

/** The result is null for the workspace's lock where none is open. */
export function lockPlaceOf(
  { workspace, userHome, protocol: { globalHome, globalRoot } }: Config,
  layer: WritableLayer,
  lookUp: (name: string) => string | undefined,
): LockPlace | null {
  if (layer === 'workspace') return workspace ? { layer, file: path.join(workspace, WORKSPACE_SKILL_LOCK) } : null;
  // The variable is about the user's own `~/.agents`. It says nothing of the example's, or of one that was moved.
  const state = globalHome === userHome && globalRoot === path.join(userHome, '.agents') && lookUp('XDG_STATE_HOME');
  return { layer, file: path.join(state ? path.resolve(state, 'skills') : globalRoot, GLOBAL_SKILL_LOCK) };
}

/** Whatever a name holds, the result is one plain name of a folder, and the one that the `skills` command uses. */
export function folderNameOf(name: string): string {
  const words = name.toLowerCase().split(/[^a-z\d._]+/);
  return /[a-z\d_](?:.*[a-z\d_])?/.exec(words.join('-'))?.[0].slice(0, 255) ?? 'unnamed-skill';
}

export const sourceHashOf = (entry: LockEntry) => entry.computedHash ?? entry.skillFolderHash;

function documentOf({ layer, file }: LockPlace, saved: string | null) {
  const refuse = (why: string) => new DotdeckError('parse_error', `${file}: ${why}`);
  const text = toPlainText(saved ?? '');
  const [conflict] = conflictLinesIn(text);
  if (conflict) throw refuse(`Line ${conflict}: A merge has left a conflict here. Settle it first.`);
  const version = VERSIONS[layer];
  const read = inFile(file, () => readJson(text));
  const document: unknown =
    read === undefined ? { version, skills: {}, ...(layer === 'global' && { dismissed: {} }) } : read;
  if (!isMap(document) || !isMap(document.skills)) throw refuse('A lock must be an object with "skills" in it.');
  const found: unknown = document.version;
  if (found !== version)
    throw refuse(`Its "version" is ${JSON.stringify(found) ?? 'missing'}, and Dotdeck reads only ${version}.`);
  return { document, skills: new Map<string, unknown>(Object.entries(document.skills)) };
}

function lockedSkillOf(name: string, value: unknown): LockedSkill {
  const named = { name, folderName: folderNameOf(name) };
  const { data: entry, error } = entrySchema.safeParse(value);
  if (entry && FETCHED_TYPES.includes(entry.sourceType)) return { ...named, entry, isForeign: false };
  const textAt = (key: string) => (isMap(value) && typeof value[key] === 'string' ? value[key] : '');
  const [source, sourceType] = [textAt('source'), textAt('sourceType')];
  const isForeign = sourceType !== '' && !FETCHED_TYPES.includes(sourceType);
  const whyUnmanaged = isForeign
    ? `Its source is of the type ${JSON.stringify(sourceType)}, which Dotdeck leaves to the program that installed it.`
    : `Its entry in the lock has no usable "${String(error?.issues[0]?.path[0] ?? 'source')}".`;
  return { ...named, entry: entry ?? { source, sourceType }, whyUnmanaged, isForeign };
}

/** A missing or empty file is an empty lock. One that does not parse, or has another version, throws. */
export function parseSkillsLock(place: LockPlace, saved: string | null): LockedSkill[] {
  const skills = [...documentOf(place, saved).skills].map(([name, value]) => lockedSkillOf(name, value));
  const byFolder = Map.groupBy(skills, ({ folderName }) => folderName);
  return skills.map((skill) => {
    const rival = byFolder.get(skill.folderName)?.find((other) => other !== skill);
    if (!rival || skill.whyUnmanaged) return skill;
    return { ...skill, whyUnmanaged: `The lock gives its folder to ${JSON.stringify(rival.name)} too. Remove one.` };
  });
}

const urlOnGitHub = (source: string) => `https://github.com/${source}.git`;

function entryOf({ layer, file }: LockPlace, pin: Pin, earlier: unknown): object {
  const { sourceType, url, ref, computedHash, installedHash } = pin;
  const skillPath = sourceType === 'local' ? undefined : pin.skillPath;
  const old = isMap(earlier) ? earlier : {};
  const own = { commit: pin.commit ?? undefined, installedHash };
  let { source } = pin;
  if (layer === 'global') {
    const now = new Date().toISOString();
    const skillFolderHash = (sourceType === 'github' && pin.treeId) || computedHash;
    const kept = old.source === source ? omit(old, [...Object.keys(entrySchema.shape), 'updatedAt']) : {};
    const dates = { installedAt: old.installedAt ?? now, updatedAt: now };
    return { source, sourceType, sourceUrl: url, ref, skillPath, skillFolderHash, ...kept, ...dates, ...own };
  }
  if (sourceType === 'local') {
    const relative = path.relative(path.dirname(file), source);
    const isBare = !path.isAbsolute(relative) && relative.split(path.sep)[0] !== '..';
    source = relative === '' ? '.' : `${isBare ? './' : ''}${withSlashes(relative)}`;
  }
  // Without its URL, an entry would be fetched from another place next time.
  const isImplied = sourceType === 'local' || (sourceType === 'github' && url === urlOnGitHub(source));
  const sourceUrl = isImplied ? undefined : url;
  const kept = old.source === source ? omit(old, Object.keys(entrySchema.shape)) : {};
  return { source, sourceUrl, ref, sourceType, skillPath, computedHash, ...kept, ...own };
}

/** The result is an entry of this lock as the other lock can take it. */
export function pinOf({ file }: LockPlace, entry: LockEntry): Pin {
  const isLocal = entry.sourceType === 'local';
  const source = isLocal ? path.resolve(path.dirname(file), entry.source) : entry.source;
  const url = entry.sourceUrl ?? (entry.sourceType === 'github' ? urlOnGitHub(source) : source);
  return { ...entry, source, url, computedHash: sourceHashOf(entry) ?? '' };
}

/** The `skills` command takes a lock with a byte order mark, a comment or a trailing comma for an empty one. */
export function isStrictJson(saved: string): boolean {
  try {
    JSON.parse(saved);
    return true;
  } catch {
    return false;
  }
}

/** The result is the lock's text with these entries, less those that are null. It is always strict JSON. */
export function withPins(place: LockPlace, saved: string | null, pins: ReadonlyMap<string, Pin | null>): string {
  const { document, skills } = documentOf(place, saved);
  for (const [name, pin] of pins)
    if (pin) skills.set(name, entryOf(place, pin, skills.get(name)));
    else skills.delete(name);
  const entries = place.layer === 'workspace' ? [...skills].sort(([a], [b]) => (a < b ? -1 : 1)) : skills;
  const indent = /^[ \t]+(?=")/m.exec(saved ?? '')?.[0] ?? '  ';
  const hasLastBreak = saved?.trim() ? saved.endsWith('\n') : place.layer === 'workspace';
  const text = JSON.stringify({ ...document, skills: Object.fromEntries(entries) }, null, indent);
  return (hasLastBreak ? `${text}\n` : text).replaceAll('\n', saved?.includes('\r\n') ? '\r\n' : '\n');
}
