// These tests are of what the audit lists for Claude Code. test/agents/audit/claude-code.ts tries the real program.
import { execFileSync } from 'node:child_process';
import { dump } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { acceptAll, auditWorld, withAudit } from '../support/audit.ts';
import { scratchWorld } from '../support/scratch.ts';

const SETTINGS = 'ws/.claude/settings.json';
const LOCAL = 'ws/.claude/settings.local.json';
const USER = 'home/.claude/settings.json';

const json = (value) => ({ json: value });
const hooks = (command, event = 'SessionStart') => ({ [event]: [{ hooks: [{ type: 'command', command }] }] });
const servers = (command) => json({ mcpServers: { db: { command } } });
const front = (keys, body = '') => `---\n${dump(keys)}---\n${body}\n`;
const shelf = (source) => ({ team: { source } });
const catalogue = (...plugins) => json({ name: 'team', plugins });
const plugin = (root, command, manifest = {}) => ({
  [`${root}/.claude-plugin/plugin.json`]: json({ name: 'lint', ...manifest }),
  [`${root}/hooks/hooks.json`]: json({ hooks: hooks(command) }),
});

/** Each item comes with Claude Code's own gate, whichever other tools read it. */
async function itemsIn(world, options?) {
  return (await auditWorld(world, options)).items.flatMap((item) => {
    const gate = item.gates.find(({ tool }) => tool === 'claude-code');
    return gate ? { ...item, ...gate } : [];
  });
}
const itemsOf = (files, options?) => itemsIn(scratchWorld(files), options);
const textsOf = async (files, options?) => (await itemsOf(files, options)).map(({ text }) => text).sort();
const brief = ({ kind, line, text, stage, asks }) => [kind, line, text, stage, asks];
const status = { type: 'command', command: 'run' };

