import { expect, test } from 'vitest';
import { toolsOf } from '../support/agent.ts';
import { errorWithCode } from '../support/errors.ts';
import { everyKind, GLOBAL, LOCAL, server } from '../support/samples.ts';
import { setUp } from './support.ts';

const inEffect = ({ entries }) => entries.filter(({ status }) => status === 'effective').map(({ kind }) => kind);
const CHANGES = {
  removed: (manifest, isMeant) => (manifest.entries = manifest.entries.filter((entry) => !isMeant(entry))),
  disabled: (manifest, isMeant) => manifest.entries.filter(isMeant).map((entry) => (entry.status = 'disabled')),
};

test.each(Object.keys(CHANGES))('a server that was %s does not start, nor does one that it shadowed', async (how) => {
  const { model, world, builder: plain, build } = await setUp();
  const marking = (name) => ({ command: 'touch', args: [world.path(name)] });
  world.write({ ...server(marking('started-local')), ...server(marking('started-global'), GLOBAL) });
  const builder = plain
    .protocol({ enabled: true })
    .mcpServer({ name: 'Own', ...marking('started-own') })
    .onApproval(() => true);
  const manifest = await builder.preview();
  // The change counts even after the manifest was handed over.
  const ready = builder.manifest(manifest);
  CHANGES[how](manifest, ({ status }) => status === 'effective');
  model.answer('Done.');
  const dotdeck = await build(ready);
  await dotdeck.run('Go.');
  expect([inEffect(dotdeck.manifest), world.list().filter((name) => name.startsWith('started'))]).toEqual([[], []]);
});

test.each(Object.keys(CHANGES))(
  'an entry of any kind that was %s stays out, also through a second preview',
  async (how) => {
    const { builder: plain, build } = await setUp(everyKind(LOCAL));
    const builder = plain.protocol({ enabled: true });
    const kinds = inEffect(await builder.preview());
    for (const kind of kinds) {
      const manifest = await builder.preview();
      CHANGES[how](manifest, (entry) => entry.kind === kind);
      const dotdeck = await build(plain.manifest(await plain.manifest(manifest).preview()));
      expect(inEffect(dotdeck.manifest)).toEqual(kinds.filter((other) => other !== kind));
    }
  },
);

test.each(Object.keys(CHANGES))('what was %s stays out of a copy, before or after it was made', async (how) => {
  const { builder: plain } = await setUp({ ...everyKind(LOCAL), ...everyKind(GLOBAL) });
  const builder = plain
    .protocol({ enabled: true })
    .mcpServer({ name: 'Own', command: 'own' })
    .delegate({ id: 'coder' });
  const [manifest, copy] = [await builder.preview(), structuredClone(await builder.preview())];
  for (const each of [manifest, copy]) CHANGES[how](each, ({ status }) => status === 'effective');
  for (const ready of [copy, structuredClone(await builder.manifest(manifest).preview())])
    expect(inEffect(await builder.manifest(ready).preview())).toEqual([]);
});

test('removed instructions, skills and delegates do not reach the model', async () => {
  const { model, builder: plain, build } = await setUp({ ...everyKind(LOCAL), 'ws/AGENTS.md': `Rules of ${LOCAL}.` });
  const builder = plain.protocol({ enabled: true }).delegate({ id: 'coder' });
  const manifest = await builder.preview();
  manifest.entries.length = 0;
  manifest.delegates = [];
  model.answer('Done.');
  const dotdeck = await build(builder.manifest(manifest));
  await dotdeck.run('Go.');
  const { body } = model.requests()[0];
  expect(JSON.stringify(body)).not.toMatch(/Rules of|Prompt of|Checks spelling/);
  expect([toolsOf(body).includes('skill'), dotdeck.manifest.entries]).toEqual([false, []]);
});

test.each([
  [({ entries }) => entries.find(({ kind }) => kind === 'mcp-server').fields.args.push('--safe'), /"docs" was changed/],
  [({ entries }) => entries.push({ ...entries[0], key: 'new', id: 'new' }), /"new" was added/],
  [(manifest) => (manifest.prompt = 'Be careful.'), /"prompt" was changed/],
  [(manifest) => (manifest.model.model = 'other'), /"model" was changed/],
])('a change that cannot be honoured is refused: %#', async (change, message) => {
  const { builder, build } = await setUp(everyKind(LOCAL));
  const manifest = await builder.protocol({ enabled: true }).preview();
  change(manifest);
  await expect(build(builder.manifest(manifest))).rejects.toThrow(errorWithCode('config', message));
  await expect(builder.manifest(manifest).preview()).rejects.toThrow(errorWithCode('config', message));
});

test('a setting that only discovery could honour is refused', async () => {
  const { world, builder, build } = await setUp(everyKind(GLOBAL));
  const ready = builder.manifest(await builder.protocol({ enabled: true }).preview());
  await expect(build(ready.protocol({ globalEnabled: false }))).rejects.toThrow(
    errorWithCode('config', /"globalEnabled" cannot be switched off/),
  );
  await expect(build(ready.workspace(world.home))).rejects.toThrow(errorWithCode('config', /cannot run in/));
});
