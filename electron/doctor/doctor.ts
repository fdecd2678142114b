// The doctor asks whether the servers and hooks of every tool have what they need on this machine. It starts none of them.

import path from 'node:path';
import { listSome, withCommas } from '../../shared/count.ts';
import type { DoctorReport, DoctorTool } from '../../shared/doctor.ts';
import { describeEntry } from '../../shared/doctor-words.ts';
import { TOOL_NAMES } from '../../shared/loading.ts';
import { forEachInSlices } from '../base/slices.ts';
import { isInside } from '../fs/confinement.ts';
import type { Variables } from '../fs/paths.ts';
import type { Inspection } from '../inspection/inspect-tools.ts';
import { layerOf } from '../inspection/views.ts';
import type { Resolution } from '../protocol/resolve.ts';
import type { Environment } from '../secrets/environment.ts';
import { desktopLaunches, launchesOf } from '../tools/launches/index.ts';
import { type Launch, type Loading, UNKNOWN } from '../tools/launches/launch.ts';
import { isToolsVariable } from '../tools/launches/variables.ts';
import { Files } from '../tools/load/files.ts';
import { shownPath } from '../tools/load/folders.ts';
import { checkLaunch } from './check-launch.ts';
import { findingsOf, type PlacedLack, shown } from './findings.ts';
import { danglingLinks, MAX_FOLDERS, toolsOfLink } from './links.ts';
import { Machine } from './machine.ts';
import type { Lack } from './needs.ts';
import { EMPTY_FOLDER, ownLaunches } from './own-launches.ts';

export interface DoctorOptions {
  resolution: Resolution;
  /** The folder was assumed to be trusted, since the question is whether its entries would work. */
  inspection: Inspection;
  /** The environment is ready. */
  environment: Environment;

  /** The text says why the saved keys could not be read, not even by name. */
  vaultFailure?: string;
}

const MOST_NAMED = 3;

/** The other tools get the shell's variables. Dotdeck's servers also get its saved keys, and its hooks get no secret. */
function inheritedVariables(environment: Environment, isVaultUnread: boolean) {
  let withoutSecrets: Variables | undefined;
  return ({ tool, entry }: Launch, doubt: (text: string) => void) =>
    (name: string): string | undefined => {
      if (name === 'PATH') return environment.get(name);
      const { value, origin } = environment.lookUp(name) ?? {};
      if (tool !== 'dotdeck') return origin === 'saved' ? undefined : value;
      if (entry.kind === 'hook') {
        withoutSecrets ??= environment.withoutSecrets();
        return origin !== 'saved' && Object.values(withoutSecrets).includes(value) ? value : undefined;
      }
      if (value && value !== UNKNOWN) return value;
      if (environment.savedNames().includes(name)) doubt(`${name} is saved in the app, whose keychain was not opened`);
      else if (isVaultUnread) doubt(`${name} is not set, but may be among the saved keys`);
      else return undefined;
      return UNKNOWN;
    };
}

/** Some lacks have a cause that the usual advice would not mend. */
function explained(lack: Lack, { tool, passes }: Launch, environment: Environment): Lack {
  const as = (detail: Lack['detail']) => ({ ...lack, detail, cause: `${lack.written} ${detail}` });
  if (lack.kind === 'path' && lack.cause === EMPTY_FOLDER) return as('empty-folder');
  if (lack.kind !== 'variable') return lack;
  if (isToolsVariable(lack.written)) return as('other-tools');
  if (passes && !passes.names.includes(lack.written))
    return { ...as('not-passed'), cause: `${lack.written} ${passes.key}`, key: passes.key };
  const origin = environment.lookUp(lack.written)?.origin;
  return tool === 'dotdeck' && origin && origin !== 'saved' ? as('withheld') : lack;
}

/** A sentence names each file whose servers and hooks are not known. */
function unreadFiles({ tools, start }: Inspection, { diagnostics }: Resolution): string[] {
  const entries = Object.values(tools).flatMap(({ isPresent, entries }) => (isPresent ? entries : []));
  const unread = entries.filter(
    ({ kind, state, isUnopened }) =>
      /^(settings|mcp-server|plugin)$/.test(kind) && (state === 'rejected' || (isUnopened && state !== 'ignored')),
  );
  const broken = diagnostics.filter(
    ({ severity, source }) => severity === 'error' && /^(mcp|hooks)\.json$/i.test(path.basename(source.path)),
  );
  const names = [
    ...new Set([...broken.map(({ source }) => source), ...unread].map((each) => shownPath(each.path, start))),
  ];
  if (names.length === 0) return [];
  return [
    `Some or all of ${listSome(names, MOST_NAMED)} is refused by its tool, or was not opened. "dotdeck check" says why.`,
  ];
}

