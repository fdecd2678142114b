// The comparison with the real program covers what reaches the model. These tests cover what Dotdeck says about it.
import matter from 'gray-matter';
import { describe, expect, test } from 'vitest';
import { matchesWildcard } from '../../../electron/formats/wildcard.ts';
import { asMarkdown } from '../../../electron/tools/load/opencode/front-matter.ts';
import { loadAs } from '../../support/loading.ts';
import { scratchWorld } from '../../support/scratch.ts';
import { markdown } from '../../support/world.ts';

const USER = 'home/.config/opencode';
const SECRET = 'sk-a-very-secret-value';
const skill = (name, more = '') => markdown(`name: ${name}\ndescription: Does ${name}.${more}`, 'Steps.');
const agent = (keys = 'description: Helps.') => markdown(keys, 'You help.');
const local = { type: 'local', command: ['run-it'] };

async function load(files, options = {}) {
  const world = scratchWorld({ 'ws/.git/HEAD': '', 'ws/pkg': { folder: true }, ...files });
  const loaded = await loadAs('opencode', world, options);
  const named = (kind) => loaded.entries.filter((entry) => entry.kind === kind);
  return { ...loaded, world, named, codes: loaded.findings.map(({ code }) => code) };
}

describe('instructions', () => {
  test("the user's come first, then the nearest, and one AGENTS.md hides every CLAUDE.md on the path", async () => {
    const { named, entry, world, trust } = await load(
      {
        [`${USER}/AGENTS.md`]: 'Mine.',
        'home/.claude/CLAUDE.md': 'For Claude.',
        'ws/AGENTS.md': 'Root.',
        'ws/pkg/CLAUDE.md': 'Package.',
        'ws/pkg/low/CONTEXT.md': 'Lower.',
        'ws/other/AGENTS.md': 'Aside.',
      },
      { cwd: 'ws/pkg' },
    );
    expect(named('instructions').map(({ id, state }) => `${id} ${state}`)).toEqual([
      '~/.config/opencode/AGENTS.md loaded',
      'AGENTS.md loaded',
      'pkg/low/CONTEXT.md on-demand',
      '~/.claude/CLAUDE.md ignored',
      'pkg/CLAUDE.md ignored',
      'other/AGENTS.md ignored',
    ]);
    expect(entry('ws/pkg/CLAUDE.md')).toMatchObject({
      hiddenBy: world.path('ws/AGENTS.md'),
      fix: { type: 'setKey', path: world.path('ws/pkg/opencode.json'), at: ['instructions'], value: ['CLAUDE.md'] },
    });
    expect(entry('ws/other/AGENTS.md').reason).toMatch(/only if it starts in, above or below other/);
    expect(trust.isTrusted).toBeNull();
  });

  test('a CLAUDE.md that is a link to AGENTS.md is not called hidden', async () => {
    const { entry } = await load({ 'ws/AGENTS.md': 'Root.', 'ws/CLAUDE.md': { link: 'AGENTS.md' } });
    expect(entry('ws/CLAUDE.md').hiddenBy).toBeUndefined();
    expect(entry('ws/CLAUDE.md').reason).toMatch(/same file as AGENTS.md/);
  });

  test("a project's pattern that matches nothing is a finding, and the user's relative one is not", async () => {
    const { findings, states } = await load({
      [`${USER}/opencode.json`]: { json: { instructions: ['CONTRIBUTING.md'] } },
      'ws/opencode.json': { json: { instructions: ['docs/*.md', 'gone/*.md', 'notes.local.md'] } },
      'ws/docs/a.md': 'A.',
    });
    expect(states['ws/docs/a.md']).toBe('loaded');
    expect(findings).toMatchObject([{ code: 'broken_import', line: 4, message: expect.stringContaining('gone/*.md') }]);
  });

  test('what a repository names outside itself, or on the web, is listed and not opened', async () => {
    const instructions = ['~/notes.md', '~/more/*.md', `https://me:${SECRET}@example.com/${SECRET}?key=${SECRET}`];
    const { named, findings } = await load({
      'ws/opencode.json': { json: { instructions } },
      'home/notes.md': 'Private.',
      'home/more/a.md': 'Private.',
    });
    expect(named('instructions').map(({ id, isUnopened }) => [id, isUnopened])).toEqual([
      ['~/notes.md', true],
      ['~/more', true],
      ['https://example.com/…', true],
    ]);
    expect(findings).toEqual([]);
  });

  test('a pattern that would take very long to match is given up, and not called broken', async () => {
    const instructions = ['+(a|a*)+(a|a*)b', '{a,b}'.repeat(30), `${'*a'.repeat(40)}b`];
    const { findings, named } = await load({
      'ws/opencode.json': { json: { instructions } },
      [`ws/${'a'.repeat(200)}`]: '',
    });
    expect(findings.map(({ line }) => line)).toEqual([5]);
    expect(named('instructions')).toMatchObject([3, 4].map((line) => ({ line, isUnopened: true })));
  });
});

