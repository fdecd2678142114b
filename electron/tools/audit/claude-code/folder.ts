// This file lists what a .claude folder holds beside its settings: skills, commands, sub-agents, workflows and tasks.
import path from 'node:path';
import { isMap } from '../../../formats/values.ts';
import { omit, valueAt } from '../../formats/keys.ts';
import { relativeName } from '../../load/folders.ts';
import { textAt } from '../../load/values.ts';
import { addHooks } from '../hooks.ts';
import { AT_START, type Condition, type Gate, onlyIf, type Place } from '../item.ts';
import { asDocument, eachOf } from '../plugins.ts';
import type { Document, Search } from '../search.ts';
import { addServers } from '../servers.ts';
import { addSettings } from '../settings.ts';
import { addSkill, type HookGate, isSkillFile, nameOfSkill, type SkillGates } from '../skills.ts';
import { commandOf, commandWithVariables } from '../texts.ts';
import { OWN, UNDOCUMENTED } from './gates.ts';
import type { Scope } from './scope.ts';
import { modeRows } from './settings.ts';

export const isMarkdown = (file: string) => /\.md$/i.test(file);

/** Other programs keep notes or scripts under `hooks` in front matter. Claude Code runs only a handler with a type. */
function typedHooks(gate: Gate): HookGate {
  return ({ handler }) => ('type' in handler ? { gate } : undefined);
}

export function skillGates(gate: Gate): SkillGates {
  return { hooks: typedHooks(gate), allowedTools: gate, shellLines: gate };
}

/** Claude Code loads the skills of a folder below its start as soon as the model reads a file there. */
function placeOfSkills({ search, place }: Scope): Place {
  if (place.conditions.length === 0) return place;
  const when = `if the tool starts in ${relativeName(place.folder, search.root)} or reads a file there`;
  return { ...place, conditions: [{ stage: 'opening', when, isNested: true }] };
}

export function addSkills(scope: Scope, folder: string): void {
  const { search, gates, switches } = scope;
  const place = placeOfSkills(scope);
  for (const file of search.walk(place, folder, { depth: 2 }).filter(isSkillFile)) {
    // A nested skill can get another name, by which a switch would miss it.
    const off = place === scope.place ? switches.skill(nameOfSkill(file)) : {};
    switches.over(off, () => addSkill(search, place, { path: file }, skillGates(gates.loose)));
  }
}

export function addCommands({ search, place, gates, switches }: Scope, folder: string): void {
  for (const file of search.walk(place, folder).filter(isMarkdown)) {
    const stem = isSkillFile(file) ? relativeName(path.dirname(file), folder) : relativeName(file, folder).slice(0, -3);
    const name = stem.replaceAll('/', ':') || path.basename(folder);
    switches.over(switches.skill(name), () => addSkill(search, place, { path: file, name }, skillGates(gates.loose)));
  }
}

export const nameOfAgent = (agent: Document) => textAt(agent.data, ['name']) ?? path.basename(agent.path, '.md');

/** The session's own agent may send the first prompt itself, and so invoke a skill with no word from the user. */
export function addFirstPrompt(search: Search, agent: Document, gate: Gate): void {
  const what = 'Gives the model a prompt';
  addSettings(search, agent, [{ at: 'initialPrompt', kind: 'task', what, timing: AT_START, gate }]);
}

/** The `agent` setting makes a sub-agent the session's own, which then runs from the start. */
export function addAgents(scope: Scope, folder: string, main: readonly string[]): void {
  const { search, place, gates, context, isHome } = scope;
  for (const file of search.walk(place, folder).filter(isMarkdown)) {
    const read = search.markdown(place, file);
    if (!read) continue;
    const name = nameOfAgent(read);
    const isMain = main.includes(name) || context.setting(['agent'])?.value === name;
    const condition: Condition = isMain
      ? { stage: 'opening', when: `as the settings make ${name} the session's agent` }
      : { stage: 'invoked', when: `while the sub-agent ${name} runs` };
    const agent = onlyIf(read, condition);
    addHooks(search, agent, ['hooks'], typedHooks(gates.strict));
    for (const part of eachOf({ document: agent, at: ['mcpServers'] }))
      addServers(search, asDocument(part), [], gates.strict);
    addSettings(search, agent, modeRows('permissionMode', gates.loose, isHome));
    if (isMain) addFirstPrompt(search, agent, gates.loose);
  }
}

export function addWorkflows(search: Search, place: Place, files: readonly string[], gate: Gate): void {
  for (const file of files.filter((each) => /\.[cm]?js$/.test(each))) {
    const script = search.text(place, file);
    if (!script) continue;
    search.add(script, {
      kind: 'custom-tool',
      name: path.basename(file),
      line: 1,
      what: 'Runs a script that starts sub-agents',
      text: search.shown(file),
      definition: null,
      files: [file],
      timing: { stage: 'invoked', when: 'when the workflow is invoked' },
      gate,
    });
  }
}

export function addOwnWorkflows({ search, place, isHome }: Scope, folder: string): void {
  addWorkflows(search, place, search.walk(place, folder), isHome ? OWN : UNDOCUMENTED);
}

/** The fingerprint leaves out these keys, which Claude Code itself writes as a task runs. */
const RECORD_KEYS = ['lastFiredAt', 'createdAt'];

export function addTasks({ search, place, gates }: Scope): void {
  addSettings(search, search.settings(place, '.claude/scheduled_tasks.json'), [
    {
      at: 'tasks.*',
      kind: 'task',
      what: 'Gives the model a prompt',
      timing: { stage: 'session', when: 'on a schedule' },
      gate: gates.strict,
      isItem: (task) => Boolean(textAt(task, ['prompt'])),
      describe: (task) => ({
        text: `${textAt(task, ['prompt'])}\ncron: ${textAt(task, ['cron']) ?? ''}`,
        definition: isMap(task) && omit(task, RECORD_KEYS),
      }),
    },
  ]);
  addSettings(search, search.settings(place, '.claude/launch.json'), [
    {
      at: 'configurations.*',
      kind: 'task',
      what: 'Runs a command',
      timing: { stage: 'invoked', when: 'when Claude Desktop starts a preview' },
      gate: UNDOCUMENTED,
      isItem: (launch) => launchOf(launch) !== undefined,
      describe(launch) {
        const command = launchOf(launch) ?? { run: [] };
        const text = commandWithVariables(command);
        return { name: textAt(launch, ['name']) ?? 'configurations', text, commands: [command] };
      },
    },
  ]);
}

/** A configuration that names only a program is run with Node. */
function launchOf(launch: unknown) {
  if (!isMap(launch)) return undefined;
  const args = ['runtimeArgs', 'program', 'args'].flatMap((key) => valueAt(launch, [key]) ?? []);
  return commandOf(launch.runtimeExecutable ?? (launch.program ? 'node' : undefined), args, launch);
}
