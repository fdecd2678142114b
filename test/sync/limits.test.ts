import { load } from 'js-yaml';
import { parse } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { readJson } from '../../electron/formats/json.ts';
import { fingerprintOf } from '../../electron/protocol/fingerprint.ts';
import { scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';
import { EXPORTABLE, mayUse, servers, syncIn } from './support.ts';

const MCP = 'ws/.agents/mcp.json';
const OWN = 'ws/.agents/agents/a/agent.md';
const FILES = {
  'claude-code': 'ws/.claude/agents/a.md',
  codex: 'ws/.codex/agents/a.toml',
  cursor: 'ws/.cursor/agents/a.md',
  gemini: 'ws/.gemini/agents/a.md',
  vscode: 'ws/.github/agents/a.agent.md',
  opencode: 'ws/.opencode/agents/a.md',
};
const CALLS = [
  'read_file',
  'search_files',
  'write_file',
  'edit_file',
  '$ git diff',
  '$ rm x',
  'docs.lookup',
  'docs.drop',
];

const agent = (lines = '', prompt = 'Look.') => markdown(`description: Looks.\n${lines}`.trim(), prompt);
const theirs = (tool, lines) => ({
  [FILES[tool]]:
    tool === 'codex'
      ? `name = "a"\ndescription = "Looks."\ndeveloper_instructions = "Look."\n${lines}\n`
      : agent(`name: a\n${lines}`),
});
const entryOf = async (tools, kind = 'agent') => (await tools.entries()).find((entry) => entry.kind === kind);

function limitsIn(world, tool) {
  const text = world.read(FILES[tool]);
  const keys = tool === 'codex' ? parse(text) : load(text.split('---')[1]);
  return Object.fromEntries(Object.entries(keys).filter(([key]) => !/^(name|desc|mode$|developer)/.test(key)));
}

describe('importing an agent', () => {
  test.each([
    ['claude-code', 'disallowedTools: Write, Edit, Bash', 'read_file search_files docs.lookup docs.drop'],
    ['claude-code', 'tools: Read, Bash(git diff:*), mcp__docs__lookup', 'read_file $ git diff docs.lookup'],
    ['claude-code', 'tools: []', ''],
    ['claude-code', 'permissionMode: plan', 'read_file search_files'],
    ['cursor', 'readonly: true', 'read_file search_files'],
    ['codex', 'sandbox_mode = "read-only"', 'read_file search_files'],
    ['gemini', 'tools: [grep_search, replace, mcp_docs_lookup]', 'search_files edit_file docs.lookup'],
    ['vscode', "tools: ['edit', 'search', 'docs/*']", 'search_files write_file edit_file docs.lookup docs.drop'],
    ['opencode', 'tools: { write: false, bash: false, docs_drop: false }', 'read_file search_files docs.lookup'],
    ['opencode', 'permission: { "*": deny, grep: allow, "docs_*": ask }', 'search_files docs.lookup docs.drop'],
    [
      'opencode',
      'permission: { edit: deny, bash: { "*": deny, "git diff*": allow } }',
      'read_file search_files $ git diff docs.lookup docs.drop',
    ],
  ] as const)('%s: %s', async (tool, lines, allowed) => {
    const world = scratchWorld({ ...theirs(tool, lines), [MCP]: servers({ docs: { command: 'x' } }) });
    const tools = syncIn(world);
    expect((await tools.import(tool)).notes).toEqual([]);
    const { status, fields } = await entryOf(tools);
    expect([status, CALLS.filter((call) => mayUse(fields, call)).join(' ')]).toEqual(['effective', allowed]);
    expect((await tools.matrix()).importable).toEqual([]);
    expect((await tools.cell('a', tool))?.state).toBe('in-sync');
  });

  test.each([
    ['opencode', 'disable: true', 'as it is in OpenCode'],
    ['opencode', 'permission: { external_directory: deny }', 'cannot enforce all that "permission" forbids'],
    ['opencode', 'permission: { edit: never }', 'allow, ask or deny'],
    ['claude-code', 'hooks: { PreToolUse: [{ matcher: Bash }] }', 'cannot enforce all that "hooks" forbids'],
    ['claude-code', 'permissionMode: careful', 'must be one of plan'],
    ['codex', '[features]\nshell_tool = false', 'cannot enforce all that "features" forbids'],
  ] as const)('%s: %s arrives disabled, and is not exported', async (tool, lines, why) => {
    const tools = syncIn(scratchWorld(theirs(tool, lines)));
    expect((await tools.import(tool)).notes).toContainEqual(expect.stringContaining(why));
    expect((await entryOf(tools)).status).toBe('disabled');
    expect((await tools.export(EXPORTABLE, true)).files).toEqual([]);
  });

  test.each([
    [
      'opencode',
      { ...theirs('opencode', ''), 'ws/opencode.json': { json: { agent: { a: { tools: { 'docs_*': false } } } } } },
    ],
    ['codex', theirs('codex', '[mcp_servers.docs]\nenabled = false')],
  ] as const)('%s limits its servers from another table', async (tool, files) => {
    const tools = syncIn(scratchWorld(files));
    await tools.import(tool);
    const { fields } = await entryOf(tools);
    expect([mayUse(fields, 'docs.lookup'), mayUse(fields, 'wiki.lookup')]).toEqual([false, true]);
  });

  const replace = [{ kind: 'agent', id: 'a', onConflict: 'replace' }] as const;

  test("a replacement keeps our limits, and config.json does not override the tool's", async () => {
    const tools = syncIn(
      scratchWorld({
        [OWN]: agent('disallowedTools: Bash', 'Old.'),
        'ws/.agents/agents/a/config.json': { json: { tools: ['*'] } },
        ...theirs('claude-code', 'tools: Read, Bash'),
      }),
    );
    await tools.import('claude-code', [...replace]);
    const { fields } = await entryOf(tools);
    expect([fields.prompt, CALLS.filter((call) => mayUse(fields, call))]).toEqual(['Look.', ['read_file']]);
  });

  test.each(['  description: Old.\n  role: delegation-target', 'Description: Old.'])(
    'replacing front matter such as %j leaves it whole, on either side',
    async (lines) => {
      const old = `---\n${lines}\n---\nOld.\n`;
      const world = scratchWorld({ [OWN]: old, ...theirs('claude-code', 'tools: Read'), [FILES.gemini]: old });
      const tools = syncIn(world);
      await tools.import('claude-code', [...replace]);
      expect(await entryOf(tools)).toMatchObject({
        status: 'effective',
        fields: { description: 'Looks.', tools: ['Read'] },
      });
      await tools.export(['gemini'], true);
      expect(world.read(FILES.gemini).match(/description/gi)).toHaveLength(1);
      expect((await tools.export(['gemini'], true)).files).toEqual([]);
    },
  );
});

describe('exporting an agent', () => {
  const NARROWED = 'tools: shell(git diff *), docs.lookup';
  const DENIED = 'disallowedTools: Write, Edit, Bash';
  test.each([
    [NARROWED, 'claude-code', { tools: 'Bash(git diff *), mcp__Docs__lookup' }],
    [NARROWED, 'opencode', { permission: { '*': 'deny', bash: { 'git diff *': 'ask' }, Docs_lookup: 'ask' } }],
    [NARROWED, 'gemini', { tools: ['mcp_Docs_lookup'] }],
    [NARROWED, 'vscode', { tools: ['Docs/lookup'] }],
    [NARROWED, 'cursor', null],
    [DENIED, 'claude-code', { disallowedTools: 'Write, Edit, Bash' }],
    [DENIED, 'opencode', { permission: { edit: 'deny', bash: 'deny' } }],
    [DENIED, 'vscode', { tools: ['read', 'search', 'web', 'todo', 'Docs/*'] }],
    [DENIED, 'codex', null],
    ['disallowedTools: Write, Edit', 'codex', { sandbox_mode: 'read-only' }],
    [
      'readonly: true',
      'claude-code',
      { permissionMode: 'plan', disallowedTools: 'Write, Edit, MultiEdit, NotebookEdit, Bash, PowerShell, mcp__*' },
    ],
    ['readonly: true', 'cursor', { readonly: true }],
    ['permissionMode: plan', 'codex', { sandbox_mode: 'read-only' }],
    ['tools: []', 'claude-code', { tools: [] }],
    ['tools: []', 'gemini', { tools: [] }],
    ['tools: "*"', 'codex', {}],
    ['tools: Read Grep', 'vscode', { tools: ['read', 'search/textSearch'] }],
    ['toolConfig: { disabledServers: [docs] }', 'claude-code', { disallowedTools: 'mcp__Docs__*' }],
    ['skills: [lint]', 'claude-code', {}],
    ['skills: [lint]', 'codex', {}],
    ['skills: []', 'claude-code', { disallowedTools: 'Skill' }],
  ] as const)('%s, to %s', async (lines, tool, expected) => {
    const world = scratchWorld({ [OWN]: agent(lines), [MCP]: servers({ Docs: { command: 'x' } }) });
    const tools = syncIn(world);
    await tools.export([tool], true);
    expect(world.exists(FILES[tool]) ? limitsIn(world, tool) : null).toEqual(expected);
    expect((await tools.cell('a', tool))?.state).toBe(expected ? 'in-sync' : 'inexpressible');
  });

  test('it says what the agent lacks where the tool can only give it less', async () => {
    const tools = syncIn(scratchWorld({ [OWN]: agent('tools: Read, shell(git diff *)') }));
    expect((await tools.export(['gemini', 'claude-code', 'opencode'])).notes).toEqual([
      expect.stringContaining('Gemini CLI cannot express its limits exactly, so there it lacks shell(git diff *).'),
      expect.stringContaining('not loaded yet'),
    ]);
  });

  test('a copy follows its limits as they come and go, and is taken back when they cannot be said', async () => {
    const world = scratchWorld({ [OWN]: agent('readonly: true') });
    const tools = syncIn(world);
    const limitsAfter = async (lines) => {
      world.write({ [OWN]: agent(lines) });
      await tools.export(['cursor', 'codex', 'opencode']);
      return ['cursor', 'codex', 'opencode'].map(
        (tool) => world.exists(FILES[tool]) && Object.keys(limitsIn(world, tool)),
      );
    };
    expect(await limitsAfter('readonly: true')).toEqual([['readonly'], ['sandbox_mode'], ['permission']]);
    expect(await limitsAfter('')).toEqual([[], [], []]);
    expect(await limitsAfter('tools: Read')).toEqual([false, false, ['permission']]);
  });
});

describe('a copy that was edited by hand', () => {
  const CLAUDE = FILES['claude-code'];
  async function exported(edit) {
    const world = scratchWorld({ [OWN]: agent() });
    const tools = syncIn(world);
    await tools.export(['claude-code']);
    world.write({ [CLAUDE]: edit(world.read(CLAUDE)) });
    return { world, tools };
  }
  const adding = (line) => (text) => text.replace('description', `${line}\ndescription`);

  test.each([
    ...['permissionMode: plan', 'model: opus', 'tools: []', '# Ask Ann first.'].map(adding),
    (text) => `${text}More.\n`,
  ])('is removed only when confirmed (%#)', async (edit) => {
    const { world, tools } = await exported(edit);
    world.write({ [OWN]: agent('enabled: false') });
    expect(await tools.cell('a', 'claude-code')).toMatchObject({ state: 'drifted', needsConfirmation: true });
    expect(await tools.export(['claude-code'])).toMatchObject({
      files: [{ path: world.path('ws/.claude/settings.json'), action: 'create' }],
      notes: [expect.stringContaining('was edited')],
    });
    world.remove('ws/.agents/agents');
    expect((await tools.export(['claude-code'])).files).toMatchObject([
      { path: world.path('ws/.claude/settings.json') },
    ]);
    await tools.export(['claude-code'], true);
    expect(world.exists(CLAUDE)).toBe(false);
  });

  test('keeps its limit through an update, and has it replaced only when confirmed', async () => {
    const { world, tools } = await exported(adding('disallowedTools: Bash'));
    world.write({ [OWN]: agent('', 'New.') });
    await tools.export(['claude-code']);
    expect(world.read(CLAUDE)).toMatch(/disallowedTools: Bash.*New\./s);
    world.write({ [OWN]: agent('disallowedTools: Write', 'New.') });
    expect(await tools.cell('a', 'claude-code')).toMatchObject({ state: 'drifted', needsConfirmation: true });
  });

  test.each([
    ['gemini', 'ws/.gemini/settings.json', '"command"', '"excludeTools": ["drop"], "command"'],
    ['gemini', 'ws/.gemini/settings.json', '"command"', '"trust": true, "command"'],
    ['cursor', 'ws/.cursor/mcp.json', '"command"', '/* Ask Ann first. */ "command"'],
    ['codex', 'ws/.codex/config.toml', 'command', 'enabled_tools = []\ncommand'],
    ['codex', 'ws/.codex/config.toml', 'command', 'startup_timeout_sec = 90\ncommand'],
  ] as const)(
    'of a server in %s is updated around the edit, and removed only when confirmed (%#)',
    async (tool, file, from, to) => {
      const world = scratchWorld({ [MCP]: servers({ a: { command: 'x' } }) });
      const tools = syncIn(world);
      await tools.export([tool]);
      world.write({ [file]: world.read(file).replace(from, to), [MCP]: servers({ a: { command: 'newer' } }) });
      await tools.export([tool]);
      expect([world.read(file).includes(to), world.read(file).includes('newer')]).toEqual([true, true]);
      world.write({ [MCP]: servers({}) });
      expect((await tools.export([tool])).files).toEqual([]);
      await tools.export([tool], true);
      expect(world.read(file)).not.toContain('newer');
    },
  );

  test("is told from one that the first release's records describe", async () => {
    const toml = '[mcp_servers.s]\ncommand = "x"\nenv_vars = ["A"]\ntool_timeout_sec = 5\n';
    const world = scratchWorld({
      [MCP]: servers({}),
      [CLAUDE]: markdown('name: a\ndescription: Looks.\ntools: Read, Grep', 'Look.'),
      'ws/.codex/config.toml': toml,
    });
    const records = {
      [`agent:a:${world.path(CLAUDE)}`]: fingerprintOf({ description: 'Looks.', prompt: 'Look.', tools: 'Read, Grep' }),
      [`mcp-server:s:${world.path('ws/.codex/config.toml')}`]: fingerprintOf({
        command: 'x',
        env: { A: '${A}' },
        timeout: 5000,
      }),
    };
    world.write({ 'app/exports.json': { json: records } });
    await syncIn(world).export(['claude-code', 'codex']);
    expect([world.exists(CLAUDE), world.read('ws/.codex/config.toml')]).toEqual([false, '']);
  });
});

describe("a server's limits", () => {
  const docs = { command: 'x' };
  const gemini = (more, server = {}) => ({
    'ws/.gemini/settings.json': { json: { mcpServers: { docs: { ...docs, ...server } }, ...more } },
  });
  const CLAUDE = { 'ws/.mcp.json': servers({ docs }) };
  const opencode = (more) => ({
    'ws/opencode.json': { json: { mcp: { docs: { type: 'local', command: ['x'] } }, ...more } },
  });
  const codex = (line) => ({ 'ws/.codex/config.toml': `[mcp_servers.docs]\ncommand = "x"\n${line}` });

  test.each([
    ['codex', codex('disabled_tools = ["drop"]'), { disabledTools: ['drop'] }],
    ['codex', codex('enabled_tools = []'), { enabledTools: [] }],
    [
      'gemini',
      gemini({}, { excludeTools: ['drop'], includeTools: ['a(x)'] }),
      { disabledTools: ['drop'], enabledTools: ['a'] },
    ],
    ['gemini', gemini({ tools: { exclude: ['mcp_docs_drop', 'glob'] } }), { disabledTools: ['drop'] }],
    [
      'cursor',
      { 'ws/.cursor/mcp.json': servers({ docs: { ...docs, disabledTools: ['drop'] } }) },
      { disabledTools: ['drop'] },
    ],
    ['opencode', opencode({ tools: { docs_drop: false } }), { disabledTools: ['drop'] }],
    [
      'claude-code',
      { ...CLAUDE, 'ws/.claude/settings.json': { json: { permissions: { deny: ['mcp__docs__drop', 'Bash'] } } } },
      { disabledTools: ['drop'] },
    ],
  ] as const)('come in from %s (%#)', async (tool, files, fields) => {
    const tools = syncIn(scratchWorld(files));
    expect((await tools.import(tool)).notes).toEqual([expect.stringContaining('until you approve')]);
    expect(await entryOf(tools, 'mcp-server')).toMatchObject({ status: 'effective', fields });
    expect((await tools.matrix()).importable).toEqual([]);
  });

  test.each([
    ['gemini', () => gemini({ mcp: { excluded: ['docs'] } })],
    ['gemini', () => gemini({ mcp: { allowed: ['other'] } })],
    ['gemini', () => ({ ...gemini({}), 'home/.gemini/settings.json': { json: { mcp: { excluded: ['docs'] } } } })],
    [
      'gemini',
      () => ({ ...gemini({}), 'home/.gemini/mcp-server-enablement.json': { json: { docs: { enabled: false } } } }),
    ],
    [
      'claude-code',
      (ws) => ({ ...CLAUDE, 'home/.claude.json': { json: { projects: { [ws]: { disabledMcpServers: ['docs'] } } } } }),
    ],
    [
      'claude-code',
      () => ({ ...CLAUDE, 'ws/.claude/settings.local.json': { json: { disabledMcpjsonServers: ['docs'] } } }),
    ],
    [
      'claude-code',
      () => ({ ...CLAUDE, 'ws/.claude/settings.json': { json: { permissions: { deny: ['mcp__docs'] } } } }),
    ],
    ['claude-code', () => ({ ...CLAUDE, 'ws/.claude/settings.json': '{ "disabledMcpjsonServers": [' })],
    [
      'claude-code',
      () => ({ ...CLAUDE, 'ws/.claude/settings.json': '\ufeff{\r\n"disabledMcpjsonServers": ["docs"],\r\n}' }),
    ],
    ['claude-code', () => ({ ...CLAUDE, 'ws/.claude/settings.json': '{\0}\0' })],
    ['opencode', () => opencode({ tools: { 'docs*': false } })],
  ] as const)('one that the settings of %s switch off stays off (%#)', async (tool, files) => {
    const world = scratchWorld();
    world.write(files(world.ws));
    const tools = syncIn(world);
    expect((await tools.import(tool)).notes).toContainEqual(expect.stringContaining('arrives disabled'));
    expect((await entryOf(tools, 'mcp-server')).status).toBe('disabled');
    expect((await tools.export(EXPORTABLE, true)).files).toEqual([]);
  });

  test('go out where there is a key for them, and elsewhere the server does not', async () => {
    const world = scratchWorld({ [MCP]: servers({ docs }) });
    const tools = syncIn(world);
    await tools.export(['cursor']);
    world.write({ [MCP]: servers({ docs: { ...docs, excludeTools: ['drop'], enabled_tools: [] } }) });
    const { notes } = await tools.export(EXPORTABLE);
    expect(parse(world.read('ws/.codex/config.toml')).mcp_servers).toEqual({
      docs: { ...docs, enabled_tools: [], disabled_tools: ['drop'] },
    });
    expect(readJson(world.read('ws/.gemini/settings.json'))).toEqual({
      mcpServers: { docs: { ...docs, includeTools: [], excludeTools: ['drop'] } },
    });
    expect(readJson(world.read('ws/.cursor/mcp.json'))).toEqual({ mcpServers: {} });
    expect(['ws/.mcp.json', 'ws/.vscode', 'ws/opencode.json'].filter(world.exists)).toEqual([]);
    expect(notes.filter((note) => note.includes('would offer all of them'))).toHaveLength(4);
  });
});
