// This file suggests the folder to trust so that a link out of its root is followed. A dotfile manager makes many links
// into one place.
import path from 'node:path';
import type { Diagnostic } from '../../../shared/diagnostics.ts';
import type { Config } from '../../config/config.ts';
import { isInside } from '../../fs/confinement.ts';

/**
 * The search goes upwards, and stops below the home, a folder that holds the workspace, and a top folder such as
 * `/opt`.
 */
function placeOf(folder: string, home: string, workspace: string | null): string {
  const parent = path.dirname(folder);
  const holdsWorkspace = workspace !== null && parent !== workspace && isInside(workspace, parent);
  const isTop = path.dirname(parent) === path.parse(parent).root;
  return isTop || holdsWorkspace || isInside(home, parent) ? folder : placeOf(parent, home, workspace);
}

function commonParent(folder: string, other: string): string {
  return isInside(other, folder) ? folder : commonParent(path.dirname(folder), other);
}

function adviceFor(folder: string, linkCount: number, { workspace, isAlone }: Config): string {
  const admits = linkCount > 1 ? ` That admits all ${linkCount} links that lead there.` : '';
  const inWorkspace = workspace !== null && isInside(folder, workspace);
  const option = inWorkspace
    ? `--trusted-root ${JSON.stringify(path.relative(workspace, folder) || '.')} from the workspace's top`
    : '--trusted-root with that folder';
  if (isAlone) return `If you trust that place, pass ${option}.${admits}`;
  return `If you trust that place, add trusted_roots = [${JSON.stringify(folder)}] under [dotagents] in the configuration, or pass ${option}.${admits}`;
}

/** Each `path_escape` gets its remedy. One layer's links into one place get one offer, which is their common parent. */
export function withTrustOffers(diagnostics: Diagnostic[], config: Config, realHome: () => string): Diagnostic[] {
  const escapes = diagnostics.filter(({ trustRoot }) => trustRoot !== undefined);
  if (escapes.length === 0) return diagnostics;
  const home = realHome();
  const groups = Map.groupBy(
    escapes,
    ({ source, trustRoot = '' }) => `${source.layer} ${placeOf(trustRoot, home, config.workspace)}`,
  );
  const offers = [...groups.values()].flatMap((group) => {
    const trustRoot = group.map((each) => each.trustRoot ?? '').reduce(commonParent);
    const advice = adviceFor(trustRoot, new Set(group.map(({ source }) => source.path)).size, config);
    return group.map((each) => ({ ...each, message: `${each.message} ${advice}`, trustRoot }));
  });
  return diagnostics.filter(({ trustRoot }) => trustRoot === undefined).concat(offers);
}
