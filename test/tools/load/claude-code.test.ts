// The recorded layouts show what reaches the model. These tests add the states, reasons, findings and fixes.
import fs from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fixedText } from '../../../electron/editing/fixes/tool-fix-text.ts';
import { asInstructions } from '../../../electron/tools/load/claude-code/imports.ts';
import { loadClaudeCode } from '../../../electron/tools/load/claude-code/index.ts';
import { Files as Disk } from '../../../electron/tools/load/files.ts';
import { loadAs } from '../../support/loading.ts';
import { scratchWorld } from '../../support/scratch.ts';
import { type Files, markdown, skill } from '../../support/world.ts';

const [USER, PROJECT, STATE] = ['home/.claude/settings.json', 'ws/.claude/settings.json', 'home/.claude.json'];
const agent = (name: string, more = '') => markdown(`name: ${name}\ndescription: Does a job.${more && `\n${more}`}`);
const server = { command: 'serve' };

async function load(files: Files, options: Parameters<typeof loadAs>[2] = {}, record?: object) {
  const world = scratchWorld({ 'ws/.git/HEAD': '', ...files });
  if (record) world.write({ [STATE]: { json: { projects: { [world.ws]: record } } } });
  const again = async () => {
    const loaded = await loadAs('claude-code', world, options);
    const found = loaded.findings.map(({ code, path: file, line }) => [code, path.relative(world.root, file), line]);
    return { ...loaded, found };
  };
  /** The result is what Claude Code loads once the fix is made. */
  const fixed = (fix) => {
    fs.mkdirSync(path.dirname(fix.path), { recursive: true });
    if (fix.type === 'link') fs.symlinkSync(fix.target, fix.path);
    else if (fix.type === 'rename') fs.renameSync(fix.path, path.join(path.dirname(fix.path), fix.name));
    else fs.writeFileSync(fix.path, fixedText(fs.existsSync(fix.path) ? fs.readFileSync(fix.path, 'utf8') : '', fix));
    return again();
  };
  return { ...(await again()), world, fixed };
}

