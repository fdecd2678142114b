import path from 'node:path';
import type { WritableLayer } from '../../../shared/editing.ts';
import { DotdeckError } from '../../../shared/errors.ts';
import type { Config } from '../../config/config.ts';
import type { Resolution } from '../../protocol/resolve.ts';
import { SKILL_FOLDERS } from '../../tools/compatible-paths.ts';
import type { WriteScope } from './plan-builder.ts';

function whyOff({ protocol, file }: Config, layer: WritableLayer): string | null {
  const key = !protocol.enabled ? 'enabled' : protocol[`${layer}Enabled`] ? null : `${layer}_enabled`;
  return (
    key &&
    `The ${layer} .agents folder is switched off, so it is not written. Set ${key} = true under [dotagents] in ${file}.`
  );
}

/**
 * A layer's new entries go into this `.agents` folder, which need not exist yet. The function throws if it may not be
 * written.
 */
export function agentsFolderOf({ scan, config }: Resolution, layer: WritableLayer): string {
  const root = scan.roots.find((each) => each.layer === layer);
  if (!root) throw new DotdeckError('refused', 'No workspace is open.');
  const refusals: Record<string, string> = {
    refused: `${root.path} cannot be read; see Problems.`,
    'same-as-global': "This workspace's .agents folder is the global one.",
  };
  const refusal = whyOff(config, layer) ?? refusals[root.state];
  if (refusal) throw new DotdeckError('refused', refusal);
  return root.path;
}

/** The scope holds what a plan on these layers may touch, with any `more` real folders. */
export function scopeOf(
  { scan, config }: Resolution,
  layers: readonly WritableLayer[],
  more: readonly string[] = [],
): WriteScope {
  const real = (folders: (string | null)[]) =>
    folders.flatMap((folder) => (folder ? [scan.disk.realPath(folder) ?? folder] : []));
  const { protocol, workspace } = config;
  const globalSources = scan.sourceFolders.filter((folder) =>
    SKILL_FOLDERS.global.some((name) => folder === path.join(protocol.globalHome, name)),
  );
  const roots = {
    global: real([protocol.globalRoot, ...globalSources]),
    // A workspace's own `.agents` is not listed: if it is a link, it must lead somewhere that is.
    workspace: real([workspace, protocol.workspaceRoot]),
  };
  return {
    workspace,
    home: config.home,
    roots: [...layers.flatMap((layer) => roots[layer]), ...real(protocol.trustedRoots), ...more],
    agentsFolders: scan.roots.flatMap(({ layer, path }) =>
      layer === 'explicit' ? [] : [{ path, refusal: whyOff(config, layer) }],
    ),
  };
}