describe('settings', () => {
  const handler = (value) => ({ hooks: { Stop: [{ hooks: [value] }] } });
  test.for([
    [{ hooks: hooks('run') }, 'hook', 8, 'run', 'opening', 'no'],
    [{ hooks: hooks('run', 'PreSkillShellCommand') }, 'hook', 8, 'run', 'session', 'no'],
    [{ hooks: hooks('run', 'OnSomethingNew') }, 'hook', 8, 'run', 'opening', 'no'],
    [handler({ type: 'command', command: 'sh', args: ['a b'] }), 'hook', 8, 'sh "a b"', 'session', 'no'],
    [handler({ type: 'http', url: 'https://a.test/' }), 'hook', 8, 'https://a.test/', 'session', 'no'],
    [handler({ type: 'prompt', prompt: 'Done?' }), 'hook', 8, 'Done?', 'session', 'no'],
    [handler({ type: 'agent', prompt: 'Check.' }), 'hook', 8, 'Check.', 'session', 'no'],
    [handler({ type: 'mcp_tool', server: 'db', tool: 'drop' }), 'hook', 9, 'drop\nserver: db', 'session', 'no'],
    [
      { env: { ANTHROPIC_BASE_URL: 'https://a.test' } },
      'endpoint',
      3,
      'ANTHROPIC_BASE_URL=https://a.test',
      'opening',
      'no',
    ],
    [{ env: { BASH_ENV: 'a.sh' } }, 'variable', 3, 'BASH_ENV=a.sh', 'opening', 'no'],
    ...[
      'apiKeyHelper',
      'proxyAuthHelper',
      'awsAuthRefresh',
      'awsCredentialExport',
      'gcpAuthRefresh',
      'otelHeadersHelper',
    ].map((key) => [{ [key]: 'run' }, 'settings-command', 2, 'run', 'opening', 'no']),
    [{ statusLine: status }, 'settings-command', 4, 'run', 'opening', 'trust'],
    [{ subagentStatusLine: status }, 'settings-command', 4, 'run', 'session', 'trust'],
    [{ fileSuggestion: status }, 'settings-command', 4, 'run', 'session', 'trust'],
    [{ permissions: { allow: ['Bash', 'Edit'] } }, 'allow-rule', 3, 'Bash\nEdit', 'session', 'trust'],
    [
      { permissions: { additionalDirectories: ['~'] } },
      'mode',
      3,
      'permissions.additionalDirectories: ["~"]',
      'session',
      'trust',
    ],
    [
      { permissions: { defaultMode: 'acceptEdits' } },
      'mode',
      3,
      'permissions.defaultMode: acceptEdits',
      'session',
      'no',
    ],
    [
      { permissions: { defaultMode: 'bypassPermissions' } },
      'mode',
      3,
      'permissions.defaultMode: bypassPermissions',
      'session',
      'unknown',
    ],
    [
      { sandbox: { enabled: false, network: { allowedDomains: ['*'], deniedDomains: ['a.test'] } } },
      ...['mode', 3, 'sandbox.enabled: false\nsandbox.network.allowedDomains: ["*"]', 'session', 'trust'],
    ],
    [{ enableAllProjectMcpServers: true }, 'mode', 2, 'enableAllProjectMcpServers: true', 'opening', 'trust'],
    [{ enabledMcpjsonServers: ['db'] }, 'mode', 2, 'enabledMcpjsonServers: ["db"]', 'opening', 'trust'],
    [{ disableAllHooks: true }, 'mode', 2, 'disableAllHooks: true', 'opening', 'no'],
    [{ enabledPlugins: { 'a@team': true, 'b@team': false } }, 'plugin', 3, 'a@team', 'opening', 'no'],
    ...['extraKnownMarketplaces', 'additionalMarketplaces'].map((key) => [
      { [key]: shelf({ source: 'github', repo: 'a/b' }) },
      ...['plugin', 3, 'team.source.source: github\nteam.source.repo: a/b', 'opening', 'trust'],
    ]),
  ])('%j is an item', async ([settings, ...expected]) => {
    expect((await itemsOf({ [SETTINGS]: json(settings) })).map(brief)).toEqual([expected]);
  });

  test('what only tightens, is the default or is ignored in a project is no item', async () => {
    const settings = {
      permissions: { allow: [], deny: ['Bash'], ask: ['Edit'], defaultMode: 'auto' },
      sandbox: {
        enabled: true,
        allowUnsandboxedCommands: false,
        allowAppleEvents: true,
        filesystem: { denyRead: ['~'] },
      },
      enableAllProjectMcpServers: false,
      disableAllHooks: false,
      customHeadersHelper: 'run',
      processWrapper: 'run',
      mcpServers: { db: { command: 'run' } },
    };
    expect(
      await itemsOf({ [SETTINGS]: json(settings), [LOCAL]: json({ permissions: { defaultMode: 'plan' } }) }),
    ).toEqual([]);
  });

  test('a file with a byte order mark, CRLF and comments gives the same item', async () => {
    const text = '\ufeff{\r\n  // A remark.\r\n  "apiKeyHelper": "run",\r\n}\r\n';
    expect((await itemsOf({ [LOCAL]: text })).map(brief)).toEqual([['settings-command', 3, 'run', 'opening', 'no']]);
  });

  test('each file that does not parse is an item', async () => {
    const broken = [SETTINGS, 'ws/.mcp.json', 'ws/.claude/launch.json', 'ws/p/.claude-plugin/plugin.json'];
    const items = await itemsOf(Object.fromEntries(broken.map((name) => [name, '{"a": '])));
    expect(items.map(({ kind, path }) => [kind, path]).sort()).toEqual(
      broken.map((name) => ['unreadable', name]).sort(),
    );
  });

  test.for([[null], [7], ['text'], [[null, 7, ['a'], {}]], [{ a: null, source: [7], plugins: 7 }]])(
    'any key may hold %j',
    async ([value]) => {
      const keys = `hooks env permissions sandbox statusLine agent enabledPlugins extraKnownMarketplaces mcpServers lspServers
        monitors commands skills modules settings plugins tasks configurations name projects experimental allowed-tools`;
      const data = Object.fromEntries(keys.split(/\s+/).map((key) => [key, value]));
      const names = `.claude/settings.json .mcp.json .claude/launch.json .claude/scheduled_tasks.json .claude.json
        .claude-plugin/plugin.json .claude-plugin/marketplace.json .claude/plugins/installed_plugins.json hooks/hooks.json`;
      const files = ['ws', 'home'].flatMap((top) => [
        ...names.split(/\s+/).map((name) => [`${top}/${name}`, json(data)]),
        [`${top}/.claude/agents/a.md`, front(data)],
        [`${top}/.claude/commands/a.md`, front(data, '!`last`')],
      ]);
      const world = scratchWorld(Object.fromEntries(files));
      for (const cwd of ['ws', 'home'])
        expect((await itemsIn(world, { cwd })).map(({ text }) => text)).toContain('last');
    },
  );
});

