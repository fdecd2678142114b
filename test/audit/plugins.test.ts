// These tests are of the places in which a plugin can lie.
import { expect, test } from 'vitest';
import { auditWorld } from '../support/audit.ts';
import { scratchWorld } from '../support/scratch.ts';
import { claudeHook, flatHook, line, rowsFor } from './rows.ts';

const rowsIn = async (world, options?) =>
  (await auditWorld(world, options)).items.map(({ kind, text, stage }) => `${kind} ${stage}: ${text}`);

test('a plugin among the skills is an item, even while it holds nothing that runs', async () => {
  expect(
    await rowsFor('claude-code', { 'ws/.claude/skills/a/.claude-plugin/plugin.json': '{\n"name": "lint"}' }),
  ).toEqual(['plugin .claude/skills/a/.claude-plugin/plugin.json:2 opening trust: lint@skills-dir']);
});

test.for(['copilot', 'vscode', 'cursor'])(
  "%s takes a plugin.json at a plugin's top, but no other program's",
  async (tool) => {
    const rows = await rowsFor(tool, {
      'ws/a/plugin.json': flatHook('sessionStart', 'inline'),
      'ws/b/plugin.json': line({ name: 'b' }),
      'ws/b/hooks/hooks.json': flatHook('sessionStart', 'beside'),
      'ws/c/.claude-plugin/plugin.json': claudeHook('Stop', 'not its own'),
      'ws/panel/plugin.json': '{"type": %TYPE%}',
    });
    expect(rows).toEqual([
      expect.stringMatching(/^hook a\/plugin.json:1 inactive \w+: inline$/),
      expect.stringMatching(/^hook b\/hooks\/hooks.json:1 inactive \w+: beside$/),
    ]);
  },
);

test('an installed plugin needs no manifest, may lie in a moved cache, and has its output styles read', async () => {
  const root = 'home/moved/cache/team/lint/1.0.0';
  const world = scratchWorld({
    'home/.claude/settings.json': line({ enabledPlugins: { 'lint@team': true } }),
    [`${root}/commands/fix.md`]: '!`run`',
    [`${root}/output-styles/brief.md`]: 'a\u202eb',
    'home/moved/cache/team/lint/0.9.0/commands/fix.md': '!`old`',
  });
  const plugins = { 'lint@team': [{ scope: 'user', installPath: world.path(root) }] };
  world.write({ 'home/moved/installed_plugins.json': line({ version: 2, plugins }) });
  const options = { cwd: 'home', env: { CLAUDE_CODE_PLUGIN_CACHE_DIR: world.path('home/moved') } };
  expect(await rowsIn(world, options)).toEqual([
    'plugin opening: lint@team',
    'hidden-text session: a⟦U+202E⟧b',
    'shell-line invoked: run',
  ]);
  expect((await auditWorld(world, options)).items[2].when).toContain('/lint:fix');
});

test('a marketplace that the user has added from the repository runs its plugins in place', async () => {
  const world = scratchWorld({
    'home/.claude/settings.json': line({ enabledPlugins: { 'lint@team': true } }),
    'ws/.claude-plugin/marketplace.json': line({ name: 'team', plugins: [{ name: 'lint', source: './lint' }] }),
    'ws/lint/hooks/hooks.json': claudeHook('SessionStart', 'run'),
  });
  expect(await rowsIn(world)).toEqual(['hook inactive: run']);
  const team = { source: { source: 'directory', path: world.ws } };
  world.write({ 'home/.claude/plugins/known_marketplaces.json': line({ team }) });
  expect(await rowsIn(world)).toEqual(['hook opening: run']);
});
