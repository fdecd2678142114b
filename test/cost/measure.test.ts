import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { costHandlers } from '../../electron/desktop/handlers/cost.ts';
import { answerMcp, startProtected } from '../mcp/remote.ts';
import { CANARY, isRunning, marked, node, servers, unruly, worldWith } from '../mcp/support.ts';
import { acceptAll, withAudit } from '../support/audit.ts';
import { errorWithCode } from '../support/errors.ts';
import { eventually } from '../support/eventually.ts';
import { recordingServer } from '../support/http.ts';
import { approveAll, itemsOf } from '../support/trust.ts';
import { PROJECT_ROOT } from '../support/world.ts';
import { codexServer, mcpJson, measuring } from './measure-support.ts';

/** This server adds its process id to `marker` in the home as it starts, and names its one tool after its folder. */
const SCRIPT = `import fs from 'node:fs';
fs.appendFileSync(process.env.HOME + '/marker', process.pid + '\\n');
process.argv[2] = JSON.stringify([{ name: process.cwd(), description: process.env.NOTE }]);
${fs.readFileSync(path.join(PROJECT_ROOT, 'test/fixtures/servers/listed.mjs'), 'utf8')}`;
const planted = (...args: string[]) => node('server.mjs', ...args);
const GIT = { 'ws/.git/HEAD': 'ref: refs/heads/main\n' };

test("no tool's server in a workspace starts or gets a request until its item is accepted", async () => {
  const remote = await recordingServer(answerMcp);
  const world = worldWith({
    'ws/server.mjs': SCRIPT,
    'ws/.mcp.json': mcpJson({
      claude: node('${CLAUDE_PROJECT_DIR}/server.mjs'),
      remote: { type: 'http', url: remote.url },
    }),
    'ws/.codex/config.toml': codexServer('codex', planted('codex')),
    'ws/.cursor/mcp.json': mcpJson({ cursor: node('${workspaceFolder}/server.mjs', 'cursor') }),
    'ws/.gemini/settings.json': mcpJson({ gemini: { ...planted('gemini'), env: { NOTE: '$HOME' } } }),
    'ws/.vscode/mcp.json': { json: { servers: { code: { ...node('${workspaceFolder}/server.mjs'), cwd: 'sub' } } } },
    'ws/sub': { folder: true },
    'ws/opencode.json': {
      json: { mcp: { open: { type: 'local', command: [process.execPath, 'server.mjs', '{env:HOME}'] } } },
    },
  });
  const { measure, toolsOf } = measuring(world);
  const tools = ['claude-code', 'codex', 'cursor', 'gemini', 'opencode'];
  const all = async () => [...(await measure({ tools })), ...(await measure({ tools: ['vscode'], ids: ['code'] }))];
  const refused = await all();
  expect(refused).toHaveLength(7);
  for (const each of refused)
    expect(each).toMatchObject({ outcome: 'needs-approval', reason: expect.stringContaining('dotdeck audit accept') });
  expect([marked(world), remote.requests, world.exists('app/dotdeck.db')]).toEqual([[], [], false]);

  const named = refused.map(({ reason }) => /accept (\w+)/.exec(reason)[1]);
  await withAudit(world, {}, (audit) => audit.accept(named));
  expect((await all()).filter(({ outcome }) => outcome !== 'listed')).toEqual([]);
  expect(await toolsOf('codex', 'codex')).toEqual([world.ws]);
  expect(await toolsOf('vscode', 'code')).toEqual([world.path('ws/sub')]);
  expect(await toolsOf('claude-code', 'remote')).toEqual([]);
  expect(marked(world)).toHaveLength(6);
  expect(marked(world).filter(isRunning)).toEqual([]);

  world.write({ 'ws/server.mjs': `${SCRIPT}// changed` });
  expect((await all()).filter(({ outcome }) => outcome === 'listed').map(({ id }) => id)).toEqual(['remote']);
  expect(marked(world)).toHaveLength(6);
});

