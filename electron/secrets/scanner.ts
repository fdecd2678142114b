// Tells a secret from a setting. Masking hides whatever may be secret; this names only what very likely is.
import { fold, isMap } from '../protocol/formats/field.ts';
import { isSecretName, MASK } from './masking.ts';

/** A secret's place in one text, and the name that goes with it there: empty if it has none. */
interface Span {
  start: number;
  end: number;
  name: string;
}

export interface LiteralSecret extends Span {
  /** The keys that lead to the text, such as `['env', 'API_KEY']` or `['args', 2]`. */
  at: (string | number)[];
  text: string;
}

const MORE_SECRET_NAMES = /(?:^|[_.-])(?:pat|pass|passwd|passphrase|auth|authorization|bearer|cookie|credentials?)$/i;
// Codex's `env_http_headers` hold the names of variables.
const HARMLESS_NAMES =
  /^env_http_headers\.|(?:public|publishable|project|sort|primary|partition|cache)[_.-]?key$|^keys?$/i;
// A reference in any tool's syntax, a path, an address, a flag or a switch.
const NOT_A_SECRET =
  /\$\{|\{(?:env|file):|^\$\w+$|^\$\(|^%\w+%$|^(?:~|\.{0,2})\/[\w.-]+(?:\/[\w. -]+)*$|^[a-z]:\\|^\w+:\/\/|^--|^(?:true|false|yes|no|on|off|none|null|oauth|[01]|\*+)?$/i;
const KNOWN_TOKEN =
  /(?<![\w-])(?:(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|AIza|hf_)(?=[\w-]{0,200}[\dA-Z])[\w-]{16,}|AKIA[A-Z\d]{16}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+)/g;
const SCHEME = /^(?:Bearer|Basic|Token)(?: +|$)/i;
const URL_PASSWORD = /:\/\/[^\s/:@]*:(?!\d+[/?#])([^\s/]+)@/dg;
// `?token=…`, `--api-key=…`, `--token …`, `Authorization: Bearer …` and `"apiKey":"…"`, inside a longer text.
const NAMED_VALUE =
  /(?<![\w.${-])([\w.-]+)(?:=["']?|\\?"\s*:\s*\\?"|: *(?!\/\/)|(?<=(?:^|\s)--[\w-]+) +)(?=(?:(?:Bearer|Basic|Token) +)?([^\s&;#"'\\]{1,4096}))/dgi;

export function isLikelySecret(name: string, value: string): boolean {
  return (
    (isSecretName(name) || MORE_SECRET_NAMES.test(name)) && !HARMLESS_NAMES.test(name) && !NOT_A_SECRET.test(value)
  );
}

/** The secrets in one value, in order. `name` is its key, or the flag before it. */
function spansIn(text: string, name: string): Span[] {
  const start = SCHEME.exec(text)?.[0].length ?? 0;
  if (isLikelySecret(name, text.slice(start)) || (start > 0 && isLikelySecret('token', text.slice(start))))
    return [{ start, end: text.length, name }];

  const spans: Span[] = [];
  const add = ([start, end]: [number, number] = [0, 0], name = '') => {
    if (!spans.some((span) => span.start < end && start < span.end)) spans.push({ start, end, name });
  };
  for (const match of text.matchAll(URL_PASSWORD))
    if (isLikelySecret('password', match[1] ?? '')) add(match.indices?.[1], 'password');
  for (const match of text.matchAll(NAMED_VALUE)) {
    const isQueryKey = match[1] === 'key' && /[?&]/.test(text[match.index - 1] ?? '');
    const key = isQueryKey ? 'api-key' : (match[1] ?? '');
    if (isLikelySecret(key, match[2] ?? '')) add(match.indices?.[2], key);
  }
  for (const match of text.matchAll(KNOWN_TOKEN))
    add([match.index, match.index + match[0].length], match[0] === text ? name : '');
  return spans.sort((a, b) => a.start - b.start);
}

const flagIn = (previous: unknown) => (typeof previous === 'string' && /^--?[\w.-]+$/.test(previous) ? previous : '');

/** The literal secrets of a server or a preset, given as its file has it or as its entry's `fields`. */
export function findLiteralSecrets(holder: object): LiteralSecret[] {
  const within = (at: LiteralSecret['at'], text: unknown, name: string) =>
    typeof text === 'string' ? spansIn(text, name).map((span) => ({ ...span, at, text })) : [];
  return Object.entries(holder).flatMap(([key, value]: [string, unknown]) => {
    if (/^(?:env|headers)$/.test(fold(key)) && isMap(value))
      return Object.entries(value).flatMap(([name, text]) => within([key, name], text, name));
    if (fold(key) === 'args' && Array.isArray(value))
      return value.flatMap((text, index) => within([key, index], text, flagIn(value[index - 1])));
    return /^(?:args|command|url|baseurl|apikey)$/.test(fold(key)) ? within([key], value, key) : [];
  });
}

/** Replaces spans that are in order and do not overlap. */
export function replaceSpans<S extends Span>(text: string, spans: readonly S[], by: (span: S) => string): string {
  const pieces = spans.map((span, index) => text.slice(spans[index - 1]?.end ?? 0, span.start) + by(span));
  return pieces.join('') + text.slice(spans.at(-1)?.end ?? 0);
}

// A quoted text with the key before it, if any; or a front matter line whose value has no quotes.
const WRITTEN_VALUE =
  /(?:(?<![\w.-])["']?([\w.-]+)["']?[ \t]*[:=]\s*)?(?:"([^"\\\n]*(?:\\.[^"\\\n]*)*)"|'([^'\n]*)')|^[ \t]*(?:- +|([\w.-]+): +)([^\s"'[{].*)/dgm;

/** Masks the literal secrets in a JSON, TOML or front matter text, whether it parses or not. Lines stay lines. */
export function maskLiteralSecrets(source: string): string {
  const spans: Span[] = [];
  let previous = '';
  for (const match of source.matchAll(WRITTEN_VALUE)) {
    const [from = 0, to = 0] = match.indices?.[2] ?? match.indices?.[3] ?? match.indices?.[5] ?? [];
    const text = source.slice(from, to);
    for (const span of spansIn(text, match[1] ?? match[4] ?? flagIn(previous)))
      spans.push({ ...span, start: from + span.start, end: from + span.end });
    previous = text;
  }
  return replaceSpans(source, spans, () => MASK).replace(KNOWN_TOKEN, MASK);
}
