import type { Config } from '../config/config.ts';
import { isInside } from '../fs/confinement.ts';
import { realPathOf } from '../fs/follow-links.ts';
import type { Variables } from '../fs/paths.ts';
import type { InspectOptions } from './inspect-tools.ts';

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
