// These tests hold the loader to what Cursor's documentation says.
import { expect, test } from 'vitest';
import { loadAs } from '../../support/loading.ts';
import { scratchWorld } from '../../support/scratch.ts';
import { markdown, skill } from '../../support/world.ts';

const load = (files, options?) => loadAs('cursor', scratchWorld({ 'ws/.git': { folder: true }, ...files }), options);
const servers = (mcpServers) => ({ json: { mcpServers } });
const HOOKS = { json: { hooks: { stop: [{ command: 'true' }] } } };

test('AGENTS.md, CLAUDE.md and .cursorrules are sent, and lower ones wait for work in their folder', async () => {
  const { states, checkedAgainst, trust } = await load({
    'ws/AGENTS.md': 'One. @missing.md',
    'ws/CLAUDE.md': 'Two.',
    'ws/CLAUDE.local.md': 'Three.',
    'ws/.cursorrules': 'Four.',
    'ws/pkg/AGENTS.md': 'Five.',
    'ws/pkg/CLAUDE.md': 'Five.',
    'ws/pkg/.cursorrules': 'Six.',
  });
  expect(states).toEqual({
    'ws/AGENTS.md': 'loaded',
    'ws/CLAUDE.md': 'loaded',
    'ws/CLAUDE.local.md': 'ignored',
    'ws/.cursorrules': 'loaded',
    'ws/pkg/AGENTS.md': 'on-demand',
    'ws/pkg/CLAUDE.md': 'shadowed',
    'ws/pkg/.cursorrules': 'ignored',
  });
  expect([checkedAgainst, trust.isTrusted]).toEqual(['documentation', null]);
});

test('what lies above the open folder is ignored, and the reason says where to open', async () => {
  const { states, entry } = await load(
    { 'ws/AGENTS.md': 'Root.', 'ws/pkg/AGENTS.md': 'Own.', 'ws/.cursor/mcp.json': servers({ a: { command: 'a' } }) },
    { cwd: 'ws/pkg' },
  );
  expect(states).toEqual({
    'ws/AGENTS.md': 'ignored',
    'ws/pkg/AGENTS.md': 'loaded',
    'ws/.cursor/mcp.json#a': 'ignored',
  });
  expect(entry('ws/AGENTS.md').reason).toBe('Cursor would read this if it opened ws/, and it opens pkg/.');
});

test('a rule has one of four modes', async () => {
  const { entry, findings } = await load({
    'ws/.cursor/rules/always.mdc': markdown('globs: *.none\nalwaysApply: true'),
    'ws/.cursor/rules/web/files.mdc': markdown('description: Web.\nglobs: **/*.{ts,tsx}, docs/**\nalwaysApply: false'),
    'ws/.cursor/rules/chosen.mdc': markdown('description: Services.\nglobs:\nalwaysApply: false'),
    'ws/.cursor/rules/manual.mdc': 'No front matter.',
  });
  const rule = (name) => entry(`ws/.cursor/rules/${name}.mdc`);
  expect([rule('always').state, rule('always').globs]).toEqual(['loaded', undefined]);
  expect(rule('web/files')).toMatchObject({ id: 'web/files', state: 'on-demand', globs: ['**/*.{ts,tsx}', 'docs/**'] });
  expect(rule('chosen')).toMatchObject({ state: 'on-demand', reason: expect.stringContaining('the description') });
  expect(rule('manual')).toMatchObject({ state: 'on-demand', reason: expect.stringContaining('mention it with @') });
  expect(findings).toEqual([]);
});

test("the home's rules apply everywhere, and a lower folder's only there", async () => {
  const always = markdown('alwaysApply: true');
  const { states, entry } = await load({
    'home/.cursor/rules/a.mdc': always,
    'ws/.cursor/rules/a.mdc': always,
    'ws/pkg/.cursor/rules/a.mdc': always,
    'ws/pkg/.cursor/rules/b.mdc': markdown('globs: *.ts'),
    'ws/.claude/rules/c.md': 'Text.',
  });
  expect(states).toEqual({
    'home/.cursor/rules/a.mdc': 'loaded',
    'ws/.cursor/rules/a.mdc': 'loaded',
    'ws/pkg/.cursor/rules/a.mdc': 'on-demand',
    'ws/pkg/.cursor/rules/b.mdc': 'on-demand',
    'ws/.claude/rules/c.md': 'ignored',
  });
  expect(entry('ws/pkg/.cursor/rules/b.mdc').globsFrom).toMatch(/pkg$/);
});

