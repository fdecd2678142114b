import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { shellLinesOf } from '../../electron/formats/shell-lines.ts';
import { scratchWorld } from '../support/scratch.ts';
import { createWorld, markdown } from '../support/world.ts';
import { EXPORTABLE, syncIn } from './support.ts';

const OWN = 'ws/.agents/commands/git/push.md';
const COPIES = {
  'claude-code': 'ws/.claude/commands/git/push.md',
  codex: 'ws/.codex/skills/git-push/SKILL.md',
  cursor: 'ws/.cursor/commands/git/push.md',
  gemini: 'ws/.gemini/commands/git/push.toml',
  vscode: 'ws/.github/prompts/git.push.prompt.md',
  opencode: 'ws/.opencode/commands/git/push.md',
};
const PUSH = markdown(
  'description: Pushes.\nargument-hint: "[remote]"',
  'State: !`git status`\nPush to $1, with !`git log $1`.',
);

function setUp(files, scope: 'workspace' | 'global' = 'workspace') {
  const world = scratchWorld({ 'ws/.agents': { folder: true }, 'home/.agents': { folder: true }, ...files });
  const sync = syncIn(world, scope);
  const offered = async () => (await sync.matrix()).importable.map(({ kind, id, state }) => `${kind} ${id} ${state}`);
  const replace = (name: string, old: string, text: string) =>
    world.write({ [name]: world.read(name).replace(old, text) });
  return { world, sync, offered, replace };
}

describe.each(EXPORTABLE)('%s', (tool) => {
  test('loads an exported command, which follows its entry and goes with it', async () => {
    const { world, sync, offered, replace } = setUp({ [OWN]: PUSH, 'ws/.agents/commands/other.md': 'Go.' });
    await sync.export([tool]);
    expect(await sync.cell('git:push', tool)).toMatchObject({ state: 'in-sync', path: world.path(COPIES[tool]) });
    expect(await offered()).toEqual([]);
    replace(OWN, 'Push to', 'Send to');
    await sync.export([tool]);
    expect(world.read(COPIES[tool])).toContain('Send to');
    world.remove(OWN);
    await sync.export([tool]);
    expect(world.list().filter((name) => name.includes('push'))).toEqual([]);
  });

  test("loads the user's command", async () => {
    const { sync, offered } = setUp({ 'home/.agents/commands/git/push.md': PUSH }, 'global');
    await sync.export([tool]);
    expect(await sync.cell('git:push', tool)).toMatchObject({ state: 'in-sync' });
    expect(await offered()).toEqual([]);
  });

  test('an edit that is taken back keeps all that the tool could not carry', async () => {
    const text = PUSH.replace('---\nState', 'owner: me\n---\nFor $1.50 or \\$7.\nState');
    const { world, sync, replace } = setUp({ [OWN]: text });
    await sync.export([tool]);
    replace(COPIES[tool], 'Push to', 'Send to');
    await sync.import(tool);
    expect(world.read(OWN)).toBe(text.replace('Push to', 'Send to'));
    expect((await sync.export([tool])).files).toEqual([]);
  });
});

test.each([
  ['claude-code', 'Fix $1 in $2 for $1.50, $50 or \\$1; $0.', 'Fix $0 in $1 for $1.50, \\$50 or \\$1; \\$0.'],
  ['claude-code', 'Only $2.', 'Only $ARGUMENTS[1].'],
  ['claude-code', "!`ls | awk '{print $1}'`", "!`ls | awk '{print \\$1}'`"],
  ['claude-code', '!`git log "$1"`', '(run `git log "$ARGUMENTS[0]"` and use its output here)'],
  ['claude-code', '!`git log "$@"`', '(run `git log "$@"` and use its output here)'],
  ['claude-code', '!`echo \\$ARGUMENTS`', '(run `echo \\\\$ARGUMENTS` and use its output here)'],
  ['claude-code', 'See ```!rm x``` and $ARGUMENTS!`rm y`', 'See ``` !rm x``` and $ARGUMENTS! `rm y`'],
  ['opencode', 'Wow!`rm x` and !$1`rm y`', 'Wow! `rm x` and ! $1`rm y`'],
  ['opencode', '```!\na\nb\n```', '!`a\nb`'],
  ['gemini', '!`grep $ARGUMENTS .` on @a/b.md, not @types/node', '!{grep {{args}} .} on @{a/b.md}, not @types/node'],
  ['gemini', '!`grep "$ARGUMENTS"` !{rm x}', '(run `grep "{{args}}"` and use its output here) ! {rm x}'],
  ['gemini', '!`echo }` @{', '(run `echo }` and use its output here) @ {'],
  ['cursor', '!`date`', '(run `date` and use its output here)'],
] as const)('%s gets %j as %j', async (tool, own, theirs) => {
  const { world, sync } = setUp({ [OWN]: own });
  await sync.export([tool]);
  expect(
    world
      .read(COPIES[tool])
      .replace(/^prompt = '''|'''$/gm, '')
      .trim(),
  ).toBe(theirs);
});

