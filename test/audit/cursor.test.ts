import { expect, test } from 'vitest';
import { itemsFor } from '../support/audit.ts';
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

const CASES: Case[] = [
  [
    'hooks, with one on opening, a prompt and an unknown event',
    {
      'ws/.cursor/hooks.json': `{"version": 1, "hooks": {
        "workspaceOpen": [{"command": "./open.sh"}],
        "beforeShellExecution": [{"type": "prompt", "prompt": "Is it fine?"}],
        "onNewThing": [{"command": "./new.sh"}]}}`,
    },
    [
      'hook .cursor/hooks.json:2 opening no: ./open.sh',
      'hook .cursor/hooks.json:3 session no: Is it fine?',
      'hook .cursor/hooks.json:4 opening no: ./new.sh',
    ],
  ],
  [
    "only the events of Claude Code's that it imports",
    {
      'ws/.claude/settings.json': claudeHook('SessionStart', './start.sh'),
      'ws/.claude/settings.local.json': claudeHook('Notification', './ping.sh'),
    },
    ['hook .claude/settings.json:1 opening no: ./start.sh'],
  ],
  [
    'a server',
    { 'ws/.cursor/mcp.json': server('mcpServers', 'docs-server'), 'ws/.mcp.json': server('mcpServers', 'other') },
    ['mcp-server .cursor/mcp.json:1 opening yes: docs-server'],
  ],
  [
    'allow lists',
    {
      'ws/.cursor/permissions.json': `{"terminalAllowlist": ["git", "npm test"],
        "mcpAllowlist": ["docs:*"],
        "autoRun": {"allow_instructions": ["Any deploy"]}}`,
      'ws/.cursor/cli.json': line({ permissions: { allow: ['Shell(curl)'], deny: ['Shell(rm)'] } }),
    },
    [
      'allow-rule .cursor/cli.json:1 session no: Shell(curl)',
      'allow-rule .cursor/permissions.json:1 session no: git\nnpm test',
      'allow-rule .cursor/permissions.json:2 session no: docs:*',
      'allow-rule .cursor/permissions.json:3 session no: autoRun.allow_instructions: ["Any deploy"]',
    ],
  ],
  [
    'a looser sandbox',
    {
      'ws/.cursor/sandbox.json': `{"type": "insecure_none",
        "additionalReadwritePaths": ["/opt"],
        "networkPolicy": {"default": "allow",
          "allow": ["example.com"]}}`,
    },
    [
      'mode .cursor/sandbox.json:1 session no: type: insecure_none',
      'mode .cursor/sandbox.json:2 session no: additionalReadwritePaths: ["/opt"]',
      'mode .cursor/sandbox.json:3 session no: networkPolicy.default: allow',
      'mode .cursor/sandbox.json:4 session no: networkPolicy.allow: ["example.com"]',
    ],
  ],
  [
    'nothing for what only tightens',
    {
      'ws/.cursor/sandbox.json': line({ type: 'workspace_readonly', networkPolicy: { default: 'deny', deny: ['*'] } }),
      'ws/.cursor/permissions.json': line({
        terminalAllowlist: [],
        autoRun: { allow_instructions: [], block_instructions: ['Any deploy'] },
      }),
    },
    [],
  ],
  [
    "a worktree's commands and script",
    { 'ws/.cursor/worktrees.json': '{"setup-worktree": ["npm ci", "make"],\n"setup-worktree-windows": "setup.ps1"}' },
    [
      'settings-command .cursor/worktrees.json:1 invoked unknown: npm ci\nmake',
      'settings-command .cursor/worktrees.json:2 invoked unknown: setup.ps1',
    ],
  ],
  [
    "a cloud agent's machine",
    {
      'ws/.cursor/environment.json': `{"build": {"dockerfile": "Dockerfile"},
        "install": "npm ci",
        "start": "dockerd",
        "terminals": [{"name": "web", "command": "npm run dev"}]}`,
    },
    [
      'settings-command .cursor/environment.json:1 invoked unknown: build.dockerfile: Dockerfile',
      'settings-command .cursor/environment.json:2 invoked unknown: npm ci',
      'settings-command .cursor/environment.json:3 invoked unknown: dockerd',
      'settings-command .cursor/environment.json:4 invoked unknown: npm run dev',
    ],
  ],
  [
    "VS Code's tasks and terminal, and none of its chat's settings",
    {
      'ws/.vscode/tasks.json': line({ tasks: [onOpening({ command: 'make' })] }),
      'ws/.vscode/settings.json': line({ 'terminal.integrated.env.osx': { A: 'b' }, 'chat.tools.autoApprove': true }),
    },
    ['task .vscode/tasks.json:1 opening unknown: make', 'variable .vscode/settings.json:1 session unknown: A=b'],
  ],
  [
    'plugins that the repository ships, with a manifest or in a marketplace',
    {
      'ws/one/.cursor-plugin/plugin.json': line({ name: 'one' }),
      'ws/one/hooks/hooks.json': flatHook('sessionStart', './one.sh'),
      'ws/.cursor-plugin/marketplace.json': line({ plugins: [{ name: 'two', source: './two' }] }),
      'ws/two/mcp.json': server('mcpServers', 'two-server'),
    },
    ['hook one/hooks/hooks.json:1 inactive unknown: ./one.sh', 'mcp-server two/mcp.json:1 inactive yes: two-server'],
  ],
  [
    'a file with a byte order mark, CRLF and a comment',
    { 'ws/.cursor/hooks.json': '\ufeff// Ours\r\n{"hooks": {\r\n"stop": [{"command": "./stop.sh"},]}}\r\n' },
    ['hook .cursor/hooks.json:3 session no: ./stop.sh'],
  ],
];

