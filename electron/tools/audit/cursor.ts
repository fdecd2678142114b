// This finder lists what a repository, or the user's own set-up, can make Cursor run. It follows Cursor's documentation.
import path from 'node:path';
import { isMap } from '../../formats/values.ts';
import { compact, omit } from '../formats/keys.ts';
import { FORMAT as PLUGIN_FORMAT } from '../load/cursor/plugins.ts';
import { HOOK_FILES, SERVER_FILE } from '../load/cursor/settings.ts';
import { isClaudeSettings } from '../load/editors/hooks.ts';
import { isText, textAt, textsOf } from '../load/values.ts';
import { addInstalledPlugin, addShippedPlugins, withEnvFile } from './editors/plugins.ts';
import { addTerminalSettings, openedAt } from './editors/settings.ts';
import { addTasksOf } from './editors/tasks.ts';
import { addHooks } from './hooks.ts';
import { EACH_CALL, EACH_COMMAND, type Gate, type Place, type Timing } from './item.ts';
import { addPlugin, type Plugin } from './plugins.ts';
import type { Finder, Search } from './search.ts';
import { addServers } from './servers.ts';
import { addSettings, type Row } from './settings.ts';

const UNASKED: Gate = { asks: 'no', reason: 'Cursor does not ask, unless you have switched its workspace trust on.' };
const OWN: Gate = { asks: 'no', reason: 'Cursor does not ask.' };
const IMPORTED: Gate = { asks: 'no', reason: "Cursor runs Claude Code's hooks by default, and does not ask." };
const APPROVED: Gate = { asks: 'yes', reason: 'Cursor asks you to approve each server.' };
const UNSTATED: Gate = { asks: 'unknown', reason: "Cursor's documentation does not say that it asks." };
const INHERITED: Gate = {
  asks: 'unknown',
  reason: 'Cursor is built on VS Code, with workspace trust off by default, and does not document whether it asks.',
};

/** Cursor takes only these of Claude Code's events. */
const IMPORTED_EVENTS =
  /^(SessionStart|SessionEnd|UserPromptSubmit|PreToolUse|PostToolUse|Stop|SubagentStop|PreCompact)$/;

const NEW_WORKTREE: Timing = { stage: 'invoked', when: 'when a worktree is made' };
const IN_CLOUD: Timing = { stage: 'invoked', when: "when a cloud agent's machine is set up" };

function addHooksAndServers(search: Search, place: Place, gate: Gate): void {
  const isHome = gate === OWN;
  for (const name of HOOK_FILES) {
    const file = path.join(place.folder, name);
    if (!isClaudeSettings(file)) {
      // The user's own hooks start in the folder of their file.
      addHooks(
        search,
        search.settings(isHome ? { ...place, folder: path.dirname(file) } : place, file),
        ['hooks'],
        gate,
      );
    } else if (!isHome || !name.includes('.local.'))
      addHooks(search, search.settings(place, file), ['hooks'], ({ event }) =>
        IMPORTED_EVENTS.test(event) ? { gate: IMPORTED } : undefined,
      );
  }
  addServers(search, search.settings(place, SERVER_FILE), ['mcpServers'], withEnvFile(place, { gate: APPROVED }));
}

