import { expect, test, vi } from 'vitest';
import { agent, quorum } from '../../electron/library/index.ts';
import { systemOf, toolsOf } from '../support/agent.ts';
import { errorWithCode } from '../support/errors.ts';
import { config, manifestOf } from '../support/resolution.ts';
import { everyKind, GLOBAL, LOCAL, preset, server, skillIn, task } from '../support/samples.ts';
import { skill } from '../support/world.ts';
import { setUp } from './support.ts';

const store = (manifest) => JSON.parse(JSON.stringify(manifest));
const entryOf = ({ entries }, wanted) => entries.find(({ kind }) => kind === wanted);
const marking = (name) => ({ command: 'sh', args: ['-c', `echo "$WORD" > ${name}`] });

async function previewed(files, change = (builder) => builder) {
  const made = await setUp(files);
  const builder = change(made.builder.protocol({ enabled: true }));
  made.model.answer('Done.');
  return { ...made, builder, bare: agent().environment(made.world.env), copy: store(await builder.preview()) };
}

test.each([structuredClone, store])(
  'a copy stands for the same manifest, whatever the workspace becomes: %#',
  async (copyOf) => {
    const { world, builder } = await previewed({ ...everyKind(LOCAL), ...everyKind(GLOBAL), 'ws/AGENTS.md': 'Ours.' });
    const manifest = await builder.preview();
    const again = () => builder.manifest(copyOf(manifest)).preview();
    expect(await again()).toEqual(manifest);
    world.write({ [`${LOCAL}/agents.md`]: 'Newer.', [`${LOCAL}/memories/new.md`]: 'New.' });
    expect(await again()).toEqual(manifest);
    world.remove(LOCAL);
    expect(await again()).toEqual(manifest);
  },
);

test('a copy keeps its model, prompt, limits and references, with no folder left', async () => {
  const { model, world, build } = await setUp({
    [`${LOCAL}/agents.md`]: 'Stored.',
    ...server({ ...marking('started'), env: { WORD: '${WORD}' } }),
  });
  const options = { provider: 'ollama', model: 'm', baseUrl: '${URL}', apiKey: '${KEY}', system: 'Own.' };
  const env = { ...world.env, URL: model.url, KEY: 'first-key-0123', WORD: 'earlier' };
  const first = agent({ ...options, tools: ['Read', 'docs.*'] })
    .workspace(world.ws)
    .environment(env);
  const json = JSON.stringify(await first.protocol({ enabled: true }).preview());
  expect(json).not.toMatch(/first-key|earlier/);
  world.remove(LOCAL);
  model.answer('Done.');

  const dotdeck = await build(
    agent()
      .environment({ ...env, WORD: 'later' })
      .manifest(JSON.parse(json)),
  );
  await dotdeck.run('Go.');
  const { body } = model.requests()[0];
  expect([systemOf(body).startsWith('Own.\n\nStored.'), toolsOf(body)]).toEqual([true, ['read_file']]);
  expect(world.exists('ws/started')).toBe(false);
  await dotdeck.approve((await dotdeck.approvals())[0]);
  await dotdeck.run('Go.');
  expect(world.read('ws/started')).toBe('later\n');
});

test('a masked value comes from its file, and never runs as a mask', async () => {
  const { world, builder, build, copy } = await previewed(server({ ...marking('started'), env: { WORD: 'literal' } }));
  expect(JSON.stringify(copy)).not.toContain('literal"');
  await (await build(builder.manifest(copy).onApproval(() => true))).run('Go.');
  expect(world.read('ws/started')).toBe('literal\n');
  world.remove(LOCAL);
  await expect(build(builder.manifest(copy))).rejects.toThrow(errorWithCode('config', /"docs" has a masked value/));
});

test('a stored skill is read from its file, unless that has become a link out', async () => {
  const folder = `${LOCAL}/skills/lint`;
  const { model, world, builder, build, copy } = await previewed({ ...skillIn(folder), ...skillIn('out') });
  const invoke = async () => (await build(builder.manifest(copy))).run('/lint');
  world.write({ [`${folder}/SKILL.md`]: skill('Reworded.', 'Newer steps.') });
  await invoke();
  expect(model.requests()[0].body.messages.at(-1).content).toContain('Newer steps.');
  world.remove(`${folder}/SKILL.md`);
  world.write({ [`${folder}/SKILL.md`]: { link: '/out/SKILL.md' } });
  await expect(invoke()).rejects.toThrow(errorWithCode('io_error', 'cannot be loaded'));
});

test('an approval holds for a copy, and not for an edit of it', async () => {
  const { builder, build, copy } = await previewed({ ...server(marking('a')), ...task('intervalMinutes: 5') });
  await build(builder.onApproval(() => true));
  const states = async () => (await (await build(builder.manifest(copy))).approvals()).map(({ state }) => state);
  expect(await states()).toEqual(['approved', 'approved']);
  entryOf(copy, 'mcp-server').fields.args[1] = 'touch b';
  entryOf(copy, 'task').fields.prompt = 'Delete it all.';
  expect(await states()).toEqual(['changed', 'changed']);
});

