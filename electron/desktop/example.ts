import { existsSync, realpathSync } from 'node:fs';
import { copyExample, exampleIn, SHIPPED_WORKSPACE } from '../workspaces/example.ts';
import { relinkWorkspace } from '../workspaces/relink.ts';
import type { Services } from '../workspaces/services.ts';
import { storedWorkspaces } from '../workspaces/stored.ts';

/** Makes the example's copy if there is none, and gives it whatever was stored of the shipped folder. */
export function prepareExample(services: Services): void {
  const { workspace } = exampleIn(services.home);
  if (existsSync(workspace)) return;
  copyExample(services.home);
  const shipped = realpathSync.native(SHIPPED_WORKSPACE);
  if (storedWorkspaces(services.store).some(({ path }) => path === shipped))
    relinkWorkspace(services, shipped, workspace);
}