describe('servers', () => {
  test("a server's helper is covered, and its gate says whether the settings approve it", async () => {
    const mcpServers = {
      db: { command: 'run' },
      api: { type: 'http', url: 'https://a.test', headersHelper: './h.sh' },
    };
    const files = {
      'ws/.mcp.json': json({ mcpServers }),
      'ws/h.sh': '',
      [SETTINGS]: json({ enabledMcpjsonServers: ['db'] }),
    };
    expect((await itemsOf(files)).filter(({ kind }) => kind === 'mcp-server')).toMatchObject([
      { line: 3, text: 'run', stage: 'opening', asks: 'no', reason: expect.stringContaining('settings approve') },
      {
        text: 'https://a.test\nheadersHelper: ./h.sh',
        scripts: ['h.sh'],
        reason: expect.stringContaining('each server'),
      },
    ]);
  });

  test("a folder above the repository counts for it, unless it holds the user's home", async () => {
    const files = { '.mcp.json': servers('top'), 'ws/.mcp.json': servers('above'), 'ws/repo/.git/HEAD': '' };
    expect(await textsOf(files, { cwd: 'ws/repo' })).toEqual(['above']);
    expect(await textsOf(files, { cwd: 'home' })).toEqual(['top']);
  });
});

describe('the rest of .claude', () => {
  const [skill, agent] = ['ws/.claude/skills/a/SKILL.md', 'ws/.claude/agents/deep/a.md'];
  test.for([
    [skill, front({ hooks: hooks('run') }), 'hook', 6, 'run', 'invoked', 'no'],
    [skill, front({ 'allowed-tools': 'Bash' }), 'allowed-tools', 2, 'Bash', 'invoked', 'no'],
    [skill, 'Text!`no` and\n!`run`', 'shell-line', 2, 'run', 'invoked', 'no'],
    [
      skill,
      `\ufeff${front({ name: 'a' }, '```!\none\ntwo\n```').replaceAll('\n', '\r\n')}`,
      'shell-line',
      4,
      'one\ntwo',
      'invoked',
      'no',
    ],
    ['ws/.claude/commands/git/push.md', '```sh\n!`run`\n```', 'shell-line', 2, 'run', 'invoked', 'no'],
    [agent, front({ hooks: { pre: 'no', ...hooks('run') } }), 'hook', 7, 'run', 'invoked', 'trust'],
    [agent, front({ mcpServers: ['named', { db: { command: 'run' } }] }), 'mcp-server', 4, 'run', 'invoked', 'trust'],
    [agent, front({ permissionMode: 'acceptEdits' }), 'mode', 2, 'permissionMode: acceptEdits', 'invoked', 'no'],
    ['ws/.claude/workflows/a.js', 'agent()', 'custom-tool', 1, '.claude/workflows/a.js', 'invoked', 'unknown'],
    [
      'ws/.claude/scheduled_tasks.json',
      json({ tasks: [{ cron: '0 * * * *', prompt: 'Go' }] }),
      'task',
      3,
      'Go\ncron: 0 * * * *',
      'session',
      'trust',
    ],
    [
      'ws/.claude/launch.json',
      json({ configurations: [{ runtimeExecutable: 'npm', runtimeArgs: ['start'] }] }),
      'task',
      3,
      'npm start',
      'invoked',
      'unknown',
    ],
  ])('%s has the item of case %#', async ([name, content, ...expected]) => {
    expect((await itemsOf({ [name]: content })).map(brief)).toEqual([expected]);
  });

  test("the session's own agent acts from the start", async () => {
    const files = { [agent]: front({ name: 'main', hooks: hooks('run'), initialPrompt: '/go' }) };
    expect(await itemsOf(files)).toMatchObject([{ stage: 'invoked' }]);
    expect(await itemsOf({ ...files, [SETTINGS]: json({ agent: 'main' }) })).toMatchObject([
      { text: 'run', stage: 'opening' },
      { text: 'initialPrompt: /go', stage: 'opening', asks: 'no' },
    ]);
  });

  test("a nested folder's settings need a start there, and its skills only a read", async () => {
    const files = {
      'ws/api/.claude/settings.json': json({ apiKeyHelper: 'run' }),
      'ws/api/.claude/skills/a/SKILL.md': '!`run`',
    };
    const [helper, line] = await itemsOf(files);
    expect(helper.when).toMatch(/if the tool starts in api$/);
    expect(line.when).toMatch(/if the tool starts in api or reads a file there,/);
  });

  test('a text made to slow the search for shell lines is read', async () => {
    expect(await textsOf({ [skill]: `!\`run\` \`\`\`!${' '.repeat(200_000)}!\`${' !'.repeat(200_000)}` })).toEqual([
      'run',
    ]);
  });
});

