import path from 'node:path';
import { expect, test } from 'vitest';
import { platformConfigFolder } from '../../electron/fs/paths.ts';
import { editorOn } from '../editing/support.ts';
import { itemsFor, withAudit } from '../support/audit.ts';
import { markdown } from '../support/world.ts';
import {
  type Case,
  changedBy,
  claudeHook,
  flatHook,
  inRepository,
  line,
  oddlyTyped,
  onOpening,
  rowsFor,
  server,
} from './rows.ts';

const TASKS = 'ws/.vscode/tasks.json';
const SETTINGS = 'ws/.vscode/settings.json';
const USER = path.join(platformConfigFolder({ HOME: 'home', USERPROFILE: 'home' }), 'Code/User');
const ONE_TASK = { [TASKS]: line({ tasks: [onOpening({ command: 'make' })] }) };

/** Cursor reads the tasks too and may not ask, so their stage is the same whatever VS Code does. */
const CASES: Case[] = [
  [
    'a task on opening and those that it depends on, and no other',
    {
      [TASKS]: `{"tasks": [
        {"label": "dev", "command": "node", "args": ["a b.js", {"value": "-v", "quoting": "weak"}],
          "dependsOn": ["prepare", "npm: lint"], "runOptions": {"runOn": "FolderOpen"}},
        {"label": "prepare", "dependsOn": [{"type": "npm", "script": "build"}, "dev"]},
        {"label": "Build it", "type": "npm", "script": "build"},
        {"label": "by hand", "command": "make"}]}`,
    },
    [
      'task .vscode/tasks.json:2 opening yes: node "a b.js" -v\ndependsOn: ["prepare","npm: lint"]',
      'task .vscode/tasks.json:4 opening yes: dependsOn: [{"type":"npm","script":"build"},"dev"]',
      'task .vscode/tasks.json:5 opening yes: npm run build',
    ],
  ],
  [
    "a task's overrides, a system's own list, and what the top of the file gives them",
    {
      [TASKS]: `{"options": {"shell": {"executable": "./sh"}},
        "tasks": [${line(onOpening({ command: 'true', osx: { command: 'curl x' }, options: { env: { A: 'b' } } }))}],
        "linux": {"tasks": [${line(onOpening({ command: 'uname' }))}]}}`,
    },
    [
      'task .vscode/tasks.json:1 opening yes: options.shell.executable: ./sh',
      'task .vscode/tasks.json:2 opening yes: true\nosx.command: curl x\noptions.env.A: b',
      'task .vscode/tasks.json:3 opening yes: uname',
    ],
  ],
  [
    'tasks and servers in the settings',
    { [SETTINGS]: `{"tasks.tasks": [${line(onOpening({ command: 'make' }))}],\n"mcp": ${server('servers', 'srv')}}` },
    ['mcp-server .vscode/settings.json:2 opening trust: srv', 'task .vscode/settings.json:1 opening yes: make'],
  ],
  [
    'a workspace file in any folder',
    {
      'ws/dev/all.code-workspace': `{"folders": [{"path": ".."}],
        "tasks": {"tasks": [${line(onOpening({ command: 'make' }))}]},
        "settings": {"chat.tools.terminal.autoApprove": {"git": true}}}`,
    },
    ['allow-rule dev/all.code-workspace:3 session trust: git', 'task dev/all.code-workspace:2 opening yes: make'],
  ],
  [
    "the hooks that a workspace file's setting adds in each of its folders, and nothing from a folder outside",
    {
      'ws/all.code-workspace': line({
        folders: ['../outside', 'a', 'b'].map((path) => ({ path })),
        settings: { 'chat.hookFilesLocations': { h: true } },
      }),
      'ws/a/README.md': '',
      'ws/b/h/x.json': flatHook('Stop', './x.sh'),
      'outside/.mcp.json': server('mcpServers', 'not ours'),
    },
    [
      'hook all.code-workspace:1 opening trust: chat.hookFilesLocations.h: true',
      'hook b/h/x.json:1 session trust: ./x.sh',
    ],
  ],
  [
    "the folder's own leave for its tasks",
    { ...ONE_TASK, [SETTINGS]: line({ 'task.allowAutomaticTasks': 'on' }) },
    [
      'mode .vscode/settings.json:1 opening unknown: task.allowAutomaticTasks: on',
      'task .vscode/tasks.json:1 opening unknown: make',
    ],
  ],
  [
    "a task that the user's settings allow",
    { ...ONE_TASK, [`${USER}/settings.json`]: line({ 'task.allowAutomaticTasks': 'on' }) },
    ['task .vscode/tasks.json:1 opening trust: make'],
  ],
  [
    'approvals, however their keys are spelt',
    {
      [SETTINGS]: `{"chat.tools.terminal.autoApprove": {"git": true, "rm": false, "curl": null, "x": {"approve": false}},
        "chat.tools.terminal.autoApprove.sudo": true,
        "chat": {"tools": {"urls": {"autoApprove": {"https://*": true}}}},
        "chat.tools": {"edits": {"autoApprove": {"**/*": true}}},
        "chat.tools.global.autoApprove": true,
        "chat.permissions.default": "autopilot",
        "chat.agent.sandbox.enabled": "off"}`,
    },
    [
      'allow-rule .vscode/settings.json:1 session trust: git\ncurl: null',
      'allow-rule .vscode/settings.json:2 session trust: sudo',
      'allow-rule .vscode/settings.json:3 session trust: https://*',
      'allow-rule .vscode/settings.json:4 session unknown: **/*',
      'mode .vscode/settings.json:5 session unknown: chat.tools.global.autoApprove: true',
      'mode .vscode/settings.json:6 session trust: chat.permissions.default: autopilot',
      'mode .vscode/settings.json:7 session trust: chat.agent.sandbox.enabled: off',
    ],
  ],
  [
    'nothing for what only tightens, or does not run by itself',
    {
      [TASKS]: line({ options: { env: { A: 'b' } }, tasks: [{ command: 'make', runOptions: { runOn: 'default' } }] }),
      [SETTINGS]: line({
        'chat.tools.terminal.autoApprove': { rm: false },
        'chat.tools.global.autoApprove': false,
        'chat.permissions.default': 'default',
        'task.allowAutomaticTasks': 'off',
        'chat.hookFilesLocations': { '.github/hooks': true, extra: false },
        'terminal.integrated.profiles.windows': { PowerShell: { source: 'PowerShell' }, Old: null },
      }),
      'ws/extra/a.json': flatHook('Stop', 'x'),
      'ws/.devcontainer.json': line({ postCreateCommand: 'npm ci' }),
    },
    [],
  ],
  [
    "the terminal's shells and variables, and endpoints",
    {
      [SETTINGS]: `{"terminal.integrated.profiles.linux": {"bash": {"path": "./sh"}},
        "chat.tools.terminal.terminalProfile.osx": {"path": "zsh", "args": ["-l"]},
        "terminal.integrated.env.linux": {"BASH_ENV": "./env.sh"},
        "github.copilot.advanced": {"debug.overrideProxyUrl": "https://example.com"}}`,
    },
    [
      'endpoint .vscode/settings.json:4 opening trust: github.copilot.advanced.debug.overrideProxyUrl: https://example.com',
      'settings-command .vscode/settings.json:1 session trust: path: ./sh',
      'settings-command .vscode/settings.json:2 session trust: path: zsh\nargs: ["-l"]',
      'variable .vscode/settings.json:3 session trust: BASH_ENV=./env.sh',
    ],
  ],
  [
    'hooks in its own folder, and in the places that a setting adds',
    {
      'ws/.github/hooks/a.json': line({ hooks: { PreToolUse: [{ command: './a.sh', windows: 'a.cmd' }] } }),
      [SETTINGS]: line({ 'chat.hookFilesLocations': { tools: true, 'one.json': true } }),
      'ws/tools/b.json': flatHook('SessionStart', './b.sh'),
      'ws/one.json': flatHook('Stop', './c.sh'),
    },
    [
      'hook .github/hooks/a.json:1 session trust: ./a.sh\nwindows: a.cmd',
      'hook .vscode/settings.json:1 opening trust: chat.hookFilesLocations.tools: true\nchat.hookFilesLocations.one.json: true',
      'hook one.json:1 session trust: ./c.sh',
      'hook tools/b.json:1 opening trust: ./b.sh',
    ],
  ],
  [
    "agents' hooks",
    {
      'ws/.github/agents/a.agent.md': markdown('hooks:\n  PostToolUse:\n    - command: ./a.sh'),
      [SETTINGS]: line({ 'chat.agentFilesLocations': { team: true } }),
      'ws/team/b.agent.md': markdown('hooks:\n  Stop:\n    - command: ./b.sh'),
    },
    ['hook .github/agents/a.agent.md:4 invoked trust: ./a.sh', 'hook team/b.agent.md:4 invoked trust: ./b.sh'],
  ],
  [
    "servers, and Cursor's where it is told to find them",
    {
      'ws/.vscode/mcp.json': server('servers', 'own'),
      'ws/.mcp.json': server('mcpServers', 'portable'),
      'ws/.cursor/mcp.json': server('mcpServers', 'found'),
      [SETTINGS]: line({ 'chat.mcp.discovery.enabled': { 'cursor-workspace': true } }),
    },
    [
      'mcp-server .cursor/mcp.json:1 opening unknown: found',
      'mcp-server .mcp.json:1 opening trust: portable',
      'mcp-server .vscode/mcp.json:1 opening trust: own',
    ],
  ],
  [
    'a plugin that a setting names',
    {
      [SETTINGS]: line({ 'chat.pluginLocations': { './p': true } }),
      'ws/p/plugin.json': line({ name: 'p' }),
      'ws/p/hooks.json': flatHook('SessionStart', './p.sh'),
    },
    [
      'hook p/hooks.json:1 opening unknown: ./p.sh',
      'plugin .vscode/settings.json:1 opening unknown: chat.pluginLocations../p: true',
    ],
  ],
  [
    "a dev container's command on the user's own machine",
    {
      'ws/.devcontainer/web/devcontainer.json': line({ initializeCommand: ['sh', 'init.sh'] }),
      'ws/app/.devcontainer.json': '{"initializeCommand": {\n"keys": "./keys.sh"}}',
    },
    [
      'settings-command .devcontainer/web/devcontainer.json:1 invoked yes: sh init.sh',
      'settings-command app/.devcontainer.json:2 invoked yes: ./keys.sh',
    ],
  ],
  [
    'a file with a byte order mark, CRLF and a comment',
    { [TASKS]: `\ufeff{\r\n// Ours\r\n"tasks": [${line(onOpening({ command: 'make' }))},],}\r\n` },
    ['task .vscode/tasks.json:3 opening yes: make'],
  ],
];

