// A repository's files may hold anything. No loader may throw on them, hang, open what lies outside, or show a secret.
import { dump } from 'js-yaml';
import { stringify } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { Files } from '../../../electron/tools/load/files.ts';
import { LOADERS } from '../../../electron/tools/load/index.ts';
import { type Random, seeded } from '../../agents/random.ts';
import { inspectWorld, loadAs } from '../../support/loading.ts';
import { scratchWorld } from '../../support/scratch.ts';
import { markdown, skill } from '../../support/world.ts';

const SECRET = 'tok3n-of-the-user';
const GIT = { 'ws/.git/HEAD': 'ref: refs/heads/main\n' };

function loadAll(world) {
  const { ws, home, env } = world;
  const start = { cwd: ws, gitRoot: ws, home, env, platform: process.platform, assumeTrusted: true };
  const files = new Files({ repository: ws, agentFolders: [ws] });
  return Object.values(LOADERS).map(({ load }) => load(files, start));
}

describe('junk', () => {
  const servers = { a: { command: 'run', args: ['x'], env: { A: 'b' } }, b: { type: 'http', url: 'https://b.test' } };
  const hooks = { PreToolUse: [{ hooks: [{ type: 'command', command: 'run' }] }] };
  const named = { name: 'a', description: 'Helps' };
  const manifest = { ...named, version: '1.0.0', skills: './skills', dependencies: ['b'], mcpServers: servers };
  const SOUND = {
    'ws/.claude/settings.json': {
      env: { ANTHROPIC_MODEL: 'm', SLASH_COMMAND_TOOL_CHAR_BUDGET: '9000' },
      claudeMdExcludes: ['**/x.md'],
      permissions: { deny: ['Read(x)'] },
      enabledPlugins: { 'a@m': true },
      extraKnownMarketplaces: { m: { source: { source: 'directory', path: '.' } } },
      deniedMcpServers: [{ serverUrl: 'https://*' }, { serverName: 'a' }],
      hooks,
    },
    'home/.claude/settings.json': {
      pluginConfigs: { 'agents-md@builtin': { options: { projectInstructions: 'both' } } },
    },
    'home/.claude.json': { mcpServers: servers, skillUsage: { a: { usageCount: 1 } } },
    'home/.claude/plugins/installed_plugins.json': { plugins: { 'b@m': [{ scope: 'user', installPath: '/b' }] } },
    'ws/.claude-plugin/marketplace.json': { plugins: [{ name: 'a', source: './', skills: ['./skills'] }] },
    'ws/.claude-plugin/plugin.json': manifest,
    'ws/.mcp.json': { mcpServers: servers },
    'ws/.claude/rules/a.md': { paths: ['src/**'], globs: '*.ts' },
    'ws/.claude/agents/a.md': { ...named, hooks },
    'ws/.claude/skills/a/SKILL.md': { ...named, paths: 'src/**', 'disable-model-invocation': false },
    'ws/.agents/skills/a/SKILL.md': { ...named, metadata: { 'short-description': 'a' } },
    'ws/.agents/skills/a/agents/openai.yaml': { policy: { allow_implicit_invocation: false, products: ['codex'] } },
    'ws/.codex/config.toml': {
      mcp_servers: servers,
      model_instructions_file: '../AGENTS.md',
      project_doc_fallback_filenames: ['a.md'],
      project_doc_max_bytes: 4,
      agents: { a: { description: 'a', config_file: 'agents/a.toml' } },
      plugins: { 'a@m': { enabled: true } },
    },
    'home/.codex/config.toml': { project_root_markers: ['.git'], skills: { config: [{ path: 'a', enabled: false }] } },
    'ws/.codex/agents/a.toml': { ...named, developer_instructions: 'Help.', nickname_candidates: ['a'] },
    'ws/.gemini/settings.json': {
      mcpServers: servers,
      context: { fileName: ['AGENTS.md'], includeDirectories: ['.'], memoryBoundaryMarkers: ['.git'] },
      mcp: { allowed: ['a'], excluded: ['b'] },
      security: { allowedExtensions: ['.*'] },
      tools: { core: ['a'] },
    },
    'home/.gemini/extensions/a/gemini-extension.json': { ...manifest, contextFileName: 'a.md' },
    'home/.gemini/extensions/a/.gemini-extension-install.json': { source: '/a', type: 'git' },
    'home/.gemini/extensions/extension-enablement.json': { a: { overrides: ['!/a/*'] } },
    'ws/.gemini/agents/a.md': { ...named, tools: ['read_file'], mcp_servers: servers },
    'ws/.gemini/commands/a.toml': { prompt: 'a', description: 'a' },
    'ws/opencode.json': {
      instructions: ['*.md'],
      skills: { paths: ['a'], urls: ['https://a.test'] },
      plugin: ['a', './b'],
      agent: { a: { ...named, prompt: '{file:AGENTS.md}' } },
      mcp: { a: { type: 'remote', url: 'https://a.test', enabled: true } },
      permission: { skill: { '*': 'deny' } },
    },
    'ws/.opencode/agents/b.md': { ...named, mode: 'all' },
    'ws/.opencode/commands/a.md': named,
    'ws/.cursor/rules/a.mdc': { description: 'a', globs: ['*.ts'], alwaysApply: false },
    'ws/.cursor/mcp.json': { mcpServers: servers },
    'ws/.vscode/settings.json': {
      'chat.instructionsFilesLocations': { 'docs/*': true },
      'chat.pluginLocations': { '.': true },
      'chat.mcp.discovery.enabled': true,
    },
    'ws/.github/instructions/a.instructions.md': { applyTo: '**' },
  };
  const TEXTS = ['', 'constructor', '__proto__', '\0', '[', '**(', '../..', '~/', '{file:}', 'a/'.repeat(35_000)];
  const ODD_MAPS = [{ toString: 1 }, [{ toString: 1 }], JSON.parse('{"__proto__": {"name": 1}}')];
  const JUNK = [
    ...TEXTS,
    ...TEXTS.map((text) => [text]),
    ...ODD_MAPS,
    ...ODD_MAPS,
    null,
    true,
    -1,
    1e300,
    [],
    [[]],
    {},
  ];

  /** A fault often costs a whole file, and would hide a second one, so only one value or key is replaced. */
  function spoil(value, random: Random) {
    if (typeof value !== 'object' || random.chance(0.1)) return random.pick(JUNK);
    const key = random.pick(Object.keys(value));
    if (Array.isArray(value)) return value.with(Number(key), spoil(value[key], random));
    return random.chance(0.1)
      ? { ...value, [random.pick(TEXTS)]: value[key] }
      : { ...value, [key]: spoil(value[key], random) };
  }

  function written(name: string, data): string {
    if (name.endsWith('.json')) return JSON.stringify(data);
    if (name.endsWith('.toml'))
      return data?.constructor === Object
        ? stringify(JSON.parse(JSON.stringify(data, (_, value) => value ?? 0)))
        : JSON.stringify(data);
    return name.endsWith('.yaml') ? dump(data) : markdown(dump(data).trimEnd(), 'See @a.md.');
  }

  test('no loader throws, whatever stands in place of a value, a key or the end of a file', () => {
    const world = scratchWorld({ ...GIT, 'ws/AGENTS.md': 'Ours.', 'ws/CLAUDE.md': '@AGENTS.md' });
    for (let seed = 1; seed <= 30; seed += 1) {
      const random = seeded(seed);
      for (const [name, data] of Object.entries(SOUND)) {
        const text = written(name, random.chance(0.6) ? spoil(data, random) : data);
        world.write({ [name]: random.chance(0.05) ? text.slice(0, random.int(0, text.length)) : text });
      }
      const entries = loadAll(world).flatMap((loaded) => loaded.entries);
      const odd = entries.filter(({ id, reason }) => typeof id !== 'string' || /\[object |\[native code/.test(reason));
      expect(odd, `seed ${seed}`).toEqual([]);
    }
  });
});

test('a set of keys that cannot be made into text is taken for no value', async () => {
  const odd = { toString: 1 };
  const world = scratchWorld({
    'ws/.claude/settings.json': {
      json: {
        env: { ANTHROPIC_MODEL: odd, SLASH_COMMAND_TOOL_CHAR_BUDGET: odd },
        enabledPlugins: { 'a@m': true },
        extraKnownMarketplaces: { m: { source: { source: odd } } },
      },
    },
    'ws/.claude/settings.local.json': { json: { hooks: { PreToolUse: [{ hooks: [{ type: odd }] }] } } },
    'ws/.claude/skills/a/SKILL.md': skill('Helps'),
  });
  expect((await loadAs('claude-code', world, { assumeTrusted: true })).states).toMatchObject({
    'ws/.claude/settings.local.json': 'rejected',
    'ws/.claude/skills/a/SKILL.md': 'loaded',
  });
});

describe('input that would take for ever', () => {
  test('aliases that multiply are not expanded', async () => {
    const levels = Array.from({ length: 12 }, (_, at) => `k${at + 1}: &k${at + 1} [${`*k${at}, `.repeat(9)}]`);
    const bomb = markdown(['k0: &k0 x', ...levels, 'name: *k12', 'paths: *k12'].join('\n'), 'Text.');
    const files = ['.opencode/agents/a.md', '.gemini/agents/a.md', '.claude/agents/a.md', '.claude/rules/a.md'];
    const world = scratchWorld(Object.fromEntries(files.map((name) => [`ws/${name}`, bomb])));
    const { tools } = await inspectWorld(world, { assumeTrusted: true });
    for (const tool of ['opencode', 'gemini', 'claude-code']) {
      const agent = tools[tool].entries.find(({ kind, state }) => kind === 'agent' && state !== 'ignored');
      expect(agent).toMatchObject({ isUnopened: true, reason: expect.stringContaining('aliases') });
    }
  });

  test('a TOML key of very many parts is named as too deep', async () => {
    const world = scratchWorld({ ...GIT, 'ws/.codex/config.toml': `${'a.'.repeat(50_000)}a = 1\n` });
    const { entry } = await loadAs('codex', world, { assumeTrusted: true });
    expect(entry('ws/.codex/config.toml').reason).toContain('nested more than 64 deep');
  });

  test('links that multiply the ways to one folder are followed only so often', () => {
    const links = Array.from({ length: 100 }, (_, at) => [
      `ws/d${Math.floor(at / 10)}/l${at % 10}`,
      { link: `/ws/d${Math.floor(at / 10) + 1}` },
    ]);
    const world = scratchWorld({
      ...Object.fromEntries(links),
      'ws/d10/a.md': 'Text.',
      'ws/.claude/rules': { link: '/ws/d0' },
    });
    expect(loadAll(world)[0].entries).toMatchObject([{ kind: 'rule', state: 'loaded' }]);
  });

  test('a pattern that backtracks is given up, and its file is named', async () => {
    const [long, slow] = ['a'.repeat(200), `${'*a'.repeat(30)}b`];
    const patterns = {
      'ws/.claude/settings.json': { json: { claudeMdExcludes: [`**/${slow}`] } },
      'ws/.claude/settings.local.json': { json: { permissions: { deny: [`Read(${slow})`] } } },
      'ws/.gemini/settings.json': { json: { security: { allowedExtensions: ['(a+)+b'] } } },
      'ws/.geminiignore': slow,
      'ws/.vscode/settings.json': { json: { 'chat.instructionsFilesLocations': { [`.claude/rules/${slow}`]: true } } },
    };
    const world = scratchWorld({
      ...GIT,
      ...patterns,
      [`ws/.claude/rules/${long}.md`]: 'Text.',
      [`ws/${long}/GEMINI.md`]: 'Text.',
      'home/.gemini/extensions/a/gemini-extension.json': { json: { name: 'a', version: '1' } },
      'home/.gemini/extensions/a/.gemini-extension-install.json': { json: { source: long, type: 'git' } },
    });
    const { examined } = await inspectWorld(world);
    expect(examined.gaps).toEqual(
      Object.keys(patterns).map((name) => expect.stringContaining(`${world.path(name)}: A pattern`)),
    );
  });

  test('a search for a pattern of very many braces is left out, and that is said', async () => {
    const instructions = ['{a,b}'.repeat(500), `{a${',a'.repeat(500_000)}`];
    const { entries } = await loadAs(
      'opencode',
      scratchWorld({ ...GIT, 'ws/opencode.json': { json: { instructions } } }),
    );
    expect(entries.filter(({ reason }) => reason.includes('would take too long'))).toHaveLength(2);
  });

  test('each of many namesakes names only a few of the others', async () => {
    const text = markdown('name: same\ndescription: Helps');
    const skills = Array.from({ length: 40 }, (_, at) => [`ws/.agents/skills/s${at}/SKILL.md`, text]);
    const counts = loadAll(scratchWorld(Object.fromEntries(skills))).flatMap(({ entries }) =>
      entries.map(({ related = [] }) => related.length),
    );
    expect(Math.max(...counts)).toBe(20);
  });
});

test("a project's fallback name opens no file above it, even where the home is a repository", async () => {
  const world = scratchWorld({
    'home/.git/HEAD': 'ref: refs/heads/main\n',
    'home/.netrc': SECRET,
    'home/app/.codex/config.toml': 'project_doc_fallback_filenames = [".netrc"]',
  });
  const { files, tools } = await inspectWorld(world, { cwd: 'home/app', assumeTrusted: true });
  expect(files.opened()).not.toContain(world.path('home/.netrc'));
  expect(tools.codex.entries).toContainEqual(expect.objectContaining({ id: '~/.netrc', isUnopened: true }));
});

test('nothing of an address in a setting is shown but its host', async () => {
  const addresses = ['https', 'HTTPS', ' https', 'ftp', 'git+ssh', 'file'].flatMap((scheme) => [
    `${scheme}://user:${SECRET}@a.test/x`,
    `${scheme}://a.test/${SECRET}`,
    `${scheme}://a.test/x?key=${SECRET}`,
  ]);
  const server = { url: addresses[0], args: [SECRET], env: { KEY: SECRET }, headers: { Key: SECRET } };
  const world = scratchWorld({
    ...GIT,
    'ws/.agents/skills/a/SKILL.md': skill('Helps'),
    'ws/opencode.json': {
      json: { instructions: addresses, plugin: addresses, skills: { paths: addresses, urls: addresses } },
    },
    'ws/.mcp.json': { json: { mcpServers: { server } } },
    'ws/.cursor/mcp.json': { json: { servers: { server } } },
    'ws/.gemini/settings.json': { json: { mcpServers: { server } } },
    'ws/.codex/config.toml': stringify({ mcp_servers: { server }, model_instructions_file: addresses[0] }),
    'home/.codex/config.toml': stringify({ agents: { a: { description: 'a', config_file: addresses[0] } } }),
  });
  const shown = JSON.stringify(loadAll(world), (key, value) => (key === 'definition' ? undefined : value));
  expect(shown).toContain('https://a.test/…');
  expect(shown).not.toContain(SECRET);
});
