import path from 'node:path';
import type { LookUp } from '../editing/secret-references.ts';
import { Environment } from '../secrets/environment.ts';
import { readLoginShell } from '../secrets/login-shell.ts';
import { encryptedVault, type Keychain } from '../secrets/vault.ts';

/** Only the app can open a saved key. Its name is enough here: the variable holds something that is not known. */
const SEALED: Keychain = {
  isAvailable: async () => true,
  encrypt: async () => Buffer.alloc(0),
  decrypt: async () => ({ text: '\0', isStale: false }),
};

/** What a `${NAME}` would stand for, here or in the app: this process's variable, the login shell's, or a saved key. */
export async function referenceLookUp(home: string): Promise<LookUp> {
  const vault = encryptedVault(path.join(home, 'secrets.json'), SEALED, () => {});
  const environment = new Environment(process.env, readLoginShell(process.env), vault);
  await environment.ready;
  return (name) => environment.get(name);
}
