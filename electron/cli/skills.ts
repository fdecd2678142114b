import { setImmediate as nextTurn } from 'node:timers/promises';
import { DotdeckError } from '../../shared/errors.ts';
import type { InstalledSkill, SkillConflictChoice, SkillRequest } from '../../shared/skill-install.ts';
import { hasFailed } from '../../shared/skill-text.ts';
import { quote } from '../base/diagnostics.ts';
import { ConfigError } from '../config/config.ts';
import { realFolder } from '../config/find-workspace.ts';
import { childVariables } from '../network/child-variables.ts';
import { createSkillContext, lockedSkills } from '../skill-install/context.ts';
import { checkForUpdates, listInstalled, offeredSkills, planSkills, type SkillInput } from '../skill-install/index.ts';
import { Sources } from '../skill-install/source/index.ts';
import { Store } from '../store/store.ts';
import { ifReadable } from '../tools/read/files.ts';
import { interruptibly } from './interrupt.ts';
import { applyUnlessDry, editing, resolveToChange } from './plan.ts';
import { describeInstalled, describeOffered } from './skills-list.ts';
import { commandFor, nextSteps, type SkillOptions } from './skills-next.ts';
import { describeSkillPlan, hidesNewTexts, lastLineOf } from './skills-plan.ts';
import { oneLine, print, printJson, showProgress } from './terminal.ts';
import { scopeFrom, syncInputOf } from './transfer.ts';

interface ChangeOptions extends SkillOptions {
  skill?: string[];
  ref?: string;
  commit?: string;
  overwrite?: boolean;
  onConflict?: SkillConflictChoice;
  list?: boolean;
}

async function inputFor(options: SkillOptions): Promise<SkillInput> {
  const resolution = await resolveToChange(options);
  const { workspace, userHome } = resolution.config;
  if (!options.global && workspace === realFolder(userHome))
    throw new ConfigError('Your home folder is no workspace. For your own skills, add --global.');
  return { ...syncInputOf(resolution), cwd: process.cwd() };
}

/** All that is fetched is gone when this returns. After Ctrl-C it throws, however far the work had come. */
function withSources<Result>(input: SkillInput, work: (sources: Sources) => Promise<Result>): Promise<Result> {
  return interruptibly(async (signal) => {
    const forNetwork = await childVariables((name) => process.env[name] || undefined, undefined, {});
    const store = new Store(input.resolution.config.home);
    const sources = new Sources({
      store,
      env: { ...process.env, ...forNetwork },
      signal,
      onProgress: ({ text, percent }) => showProgress(percent === null ? text : `${text} ${percent}%`),
    });
    return work(sources).finally(async () => {
      await sources.close();
      store.close();
      showProgress('');
      // A signal that came while the process was busy is heard within two turns.
      await nextTurn().then(() => nextTurn());
      if (signal.aborted) throw new DotdeckError('cancelled', 'Cancelled. Nothing was changed.');
    });
  });
}

function printInstalled(skills: InstalledSkill[], input: SkillInput, options: SkillOptions, hasChecked = false): void {
  if (options.json) printJson(skills);
  else if (skills.length > 0) print(describeInstalled(skills, options, hasChecked).join('\n'));
  else {
    const place = options.global ? 'You have no skills' : `${input.resolution.config.workspace} has no skills`;
    const own = options.global ? '' : ' For your own, add --global.';
    print(oneLine(`${place} from git.${own} To add some: ${commandFor(options, 'add', 'SOURCE')}`));
  }
}

export async function list(options: SkillOptions): Promise<number> {
  const input = await inputFor(options);
  printInstalled(await listInstalled(input, scopeFrom(options)), input, options);
  return 0;
}

/** A name that is only in the other lock was most likely given with the wrong layer. */
function assertRightLayer(input: SkillInput, options: SkillOptions, names: readonly string[] = []): void {
  const has = (global: boolean, name: string) =>
    ifReadable(() => lockedSkills(createSkillContext(input, scopeFrom({ global })), [name])) !== undefined;
  const isGlobal = options.global === true;
  const name = names.find((each) => !has(isGlobal, each) && has(!isGlobal, each));
  if (name === undefined) return;
  // A lock that cannot be read has its own error.
  createSkillContext(input, scopeFrom(options));
  const [whose, advice] = isGlobal ? ["this workspace's", 'Leave out'] : ['one of your own', 'Add'];
  throw new DotdeckError('not_found', `The skill ${quote(name)} is ${whose}. ${advice} --global.`);
}

const someOf = (names: string[]) => (names.length > 0 ? names : undefined);

export async function outdated(options: SkillOptions, ...names: string[]): Promise<number> {
  const input = await inputFor(options);
  assertRightLayer(input, options, names);
  const skills = await withSources(input, (sources) =>
    checkForUpdates(input, scopeFrom(options), someOf(names), sources),
  );
  printInstalled(skills, input, options, true);
  return Number(skills.some(({ isManaged, update }) => isManaged && update?.state !== 'current'));
}

async function change(options: SkillOptions, request: SkillRequest): Promise<number> {
  const input = await inputFor(options);
  if (request.type !== 'add') assertRightLayer(input, options, request.names);
  const plan = await withSources(input, (sources) => planSkills(input, request, sources));
  const view = await editing.propose(plan, undefined, { hidesNewTexts: !options.json && hidesNewTexts(plan, options) });
  const { skills = [] } = view;
  const next = nextSteps(request, skills, options);
  const lines = options.json ? [] : describeSkillPlan(view, next, options);
  if (lines.length > 0) print(lines.join('\n'));
  await applyUnlessDry(view, { json: options.json, dryRun: !options.write, create: true, nextSteps: next });
  if (!options.json) print(lastLineOf(view, options));
  return Number(skills.some(hasFailed));
}

export async function add(options: ChangeOptions, source: string): Promise<number> {
  const { skill, ref, commit, overwrite } = options;
  // Instructions for the `skills` command ask for all in this way.
  const names = skill?.includes('*') ? undefined : skill;
  const layer = scopeFrom(options);
  if (!options.list) return change(options, { type: 'add', layer, source, names, ref, commit, overwrite });
  const input = await inputFor(options);
  const offered = await withSources(input, (sources) => offeredSkills(input, layer, { source, ref }, sources));
  if (options.json) printJson(offered);
  else print(describeOffered(offered, { source, ref }, options).join('\n'));
  return 0;
}

export function update(options: ChangeOptions, ...names: string[]): Promise<number> {
  const { ref, commit, onConflict } = options;
  return change(options, { type: 'update', layer: scopeFrom(options), names: someOf(names), ref, commit, onConflict });
}

export function install(options: ChangeOptions, ...names: string[]): Promise<number> {
  const { overwrite } = options;
  return change(options, { type: 'install', layer: scopeFrom(options), names: someOf(names), overwrite });
}

export const remove = (options: SkillOptions, ...names: string[]) =>
  change(options, { type: 'remove', layer: scopeFrom(options), names });