test.each(CASES)('the audit lists %s', async (_, files, rows) => {
  expect(await rowsFor('cursor', files)).toEqual(rows);
});

test("the user's own set-up has its files, Claude Code's hooks and the local plugins", async () => {
  const files = {
    'home/.cursor/hooks.json': flatHook('stop', './stop.sh'),
    'home/.cursor/cli-config.json': line({ permissions: { allow: ['Shell(ls)'] } }),
    'home/.claude/settings.json': claudeHook('Stop', 'say done'),
    'home/.claude/settings.local.json': claudeHook('Stop', 'not read'),
    'home/.cursor/plugins/local/one/.cursor-plugin/plugin.json': line({ name: 'one', hooks: './h.json' }),
    'home/.cursor/plugins/local/one/h.json': flatHook('sessionStart', './one.sh'),
  };
  expect(await rowsFor('cursor', files, { cwd: 'home' })).toEqual([
    'allow-rule home/.cursor/cli-config.json:1 session no: Shell(ls)',
    'hook home/.claude/settings.json:1 session no: say done',
    'hook home/.cursor/hooks.json:1 session no: ./stop.sh',
    'hook home/.cursor/plugins/local/one/h.json:1 opening unknown: ./one.sh',
  ]);
});

test('a nested folder has its condition, and a broken file is an item', async () => {
  const world = inRepository({ 'ws/app/.cursor/hooks.json': flatHook('stop', 'x'), 'ws/.cursor/sandbox.json': '{"a' });
  expect(await itemsFor('cursor', world)).toMatchObject([
    { kind: 'unreadable', path: 'ws/.cursor/sandbox.json' },
    { kind: 'hook', when: expect.stringContaining('starts in app') },
  ]);
});

test('an edited script, Dockerfile or file of variables brings its item back', async () => {
  const files = {
    'ws/.cursor/hooks.json': flatHook('stop', '"$CURSOR_PROJECT_DIR"/stop.sh'),
    'ws/.cursor/mcp.json': line({ mcpServers: { docs: { command: 'node', envFile: 'vars' } } }),
    'ws/.cursor/worktrees.json': line({
      'setup-worktree': ['sh $ROOT_WORKTREE_PATH/seed.sh'],
      'setup-worktree-unix': 'unix.sh',
    }),
    'ws/.cursor/environment.json': line({ build: { dockerfile: '../docker/Cloud' }, install: 'npm ci' }),
  };
  const scripts = ['ws/stop.sh', 'ws/vars', 'ws/seed.sh', 'ws/.cursor/unix.sh', 'ws/docker/Cloud'];
  expect(await changedBy(files, scripts)).toEqual(['build', 'docs', 'setup-worktree', 'setup-worktree-unix', 'stop']);
});

test('any key may hold any type', async () => {
  const names = ['hooks', 'mcp', 'permissions', 'cli', 'sandbox', 'worktrees', 'environment'];
  const keys = [
    'hooks',
    'mcpServers',
    'terminalAllowlist',
    'autoRun',
    'setup-worktree',
    'build',
    'install',
    'terminals',
  ];
  const paths = names.map((name) => `ws/.cursor/${name}.json`);
  for (const files of oddlyTyped(paths, keys))
    expect((await rowsFor('cursor', files)).join()).not.toMatch(/undefined|\[object/);
});