function addPermissions(search: Search, place: Place, cliFile: string, gate: Gate): void {
  const allows = (at: string, what: string): Row => ({ at, kind: 'allow-rule', what, timing: EACH_CALL, gate });
  const loosens = (at: string, what: string, isItem?: Row['isItem']): Row => ({
    ...{ at, kind: 'mode', what, timing: EACH_COMMAND, gate },
    ...(isItem && { isItem }),
  });
  addSettings(search, search.settings(place, '.cursor/permissions.json'), [
    {
      ...allows('terminalAllowlist', 'Lets these commands run without a question'),
      describe: (rules) => ({ commands: textsOf(rules).flatMap((run) => (run.includes('/') ? { run } : [])) }),
    },
    allows('mcpAllowlist', 'Lets these MCP tools run without a question'),
    {
      ...allows('autoRun', 'Tells the model that reviews calls what to allow'),
      isItem: (value) =>
        isMap(value) ? Object.keys(compact(omit(value, ['block_instructions']))).length > 0 : Boolean(value),
    },
  ]);
  addSettings(search, search.settings(place, cliFile), [
    allows('permissions.allow', "Lets these calls of Cursor's command line run without a question"),
  ]);
  addSettings(search, search.settings(place, '.cursor/sandbox.json'), [
    loosens('type', 'Switches the sandbox off', (type) => type === 'insecure_none'),
    loosens('additionalReadwritePaths', 'Lets the sandbox write here too'),
    loosens('additionalReadonlyPaths', 'Lets the sandbox read here too'),
    loosens('additionalReadPaths', 'Lets the sandbox read here too'),
    loosens('networkPolicy.default', 'Opens the network to the sandbox', (policy) => policy === 'allow'),
    loosens('networkPolicy.allow', 'Lets the sandbox reach these hosts'),
  ]);
}

/** A list holds commands, and a text is the path of a script beside the file. */
function addWorktreeSetUp(search: Search, place: Place): void {
  const rows = ['', '-unix', '-windows'].map(
    (system): Row => ({
      at: `setup-worktree${system}`,
      kind: 'settings-command',
      what: 'Runs set-up commands',
      timing: NEW_WORKTREE,
      gate: UNSTATED,
      describe: (value) => ({
        text: isText(value) || Array.isArray(value) ? textsOf(value).join('\n') : JSON.stringify(value),
        commands: textsOf(value).map((run) => ({ run })),
        files: isText(value) ? [path.resolve(place.folder, '.cursor', value)] : [],
      }),
    }),
  );
  const variables = { ROOT_WORKTREE_PATH: place.folder };
  addSettings(search, search.settings({ ...place, variables }, '.cursor/worktrees.json'), rows);
}

function addCloudSetUp(search: Search, place: Place): void {
  const common = { kind: 'settings-command', what: 'Runs a command', timing: IN_CLOUD, gate: UNSTATED } as const;
  addSettings(search, search.settings(place, '.cursor/environment.json'), [
    ...['install', 'start', 'terminals.*.command', 'terminals.*.*.command'].map((at) => ({ ...common, at })),
    {
      ...common,
      at: 'build',
      what: 'Builds a Dockerfile',
      isItem: isMap,
      describe: (build) => ({
        files: [path.resolve(place.folder, '.cursor', textAt(build, ['dockerfile']) ?? 'Dockerfile')],
      }),
    },
  ]);
}

function readPlugin(search: Search, place: Place, plugin: Plugin): void {
  const variables = { CURSOR_PLUGIN_ROOT: plugin.root, PLUGIN_ROOT: plugin.root };
  const usual = { mcpServers: ['mcp.json', '.mcp.json'] };
  addPlugin(search, { ...place, variables }, { ...plugin, usual }, { hooks: UNSTATED, servers: APPROVED });
}

const PLUGINS = {
  manifests: PLUGIN_FORMAT.manifests,
  ownFolders: ['.cursor-plugin'],
  read: readPlugin,
};

export const cursorFinder: Finder = {
  inFolder(search, place) {
    addHooksAndServers(search, place, UNASKED);
    addPermissions(search, place, '.cursor/cli.json', UNASKED);
    addWorktreeSetUp(search, place);
    addCloudSetUp(search, place);
    for (const opened of openedAt(search, place)) {
      addTasksOf(search, opened, { gate: INHERITED });
      addTerminalSettings(search, opened.settings, INHERITED);
    }
    addShippedPlugins(search, place, PLUGINS);
  },
  inHome(search, place) {
    addHooksAndServers(search, place, OWN);
    addPermissions(search, place, '.cursor/cli-config.json', OWN);
    const local = path.join(place.folder, '.cursor/plugins/local');
    for (const name of search.files.list(local))
      addInstalledPlugin(search, place, { root: path.join(local, name) }, PLUGINS);
  },
};
