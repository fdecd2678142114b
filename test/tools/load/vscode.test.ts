// These tests hold the loader to what VS Code's documentation and source say.
import path from 'node:path';
import { expect, test } from 'vitest';
import { platformConfigFolder } from '../../../electron/fs/paths.ts';
import { loadAs } from '../../support/loading.ts';
import { scratchWorld } from '../../support/scratch.ts';
import { markdown, skill } from '../../support/world.ts';

const load = (files, options?) => loadAs('vscode', scratchWorld({ 'ws/.git': { folder: true }, ...files }), options);
const CONFIG = path.relative('/home', platformConfigFolder({ HOME: '/home', USERPROFILE: '/home' }));
const USER = `home/${CONFIG.replaceAll(path.sep, '/')}/Code/User`;
const SETTINGS = 'ws/.vscode/settings.json';
const HOOKS = { json: { hooks: { Stop: [{ type: 'command', command: 'true' }] } } };

const each = (names, value) => Object.fromEntries(names.map((name) => [name, value]));
const skillsAt = (...names) =>
  Object.fromEntries(names.map((name) => [name, markdown(`name: ${name.split('/').at(-2)}\ndescription: A job.`)]));
const ALWAYS = [
  ...['ws/.github/copilot-instructions.md', 'home/.copilot/copilot-instructions.md', 'ws/AGENTS.md'],
  ...['ws/CLAUDE.md', 'ws/.claude/CLAUDE.md', 'ws/CLAUDE.local.md', 'home/.claude/CLAUDE.md'],
];

test('seven files are always sent, and nested ones are off', async () => {
  const { states, entry, trust } = await load(
    each([...ALWAYS, 'ws/pkg/AGENTS.md', 'ws/pkg/CLAUDE.md', 'ws/GEMINI.md'], 'Text.'),
  );
  expect(states).toEqual({
    ...each(ALWAYS, 'loaded'),
    ...{ 'ws/pkg/AGENTS.md': 'disabled', 'ws/pkg/CLAUDE.md': 'ignored', 'ws/GEMINI.md': 'ignored' },
  });
  expect(entry('ws/pkg/AGENTS.md').reason).toContain('turn on chat.useNestedAgentsMdFiles');
  expect(trust.isTrusted).toBeNull();
});

test.each([
  ['chat.useAgentsMdFile', /AGENTS/],
  ['chat.useClaudeMdFile', /CLAUDE/],
  ['github.copilot.chat.codeGeneration.useInstructionFiles', /copilot-instructions/],
])('%s switches off its own files', async (key, names) => {
  const { states } = await load({ ...each(ALWAYS, 'Text.'), [SETTINGS]: { json: { [key]: false } } });
  expect(ALWAYS.filter((name) => states[name] === 'disabled')).toEqual(ALWAYS.filter((name) => names.test(name)));
});

test("the folder's settings beat the user's, even from a file with a fault", async () => {
  const { states, entry } = await load({
    ...each(['ws/AGENTS.md', 'ws/CLAUDE.md', 'ws/pkg/AGENTS.md'], 'Text.'),
    [`${USER}/settings.json`]: { json: { 'chat.useAgentsMdFile': false, 'chat.useClaudeMdFile': false } },
    [SETTINGS]: '\uFEFF{ // Ours.\r\n"chat.useAgentsMdFile": true\r\n"chat.useNestedAgentsMdFiles": true,\r\n}',
  });
  expect(states).toMatchObject({
    'ws/AGENTS.md': 'loaded',
    'ws/CLAUDE.md': 'disabled',
    'ws/pkg/AGENTS.md': 'on-demand',
  });
  expect(entry('ws/CLAUDE.md').related).toEqual([entry(`${USER}/settings.json`).path]);
  expect(entry(SETTINGS)).toMatchObject({ state: 'loaded', line: 3 });
});

test('a settings file with nothing for the chat is not listed', async () => {
  expect((await load({ [SETTINGS]: { json: { 'editor.tabSize': 2 } } })).entries).toEqual([]);
});

test('a name may have any letter case, and a link to a file that is sent is dropped', async () => {
  const { states } = await load({ 'ws/agents.md': 'Text.', 'ws/CLAUDE.md': { link: 'agents.md' } });
  expect(states).toEqual({ 'ws/agents.md': 'loaded', 'ws/CLAUDE.md': 'shadowed' });
});

