// The recorded layouts hold the loader to the real Codex. These tests cover what a run cannot show: states that tell
// why something is not loaded, reasons, findings and fixes.
import fs from 'node:fs';
import { parse, stringify } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { findToolProblems } from '../../../electron/inspection/problems.ts';
import { inspectWorld, loadAs } from '../../support/loading.ts';
import { scratchWorld } from '../../support/scratch.ts';
import { markdown, skill } from '../../support/world.ts';

const USER = 'home/.codex/config.toml';
const PROJECT = 'ws/.codex/config.toml';
const SKILLS = 'ws/.agents/skills';

/** `trust` gives a level to each of these folders of the world. */
function project(files, trust: Record<string, string> = { ws: 'trusted' }) {
  const world = scratchWorld({ 'ws/.git/HEAD': 'ref: refs/heads/main\n', 'ws/pkg': { folder: true }, ...files });
  const projects = Object.fromEntries(
    Object.entries(trust).map(([at, level]) => [world.path(at), { trust_level: level }]),
  );
  world.write({ [USER]: `${files[USER] ?? ''}\n${stringify({ projects })}` });
  return world;
}

const load = (world, options = {}) => loadAs('codex', world, options);
const server = (id, more = '') => `[mcp_servers.${id}]\ncommand = "run"\n${more}\n`;
const agent = (name, more = '') => `name = "${name}"\ndescription = "Helps"\ndeveloper_instructions = "Help."\n${more}`;

function setKey({ path, at: [key], value }) {
  fs.writeFileSync(path, stringify({ ...parse(fs.readFileSync(path, 'utf8')), [key]: value }));
}

