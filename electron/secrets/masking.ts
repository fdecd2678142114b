// Hides the secrets that people write into files. Expanded ones never get this far.
import { fold } from '../protocol/formats/field.ts';

export const MASK = '***';

const ONLY_REFERENCES = /^([A-Za-z]+ )?(\$\{(env:)?[A-Za-z_]\w*\})+$/;
const SECRET_ENDING = '(?:key|token|secret|password)';
const SECRET_NAME = new RegExp(`${SECRET_ENDING}$`, 'i');
const FLAG_BEFORE_SECRET = new RegExp(`^-[\\w.-]*${SECRET_ENDING}$`, 'i');
const WHOLE_ASSIGNMENT = new RegExp(`^((?:--?[\\w-]+=)?[\\w.-]*${SECRET_ENDING}=|--header=|-H(?=[\\w-]+:))(.+)$`, 'is');
// The same inside a command line that is one string, as after `sh -c`.
const EMBEDDED = new RegExp(
  `(${SECRET_ENDING}=|(?<=^|\\s)(?:-[\\w.-]*${SECRET_ENDING}|--header)[ =]+|(?<=^|\\s)-H +)("[^"]*"|'[^']*'|[^\\s&;"']+)`,
  'gi',
);
// A password may hold any character, so the user part runs to the last @. Only on the web are a path or a query with
// an @ common, so there it ends at the host, and digits before a path or a query are a port.
// A run with no @ matches too, so that it is not searched again from each `://` inside it.
const URL_USER = /(?<=:\/\/)(?:(?<!https?:\/\/)[^\s/?#:@]*:\S*|[^\s/?#]*@|[^\s/?#:@]*:(?!\d+(?:\/|\?\w+=))[^\s@]*@?)/gi;
const QUERY_VALUE = /([?&][^\s=&#?]*=)([^\s&#]+)/g;
// Settings that are passed as one argument, as in `--config '{"apiKey":"…"}'`.
const JSON_MEMBER = new RegExp(`((?:${SECRET_ENDING}|authorization)"\\s*:\\s*")((?:[^"\\\\]|\\\\.)+)`, 'gi');
// A header after a flag that only its own program knows.
const HEADER_LINE = new RegExp(`^([\\w-]*(?:${SECRET_ENDING}|authorization):(?!//) *)(.+)$`, 'is');

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name);
}

/** A value is shown only when it is nothing but references, after at most a scheme word. */
export function maskValue(value: string): string {
  return ONLY_REFERENCES.test(value) ? value : MASK;
}

export function maskValues(map: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, maskValue(value)]));
}

function maskUser(run: string): string {
  const end = run.lastIndexOf('@');
  if (end === -1) return run;
  const [name = '', ...password] = run.slice(0, end).split(/(?<!\$\{env):/);
  return `${name && maskValue(name)}${password.length === 0 ? '' : `:${maskValue(password.join(':'))}`}${run.slice(end)}`;
}

/** Masks what is secret in a URL or a command line. */
export function maskText(text: string): string {
  const keepName = (_match: string, name: string, value: string) => name + maskValue(value);
  return [QUERY_VALUE, EMBEDDED, JSON_MEMBER].reduce(
    (masked, pattern) => masked.replace(pattern, keepName),
    text.replace(URL_USER, maskUser),
  );
}

export function maskArguments(args: readonly string[]): string[] {
  return args.map((arg, index) => {
    const previous = args[index - 1] ?? '';
    if (previous === '-H' || previous === '--header') return maskValue(arg);
    if (FLAG_BEFORE_SECRET.test(previous) && !/^--[a-z-]+$/.test(arg)) return maskValue(arg);
    const [, name, value] = WHOLE_ASSIGNMENT.exec(arg) ?? HEADER_LINE.exec(arg) ?? [];
    return name && value ? name + maskValue(value) : maskText(arg);
  });
}

function maskNested(value: unknown, isSecret: boolean): unknown {
  if (Array.isArray(value)) {
    const isArguments = !isSecret && value.every((item) => typeof item === 'string');
    return isArguments ? maskArguments(value) : value.map((item) => maskNested(item, isSecret));
  }
  if (typeof value === 'object' && value !== null) return maskParameters({ ...value }, isSecret);
  if (value === null || typeof value === 'boolean') return value;
  if (isSecret) return maskValue(String(value));
  return typeof value === 'string' ? maskText(value) : value;
}

/** Masks free-form data by its keys' names, at any depth. */
export function maskParameters(map: Record<string, unknown>, allSecret = false): Record<string, unknown> {
  const holdsSecrets = (key: string) =>
    isSecretName(key) || /^(env|credential|authorization)$|headers$/.test(fold(key));
  return Object.fromEntries(
    Object.entries(map).map(([key, value]) => [key, maskNested(value, allSecret || holdsSecrets(key))]),
  );
}
