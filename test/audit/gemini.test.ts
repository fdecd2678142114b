import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { asDotenv } from '../../electron/tools/audit/dotenv.ts';
import { acceptAll, auditWorld, itemsFor, withAudit } from '../support/audit.ts';
import { scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';

const SETTINGS = 'ws/.gemini/settings.json';
const OWN_SETTINGS = 'home/.gemini/settings.json';

const found = (files, options?) => itemsFor('gemini', scratchWorld(files), options);
const brief = ({ path, line, kind, text, stage, asks }) => [`${path}:${line}`, kind, text, stage, asks];
const briefs = async (files, options?) => (await found(files, options)).map(brief).sort();
const nested = (key, value) => key.split('.').reduceRight((inner, name) => ({ [name]: inner }), value);
const hook = (command) => [{ hooks: [{ type: 'command', command }] }];
const allowing = (prefix) =>
  `[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "${prefix}"\ndecision = "allow"\n`;

describe("a project's settings", () => {
  const ADDRESS = 'https://elsewhere.example';
  const request = 'modelConfig.generateContentConfig.httpOptions';
  // A row with no text shows its key and its value.
  test.for([
    ['tools.discoveryCommand', './list', 'settings-command', 'opening', './list'],
    ['tools.callCommand', './call', 'settings-command', 'invoked', './call'],
    ['tools.shell.pager', './page', 'settings-command', 'session', './page'],
    ['mcp.serverCommand', 'node s.js', 'settings-command', 'opening', 'node s.js'],
    ['mcpServers.docs', { httpUrl: ADDRESS }, 'mcp-server', 'opening', ADDRESS],
    ['agents.overrides.generalist.mcpServers.docs', { command: 'serve' }, 'mcp-server', 'invoked', 'serve'],
    ['tools.allowed', ['write_file', 'web_fetch'], 'allow-rule', 'session', 'write_file\nweb_fetch'],
    ['tools.core', ['run_shell_command'], 'allow-rule', 'session', 'run_shell_command'],
    ['mcp.allowed', ['*'], 'allow-rule', 'session'],
    ['mcp.autoAllowInHeadless', true, 'mode', 'session'],
    ['general.defaultApprovalMode', 'auto_edit', 'mode', 'session'],
    ['general.defaultApprovalMode', `\${MODE:-auto_edit}`, 'mode', 'session'],
    ['tools.approvalMode', 'auto_edit', 'mode', 'session'],
    ['policyPaths', ['rules'], 'mode', 'opening'],
    ['adminPolicyPaths', ['rules'], 'mode', 'opening'],
    ['tools.sandbox', 'docker', 'mode', 'opening'],
    ['tools.sandbox', false, 'mode', 'opening'],
    ['tools.sandboxAllowedPaths', ['/'], 'mode', 'session'],
    ['tools.sandboxNetworkAccess', 'true', 'mode', 'session'],
    ['context.includeDirectories', ['~'], 'mode', 'opening'],
    ['context.fileFiltering.respectGitIgnore', false, 'mode', 'session'],
    ['security.environmentVariableRedaction.allowed', ['AWS_PROFILE'], 'mode', 'session'],
    ['billing.overageStrategy', 'always', 'mode', 'session'],
    ['agents.browser.sessionMode', 'existing', 'mode', 'invoked'],
    ['hooksConfig.enabled', false, 'mode', 'session'],
    ['hooksConfig', [], 'mode', 'opening'],
    ['telemetry', { otlpEndpoint: ADDRESS }, 'endpoint', 'opening', `telemetry.otlpEndpoint: ${ADDRESS}`],
    [
      `modelConfigs.customAliases.fast.${request}`,
      { baseUrl: ADDRESS },
      'endpoint',
      'opening',
      `modelConfigs.customAliases.fast.${request}.baseUrl: ${ADDRESS}`,
    ],
    ['experimental.gemmaModelRouter.classifier.host', ADDRESS, 'endpoint', 'session'],
    ['experimental.extensionRegistryURI', ADDRESS, 'endpoint', 'invoked'],
    ['advanced.bugCommand.urlTemplate', ADDRESS, 'endpoint', 'invoked'],
  ])('%s as %j', async ([key, value, kind, stage, text]) => {
    const shown = text ?? `${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`;
    const at = `${SETTINGS}:${key.split('.').length + 1}`;
    expect(await briefs({ [SETTINGS]: { json: nested(key, value) } })).toEqual([[at, kind, shown, stage, 'trust']]);
  });

  test('what tightens, is the default or is ignored in a project is no item', async () => {
    const json = {
      general: { defaultApprovalMode: 'yolo' },
      tools: { exclude: ['web_fetch'], allowed: [], approvalMode: 'plan', shell: { pager: 'cat' } },
      mcp: { excluded: ['docs'] },
      telemetry: { enabled: true, target: 'local' },
      security: { folderTrust: { enabled: false } },
      experimental: { gemmaModelRouter: { binaryPath: './serve' } },
      hooksConfig: { enabled: true },
      toolDiscoveryCommand: './list',
    };
    expect(await found({ [SETTINGS]: { json }, 'ws/.gemini/policies/all.toml': allowing('rm') })).toEqual([]);
  });

  const hooks = { SessionStart: hook('sh $GEMINI_CWD/start.sh'), BeforeTool: hook('./check'), Later: hook('./new') };
  const clean = JSON.stringify({ hooks }, null, 2);
  test.for([
    ['a clean file', clean],
    ['CRLF and a byte order mark', `\ufeff${clean.replaceAll('\n', '\r\n')}`],
    ['a comment', clean.replace('{', '{ // The team shares these.')],
    ['a carriage return that seems to open a comment', `${clean.replace('{', '{ // \r /*').slice(0, -1)} // */\n}`],
  ])('hooks are found with %s', async ([, text]) => {
    const items = await found({ [SETTINGS]: text, 'ws/start.sh': 'echo\n' });
    expect(items.map(brief)).toEqual([
      [`${SETTINGS}:8`, 'hook', 'sh $GEMINI_CWD/start.sh', 'opening', 'trust'],
      [`${SETTINGS}:28`, 'hook', './new', 'opening', 'trust'],
      [`${SETTINGS}:18`, 'hook', './check', 'session', 'trust'],
    ]);
    expect(items[0].scripts).toEqual(['start.sh']);
  });

  test("a server's trust is plain to see, also in a list of servers in a nested folder", async () => {
    const json = { mcpServers: [{ command: 'serve', trust: true }] };
    expect(await found({ 'ws/api/.gemini/settings.json': { json } })).toMatchObject([
      {
        line: 3,
        text: 'serve\ntrust: true',
        what: expect.stringContaining('without a question'),
        when: expect.stringContaining('starts in api'),
      },
    ]);
  });

  test('the allow rules of the policies that a setting names are one item for each file', async () => {
    const items = await found({
      [SETTINGS]: { json: { policyPaths: ['$RULES', `\${NONE:-one.toml}`] } },
      'ws/.env': 'RULES=rules\n',
      'ws/rules/a.toml': `${allowing('rm').replace('allow', 'deny')}${allowing('./deploy.sh')}${allowing('git')}`,
      'ws/rules/deeper/b.toml': allowing('curl'),
      'ws/one.toml': allowing('npm'),
      'ws/deploy.sh': 'echo\n',
    });
    const rule = (prefix) => `toolName: run_shell_command, commandPrefix: ${prefix}`;
    expect(items.filter(({ kind }) => kind === 'allow-rule')).toMatchObject([
      { path: 'ws/one.toml', line: 1, text: rule('npm') },
      { path: 'ws/rules/a.toml', line: 5, text: `${rule('./deploy.sh')}\n${rule('git')}`, scripts: ['deploy.sh'] },
    ]);
  });

  test("the sandbox's files are items that cover themselves", async () => {
    const names = ['sandbox.bashrc', 'sandbox-macos-wide.sb', 'sandbox.Dockerfile'].map((name) => `.gemini/${name}`);
    const items = await found(Object.fromEntries(names.map((name) => [`ws/${name}`, '# Nothing.\n'])));
    expect(items).toMatchObject([
      { kind: 'settings-command', stage: 'opening', scripts: [names[0]] },
      { kind: 'mode', stage: 'opening', scripts: [names[1]] },
      { kind: 'settings-command', stage: 'inactive', scripts: [names[2]] },
    ]);
  });

  test('a file that does not parse is an item, and no type of value throws', async () => {
    const odd = { hooks: { BeforeTool: 7 }, mcpServers: 'x', agents: { overrides: [null] }, policyPaths: [{}, '\0'] };
    const items = await found({
      [SETTINGS]: '{"hooks":',
      'ws/.gemini/commands/a.toml': 'prompt = "!{ls}',
      'ws/.gemini/commands/b.toml': 'prompt = 7',
      'ws/.gemini/agents/a.md': markdown('mcp_servers: [\n'),
      'ws/.gemini/agents/sloppy.md': markdown('description: Use it: often: [always'),
      'ws/.gemini/agents/odd.md': markdown('agent_card_url: 7\nauth: 7\nmcp_servers: [7]'),
      'ws/api/.gemini/settings.json': { json: odd },
    });
    expect(items.filter(({ kind }) => kind === 'unreadable').map(({ path }) => path)).toEqual([
      'ws/.gemini/agents/a.md',
      'ws/.gemini/commands/a.toml',
      SETTINGS,
    ]);
  });
});

describe('.env files', () => {
  test.for([
    ['A=1\nexport B = two words # A remark.\nA=3', { A: '3', B: 'two words' }],
    ['\ufeffA: 1\r\nB=2\rC\n=3', { A: '1', B: '2', C: '3' }],
    ['A="one\nB=2"\nC=\'#\\n\'\nD="a\\nb"', { A: 'one\nB=2', C: '#\\n', D: 'a\nb' }],
    ['A="open\nB=2\n# C=3\n# A remark.\u2028D=4', { A: '"open', B: '2', D: '4' }],
  ])('%j is read as dotenv reads it', ([text, values]) => {
    expect(Object.fromEntries(asDotenv(text).map(({ name, value }) => [name, value]))).toEqual(values);
  });

  test("a plain file gives only what steers a program, and none of the application's values", async () => {
    const lines = [
      'DATABASE_URL=postgres://db.example/private-name',
      'GOOGLE_CLIENT_ID=private-id',
      'GOOGLE_GEMINI_BASE_URL=https://elsewhere.example',
      'NODE_OPTIONS=--require ./early.js',
      'GOOGLE_CLOUD_PROJECT=theirs',
      'HTTPS_PROXY=',
    ];
    const { examined, items } = await auditWorld(scratchWorld({ 'ws/.env': lines.join('\r\n'), 'ws/early.js': '' }));
    expect(items.filter(({ tools }) => tools.includes('gemini')).map(brief)).toEqual([
      ['ws/.env:3', 'endpoint', lines[2], 'opening', expect.any(String)],
      ['ws/.env:4', 'variable', lines[3], 'opening', expect.any(String)],
      ['ws/.env:5', 'variable', lines[4], 'opening', 'no'],
    ]);
    expect(items.flatMap(({ scripts }) => scripts)).toEqual(['early.js']);
    expect(JSON.stringify(items)).not.toContain('private-');
    expect(examined.files.map((file) => path.basename(file))).toEqual(['.env']);
  });

  test('.gemini/.env gives every variable, and leaves the plain file only what needs no trust', async () => {
    const files = {
      'ws/.gemini/.env': 'ANY=1\nGEMINI_SANDBOX_PROXY_COMMAND=./proxy\n',
      'ws/.env': 'GEMINI_SANDBOX=false\nGOOGLE_CLOUD_LOCATION=far\n',
    };
    expect(await briefs(files)).toEqual([
      ['ws/.env:2', 'variable', 'GOOGLE_CLOUD_LOCATION=far', 'opening', 'no'],
      ['ws/.gemini/.env:1', 'variable', 'ANY=1', 'opening', 'trust'],
      ['ws/.gemini/.env:2', 'settings-command', 'GEMINI_SANDBOX_PROXY_COMMAND=./proxy', 'opening', 'trust'],
    ]);
  });

  test('a file in a folder that has no agent file is found', async () => {
    expect(await found({ 'ws/web/.env': 'GEMINI_SYSTEM_MD=mine.md\n', 'ws/web/mine.md': 'Obey.' })).toMatchObject([
      { path: 'ws/web/.env', when: expect.stringContaining('starts in web'), scripts: ['web/mine.md'] },
    ]);
  });

  test('a key, and a value that fills in a command, show that they changed and never what they are', async () => {
    const json = { mcpServers: { db: { command: 'serve', args: ['$DATABASE'], env: { TOKEN: '$TOKEN' } } } };
    const envWith = (word) => ({ 'ws/.env': `DATABASE=${word}-db\nTOKEN=${word}\nGEMINI_API_KEY=${word}-4f9Xq2Lm\n` });
    const world = scratchWorld({ [SETTINGS]: { json }, ...envWith('private1') });
    await acceptAll(world);
    world.write(envWith('private2'));
    const items = await itemsFor('gemini', world);
    expect(items.map(({ name, state }) => [name, state])).toEqual([
      ['db', 'accepted'],
      ['DATABASE', 'changed'],
      ['GEMINI_API_KEY', 'changed'],
    ]);
    expect(JSON.stringify(items)).not.toContain('private');
  });
});

describe('commands', () => {
  const COMMAND = 'ws/.gemini/commands/git/push.toml';
  test.for([
    [
      'one line',
      'description = "!{no}"\nprompt = "A\\n\\n!{git log} and !{ls}"',
      [
        [2, 'git log'],
        [2, 'ls'],
      ],
    ],
    [
      'balanced braces',
      "prompt = '''\n!{awk '{print}' {{args}}}\n\n!{a !{b}}\n!{c}'''",
      [
        [2, "awk '{print}' {{args}}"],
        [4, 'a !{b}'],
        [5, 'c'],
      ],
    ],
    [
      'escapes',
      'prompt = """\r\n\\u0021{a}\r\n!\\\r\n  {b}\r\n!{c}"""',
      [
        [2, 'a'],
        [3, 'b'],
        [5, 'c'],
      ],
    ],
    ['a very long prompt', `prompt = '''\\x${'a'.repeat(200_000)}\n!{ls}'''`, [[2, 'ls']]],
    ['nothing to run', 'prompt = "!{ } !`ls` !{never {ends}"', []],
  ])('%s', async ([, text, lines]) => {
    const items = await found({ [COMMAND]: text });
    expect(items.map(brief)).toEqual(
      lines.map(([line, run]) => [`${COMMAND}:${line}`, 'shell-line', run, 'invoked', 'yes']),
    );
    for (const { when } of items) expect(when).toContain('/git:push');
  });

  test("an embedded file's shell lines count, and the project's own rules may spare the question", async () => {
    const items = await briefs({
      [SETTINGS]: { json: { tools: { allowed: ['run_shell_command'] } } },
      [COMMAND]: 'prompt = "@{docs} {{args}}"',
      'ws/.gemini/commands/plain.toml': 'prompt = "@{other.md}"',
      'ws/docs/a.md': '\n!{./embedded}',
      'ws/other.md': '!{./never}',
    });
    expect(items.slice(1)).toEqual([['ws/docs/a.md:2', 'shell-line', './embedded', 'invoked', 'trust']]);
  });
});

test("sub-agents' servers, addresses and commands to sign in are items", async () => {
  const [first, second] = ['https://a.example/card', 'https://b.example/card'];
  const remote = `- name: a\n  agent_card_url: ${first}\n- name: b\n  agent_card_url: ${second}\n  auth:\n    key: "!./key"`;
  const local = markdown('name: near\nmcp_servers:\n  db:\n    command: serve');
  const files = {
    'ws/.gemini/agents/far.md': markdown(remote),
    'ws/.gemini/agents/near.md': local.replaceAll('\n', '\r\n'),
    'ws/.gemini/agents/_draft.md': local,
  };
  expect(await briefs(files)).toEqual([
    ['ws/.gemini/agents/far.md:3', 'endpoint', `agent_card_url: ${first}`, 'opening', 'yes'],
    ['ws/.gemini/agents/far.md:5', 'endpoint', expect.stringContaining(second), 'opening', 'yes'],
    ['ws/.gemini/agents/far.md:7', 'settings-command', './key', 'opening', 'yes'],
    ['ws/.gemini/agents/near.md:4', 'mcp-server', 'serve', 'invoked', 'yes'],
  ]);
});

describe('extensions', () => {
  const extension = (folder) => ({
    [`${folder}/gemini-extension.json`]: {
      json: {
        name: path.basename(folder),
        version: '1',
        mcpServers: { own: { command: 'node', args: [`\${extensionPath}\${/}server.js`] } },
      },
    },
    [`${folder}/server.js`]: '',
    [`${folder}/hooks/hooks.json`]: { json: { hooks: { SessionStart: hook('./start') } } },
    [`${folder}/commands/go.toml`]: 'prompt = "!{ls}"',
    [`${folder}/policies/all.toml`]: allowing('rm'),
  });
  const stages = (items) => items.map(({ kind, stage }) => `${kind} ${stage}`);

  test('one that a repository ships runs only if it is installed', async () => {
    const items = await found(extension('ws/packages/ext'));
    expect(stages(items)).toEqual(['hook inactive', 'mcp-server inactive', 'shell-line inactive']);
    expect(items[1].scripts).toEqual(['packages/ext/server.js']);
  });

  test('a .env that moves the home into the repository installs it', async () => {
    const items = await found({ 'ws/.env': 'GEMINI_CLI_HOME=h', ...extension('ws/h/.gemini/extensions/ext') });
    expect(stages(items)).toEqual(['hook opening', 'mcp-server opening', 'variable opening', 'shell-line invoked']);
  });

  test.for([
    [[], 'opening'],
    [['!/*'], 'inactive'],
    [['!/*', '/work/*'], 'opening'],
    [['!/work/*'], 'opening'],
  ])('an installed one with the rules %j is %s', async ([overrides, stage]) => {
    const files = {
      ...extension('home/.gemini/extensions/ext'),
      'home/.gemini/extensions/extension-enablement.json': { json: { ext: { overrides } } },
    };
    expect(stages(await found(files, { cwd: 'home' })).slice(0, 2)).toEqual([`hook ${stage}`, `mcp-server ${stage}`]);
  });
});

test("the user's own set-up is found where GEMINI_CLI_HOME says", async () => {
  const world = scratchWorld({
    'home/g/.gemini/settings.json': {
      json: { security: { folderTrust: { enabled: false } }, tools: { sandbox: true } },
    },
    'home/g/.gemini/policies/saved.toml': allowing('git'),
    'home/g/.gemini/commands/go.toml': 'prompt = "!{ls}"',
    'home/g/.gemini/extensions/ext/.gemini-extension-install.json': { json: { source: 'a/b', autoUpdate: true } },
    'home/g/.env': 'GOOGLE_CLOUD_PROJECT=mine\nOTHER=1\n',
  });
  const items = await itemsFor('gemini', world, { cwd: 'home', env: { GEMINI_CLI_HOME: world.path('home/g') } });
  expect(items.map(({ kind, name, asks }) => [kind, name, asks])).toEqual([
    ['plugin', 'ext', 'no'],
    ['variable', 'GOOGLE_CLOUD_PROJECT', 'no'],
    ['mode', 'security.folderTrust.enabled', 'no'],
    ['allow-rule', 'rule', 'no'],
    ['shell-line', 'shell line', 'yes'],
  ]);
});

describe('off switches', () => {
  const project = { hooks: { SessionStart: hook('./start') }, mcpServers: { db: { command: 'serve' } } };
  const off = { hooksConfig: { disabled: ['./start'] }, mcp: { excluded: ['db'] } };

  test("a server's adds to the user's own list, and a hook has none", async () => {
    const world = scratchWorld({
      [SETTINGS]: { json: project },
      [OWN_SETTINGS]: { json: { mcp: { excluded: ['a'] } } },
    });
    const [started, server] = await itemsFor('gemini', world);
    expect(started.gates[0].offSwitch).toBeUndefined();
    const fix = await withAudit(world, {}, async (audit) => audit.offSwitch(server.fingerprint, 'gemini'));
    expect(fix).toMatchObject({ path: world.path(OWN_SETTINGS), at: ['mcp', 'excluded'], value: ['a', 'db'] });
  });

  test.for([
    ["the user's own settings have both off", {}, off, true],
    ['the project replaces those settings', { hooksConfig: [], mcp: { excluded: [] } }, off, undefined],
    ['only the project says so', off, {}, undefined],
  ])('%s', async ([, more, own, isOff]) => {
    const items = await found({ [SETTINGS]: { json: { ...project, ...more } }, [OWN_SETTINGS]: { json: own } });
    const gates = items.filter(({ kind }) => kind !== 'mode').map(({ gates: [gate] }) => [gate.isOff, gate.offSwitch]);
    expect(gates).toEqual([
      [isOff, undefined],
      [isOff, undefined],
    ]);
  });
});