describe('instructions', () => {
  test("an empty override hides AGENTS.md in a project, and not in the user's folder", async () => {
    const world = project({
      'home/.codex/AGENTS.override.md': '\n',
      'home/.codex/AGENTS.md': 'Mine',
      'ws/AGENTS.override.md': '',
      'ws/AGENTS.md': 'Ours',
    });
    const { states, entry } = await load(world);
    expect(states['home/.codex/AGENTS.md']).toBe('loaded');
    const override = world.path('ws/AGENTS.override.md');
    expect(entry('ws/AGENTS.md')).toMatchObject({
      state: 'shadowed',
      hiddenBy: override,
      fix: { type: 'delete', path: override },
    });
  });

  test('the limit counts bytes from the root down, and the fix lifts it', async () => {
    const world = project({
      'home/.codex/AGENTS.md': 'x'.repeat(50_000),
      'ws/AGENTS.md': 'x'.repeat(32_768 - 611 * 6 - 1),
      'ws/pkg/AGENTS.md': 'éé\r\n'.repeat(700),
      'ws/pkg/deep/AGENTS.md': 'Last',
    });
    const { entry } = await load(world, { cwd: 'ws/pkg/deep' });
    const cut = entry('ws/pkg/AGENTS.md');
    expect(cut).toMatchObject({ state: 'cut', cut: { line: 612, keptBytes: 3667, totalBytes: 4200 } });
    expect(cut.reason).toContain('Codex cuts it at line 612');
    expect(entry('ws/pkg/deep/AGENTS.md')).toMatchObject({ state: 'ignored', cut: { line: 1, keptBytes: 0 } });
    const problems = findToolProblems(await inspectWorld(world, { cwd: 'ws/pkg/deep' }));
    expect(problems.filter(({ diagnostic }) => diagnostic.code === 'instructions_cut')).toHaveLength(2);

    setKey(cut.fix);
    const { states } = await load(world, { cwd: 'ws/pkg/deep' });
    expect([states['ws/pkg/AGENTS.md'], states['ws/pkg/deep/AGENTS.md']]).toEqual(['loaded', 'loaded']);
  });

  test.each([
    [{ ws: 'trusted' }, PROJECT],
    [{}, USER],
  ])('the limit is raised in the file whose value counts', async (trust, file) => {
    const limit = 'project_doc_max_bytes = 4';
    const world = project({ [USER]: limit, [PROJECT]: limit, 'ws/AGENTS.md': 'One\nTwo' }, trust);
    expect((await load(world)).entry('ws/AGENTS.md').fix.path).toBe(world.path(file));
  });

  test('a file that is not UTF-8 still uses up the limit', async () => {
    const world = project({ 'ws/AGENTS.md': Buffer.alloc(40_000, 0xe9), 'ws/pkg/AGENTS.md': 'More' });
    const { states } = await load(world, { cwd: 'ws/pkg' });
    expect(states).toMatchObject({ 'ws/AGENTS.md': 'cut', 'ws/pkg/AGENTS.md': 'ignored' });
  });

  test('CLAUDE.md is offered as a fallback only where it would then load', async () => {
    const world = project({ 'ws/AGENTS.md': 'A', 'ws/CLAUDE.md': 'B', 'ws/pkg/CLAUDE.md': 'C' });
    const before = await load(world, { cwd: 'ws/pkg' });
    expect(before.entry('ws/CLAUDE.md').fix).toBeUndefined();
    setKey(before.entry('ws/pkg/CLAUDE.md').fix);
    const after = await load(world, { cwd: 'ws/pkg' });
    expect(after.states['ws/pkg/CLAUDE.md']).toBe('loaded');
    expect(after.entry('ws/CLAUDE.md')).toMatchObject({ state: 'ignored', hiddenBy: world.path('ws/AGENTS.md') });
  });

  test('a file below the start, or above the root, says so', async () => {
    const files = { 'ws/AGENTS.md': 'A', 'ws/pkg/AGENTS.md': 'B' };
    expect((await load(project(files))).entry('ws/pkg/AGENTS.md').reason).toContain('starts in pkg or below');
    const rootless = project({ ...files, [USER]: 'project_root_markers = []' });
    expect((await load(rootless, { cwd: 'ws/pkg' })).entry('ws/AGENTS.md').reason).toContain('no higher than pkg');
  });

  test('what a repository names or links outside itself is listed, and not opened', async () => {
    const world = project({
      [PROJECT]: 'model_instructions_file = "../../out/base.md"\n[agents.a]\nconfig_file = "../../out/a.toml"',
      'out/base.md': 'Base',
      'out/a.toml': agent('a'),
      'out/one/SKILL.md': skill('Outside'),
      [`${SKILLS}/one`]: { link: '/out/one' },
    });
    const { entry } = await load(world);
    for (const name of ['out/base.md', 'out/a.toml', `${SKILLS}/one/SKILL.md`])
      expect(entry(name).isUnopened).toBe(true);
    const { files } = await inspectWorld(world);
    expect(files.opened().filter((file) => file.startsWith(world.path('out')))).toEqual([]);
  });
});

describe('trust', () => {
  const files = {
    'ws/AGENTS.md': 'A',
    [`${SKILLS}/one/SKILL.md`]: skill('One'),
    [PROJECT]: server('db'),
    'ws/.codex/agents/a.toml': agent('a'),
  };
  const names = ['ws/AGENTS.md', `${SKILLS}/one/SKILL.md`, PROJECT, `${PROJECT}#db`, 'ws/.codex/agents/a.toml'];

  test.each([
    [{ ws: 'trusted' }, true, 'loaded', 'loaded'],
    [{}, false, 'loaded', 'untrusted'],
    [{ '.': 'trusted' }, false, 'loaded', 'untrusted'],
    [{ ws: 'untrusted' }, false, 'untrusted', 'untrusted'],
  ])('with the record %j', async (trust, isTrusted, instructions, rest) => {
    const world = project(files, trust);
    const loaded = await load(world);
    expect(loaded.trust.isTrusted).toBe(isTrusted);
    expect(names.map((name) => loaded.states[name])).toEqual([instructions, 'loaded', rest, rest, rest]);
    const { states } = await load(world, { assumeTrusted: true });
    expect(new Set(names.map((name) => states[name]))).toEqual(new Set(['loaded']));
  });

  test("a fallback that only an untrusted config names is untrusted, and that config's faults cost nothing yet", async () => {
    const config = 'project_doc_fallback_filenames = ["CLAUDE.md"]';
    const world = project(
      { [PROJECT]: config, 'ws/CLAUDE.md': 'A', 'ws/pkg/AGENTS.md': 'B', 'ws/pkg/.codex/config.toml': '\n[' },
      {},
    );
    const { states, entry } = await load(world, { cwd: 'ws/pkg' });
    expect(states).toMatchObject({ 'ws/CLAUDE.md': 'untrusted', 'ws/pkg/AGENTS.md': 'loaded' });
    expect(entry('ws/pkg/.codex/config.toml')).toMatchObject({ state: 'rejected', line: 2 });
  });
});

