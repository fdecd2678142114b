import fs from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadConfig } from '../../electron/config/load.ts';
import { planFixes } from '../../electron/editing/fixes/plan-fixes.ts';
import { SecretReferences } from '../../electron/editing/secret-references.ts';
import { resolve } from '../../electron/protocol/resolve.ts';
import { LOCAL } from '../support/samples.ts';
import { scratchWorld } from '../support/scratch.ts';
import { servers, syncIn } from '../sync/support.ts';
import { editorOn } from './support.ts';

const KEY = 'weather-7Hq2Lm9xT4';
const WEATHER = servers({ weather: { command: 'x', env: { API_KEY: KEY } } });

const filesHolding = (world, value) =>
  world
    .list()
    .filter(
      (name) =>
        !name.startsWith('app/journal') && fs.lstatSync(world.path(name)).isFile() && world.read(name).includes(value),
    );

const COMMANDS = {
  fix: { files: { [`${LOCAL}/mcp.json`]: WEATHER }, call: ['check', '--fix'] },
  import: { files: { 'ws/.mcp.json': WEATHER }, call: ['import', '--from', 'claude-code', '--write', '--create'] },
};

test.for(Object.keys(COMMANDS))("%s keeps the key's name unless that variable holds another value", async (name) => {
  const { files, call } = COMMANDS[name];
  async function variableWith(env, more = {}) {
    const world = scratchWorld({ ...files, ...more });
    await world.run(call, { env });
    return /\$\{(\w+)\}/.exec(world.read(`${LOCAL}/mcp.json`))?.[1];
  }
  expect(await variableWith({})).toBe('API_KEY');
  expect(await variableWith({ API_KEY: KEY })).toBe('API_KEY');
  expect(await variableWith({ API_KEY: 'payments-1' })).toBe('WEATHER_API_KEY');
  expect(await variableWith({ API_KEY: 'payments-1', WEATHER_API_KEY: 'old-1' })).toBe('WEATHER_API_KEY_2');
  expect(await variableWith({}, { 'app/secrets.json': { json: { 'variable:API_KEY': 'c2VhbGVk' } } })).toBe(
    'WEATHER_API_KEY',
  );
  if (process.platform !== 'win32')
    expect(await variableWith({ SHELL: '/bin/sh' }, { 'home/.profile': 'export API_KEY=payments-1\n' })).toBe(
      'WEATHER_API_KEY',
    );
});

test('in the window, an override, a form and a fix spare a saved key of that name', async () => {
  const { host, world, plan, keyOf, resolution } = editorOn({
    'home/.agents/mcp.json': WEATHER,
    [LOCAL]: { folder: true },
  });
  host.services.environment.save('API_KEY', 'payments-1');
  const overridden = await plan({ type: 'override', key: await keyOf('global mcp-server weather') });
  const values = { id: 'rain', command: 'x', env: `API_KEY=${KEY}` };
  const created = await plan({ type: 'create', kind: 'mcp-server', layer: 'workspace', values });
  world.write({ [`${LOCAL}/mcp.json`]: WEATHER });
  const fixed = await plan({ type: 'fix', diagnostics: (await resolution()).diagnostics.filter(({ fix }) => fix) });
  expect([overridden, created, fixed].flatMap(({ variables }) => variables)).toEqual([
    'WEATHER_API_KEY',
    'RAIN_API_KEY',
    'WEATHER_API_KEY',
  ]);
});

test('an import spares a variable that a preset, or another of its servers, refers to', async () => {
  const world = scratchWorld({
    [`${LOCAL}/models.json`]: { json: [{ id: 'a', provider: 'openai', model: 'm', credential: '${LLM_KEY}' }] },
    'ws/.mcp.json': servers({
      weather: { command: 'x', env: { API_KEY: KEY, LLM_KEY: `${KEY}5` } },
      payments: { command: 'x', env: { API_KEY: '${API_KEY}' } },
    }),
  });
  expect((await syncIn(world).import('claude-code')).variables).toEqual(['WEATHER_API_KEY', 'WEATHER_LLM_KEY']);
});

test('a secret that is the default of a reference goes, and the reference stays', () => {
  const holder = { env: { TOKEN: '${GH:-ghp_16C7e42F292c6912E7710c838347Ae178B4a}' } };
  expect(new SecretReferences(['GH']).apply('a', holder)).toEqual({ env: { TOKEN: '${GH}' } });
});

test('a fix saves the value in a private file that it names, and that an undo leaves', async () => {
  const world = scratchWorld({ [`${LOCAL}/mcp.json`]: WEATHER });
  await world.run(['check', '--dry-run']);
  expect(world.exists('app')).toBe(false);
  const { stdout } = await world.run(['check', '--fix']);
  const [saved] = filesHolding(world, KEY);
  expect(world.read(saved)).toBe(`# From ${world.path(LOCAL, 'mcp.json')}\nAPI_KEY='${KEY}'\n`);
  expect([stdout.includes(world.path(saved)), stdout.includes(KEY)]).toEqual([true, false]);
  if (process.platform !== 'win32')
    expect([saved, `${saved}/..`].map((name) => fs.statSync(world.path(name)).mode & 0o777)).toEqual([0o600, 0o700]);
  await world.run(['undo']);
  expect(world.exists(saved)).toBe(true);
});