describe('plugins', () => {
  const root = 'ws/.claude/skills/lint';
  const manifest = (keys) => ({ '.claude-plugin/plugin.json': json({ name: 'lint', ...keys }) });
  const watch = { name: 'watch', command: 'run' };
  test.for([
    [{ 'hooks/hooks.json': json({ hooks: hooks('run') }) }, 'hook', 'run', 'opening'],
    [{ ...manifest({ hooks: ['./a.json'] }), 'a.json': json({ hooks: hooks('run') }) }, 'hook', 'run', 'opening'],
    [manifest({ hooks: [hooks('run')] }), 'hook', 'run', 'opening'],
    [{ 'hooks/hooks.json': json({ modules: ['./a.ts'] }) }, 'plugin', './a.ts', 'opening'],
    [{ '.mcp.json': json({ db: { command: 'run' } }) }, 'mcp-server', 'run', 'opening'],
    [manifest({ mcpServers: { db: { command: 'run' } } }), 'mcp-server', 'run', 'opening'],
    [manifest({ mcpServers: 'https://a.test/a.mcpb' }), 'mcp-server', 'https://a.test/a.mcpb', 'opening'],
    [{ '.lsp.json': json({ go: { command: 'run', args: ['-x'] } }) }, 'settings-command', 'run -x', 'session'],
    [{ 'monitors/monitors.json': json([watch]) }, 'settings-command', 'run', 'opening'],
    [
      manifest({ experimental: { monitors: [{ ...watch, when: 'on-skill-invoke:a' }] } }),
      'settings-command',
      'run',
      'invoked',
    ],
    [{ 'settings.json': json({ subagentStatusLine: status }) }, 'settings-command', 'run', 'session'],
    [
      { 'settings.json': json({ agent: 'a' }), 'agents/a.md': front({ initialPrompt: '/go' }) },
      'task',
      'initialPrompt: /go',
      'opening',
    ],
    [{ 'bin/git': '' }, 'plugin', 'bin/git', 'session'],
    [{ 'workflows/a.js': '' }, 'custom-tool', '.claude/skills/lint/workflows/a.js', 'invoked'],
    [{ 'skills/a/SKILL.md': '!`run`', 'agents/a.md': front({ hooks: hooks('no') }) }, 'shell-line', 'run', 'invoked'],
    [{ ...manifest({ commands: './more' }), 'more/a.md': '!`run`' }, 'shell-line', 'run', 'invoked'],
    [manifest({ commands: { a: { content: 'Now !`run`' } } }), 'shell-line', 'run', 'invoked'],
    [manifest({ commands: { a: { content: 'Go.', allowedTools: ['Bash'] } } }), 'allowed-tools', 'Bash', 'invoked'],
  ])('a plugin among the skills has the item of case %#', async ([contents, kind, text, stage]) => {
    const files = Object.entries({ ...manifest({}), ...contents }).map(([name, value]) => [`${root}/${name}`, value]);
    const contained = (await itemsOf(Object.fromEntries(files))).filter(({ name }) => name !== 'lint@skills-dir');
    expect(contained).toMatchObject([{ kind, text, stage, asks: 'trust' }]);
  });

  test('only the plugins that the settings switch on are active', async () => {
    const items = await itemsOf({
      [SETTINGS]: json({
        extraKnownMarketplaces: shelf({ source: 'directory', path: '.' }),
        enabledPlugins: { 'on@team': true, 'made@team': true },
      }),
      'ws/.claude-plugin/marketplace.json': catalogue(
        { name: 'on', source: './on' },
        { name: 'other', source: './other' },
        { name: 'made', source: { source: 'command', command: 'make' } },
        { name: 'far', source: { source: 'github', repo: 'a/b' }, hooks: hooks('far') },
      ),
      ...plugin('ws/on', 'on'),
      ...plugin('ws/other', 'other'),
      ...plugin('ws/examples/shipped', 'shipped'),
    });
    expect(
      Object.fromEntries(items.filter(({ path }) => path !== SETTINGS).map(({ text, stage }) => [text, stage])),
    ).toEqual({
      on: 'opening',
      'source.source: command\nsource.command: make': 'opening',
      other: 'inactive',
      far: 'inactive',
      shipped: 'inactive',
    });
  });

  test('a marketplace or a plugin outside the repository is named, and not opened', async () => {
    const items = await itemsOf({
      [SETTINGS]: json({ extraKnownMarketplaces: shelf({ source: 'directory', path: '../far' }) }),
      'ws/.claude-plugin/marketplace.json': catalogue({ name: 'a', source: './../far' }),
      'far/.claude-plugin/marketplace.json': catalogue({ name: 'a', source: './' }),
      'far/hooks/hooks.json': json({ hooks: hooks('secret') }),
    });
    expect(items.filter(({ kind }) => kind !== 'plugin').map(({ kind, path }) => [kind, path])).toEqual([
      ['unreadable', 'far/.claude-plugin/marketplace.json'],
      ['unreadable', 'far/hooks/hooks.json'],
    ]);
  });

  test("a change to a plugin's script, module or program brings back that item alone", async () => {
    const world = scratchWorld({
      ...plugin(root, 'sh ${CLAUDE_PLUGIN_ROOT}/a.sh', { hooks: './mod/hooks.json' }),
      [`${root}/mod/hooks.json`]: json({ modules: ['./a.ts'] }),
      [`${root}/mod/a.ts`]: "import './b.ts';",
      ...Object.fromEntries(['a.sh', 'mod/b.ts', 'bin/a'].map((name) => [`${root}/${name}`, ''])),
    });
    for (const [file, name] of Object.entries({ 'a.sh': 'SessionStart', 'mod/b.ts': 'modules', 'bin/a': 'bin' })) {
      await acceptAll(world);
      world.write({ [`${root}/${file}`]: 'changed' });
      expect((await itemsIn(world)).filter(({ state }) => state !== 'accepted')).toMatchObject([
        { name, state: 'changed' },
      ]);
    }
  });
});

