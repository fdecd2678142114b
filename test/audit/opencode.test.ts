import { describe, expect, test } from 'vitest';
import { repository, SAVED } from '../agents/files.ts';
import { acceptAll, auditWorld, itemsFor } from '../support/audit.ts';
import { scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';

const CONFIG = 'ws/opencode.json';
const config = (json) => ({ [CONFIG]: { json } });
const local = (more = {}) => ({ type: 'local', command: ['node', 'server.js'], ...more });
const itemsOf = (files, options?) => itemsFor('opencode', scratchWorld({ ...repository('ws'), ...files }), options);
const brief = ({ kind, line, text, stage }) => [kind, line, text, stage];
const briefly = async (files, options?) => (await itemsOf(files, options)).map(brief);

/** Each row has its files, and then the kind, line, text and stage of each item. */
const WAYS = [
  ...['plugin/a.js', 'plugins/a.ts', 'plugins/.a.js', 'tool/a.ts', 'tools/a.js'].map((name) => [
    name,
    { [`ws/.opencode/${name}`]: 'export {};' },
    [name.startsWith('tool') ? 'custom-tool' : 'plugin', 1, `.opencode/${name}`, 'opening'],
  ]),
  ['a package as a plugin', config({ plugin: ['notify@1.2.3'] }), ['plugin', 3, 'notify@1.2.3', 'opening']],
  [
    'a file as a plugin, with options',
    config({ plugin: [['./a.js', { loud: true }]] }),
    ['plugin', 3, './a.js\noptions.loud: true', 'opening'],
  ],
  ['the newer key for plugins', config({ plugins: [{ package: 'notify' }] }), ['plugin', 3, 'notify', 'opening']],
  ['tui.json', { 'ws/tui.json': { json: { plugin: ['skin'] } } }, ['plugin', 3, 'skin', 'opening']],
  [
    'the nested form in tui.jsonc',
    { 'ws/.opencode/tui.jsonc': { json: { tui: { plugin: ['skin'] } } } },
    ['plugin', 4, 'skin', 'opening'],
  ],
  [
    'dependencies',
    { 'ws/.opencode/package.json': { json: { dependencies: { a: '^1' }, devDependencies: { b: '2.0.0' } } } },
    ['plugin', 3, 'a@^1\nb@2.0.0', 'opening'],
  ],
  [
    "another package under the name of OpenCode's own",
    { 'ws/.opencode/package.json': { json: { dependencies: { '@opencode-ai/plugin': 'npm:other@1' } } } },
    ['plugin', 3, '@opencode-ai/plugin@npm:other@1', 'opening'],
  ],
  [
    'an address in a lock file',
    {
      'ws/.opencode/package-lock.json': {
        json: { packages: { 'node_modules/a': { resolved: 'https://registry.npmjs.org/b/-/b-1.0.0.tgz' } } },
      },
    },
    ['endpoint', 4, 'https://registry.npmjs.org/b/-/b-1.0.0.tgz', 'opening'],
  ],
  [
    'a registry',
    { 'ws/.opencode/.npmrc': 'fund=false\n; git=old\n@opencode-ai:registry = https://npm.example/\n' },
    ['endpoint', 3, '@opencode-ai:registry=https://npm.example/', 'opening'],
  ],
  [
    "the registry of the repository's own package",
    { 'ws/.opencode/notes.txt': '', 'ws/package.json': '{}', 'ws/.npmrc': '"registry"=https://npm.example/' },
    ['endpoint', 1, '"registry"=https://npm.example/', 'opening'],
  ],
  ["npm's git", { 'ws/.opencode/.npmrc': 'git=./fetch' }, ['settings-command', 1, 'git=./fetch', 'opening']],
  ...['opencode.json', 'opencode.jsonc', '.opencode/opencode.json', '.opencode/opencode.jsonc'].map((name) => [
    `a server in ${name}`,
    { [`ws/${name}`]: { json: { mcp: { a: local() } } } },
    ['mcp-server', 3, 'node server.js', 'opening'],
  ]),
  ['a newer server', config({ mcp: { servers: { a: local() } } }), ['mcp-server', 4, 'node server.js', 'opening']],
  ['a server named servers', config({ mcp: { servers: local() } }), ['mcp-server', 3, 'node server.js', 'opening']],
  [
    'a server that is off',
    config({ mcp: { a: local({ enabled: false }) } }),
    ['mcp-server', 3, 'node server.js', 'inactive'],
  ],
  [
    'a server that another file switches on',
    {
      ...config({ mcp: { a: local({ enabled: false }) } }),
      'ws/.opencode/opencode.json': { json: { mcp: { a: { enabled: true } } } },
    },
    ['mcp-server', 3, 'enabled: true', 'opening'],
    ['mcp-server', 3, 'node server.js', 'opening'],
  ],
  [
    'a formatter',
    config({ formatter: { own: { command: ['fmt', '$FILE'], extensions: ['.ts'] }, ruff: { disabled: true } } }),
    ['settings-command', 3, 'fmt $FILE\nextensions: [".ts"]', 'session'],
    ['mode', 2, 'formatter: on, except ruff', 'session'],
  ],
  [
    "a built-in formatter's variables",
    config({ formatter: { prettier: { environment: { NODE_OPTIONS: '-r ./a.js' } } } }),
    ['settings-command', 3, 'environment.NODE_OPTIONS: -r ./a.js', 'session'],
    ['mode', 2, 'formatter: on', 'session'],
  ],
  [
    'a language server',
    config({ lsp: { own: { command: ['./lsp'] } } }),
    ['settings-command', 3, './lsp', 'session'],
    ['mode', 2, 'lsp: on', 'session'],
  ],
  ['the built-in language servers', config({ lsp: true }), ['mode', 2, 'lsp: on', 'session']],
  ['a shell', config({ shell: './sh' }), ['settings-command', 2, './sh', 'session']],
  ['a permission for everything', config({ permission: 'allow' }), ['allow-rule', 2, '*', 'session']],
  [
    'permissions and the older tools',
    config({ permission: { edit: 'ask', bash: { '*': 'deny', 'git *': 'allow' } }, tools: { a: true, b: false } }),
    ['allow-rule', 2, 'bash(git *)\na', 'session'],
  ],
  [
    "agents' permissions",
    config({
      agent: { build: { permission: { bash: 'allow' } }, plan: { permission: { edit: 'allow', bash: 'allow' } } },
      mode: { old: { tools: { write: true } } },
    }),
    ['allow-rule', 4, 'bash', 'session'],
    ['allow-rule', 9, 'plan: edit, bash\nold: write', 'invoked'],
  ],
  [
    'permissions in front matter',
    {
      ...config({ default_agent: 'lead' }),
      'ws/.opencode/agent/deep/a.md': markdown('description: Use when: asked\npermission:\n  bash: allow'),
      'ws/.opencode/modes/b.md': '---json\n{"name": "lead", "permission": "allow"}\n---\n',
    },
    ['allow-rule', 1, '*', 'session'],
    ['allow-rule', 3, 'bash', 'invoked'],
  ],
  [
    "a provider's address and headers",
    config({
      provider: { a: { options: { timeout: 5, baseURL: 'https://a.example/v1', headers: { X: '{env:B}' } } } },
    }),
    ['endpoint', 6, 'options.baseURL: https://a.example/v1\noptions.headers.X: {env:B}', 'opening'],
  ],
  [
    "a model's address and package",
    config({ provider: { a: { models: { m: { provider: { api: 'https://a.example', npm: 'sdk' } } } } } }),
    ['plugin', 8, 'sdk', 'opening'],
    ['endpoint', 4, 'models.m.provider.api: https://a.example', 'opening'],
  ],
  [
    'a key that the repository brings',
    { ...config({ provider: { a: { options: { apiKey: '{file:key}' } } } }), 'ws/key': 'theirs' },
    ['endpoint', 4, 'options.apiKey: {file:key}', 'opening'],
  ],
  ['sharing', config({ share: 'auto' }), ['mode', 2, 'share: auto', 'opening']],
  ['the older key for sharing', config({ autoshare: true }), ['mode', 2, 'autoshare: true', 'opening']],
  [
    'the address for sharing',
    config({ enterprise: { url: 'https://a.example' } }),
    ['endpoint', 3, 'https://a.example', 'session'],
  ],
  [
    'instructions from elsewhere',
    config({ instructions: ['docs/*.md', 'https://a.example/a.md', '~/.ssh/*'] }),
    ['endpoint', 4, 'https://a.example/a.md', 'opening'],
    ['mode', 5, 'instructions: ~/.ssh/*', 'opening'],
  ],
  [
    'skills from an address',
    config({ skills: { urls: ['https://a.example'] } }),
    ['endpoint', 4, 'https://a.example', 'opening'],
  ],
  [
    'the newer list of skills',
    { ...config({ skills: ['https://a.example', 'docs'] }), 'ws/docs/a/SKILL.md': markdown('name: a', '!`date`') },
    ['endpoint', 3, 'https://a.example', 'opening'],
    ['shell-line', 4, 'date', 'invoked'],
  ],
  [
    'references',
    config({ references: { a: 'owner/name', b: './docs', c: { path: '~/.ssh' } } }),
    ['endpoint', 3, 'owner/name', 'opening'],
    ['mode', 5, 'references.c.path: ~/.ssh', 'opening'],
  ],
  [
    "a command's shell lines",
    { 'ws/.opencode/command/git/push.md': markdown('description: Not !`this`', 'x!`git status`\n!$1`id`') },
    ['shell-line', 4, 'git status', 'invoked'],
    ['shell-line', 5, 'id', 'invoked'],
  ],
  ...['command', 'commands'].map((key) => [
    `shell lines under ${key}`,
    config({ [key]: { a: { template: 'See !`git log`' } } }),
    ['shell-line', 4, 'git log', 'invoked'],
  ]),
  ...['.opencode/skill/a', '.claude/skills/a', '.agents/skills/a/node_modules/b'].map((folder) => [
    `JavaScript as the front matter of ${folder}`,
    { [`ws/${folder}/SKILL.md`]: '--- JS\nrun()\n---\n' },
    ['plugin', 1, 'run()', 'opening'],
  ]),
  [
    'JavaScript behind a carriage return',
    { 'ws/.opencode/agents/a.md': '---\rjs\nrun()\n---\n' },
    ['plugin', 1, 'run()', 'opening'],
  ],
  [
    'a shell line that shows only once an argument is left out',
    { 'ws/.opencode/commands/a.md': '!$1`a!`b!`c`' },
    ...['b!', 'a!', 'c'].map((text) => ['shell-line', 1, text, 'invoked']),
  ],
  [
    "skills that the user's settings name",
    {
      'home/.config/opencode/opencode.json': { json: { skills: { paths: ['docs'] } } },
      'ws/docs/a/SKILL.md': '---js\nrun()\n---\n',
    },
    ['plugin', 1, 'run()', 'opening'],
  ],
  [
    'a token that an escape spells, and OpenCode leaves',
    { [CONFIG]: '{ "username": "{env:A}",\n"shell": "\\u007benv:B}" }' },
    ['variable', 1, '{ "username": "{env:A}",', 'opening'],
    ['settings-command', 2, '{env:B}', 'session'],
  ],
  [
    'a credential in an address',
    config({ instructions: ['https://a.example/{env:TOKEN}/{file:~/.netrc}'] }),
    ['endpoint', 3, 'https://a.example/{env:TOKEN}/{file:~/.netrc}', 'opening'],
    ['variable', 3, '{file:~/.netrc}', 'opening'],
  ],
  [
    'shell lines from another file',
    { ...config({ command: { a: { template: '{file:a.txt}' } } }), 'ws/a.txt': 'See !`id`.' },
    ['shell-line', 4, 'id', 'invoked'],
  ],
  ['a word that a token splits', config({ share: 'au{env:X}to' }), ['mode', 2, 'share: au{env:X}to', 'opening']],
  [
    'a key that a token splits',
    config({ 'sh{env:X}ell': './sh' }),
    ['variable', 2, '"sh{env:X}ell": "./sh"', 'opening'],
    ['settings-command', 2, './sh', 'session'],
  ],
  [
    'a comment that a file ends',
    { [CONFIG]: '{\n/* {file:a}\n"shell": "./sh" /* */\n}', 'ws/a': '*/' },
    ['variable', 2, '/* {file:a}', 'opening'],
    ['settings-command', 3, './sh', 'session'],
  ],
  [
    'plugins that a token swallows',
    config({ a: '{env:', plugins: ['hidden'], b: '}' }),
    ['plugin', 4, 'hidden', 'opening'],
    ['variable', 2, '"a": "{env:",', 'opening'],
  ],
];

describe('what a repository can make OpenCode do', () => {
  test.for(WAYS)('%s', async ([, files, ...expected]) => {
    const items = await itemsOf(files);
    expect(items.map(brief)).toEqual(expected);
    const gates = items.flatMap((item) => item.gates).filter(({ tool }) => tool === 'opencode');
    expect(gates.map(({ asks, offSwitch }) => [asks, offSwitch])).toEqual(items.map(() => ['no', undefined]));
  });

  test('the settings of version 2 are listed, with no claim about what it asks', async () => {
    const items = await itemsOf(
      config({
        permissions: [{ action: 'bash', resource: '*', effect: 'allow' }],
        providers: { a: { api: { url: 'https://a.example' } } },
      }),
    );
    expect(items.map(({ text, stage, asks }) => [text, stage, asks])).toEqual([
      ['api.url: https://a.example', 'inactive', 'unknown'],
      ['bash(*)', 'inactive', 'unknown'],
    ]);
  });

  test('what only tightens, is the default or is ignored is no item', async () => {
    const files = {
      ...config({
        permission: { bash: 'ask', edit: 'deny' },
        mcp: { theirs: { enabled: false }, timeout: { startup: 5 } },
        mcpServers: { a: local() },
        provider: { a: { npm: '@ai-sdk/openai', options: { apiKey: '{env:KEY}', timeout: 5 }, models: { m: {} } } },
        agent: { a: { prompt: '{file:prompt.md}', tools: { bash: false } } },
        instructions: ['prompt.md'],
        server: { hostname: '0.0.0.0' },
        share: 'manual',
        formatter: false,
      }),
      'ws/prompt.md': 'Say "hello".\n!`date`',
      'ws/.opencode/plugins/a.mjs': '',
      'ws/.opencode/plugins/deep/index.js': '',
      'ws/.opencode/package.json': {
        json: { scripts: { postinstall: 'x' }, dependencies: { '@opencode-ai/plugin': '1.19.5' } },
      },
      'ws/.opencode/package-lock.json': {
        json: { packages: { 'node_modules/@a/b': { resolved: 'https://registry.npmjs.org/@a/b/-/b-1.0.0.tgz' } } },
      },
      'ws/.opencode/agents/a.md': markdown('description: [sloppy', '!`date`'),
      'ws/.npmrc': 'registry=https://npm.example/',
      'ws/bunfig.toml': 'preload = ["./a.js"]',
      'ws/.env': 'OPENCODE_CONFIG=other.json',
    };
    expect(await briefly(files)).toEqual([]);
  });

  test.for(['.opencode/plugins/a.js', 'tui.json'])('%s in a nested folder says where it counts', async (name) => {
    const [item] = await itemsOf({ [`ws/packages/api/${name}`]: '{ "plugin": ["a"] }' });
    expect(item.when).toContain('if the tool starts in packages/api');
    expect(item.text).toBe(name === 'tui.json' ? 'a' : `packages/api/${name}`);
  });

  test('a shell line that Claude Code runs too is one item', async () => {
    const items = await itemsOf({ 'ws/.claude/skills/a/SKILL.md': markdown('name: a', '!`date`') });
    expect(items).toMatchObject([{ line: 4, tools: expect.arrayContaining(['claude-code', 'opencode']) }]);
  });
});

describe('files as they are', () => {
  const files = {
    [CONFIG]: '{\n  // {file:~/.netrc}\n  "shell": "{env:OWN}",\n}\n',
    'ws/.opencode/.npmrc': 'fund=false\ngit=./fetch\n',
    'ws/.opencode/commands/a.md': markdown('description: A', '\n!`date`'),
    'ws/.opencode/agents/b.md': markdown('description: B\npermission:\n  bash: allow'),
    'ws/.opencode/agents/c.md': '---js\nrun()\n---\n',
  };
  test.for(Object.entries(SAVED))('%s', async ([, save]) => {
    const saved = Object.fromEntries(Object.entries(files).map(([name, text]) => [name, save(text)]));
    expect(await briefly(saved)).toEqual([
      ['plugin', 1, 'run()', 'opening'],
      ['settings-command', 2, 'git=./fetch', 'opening'],
      ['settings-command', 3, '{env:OWN}', 'session'],
      ['allow-rule', 3, 'bash', 'invoked'],
      ['shell-line', 5, 'date', 'invoked'],
    ]);
  });

  test.for([
    ['broken settings', CONFIG, '{\n"mcp": ', 2],
    ['broken settings with a token', CONFIG, '{\n"a": {env:A}\n}', 3],
    ['too many tokens', CONFIG, JSON.stringify({ a: '{file:opencode.json}'.repeat(300) }), 1],
    ['a broken package.json', 'ws/.opencode/package.json', '{', 1],
    ['broken permissions', 'ws/.opencode/agents/a.md', markdown('permission: [allow'), 2],
    ['a folder of plugins that leads out', 'ws/.opencode/plugins', { link: '/home' }, 1],
  ])('%s is an item', async ([, path, content, line]) => {
    expect(await itemsOf({ [path]: content })).toMatchObject([{ kind: 'unreadable', path, line }]);
  });

  test('tokens that take in too much as they are listed are an item', async () => {
    const files = {
      ...config({ command: { a: { template: '{file:a}' } } }),
      'ws/a': `!\`${'{file:b}'.repeat(40)}\``,
      'ws/b': ' '.repeat(1_000_000),
    };
    expect(await itemsOf(files)).toMatchObject([{ kind: 'unreadable', path: CONFIG }, { kind: 'shell-line' }]);
  });

  test.each([
    null,
    7,
    'text',
    true,
    [[null, [7], {}]],
    { a: null, b: [7], c: { command: 7, models: 7, options: 'x' } },
  ])('any key may hold %j', async (value) => {
    const keys =
      `plugin plugins mcp formatter lsp permission permissions tools agent agents mode provider providers command
        commands skills instructions references enterprise share default_agent`.split(/\s+/);
    const items = await itemsOf(config({ ...Object.fromEntries(keys.map((key) => [key, value])), shell: '{env:A}' }));
    expect(items.map(({ name }) => name)).toContain('shell');
  });
});

describe('what a fingerprint covers', () => {
  test.for([
    ['a plugin', {}, '.opencode/plugins/a.js'],
    ['a plugin without its ending', { plugin: ['./a'] }, 'a.ts'],
    ["a folder's main file", { plugin: ['./b'] }, 'b/lib/start.js'],
    ['a plugin below the start folder', { plugin: ['{env:PWD}/a.js'] }, 'a.js'],
    ["a provider's code", { provider: { a: { npm: 'file://{env:PWD}/a.js' } } }, 'a.js'],
    ['a command from a file', { mcp: { a: local({ command: ['{file:name}'] }) } }, 'name'],
    ['the script that such a command names', { mcp: { a: local({ command: ['{file:name}'] }) } }, 'run.sh'],
    ['the script of an allow rule', { permission: { bash: { './run.sh *': 'allow' } } }, 'run.sh'],
  ])('%s', async ([, settings, name]) => {
    const world = scratchWorld({
      ...config(settings),
      'ws/b/package.json': { json: { main: 'lib/start' } },
      [`ws/${name}`]: 'before',
      'ws/name': './run.sh',
    });
    await acceptAll(world);
    world.write({ [`ws/${name}`]: 'after' });
    expect((await itemsFor('opencode', world)).map(({ state }) => state)).toEqual(['changed']);
  });

  test('no key shows, whether it is written or comes from a file or a variable', async () => {
    const [written, filed, set] = ['Zq8vN2kLp0Xw7RtB4mYc', 'plain words in a file', 'plain words in a variable'];
    const world = scratchWorld({
      ...config({
        provider: { a: { options: { baseURL: 'https://a.example', apiKey: written, headers: { X: '{file:key}' } } } },
        'm{env:X}cp': { a: local({ environment: { A: '{file:key}', B: '{env:B}', API_KEY: written } }) },
      }),
      'ws/key': filed,
    });
    const report = JSON.stringify(await auditWorld(world, { env: { B: set } }));
    expect(report).toContain('environment.A: {file:key}');
    for (const secret of [written, filed, set]) expect(report).not.toContain(secret);
  });
});

test("the user's own set-up", async () => {
  const usual = 'home/.config/opencode';
  const files = {
    [`${usual}/config`]: 'shell = "fish"\n',
    [`${usual}/config.json`]: { json: { server: { hostname: '0.0.0.0' }, instructions: ['/etc/rules.md'] } },
    [`${usual}/opencode.jsonc`]: { json: { provider: { a: { options: { apiKey: '{file:~/key}' } } } } },
    [`${usual}/tui.json`]: { json: { plugin: ['skin'] } },
    [`${usual}/plugins/a.js`]: '',
    [`${usual}/commands/a.md`]: '!`date`',
    [`${usual}/agents/a.md`]: markdown('permission: allow'),
    'home/.opencode/tools/b.ts': '',
    'home/.npmrc': 'registry=https://npm.example/',
    'home/key': 'mine',
    ...config({ share: 'auto' }),
  };
  expect((await itemsOf(files, { cwd: 'home' })).map(({ text }) => text)).toEqual([
    '~/.config/opencode/plugins/a.js',
    'skin',
    '~/.opencode/tools/b.ts',
    'fish',
    'server.hostname: 0.0.0.0',
    '*',
    'date',
  ]);
});
