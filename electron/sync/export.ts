import { DotdeckError } from '../../shared/errors.ts';
import type { OtherToolId } from '../../shared/other-tools.ts';
import type { Transfer } from '../../shared/sync.ts';
import { flatMapInSlices, forEachInSlices } from '../base/slices.ts';
import type { Plan } from '../editing/plan/plan.ts';
import { agentsFolderOf } from '../editing/plan/scope.ts';
import { faultsOf, leftoversOf, openShelves, type SyncStatus, standingOf } from './compare.ts';
import { finishPlan, openSite, type Situation, type SyncContext } from './context.ts';
import { describeOtherLayersLimits } from './dotagents.ts';
import { type Item, keyOf, labelOf, nameOf } from './item.ts';

export interface Finding extends Item {
  spelling: string;
  standing: SyncStatus;
}

/** How each of these items, or all for null, stands in one tool. */
export async function surveyTool(
  site: SyncContext,
  id: OtherToolId,
  items: readonly Item[] | null,
): Promise<Finding[]> {
  const tool = site.tools[id];
  if (tool.importOnly) throw new DotdeckError('refused', tool.importOnly);
  // Throws if the folder is switched off, where every entry would seem gone.
  agentsFolderOf(site.resolution, site.scope);
  const shelves = openShelves(site, tool);
  const wanted = items && new Set(items.map(keyOf));
  const isWanted = (item: Item) => !wanted || wanted.has(keyOf(item));
  const findings = [
    ...(await flatMapInSlices(site.entries.filter(isWanted), (entry) => [
      {
        kind: entry.kind,
        id: entry.id,
        spelling: labelOf(entry),
        standing: standingOf(entry, site, tool, shelves[entry.kind]),
      },
    ])),
    ...leftoversOf(site, shelves).filter(isWanted),
  ];
  const found = new Set(findings.map(keyOf));
  const unknown = items?.find((item) => !found.has(keyOf(item)));
  if (unknown)
    throw new DotdeckError(
      'not_found',
      `The ${site.scope} layer has no ${nameOf({ ...unknown, spelling: unknown.id })}.`,
    );
  return findings;
}

export async function planExport(
  situation: Situation,
  { scope, tools, items, overwrite }: Extract<Transfer, { type: 'export' }>,
): Promise<Plan> {
  const site = openSite(situation, scope);
  const { notes } = site.draft;
  for (const { source, message } of faultsOf(site)) notes.push(`${source.path} is not exported in full: ${message}`);
  notes.push(...describeOtherLayersLimits(site.resolution));
  for (const id of new Set(tools)) {
    await forEachInSlices(await surveyTool(site, id, items), (finding) => {
      const { state, detail, dropped, needsConfirmation, isRemoval, mend } = finding.standing;
      const note = (text: string) => notes.push(`${site.tools[id].name}, ${nameOf(finding)}: ${text}`);
      if (state === 'unreadable') throw new DotdeckError('parse_error', `Nothing is exported. ${detail}`);
      if (needsConfirmation && !overwrite) note(`left as it is, unless you choose to overwrite it. ${detail}`);
      else if (mend) mend();
      else if (state === 'inexpressible' && dropped.length > 0) note(detail);
      else if (state === 'withheld' || state === 'inexpressible') note(`not exported. ${detail}`);
      if (needsConfirmation && overwrite && isRemoval)
        note('its copy is removed, with the edits that were made to it.');
      if (dropped.length > 0) note(`these keys do not carry over: ${dropped.join(', ')}.`);
    });
    // The next tool may read the same file through a link.
    for (const flush of site.pending.values()) flush();
    site.pending.clear();
  }
  return finishPlan(site, `Export to ${[...new Set(tools)].map((id) => site.tools[id].name).join(', ')}`);
}
