// Only this file uses Electron's `safeStorage`. Its synchronous calls are deprecated in 45, and are all that 41 has.
import type { SafeStorage } from 'electron';
import type { Keychain } from '../secrets/vault.ts';

/** On Linux, Chromium marks with this what it encrypted with a password that everyone knows. */
const NO_KEYRING = 'v10';

function asynchronous(storage: SafeStorage, platform: NodeJS.Platform): Keychain {
  return {
    async isAvailable() {
      if (!(await storage.isAsyncEncryptionAvailable())) return false;
      // Linux says yes with no keyring too, and with one that the user left locked.
      return platform !== 'linux' || !(await storage.encryptStringAsync('test')).toString().startsWith(NO_KEYRING);
    },
    encrypt: (text) => storage.encryptStringAsync(text),
    async decrypt(bytes) {
      const { result, shouldReEncrypt } = await storage.decryptStringAsync(bytes);
      return { text: result, isStale: shouldReEncrypt };
    },
  };
}

function synchronous(storage: SafeStorage, platform: NodeJS.Platform): Keychain {
  return {
    isAvailable: async () =>
      storage.isEncryptionAvailable() && (platform !== 'linux' || storage.getSelectedStorageBackend() !== 'basic_text'),
    encrypt: async (text) => storage.encryptString(text),
    decrypt: async (bytes) => ({ text: storage.decryptString(bytes), isStale: false }),
  };
}

/** The asynchronous calls open what the synchronous ones encrypted. */
export function systemKeychain(storage: SafeStorage, platform = process.platform): Keychain {
  return ('decryptStringAsync' in storage ? asynchronous : synchronous)(storage, platform);
}
