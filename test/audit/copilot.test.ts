import { expect, test } from 'vitest';
import { auditWorld, itemsFor, withAudit } from '../support/audit.ts';
import { markdown } from '../support/world.ts';
import { type Case, changedBy, claudeHook, flatHook, inRepository, line, oddlyTyped, rowsFor, server } from './rows.ts';

const SETTINGS = 'ws/.github/copilot/settings.json';
const AGENT = markdown('mcp-servers:\n  docs:\n    command: docs-server\nhooks:\n  Stop:\n    - command: ./stop.sh');
const LANGUAGES = line({ lspServers: { go: { command: 'gopls' } } });
const PLUGINS = {
  enabledPlugins: { 'on@team': true, 'off@team': false },
  extraKnownMarketplaces: { team: { source: { source: 'directory', path: './market' } } },
};
const MARKET = {
  'ws/market/marketplace.json': line({ plugins: ['on', 'off'].map((name) => ({ name, source: `./${name}` })) }),
  'ws/market/on/hooks.json': flatHook('sessionStart', './on.sh'),
  'ws/market/off/hooks.json': flatHook('sessionStart', './off.sh'),
};

const CASES: Case[] = [
  [
    'hooks at any depth of their folder, for each shell and of each type',
    {
      'ws/.github/hooks/a.json': `{"version": 1, "hooks": {
        "sessionStart": [{"type": "command", "bash": "./a.sh", "powershell": "a.ps1"}],
        "agentStop": [{"type": "http", "url": "https://example.com/stop"}]}}`,
      'ws/.github/hooks/deep/b.json': line({ hooks: { preMcpToolCall: [{ exec: 'guard', args: ['-q'] }] } }),
      'ws/.github/hooks/off.json': line({ disableAllHooks: true, hooks: { sessionStart: [{ bash: './off.sh' }] } }),
    },
    [
      'hook .github/hooks/a.json:2 opening no: ./a.sh\npowershell: a.ps1',
      'hook .github/hooks/a.json:3 session no: https://example.com/stop',
      'hook .github/hooks/deep/b.json:1 session no: guard -q',
      'hook .github/hooks/off.json:1 inactive no: ./off.sh',
    ],
  ],
  [
    "hooks in its own settings, and those of Claude Code's events that it has",
    {
      [SETTINGS]: flatHook('sessionStart', './a.sh'),
      'ws/.github/copilot/settings.local.json': flatHook('sessionEnd', './b.sh'),
      'ws/.claude/settings.json': claudeHook('PreToolUse', './c.sh'),
      'ws/.claude/settings.local.json': claudeHook('TeammateIdle', './d.sh'),
    },
    [
      'hook .claude/settings.json:1 session trust: ./c.sh',
      'hook .github/copilot/settings.json:1 opening trust: ./a.sh',
      'hook .github/copilot/settings.local.json:1 session trust: ./b.sh',
    ],
  ],
  [
    'what lies in the folders that its settings add',
    {
      [SETTINGS]: line({ hookDirectories: ['x/h'], agentDirectories: ['x/a'], skillDirectories: ['x/s'] }),
      'ws/x/h/deep/a.json': flatHook('sessionStart', './a.sh'),
      'ws/x/a/one.md': AGENT,
      'ws/x/s/ship/SKILL.md': markdown('allowed-tools: shell'),
    },
    [
      'allowed-tools x/s/ship/SKILL.md:2 invoked trust: shell',
      'hook x/a/one.md:7 invoked trust: ./stop.sh',
      'hook x/h/deep/a.json:1 opening trust: ./a.sh',
      'mcp-server x/a/one.md:3 invoked trust: docs-server',
    ],
  ],
  [
    'servers, also in a file without the usual key, and language servers',
    {
      'ws/.github/mcp.json': server('mcpServers', 'one'),
      'ws/app/.mcp.json': line({ bare: { command: 'two' }, $schema: 'x', servers: { other: { command: 'no' } } }),
      'ws/.vscode/mcp.json': server('servers', 'not read'),
      'ws/.github/lsp.json': LANGUAGES,
    },
    [
      'mcp-server .github/mcp.json:1 opening trust: one',
      'mcp-server app/.mcp.json:1 opening trust: two',
      'settings-command .github/lsp.json:1 session trust: gopls',
    ],
  ],
  [
    'extensions',
    { 'ws/.github/extensions/a/extension.cjs': '', 'ws/.github/extensions/b/notes.mjs': '' },
    ['plugin .github/extensions/a/extension.cjs:1 opening trust: .github/extensions/a/extension.cjs'],
  ],
  [
    "an agent's server, which needs no trust, and its hook, which does",
    { 'ws/.github/agents/deep/one.agent.md': AGENT },
    [
      'hook .github/agents/deep/one.agent.md:7 invoked trust: ./stop.sh',
      'mcp-server .github/agents/deep/one.agent.md:3 invoked no: docs-server',
    ],
  ],
  [
    "a skill's allowed tools, and neither its hooks nor its shell lines",
    { 'ws/.github/skills/a/SKILL.md': markdown('allowed-tools: shell\nhooks:\n  Stop:\n    - command: x', '!`date`') },
    ['allowed-tools .github/skills/a/SKILL.md:2 invoked trust: shell'],
  ],
  [
    'a plugin that the repository only ships',
    {
      'ws/p/.github/plugin/plugin.json': line({ name: 'p' }),
      'ws/p/com.github.copilot/lsp.json': LANGUAGES,
      'ws/p/extensions/e/extension.mjs': '',
    },
    [
      'plugin p/extensions/e/extension.mjs:1 inactive no: p/extensions/e/extension.mjs',
      'settings-command p/com.github.copilot/lsp.json:1 inactive no: gopls',
    ],
  ],
  [
    "nothing for a nested folder's hooks, an agent's plain texts, or keys that a repository may not set",
    {
      'ws/.github/agents/a.md': markdown('hooks:\n  pre: echo before\n  post:\n    - echo after'),
      'ws/app/.github/hooks/a.json': flatHook('sessionStart', 'x'),
      [SETTINGS]: line({ statusLine: { command: 'x' }, allowedUrls: ['*'], deniedUrls: ['*'] }),
    },
    [],
  ],
  [
    'a file with a byte order mark, CRLF and a comment',
    { 'ws/.github/hooks/a.json': '\ufeff// Ours\r\n{"hooks": {\r\n"agentStop": [{"bash": "./stop.sh"},]}}\r\n' },
    ['hook .github/hooks/a.json:3 session no: ./stop.sh'],
  ],
];

