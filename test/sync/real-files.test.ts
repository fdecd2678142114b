// Shapes that are common in people's files.
import { expect, test } from 'vitest';
import { scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';
import { servers, syncIn } from './support.ts';

test("an argument that the server fills in from its own env keeps that variable's whole value", async () => {
  const remote = {
    command: 'mcp-remote',
    args: ['--header', 'Authorization:${AUTH}', '--team=${TEAM}'],
    env: { AUTH: 'Bearer hunter2hunter2', TEAM: 'red' },
  };
  const tools = syncIn(scratchWorld({ 'ws/.cursor/mcp.json': servers({ remote }) }));
  expect((await tools.import('cursor')).variables).toEqual(['AUTH']);
  expect(await tools.entries()).toMatchObject([
    { fields: { args: ['--header', 'Authorization:Bearer ${AUTH}', '--team=red'] } },
  ]);
  expect((await tools.matrix()).importable).toEqual([]);
  expect(await tools.cell('remote', 'cursor')).toMatchObject({ state: 'in-sync', detail: 'Cursor has the same.' });
});

test('an SSE address with no type comes with a warning', async () => {
  const tools = syncIn(scratchWorld({ 'ws/.cursor/mcp.json': servers({ a: { url: 'https://a.test/sse' } }) }));
  expect((await tools.import('cursor')).notes).toContainEqual(expect.stringContaining('ends in /sse'));
});

test('an agent inside opencode.json is imported, and exported to the same place', async () => {
  const config = (prompt) =>
    `{ "agent": { "build": { "model": "m" }, /* why */ "critic": { "description": "Finds faults.", "mode": "subagent", "prompt": "${prompt}", "temperature": 0 } } }`;
  const world = scratchWorld({ 'ws/opencode.json': config('Look.') });
  const tools = syncIn(world);
  expect((await tools.import('opencode')).notes).toEqual(['OpenCode, agent "critic": imported without: temperature.']);
  const file = 'ws/.agents/agents/critic/agent.md';
  world.write({ [file]: world.read(file).replace('Look.', 'Look twice.') });
  await tools.export(['opencode'], true);
  expect(world.read('ws/opencode.json')).toBe(config('Look twice.'));
  expect(world.exists('ws/.opencode')).toBe(false);
});

test("agents are found in subfolders and in OpenCode's older folder, also beside a link that leads outside", async () => {
  const agent = markdown('description: Helps.', 'Help.');
  const world = scratchWorld({
    'ws/.claude/agents/team/a.md': agent,
    'ws/.claude/agents/team/outside': { link: '/home' },
    'ws/.opencode/agent/b.md': agent,
  });
  expect((await syncIn(world).matrix()).importable).toMatchObject([{ id: 'a' }, { id: 'b' }]);
});

test('Gemini CLI gets its instructions in the file that its settings name', async () => {
  const world = scratchWorld({
    'ws/.agents/agents.md': 'Be brief.',
    'ws/.gemini/settings.json': { json: { context: { fileName: 'AGENTS.md' } } },
  });
  expect((await syncIn(world).export(['gemini'])).files).toMatchObject([{ path: world.path('ws/AGENTS.md') }]);
});

test("servers under another tool's key are not passed over in silence", async () => {
  const tools = syncIn(scratchWorld({ 'ws/.vscode/mcp.json': servers({ a: { command: 'x' } }) }));
  expect((await tools.import('vscode')).notes).toEqual([expect.stringContaining('ignores those under "mcpServers"')]);
});
