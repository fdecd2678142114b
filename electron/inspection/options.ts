// These options say which folder is inspected, and as whom.
import path from 'node:path';
import type { ViewedToolId } from '../../shared/loading.ts';
import type { Config } from '../config/config.ts';
import { isInside } from '../fs/confinement.ts';
import { realPathOf } from '../fs/follow-links.ts';
import { repositoryOf } from '../fs/git-ignore.ts';
import type { Variables } from '../fs/paths.ts';
import type { FilesOptions } from '../tools/load/files.ts';
import type { Start } from '../tools/load/loader.ts';
import type { listRepository, RepositoryListing } from './list-repository.ts';

export interface InspectOptions
  extends Pick<FilesOptions, 'within' | 'isAlone' | 'hides' | 'overlay' | 'earlier' | 'shared'> {
  /** The tools would start in this folder. */
  cwd: string;
  home: string;
  env: Variables;
  assumeTrusted?: boolean;
  /** The repository's links and imports may also lead into these folders. */
  trustedRoots?: readonly string[];
  /** Only the tools that are present are asked, which is all that their problems need. */
  onlyPresent?: boolean;
  /** Only these tools are asked. */
  only?: readonly ViewedToolId[];
  signal?: AbortSignal;
  /** A caller that keeps a repository's listing gives it through this function. */
  list?(...args: Parameters<typeof listRepository>): RepositoryListing | Promise<RepositoryListing>;
}

/**
 * The tools start in the workspace, or in `cwd` if that lies inside it: a command that was run in a package asks about
 * that package, though its own workspace is found higher up. With no workspace they start in the home.
 */
export function inspectOptionsOf(
  { workspace, userHome, protocol }: Config,
  env: Variables,
  cwd?: string,
): InspectOptions {
  const home = protocol.globalHome;
  const current = cwd && realPathOf(cwd);
  return {
    cwd: workspace && current && isInside(current, workspace) ? current : (workspace ?? home),
    home,
    // The example has a home of its own, and no variable may lead it to the user's real folders.
    env: home === userHome ? env : {},
    trustedRoots: protocol.trustedRoots,
  };
}

/** The result says where the tools start, and which folders bound what may be read. All its paths are real. */
export function startOf(options: InspectOptions) {
  const { env, assumeTrusted = false, within, isAlone } = options;
  const real = (folder: string) => realPathOf(path.resolve(folder)) ?? folder;
  const [cwd, home] = [real(options.cwd), real(options.home)];
  const nearest = repositoryOf(cwd);
  const gitRoot = nearest && isInside(nearest, within ?? nearest) ? nearest : null;
  const start: Start = {
    cwd,
    gitRoot,
    home,
    env,
    platform: process.platform,
    assumeTrusted,
    ...(isAlone && { isAlone }),
  };
  // A home that is itself a repository, as dotfiles make it, holds the user's files and not a project's.
  const root = gitRoot && !isInside(home, gitRoot) ? gitRoot : cwd;
  return { start, root, repository: isInside(home, root) ? null : root, trustedRoots: options.trustedRoots?.map(real) };
}