test('the folders above the open one are searched only with the setting, and never for servers', async () => {
  const names = ['ws/AGENTS.md', 'ws/.github/skills/a/SKILL.md', 'ws/a/.github/agents/b.agent.md'];
  const files = {
    ...each(names, skill('A job.')),
    ...skillsAt('ws/.github/skills/a/SKILL.md'),
    'ws/.mcp.json': { json: { mcpServers: { m: { command: 'm' } } } },
    'ws/a/b/x': '',
  };
  const off = await load(files, { cwd: 'ws/a/b' });
  expect(off.states).toMatchObject(each(names, 'ignored'));
  expect(off.entry('ws/AGENTS.md').reason).toContain('chat.useCustomizationsInParentRepositories');
  const setting = { [`${USER}/settings.json`]: { json: { 'chat.useCustomizationsInParentRepositories': true } } };
  const on = await load({ ...files, ...setting }, { cwd: 'ws/a/b' });
  expect(on.states).toMatchObject({ ...each(names, 'loaded'), 'ws/.mcp.json#m': 'ignored' });
});

test("a rule goes by applyTo, and one of Claude Code's by paths", async () => {
  const { states, entry, findings } = await load({
    'ws/.github/instructions/all.instructions.md': markdown('applyTo: **'),
    'ws/.github/instructions/web/ts.instructions.md': markdown("applyTo: '**/*.{ts,tsx}, docs/**'"),
    'ws/.github/instructions/manual.instructions.md': 'Text.',
    'ws/.claude/rules/plain.md': markdown('applyTo: src/**'),
    'home/.claude/rules/scoped.md': markdown('paths:\n  - "src/**"'),
    'home/.copilot/instructions/own.instructions.md': markdown('applyTo: "*"'),
    [`${USER}/prompts/profile.instructions.md`]: markdown('applyTo: "**/*"'),
  });
  const waiting = Object.keys(states).filter((name) => states[name] !== 'loaded');
  expect(waiting.map((name) => [entry(name).id, states[name], entry(name).globs])).toEqual([
    ['manual', 'on-demand', undefined],
    ['web/ts', 'on-demand', ['**/*.{ts,tsx}', 'docs/**']],
    ['scoped', 'on-demand', ['src/**']],
  ]);
  expect([Object.keys(states).length, findings]).toEqual([7, []]);
});

test('a rule with the wrong ending, a list in applyTo or the wrong key is a finding with a fix', async () => {
  const { states, findings } = await load({
    'ws/.github/instructions/a.instructions.md': markdown('applyTo: ["*.ts", "*.js"]'),
    'ws/.github/instructions/b.instructions.md': markdown('globs: *.py'),
    'ws/.github/instructions/c-instructions.md': markdown('applyTo: "**"'),
    'ws/.github/instructions/README.md': 'About the rules.',
  });
  expect(Object.values(states)).toEqual(['on-demand', 'on-demand', 'ignored']);
  expect(findings).toMatchObject([
    { code: 'ignored_key', line: 2, fix: { at: ['applyTo'], value: '*.ts,*.js' } },
    { code: 'ignored_key', line: 2, fix: { at: ['applyTo'], value: '*.py' } },
    { code: 'ignored_file', fix: { type: 'rename', name: 'c.instructions.md' } },
  ]);
});

test('linked files are added only with the setting, and none is opened outside the repository', async () => {
  const files = {
    'ws/.github/copilot-instructions.md':
      '[a](../docs/a.md) [out](../../out.md) `[b](../docs/b.md)`\n```\n[b](../docs/b.md)\n```',
    'ws/docs/a.md': '[b](b.md)',
    'ws/docs/b.md': 'Text.',
    'out.md': 'Text.',
  };
  expect((await load(files)).entries).toHaveLength(1);
  const { entries } = await load({ ...files, [SETTINGS]: { json: { 'chat.includeReferencedInstructions': true } } });
  const linked = entries.filter(({ importedBy }) => importedBy);
  expect(linked.map((entry) => [path.basename(entry.path), entry.state, entry.isUnopened])).toEqual([
    ['a.md', 'loaded', undefined],
    ['out.md', 'loaded', true],
  ]);
});

