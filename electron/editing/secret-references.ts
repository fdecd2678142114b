import { replaceSpans } from '../formats/text-edit.ts';
import { variablesIn } from '../formats/variables.ts';
import type { ParsedEntry } from '../protocol/entry.ts';
import { findLiteralSecrets, type LiteralSecret } from '../secrets/scanner.ts';

/** A look-up gives what a variable holds now, and undefined when it is not set. */
export type LookUp = (name: string) => string | undefined;

/** A rewrite is a text of a server or a preset, with references where its secrets were. */
export interface Rewrite {
  at: LiteralSecret['at'];
  text: string;
}

const toVariable = (words: string) =>
  words
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/[^A-Za-z\d]+/g, '_')
    .replace(/^_|_$/g, '')
    .replace(/^(?=\d)/, '_')
    .toUpperCase();

/**
 * The best name comes first. An `env` key is a variable's name already, while any other needs its owner's name to mean
 * something.
 */
function namesFor(owner: string, { at, name }: LiteralSecret): string[] {
  const own = toVariable(/^(?:authorization|url|args|command)?$/i.test(name) ? 'token' : name.replace(/^x-/i, ''));
  const prefix = toVariable(owner.toLowerCase());
  const qualified = own.startsWith(`${prefix}_`) ? own : toVariable(`${prefix}_${own}`);
  return name === at[1] && /^env$/i.test(String(at[0])) && /^[A-Za-z_]\w*$/.test(name)
    ? [name, qualified]
    : [qualified];
}

/** A variable is in use when a server or a preset among these entries refers to it. */
export const variablesInUse = (entries: readonly ParsedEntry[]) =>
  entries.flatMap((entry) => {
    if (entry.kind === 'model-preset') return variablesIn([JSON.stringify(entry.fields)]);
    return entry.kind === 'mcp-server' ? entry.fields.variables : [];
  });

/**
 * An instance turns literal secrets into `${NAME}`. One serves a whole plan, so that two secrets never share a name.
 */
export class SecretReferences {
  /** The user must set these variables. */
  readonly variables = new Set<string>();
  readonly variablesByValue = new Map<string, string>();
  /** Each taken name maps to its value, or to null where that is not known. */
  readonly #values: Map<string, string | null>;
  readonly #lookUp: LookUp;

  /**
   * `taken` lists the variables that other entries already use, perhaps for something else. A variable for which
   * `lookUp` gives another value is not used either, or the server would be sent some other service's key.
   */
  constructor(taken: Iterable<string> = [], lookUp: LookUp = () => undefined) {
    this.#lookUp = lookUp;
    this.#values = new Map([...taken].map((name) => [name, null]));
  }

  /** These names count as taken from now on. */
  reserve(names: Iterable<string>): void {
    for (const name of names) if (!this.#values.has(name)) this.#values.set(name, null);
  }

  /** `owner` is the name of the server or preset in which the texts are to be written. */
  rewrites(owner: string, holder: object): Rewrite[] {
    const byKeyPath = Map.groupBy(findLiteralSecrets(holder), ({ at }) => JSON.stringify(at));
    return [...byKeyPath.values()].flatMap((secrets) =>
      secrets.slice(0, 1).map(({ at, text }) => ({
        at,
        text: replaceSpans(
          text,
          secrets.map((secret) => this.#referenceFor(owner, secret)),
          ({ name }) => `\${${name}}`,
        ),
      })),
    );
  }

  /** The rewrites are made in a copy. */
  apply<Holder extends object>(owner: string, holder: Holder): Holder {
    const copy = structuredClone(holder);
    for (const { at, text } of this.rewrites(owner, holder)) {
      const [key = '', inner] = at;
      if (inner === undefined) Reflect.set(copy, key, text);
      else Reflect.set(Reflect.get(copy, key) as object, inner, text);
    }
    return copy;
  }

  /** The result has the range that a reference replaces, and its variable. */
  #referenceFor(owner: string, secret: LiteralSecret): LiteralSecret {
    const { text, start, end } = secret;
    const value = text.slice(start, end);
    // References do not nest, so a secret that is a default goes, and its reference keeps its own variable.
    const [opening, own] = (text[end] === '}' && /\$\{(?:env:)?(\w+):-$/.exec(text.slice(0, start))) || [];
    const name = own ?? this.#nameOf(owner, secret, value);
    this.#values.set(name, value);
    this.variables.add(name);
    this.variablesByValue.set(value, name);
    return opening ? { ...secret, name, start: start - opening.length, end: end + 1 } : { ...secret, name };
  }

  #nameOf(owner: string, secret: LiteralSecret, value: string): string {
    const isFree = (name: string) => {
      const held = this.#lookUp(name) || this.#values.get(name);
      return held === undefined || held === value;
    };
    const names = namesFor(owner, secret);
    let name = names.find(isFree);
    for (let number = 2; name === undefined; number++) name = [`${names.at(-1)}_${number}`].find(isFree);
    return name;
  }
}