describe('skills', () => {
  test('two files of one name conflict, and one file that is reached twice does not', async () => {
    const { states, entry, world } = await load({
      'ws/.claude/skills/twice/SKILL.md': skill('twice'),
      'home/.agents/skills/other/SKILL.md': skill('twice'),
      'ws/.agents/skills/once/SKILL.md': skill('once'),
      'ws/.claude/skills/once': { link: '../../.agents/skills/once' },
    });
    expect(states).toEqual({
      'ws/.claude/skills/twice/SKILL.md': 'conflict',
      'home/.agents/skills/other/SKILL.md': 'conflict',
      'ws/.agents/skills/once/SKILL.md': 'loaded',
      'ws/.claude/skills/once/SKILL.md': 'shadowed',
    });
    expect(entry('ws/.claude/skills/twice/SKILL.md').related).toEqual([
      world.path('home/.agents/skills/other/SKILL.md'),
    ]);
  });

  test('a skill that is dropped, or not offered, says why and where', async () => {
    const { entry, codes } = await load({
      'ws/.opencode/skills/nameless/SKILL.md': markdown('description: Does it.'),
      'ws/.opencode/skills/number/SKILL.md': markdown('name: number\ndescription: 12'),
      'ws/.opencode/skills/open/SKILL.md': skill('open', '\ntags: [a'),
      'ws/.opencode/skills/bare/SKILL.md': markdown('name: bare'),
      'ws/.opencode/skills/lower/skill.md': skill('lower'),
    });
    const at = (name) => entry(`ws/.opencode/skills/${name}/SKILL.md`);
    expect(at('nameless')).toMatchObject({ state: 'rejected', fix: { at: ['name'], value: 'nameless' } });
    expect(at('number')).toMatchObject({ state: 'rejected', line: 3 });
    expect(at('open')).toMatchObject({ state: 'rejected', line: 4, reason: expect.stringContaining('never closes') });
    expect(at('bare').state).toBe('on-demand');
    expect(entry('ws/.opencode/skills/lower/skill.md')).toMatchObject({ state: 'ignored', fix: { name: 'SKILL.md' } });
    expect(codes).toEqual(['ignored_file', 'skill_undescribed']);
  });

  test.each([
    [skill('a', '\nthe-hint: b: c'), 'needs quotes'],
    [skill('a').replace('description: ', 'description:\u00a0'), 'U+00A0'],
    [skill('a').replaceAll('\n', '\r'), 'carriage return'],
  ])('the reason for dropping %j names the cause', async (text, words) => {
    const { named } = await load({ 'ws/.claude/skills/a/SKILL.md': text });
    expect(named('skill')).toMatchObject([{ state: 'rejected', reason: expect.stringContaining(words) }]);
  });

  test('a key that hides a skill from other tools is a finding, until a permission denies the skill', async () => {
    const files = { 'ws/.claude/skills/ship/SKILL.md': skill('ship', '\ndisable-model-invocation: true') };
    const { findings } = await load(files);
    const fix = { at: ['permission', 'skill', 'ship'], value: 'deny' };
    expect(findings).toMatchObject([{ code: 'ignored_key', line: 4, fix }]);
    const fixed = await load({ ...files, 'ws/opencode.json': { json: { permission: { skill: { ship: 'deny' } } } } });
    expect(fixed.findings).toEqual([]);
    expect(fixed.named('skill')).toMatchObject([
      { state: 'disabled', related: [fixed.world.path('ws/opencode.json')] },
    ]);
  });

  test('what a variable switches off is disabled, and names the variable', async () => {
    const env = { OPENCODE_DISABLE_CLAUDE_CODE_SKILLS: '1', OPENCODE_DISABLE_PROJECT_CONFIG: 'true' };
    const { entry } = await load({ 'ws/.claude/skills/a/SKILL.md': skill('a'), 'ws/AGENTS.md': 'Root.' }, { env });
    expect(entry('ws/.claude/skills/a/SKILL.md')).toMatchObject({
      state: 'disabled',
      reason: expect.stringContaining('CODE_SKILLS'),
    });
    expect(entry('ws/AGENTS.md').reason).toContain('OPENCODE_DISABLE_PROJECT_CONFIG');
  });

  test.each([
    'plain # and a comment',
    'a: b',
    '"quoted" and more',
    '"one\ntwo"',
    '[a,\nb]',
    '[a] [b]',
    '{{name}}',
    '\n\t- a',
    '>-\n  folded\n  text',
    '@someone',
    '2026-01-02',
    'yes',
    'True',
    '1.0',
    '',
  ])('the value %j is read as gray-matter reads it', (value) => {
    const text = markdown(`name: a\nthe-key: ${value}`);
    const read = () => matter(text, {}).data;
    if (asMarkdown(text).fault) expect(read).toThrow();
    else expect(asMarkdown(text).data).toEqual(read());
  });
});

