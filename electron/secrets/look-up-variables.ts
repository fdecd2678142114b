import path from 'node:path';
import { Environment } from './environment.ts';
import { readLoginShell } from './login-shell.ts';
import { encryptedVault, type Keychain, type Vault } from './vault.ts';

/** Only the app can open a saved key. Its name is enough here: the variable holds something that is not known. */
const SEALED: Keychain = {
  isAvailable: async () => true,
  encrypt: async () => Buffer.alloc(0),
  decrypt: async () => ({ text: '\0', isStale: false }),
};

/** The vault has the names of the saved keys, and writes nothing. `warn` hears if they cannot be read. */
export function sealedVault(home: string, warn?: (message: string) => void): Vault {
  return encryptedVault(path.join(home, 'secrets.json'), SEALED, () => {}, warn);
}

/**
 * A command needs to know what a `${NAME}` would stand for, here or in the app: this process's variable, the login
 * shell's, or a saved key.
 */
export async function referenceLookUp(home: string): Promise<(name: string) => string | undefined> {
  const environment = new Environment(process.env, readLoginShell(process.env), sealedVault(home));
  await environment.ready;
  return (name) => environment.get(name);
}
