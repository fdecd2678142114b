import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { errorWithCode } from '../support/errors.ts';
import { git } from '../support/git.ts';
import { scratchHost, scratchWorld } from '../support/scratch.ts';
import { approveAll } from '../support/trust.ts';
import { type Files, markdown } from '../support/world.ts';
import { personIn, servers, syncIn } from './support.ts';

const agent = (...lines: string[]) => markdown('description: Reviews.', lines.join('\n'));
const SOURCE = '.agents/agents/critic/agent.md';
const COPY = '.claude/agents/critic.md';
const LOCK = '.agents/dotdeck.lock';
const inFolder = (folder: string, files: Files) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]));

function commit(world, folder: string) {
  git(world, folder, 'add', '--all');
  git(world, folder, 'commit', '--allow-empty', '--message', 'Change');
}

/** The first person has exported and committed, and the second has cloned that. */
async function team(more: Files = {}) {
  const world = scratchWorld(inFolder('ws', { [SOURCE]: agent('One.', '', 'Two.', '', 'Three.'), ...more }));
  git(world, 'ws', 'init');
  await syncIn(world).export(['claude-code', 'cursor']);
  commit(world, 'ws');
  git(world, '.', 'clone', 'ws', 'b-ws');
  const second = personIn(world, 'b');
  const edit = (file: string, from: string, to: string) => world.write({ [file]: world.read(file).replace(from, to) });
  return { world, second, edit, a: syncIn(world), b: syncIn(second) };
}