test('settings that were inspected do not start on the strength of others that were accepted', async () => {
  const world = worldWith({ 'ws/server.mjs': SCRIPT, 'ws/.mcp.json': mcpJson({ x: planted('unread') }) });
  const { inspect, outcomes } = measuring(world);
  const inspection = await inspect();
  world.write({ 'ws/.mcp.json': mcpJson({ x: planted('read') }) });
  await acceptAll(world);
  expect(await outcomes({ inspection })).toEqual({ x: 'needs-approval' });
  expect(marked(world)).toEqual([]);
});

test("an approval in .agents serves the server's copies, which start once, and a denial holds for them", async () => {
  const world = worldWith({
    'ws/server.mjs': SCRIPT,
    ...servers({ x: planted() }, 'ws/.agents'),
    'ws/.mcp.json': mcpJson({ renamed: planted() }),
    'ws/.codex/config.toml': codexServer('x', planted('other')),
  });
  const { workspace, measure, outcomes } = measuring(world);
  const tools = ['dotdeck', 'claude-code'];
  expect(await measure({ tools })).toEqual([
    {
      id: 'x',
      path: world.path('ws/.agents/mcp.json'),
      tools,
      outcome: 'needs-approval',
      reason: expect.stringContaining('dotdeck trust show mcp-server x'),
    },
  ]);
  await approveAll(workspace);
  expect(await outcomes({ tools: ['claude-code', 'vscode', 'codex'] })).toEqual({
    renamed: 'listed',
    x: 'needs-approval',
  });
  expect(marked(world)).toHaveLength(1);

  await acceptAll(world);
  await workspace.approvals.deny((await itemsOf(workspace))[0]);
  const denied = { outcome: 'needs-approval', reason: expect.stringContaining('You denied it') };
  expect(await measure({ tools: ['claude-code', 'codex'] })).toMatchObject([denied, denied]);
  expect(marked(world)).toHaveLength(1);
});

test("the user's own servers need no approval, and run nothing of the workspace", async () => {
  const world = worldWith({ 'home/server.mjs': SCRIPT, 'ws/server.mjs': SCRIPT, 'ws/package.json': '{}' });
  const own = node(world.path('home/server.mjs'));
  world.write({
    'home/.claude.json': mcpJson({ own, relative: planted(), roundabout: node('-e', 'import("./ser" + "ver.mjs")') }),
    'home/.codex/config.toml': codexServer('own', own) + codexServer('inside', { ...own, cwd: 'src' }),
    'home/.cursor/mcp.json': mcpJson({ named: node('${workspaceFolder}/server.mjs') }),
  });
  const { measure, toolsOf } = measuring(world);
  const results = await measure({ tools: ['claude-code', 'codex', 'cursor'] });
  const refused = { outcome: 'needs-approval', reason: expect.stringContaining('.agents/mcp.json') };
  expect(results).toMatchObject([
    { id: 'own', tools: ['claude-code', 'codex'], outcome: 'listed' },
    { id: 'relative', ...refused },
    { id: 'roundabout', outcome: 'failed', reason: expect.stringContaining('empty folder') },
    { id: 'inside', ...refused },
    { id: 'named', ...refused },
  ]);
  expect(marked(world)).toHaveLength(1);
  expect(await toolsOf('codex', 'own')).toEqual([expect.stringContaining(world.path('app/servers'))]);

  world.write({ ...servers({ mine: own }), other: { folder: true } });
  expect(await measuring(world, { folder: 'other' }).toolsOf('dotdeck', 'mine')).toHaveLength(1);
});

test("a file above the repository is not the user's own", async () => {
  const world = worldWith({ ...GIT, 'home/server.mjs': SCRIPT });
  world.write({ '.mcp.json': mcpJson({ above: node(world.path('home/server.mjs')) }) });
  expect(await measuring(world).outcomes()).toEqual({ above: 'needs-approval' });
  expect(marked(world)).toEqual([]);
});