test('the location settings add places and switch off the usual ones', async () => {
  const rule = markdown('applyTo: "**"');
  const { states } = await load({
    [`${USER}/settings.json`]: {
      json: { 'chat.instructionsFilesLocations': { '.claude/rules': false, '~/mine': true } },
    },
    [SETTINGS]: {
      json: {
        'chat.instructionsFilesLocations': { 'packages/*/ai/*.instructions.md': true, unused: false },
        'chat.promptFilesLocations': { 'docs/one.prompt.md': true },
        'chat.agentSkillsLocations': { tools: true, 'pack*': true },
        'chat.agentFilesLocations': { docs: true },
      },
    },
    ...each(['ws/.claude/rules/a.md', 'home/mine/deep/b.instructions.md', 'ws/packages/x/ai/c.instructions.md'], rule),
    ...each(['ws/packages/x/d.instructions.md', 'ws/unused/e.instructions.md'], rule),
    ...each(['ws/docs/one.prompt.md', 'ws/docs/two.prompt.md', 'ws/docs/f.agent.md', 'ws/docs/page.md'], 'Text.'),
    ...skillsAt('ws/tools/s/SKILL.md', 'ws/packages/x/SKILL.md'),
  });
  expect(states).toEqual({
    ...each(['ws/docs/two.prompt.md', 'ws/packages/x/SKILL.md'], 'ignored'),
    ...each(['ws/packages/x/d.instructions.md', 'ws/unused/e.instructions.md'], 'ignored'),
    ...each([`${USER}/settings.json`, SETTINGS, 'home/mine/deep/b.instructions.md'], 'loaded'),
    ...each(['ws/packages/x/ai/c.instructions.md', 'ws/docs/f.agent.md', 'ws/tools/s/SKILL.md'], 'loaded'),
    'ws/.claude/rules/a.md': 'disabled',
    'ws/docs/one.prompt.md': 'on-demand',
  });
});

test("a repository's settings make Dotdeck open nothing outside it", async () => {
  const locations = { '../outside': true, '~/mine/**': true, '~/mine/a.instructions.md': true, '\0': true, '[': true };
  const { entries } = await load({
    [SETTINGS]: {
      json: { 'chat.instructionsFilesLocations': locations, 'chat.pluginLocations': { '../outside': true } },
    },
    ...each(['outside/a.instructions.md', 'home/mine/a.instructions.md'], markdown('description: PRIVATE')),
    'outside/plugin.json': { json: { name: 'a', description: 'PRIVATE' } },
  });
  expect(entries.filter(({ isUnopened }) => !isUnopened).map(({ id }) => id)).toEqual(['.vscode/settings.json']);
  expect(entries.length).toBeGreaterThan(1);
  expect(JSON.stringify(entries)).not.toContain('PRIVATE');
});

test('the first skill of a name wins, and none is found in a lower folder', async () => {
  const { states, entry } = await load({
    ...skillsAt('ws/.agents/skills/a/SKILL.md', 'ws/.github/skills/a/SKILL.md'),
    ...skillsAt('ws/.claude/skills/b/SKILL.md', 'home/.agents/skills/b/SKILL.md'),
    ...skillsAt('home/.copilot/skills/c/SKILL.md', 'ws/.github/skills/group/d/SKILL.md'),
  });
  expect(states).toEqual({
    ...each(
      ['ws/.agents/skills/a/SKILL.md', 'ws/.claude/skills/b/SKILL.md', 'home/.copilot/skills/c/SKILL.md'],
      'loaded',
    ),
    ...each(['ws/.github/skills/a/SKILL.md', 'home/.agents/skills/b/SKILL.md'], 'shadowed'),
    'ws/.github/skills/group/d/SKILL.md': 'ignored',
  });
  expect(entry('ws/.github/skills/group/d/SKILL.md').reason).toContain('directly within');
});

test.each([
  ['a', 'name: other\ndescription: A job.', 'rejected', 'Set "name" to a'],
  ['a', 'description: A job.', 'rejected', 'Add "name: a"'],
  ['a', 'name: a', 'rejected', undefined],
  ['Big_Job', 'name: Big_Job\ndescription: A job.', 'rejected', undefined],
  ['a', `name: a\ndescription: ${'x'.repeat(1025)}`, 'rejected', undefined],
  ['a', `name: a\ndescription: ${'x'.repeat(1024)}`, 'loaded', undefined],
  ['a', 'name: a\ndescription: A job.\ndisable-model-invocation: true', 'on-demand', undefined],
  ['a', 'name: a\ndescription: A job.\ndisable-model-invocation: true\nuser-invocable: false', 'disabled', undefined],
])(
  'skill %# in the folder %s keeps to the documented rules, or is rejected',
  async (folder, frontMatter, state, fix) => {
    const { entries } = await load({ [`ws/.github/skills/${folder}/SKILL.md`]: markdown(frontMatter) });
    expect(entries.map((entry) => [entry.state, entry.fix?.title])).toEqual([[state, fix]]);
  },
);

test('prompt files wait to be typed, and agents are offered unless they are hidden', async () => {
  const { entries } = await load({
    'ws/.github/prompts/file.prompt.md': markdown('name: review'),
    'ws/.github/prompts/plain.md': 'Text.',
    'ws/.claude/commands/theirs.md': 'Text.',
    'ws/.github/agents/a.agent.md': markdown('name: Planner'),
    'ws/.github/agents/b.md': markdown('disable-model-invocation: true'),
    'ws/.github/agents/team/c.agent.md': 'Text.',
    'home/.claude/agents/d.md': 'Text.',
  });
  expect(Object.fromEntries(entries.map(({ id, state }) => [id, state]))).toEqual({
    ...{ review: 'on-demand', plain: 'ignored', theirs: 'ignored' },
    ...{ Planner: 'loaded', b: 'on-demand', 'team/c': 'ignored', d: 'loaded' },
  });
});

