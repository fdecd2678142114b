import { expect, test } from 'vitest';
import { errorWithCode } from '../support/errors.ts';
import { GLOBAL, LOCAL } from '../support/samples.ts';
import { approveAll } from '../support/trust.ts';
import { editorOn } from './support.ts';

const guard = (command = 'date') => ({ PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command }] }] });
const hooks = (root, json) => ({ [`${root}/hooks.json`]: { json } });
const HOOK = { id: 'guard', event: 'PreToolUse', matcher: 'Bash', command: 'date' };
const TOKEN = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
const creation = (kind, values) => ({ type: 'create', kind, layer: 'workspace', values });

test('the forms write the recommended shapes', async () => {
  const { make, world } = editorOn(hooks(LOCAL, { hooks: guard('true') }));
  const { effects } = await make(creation('hook', HOOK));
  await make(creation('rule', { id: 'api', globs: '**/*.ts, docs/{a,b}/**', body: 'Use zod.' }));
  await make(creation('command', { id: 'git:push', description: 'Push', argumentHint: '[a] [b]', body: 'Push $1' }));
  expect(effects).toContain('The hook "guard" is used only with your approval of this version.');
  expect(JSON.parse(world.read(`${LOCAL}/hooks.json`))).toEqual({ hooks: guard('true'), guard: guard() });
  expect(world.read(`${LOCAL}/rules/api.md`)).toBe(
    "---\ntrigger: glob\nglobs: '**/*.ts,docs/{a,b}/**'\n---\n\nUse zod.\n",
  );
  expect(world.read(`${LOCAL}/commands/git/push.md`)).toContain("argument-hint: '[a] [b]'");
});

test.each([
  ['hook', { ...HOOK, matcher: '*.ts' }, /regular expression/],
  ['hook', { ...HOOK, timeout: '30000' }, /in seconds/],
  ['hook', { ...HOOK, timeout: '1.5' }, /whole number/],
  ['hook', { ...HOOK, id: 'version' }, /another ID/],
  ['hook', { ...HOOK, command: `check --token ${TOKEN}` }, /secret/],
  ['rule', { id: 'api', globs: '/src/**', body: 'x' }, /absolute/],
  ['rule', { id: 'readme', body: 'x' }, /would not be read/],
  ['command', { id: 'git:..', description: 'x', body: 'x' }, /An ID takes/],
])('a %s with %j is refused', async (kind, values, why) => {
  await expect(editorOn().plan(creation(kind, values))).rejects.toThrow(errorWithCode('invalid_value', why));
});

test.each(['[{ "run": "x" }]', 'lint: x', '"text"'])('a hooks.json that holds %s is left as it is', async (text) => {
  const { plan } = editorOn({ [`${LOCAL}/hooks.json`]: text });
  await expect(plan(creation('hook', HOOK))).rejects.toThrow(/left as it is/);
});

test.each([
  ['rule api', 'rules/api.mdc', '---\nglobs: **/*.ts,docs/**\nalwaysApply: false\n---\nx\n'],
  ['rule api', 'rules/api.md', '---\npaths:\n  - **/*.ts\n---\nx\n'],
  ['rule api', 'rules/api.mdc', 'x\n'],
  ['command go', 'workflows/go.md', '---\nargument-hint: [a] [b]\n---\nx\n'],
  ['hook hooks', 'hooks.json', JSON.stringify({ hooks: guard() })],
])('the %s in %s is disabled and enabled, and means what it did', async (name, file, text) => {
  const { make, keyOf, entries, resolution } = editorOn({ [`${LOCAL}/${file}`]: text });
  const { fields } = (await resolution()).entries[0];
  const keys = [await keyOf(`workspace ${name}`)];
  await make({ type: 'setEnabled', keys, enabled: false });
  expect(await entries()).toEqual([`disabled workspace ${name}`]);
  await make({ type: 'setEnabled', keys, enabled: true });
  expect(await resolution()).toMatchObject({ entries: [{ status: 'effective', fields }], diagnostics: [] });
  await make({ type: 'delete', keys });
  expect(await entries()).toEqual([]);
});