test.each([
  ['claude-code', 'Fix $0 in $1 and $ARGUMENTS[2], for $1.50 or $5.', 'Fix $1 in $2 and $3, for $1.50 or \\$5.'],
  ['claude-code', '```sh\necho $0 $1\n```', '```sh\necho $0 \\$1\n```'],
  ['opencode', 'Wow!`date` $1', 'Wow !`date` $1'],
  [
    'gemini',
    'prompt = "Find {{args}} in @{a.md}:!{grep {{args}} .}"',
    'Find $ARGUMENTS in @a.md: !`grep $ARGUMENTS .`',
  ],
  ['cursor', 'Never ran: !`date`', 'Never ran: ! `date`'],
] as const)("%s's %j is imported as %j", async (tool, theirs, own) => {
  const { world, sync } = setUp({ [COPIES[tool]]: theirs });
  await sync.import(tool);
  expect(world.read(OWN).trim()).toBe(own);
  expect((await sync.export([tool])).files).toEqual([]);
});

test('a command of Claude Code that counts from $1 keeps its numbers on both sides, and says so', async () => {
  const { world, sync } = setUp({ [COPIES['claude-code']]: 'From $1 to $2.\n' });
  expect((await sync.import('claude-code')).notes.join()).toContain('has $1 and no $0');
  expect(world.read(OWN)).toBe('From $1 to $2.\n');
  expect((await sync.export(['claude-code'])).files).toEqual([]);
  expect((await sync.cell('git:push', 'claude-code'))?.detail).toContain('counts from $0');
});

test("keys that give power stay in Claude Code's file, and are never written there", async () => {
  const theirs = markdown('argument-hint: [a] [b]\nallowed-tools: Bash\nhooks: {}', 'Go.');
  const { world, sync, replace } = setUp({
    [COPIES['claude-code']]: theirs,
    'ws/.agents/commands/own.md': markdown('allowed-tools: Bash', 'Go.'),
  });
  expect((await sync.import('claude-code')).notes.join()).toContain('without: allowed-tools, hooks');
  expect(world.read(OWN)).not.toContain('allowed-tools');
  replace(OWN, 'Go.', 'Stop.');
  expect((await sync.export(['claude-code'])).notes.join()).toContain('not carried: allowed-tools');
  expect(world.read(COPIES['claude-code'])).toBe(theirs.replace('Go.', 'Stop.'));
  expect(world.read('ws/.claude/commands/own.md')).toBe('Go.\n');
});

test('a command with shell lines waits for its approval', async () => {
  const { world } = setUp({ [OWN]: PUSH, 'ws/.agents/commands/plain.md': 'Go.' });
  await world.run(['export', '--to', 'opencode', '--write']);
  expect([world.exists('ws/.opencode/commands/plain.md'), world.exists(COPIES.opencode)]).toEqual([true, false]);
});

