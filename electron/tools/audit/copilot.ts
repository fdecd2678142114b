// This finder lists what a repository, or the user's own set-up, can make Copilot CLI run.
import path from 'node:path';
import { expandPath } from '../../fs/paths.ts';
import { listAt, valueAt } from '../formats/keys.ts';
import { asJsonWithComments } from '../load/documents.ts';
import { relativeName } from '../load/folders.ts';
import { pairsAt, textAt, textsOf } from '../load/values.ts';
import { installedPlugins, FORMAT as PLUGIN_FORMAT } from '../load/vscode/plugins.ts';
import {
  addAgentHooks,
  addHookFiles,
  addPluginSettings,
  addPortableServers,
  CLAUDE_SETTINGS,
  COPILOT_SETTINGS,
} from './editors/github-files.ts';
import { addInstalledPlugin, addShippedPlugins, type PluginFormat } from './editors/plugins.ts';
import { addHooks } from './hooks.ts';
import { type Adjustment, AT_START, EACH_CALL, type Gate, IF_SWITCHED_ON, onlyIf, type Place } from './item.ts';
import { addLspServers, addPlugin, type Plugin, pluginsListedIn } from './plugins.ts';
import type { Document, Finder, Search } from './search.ts';
import { addServers, type Server } from './servers.ts';
import { addSettings, type Row } from './settings.ts';
import { addSkill } from './skills.ts';

const TRUST: Gate = { asks: 'trust', reason: 'Copilot CLI asks only whether you trust the folder.' };
const OVER_ACP: Gate = {
  asks: 'no',
  reason: 'Copilot CLI asks only whether you trust the folder, and copilot --acp asks nothing.',
};
const HEADLESS: Gate = {
  asks: 'no',
  reason: 'Copilot CLI asks only whether you trust the folder, and copilot -p or --acp asks nothing.',
};
const OWN: Gate = { asks: 'no', reason: 'Copilot CLI does not ask.' };
const SWITCHED_OFF: Gate = {
  asks: 'no',
  reason: 'Copilot CLI does not start it, since your disabledMcpServers names it.',
};

/** These are the events of Claude Code's settings that Copilot CLI has too, in either spelling. */
const SHARED_EVENTS = new RegExp(
  `^(${[
    'Session(Start|End)|UserPrompt(Submit|Submitted|Transformed)|PreToolUse|PreMcpToolCall|PostToolUse(Failure)?',
    'ErrorOccurred|(agent)?Stop|Subagent(Start|Stop)|PreCompact|PermissionRequest|Notification',
  ].join('|')})$`,
  'i',
);

const MARKETPLACE_FILES = ['.', '.plugin', '.github/plugin', '.claude-plugin'].map((at) => `${at}/marketplace.json`);

function ownFolder({ start: { cwd, env, home } }: Search): string {
  return path.resolve(cwd, env.COPILOT_HOME || path.join(home, '.copilot'));
}

/** A repository can add to the user's list of servers that are off, and cannot take a name from it. */
function serverGate(search: Search, gate: Gate): (server: Server) => Adjustment {
  return ({ id }) => {
    const file = path.join(ownFolder(search), 'settings.json');
    const saved = search.files.isFile(file) ? search.files.parse(file, asJsonWithComments).value : undefined;
    const at = ['disabledMcpServers'];
    const off = listAt(saved?.data, at) ?? [];
    if (off.includes(id)) return { gate: SWITCHED_OFF, isOff: true };
    const title = `Switch off every MCP server named ${id} in Copilot CLI, in all folders`;
    return { gate, offSwitch: { type: 'setKey', title, path: file, at, value: [...off, id] } };
  };
}

/** Each extension is a program in a folder of its own, and may import whatever lies beside it. */
function addExtensions(search: Search, place: Place, folder: string, gate: Gate): void {
  for (const file of search.walk(place, folder, { depth: 2 })) {
    const source = /^extension\.[cm]?js$/.test(path.basename(file)) && search.text(place, file);
    if (!source) continue;
    const name = path.basename(path.dirname(file));
    search.add(source, {
      kind: 'plugin',
      name,
      line: 1,
      what: 'Runs an extension',
      text: relativeName(file, search.root),
      definition: name,
      files: [file, path.dirname(file) + path.sep],
      timing: { ...AT_START, when: `${AT_START.when}, if extensions are on` },
      gate,
    });
  }
}

