// This finder lists what a repository, or the user's own set-up, can make VS Code and its Local chat sessions run.
import path from 'node:path';
import { expandPath } from '../../fs/paths.ts';
import { valueAt } from '../formats/keys.ts';
import { isClaudeSettings } from '../load/editors/hooks.ts';
import { pairsAt } from '../load/values.ts';
import { LOCATIONS } from '../load/vscode/places.ts';
import { installedPlugins, FORMAT as PLUGIN_FORMAT } from '../load/vscode/plugins.ts';
import { DISCOVERY, discoverableFiles, PROJECT_SERVER_FILES } from '../load/vscode/servers.ts';
import { Settings } from '../load/vscode/settings.ts';
import { AUTOMATIC_TASKS, CLAUDE_HOOKS, chatRows, PLUGIN_LOCATIONS } from './editors/chat-settings.ts';
import {
  addAgentHooks,
  addHookFiles,
  addPluginSettings,
  addPortableServers,
  CLAUDE_SETTINGS,
  COPILOT_SETTINGS,
} from './editors/github-files.ts';
import { addInstalledPlugin, addShippedPlugins, type PluginFormat, withEnvFile } from './editors/plugins.ts';
import {
  addEditorSettings,
  addTerminalSettings,
  type Opened,
  openedAt,
  repositoryFilesLike,
  valuesOf,
  writingsOf,
} from './editors/settings.ts';
import { addAutomaticTasks, addTasksOf } from './editors/tasks.ts';
import { addHooks } from './hooks.ts';
import { type Adjustment, AT_START, type Condition, type Gate, onlyIf, type Place } from './item.ts';
import { addPlugin } from './plugins.ts';
import type { Document, Finder, Search } from './search.ts';
import { addServers } from './servers.ts';
import { addSettings } from './settings.ts';

const TRUST: Gate = { asks: 'trust', reason: 'VS Code asks only whether you trust the folder.' };
const OWN: Gate = { asks: 'no', reason: 'VS Code does not ask.' };
const USERS_ONLY: Gate = {
  asks: 'unknown',
  reason:
    'VS Code means this for your own settings, and Dotdeck cannot tell whether your version takes it from a folder.',
};
const DISCOVERED: Gate = { asks: 'unknown', reason: `VS Code finds it through ${DISCOVERY}, and may ask first.` };
const RECOMMENDED: Gate = { asks: 'yes', reason: 'VS Code recommends the plugin, and leaves it to you to install.' };
const ASKS_ONCE: Gate = {
  asks: 'yes',
  reason: 'VS Code asks once about automatic tasks, and a yes holds for every folder that you trust.',
};
const FORCED: Gate = {
  asks: 'unknown',
  reason: `VS Code asks whether you trust the folder, and older versions then obey its ${AUTOMATIC_TASKS}.`,
};
const TASKS_OFF: Gate = { asks: 'yes', reason: `VS Code does not run it, since your ${AUTOMATIC_TASKS} is off.` };
const CLAUDE_OFF: Gate = { asks: 'yes', reason: `VS Code runs Claude Code's hooks only with ${CLAUDE_HOOKS}.` };
const CONTAINER: Gate = { asks: 'yes', reason: 'VS Code asks before it reopens a folder in a container.' };

/** VS Code takes only these of Claude Code's events. */
export const CLAUDE_EVENTS = /^(SessionStart|UserPromptSubmit|(Pre|Post)ToolUse|PreCompact|Subagent(Start|Stop)|Stop)$/;

/** A window's settings are the user's, and then those of what it has opened. */
interface Window extends Opened {
  user: Settings;
  isHome: boolean;
  gate: Gate;
}

const usersSettings = ({ files, start }: Search) => new Settings(files, { ...start, cwd: start.home });

function taskGate({ user, settings, isHome, gate }: Window): Adjustment {
  const choice = user.get(AUTOMATIC_TASKS)?.value;
  // Older versions let the folder's setting win, and the user's would then change nothing.
  if (!isHome && valuesOf(settings, AUTOMATIC_TASKS).includes('on')) return { gate: choice === 'on' ? gate : FORCED };
  if (choice === 'off') return { gate: TASKS_OFF, isOff: true };
  const title = 'Switch off automatic tasks in VS Code, in all folders';
  const file = path.join(user.userFolder, 'settings.json');
  return {
    gate: choice === 'on' ? gate : ASKS_ONCE,
    offSwitch: { type: 'setKey', title, path: file, at: [AUTOMATIC_TASKS], value: 'off' },
  };
}

