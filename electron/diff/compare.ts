// This file compares what the agents get from the working tree with what they got from a revision.

import path from 'node:path';
import { LOADING_TOOL_IDS, TOOL_NAMES, VIEWED_TOOL_IDS, type ViewedToolId } from '../../shared/loading.ts';
import { compareText } from '../../shared/order.ts';
import { memoize, unique } from '../base/collections.ts';
import { mapStrings, maskLiteralSecrets } from '../secrets/masking.ts';
import { isForAgentsAlone, isInstructionsName, isToolFolderName, SHARED_FOLDER } from '../tools/load/agent-names.ts';
import { foldersDownTo } from '../tools/load/folders.ts';
import { ChangeFinder } from './changes.ts';
import { isSameFile } from './compare-files.ts';
import { isTeamFile, resolutionsOf, SideEntries } from './entries.ts';
import type { Change, ChangeKind, Report } from './report.ts';
import { runnablesOf } from './runnables.ts';
import { pairRunnables, runsOf } from './runs.ts';
import { type Side, type Sides, sidesOf } from './sides.ts';
import { markCopies, newlyAccepted } from './team-files.ts';

/** What reaches every session, or runs, comes first, since a long list is cut at its end. */
const KIND_ORDER: ChangeKind[] = [
  ...(['instructions', 'settings', 'hook', 'mcp-server', 'plugin', 'task', 'model-preset'] as const),
  ...(['rule', 'agent', 'command', 'skill', 'memory'] as const),
];

const isShared = (change: Change) => change.path.split('/').includes(SHARED_FOLDER);

const inReadingOrder = (a: Change, b: Change) =>
  KIND_ORDER.indexOf(a.kind) - KIND_ORDER.indexOf(b.kind) ||
  Number(b.tools.length > 0) - Number(a.tools.length > 0) ||
  Number(isShared(b)) - Number(isShared(a)) ||
  compareText(a.path, b.path) ||
  compareText(a.id, b.id);

/** A tool may fall back to a file such as a glossary, which is for agents only where one does. */
function isForAgents({ kind, path: name, tools }: Change): boolean {
  const isNamedSo = isInstructionsName(name) || name.split('/').some(isToolFolderName);
  return kind !== 'instructions' || tools.length > 0 || isNamedSo;
}

function read(side: Side) {
  const resolutions = resolutionsOf(side);
  const runnables = runnablesOf(side, resolutions);
  // Hidden text stands in a file that is part of an entry already.
  const owners = runnables.flatMap(({ owner, shown }) => (owner && shown.kind !== 'hidden-text' ? owner : []));
  const workspaces = resolutions.flatMap(({ config }) => config.workspace ?? []);
  return { runnables, workspaces, entries: new SideEntries(side, resolutions, owners) };
}

function isPresent(tool: ViewedToolId, { inspection, resolution }: Side): boolean {
  if (tool !== 'dotdeck') return inspection.tools[tool].isPresent;
  return resolution.scan.roots.some(({ layer, state }) => layer === 'workspace' && state === 'read');
}

function otherFilesOf(sides: Sides, covered: ReadonlySet<string>): string[] {
  const names = [sides.before, sides.after].flatMap(({ inspection }) =>
    inspection.listing.files.filter(isForAgentsAlone),
  );
  const isOther = (file: string) =>
    !foldersDownTo(file, sides.root).some((at) => covered.has(at)) &&
    !isTeamFile(file) &&
    // A link is told with the entries behind it.
    ![sides.before, sides.after].some(({ inspection }) => inspection.files.isLink(file)) &&
    !isSameFile(sides, file);
  return [...new Set(names)].filter((name) => isOther(path.join(sides.root, name))).sort();
}

function gapsOf({ gaps, before, after }: Sides, present: readonly ViewedToolId[]): string[] {
  const stopped = Object.values(after.inspection.tools).flatMap(({ tool, whyStopped }) =>
    whyStopped && present.includes(tool)
      ? `${whyStopped} What ${TOOL_NAMES[tool]} loads is given as it will be after a fix.`
      : [],
  );
  return unique([...gaps, ...stopped, ...before.inspection.examined.gaps, ...after.inspection.examined.gaps]);
}

/** A folder or a revision that cannot be read throws an error with the code `config`. Nothing is written or run. */
export async function compareWith(...call: Parameters<typeof sidesOf>): Promise<Report> {
  const sides = await sidesOf(...call);
  const { root, commit, before, after } = sides;
  const [old, fresh] = [read(before), read(after)];
  const present = VIEWED_TOOL_IDS.filter((tool) => isPresent(tool, before) || isPresent(tool, after));
  const pairs = pairRunnables(old.runnables, fresh.runnables);
  const finder = new ChangeFinder({ ...sides, was: old.entries, is: fresh.entries, pairs, present });
  const changes = finder.find().filter(isForAgents).sort(inReadingOrder);
  const workspaces = unique([...fresh.workspaces, ...old.workspaces]);
  markCopies(sides, workspaces, changes);
  // A repository that has only the files which all tools share is for any of them.
  const tokens = (present.length > 0 ? present : LOADING_TOOL_IDS).flatMap((tool) => {
    const [was, is] = [before.totals[tool], after.totals[tool]];
    return was === undefined || is === undefined || was === is ? [] : { tool, before: was, after: is };
  });
  const { accepted, differences, unread } = newlyAccepted(sides, workspaces);
  const hooks = fresh.runnables.filter(({ owner }) => !owner);
  const report = {
    changes,
    tokens,
    accepted,
    differences,
    examined: {
      tools: present,
      entryCount: fresh.entries.size + hooks.length,
      otherFiles: otherFilesOf(sides, finder.covered),
      // A path from the root is the same on every machine.
      gaps: [...gapsOf(sides, present), ...unread].map((gap) => gap.replaceAll(root + path.sep, '')),
    },
  };
  sides.assertRead();
  // The audit has masked the runs in its own way, which hides nothing that runs.
  return { ref: call[1], commit, ...mapStrings(report, memoize(maskLiteralSecrets)), runs: runsOf(pairs) };
}
