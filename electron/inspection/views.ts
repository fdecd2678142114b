// A view is the form of an inspection that may be shown. It holds no server's settings.
import type { ToolEntry, ToolView } from '../../shared/inspection.ts';
import { isInUse, LOADED_KIND_IDS } from '../../shared/loading.ts';
import { isInside } from '../fs/confinement.ts';
import { maskLiteralSecrets } from '../secrets/masking.ts';
import type { Loaded, LoadedEntry } from '../tools/load/loader.ts';
import type { Inspection } from './inspect-tools.ts';

const MAX_DESCRIPTION = 300;

export function layerOf(file: string, { examined: { root, home } }: Inspection): ToolEntry['layer'] {
  return isInside(file, root) && !isInside(home, root) ? 'workspace' : 'global';
}

const descriptions = new WeakMap<Inspection, Map<string, string>>();

/** Most tools give one file the same description, which is therefore searched for secrets only once. */
function shownDescription(written: string, inspection: Inspection): string {
  const known = descriptions.get(inspection) ?? new Map<string, string>();
  const shown = known.get(written) ?? maskLiteralSecrets(written).slice(0, MAX_DESCRIPTION);
  descriptions.set(inspection, known.set(written, shown));
  return shown;
}

function toToolEntry(entry: LoadedEntry, inspection: Inspection, whyStopped?: string): ToolEntry {
  const { kind, id, path, reason, line, description, importedBy, globs, plugin, related, twin } = entry;
  const realPath = inspection.files.realPath(path);
  // The file behind a link that the tool follows does reach the model, and must not be called ignored.
  const { state, cut } = twin && realPath === path ? twin : entry;
  return {
    kind,
    id,
    path,
    state,
    reason: whyStopped && isInUse(state) && kind !== 'settings' ? `${whyStopped} After that: ${reason}` : reason,
    layer: entry.layer ?? layerOf(path, inspection),
    line,
    description: description && shownDescription(description, inspection),
    realPath: realPath === path ? undefined : realPath,
    sameAs: twin?.path,
    isUnopened: entry.isUnopened || inspection.files.leadsOutside(path, importedBy) || undefined,
    cut,
    importedBy,
    globs,
    plugin,
    related: related ?? (entry.hiddenBy ? [entry.hiddenBy] : undefined),
    fix: entry.fix?.title,
  };
}

/** The entries are grouped by kind, and otherwise keep the tool's own order. */
export function toView(
  { tool, checkedAgainst, entries, whyStopped }: Omit<ToolView, 'entries'> & Pick<Loaded, 'entries'>,
  inspection: Inspection,
): ToolView {
  const byKind = Map.groupBy(entries, ({ kind }) => kind);
  const sorted = LOADED_KIND_IDS.flatMap((kind) => byKind.get(kind) ?? []);
  return {
    tool,
    checkedAgainst,
    whyStopped,
    entries: sorted.map((entry) => toToolEntry(entry, inspection, whyStopped)),
  };
}
