import { safeStorage } from 'electron';
import { writeAtomically } from '../fs/atomic-write.ts';
import { encryptedVault, type Keychain, type Vault } from '../secrets/vault.ts';

const systemKeychain: Keychain = {
  // Linux's `basic_text` backend encrypts with a password that everyone knows.
  isAvailable: () =>
    safeStorage.isEncryptionAvailable() &&
    (process.platform !== 'linux' || safeStorage.getSelectedStorageBackend() !== 'basic_text'),
  encrypt: (text) => safeStorage.encryptString(text),
  decrypt: (bytes) => safeStorage.decryptString(bytes),
};

export function keychainVault(file: string): Vault {
  return encryptedVault(file, systemKeychain, writeAtomically);
}
