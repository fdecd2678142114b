import { StreamLanguage, type StreamParser } from '@codemirror/language';
import { classHighlighter, highlightCode } from '@lezer/highlight';

export interface Token {
  text: string;
  classes: string;
}

const clike = () => import('@codemirror/legacy-modes/mode/clike');
const script = () => import('@codemirror/legacy-modes/mode/javascript');

/** A key lists the names that a code fence may give its language. Each grammar loads on first use. */
const GRAMMARS: Record<string, () => Promise<StreamParser<unknown>>> = {
  'js jsx mjs cjs javascript': async () => (await script()).javascript,
  'ts tsx typescript': async () => (await script()).typescript,
  'json jsonc': async () => (await script()).json,
  'c h': async () => (await clike()).c,
  'cpp c++': async () => (await clike()).cpp,
  'cs c# csharp': async () => (await clike()).csharp,
  java: async () => (await clike()).java,
  'kt kotlin': async () => (await clike()).kotlin,
  'css scss': async () => (await import('@codemirror/legacy-modes/mode/css')).sCSS,
  'diff patch': async () => (await import('@codemirror/legacy-modes/mode/diff')).diff,
  'docker dockerfile': async () => (await import('@codemirror/legacy-modes/mode/dockerfile')).dockerFile,
  'go golang': async () => (await import('@codemirror/legacy-modes/mode/go')).go,
  'html xml svg': async () => (await import('@codemirror/legacy-modes/mode/xml')).html,
  'py python': async () => (await import('@codemirror/legacy-modes/mode/python')).python,
  'rb ruby': async () => (await import('@codemirror/legacy-modes/mode/ruby')).ruby,
  'rs rust': async () => (await import('@codemirror/legacy-modes/mode/rust')).rust,
  'sh bash zsh shell console': async () => (await import('@codemirror/legacy-modes/mode/shell')).shell,
  sql: async () => (await import('@codemirror/legacy-modes/mode/sql')).standardSQL,
  swift: async () => (await import('@codemirror/legacy-modes/mode/swift')).swift,
  toml: async () => (await import('@codemirror/legacy-modes/mode/toml')).toml,
  'yml yaml': async () => (await import('@codemirror/legacy-modes/mode/yaml')).yaml,
};

const languages = new Map<string, Promise<StreamLanguage<unknown>>>();

/** The result is null for a language with no grammar here. */
export async function highlight(code: string, name: string): Promise<Token[] | null> {
  const found = Object.entries(GRAMMARS).find(([names]) => names.split(' ').includes(name.toLowerCase()));
  if (!found) return null;
  const [names, load] = found;
  const language = languages.get(names) ?? load().then((grammar) => StreamLanguage.define(grammar));
  languages.set(names, language);
  const tokens: Token[] = [];
  const add = (text: string, classes = '') => tokens.push({ text, classes });
  highlightCode(code, (await language).parser.parse(code), classHighlighter, add, () => add('\n'));
  return tokens;
}