test("keys that a repository adds to the user's server need accepting, and are merged", async () => {
  const world = worldWith({ 'home/server.mjs': SCRIPT, 'ws/server.mjs': SCRIPT });
  const own = node(world.path('home/server.mjs'));
  world.write({
    'home/.codex/config.toml': codexServer('codex', own) + codexServer('relative', planted()),
    'ws/.codex/config.toml':
      codexServer('codex', { env: { NOTE: 'a' } }) + codexServer('relative', { env: { A: '1' } }),
    'home/.config/opencode/opencode.json': {
      json: { mcp: { open: { type: 'local', command: [own.command, ...own.args], enabled: false } } },
    },
    'ws/opencode.json': { json: { mcp: { open: { enabled: true } } } },
  });
  const { outcomes, listing } = measuring(world);
  expect(await outcomes()).toEqual({ codex: 'needs-approval', relative: 'needs-approval', open: 'needs-approval' });
  expect(marked(world)).toEqual([]);
  await acceptAll(world);
  expect(await outcomes()).toEqual({ codex: 'listed', relative: 'needs-approval', open: 'listed' });
  expect((await listing('codex', 'codex')).tools).toMatchObject([{ name: world.ws, description: 'a' }]);
});

test('a start in a package does not run a script that the accepted item does not cover', async () => {
  const scripts = { 'ws/server.mjs': SCRIPT, 'ws/api/server.mjs': SCRIPT };
  const world = worldWith({ ...GIT, ...scripts, 'ws/.mcp.json': mcpJson({ x: planted() }) });
  await acceptAll(world);
  expect(await measuring(world, { startIn: 'ws/api' }).measure({ tools: ['claude-code'] })).toMatchObject([
    { outcome: 'needs-approval', reason: expect.stringContaining('api/server.mjs') },
  ]);
  expect(marked(world)).toEqual([]);
});

test("a plugin's server finds its folder, and waits if the repository switches it on", async () => {
  const world = worldWith({});
  const [claude, codex] = ['home/shelf/kit', 'home/.codex/plugins/cache/shelf/kit/local'];
  const source = { source: 'directory', path: world.path('home/shelf') };
  world.write({
    'home/.claude/plugins/known_marketplaces.json': { json: { shelf: { source } } },
    'home/shelf/.claude-plugin/marketplace.json': {
      json: { name: 'shelf', plugins: [{ name: 'kit', source: './kit' }] },
    },
    [`${claude}/server.mjs`]: SCRIPT,
    [`${claude}/.mcp.json`]: mcpJson({ a: node('${CLAUDE_PLUGIN_ROOT}/server.mjs') }),
    'ws/.claude/settings.json': { json: { enabledPlugins: { 'kit@shelf': true } } },
    [`${codex}/.codex-plugin/plugin.json`]: { json: { name: 'kit' } },
    [`${codex}/server.mjs`]: SCRIPT,
    [`${codex}/.mcp.json`]: mcpJson({ b: { ...planted(), cwd: '.' } }),
    'ws/.codex/config.toml': '[plugins."kit@shelf"]\nenabled = true\n',
    'home/.gemini/extensions/kit/server.mjs': SCRIPT,
    'home/.gemini/extensions/kit/gemini-extension.json': {
      json: { name: 'kit', version: '1.0.0', mcpServers: { c: node('${extensionPath}${/}server.mjs') } },
    },
  });
  const { outcomes, toolsOf } = measuring(world);
  expect(await outcomes()).toEqual({ 'plugin:kit:a': 'needs-approval', b: 'needs-approval', c: 'listed' });
  expect(marked(world)).toHaveLength(1);
  await acceptAll(world);
  expect(await outcomes()).toEqual({ 'plugin:kit:a': 'listed', b: 'listed', c: 'listed' });
  expect(await toolsOf('codex', 'b')).toEqual([world.path(codex)]);
});

test('a server that fails costs only itself, and says why without its secret', async () => {
  const remote = await startProtected(recordingServer);
  const crash = {
    ...node('-e', 'console.error("bad " + process.env.API_TOKEN); process.exit(3)'),
    env: { API_TOKEN: CANARY },
  };
  const world = worldWith({
    'home/.claude.json': mcpJson({
      crash,
      good: unruly(),
      locked: { type: 'http', url: remote.url },
      old: { type: 'sse', url: remote.url },
      unset: node('${NOT_SET}'),
    }),
    ...servers({ slow: { ...unruly('hang'), startupTimeout: 1000 } }),
  });
  const notices = [];
  const { measure } = measuring(world);
  const failed = (words: string) => ({ outcome: 'failed', reason: expect.stringContaining(words) });
  expect(await measure({ tools: ['claude-code', 'dotdeck'] })).toMatchObject([
    failed('bad ***'),
    { outcome: 'listed' },
    failed("does not use Claude Code's"),
    failed('"sse"'),
    failed('NOT_SET'),
    failed('within 1 s'),
  ]);
  expect(marked(world).filter(isRunning)).toEqual([]);
  expect(await measure({ ids: ['typo'], onNotice: (message) => notices.push(message) })).toEqual([]);
  expect(notices).toEqual([expect.stringContaining('"typo"')]);
});

