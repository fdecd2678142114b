import { loadConfig } from '../../../electron/config/load.ts';
import { applyPlan } from '../../../electron/editing/plan/apply.ts';
import { Journal } from '../../../electron/editing/plan/journal.ts';
import type { Plan } from '../../../electron/editing/plan/plan.ts';
import { planUndo } from '../../../electron/editing/undo.ts';
import { resolve } from '../../../electron/protocol/resolve.ts';
import { checkForUpdates, listInstalled, offeredSkills, planSkills } from '../../../electron/skill-install/index.ts';
import { Sources } from '../../../electron/skill-install/source/index.ts';
import type { WritableLayer } from '../../../shared/editing.ts';
import type { SkillRequest } from '../../../shared/skill-install.ts';
import { scratchHost, scratchWorld } from '../../support/scratch.ts';
import { skillSource, skillText } from '../../support/skill-source.ts';
import type { Files, World } from '../../support/world.ts';

export const LOCK = 'ws/skills-lock.json';
export const PDF = 'ws/.agents/skills/pdf';

/** The result plans, writes and lists skills in one layer of a world. */
export function skillsIn(world: World, layer: WritableLayer = 'workspace', env: Record<string, string> = {}) {
  const { store } = scratchHost(world).services;
  const journal = new Journal(world.app);
  const input = async () => {
    const resolution = resolve(await loadConfig({ env: world.env, cwd: world.ws }));
    return { resolution, approvals: [], env, lookUp: (name: string) => env[name], cwd: world.ws };
  };
  async function withSources<T>(work: (sources: Sources) => Promise<T>) {
    const sources = new Sources({ store, env: world.env });
    return work(sources).finally(() => sources.close());
  }
  const plan = (request: object) =>
    withSources(async (sources) => planSkills(await input(), { layer, ...request } as SkillRequest, sources));
  const apply = (planned: Plan) => {
    const journalId = applyPlan(planned, journal, { create: true });
    const outcomes = Object.fromEntries((planned.skills ?? []).map(({ name, action }) => [name, action]));
    const said = [...planned.notes, ...(planned.skills ?? []).flatMap(({ notes }) => notes)].join('\n');
    return { ...planned, journalId, outcomes, said };
  };
  const write = async (request: object) => apply(await plan(request));
  const list = async () => listInstalled(await input(), layer);
  return {
    input,
    plan,
    apply,
    list,
    states: async () => Object.fromEntries((await list()).map(({ name, state }) => [name, state])),
    offered: (source: string) => withSources(async (each) => offeredSkills(await input(), layer, { source }, each)),
    check: (names?: string[]) => withSources(async (each) => checkForUpdates(await input(), layer, names, each)),
    add: (source: string, more = {}) => write({ type: 'add', source, ...more }),
    install: (more = {}) => write({ type: 'install', ...more }),
    remove: (...names: string[]) => write({ type: 'remove', names }),
    undo: () => apply(planUndo(journal, journal.nextToUndo(world.ws) ?? '')),
  };
}

/** The source offers `pdf`, which has a script and a file that is not text, and `notes`. */
export function worldWithSource(files: Files = {}, layer: WritableLayer = 'workspace') {
  const world = scratchWorld({ 'ws/.agents': { folder: true }, ...files });
  const source = skillSource(world, {
    'skills/pdf/SKILL.md': skillText('pdf'),
    'skills/pdf/scripts/fill.sh': { program: '#!/bin/sh\r\necho filled\r\n' },
    'skills/pdf/logo.bin': new Uint8Array([0, 255, 13, 10]),
    'skills/notes/SKILL.md': skillText('notes'),
  });
  const lock = (file = LOCK) => JSON.parse(world.read(file));
  function editEntry(name: string, change: object) {
    const { skills, ...rest } = lock();
    world.write({ [LOCK]: { json: { ...rest, skills: { ...skills, [name]: { ...skills[name], ...change } } } } });
  }
  return { world, source, lock, editEntry, skills: skillsIn(world, layer) };
}