describe('agents and commands', () => {
  test('the root beats a package, and ~/.opencode beats both', async () => {
    const { states } = await load(
      {
        'ws/.opencode/agents/a.md': agent(),
        'ws/pkg/.opencode/agent/a.md': agent(),
        'ws/.opencode/commands/git/push.md': 'Push.',
        'home/.opencode/command/git/push.md': 'Push.',
      },
      { cwd: 'ws/pkg' },
    );
    expect(states).toEqual({
      'ws/.opencode/agents/a.md': 'loaded',
      'ws/pkg/.opencode/agent/a.md': 'shadowed',
      'ws/.opencode/commands/git/push.md': 'shadowed',
      'home/.opencode/command/git/push.md': 'on-demand',
    });
  });

  test('front matter that OpenCode cannot parse is a finding, since its limits are lost', async () => {
    const { states, findings } = await load({ 'ws/.opencode/agents/a.md': agent('disable: true\ntags: [a') });
    expect(states).toEqual({ 'ws/.opencode/agents/a.md': 'loaded' });
    expect(findings).toMatchObject([{ code: 'ignored_key', line: 3 }]);
  });

  test("a file that holds an agent's prompt is an entry, and one that holds a key is not", async () => {
    const json = { agent: { a: { prompt: '{file:./prompt.md}' } }, username: '{file:./key.txt}' };
    const { states } = await load({ 'ws/opencode.json': { json }, 'ws/prompt.md': 'Help.', 'ws/key.txt': SECRET });
    expect(states['ws/prompt.md']).toBe('on-demand');
    expect(states).not.toHaveProperty(['ws/key.txt']);
  });
});

describe('servers and plugins', () => {
  test('a stronger file may switch off a server that it does not define', async () => {
    const { states, entry, world } = await load({
      [`${USER}/opencode.json`]: { json: { mcp: { a: local, b: local } } },
      'ws/opencode.json': { json: { mcp: { a: { enabled: false }, b: local, c: { type: 'remote', url: 'nowhere' } } } },
    });
    expect(states).toMatchObject({
      [`${USER}/opencode.json#a`]: 'disabled',
      [`${USER}/opencode.json#b`]: 'shadowed',
      'ws/opencode.json#b': 'loaded',
      'ws/opencode.json#c': 'rejected',
    });
    expect(entry(`${USER}/opencode.json#a`).related).toEqual([world.path('ws/opencode.json')]);
    expect(entry('ws/opencode.json#b')).toMatchObject({ line: 6, definition: local });
  });

  test('"mcpServers" is renamed only where OpenCode would still start afterwards', async () => {
    const fixFor = async (server) =>
      (await load({ 'ws/opencode.json': { json: { mcpServers: { a: server } } } })).findings;
    expect(await fixFor(local)).toMatchObject([{ code: 'ignored_key', fix: { from: 'mcpServers', to: 'mcp' } }]);
    expect(await fixFor({ command: 'run-it' })).toMatchObject([{ code: 'ignored_key', fix: undefined }]);
  });

  test('"env" and "args" on a server are findings', async () => {
    const { codes } = await load({
      'ws/opencode.json': { json: { mcp: { a: { ...local, env: { A: 'b' }, args: ['c'] } } } },
    });
    expect(codes).toEqual(['ignored_key', 'ignored_key']);
  });

  test('a package is run once, as the strongest file names it', async () => {
    const { named } = await load({
      [`${USER}/opencode.json`]: { json: { plugin: ['@team/notify@1'] } },
      'ws/opencode.json': { json: { plugin: [['@team/notify@2', {}], './gone.js'] } },
    });
    expect(named('plugin').map(({ id, state }) => `${id} ${state}`)).toEqual([
      '@team/notify shadowed',
      '@team/notify loaded',
      'gone rejected',
    ]);
  });
});