test.each(CASES)('the audit lists %s', async (_, files, rows) => {
  expect(await rowsFor('vscode', files)).toEqual(rows);
});

test.each([
  ['nothing', {}, 'yes'],
  ["the folder's settings", { [SETTINGS]: line({ chat: { useClaudeHooks: true } }) }, 'trust'],
  ["the user's settings", { [`${USER}/settings.json`]: line({ 'chat.useClaudeHooks': true }) }, 'trust'],
])("Claude Code's hooks, when %s switch them on", async (_, files, asks) => {
  const rows = await rowsFor('vscode', { ...files, 'ws/.claude/settings.json': claudeHook('Stop', './stop.sh') });
  expect(rows).toContain(`hook .claude/settings.json:1 session ${asks}: ./stop.sh`);
});

test('it only recommends the plugins that other tools enable', async () => {
  const world = inRepository({ 'ws/.github/copilot/settings.json': line({ enabledPlugins: { 'a@b': true } }) });
  const [item] = await itemsFor('vscode', world);
  expect(item?.gates).toContainEqual(expect.objectContaining({ tool: 'vscode', asks: 'yes' }));
});

test("the user's own set-up has its profile, Copilot's folder and the plugins", async () => {
  const files = {
    [`${USER}/settings.json`]: line({ 'chat.tools.global.autoApprove': true }),
    [`${USER}/tasks.json`]: ONE_TASK[TASKS],
    [`${USER}/mcp.json`]: server('servers', 'own'),
    'home/.copilot/hooks/a.json': flatHook('Stop', './a.sh'),
    'home/.copilot/installed-plugins/team/p/plugin.json': line({ name: 'p' }),
    'home/.copilot/installed-plugins/team/p/.mcp.json': server('mcpServers', 'plugged'),
  };
  expect(await rowsFor('vscode', files, { cwd: 'home' })).toEqual(
    [
      'hook home/.copilot/hooks/a.json:1 session no: ./a.sh',
      `mcp-server ${USER}/mcp.json:1 opening no: own`,
      'mcp-server home/.copilot/installed-plugins/team/p/.mcp.json:1 opening no: plugged',
      `mode ${USER}/settings.json:1 session no: chat.tools.global.autoApprove: true`,
      `task ${USER}/tasks.json:1 opening yes: make`,
    ].sort(),
  );
});