test('no file is changed when the secret cannot be saved', async () => {
  const world = scratchWorld({ [`${LOCAL}/mcp.json`]: WEATHER, 'app/removed-secrets': 'A file.' });
  expect(await world.run(['check', '--fix'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('could not be saved'),
  });
  expect(world.read(`${LOCAL}/mcp.json`)).toContain(KEY);
});

test('a key that was typed into a form is saved, and one in a deleted server is not', async () => {
  const { world, make, keyOf } = editorOn({ [`${LOCAL}/mcp.json`]: WEATHER });
  await make({ type: 'delete', keys: [await keyOf('workspace mcp-server weather')] });
  expect(filesHolding(world, KEY)).toEqual([]);
  await make({
    type: 'create',
    kind: 'mcp-server',
    layer: 'workspace',
    values: { id: 'rain', command: 'x', env: `API_KEY=${KEY}` },
  });
  expect(filesHolding(world, KEY)).toEqual([expect.stringMatching(/^app\/removed-secrets/)]);
});

test('a key in a comment of a replaced value is saved too', async () => {
  const world = scratchWorld({
    [`${LOCAL}/mcp.json`]: `{ "mcpServers": { "a": { "command": "x", "env": {\n// "API_KEY": "${KEY}"\n"A": "b" } } } }`,
    'ws/.mcp.json': servers({ a: { command: 'y' } }),
  });
  await syncIn(world).import('claude-code', [{ kind: 'mcp-server', id: 'a', onConflict: 'replace' }]);
  expect(filesHolding(world, KEY)).toHaveLength(1);
});

const SHAPES = [
  (secret) => ({ command: 'x', env: { API_KEY: secret } }),
  (secret) => ({ command: 'x', args: ['--token', secret] }),
  (secret) => ({ command: 'x', args: [`--api-key=${secret}`] }),
  (secret) => ({ command: 'x', env: { DATABASE_URL: `postgres://u:${secret}@h/db` } }),
  (secret) => ({ url: 'https://a.example/mcp', headers: { Authorization: `Bearer ${secret}` } }),
  (secret) => ({ url: `https://a.example/mcp?token=${secret}` }),
];

test('no fix, import or export drops a secret that has no other copy, even once the journal is gone', async () => {
  const side = fc.dictionary(fc.constantFrom('a', 'b', 'c'), fc.nat(SHAPES.length - 1), { minKeys: 1 });
  const action = fc.constantFrom('fix', 'import', 'export', 'export to codex', 'drop and export');
  await fc.assert(
    fc.asyncProperty(
      side,
      side,
      fc.stringMatching(/^[A-Za-z\d]{14}$/),
      fc.array(action, { minLength: 1, maxLength: 3 }),
      async (ours, theirs, random, actions) => {
        const secrets = new Set<string>();
        const secretOf = (place) => [...secrets.add(`K7${place}q${random}`)].at(-1);
        const fileOf = (place, shapes) =>
          servers(
            Object.fromEntries(Object.entries(shapes).map(([id, shape]) => [id, SHAPES[shape](secretOf(place + id))])),
          );
        const world = scratchWorld({
          [`${LOCAL}/mcp.json`]: fileOf('own', ours),
          'ws/.mcp.json': fileOf('claude', theirs),
          'ws/.codex/config.toml': `[mcp_servers.a]\ncommand = "y"\n[mcp_servers.a.env]\nAPI_KEY = "${secretOf('codex')}"\n`,
        });
        const tools = syncIn(world);
        for (const name of actions) {
          if (name === 'fix') {
            const resolution = resolve(await loadConfig({ env: world.env, cwd: world.ws }));
            tools.apply(
              await planFixes(
                resolution,
                resolution.diagnostics.filter(({ fix }) => fix),
              ),
            );
          } else if (name === 'import') {
            const offered = (await tools.matrix()).importable.filter(({ tool }) => tool === 'claude-code');
            await tools.import(
              'claude-code',
              offered.map(({ kind, id }) => ({ kind, id, onConflict: 'replace' })),
            );
          } else {
            if (name === 'drop and export') {
              fs.appendFileSync(world.path('ws/kept-by-hand'), world.read(`${LOCAL}/mcp.json`));
              world.write({ [`${LOCAL}/mcp.json`]: servers({}) });
            }
            await tools.export([name === 'export to codex' ? 'codex' : 'claude-code'], true);
          }
        }
        expect([...secrets].filter((secret) => filesHolding(world, secret).length === 0)).toEqual([]);
      },
    ),
    { seed: 20_261_229, numRuns: 60 },
  );
});
