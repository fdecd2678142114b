// These are the scanner's rules for secrets that give themselves away in any text, even source code or prose. Each rule
// starts at a fixed string and reads a bounded stretch, so the time is linear in the text.
import { isLongHex, isUuid, looksRandom } from './randomness.ts';
import type { Span } from './spans.ts';

/** No shape is longer, which bounds what a stream must hold back. */
const MAX_SHAPE_LENGTH = 16_384;
/** No rule looks further back from the start of a secret. */
export const MAX_CONTEXT_LENGTH = 512;

const alphanumeric = (min: number) => new RegExp(`[A-Za-z\\d]{${min},8192}`, 'y');
const urlSafe = (min: number) => new RegExp(`[\\w-]{${min},8192}`, 'y');
const base64 = (min: number) => new RegExp(`[A-Za-z\\d+/_]{${min},8192}={0,2}`, 'y');

/**
 * Each row has prefixes, and what follows them. The formats agree with gitleaks' rules where it has one, with looser
 * lengths.
 */
const TOKENS: [prefixes: string, rest: RegExp][] = [
  ['ghp_ gho_ ghu_ ghs_ ghr_ github_pat_', /\w{16,8192}(?:\.[\w-]{8,4096}){0,2}/y], // GitHub
  ['glpat- gldt- glrt- glptt- glcbt- gloas- glagent-', /[\w-]{16,8192}(?:\.[a-z\d]{2}\.?[a-z\d]{7,9})?/y], // GitLab
  ['sk-', urlSafe(16)], // OpenAI, Anthropic, OpenRouter, DeepSeek and others
  ['gsk_ xai- pplx- hf_ r8_ csk-', alphanumeric(30)], // Groq, xAI, Perplexity, Hugging Face, Replicate, Cerebras
  ['nvapi- tvly- lsv2_ pcsk_', urlSafe(28)], // NVIDIA, Tavily, LangSmith, Pinecone
  ['AIza GOCSPX- ya29.', urlSafe(24)], // Google
  ['AKIA ASIA', /[A-Z\d]{16}(?![A-Za-z\d])/y], // AWS
  ['ABSK', base64(100)], // Amazon Bedrock
  ['xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp-', urlSafe(16)], // Slack
  ['sk_live_ sk_test_ rk_live_ rk_test_ whsec_', alphanumeric(16)], // Stripe
  ['npm_ ntn_ secret_ lin_api_ rubygems_', alphanumeric(36)], // npm, Notion, Linear, RubyGems
  ['pypi-AgE dckr_pat_ figd_ HRKU- PMAK- xkeysib- sb_secret_', urlSafe(24)], // PyPI, Docker, Figma, Heroku, Postman, Brevo, Supabase
  ['shpat_ shpca_ shppa_ shpss_ dop_v1_ doo_v1_ dor_v1_', alphanumeric(32)], // Shopify, DigitalOcean
  ['sbp_ dapi pul- sntryu_', /[a-f\d]{32,64}(?:-\d)?/y], // Supabase, Databricks, Pulumi, Sentry
  ['sntrys_', /eyJ[\w+/=]{40,8192}/y], // Sentry
  ['glsa_ glc_ ops_eyJ fm2_', base64(32)], // Grafana, 1Password, Fly.io
  ['hvs. hvb. dp.pt. pscale_tkn_ pscale_pw_', urlSafe(32)], // Vault, Doppler, PlanetScale
  ['ATATT', /[\w=-]{60,8192}/y], // Atlassian
  ['AGE-SECRET-KEY-1', alphanumeric(58)], // age
  ['SG.', /[\w-]{22}\.[\w-]{43}/y], // SendGrid
  ['eyJ', /[\w-]{8,4096}\.[\w-]{8,8192}\.[\w-]{1,2048}/y], // A JSON Web Token
];
const REST_BY_PREFIX = new Map(
  TOKENS.flatMap(([all, rest]) => all.split(' ').map((prefix) => [prefix, rest] as const)),
);
const PREFIXES = [...REST_BY_PREFIX.keys()];
// A token starts a word. It may also follow a diff's minus, an escape, or a colour code.
const WORD_START = String.raw`(?<![\w-])|(?<![\w-])-|\\[nrt]|%[\dA-F]{2}|\[[\d;]{0,12}[mK]`;
const AT_WORD_START = new RegExp(`(?<=${WORD_START})`, 'y');
const PREFIX = new RegExp(PREFIXES.join('|').replaceAll('.', '\\.'), 'g');