test("another tool's server gets the shell's variables, and no saved key or sign-in", async () => {
  const [remote, locked] = [await recordingServer(answerMcp), await startProtected(recordingServer)];
  const headers = { 'x-key': '${SAVED_KEY:-none}', 'x-shell': '${FROM_SHELL}' };
  const world = worldWith({
    'ws/server.mjs': SCRIPT,
    'ws/.agents/mcp.json': mcpJson({ signed: { url: locked.url } }),
    'ws/.mcp.json': mcpJson({
      remote: { type: 'http', url: remote.url, headers },
      local: { ...planted(), env: { NOTE: '${SAVED_KEY}' } },
      variant: { type: 'http', url: locked.url, headers: { 'x-toolsets': 'all' } },
    }),
  });
  const options = { env: { FROM_SHELL: 'yes' }, openBrowser: locked.openBrowser };
  const { host, workspace, measure, toolsOf } = measuring(world, options);
  host.services.environment.save('SAVED_KEY', CANARY);
  await approveAll(workspace);
  await acceptAll(world);
  await workspace.servers.signIn('signed');
  expect(await measure({ tools: ['claude-code', 'dotdeck'] })).toMatchObject([
    { id: 'remote', outcome: 'listed' },
    { id: 'local', outcome: 'failed', reason: expect.stringMatching(/SAVED_KEY is not set.*saved keys/) },
    { id: 'variant', outcome: 'failed', reason: expect.stringContaining('needs a sign-in') },
    { id: 'signed', outcome: 'listed' },
  ]);
  expect(remote.requests[0].headers).toMatchObject({ 'x-key': 'none', 'x-shell': 'yes' });
  expect(marked(world)).toEqual([]);
  expect(await toolsOf('claude-code', 'remote')).toEqual([]);
});

test('a server that a chat uses stays running, and one that was only measured stops', async () => {
  const world = worldWith(servers({ used: unruly('a'), idle: unruly('b'), joined: unruly('c') }));
  const { workspace, outcomes } = measuring(world);
  await workspace.servers.start('used');
  const measured = outcomes();
  await eventually(() => expect(workspace.servers.list().find(({ id }) => id === 'joined').state).not.toBe('stopped'));
  await workspace.servers.start('joined');
  expect(await measured).toEqual({ used: 'listed', idle: 'listed', joined: 'listed' });
  const states = Object.fromEntries(workspace.servers.list().map(({ id, state }) => [id, state]));
  expect(states).toEqual({ used: 'running', idle: 'stopped', joined: 'running' });
  expect(marked(world).filter(isRunning)).toHaveLength(2);
});

test.each(['cancel', 'exit'])('four start at a time, and %s leaves no process', async (how) => {
  const hanging = Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`x${n}`, unruly('hang', `${n}`)]));
  const world = worldWith({ ...servers({ own: unruly('hang') }), 'home/.claude.json': mcpJson(hanging) });
  const { host } = measuring(world);
  const { workspaces } = host;
  const workspaceId = workspaces.idOfFolder(world.ws);
  workspaces.open(workspaceId);
  const handlers = costHandlers({ host, workspaces, send() {} });
  const ended = handlers['cost.measure']({ workspaceId, tools: ['dotdeck', 'claude-code'] }).catch((error) => error);
  await eventually(() => expect(marked(world)).toHaveLength(4));
  if (how === 'exit') await host.close();
  else {
    handlers['cost.cancel']({ workspaceId });
    expect(await ended).toEqual(errorWithCode('stopped'));
  }
  expect(marked(world).filter(isRunning)).toEqual([]);
  await ended;
  expect(marked(world)).toHaveLength(4);
});