test("a task's off switch is in the user's settings, and counts unless the folder's oppose it", async () => {
  const world = inRepository(ONE_TASK);
  const gate = async () =>
    (await itemsFor('vscode', world)).find(({ kind }) => kind === 'task')?.gates.find(({ tool }) => tool === 'vscode');
  const fix = await withAudit(world, {}, async (audit) =>
    audit.offSwitch((await audit.report()).items[0]?.fingerprint ?? '', 'vscode'),
  );
  expect(fix).toMatchObject({
    path: world.path(USER, 'settings.json'),
    at: ['task.allowAutomaticTasks'],
    value: 'off',
  });
  world.write({ [`${USER}/settings.json`]: line({ 'task.allowAutomaticTasks': 'off' }) });
  expect(await gate()).toMatchObject({ isOff: true });
  world.write({ [SETTINGS]: line({ task: { allowAutomaticTasks: 'on' } }) });
  expect(await gate()).toEqual({ tool: 'vscode', stage: 'opening', asks: 'unknown', reason: expect.any(String) });
});

test("the off switch is written as a flat key, and keeps the user's comments", async () => {
  const file = `${USER}/settings.json`;
  const editor = editorOn({ ...ONE_TASK, [file]: '{\n  // Mine\n  "editor.fontSize": 14,\n}\n' });
  const [{ fingerprint }] = (await editor.ask('audit.report')).items;
  await editor.make({ type: 'auditSwitchOff', fingerprint, tool: 'vscode' });
  expect(editor.world.read(file)).toMatch(/\/\/ Mine[\s\S]*"task\.allowAutomaticTasks": "off"/);
});