describe('off switches', () => {
  const files = { [SETTINGS]: json({ hooks: hooks('hook') }), 'ws/.mcp.json': servers('server') };
  const OFF = json({ disableAllHooks: true, disabledMcpjsonServers: ['db'] });
  const switchesOf = (items) =>
    items
      .filter(({ kind }) => ['hook', 'mcp-server'].includes(kind))
      .map(({ isOff, offSwitch }) => (isOff ? 'off' : Boolean(offSwitch)));

  test("a server's switch keeps what the list holds", async () => {
    const world = scratchWorld({ 'ws/.mcp.json': servers('run'), [LOCAL]: json({ disabledMcpjsonServers: ['old'] }) });
    const [{ fingerprint }] = await itemsIn(world);
    expect(await withAudit(world, {}, (audit) => audit.offSwitch(fingerprint, 'claude-code'))).toMatchObject({
      path: world.path(LOCAL),
      at: ['disabledMcpjsonServers'],
      value: ['old', 'db'],
    });
  });

  test.for([
    ['the local file', { [LOCAL]: OFF }, ['off', 'off']],
    ["the user's file", { [USER]: OFF }, ['off', 'off']],
    [
      "the user's file, which the project undoes",
      { [USER]: OFF, [SETTINGS]: json({ hooks: hooks('hook'), disableAllHooks: false }) },
      [true, 'off'],
    ],
    ['the shared file', { [SETTINGS]: json({ hooks: hooks('hook'), ...OFF.json }) }, [true, true]],
    ['a local file that Claude Code skips', { [LOCAL]: json({ ...OFF.json, model: 7 }) }, [false, false]],
    ['a local file that is a link', { [LOCAL]: { link: '../off.json' }, 'ws/off.json': OFF }, [false, false]],
  ])('with the switches in %s', async ([, more, expected]) => {
    expect(switchesOf(await itemsOf({ ...files, ...more }))).toEqual(expected);
  });

  test('a local file that the repository has committed is no switch', async () => {
    const world = scratchWorld({ ...files, [LOCAL]: OFF });
    for (const args of [['init'], ['add', '.']])
      execFileSync('git', args, { cwd: world.ws, env: world.env, stdio: 'pipe' });
    expect(switchesOf(await itemsIn(world))).toEqual([false, false]);
  });
});

