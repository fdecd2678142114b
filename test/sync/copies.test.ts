import fs from 'node:fs';
import { expect, test } from 'vitest';
import { loadConfig } from '../../electron/config/load.ts';
import { resolve } from '../../electron/protocol/resolve.ts';
import { planTransfer } from '../../electron/sync/index.ts';
import { editorOn, snapshotOf } from '../editing/support.ts';
import { errorWithCode } from '../support/errors.ts';
import { scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';
import { servers, syncIn } from './support.ts';

const named = (name, body = 'Steps.') => markdown(`name: ${name}\ndescription: Does it.`, body);
const skillAt = (folder, body?) => ({
  [`${folder}/SKILL.md`]: named('a', body),
  [`${folder}/.env.example`]: 'DB=',
  [`${folder}/.env`]: 'DB=plain-words',
  [`${folder}/keys/id_rsa`]: 'plain-words',
  [`${folder}/keys/deploy`]: '-----BEGIN OPENSSH PRIVATE KEY-----\nplain-words\n',
});
const filesIn = (folder) => fs.readdirSync(folder, { recursive: true }).map(String).sort();
const SHARED = ['.env.example', 'SKILL.md', 'keys'];
const REPLACE = [{ kind: 'skill', id: 'a', onConflict: 'replace' }] as const;
const modeOf = (world, name) => fs.statSync(world.path(name)).mode & 0o777;
const hasModes = process.platform !== 'win32';

function expectLeftOut(plan, folder) {
  expect(filesIn(folder)).toEqual(SHARED);
  for (const name of ['.env', 'id_rsa', 'deploy'])
    expect(plan.notes.join()).toContain(`${name} may hold secrets, and is not copied`);
  expect(JSON.stringify(plan)).not.toContain('plain-words');
}

test("an import leaves a skill's key files out, names them, and is then in sync", async () => {
  const world = scratchWorld(skillAt('ws/.claude/skills/a'));
  const tools = syncIn(world);
  expectLeftOut(await tools.import('claude-code'), world.path('ws/.agents/skills/a'));
  expect([(await tools.matrix()).importable, (await tools.cell('a', 'claude-code'))?.state]).toEqual([[], 'in-sync']);
});

test("an import leaves out a skill's settings that hold a key, and no others", async () => {
  const key = 'Zq81LmX4vB7nTc20RkYw93HdPs56JfGe';
  const world = scratchWorld({
    'ws/.claude/skills/a/SKILL.md': named('a'),
    'ws/.claude/skills/a/config.json': { json: { api_key: key } },
    'ws/.claude/skills/a/token.json': { json: { refresh_token: `1//${key}` } },
    'ws/.claude/skills/a/config.example.json': { json: { api_key: key } },
    'ws/.claude/skills/a/settings.yaml': 'api_key: YOUR_KEY_HERE',
  });
  const tools = syncIn(world);
  const { notes } = await tools.import('claude-code');
  expect(filesIn(world.path('ws/.agents/skills/a'))).toEqual(['SKILL.md', 'config.example.json', 'settings.yaml']);
  expect(notes.filter((note) => note.includes('may hold secrets'))).toHaveLength(2);
  expect((await tools.cell('a', 'claude-code'))?.state).toBe('in-sync');
});

test('a private key is left out wherever it stands in a file, and code that only names one is copied', async () => {
  const key = `-----BEGIN PRIVATE KEY-----\n${'MIIEvQIBADANBgkq'.repeat(4)}\n-----END PRIVATE KEY-----\n`;
  const world = scratchWorld({
    'ws/.claude/skills/a/SKILL.md': named('a'),
    'ws/.claude/skills/a/shop-4f2a9c.json': { json: { type: 'service_account', private_key: key } },
    'ws/.claude/skills/a/exported': `Bag Attributes\n  localKeyID: 01\n${key}`,
    'ws/.claude/skills/a/parse.py': 'HEADER = "-----BEGIN PRIVATE KEY-----"\n',
  });
  const { notes } = await syncIn(world).import('claude-code');
  expect(filesIn(world.path('ws/.agents/skills/a'))).toEqual(['SKILL.md', 'parse.py']);
  expect(notes.filter((note) => note.endsWith('is not copied.'))).toHaveLength(2);
});

test('an override and a move leave them out too, and a move leaves them where they were', async () => {
  const overriding = editorOn({ ...skillAt('home/.agents/skills/a'), 'ws/.agents': { folder: true } });
  const overridden = await overriding.make({ type: 'override', key: await overriding.keyOf('global skill a') });
  expectLeftOut(overridden, overriding.world.path('ws/.agents/skills/a'));

  const { world, make, keyOf } = editorOn(skillAt('ws/.agents/skills/a'));
  expectLeftOut(
    await make({ type: 'moveToGlobal', key: await keyOf('workspace skill a') }, true),
    world.path('home/.agents/skills/a'),
  );
  expect(filesIn(world.path('ws/.agents/skills/a'))).toEqual(['.env', 'keys', 'keys/deploy', 'keys/id_rsa']);
});

test('deleting a skill prints none of its key files', async () => {
  const { plan, keyOf } = editorOn(skillAt('ws/.agents/skills/a'));
  expect(JSON.stringify(await plan({ type: 'delete', keys: [await keyOf('workspace skill a')] }))).not.toContain(
    'plain-words',
  );
});

test('replacing a skill keeps the key files of the old one', async () => {
  const world = scratchWorld({
    ...skillAt('ws/.agents/skills/a', 'Old.'),
    'ws/.claude/skills/a/SKILL.md': named('a'),
    'ws/.claude/skills/a/keys/README': 'New.',
  });
  await syncIn(world).import('claude-code', [...REPLACE]);
  expect(filesIn(world.path('ws/.agents/skills/a'))).toEqual([
    '.env',
    'SKILL.md',
    'keys',
    'keys/README',
    'keys/deploy',
    'keys/id_rsa',
  ]);
});

test("an export that overwrites a tool's copy saves its key files first", async () => {
  const world = scratchWorld({ ...skillAt('ws/.claude/skills/a', 'Old.'), 'ws/.agents/skills/a/SKILL.md': named('a') });
  expect(JSON.stringify(await syncIn(world).export(['claude-code'], true))).not.toContain('plain-words');
  const saved = world.list().filter((name) => /^app\/removed-secrets\/.+\/./.test(name));
  expect(saved.map((name) => world.read(name).includes('plain-words'))).toEqual([true, true, true]);
});

test.runIf(hasModes).each([
  ['CLAUDE.md', 'Be brief.', 'agents.md'],
  ['agents/a.md', named('a'), 'agents/a/agent.md'],
  ['../.claude.json', servers({ a: { command: 'x' } }), 'mcp.json'],
])('the import of a private %s is private, with its new folders', async (source, content, copy) => {
  const world = scratchWorld({ [`home/.claude/${source}`]: content });
  fs.chmodSync(world.path('home/.claude', source), 0o600);
  await syncIn(world, 'global').import('claude-code');
  expect([modeOf(world, `home/.agents/${copy}`), modeOf(world, 'home/.agents')]).toEqual([0o600, 0o700]);
});

test.runIf(hasModes)('a skill from a private folder is private, and stays executable', async () => {
  const world = scratchWorld({ 'home/.claude/skills/a/SKILL.md': named('a'), 'home/.claude/skills/a/run': 'true' });
  fs.chmodSync(world.path('home/.claude/skills/a/run'), 0o755);
  fs.chmodSync(world.path('home/.claude'), 0o700);
  await syncIn(world, 'global').import('claude-code');
  expect(['', '/a', '/a/run', '/a/SKILL.md'].map((name) => modeOf(world, `home/.agents/skills${name}`))).toEqual([
    0o700, 0o700, 0o700, 0o600,
  ]);
});

test.runIf(hasModes)(
  'a file that takes in private text becomes private, says so, and an undo gives its mode back',
  async () => {
    const world = scratchWorld({ 'home/.claude/CLAUDE.md': 'Private.', 'home/.agents/agents.md': 'Open.\n' });
    fs.chmodSync(world.path('home/.claude/CLAUDE.md'), 0o600);
    const before = snapshotOf(world.home);
    const { notes } = await syncIn(world, 'global').import('claude-code');
    expect([modeOf(world, 'home/.agents/agents.md'), notes]).toEqual([0o600, [expect.stringContaining('mode 600')]]);
    await world.run(['undo']);
    expect(snapshotOf(world.home)).toEqual(before);
  },
);

test.runIf(hasModes)('an export of private files is private', async () => {
  const world = scratchWorld({ 'home/.agents/agents.md': 'Private.\n', 'home/.agents/agents/a/agent.md': named('a') });
  fs.chmodSync(world.path('home/.agents'), 0o700);
  await syncIn(world, 'global').export(['claude-code']);
  expect(['', '/CLAUDE.md', '/agents/a.md'].map((name) => modeOf(world, `home/.claude${name}`))).toEqual([
    0o700, 0o600, 0o600,
  ]);
});

test('a file over 64 MiB, or a pipe, costs only its own skill', async () => {
  const world = scratchWorld({
    ...Object.fromEntries(['a', 'b', 'c'].map((id) => [`ws/.claude/skills/${id}/SKILL.md`, named(id)])),
    'ws/.claude/skills/a/model.bin': '',
    'ws/.claude/skills/c/pipe': { pipe: true },
  });
  fs.truncateSync(world.path('ws/.claude/skills/a/model.bin'), 65 * 2 ** 20);
  const { notes } = await syncIn(world).import('claude-code');
  expect(fs.readdirSync(world.path('ws/.agents/skills'))).toEqual(['b']);
  expect(notes).toEqual([
    expect.stringMatching(/"a": cannot be imported.*64 MiB/),
    expect.stringMatching(/"c": cannot be imported.*pipe/),
  ]);
});

test('large resources are held neither in the plan nor in the journal, and a changed one is not copied', async () => {
  const resources = Array.from({ length: 40 }, (_, index) => [
    `ws/.claude/skills/a/${index}.txt`,
    `${index}`.padEnd(2 ** 20, 'x'),
  ]);
  const world = scratchWorld({ 'ws/.claude/skills/a/SKILL.md': named('a'), ...Object.fromEntries(resources) });
  const { apply } = syncIn(world);
  const resolution = resolve(await loadConfig({ env: world.env, cwd: world.ws }));
  const planned = async () =>
    planTransfer(
      { resolution, approvals: [], env: {}, lookUp: () => undefined },
      { type: 'import', scope: 'workspace', tool: 'claude-code', items: null },
    );
  const stale = await planned();
  expect(stale.steps.reduce((sum, { after }) => sum + (after.bytes?.length ?? 0), 0)).toBeLessThan(5 * 2 ** 20);
  world.write({ 'ws/.claude/skills/a/9.txt': 'y'.repeat(2 ** 20) });
  expect(() => apply(stale)).toThrow(errorWithCode('file_changed', '9.txt'));
  expect(world.exists('ws/.agents')).toBe(false);

  const { notes, journalId } = apply(await planned());
  expect(notes).toEqual([expect.stringContaining('left out of the diff')]);
  expect(snapshotOf(world.path('ws/.agents/skills'))).toEqual(snapshotOf(world.path('ws/.claude/skills')));
  expect(fs.statSync(world.path(`app/journal/${journalId}.files`)).size).toBe(0);
});

test.each(['moveToGlobal', 'delete'])('%s takes along the links of every tool', async (type) => {
  const links = ['.claude/skills/a', '.cursor/skills/a', '.gemini/skills/other-name', '.opencode/skills/a'];
  const { world, make, keyOf, undo } = editorOn({
    'ws/.agents/skills/a/SKILL.md': named('a'),
    'ws/.agents/skills/b/SKILL.md': named('b'),
    ...Object.fromEntries(links.map((link) => [`ws/${link}`, { link: '../../.agents/skills/a' }])),
    'ws/.github/skills/a': { link: '../../.claude/skills/a' },
    'ws/.cursor/skills/b': { link: '../../.agents/skills/b' },
    'home/.cursor/skills/a': { link: '/ws/.agents/skills/a' },
  });
  const [key, before] = [await keyOf('workspace skill a'), snapshotOf(world.ws)];
  const { files, journalId } = await make({ type, key, keys: [key] }, true);
  const expected = [...links.map((link) => `ws/${link}`), 'ws/.github/skills/a', 'home/.cursor/skills/a'];
  expect(files.flatMap(({ action, path }) => (action === 'unlink' ? path : [])).sort()).toEqual(
    expected.map((name) => world.path(name)).sort(),
  );
  await undo(journalId);
  expect(snapshotOf(world.ws)).toEqual(before);
});
