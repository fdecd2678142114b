import { existsSync } from 'node:fs';
import { isSecretVariable } from './environment.ts';
import { isPlainWord } from './redactor.ts';
import { findLiteralSecrets } from './scanner.ts';

const MIN_LENGTH = 8;
const PLAIN_HEADER = /^(accept(-.*)?|content-.*|user-agent|origin|referer|.*-version)$/i;
// `name=value`, `name: value`, `"name":"value"` and `--name value`, anywhere in a command line or an address.
const NAMED_VALUE = /(?<![\w.-])([\w.-]+)(?=(["']?\s*[=:]\s*| +)["']?((?:Bearer +|Basic +)?[^\s&;"']+))/gi;
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/]+)@/g;

const namesSecret = (name: string) => isSecretVariable(name.replaceAll('-', '_')) || /authorization$/i.test(name);
const inHeader = (name: string, value: string) => (PLAIN_HEADER.test(name) ? [] : [value.trim()]);

function inText(text: string): string[] {
  const named = [...text.matchAll(NAMED_VALUE)].flatMap(([, name = '', separator = '', value = '']) =>
    namesSecret(name) && (separator.trim() || name.startsWith('-')) ? [value] : [],
  );
  return [...named, ...[...text.matchAll(URL_PASSWORD)].map(([, password = '']) => password)];
}

function inArgument(argument: string, previous = ''): string[] {
  if (previous === '-H' || previous === '--header') {
    const [name = '', ...value] = argument.split(':');
    return inHeader(name, value.join(':'));
  }
  return /^-[\w.-]+$/.test(previous) && namesSecret(previous) ? [argument] : inText(argument);
}

/** The secrets in a server's expanded settings, whether a variable gave them or they stand in the file. */
export function secretsIn(settings: {
  args: string[];
  env: Record<string, string>;
  url: string;
  headers: Record<string, string>;
}): string[] {
  const found = [
    ...settings.args.flatMap((argument, index) => inArgument(argument, settings.args[index - 1])),
    ...Object.entries(settings.env).flatMap(([name, value]) => (namesSecret(name) ? [value] : inText(value))),
    ...Object.entries(settings.headers).flatMap(([name, value]) => inHeader(name, value)),
    ...inText(settings.url),
    // Whatever the checks would call a secret, such as a token that is known by its shape.
    ...findLiteralSecrets(settings).map(({ text, start, end }) => text.slice(start, end)),
  ];
  const isFlagOrPath = (value: string) => /^--[a-z-]+$/.test(value) || (/[/\\]/.test(value) && existsSync(value));
  return found
    .flatMap((value) => [value, value.replace(/^(Bearer|Basic|Token) +/i, '')])
    .filter((value) => value.length >= MIN_LENGTH && !isPlainWord(value) && !isFlagOrPath(value));
}
