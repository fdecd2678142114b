import { quote } from '../base/diagnostics.ts';
import { VARIABLE_REFERENCE } from '../formats/variables.ts';
import { Untranslatable } from './adapter.ts';

/** What reading one server's texts depends on, and what it finds. */
export interface Reading {
  /** The server runs in the workspace's folder. */
  startsInWorkspace: boolean;
  /** Variables that stand in for what the tool asked the user. */
  prompted: Set<string>;
  /** It holds a `${NAME}` that the tool passes on as it is. */
  hasDeadReference: boolean;
}

/** A tool's way to refer to variables. Dotdeck's side is always `${NAME}` or `${NAME:-default}`. */
export interface VariableStyle {
  write(text: string): string;
  read(text: string, reading: Reading): string;
}

const reference = (name: string, fallback?: string) => `\${${name}${fallback === undefined ? '' : `:-${fallback}`}}`;

/** Drops the `env:` that Dotdeck accepts too. */
export function plainReferences(text: string): string {
  return text.replace(VARIABLE_REFERENCE, (_, name: string, fallback?: string) => reference(name, fallback));
}

function withoutDefaults(spell: (name: string) => string): VariableStyle['write'] {
  return (text) =>
    text.replace(VARIABLE_REFERENCE, (_, name: string, fallback?: string) => {
      // These tools put nothing in place of a variable that is not set.
      if (!fallback) return spell(name);
      if (name === DOLLAR) throw new Untranslatable('It holds a literal ${…}, which this tool has no way to write.');
      throw new Untranslatable(`The variable ${name} has a default, which this tool has no way to write.`);
    });
}

function noteDeadReferences(text: string, reading: Reading): string {
  if (text.search(VARIABLE_REFERENCE) >= 0) reading.hasDeadReference = true;
  return text;
}

const DOLLAR = 'LITERAL_DOLLAR';
/** Expansion makes one pass, so the default of a variable that nobody sets gives a `$` that starts no reference. */
const ESCAPE = `${reference(DOLLAR, '$')}{`;

/** Makes what looks like a reference, such as a shell script's `${f}`, reach the server as it stands. */
export const escapeReferences = (text: string) => text.replace(VARIABLE_REFERENCE, (whole) => ESCAPE + whole.slice(2));
export const unescapeReferences = (text: string) => text.replaceAll(ESCAPE, () => '${');
export const withoutEscapes = (text: string) => text.replaceAll(ESCAPE, '');

/** Variables have keys of their own, which the tool's format deals with. */
export const unchanged: VariableStyle = { write: (text) => text, read: (text) => text };

/** Texts are literal, and variables have no place at all. */
export const literal: VariableStyle = { write: unescapeReferences, read: escapeReferences };

export const braces: VariableStyle = {
  write: (text) => text,
  read(text, reading) {
    if (text.includes('${env:')) reading.hasDeadReference = true;
    return text;
  },
};

const BARE = /\$([A-Za-z_]\w*)/g;

export const bracesOrBare: VariableStyle = {
  write(text) {
    if (text.search(BARE) < 0) return text;
    throw new Untranslatable('It holds a bare $NAME, which is text to Dotdeck and a variable to this tool.');
  },
  read: (text, reading) => braces.read(text, reading).replace(BARE, (_, name: string) => reference(name)),
};

const EDITOR_CONSTANTS = new Map([
  ['userHome', '${HOME}'],
  ['pathSeparator', '/'],
  ['/', '/'],
]);

/** VS Code's, which Cursor shares. */
export const editor: VariableStyle = {
  // Windows has no HOME, and the editor knows the home folder everywhere.
  write: withoutDefaults((name) => (name === 'HOME' ? '${userHome}' : `\${env:${name}}`)),
  read: (text, reading) =>
    text.replace(/\$\{(?:(env|input):)?([^{}]+)\}/g, (whole, source: string | undefined, name: string) => {
      if (source === 'env') return reference(name);
      if (source === 'input') {
        const variable = name
          .replace(/([a-z\d])([A-Z])/g, '$1_$2')
          .replace(/\W+/g, '_')
          .replace(/^(?=\d)/, '_')
          .toUpperCase();
        reading.prompted.add(variable);
        return reference(variable);
      }
      if (name === 'workspaceFolder' && reading.startsInWorkspace) return '.';
      const constant = EDITOR_CONSTANTS.get(name);
      if (constant) return constant;
      if (/^[A-Z_][A-Z\d_]*(?::-|$)/.test(name)) return noteDeadReferences(whole, reading);
      throw new Untranslatable(`It uses ${quote(whole)}, which only the editor can fill in.`);
    }),
};

export const opencodeStyle: VariableStyle = {
  write(text) {
    if (/\{(?:env|file):/.test(text))
      throw new Untranslatable('It holds {env:…} or {file:…}, which is text to Dotdeck and a variable to this tool.');
    return text
      .split(ESCAPE)
      .map(withoutDefaults((name) => `{env:${name}}`))
      .join('${');
  },
  read(text) {
    if (text.includes('{file:'))
      throw new Untranslatable('It takes a value from a file, with {file:…}, which Dotdeck cannot.');
    return escapeReferences(text).replace(/(?<!\$)\{env:(\w+)\}/g, (_, name: string) => reference(name));
  },
};