describe('settings', () => {
  test.each([
    ['ws/opencode.json', '{\n"share": "manual"\n"a": 1}', 3, 'comma is missing'],
    ['ws/opencode.json', '// Nothing yet.\n', 1, 'holds no JSON'],
    [
      'ws/opencode.json',
      '{"mcp": {\n"a": {"type": "local",\n"command": "run-it"}}}',
      3,
      '"mcp.a.command" must be a list',
    ],
    ['ws/opencode.json', '{\r\n"username": "{file:gone.txt}"}', 2, 'no file for {file:gone.txt}'],
    ['ws/opencode.json', '{\n"default_agent": "general"}', 2, '"default_agent" must name'],
    [`${USER}/config.json`, '{\n"permissions": {}}', 2, 'refuses "permissions"'],
    ['ws/.opencode/agents/a.md', agent('description: Helps.\ntools: Read, Grep'), 3, '"tools" must be'],
    ['ws/.opencode/commands/a.md', markdown('description:'), 2, '"description" must be text'],
  ])('a fault in %s keeps OpenCode from loading anything: %j', async (file, text, line, words) => {
    const { entry, whyStopped } = await load({ 'ws/AGENTS.md': 'Root.', [file]: text });
    expect(entry(file)).toMatchObject({ state: 'rejected', line, reason: expect.stringContaining(words) });
    expect([whyStopped, entry('ws/AGENTS.md').state]).toEqual([expect.stringContaining(file.slice(5)), 'loaded']);
  });

  test.each(['', '\ufeff{"unknown": 1,} // Done.', '{\n// {file:gone.txt}\n"snapshot": {env:ON}}'])(
    'OpenCode starts with %j',
    async (text) => {
      const { states } = await load({ 'ws/AGENTS.md': 'Root.', 'ws/opencode.jsonc': text }, { env: { ON: 'true' } });
      expect(states).toEqual({ 'ws/opencode.jsonc': 'loaded', 'ws/AGENTS.md': 'loaded' });
    },
  );

  test.each([{}, { username: '{file:{env:KEY}}' }])('no value of a variable is shown, with %j', async (more) => {
    const json = {
      instructions: ['{env:KEY}'],
      skills: { paths: ['{env:KEY}'] },
      agent: { '{env:KEY}': { description: '{env:KEY}' } },
      mcp: { '{env:KEY}': { ...local, environment: { A: '{env:KEY}' } } },
      plugin: ['{env:KEY}', './{env:KEY}', `git+https://${SECRET}@example.com/a.git`],
      ...more,
    };
    const { entries, findings } = await load({ 'ws/opencode.json': { json } }, { env: { KEY: SECRET } });
    const shown = JSON.stringify([entries.map(({ definition, ...rest }) => rest), findings]);
    expect(shown).toContain('{env:KEY}');
    expect(shown).not.toContain(SECRET);
  });

  test('what OPENCODE_CONFIG_CONTENT defines is listed, and wins', async () => {
    const env = { OPENCODE_CONFIG_CONTENT: JSON.stringify({ mcp: { a: local } }) };
    const { states, entry } = await load({ 'ws/opencode.json': { json: { mcp: { a: local } } } }, { env });
    expect(states).toMatchObject({ 'ws/opencode.json#a': 'shadowed', 'ws#a': 'loaded' });
    expect(entry('ws/opencode.json#a').reason).toContain('OPENCODE_CONFIG_CONTENT');
  });
});

test('a wildcard matches as the regular expression that stands for it', () => {
  const words = (letters, length) =>
    length === 0 ? [''] : ['', ...letters.flatMap((first) => words(letters, length - 1).map((rest) => first + rest))];
  const texts = words(['a', 'b'], 4);
  for (const pattern of words(['a', 'b', '*', '?'], 4)) {
    const expression = new RegExp(`^${pattern.replaceAll('?', '.').replaceAll('*', '.*')}$`);
    expect(texts.filter((text) => matchesWildcard(pattern, text))).toEqual(
      texts.filter((text) => expression.test(text)),
    );
  }
});
