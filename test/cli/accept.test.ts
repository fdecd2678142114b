import { expect, test } from 'vitest';
import { git } from '../support/git.ts';
import { GLOBAL, LOCAL, server } from '../support/samples.ts';
import { scratchWorld } from '../support/scratch.ts';
import { type Files, markdown, type World } from '../support/world.ts';

const SETTINGS = `${LOCAL}/dotdeck.toml`;
const GATE = ['check', '--scope', 'workspace', '--fail-on', 'warning'];
const QUICK = server({ command: 'x', timeout: 30 });
const rule = (name: string, globs: string) => ({
  [`ws/.cursor/rules/${name}.mdc`]: markdown(`globs: ${globs}`, 'Hi.'),
});

function repository(files: Files) {
  const world = scratchWorld(files);
  git(world, 'ws', 'init');
  return world;
}

const found = async (world: World, ...args: string[]) =>
  (await world.json('check', ...args)).map(({ severity, code, accepted }) =>
    [severity, code, accepted].join(' ').trim(),
  );

test('accepting quiets the warnings, asks before it makes .agents, and can be undone', async () => {
  const world = repository({ ...rule('rust', '*.rs'), ...rule('go', '*.go') });
  const before = world.list();
  expect(await world.run(['check', '--accept'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('needs a reason'),
  });
  expect((await world.run(['check', '--accept', 'Later'])).stderr).toContain('Add --create');
  expect((await world.run(['check', '--accept', 'Later', '--dry-run'])).stdout).toContain('+[accepted.unmatched_glob]');
  expect(world.list()).toEqual(before);

  expect((await world.run(['check', '--accept', 'Later', '--create', '--fail-on', 'warning'])).code).toBe(0);
  expect(world.read(SETTINGS)).toContain('".cursor/rules/go.mdc" = "Later"\n".cursor/rules/rust.mdc" = "Later"\n');
  expect(await world.run([...GATE, '--format', 'github'])).toMatchObject({ code: 0, stdout: '' });
  await world.run(['undo']);
  expect(world.exists(LOCAL)).toBe(false);
});

test('--only takes a code, a file or a line, and neither an error nor a finding in the home', async () => {
  const world = repository({
    ...rule('go', '*.go'),
    ...rule('rust', '*.rs'),
    ...QUICK,
    ...server({ command: 'x', timeout: 30 }, GLOBAL),
    [`${LOCAL}/models.json`]: '{',
  });
  for (const only of ['parse_error', '~/.agents/mcp.json', '.cursor/rules/go.mdc:9'])
    expect((await world.run(['check', '--accept', 'No', '--only', only])).code).toBe(2);
  await world.run(['check', '--accept', 'Yes', '--only', 'short_timeout', '--only', '.cursor/rules/go.mdc:2']);
  const byHand = '"../home/.agents/mcp.json" = "No"\n[accepted.parse_error]\n".agents/models.json" = "No"\n';
  world.write({
    [SETTINGS]: world.read(SETTINGS).replace('\n\n[accepted.unmatched', `\n${byHand}[accepted.unmatched`),
  });
  expect(await found(world, '--verbose')).toEqual([
    'error parse_error',
    'warning short_timeout',
    'warning unmatched_acceptance',
    'warning short_timeout Yes',
    'warning unmatched_glob Yes',
    'warning unmatched_glob',
  ]);
});

test('an acceptance that matches nothing is reported at its line, and its fix removes it', async () => {
  const kept = '[accepted.short_timeout]\n".agents/mcp.json" = "A stub"\n';
  const world = repository({ ...QUICK, [SETTINGS]: `${kept}\n[accepted.unmatched_glob]\n"gone.mdc" = "Later"\n` });
  const { stdout, code } = await world.run(['check', '--fail-on', 'warning']);
  expect([code, stdout]).toEqual([1, expect.stringContaining('--fix --only .agents/dotdeck.toml:5:1')]);
  expect((await world.run(['check', '--fix', '--only', '.agents/dotdeck.toml:2'])).stderr).toContain('no fix');
  await world.run(['check', '--fix', '--only', '.agents/dotdeck.toml:5:1']);
  expect(world.read(SETTINGS)).toBe(kept);
});

test("what only one person's tools find does not turn the gate red", async () => {
  const world = repository({
    'home/.codex': { folder: true },
    [`${LOCAL}/skills/a/SKILL.md`]: `\ufeff${markdown('name: a\ndescription: A')}`,
  });
  await world.run(['check', '--accept', 'Mine']);
  expect(world.read(SETTINGS)).toContain('[accepted_locally.rejected_by_tool]');
  expect([await found(world), await found(world, '--scope', 'workspace')]).toEqual([[], []]);
  world.remove('home/.codex');
  expect(await found(world)).toEqual(['info unmatched_acceptance']);
});

test('nobody is told to remove what only the gate needs', async () => {
  const world = repository({ 'ws/api/.agents/mcp.json': Object.values(QUICK)[0], [`${LOCAL}/agents.md`]: 'Hi.' });
  await world.run([...GATE, '--accept', 'A stub']);
  expect(world.read(SETTINGS)).toContain('[accepted.short_timeout]\n"api/.agents/mcp.json"');
  expect([await found(world), (await world.run(GATE)).code]).toEqual([[], 0]);
});

test("the gate at the root honours a package's own file, within that package", async () => {
  const world = repository({ 'ws/api/.agents/mcp.json': Object.values(QUICK)[0], ...rule('go', '*.go') });
  await world.run(['check', '--accept', 'A stub', '--only', '.agents/mcp.json'], { cwd: 'ws/api' });
  const file = 'ws/api/.agents/dotdeck.toml';
  world.write({ [file]: `${world.read(file)}[accepted.unmatched_glob]\n"../.cursor/rules/go.mdc" = "No"\n` });
  expect(await found(world, '--scope', 'workspace')).toEqual(['warning unmatched_glob']);
});

test('a fault that Dotdeck and a tool share is accepted as one, by whichever link', async () => {
  const world = repository({
    'home/.codex': { folder: true },
    'ws/.agents/shared/SKILL.md': markdown('name: a\ndescription: "a" b'),
    [`${LOCAL}/skills/a`]: { link: '../shared' },
  });
  await world.run(['check', '--accept', 'Known']);
  expect(world.read(SETTINGS).match(/^[["].*/gm)).toEqual([
    '[accepted.frontmatter_not_yaml]',
    '".agents/shared/SKILL.md" = "Known"',
  ]);
  expect(await found(world, '--verbose')).toEqual(
    expect.arrayContaining(['warning frontmatter_not_yaml Known', 'warning rejected_by_tool Known']),
  );
});

test('a file that does not parse is a finding, is left as it is, and fails no strict resolution', async () => {
  const broken = 'tools = []\n<<<<<<< HEAD\n';
  const world = repository({ ...QUICK, [SETTINGS]: broken });
  expect((await world.json('check'))[0]).toMatchObject({ code: 'parse_error', source: { line: 2 } });
  expect((await world.run(['check', '--accept', 'A stub'])).stderr).toContain('is left as it is. Line 2');
  expect(world.read(SETTINGS)).toBe(broken);
  expect((await world.run(['inspect', '--strict'])).code).toBe(0);
});

test('accepting changes nothing that is in effect or audited, and --fix leaves an accepted finding', async () => {
  const secret = server({ command: 'x', env: { API_KEY: 'sk-abcdefabcdefabcdefabcdef12345678' } });
  const world = repository({ ...secret, [`${LOCAL}/agents.md`]: 'Be\u200b brief.', 'ws/CLAUDE.md': 'Hi\u200b there.' });
  const facts = () => Promise.all([world.json('inspect'), world.json('audit'), world.json('trust', 'list')]);
  const before = await facts();
  await world.run(['check', '--accept', 'Trust me']);
  await world.run(['check', '--fix']);
  expect([await found(world), await facts()]).toEqual([[], before]);
});

test.each([['adopt'], ['export', '--to', 'codex']])('%s keeps the acceptances', async (...command) => {
  const accepted = '[accepted.unmatched_glob]\n".cursor/rules/go.mdc" = "Later"\n';
  const world = repository({ ...rule('go', '*.go'), 'ws/CLAUDE.md': 'Hi.', [SETTINGS]: accepted });
  expect((await world.run([...command, '--write'])).code).toBe(0);
  expect(world.read(SETTINGS)).toMatch(/^tools = \[".*\]\n\n/);
  expect(world.read(SETTINGS)).toContain(accepted);
});
