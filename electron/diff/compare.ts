// This file compares what the agents get from the working tree with what they got from a revision.

import path from 'node:path';
import { TOOL_NAMES, VIEWED_TOOL_IDS, type ViewedToolId } from '../../shared/loading.ts';
import { compareText } from '../../shared/order.ts';
import { memoize, unique } from '../base/collections.ts';
import { isInside } from '../fs/confinement.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { copyMasker, mapStrings, maskLiteralSecrets } from '../secrets/masking.ts';
import {
  isAgentName,
  isForAgentsAlone,
  isInstructionsName,
  isToolFolderName,
  SHARED_FOLDER,
} from '../tools/load/agent-names.ts';
import { foldersDownTo, relativeName } from '../tools/load/folders.ts';
import { ChangeFinder } from './changes.ts';
import { isSameFile } from './compare-files.ts';
import { markCopies } from './copies.ts';
import { isTeamFile, resolutionsOf, SideEntries } from './entries.ts';
import { newlyAccepted } from './newly-accepted.ts';
import type { Change, ChangeKind, Report } from './report.ts';
import { runnablesOf, secretsOf, withSwitches } from './runnables.ts';
import { pairRunnables, runsOf } from './runs.ts';
import { type Side, type Sides, sidesOf } from './sides.ts';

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

function read(side: Side, resolutions: readonly Resolution[], secrets: readonly string[]) {
  const runnables = runnablesOf(side, resolutions, secrets);
  // Hidden text stands in a file that is part of an entry already.
  const owners = runnables.flatMap(({ owner, shown }) => (owner && shown.kind !== 'hidden-text' ? owner : []));
  const entries = new SideEntries(side, resolutions, owners);
  return { runnables: withSwitches(runnables, side, entries), entries };
}

function isPresent(tool: ViewedToolId, { inspection, resolution }: Side): boolean {
  if (tool !== 'dotdeck') return inspection.tools[tool].isPresent;
  return resolution.scan.roots.some(({ layer, state }) => layer === 'workspace' && state === 'read');
}

/** The folder lies in a tool's own, or a link among the agent files leads into it. */
function isForAgentsFolder(folder: string, { inspection: { files, listing, examined } }: Side): boolean {
  const leadsThere = (name: string) => isInside(files.realPath(path.join(examined.root, name)), folder);
  return (
    isForAgentsAlone(relativeName(folder, examined.root)) ||
    listing.files.some((name) => (isForAgentsAlone(name) || isAgentName(path.basename(name))) && leadsThere(name))
  );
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
  const files = unique(names).filter((name) => isOther(path.join(sides.root, name)));
  const submodules = sides.unseen.filter((folder) => isForAgentsFolder(folder, sides.after));
  return [...files, ...submodules.map((folder) => relativeName(folder, sides.root))].sort();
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
  const [was, is] = [resolutionsOf(before), resolutionsOf(after)];
  const secrets = unique([...secretsOf(before, was), ...secretsOf(after, is)]);
  const [old, fresh] = [read(before, was, secrets), read(after, is, secrets)];
  const present = VIEWED_TOOL_IDS.filter((tool) => isPresent(tool, before) || isPresent(tool, after));
  const pairs = pairRunnables(old.runnables, fresh.runnables);
  const finder = new ChangeFinder({ ...sides, was: old.entries, is: fresh.entries, pairs, present });
  const changes = finder.find().filter(isForAgents).sort(inReadingOrder);
  const workspaces = unique([...is, ...was].flatMap(({ config }) => config.workspace ?? []));
  markCopies(sides, workspaces, changes);
  // A colleague may use a tool that needs no file of its own, as Codex does not, so no tool is left out.
  const tokens = unique([...present, ...VIEWED_TOOL_IDS]).flatMap((tool) => {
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
  const hideCopies = copyMasker(secrets);
  const mask = memoize((text: string) => hideCopies(maskLiteralSecrets(text)));
  // The audit has masked the runs in its own way, which hides nothing that runs.
  const runs = [
    ...runsOf(pairs).map((run) => ({ ...run, path: maskLiteralSecrets(run.path) })),
    ...mapStrings(finder.lifted, mask),
  ];
  return { ref: call[1], commit, ...mapStrings(report, mask), runs };
}
