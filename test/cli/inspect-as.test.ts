import { expect, test } from 'vitest';
import { agent } from '../../electron/library/index.ts';
import { toolViewSchema } from '../../shared/inspection.ts';
import { errorWithCode } from '../support/errors.ts';
import { scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';

const TOKEN = ['ghp', 'x7Kq2LmZ9vB4nR8tW1cY5dF3hJ6sA0pE4uGo'].join('_');
const REPOSITORY = {
  'ws/.git/HEAD': '',
  'ws/AGENTS.md': 'Use tabs.',
  'ws/CLAUDE.local.md': 'Mine.',
  'ws/pkg/AGENTS.md': 'Use spaces here.',
  'ws/.mcp.json': { json: { mcpServers: { docs: { command: 'docs', args: ['--token', TOKEN] } } } },
  'ws/.codex/config.toml': '[mcp_servers.search]\ncommand = "search"\n',
  'ws/.claude/skills/tidy/SKILL.md': markdown(`description: Tidies with ${TOKEN}.`, 'Steps.'),
};
/** `check` warns of a token in a skill, which would stand beside the tools' problems. */
const NO_TOKEN = { ...REPOSITORY, 'ws/.claude/skills/tidy/SKILL.md': markdown('description: Tidies.', 'Steps.') };

const stateOf = ({ entries }, id) => entries.find((entry) => entry.id === id)?.state;

test('--as gives one tool, or a list of all, and needs no .agents folder', async () => {
  const world = scratchWorld(REPOSITORY);
  const before = world.list();
  const [one, all] = await Promise.all([
    world.json('inspect', '--as', 'claude-code'),
    world.json('inspect', '--as', 'all'),
  ]);
  expect(Object.keys(one)).toEqual(['tool', 'checkedAgainst', 'entries']);
  expect(one.entries).toContainEqual(
    expect.objectContaining({
      kind: 'instructions',
      path: world.path('ws/AGENTS.md'),
      state: 'ignored',
      reason: expect.stringContaining('CLAUDE.local.md'),
    }),
  );
  expect(all.map(({ tool, checkedAgainst }) => [tool, checkedAgainst.replace(/\d+/g, 'N')])).toEqual([
    ...['claude-code', 'codex', 'gemini', 'opencode'].map((tool) => [tool, 'N.N.N']),
    ...['cursor', 'vscode'].map((tool) => [tool, 'documentation']),
    ['dotdeck', 'N.N.N'],
  ]);
  expect(all[0]).toEqual(one);
  for (const view of all) expect(toolViewSchema.parse(view)).toEqual(view);
  expect(JSON.stringify(all)).not.toContain(TOKEN);
  expect(world.list()).toEqual(before);

  const builder = agent().environment(world.env).config().workspace(world.ws);
  expect(await builder.inspect({ as: 'all' })).toStrictEqual(all);
  await expect(builder.inspect({ as: 'emacs' })).rejects.toEqual(errorWithCode('config'));
});

test('the tool starts in the folder of -C, or else where the command is run', async () => {
  const world = scratchWorld(REPOSITORY);
  const inPackage = await world.run(['inspect', '--as', 'codex', '--json'], { cwd: 'ws/pkg' });
  expect(stateOf(JSON.parse(inPackage.stdout), 'pkg/AGENTS.md')).toBe('loaded');
  expect(await world.json('inspect', '--as', 'codex', '-C', 'pkg')).toEqual(JSON.parse(inPackage.stdout));
  const atRoot = await world.run(['inspect', '--as', 'codex', '--json', '-C', '..'], { cwd: 'ws/pkg' });
  expect(stateOf(JSON.parse(atRoot.stdout), 'pkg/AGENTS.md')).toBe('ignored');
});

test("--assume-trusted lifts a tool's trust and Dotdeck's approvals, and records neither", async () => {
  const world = scratchWorld({
    ...REPOSITORY,
    'ws/.agents/mcp.json': { json: { mcpServers: { own: { command: 'own' } } } },
  });
  const states = async (...flags) => {
    const views = await world.json('inspect', '--as', 'all', ...flags);
    return [stateOf(views[1], 'search'), stateOf(views.at(-1), 'own')];
  };
  expect(await states('--assume-trusted')).toEqual(['loaded', 'loaded']);
  expect(await states()).toEqual(['untrusted', 'untrusted']);
  const [{ fingerprint }] = await world.json('trust', 'list');
  await world.run(['trust', 'approve', 'mcp-server', 'own', '--fingerprint', fingerprint]);
  expect(await states()).toEqual(['untrusted', 'loaded']);
  expect(await world.run(['inspect', '--assume-trusted'])).toMatchObject({ code: 2, stdout: '' });
});

test('the text gives the reasons, and a plain inspect ends by naming what other tools have', async () => {
  const world = scratchWorld({ ...REPOSITORY, 'ws/.claude/rules/\u001b[2Jred.md': 'Red.' });
  const [one, all, plain, manifest] = await Promise.all([
    world.run(['inspect', '--as', 'claude-code']),
    world.run(['inspect', '--as', 'all']),
    world.run(['inspect']),
    world.json('inspect'),
  ]);
  expect(one.stdout).toMatch(/ AGENTS\.md +ignored\n.*CLAUDE\.local\.md.* Fix: Add @AGENTS\.md/);
  expect(one.stdout + all.stdout).not.toContain('\u001b');
  expect(all.stdout).toMatch(/^ {2}docs +loaded +ignored/m);
  expect(all.stdout).toContain('Cursor: rules from documentation alone.');
  expect(plain.stdout).toMatch(
    /Other tools\n {2}Claude Code .*1 skill, 1 MCP server.*\n {2}Codex .*untrusted\n.*--as.*\n$/,
  );
  expect(manifest.diagnostics.filter(({ tools }) => tools)).toEqual([]);
});

test("check warns of the tools' problems under codes of their own, and still passes", async () => {
  const world = scratchWorld({
    ...NO_TOKEN,
    'ws/.agents/skills/small/skill.md': markdown('name: small\ndescription: Small.'),
  });
  const { stdout, code } = await world.run(['check', '--json']);
  const found = JSON.parse(stdout);
  expect(code).toBe(0);
  expect(found).toContainEqual(expect.objectContaining({ code: 'instructions_hidden', severity: 'warning' }));
  expect(found.filter(({ tools }) => !tools)).toEqual((await world.json('inspect')).diagnostics);
});

test('each fix that check prints can be pasted, and takes its problem away', async () => {
  const world = scratchWorld({ ...NO_TOKEN, 'ws/AGENTS.md': 'Use tabs.\n'.repeat(4000) });
  const { stdout } = await world.run(['check']);
  const commands = [...stdout.matchAll(/^ {2}dotdeck (check .*?) {2}#/gm)].map(([, words]) => words.split(' '));
  expect(commands.map((words) => words.includes('--global'))).toEqual([false, true, false]);
  for (const words of commands) expect(await world.run(words)).toMatchObject({ code: 0 });
  expect(world.read('home/.codex/config.toml')).toMatch(/^project_doc_max_bytes = \d+$/m);
  const after = await world.run(['check']);
  expect(after.stdout).toMatch(/^1 note in .*, and in what Claude Code and Codex would load\.$/m);
});

test('a file that stops its tool is rejected at its line, and the rest say what holds once it is fixed', async () => {
  const world = scratchWorld({ ...REPOSITORY, 'home/.codex/config.toml': 'model = "a"\nhalf =' });
  const { entries } = await world.json('inspect', '--as', 'codex');
  expect(entries).toContainEqual(expect.objectContaining({ id: '~/.codex/config.toml', state: 'rejected', line: 2 }));
  expect(entries.find(({ id }) => id === 'AGENTS.md')).toMatchObject({
    state: 'loaded',
    reason: expect.stringMatching(/^Codex does not start until .*config.toml is fixed. After that: /),
  });
  expect((await world.run(['inspect'])).stdout).toContain('Codex does not start');
});

test('a file that a tool gets through a link has the state of that link, and names it', async () => {
  const world = scratchWorld({
    'ws/AGENTS.md': 'Use tabs.',
    'ws/CLAUDE.md': { link: 'AGENTS.md' },
    'ws/GEMINI.md': { link: 'AGENTS.md' },
  });
  const { entries } = await world.json('inspect', '--as', 'claude-code');
  expect(entries.map(({ id, state, sameAs }) => [id, state, sameAs])).toEqual([
    ['CLAUDE.md', 'loaded', undefined],
    ['AGENTS.md', 'loaded', world.path('ws/CLAUDE.md')],
    ['GEMINI.md', 'ignored', world.path('ws/CLAUDE.md')],
  ]);
});

test("Dotdeck's own view says why it passes over a file that it knows", async () => {
  const world = scratchWorld({
    'ws/.agents/agents.md': 'Use tabs.',
    'ws/AGENTS.md': 'Use tabs.',
    'ws/CLAUDE.md': 'Other.',
  });
  const reasons = async (builder) =>
    Object.fromEntries((await builder.inspect({ as: 'dotdeck' })).entries.map(({ id, reason }) => [id, reason]));
  const builder = agent().environment(world.env).workspace(world.ws);
  expect(await reasons(builder.protocol({ enabled: true }))).toEqual({
    '.agents/agents.md': expect.stringContaining('every request'),
    'AGENTS.md': expect.stringContaining('already say the same'),
    'CLAUDE.md': expect.stringContaining('no AGENTS.md'),
  });
  expect((await reasons(builder))['.agents/agents.md']).toContain('switched off');
});

test('where ripgrep cannot start, check and inspect say so and still do their own work', async () => {
  const world = scratchWorld({ ...REPOSITORY, 'ws/.agents/mcp.json': '{' });
  // The package picks its program by this variable, and has none for such a processor.
  const env = { npm_config_arch: 'none' };
  const checked = JSON.parse((await world.run(['check', '--json'], { env })).stdout);
  expect(checked.map(({ code }) => code)).toEqual(expect.arrayContaining(['parse_error', 'tools_not_checked']));
  expect((await world.run(['inspect'], { env })).stdout).toMatch(/parse_error.*Other tools\n {2}Not examined/s);
  expect(await world.run(['inspect', '--as', 'codex'], { env })).toMatchObject({ code: 1, stdout: '' });
});