function addAgents(search: Search, place: Place, files: readonly string[], gate: Gate, forServers = gate): void {
  for (const agent of addAgentHooks(search, place, files, gate))
    addServers(search, agent, ['mcp-servers'], serverGate(search, forServers));
}

function addSkills(search: Search, place: Place, folder: string, allowedTools: Gate): void {
  for (const file of search.walk(place, folder))
    if (path.basename(file) === 'SKILL.md') addSkill(search, place, { path: file }, { allowedTools });
}

function readPlugin(search: Search, place: Place, source: Plugin, gate: Gate): void {
  const variables = { PLUGIN_ROOT: source.root, COPILOT_PLUGIN_ROOT: source.root };
  // A plugin of the open standard keeps what is Copilot's own in a folder of that name.
  const inBoth = (...names: string[]) => names.flatMap((name) => [name, `com.github.copilot/${name}`]);
  const usual = {
    hooks: inBoth('hooks.json', 'hooks/hooks.json'),
    mcpServers: ['.mcp.json', 'mcp.json', '.github/mcp.json'],
    lspServers: [...inBoth('lsp.json'), '.lsp.json', '.github/lsp.json'],
    commands: inBoth('commands'),
  };
  const gates = { hooks: gate, servers: serverGate(search, gate), lspServers: gate, skills: { allowedTools: gate } };
  const plugin = addPlugin(search, { ...place, variables }, { ...source, usual }, gates);
  for (const folder of plugin.paths('extensions', inBoth('extensions')))
    addExtensions(search, plugin.place, folder, gate);
  addAgents(search, plugin.place, plugin.files('agents', inBoth('agents')), gate);
}

function pluginFormat(gate: Gate): PluginFormat {
  return {
    manifests: PLUGIN_FORMAT.manifests,
    ownFolders: ['.plugin', '.github/plugin'],
    read: (search, place, plugin) => readPlugin(search, place, plugin, gate),
  };
}

/** Copilot CLI loads an enabled plugin straight from a marketplace that is a folder, with nothing to install. */
function addEnabledPlugins(search: Search, place: Place, settings: readonly Document[], gate: Gate): void {
  const switches = settings.flatMap(({ data }) => pairsAt(data, ['enabledPlugins']));
  const enabled = new Set(switches.flatMap(([id, isOn]) => (isOn ? id : [])));
  for (const document of settings)
    for (const [market, entry] of pairsAt(document.data, ['extraKnownMarketplaces'])) {
      const written = textAt(entry, ['source', 'source']) === 'directory' && textAt(entry, ['source', 'path']);
      if (!written) continue;
      const [root, named] = [
        expandPath(written, place.folder, search.start.home),
        { ...place, namedIn: document.path },
      ];
      for (const name of MARKETPLACE_FILES) {
        const catalogue = search.settings(named, path.join(root, name));
        const markets = [market, textAt(catalogue?.data, ['name'])];
        for (const plugin of catalogue ? pluginsListedIn(catalogue, root) : [])
          if (markets.some((each) => enabled.has(`${plugin.name}@${each}`)))
            addInstalledPlugin(search, named, plugin, pluginFormat(gate));
      }
    }
}

/** Copilot's own settings may name further folders of hooks, agents and skills. */
function addOwnSettings(search: Search, place: Place, document: Document, gate: Gate): void {
  addHooks(search, document, ['hooks'], gate);
  const named = { ...place, namedIn: document.path };
  const foldersAt = (key: string) =>
    textsOf(valueAt(document.data, [key])).map((name) => expandPath(name, place.folder, search.start.home));
  for (const folder of foldersAt('hookDirectories')) addHookFiles(search, named, search.walk(named, folder), gate);
  for (const folder of foldersAt('agentDirectories')) addAgents(search, named, search.walk(named, folder), gate);
  for (const folder of foldersAt('skillDirectories')) addSkills(search, named, folder, gate);
}

