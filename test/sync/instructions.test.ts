import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { withBlock } from '../../electron/formats/exported-block.ts';
import { fingerprintOf } from '../../electron/protocol/fingerprint.ts';
import { cloneOf } from '../support/git.ts';
import { scratchWorld } from '../support/scratch.ts';
import { edit, GIT, SOURCE, sentTo, timesIn, track } from './instructions-support.ts';
import { EXPORTABLE, syncIn } from './support.ts';

const CLAUDE = 'ws/CLAUDE.md';
const TEXT = '# App\n\nUse tabs.\n\n- Be brief.\n- Run the tests.\n';

async function imported(files = {}, tool = 'claude-code') {
  const world = scratchWorld({ ...GIT, [CLAUDE]: TEXT, ...files });
  const sync = syncIn(world);
  const { notes } = await sync.import(tool);
  return { world, sync, notes: notes.join('\n') };
}

describe('what was imported is owned', () => {
  test.each([TEXT, `\ufeff${TEXT.replaceAll('\n', '\r\n')}`, `\n${TEXT}\n\n`])(
    'on a second machine too',
    async (text) => {
      const { world, sync } = await imported({ [CLAUDE]: text });
      expect((await sync.export(['claude-code'])).files).toEqual([]);
      world.remove('app');
      edit(world, SOURCE, 'tabs', 'spaces');
      await sync.export(['claude-code']);
      expect(world.read(CLAUDE).match(/Use \w+|Be brief/g)).toEqual(['Use spaces', 'Be brief']);
      expect((await sync.matrix()).importable).toEqual([]);
    },
  );

  test.each([
    ['', '- Run the tests.', '- Lint first.'],
    ['Mine.\n\n', '- Run the tests.', '- Lint first.'],
    ['Mine.\n\n', '- Be brief.\n', ''],
  ])('one changed line is taken back, with %j beside it', async (other, from, to) => {
    const { world, sync } = await imported(other ? { [SOURCE]: other } : {});
    edit(world, CLAUDE, from, to);
    expect(await sync.cell('instructions', 'claude-code')).toMatchObject({ state: 'drifted', changedIn: 'tool' });
    await sync.import('claude-code');
    expect(world.read(SOURCE)).toBe(other + TEXT.replace(from, to));
    await sync.export(['claude-code']);
    expect((await sync.cell('instructions', 'claude-code'))?.state).toBe('in-sync');
  });

  test.each([SOURCE, CLAUDE])('by a record of release 0.1.0, an edit of %s is known for what it is', async (file) => {
    const world = scratchWorld({ ...GIT, [SOURCE]: TEXT, [CLAUDE]: TEXT });
    world.write({
      'app/exports.json': { json: { [`imported:instructions:${world.path(CLAUDE)}`]: fingerprintOf(TEXT) } },
    });
    edit(world, file, 'tabs', 'spaces');
    const changedIn = file === SOURCE ? 'agents' : 'tool';
    expect(await syncIn(world).cell('instructions', 'claude-code')).toMatchObject({ state: 'drifted', changedIn });
  });

  test('the side of .agents can be kept', async () => {
    const { world, sync } = await imported();
    edit(world, CLAUDE, 'tabs', 'spaces');
    expect((await sync.export(['claude-code'])).files).toEqual([]);
    await sync.export(['claude-code'], true);
    expect(world.read(CLAUDE).match(/Use \w+/g)).toEqual(['Use tabs']);
  });

  test('a line is reworded in place when the import was joined with other text', async () => {
    const { world, sync } = await imported({ [SOURCE]: '# App\n\nUse tabs.\n\nMine.\n\n- Be brief.\n' });
    edit(world, CLAUDE, 'the tests', 'all the tests');
    expect((await sync.import('claude-code')).notes.join()).toContain('none is removed');
    expect(world.read(SOURCE)).toBe('# App\n\nUse tabs.\n\nMine.\n\n- Be brief.\n- Run all the tests.\n');
  });

  test.each(['whole', 'block'])('changes on both sides are merged, in a %s', async (form) => {
    const { world, sync } = await imported(form === 'block' ? { [CLAUDE]: withBlock('', TEXT.trim()) } : {});
    edit(world, CLAUDE, 'the tests', 'the linter');
    edit(world, SOURCE, 'tabs', 'spaces');
    await sync.import('claude-code');
    await sync.export(['claude-code']);
    const merged = TEXT.replace('the tests', 'the linter').replace('tabs', 'spaces');
    expect([world.read(SOURCE), world.read(CLAUDE)]).toEqual([merged, withBlock('', merged.trim())]);
  });
});