test('a .md among the rules is ignored, and is a finding unless it is meant so', async () => {
  const { states, findings, entry } = await load({
    'ws/.cursor/rules/lost.md': markdown('alwaysApply: true'),
    'ws/.cursor/rules/README.md': 'About the rules.',
    'ws/.cursor/rules/twin.md': 'The source.',
    'ws/.cursor/rules/twin.mdc': markdown('alwaysApply: true', 'Read details.md.'),
    'ws/.cursor/rules/details.md': 'Details.',
  });
  expect(Object.values(states).sort()).toEqual(['ignored', 'ignored', 'ignored', 'loaded']);
  expect(findings).toMatchObject([{ code: 'ignored_file', fix: { type: 'rename', name: 'lost.mdc' } }]);
  expect(entry('ws/.cursor/rules/twin.md').fix).toBeUndefined();
});

test("no rename is offered in a folder that is really another tool's", async () => {
  const { findings } = await load({
    'ws/.claude/rules/a.md': 'Text.',
    'ws/.cursor/rules': { link: '../.claude/rules' },
  });
  expect(findings.map(({ code, fix }) => [code, fix])).toEqual([['ignored_file', undefined]]);
});

test("patterns under another tool's key are a finding only where the rule is lost by it", async () => {
  const { findings } = await load({
    'ws/.cursor/rules/lost.mdc': markdown('description: A.\npaths: src/**'),
    'ws/.cursor/rules/both.mdc': markdown('paths: src/**\nglobs: src/**'),
    'ws/.cursor/rules/always.mdc': markdown('applyTo: "**"\nalwaysApply: true'),
  });
  expect(findings).toMatchObject([
    { code: 'ignored_key', line: 3, fix: { type: 'renameKey', from: 'paths', to: 'globs' } },
  ]);
});

test('skills come from four folders in both scopes, at any depth', async () => {
  const places = ['ws', 'home'].flatMap((at) =>
    ['.cursor', '.agents', '.claude', '.codex'].map((name) => `${at}/${name}`),
  );
  const names = places.map((place, index) => `${place}/skills/group/s${index}/SKILL.md`);
  const { states } = await load(Object.fromEntries(names.map((name) => [name, skill('A job.')])));
  expect(states).toEqual(Object.fromEntries(names.map((name) => [name, 'loaded'])));
});

test("a skill's front matter and place decide when it is listed", async () => {
  const { states, entry, findings } = await load({
    'ws/.cursor/skills/other/SKILL.md': markdown('name: Not_The_Folder\ndescription: A job.'),
    'ws/.cursor/skills/bare/SKILL.md': 'Steps.',
    'ws/.cursor/skills/typed/SKILL.md': markdown('description: A job.\ndisable-model-invocation: true'),
    'ws/.cursor/skills/scoped/SKILL.md': markdown('description: A job.\npaths: "**/*.py, scripts/**"'),
    'ws/.cursor/skills/legacy/SKILL.md': markdown('description: A job.\nglobs: *.py'),
    'ws/.cursor/skills/lower/skill.md': skill('A job.'),
    'ws/.cursor/skills/.hidden/SKILL.md': skill('A job.'),
    'ws/web/.agents/skills/nested/SKILL.md': skill('A job.'),
    'ws/web/.claude/skills/unread/SKILL.md': skill('A job.'),
  });
  expect(Object.fromEntries(Object.entries(states).map(([name, state]) => [name.split('/').at(-2), state]))).toEqual({
    ...{ other: 'rejected', bare: 'loaded', typed: 'on-demand', scoped: 'on-demand', legacy: 'on-demand' },
    ...{ lower: 'ignored', '.hidden': 'ignored', nested: 'on-demand', unread: 'ignored' },
  });
  expect(entry('ws/.cursor/skills/other/SKILL.md').id).toBe('other');
  expect(entry('ws/.cursor/skills/lower/skill.md').reason).toContain('in capitals');
  expect(findings).toMatchObject([{ code: 'skill_undescribed', message: expect.stringContaining('"bare"') }]);
});

test('no winner is claimed among skills or commands of one name', async () => {
  const { entries } = await load({
    'ws/.cursor/skills/a/SKILL.md': skill('One.'),
    'home/.claude/skills/a/SKILL.md': skill('Two.'),
    'ws/.cursor/commands/b.md': 'One.',
    'home/.cursor/commands/b.md': 'Two.',
  });
  expect(entries.map(({ state }) => state)).toEqual(['loaded', 'loaded', 'on-demand', 'on-demand']);
  for (const { reason } of entries) expect(reason).toContain('does not say which wins');
});

test("a project's sub-agent beats the user's, and Cursor's folder beats Claude Code's", async () => {
  const { states, entry } = await load({
    'ws/.cursor/agents/file.md': markdown('name: a'),
    'ws/.claude/agents/a.md': 'Prompt.',
    'ws/.claude/agents/b.md': 'Prompt.',
    'home/.cursor/agents/b.md': 'Prompt.',
    'ws/.codex/agents/c.toml': 'name = "c"',
  });
  expect(states).toEqual({
    'ws/.cursor/agents/file.md': 'loaded',
    'ws/.claude/agents/a.md': 'shadowed',
    'ws/.claude/agents/b.md': 'loaded',
    'home/.cursor/agents/b.md': 'shadowed',
    'ws/.codex/agents/c.toml': 'ignored',
  });
  expect(entry('ws/.claude/agents/a.md').reason).toContain('.cursor/agents/file.md');
});