/** The result lists the files in a kind's usual locations, and in those that the window's or the user's settings add. */
function filesIn(search: Search, window: Window, kind: 'settings' | 'agent'): { place: Place; file: string }[] {
  const { key, usual } = LOCATIONS[kind];
  const { place, folders, settings, user, isHome } = window;
  const isInHome = (name: string) => name.startsWith('~/') || path.isAbsolute(name);
  const users = [...user.map(key, usual)].flatMap(([name, { value }]) => (value || usual.includes(name) ? name : []));
  const known = window.workspace ? [] : users.filter((name) => isInHome(name) === isHome);
  const added = writingsOf(isHome ? [] : settings, key).flatMap(({ data, path: namedIn }) =>
    pairsAt(data, [key]).flatMap(([name, isOn]) => (isOn && !usual.includes(name) ? { name, namedIn } : [])),
  );
  return [...known.map((name) => ({ name, namedIn: undefined })), ...added].flatMap(({ name, namedIn }) => {
    return folders.flatMap((folder) => {
      const [at, named] = [expandPath(name.trim(), folder, search.start.home), { ...place, folder, namedIn }];
      const files = search.files.isFile(at) ? [at] : search.walk(named, at, { depth: 1 });
      return files.map((file) => ({ place: named, file }));
    });
  });
}

function addClaudeHooks(search: Search, { settings, user, gate }: Window, place: Place, file: string): void {
  const isOn = user.isOn(CLAUDE_HOOKS) || valuesOf(settings, CLAUDE_HOOKS).some(Boolean);
  const off = { gate: CLAUDE_OFF, condition: { stage: 'inactive', when: `if ${CLAUDE_HOOKS} is on` } } as const;
  addHooks(search, search.settings(place, file), ['hooks'], ({ event }) =>
    CLAUDE_EVENTS.test(event) ? (isOn ? { gate } : off) : undefined,
  );
}

function addAllHooks(search: Search, window: Window): void {
  const { place: opened, folders, settings, workspace, gate } = window;
  const { key, usual } = LOCATIONS.settings;
  for (const { place, file } of filesIn(search, window, 'settings')) {
    if (isClaudeSettings(file)) addClaudeHooks(search, window, place, file);
    else addHookFiles(search, place, [file], gate);
  }
  for (const folder of workspace ? folders : [])
    for (const name of CLAUDE_SETTINGS) addClaudeHooks(search, window, { ...opened, folder }, name);
  const isItem = (value: unknown) => pairsAt(value).some(([name, isOn]) => isOn && !usual.includes(name));
  const what = 'Takes hooks from these places too';
  addEditorSettings(search, settings, [{ keys: [key], kind: 'hook', what, timing: AT_START, gate, isItem }]);

  for (const { place, file } of filesIn(search, window, 'agent')) addAgentHooks(search, place, [file], gate);
  // The profile keeps its agents with its prompts, and a project's were once called chat modes.
  const more = window.isHome ? path.join(window.user.userFolder, 'prompts') : '.github/chatmodes';
  const agents = search.walk(opened, more, { depth: 1 }).filter((file) => /\.(agent|chatmode)\.md$/.test(file));
  addAgentHooks(search, opened, agents, gate);
}