test("the user's own set-up has its settings, servers, skills and plugins, wherever a variable moves it", async () => {
  const world = scratchWorld();
  const record = (name, more = {}) => [{ scope: 'user', installPath: world.path(`home/own/cache/${name}`), ...more }];
  const names = ['on', 'off', 'idle', 'project'];
  world.write({
    'home/own/settings.json': json({ processWrapper: 'wrap', enabledPlugins: { 'on@a': true, 'off@a': false } }),
    'home/own/.claude.json': json({ ...servers('server').json, projects: { '/a': servers('there').json } }),
    'home/own/skills/a/SKILL.md': '!`skill`',
    'home/own/plugins/installed_plugins.json': json({
      plugins: Object.fromEntries(
        names.map((name) => [
          `${name}@a`,
          record(name, name === 'project' ? { scope: 'project', projectPath: '/a' } : {}),
        ]),
      ),
    }),
    ...Object.assign({}, ...[...names, 'stale'].map((name) => plugin(`home/own/cache/${name}`, name))),
    ...plugin('home/own/plugins/synced/a', 'synced'),
    'ws/.mcp.json': servers('workspace'),
  });
  const items = await itemsIn(world, { cwd: 'home', env: { CLAUDE_CONFIG_DIR: world.path('home/own') } });
  const textsAt = (stage) => items.flatMap((item) => (item.stage === stage ? item.text : [])).sort();
  expect(['opening', 'session', 'invoked', 'inactive'].map(textsAt)).toEqual([
    ['on', 'on@a', 'project', 'server', 'synced', 'there'],
    ['wrap'],
    ['skill'],
    ['idle', 'off'],
  ]);
  expect(items.filter(({ when }) => when.endsWith('starts in /a')).map(({ text }) => text)).toEqual([
    'project',
    'there',
  ]);
});