describe('instructions', () => {
  test.each([
    ['ws/CLAUDE.md', 'ws', 'ws/AGENTS.md', 'Add @AGENTS.md to CLAUDE.md'],
    ['ws/CLAUDE.local.md', 'ws', 'ws/AGENTS.md', 'Add @AGENTS.md to CLAUDE.local.md'],
    ['ws/.claude/CLAUDE.md', 'ws', 'ws/AGENTS.md', 'Add @../AGENTS.md to .claude/CLAUDE.md'],
    ['CLAUDE.md', 'ws', 'ws/AGENTS.md', 'Add @AGENTS.md to CLAUDE.md'],
    ['ws/CLAUDE.md', 'ws', 'ws/pkg/AGENTS.md', 'Add @AGENTS.md to pkg/CLAUDE.md'],
    ['ws/pkg/CLAUDE.md', 'ws/pkg', 'ws/AGENTS.md', 'Have Claude Code read both files, in ~/.claude/settings.json'],
  ])('%s, from %s, hides %s, and the fix brings it back', async (hider, cwd, hidden, title) => {
    const { entry, world, fixed } = await load({ [hider]: 'Mine.', [hidden]: 'Shared.' }, { cwd });
    expect(entry(hidden)).toMatchObject({ state: 'ignored', hiddenBy: world.path(hider), fix: { title } });
    const after = await fixed(entry(hidden).fix);
    expect(after.states[hidden]).toBe(path.dirname(hidden) === 'ws' ? 'loaded' : 'on-demand');
    expect(after.entries.filter(({ hiddenBy }) => hiddenBy)).toEqual([]);
  });

  test("a skill's own AGENTS.md is not called hidden", async () => {
    const file = 'ws/.claude/skills/a/AGENTS.md';
    const { entry } = await load({
      'ws/CLAUDE.md': 'Mine.',
      'ws/.claude/skills/a/SKILL.md': skill('A'),
      [file]: 'Notes.',
    });
    expect(entry(file)?.hiddenBy).toBeUndefined();
  });

  test('an AGENTS.md with the text of a CLAUDE.md is not sent again', async () => {
    const both = { pluginConfigs: { 'agents-md@builtin': { options: { projectInstructions: 'both' } } } };
    const { states } = await load({ [USER]: { json: both }, 'ws/CLAUDE.md': 'Same.', 'ws/AGENTS.md': 'Same.\n' });
    expect(states).toMatchObject({ 'ws/CLAUDE.md': 'loaded', 'ws/AGENTS.md': 'shadowed' });
  });

  test('an import from outside the start folder needs its own approval, and is never opened outside the repository', async () => {
    const files = {
      'ws/CLAUDE.md': '@a.md @~/b.md',
      'ws/a.md': 'A',
      'home/b.md': '@c.md',
      'home/c.md': 'C',
      'ws/pkg/x': '',
    };
    const trusted = await load(files, { cwd: 'ws/pkg', assumeTrusted: true });
    expect(trusted.states).toMatchObject({ 'ws/a.md': 'untrusted', 'home/b.md': 'untrusted' });
    const approved = await load(files, { cwd: 'ws/pkg' }, { hasClaudeMdExternalIncludesApproved: true });
    expect(approved.entry('ws/a.md')).toMatchObject({
      state: 'loaded',
      importedBy: approved.world.path('ws/CLAUDE.md'),
    });
    expect(approved.entry('home/b.md')).toMatchObject({ state: 'loaded', isUnopened: true });
    expect(approved.entry('home/c.md')).toBeUndefined();
  });

  test('only what was meant as an import is reported as broken', async () => {
    const lines = [
      'Ask @alice about @types/node, @scope/pkg.js and @~/mine.md, or add @notes.local.md.',
      '- Write `import @gone.md here`',
      '@gone.md',
      'See @there.md, and @data.txt.',
      '@rule.mdc',
    ];
    const { found, findings, states } = await load({
      'ws/CLAUDE.md': markdown('a: b', lines.join('\n\n')),
      ...{ 'ws/there.md': 'A', 'ws/data.txt': 'B', 'ws/rule.mdc': 'C' },
    });
    expect(found).toEqual([8, 10, 12].map((line) => ['broken_import', 'ws/CLAUDE.md', line]));
    expect(findings[1].message).toContain('takes the "." for part of the name');
    expect(states).toMatchObject({ 'ws/there.md': 'loaded', 'ws/rule.mdc': 'ignored' });
  });

  test('any text gives imports that stand on the lines that they name', () => {
    const piece = fc.constantFrom(
      '@a.md',
      '\n',
      '\r\n',
      ' ',
      '- ',
      '> ',
      '`',
      '```',
      '<!--',
      '-->',
      '<p>',
      '**',
      '[',
      '](',
      ')',
      '---',
      '\t',
      '\\',
    );
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 40 }), (pieces) => {
        const text = pieces.join('');
        for (const { line } of asInstructions(text).imports) expect(text.split('\n')[line - 1]).toContain('@a.md');
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  test("its own notes are cut at 200 lines, in the project's folder", async () => {
    const { world } = await load({});
    const file = `home/.claude/projects/${world.ws.replace(/[^A-Za-z0-9]/g, '-')}/memory/MEMORY.md`;
    world.write({ [file]: 'note\n'.repeat(250) });
    expect((await loadAs('claude-code', world)).entry(file)).toMatchObject({
      state: 'cut',
      cut: { line: 201, keptBytes: 999 },
    });
  });
});

describe('rules', () => {
  const file = 'ws/.claude/rules/team/api.md';

  test.each([
    ['globs: src/**', 'loaded'],
    ['applyTo: "src/**"', 'loaded'],
    ['paths: ./src/**', 'on-demand'],
  ])('%s is reported, and its fix scopes the rule', async (line, state) => {
    const { entry, found, findings, fixed } = await load({ [file]: markdown(`description: A\n${line}`, 'Text.') });
    expect(entry(file)).toMatchObject({ id: 'team/api', state });
    expect(found).toEqual([['ignored_key', file, 3]]);
    const after = await fixed(findings[0].fix);
    expect(after.entry(file)).toMatchObject({ state: 'on-demand', globs: ['src/**'] });
    expect(after.found).toEqual([]);
  });

  test.each(['globs: src/**\nalwaysApply: true', 'globs: "**/*"', 'globs:', 'globs: a\npaths: a'])(
    '%j is harmless',
    async (keys) => {
      expect((await load({ [file]: markdown(keys, 'Text.') })).found).toEqual([]);
    },
  );

  test('paths that do not parse are reported, since the rule then always loads', async () => {
    const { states, found } = await load({ [file]: markdown('paths:\n  - **/*.ts', 'Text.') });
    expect(states[file]).toBe('loaded');
    expect(found).toEqual([['ignored_key', file, 3]]);
  });
});

describe('skills, commands and sub-agents', () => {
  test('a loser names its winner', async () => {
    const { entry, world } = await load({
      'home/.claude/skills/a/SKILL.md': skill('Mine'),
      'ws/.claude/skills/a/SKILL.md': skill('Ours'),
      'ws/.claude/commands/a.md': 'Command.',
      'ws/pkg/.claude/skills/a/SKILL.md': skill('Below'),
      'home/.claude/agents/x.md': agent('b'),
      'ws/.claude/agents/y.md': agent('b'),
    });
    for (const loser of ['ws/.claude/skills/a/SKILL.md', 'ws/.claude/commands/a.md'])
      expect(entry(loser)).toMatchObject({
        state: 'shadowed',
        related: [world.path('home/.claude/skills/a/SKILL.md')],
      });
    expect(entry('ws/pkg/.claude/skills/a/SKILL.md')).toMatchObject({ id: 'pkg:a', state: 'on-demand' });
    expect(entry('home/.claude/agents/x.md')).toMatchObject({
      state: 'shadowed',
      related: [world.path('ws/.claude/agents/y.md')],
    });
  });

  test.each(['ws', 'home'])('a link lets it see a skill in %s/.agents/skills', async (folder) => {
    const file = `${folder}/.agents/skills/a/SKILL.md`;
    const { entry, fixed } = await load({ [file]: skill('A') });
    const after = await fixed(entry(file).fix);
    expect(after.states[`${folder}/.claude/skills/a/SKILL.md`]).toBe('loaded');
    expect(after.entry(file).fix).toBeUndefined();
  });

  test("a skill with paths cannot have the name of one of Claude Code's own", async () => {
    const { states } = await load({
      'ws/.claude/skills/review/SKILL.md': markdown('description: A\npaths: src/**'),
      'ws/.claude/skills/debug/SKILL.md': skill('B'),
    });
    expect(Object.values(states)).toEqual(['loaded', 'rejected']);
  });

  test('no link is offered over another skill of that name', async () => {
    const { entry } = await load({
      'ws/.agents/skills/a/SKILL.md': skill('A'),
      'ws/.claude/skills/a/SKILL.md': skill('B'),
    });
    expect(entry('ws/.agents/skills/a/SKILL.md').fix).toBeUndefined();
  });

  test.runIf(process.platform === 'linux')('a misplaced file is reported, and a parked one is not', async () => {
    const lost = ['rules/a.mdc', 'skills/flat.md', 'skills/group/b/SKILL.md', 'skills/lower/skill.md'].map(
      (name) => `ws/.claude/${name}`,
    );
    const { findings, found, states, fixed } = await load({
      ...Object.fromEntries(lost.map((name) => [name, skill('A')])),
      'ws/.claude/skills/_archive/c/SKILL.md': skill('C'),
      'ws/.claude/mcp.json': { json: { mcpServers: { a: server } } },
    });
    expect(found).toEqual([...lost, 'ws/.claude/mcp.json'].map((name) => ['ignored_file', name, undefined]));
    expect(lost.map((name) => states[name])).toEqual(lost.map(() => 'ignored'));
    expect((await fixed(findings[3].fix)).states['ws/.claude/skills/lower/SKILL.md']).toBe('loaded');
  });

  test('a list that overruns its budget gets one finding', async () => {
    const many = Array.from({ length: 30 }, (_, at) => [
      `ws/.claude/skills/s${at}/SKILL.md`,
      skill('word '.repeat(300)),
    ]);
    const { findings, states } = await load(Object.fromEntries(many));
    expect(new Set(Object.values(states))).toEqual(new Set(['loaded']));
    expect(findings).toMatchObject([{ code: 'skill_undescribed', message: expect.stringContaining('15 of 30') }]);
  });

  test.each([
    ['Just text.', 1],
    [markdown('name: a'), 1],
    [agent('a:b'), 2],
    [agent('a', 'hooks: none'), 4],
    [agent('a', 'one: "two\nthree: four'), 5],
    [agent('a') + 'x'.repeat(2 ** 20), 1],
  ])('a faulty sub-agent is rejected at its line (%#)', async (text, line) => {
    const { entry } = await load({ 'ws/.claude/agents/a.md': text, 'ws/.claude/agents/README.md': 'About.' });
    expect(entry('ws/.claude/agents/a.md')).toMatchObject({ state: 'rejected', line });
    expect(entry('ws/.claude/agents/README.md').state).toBe('ignored');
  });
});

describe('servers and settings', () => {
  test('a server that is not approved is loaded, with a word on the question', async () => {
    const files = {
      'ws/.mcp.json': { json: { mcpServers: { a: server, b: server } } },
      [PROJECT]: { json: { enabledMcpjsonServers: ['a'] } },
    };
    const asks = ({ entry }, id) => entry(`ws/.mcp.json#${id}`).reason.includes('asks you to approve');
    const [fresh, trusted] = [await load(files), await load(files, {}, { hasTrustDialogAccepted: true })];
    expect([fresh.trust.isTrusted, asks(fresh, 'a'), fresh.states['ws/.mcp.json#a']]).toEqual([false, true, 'loaded']);
    expect([trusted.trust.isTrusted, asks(trusted, 'a'), asks(trusted, 'b')]).toEqual([true, false, true]);
  });

  test('each fix of a server does what it says', async () => {
    const mcpServers = { off: { ...server, disabled: true }, web: { url: 'https://example.test/mcp' } };
    const { findings, entry, fixed } = await load({ 'ws/.mcp.json': { json: { mcpServers } } });
    expect((await fixed(findings[0].fix)).states['ws/.mcp.json#off']).toBe('disabled');
    expect((await fixed(entry('ws/.mcp.json#web').fix)).states['ws/.mcp.json#web']).toBe('loaded');
    const other = await load({ 'ws/.mcp.json': { json: { servers: { a: server } } } });
    expect((await other.fixed(other.entry('ws/.mcp.json').fix)).states['ws/.mcp.json#a']).toBe('loaded');
  });

  test('lists of allowed and denied servers go by command and address too', async () => {
    const web = (url) => ({ type: 'http', url });
    const { states } = await load({
      'ws/.mcp.json': {
        json: {
          mcpServers: { a: server, b: web('https://b.test/mcp'), c: web('https://c.test/mcp'), d: { command: 'd' } },
        },
      },
      [USER]: {
        json: {
          deniedMcpServers: [{ serverCommand: ['serve'] }],
          allowedMcpServers: [{ serverUrl: 'https://b.*/*' }, { serverName: 'c' }, { serverName: 'd' }],
        },
      },
    });
    expect([...'abcd'].map((id) => states[`ws/.mcp.json#${id}`])).toEqual(['disabled', 'loaded', 'disabled', 'loaded']);
  });

  test('servers in a settings file are reported', async () => {
    const { found, states } = await load({ [PROJECT]: { json: { mcpServers: { a: server } } } });
    expect(found).toEqual([['ignored_key', PROJECT, 2]]);
    expect(states[`${PROJECT}#a`]).toBe('ignored');
  });

  test('one wrong value costs the whole file, and is not quoted', async () => {
    const settings = { skillOverrides: { a: 'off' }, permissions: { defaultMode: 'sk-secret' } };
    const { entry, states } = await load({ [PROJECT]: { json: settings }, 'ws/.claude/skills/a/SKILL.md': skill('A') });
    expect(entry(PROJECT)).toMatchObject({ state: 'rejected', line: 6, reason: expect.not.stringContaining('secret') });
    expect(states['ws/.claude/skills/a/SKILL.md']).toBe('loaded');
  });

  test("a .git file cannot claim another repository's trust", async () => {
    const world = scratchWorld({
      'main/.git/worktrees/a/gitdir': '/elsewhere/.git',
      'ws/.git': 'gitdir: ../main/.git/worktrees/a',
    });
    world.write({ [STATE]: { json: { projects: { [world.path('main')]: { hasTrustDialogAccepted: true } } } } });
    expect((await loadAs('claude-code', world)).trust.isTrusted).toBe(false);
    world.write({ 'main/.git/worktrees/a/gitdir': world.path('ws/.git') });
    expect((await loadAs('claude-code', world)).trust.isTrusted).toBe(true);
  });

  test("an organisation's files come first and cannot be excluded", () => {
    const world = scratchWorld({
      'org/CLAUDE.md': 'Policy.',
      'org/.claude/skills/a/SKILL.md': skill('A'),
      'org/managed-settings.d/1.json': { json: { skillOverrides: { b: 'off' } } },
      'org/managed-mcp.json': { json: { mcpServers: { ours: server } } },
      [USER]: { json: { claudeMdExcludes: ['**/CLAUDE.md'], skillOverrides: { b: 'on' } } },
      'home/.claude/skills/a/SKILL.md': skill('A'),
      'home/.claude/skills/b/SKILL.md': skill('B'),
      'ws/.mcp.json': { json: { mcpServers: { mine: server } } },
    });
    const start = {
      cwd: world.ws,
      gitRoot: null,
      home: world.home,
      env: {},
      platform: process.platform,
      assumeTrusted: false,
    };
    const { entries } = loadClaudeCode(new Disk({ repository: world.ws }), start, world.path('org'));
    const states = entries.filter(({ kind }) => kind !== 'settings').map(({ state }) => state);
    expect(states).toEqual(['loaded', 'loaded', 'shadowed', 'disabled', 'loaded', 'disabled']);
  });
});

describe('plugins', () => {
  test('one that is enabled and not installed says so', async () => {
    const { entries } = await load({ [PROJECT]: { json: { enabledPlugins: { 'a@shop': true, 'b@shop': false } } } });
    expect(entries.filter(({ kind }) => kind === 'plugin')).toMatchObject([
      { id: 'a@shop', state: 'ignored', line: 3, reason: expect.stringContaining('has not added its marketplace') },
      { id: 'b@shop', state: 'disabled' },
    ]);
  });

  test("a project's own waits for trust, and its contents carry its ID", async () => {
    const root = 'ws/.claude/skills/kit';
    const files = {
      [`${root}/.claude-plugin/plugin.json`]: { json: { name: 'kit' } },
      [`${root}/agents/a.md`]: agent('a'),
    };
    expect((await load(files)).states[`${root}/.claude-plugin/plugin.json`]).toBe('untrusted');
    const { entry } = await load(files, { assumeTrusted: true });
    expect(entry(`${root}/agents/a.md`)).toMatchObject({ id: 'kit:a', state: 'loaded', plugin: 'kit@skills-dir' });
  });

  test('a marketplace that a repository names outside itself is not opened', async () => {
    const shop = { source: { source: 'directory', path: '../shop' } };
    const { entries } = await load(
      {
        [PROJECT]: { json: { enabledPlugins: { 'a@shop': true }, extraKnownMarketplaces: { shop } } },
        'shop/.claude-plugin/marketplace.json': { json: { plugins: [{ name: 'a', source: './' }] } },
        'shop/skills/b/SKILL.md': skill('B'),
      },
      { assumeTrusted: true },
    );
    expect(entries.filter(({ kind }) => kind !== 'settings')).toMatchObject([{ id: 'a@shop', isUnopened: true }]);
  });
});