describe('an exported block', () => {
  test.each([
    ['claude-code', CLAUDE],
    ['codex', 'ws/AGENTS.md'],
  ])('takes in what is added outside it for %s, once', async (tool, file) => {
    const world = scratchWorld({ ...GIT, [SOURCE]: 'Be brief.\n' });
    const sync = syncIn(world);
    await sync.export([tool]);
    edit(world, file, /$/, '\nUse tabs.\n');
    expect((await sync.matrix()).importable[0]).toMatchObject({ state: 'addition' });
    await sync.import(tool);
    edit(world, SOURCE, 'tabs', 'spaces');
    await sync.export([tool]);
    expect(world.read(file)).toBe(withBlock('', 'Be brief.\n\nUse spaces.'));
  });

  test.each([
    ['Be brief.', false],
    ['Be brief, I say.', true],
  ])('with no record, %j needs a yes: %s', async (block, needsConfirmation) => {
    const world = scratchWorld();
    world.remove('ws');
    const clone = cloneOf(world, { '.agents/agents.md': 'Be brief.\n', 'CLAUDE.md': withBlock('', block) });
    clone.pull({ '.agents/agents.md': 'Be kind.\n' });
    expect(await syncIn(world).cell('instructions', 'claude-code')).toMatchObject({
      state: 'drifted',
      needsConfirmation,
    });
  });

  test('is not added to a file that says much of it already', async () => {
    const world = scratchWorld({ ...GIT, [SOURCE]: `${TEXT}\nMine.\n`, [CLAUDE]: `${TEXT}\nTheirs.\n` });
    expect(await syncIn(world).export(['claude-code'])).toMatchObject({
      files: [],
      notes: [expect.stringContaining('twice')],
    });
  });
});

describe('an import', () => {
  test('brings the text of @imports, and keeps links alive', async () => {
    const { world, sync, notes } = await imported({
      [CLAUDE]: '@docs/RULES.md\n\nMind @docs/data.json too.\n\n`@docs/no.md`\n\nAsk @alice.\n',
      'ws/docs/RULES.md': '---\ntitle: Rules\n---\nSee [the API](api.md#use) and `[a](b)`.\n\n@more.md\n',
      'ws/docs/more.md': 'Use tabs.\n\n@RULES.md\n',
      'ws/docs/data.json': '{}\n',
      'ws/docs/no.md': 'Never.\n',
    });
    expect(world.read(SOURCE)).toBe(
      'See [the API](docs/api.md#use) and `[a](b)`.\n\nUse tabs.\n\nMind docs/data.json too.\n\n`docs/data.json`:\n\n```json\n{}\n```\n\n`@docs/no.md`\n\nAsk @alice.\n',
    );
    expect(notes).toContain("start at the repository's root");
    expect((await sync.export(['claude-code'])).files).toEqual([]);
    edit(world, 'ws/docs/more.md', 'tabs', 'spaces');
    await sync.import('claude-code');
    expect(world.read(SOURCE).match(/Use \w+/g)).toEqual(['Use spaces']);
  });

  test('leaves what is private, outside or shared where it is', async () => {
    const names = ['.env', '../out.md', '~/mine.md', 'notes.md', 'linked.md', 'key.md', 'AGENTS.md'];
    const { world, sync } = await imported({
      [CLAUDE]: `${TEXT}\n${names.map((name) => `@${name}\n`).join('')}`,
      ...Object.fromEntries(
        ['ws/.env', 'out.md', 'home/mine.md', 'ws/notes.md', 'ws/AGENTS.md'].map((at) => [at, 'Other.\n']),
      ),
      'ws/key.md': `Use ghp_${'a1B2c3'.repeat(6)}\n`,
      'ws/linked.md': { link: '.env' },
      'ws/.gitignore': 'notes.md\n',
    });
    expect(world.read(SOURCE)).toBe(TEXT);
    await sync.export(['claude-code', 'codex']);
    expect(world.read(CLAUDE)).toBe(names.map((name) => `@${name}\n`).join(''));
    expect(timesIn(sentTo(world, 'codex'), 'Use tabs.')).toBe(1);
  });

  test('of a link that was checked out as text gives a note, and an export leaves it whole', async () => {
    const { world, sync, notes } = await imported({ [CLAUDE]: 'AGENTS.md', 'ws/AGENTS.md': 'Use tabs.\n' });
    expect([notes, world.exists(SOURCE)]).toEqual([expect.stringContaining('core.symlinks'), false]);
    world.write({ [SOURCE]: 'Be brief.\n' });
    await sync.export(['claude-code']);
    expect([world.read(CLAUDE), world.read('ws/AGENTS.md')]).toEqual([
      'AGENTS.md',
      withBlock('Use tabs.\n', 'Be brief.'),
    ]);
    expect((await sync.cell('instructions', 'claude-code'))?.state).toBe('not-loaded');
  });
});