const SERVER = { command: 'c' };
const SERVER_FILES = {
  'ws/.vscode/mcp.json': { json: { servers: { a: SERVER } } },
  'ws/.mcp.json': { json: { mcpServers: { a: SERVER, b: SERVER } } },
  [`${USER}/mcp.json`]: { json: { servers: { b: SERVER } } },
  'home/.copilot/mcp-config.json': { json: { mcpServers: { c: SERVER } } },
  'ws/.cursor/mcp.json': { json: { mcpServers: { d: SERVER } } },
};

test.each([
  [{}, 'loaded shadowed loaded shadowed loaded ignored'],
  [{ 'chat.mcp.collisionBehavior': 'suffix' }, 'loaded loaded loaded loaded loaded ignored'],
  [
    { 'chat.mcp.discovery.enabled': { copilot: false, 'cursor-workspace': true } },
    'loaded shadowed loaded shadowed ignored loaded',
  ],
  [{ 'chat.mcp.access': 'none' }, 'disabled disabled disabled disabled disabled ignored'],
])('servers with the settings %j', async (json, wanted) => {
  const { states } = await load({ ...SERVER_FILES, [`${USER}/settings.json`]: { json } });
  const names = Object.entries(SERVER_FILES).flatMap(([file, { json }]) =>
    Object.keys(json.servers ?? json.mcpServers).map((id) => `${file}#${id}`),
  );
  expect(names.map((name) => states[name]).join(' ')).toBe(wanted);
});

test("servers under the other tools' key in .vscode/mcp.json are a finding", async () => {
  const { states, findings } = await load({ 'ws/.vscode/mcp.json': { json: { mcpServers: { a: SERVER } } } });
  expect(states).toEqual({ 'ws/.vscode/mcp.json#a': 'ignored' });
  expect(findings).toMatchObject([{ code: 'ignored_key', line: 2, fix: { from: 'mcpServers', to: 'servers' } }]);
});

test.each([
  [{}, ['loaded', 'loaded', 'disabled', 'rejected']],
  [{ 'chat.useClaudeHooks': true }, ['loaded', 'loaded', 'loaded', 'rejected']],
  [{ 'chat.useHooks': false }, ['disabled', 'disabled', 'disabled', 'disabled']],
])('hooks with the settings %j', async (json, wanted) => {
  const names = ['ws/.github/hooks/a.json', 'home/.copilot/hooks/b.json', 'ws/.claude/settings.json'];
  const { states } = await load({ ...each(names, HOOKS), 'ws/.github/hooks/broken.json': '{', [SETTINGS]: { json } });
  expect([...names, 'ws/.github/hooks/broken.json'].map((name) => states[name])).toEqual(wanted);
});

test("plugins come from Copilot CLI's folder and from a setting", async () => {
  const at = 'home/.copilot/installed-plugins/market/one';
  const { entries } = await load({
    [`${at}/.claude-plugin/plugin.json`]: { json: { name: 'tidy' } },
    ...skillsAt(`${at}/skills/a/SKILL.md`, `${at}/skills/b/SKILL.md`, 'home/.claude/skills/a/SKILL.md'),
    [`${at}/agents/c.agent.md`]: 'Text.',
    [`${at}/.mcp.json`]: { json: { mcpServers: { m: SERVER } } },
    [`${USER}/settings.json`]: { json: { 'chat.pluginLocations': { '~/off': false, '~/bad': true } } },
    'home/off/plugin.json': { json: { name: 'off' } },
    'home/bad/plugin.json': { json: { name: 'my/plugin' } },
  });
  const ofPlugins = entries.filter(({ kind, plugin }) => kind === 'plugin' || plugin);
  expect(ofPlugins.map(({ id, state }) => `${id} ${state}`)).toEqual([
    ...['off disabled', 'bad rejected', 'tidy loaded'],
    ...['a shadowed', 'b loaded', 'c loaded', 'm loaded'],
  ]);
});

test('with AI features off, nothing is in use and nothing is found', async () => {
  const { states, findings } = await load({
    ...each(['ws/AGENTS.md', 'ws/.github/skills/a/SKILL.md'], 'Text.'),
    [SETTINGS]: { json: { 'chat.disableAIFeatures': true } },
  });
  expect(states).toEqual({
    ...each(['ws/AGENTS.md', 'ws/.github/skills/a/SKILL.md'], 'disabled'),
    [SETTINGS]: 'loaded',
  });
  expect(findings).toEqual([]);
});
