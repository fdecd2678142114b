import { readFileSync } from 'node:fs';
import * as z from 'zod';
import { DotdeckError, messageOf, systemCode } from '../../shared/errors.ts';

/** A vault holds saved keys and OAuth tokens. */
export interface Vault {
  /** The answer is false when what the vault holds ends with the process. */
  isDurable(): Promise<boolean>;
  /** The promise settles once what was stored can be read, and what has been set is stored. It never rejects. */
  settled(): Promise<void>;
  names(): string[];
  get(name: string): string | undefined;
  /** Null forgets the value. */
  set(name: string, value: string | null): void;
}

export function memoryVault(): Vault {
  const values = new Map<string, string>();
  return {
    isDurable: async () => false,
    settled: async () => {},
    names: () => [...values.keys()],
    get: (name) => values.get(name),
    set: (name, value) => void (value === null ? values.delete(name) : values.set(name, value)),
  };
}

export interface Keychain {
  isAvailable(): Promise<boolean>;
  encrypt(text: string): Promise<Buffer>;
  /** What is stale was encrypted with a key that the keychain has since replaced. */
  decrypt(bytes: Buffer): Promise<{ text: string; isStale: boolean }>;
}

function readFile(file: string): Map<string, string> {
  try {
    const text = new TextDecoder().decode(readFileSync(file)).trim() || '{}';
    return new Map(Object.entries(z.record(z.string(), z.string()).parse(JSON.parse(text))));
  } catch (error) {
    if (systemCode(error) === 'ENOENT') return new Map();
    const cause = systemCode(error) ?? 'it is not the JSON that Dotdeck wrote';
    throw new DotdeckError(
      'io_error',
      `${file} cannot be read (${cause}). Fix it or delete it, and start Dotdeck again.`,
    );
  }
}

/**
 * The vault keeps each value in `file`, encrypted by the keychain, or in memory alone while there is no keychain. The
 * keychain may wait for the user, so it works in the background, and `warn` hears of what failed there.
 */
export function encryptedVault(
  file: string,
  keychain: Keychain,
  write: (file: string, text: string) => void,
  warn: (message: string) => void = () => {},
): Vault {
  /** A value that has been forgotten is null. */
  const values = new Map<string, string | null>();
  let encrypted: Map<string, string> | undefined;

  /** A file that cannot be read now throws, so that it is not written over. */
  function readEncrypted(): Map<string, string> {
    encrypted ??= readFile(file);
    return encrypted;
  }

  async function store(name: string, value: string | null): Promise<void> {
    const next = new Map(readEncrypted());
    const wasStored = next.delete(name);
    if (value !== null && (await keychain.isAvailable()))
      next.set(name, (await keychain.encrypt(value)).toString('base64'));
    if (wasStored || next.has(name)) write(file, JSON.stringify(Object.fromEntries(next), null, 2));
    encrypted = next;
  }

  /**
   * The result is false for a value that another keychain encrypted. That value reads as unset, and stays in the file.
   */
  async function decrypt(name: string, bytes: string): Promise<boolean> {
    const opened = await keychain.decrypt(Buffer.from(bytes, 'base64')).catch(() => undefined);
    if (!opened) return false;
    if (!values.has(name)) values.set(name, opened.text);
    // The old form still opens, so the next start can try again.
    if (opened.isStale) await store(name, opened.text).catch(() => {});
    return true;
  }

  async function open(): Promise<void> {
    const stored = [...readEncrypted()];
    // The keychain is asked only when needed, since macOS may prompt for it.
    const isAvailable = stored.length > 0 && (await keychain.isAvailable().catch(() => false));
    let unopened = 0;
    for (const [name, bytes] of stored) if (!(isAvailable && (await decrypt(name, bytes)))) unopened += 1;
    if (unopened > 0)
      warn(
        `The system's keychain did not open ${unopened} of the keys and sign-ins in ${file}. ` +
          'Unlock it and start Dotdeck again, or enter them again.',
      );
  }

  let queue = open().catch((error) => warn(messageOf(error)));
  return {
    isDurable: () => keychain.isAvailable(),
    settled: () => queue,
    names: () =>
      [...new Set([...values.keys(), ...(encrypted?.keys() ?? [])])].filter((name) => values.get(name) !== null),
    get: (name) => values.get(name) ?? undefined,
    set(name, value) {
      readEncrypted();
      values.set(name, value);
      queue = queue
        .then(() => store(name, value))
        .catch((error) =>
          warn(`${file} could not be written, so this change lasts only until Dotdeck quits. ${messageOf(error)}`),
        );
    },
  };
}