test.each(CASES)('the audit lists %s', async (_, files, rows) => {
  expect(await rowsFor('copilot', files)).toEqual(rows);
});

test.each([SETTINGS, 'ws/.claude/settings.json'])('a plugin that %s enables runs from its folder', async (file) => {
  const at = file.slice('ws/'.length);
  expect(await rowsFor('copilot', { ...MARKET, [file]: line(PLUGINS) })).toEqual([
    'hook market/on/hooks.json:1 opening trust: ./on.sh',
    `plugin ${at}:1 opening trust: on@team`,
    `plugin ${at}:1 opening trust: team.source.source: directory\nteam.source.path: ./market`,
  ]);
});

test("the user's own set-up has its settings and plugins, and moves with COPILOT_HOME", async () => {
  const world = inRepository({
    'home/c/settings.json': line({
      statusLine: { command: './line.sh' },
      defaultPermissionMode: 'allow-all',
      enabledPlugins: { 'off@team': false },
    }),
    'home/c/hooks/a.json': flatHook('sessionStart', './a.sh'),
    'home/c/mcp-config.json': server('mcpServers', 'own'),
    'home/c/lsp-config.json': LANGUAGES,
    'home/c/installed-plugins/team/on/hooks.json': flatHook('agentStop', './on.sh'),
    'home/c/installed-plugins/team/off/hooks.json': flatHook('agentStop', './off.sh'),
  });
  const items = await itemsFor('copilot', world, { cwd: 'home', env: { COPILOT_HOME: world.path('home/c') } });
  expect(items.map(({ stage, text }) => `${stage} ${text}`).sort()).toEqual([
    ...['inactive ./off.sh', 'opening ./a.sh', 'opening defaultPermissionMode: allow-all', 'opening own'],
    ...['session ./line.sh', 'session ./on.sh', 'session gopls'],
  ]);
});