describe('a config that stops Codex', () => {
  test.each([
    ['model = "a"\nhalf =', PROJECT, 2],
    ['\nproject_doc_max_bytes = "64000"', PROJECT, 2],
    ['model_instructions_file = "gone.md"', PROJECT, 1],
    [server('db', 'env = { KEY = 12345678 }'), `${PROJECT}#db`, 3],
    [server('db', 'bearer_token = "12345678"'), `${PROJECT}#db`, 3],
    ['[mcp_servers.db]\nenabled = false', `${PROJECT}#db`, 1],
    [Buffer.from('# é', 'latin1'), PROJECT, undefined],
  ])('%s', async (config, culprit, line) => {
    const { entry, entries, whyStopped } = await load(project({ [PROJECT]: config, 'ws/AGENTS.md': 'A' }));
    expect(entries.filter(({ state }) => state === 'rejected')).toEqual([entry(culprit)]);
    expect(entry(culprit).line).toBe(line);
    expect([whyStopped, entry('ws/AGENTS.md').state]).toEqual([expect.stringContaining('does not start'), 'loaded']);
    expect(entries.map(({ reason }) => reason).join()).not.toContain('12345678');
  });
});

describe('skills', () => {
  test.each([
    ['description: Use when: asked', 'loaded'],
    ['description: One\ntags: [a, b', 'loaded'],
    ['description: "One\ntwo"', 'loaded'],
    ['description: 12\nnote: a\nnote: b', 'loaded'],
    [`description: ${'x'.repeat(2000)}`, 'loaded'],
    ['description: One\ndescription: Two', 'rejected'],
    ['description: One\nglobs: *.ts', 'rejected'],
    ['description: One\n\t', 'rejected'],
    ['description: One\u2028two', 'rejected'],
    ['description: One\nmetadata: text', 'rejected'],
    ['description: [one, two]', 'rejected'],
    ['description: ~', 'rejected'],
    [`description: One\nname: ${'x'.repeat(65)}`, 'rejected'],
  ])('%j is %s, however its lines end', async (frontMatter, state) => {
    const text = markdown(frontMatter);
    const world = project({ [`${SKILLS}/a/SKILL.md`]: text, [`${SKILLS}/b/SKILL.md`]: text.replaceAll('\n', '\r\n') });
    const { entries } = await load(world);
    expect(entries.filter(({ kind }) => kind === 'skill').map((each) => each.state)).toEqual([state, state]);
  });

  test('each way of missing the list has its state and its reason', async () => {
    const { entry, findings } = await load(
      project({
        [USER]: '[[skills.config]]\nname = "off"\nenabled = false',
        [`${SKILLS}/off/SKILL.md`]: skill('Off'),
        [`${SKILLS}/bom/SKILL.md`]: `\ufeff${skill('Marked')}`,
        [`${SKILLS}/lower/skill.md`]: skill('Lower'),
        [`${SKILLS}/.dot/SKILL.md`]: skill('Dot'),
        [`${SKILLS}/quiet/SKILL.md`]: markdown('description: Quiet\ndisable-model-invocation: true'),
        [`${SKILLS}/quiet/agents/openai.yaml`]: 'policy:\n  allow_implicit_invocation: false\n',
      }),
    );
    expect(entry(`${SKILLS}/off/SKILL.md`).state).toBe('disabled');
    expect(entry(`${SKILLS}/bom/SKILL.md`)).toMatchObject({ state: 'rejected', fix: { type: 'removeByteOrderMark' } });
    expect(entry(`${SKILLS}/lower/skill.md`)).toMatchObject({
      state: 'ignored',
      fix: { type: 'rename', name: 'SKILL.md' },
    });
    expect(entry(`${SKILLS}/.dot/SKILL.md`).reason).toContain('starts with a dot');
    expect(entry(`${SKILLS}/quiet/SKILL.md`).state).toBe('on-demand');
    expect(findings).toMatchObject([{ code: 'ignored_file', path: entry(`${SKILLS}/lower/skill.md`).path }]);
  });

  test('two skills of one name are both listed, and each names the other', async () => {
    const [ours, mine] = [`${SKILLS}/a/SKILL.md`, 'home/.agents/skills/a/SKILL.md'];
    const world = project({ [ours]: skill('Ours'), [mine]: skill('Mine') });
    const { entry } = await load(world);
    expect(entry(ours)).toMatchObject({
      state: 'loaded',
      related: [world.path(mine)],
      reason: expect.stringContaining('$a'),
    });
    expect(entry(mine).state).toBe('loaded');
  });

  test('built-in skills count once Codex has marked their folder', async () => {
    const file = 'home/.codex/skills/.system/imagegen/SKILL.md';
    const world = project({ [file]: skill('Draws') });
    expect((await load(world)).states[file]).toBe('ignored');
    world.write({ 'home/.codex/skills/.system/.codex-system-skills.marker': 'a' });
    expect((await load(world)).states[file]).toBe('loaded');
  });

  test('a full list is one finding, and the search ends after 2,000 folders', async () => {
    const names = Array.from({ length: 2001 }, (_, index) => `${SKILLS}/s${String(index).padStart(4, '0')}/SKILL.md`);
    const { states, findings } = await load(project(Object.fromEntries(names.map((name) => [name, skill('One')]))));
    // Codex 0.177.3 listed 598 skills with these names, and found 1,999.
    expect([597, 598, 1998, 1999].map((index) => states[names[index]])).toEqual([
      'loaded',
      'on-demand',
      'on-demand',
      'ignored',
    ]);
    expect(findings.map(({ code }) => code)).toEqual(['skill_undescribed']);
  });
});

