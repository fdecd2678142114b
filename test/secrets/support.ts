// Tokens are put together as the tests run, so that no scanner takes this repository for a leak.
import { createHash } from 'node:crypto';

const bytes = (seed, length) => createHash('shake256', { outputLength: length }).update(String(seed)).digest();
const from =
  (alphabet) =>
  (length, seed = 0) =>
    Array.from(bytes(seed, length), (byte) => alphabet[byte % alphabet.length]).join('');

const [DIGITS, LOWER] = ['0123456789', 'abcdefghijklmnopqrstuvwxyz'];
export const random = from(DIGITS + LOWER + LOWER.toUpperCase());
export const lowerCase = from(DIGITS + LOWER);
export const hex = from(`${DIGITS}abcdef`);
export const base64 = (length, seed = 0) => bytes(seed, length).toString('base64');
export const uuid = (seed = 0) => hex(32, seed).replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');

export const TOKENS = {
  GitHub: `ghp_${random(36)}`,
  'GitHub, fine-grained': `github_pat_${random(22)}_${random(59, 1)}`,
  GitLab: `glpat-${random(20)}`,
  OpenAI: `sk-proj-${random(74)}`,
  Anthropic: `sk-ant-api03-${random(93)}AA`,
  DeepSeek: `sk-${hex(32)}`,
  Groq: `gsk_${random(52)}`,
  Google: `AIza${random(35)}`,
  AWS: `AKIA${random(16).toUpperCase()}`,
  Slack: `xoxb-${'1234567890'}-${random(24)}`,
  Stripe: `sk_live_${random(24)}`,
  npm: `npm_${random(36)}`,
  'Hugging Face': `hf_${random(34)}`,
  SendGrid: `SG.${random(22)}.${random(43, 1)}`,
  JWT: `eyJ${random(20)}.eyJ${random(40, 1)}.${random(43, 2)}`,
};

export const KEY_LINES = base64(200).match(/.{1,64}/g);
export const pem = (kind = 'RSA PRIVATE KEY') =>
  [`-----BEGIN ${kind}-----`, ...KEY_LINES, `-----END ${kind}-----`].join('\n');