test("OpenCode's settings keep their commands, which are changed and removed in place", async () => {
  const command = {
    'git/push': { template: 'Push $1.', agent: 'build' },
    secret: { template: '{file:./key}' },
    '../out': { template: 'Go.' },
  };
  const { world, sync, offered, replace } = setUp({
    'ws/opencode.json': { json: { command } },
    'ws/.opencode/command/one.md': 'One.',
  });
  await sync.import('opencode');
  expect(await offered()).toEqual(['command secret impossible', 'command ..:out impossible']);
  replace(OWN, 'Push', 'Send');
  await sync.export(['opencode']);
  const read = () => JSON.parse(world.read('ws/opencode.json')).command;
  expect(read()).toEqual({ ...command, 'git/push': { template: 'Send $1.', agent: 'build' } });
  expect(world.exists('ws/.opencode/commands')).toBe(false);
  world.remove(OWN);
  await sync.export(['opencode'], true);
  expect(Object.keys(read())).toEqual(['secret', '../out']);
});

test("Codex's old prompt becomes a hidden skill, and stays where it is", async () => {
  const { world, sync, offered } = setUp({ 'home/.codex/prompts/fix.md': 'Fix $1.' }, 'global');
  await sync.adopt();
  expect(world.read('home/.codex/skills/fix/agents/openai.yaml')).toContain('allow_implicit_invocation: false');
  expect(await offered()).toEqual([]);
  world.remove('home/.agents/commands/fix.md');
  await sync.export(['codex']);
  expect([world.exists('home/.codex/skills/fix'), world.exists('home/.codex/prompts/fix.md')]).toEqual([false, true]);
});

test('a skill that stands for a command is imported as that command alone', async () => {
  const first = setUp({ [OWN]: 'Push to $1.\n' });
  await first.sync.export(['codex']);
  const { world, sync, offered } = setUp({ [COPIES.codex]: first.world.read(COPIES.codex) });
  expect(await offered()).toEqual(['command git:push addition']);
  await sync.import('codex');
  expect(world.read(OWN)).toBe('Push to $1.\n');
});

test.each([
  ['cursor', 'codex'],
  ['codex', 'cursor'],
] as const)("Cursor gets only Codex's skill, with %s before %s", async (...team) => {
  const { world, sync } = setUp({ [OWN]: PUSH });
  await sync.export(['cursor']);
  await sync.export(team);
  expect(world.exists(COPIES.cursor)).toBe(false);
  expect(await sync.cell('git:push', 'cursor')).toMatchObject({ state: 'in-sync', path: world.path(COPIES.codex) });
  expect((await sync.export(team)).files).toEqual([]);
});

test("adopt leaves Cursor with one of a command that Codex's skill now gives it", async () => {
  const { world, sync } = setUp({ [COPIES.cursor]: 'Push.', 'ws/.codex/config.toml': '' });
  await sync.adopt();
  expect([world.exists(COPIES.cursor), world.exists(COPIES.codex)]).toEqual([false, true]);
  expect((await sync.adopt()).files).toEqual([]);
});

test.each([
  ['codex', { 'ws/.agents/commands/git-push.md': 'Go.' }, 'is not this command'],
  ['codex', { 'ws/.agents/skills/git-push/SKILL.md': markdown('description: A.') }, 'a skill has that name'],
  ['codex', { [COPIES.codex]: markdown('description: A.') }, 'is there already'],
  [
    'codex',
    { 'ws/.codex/skills': { link: '../.agents/skills' }, 'ws/.agents/skills': { folder: true } },
    'link into .agents',
  ],
  [
    'codex',
    { 'ws/.codex/skills': { link: '../.claude/skills' }, 'ws/.claude/skills': { folder: true } },
    'a folder of Claude Code',
  ],
  ['gemini', { 'ws/.gemini/commands': { link: '../.agents/commands' } }, 'link into .agents'],
  ['opencode', { [OWN]: "Run `awk '{print $2}'`." }, 'no way to escape'],
] as const)('%s is refused a command beside %j', async (tool, files, reason) => {
  const { sync } = setUp({ [OWN]: 'Push.', ...files });
  await sync.export([tool]);
  expect(await sync.cell('git:push', tool)).toMatchObject({
    state: 'inexpressible',
    detail: expect.stringContaining(reason),
  });
  expect((await sync.export([tool])).files).toEqual([]);
});