describe('the record travels with the repository', () => {
  test('the first export names the tools, and the lock is sorted and has no path of the machine', async () => {
    const { world } = await team({ '.agents/agents.md': 'Be brief.', '.agents/agents/ant/agent.md': agent('Dig.') });
    expect(world.read('ws/.agents/dotdeck.toml')).toContain('tools = ["claude-code", "cursor"]');
    const lines = world
      .read(`ws/${LOCK}`)
      .split('\n')
      .filter((line) => line.startsWith('{'));
    expect(lines.map((line) => JSON.parse(line).path).slice(0, 3)).toEqual([
      '.claude/agents/ant.md',
      '.cursor/agents/ant.md',
      COPY,
    ]);
    expect(lines).toEqual(lines.toSorted());
    expect(lines.join()).not.toContain(world.root);
  });

  test('a colleague updates and removes with no --to, and a check needs no home', async () => {
    const { world, second, edit } = await team({
      '.agents/agents.md': 'Be brief.',
      '.agents/agents/ant/agent.md': agent('Dig.'),
    });
    edit('b-ws/.agents/agents.md', 'brief', 'kind');
    world.remove('b-ws/.agents/agents/ant');
    const check = await second.run(['export', '--check']);
    expect(check).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/agent:ant +drifted +It is no longer in .agents/),
    });
    expect(world.exists('b-app')).toBe(false);

    expect(await second.run(['export', '--write'])).toMatchObject({ code: 0 });
    expect(world.read('b-ws/AGENTS.md')).toContain('Be kind.');
    expect(fs.readdirSync(world.path('b-ws/.cursor/agents'))).toEqual(['critic.md']);
    expect(world.read(`b-ws/${LOCK}`)).not.toContain('agent:ant');
    expect((await second.run(['export', '--check'])).code).toBe(0);
  });

  test.each(['cursor', 'codex'] as const)('a first export with %s makes CLAUDE.md, in either order', async (other) => {
    const world = scratchWorld({ 'ws/.agents/agents.md': 'Be brief.' });
    await syncIn(world).export([other, 'claude-code']);
    expect(world.read('ws/CLAUDE.md')).toContain(other === 'cursor' ? '@AGENTS.md' : 'Be brief.');
    expect((await syncIn(world).export()).files).toEqual([]);
    world.remove('ws/.agents/agents.md');
    await syncIn(world).export();
    expect(fs.readdirSync(world.ws)).toEqual(['.agents']);
  });

  test('a later tool joins the list, and an export of one item adds none', async () => {
    const { world, second } = await team();
    await second.run(['export', '--to', 'gemini', '--only', 'agent:critic', '--write']);
    await second.run(['export', '--to', 'codex', '--write']);
    expect(world.read('b-ws/.agents/dotdeck.toml')).toContain('tools = ["claude-code", "cursor", "codex"]');
  });

  test('a pending or a denied approval changes neither the copies nor the lock', async () => {
    const { world, second } = await team({ '.agents/mcp.json': servers({ docs: { command: 'docs' } }) });
    const state = () => [world.read(`b-ws/${LOCK}`), world.read('b-ws/.mcp.json')];
    const before = state();
    expect((await second.run(['export', '--write'])).stdout).toContain('Nothing to change.');
    await second.run(['trust', 'deny', 'mcp-server', 'docs']);
    await second.run(['export', '--write', '--overwrite']);
    world.write({ 'b-ws/.agents/mcp.json': servers({ docs: { command: 'other' } }) });
    expect((await second.run(['export', '--write'])).stdout).toContain('waits for');
    expect(state()).toEqual(before);

    await approveAll(scratchHost(second).open());
    await second.run(['export', '--write']);
    expect(world.read('b-ws/.mcp.json')).toContain('other');
  });

  test('two people who add neighbouring entries merge with no conflict', async () => {
    const { world, a, b } = await team();
    world.write({ 'ws/.agents/agents/x/agent.md': agent('X.'), 'b-ws/.agents/agents/y/agent.md': agent('Y.') });
    await Promise.all([a.export(), b.export()]);
    for (const folder of ['ws', 'b-ws']) commit(world, folder);
    git(world, 'b-ws', 'pull', '--no-rebase', '--no-edit');
    for (const id of ['x', 'y']) world.remove(`b-ws/.agents/agents/${id}`);
    await b.export();
    expect(fs.readdirSync(world.path('b-ws/.claude/agents'))).toEqual(['critic.md']);
  });

  test.each([
    ['CRLF and a byte order mark', (text: string) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
    ['conflict markers', (text: string) => `<<<<<<< HEAD\n${text}||||||| base\nold\n=======\n${text}>>>>>>> theirs\n`],
  ])('a lock with %s is read', async (_, save) => {
    const { world, b, edit } = await team();
    world.write({ [`b-ws/${LOCK}`]: save(world.read(`b-ws/${LOCK}`)) });
    edit(`b-ws/${SOURCE}`, 'One.', 'First.');
    await b.export();
    expect(world.read(`b-ws/${COPY}`)).toContain('First.');
    expect(world.read(`b-ws/${LOCK}`)).not.toContain('<<<');
  });

  test.each([
    [LOCK, 'rubbish\n', 'parse_error', 'Line 1'],
    [LOCK, '# dotdeck.lock, version 2.\n', 'refused', 'newer'],
    ['.agents/dotdeck.toml', 'tools = ["vim"]', 'invalid_value', '"vim" is not a tool'],
    ['.agents/dotdeck.toml', 'tool = ["codex"]', 'invalid_value', 'Did you mean "tools"'],
    ['.agents/dotdeck.toml', 'tools = [', 'parse_error', 'dotdeck.toml'],
  ])('%s with %j stops the export and says why', async (file, text, code, words) => {
    const { world, b } = await team();
    world.write({ [`b-ws/${file}`]: text });
    await expect(b.export()).rejects.toThrow(errorWithCode(code, words));
  });

  test("a release's records move from exports.json into the lock", async () => {
    const { world, a } = await team();
    const { copy } = JSON.parse(world.read(`ws/${LOCK}`).split('\n')[2]);
    for (const name of [`ws/${LOCK}`, 'ws/.agents/dotdeck.toml', 'app/exports']) world.remove(name);
    const other = { [`agent:a:${world.path('other/.claude/agents/a.md')}`]: 'x' };
    world.write({ 'app/exports.json': { json: { [`agent:critic:${world.path('ws', COPY)}`]: copy, ...other } } });
    await a.export(['codex']);
    expect(world.read(`ws/${LOCK}`)).toContain(`"path":"${COPY}","copy":"${copy}"`);
    expect(world.read('ws/.agents/dotdeck.toml')).toContain('["claude-code", "codex"]');
    expect(JSON.parse(world.read('app/exports.json'))).toEqual(other);
  });
});