/** Copilot CLI takes its hooks and settings from the top of the repository, wherever it starts. */
function addRepositorySettings(search: Search, place: Place): void {
  addHookFiles(search, place, search.walk(place, '.github/hooks'), OVER_ACP);
  const read = (names: readonly string[]) => names.flatMap((name) => search.settings(place, name) ?? []);
  const [own, claude] = [read(COPILOT_SETTINGS), read(CLAUDE_SETTINGS)];
  for (const document of own) addOwnSettings(search, place, document, TRUST);
  for (const document of claude)
    addHooks(search, document, ['hooks'], ({ event }) => (SHARED_EVENTS.test(event) ? { gate: TRUST } : undefined));
  for (const document of [...own, ...claude]) addPluginSettings(search, document, TRUST);
  addEnabledPlugins(search, place, [...own, ...claude], TRUST);
}

const usersRow = (at: string, kind: Row['kind'], what: string, timing = AT_START): Row => ({
  at,
  kind,
  what,
  timing,
  gate: OWN,
});

/** Copilot CLI ignores these keys in a repository's settings. */
const USER_ROWS: Row[] = [
  usersRow('statusLine.command', 'settings-command', 'Runs a command', {
    stage: 'session',
    when: 'to draw the status line',
  }),
  usersRow('allowedUrls', 'allow-rule', 'Lets the model fetch these addresses without a question', EACH_CALL),
  usersRow('proxyUrl', 'endpoint', 'Sends its requests through this address'),
  { ...usersRow('defaultPermissionMode', 'mode', 'Asks fewer questions'), isItem: (mode) => mode !== 'manual' },
];

function addUsersPlugins(search: Search, place: Place, settings: readonly Document[]): void {
  const switches = new Map(settings.flatMap(({ data }) => pairsAt(data, ['enabledPlugins'])));
  for (const root of installedPlugins(search.files, ownFolder(search))) {
    const isOff = switches.get(`${path.basename(root)}@${path.basename(path.dirname(root))}`) === false;
    addInstalledPlugin(search, isOff ? onlyIf(place, IF_SWITCHED_ON) : place, { root }, pluginFormat(OWN));
  }
  addEnabledPlugins(search, place, settings, OWN);
}

export const copilotFinder: Finder = {
  inFolder(search, place) {
    const isTop = search.start.gitRoot === null || search.files.exists(path.join(place.folder, '.git'));
    if (isTop) addRepositorySettings(search, place);
    for (const name of ['.mcp.json', '.github/mcp.json'])
      addPortableServers(search, search.settings(place, name), serverGate(search, TRUST));
    const languages = search.settings(place, '.github/lsp.json');
    if (languages) addLspServers(search, languages, TRUST);
    addExtensions(search, place, '.github/extensions', TRUST);
    // An agent's servers start in a folder that is not trusted, though its hooks do not run there.
    for (const folder of ['.github', '.claude'])
      addAgents(search, place, search.walk(place, `${folder}/agents`), TRUST, HEADLESS);
    for (const folder of ['.github', '.agents', '.claude']) addSkills(search, place, `${folder}/skills`, TRUST);
    for (const file of search.walk(place, '.claude/commands', { depth: 1 }))
      if (file.endsWith('.md')) addSkill(search, place, { path: file }, { allowedTools: TRUST });
    addShippedPlugins(search, place, pluginFormat(OWN));
  },
  inHome(search, place) {
    const at = (name: string) => path.join(ownFolder(search), name);
    // Older versions kept the settings in config.json.
    const settings = ['config.json', 'settings.json'].flatMap((name) => search.settings(place, at(name)) ?? []);
    for (const document of settings) {
      addOwnSettings(search, place, document, OWN);
      addPluginSettings(search, document, OWN);
      addSettings(search, document, USER_ROWS);
    }
    addHookFiles(search, place, search.walk(place, at('hooks')), OWN);
    addPortableServers(search, search.settings(place, at('mcp-config.json')), serverGate(search, OWN));
    const languages = search.settings(place, at('lsp-config.json'));
    if (languages) addLspServers(search, languages, OWN);
    addExtensions(search, place, at('extensions'), OWN);
    addAgents(search, place, search.walk(place, at('agents')), OWN);
    for (const folder of [at('skills'), '.agents/skills']) addSkills(search, place, folder, OWN);
    addUsersPlugins(search, place, settings);
  },
};
