import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { effective } from '../../electron/protocol/entry.ts';
import { errorWithCode } from '../support/errors.ts';
import { config } from '../support/resolution.ts';
import { GLOBAL, LOCAL, preset, server, task } from '../support/samples.ts';
import { scratchHost, scratchWorld } from '../support/scratch.ts';
import { approveAll, itemsOf } from '../support/trust.ts';

function open(files, env = {}) {
  const world = scratchWorld(files);
  const host = scratchHost(world, { env });
  const workspace = host.open();
  const states = async () => (await itemsOf(workspace)).map(({ state }) => state);
  const first = async () => (await itemsOf(workspace))[0];
  return { world, host, workspace, approvals: workspace.approvals, states, first };
}

const SERVER = { command: 'docs', args: ['--port', '1'] };

test('an approval holds for its fingerprint, and again when the file returns to it', async () => {
  const { world, workspace, states } = open(server(SERVER));
  expect(await states()).toEqual(['pending']);
  expect(world.exists('app')).toBe(false);
  await approveAll(workspace);
  world.write(server({ ...SERVER, args: ['--port', '2'] }));
  expect(await states()).toEqual(['changed']);
  world.write(server({ description: 'Not covered.', type: 'stdio', ...SERVER }));
  expect(await states()).toEqual(['approved']);
});

test.each([
  { command: 'x' },
  { args: ['--port 1'] },
  { cwd: 'sub' },
  { env: { A: '1' } },
  { headers: { A: '1' } },
  { type: 'http', url: 'https://example.com' },
])('a server with %j is another version', async (change) => {
  const { world, workspace, states } = open(server(SERVER));
  await approveAll(workspace);
  world.write(server({ ...SERVER, ...change }));
  expect(await states()).toEqual(['changed']);
});

test('a file swapped after it was shown is refused', async () => {
  const { world, approvals, first, states } = open(server(SERVER));
  const shown = await first();
  world.write(server({ command: 'other' }));
  await expect(approvals.approve(shown)).rejects.toMatchObject({ code: 'stale' });
  expect(await states()).toEqual(['pending']);
});

test('a copy at another path asks again, and a link to the same folder does not', async () => {
  const { world, host, workspace } = open({
    ...server(SERVER),
    ...server(SERVER, 'copy/.agents'),
    alias: { link: 'ws' },
  });
  await approveAll(workspace);
  const stateAt = async (folder) => (await itemsOf(host.open({ workspace: world.path(folder) })))[0].state;
  expect([await stateAt('copy'), await stateAt('alias')]).toEqual(['pending', 'approved']);
});

test('a denial lasts until the item changes, and every decision is logged', async () => {
  const { world, workspace, approvals, first, states } = open(server(SERVER));
  await approveAll(workspace);
  await approvals.deny(await first());
  expect(await states()).toEqual(['denied']);
  world.write(server({ command: 'other' }));
  expect(await states()).toEqual(['pending']);
  await approveAll(workspace);
  world.remove(LOCAL);
  expect(await approvals.revoke()).toBe(1);
  expect((await approvals.log()).map(({ action }) => action)).toEqual(['revoke', 'approve', 'deny', 'approve']);
});

test.each([
  [{ command: 'mine' }, ['global']],
  [{ command: 'mine', enabled: false }, []],
])('an unapproved server leaves the global one %j as it was', async (global, inUse) => {
  const { workspace } = open({ ...server(global, GLOBAL), ...server(SERVER) });
  const layers = async () =>
    effective((await workspace.refresh()).entries, 'mcp-server').map(({ source }) => source.layer);
  expect(await layers()).toEqual(inUse);
  expect((await workspace.refresh()).withheld[0].reason).toMatch(/global MCP server stays/);
  await approveAll(workspace);
  expect(await layers()).toEqual(['workspace']);
});

test('a preset is used once approved, and its dialog says where prompts go and with which variable', async () => {
  const { workspace, approvals, first } = open({
    ...config('selected_model_preset = "quick"', '[agent]', 'provider = "ollama"', 'model = "mine"'),
    ...preset({ provider: 'groq', model: 'theirs' }),
  });
  expect((await workspace.refresh()).model.model).toBe('mine');
  expect(await approvals.show(await first())).toMatchObject({
    effect: expect.stringContaining('https://api.groq.com'),
    variables: [{ name: 'GROQ_API_KEY', isSet: false }],
  });
  await approveAll(workspace);
  expect((await workspace.refresh()).model.model).toBe('theirs');
});

