import { expect, test } from 'vitest';
import { config } from '../support/resolution.ts';
import { everyKind, GLOBAL, LOCAL, skillIn, skillWith } from '../support/samples.ts';
import { scratchHost, scratchWorld } from '../support/scratch.ts';

test('inspect says who wins and why, and creates nothing', async () => {
  const world = scratchWorld({ ...everyKind(GLOBAL), ...skillIn(`${LOCAL}/skills/lint`) });
  const before = world.list();
  const { stdout, code } = await world.run(['inspect']);
  expect(code).toBe(0);
  expect(stdout).toMatch(/○ lint +global +shadowed: Replaced by the workspace skill.* ~\/.agents\/skills\/lint/);
  expect(stdout).toMatch(/● lint +workspace +effective: Replaces the global skill/);
  expect(stdout).toContain('Off, so no work is handed to any agent');
  expect(world.list()).toEqual(before);
});

test('check gives path:line:column, and fails only on an error', async () => {
  const broken = scratchWorld(skillWith('enabled: maybe'));
  expect(await broken.run(['check'])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^.agents\/skills\/lint\/SKILL.md:3:1: error invalid_value: /),
  });
  const warned = await scratchWorld(skillWith('name: lint\nenabeld: no')).run(['check', '--json']);
  expect([warned.code, JSON.parse(warned.stdout)[0].code]).toEqual([0, 'unknown_field']);
});

test('check --dry-run shows a rename with both names, and writes nothing', async () => {
  const world = scratchWorld({ [`${LOCAL}/skills/a/skill.md`]: '---\nname: a\ndescription: A.\n---\n' });
  const before = world.list();
  expect((await world.run(['check', '--dry-run'])).stdout).toContain('rename skill.md to .agents/skills/a/SKILL.md');
  expect(world.list()).toEqual(before);
});

test('a strict failure still prints the manifest', async () => {
  const { code, stdout } = await scratchWorld(skillWith('enabled: maybe')).run(['--strict', 'inspect', '--json']);
  expect([code, JSON.parse(stdout).entries.length]).toEqual([1, 1]);
});

test.each([
  [['nonsense'], /unknown command/],
  [['check', '-C', 'gone'], /workspace .*gone does not exist/],
  [['check', '--config', 'gone.toml'], /gone.toml does not exist/],
  [['check', '--profile', 'gone'], /profile "gone" does not exist/],
  [['open', 'gone'], /does not exist/],
  [['run', ' '], /prompt is empty/],
  [['sessions', 'rename', 'a', ' '], /title is empty/],
  [['import', '--only', 'skill:a'], /Name the tool/],
  [['tasks', 'pause'], /ID, or --all/],
  [['tasks', 'resume', 'tidy', '--all'], /ID, or --all/],
  [['tasks', 'transcript', 'tidy'], /number of a run/],
])('%j is a wrong call', async (args, message) => {
  expect(await scratchWorld().run(args)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});

test('a command says what it does not read', async () => {
  const nested = scratchWorld({ 'ws/.git/HEAD': '', 'ws/.agents/agents.md': 'Ours.', 'ws/src/a.ts': '', ...config() });
  expect((await nested.run(['check', '-C', 'src'])).stderr).toContain(`--workspace ${nested.ws}`);
  expect((await nested.run(['check'])).stderr).toBe('');
  expect((await scratchWorld({ 'app/config.toml': '' }).run(['check'])).stderr).toMatch(
    /protocol is off.*enabled = true/,
  );
});

test.runIf(process.platform === 'linux')('open with no display points to inspect', async () => {
  expect(await scratchWorld().run(['open'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/no display.*dotdeck inspect/),
  });
});

test.each(['mcp tools', 'mcp call docs find', 'trust list', 'tasks list', 'memory list'])(
  '%s says that a file was not read, before it says that there is nothing',
  async (command) => {
    const { stderr } = await scratchWorld({ [`${LOCAL}/mcp.json`]: '{' }).run(command.split(' '));
    expect(stderr).toContain('The files have 1 error; "dotdeck check" lists them.');
  },
);

test('trust log says when it shows only the latest decisions', async () => {
  const world = scratchWorld();
  const { store, decisions } = scratchHost(world).services;
  const record = { action: 'deny', scope: world.ws, kind: 'task', id: 'a', fingerprint: 'f', grants: [] };
  store.write(() => {
    for (let count = 0; count < 501; count += 1) decisions.log(record);
  });
  expect((await world.run(['trust', 'log'])).stderr).toContain('Only the latest 500 decisions');
});