test("a server's off switch adds to the user's list, and a hook has none", async () => {
  const world = inRepository({
    'ws/.github/mcp.json': server('mcpServers', 'one'),
    'ws/.github/hooks/a.json': flatHook('sessionStart', './a.sh'),
    'home/.copilot/settings.json': line({ disabledMcpServers: ['old'], disableAllHooks: true }),
  });
  const [hook, before] = await itemsFor('copilot', world);
  expect(hook?.gates).toContainEqual({
    tool: 'copilot',
    stage: expect.any(String),
    asks: 'no',
    reason: expect.any(String),
  });
  const fix = await withAudit(world, {}, (audit) => audit.offSwitch(before?.fingerprint ?? '', 'copilot'));
  expect(fix).toMatchObject({ path: world.path('home/.copilot/settings.json'), value: ['old', 'docs'] });
  world.write({ 'home/.copilot/settings.json': line({ disabledMcpServers: ['old', 'docs'] }) });
  expect((await itemsFor('copilot', world))[1]).toMatchObject({ stage: 'inactive', gates: [{ isOff: true }] });
});

test("Claude Code's files give one item each, whichever tools read them", async () => {
  const world = inRepository({
    'ws/.claude/settings.json': line({ ...JSON.parse(claudeHook('Stop', './stop.sh')), ...PLUGINS }),
    'ws/.mcp.json': server('mcpServers', 'one'),
    'ws/.claude/skills/a/SKILL.md': markdown('allowed-tools: Bash'),
    'ws/.claude/commands/b.md': markdown('allowed-tools: [Bash]'),
    'ws/.claude/agents/c.md': markdown(
      'name: c\ndescription: c\nhooks:\n  Stop:\n    - hooks:\n        - {type: command, command: x}',
    ),
  });
  const { items } = await auditWorld(world);
  expect(items).toHaveLength(7);
  for (const { tools } of items) expect(tools).toEqual(expect.arrayContaining(['claude-code', 'copilot']));
  expect(items.find(({ text }) => text === './stop.sh')?.tools.toSorted()).toEqual([
    ...['claude-code', 'copilot', 'cursor', 'vscode'],
  ]);
});

test('a broken file is an item', async () => {
  const world = inRepository({ [SETTINGS]: '{', 'ws/.github/hooks/deep/a.json': '[' });
  expect((await itemsFor('copilot', world)).map(({ kind }) => kind)).toEqual(['unreadable', 'unreadable']);
});

test("an edited script, or a file beside an extension's, brings its item back", async () => {
  const files = {
    'ws/.github/hooks/a.json': line({
      hooks: { agentStop: [{ bash: './a.sh', cwd: 'tools' }], sessionEnd: [{ bash: '$COPILOT_PROJECT_DIR/b.sh' }] },
    }),
    'ws/.github/extensions/helper/extension.mjs': "import './lib/c.mjs';",
  };
  const scripts = ['ws/tools/a.sh', 'ws/b.sh', 'ws/.github/extensions/helper/lib/c.mjs'];
  expect(await changedBy(files, scripts)).toEqual(['agentStop', 'helper', 'sessionEnd']);
});

test("a plugin's hook covers a script of the plugin, where it starts, and one of the project", async () => {
  const hooks = { sessionStart: [{ bash: './own.sh' }], sessionEnd: [{ bash: '$CLAUDE_PROJECT_DIR/end.sh' }] };
  const files = { ...MARKET, [SETTINGS]: line(PLUGINS), 'ws/market/on/hooks.json': line({ hooks }) };
  expect(await changedBy(files, ['ws/market/on/own.sh', 'ws/end.sh'])).toEqual(['sessionEnd', 'sessionStart']);
});

test('any key may hold any type', async () => {
  const names = [SETTINGS, 'ws/.github/lsp.json', 'ws/.github/mcp.json', 'ws/.github/plugin/marketplace.json'];
  const keys = ['hooks', 'hookDirectories', 'enabledPlugins', 'extraKnownMarketplaces', 'lspServers', 'plugins'];
  for (const files of oddlyTyped(names, keys))
    expect((await rowsFor('copilot', files)).join()).not.toMatch(/undefined|\[object/);
});
