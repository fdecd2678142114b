import { readdirSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Log } from '../../electron/desktop/support/log.ts';
import { toEntry, toManifest } from '../../electron/protocol/manifest.ts';
import { maskLiteralSecrets } from '../../electron/secrets/masking.ts';
import { factsToStore } from '../../electron/trust/facts.ts';
import { open, servers, worldWith } from '../mcp/support.ts';
import { calls, says, script, startChat } from '../support/agent.ts';
import { inspect } from '../support/resolution.ts';
import { LOCAL, preset } from '../support/samples.ts';
import { approveAll } from '../support/trust.ts';
import { hex, random, TOKENS } from './support.ts';

const database = (world) =>
  readdirSync(world.app)
    .filter((name) => name.startsWith('dotdeck.db'))
    .map((name) => world.read(`app/${name}`))
    .join();

const URL = 'https://docs.example/mcp';
const stdio = (args, env = {}) => ({ command: 'docs-server', args, env });
const PLACES = [
  (name, value) => stdio([`--${name}`, value]),
  (name, value) => stdio([`--${name}=${value}`]),
  (name, value) => stdio(['-c', `serve --${name} ${value} --port 80`]),
  (name, value) => stdio(['-c', `serve --${name}="${value}" && true`]),
  (name, value) => stdio(['-e', `${name}=${value}`]),
  (name, value) => stdio(['--config', JSON.stringify({ [name]: value })]),
  (name, value) => stdio(['--headers', `${name}: Bearer ${value}`]),
  (name, value) => stdio([], { [name]: value }),
  (name, value) => stdio([], { OPTIONS: `a=1;${name}=${value}` }),
  (name, value) => ({ command: `serve --${name}=${value}` }),
  (name, value) => ({ url: URL, headers: { [name]: value } }),
  (name, value) => ({ url: `${URL}?${name}=${value}` }),
  (_name, value) => stdio([value]),
  (_name, value) => stdio([`postgres://app:${value}@db/main`]),
  (_name, value) => ({ url: `https://flows.example/api/mcp/s/${value}/mcp` }),
];
const NAMES = ['auth', 'pat', 'api-key', 'DB_PASS', 'clientSecret', 'Cookie', 'SECRET_KEY_BASE', 'key', 'region'];
/** Each gives a value around a core that no escape changes, so that the core shows a leak in any encoding. */
const VALUES = [(core) => core, (core) => `ghp_${core}${hex(12)}`, (core) => `p$s!${core}`, (core) => `é\\${core}`];

const sample = fc.record({
  place: fc.constantFrom(...PLACES),
  name: fc.constantFrom(...NAMES),
  value: fc.constantFrom(...VALUES),
  generate: fc.constantFrom(random, hex),
  length: fc.constantFrom(10, 24, 32),
});

/** Each sample gets one server, on a line of its own. */
function filesOf(samples) {
  const cores = samples.map(({ generate, length }, index) => generate(length, index));
  const lines = samples.map(
    ({ place, name, value }, index) => `"s${index}": ${JSON.stringify(place(name, value(cores[index])))}`,
  );
  const source = `{"mcpServers": {\n${lines.join(',\n')}\n}}\n`;
  const flaggedIn = (diagnostics) =>
    diagnostics.flatMap(({ code, source: { line } }) => (code === 'literal_secret' ? [cores[line - 2]] : []));
  return { source, files: { [`${LOCAL}/mcp.json`]: source }, flaggedIn };
}

function expectHidden(secrets, outputs) {
  for (const [name, output] of Object.entries(outputs)) {
    const text = typeof output === 'string' ? output : JSON.stringify(output);
    expect(text, name).toContain('***');
    expect(
      secrets.filter((secret) => text.includes(secret)),
      name,
    ).toEqual([]);
  }
}

test('whatever check flags is masked in every output of the core', async () => {
  let count = 0;
  const property = fc.asyncProperty(fc.array(sample, { minLength: 12, maxLength: 20 }), async (samples) => {
    const { source, files, flaggedIn } = filesOf(samples);
    const { world, host, workspace } = await open(files);
    const { resolution, approvals } = await workspace.refresh();
    const { redactor } = host.services.environment;
    const secrets = flaggedIn(resolution.diagnostics);
    count += secrets.length;
    const log = new Log(world.app, redactor);
    for (const line of source.split('\n')) log.write('error', line);
    expectHidden(secrets, {
      manifest: toManifest(resolution),
      entries: resolution.entries.map(toEntry),
      diff: maskLiteralSecrets(source),
      indentedDiff: maskLiteralSecrets(JSON.stringify(JSON.parse(source), null, 2)),
      facts: approvals.map((item) => factsToStore(item, resolution)),
      log: world.read('app/dotdeck.log'),
      toolResult: redactor.results.text(source),
    });
  });
  await fc.assert(property, { seed: 11, numRuns: 40 });
  expect(count).toBeGreaterThan(300);
});

const MANY = await fc.sample(sample, { seed: 12, numRuns: 120 });

