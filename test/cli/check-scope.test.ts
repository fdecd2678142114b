import { describe, expect, test } from 'vitest';
import type { Diagnostic } from '../../shared/diagnostics.ts';
import { cloneOf, git } from '../support/git.ts';
import { scratchWorld } from '../support/scratch.ts';
import { type Files, markdown, type World } from '../support/world.ts';

const GATE = ['check', '--scope', 'workspace'];
const named = (name: string, more = '') => markdown(`name: ${name}\ndescription: Does ${name}.${more}`, 'Do it.');
const inFolder = (folder: string, files: Files) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]));

async function found(world: World, ...more: string[]): Promise<string[]> {
  const diagnostics: Diagnostic[] = await world.json(...GATE, ...more);
  return diagnostics.map(({ code, source }) => `${source.path.slice(world.ws.length + 1)}:${source.line} ${code}`);
}

test('two clones get one answer, whatever their machines hold', async () => {
  const world = scratchWorld();
  cloneOf(world, {
    '.gitignore': 'CLAUDE.local.md\n/.agents/skills/mine\n/build\n',
    // Codex cuts this file at a line that depends on its line endings.
    'AGENTS.md': 'A short line.\n'.repeat(3000),
    'CLAUDE.md': '@AGENTS.md\n@../above.md\n@~/mine.md\n',
    '.codex/config.toml':
      'model_instructions_file = "~/mine.md"\n[agents.far]\nconfig_file = "../../far.toml"\n[skills]\nmax_context_tokens = 200\n',
    '.agents/mcp.json': '{\n  "mcpServers": 1,,\n}\n',
    '.agents/skills/shared': { link: '../../../shared' },
    '.agents/skills/inside': { link: '../../tools/inside' },
    'tools/inside/SKILL.md': named('inside'),
    '.claude/rules/built.md': markdown('description: Built\npaths: build/*.js', 'Rule.'),
    '.claude/rules/source.md': markdown('paths: src/*.ts', 'Rule.'),
    'src/index.ts': '',
    // So many skills overflow Codex's list, which holds their paths.
    ...Object.fromEntries(Array.from({ length: 25 }, (_, n) => [`.agents/skills/s${n}/SKILL.md`, named(`s${n}`)])),
    'packages/api/.agents/models.json': '{',
  });
  const other = 'home/work/a much longer name for this clone';
  git(world, '.', 'clone', '--config', 'core.autocrlf=true', 'ws-origin', other);
  world.write({
    'app/config.toml': 'not [toml',
    ...inFolder('home', {
      '.agents/mcp.json': '{',
      '.agents/skills/dead': { link: 'nowhere' },
      '.claude/settings.json': '{',
      'moved/settings.json': '{',
      'moved/config.toml': 'project_doc_max_bytes = 100000',
      '.gemini/settings.json': '{',
      '.config/git/ignore': 'src\n',
      '.ripgreprc': '--glob=!src\n',
      'mine.md': '',
      'work/.gitignore': '*\n',
      'work/CLAUDE.md': '@gone.md\n',
      'work/above.md': '@gone.md\n',
      'work/far.toml': 'not [toml',
      'work/shared/SKILL.md': '---\nbroken',
    }),
    ...inFolder(other, {
      '.git/info/exclude': 'src\n',
      'CLAUDE.local.md': '@gone.md\n',
      '.claude/settings.local.json': '{',
      '.agents/skills/mine/SKILL.md': '---\nbroken',
      '.agents/skills/empty': { folder: true },
      'build/out.js': '',
    }),
  });
  expect(world.read(`${other}/CLAUDE.md`)).toContain('\r\n');
  const moved = world.path('home/moved');
  const env = { CLAUDE_CONFIG_DIR: moved, CODEX_HOME: moved, RIPGREP_CONFIG_PATH: world.path('home/.ripgreprc') };
  const bare = { HOME: world.path('none'), DOTDECK_HOME: world.path('none/app') };
  const before = world.list();

  for (const format of ['text', 'sarif']) {
    const args = [...GATE, '--verbose', '--format', format];
    const [first, second] = await Promise.all([
      world.run(args, { env: bare }),
      world.run(args, { env, cwd: `${other}/packages/api` }),
    ]);
    expect(second).toEqual(first);
    expect(first).toMatchObject({ code: 1, stderr: '' });
    expect(first.stdout).not.toMatch(/dotdeck-test-|no-home|outside-the-repository/);
  }
  expect(await found(world)).toEqual([
    '.agents/mcp.json:2 parse_error',
    '.agents/skills/inside:1 path_escape',
    '.agents/skills/shared:1 path_escape',
    'packages/api/.agents/models.json:1 parse_error',
    expect.stringMatching(/^.agents\/skills\/s\d+\/SKILL.md:3 skill_undescribed$/),
    '.agents/skills/shared:1 not_examined',
    '.claude/rules/built.md:3 unmatched_glob',
    '.codex/config.toml:3 not_examined',
    'AGENTS.md:2341 instructions_cut',
  ]);
  expect(world.list()).toEqual(before);
});

test('a file counts if Git tracks it or would, and not if only the rules keep it out', async () => {
  const world = scratchWorld();
  cloneOf(world, { '.gitignore': '*.json\n!/.agents/models.json\n', '.agents/mcp.json': '{' });
  world.write({ 'ws/.agents/models.json': '{', 'ws/.agents/hooks.json': '{' });
  expect(await found(world)).toEqual(['.agents/mcp.json:1 parse_error', '.agents/models.json:1 parse_error']);
});

