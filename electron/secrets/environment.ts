import { existsSync } from 'node:fs';
import path from 'node:path';
import { DotdeckError } from '../../shared/errors.ts';
import { VARIABLE_REFERENCE } from '../formats/variables.ts';
import { type Variables, withHome } from '../fs/paths.ts';
import { Network } from '../network/network.ts';
import type { SystemProxy } from '../network/proxy.ts';
import { Redactor } from './redactor.ts';
import { isDistinctive, isPlainWord, secretsInVariable } from './scanner.ts';
import { memoryVault, type Vault } from './vault.ts';

const MIN_SECRET_LENGTH = 8;
/** This prefix sets saved keys apart from the OAuth tokens in the same vault. */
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

/**
 * `${NAME}` gets its value from the process, then the login shell, then the saved keys. The redactor is told of each
 * secret that is given out.
 */
export class Environment {
  readonly redactor: Redactor;
  /** The promise settles once the saved keys are open, and the login shell has answered or been given up on. */
  readonly ready: Promise<void>;
  readonly network: Network;
  readonly #process: Variables;
  readonly #vault: Vault;
  readonly #systemProxy: SystemProxy | undefined;
  #loginShell: Variables = {};

  constructor(
    processVariables: Variables,
    loginShell?: Promise<Variables>,
    vault = memoryVault(),
    systemProxy?: SystemProxy,
    redactor = new Redactor(),
  ) {
    this.redactor = redactor;
    this.#systemProxy = systemProxy;
    // Expanding a proxy's variable tells the redactor of a password in it.
    this.network = new Network((name) => this.expand(`\${${name}:-}`) || undefined, systemProxy);
    this.#vault = vault;
    this.#process = withHome(processVariables);
    this.redactor.expectsMore = loginShell !== undefined;
    this.ready = Promise.all([loginShell, vault.settled()]).then(([variables = {}]) => {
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

  /** Another tool would be started with these variables. Dotdeck's saved keys are not among them. */
  ofShell(): Variables {
    return { ...this.#loginShell, ...Object.fromEntries(Object.entries(this.#process).filter(([, value]) => value)) };
  }

  /** The result has the variables of `ofShell` and the same redactor. Ask for it once this one is ready. */
  withoutSavedKeys(): Environment {
    const variables = { ...this.ofShell(), PATH: this.#searchPath() };
    return new Environment(variables, undefined, memoryVault(), this.#systemProxy, this.redactor);
  }

  savedNames(): string[] {
    return this.#vault.names().flatMap((name) => (name.startsWith(SAVED) ? [name.slice(SAVED.length)] : []));
  }

  /** Null forgets the saved key. */
  save(name: string, value: string | null): void {
    this.#vault.set(SAVED + name, value);
  }

  /** A variable in these texts is missing when it has neither a value nor a default. */
  missing(texts: readonly (string | null)[]): string[] {
    const references = texts.flatMap((text) => [...(text ?? '').matchAll(VARIABLE_REFERENCE)]);
    const unset = references.flatMap(([, name = '', fallback]) =>
      (this.get(name) ?? fallback) === undefined ? [name] : [],
    );
    return [...new Set(unset)].sort();
  }

  /**
   * A text expands once, so a value that itself holds `${…}` stays as it is. An unset variable throws
   * `MissingEnvironment`.
   */
  expand(text: string, place: 'header' | 'other' = 'other'): string {
    const missing = this.missing([text]);
    if (missing.length > 0) throw new MissingEnvironment(missing);
    return text.replace(VARIABLE_REFERENCE, (_reference, name: string, fallback = '') => {
      const value: string = this.get(name) ?? fallback;
      const secrets = [...secretsInVariable(name, value), ...(place === 'header' ? [value] : [])];
      for (const secret of secrets) {
        // A plain word counts only as the whole value of a variable that is really set.
        const isFiller = isPlainWord(secret) && (secret !== value || value === fallback);
        const isPath = path.isAbsolute(secret) && existsSync(secret);
        if (secret.length >= MIN_SECRET_LENGTH && !isFiller && !isPath) this.redactor.add(secret);
      }
      return value;
    });
  }

  expandCredential(text: string): string {
    const credential = this.expand(text, 'header').trim();
    // Local servers take a filler such as "none" or "x"; masking that would riddle every answer.
    if (!/^([a-z]{0,7}|.{0,3})$/i.test(credential)) this.redactor.add(credential);
    return credential;
  }

  /**
   * The secrets of all variables are then masked in tool results, since a file or a command can show one that is not in
   * use.
   */
  learnUnusedSecrets(): void {
    for (const [name, value = ''] of [...Object.entries(this.#loginShell), ...Object.entries(this.#process)])
      for (const secret of secretsInVariable(name, value))
        this.redactor.results.add(secret, secret === value ? name : '');
  }

  /** The result holds the process's and the login shell's variables, without any that is a secret or holds one. */
  withoutSecrets(): Variables {
    // Looking a saved key up tells the redactor of it.
    for (const name of this.savedNames()) this.lookUp(name);
    this.learnUnusedSecrets();
    const all = Object.entries({ ...this.#loginShell, ...this.#process });
    const secrets = new Map(all.map(([name, value = '']) => [name, secretsInVariable(name, value)]));
    const distinctive = [...secrets.values()].flat().filter(isDistinctive);
    const isClean = (value = '') => !this.redactor.holdsSecret(value) && !distinctive.some((it) => value.includes(it));
    const kept = all.filter(([name, value]) => secrets.get(name)?.length === 0 && isClean(value));
    const folders = this.#searchPath().split(path.delimiter);
    const searchPath = folders.filter((folder) => !this.redactor.holdsSecret(folder)).join(path.delimiter);
    return { ...Object.fromEntries(kept), ...(searchPath && { PATH: searchPath }) };
  }

  /** The process's own `PATH` comes after whatever the login shell adds to it. */
  #searchPath(): string {
    const folders = (variables: Variables) => variables.PATH?.split(path.delimiter).filter(Boolean) ?? [];
    const own = folders(this.#process);
    return [...folders(this.#loginShell).filter((folder) => !own.includes(folder)), ...own].join(path.delimiter);
  }
}