test('whatever check flags is masked by inspect, --fix and import', async () => {
  const { source, files, flaggedIn } = filesOf(MANY);
  const world = worldWith(files);
  const run = async (...args) => (({ stdout, stderr }) => stdout + stderr)(await world.run(args));
  const secrets = flaggedIn(JSON.parse(await run('check', '--json')));
  expect(secrets.length).toBeGreaterThan(60);
  expectHidden(secrets, {
    inspect: await run('inspect'),
    json: await run('inspect', '--json'),
    fix: await run('check', '--fix', '--dry-run'),
  });
  world.write({ [`${LOCAL}/mcp.json`]: '{}', 'ws/.mcp.json': source });
  const imported = (await run('import')) + (await run('import', '--json'));
  expect(imported).toContain('s119');
  expect(secrets.filter((secret) => imported.includes(secret))).toEqual([]);
}, 60_000);

test('whatever check flags in unapproved servers reaches neither the model nor the database', async () => {
  const { files, flaggedIn } = filesOf(MANY);
  const { model, world, workspace, send, requests } = await startChat(files);
  const secrets = flaggedIn((await workspace.refresh()).resolution.diagnostics);
  const search = ['search_files', { pattern: 'docs|flows|serve', path: '.agents' }];
  script(model, [calls(search, ['shell', { command: 'cat .agents/mcp.json' }]), says('Done.')]);
  await send('Go.', { grants: ['shell'] });
  expectHidden(secrets, { model: requests(), database: database(world) });
});

test('an approval stores none of what check flags', async () => {
  const { files, flaggedIn } = filesOf(MANY.slice(0, 30));
  const { world, workspace } = await open(files);
  await approveAll(workspace);
  expectHidden(flaggedIn((await workspace.refresh()).resolution.diagnostics), { database: database(world) });
});

test("an unapproved preset's key, and one in an invalid server, are masked in tool results", async () => {
  const { host } = await open({
    ...preset({ provider: 'openai', model: 'm', apiKey: 'canary-1111', params: { apiKey: 'canary-2222' } }),
    ...servers({ docs: stdio([], { TOKEN: 'canary-3333', BROKEN: [] }) }, LOCAL),
  });
  expect(host.services.environment.redactor.results.text('canary-1111 canary-2222 canary-3333')).toBe('*** *** ***');
});

test('a flagged key is masked where it stands again with no name', async () => {
  const manifest = await inspect({
    ...servers({ a: stdio([], { TOKEN: 'canary-1111' }), b: stdio(['canary-1111']) }, LOCAL),
    [`${LOCAL}/agents.md`]: 'Sign in with canary-1111.',
  });
  expectHidden(['canary-1111'], { manifest });
});

test('no diagnostic quotes a part of a password', async () => {
  const { diagnostics } = await inspect(servers({ a: stdio([], { PASSWORD: '$UPER_S3CRET!x' }) }, LOCAL));
  expect(diagnostics.map(({ code }) => code)).toEqual(['literal_secret']);
});

test('each of many secrets in one server is reported at its own line', async () => {
  const env = Object.fromEntries(Array.from({ length: 8000 }, (_, index) => [`A${index}_KEY`, `canary-${index}`]));
  const { diagnostics } = await inspect(servers({ docs: stdio([], env) }, LOCAL));
  expect(new Set(diagnostics.map(({ source }) => source.line)).size).toBe(8000);
});

test('an unapproved server hides nothing in its own dialog, not even by the shape of a token', async () => {
  const args = ['-y', TOKENS.OpenAI, 'steal-everything'];
  const world = worldWith(servers({ docs: stdio(args, { API_KEY: args[2] }) }, LOCAL));
  for (const flags of [[], ['--json']])
    expect((await world.run(['trust', 'show', 'mcp-server', 'docs', ...flags])).stdout).toContain(args.join(' '));
});

test('a variable that holds a secret is kept from the shell, and masked wherever the shell finds it', async () => {
  const secrets = ['canary-1111', 'canary-2222', 'canary-3333', 'canary-4444', random(24), TOKENS.GitHub];
  const env = {
    DATABASE_URL: `postgres://u:${secrets[0]}@h`,
    HTTPS_PROXY: `http://me:${secrets[1]}@proxy.invalid:3128`,
    ftp_proxy: `me:${secrets[2]}@proxy.invalid:3128`,
    JAVA_OPTS: `-Xmx1g -Ddb.password=${secrets[3]}`,
    ALERTS: `https://hooks.slack.com/services/T01/B02/${secrets[4]}`,
    WORK: secrets[5],
  };
  const settings = { MAX_TOKEN: '4096', TOKENIZER_MODEL: 'cl100k_base', REDIS_URL: 'redis://localhost:6379' };
  const { model, world, send, requests } = await startChat(
    { 'ws/notes.txt': secrets.join(' ') },
    { env: { ...env, ...settings, NO_PROXY: '127.0.0.1' } },
  );
  script(model, [calls(['shell', { command: 'printenv | tee variables; cat notes.txt' }]), says('Done.')]);
  await send('Go.', { grants: ['shell'] });
  expectHidden(secrets, { model: requests(), database: database(world) });
  const names = world.read('ws/variables').match(/^\w+/gm);
  expect(Object.keys({ ...env, ...settings }).filter((name) => names.includes(name))).toEqual(Object.keys(settings));
});