describe('two exports that Git cannot merge', () => {
  async function merged(editByHand = (_edit) => {}) {
    const { world, a, b, edit } = await team({
      '.agents/agents.md': 'One.',
      '.agents/mcp.json': servers({ docs: { command: 'One.' } }),
    });
    const sources = [SOURCE, '.agents/agents.md', '.agents/mcp.json'];
    for (const file of sources) {
      edit(`ws/${file}`, 'One.', 'Theirs.');
      edit(`b-ws/${file}`, 'One.', 'Ours.');
    }
    await Promise.all([a.export(), b.export()]);
    editByHand(edit);
    for (const folder of ['ws', 'b-ws']) commit(world, folder);
    expect(() => git(world, 'b-ws', 'pull', '--no-rebase', '--no-edit')).toThrow();
    git(world, 'b-ws', 'checkout', '--theirs', ...sources);
    return { world, b };
  }

  test.each(['export', 'adopt'] as const)('are resolved in .agents alone, and %s does the rest', async (command) => {
    const { world, b } = await merged();
    await b[command]();
    for (const file of [SOURCE, COPY, 'AGENTS.md', '.mcp.json'])
      expect(world.read(`b-ws/${file}`).match(/Ours|Theirs|<<</g)).toEqual(['Theirs']);
    expect((await b.check()).inSync).toBe(true);
  });

  test('keep a hand edit, and their markers never reach .agents', async () => {
    const { world, b } = await merged((edit) => edit(`ws/${COPY}`, 'Theirs.', 'By hand.'));
    expect((await b.adopt('replace')).notes.join()).toContain("Git's conflict markers");
    expect(world.read(`b-ws/${COPY}`)).toContain('By hand.');
    expect(world.read(`b-ws/${SOURCE}`)).not.toContain('<<<');
  });
});

describe('a record that only this machine still has', () => {
  async function adoptedThen(takeBack) {
    const world = scratchWorld({ 'ws/.claude/commands/ship.md': 'By hand.\n' });
    git(world, 'ws', 'init');
    await takeBack(world, () => syncIn(world).adopt());
    world.write({ [`ws/${SOURCE}`]: agent('One.') });
    await syncIn(world).export(['claude-code']);
    return world;
  }

  test('claims no file once .agents was deleted', async () => {
    const world = await adoptedThen(async (world, adopt) => {
      await adopt();
      world.remove('ws/.agents');
    });
    expect(world.read('ws/.claude/commands/ship.md')).toBe('By hand.\n');
    expect(world.read(`ws/${LOCK}`)).not.toContain('ship');
  });

  test('claims no committed file on a branch whose lock lacks it', async () => {
    const world = await adoptedThen(async (world, adopt) => {
      world.write({ [`ws/${SOURCE}`]: agent('One.') });
      await syncIn(world).export(['claude-code']);
      commit(world, 'ws');
      git(world, 'ws', 'switch', '--create', 'trial');
      await adopt();
      commit(world, 'ws');
      git(world, 'ws', 'switch', '-');
    });
    expect(world.read('ws/.claude/commands/ship.md')).toBe('By hand.\n');
  });
});

describe("a stranger's lock", () => {
  test('leads to no write outside the tools’ own paths', async () => {
    const { world, b } = await team();
    const line = JSON.parse(world.read(`b-ws/${LOCK}`).split('\n')[2]);
    const text = world.read(`b-ws/${COPY}`);
    world.write({ 'b-ws/src/notes.md': text, 'outside.md': text });
    const forged = ['src/notes.md', '../outside.md', world.path('outside.md')].map((path) => ({
      ...line,
      entry: 'agent:gone',
      path,
    }));
    fs.appendFileSync(world.path(`b-ws/${LOCK}`), forged.map((each) => `${JSON.stringify(each)}\n`).join(''));
    world.remove(`b-ws/${COPY}`);
    world.write({ [`b-ws/${COPY}`]: { link: '../../src/notes.md' }, [`b-ws/${SOURCE}`]: agent('Changed.') });
    await b.export();
    expect([world.read('b-ws/src/notes.md'), world.read('outside.md')]).toEqual([text, text]);
    expect(world.read(`b-ws/${LOCK}`)).not.toContain('outside');
  });

  test.each([LOCK, '.agents/dotdeck.toml'])('is not written through a link at %s', async (file) => {
    const { world, b } = await team({ 'empty.txt': '' });
    world.remove(`b-ws/${file}`);
    world.write({ [`b-ws/${file}`]: { link: '../empty.txt' } });
    await expect(b.export(['codex'])).rejects.toThrow(errorWithCode('path_escape'));
  });
});

