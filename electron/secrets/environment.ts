import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Variables } from '../config/paths.ts';
import { DotdeckError } from '../errors.ts';
import { VARIABLE_REFERENCE } from '../protocol/variables.ts';
import { isSecretName } from './masking.ts';
import { isPlainWord, Redactor } from './redactor.ts';
import { isLikelySecret } from './scanner.ts';
import { memoryVault, type Vault } from './vault.ts';

const MIN_SECRET_LENGTH = 8;
/** Sets saved keys apart from the OAuth tokens in the same vault. */
const SAVED = 'variable:';

export class MissingEnvironment extends DotdeckError {
  readonly variables: string[];

  constructor(variables: string[]) {
    const one = variables.length === 1;
    super(
      'missing_environment',
      `The ${one ? 'variable' : 'variables'} ${variables.join(', ')} ${one ? 'is' : 'are'} not set.`,
    );
    this.variables = variables;
  }
}

export function isSecretVariable(name: string): boolean {
  const namesAPlace = /_(path|file|dir|port)$/i.test(name);
  return /key|token|secret|passw(or)?d/i.test(name) && !namesAPlace;
}

/** Names such as `GITHUB_PAT` and `API_AUTH` often hold a mere setting, so the value must look the part too. */
function hintsAtSecret(name: string, value: string): boolean {
  return !isPlainWord(value) && isLikelySecret(name, value);
}

/** Where `${NAME}` gets its value: the process, the login shell, then saved keys. It tells the redactor of each secret it gives out. */
export class Environment {
  readonly redactor = new Redactor();
  /** Settles once the login shell has answered, or has been given up on. */
  readonly ready: Promise<void>;
  readonly #process: Variables;
  readonly #vault: Vault;
  #loginShell: Variables = {};

  constructor(processVariables: Variables, loginShell?: Promise<Variables>, vault = memoryVault()) {
    this.#vault = vault;
    this.#process = processVariables;
    this.redactor.expectsMore = loginShell !== undefined;
    this.ready = Promise.resolve(loginShell).then((variables = {}) => {
      this.#loginShell = variables;
      this.redactor.expectsMore = false;
    });
  }

  get(name: string): string | undefined {
    return name === 'PATH' ? this.#searchPath() : this.lookUp(name)?.value;
  }

  /** An empty variable counts as unset. */
  lookUp(name: string): { value: string; origin: 'process' | 'login-shell' | 'saved' } | undefined {
    const [own, shell] = [this.#process[name], this.#loginShell[name]];
    if (typeof own === 'string' && own) return { value: own, origin: 'process' };
    if (typeof shell === 'string' && shell) return { value: shell, origin: 'login-shell' };
    const saved = this.#vault.get(SAVED + name);
    if (saved && saved.length >= MIN_SECRET_LENGTH) this.redactor.add(saved);
    return saved ? { value: saved, origin: 'saved' } : undefined;
  }

  savedNames(): string[] {
    return this.#vault.names().flatMap((name) => (name.startsWith(SAVED) ? [name.slice(SAVED.length)] : []));
  }

  /** Null forgets it. */
  save(name: string, value: string | null): void {
    this.#vault.set(SAVED + name, value);
  }

  /** The names in these texts that have neither a value nor a default. */
  missing(texts: readonly (string | null)[]): string[] {
    const references = texts.flatMap((text) => [...(text ?? '').matchAll(VARIABLE_REFERENCE)]);
    const unset = references.flatMap(([, name = '', fallback]) =>
      (this.get(name) ?? fallback) === undefined ? [name] : [],
    );
    return [...new Set(unset)].sort();
  }

  /** Expands once: a value that itself holds `${…}` stays as it is. Throws `MissingEnvironment`. */
  expand(text: string, place: 'header' | 'other' = 'other'): string {
    const missing = this.missing([text]);
    if (missing.length > 0) throw new MissingEnvironment(missing);
    return text.replace(VARIABLE_REFERENCE, (_reference, name: string, fallback = '') => {
      const value: string = this.get(name) ?? fallback;
      const isMarked = place === 'header' || isSecretVariable(name) || hintsAtSecret(name, value);
      const mayBeSecret = isMarked && value.length >= MIN_SECRET_LENGTH;
      const isFiller = value === fallback && isPlainWord(value);
      if (mayBeSecret && !isFiller && !(path.isAbsolute(value) && existsSync(value))) this.redactor.add(value);
      return value;
    });
  }

  expandCredential(text: string): string {
    const credential = this.expand(text, 'header').trim();
    // Local servers take a filler such as "none" or "x"; masking that would riddle every answer.
    if (!/^([a-z]{0,7}|.{0,3})$/i.test(credential)) this.redactor.add(credential);
    return credential;
  }

  /** The process's and the login shell's variables, without any that is named like a secret or holds one. */
  withoutSecrets(): Variables {
    // Looking a saved key up tells the redactor of it.
    for (const name of this.savedNames()) this.lookUp(name);
    const all = Object.entries({ ...this.#loginShell, ...this.#process });
    const unexpanded = all.flatMap(([name, value = '']) =>
      value.length >= MIN_SECRET_LENGTH && (isSecretName(name) || hintsAtSecret(name, value)) ? [value] : [],
    );
    const isClean = (value = '') => !this.redactor.holdsSecret(value) && !unexpanded.some((it) => value.includes(it));
    const kept = all.filter(([name, value]) => !isSecretVariable(name) && isClean(value));
    const folders = this.#searchPath().split(path.delimiter);
    const searchPath = folders.filter((folder) => !this.redactor.holdsSecret(folder)).join(path.delimiter);
    return { ...Object.fromEntries(kept), ...(searchPath && { PATH: searchPath }) };
  }

  /** The process's own `PATH`, after whatever the login shell adds to it. */
  #searchPath(): string {
    const folders = (variables: Variables) => variables.PATH?.split(path.delimiter).filter(Boolean) ?? [];
    const own = folders(this.#process);
    return [...folders(this.#loginShell).filter((folder) => !own.includes(folder)), ...own].join(path.delimiter);
  }
}