/** Documentation writes these where a secret would be. */
const PLACEHOLDER = /x{8}|X{8}|EXAMPLE|\.\.\.|…|\*\*\*|^<.*>$|^\[.*\]$|^x{3,}$/;
const PLACEHOLDER_WORD = /(?:^|[_ -])(?:your|placeholder|redacted|replace[_ -]?(?:me|with))(?:[_ -]|$)|[_ -]here$/i;
export const isPlaceholder = (text: string) => PLACEHOLDER.test(text) || PLACEHOLDER_WORD.test(text);

/** Names have these prefixes too, as in `sk-learn-pipeline-v2` or `secret_managerClientOptions`. */
const isGenerated = (rest: string) =>
  looksRandom(rest) || rest.split(/[_.-]/).some((part) => part.length >= 10 && /.{30}|\d|^[A-Z]+$|^(.)\1+$/.test(part));

function addPrefixedTokens(text: string, spans: Span[]): void {
  PREFIX.lastIndex = 0;
  for (let match = PREFIX.exec(text); match; match = PREFIX.exec(text)) {
    const [start, pattern] = [match.index, REST_BY_PREFIX.get(match[0])];
    AT_WORD_START.lastIndex = start;
    if (!pattern || !AT_WORD_START.test(text)) continue;
    pattern.lastIndex = PREFIX.lastIndex;
    const rest = pattern.exec(text)?.[0];
    if (!rest) continue;
    PREFIX.lastIndex += rest.length;
    // Any prefix turns up by chance in an image or a provider's signature.
    const isInBase64 = /^[A-Za-z\d+/]{64}$/.test(text.slice(Math.max(0, start - 64), start));
    if (!isInBase64 && !isPlaceholder(rest) && (match[0] === 'eyJ' || isGenerated(rest)))
      spans.push({ start, end: PREFIX.lastIndex, name: '' });
  }
}

