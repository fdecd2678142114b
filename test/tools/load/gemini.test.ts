// The recorded layouts show what reaches the model. These tests add the states, reasons, findings and fixes.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Files as LoaderFiles } from '../../../electron/tools/load/files.ts';
import { codeIn } from '../../../electron/tools/load/gemini/imports.ts';
import { geminiLoader } from '../../../electron/tools/load/gemini/index.ts';
import { loadAs } from '../../support/loading.ts';
import { scratchWorld } from '../../support/scratch.ts';
import { type Files, markdown } from '../../support/world.ts';

const TRUSTED = { GEMINI_CLI_TRUST_WORKSPACE: 'true' };
const [USER, PROJECT] = ['home/.gemini/settings.json', 'ws/.gemini/settings.json'];
const named = (name: string, more = '') => markdown(`name: ${name}\ndescription: Does a job.${more && `\n${more}`}`);
const server = { command: 'serve' };

async function load(files: Files, options: Parameters<typeof loadAs>[2] = { env: TRUSTED }) {
  const world = scratchWorld({ 'ws/.git/HEAD': '', ...files });
  const loaded = await loadAs('gemini', world, options);
  const found = loaded.findings.map(
    ({ code, path: file, line }) => `${code} ${path.relative(world.root, file)}:${line}`,
  );
  return { ...loaded, world, found };
}

