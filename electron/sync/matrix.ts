import path from 'node:path';
import type { WritableLayer } from '../../shared/editing.ts';
import { DotdeckError } from '../../shared/errors.ts';
import { OTHER_TOOL_IDS } from '../../shared/other-tools.ts';
import type { Matrix, SkillReach } from '../../shared/sync.ts';
import { flatMapInSlices } from '../base/slices.ts';
import { type Candidate, candidatesOf } from './candidates.ts';
import { cellOf, openShelves, problemsOf, standingOf } from './compare.ts';
import { isPresent, openSite, type Situation } from './context.ts';
import { labelOf } from './item.ts';
import { skillShelf } from './kinds/skills.ts';

export async function matrixOf(situation: Situation, scope: WritableLayer): Promise<Matrix> {
  const site = openSite(situation, scope);
  const columns = await flatMapInSlices(Object.values(site.tools), (tool) => [
    { tool, shelves: openShelves(site, tool) },
  ]);
  const rows = await flatMapInSlices(site.entries, (entry) => {
    const cells = columns.map(({ tool, shelves }) => [
      tool.id,
      cellOf(standingOf(entry, site, tool, shelves[entry.kind])),
    ]);
    const { kind, id, key } = entry;
    return [{ kind, id, key, spelling: labelOf(entry), cells: Object.fromEntries(cells) }];
  });
  const candidates: Candidate[][] = [];
  for (const { tool, shelves } of columns) candidates.push(await candidatesOf(site, tool, shelves));
  return {
    tools: columns.map(({ tool, shelves }) => ({
      id: tool.id,
      isPresent: isPresent(tool, site),
      canExport: !tool.importOnly,
      problems: problemsOf(shelves),
    })),
    rows,
    importable: candidates.flat().map(({ offer: _, rival: __, ...item }) => item),
  };
}

/** A sentence, as it reads after a tool's name. */
const asPhrase = (sentence: string) =>
  sentence.replace(/^(?:Its?|Not|Linked|Something)\b/, (word) => word.toLowerCase()).replace(/\.$/, '');

/** Which tools will load a skill. */
export function skillReachOf(situation: Situation, key: string): SkillReach[] {
  const entry = situation.resolution.entries.find((each) => each.key === key);
  if (entry?.kind !== 'skill') throw new DotdeckError('not_found', 'That skill is no longer there.');
  const { layer } = entry.source;
  if (layer === 'explicit')
    return OTHER_TOOL_IDS.map((tool) => ({
      tool,
      loads: false,
      detail: 'only Dotdeck reads its folder',
      canLink: false,
    }));

  // It is asked at each step through Layers, so it looks at this skill and its rivals alone.
  const { resolution } = situation;
  const scan = { ...resolution.scan, entries: resolution.scan.entries.filter(({ id }) => id === entry.id) };
  const site = openSite({ ...situation, resolution: { ...resolution, scan } }, layer);
  // A workspace's skill hides a global one from Dotdeck alone.
  const own = site.entries.find((each) => each.key === key);
  const asIfOn = { ...entry, status: 'effective' } as const;
  return Object.values(site.tools).map((tool) => {
    const shelf = skillShelf(site, tool, path.basename(path.dirname(entry.source.path)));
    const { state, detail, needsConfirmation } = standingOf(asIfOn, site, tool, shelf);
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