const CREDENTIAL =
  /(?:(?:key|token|secret|password|passwd|_pat|_auth)\\?["']?[ \t]{0,24}(?::[=-]|=>|[:=])[ \t]{0,4}\\?["']?|(?:Bearer|Basic|Authorization: token) )(?=[\w+/.~-]{16})/gi;
const CREDENTIAL_VALUE = /[\w+/.~-]{16,8192}={0,2}/y;
/** Code and APIs call much else a key or a token, such as a page's cursor, which the agent must be able to pass on. */
const CREDENTIAL_NAME =
  /(?:(?:api|access|secret|private|account|auth|refresh|session|bot|oauth)[_-]?(?:key|token)|secret|passw(?:or)?d|_auth)$/i;
const CREDENTIAL_VARIABLE = /^(?!.*(?:PUBLIC|PUBLISHABLE|PAGE|CACHE))[A-Z\d_]*(?:_KEY|TOKEN|_PAT)$/;

/**
 * A credential is a generated value right after a credential's name, or after the scheme of an `Authorization` header.
 */
function addCredentials(text: string, spans: Span[]): void {
  CREDENTIAL.lastIndex = 0;
  for (let match = CREDENTIAL.exec(text); match; match = CREDENTIAL.exec(text)) {
    const start = CREDENTIAL.lastIndex;
    const [before = ''] = /(?<![\w-])[\w-]*$/.exec(text.slice(Math.max(0, match.index - 48), match.index)) ?? [];
    const name = before + (/^\w+/.exec(match[0])?.[0] ?? '');
    const isScheme = /[a-z] $/i.test(match[0]);
    if (!isScheme && !CREDENTIAL_NAME.test(name) && !CREDENTIAL_VARIABLE.test(name)) continue;
    CREDENTIAL_VALUE.lastIndex = start;
    const value = CREDENTIAL_VALUE.exec(text)?.[0] ?? '';
    CREDENTIAL.lastIndex += value.length;
    if ((looksRandom(value) || isLongHex(value)) && !isPlaceholder(value))
      spans.push({ start, end: start + value.length, name: isScheme ? 'token' : name });
  }
}

/** The match starts at an address's `://`. The groups are who signs in, the host, and the path. */
const ADDRESS =
  /:\/\/(?:([^\s/"'`<>\\]{1,400})@)?([\w.:${}[\]-]{0,260})((?:\/[\w.~%+=@:${}-]{0,2048}(?!\/\/)){0,24})/dg;
const SAMPLE_PASSWORD =
  /^(?:(?:my|your|some|the|test|db|super|user)?[_-]?(?:p[a@]ss(?:w[o0]r?d|phrase)?|pwd?|secret|token|(?:api)?[_-]?key)\d?|x-oauth-basic|changeme|example|.{0,3}|[A-Z]+(?:_[A-Z]+)+)$/;
const TEMPLATE = /[{}[\]]|^[$%]\w+%?$|\$\(/;
/** The paths on these hosts hold the IDs of documents, files and commits. */
const DOCUMENT_HOST =
  /(?:^|\.)(?:(?:github|githubusercontent|gitlab|figma|dropbox|youtube|airtable|loom|medium|miro|spotify|notion)\.com|(?:docs|drive|chrome|chromewebstore)\.google\.com|notion\.(?:so|site)|huggingface\.co|bitbucket\.org)$/i;
const BEFORE_ID =
  /^(?:d|ids?|(?:account|app|agent|asset|base|blob|board|channel|commit|database|deployment|doc|document|file|folder|image|org|organization|page|project|server|space|team|tenant|tree|user|workflow|workspace)s?|ipfs|static|sha\d*)$/i;
const BEFORE_SECRET = /^(?:s|k|(?:api[_-]?)?keys?|tokens?|secrets?|auth)$/i;
const WEBHOOK = /^(?:(?:incoming)?web-?hooks?(?:b2|-test)?|hooks?)$/i;
/** Every address on these hosts is secret: they are webhooks, or services that put a key after the version. */
const SECRET_HOST = /(?:^|\.)(?:(?:web)?hooks?\.|infura\.io$|alchemy\.com$|quiknode\.pro$|pipedream\.net$)/i;

/** Where a secret is expected, this is enough. A camel-case name with a version in it is still a name. */
const isLettersAndDigits = (part: string) =>
  /^(?=.*\d)(?=.*[a-z])[a-z\d]{20,}=*$/i.test(part) && !/(?:[A-Z][a-z]{2,}){2}/.test(part);

/**
 * Some parts of an address's path work as a password. `isSetting` says that a program is set up to connect to the
 * address.
 */
function addPathTokens(host: string, path: string, offset: number, isSetting: boolean, spans: Span[]): void {
  if (path.length < 16 || (DOCUMENT_HOST.test(host) && !host.startsWith('mcp.'))) return;
  const parts = path.split('/');
  const isServer = /(?:^|[.-])mcp[.-]/i.test(host) || parts.some((part) => /^(?:mcp|sse)$/i.test(part));
  let isWebhook = SECRET_HOST.test(host);
  let start = offset;
  for (const [index, part] of parts.entries()) {
    const previous = parts[index - 1] ?? '';
    const isSecret = () => {
      if (/^bot\d+:[\w-]{30,}$/.test(part)) return true;
      if (/^hooks\.zapier\.com$/i.test(host)) return index === 4 && /^[a-z\d]{5,}$/i.test(part);
      if (part.length < 16 || BEFORE_ID.test(previous) || /\.[a-z\d]{1,5}$|\$\{/i.test(part)) return false;
      const isRandom = looksRandom(part.replaceAll(/%[\dA-F]{2}/gi, ''));
      if (isServer && BEFORE_SECRET.test(previous) && /^[a-z\d]{24,}$/i.test(part)) return true;
      if (isWebhook || (BEFORE_SECRET.test(previous) && (isServer || isSetting)))
        return isRandom || isUuid(part.slice(0, 36)) || isLettersAndDigits(part);
      // Forty or sixty-four hexadecimal digits are a commit or a digest.
      if (isServer && isLongHex(part)) return part.length !== 40 && part.length !== 64;
      return (isServer || isSetting) && part.length >= 20 && isRandom;
    };
    if (isSecret() && !isPlaceholder(part)) spans.push({ start, end: start + part.length, name: 'token' });
    isWebhook ||= WEBHOOK.test(part);
    start += part.length + 1;
  }
}

function addAddressSecrets(text: string, isSetting: boolean, spans: Span[]): void {
  if (!text.includes('://')) return;
  for (const match of text.matchAll(ADDRESS)) {
    const [, login = '', host = '', path = ''] = match;
    const [user = '', ...rest] = login.split(':');
    const [start, password] = [match.index + 3, rest.join(':')];
    // A Sentry address is meant to be public.
    if ((looksRandom(user) || isLongHex(user)) && !isPlaceholder(user) && !host.endsWith('sentry.io'))
      spans.push({ start, end: start + user.length, name: 'token' });
    const isSample =
      password === user || SAMPLE_PASSWORD.test(password) || SAMPLE_PASSWORD.test(password.toLowerCase());
    // A port before a query reads like a password, and so does an image's tag before its digest.
    const isOther = TEMPLATE.test(password) || /^[^:]*(?::\d+)?[?#]/.test(login) || /^sha\d+:/.test(host);
    if (!isSample && !isOther && !isPlaceholder(password))
      spans.push({ start: start + user.length + 1, end: start + login.length, name: 'password' });
    addPathTokens(host.replace(/:\d+$/, ''), path, match.indices?.[3]?.[0] ?? 0, isSetting, spans);
  }
}

const KEY_HEADER = /-----BEGIN [A-Z\d ]{0,40}PRIVATE KEY(?: BLOCK)?-----/g;
/** A part is a line of the key, or its footer. A `+` that starts a line is left, since it may be a diff's. */
const KEY_PART = /-----(?:END|BEGIN) [A-Z\d ]{0,50}-----|(?<!\\)(?!^\+)[A-Za-z\d+/]{32,8192}={0,2}/m;
/** The gap leaves room for a PEM header such as `DEK-Info`, or for what `grep -n` puts before a line. */
const MAX_KEY_GAP = 200;

/** A block is a private key in PEM form. It `isOpen` when the text ends where more of it could follow. */
export interface KeyBlock {
  start: number;
  bodyStart: number;
  end: number;
  lines: Span[];
  isOpen: boolean;
}

/** A header that no key follows, as in the source of a parser, has no lines. */
export function findKeyBlocks(text: string): KeyBlock[] {
  if (!text.includes('PRIVATE KEY')) return [];
  return Array.from(text.matchAll(KEY_HEADER), ({ index: start, 0: header }) => {
    const bodyStart = start + header.length;
    const lines: Span[] = [];
    const add = (from: number, { length }: string) => lines.push({ start: from, end: from + length, name: '' });
    let end = bodyStart;
    while (end - start < MAX_SHAPE_LENGTH) {
      const near = KEY_PART.exec(text.slice(end, end + MAX_KEY_GAP + 64));
      if (!near || near.index > MAX_KEY_GAP || near[0].startsWith('-----BEGIN')) {
        return { start, bodyStart, end, lines, isOpen: !near && text.length - end < MAX_KEY_GAP + 64 };
      }
      const from = end + near.index;
      if (near[0].startsWith('-----END')) {
        const gap = text.slice(end, from).replace(/\\[nr]/g, '\n\n');
        const last = lastKeyLine(gap, lines.length > 0);
        if (last) add(end + last.index, last[0]);
        return { start, bodyStart, end: from + near[0].length, lines, isOpen: false };
      }
      const line = /^[A-Za-z\d+/]+={0,2}/.exec(text.slice(from, from + MAX_SHAPE_LENGTH))?.[0] ?? '';
      add(from, line);
      end = from + line.length;
    }
    return { start, bodyStart, end, lines, isOpen: false };
  });
}

/** The line before the footer can be of any length. With no line before it, it must stand alone to be a key. */
function lastKeyLine(gap: string, followsOthers: boolean): RegExpExecArray | undefined {
  const words = [...gap.matchAll(/[\w/=][\w+/=-]{3,}/g)];
  const endsLine = ({ 0: word, index }: RegExpExecArray) => /^(?:[\s"']|$)/.test(gap.slice(index + word.length));
  if (followsOthers) return words.find((word) => endsLine(word) && !/^\d+$/.test(word[0]));
  return /^\s+[\w+/=-]{12,}\s+$/.test(gap) && !isPlaceholder(gap.trim()) ? words[0] : undefined;
}

/** These secrets are known by their shape alone. They come in no order and may overlap, and none spans lines. */
export function findShapes(text: string, isSetting = false): Span[] {
  const spans: Span[] = [];
  if (text.length < 12) return spans;
  addPrefixedTokens(text, spans);
  addCredentials(text, spans);
  addAddressSecrets(text, isSetting, spans);
  for (const { lines } of findKeyBlocks(text)) spans.push(...lines);
  return spans;
}

/** The result is where a shape may have begun that more text could complete, or else the text's length. */
export function startOfUnfinishedShape(text: string): number {
  const key = findKeyBlocks(text).find(({ isOpen }) => isOpen);
  if (key) return key.bodyStart;
  const limit = Math.max(0, text.length - MAX_SHAPE_LENGTH);
  let start = text.length;
  while (start > limit && text.charCodeAt(start - 1) > 32) start -= 1;
  if (text.includes('://', start)) return start;
  // Chinese and Japanese put no spaces between words.
  for (let at = start; at < text.length; at += 1) if (text.charCodeAt(at) > 126) start = at + 1;
  const word = text.slice(start).replace(/^-/, '');
  const followsName = /(?:[:=>]|Bearer|Basic|token)[ \t]{1,4}$/i.test(text.slice(Math.max(0, start - 12), start));
  const mayBeToken = PREFIXES.some((prefix) => prefix.startsWith(word) || word.startsWith(prefix));
  return followsName || mayBeToken || !/^[\w-]*[.,!?]*$/.test(word) ? start : text.length;
}
