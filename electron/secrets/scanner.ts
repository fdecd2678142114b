// The scanner decides what a secret is, for all of Dotdeck. Each finding has a score, and each use has a threshold.
// Warning has the highest, so whatever `check` warns of is also masked.
import { unescape as unescapeUrl } from 'node:querystring';
import { fold } from '../formats/names.ts';
import { isMap } from '../formats/values.ts';
import { findPasswordOptions } from './password-options.ts';
import { isLongHex, isUuid, looksRandom } from './randomness.ts';
import { mergeSpans, type Span } from './spans.ts';
import { findKeyBlocks, findShapes, isPlaceholder } from './token-shapes.ts';
import { flagIn, writtenValues } from './written-values.ts';

/**
 * The value stands where secrets are common, as in a query. A manifest hides it there, but it is not looked for
 * elsewhere.
 */
export const MASK_IN_PLACE = 1;
/** The value may well be a secret, so it is masked wherever it turns up. */
const MASK_EVERYWHERE = 2;
/** The value very likely is a secret: `check` warns of it, and a fix or an import makes it a variable. */
const WARN = 3;

interface Finding extends Span {
  score: number;
}

export interface LiteralSecret extends Span {
  /** These keys lead to the text, as `['env', 'API_KEY']` or `['args', 2]` do. */
  at: (string | number)[];
  text: string;
}

// Names are tested in lower case, with `_` between their words.
const SECRET_ENDING = /(?:key|token|secret|passw(?:or)?d|passphrase|authorization)$/;
const SHORT_SECRET_ENDING = /(?:^|_)(?:pat|pass|auth|bearer|cookie|credentials?)$|._pwd?$/;
const SECRET_WORD = /key|token|secret|passw(?:or)?d|(?:^|_)pat_/;
const SURE_NAME =
  /secret|passw|passphrase|(?:token|auth(?:orization)?|pat|pass|pwd?|bearer|credentials?)$|(?:api|access|private|master|signing|encryption|license)_?key/;
const UNRELATED_WORD =
  /tokeni[sz]|key(?:board|chain|cloak|ring|map|word|bind|frame|stone|_?vault)|(?:mon|tur|hot|hoc|don)key|secretar/g;
// Codex's `env_http_headers` hold the names of variables, and Git's `GIT_CONFIG_KEY_0` that of a setting.
const HARMLESS_NAME =
  /^(?:env_http_headers|git_config_key)_|(?:public|publishable|project|sort|primary|foreign|partition|cache|idempotency|issue|space)_?key$|(?:^|_)(?:[be]os|pad|unk|stop|page)_token$|^(?:no|skip|disable|enable|use|require|allow)_(?:\w+_)?(?:auth|credentials|cookie)$|^(?:no|with|without)_(?:api_)?(?:key|token|password)$/;
/** These say something about a secret, such as where it is or how long it lasts. */
const ABOUT_A_SECRET =
  /_(?:path|file|dir|port|url|uri|endpoint|host|name|env|var|type|mode|method|header|prefix|format|helper|command|cmd|limit|count|budget|size|length|ttl|timeout|expiry|expiration|expires(?:_in)?|lifetime|duration|issuer|audience|namespace|encoding|hasher|email|enabled|required|algorithm|scopes?|store|provider|region|version)$/;
const QUANTITY = /(?:^|_)(?:max|min|num|per|limit|count|budget|total)(?:_|$)|tokens/;

const SWITCH =
  /^(?:true|false|yes|no|on|off|none|null|auto|default|enabled|disabled|required|optional|oauth2?|oidc|basic|bearer|jwt|api[_-]?key|include|omit|same-origin|[01]|\*+)?$/i;
const PATH =
  /^(?:~|\.{0,2})\/[\w.@-]+(?:\/[\w.@ -]+)*\/?$|^[a-z]:[\\/]|^[\w./\\-]+\.(?:json|ya?ml|toml|txt|pem|key|crt|p8|p12|pub|[cm]?[jt]s|py)$/i;