describe('both directions', () => {
  test('each difference says which side changed, and an export replaces only its own work', async () => {
    const { world, b, edit } = await team();
    const sides = async () => [
      (await b.cell('critic', 'claude-code')).changedIn,
      (await b.cell('critic', 'cursor')).changedIn,
    ];
    edit(`b-ws/${COPY}`, 'One.', 'By hand.');
    expect(await sides()).toEqual(['tool', undefined]);
    edit(`b-ws/${SOURCE}`, 'Three.', 'Third.');
    expect(await sides()).toEqual(['both', 'agents']);
    await b.export();
    expect(world.read(`b-ws/${COPY}`)).toMatch(/By hand.*Three/s);
  });

  test('an edit in one tool goes back into .agents and on to the others', async () => {
    const { world, b, edit } = await team();
    edit(`b-ws/${COPY}`, 'One.', 'By hand.');
    await b.import('claude-code');
    expect(world.read(`b-ws/${SOURCE}`)).toContain('By hand.');
    await b.export();
    expect(world.read('b-ws/.cursor/agents/critic.md')).toContain('By hand.');
    expect((await b.check()).inSync).toBe(true);
  });

  test.each([
    ['Git', 'b-ws', 'b'],
    ["this machine's home", 'ws', 'a'],
  ])('edits on three sides are merged from the text that %s holds', async (_, ws, person) => {
    const { world, edit, ...people } = await team();
    if (person === 'a') world.remove('ws/.git');
    edit(`${ws}/${COPY}`, 'One.', 'First.');
    edit(`${ws}/${SOURCE}`, 'Two.', 'Second.');
    edit(`${ws}/.cursor/agents/critic.md`, 'Three.', 'Third.');
    await people[person].adopt();
    for (const file of [SOURCE, COPY, '.cursor/agents/critic.md'])
      expect(world.read(`${ws}/${file}`)).toContain('First.\n\nSecond.\n\nThird.\n');
  });

  test.each([
    [undefined, 'Mine.', 'Theirs.'],
    ['replace', 'Theirs.', 'Theirs.'],
    ['rename', 'Mine.', 'Mine.'],
  ])('edits to one line, with the choice %s', async (choice, inSource, inCopy) => {
    const { world, b, edit } = await team();
    edit(`b-ws/${COPY}`, 'One.', 'Theirs.');
    edit(`b-ws/${SOURCE}`, 'One.', 'Mine.');
    await b.adopt(choice);
    expect([world.read(`b-ws/${SOURCE}`), world.read(`b-ws/${COPY}`)]).toEqual(
      [inSource, inCopy].map((line) => expect.stringContaining(line)),
    );
    if (choice === 'rename') expect(world.read('b-ws/.claude/agents/critic-claude-code.md')).toContain('Theirs.');
    expect((await b.adopt(choice)).files).toEqual([]);
  });

  test('a deleted entry does not come back, unless its copy was edited', async () => {
    const { world, b, edit } = await team({ '.agents/agents/ant/agent.md': agent('Dig.') });
    for (const id of ['ant', 'critic']) world.remove(`b-ws/.agents/agents/${id}`);
    edit(`b-ws/${COPY}`, 'One.', 'By hand.');
    await b.adopt();
    expect(fs.readdirSync(world.path('b-ws/.agents/agents'))).toEqual(['critic']);
    expect(fs.readdirSync(world.path('b-ws/.cursor/agents'))).toEqual(['critic.md']);
    expect(world.read('b-ws/.cursor/agents/critic.md')).toContain('By hand.');
  });

  test('what was imported is owned', async () => {
    const world = scratchWorld({
      [`ws/${COPY}`]: markdown('name: critic\ndescription: Reviews.\nmodel: opus', 'One.'),
    });
    await syncIn(world).import('claude-code');
    world.remove('app');
    world.write({ [`ws/${SOURCE}`]: agent('Two.') });
    await syncIn(world).export();
    expect(world.read(`ws/${COPY}`)).toMatch(/model: opus.*Two\./s);
  });
});

test.each([
  ['goes with its entry', '', false],
  ['stays once a key was edited', 'color: red\n', true],
])('an imported copy with keys of its own %s', async (_, added, stays) => {
  const world = scratchWorld({ [`ws/${COPY}`]: markdown('name: critic\ndescription: Old.\nmodel: opus', 'One.') });
  await syncIn(world).adopt();
  world.write({ [`ws/${SOURCE}`]: agent('Two.') });
  await syncIn(world).adopt();
  world.write({ [`ws/${COPY}`]: world.read(`ws/${COPY}`).replace('model:', `${added}model:`) });
  await syncIn(world).adopt();
  world.remove('ws/.agents/agents');
  await syncIn(world).export();
  expect(world.exists(`ws/${COPY}`)).toBe(stays);
});

