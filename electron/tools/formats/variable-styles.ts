// Tools refer to environment variables in different ways. A style that only one tool has is in that tool's module.
import { quote } from '../../base/diagnostics.ts';
import { VARIABLE_REFERENCE } from '../../formats/variables.ts';
import { UntranslatableError } from './errors.ts';

/** A style takes from this state what one server's texts depend on, and notes in it what it finds. */
export interface ReadState {
  /** The server runs in the workspace's folder. */
  startsInWorkspace: boolean;
  /** These variables stand in for what the tool asked the user. */
  prompted: Set<string>;
  /** The server holds a `${NAME}` that the tool passes on as it is. */
  hasUnexpandedReference: boolean;
}

/** A style is a tool's way to refer to variables. Dotdeck's side is always `${NAME}` or `${NAME:-default}`. */
export interface VariableStyle {
  write(text: string): string;
  read(text: string, state: ReadState): string;
}

export const reference = (name: string, fallback?: string) =>
  `\${${name}${fallback === undefined ? '' : `:-${fallback}`}}`;

/** The result lacks the `env:` that Dotdeck accepts too. */
export function plainReferences(text: string): string {
  return text.replace(VARIABLE_REFERENCE, (_, name: string, fallback?: string) => reference(name, fallback));
}

/** The result writes references for a tool that has no defaults. */
export function withoutDefaults(spell: (name: string) => string): VariableStyle['write'] {
  return (text) =>
    text.replace(VARIABLE_REFERENCE, (_, name: string, fallback?: string) => {
      // These tools put nothing in place of a variable that is not set.
      if (!fallback) return spell(name);
      if (name === DOLLAR)
        throw new UntranslatableError('It holds a literal ${…}, which this tool has no way to write.');
      throw new UntranslatableError(`The variable ${name} has a default, which this tool has no way to write.`);
    });
}

function noteUnexpandedReferences(text: string, state: ReadState): string {
  if (text.search(VARIABLE_REFERENCE) >= 0) state.hasUnexpandedReference = true;
  return text;
}

const DOLLAR = 'LITERAL_DOLLAR';
/** Expansion makes one pass, so the default of a variable that nobody sets gives a `$` that starts no reference. */
export const ESCAPE = `${reference(DOLLAR, '$')}{`;

/** Escaping makes what looks like a reference, such as a shell script's `${f}`, reach the server as it stands. */
export const escapeReferences = (text: string) => text.replace(VARIABLE_REFERENCE, (whole) => ESCAPE + whole.slice(2));
export const unescapeReferences = (text: string) => text.replaceAll(ESCAPE, () => '${');
export const withoutEscapes = (text: string) => text.replaceAll(ESCAPE, '');

/** Variables have keys of their own, which the tool's format deals with. */
export const unchanged: VariableStyle = { write: (text) => text, read: (text) => text };

/** Texts are literal, and variables have no place at all. */
export const literal: VariableStyle = { write: unescapeReferences, read: escapeReferences };

export const braces: VariableStyle = {
  write: (text) => text,
  read(text, state) {
    if (text.includes('${env:')) state.hasUnexpandedReference = true;
    return text;
  },
};

const EDITOR_CONSTANTS = new Map([
  ['userHome', '${HOME}'],
  ['pathSeparator', '/'],
  ['/', '/'],
]);

/** VS Code and Cursor share this style. */
export const editor: VariableStyle = {
  // Windows has no HOME, and the editor knows the home folder everywhere.
  write: withoutDefaults((name) => (name === 'HOME' ? '${userHome}' : `\${env:${name}}`)),
  read: (text, state) =>
    text.replace(/\$\{(?:(env|input):)?([^{}]+)\}/g, (whole, source: string | undefined, name: string) => {
      if (source === 'env') return reference(name);
      if (source === 'input') {
        const variable = name
          .replace(/([a-z\d])([A-Z])/g, '$1_$2')
          .replace(/\W+/g, '_')
          .replace(/^(?=\d)/, '_')
          .toUpperCase();
        state.prompted.add(variable);
        return reference(variable);
      }
      if (name === 'workspaceFolder' && state.startsInWorkspace) return '.';
      const constant = EDITOR_CONSTANTS.get(name);
      if (constant) return constant;
      if (/^[A-Z_][A-Z\d_]*(?::-|$)/.test(name)) return noteUnexpandedReferences(whole, state);
      throw new UntranslatableError(`It uses ${quote(whole)}, which only the editor can fill in.`);
    }),
};
