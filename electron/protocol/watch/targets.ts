// A resolution stays equal to the disk if the folders that its scan listed, and a few names, are watched.
import { statSync } from 'node:fs';
import path from 'node:path';
import { entryOnDisk, followLinks, realPathOf } from '../../fs/follow-links.ts';
import type { Disk } from '../disk.ts';
import type { Resolution } from '../resolve.ts';

export interface WatchTargets {
  /** The scan listed these real folders. A skill's resources are not among them. */
  listed: ReadonlyMap<string, unknown>;
  /** In some of those folders the scan wanted only these names. */
  wanted: Disk['wanted'];
  /**
   * When one of these names comes, goes or changes in its folder, every file is looked at. The names are in lower case.
   */
  named: ReadonlyMap<string, ReadonlySet<string>>;
  /** These are the outermost folders that entries are read from. */
  trees: ReadonlySet<string>;
}

/** As a path's last part, this stands for every name in that folder. */
export const ANY_NAME = '*';

export function isFolder(target: string): boolean {
  try {
    return statSync(target).isDirectory();
  } catch {
    return false;
  }
}

export function hasAncestorIn(target: string, folders: Pick<ReadonlySet<string>, 'has'>): boolean {
  const parent = path.dirname(target);
  return parent !== target && (folders.has(parent) || hasAncestorIn(parent, folders));
}

/** A path that does not exist yet is watched through its nearest folder that does. */
export function targetsOfNames(paths: Iterable<string>): WatchTargets {
  const named = new Map<string, Set<string>>();
  for (const target of paths) {
    // Two existing levels are watched, so that replacing `.claude` is noticed as well as replacing `.claude/skills`.
    for (let child = target, levels = 0; levels < 2 && path.dirname(child) !== child; child = path.dirname(child)) {
      const folder = path.dirname(child);
      if (!named.has(folder) && !isFolder(folder)) continue;
      named.set(folder, (named.get(folder) ?? new Set<string>()).add(path.basename(child).toLowerCase()));
      levels += 1;
    }
  }
  return { listed: new Map(), wanted: new Map(), named, trees: new Set() };
}

/** The result lists each further link that a link leads through, and the name at their end, which need not exist. */
export function namesBehind(link: string): string[] {
  if (entryOnDisk(link).type !== 'link') return [];
  const links: string[] = [];
  const start = path.join(realPathOf(path.dirname(link)) ?? path.dirname(link), path.basename(link));
  const { realPath } = followLinks(start, (at) => {
    const entry = entryOnDisk(at);
    if (entry.type === 'link' && at !== start) links.push(at);
    return entry;
  });
  return realPath === null ? links : [...links, realPath];
}

/** The targets cover all that could change a resolution. */
export function watchTargetsOf({ config, scan }: Resolution): WatchTargets {
  const { folders, wanted } = scan.disk;
  const sources = new Set(scan.realSources);
  const isCovered = (target: string) => folders.has(path.dirname(target)) && !wanted.has(path.dirname(target));
  const { named } = targetsOfNames([
    ...config.files.flatMap((file) => [file, scan.disk.realPath(file) ?? file]),
    path.join(config.home, 'profiles', ANY_NAME),
    ...(config.workspace ? [config.workspace] : []),
    ...config.protocol.trustedRoots,
    ...scan.sourceFolders,
    ...[...sources].filter((source) => !isCovered(source)),
    ...scan.diagnostics.flatMap(({ code, source }) => (code === 'io_error' ? namesBehind(source.path) : [])),
  ]);
  const trees = [...sources].filter((source) => folders.has(source) && !hasAncestorIn(source, sources));
  return { listed: folders, wanted, named, trees: new Set(trees) };
}

export function isNamed({ named }: WatchTargets, folder: string, name: string): boolean {
  const names = named.get(folder);
  return names !== undefined && (names.has(name.toLowerCase()) || names.has(ANY_NAME));
}

/** The scan would look at such a name, if it were there. */
export function isScanned({ listed, wanted }: WatchTargets, folder: string, name: string): boolean {
  return listed.has(folder) && (wanted.get(folder)?.includes(name.toLowerCase()) ?? true);
}