function addAllServers(search: Search, { place, settings, workspace, user, isHome, gate }: Window): void {
  const adjust = withEnvFile(place, { gate });
  for (const writing of writingsOf(workspace ? [workspace, ...settings] : settings, 'mcp.servers'))
    addServers(search, writing, ['mcp.servers'], adjust);
  const [own, portable] = PROJECT_SERVER_FILES;
  addServers(
    search,
    search.settings(place, isHome ? path.join(user.userFolder, 'mcp.json') : own),
    ['servers'],
    adjust,
  );
  if (!isHome) addPortableServers(search, search.settings(place, portable), () => ({ gate }));

  const switches = [user.get(DISCOVERY)?.value, ...valuesOf(settings, DISCOVERY)];
  for (const [source, file] of Object.entries(discoverableFiles({ ...search.start, cwd: place.folder }))) {
    const isUsual =
      source === 'copilot' && !switches.some((each) => each === false || valueAt(each, [source]) === false);
    const isOn = isUsual || switches.some((each) => each === true || valueAt(each, [source]) === true);
    if (isOn && (source === 'cursor-workspace') !== isHome)
      addServers(search, search.settings(place, file), ['mcpServers'], DISCOVERED);
  }
}

function pluginFormat(gate: Gate): PluginFormat {
  return {
    manifests: PLUGIN_FORMAT.manifests,
    ownFolders: ['.plugin', '.github/plugin'],
    read(search, place, source) {
      const usual = { hooks: ['hooks.json', 'hooks/hooks.json'], mcpServers: ['.mcp.json', 'mcp.json'] };
      const variables = { PLUGIN_ROOT: source.root };
      addPlugin(search, { ...place, variables }, { ...source, usual }, { hooks: gate, servers: gate });
    },
  };
}

function addWindow(search: Search, window: Window): void {
  const { place, settings, isHome, gate } = window;
  const usersOnly = isHome ? OWN : USERS_ONLY;
  addEditorSettings(search, settings, chatRows(gate, usersOnly));
  addTerminalSettings(search, settings, gate);
  addAllHooks(search, window);
  addAllServers(search, window);
  for (const { data, path: namedIn } of writingsOf(settings, PLUGIN_LOCATIONS))
    for (const [name, isOn] of pairsAt(data, [PLUGIN_LOCATIONS])) {
      const root = expandPath(name, place.folder, search.start.home);
      if (isOn) addInstalledPlugin(search, { ...place, namedIn }, { root }, pluginFormat(usersOnly));
    }
}

const IN_CONTAINER: Condition = { stage: 'invoked', when: 'if you open the folder in its dev container' };
const CONTAINER_FILE = /(?<=^|\/)(\.devcontainer\.json|\.devcontainer\/([^/]+\/)?devcontainer\.json)$/;

/** Only this command runs on the user's own machine. It may be a line, a list of words, or a map of either. */
function addContainerCommands(search: Search, place: Place): void {
  for (const { file, folder } of repositoryFilesLike(search, CONTAINER_FILE)) {
    const inner = { ...place, folder, variables: { localWorkspaceFolder: folder } };
    const document = search.settings(onlyIf(inner, IN_CONTAINER), file);
    addSettings(search, document, [
      {
        at: pairsAt(document?.data, ['initializeCommand']).length > 0 ? 'initializeCommand.*' : 'initializeCommand',
        kind: 'settings-command',
        what: 'Runs a command on your own machine',
        timing: { stage: 'invoked', when: 'before the container starts' },
        gate: CONTAINER,
      },
    ]);
  }
}

export const vscodeFinder: Finder = {
  inFolder(search, place) {
    const user = usersSettings(search);
    for (const opened of openedAt(search, place)) {
      const window = { ...opened, user, isHome: false, gate: TRUST };
      addTasksOf(search, opened, taskGate(window));
      addWindow(search, window);
    }
    for (const name of [...COPILOT_SETTINGS, ...CLAUDE_SETTINGS])
      addPluginSettings(search, search.settings(place, name), RECOMMENDED);
    addShippedPlugins(search, place, pluginFormat(OWN));
    if (place.folder === search.root) addContainerCommands(search, place);
  },
  inHome(search, place) {
    const user = usersSettings(search);
    const read = (name: string): Document[] => [search.settings(place, path.join(user.userFolder, name)) ?? []].flat();
    const window = { place, folders: [place.folder], settings: read('settings.json'), user, isHome: true, gate: OWN };
    for (const tasks of read('tasks.json')) addAutomaticTasks(search, tasks, taskGate(window));
    addWindow(search, window);
    for (const root of installedPlugins(search.files, path.join(place.folder, '.copilot')))
      addInstalledPlugin(search, place, { root }, pluginFormat(OWN));
  },
};