test('servers merge key by key, and a definition with nothing left is shadowed', async () => {
  const world = project({
    [USER]: server('whole') + server('part', 'env = { A = "1" }') + server('off') + server('"two words"'),
    [PROJECT]: `${server('whole')}${server('part')}[mcp_servers.off]\nenabled = false`,
  });
  const { states, entry } = await load(world);
  expect(states).toMatchObject({
    [`${USER}#whole`]: 'shadowed',
    [`${PROJECT}#whole`]: 'loaded',
    [`${PROJECT}#part`]: 'loaded',
    [`${USER}#off`]: 'disabled',
    [`${PROJECT}#off`]: 'disabled',
    [`${USER}#two words`]: 'rejected',
  });
  expect(entry(`${USER}#part`)).toMatchObject({ state: 'loaded', reason: expect.stringContaining('key by key') });
});

test('the nearest sub-agent wins, unless it has a fault', async () => {
  const { states, entry } = await load(
    project({
      'home/.codex/agents/a.toml': agent('a'),
      'home/.codex/agents/b.toml': agent('b'),
      'ws/.codex/agents/a.toml': agent('a'),
      'ws/.codex/agents/b.toml': agent('b', 'color = "red"'),
    }),
  );
  expect(states).toMatchObject({ 'home/.codex/agents/a.toml': 'shadowed', 'home/.codex/agents/b.toml': 'loaded' });
  expect(entry('ws/.codex/agents/b.toml')).toMatchObject({
    state: 'rejected',
    line: 4,
    reason: expect.stringContaining('color'),
  });
});