test('an emptied file of instructions or rule takes its copies with it', async () => {
  const { world, b } = await team({
    '.agents/agents.md': 'Be brief.',
    '.agents/rules/api.md': markdown('globs: api/**', 'Check.'),
  });
  world.write({ 'b-ws/.agents/agents.md': '', 'b-ws/.agents/rules/api.md': markdown('globs: api/**') });
  expect((await b.check()).inSync).toBe(false);
  await b.export();
  expect(['AGENTS.md', 'CLAUDE.md', '.claude/rules/api.md'].filter((file) => world.exists(`b-ws/${file}`))).toEqual([]);
  expect((await b.check()).inSync).toBe(true);
});

test('adopt shows the tokens before and after, and points out a large growth', async () => {
  const world = scratchWorld({
    'ws/CLAUDE.md': 'Be brief.',
    'ws/.cursor/rules/long.mdc': markdown('alwaysApply: true', 'Say this in every request.\n'.repeat(2000)),
    'ws/.cursor/rules/scoped.mdc': markdown('globs: src/**', 'Say this only for some files.\n'.repeat(9000)),
  });
  const { stdout } = await world.run(['adopt']);
  expect(stdout).toMatch(/Claude Code: \d\d before, 1\d,\d{3} after/);
  expect(stdout.match(/Every request of .* grows/g)).toEqual(['Every request of Claude Code grows']);
  expect(world.exists('ws/.agents')).toBe(false);
});

describe('files that do not travel with the lock', () => {
  test('ignored copies are not demanded, and an old one is updated rather than taken for an edit', async () => {
    const { world, second, a, b, edit } = await team({ '.gitignore': '.claude/\n.cursor/\n' });
    expect(await second.run(['export', '--check'])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('Git ignores 2 copies'),
    });
    await b.export();
    edit(`ws/${SOURCE}`, 'One.', 'First.');
    await a.export();
    commit(world, 'ws');
    git(world, 'b-ws', 'pull');
    expect(await b.cell('critic', 'cursor')).toMatchObject({ state: 'drifted', changedIn: 'agents' });
    world.remove('b-app');
    expect(await b.cell('critic', 'cursor')).toMatchObject({ changedIn: undefined, needsConfirmation: true });
    await b.adopt();
    expect(world.read(`b-ws/${SOURCE}`)).toContain('First.');
  });

  test('a global export works from a dotfiles repository, wherever a tool’s folder lies', async () => {
    const world = scratchWorld({
      'dotfiles/agents/critic/agent.md': agent('One.'),
      'dotfiles/agents/ant/agent.md': agent('Dig.'),
      'home/.agents': { link: '../dotfiles' },
    });
    const [a, b] = [
      syncIn(world, 'global'),
      syncIn(personIn(world, 'b'), 'global', { CLAUDE_CONFIG_DIR: world.path('moved') }),
    ];
    git(world, 'dotfiles', 'init');
    await a.export(['claude-code']);
    commit(world, 'dotfiles');
    world.write({ 'b-ws': { folder: true } });
    git(world, '.', 'clone', 'dotfiles', 'b-home/.agents');
    await b.export();
    expect(world.read('b-home/.agents/dotdeck.lock')).toBe(world.read('dotfiles/dotdeck.lock'));

    world.write({ 'dotfiles/agents/critic/agent.md': agent('Two.') });
    world.remove('dotfiles/agents/ant');
    await a.export();
    commit(world, 'dotfiles');
    git(world, 'b-home/.agents', 'pull');
    await b.adopt();
    expect(fs.readdirSync(world.path('moved/agents'))).toEqual(['critic.md']);
    expect(world.read('moved/agents/critic.md')).toContain('Two.');
  });
});

test('an accepted difference passes the check, and is neither overwritten nor taken back', async () => {
  const { world, second, b, edit } = await team();
  edit(`b-ws/${COPY}`, 'One.', 'Only here.');
  const accept = (...more: string[]) =>
    second.run(['export', '--to', 'claude-code', '--accept', 'It "must".', '--write', ...more]);
  expect([(await accept()).code, (await accept('--only', 'agent:nobody')).stderr]).toEqual([
    2,
    expect.stringContaining('Neither'),
  ]);
  await accept('--only', 'agent:critic');
  expect(await second.run(['export', '--check'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/accepted .*It "must"\./),
  });
  expect([(await b.export(null, true)).files, (await b.adopt()).files]).toEqual([[], []]);
  expect(world.read(`b-ws/${COPY}`)).toContain('Only here.');
});

