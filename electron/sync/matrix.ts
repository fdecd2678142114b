// The window shows these two summaries: every entry in every tool, and one skill in every tool.
import path from 'node:path';
import type { WritableLayer } from '../../shared/editing.ts';
import { DotdeckError } from '../../shared/errors.ts';
import { OTHER_TOOL_IDS } from '../../shared/other-tools.ts';
import type { Matrix, SkillSupport } from '../../shared/sync.ts';
import { flatMapInSlices } from '../base/slices.ts';
import { isPresent } from '../tools/registry.ts';
import { cellOf, createSyncers, problemsOf, statusOf } from './compare.ts';
import { createContext, type SyncInput } from './context.ts';
import { labelOf } from './entries.ts';
import { importableFrom } from './import.ts';
import { skillSyncer } from './kinds/skills.ts';

export async function matrixOf(input: SyncInput, scope: WritableLayer): Promise<Matrix> {
  const context = createContext(input, scope);
  const columns = await flatMapInSlices(Object.values(context.tools), (tool) => [
    { tool, syncers: createSyncers(context, tool) },
  ]);
  const rows = await flatMapInSlices(context.entries, (entry) => {
    const cells = columns.map(({ tool, syncers }) => [
      tool.id,
      cellOf(statusOf(entry, context, tool, syncers[entry.kind])),
    ]);
    const { kind, id, key } = entry;
    return [{ kind, id, key, spelling: labelOf(entry), cells: Object.fromEntries(cells) }];
  });
  const importable: Matrix['importable'][] = [];
  for (const { tool, syncers } of columns) importable.push(await importableFrom(context, tool, syncers));
  return {
    tools: columns.map(({ tool, syncers }) => ({
      id: tool.id,
      isPresent: isPresent(tool, context.base),
      canExport: !tool.importOnly,
      problems: problemsOf(syncers),
    })),
    rows,
    importable: importable.flat(),
  };
}

/** The result is the sentence as it reads after a tool's name. */
const asPhrase = (sentence: string) =>
  sentence.replace(/^(?:Its?|Not|Linked|Edited)\b/, (word) => word.toLowerCase()).replace(/\.$/, '');

/** The result tells which tools will load a skill. */
export function skillSupportOf(input: SyncInput, key: string): SkillSupport[] {
  const entry = input.resolution.entries.find((each) => each.key === key);
  if (entry?.kind !== 'skill') throw new DotdeckError('not_found', 'That skill is no longer there.');
  const { layer } = entry.source;
  if (layer === 'explicit')
    return OTHER_TOOL_IDS.map((tool) => ({
      tool,
      loads: false,
      detail: 'only Dotdeck reads its folder',
      canLink: false,
    }));

  // Layers asks at each step of the selection, so only this skill and the entries with its ID are looked at.
  const { resolution } = input;
  const scan = { ...resolution.scan, entries: resolution.scan.entries.filter(({ id }) => id === entry.id) };
  const context = createContext({ ...input, resolution: { ...resolution, scan } }, layer);
  // A workspace's skill hides a global one from Dotdeck alone.
  const own = context.entries.find((each) => each.key === key);
  const asIfOn = { ...entry, status: 'effective' } as const;
  return Object.values(context.tools).map((tool) => {
    const syncer = skillSyncer(context, tool, path.basename(path.dirname(entry.source.path)));
    const { state, detail, needsConfirmation } = statusOf(asIfOn, context, tool, syncer);
    const loads = state === 'native' || state === 'in-sync';
    const how = state === 'native' ? 'reads its folder' : asPhrase(detail);
    return {
      tool: tool.id,
      loads,
      detail: loads && own?.status === 'disabled' ? `${how}, and loads it though it is disabled here` : how,
      canLink: own?.status === 'effective' && (state === 'missing' || (state === 'drifted' && !needsConfirmation)),
    };
  });
}
