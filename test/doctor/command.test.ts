import { expect, test } from 'vitest';
import { scratchWorld } from '../support/scratch.ts';
import { hooks, servers } from './support.ts';

test('doctor starts nothing and writes nothing, and fails only when something is missing', async () => {
  const world = scratchWorld();
  const marking = { program: `#!/bin/sh\ntouch "${world.path('marker')}"\n` };
  world.write({
    'ws/run.sh': marking,
    shell: marking,
    'ws/.agents/mcp.json': servers({ own: { command: './run.sh' } }),
    'ws/.mcp.json': servers({ theirs: { command: './run.sh', env: { A: '${NEEDED}' } } }),
    'ws/.claude/settings.json': { json: { hooks: hooks('SessionStart', 'echo "$(./run.sh)"') } },
  });
  world.remove('home');
  const before = world.list();

  const failed = await world.run(['doctor'], { env: { SHELL: world.path('shell') } });
  expect(failed).toMatchObject({ code: 1, stderr: '' });
  expect(failed.stdout).toContain('The variable NEEDED is not set.\n  .mcp.json:6  MCP server theirs  (Claude Code)');
  const passed = await world.run(['doctor'], { env: { NEEDED: 'x' } });
  expect(passed.code).toBe(0);
  expect(passed.stdout).toContain('Examined 2 MCP servers, 1 hook and the links');
  expect(world.list()).toEqual(before);
});

test("a saved key serves Dotdeck's servers alone, and a file of keys that cannot be read is not guessed at", async () => {
  const remote = { type: 'http', url: 'https://example.com', headers: { A: '${KEY}' } };
  const world = scratchWorld({
    'app/secrets.json': { json: { 'variable:KEY': 'c2VhbGVk' } },
    'ws/.agents/mcp.json': servers({ remote }),
    'ws/.mcp.json': servers({ remote }),
  });
  expect(await world.json('doctor')).toMatchObject({
    missing: [{ name: 'KEY', tools: ['claude-code'], canBeSaved: false }],
    notJudged: [expect.stringContaining('KEY is saved in the app')],
  });
  world.remove('ws/.mcp.json');
  world.write({ 'app/secrets.json': 'broken' });
  expect(await world.json('doctor')).toMatchObject({
    missing: [],
    notJudged: [expect.stringContaining('secrets.json cannot be read'), expect.stringContaining('KEY')],
  });
});