test('a plugin is loaded, switched off or missing, and gives its name to its skills', async () => {
  const at = 'home/.codex/plugins/cache/shop/kit/1.0.0';
  const { entries, entry } = await load(
    project({
      [USER]: '[plugins."kit@shop"]\n[plugins."gone@shop"]\n[plugins."off@shop"]\nenabled = false',
      [`${at}/.codex-plugin/plugin.json`]: { json: { name: 'kit' } },
      [`${at}/skills/lint/SKILL.md`]: skill('Lints'),
    }),
  );
  const plugins = entries.filter(({ kind }) => kind === 'plugin').map(({ id, state }) => `${id} ${state}`);
  expect(plugins).toEqual(['gone@shop ignored', 'kit@shop loaded', 'off@shop disabled']);
  expect(entry(`${at}/skills/lint/SKILL.md`)).toMatchObject({ id: 'kit:lint', plugin: 'kit@shop', state: 'loaded' });
});

test('hooks, rules and profiles are settings, and CODEX_HOME moves them', async () => {
  const world = project({
    'home/.codex/hooks.json': { json: { hooks: {} } },
    'home/.codex/rules/default.rules': '',
    'home/.codex/fast.config.toml': '',
    'ws/.codex/hooks.json': { json: { version: 1, hooks: {} } },
    moved: { folder: true },
  });
  expect((await load(world)).states).toMatchObject({
    'home/.codex/hooks.json': 'loaded',
    'home/.codex/rules/default.rules': 'loaded',
    'home/.codex/fast.config.toml': 'on-demand',
    'ws/.codex/hooks.json': 'rejected',
  });
  const moved = await load(world, { env: { CODEX_HOME: world.path('moved') } });
  expect(moved.entry('home/.codex/hooks.json')).toMatchObject({
    state: 'ignored',
    reason: expect.stringContaining('CODEX_HOME'),
  });
});

test.each([
  [PROJECT, server('db', 'disabled = true'), 'ignored_key', 3],
  [PROJECT, '[mcp_servers.db]\nurl = "https://example.com"\nheaders = { A = "b" }', 'ignored_key', 3],
  [PROJECT, '[mcpServers.db]\ncommand = "run"', 'ignored_key', 1],
  [PROJECT, 'model = "a"\nnotify = ["say"]', 'ignored_key', 2],
  [PROJECT, '[[skills.config]]\nname = "a"\nenabled = false', 'ignored_key', 1],
  [PROJECT, server('db', 'project_doc_max_bytes = 65536'), 'ignored_key', 3],
  [PROJECT, 'project_doc_fallback_filenames = [".claude/CLAUDE.md"]', 'ignored_key', 1],
  [USER, '[profiles.fast]\nmodel = "a"', 'ignored_key', 1],
  [`${SKILLS}/a/SKILL.md`, markdown('description: A\nenabled: false'), 'ignored_key', 3],
  [`${SKILLS}/a/SKILL.md`, markdown('description: A: b\ndisable-model-invocation: true'), 'ignored_key', 3],
  ['ws/.codex/agents/a.md', markdown('name: a'), 'ignored_file', undefined],
  ['home/.codex/prompts/a.md', 'Do it.', 'ignored_file', undefined],
])('%s with %j is one finding, trusted or not', async (file, text, code, line) => {
  for (const trust of [{ ws: 'trusted' }, {}]) {
    const world = project({ [file]: text }, trust);
    const { findings } = await load(world);
    expect(findings.map((each) => [each.code, each.path, each.line])).toEqual([[code, world.path(file), line]]);
  }
});
