import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { snapshotOf } from '../editing/support.ts';
import { scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';
import { syncIn } from './support.ts';

const OWN = 'ws/.agents/skills/a';
const COPY = 'ws/.claude/skills/a';
const LOCK = 'ws/.agents/dotdeck.lock';
const named = (name, body = 'Steps.') => markdown(`name: ${name}\ndescription: Does it.`, body);
const isLink = (world, name) => fs.lstatSync(world.path(name)).isSymbolicLink();

test('litter, line endings and empty folders are no difference, and change no record', async () => {
  const world = scratchWorld({ [`${OWN}/SKILL.md`]: named('a'), [`${COPY}/SKILL.md`]: named('a') });
  await syncIn(world).export(['claude-code']);
  const lock = world.read(LOCK);
  world.write({
    [`${COPY}/SKILL.md`]: named('a').replaceAll('\n', '\r\n'),
    [`${COPY}/.DS_Store`]: 'x',
    [`${COPY}/scripts/__pycache__/a.pyc`]: 'x',
    [`${OWN}/Thumbs.db`]: 'x',
  });
  expect((await syncIn(world).export(['claude-code'], true)).files).toEqual([]);
  expect([(await syncIn(world).cell('a', 'claude-code')).state, world.read(LOCK)]).toEqual(['in-sync', lock]);
});

test.each([
  ['claude-code', COPY],
  ['codex', 'ws/.codex/skills/a'],
  ['opencode', 'ws/.opencode/skill/a'],
] as const)(
  'a folder imported from %s gives an edit back, and gives way to a link for one in .agents',
  async (tool, copy) => {
    const world = scratchWorld({ [`${copy}/SKILL.md`]: named('a') });
    const tools = syncIn(world);
    await tools.import(tool);
    world.write({ [`${copy}/SKILL.md`]: named('a', 'Theirs.') });
    expect((await tools.export([tool])).files).toEqual([]);
    await tools.import(tool);
    expect(world.read(`${OWN}/SKILL.md`)).toContain('Theirs.');

    world.write({ [`${OWN}/SKILL.md`]: named('a', 'Ours.') });
    await tools.export([tool]);
    expect([isLink(world, copy), world.read(`${copy}/SKILL.md`)]).toEqual([true, named('a', 'Ours.')]);
    world.remove(OWN);
    await tools.export([tool]);
    expect(fs.readdirSync(world.path(copy, '..'))).toEqual([]);
  },
);

test('an imported folder that holds a secret is not replaced or removed unasked', async () => {
  const world = scratchWorld({ [`${COPY}/SKILL.md`]: named('a'), [`${COPY}/.env`]: 'DB=plain-words' });
  const tools = syncIn(world);
  await tools.import('claude-code');
  for (const text of [named('a', 'Ours.'), markdown('description: Off.\nenabled: false')]) {
    world.write({ [`${OWN}/SKILL.md`]: text });
    const { files } = await tools.export(['claude-code']);
    expect(files.filter(({ path }) => !path.endsWith('settings.json'))).toEqual([]);
    expect(await tools.cell('a', 'claude-code')).toMatchObject({ state: 'drifted', needsConfirmation: true });
  }
});

describe('a link', () => {
  test('has one record, whether it is relative, absolute or in a folder that was moved', async () => {
    const records = [];
    for (const [files, env] of [
      [{}, () => ({})],
      [{ 'home/.claude/skills/a': { link: '/home/.agents/skills/a' } }, () => ({})],
      [{}, (world) => ({ CLAUDE_CONFIG_DIR: world.path('home/deep/er/claude') })],
    ]) {
      const world = scratchWorld({ 'home/.agents/skills/a/SKILL.md': named('a'), ...files });
      await syncIn(world, 'global', env(world)).export(['claude-code']);
      records.push(/link:[^\s"]+/.exec(world.read('home/.agents/dotdeck.lock'))?.[0]);
    }
    expect(records).toEqual(Array(3).fill('link:../../.agents/skills/a'));
  });

  test('that the first release recorded by its full path is still removed with its skill', async () => {
    const world = scratchWorld({ 'ws/.agents/skills': { folder: true }, [COPY]: { link: `/${OWN}` } });
    world.write({ 'app/exports.json': { json: { [`skill:a:${world.path(COPY)}`]: `link:${world.path(OWN)}` } } });
    await syncIn(world).export(['claude-code']);
    expect(fs.readdirSync(world.path('ws/.claude/skills'))).toEqual([]);
  });

  test.each([
    [COPY, '../../.agents/skills/a', 'a'],
    ['ws/.claude/skills', '../.agents/skills', 'a'],
    ['ws/.claude/agents/b.md', '../../.agents/agents/b.md', 'b'],
    ['ws/.mcp.json', '.agents/mcp.json', 'c'],
  ])('that Git checked out as the text file %s is named, and never overwritten', async (file, target, id) => {
    const world = scratchWorld({
      [`${OWN}/SKILL.md`]: named('a'),
      'ws/.agents/agents/b.md': named('b'),
      'ws/.agents/mcp.json': { json: { mcpServers: { c: { command: 'x' } } } },
      [file]: target,
    });
    await syncIn(world).export(['claude-code'], true);
    expect(world.read(file)).toBe(target);
    expect(await syncIn(world).cell(id, 'claude-code')).toMatchObject({
      state: 'inexpressible',
      detail: expect.stringContaining('core.symlinks'),
    });
  });
});

describe('adopt', () => {
  test('joins equal copies through links, by which the old paths still work', async () => {
    const folders = ['.claude/skills', '.codex/skills', '.gemini/skills'];
    const world = scratchWorld(
      Object.fromEntries(
        folders.flatMap((folder) => [
          [`ws/${folder}/a/SKILL.md`, named('other-name', 'See ../b/SKILL.md.')],
          [`ws/${folder}/a/run.sh`, { program: 'true' }],
          [`ws/${folder}/b/SKILL.md`, named('b', 'See [a](../a/run.sh).')],
          [`ws/${folder}/b/run.sh`, { link: '../a/run.sh' }],
        ]),
      ),
    );
    await syncIn(world).adopt();
    for (const folder of folders) {
      expect([isLink(world, `ws/${folder}/a`), isLink(world, `ws/${folder}/b`)]).toEqual([true, true]);
      expect(fs.statSync(world.path(`ws/${folder}/b/run.sh`)).mode & 0o100).toBe(0o100);
    }
    const before = snapshotOf(world.ws);
    await syncIn(world).adopt();
    expect(snapshotOf(world.ws)).toEqual(before);
  });

  test.each([
    [{ [`${COPY}/.env`]: 'DB=plain-words' }, 'may hold secrets'],
    [{ [`${COPY}/run.py`]: 'open("../common/keys.py")', 'ws/.claude/skills/common/keys.py': '' }, '../common/keys.py'],
    [{ [`${COPY}/tools`]: { link: '../../tools' }, 'ws/.claude/tools/x': '' }, '../../tools'],
    [{ [`${COPY}/more.md`]: '../b/SKILL.md', 'ws/.claude/skills/b/SKILL.md': 'No description.' }, '../b/SKILL.md'],
    [{ [`${COPY}/SKILL.md`]: markdown('description: Off.\nenabled: false') }, 'would arrive disabled'],
    [{ [`${COPY}/SKILL.md`]: markdown('name: a') }, 'no "description"'],
  ])('leaves a skill that would not work from .agents, and says why (%#)', async (files, why) => {
    const world = scratchWorld({ [`${COPY}/SKILL.md`]: named('a'), ...files });
    const before = snapshotOf(world.path('ws/.claude/skills'));
    expect((await syncIn(world).adopt()).notes.join()).toContain(why);
    expect([world.exists(OWN), snapshotOf(world.path('ws/.claude/skills'))]).toEqual([false, before]);
  });

  test.each([
    { 'ws/skills/a/SKILL.md': named('a'), [COPY]: { link: '../../skills/a' } },
    { [`${COPY}/SKILL.md`]: named('a'), [OWN]: { link: '../../.claude/skills/a' } },
    { [`${COPY}/SKILL.md`]: named('a'), 'ws/.agents/skills': { link: '../.claude/skills' } },
    { [`${COPY}/a/SKILL.md`]: named('a') },
  ])('never cuts a skill off from the folder where it is kept (%#)', async (files) => {
    const world = scratchWorld(files);
    const before = snapshotOf(world.path('ws/.claude'));
    await syncIn(world).adopt('replace');
    await syncIn(world).export(['claude-code'], true);
    expect(snapshotOf(world.path('ws/.claude'))).toEqual(before);
    const { importable } = await syncIn(world).matrix();
    expect(importable.filter(({ state, whyNotAdopted }) => state !== 'impossible' && !whyNotAdopted)).toEqual([]);
  });
});

test('a disabled skill that Cursor reads all the same is counted as not carried', async () => {
  const world = scratchWorld({ [`${OWN}/SKILL.md`]: markdown('name: a\ndescription: Off.\nenabled: false') });
  expect(JSON.stringify((await syncIn(world).previewExport(['cursor'])).notCarried)).toContain('It is disabled');
});