/** A reference is a variable in any tool's syntax, or a command's output. */
const REFERENCE = /\$\{|\{\{|\{(?:env|file):|^\$\w+$|^\$[A-Z_]+\/|^\$\(|^%\w+%$/;
const ONLY_REFERENCES = /^(?:[A-Za-z]+ )?(?:\$\{(?:env:)?[A-Za-z_]\w*\})+$/;
const SCHEME = /^(?:Bearer|Basic|Token)(?: +|$)/i;
const PLAIN_HEADER = /^(?:accept(?:-.*)?|content-.*|user-agent|origin|referer|.*-version)$/i;

/** People use words such as "postgres" or "changeme" as passwords on their own machines, and in much else. */
export function isPlainWord(text: string): boolean {
  return /^[A-Za-z][a-z]{0,11}$/.test(text);
}

/** A distinctive value can be masked in every text and hit little else. */
export function isDistinctive(value: string): boolean {
  return value.length >= 8 && !isPlainWord(value);
}

/** Words under a key that need not mean a credential may be a mere name, as in `STORAGE_KEY=auth_token`. */
export function mayBeName(name: string, value: string): boolean {
  return name !== '' && !SURE_NAME.test(wordsOf(name)) && /^[a-z]{1,12}(?:[_./:-][a-z]{1,12}){1,3}$/i.test(value);
}

/** One scheme word may stand before the references. */
export function isOnlyReferences(value: string): boolean {
  return ONLY_REFERENCES.test(value);
}

const wordsOf = (name: string) =>
  name
    .slice(-100)
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/[^A-Za-z\d]+/g, '_')
    .replace(/^_|_$/g, '')
    .toLowerCase();

const HINT_OF_SECRET = /key|token|secret|pass|auth|pat|pw|bearer|cookie|credential/i;

/** A value under this name gets this score, unless the value itself says otherwise. */
function scoreOfName(name: string): number {
  if (!HINT_OF_SECRET.test(name)) return 0;
  const written = wordsOf(name);
  const words = written.replace(UNRELATED_WORD, '');
  const least = SECRET_ENDING.test(written) ? MASK_IN_PLACE : 0;
  if (HARMLESS_NAME.test(words) || ABOUT_A_SECRET.test(words)) return least;
  if (words !== 'key' && (SECRET_ENDING.test(words) || SHORT_SECRET_ENDING.test(words) || name === 'Pwd')) return WARN;
  return SECRET_WORD.test(words) ? MASK_EVERYWHERE : least;
}

/** A value may be a switch, a number, a path or an address, although its name suggests a secret. */
function isSetting(name: string, value: string): boolean {
  if (/^\d[\d_.,]*[kms]?$/i.test(value) && !SWITCH.test(value)) {
    const words = wordsOf(name);
    return QUANTITY.test(words) || (value.length < 8 && !/pass|pw|secret/.test(words));
  }
  // A key in base64 can start with a slash.
  if (PATH.test(value)) return !(/^[A-Za-z\d+/]+$/.test(value) && looksRandom(value));
  // One in base64url can start with dashes.
  const flag = /^--[a-z][\w-]*(?==|$)|^-[a-z]$/i.exec(value);
  if (flag) return !looksRandom(flag[0]);
  return SWITCH.test(value) || /^[\w+]+:\/\//.test(value);
}

function scoreOf(name: string, value: string): number {
  const score = scoreOfName(name);
  if (score === 0) return 0;
  // A bare `key` is mostly the name of a field, and a variable's own name stands in for its value.
  const namesAField = value === name || (/^keys?$/.test(wordsOf(name)) && !/\d/.test(value) && !looksRandom(value));
  if (score === MASK_IN_PLACE || namesAField || isSetting(name, value) || REFERENCE.test(value) || isPlaceholder(value))
    return SECRET_ENDING.test(wordsOf(name)) ? MASK_IN_PLACE : 0;
  const isGenerated = looksRandom(value) || isLongHex(value);
  return isGenerated && !/(?:id|hash|sha\d*|public)$/i.test(name) ? WARN : score;
}

/** The findings in one text are added in no order, and may overlap. */
class Findings {
  readonly all: Finding[] = [];
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }

  add(start: number, end: number, score: number, name = ''): void {
    if (score > 0 && end > start && !isOnlyReferences(this.text.slice(start, end)))
      this.all.push({ start, end, score, name });
  }

  /** A scheme word such as `Bearer` is no part of a named value's secret, and itself announces one. */
  addNamed(start: number, end: number, name: string): void {
    const from = start + (SCHEME.exec(this.text.slice(start, end))?.[0].length ?? 0);
    const value = this.text.slice(from, end);
    const isAnnounced = from > start && /^[\w+/=.~-]+$/.test(value) && (/\d/.test(value) || looksRandom(value));
    this.add(from, end, Math.max(scoreOf(name, value), isAnnounced ? scoreOf('token', value) : 0), name);
    const fallback = /^\$\{[\w:]+:-([^${}]+)\}$/.exec(value)?.[1];
    if (fallback && !isPlainWord(fallback))
      this.add(end - 1 - fallback.length, end - 1, Math.min(scoreOf(name, fallback), MASK_EVERYWHERE), name);
    if (from > start && SECRET_ENDING.test(wordsOf(name))) this.add(start, end, MASK_IN_PLACE);
  }

  /** A server may take its key in a header of any name. */
  addHeader(start: number, end: number, name: string): void {
    const value = this.text.slice(start, end);
    if (!PLAIN_HEADER.test(name) && !REFERENCE.test(value)) this.add(start, end, MASK_EVERYWHERE, name);
  }
}

// A password may hold any character, so the user part runs to the last @. Only on the web are a path or a query with
// an @ common, so there it ends at the host, and digits before a path or a query are a port.
// A run with no @ matches too, so that it is not searched again from each `://` inside it.
const LOGIN = /(?<=:\/\/)(?:(?<!https?:\/\/)[^\s/?#:@]*:\S*|[^\s/?#]*@|[^\s/?#:@]*:(?!\d+(?:\/|\?\w+=))[^\s@]*@?)/gi;
const QUERY_VALUE = /[?&]([^\s=&#?]*)=([^\s&#]+)/g;

/** A proxy or a Go database address has no scheme. The port sets it apart from `npm:name@1.2.3`. */
const BARE_LOGIN = /^[\w.%\\-]+:([^\s/]+)@(?:[a-z\d.-]+:\d+(?:\/|$)|tcp\()/di;
/** curl takes `--user name:password`. Docker's flag of that name takes a user and a group. */
const USER_FLAG_VALUE = /^[^\s:]+:(?!\d+$|[a-z]+$)(\S+)$/d;

function scanAddresses(found: Findings, key: string): void {
  const { text } = found;
  const login = (/^(?:-u|--(?:proxy-)?user)$/.test(key) ? USER_FLAG_VALUE : BARE_LOGIN).exec(text);
  if (login?.[1] && !/@sha\d+:/.test(text))
    found.add(...(login.indices?.[1] ?? [0, 0]), scoreOf('password', login[1]), 'password');
  for (const { 0: run, index: start } of text.includes('://') ? text.matchAll(LOGIN) : []) {
    const length = run.lastIndexOf('@');
    if (length === -1 || /^@sha\d+:/.test(run.slice(length))) continue;
    const colon = run.slice(0, length).search(/(?<!\$\{env):/);
    found.add(start, start + (colon === -1 ? length : colon), MASK_IN_PLACE);
    if (colon === -1) continue;
    // After a slash the @ may belong to the path or the query instead.
    found.add(start + colon + 1, start + length, MASK_IN_PLACE);
    const written = run.slice(colon + 1, length);
    const password = /^([^/]*)@[^/@]*\/[^?]*\?\w+=/.exec(written)?.[1] ?? written;
    const isInPath = /^\d+(?:\/|\?\w+=)/.test(password);
    const score = isInPath || REFERENCE.test(password) || isPlaceholder(password) ? MASK_IN_PLACE : WARN;
    found.add(start + colon + 1, start + colon + 1 + password.length, score, 'password');
  }
  for (const { 0: all, 1: name = '', 2: value = '', index } of text.includes('=') ? text.matchAll(QUERY_VALUE) : []) {
    const [start, end] = [index + all.length - value.length, index + all.length];
    found.add(start, end, MASK_IN_PLACE);
    // Elsewhere these names mean other things.
    const secret = /^[^"']*/.exec(value)?.[0] ?? '';
    if (name === 'key') found.add(start, start + secret.length, scoreOf('api-key', secret), 'api-key');
    if (/^(?:sig|code|(?:x-\w+-)?signature)$/i.test(name) && secret.length >= 20)
      found.add(start, start + secret.length, scoreOf('token', secret), name);
  }
}

// This pattern finds `token=…`, `"apiKey":"…"`, `Authorization: …` and `--token …`, anywhere in a command line or an
// address.
const NAME = /(?<![\w.-])(?<!\$\{)([\w.-]+)(=|\\?["']\s*:\s*|:(?!\/\/) *|(?:["']?, *| +)(?=\S))/g;
const QUOTED_VALUE = /\\"(.*?)(?:\\"|$)|"([^"\\]*(?:\\.[^"\\]*)*)|'([^']*)/dsy;
const BARE_VALUE = /((?:(?:Bearer|Basic|Token) +)?[^\s&;"']+)/diy;
const BARE_ITEM = /((?:(?:Bearer|Basic|Token) +)?(?:\$\{[^\s{}]*\}|[^\s&;"',\]}])+)/diy;
const PROSE = /^`|^[A-Za-z][a-z]{0,15}[.,:)]?$/;
const isHeaderFlag = (name: string) => name === '-H' || name === '--header';

function scanHeaderLine(found: Findings, start: number, end: number): void {
  found.add(start, end, MASK_IN_PLACE);
  const [lead, name] = /^([\w-]+): */.exec(found.text.slice(start, end)) ?? [];
  if (!lead || !name) return;
  found.addHeader(start + lead.length, end, name);
  found.addNamed(start + lead.length, end, name);
}

function scanNamedValues(found: Findings): void {
  const { text } = found;
  if (!HINT_OF_SECRET.test(text) && !/-H|--header/.test(text)) return;
  // An argument that is one assignment or one header has no quotes to say where its value ends.
  const firstName = /^(?:--?[\w-]+=(?=[\w.-]+[=:]))?/.exec(text)?.[0].length ?? 0;
  const isOneWord = !/\s/.test(text);
  NAME.lastIndex = 0;
  for (let match = NAME.exec(text); match; match = NAME.exec(text)) {
    const [, name = '', separator = ''] = match;
    const isAfterFlag = !/[=:]/.test(separator);
    if (isAfterFlag && !name.startsWith('-')) continue;
    if (!isHeaderFlag(name) && scoreOfName(name) === 0) continue;

    const from = NAME.lastIndex;
    const bare = /[:,]/.test(separator) ? BARE_ITEM : BARE_VALUE;
    QUOTED_VALUE.lastIndex = from;
    bare.lastIndex = from;
    const quoted = QUOTED_VALUE.exec(text);
    let [start, end] = (quoted ?? bare.exec(text))?.indices?.findLast(Boolean) ?? [from, from];
    if (isAfterFlag && /^--[a-z-]+$/.test(text.slice(start, end))) continue;
    if (!quoted && !isAfterFlag && (match.index === 0 || match.index === firstName)) {
      if (isHeaderFlag(name) || SECRET_ENDING.test(wordsOf(name))) found.add(from, text.length, MASK_IN_PLACE);
      const isWhole = separator === '=' ? isOneWord && !/[&;][\w.-]+=/.test(text) : !text.includes('\n');
      if (isWhole || (name.startsWith('-') && !/ -|\n/.test(text))) end = text.length;
    } else if (!quoted && separator.startsWith(':') && PROSE.test(text.slice(start, end))) {
      // This is prose, as in "invalid token: expired".
      continue;
    }
    if (isHeaderFlag(name)) scanHeaderLine(found, start, end);
    else found.addNamed(start, end, name);
    // An unquoted header goes on after its name, which must be read as one.
    if (!isHeaderFlag(name) || quoted) NAME.lastIndex = Math.max(from, end);
    else if (end - start > 100) NAME.lastIndex = end;
  }
}

function passwordsGivenIn(text: string): Finding[] {
  return findPasswordOptions(text).map((span) => ({
    ...span,
    score: scoreOf(span.name, text.slice(span.start, span.end)),
  }));
}

/** `name` is the text's key, or the flag before it. */
function scan(text: string, name: string, isHeader = false): Finding[] {
  const found = new Findings(text);
  const [start, end] = [text.length - text.trimStart().length, text.trimEnd().length];
  if (isHeaderFlag(name)) scanHeaderLine(found, 0, text.length);
  else if (/^-H[\w-]+:/.test(text)) scanHeaderLine(found, 2, text.length);
  else if (!(name.startsWith('-') && /^--[a-z-]+$/.test(text))) found.addNamed(start, end, name);
  if (isHeader) found.addHeader(start, end, name);
  // Nothing says what this is, so it could as well be the ID of a folder, which the agent needs to see.
  if (end - start >= 24 && /^[\w+=-]+$/.test(text) && !text.startsWith('-') && looksRandom(text))
    found.add(start, end, MASK_IN_PLACE);
  scanAddresses(found, name);
  scanNamedValues(found);
  for (const { start, end, score, name } of passwordsGivenIn(text)) found.add(start, end, score, name);
  for (const shape of findShapes(text, true))
    found.add(shape.start, shape.end, WARN, shape.end - shape.start === text.length ? name : shape.name);
  for (const key of findKeyBlocks(text)) if (key.lines.length > 0) found.add(key.start, key.end, WARN, 'private-key');
  return found.all;
}

const reaching = (threshold: number, findings: Finding[]) => findings.filter(({ score }) => score >= threshold);

/**
 * The text is one setting, such as an argument or an address, and `name` is its key or the flag before it. The spans
 * are in order.
 */
export function findSecrets(text: string, name: string, threshold: number): Span[] {
  return mergeSpans(reaching(threshold, scan(text, name)));
}

/** All that stands under a secret key of free-form data is masked in place. */
export function isSecretKey(key: string): boolean {
  return scoreOfName(key) === WARN || SECRET_ENDING.test(wordsOf(key)) || /^env$|headers$/.test(fold(key));
}

/** The result lists the texts of a server or a preset that can hold a secret, each with its findings. */
function scanSettings(holder: object): { at: LiteralSecret['at']; text: string; findings: Finding[] }[] {
  const within = (at: LiteralSecret['at'], text: unknown, name: string, isHeader = false) =>
    typeof text === 'string' ? [{ at, text, findings: scan(text, name, isHeader) }] : [];
  return Object.entries(holder).flatMap(([key, value]: [string, unknown]) => {
    const folded = fold(key);
    if (/^(?:env|headers|oauth)$/.test(folded) && isMap(value))
      return Object.entries(value).flatMap(([name, text]) => within([key, name], text, name, folded === 'headers'));
    if (folded === 'args' && Array.isArray(value))
      return value.flatMap((text, index) => within([key, index], text, flagIn(value[index - 1])));
    return /^(?:args|command|url|baseurl|apikey)$/.test(folded) ? within([key], value, key) : [];
  });
}

function secretsReaching(threshold: number, holder: object): LiteralSecret[] {
  return scanSettings(holder).flatMap(({ at, text, findings }) =>
    mergeSpans(reaching(threshold, findings)).map((span) => ({ ...span, at, text })),
  );
}

/** `check` warns of these secrets. `holder` is a server or a preset, as its file has it or as its entry's `fields`. */
export function findLiteralSecrets(holder: object): LiteralSecret[] {
  return secretsReaching(WARN, holder);
}

/** The values of `secretsInSettings` stand at these places. */
export function findSecretsInSettings(holder: object): LiteralSecret[] {
  return secretsReaching(MASK_EVERYWHERE, holder);
}

function valuesOf(text: string, findings: readonly Span[]): string[] {
  return findings.flatMap(({ start, end, name }) => {
    const value = text.slice(start, end);
    // A program that is given an address may print its password decoded.
    return name === 'password' && value.includes('%') ? [value, unescapeUrl(value)] : [value];
  });
}

/** These values of a server's or a preset's settings are masked everywhere. */
export function secretsInSettings(holder: object): string[] {
  return scanSettings(holder).flatMap(({ text, findings }) => valuesOf(text, reaching(MASK_EVERYWHERE, findings)));
}

/**
 * These parts of a variable's value are masked everywhere. The value is the real one, so nothing in it is a reference
 * or a placeholder.
 */
export function secretsInVariable(name: string, value: string): string[] {
  const isNamed = scoreOfName(name) >= MASK_EVERYWHERE && !isSetting(name, value);
  return [...(isNamed ? [value] : []), ...valuesOf(value, reaching(WARN, scan(value, '')))];
}

/** A variable of such a name is a secret, unless its value shows otherwise. */
export function isSecretName(name: string): boolean {
  return scoreOfName(name) >= MASK_EVERYWHERE;
}

/** The key is one of another tool's server. */
export function isSignInKey(key: string): boolean {
  return isSecretName(key) || /auth|token|credential|header|^env_?file$|^scopes$|^targetAudience$/i.test(key);
}

/**
 * A value is unexplained when it is generated, and not named as a hash or an ID. In a file of credentials, that makes
 * it a secret.
 */
function isUnexplained(name: string, value: string): boolean {
  if (
    /(?:^|_)(?:u?u?ids?|sha\d*|hash|commit|rev|digest|integrity|checksum|version|model|public)(?:_|$)/.test(
      wordsOf(name),
    )
  )
    return false;
  if (!/^[^\s:@]{12,}$/.test(value) || REFERENCE.test(value) || isPlaceholder(value) || isUuid(value)) return false;
  if (looksRandom(value)) return !isSetting(name, value);
  const isMixed = (part: string) => part.length >= 8 && /\d[a-z]+\d|[a-z]\d+[a-z]+\d/i.test(part);
  return name !== '' && !/[/.]/.test(value) && value.split(/[_-]/).some(isMixed);
}

/** In a `.env` file all that follows the sign is the value, even if it reads as code or a variable in lower case. */
const ASSIGNMENT = /^(?:export )?([A-Z][A-Z\d_]*)=(?!["']|\$[A-Z_{(][^a-z]*$|\$[{(])(\S+)$/dgm;
/** Rails' `master.key` and Docker's secrets are one value with no name. Forty hexadecimal digits are a commit. */
const LONE_VALUE = /^\s*(?![\da-f]{40}\s*$)(?=\S*[a-z]\d+[a-z]|\S*\d[a-z]+\d)([^\s=:/.]{12,})\s*$/di;

/** Only their place in a file of credentials gives these secrets away. */
function findByPlace(source: string): Span[] {
  const spanOf = (match: RegExpExecArray, name: string): Span => {
    const [start = 0, end = 0] = match.indices?.at(-1) ?? [];
    return { start, end, name };
  };
  const lone = LONE_VALUE.exec(source);
  if (lone) return [spanOf(lone, '')];
  return [...source.matchAll(ASSIGNMENT)].flatMap((match) => {
    const [, name = '', value = ''] = match;
    const isSecret = scoreOfName(name) === WARN && /[$([{]/.test(value) && !isSetting(name, value);
    return isSecret && !isPlaceholder(value) && !/\$\{|\{\{/.test(value) ? spanOf(match, name) : [];
  });
}

/** The source is the text of a settings file, which need not parse. Each span comes with the secret's values. */
export function findSecretsInFile(source: string, holdsCredentials = false): (Span & { values: string[] })[] {
  // A command may go on over several lines.
  const passwords = reaching(MASK_EVERYWHERE, passwordsGivenIn(source));
  const whole = [...findShapes(source), ...passwords, ...(holdsCredentials ? findByPlace(source) : [])];
  const found = whole.map((span) => ({ ...span, values: valuesOf(source, [span]) }));
  for (const { name, text, offsetOf } of writtenValues(source)) {
    const spans: Span[] = reaching(MASK_EVERYWHERE, scan(text, name));
    if (holdsCredentials && isUnexplained(name, text)) spans.push({ start: 0, end: text.length, name });
    for (const span of spans)
      found.push({ ...span, start: offsetOf(span.start), end: offsetOf(span.end), values: valuesOf(text, [span]) });
  }
  return found;
}
