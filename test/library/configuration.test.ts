import { expect, test } from 'vitest';
import { agent } from '../../electron/library/index.ts';
import { systemOf } from '../support/agent.ts';
import { errorWithCode } from '../support/errors.ts';
import { config, manifestOf } from '../support/resolution.ts';
import { agent as agentFile, everyKind, LOCAL, task } from '../support/samples.ts';
import { setUp } from './support.ts';

async function configured(files = {}, table = 'agent', more = '') {
  const made = await setUp(files);
  const { world, model } = made;
  model.answer('Done.');
  world.write({
    ...config(`[${table}]`, 'provider = "ollama"', 'model = "main"', `parameters.base_url = "${model.url}"`, more),
    'app/profiles/work.toml': `[${table}]\nmodel = "work"\nsystem = [{ file = "work.md" }]`,
    'app/profiles/work.md': 'At work.',
  });
  const start = (options) => agent(options).workspace(world.ws).environment(world.env);
  return { ...made, start, models: () => model.requests().map(({ body }) => body.model) };
}

test.each(['agent', 'planner'])('a file with [%s] and a profile give what the command line gives', async (table) => {
  const { world, start } = await configured(everyKind(LOCAL), table, '[[delegates]]\nid = "coder"');
  const previewOf = async (builder) => ({ ...(await builder.preview()), settings: undefined });
  expect(await previewOf(start().config())).toEqual(await manifestOf(world));
  expect(await previewOf(start().profile('Work'))).toEqual(await manifestOf(world, { profile: 'work' }));
  expect(await start().preview()).toMatchObject({ model: null, entries: [] });
});

test("the builder's settings go over a named file's, and its servers add to them", async () => {
  const servers = ['kept', 'both'].map((name) => `[[mcp]]\nname = "${name}"\ncommand = "file"`).join('\n');
  const { world, start } = await configured({ 'other.toml': `[agent]\nprovider = "ollama"\nmodel = "m"\n${servers}` });
  const builder = start({ model: 'own' }).config(world.path('other.toml')).mcpServer({ name: 'Both', command: 'own' });
  const manifest = await builder.preview();
  expect(manifest.model).toMatchObject({ provider: 'ollama', model: 'own' });
  expect(manifest.entries.map(({ id, source }) => [id, source.path])).toEqual([
    ['both', 'the builder'],
    ['kept', world.path('other.toml')],
  ]);
  const copy = structuredClone(manifest);
  for (const each of [manifest, copy]) {
    each.entries.pop();
    expect((await builder.manifest(each).preview()).entries).toMatchObject([{ id: 'both' }]);
  }
});

test('a file or a profile that is missing or broken is named', async () => {
  const { world, start, build } = await configured({ 'bad.toml': '[agent]\nmodel = 1' });
  await expect(build(start().profile('play'))).rejects.toThrow(
    errorWithCode('config', /"play" does not exist.*The profiles are: work/),
  );
  await expect(build(start().config(world.path('none.toml')))).rejects.toThrow(
    errorWithCode('config', /none.toml does not exist/),
  );
  await expect(start().config(world.path('bad.toml')).preview()).rejects.toThrow(
    errorWithCode('config', /bad.toml:2:1: agent.model/),
  );
});

test.each([false, true])('a session and a task keep their own profile; from a ready manifest: %s', async (isReady) => {
  const { model, start, build, models } = await configured(task('intervalMinutes: 5\nprofileId: work'));
  const { sessionId } = await (await build(start().profile('work'))).run('Go.');
  const builder = start()
    .config()
    .onApproval(() => true);
  const dotdeck = await build(isReady ? builder.manifest(await builder.preview()) : builder);
  await dotdeck.run('More.', { sessionId });
  await dotdeck.task('tidy').run();
  await dotdeck.run('New.');
  expect(models()).toEqual(['work', 'work', 'work', 'main']);
  expect(systemOf(model.requests()[2].body)).toContain('At work.');
});

test('a collision names the builder, and no made-up path', async () => {
  const { builder } = await setUp(agentFile('description: Explores.'));
  const manifest = await builder.protocol({ enabled: true }).delegate({ id: 'scout' }).preview();
  expect(manifest.diagnostics).toMatchObject([
    { message: expect.stringContaining('by the one in the builder.'), related: [{ path: 'the builder' }] },
  ]);
  expect(JSON.stringify(manifest)).not.toContain(process.cwd());
});