test('what cannot be carried is counted, with its reason', async () => {
  const world = scratchWorld({
    'ws/.agents/system-prompt.md': 'You are terse.',
    'ws/.agents/skills/off/SKILL.md': markdown('name: off\ndescription: Off.\nenabled: false', 'No.'),
    'ws/.agents/mcp.json': servers({ docs: { url: 'https://mcp.test/${TEAM}' } }),
  });
  const { stdout } = await world.run(['export', '--check', '--to', 'codex', '--to', 'cursor']);
  expect(stdout).toContain('2 items are not carried to every tool, and 1 only in part.');
  const { notCarried } = await syncIn(world).export(['codex', 'cursor']);
  expect(notCarried.map(({ kind, reason }) => `${kind}: ${reason}`)).toEqual([
    expect.stringMatching(/^mcp-server: .*Codex/),
    expect.stringMatching(/^system-prompt: .*Codex.*agents\.md/),
    expect.stringMatching(/^system-prompt: .*Cursor.*agents\.md/),
    expect.stringMatching(/^skill: It is disabled/),
  ]);
});

test('adopt and export name the command that deals with what they leave', async () => {
  const world = scratchWorld({
    'ws/.mcp.json': servers({ docs: { command: 'docs' } }),
    'ws/.claude/commands/ship.md': 'Ship.',
  });
  const adopted = (await world.run(['adopt', '--write'])).stdout;
  expect(adopted).toContain('MCP server "docs": imported. Dotdeck neither runs nor exports it until you approve it.');
  expect(adopted).toContain('dotdeck trust show mcp-server docs');
  world.write({ 'ws/.claude/commands/ship.md': 'By hand.' });
  const exported = (await world.run(['export', '--to', 'cursor', '--to', 'claude-code'])).stdout;
  expect(exported).toMatch(/dotdeck adopt\n.*dotdeck export --overwrite/);
});

test('a file that several tools read has its edit offered, and its conflict shown, once', async () => {
  const world = scratchWorld({ 'ws/.agents/agents.md': 'One.' });
  const sync = syncIn(world);
  const edit = (file, from, to) => world.write({ [file]: world.read(file).replace(from, to) });
  await sync.export(['claude-code', 'codex']);
  edit('ws/AGENTS.md', 'One.', 'Two.');
  expect((await sync.matrix()).importable).toMatchObject([{ tool: 'codex', changedIn: 'tool' }]);
  expect((await sync.adopt()).conflicts).toEqual([]);
  edit('ws/CLAUDE.md', 'Two.', 'Theirs.');
  edit('ws/.agents/agents.md', 'Two.', 'Mine.');
  expect((await sync.adopt()).conflicts).toMatchObject([{ tool: 'claude-code' }]);
});

test('a broken copy of a skill is not taken for a second entry', async () => {
  const world = scratchWorld({
    'ws/.agents/skills/pdf/SKILL.md': markdown('name: pdf\ndescription: PDFs.', 'Read.'),
    'ws/.claude/skills/pdf/SKILL.md': '',
  });
  expect((await syncIn(world).matrix()).rows).toMatchObject([{ id: 'pdf', cells: { codex: { state: 'native' } } }]);
});

test('text that is added beside the pointer in CLAUDE.md is taken, and is no leftover', async () => {
  const world = scratchWorld({ 'ws/.agents/agents.md': 'One.' });
  const sync = syncIn(world);
  await sync.export(['claude-code', 'cursor']);
  world.write({ 'ws/CLAUDE.md': `${world.read('ws/CLAUDE.md')}\nMine.\n` });
  expect(await sync.adopt()).toMatchObject({ notes: [], leavesCopies: false });
  expect(world.read('ws/AGENTS.md')).toContain('Mine.');
});

test("a file in the place of a tool's folder costs adopt only what would go there", async () => {
  const world = scratchWorld({ 'ws/.claude/commands/fix.md': 'Fix it.', 'ws/CLAUDE.md': 'Be brief.', 'ws/.codex': '' });
  const sync = syncIn(world);
  expect((await sync.adopt()).notes.join()).toContain('.codex is a file, where a folder belongs.');
  expect(world.read('ws/.agents/commands/fix.md')).toContain('Fix it.');
  expect(world.read('ws/AGENTS.md')).toContain('Be brief.');
  expect(await sync.cell('fix', 'codex')).toMatchObject({ state: 'unreadable' });
});
