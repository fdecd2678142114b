import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { expect, test } from 'vitest';
import { inspectTools } from '../../electron/inspection/inspect-tools.ts';
import { mayHaveTools } from '../../electron/inspection/presence.ts';
import { LOADING_TOOL_IDS } from '../../shared/loading.ts';
import { inspectWorld, loadAs } from '../support/loading.ts';
import { scanOf } from '../support/resolution.ts';
import { scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';

const GIT = { 'ws/.git/HEAD': 'ref: refs/heads/main\n' };
const named = (name) => markdown(`name: ${name}\ndescription: Does ${name}.`, 'Steps.');
const pathsIn = (world, { agentFiles }) => [...new Set(agentFiles.map((file) => path.relative(world.root, file.path)))];

test('nested files are found, even ignored or linked ones, but none in an ignored tree', async () => {
  const found = {
    'ws/AGENTS.md': 'Root.',
    'ws/a/b/c/AGENTS.md': 'Deep.',
    'ws/a/b/CLAUDE.md': { link: '../../AGENTS.md' },
    'ws/only-ignored/CLAUDE.local.md': 'Mine.',
    'ws/only/links/CLAUDE.md': { link: '../../AGENTS.md' },
    'ws/pkg/.cursor/rules/style.mdc': 'Style.',
  };
  const world = scratchWorld({
    ...GIT,
    ...found,
    'ws/.gitignore': 'dist/\nCLAUDE.local.md\n.cursor/\n',
    'ws/dist/AGENTS.md': 'Built.',
    'ws/node_modules/left-pad/CLAUDE.md': 'A dependency.',
    'ws/.claude/worktrees/fix/CLAUDE.md': 'A second checkout.',
    'ws/docs/agents.md': 'A page of the manual.',
    'ws/.github/workflows/review.md': 'A workflow.',
    'ws/.vscode/tasks.json': '{}',
  });
  expect(pathsIn(world, await inspectWorld(world)).sort()).toEqual(Object.keys(found).sort());
});

test("a file that no tool reads is in every tool's view, as ignored", async () => {
  const strays = {
    'ws/.cursor/rules/style.md': 'Style.',
    'ws/.claude/skills/loose.md': named('loose'),
    'ws/.claude/skills/gone': { link: '../../nowhere' },
    'ws/.codex/commands/ship.md': 'Ship.',
    'ws/.gemini/GEMINI.md': 'Misplaced.',
    'ws/.windsurf/rules/old.md': 'Old.',
    'ws/AGENTS.local.md': 'Mine.',
    'ws/packages/sdk/skills/setup/SKILL.md': named('setup'),
    'ws/.windsurf/skills/outer/inner/SKILL.md': named('inner'),
    'ws/.windsurf/skills/outer/SKILL.md': named('outer'),
    'ws/.agents/AGENTS.md': 'Misplaced.',
    'ws/packages/app/SKILL.md': { link: '../sdk/skills/setup/SKILL.md' },
    'ws/.claude/commands': { link: 'nowhere' },
    'ws/.codex/environments/environment.toml': '',
    'ws/docs/style.mdc': 'Style.',
    'ws/plugins/lint/.claude-plugin/plugin.json': { json: { name: 'lint' } },
    'ws/plugins/lint/commands/fix.md': 'Fix.',
    'ws/.cursor/environment.json': '{}',
    'home/.claude/AGENTS.md': 'Misplaced.',
    'home/GEMINI.md': 'Misplaced.',
    'home/.config/opencode/skills/.old/SKILL.md': named('old'),
    'GEMINI.md': 'Above.',
    '.agents/skills/above/SKILL.md': named('above'),
  };
  const world = scratchWorld({
    ...GIT,
    ...strays,
    'ws/.claude/mcp.json': { json: { mcpServers: { db: { command: 'db' } } } },
  });
  for (const tool of LOADING_TOOL_IDS) {
    const { states } = await loadAs(tool, world, { assumeTrusted: true });
    for (const name of [...Object.keys(strays), 'ws/.claude/mcp.json#db'])
      expect([tool, name, states[name]]).toEqual([tool, name, 'ignored']);
  }
});

test('a link or an import that leads out of the repository is named, and not opened', async () => {
  const world = scratchWorld({
    ...GIT,
    'outside/notes.md': 'Private. @more.md',
    'outside/more.md': 'More.',
    'outside/skills/private/SKILL.md': named('private'),
    'outside/one/SKILL.md': named('hidden-name'),
    'ws/AGENTS.md': { link: '/outside/notes.md' },
    'ws/CLAUDE.md': '@../outside/notes.md',
    'ws/.claude/skills': { link: '/outside/skills' },
    'ws/.agents/skills/one': { link: '/outside/one' },
  });
  const { tools, files } = await inspectWorld(world, { assumeTrusted: true });
  const everything = JSON.stringify(tools);
  for (const word of ['more.md', 'hidden-name', 'Does private']) expect(everything).not.toContain(word);
  expect(files.dependencies().folders.filter((folder) => folder.includes('outside'))).toEqual([]);
  const at = (tool, name) => tools[tool].entries.find((entry) => entry.path.startsWith(world.path(name)));
  expect(at('codex', 'ws/AGENTS.md')).toMatchObject({
    isUnopened: true,
    reason: expect.stringContaining(world.path('outside/notes.md')),
  });
  expect(at('claude-code', 'outside/notes.md')).toMatchObject({ importedBy: world.path('ws/CLAUDE.md') });
  expect(at('claude-code', 'ws/.claude/skills')).toMatchObject({ kind: 'skill', isUnopened: true });
  for (const tool of LOADING_TOOL_IDS) expect([tool, at(tool, 'ws/.agents/skills/one')?.kind]).toEqual([tool, 'skill']);

  expect(at('opencode', 'ws/.agents/skills/one/SKILL.md')).toMatchObject({ state: 'loaded', isUnopened: true });

  const trusting = await inspectTools({
    cwd: world.ws,
    home: world.home,
    env: {},
    trustedRoots: [world.path('outside')],
  });
  expect(trusting.tools['claude-code'].entries).toContainEqual(
    expect.objectContaining({ id: 'private', state: 'loaded' }),
  );
});

test('a pipe, a circle of links and a file that is not text cost only themselves', async () => {
  const world = scratchWorld({
    ...GIT,
    'ws/CLAUDE.md': { pipe: true },
    'ws/GEMINI.md': new Uint8Array([0xff, 0xfe, 0x41, 0]),
    'ws/.mcp.json': { pipe: true },
    'ws/AGENTS.override.md': { link: 'AGENTS.override.md' },
    'ws/.agents/skills/again': { link: '.' },
    'ws/.claude/rules/up': { link: '..' },
    'ws/.agents/skills/fine/SKILL.md': named('fine'),
  });
  const { tools } = await inspectWorld(world, { assumeTrusted: true });
  for (const tool of ['codex', 'gemini', 'opencode'])
    expect(tools[tool].entries).toContainEqual(expect.objectContaining({ id: 'fine', state: 'loaded' }));
  for (const tool of LOADING_TOOL_IDS) {
    const names = tools[tool].entries.map((entry) => path.basename(entry.path));
    expect(names).toEqual(expect.arrayContaining(['CLAUDE.md', 'GEMINI.md', '.mcp.json', 'AGENTS.override.md']));
    expect(names.length).toBeLessThan(12);
  }
});

test('links that multiply the ways to a folder do not multiply the work', async () => {
  const links = [1, 2, 3, 4].flatMap((level) =>
    Array.from({ length: 40 }, (_, index) => [`ws/level-${level}/link-${index}`, { link: `../level-${level + 1}` }]),
  );
  const world = scratchWorld({
    ...Object.fromEntries(links),
    'ws/level-5/SKILL.md': named('deep'),
    'ws/.cursor/skills': { link: '../level-1' },
  });
  expect((await inspectWorld(world)).agentFiles.length).toBeLessThan(50);
});

test("reading runs none of the programs that a repository's Git settings name", async () => {
  const world = scratchWorld({ 'ws/AGENTS.md': 'Root.', 'ws/.gitattributes': '* filter=mark diff=mark\n' });
  const git = (...args) => execFileSync('git', args, { cwd: world.ws, env: world.env });
  git('init', '-q');
  for (const key of ['core.fsmonitor', 'filter.mark.clean', 'diff.mark.textconv'])
    git('config', key, `touch ${world.path('ran')}`);
  expect((await loadAs('codex', world)).states).toEqual({ 'ws/AGENTS.md': 'loaded' });
  expect(world.exists('ran')).toBe(false);
});

test('a tool is present by its folder in the home or by a file that was written for it', async () => {
  const world = scratchWorld({
    ...GIT,
    'ws/AGENTS.md': 'Shared by all.',
    'ws/.agents/skills/tidy/SKILL.md': named('tidy'),
    'ws/.github/workflows/ci.yml': '',
    'ws/.github/prompts/triage.md': 'For a workflow.',
    'ws/.vscode/settings.json': '{}',
    'ws/pkg/.cursor/rules/style.mdc': 'Style.',
    'elsewhere/codex': { folder: true },
  });
  const { tools } = await inspectWorld(world, { env: { CODEX_HOME: world.path('elsewhere/codex') } });
  expect(LOADING_TOOL_IDS.filter((tool) => tools[tool].isPresent)).toEqual(['codex', 'cursor']);
});

test.each([
  ['ws/.github/workflows/ci.yml', false],
  ['ws/.vscode/settings.json', false],
  ['ws/.agents/skills/tidy/CLAUDE.md', false],
  ['ws/node_modules/left-pad/CLAUDE.md', false],
  ['ws/dist/CLAUDE.md', false],
  ['ws/.agents/dotdeck.toml', true],
  ['ws/claude.md', true],
  ['ws/pkg/CLAUDE.local.md', true],
  ['ws/pkg/.cursor/rules/style.mdc', true],
  ['ws/pkg/.github/prompts/ship.prompt.md', true],
  ['ws/.github/copilot-instructions.md', true],
  ['ws/.vscode/mcp.json', true],
  ['home/.copilot/skills/tidy/SKILL.md', true],
  ['home/.config/opencode/tui.json', true],
])('the quick test for a tool agrees with the inspection on %s', async (name, isPresent) => {
  const text = name.endsWith('.toml') ? 'tools = ["codex"]' : '';
  const world = scratchWorld({ ...GIT, 'ws/.gitignore': 'dist/\nCLAUDE.local.md\n.cursor/\n', [name]: text });
  const options = { cwd: world.ws, home: world.home, env: {} };
  const { tools } = await inspectTools({ ...options, onlyPresent: true });
  expect([await mayHaveTools(options, await scanOf(world)), Object.keys(tools).length > 0]).toEqual([
    isPresent,
    isPresent,
  ]);
});

test('the folders below the home are not searched, and the answer says so', async () => {
  const world = scratchWorld({ 'home/.claude/CLAUDE.md': 'Mine.', 'home/shop/CLAUDE.md': 'A project.' });
  const inspection = await inspectWorld(world, { cwd: 'home' });
  expect(pathsIn(world, inspection)).toEqual(['home/.claude/CLAUDE.md']);
  expect(inspection.examined.gaps).toEqual([expect.stringContaining('not searched')]);
});