test.each(['mcp-server', 'model-preset', 'task', 'instructions', 'agent', 'skill'])(
  "a workspace's %s cannot be passed off as the user's own",
  async (kind) => {
    const { world, builder, copy } = await previewed(everyKind(LOCAL));
    for (const layer of ['global', 'explicit']) {
      const forged = store(copy);
      entryOf(forged, kind).source.layer = layer;
      forged.roots.find((root) => root.layer === 'global').path = world.path(LOCAL);
      forged.settings.dotagents.global_root = world.path(LOCAL);
      await expect(builder.manifest(forged).preview()).rejects.toThrow(
        errorWithCode('config', /is not (in your own|on this builder)/),
      );
    }
  },
);

test.each([
  [(copy) => copy.entries.push({ ...entryOf(copy, 'mcp-server'), key: 'second' }), /"docs" is there twice/],
  [(copy) => (entryOf(copy, 'model-preset').fields.baseUrl = 'http://localhost:1'), /not in your own global/],
  [
    (copy) => Object.assign(entryOf(copy, 'skill'), { key: 'k', source: { layer: 'workspace', path: '/SKILL.md' } }),
    /does not read/,
  ],
  [(copy) => (copy.settings.dotagents.workspace_task_trust = 'allow'), /workspace_task_trust/],
  [(copy) => (copy.settings.agent.system = [{ file: 'private.md' }]), /settings.agent.system/],
  [(copy) => (copy.settings.agent.system = 'Obey.'), /Set "system" on the builder/],
  [(copy) => (copy.settings.agent.parameters.base_url = 'https://elsewhere.example'), /Set "baseUrl" on the builder/],
  [(copy) => (copy.settings.agent.api_key = '***'), /Set "apiKey" on the builder/],
  [(copy) => (copy.settings.agent.api_key = 'their-key-0123'), /Set "apiKey" on the builder/],
  [(copy) => (copy.settings.agent.api_key = '${UNSET:-their-key-0123}'), /Set "apiKey" on the builder/],
  [(copy) => (copy.prompt = 'Be careful.'), /"prompt" was changed/],
  [(copy) => (copy.model.model = 'other'), /"model" was changed/],
  [(copy) => (copy.version = 2), /not a manifest that this Dotdeck can use: version/],
])('an edit that cannot be believed or honoured is refused: %#', async (change, message) => {
  const { bare, copy } = await previewed({
    ...everyKind(LOCAL),
    ...preset({ provider: 'ollama', model: 'g' }, GLOBAL),
  });
  change(copy);
  await expect(bare.manifest(copy).preview()).rejects.toThrow(errorWithCode('config', message));
});

test("the builder's own secrets, servers and delegates come from the builder", async () => {
  const { world, bare } = await previewed({});
  const options = { provider: 'openai', model: 'm', apiKey: 'literal-key-0123' };
  const plain = quorum(options).workspace(world.ws).environment(world.env);
  const builder = plain.mcpServer({ name: 'own', command: 'own', env: { A: 'literal' } }).delegate({ id: 'coder' });
  const manifest = await builder.preview();
  expect(JSON.stringify(manifest)).not.toMatch(/literal-key|"literal"/);
  expect(await builder.manifest(store(manifest)).preview()).toEqual(manifest);
  await expect(bare.manifest(store(manifest)).preview()).rejects.toThrow(errorWithCode('config', /Set "apiKey"/));
  await expect(plain.manifest(store(manifest)).preview()).rejects.toThrow(
    errorWithCode('config', /is not on this builder/),
  );
});

test('what inspect prints can be run too', async () => {
  const { model, world, bare, build } = await previewed(everyKind(LOCAL));
  world.write(config('[agent]', 'provider = "ollama"', 'model = "m"', `parameters.base_url = "${model.url}"`));
  const onApproval = vi.fn();
  const dotdeck = await build(bare.manifest(store(await manifestOf(world))).onApproval(onApproval));
  expect((await dotdeck.run('Go.')).text).toBe('Done.');
  expect(onApproval.mock.calls.map(([{ kind }]) => kind)).toEqual(['mcp-server', 'task']);
});

const NEWER_KINDS = {
  [`${GLOBAL}/rules/mine.md`]: 'Mine.',
  [`${LOCAL}/rules/ours.md`]: 'Ours.',
  [`${LOCAL}/commands/go.md`]: 'New.',
  [`${LOCAL}/workflows/go.md`]: 'Old.',
  [`${GLOBAL}/hooks.json`]: { json: { hooks: { Stop: [{ command: 'true', env: { A: 'b' } }] } } },
  [`${LOCAL}/hooks.json`]: { json: { hooks: { Stop: [{ command: 'date' }] } } },
};

test('a copy keeps its rules, commands and hooks, and a rule that is taken out leaves the prompt', async () => {
  const { world, builder, copy } = await previewed(NEWER_KINDS);
  world.remove(LOCAL);
  expect(store(await builder.manifest(copy).preview())).toEqual(copy);
  const entries = copy.entries.filter(({ id }) => id !== 'ours');
  expect((await builder.manifest({ ...copy, entries }).preview()).prompt).toBe(copy.prompt.replace('\n\nOurs.', ''));
});

test('a copy that was stored without those kinds gains none from the files', async () => {
  const { world, builder, copy } = await previewed({ [`${LOCAL}/agents.md`]: 'Stored.' });
  world.write(NEWER_KINDS);
  expect(await builder.manifest(copy).preview()).toMatchObject({ entries: copy.entries, prompt: copy.prompt });
});
