/**
 * A reference is `${NAME}`, `${env:NAME}` or `${NAME:-default}`. The groups are the name and the default, which holds
 * no reference.
 */
export const VARIABLE_REFERENCE = /\$\{(?:env:)?([A-Za-z_]\w*)(?::-((?:(?!\$\{)[^}])*))?\}/g;

/** The names are sorted, and each comes once. */
export function variablesIn(texts: readonly (string | null)[]): string[] {
  const names = texts.flatMap((text) => [...(text ?? '').matchAll(VARIABLE_REFERENCE)].map((match) => match[1] ?? ''));
  return [...new Set(names)].sort();
}

export function isHttpUrl(text: string): boolean {
  return /^https?:\/\//i.test(text) && URL.canParse(text);
}

/** A text may become an http(s) URL once its variables expand. One that starts with a variable can become anything. */
export function couldBeHttpUrl(text: string): boolean {
  // A digit is valid wherever a variable may stand: in the port as well as in the host's name.
  return text.startsWith('${') || isHttpUrl(text.replace(/(?<=:)\$\{[^{}]*\}/g, '1').replace(/\$\{[^{}]*\}/g, 'a'));
}
