import { expect, test } from 'vitest';
import { costsOf } from '../../electron/workspaces/context-cost.ts';
import { savingOf } from '../../electron/workspaces/context-saving.ts';
import { EVERYTHING_SERVER } from '../support/agent.ts';
import { GLOBAL, LOCAL, server } from '../support/samples.ts';
import { scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';
import { costInput, costsIn, manySkills, SENTENCE } from './support.ts';

const totals = (costs) => costs.map(({ tokens }) => tokens);

test.each([
  [5, 2],
  [300, 100],
])('of %d skills, switching off %d gives the totals that removing them does', async (length, off) => {
  const world = scratchWorld({
    ...manySkills(LOCAL, length),
    ...manySkills(GLOBAL, 1),
    'ws/.git/HEAD': '',
    'ws/.claude/skills': { link: '../.agents/skills' },
    'ws/.claude/commands/job-0.md': markdown(`description: It stands behind the skill. ${SENTENCE}`, 'Go.'),
  });
  const ids = Array.from({ length: off }, (_, n) => `job-${n}`);
  const input = await costInput(world, undefined, true);
  const before = totals(await costsOf(input));
  const changes = await savingOf(
    input,
    ids.map((id) => ({ kind: 'skill', id: id.toUpperCase() })),
  );
  for (const id of ids) world.remove(`${LOCAL}/skills/${id}`);
  world.remove(`${GLOBAL}/skills/job-0`);
  const after = totals(await costsIn(world, undefined, true));
  expect(changes).toEqual(input.tools.map((tool, at) => ({ tool, before: before[at], after: after[at] })));
  expect(after).not.toEqual(before);
});

test('an agent in a settings file goes alone', async () => {
  const agent = { description: SENTENCE, mode: 'subagent', prompt: 'Look.' };
  const settings = (agents) => ({ 'ws/opencode.json': { json: { instructions: ['notes.md'], agent: agents } } });
  const world = scratchWorld({ ...settings({ one: agent, two: agent }), 'ws/notes.md': SENTENCE });
  const [{ before, after }] = await savingOf(await costInput(world, ['opencode']), [{ kind: 'agent', id: 'one' }]);
  world.write(settings({ two: agent }));
  expect([after, after < before]).toEqual([...totals(await costsIn(world, ['opencode'])), true]);
});

test('a server saves what it costs, and its tool what that costs, in every tool that has it', async () => {
  const world = scratchWorld({
    ...server(EVERYTHING_SERVER, GLOBAL),
    'home/.gemini/settings.json': { json: { mcpServers: { docs: EVERYTHING_SERVER } } },
  });
  const input = await costInput(world, ['gemini', 'dotdeck'], true);
  await input.workspace.servers.listTools('docs');
  const servers = (await costsOf(input)).map(({ entries }) => entries.find(({ id }) => id === 'docs'));
  const saved = async (kind, id) => (await savingOf(input, [{ kind, id }])).map(({ before, after }) => before - after);
  expect(await saved('mcp-tool', 'Docs/echo')).toEqual(
    servers.map(({ tools }) => tools.find(({ id }) => id === 'echo').tokens),
  );
  for (const [at, tokens] of (await saved('mcp-server', 'docs')).entries())
    expect(tokens).toBeGreaterThanOrEqual(Math.max(servers[at].tokens, 1000));
  expect(await saved('skill', 'docs')).toEqual([0, 0]);
});

test("adopt's and import's figures are the totals before and after it", async () => {
  const world = scratchWorld({
    'ws/.git/HEAD': '',
    'ws/CLAUDE.md': 'Be brief.',
    'ws/.codex/config.toml': '',
    'ws/.cursor/rules/long.mdc': markdown('alwaysApply: true', SENTENCE.repeat(50)),
    ...manySkills('ws/.claude', 3),
  });
  const tools = ['claude-code', 'codex', 'cursor'] as const;
  const [own, ...before] = totals(await costsIn(world, ['dotdeck', ...tools]));
  expect((await world.json('import', '--from', 'cursor')).tokens).toMatchObject([{ tool: 'dotdeck', before: own }]);
  const { tokens } = await world.json('adopt', '--write');
  const after = totals(await costsIn(world, tools));
  expect(tokens).toEqual(
    expect.arrayContaining(tools.map((tool, at) => ({ tool, before: before[at], after: after[at] }))),
  );

  world.write({ [`${LOCAL}/agents.md`]: SENTENCE.repeat(10) });
  expect((await world.run(['export'])).stdout).toContain('Tokens in every request');
  const exported = await world.json('export', '--write');
  const [last] = totals(await costsIn(world, ['codex']));
  expect(exported.tokens).toContainEqual({ tool: 'codex', before: after[1], after: last });
});
