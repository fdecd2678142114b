// This file says what a plan changes for each other tool, by running the loaders again on the disk as it would be.
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { count, listOf } from '../../../shared/count.ts';
import { isInUse, LOAD_STATES, LOADED_KINDS, LOADING_TOOL_IDS, TOOL_NAMES } from '../../../shared/loading.ts';
import { quote } from '../../base/diagnostics.ts';
import { isInside } from '../../fs/confinement.ts';
import { type Inspection, inspectTools } from '../../inspection/inspect-tools.ts';
import type { InspectOptions } from '../../inspection/options.ts';
import { isAgentName } from '../../tools/load/agent-names.ts';
import { shownPath } from '../../tools/load/folders.ts';
import type { LoadedEntry } from '../../tools/load/loader.ts';
import type { Step } from '../plan/plan.ts';
import { overlayOf } from './overlay.ts';

const MAX_EFFECTS = 12;

/** The repository is not listed again, and only the files that the steps touch are read again. */
export function inspectAfter(
  before: Inspection,
  steps: readonly Step[],
  only?: InspectOptions['only'],
): Promise<Inspection> {
  const { start, listing, limits, files, examined } = before;
  const gained = steps.flatMap(({ path: file, after }) =>
    after.type !== 'absent' && isAgentName(path.basename(file)) ? path.dirname(file) : [],
  );
  const inRepository = gained.filter((folder) => isInside(folder, examined.root));
  const agentFolders = [...new Set([...listing.agentFolders, ...inRepository])].sort();
  const list = () => ({ ...listing, agentFolders });
  return inspectTools({ ...start, ...limits, overlay: overlayOf(steps), earlier: files, list, only });
}

/** Of several entries with one name, the one that reaches the model most stands for that name. */
function byName(entries: readonly LoadedEntry[]): Map<string, LoadedEntry> {
  const rank = ({ state }: LoadedEntry) => LOAD_STATES.indexOf(state);
  const best = new Map<string, LoadedEntry>();
  for (const entry of entries) {
    const key = `${entry.kind} ${entry.id}`;
    const rival = best.get(key);
    if (!rival || rank(entry) < rank(rival)) best.set(key, entry);
  }
  return best;
}

function nameOf({ kind, id }: LoadedEntry): string {
  return kind === 'instructions' || kind === 'settings' ? id : `the ${LOADED_KINDS[kind].noun} ${quote(id)}`;
}

/** The result ends a sentence that begins "The tool will". */
function changeOfState(was: LoadedEntry | undefined, is: LoadedEntry): string | undefined {
  const name = nameOf(is);
  switch (is.state) {
    case 'loaded':
      return was?.state === 'cut' ? `load all of ${name}` : `load ${name}`;
    case 'on-demand':
      return `load ${name} on demand`;
    case 'cut':
      return is.cut ? `cut ${name} at line ${is.cut.line}` : `load only part of ${name}`;
    case 'conflict':
      return `have no stable winner for ${name}`;
    case 'rejected':
      return `reject ${name}`;
    case 'untrusted':
      return `load ${name} only once you trust it there`;
    default:
      return was && isInUse(was.state) ? `no longer load ${name}` : undefined;
  }
}

/** Each sentence names the present tools for which one thing changes. */
export function toolEffectsBetween(before: Inspection, after: Inspection, steps: readonly Step[]): string[] {
  const touched = new Set(steps.map((step) => step.path));

  function changeOf(was: LoadedEntry | undefined, is: LoadedEntry): string | undefined {
    if (was?.state !== is.state || was.cut?.line !== is.cut?.line) return changeOfState(was, is);
    if (!isInUse(is.state) || is.isUnopened) return undefined;
    const realPath = after.files.realPath(is.path);
    if (before.files.realPath(was.path) !== realPath)
      return `take ${nameOf(is)} from ${shownPath(is.path, after.start)}`;
    if (is.kind === 'mcp-server')
      return isDeepStrictEqual(was.definition, is.definition) ? undefined : `use the new settings of ${nameOf(is)}`;
    // Several entries can share a settings file, and of a cut file the edit may lie in the part that is lost.
    const isWholeFile = is.state !== 'cut' && (is.kind === 'settings' || !/\.jsonc?$|config\.toml$/.test(is.path));
    return isWholeFile && touched.has(realPath) ? `read the new text of ${nameOf(is)}` : undefined;
  }

  const present = LOADING_TOOL_IDS.filter((tool) => before.tools[tool].isPresent || after.tools[tool].isPresent);
  // A tool that a fault stops keeps its entries' states, so those say nothing of it.
  const stops = present.flatMap((tool) => {
    const [was, is] = [before.tools[tool].whyStopped, after.tools[tool].whyStopped];
    if (is) return is === was ? [] : `After this, ${is}`;
    return was ? `${TOOL_NAMES[tool]} will work here again.` : [];
  });
  const changes = present.flatMap((tool) => {
    const [old, next] = [before.tools[tool], after.tools[tool]];
    const [was, is] = [byName(old.entries), byName(next.entries)];
    const gone = [...was].flatMap(([key, entry]) =>
      !is.has(key) && isInUse(entry.state) ? `no longer load ${nameOf(entry)}` : [],
    );
    const others = [...is].flatMap(([key, entry]) => changeOf(was.get(key), entry) ?? []);
    return [...others, ...gone].map((change) => ({ change, tool }));
  });
  const sentences = [...Map.groupBy(changes, ({ change }) => change)].map(
    ([change, same]) => `${listOf(same.map(({ tool }) => TOOL_NAMES[tool]))} will ${change}.`,
  );
  const more = sentences.length - MAX_EFFECTS;
  if (more <= 1) return [...stops, ...sentences];
  return [...stops, ...sentences.slice(0, MAX_EFFECTS), `Other tools will see ${count(more, 'more change')}.`];
}

export async function toolEffectsOf(before: Inspection, steps: readonly Step[]): Promise<string[]> {
  return steps.length === 0 ? [] : toolEffectsBetween(before, await inspectAfter(before, steps), steps);
}
