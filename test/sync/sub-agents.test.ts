import { expect, test } from 'vitest';
import { scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';
import { syncIn } from './support.ts';

const OWN = 'ws/.agents/agents/a/agent.md';
const agent = (lines = '', body = 'Look.') => markdown(`name: a\ndescription: Looks.\n${lines}`.trim(), body);
const replaceIn = (world, file, from, to) => world.write({ [file]: world.read(file).replace(from, to) });

test.each([
  ['claude-code', '.claude/agents/a.md', agent('model: opus\ncolor: red\ntools: [Read, Grep]')],
  [
    'claude-code',
    '.claude/agents/team/Other.md',
    agent('tools: Read, Teleport, git, mcp__gone__x').replaceAll('\n', '\r\n'),
  ],
  ['claude-code', '.claude/agents/a.md', agent('permissionMode: plan').replace('name: a', 'name: A')],
  ['claude-code', '.claude/agents/a.md', agent('allowed-tools: Read')],
  ['cursor', '.cursor/agents/a.md', agent('tools: Read, Grep\nmodel: fast')],
  [
    'gemini',
    '.gemini/agents/a.md',
    agent('tools: [read_file, teleport]\ntemperature: 0.2').replace('name: a', 'name: A'),
  ],
  ['vscode', '.github/agents/a.agent.md', agent("tools: ['edit', 'githubRepo', 'docs/*']\nhandoffs: []")],
  ['opencode', '.opencode/agent/a.md', agent('mode: all\npermission: { edit: deny, bash: ask }')],
  ['opencode', '.opencode/agents/a.md', agent('tools: { write: false, bash: true }')],
  [
    'codex',
    '.codex/agents/a.toml',
    'name = "a"\r\ndescription = "Looks."\r\nmodel = "m"\r\ndeveloper_instructions = """\r\nLook.\r\nTwice."""\r\n',
  ],
] as const)(
  '%s: %s is adopted as it is, and then follows an edit of its prompt alone (%#)',
  async (tool, name, text) => {
    const world = scratchWorld({ [`ws/${name}`]: text });
    const tools = syncIn(world);
    await tools.adopt();
    expect([world.read(`ws/${name}`), (await tools.matrix()).importable]).toEqual([text, []]);
    const [{ source }] = await tools.entries();
    replaceIn(world, source.path.slice(world.root.length + 1), 'Look.', 'See.');
    await tools.export([tool]);
    if (tool === 'codex') expect(world.read(`ws/${name}`)).toMatch(/model = "m".*See\./s);
    else expect(world.read(`ws/${name}`)).toBe(text.replace('Look.', 'See.'));
  },
);

test('an edit is taken back without the limits that the export had to narrow', async () => {
  const own = agent('tools: Read, shell(git diff *)\nmodelPreset: fast\nguidelines: Be kind.');
  const world = scratchWorld({ [OWN]: own });
  await syncIn(world).export(['gemini', 'claude-code']);
  replaceIn(world, 'ws/.gemini/agents/a.md', 'Look.', 'See.');
  await syncIn(world).adopt();
  expect(world.read(OWN)).toBe(own.replace('Look.', 'See.'));
  expect(world.read('ws/.claude/agents/a.md')).toMatch(/Bash\(git diff \*\).*See\.\s+Be kind\.\s*$/s);
});

test('a limit that is edited in the tool is taken back, and edits on both sides are merged', async () => {
  const COPY = 'ws/.claude/agents/a.md';
  const world = scratchWorld({ [COPY]: agent('tools: [Read, Grep]', 'One.\n\nTwo.\n\nThree.') });
  const tools = syncIn(world);
  await tools.adopt();
  replaceIn(world, COPY, 'Grep', 'Glob');
  expect((await tools.cell('a', 'claude-code')).changedIn).toBe('tool');
  await tools.adopt();
  expect(world.read(OWN)).toContain('Read, Glob');

  replaceIn(world, COPY, 'One.', 'First.');
  replaceIn(world, OWN, 'Three.', 'Third.');
  await tools.adopt();
  for (const file of [OWN, COPY]) expect(world.read(file)).toContain('First.\n\nTwo.\n\nThird.');
});

test("a change of limits does not lift OpenCode's rule to ask", async () => {
  const world = scratchWorld({ 'ws/.opencode/agents/a.md': agent('permission: { edit: deny, bash: ask }') });
  await syncIn(world).adopt();
  replaceIn(world, OWN, /disallowedTools: .*/, 'disallowedTools: grep');
  expect((await syncIn(world).export(['opencode'])).files).toEqual([]);
});

test.each([
  ['claude-code', '.claude/agents/a.md', agent('hooks: { PreToolUse: [{ matcher: Bash }] }'), 'would arrive disabled'],
  ['opencode', '.opencode/agents/a.md', agent('disable: true'), 'switched off'],
  ['opencode', '.opencode/agents/a.md', agent('mode: primary'), 'main agent'],
  ['claude-code', '.claude/agents/a.md', 'Notes on the agents.', 'no description'],
] as const)('%s keeps %s through adopt, and through an import and an export (%#)', async (tool, name, text, why) => {
  const world = scratchWorld({ [`ws/${name}`]: text });
  const tools = syncIn(world);
  expect((await tools.adopt()).notes.join()).toContain(why);
  expect(await tools.entries()).toEqual([]);
  await tools.import(tool);
  await tools.export([tool], true);
  expect(world.read(`ws/${name}`)).toBe(text);
});

test("adopt takes no switch from one person's settings", async () => {
  const world = scratchWorld({
    'ws/.claude/agents/a.md': agent(),
    'ws/.claude/settings.local.json': { json: { permissions: { deny: ['Agent(a)'] } } },
  });
  expect((await syncIn(world).adopt()).notes.join()).toContain('your own settings');
  expect(await syncIn(world).entries()).toMatchObject([{ status: 'effective' }]);
});

test('of two files with one name, one is adopted, and a second adopt does not swap them', async () => {
  const world = scratchWorld({
    'ws/.claude/agents/x/a.md': agent('', 'One.'),
    'ws/.claude/agents/y/a.md': agent('', 'Two.'),
  });
  await syncIn(world).adopt('replace');
  const { files, notes } = await syncIn(world).adopt('replace');
  expect([files, notes.join()]).toEqual([[], expect.stringContaining('has the same name')]);
});

test.each([
  [{ 'ws/.claude/agents/a.md': { link: '../../.agents/agents/a/agent.md' } }, 'claude-code', 'native'],
  [{ 'ws/.claude/agents': { link: '../.agents/agents' } }, 'claude-code', 'native'],
  [{ 'ws/.codex/agents': { link: '../.agents/agents' } }, 'codex', 'inexpressible'],
] as const)('nothing is written or offered through %j', async (link, tool, state) => {
  const tools = syncIn(scratchWorld({ [OWN]: agent('model: opus'), ...link }));
  expect((await tools.export([tool], true)).files).toEqual([]);
  expect([(await tools.cell('a', tool)).state, (await tools.matrix()).importable]).toEqual([state, []]);
});
