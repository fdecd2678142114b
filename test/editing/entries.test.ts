import fs from 'node:fs';
import { expect, test } from 'vitest';
import { KIND_IDS } from '../../shared/kinds.ts';
import { errorWithCode } from '../support/errors.ts';
import { config } from '../support/resolution.ts';
import { everyKind, GLOBAL, LOCAL, preset, server, skillIn, task } from '../support/samples.ts';
import { approveAll } from '../support/trust.ts';
import { editorOn } from './support.ts';

const FORM = { id: 'new', description: 'Use when: #1 is "due".', body: '--- Text.', schedule: '*/5 * * * *' };
const VALUES = { ...FORM, command: 'docs', args: '-y\n\na b', provider: 'ollama', model: 'inherit', tags: 'a, b' };
const creation = (kind, values = {}, layer = 'workspace') => ({
  type: 'create',
  kind,
  layer,
  values: { ...VALUES, ...values },
});
const EVERY = ['system-prompt system-prompt', 'instructions instructions', 'skill lint', 'mcp-server docs'].concat([
  'model-preset quick',
  'agent scout',
  'task tidy',
  'memory deploys',
]);

test('every kind is created in effect, with no problem and no approval, and undone', async () => {
  const { make, undo, resolution, snapshot, workspace } = editorOn();
  const before = snapshot();
  const made = [];
  // Repository instructions that only repeat agents.md are left out.
  const others = {
    'repo-instructions': { body: 'Other text.' },
    command: { id: 'git:new' },
    hook: { event: 'Stop' },
    rule: { body: 'A rule.' },
  };
  const valuesOf = (kind) => others[kind] ?? {};
  for (const kind of KIND_IDS) made.unshift(await make(creation(kind, valuesOf(kind)), true));
  const { entries, diagnostics } = await resolution();
  expect(entries.map(({ kind, status }) => [kind, status])).toEqual(
    KIND_IDS.toSorted().map((kind) => [kind, 'effective']),
  );
  expect(diagnostics).toEqual([]);
  expect(Object.assign({}, ...entries.map(({ fields }) => fields))).toMatchObject({
    body: FORM.body,
    description: FORM.description,
    schedule: FORM.schedule,
    args: ['-y', 'a b'],
    topics: ['a', 'b'],
  });
  expect((await workspace.refresh()).approvals.map(({ state }) => state)).toEqual(Array(4).fill('pending'));
  for (const { journalId } of made) await undo(journalId);
  expect(snapshot()).toEqual(before);
});

test.each([
  ['skill', { id: '../out' }, 'invalid_value', /An ID takes/],
  ['skill', { description: ' ' }, 'invalid_value', /Description is needed/],
  ['skill', { id: 'lint' }, 'exists', /skill "lint"/],
  ['task', { schedule: '0 0 31 2 *' }, 'invalid_value', /never does/],
  ['mcp-server', { url: 'https://example.com' }, 'invalid_value', /not both/],
  ['mcp-server', { env: 'sk-no-name' }, 'invalid_value', /^Line 1 of Environment needs a name/],
  ['model-preset', { keyVariable: 'sk-literal' }, 'invalid_value', /not the key itself/],
])('a %s with %j is refused', async (kind, values, code, detail) => {
  await expect(editorOn(skillIn(`${LOCAL}/skills/lint`)).plan(creation(kind, values))).rejects.toThrow(
    errorWithCode(code, detail),
  );
});

test('no .agents folder is made without a yes, or while it is off', async () => {
  const { world, plan, apply, make, undo } = editorOn();
  const view = await plan(creation('memory'));
  expect(view.createsFolder).toBe(world.path(LOCAL));
  await expect(apply(view)).rejects.toThrow(errorWithCode('needs_create'));
  const undoId = await undo((await make(creation('memory'), true)).journalId);

  for (const off of [{ 'app/config.toml': '' }, config('workspace_enabled = false')]) {
    world.write(off);
    await expect(plan(creation('memory'))).rejects.toThrow(errorWithCode('refused', /switched off/));
    await expect(undo(undoId)).rejects.toThrow(errorWithCode('refused', /switched off/));
  }
  expect(world.exists(LOCAL)).toBe(false);
});

