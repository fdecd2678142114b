// This file lists the entries of a tool whose use is counted, as its view has them.

import { labelOf } from '../../shared/agent-names.ts';
import { COUNTED_KINDS, entryKeyOf } from '../../shared/context-words.ts';
import type { ViewedToolId } from '../../shared/loading.ts';
import { isInside } from '../fs/confinement.ts';
import { dotdeckView } from '../inspection/dotdeck-view.ts';
import type { Inspection } from '../inspection/inspect-tools.ts';
import { toView } from '../inspection/views.ts';
import type { Naming } from '../tools/usage/naming.ts';
import { type Activation, standInsOf } from '../trust/activation.ts';
import type { CountedEntry } from './count-names.ts';

/** The result is null where there is no workspace, and the tools start in the home. */
export function workspaceOf({ examined: { root, home } }: Inspection, { resolution }: Activation): string | null {
  return resolution.config.workspace ?? (isInside(home, root) ? null : root);
}

/** A file that the tool does not read is left out, and so is a second path to one that it does. */
export function countedEntriesOf(
  tool: ViewedToolId,
  inspection: Inspection,
  activation: Activation,
  naming: Naming | undefined,
): CountedEntry[] {
  const { resolution, withheld } = activation;
  const inspected = tool === 'dotdeck' ? undefined : inspection.tools[tool];
  const view = inspected
    ? toView(inspected, inspection)
    : dotdeckView(inspection, resolution, { withheld, standIns: standInsOf(activation) });
  const loaded = new Map(inspected?.entries.map((entry) => [entryKeyOf(entry), entry]));
  // Dotdeck's view shows an agent whose ID is a UUID by its name.
  const ownIds = new Map(
    resolution.entries.flatMap((entry) =>
      inspected || entry.kind !== 'agent'
        ? []
        : [[entryKeyOf({ kind: 'agent', id: labelOf(entry), path: entry.source.path }), entry.id]],
    ),
  );
  const [workspace, { root }] = [workspaceOf(inspection, activation), inspection.examined];

  return view.entries.flatMap((entry): CountedEntry[] => {
    const { id, path, state, plugin, layer, sameAs, realPath = path } = entry;
    const kind = COUNTED_KINDS.find((each) => each === entry.kind);
    if (!kind || state === 'ignored' || sameAs) return [];
    const [own, ownId] = [loaded.get(entryKeyOf(entry)), ownIds.get(entryKeyOf(entry))];
    // What lies above a workspace in its repository serves the whole repository.
    const scope = layer === 'global' ? null : workspace && (!inspected || isInside(path, workspace)) ? workspace : root;
    const otherNames = ownId ? [ownId] : ((own && naming?.otherNamesOf?.(own)) ?? []);
    return [{ kind, id, path, state, plugin, realPath, scope, otherNames, runsIn: own?.runsIn }];
  });
}
