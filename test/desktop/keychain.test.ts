// Electron's `safeStorage` on each platform, as its source and Chromium's key providers have it.
import { createCipheriv, createDecipheriv } from 'node:crypto';
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { systemKeychain } from '../../electron/desktop/keychain.ts';
import { encryptedVault } from '../../electron/secrets/vault.ts';
import { scratchWorld } from '../support/scratch.ts';

/** The first tag's key encrypts, and each of them decrypts. */
function safeStorage(version, tags) {
  const cipher = (tag) => ['aes-128-cbc', Buffer.alloc(16, tag), Buffer.alloc(16, ' ')];
  const through = (step, input) => Buffer.concat([step.update(input), step.final()]);
  const tagOf = (bytes) => bytes.toString('latin1', 0, 3);
  const encrypt = (text) => Buffer.concat([Buffer.from(tags[0]), through(createCipheriv(...cipher(tags[0])), text)]);
  function decrypt(bytes) {
    if (!tags.includes(tagOf(bytes))) throw new Error('Error while decrypting the ciphertext');
    return through(createDecipheriv(...cipher(tagOf(bytes))), bytes.subarray(3)).toString();
  }
  const deprecated = () => expect.unreachable();
  return {
    getSelectedStorageBackend: () => (tags[0] === 'v10' ? 'basic_text' : 'gnome_libsecret'),
    ...(version === 41 && { isEncryptionAvailable: () => true, encryptString: encrypt, decryptString: decrypt }),
    ...(version === 45 && { isEncryptionAvailable: deprecated, encryptString: deprecated, decryptString: deprecated }),
    ...(version >= 45 && {
      isAsyncEncryptionAvailable: async () => true,
      encryptStringAsync: async (text) => encrypt(text),
      decryptStringAsync: async (bytes) => ({ result: decrypt(bytes), shouldReEncrypt: tagOf(bytes) !== tags[0] }),
    }),
  };
}

async function start(world, storage, platform) {
  const vault = encryptedVault(world.path('secrets.json'), systemKeychain(storage, platform), fs.writeFileSync);
  await vault.settled();
  return vault;
}

/** What 0.1.0 wrote: each name, with the Base64 of `encryptString`. */
const released = (tag) => ({
  'secrets.json': { json: { 'variable:KEY': safeStorage(41, [tag]).encryptString('größe').toString('base64') } },
});

describe.each([41, 45, 46])('Electron %i', (version) => {
  test.each([
    ['linux', 'v11'],
    ['darwin', 'v10'],
    ['win32', 'v10'],
  ])('on %s, opens the keys of 0.1.0 and adds to them', async (platform, tag) => {
    const world = scratchWorld(released(tag));
    const vault = await start(world, safeStorage(version, [tag]), platform);
    vault.set('more', 'value');
    await vault.settled();
    const restarted = await start(world, safeStorage(version, [tag]), platform);
    expect([restarted.get('variable:KEY'), restarted.get('more')]).toEqual(['größe', 'value']);
  });

  test("on Linux with no keyring, stores nothing under Chromium's public password", async () => {
    const world = scratchWorld(released('v11'));
    const before = world.read('secrets.json');
    const vault = await start(world, safeStorage(version, ['v10']), 'linux');
    vault.set('more', 'value');
    await vault.settled();
    expect([await vault.isDurable(), vault.get('more'), world.read('secrets.json')]).toEqual([false, 'value', before]);
  });
});

test('a key is encrypted again once the keychain has a newer one', async () => {
  const world = scratchWorld(released('v11'));
  await start(world, safeStorage(45, ['v12', 'v11']), 'linux');
  expect((await start(world, safeStorage(45, ['v12']), 'linux')).get('variable:KEY')).toBe('größe');
});