test.each([
  [
    '{ "mcpServers": { "a": { "command": "x" } }',
    'parse_error',
    /mcp\.json is left as it is\. Line 1: .* closing \} is missing/,
  ],
  [{ link: '../package.json' }, 'path_escape', /leads out of/],
  [{ link: '/home/.agents/mcp.json' }, 'path_escape', /leads out of/],
  [{ link: '/home/.bashrc' }, 'path_escape', /outside what this action may touch/],
  [{ link: '../.git/config' }, 'path_escape', /Git's own data/],
])('a server is not added to %j', async (content, code, detail) => {
  const { plan } = editorOn({ [`${LOCAL}/mcp.json`]: content, 'ws/package.json': '{}' });
  await expect(plan(creation('mcp-server'))).rejects.toThrow(errorWithCode(code, detail));
});

test.each([
  ['MCP.json', '{\r\n\t// Mine.\r\n\t"servers": {}\r\n}', 'mcp-server'],
  ['mcp.json', '{ "mcpConfig": { "mcpServers": {} } }', 'mcp-server'],
  ['models.json', '{ "models": [{ "name": "old", "provider": "ollama", "model": "m" }] }', 'model-preset'],
  ['models.json', '{ "old": { "provider": "ollama", "model": "m" } }', 'model-preset'],
])('%s keeps its layout when an entry is added or switched off: %s', async (name, text, kind) => {
  const { world, make, keyOf, entries } = editorOn({ ...everyKind(GLOBAL), [`${LOCAL}/${name}`]: text });
  const before = await entries();
  const id = kind === 'mcp-server' ? 'docs' : 'quick';
  await make(creation(kind));
  await make({ type: 'switchOff', key: await keyOf(`global ${kind} ${id}`) });
  expect((await entries()).filter((each) => !before.includes(each))).toEqual([
    ...(id === 'quick' ? [`effective workspace ${kind} new`] : []),
    `shadowed global ${kind} ${id}`,
    `disabled workspace ${kind} ${id}`,
    ...(id === 'docs' ? [`effective workspace ${kind} new`] : []),
  ]);
  await make({ type: 'delete', keys: [await keyOf(`workspace ${kind} new`), await keyOf(`workspace ${kind} ${id}`)] });
  expect(world.read(`${LOCAL}/${name}`).replace(/\s/g, '')).toBe(text.replace(/\s/g, ''));
});

test('several entries are disabled, enabled and deleted at once', async () => {
  const { make, undo, resolution, entries, snapshot, world } = editorOn(everyKind(LOCAL));
  const [before, listed] = [snapshot(), await entries()];
  const texts = () => ['agents.md', 'skills/lint/SKILL.md'].map((name) => world.read(`${LOCAL}/${name}`));
  const written = texts();
  const keys = (await resolution()).entries.map(({ key }) => key);

  const { journalId, files } = await make({ type: 'delete', keys });
  expect([files.length, await entries()]).toEqual([9, []]);
  await undo(journalId);
  expect(snapshot()).toEqual(before);

  await make({ type: 'setEnabled', keys, enabled: false });
  expect(await entries()).toEqual(listed.map((each) => each.replace('effective', 'disabled')));
  await make({ type: 'setEnabled', keys, enabled: true });
  expect([await entries(), texts()]).toEqual([listed, written]);
});

test('front matter that does not parse is not switched', async () => {
  const { plan, keyOf } = editorOn({ [`${LOCAL}/agents.md`]: '---\nkind: [a\n---\nRules.' });
  const keys = [await keyOf('workspace instructions instructions')];
  await expect(plan({ type: 'setEnabled', keys, enabled: false })).rejects.toThrow(errorWithCode('parse_error'));
});

test('switching off and on again brings the global entry back', async () => {
  const { make, plan, keyOf, entries } = editorOn({ ...everyKind(GLOBAL), [LOCAL]: { folder: true } });
  const before = await entries();
  for (const name of EVERY.filter((each) => !/task|memory/.test(each))) {
    const { effects } = await make({ type: 'switchOff', key: await keyOf(`global ${name}`) });
    expect(effects[0]).toMatch(/no longer in effect: it is disabled/);
    await make({ type: 'setEnabled', keys: [await keyOf(`workspace ${name}`)], enabled: true });
  }
  expect(await entries()).toEqual(before);
  await expect(plan({ type: 'switchOff', key: await keyOf('global task tidy') })).rejects.toThrow(
    errorWithCode('refused', /Pause or disable/),
  );
});

