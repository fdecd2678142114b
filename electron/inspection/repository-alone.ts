// This file decides what "the repository alone" means: what every clone has, wherever it lies and whoever reads it.
import path from 'node:path';
import { ReadError } from '../base/diagnostics.ts';
import { runInSlices } from '../base/slices.ts';
import { buildConfig } from '../config/build-config.ts';
import { type Config, ConfigError } from '../config/config.ts';
import { impliedDocument } from '../config/document.ts';
import { hasName, realFolder, rootOf } from '../config/find-workspace.ts';
import { isInside } from '../fs/confinement.ts';
import { entryOnDisk, followWithin, type PathEntry } from '../fs/follow-links.ts';
import { systemError } from '../fs/overlay.ts';
import { userHomeOf } from '../fs/paths.ts';
import { type FileSystem, type Overlay, readFolder, realFileSystem } from '../fs/read.ts';
import { repositoryFilesOf } from '../fs/repository-files.ts';
import { isAgentName } from '../tools/load/agent-names.ts';
import { attempt } from '../tools/load/files.ts';
import { isSkipped, type RepositoryListing } from './list-repository.ts';
import type { InspectOptions } from './options.ts';
import { personalFileTest } from './personal-files.ts';

export interface RepositoryAlone {
  /** This real folder is the repository's root or, outside Git, the folder that was named. */
  root: string;
  config: Config;
  /** Resolve with this disk, as in `resolve(config, { fs })`, which hides from the scan what `options` hides from the tools. */
  fs: FileSystem;
  options: InspectOptions;
}

type Hides = (realPath: string) => boolean;

/** The tools get a home that holds nothing, no variables and no personal files, and trust every folder. */
export function withoutHome(root: string) {
  const home = path.join(path.parse(root).root, 'no-home');
  return { home, env: {}, assumeTrusted: true, hides: personalFileTest(root) } satisfies Partial<InspectOptions>;
}

/** A file that is not committed yet counts, unless the repository's own rules ignore it. Git keeps no empty folder. */
function notInCloneTest(root: string, isPersonal: Hides): Hides {
  const { isTracked, isIgnored } = repositoryFilesOf(root, root);
  const known = new Map<string, boolean>();
  function decide(file: string): boolean {
    if (path.basename(file) === '.git') return false;
    const { type } = entryOnDisk(file);
    // Most of the names that the tools look for are not there, and the rules are slow to match.
    if (type === 'absent') return false;
    const isFolder = type === 'folder';
    if (isPersonal(file) || isIgnored(file, isFolder)) return true;
    if (!isFolder) return false;
    // A folder that cannot be read stays, so that it is reported.
    const children = attempt(() => readFolder(file, realFileSystem)).value;
    return children?.every(({ name }) => hides(path.join(file, name))) ?? false;
  }
  function hides(file: string): boolean {
    if (file === root || !isInside(file, root) || isTracked(file)) return false;
    const answer = known.get(file) ?? decide(file);
    known.set(file, answer);
    return answer;
  }
  return hides;
}

/** The disk ends at the root. A link that leaves it is refused, whether or not this machine has its target. */
export function confinedDisk(root: string, hides: Hides, overlay?: Overlay): FileSystem {
  const base = overlay ?? realFileSystem;
  const entryAt = (at: string): PathEntry =>
    hides(at) ? { type: 'absent' } : (overlay?.plannedAt(at) ?? entryOnDisk(at));
  function realpathSync(file: string): string {
    if (!isInside(file, root)) throw systemError('ENOENT');
    const followed = followWithin(file, root, entryAt);
    if (!followed) {
      const message =
        'This link leads out of the repository, so another clone may not have its target. Move the target inside, and link to it by a relative path.';
      throw new ReadError('path_escape', message);
    }
    if (followed.errorCode || !followed.realPath) throw systemError(followed.errorCode ?? 'ELOOP');
    return followed.realPath;
  }
  return {
    realpathSync,
    statSync: (file) => base.statSync(realpathSync(file)),
    lstatSync(file) {
      const at = file === root ? root : path.join(realpathSync(path.dirname(file)), path.basename(file));
      if (hides(at)) throw systemError('ENOENT');
      return base.lstatSync(at);
    },
    readdirSync: (folder, options) =>
      base.readdirSync(folder, options).filter(({ name }) => !hides(path.join(folder, name))),
    openSync: base.openSync,
    unsavedBytes: overlay && ((realPath) => overlay.unsavedBytes(realPath)),
  };
}

/** Ripgrep would read the rules of the folders above and of `.git/info`, and pass over a tracked file that they match. */
function* listClone(root: string, hides: Hides): Generator<void, RepositoryListing> {
  const listing: RepositoryListing = { files: [], folders: [''], agentFolders: [], gaps: [] };
  for (const name of listing.folders) {
    yield;
    const folder = path.join(root, name);
    const { value = [], failure } = attempt(() => readFolder(folder, realFileSystem));
    if (failure) listing.gaps.push(`${name || '.'} was not searched. ${failure.message}`);
    const children = value.filter((child) => child.name !== '.git' && !hides(path.join(folder, child.name)));
    if (children.some((child) => isAgentName(child.name))) listing.agentFolders.push(folder);
    for (const child of children) {
      const below = name ? `${name}/${child.name}` : child.name;
      if (!child.isDirectory()) listing.files.push(below);
      // A submodule is another repository, which only some clones have fetched.
      else if (!isSkipped(below) && !hasName(path.join(root, below), '.git')) listing.folders.push(below);
    }
  }
  listing.agentFolders.sort();
  return listing;
}

interface Choices {
  /** The workspace is the folder itself, as `-C` makes it, and not the root of its repository. */
  isExact?: boolean;
  /** Links may also lead into these folders, which must lie in the repository. */
  trustedRoots?: readonly string[];
}

/** The repository is the one that holds this folder. A wrong folder throws a `ConfigError`. */
export function repositoryAlone(folder: string, { isExact, trustedRoots = [] }: Choices = {}): RepositoryAlone {
  const start = realFolder(path.resolve(folder));
  if (!start) throw new ConfigError(`The workspace ${folder} does not exist or is not a folder.`);
  const userHome = userHomeOf(process.env);
  const root = rootOf(start, userHome);
  if (isInside(userHome, root) && !hasName(root, '.git'))
    throw new ConfigError(`${root} holds your home, and is no repository. Go to a repository, or name one with -C.`);
  const trusted = trustedRoots.map((each) => realFolder(path.resolve(each)) ?? path.resolve(each));
  const outside = trusted.find((each) => !isInside(each, root));
  if (outside) throw new ConfigError(`The trusted root ${outside} lies outside the repository, which alone is read.`);

  const workspace = isExact ? start : root;
  const { home, hides: isPersonal, ...asNobody } = withoutHome(root);
  const file = path.join(home, 'config.toml');
  const config = buildConfig(
    [impliedDocument(file, { dotagents: { enabled: true } })],
    { file, fileExists: false, home, userHome: home, profileId: null, profileIds: [] },
    { cwd: root, workspace, trustedRoots: trusted },
  );
  const hides = notInCloneTest(root, isPersonal);
  const listings = new Map<string, Promise<RepositoryListing>>();
  function list(top: string): Promise<RepositoryListing> {
    // The app asks too, about accepted findings, and must stay responsive.
    const listing = listings.get(top) ?? runInSlices(listClone(top, hides));
    listings.set(top, listing);
    return listing;
  }
  return {
    root,
    config: { ...config, isAlone: true },
    fs: confinedDisk(root, hides),
    options: { ...asNobody, cwd: workspace, home, within: root, isAlone: true, hides, list },
  };
}