describe('instructions', () => {
  test('the user’s come first, the project’s by their whole paths, and lower ones on demand', async () => {
    const names = ['home/.gemini', 'ws/App', 'ws', 'ws/App/low', 'ws/other', 'ws/App/.gemini'];
    const files = Object.fromEntries(names.map((name) => [`${name}/GEMINI.md`, 'Text']));
    const { states, entry, found } = await load(files, { cwd: 'ws/App', env: TRUSTED });
    expect(Object.entries(states).slice(0, 4)).toEqual([
      ['home/.gemini/GEMINI.md', 'loaded'],
      ['ws/App/GEMINI.md', 'loaded'],
      ['ws/GEMINI.md', 'loaded'],
      ['ws/App/low/GEMINI.md', 'on-demand'],
    ]);
    expect(entry('ws/other/GEMINI.md')).toMatchObject({
      state: 'ignored',
      reason: expect.stringContaining('only when it starts in other'),
    });
    expect(found).toEqual(['ignored_file ws/App/.gemini/GEMINI.md:undefined']);
  });

  test('the fix for AGENTS.md keeps the names that are in effect', async () => {
    const { entry, world } = await load({
      'ws/AGENTS.md': 'Text',
      'ws/low/NOTES.md': 'Text',
      [USER]: { json: { context: { fileName: 'NOTES.md' } } },
    });
    expect(entry('ws/low/NOTES.md').state).toBe('on-demand');
    const { state, fix } = entry('ws/AGENTS.md');
    expect(state).toBe('ignored');
    expect(fix).toMatchObject({ path: world.path(PROJECT), at: ['context', 'fileName'] });
    world.write({ [PROJECT]: { json: { context: { fileName: fix.value } } } });
    const { states } = await loadAs('gemini', world, { env: TRUSTED });
    expect(states).toMatchObject({ 'ws/AGENTS.md': 'loaded', 'ws/low/NOTES.md': 'on-demand' });
  });

  test('a file with two names is read once', async () => {
    const { world } = await load({ 'ws/AGENTS.md': 'Text', [USER]: { json: { context: { fileName: 'AGENTS.md' } } } });
    fs.linkSync(world.path('ws/AGENTS.md'), world.path('ws/GEMINI.md'));
    const { entry } = await loadAs('gemini', world, { env: TRUSTED });
    expect(entry('ws/GEMINI.md')).toMatchObject({ state: 'ignored', related: [world.path('ws/AGENTS.md')] });
  });

  test('an import that was meant as a file is reported when it fails, and a name in prose is not', async () => {
    const lines = ['@alice @types/node @/components `@code.md`', '@gone.md', 'See @a.md.', '@../out.md', '@~/own.md'];
    const { states, found, entry } = await load({
      'ws/GEMINI.md': [...lines, `@${'a/'.repeat(50_000)}`].join('\r\n'),
      ...Object.fromEntries(['ws/a.md', 'out.md', 'home/own.md'].map((name) => [name, 'Text'])),
    });
    expect(found).toEqual([2, 3, 4, 5].map((line) => `broken_import ws/GEMINI.md:${line}`));
    expect(states).toMatchObject({ 'ws/a.md': 'ignored', 'out.md': 'ignored', 'home/own.md': 'ignored' });
    expect(entry('ws/a.md').reason).toContain('punctuation');
  });

  test.each([
    ['tree', 'ignored'],
    ['flat', 'loaded'],
  ])('in the %s format the sixth import is %s', async (importFormat, state) => {
    const chain = Object.fromEntries([1, 2, 3, 4, 5, 6].map((at) => [`ws/${at}.md`, `@./${at + 1}.md @GEMINI.md`]));
    const { states } = await load({
      ...chain,
      'ws/GEMINI.md': '@./1.md',
      [USER]: { json: { context: { importFormat } } },
    });
    expect(states).toMatchObject({ 'ws/5.md': 'loaded', 'ws/6.md': state });
  });

  test('a project’s settings cannot have a file outside it opened', async () => {
    const { entry } = await load({
      [PROJECT]: { json: { context: { fileName: ['oauth.json', '../beside.md'], includeDirectories: ['../next'] } } },
      'ws/.gemini/.env': 'GEMINI_SYSTEM_MD=../prompt.md',
      ...Object.fromEntries(
        ['home/.gemini/oauth.json', 'beside.md', 'next/GEMINI.md', 'prompt.md'].map((name) => [name, 'x']),
      ),
    });
    for (const name of ['home/.gemini/oauth.json', 'beside.md', 'next/GEMINI.md', 'prompt.md'])
      expect(entry(name), name).toMatchObject({ state: 'loaded', isUnopened: true });
  });

  test('code is what a lazy match between equal runs of backticks finds', () => {
    const texts = fc
      .array(fc.constantFrom('`', '``', '```', 'a', '\n'), { maxLength: 14 })
      .map((parts) => parts.join(''));
    const matchesLazily = fc.property(texts, (text) => {
      const matches = [...text.matchAll(/(`+).*?\1/gs)];
      expect(codeIn(text)).toEqual(matches.map(({ 0: code, index }) => [index, index + code.length]));
    });
    fc.assert(matchesLazily, { seed: 1, numRuns: 1000 });
  });
});

describe('skills, commands and sub-agents', () => {
  test('each skill says why it is not listed', async () => {
    const { states, entry, found } = await load({
      'home/.agents/skills/a/SKILL.md': named('a'),
      'ws/.gemini/skills/a/SKILL.md': named('a', 'disable-model-invocation: true'),
      'ws/.gemini/skills/b/SKILL.md': named('twin'),
      'ws/.gemini/skills/c/SKILL.md': named('twin'),
      'ws/.gemini/skills/off/SKILL.md': named('off', 'enabled: false'),
      'ws/.gemini/skills/nameless/SKILL.md': markdown('description: Does a job.'),
      'ws/.gemini/skills/small/skill.md': named('small'),
      'ws/low/.agents/skills/d/SKILL.md': named('d'),
      [USER]: { json: { skills: { disabled: ['OFF'] } } },
    });
    expect(states).toMatchObject({
      'home/.agents/skills/a/SKILL.md': 'shadowed',
      'ws/.gemini/skills/a/SKILL.md': 'loaded',
      'ws/.gemini/skills/b/SKILL.md': 'conflict',
      'ws/.gemini/skills/off/SKILL.md': 'disabled',
    });
    expect(entry('ws/.gemini/skills/nameless/SKILL.md')).toMatchObject({
      state: 'rejected',
      fix: { value: 'nameless' },
    });
    expect(entry('ws/.gemini/skills/small/skill.md')).toMatchObject({ state: 'ignored', fix: { name: 'SKILL.md' } });
    expect(entry('ws/low/.agents/skills/d/SKILL.md').reason).toContain('only when it starts in low itself');
    expect(found).toEqual([
      'ignored_key ws/.gemini/skills/a/SKILL.md:4',
      'ignored_file ws/.gemini/skills/small/skill.md:undefined',
    ]);
  });

  test('a command whose name is taken says what to type instead', async () => {
    const names = [
      'home/.gemini/commands/dup',
      'ws/.gemini/commands/dup',
      'ws/.gemini/commands/plan',
      'ws/.gemini/commands/git/a b',
    ];
    const { entry } = await load(Object.fromEntries(names.map((name) => [`${name}.toml`, 'prompt = "Go."'])));
    expect(
      names
        .map((name) => entry(`${name}.toml`))
        .map(({ state, reason }) => `${state} ${/ype (\/\S*\w)/.exec(reason)?.[1]}`),
    ).toEqual(['conflict /user.dup', 'conflict /workspace.dup', 'conflict /workspace.plan', 'on-demand /git:a_b']);
  });

  test.each([
    ['commands/a.toml', '\ufeffprompt = "Go."', 1, 'byte order mark'],
    ['commands/a.toml', 'description = "x"\nprompt = "\\e"', 2, 'TOML 1.0'],
    ['commands/a.toml', 'prompt = """\nSay "go""""', 2, 'quotation mark'],
    ['commands/a.toml', '\nprompt = 1', 2, '"prompt"'],
    ['agents/a.md', named('a', 'color: red'), 4, '"color"'],
    ['agents/a.md', named('a', 'tools: [Read]'), 4, '"tools"'],
    ['agents/a.md', named('Big'), 2, '"name"'],
    ['agents/a.md', named('a', 'kind: remote'), 1, 'agent_card_url'],
    ['agents/a.md', named('a', 'model: a: b'), 4, 'YAML'],
  ])('%s with %j is rejected, trusted or not', async (name, text, line, cause) => {
    const { entry } = await load({ [`ws/.gemini/${name}`]: text }, {});
    expect(entry(`ws/.gemini/${name}`)).toMatchObject({
      state: 'rejected',
      line,
      reason: expect.stringContaining(cause),
    });
  });

  test('a project’s sub-agent wins only while its text is the one that was acknowledged', async () => {
    const [own, users, text] = [
      'ws/.gemini/agents/a.md',
      'home/.gemini/agents/a.md',
      named('a', 'tools: [\n  glob,\n]'),
    ];
    const { world, states } = await load({ [own]: text, [users]: text });
    expect(states).toEqual({ [own]: 'untrusted', [users]: 'loaded' });
    const hash = createHash('sha256').update(text).digest('hex');
    world.write({ 'home/.gemini/acknowledgments/agents.json': { json: { [world.ws]: { a: hash } } } });
    expect((await loadAs('gemini', world, { env: TRUSTED })).states).toEqual({ [own]: 'loaded', [users]: 'shadowed' });
    world.write({ [own]: `${text}More.` });
    expect((await loadAs('gemini', world, { env: TRUSTED })).states[own]).toBe('untrusted');
    expect((await loadAs('gemini', world, { assumeTrusted: true })).states[own]).toBe('untrusted');
  });
});

describe('settings, servers and extensions', () => {
  test('a server that its own key fails to switch off is reported, with a fix that does', async () => {
    const settings = {
      mcpServers: { a: { ...server, enabled: false }, b: { serverUrl: 'x' } },
      contextFileName: 'AGENTS.md',
    };
    const { states, findings, world } = await load({ [PROJECT]: { json: settings } });
    expect(states).toMatchObject({ [`${PROJECT}#a`]: 'loaded', [`${PROJECT}#b`]: 'rejected' });
    expect(findings.map(({ code, fix }) => [code, fix.at, fix.value])).toEqual([
      ['ignored_key', ['mcp', 'excluded'], ['a']],
      ['ignored_key', ['context', 'fileName'], ['AGENTS.md']],
    ]);
    world.write({ [PROJECT]: { json: { ...settings, mcp: { excluded: ['a'] } } } });
    expect((await loadAs('gemini', world, { env: TRUSTED })).states[`${PROJECT}#a`]).toBe('disabled');
  });

  test.each([
    ['{\n"a": 1,\n}', 2, 'comma'],
    ['\ufeff{}', 1, 'byte order mark'],
    ['', 1, 'one JSON object'],
    ['{\n"context": {"includeDirectories": ["secret-name"]}}', 2, 'not there'],
  ])('the settings %j keep Gemini CLI from starting', async (text, line, cause) => {
    const { entry, entries, whyStopped } = await load({ [PROJECT]: text, 'ws/GEMINI.md': 'Text' });
    expect(entry(PROJECT)).toMatchObject({ state: 'rejected', line, reason: expect.stringContaining(cause) });
    expect([whyStopped, entry('ws/GEMINI.md').state]).toEqual([expect.stringContaining('does not start'), 'loaded']);
    expect(JSON.stringify(entries)).not.toContain('secret-name');
  });

  test('a system file that others could change is skipped', async () => {
    const { world } = await load({ 'etc/settings.json': { json: { mcpServers: { a: server } } } });
    fs.chmodSync(world.path('etc'), 0o777);
    const env = { ...TRUSTED, GEMINI_CLI_SYSTEM_SETTINGS_PATH: world.path('etc/settings.json') };
    expect((await loadAs('gemini', world, { env })).states).toEqual({ 'etc/settings.json': 'rejected' });
  });

  test('an extension’s contents name it, and follow its switch', async () => {
    const at = 'home/.gemini/extensions';
    const { world, entries } = await load({
      [`${at}/folder/gemini-extension.json`]: { json: { name: 'kit', version: '1', mcpServers: { a: server } } },
      [`${at}/folder/GEMINI.md`]: 'Text',
      [`${at}/folder/skills/a/SKILL.md`]: named('a'),
      [`${at}/folder/agents/a.md`]: named('a'),
      [`${at}/folder/commands/a.toml`]: 'prompt = "Go."',
      [`${at}/folder/hooks/hooks.json`]: { json: { hooks: {} } },
    });
    expect(entries.map(({ id, plugin }) => plugin ?? id)).toEqual(Array(7).fill('kit'));
    world.write({ [`${at}/extension-enablement.json`]: { json: { kit: { overrides: [`!${world.root}/*`] } } } });
    const { entries: after } = await loadAs('gemini', world, { env: TRUSTED });
    expect(after.map(({ state }) => state)).toEqual(['loaded', ...Array(7).fill('disabled')]);
  });
});

test('no value in a file of settings makes the loader throw', () => {
  const keys =
    `name version contextFileName context fileName includeDirectories memoryBoundaryMarkers mcpServers mcp allowed
    excluded skills disabled agents overrides enabled tools core type source toString constructor __proto__`.split(
      /\s+/,
    );
  const scalar = fc.constantFrom(null, 0, true, '', 'a', 'link', '\0', '../..', '$constructor', '![*', '/');
  const mapOf = (values) => fc.dictionary(fc.constantFrom(...keys), values, { maxKeys: 20, size: 'max' });
  const value = fc.oneof(scalar, fc.array(scalar));
  const world = scratchWorld({
    'ws/GEMINI.md': 'Text',
    'ws/low/GEMINI.md': 'Text',
    'ws/.gemini/agents/a.md': named('a'),
  });
  const inExtensions = ['a/gemini-extension.json', 'a/.gemini-extension-install.json', 'extension-enablement.json'];
  const names = [USER, PROJECT, ...inExtensions.map((name) => `home/.gemini/extensions/${name}`)];
  const start = { cwd: world.ws, gitRoot: null, home: world.home, env: {}, platform: process.platform };
  const listsSettings = fc.property(mapOf(fc.oneof(value, mapOf(value))), fc.boolean(), (json, assumeTrusted) => {
    world.write({
      ...Object.fromEntries(names.map((name) => [name, { json }])),
      'ws/.geminiignore': '[z-a]\\\n(\\\\[',
    });
    const files = new LoaderFiles({ repository: world.ws, agentFolders: [world.path('ws/low')] });
    expect(geminiLoader.load(files, { ...start, assumeTrusted }).entries.map(({ path: file }) => file)).toContain(
      world.path(USER),
    );
  });
  fc.assert(listsSettings, { seed: 1, numRuns: 100 });
});

describe('trust', () => {
  test('only what trust would let in is untrusted', async () => {
    const { states, trust } = await load(
      {
        'home/.gemini/GEMINI.md': 'Text',
        'home/.agents/skills/a/SKILL.md': named('a'),
        [USER]: { json: { mcpServers: { a: server } } },
        [PROJECT]: { json: { context: { fileName: 'AGENTS.md' }, security: { folderTrust: { enabled: false } } } },
        'ws/AGENTS.md': 'Text',
        'ws/CLAUDE.md': 'Text',
        'ws/.agents/skills/a/SKILL.md': named('a'),
      },
      {},
    );
    expect(trust.isTrusted).toBe(false);
    expect(states).toEqual({
      'home/.gemini/GEMINI.md': 'loaded',
      'home/.agents/skills/a/SKILL.md': 'loaded',
      [USER]: 'loaded',
      [`${USER}#a`]: 'untrusted',
      [PROJECT]: 'untrusted',
      'ws/AGENTS.md': 'untrusted',
      'ws/CLAUDE.md': 'ignored',
      'ws/.agents/skills/a/SKILL.md': 'untrusted',
    });
  });

  test.each([
    [{ '.': 'TRUST_FOLDER' }, true],
    [{ other: 'TRUST_PARENT' }, true],
    [{ '.': 'TRUST_FOLDER', ws: 'DO_NOT_TRUST' }, false],
    [{ ws: 'DO_NOT_TRUST', longer: 'TRUST_PARENT' }, true],
    [{ w: 'TRUST_FOLDER' }, false],
    [{ ws: 'TRUST_FOLDER', other: 'yes' }, false],
  ])('the rules %j give %s', async (rules, isTrusted) => {
    const world = scratchWorld();
    const json = Object.fromEntries(Object.entries(rules).map(([name, level]) => [world.path(name), level]));
    world.write({ 'home/.gemini/trustedFolders.json': { json } });
    expect((await loadAs('gemini', world)).trust.isTrusted).toBe(isTrusted);
  });
});