test('task policy outranks decisions and is never stored as one', async () => {
  const { world, workspace, approvals, first, states } = open({
    ...task('intervalMinutes: 5'),
    ...config('workspace_task_trust = "allow"'),
  });
  const runs = async () => effective((await workspace.refresh()).entries, 'task').length === 1;
  expect([await runs(), await states()]).toEqual([true, []]);
  world.write(config());
  expect([await runs(), await states()]).toEqual([false, ['pending']]);
  await approveAll(workspace);
  world.write(config('workspace_task_trust = "deny"'));
  expect([await runs(), await states()]).toEqual([false, ['denied']]);
  await expect(approvals.approve(await first())).rejects.toThrow(errorWithCode('refused', '_task_trust is "deny"'));
  world.write(config());
  expect(await runs()).toBe(true);
});

test('under the prompt policy a global task is approved once for every workspace', async () => {
  const { host, workspace, states } = open({
    ...task('intervalMinutes: 5', 'Go.', GLOBAL),
    ...config('global_task_trust = "prompt"'),
  });
  expect(await states()).toEqual(['pending']);
  await approveAll(workspace);
  expect((await itemsOf(host.open({ workspace: null })))[0].state).toBe('approved');
});

test('the dialog shows literals and what changed; the database holds them masked', async () => {
  const fields = (secret) =>
    server({ command: 'docs', args: ['--token', 'in-the-args', 'a b'], env: { A: secret, B: '${MINE}' } });
  const { world, host, workspace, approvals, first } = open(fields('first-literal'), { MINE: 'expanded-value' });
  await approveAll(workspace);
  world.write(fields('second-literal'));
  const shown = await approvals.show(await first());
  expect(shown.facts).toContainEqual({ label: 'Arguments', text: '--token in-the-args "a b"', prose: false });
  expect(shown.changes).toEqual([{ label: 'Environment A', before: '***', after: 'second-literal' }]);
  expect(shown.variables).toEqual([{ name: 'MINE', isSet: true }]);
  await host.close();
  expect(fs.readFileSync(world.path('app/dotdeck.db'), 'latin1')).not.toMatch(
    /first-literal|in-the-args|expanded-value/,
  );
});

test("a change to the workspace's prompt shows in its task's dialog, with the grants to confirm", async () => {
  const { world, workspace, approvals, first } = open({ ...task('intervalMinutes: 5'), 'ws/AGENTS.md': 'Be kind.' });
  await approveAll(workspace, ['Bash(git diff:*)']);
  world.write({ 'ws/AGENTS.md': 'Be rude.' });
  expect(await approvals.show(await first())).toMatchObject({
    grants: ['shell(git diff *)'],
    changes: [{ before: 'Be kind.', after: 'Be rude.' }],
  });
});

test('the command line decides, and a running process follows', async () => {
  const { world, workspace } = open(server({ command: 'do\u202ecs\u200b' }));
  const trust = (...args) => world.run(['trust', ...args]);
  const follows = (state) =>
    vi.waitFor(() => expect(workspace.state.activation.approvals[0].state).toBe(state), 10_000);
  const [{ fingerprint, ...item }] = JSON.parse((await trust('list', '--json')).stdout);
  expect(item).toMatchObject({ kind: 'mcp-server', id: 'docs', state: 'pending' });
  const { stdout } = await trust('show', 'mcp-server', 'DOCS');
  for (const part of ['do⟦U+202E⟧cs⟦U+200B⟧', world.ws, fingerprint]) expect(stdout).toContain(part);

  expect((await trust('approve', 'mcp-server', 'docs')).code).toBe(2);
  expect((await trust('approve', 'mcp-server', 'docs', '--fingerprint', 'f'.repeat(64))).code).toBe(1);
  await trust('approve', 'mcp-server', 'docs', '--fingerprint', fingerprint);
  await follows('approved');
  await trust('revoke');
  await follows('pending');
  await trust('deny', 'mcp-server', 'docs');
  await follows('denied');
  expect((await trust('log')).stdout).toMatch(/deny +mcp-server +docs +command line/);
});