test.each([
  ['rule backend-api', 'rules/backend/api.mdc', 'rules/backend/api.mdc', 'rules/backend-api.md'],
  ['command git:push', 'workflows/git/push.md', 'commands/git/push.md', 'commands/git/push.md'],
])('the %s keeps its ID in the other layer', async (name, file, copy, offSwitch) => {
  const { make, undo, keyOf, entries, world } = editorOn({ [`${GLOBAL}/${file}`]: 'Mine.', [`${LOCAL}/.keep`]: '' });
  const key = await keyOf(`global ${name}`);
  const { journalId } = await make({ type: 'switchOff', key });
  expect(world.read(`${LOCAL}/${offSwitch}`)).toContain('enabled: false');
  expect(await entries()).toEqual([`shadowed global ${name}`, `disabled workspace ${name}`]);
  await undo(journalId);
  await make({ type: 'override', key });
  expect(world.read(`${LOCAL}/${copy}`)).toBe('Mine.');
  await make({ type: 'delete', keys: [key] });
  await make({ type: 'moveToGlobal', key: await keyOf(`workspace ${name}`) });
  expect(await entries()).toEqual([`effective global ${name}`]);
});

test.each([
  ['switchOff', 'guard', /no workspace can switch it off/],
  ['override', 'hooks', /would run beside it/],
  ['override', 'secret', /looks like a secret/],
])('%s of the global hook %s is refused', async (type, id, why) => {
  const { plan, keyOf } = editorOn(
    hooks(GLOBAL, { guard: guard(), hooks: guard(), secret: guard(`x --token ${TOKEN}`) }),
  );
  await expect(plan({ type, key: await keyOf(`global hook ${id}`) })).rejects.toThrow(errorWithCode('refused', why));
});

test("a global hook runs until the workspace's copy is approved", async () => {
  const { make, keyOf, workspace } = editorOn(hooks(GLOBAL, { guard: guard() }));
  const running = async () =>
    (await workspace.refresh()).entries
      .filter(({ status }) => status === 'effective')
      .map(({ source }) => source.layer);
  await make({ type: 'override', key: await keyOf('global hook guard') }, true);
  expect(await running()).toEqual(['global']);
  await approveAll(workspace);
  expect(await running()).toEqual(['workspace']);
});

test('a hook moves to the global layer only once approved', async () => {
  const { make, keyOf, workspace, entries } = editorOn(hooks(LOCAL, { guard: guard() }));
  const edit = { type: 'moveToGlobal', key: await keyOf('workspace hook guard') };
  await expect(make(edit, true)).rejects.toThrow(errorWithCode('needs_approval'));
  await approveAll(workspace);
  await make(edit, true);
  expect(await entries()).toEqual(['effective global hook guard']);
});

test.each(['./check.sh', 'sh check.sh', '"$CLAUDE_PROJECT_DIR"/check.sh', './missing.sh', 'npm test'])(
  'a hook that runs %s stays in its workspace',
  async (command) => {
    const files = { 'ws/check.sh': 'true', 'ws/package.json': { json: { scripts: { test: 'true' } } } };
    const { plan, keyOf, workspace } = editorOn({ ...hooks(LOCAL, { guard: guard(command) }), ...files });
    await approveAll(workspace);
    const edit = { type: 'moveToGlobal', key: await keyOf('workspace hook guard') };
    await expect(plan(edit)).rejects.toThrow(errorWithCode('refused', /another repository/));
  },
);

test("a workflow's shell line does not stand in for the command that waits for approval", async () => {
  const { workspace } = editorOn({ [`${LOCAL}/commands/a.md`]: '!`date`', [`${LOCAL}/workflows/a.md`]: '!`whoami`' });
  expect(
    JSON.stringify((await workspace.refresh()).entries.filter(({ status }) => status === 'effective')),
  ).not.toContain('whoami');
});

test('the quick fixes correct an event, a timeout, a trigger and a key', async () => {
  const { make, resolution } = editorOn({
    ...hooks(LOCAL, { guard: { preToolUse: [{ command: 'date', timeout: 30000 }] } }),
    [`${LOCAL}/rules/a.md`]: '---\ntrigger: always\n---\nA',
    [`${LOCAL}/rules/b.md`]: '---\nglob: src/**\n---\nB',
  });
  await make({ type: 'fix', diagnostics: (await resolution()).diagnostics });
  const { entries, diagnostics } = await resolution();
  expect(diagnostics).toEqual([]);
  expect(entries.map(({ fields }) => fields)).toMatchObject([
    { handlers: [{ event: 'PreToolUse', timeout: 30 }] },
    { trigger: 'always_on' },
    { globs: ['src/**'] },
  ]);
});