test("a project's server beats the user's, and no reason holds a value", async () => {
  const { states, entries, entry } = await load({
    'ws/.cursor/mcp.json': servers({ a: { command: 'SECRET' }, empty: { env: { KEY: 'SECRET' } } }),
    'home/.cursor/mcp.json': servers({ a: { url: 'SECRET' }, b: { url: 'SECRET' } }),
    'ws/.mcp.json': servers({ c: { command: 'c' } }),
  });
  expect(states).toEqual({
    'ws/.cursor/mcp.json#a': 'loaded',
    'ws/.cursor/mcp.json#empty': 'rejected',
    'home/.cursor/mcp.json#a': 'shadowed',
    'home/.cursor/mcp.json#b': 'loaded',
    'ws/.mcp.json#c': 'ignored',
  });
  expect(entry('ws/.cursor/mcp.json#a')).toMatchObject({ line: 3, definition: { command: 'SECRET' } });
  expect(entries.map(({ reason }) => reason).join()).not.toContain('SECRET');
});

test("a broken file costs only itself, and servers under VS Code's key are a finding", async () => {
  const { states, entry, findings } = await load({
    'home/.cursor/mcp.json': '{\n"mcpServers": {\n',
    'ws/.cursor/mcp.json': { json: { servers: { a: { command: 'a' } } } },
    'ws/.cursor/hooks.json': HOOKS,
    'ws/.claude/settings.local.json': HOOKS,
    'ws/.claude/settings.json': { json: { model: 'm' } },
    'ws/.cursor/permissions.json': '{}',
  });
  expect(states).toEqual({
    'home/.cursor/mcp.json': 'rejected',
    'ws/.cursor/mcp.json#a': 'ignored',
    'ws/.cursor/hooks.json': 'loaded',
    'ws/.claude/settings.local.json': 'loaded',
    'ws/.claude/settings.json': 'ignored',
    'ws/.cursor/permissions.json': 'loaded',
  });
  expect(entry('home/.cursor/mcp.json').line).toBe(3);
  expect(findings).toMatchObject([{ code: 'ignored_key', fix: { from: 'servers', to: 'mcpServers' } }]);
});

test("a local plugin brings its parts, and a manifest's key replaces the usual folder", async () => {
  const at = 'home/.cursor/plugins/local';
  const { entries } = await load({
    [`${at}/one/.cursor-plugin/plugin.json`]: { json: { name: 'tidy', commands: ['./own', '../../../../..'] } },
    [`${at}/one/rules/r.md`]: markdown('alwaysApply: true'),
    [`${at}/one/skills/s/SKILL.md`]: skill('A job.'),
    [`${at}/one/commands/unused.md`]: 'Text.',
    [`${at}/one/own/c.txt`]: 'Text.',
    [`${at}/one/mcp.json`]: servers({ m: { command: 'm' } }),
    [`${at}/standard/plugin.json`]: { json: { name: 'standard', mcpServers: { inline: { url: 'u' } } } },
    [`${at}/standard/rules/unused.mdc`]: 'Text.',
    [`${at}/unnamed/plugin.json`]: '{}',
    [`${at}/linked`]: { link: '/elsewhere' },
    'elsewhere/plugin.json': { json: { name: 'linked' } },
  });
  expect(entries.map(({ kind, id, state, plugin }) => [kind, id, state, plugin])).toEqual([
    ['plugin', 'linked', 'ignored', undefined],
    ['plugin', 'tidy', 'loaded', undefined],
    ['skill', 's', 'loaded', 'tidy'],
    ['mcp-server', 'm', 'loaded', 'tidy'],
    ['rule', 'r', 'loaded', 'tidy'],
    ['command', 'c', 'on-demand', 'tidy'],
    ['plugin', 'standard', 'loaded', undefined],
    ['mcp-server', 'inline', 'loaded', 'standard'],
    ['plugin', 'unnamed', 'rejected', undefined],
  ]);
});

test('a link out of the repository is named and not opened', async () => {
  const { entry } = await load({
    'outside.mdc': markdown('description: PRIVATE'),
    'ws/.cursor/rules/a.mdc': { link: '/outside.mdc' },
  });
  expect(entry('ws/.cursor/rules/a.mdc').isUnopened).toBe(true);
  expect(JSON.stringify(entry('ws/.cursor/rules/a.mdc'))).not.toContain('PRIVATE');
});

test('the home, when it is the open folder, is read once', async () => {
  const files = { 'home/.cursor/mcp.json': servers({ a: { command: 'a' } }), 'home/.cursor/agents/a.md': 'Prompt.' };
  expect((await load(files, { cwd: 'home' })).entries.map(({ state }) => state)).toEqual(['loaded', 'loaded']);
});
