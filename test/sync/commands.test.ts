import { expect, test } from 'vitest';
import { scratchHost, scratchWorld } from '../support/scratch.ts';
import { approveAll } from '../support/trust.ts';
import { servers } from './support.ts';

test('import lists, previews, and writes only with --write and --create', async () => {
  const world = scratchWorld({
    'ws/.mcp.json': servers({ docs: { command: 'docs\u009b2J', env: { TOKEN: 'hunter2' } } }),
  });
  const [list, preview] = await Promise.all([world.run(['import']), world.run(['import', '--from', 'claude-code'])]);
  expect((await world.run(['import', '--from', 'claude-desktop'])).stdout).toContain('add --global');
  expect(list.stdout).toMatch(/claude-code +mcp-server:docs +addition/);
  expect(preview).toMatchObject({ code: 0, stdout: expect.stringContaining('add --write --create') });
  expect(preview.stdout).toContain('"TOKEN": "${TOKEN}"');
  expect(list.stdout + preview.stdout).not.toMatch(/hunter2|\u009b/);
  expect((await world.run(['import', '--from', 'claude-code', '--write'])).stderr).toContain('pass --create');
  expect(world.exists('ws/.agents')).toBe(false);

  const { stdout } = await world.run(['import', '--from', 'claude-code', '--write', '--create', '--json']);
  expect(JSON.parse(stdout)).toMatchObject({ applied: true, variables: ['TOKEN'] });
});

test('export waits for approval, and --check works on a machine with no Dotdeck home', async () => {
  const world = scratchWorld({
    'ws/.agents/mcp.json': servers({ docs: { command: 'docs', env: { TOKEN: '${TOKEN}' } } }),
  });
  const check = (...tools: string[]) =>
    world.run(['export', '--check', ...tools], { env: { DOTDECK_HOME: world.path('fresh') } });
  const run = () => world.run(['export', '--to', 'cursor', '--write'], { env: { TOKEN: 'expanded-secret' } });
  expect((await run()).stdout).toContain('It waits for your approval.');
  expect(world.exists('ws/.cursor')).toBe(false);
  expect(await check('--to', 'cursor')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/mcp-server:docs +missing/),
  });

  await approveAll(scratchHost(world).open());
  expect((await run()).code).toBe(0);
  expect(world.read('ws/.cursor/mcp.json')).toContain('"TOKEN": "${env:TOKEN}"');
  expect(await check()).toMatchObject({ code: 0, stdout: 'No drift in cursor.\n' });
  world.write({ 'ws/.agents/mcp.json': '{' });
  expect((await check()).code).toBe(1);
  expect(world.exists('fresh')).toBe(false);
});

test('export previews for each --to, and a wrong call exits 2', async () => {
  const world = scratchWorld({ 'ws/.agents/agents.md': 'Be brief.' });
  const [preview, ...wrong] = await Promise.all(
    [
      'export --to gemini --to codex --json',
      'export --to vim',
      'export --to codex --check --write',
      'import --write',
    ].map((call) => world.run(call.split(' '))),
  );
  expect(JSON.parse(preview.stdout)).toMatchObject({
    applied: false,
    files: [{ path: world.path('ws/GEMINI.md') }, { path: world.path('ws/AGENTS.md') }].concat(
      ['dotdeck.toml', 'dotdeck.lock', '.gitattributes'].map((name) => ({ path: world.path('ws/.agents', name) })),
    ),
  });
  expect([preview, ...wrong].map(({ code }) => code)).toEqual([0, 2, 2, 2]);
  expect(world.exists('ws/GEMINI.md')).toBe(false);
});
