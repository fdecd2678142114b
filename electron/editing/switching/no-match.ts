// A target that finds nothing is most likely a slip, so the error says what was examined and what comes close.
import { count, listOf } from '../../../shared/count.ts';
import { TOOL_NAMES } from '../../../shared/loading.ts';
import { losesWholeFile } from '../../../shared/vocabulary.ts';
import { unique } from '../../base/collections.ts';
import { matchesId, type SwitchPattern, textOfPattern } from '../../config/switch-patterns.ts';
import { fold } from '../../formats/names.ts';
import { isOneEditApart } from '../../formats/typos.ts';
import type { Inspection } from '../../inspection/inspect-tools.ts';
import { findTarget, type Matches, toolsInUse } from '../../inspection/switch-targets.ts';
import { layerOf } from '../../inspection/views.ts';
import { shownPath } from '../../tools/load/folders.ts';
import { countOfKind } from '../preview/effects.ts';
import { adviceFor, type SwitchContext, someOf } from './context.ts';
import { listedTools } from './server-tools.ts';

const idsOf = ({ own, inTools }: Matches) => unique([...own, ...inTools].map(({ entry }) => entry.id)).sort();

function adviceOn(typed: string, names: readonly string[]): string {
  const stem = fold(typed.replace(/[*?]/g, ''));
  const isNear = (name: string) =>
    isOneEditApart(fold(name), stem) || fold(name).includes(stem) || stem.includes(fold(name));
  const near = names.filter(isNear);
  if (near.length > 0) return ` Did you mean ${someOf(near).replace(/ and (?=\S+$)/, ' or ')}?`;
  return names.length > 0 ? ` There ${names.length === 1 ? 'is' : 'are'} ${someOf(names)}.` : '';
}

function unreadableFiles({ resolution, inspection }: SwitchContext): string {
  const files = unique([
    ...resolution.diagnostics.filter(losesWholeFile).map(({ source }) => source.path),
    ...Object.values(inspection.tools).flatMap(({ entries, isPresent }) =>
      entries.flatMap(({ state, path }) =>
        isPresent && state === 'rejected' && /\.(?:jsonc?|toml)$/.test(path) ? path : [],
      ),
    ),
  ]).map((file) => shownPath(file, inspection.start));
  return files.length > 0 ? ` It may be in a file that cannot be read: ${someOf(files)}.` : '';
}

/** `inspection` is that of the order's scope, and `keep` leaves the matches that the scope can change. */
export function whyNoMatch(
  target: SwitchPattern,
  context: SwitchContext,
  inspection: Inspection,
  keep: (all: Matches) => Matches,
): string {
  const { resolution, isGlobal } = context;
  const start = `Nothing matches ${textOfPattern(target)}`;
  const here = findTarget(target, resolution.entries, context.inspection);
  if (
    isGlobal &&
    (here.own.length > 0 ||
      here.inTools.some(({ entry }) => (entry.layer ?? layerOf(entry.path, context.inspection)) === 'workspace'))
  )
    return `${start} in your own files. The workspace has it. ${adviceFor(context).here}`;
  const kind = target.kind === 'mcp-tool' ? 'mcp-server' : target.kind;
  const [ignored] = toolsInUse(inspection).flatMap((tool) =>
    inspection.tools[tool].entries.filter((entry) => entry.kind === kind && matchesId(target, entry.id)),
  );
  if (ignored)
    return `${start} that is loaded. ${shownPath(ignored.path, inspection.start)} has ${ignored.id}: ${ignored.reason}`;
  const names = idsOf(keep(findTarget({ kind, id: '*' }, resolution.entries, inspection)));
  const readers = toolsInUse(inspection).map((tool) => TOOL_NAMES[tool]);
  const where = isGlobal ? 'your own files' : `${resolution.config.workspace} and your own files`;
  const counted = kind === 'plugin' ? count(names.length, kind) : countOfKind(names.length, kind);
  const examined = `${counted} in ${where}, as ${listOf(['Dotdeck', ...readers])} would read them`;
  const typed = target.kind === 'mcp-tool' ? target.id.replace(/\/[^/]*$/, '') : target.id;
  return `${start}. Examined ${examined}.${adviceOn(typed, names)}${unreadableFiles(context)}`;
}

/** The result is undefined unless every one of these servers has been listed, and none has such a tool. */
export function whyNoSuchTool(
  target: SwitchPattern,
  { own, inTools }: Matches,
  { listings }: SwitchContext,
): string | undefined {
  const servers = [
    ...own.flatMap(({ entry, serverTools = '' }) =>
      entry.kind === 'mcp-server' && entry.status !== 'shadowed' ? { serverTools, listing: listings.ofOwn(entry) } : [],
    ),
    ...inTools.map(({ tool, entry, serverTools = '' }) => ({ serverTools, listing: listings.ofTool(tool, entry) })),
  ];
  if (
    servers.length === 0 ||
    servers.some(({ listing, serverTools }) => !listing || listedTools(listing, serverTools).length > 0)
  )
    return undefined;
  const names = unique(servers.flatMap(({ listing }) => listing?.tools.map(({ name }) => name) ?? [])).sort();
  const examined = `${count(names.length, 'tool')}, as the server last listed them`;
  return `Nothing matches ${textOfPattern(target)}. Examined ${examined}.${adviceOn(servers[0]?.serverTools ?? '', names)}`;
}
