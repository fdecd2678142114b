import { expect, test } from 'vitest';
import { formatProblems, tally } from '../../electron/cli/diagnostics.ts';
import { pressingProblems } from '../../renderer/snapshot/problems.ts';
import { joinSameFaults } from '../../shared/problem-groups.ts';
import { config, inspect } from '../support/resolution.ts';
import { scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';

const skills = (number: number, frontMatter: (name: string) => string) =>
  Object.fromEntries(
    Array.from({ length: number }, (_, index) => `s${index}`).map((name) => [
      `ws/.agents/skills/${name}/SKILL.md`,
      markdown(frontMatter(name), 'Steps.'),
    ]),
  );
const agent = (frontMatter: string) => ({
  'ws/.agents/agents/a.md': markdown(`description: x\n${frontMatter}`, 'Go.'),
});

test('check prints a repeated problem once, with its count and places, while JSON lists each', async () => {
  const world = scratchWorld(skills(14, (name) => `name: ${name}\ndescription: Fix bug #7 first`));
  const lines = (await world.run(['check'])).stdout.split('\n');
  expect(lines.filter((line) => line.includes('truncated_value'))).toEqual([
    expect.stringMatching(/^.agents.skills.s0.SKILL.md:3:1: warning truncated_value: .* \(14 places\)$/),
  ]);
  expect(lines[1]).toMatch(/^ {4}.agents.skills.s1.SKILL.md:3:1$/);
  expect(lines[11]).toBe('    and 3 more; check --verbose lists them all');
  expect((await world.run(['check', '--verbose'])).stdout.match(/^ {4}.agents/gm)).toHaveLength(13);
  expect(lines).toContain('1 warning (14 places) in 14 entries.');
  expect((await world.run(['inspect'])).stdout).toContain('(14 places)');
  expect(JSON.parse((await world.run(['check', '--json'])).stdout)).toHaveLength(14);
});

test('a place gives the values in which it differs, and the window counts the group once', async () => {
  const typos = { s0: 'enabeld', s1: 'enable' };
  const { diagnostics } = await inspect(skills(2, (name) => `name: ${name}\ndescription: x\n${typos[name]}: no`));
  expect(formatProblems(diagnostics, '/none')).toEqual([
    expect.stringMatching(/"enabeld".*\(2 places\)$/),
    expect.stringMatching(/s1.SKILL.md:4:1 {2}"enable"$/),
  ]);
  expect(pressingProblems(diagnostics)).toHaveLength(1);
});

test('errors are repeats only if they say the same, and every place of one is listed', async () => {
  const differing = await inspect({ 'ws/.agents/mcp.json': { json: { mcpServers: { a: {}, b: {} } } } });
  expect(tally(differing.diagnostics)).toBe('2 errors');
  const { diagnostics } = await inspect(skills(20, (name) => `name: ${name}`));
  expect(tally(diagnostics)).toBe('1 error (20 places)');
  expect(formatProblems(diagnostics, '/none')).toHaveLength(20);
});

const settings = (json: object) => ({ 'ws/.agents/dotagents-settings.json': { json } });
test.each([
  ['a colon that Dotdeck reads as meant', skills(1, () => 'name: s0\ndescription: Plan: then go'), '1 note'],
  ["DotAgents' layouts", { 'ws/.agents/layouts/ui.json': '{}' }, '1 note'],
  ["DotAgents' cosmetic settings", settings({ theme: 'dark' }), '1 note'],
  ["DotAgents' approval setting", settings({ mcpRequireApprovalBeforeToolCall: true }), '1 warning'],
  ["Claude Code's model", agent('model: sonnet'), '1 note'],
  [
    "Claude Code's model in a delegate",
    { ...agent('model: opus'), ...config('[agent]', 'delegation = true') },
    '1 warning',
  ],
  ['an unknown preset', agent('model: fsat'), '1 warning'],
  ["another tool's tool", agent('tools: Read, WebSearch'), '1 note'],
  ['a misspelt tool', agent('tools: Raed'), '1 warning'],
])('%s is a warning in JSON, and is shown by what it costs', async (_, files, shown) => {
  const { diagnostics } = await inspect(files);
  expect(diagnostics.map(({ severity }) => severity)).toEqual(['warning']);
  expect(tally(diagnostics)).toBe(shown);
  expect(pressingProblems(diagnostics)).toHaveLength(shown === '1 note' ? 0 : 1);
});

test.each([
  ['no name', 'description: x', 'warning rejected_by_tool', ['opencode'], expect.stringContaining('s0')],
  ['no description', 'name: s0', 'error missing_field', ['codex', 'opencode'], undefined],
  [
    'a stray quote',
    'name: s0\ndescription: "a" b',
    'warning frontmatter_not_yaml',
    ['codex', 'opencode'],
    'Quote the value',
  ],
  ['a long name', `name: ${'a'.repeat(65)}\ndescription: x`, 'warning rejected_by_tool', ['codex'], undefined],
])('a skill with %s is one problem, which names the tools that refuse it', async (_, frontMatter, name, tools, fix) => {
  const present = { 'home/.codex': { folder: true }, 'home/.config/opencode': { folder: true } } as const;
  const world = scratchWorld({ ...present, ...skills(1, () => frontMatter) });
  const found = joinSameFaults(await world.json('check'));
  expect(found.map((each) => [`${each.severity} ${each.code}`, each.tools, each.fix, each.isMinor])).toEqual([
    [name, tools, fix, undefined],
  ]);
});

test("a tool's warning is not put under the code of another fault of that skill", async () => {
  const file = { 'ws/.agents/skills/a/SKILL.md': `\ufeff${markdown('description: x')}` };
  const { stdout } = await scratchWorld({ 'home/.codex': { folder: true }, ...file }).run(['check']);
  expect(stdout).toMatch(/warning rejected_by_tool \[Codex\]: .*byte order mark/);
});