test('a link that leaves the repository is refused even where it comes back', async () => {
  const world = scratchWorld({
    'ws/docs/guide.md': 'Text.',
    'ws/AGENTS.md': { link: '../ws/docs/guide.md' },
    'ws/.agents/rules/a.md': { link: '/ws/docs/guide.md' },
  });
  expect(await found(world, '--trusted-root', '.')).toEqual([
    '.agents/rules/a.md:1 path_escape',
    'AGENTS.md:1 path_escape',
  ]);
});

test('a setting that names a file or a variable of the user is no fault', async () => {
  const opencode = {
    instructions: ['~/a.md', '../b.md'],
    plugin: ['../p.js'],
    skills: { paths: ['~/skills'] },
    mcp: { docs: { type: 'remote', url: '{env:DOCS_URL}', headers: { key: '{file:~/.key}' } } },
  };
  const world = scratchWorld({ 'ws/opencode.json': { json: opencode } });
  const { code, stdout } = await world.run([...GATE, '--fail-on', 'warning', '--verbose']);
  expect(stdout).not.toMatch(/warning|dotdeck-test-/);
  expect(stdout).toContain('OpenCode would load');
  expect(code).toBe(0);
});

test("the team's tools count, and without a list the gate still says where Codex cuts AGENTS.md", async () => {
  const world = scratchWorld({
    'ws/AGENTS.md': 'A short line.\n'.repeat(3000),
    'ws/.agents/skills/a/SKILL.md': `\ufeff${named('a')}`,
  });
  const foundWith = (tools: string) => {
    world.write({ 'ws/.agents/dotdeck.toml': tools });
    return found(world);
  };
  const cut = 'AGENTS.md:2341 instructions_cut';
  expect(await found(world)).toEqual([cut]);
  expect(await foundWith('\ufefftools = ["Codex"]\r\n')).toEqual(['.agents/skills/a/SKILL.md:1 rejected_by_tool', cut]);
  expect(await foundWith('\ntools = ["cursor", "claude"]')).toEqual(['.agents/dotdeck.toml:2 invalid_value']);
});

test("a package's check leaves out its neighbours, keeps what the root accepts, and gives hints that work", async () => {
  const conflict = '<<<<<<< HEAD\na\n=======\nb\n>>>>>>> main\n';
  const world = scratchWorld({
    'ws/.git': { folder: true },
    'ws/CLAUDE.md': conflict,
    'ws/web/CLAUDE.md': conflict,
    'ws/api/.agents/mcp.json': '{"mcpServers": {"a": {"command": "a", "timeout": 30}}}',
  });
  const own: Diagnostic[] = await world.json('check', '-C', 'api');
  expect(own.map(({ source }) => source.path)).toEqual(
    ['CLAUDE.md', 'api/.agents/mcp.json'].map((name) => world.path('ws', name)),
  );
  const { stdout } = await world.run([...GATE, '--fail-on', 'warning']);
  expect(stdout).toContain('"dotdeck check -C api", without --scope, says how');
  expect(stdout).toContain('dotdeck check --scope workspace --accept "REASON" --only FILE:LINE');
  world.write({
    'ws/.agents/dotdeck.toml': '[accepted.short_timeout]\n"api/.agents/mcp.json" = "A stub"\n"gone" = "Old"',
  });
  expect(await found(world, '-C', 'api')).toEqual([]);
});

describe('in a repository of packages', () => {
  const files = inFolder('ws', {
    '.git': { folder: true },
    '.agents/skills/bad/SKILL.md': markdown('name: bad'),
    'packages/a/.agents/mcp.json': '{',
    'packages/b/.claude/settings.json': '{\n,}',
    'packages/c/.agents': { link: '../../.agents' },
    'plugins/p/.claude-plugin/plugin.json': { json: { name: 'p' } },
    'plugins/p/.mcp.json': { json: { docs: { command: 'docs' } } },
    'test/fixtures/broken/.agents/mcp.json': '{',
  });

  test('the root checks each set-up once, and names the samples that it passes over', async () => {
    expect(await found(scratchWorld(files))).toEqual([
      '.agents/skills/bad/SKILL.md:1 missing_field',
      'packages/a/.agents/mcp.json:1 parse_error',
      'packages/b/.claude/settings.json:2 rejected_by_tool',
      'test/fixtures:1 not_examined',
    ]);
  });

  test('-C narrows the check, and paths still start at the root', async () => {
    const { stdout } = await scratchWorld(files).run([...GATE, '-C', 'test/fixtures/broken']);
    expect(stdout).toMatch(/^test\/fixtures\/broken\/.agents\/mcp.json:1:2: error .*\n1 error in 0 entries/);
  });

  test("the root accepts a package's finding, in either scope", async () => {
    const accepted = '[accepted.rejected_by_tool]\n"packages/b/.claude/settings.json" = "A sample"\n';
    const world = scratchWorld({ ...files, 'ws/.agents/dotdeck.toml': accepted });
    const [gate, all] = await Promise.all([world.run(GATE), world.run(['check'])]);
    expect(gate.stdout).toMatch(/3 nested set-ups.* 1 accepted finding.\n$/);
    expect(gate.stdout + all.stdout).not.toMatch(/rejected_by_tool|unmatched_acceptance/);
  });
});

test.each([
  [['--config', 'a.toml'], '--config'],
  [['--dry-run'], 'A fix'],
  [['--json', '--format', 'sarif'], '--json and --format'],
  [['--trusted-root', '../home'], 'outside the repository'],
  [['-C', '../home'], 'holds your home'],
  [['-C', 'gone'], 'does not exist'],
])('%j contradicts the scope', async (args, words) => {
  expect(await scratchWorld().run([...GATE, ...args])).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining(words),
  });
});
