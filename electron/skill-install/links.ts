// A tool that does not read `.agents/skills` gets a link to each new skill, and loses it with the skill.
import path from 'node:path';
import { listSome } from '../../shared/count.ts';
import { DotdeckError } from '../../shared/errors.ts';
import type { OtherToolId } from '../../shared/other-tools.ts';
import { LOCK_NAME, TEAM_SETTINGS_NAME } from '../../shared/vocabulary.ts';
import { unique } from '../base/collections.ts';
import type { Step } from '../editing/plan/plan.ts';
import { normalizeId } from '../formats/names.ts';
import { isInside } from '../fs/confinement.ts';
import { createContext, flushEdits, type SyncContext, withPlannedEntries } from '../sync/context.ts';
import { type EntryRef, keyOf } from '../sync/entries.ts';
import { addExport, compareWithTool } from '../sync/export.ts';
import { SHARED_SWITCH } from '../sync/export-records.ts';
import { Summary } from '../sync/summary.ts';
import { recordedSwitches } from '../sync/switches/recorded.ts';
import { saveLock } from '../sync/team-files.ts';
import { ifReadable } from '../tools/read/files.ts';
import { isPresent, toolScopeOf, toolsIn } from '../tools/registry.ts';
import type { SkillContext } from './context.ts';

const hasFile = ({ builder, folder }: SyncContext, name: string) => builder.exists(path.join(folder, name));

/** Where exports are recorded, a tool that only this user has must not become one of the team's. */
function toolsToServe({ input }: SkillContext, sync: SyncContext): OtherToolId[] {
  if (sync.settings.tools || hasFile(sync, LOCK_NAME)) return sync.team;
  const scope = toolScopeOf(input.resolution.config, 'global', input.lookUp);
  const own = Object.values(toolsIn(scope)).filter((tool) => !tool.importOnly && isPresent(tool, scope.userHome));
  return unique([...sync.team, ...own.map(({ id }) => id)]);
}

function skillsIn({ entries }: SyncContext, folders: readonly string[]): EntryRef[] {
  const wanted = new Set(folders);
  return entries.filter(({ kind, source }) => kind === 'skill' && wanted.has(path.dirname(source.path)));
}

/** No export removes a link that the `skills` command made, or knows of a copy that the plan has removed. */
function forgetPlaces({ toolFolders }: SkillContext, sync: SyncContext, folder: string, id: string): void {
  const { builder, records } = sync;
  for (const place of toolFolders.map((each) => path.join(each, path.basename(folder)))) {
    const leadsThere = builder.isLink(place) && ifReadable(() => builder.realPath(place)) === builder.realPath(folder);
    if (leadsThere) builder.remove(place);
    if (!builder.exists(place)) records.record({ kind: 'skill', id, path: place }, undefined);
  }
  // A tool's off switch may have been a file in the skill's own folder.
  for (const each of Object.values(sync.tools).flatMap((tool) => recordedSwitches(sync, tool, SHARED_SWITCH)))
    if (each.thing.kind === 'skill' && each.id === id && (!each.off || isInside(each.off.file, folder))) each.forget();
}

async function addLinks(context: SkillContext, steps: readonly Step[], overwrite: boolean) {
  const foreign = new Set(context.lock.skills.flatMap(({ name, isForeign }) => (isForeign ? name : [])));
  const foldersOf = (actions: string[]) =>
    context.reviews.flatMap(({ name, action, path }) => (actions.includes(action) && !foreign.has(name) ? path : []));
  const [present, removed] = [foldersOf(['add', 'restore', 'pin', 'none']), foldersOf(['remove'])];
  const found = createContext(context.input, context.layer);
  const before = found.loading;
  found.builder.include([...steps]);
  const sync = await withPlannedEntries(found, context.input);
  const gone = removed.flatMap((folder) => (sync.builder.exists(folder) ? [] : folder));
  const idOf = (folder: string) => skillsIn(found, [folder])[0]?.id ?? normalizeId(path.basename(folder));
  const refs = [...skillsIn(sync, present), ...gone.map((folder) => ({ kind: 'skill' as const, id: idOf(folder) }))];
  const staying = new Set(skillsIn(sync, foldersOf(['none'])).map(({ id }) => id));
  const summary = new Summary();
  for (const tool of toolsToServe(context, sync)) {
    const { statuses } = await compareWithTool(sync, tool, refs, { hadSwitches: new Set(refs.map(keyOf)) });
    // A skill that stays as it is gets a link that it lacks, and is otherwise left to the next export.
    const items = statuses.filter(({ id, status }) =>
      staying.has(id) ? status.state === 'missing' : status.state !== 'native',
    );
    if (items.length > 0) await addExport(sync, { ids: [tool], items, overwrite, before }, summary);
  }
  for (const folder of gone) forgetPlaces(context, sync, folder, idOf(folder));
  const read = new Set(sync.resolution.entries.map(({ realPath }) => path.dirname(realPath)));
  const unread = [...context.written.keys()].filter((folder) => !read.has(context.builder.realPath(folder)));
  if (unread.length > 0)
    sync.builder.notes.push(`Dotdeck would not read ${listSome(unread, 3)}, so no tool gets a link. A check says why.`);
  flushEdits(sync);
  if (hasFile(sync, LOCK_NAME) || hasFile(sync, TEAM_SETTINGS_NAME)) {
    saveLock(sync, sync.records.lockLines());
    sync.records.saveLocal();
  }
  return { steps: sync.builder.steps(), notes: [...sync.builder.notes, ...summary.notes()] };
}

/**
 * The result is the steps with those for the tools after them. With `overwrite`, a link replaces a tool's own skill of
 * that name.
 */
export async function withLinks(context: SkillContext, steps: Step[], overwrite: boolean) {
  try {
    const linked = await addLinks(context, steps, overwrite);
    // A file stays as it was first read, so that an edit made during the fetch is noticed.
    const firstRead = new Map(steps.map((step) => [step.path, step.before]));
    const all = linked.steps.map((step) => ({ ...step, before: firstRead.get(step.path) ?? step.before }));
    return { steps: all, notes: linked.notes };
  } catch (error) {
    // A fault that stops every export must not stop the skills.
    if (!(error instanceof DotdeckError)) throw error;
    return { steps, notes: [`The other tools' links are left as they are. ${error.message}`] };
  }
}
