import { DotdeckError } from '../../shared/errors.ts';
import type { Transfer } from '../../shared/sync.ts';
import { forEachInSlices } from '../base/slices.ts';
import type { Plan } from '../editing/plan/plan.ts';
import { agentsFolderOf } from '../editing/plan/scope.ts';
import { normalizeId } from '../formats/names.ts';
import { Untranslatable } from './adapter.ts';
import { type Candidate, candidatesOf } from './candidates.ts';
import { openShelves, problemsOf } from './compare.ts';
import { finishPlan, openSite, type Situation } from './context.ts';
import { keyOf, nameOf } from './item.ts';
import { assertFileName } from './kinds/kind-syncer.ts';

type Import = Extract<Transfer, { type: 'import' }>;
type Choice = NonNullable<Import['items']>[number];

/** `taken` holds the key of every entry, and gains this one's. Gives the name that it has now. */
function bringIn(candidate: Candidate, { onConflict, renameTo }: Choice, taken: Set<string>): string {
  const { kind, spelling, tool, offer, rival } = candidate;
  if (!rival || onConflict === 'replace') {
    const name = rival && kind !== 'skill' ? rival.spelling : spelling;
    offer?.write(name, rival);
    return name;
  }
  if (kind === 'instructions') throw new Untranslatable('There is only one agents.md, so keep it or replace it.');
  const name = renameTo?.trim() ?? `${spelling}-${tool}`;
  if (kind !== 'mcp-server') assertFileName(name);
  const key = keyOf({ kind, id: normalizeId(name) });
  if (taken.has(key)) throw new Untranslatable(`There is already a ${nameOf({ ...candidate, spelling: name })}.`);
  taken.add(key);
  offer?.write(name);
  return name;
}

/** Asked before anything of an item is in the plan, so that one that cannot be copied costs no other. */
function whyNotWhole({ offer }: Candidate): string | undefined {
  try {
    offer?.assertWhole?.();
    return undefined;
  } catch (error) {
    if (!(error instanceof DotdeckError)) throw error;
    return error.message;
  }
}

export async function planImport(situation: Situation, { scope, tool: id, items }: Import): Promise<Plan> {
  agentsFolderOf(situation.resolution, scope);
  const site = openSite(situation, scope);
  const tool = site.tools[id];
  const shelves = openShelves(site, tool);
  const { notes } = site.draft;
  const problems = problemsOf(shelves);
  notes.push(...problems);

  const candidates = await candidatesOf(site, tool, shelves, items);
  const choices = new Map(items?.map((item) => [keyOf(item), item]));
  const offered = new Set(candidates.map(keyOf));
  const unknown = items?.find((item) => !offered.has(keyOf(item)));
  if (unknown) {
    const missing = `${tool.name} has no ${nameOf({ ...unknown, spelling: unknown.id })} that .agents lacks.`;
    throw new DotdeckError('not_found', [missing, ...problems].join(' '));
  }
  const taken = new Set([...site.entries, ...candidates].map(keyOf));
  await forEachInSlices(candidates, (candidate) => {
    const choice: Choice = choices.get(keyOf(candidate)) ?? candidate;
    let { spelling } = candidate;
    const note = (text: string) => notes.push(`The ${nameOf({ ...candidate, spelling })} ${text}`);
    const fault = candidate.state === 'impossible' ? candidate.detail : whyNotWhole(candidate);
    if (fault !== undefined) note(`cannot be imported. ${fault}`);
    else if (candidate.state === 'conflict' && (choice.onConflict ?? 'keep') === 'keep')
      note(`differs in ${tool.name}. The one in .agents is kept.`);
    else {
      try {
        spelling = bringIn(candidate, choice, taken);
      } catch (error) {
        if (!(error instanceof Untranslatable)) throw error;
        throw new DotdeckError('refused', `The ${nameOf(candidate)} cannot be imported. ${error.message}`);
      }
      if (candidate.dropped.length > 0) note(`is imported without: ${candidate.dropped.join(', ')}.`);
      if (candidate.kind === 'mcp-server' && scope === 'workspace') note('will not run until you approve it.');
    }
  });
  return finishPlan(site, `Import from ${tool.name}`);
}