test('Claude Code gets no command that a skill would hide, and Gemini CLI says what it calls one', async () => {
  const { sync } = setUp(
    {
      'home/.agents/commands/café.md': 'Go.',
      'home/.agents/commands/fix.md': 'Go.',
      'home/.agents/skills/fix/SKILL.md': markdown('name: fix\ndescription: A.'),
    },
    'global',
  );
  const notes = (await sync.export(['claude-code', 'gemini'])).notes.join('\n');
  expect(notes).toContain('Claude Code would run that');
  expect(notes).toContain('Gemini CLI calls it /caf_.');
});

test("a link to .agents is native, and one to another tool's folder gets that tool's copy", async () => {
  const { world, sync, offered } = setUp({
    [OWN]: PUSH,
    'ws/.opencode/commands': { link: '../.agents/commands' },
    'ws/.claude/commands': { folder: true },
    'ws/.cursor/commands': { link: '../.claude/commands' },
  });
  const team = ['cursor', 'claude-code', 'opencode'] as const;
  await sync.export(team);
  expect(world.read(OWN)).toBe(PUSH);
  expect(world.read(COPIES.cursor)).toContain('Push to $0');
  expect((await sync.cell('git:push', 'opencode'))?.state).toBe('native');
  expect([(await sync.export(team)).files, await offered()]).toEqual([[], []]);
});

const PIECES = [
  ...[
    '$0',
    '$1',
    '$2',
    '$5',
    '$1.50',
    '\\',
    '$ARGUMENTS',
    '[1]',
    '{{args}}',
    '@a.md',
    '@{',
    '!{',
    '}',
    '!',
    '`',
    '```',
  ],
  ...[' !`date`', ' !`echo $1`', '\n```!\nls\n```\n', '\n', ' ', 'é😀', "'''", '"', '#', '---', ': '],
];
const words = fc.array(fc.constantFrom(...PIECES), { maxLength: 8 }).map((pieces) => `x${pieces.join('')}`.trim());
const commands = fc.array(fc.record({ description: words, body: words }), { minLength: 25, maxLength: 25 });

test.each(EXPORTABLE)('%s: an export offers nothing back, and an import is exported as it was', async (tool) => {
  const property = fc.asyncProperty(commands, fc.boolean(), async (all, isCrlf) => {
    const filesAt = (folder: string, suffix: string, text: (command) => string) =>
      Object.fromEntries(
        all.map((each, index) => [`${folder}/c${index}${suffix}`, text(each).replaceAll('\n', isCrlf ? '\r\n' : '\n')]),
      );
    const asMarkdown = ({ description, body }) => markdown(`description: ${JSON.stringify(description)}`, body);
    const asToml = ({ description, body }) =>
      `prompt = ${JSON.stringify(body)}\ndescription = ${JSON.stringify(description)}\n`;
    const [, folder, suffix] = /^(.*?)\/git.push(.*)$/.exec(COPIES[tool]) ?? [];
    const ours = createWorld(filesAt('ws/.agents/commands', '.md', asMarkdown));
    const theirs = createWorld({
      'ws/.agents': { folder: true },
      ...filesAt(folder, suffix, (each) =>
        tool === 'gemini'
          ? asToml(each)
          : asMarkdown(each).replace(
              '\n',
              tool === 'codex' ? `\nmetadata: { dotdeck-command: c${all.indexOf(each)} }\n` : '\n',
            ),
      ),
    });
    try {
      const [out, back] = [syncIn(ours), syncIn(theirs)];
      expect((await out.export([tool])).files.length).toBeGreaterThan(12);
      expect([(await out.export([tool])).files, (await out.matrix()).importable]).toEqual([[], []]);
      expect((await back.import(tool)).files.length).toBeGreaterThan(12);
      // Codex's skill gains the file that hides it.
      expect((await back.export([tool])).files.filter(({ path }) => !/agents(?:\/openai.yaml)?$/.test(path))).toEqual(
        [],
      );
      if (['codex', 'cursor', 'vscode'].includes(tool))
        expect(
          (await back.entries()).flatMap((entry) => (entry.kind === 'command' ? shellLinesOf(entry.fields.body) : [])),
        ).toEqual([]);
    } finally {
      for (const world of [ours, theirs]) world.dispose();
    }
  });
  await fc.assert(property, { seed: 15, numRuns: 1, endOnFailure: true });
});