export async function examine({
  resolution,
  inspection,
  environment,
  vaultFailure,
}: DoctorOptions): Promise<DoctorReport> {
  const { start, examined, listing, limits } = inspection;
  const repository = isInside(start.home, examined.root) ? null : examined.root;
  // The inspection's own files would remember the disk as it was, and would have all that is asked here watched.
  const files = new Files({ repository, ...listing, ...limits, earlier: inspection.files });
  const machine = new Machine(start.platform, [examined.root, start.home]);
  const sourceOf: Loading['sourceOf'] = ({ path, line, layer }) => ({
    layer: layer ?? layerOf(path, inspection),
    path,
    line,
  });
  const present = Object.values(inspection.tools).filter(({ isPresent }) => isPresent);
  const desktop = desktopLaunches(files, start);
  const byTool = [ownLaunches(resolution)];
  for (const { tool, entries } of present)
    await forEachInSlices(launchesOf({ tool, entries, files, inspected: inspection.files, start, sourceOf }), (each) =>
      byTool.push(each),
    );
  const launches = [...byTool.flat(), ...(desktop?.launches ?? [])];

  const lacks: PlacedLack[] = [];
  const doubts = new Map<string, Set<string>>();
  const variablesOf = inheritedVariables(environment, vaultFailure !== undefined);
  await forEachInSlices(launches, (launch) => {
    const { tool, entry, source } = launch;
    const doubt = (text: string) => {
      const position = shownPath(source.path, start) + (source.line ? `:${source.line}` : '');
      doubts.set(text, (doubts.get(text) ?? new Set()).add(`${shown(describeEntry(launch))} (${position})`));
    };
    if (launch.isUnsent) return doubt(`the event is none that ${TOOL_NAMES[tool]} is known to send`);
    const mayOpen = (file: string, realPath: string) =>
      !files.leadsOutside(realPath, source.layer === 'workspace' ? examined.root : file);
    const needs = checkLaunch(launch, variablesOf(launch, doubt), {
      machine,
      home: start.home,
      gitRoot: start.gitRoot,
      mayOpen,
    });
    for (const lack of new Map(needs.lacks.map((each) => [`${each.kind} ${each.written}`, each])).values()) {
      const place = launch.locate?.(lack.written.replace(/ …$/, '')) ?? source;
      lacks.push({ ...explained(lack, launch, environment), entry, tools: [tool], source: place });
    }
    // What hangs on an unset variable or a missing folder has been reported with that.
    const isExplained = (text: string) =>
      needs.lacks.some(({ kind, written }) => kind === 'path' || (kind === 'variable' && text.includes(written)));
    for (const text of needs.doubts) if (!isExplained(text)) doubt(shown(text));
  });

  const { links, isWhole } = await danglingLinks(inspection, resolution, files, machine);
  for (const link of links) {
    const found = machine.find(link);
    if (found.type !== 'absent') continue;
    const written = shownPath(found.realPath, start);
    lacks.push({
      kind: 'link',
      written,
      cause: found.cause,
      depth: found.depth,
      entry: null,
      tools: toolsOfLink(link),
      source: sourceOf({ path: link }),
    });
  }

  const counted = (kind: Launch['entry']['kind']) =>
    new Set(
      launches.flatMap(({ entry, source, run }) =>
        entry.kind === kind ? [source.path, source.line, entry.id, kind === 'hook' && run].join('\0') : [],
      ),
    ).size;
  const tools: DoctorTool[] = [
    'dotdeck',
    ...present.map(({ tool }) => tool),
    ...(desktop ? ['claude-desktop' as const] : []),
  ];
  return environment.redactor.value({
    missing: await findingsOf(lacks),
    examined: { tools, servers: counted('mcp-server'), hooks: counted('hook') },
    notJudged: [
      ...(vaultFailure ? [vaultFailure] : []),
      ...[...doubts].map(([text, entries]) => `In ${listSome([...entries], MOST_NAMED)}, ${text}.`),
      ...unreadFiles(inspection, resolution),
      ...(desktop?.failure
        ? [`${TOOL_NAMES['claude-desktop']}'s ${shownPath(desktop.path, start)} could not be read.`]
        : []),
      ...(isWhole
        ? []
        : [`Links were looked for in the first ${withCommas(MAX_FOLDERS)} folders of skills and other entries alone.`]),
      ...(repository ? examined.gaps : []),
    ],
  });
}
