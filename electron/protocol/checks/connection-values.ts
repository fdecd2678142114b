// These checks warn of doubtful values in a server or a preset. No message quotes a value, since it may be a secret.

import { quote, type Report } from '../../base/diagnostics.ts';
import { fold } from '../../formats/names.ts';
import { type Field, isMap } from '../../formats/values.ts';
import { findLiteralSecrets } from '../../secrets/scanner.ts';

/** The name must be in upper case and start a word, so that a password with a `$` in it is not taken for a variable. */
const BARE_VARIABLE = /(?<=^|[\s=:/])\$([A-Z_][A-Z\d_]+)\b/g;
const EXPANDED_KEYS = /^(?:command|args|env|cwd|url|headers|oauth|baseurl|apikey|credential)$/;
/** After this flag a shell expands the next argument itself. */
const SCRIPT_FLAG = /^-(?:[a-z]*c|command)$/i;
/** Local model servers take any word for a key, such as "ollama" or "not-needed". */
const FILLER = /^[a-z-]{0,12}$/i;

/** A preset can give its key and its address under several names, and each of them may hold a literal secret. */
export function secretHoldersIn(entry: object): { holder: object; pathOf(at: (string | number)[]): typeof at }[] {
  return Object.entries(entry).flatMap(([key, value]: [string, unknown]) => {
    const name = fold(key);
    if (name === 'credential' || name === 'apikey')
      return FILLER.test(String(value)) ? [] : { holder: { apiKey: value }, pathOf: () => [key] };
    if (name === 'parameters' || name === 'params')
      return isMap(value) ? { holder: value, pathOf: (at: (string | number)[]) => [key, ...at] } : [];
    return { holder: { [key]: value }, pathOf: (at: (string | number)[]) => at };
  });
}

/** The result lists the secrets. Only a workspace's get a warning, since only its files are shared. */
function checkLiteralSecrets(owner: string, field: Field, report: Report): string[] {
  let members: Map<string, Field> | undefined;
  return secretHoldersIn({ [field.key]: field.typed }).flatMap(({ holder, pathOf }) =>
    findLiteralSecrets(holder).map((secret) => {
      if (report.layer === 'workspace') {
        const [, inner] = pathOf(secret.at);
        members ??= new Map(field.members?.().map((member) => [member.key, member]));
        const key = typeof inner === 'string' ? inner : field.key;
        const message = `${quote(key)} of ${quote(owner)} holds what looks like a secret, in a file that a repository shares. Write \${NAME} and set that variable. If the file was ever pushed, replace the secret too.`;
        const at = members.get(String(inner)) ?? field;
        report.add('warning', 'literal_secret', message, at, { fix: 'Replace the secret with a variable' });
      }
      return secret.text.slice(secret.start, secret.end);
    }),
  );
}

function checkBareVariables(field: Field, secrets: readonly string[], report: Report): void {
  // A message about a `$` inside a password would quote the password.
  const inSecrets = new Set(secrets.flatMap((secret) => secret.match(BARE_VARIABLE) ?? []));
  const texts = typeof field.value === 'string' ? [field] : (field.members?.() ?? []);
  for (const [index, text] of texts.entries()) {
    if (typeof text.value !== 'string' || SCRIPT_FLAG.test(String(texts[index - 1]?.value))) continue;
    for (const [from, name] of text.value.matchAll(BARE_VARIABLE)) {
      if (inSecrets.has(from)) continue;
      const to = `\${${name}}`;
      const message = `${from} is passed on as these very characters. To use the variable, write ${to}.`;
      report.add('warning', 'bare_variable', message, text, { fix: `Write ${to}`, replace: { from, to } });
    }
  }
}

/** The result lists the literal secrets in the fields. */
export function checkConnectionValues(owner: string, fields: readonly Field[], report: Report): string[] {
  return fields.flatMap((field) => {
    const secrets = checkLiteralSecrets(owner, field, report);
    if (EXPANDED_KEYS.test(fold(field.key))) checkBareVariables(field, secrets, report);
    return secrets;
  });
}
