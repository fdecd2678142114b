import { describe, expect, test } from 'vitest';
import { scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';
import { EXPORTABLE, servers, syncIn } from './support.ts';

const GIT = { 'ws/.git/HEAD': 'ref: refs/heads/main\n' };
const INSTRUCTIONS = { ...GIT, 'ws/.agents/agents.md': 'Be brief.' };
const skillAt = (folder: string, more = '') => ({
  [`${folder}/SKILL.md`]: markdown(`name: review\ndescription: Reviews.${more}`, 'Steps.'),
});
const paths = (world, { files }) => files.map(({ path }) => path.slice(world.root.length + 1));

describe('instructions', () => {
  test.each(['ws/CLAUDE.local.md', 'CLAUDE.md'])('%s hides an export to AGENTS.md from Claude Code', async (hider) => {
    const world = scratchWorld({ ...INSTRUCTIONS, 'ws/AGENTS.md': 'Use tabs.\n', [hider]: 'Mine.\n' });
    const tools = syncIn(world);
    expect((await tools.export(['claude-code'])).notes).toEqual([expect.stringMatching(/not loaded\. .*CLAUDE/)]);
    expect((await tools.cell('instructions', 'claude-code'))?.state).toBe('not-loaded');
    const checked = await world.run(['export', '--check', '--to', 'claude-code']);
    expect(checked).toMatchObject({ code: 0, stdout: expect.stringContaining('but 1 item is not loaded') });
    world.remove(hider);
    expect((await tools.cell('instructions', 'claude-code'))?.state).toBe('in-sync');
  });

  test('Codex cuts a block at the end of a long file, and not one at its start', async () => {
    const long = 'A rule of some length.\n'.repeat(1500);
    const world = scratchWorld({ ...INSTRUCTIONS, 'ws/AGENTS.md': long });
    const tools = syncIn(world);
    expect((await tools.export(['codex'])).notes).toEqual([expect.stringContaining('The exported text is cut.')]);
    expect((await tools.cell('instructions', 'codex'))?.state).toBe('not-loaded');
    world.write({ 'ws/AGENTS.md': world.read('ws/AGENTS.md').slice(long.length) + long });
    expect((await tools.cell('instructions', 'codex'))?.state).toBe('in-sync');
  });

  test('a block stays in .claude/CLAUDE.md when CLAUDE.md appears, since both load', async () => {
    const world = scratchWorld({ ...INSTRUCTIONS, 'ws/.claude/CLAUDE.md': 'Use tabs.\n' });
    const tools = syncIn(world);
    await tools.export(['claude-code']);
    world.write({ 'ws/CLAUDE.md': 'Use spaces.\n' });
    expect((await tools.export(['claude-code'])).files).toEqual([]);
  });

  const chain = (length: number) => ({
    ...Object.fromEntries(Array.from({ length }, (_, index) => [`ws/${index}.md`, `@${index + 1}.md\n`])),
    [`ws/${length}.md`]: '@.agents/agents.md\n',
  });
  test.each([
    ['within a sentence', { 'ws/CLAUDE.md': 'Follow @.agents/agents.md closely.\n' }, 'native'],
    ['in a code fence', { 'ws/CLAUDE.md': '```\n@.agents/agents.md\n```\n' }, 'missing'],
    ['4 deep', { 'ws/CLAUDE.md': '@0.md\n', ...chain(2) }, 'native'],
    ['5 deep', { 'ws/CLAUDE.md': '@0.md\n', ...chain(3) }, 'missing'],
  ])('an import %s counts as Claude Code counts it', async (_, files, state) => {
    const tools = syncIn(scratchWorld({ ...INSTRUCTIONS, ...files }));
    expect((await tools.cell('instructions', 'claude-code'))?.state).toBe(state);
  });

  test('an AGENTS.md that CLAUDE.md imports gets the one block, even while it is not there', async () => {
    const world = scratchWorld({ ...INSTRUCTIONS, 'ws/CLAUDE.md': '@AGENTS.md\n' });
    expect(paths(world, await syncIn(world).export(['claude-code', 'codex']))).toEqual(['ws/AGENTS.md']);
  });

  test("a new AGENTS.md of the user's would hide ~/.claude/CLAUDE.md from OpenCode, and waits for a yes", async () => {
    const world = scratchWorld({ 'home/.agents/agents.md': 'Be brief.', 'home/.claude/CLAUDE.md': 'Use tabs.\n' });
    const tools = syncIn(world, 'global');
    expect(await tools.export(['opencode'])).toMatchObject({
      files: [],
      notes: [expect.stringContaining('would hide')],
    });
    expect((await tools.export(['opencode'], true)).notes).toEqual([
      expect.stringMatching(/^OpenCode will read .*AGENTS.md and no longer ~.\.claude.CLAUDE.md/),
    ]);
  });

  test('adopt tells of no lost text where the new AGENTS.md has all that CLAUDE.md said', async () => {
    const world = scratchWorld({
      ...GIT,
      'ws/CLAUDE.md': 'Use tabs.\n',
      'ws/opencode.json': '{}',
      'ws/.codex/config.toml': '',
    });
    world.write({ 'ws/.agents/dotdeck.toml': 'tools = ["claude-code", "codex", "opencode"]\n' });
    const { notes } = await syncIn(world).adopt();
    expect(world.read('ws/AGENTS.md')).toContain('Use tabs.');
    expect(notes.join()).not.toContain('import it first');
  });
});

describe('skills', () => {
  test("the user's skill beats a linked one in Claude Code", async () => {
    const world = scratchWorld({
      ...GIT,
      ...skillAt('ws/.agents/skills/review'),
      ...skillAt('home/.claude/skills/review'),
    });
    const tools = syncIn(world);
    expect((await tools.export(['claude-code'])).notes).toEqual([expect.stringContaining('not loaded.')]);
    expect((await tools.cell('review', 'claude-code'))?.state).toBe('not-loaded');
  });

  test('a skill in a group is linked only for the tools that look one level deep', async () => {
    const world = scratchWorld({ ...GIT, ...skillAt('ws/.agents/skills/group/review') });
    const plan = await syncIn(world).export(['codex', 'gemini', 'opencode']);
    expect(paths(world, plan)).toEqual(['ws/.gemini/skills/review']);
  });

  test('a skill that a tool would refuse is not linked', async () => {
    const file = 'ws/.qmt/skills/review/SKILL.md';
    const world = scratchWorld({ ...GIT, [file]: `\ufeff${markdown('name: review\ndescription: Reviews.')}` });
    const plan = await syncIn(world).export(['codex', 'opencode']);
    expect(paths(world, plan)).toEqual(['ws/.opencode/skills/review']);
    expect(plan.notes).toEqual([expect.stringMatching(/^Codex, skill "review": not exported\. .*byte order mark/)]);
  });

  test("a skill for the user alone is said to reach Codex's model", async () => {
    const tools = syncIn(
      scratchWorld({ ...GIT, ...skillAt('ws/.agents/skills/review', '\ndisable-model-invocation: true') }),
    );
    expect(await tools.cell('review', 'codex')).toMatchObject({
      state: 'native',
      detail: expect.stringContaining('to the model'),
    });
    expect((await tools.export(['claude-code'])).notes).toEqual([]);
  });

  test.each([
    ['workspace', 'ws/.opencode/skill'],
    ['global', 'home/.opencode/skills'],
    ['global', 'home/.config/opencode/skill'],
  ] as const)("OpenCode's skills are imported into the %s layer from %s", async (scope, folder) => {
    const { importable } = await syncIn(scratchWorld(skillAt(`${folder}/review`)), scope).matrix();
    expect(importable).toMatchObject([{ tool: 'opencode', id: 'review', state: 'addition' }]);
  });
});

test('a sub-agent waits in Gemini CLI for trust, and then to be acknowledged', async () => {
  const world = scratchWorld({ ...GIT, 'ws/.agents/agents/critic.md': markdown('description: Finds faults', 'Look.') });
  expect((await syncIn(world).export(['gemini'])).notes).toEqual([expect.stringMatching(/not loaded yet\. .*trust/)]);
  const cell = await syncIn(world, 'workspace', { GEMINI_CLI_TRUST_WORKSPACE: 'true' }).cell('critic', 'gemini');
  expect(cell).toMatchObject({ state: 'in-sync', waitsFor: expect.stringContaining('acknowledge') });
  expect((await world.run(['export', '--check'])).stdout).toContain('1 item not loaded yet.');
});

test.each([
  ['workspace', 'ws'],
  ['global', 'home'],
] as const)('every tool loads all of a plain %s export', async (scope, top) => {
  const world = scratchWorld({
    ...GIT,
    ...skillAt(`${top}/.agents/skills/review`),
    [`${top}/.agents/agents.md`]: 'Be brief.',
    [`${top}/.agents/agents/critic.md`]: markdown('description: Finds faults', 'Look.'),
    [`${top}/.agents/mcp.json`]: servers({ Docs: { command: 'docs' }, web: { url: 'https://example.com/mcp' } }),
  });
  const tools = syncIn(world, scope);
  await tools.export(EXPORTABLE);
  const cells = (await tools.matrix()).rows.flatMap((row) => EXPORTABLE.map((tool) => row.cells[tool]));
  const others = cells.filter(({ state }) => state !== 'native' && state !== 'in-sync').map(({ detail }) => detail);
  expect(others).toEqual(scope === 'global' ? [expect.stringContaining('Cursor keeps no instructions')] : []);
});
