// A layer's plan says which folders it reads, and where their links may lead. Nothing is opened here.

import path from 'node:path';
import type { Layer } from '../../../shared/vocabulary.ts';
import type { Config } from '../../config/config.ts';
import { isInsideAny } from '../../fs/confinement.ts';
import { SKILL_FOLDERS } from '../../tools/compatible-paths.ts';
import type { Disk } from '../disk.ts';

/** A source must lie in one of these real folders. Null lets it lie anywhere. */
export type Bounds = string[] | null;

/** A root is a layer's `.agents` folder. */
export interface RootPlan {
  path: string;
  realPath: string | null;
  on: boolean;
  bounds: Bounds;
  /** The workspace's root is the global one, as when the workspace is the user's home. */
  isGlobalAgain: boolean;
}

export interface LayerPlan {
  layer: Layer;
  root?: RootPlan;
  /** The weakest folder comes first. */
  skillFolders: string[];
  skillBounds: Bounds;
  /** Any of the layer's links may lead into these real folders, which are its own root and the trusted ones. */
  admitted: string[];
  /** These are the real paths of the roots that are switched off. */
  switchedOff: string[];
}

/** The result holds a root's real path, unless the root is missing or is a link out of its bounds. */
function ownFolder({ realPath, bounds, isGlobalAgain }: RootPlan): string[] {
  return realPath && (!bounds || isGlobalAgain || isInsideAny(realPath, bounds)) ? [realPath] : [];
}

// A repository's link must not be able to hide other layers' files by pointing at them.
const switchedOffFolder = (root: RootPlan) => (root.on || root.isGlobalAgain ? [] : ownFolder(root));

function planWorkspace(workspace: string, { protocol }: Config, globalRoot: RootPlan, trusted: string[], disk: Disk) {
  const bounds = [workspace, ...trusted];
  const rootPath = protocol.workspaceRoot ?? path.join(workspace, '.agents');
  const realPath = disk.realPath(rootPath);
  const root: RootPlan = {
    path: rootPath,
    realPath,
    on: protocol.enabled && protocol.workspaceEnabled,
    bounds: protocol.workspaceRoot ? null : bounds,
    isGlobalAgain: realPath !== null && realPath === globalRoot.realPath,
  };
  return {
    layer: 'workspace',
    root,
    skillFolders: SKILL_FOLDERS.workspace.map((folder) => path.join(workspace, folder)),
    skillBounds: [...bounds, ...ownFolder(root)],
    admitted: [...ownFolder(root), ...trusted],
    switchedOff: [globalRoot, root].flatMap(switchedOffFolder),
  } satisfies LayerPlan;
}

/** `layers` starts with the weakest, and `trusted` holds the real paths of the trusted roots. */
export function planLayers(config: Config, disk: Disk): { layers: LayerPlan[]; trusted: string[] } {
  const { protocol, lead, workspace } = config;
  const trusted = protocol.trustedRoots.flatMap((folder) => disk.realPath(folder) ?? []);
  const root: RootPlan = {
    path: protocol.globalRoot,
    realPath: disk.realPath(protocol.globalRoot),
    on: protocol.enabled && protocol.globalEnabled,
    bounds: null,
    isGlobalAgain: false,
  };
  const global: LayerPlan = {
    layer: 'global',
    root,
    skillFolders: SKILL_FOLDERS.global.map((folder) => path.join(protocol.globalHome, folder)),
    skillBounds: null,
    admitted: [...ownFolder(root), ...trusted],
    switchedOff: switchedOffFolder(root),
  };
  const others = workspace === null ? [global] : [global, planWorkspace(workspace, config, root, trusted, disk)];
  const explicit: LayerPlan = {
    layer: 'explicit',
    skillFolders: lead.skillPaths,
    skillBounds: null,
    admitted: trusted,
    switchedOff: others.flatMap(({ switchedOff }) => switchedOff),
  };
  return { layers: [explicit, ...others], trusted };
}