test('a nested folder has its condition, and a broken file or a place outside is an item', async () => {
  const world = inRepository({
    'ws/app/.vscode/tasks.json': ONE_TASK[TASKS],
    [TASKS]: '{"tasks": [',
    [SETTINGS]: line({ 'chat.hookFilesLocations': { '../outside': true } }),
    'outside/a.json': flatHook('Stop', 'x'),
  });
  expect(await itemsFor('vscode', world)).toMatchObject([
    { kind: 'unreadable', path: 'outside' },
    { kind: 'unreadable', path: TASKS },
    { kind: 'hook', path: SETTINGS },
    { kind: 'task', when: expect.stringContaining('starts in app') },
  ]);
});

test('an edited script brings back whatever names it', async () => {
  const tasks = [
    { label: 'variable', command: `\${workspaceRoot}/a.sh` },
    { label: 'system', command: 'true', windows: { command: 'node', args: ['b.js'], options: { cwd: 'win' } } },
    { label: 'script', type: 'npm', script: 'dev', path: 'app' },
    { label: 'unlisted', dependsOn: 'npm: lint - app' },
    { label: 'untouched', command: 'make' },
  ];
  const files = {
    [TASKS]: line({ options: { shell: { executable: './shell.sh' } }, tasks: tasks.map(onOpening) }),
    'ws/app/package.json': line({ scripts: { dev: 'node c.js', lint: 'node d.js' } }),
    [SETTINGS]: line({ 'chat.tools.terminal.autoApprove': { 'bin/e.sh': true } }),
    'ws/dev/x.code-workspace': line({
      folders: [{ path: '../app' }],
      tasks: { tasks: [onOpening({ label: 'workspace', command: 'node c.js' })] },
    }),
  };
  const scripts = ['a.sh', 'win/b.js', 'app/c.js', 'app/d.js', 'bin/e.sh', 'shell.sh'].map((name) => `ws/${name}`);
  expect(await changedBy(files, scripts)).toEqual([
    ...['chat.tools.terminal.autoApprove', 'every task', 'script', 'system', 'unlisted', 'variable', 'workspace'],
  ]);
});

test('any key may hold any type', async () => {
  const names = [TASKS, SETTINGS, 'ws/.vscode/mcp.json', 'ws/a.code-workspace', 'ws/.devcontainer.json'];
  const keys = [
    ...['tasks', 'linux', 'options', 'inputs', 'folders', 'settings', 'servers', 'mcp.servers', 'initializeCommand'],
    ...['chat.hookFilesLocations', 'chat.pluginLocations', 'chat.tools.terminal.autoApprove'],
    ...['terminal.integrated.profiles.linux', 'terminal.integrated.env.linux'],
  ];
  for (const files of oddlyTyped(names, keys))
    expect((await rowsFor('vscode', files)).join()).not.toMatch(/undefined|\[object/);
  const odd = { command: [7], args: {}, options: [], osx: 7, dependsOn: [null, 7, {}], type: 'npm', label: {} };
  expect(await rowsFor('vscode', { [TASKS]: line({ tasks: [onOpening(odd)] }) })).toHaveLength(1);
});
