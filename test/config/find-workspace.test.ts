import { expect, test } from 'vitest';
import { findWorkspace } from '../../electron/config/find-workspace.ts';
import { agent } from '../../electron/library/index.ts';
import { config } from '../support/resolution.ts';
import { scratchWorld } from '../support/scratch.ts';

test.each([
  ['the root, which has .agents', ['ws/.git/HEAD', 'ws/.agents/agents.md'], 'ws/a/b', 'ws'],
  ['the nearest .agents', ['ws/.git/HEAD', 'ws/.agents/agents.md', 'ws/a/.agents/agents.md'], 'ws/a/b', 'ws/a'],
  ['the root, where none has .agents', ['ws/.git/HEAD'], 'ws/a/b', 'ws'],
  ['the root, from inside .agents', ['ws/.git/HEAD'], 'ws/.agents/skills/a', 'ws'],
  ['a submodule, whose .git is a file', ['ws/.git/HEAD', 'ws/.agents/agents.md', 'ws/a/.git'], 'ws/a/b', 'ws/a'],
  ['the same folder, outside git', ['ws/.agents/agents.md'], 'ws/a/b', 'ws/a/b'],
  ['never the home', ['home/.git/HEAD', 'home/.agents/agents.md'], 'home/a/b', 'home/a/b'],
  ['never a folder above the home', ['.git/HEAD', '.agents/agents.md'], 'home/a/b', 'home/a/b'],
  ['a project in a home that is a repository', ['home/.git/HEAD', 'home/a/.agents/agents.md'], 'home/a/b', 'home/a'],
  ['the home, for a command that is run there', ['home/.git/HEAD'], 'home', 'home'],
])('the search selects %s', (_name, files, from, expected) => {
  const world = scratchWorld(Object.fromEntries([...files, `${from}/file`].map((file) => [file, ''])));
  expect(findWorkspace(world.path(from), world.home)).toBe(world.path(expected));
});

test('a home that is named through a link is still never selected', () => {
  const world = scratchWorld({ 'home/.git/HEAD': '', 'home/a/file': '', alias: { link: 'home' } });
  expect(findWorkspace(world.path('alias/a'), world.path('alias'))).toBe(world.path('home/a'));
});

const REPOSITORY = {
  'ws/.git/HEAD': '',
  'ws/src/a.ts': '',
  'ws/AGENTS.md': 'House rules.',
  'ws/.agents/mcp.json': '{ "mcpServers": { "docs": { "enabled": false } } }',
  'ws/.agents/models.json': '{',
  'home/.agents/mcp.json': '{ "mcpServers": { "docs": { "command": "docs-server" } } }',
};

test("a command run below the root reads the repository's files", async () => {
  const world = scratchWorld(REPOSITORY);
  expect(await world.run(['check'], { cwd: 'ws/src' })).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^\.agents\/models\.json:1:2/),
  });
  const manifest = JSON.parse((await world.run(['inspect', '--json'], { cwd: 'ws/src' })).stdout);
  expect(manifest.prompt).toBe('House rules.');
  expect(manifest.entries.filter(({ id }) => id === 'docs').map(({ status }) => status)).toEqual([
    'shadowed',
    'disabled',
  ]);
});

test('-C, the library and a configured workspace stay exact', async () => {
  const world = scratchWorld(REPOSITORY);
  const workspaceOf = async (...args) =>
    JSON.parse((await world.run(['inspect', '--json', ...args], { cwd: 'ws/src' })).stdout).workspace;
  expect(await workspaceOf('-C', '.')).toBe(world.path('ws/src'));
  const builder = agent({}).environment(world.env).protocol({ enabled: true }).workspace(world.path('ws/src'));
  expect((await builder.preview()).workspace).toBe(world.path('ws/src'));
  world.write(config('workspace = "../ws/src"'));
  expect(await workspaceOf()).toBe(world.path('ws/src'));
});

test("a command says that the repository's AGENTS.md is not read for a workspace below it", async () => {
  const world = scratchWorld({ 'ws/.git/HEAD': '', 'ws/AGENTS.md': 'Rules.', 'ws/web/.agents/agents.md': 'Ours.' });
  expect((await world.run(['check'], { cwd: 'ws/web' })).stderr).toContain('AGENTS.md, higher in this repository');
});