describe('each tool gets the text once', () => {
  const layouts = {
    nothing: {},
    'CLAUDE.md': { [CLAUDE]: 'Own.\n' },
    'both files': { [CLAUDE]: 'Own.\n', 'ws/AGENTS.md': 'Shared.\n' },
    'an earlier export': { [CLAUDE]: withBlock('', 'Be brief.'), 'ws/AGENTS.md': withBlock('', 'Be brief.') },
    'an import of agents.md': { [CLAUDE]: '@.agents/agents.md\n' },
    'a link to agents.md': { 'ws/AGENTS.md': { link: '.agents/agents.md' }, [CLAUDE]: 'Own.\n' },
  };
  const teams = [EXPORTABLE, EXPORTABLE.toReversed()].map((team) => team.filter((id) => id !== 'opencode'));
  test.each(Object.keys(layouts))('with %s', async (name) => {
    for (const team of [...teams, ['cursor', 'opencode', 'claude-code']]) {
      const world = scratchWorld({ ...GIT, [SOURCE]: 'Be brief.\n', ...layouts[name] });
      const sync = syncIn(world);
      await sync.export(team);
      expect(team.map((id) => timesIn(sentTo(world, id), 'Be brief.'))).toEqual(team.map(() => 1));
      expect((await sync.previewExport(team)).steps).toEqual([]);
    }
  });

  test("of the user's, where VS Code reads ~/.claude/CLAUDE.md", async () => {
    const world = scratchWorld({ 'home/.agents/agents.md': 'Be brief.\n' });
    await syncIn(world, 'global').export(['vscode', 'claude-code']);
    expect(timesIn(sentTo(world, 'vscode'), 'Be brief.')).toBe(1);
  });

  test('and the pointer goes with agents.md', async () => {
    const world = scratchWorld({ ...GIT, [SOURCE]: 'Be brief.\n', [CLAUDE]: 'Own.\n' });
    const sync = syncIn(world);
    await sync.export(['claude-code', 'codex', 'cursor']);
    expect(world.read(CLAUDE)).toBe(withBlock('Own.\n', '@AGENTS.md'));
    world.remove(SOURCE);
    await sync.export(['claude-code', 'codex', 'cursor']);
    expect([world.read(CLAUDE), world.exists('ws/AGENTS.md')]).toEqual(['Own.\n', false]);
  });
});

describe('a new file hides nothing', () => {
  test('from Dotdeck', async () => {
    const world = scratchWorld({ ...GIT, [SOURCE]: 'Be brief.\n', [CLAUDE]: 'Own.\n' });
    const sync = syncIn(world);
    await sync.export(['codex']);
    expect((await sync.entries()).map(({ fields }) => fields.body)).toEqual(['Be brief.', 'Own.']);
  });

  test.each([[['opencode']], [['codex', 'opencode']]])('from OpenCode, in the team %j', async (team) => {
    const world = scratchWorld({ ...GIT, [SOURCE]: 'Be brief.\n', [CLAUDE]: 'Own.\n' });
    await syncIn(world).export(team);
    expect(sentTo(world, 'opencode')).toContain('Own.');
  });

  test("from Claude Code, which reads a package's AGENTS.md", async () => {
    const world = scratchWorld({ [SOURCE]: 'Be brief.\n', 'ws/app/AGENTS.md': 'Own.\n' });
    track(world);
    await syncIn(world).export(['claude-code']);
    expect(fs.readdirSync(world.ws).filter((name) => name.endsWith('.md'))).toEqual(['AGENTS.md']);
  });
});
