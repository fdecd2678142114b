import { createCipheriv, createDecipheriv } from 'node:crypto';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { Environment } from '../../electron/secrets/environment.ts';
import { encryptedVault } from '../../electron/secrets/vault.ts';
import { errorWithCode } from '../support/errors.ts';
import { scratchWorld } from '../support/scratch.ts';

function vaultIn(world, { key = 1, available = true, write = fs.writeFileSync, warnings = [] } = {}) {
  const cipher = ['aes-128-cbc', Buffer.alloc(16, key), Buffer.alloc(16)];
  const through = (step, input) => Buffer.concat([step.update(input), step.final()]);
  const keychain = {
    isAvailable: async () => available,
    encrypt: async (text) => through(createCipheriv(...cipher), text),
    decrypt: async (bytes) => ({ text: through(createDecipheriv(...cipher), bytes).toString(), isStale: false }),
  };
  return encryptedVault(world.path('secrets.json'), keychain, write, (message) => warnings.push(message));
}

/** The values are set at once, while the vault is still opening, and the promise waits until they are stored. */
async function used(vault, ...values) {
  for (const [name, value] of values) vault.set(name, value);
  await vault.settled();
  return vault;
}

test('a saved key survives a restart, encrypted, and comes after the process', async () => {
  const world = scratchWorld();
  const vault = vaultIn(world);
  new Environment({}, undefined, vault).save('MINE', 'saved-value');
  await vault.settled();
  expect(world.read('secrets.json')).not.toContain('saved-value');
  const restarted = new Environment({}, undefined, vaultIn(world));
  await restarted.ready;
  expect(restarted.lookUp('MINE')).toEqual({ value: 'saved-value', origin: 'saved' });
  expect(restarted.redactor.text('saved-value')).toBe('***');
  expect(new Environment({ MINE: 'own' }, undefined, await used(vaultIn(world))).get('MINE')).toBe('own');
});

test('what is set or forgotten while the keychain is still busy wins', async () => {
  const world = scratchWorld();
  await used(vaultIn(world), ['a', 'old'], ['b', 'old'], ['c', 'old']);
  const changed = await used(vaultIn(world), ['a', 'first'], ['b', null], ['a', 'second']);
  for (const vault of [changed, await used(vaultIn(world))])
    expect(Object.fromEntries(vault.names().map((name) => [name, vault.get(name)]))).toEqual({ a: 'second', c: 'old' });
});

test('with no keychain it stays in memory', async () => {
  const [world, warnings] = [scratchWorld(), []];
  const vault = await used(vaultIn(world, { available: false, warnings }), ['a', 'value']);
  expect([vault.get('a'), await vault.isDurable(), world.exists('secrets.json')]).toEqual(['value', false, false]);
  expect(warnings).toEqual([]);
});

test('what another keychain sealed reads as unset, is told of, and is kept', async () => {
  const [world, warnings] = [scratchWorld(), []];
  await used(vaultIn(world), ['a', 'value']);
  const other = await used(vaultIn(world, { key: 2, warnings }), ['b', 'more']);
  expect([other.get('a'), (await used(vaultIn(world))).get('a')]).toEqual([undefined, 'value']);
  expect(warnings).toEqual([expect.stringContaining('did not open 1 of the keys')]);
});

test('a write that fails is told of, and the key works until the end', async () => {
  const [world, warnings] = [scratchWorld(), []];
  const write = (_file, text) => fs.writeFileSync(world.home, text);
  const vault = await used(vaultIn(world, { write, warnings }), ['a', 'value']);
  expect([vault.get('a'), warnings]).toEqual(['value', [expect.stringMatching(/until Dotdeck quits\. EISDIR/)]]);
});

test.each([
  [{ folder: true }, 'EISDIR'],
  ['{"a": "YQ==",}', 'not the JSON that Dotdeck wrote'],
])('a file of %j holds no keys, is told of, and is not written over', async (content, cause) => {
  const [world, warnings] = [scratchWorld({ 'secrets.json': content }), []];
  const vault = await used(vaultIn(world, { write: () => expect.unreachable(), warnings }));
  expect([vault.names(), vault.get('a'), warnings]).toEqual([[], undefined, [expect.stringContaining(cause)]]);
  expect(() => vault.set('a', 'value')).toThrow(errorWithCode('io_error', cause));
});

test('an editor may leave the file empty, or add a byte order mark', async () => {
  const world = scratchWorld({ 'secrets.json': '\n' });
  await used(vaultIn(world), ['a', 'value']);
  world.write({ 'secrets.json': `\uFEFF${world.read('secrets.json')}` });
  expect((await used(vaultIn(world))).get('a')).toBe('value');
});
