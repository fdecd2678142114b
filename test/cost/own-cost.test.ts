import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { costsOf } from '../../electron/workspaces/context-cost.ts';
import { viewAs } from '../../electron/workspaces/tool-views.ts';
import { entryKeyOf } from '../../shared/context-words.ts';
import { EVERYTHING_SERVER, systemOf } from '../support/agent.ts';
import { everyKind, GLOBAL, LOCAL, memory, server } from '../support/samples.ts';
import { scratchModel, scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';
import { costInput, costsIn, manySkills, SENTENCE } from './support.ts';

const SMALL = {
  'ws/AGENTS.md': 'Run the tests before you commit.',
  [`${LOCAL}/rules/style.md`]: markdown('alwaysApply: true', 'Write short functions.'),
  [`${LOCAL}/rules/api.md`]: markdown('globs: api/**', 'Version every route.'),
  [`${LOCAL}/rules/db.md`]: markdown(
    'trigger: model_decision\ndescription: For changes to the database.',
    'Never edit a migration.',
  ),
  [`${LOCAL}/commands/ship.md`]: markdown('description: Ships.', 'Tag and push.'),
  [`${LOCAL}/agents/critic/agent.md`]: markdown('description: Finds faults.', 'Be strict.'),
  [`${LOCAL}/skills/hidden/SKILL.md`]: markdown('description: Hidden.\ndisable-model-invocation: true', 'Go.'),
  ...memory('id: deploys'),
  ...manySkills(LOCAL, 1, SENTENCE.repeat(20)),
};
const LARGE = { ...SMALL, 'ws/AGENTS.md': SENTENCE.repeat(200), ...manySkills(GLOBAL, 300) };
const SERVER = server(EVERYTHING_SERVER, GLOBAL);

test.each([
  ['no files', {}],
  ['a small set-up', SMALL],
  ['a small set-up with a server', { ...SMALL, ...SERVER }],
  ['300 skills', LARGE],
  ['300 skills and a server', { ...LARGE, ...SERVER }],
])('with %s, the total is that of the request that a run sends', async (_name, files) => {
  const model = await scratchModel();
  model.answer('Done.');
  const world = scratchWorld({ 'app/config.toml': model.config, ...files });
  expect(await world.run(['run', 'Hi'])).toMatchObject({ code: 0 });
  const { body } = model.requests()[0];
  const real = encode(systemOf(body)).length + encode(JSON.stringify(body.tools)).length;
  const [{ tokens, entries }] = await costsIn(world, ['dotdeck']);
  expect(Math.abs(tokens / real - 1)).toBeLessThan(0.03);
  expect(entries.flatMap(({ tools = [] }) => tools)).toHaveLength(body.tools.length);
  expect(entries.reduce((sum, each) => sum + each.tokens, 0)).toBe(tokens);
});

test('each entry has what it adds to every request, and what it adds once used', async () => {
  const world = scratchWorld({
    'app/config.toml':
      '[dotagents]\nenabled = true\n[knowledge]\nenabled = true\n[agent]\ndelegation = true\nsystem = "Be kind."',
    ...SMALL,
  });
  const [{ entries }] = await costsIn(world, ['dotdeck']);
  const rows = entries.map(({ kind, id, tokens, onDemandTokens }) => [
    `${kind} ${id}`,
    [tokens > 0, onDemandTokens > 0],
  ]);
  const [always, later, both] = [
    [true, false],
    [false, true],
    [true, true],
  ];
  expect(Object.fromEntries(rows)).toEqual({
    'instructions AGENTS.md': always,
    'rule style': always,
    'rule api': later,
    'rule db': both,
    'command ship': later,
    'agent critic': both,
    'skill hidden': later,
    'skill job-0': both,
    'memory deploys': later,
    'built-in Configured prompt': always,
    'built-in Situation': always,
    'built-in Skill catalogue': always,
    'built-in Rule catalogue': always,
    'built-in Delegates': always,
    'built-in Built-in tools': always,
  });
  expect(entries.find(({ id }) => id === 'job-0').onDemandTokens).toBeGreaterThan(encode(SENTENCE.repeat(20)).length);
});

test('a server that was never listed, or waits for approval, is unknown, and nothing is started or created', async () => {
  const marks = {
    command: process.execPath,
    args: ['-e', 'require("fs").writeFileSync(process.env.HOME + "/ran", "")'],
  };
  const world = scratchWorld({
    [`${GLOBAL}/mcp.json`]: { json: { mcpServers: { mine: marks, off: { ...marks, disabled: true } } } },
    [`${LOCAL}/mcp.json`]: { json: { mcpServers: { theirs: marks } } },
  });
  const before = world.list();
  const [{ entries }] = await costsIn(world, ['dotdeck']);
  expect(entries.filter(({ kind }) => kind === 'mcp-server')).toMatchObject([
    { id: 'mine', tokens: null, onDemandTokens: null, note: expect.stringContaining('not been measured') },
    { id: 'theirs', tokens: null, note: expect.stringContaining('waits for approval') },
  ]);
  expect(world.list()).toEqual(before);
});

test("every entry joins one of its tool's view", async () => {
  const world = scratchWorld({
    ...everyKind(GLOBAL),
    ...SMALL,
    'ws/.git/HEAD': '',
    'ws/CLAUDE.md': '@AGENTS.md',
    'ws/.claude/skills': { link: '../.agents/skills' },
    [`${LOCAL}/agents/0b9e1c1e-5b0a-4c59-9d53-0a4f6c1d2e3f/agent.md`]: markdown(
      'name: Scout\ndescription: Looks.',
      'Look.',
    ),
  });
  const input = await costInput(world, undefined, true);
  for (const { tool, entries } of await costsOf(input)) {
    const view = await viewAs(tool, input.inspection, () => input.activation.resolution);
    const keyOf = (entry) => `${entryKeyOf(entry)} ${entry.layer}`;
    const own = entries.filter(({ kind }) => kind !== 'built-in');
    expect(own.length).toBeGreaterThan(0);
    expect(view.entries.map(keyOf)).toEqual(expect.arrayContaining(own.map(keyOf)));
  }
});

test('what the agent is not allowed costs nothing', async () => {
  const config = '[dotagents]\nenabled = true\n[agent]\ntools = ["Read"]';
  const [{ entries }] = await costsIn(scratchWorld({ 'app/config.toml': config, ...SMALL, ...SERVER }), ['dotdeck']);
  expect(entries.flatMap(({ tools = [] }) => tools).map(({ id }) => id)).toEqual(['read_file']);
  expect(entries.filter(({ id }) => id === 'job-0' || id === 'docs').map(({ tokens }) => tokens)).toEqual([0, 0]);
});