test('an override copies the whole entry, but no secret', async () => {
  const mcp =
    '{"mcpServers": {\n  "docs": {\n    // Why.\n    "command": "d", "env": { "API_KEY": "sk-0123", "V": 1.10 }\n  }\n}}';
  const script = `${GLOBAL}/skills/lint/bin/run`;
  const { world, make, keyOf } = editorOn({ ...everyKind(GLOBAL), [`${GLOBAL}/mcp.json`]: mcp, [script]: 'true' });
  fs.chmodSync(world.path(script), 0o755);
  for (const name of EVERY.filter((each) => !each.startsWith('memory'))) {
    const { effects, variables } = await make({ type: 'override', key: await keyOf(`global ${name}`) }, true);
    expect(effects[0]).toMatch(/now comes from the workspace layer/);
    expect(variables).toEqual(name === 'mcp-server docs' ? ['API_KEY'] : []);
  }
  expect(world.read(`${LOCAL}/mcp.json`)).toContain(
    '      // Why.\n      "command": "d", "env": { "API_KEY": "${API_KEY}", "V": 1.10 }',
  );
  expect(fs.statSync(world.path(LOCAL, 'skills/lint/bin/run')).mode & 0o777).toBe(0o755);
  expect(world.exists(`${LOCAL}/agents/scout/config.json`)).toBe(true);
});

test('a cloned skill is overridden without its Git data, and is never deleted', async () => {
  const clone = `${GLOBAL}/skills/a`;
  const { world, make, plan, keyOf } = editorOn({ ...skillIn(clone), [`${clone}/.git/HEAD`]: 'ref: main' });
  const key = await keyOf('global skill a');
  expect((await make({ type: 'override', key }, true)).notes).toEqual([expect.stringMatching(/\.git .* not copied/)]);
  expect(fs.readdirSync(world.path(LOCAL, 'skills/a'))).toEqual(['SKILL.md']);
  await expect(plan({ type: 'delete', keys: [key] })).rejects.toThrow(errorWithCode('path_escape', /Git's own data/));
});

test('a move to the global layer does not get round an approval', async () => {
  const { plan, apply, make, keyOf, entries, workspace } = editorOn(everyKind(LOCAL));
  const moveOf = async (name) => ({ type: 'moveToGlobal', key: await keyOf(`workspace ${name}`) });
  const before = await entries();
  for (const name of ['mcp-server docs', 'model-preset quick', 'task tidy']) {
    const view = await plan(await moveOf(name));
    expect(view.needsApproval.map(({ kind, id }) => `${kind} ${id}`)).toEqual([name]);
    await expect(apply(view, true)).rejects.toThrow(errorWithCode('needs_approval'));
  }
  await approveAll(workspace);
  for (const name of EVERY.toReversed()) expect((await make(await moveOf(name), true)).needsApproval).toEqual([]);
  expect(await entries()).toEqual(before.map((each) => each.replace('workspace', 'global')));
});

test.each([
  ['mcp-server docs', server({ command: 'x', enabled: false }), 'needs_approval', /must be in effect/],
  [
    'model-preset quick',
    preset({ provider: 'openai', baseUrl: 'http://localhost' }),
    'needs_approval',
    /must be in effect/,
  ],
  ['task tidy', task('intervalMinutes: 5\nenabled: false'), 'needs_approval', /must be in effect/],
  [
    'skill a',
    { ...skillIn(`${LOCAL}/skills/a`), [`${LOCAL}/skills/a/up`]: { link: '../../..' } },
    'refused',
    /link out of/,
  ],
  [
    'skill a',
    {
      ...skillIn(`${LOCAL}/skills/a`),
      [`${LOCAL}/skills/a/self`]: { link: '.' },
      [`${LOCAL}/skills/a/up`]: { link: 'self/../b' },
    },
    'refused',
    /up is a link out of/,
  ],
  ['skill a', { ...skillIn(`${LOCAL}/skills/a`), ...skillIn(`${GLOBAL}/skills/a`) }, 'exists', /layer already has/],
])('the %s is not moved: %#', async (name, files, code, detail) => {
  const { plan, keyOf } = editorOn(files);
  await expect(plan({ type: 'moveToGlobal', key: await keyOf(`workspace ${name}`) })).rejects.toThrow(
    errorWithCode(code, detail),
  );
});

test("deleting takes the links to an entry, and never a link's target", async () => {
  const { world, make, keyOf, resolution } = editorOn({
    ...skillIn(`${LOCAL}/skills/own`),
    'ws/.claude/skills/own': { link: '../../.agents/skills/own' },
    ...config('trusted_roots = ["../kit"]'),
    ...skillIn('kit/shared'),
    [`${LOCAL}/skills/shared`]: { link: '/kit/shared' },
  });
  await make({ type: 'delete', keys: [await keyOf('workspace skill own'), await keyOf('workspace skill shared')] });
  expect(await resolution()).toMatchObject({ entries: [], diagnostics: [] });
  expect(world.exists('kit/shared/SKILL.md')).toBe(true);
});
