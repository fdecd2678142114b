// Adopt imports every tool's files into `.agents`, and exports the result, in one plan.

import { listOf } from '../../shared/count.ts';
import { OTHER_TOOL_IDS, type OtherToolId } from '../../shared/other-tools.ts';
import { isTakenBack, type Transfer } from '../../shared/sync.ts';
import type { Plan } from '../editing/plan/plan.ts';
import { agentsFolderOf } from '../editing/plan/scope.ts';
import { isPresent } from '../tools/registry.ts';
import { type Candidate, findCandidates, placeOf, withoutRepeatedEdits } from './candidates.ts';
import { showConflicts } from './conflicts.ts';
import { createContext, finishPlan, type SyncContext, type SyncInput, withPlannedEntries } from './context.ts';
import { keyOf } from './entries.ts';
import { addExport, chooseTools, resolveMergedCopies } from './export.ts';
import { addImport, claimCopies, noteUnapproved } from './import.ts';
import { Summary } from './summary.ts';
import { liftSwitches } from './switches/plan.ts';
import { createSyncers, problemsOf } from './syncers.ts';
import { tokenChanges } from './tokens.ts';

type Adopt = Extract<Transfer, { type: 'adopt' }>;

async function importFrom(context: SyncContext, id: OtherToolId, { onConflict }: Adopt, summary: Summary) {
  const tool = context.tools[id];
  const syncers = createSyncers(context, tool);
  context.builder.notes.push(...problemsOf(syncers));
  const found = await findCandidates(context, tool, syncers, null);
  for (const candidate of found.filter(({ whyNotAdopted }) => whyNotAdopted))
    summary.note(id, candidate, `stays where it is. ${candidate.whyNotAdopted} An import takes it all the same.`);
  const candidates = found.filter(({ whyNotAdopted }) => !whyNotAdopted);
  const choiceFor = (candidate: Candidate) => (isTakenBack(candidate) ? {} : { onConflict });
  return addImport(context, { tool, candidates, choiceFor, summary });
}

export async function planAdopt(input: SyncInput, adopt: Adopt): Promise<Plan> {
  agentsFolderOf(input.resolution, adopt.scope);
  let context = createContext(input, adopt.scope, await input.loadReferenceLookUp?.());
  context.isAdopting = true;
  chooseTools(context, [...context.team, ...(adopt.tools ?? [])]);
  const [summary, before] = [new Summary(), context.loading];
  await resolveMergedCopies(context, input, { ids: context.team, items: null });
  liftSwitches(context, context.team, null);
  const unchosen: Candidate[] = [];
  const importedFrom = new Map<string, OtherToolId>();

  for (const id of OTHER_TOOL_IDS) {
    const tool = context.tools[id];
    const { written, kept } = await importFrom(context, id, adopt, summary);
    if (written.size > 0) context = await withPlannedEntries(context, input);
    unchosen.push(...kept);
    for (const key of written) importedFrom.set(key, id);
    // A tool that had something to give is in use, whatever the team's list says. AGENTS.md is no one tool's.
    if (written.size > 0 && !tool.importOnly && isPresent(tool, context.base))
      chooseTools(context, [...context.team, id]);
    // Equal copies are claimed at once, since the next tool's version may replace their entry.
    if (context.team.includes(id)) claimCopies(context, tool, new Set(context.entries.map(keyOf)));
  }

  const ids = context.team;
  // Conflicts are shown last, since a later tool may have taken the edit. A file that several read is shown once.
  const conflicts: Plan['conflicts'] = [];
  const places = [...Map.groupBy(withoutRepeatedEdits(unchosen, ids), placeOf).values()];
  for (const [id, kept] of Map.groupBy(
    places.flatMap((rows) => rows.slice(0, 1)),
    ({ tool }) => tool,
  ))
    conflicts.push(...(await showConflicts(context, input, id, kept)));

  context.approvals = input.approvalsIn?.(context.resolution) ?? input.approvals;
  for (const { entry, state } of context.approvals) {
    const tool = entry.source.layer === adopt.scope && importedFrom.get(`${entry.kind}:${entry.id}`);
    if (tool && (state === 'pending' || state === 'changed')) noteUnapproved(summary, tool, entry);
  }
  await addExport(context, { ids, items: null, overwrite: false, before }, summary);
  if (ids.length === 0) {
    const names = listOf(Object.values(context.tools).flatMap(({ name, importOnly }) => (importOnly ? [] : name)));
    context.builder.notes.push(`None of ${names} has files of its own here, so there is no tool to export to.`);
  }
  const plan = finishPlan(context, context.settings.tools ? 'Sync' : 'Adopt', summary);
  return { ...plan, conflicts, tokens: await tokenChanges(input, plan, ids, { ...context, keepsEqual: true }) };
}
