// The tools give a hook no name, so a handler is known by a signature: short hashes of all that it says, of its script,
// and of when it runs. The last two still match after an edit. A copy's fingerprint lists its signatures.
import { hash } from 'node:crypto';
import type { HookHandler } from '../../../../shared/manifest.ts';
import { fingerprintOf } from '../../../protocol/fingerprint.ts';
import { mapStrings } from '../../../secrets/masking.ts';
import { findLiteralSecrets } from '../../../secrets/scanner.ts';
import { plainCommand, subjectOf } from '../../../tools/formats/hook-commands.ts';
import { LABELS } from '../../../tools/formats/hook-formats.ts';
import { plainMatcher } from '../../../tools/formats/hook-matchers.ts';
import { omit } from '../../../tools/formats/keys.ts';

const HIDDEN = '***';
const SIGNATURE = /^[\w-]{16}$/;

/** Each handler is asked about several times for each tool. */
const scanned = new WeakMap<HookHandler, string[]>();

function secretsIn(handler: HookHandler): string[] {
  const known = scanned.get(handler);
  if (known) return known;
  const { command, extra = {} } = handler;
  const texts = Object.values(extra).filter((value) => typeof value === 'string');
  const secrets = [{ ...extra, command }, ...texts.map((text) => ({ command: text }))]
    .flatMap(findLiteralSecrets)
    .map(({ text, start, end }) => text.slice(start, end));
  scanned.set(handler, secrets);
  return secrets;
}

export const hasSecret = (handler: HookHandler) => secretsIn(handler).length > 0;

export function withoutSecrets(handler: HookHandler): HookHandler {
  const secrets = secretsIn(handler);
  return mapStrings(handler, (text) => secrets.reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text));
}

/** This is what a handler of any type runs, or is sent to. */
export function actionOf({ command, extra = {} }: HookHandler): string {
  const words = [command ?? extra.url ?? extra.prompt ?? extra.tool ?? extra.exec ?? '', extra.args ?? []];
  return plainCommand(words.flat().join(' '));
}

function meaningOf(handler: HookHandler): HookHandler {
  const { matcher, command, extra = {}, ...rest } = withoutSecrets(handler);
  return { ...rest, matcher: plainMatcher(matcher), command: command && plainCommand(command), extra };
}

export function signatureOf(handler: HookHandler): string {
  const meaning = meaningOf(handler);
  const short = (text: string, length: number) => hash('sha256', text, 'base64url').slice(0, length);
  const [script, when] = [subjectOf(actionOf(meaning)), `${meaning.event} ${meaning.matcher}`];
  return short(fingerprintOf(meaning), 8) + short(script, 4) + short(when, 4);
}

export const withoutLabels = (handler: HookHandler) => ({ ...handler, extra: omit(handler.extra ?? {}, LABELS) });

/** A variable that starts a path holds no secret. */
const withoutVariables = (text: string) => text.replace(/\$(?:\w+\b|\{\w+\})(?!"?\/)/g, HIDDEN);

/** A handler with a literal secret has the same result as one with a variable in that place. */
export const secretlessFingerprintOf = (handler: HookHandler) =>
  fingerprintOf(mapStrings(meaningOf(handler), withoutVariables));

/** Two versions of a handler run the same command at the same event. */
export const eventAndActionOf = (handler: HookHandler) =>
  `${handler.event} ${withoutVariables(actionOf(withoutSecrets(handler)))}`;

export const signaturesOf = (items: readonly { signature: string }[]) =>
  new Set(items.map(({ signature }) => signature));
export const onePerSignature = <T extends { signature: string }>(items: readonly T[]) => [
  ...new Map(items.map((item) => [item.signature, item])).values(),
];

export const toFingerprint = (signatures: Iterable<string>) => [...new Set(signatures)].sort().join('.');
export const signaturesIn = (fingerprint: string) =>
  fingerprint.split('.').filter((signature) => SIGNATURE.test(signature));

interface Signed {
  signature: string;
  /** This is missing for a handler that only a record remembers. */
  handler?: HookHandler;
}

const withWords = <T extends Signed>(item: T) => ({
  item,
  words: new Set(item.handler ? actionOf(item.handler).split(/\W+/) : []),
});

/** The result is below 1, so it only breaks a tie. */
const likeness = (a: ReadonlySet<string>, b: ReadonlySet<string>) =>
  [...a].filter((word) => b.has(word)).length / (a.size + b.size + 1);

/**
 * The result leads from each of `before` to the one of `after` that it most likely became. The two run the same script,
 * or run at the same time. The closest are paired first, so that a neighbour is not taken for an edit.
 */
export function pairEdits<A extends Signed, B extends Signed>(before: readonly A[], after: readonly B[]): Map<A, B> {
  const candidates = before.length > 0 ? after.map(withWords) : [];
  const scored = before.map(withWords).flatMap(({ item: from, words }) =>
    candidates.flatMap(({ item: to, words: others }) => {
      const agrees = (start: number) => from.signature.slice(start, start + 4) === to.signature.slice(start, start + 4);
      const score = (agrees(8) ? 2 : 0) + (agrees(12) ? 1 : 0);
      return score > 0 ? { from, to, score: score + likeness(words, others) } : [];
    }),
  );
  const [pairs, taken] = [new Map<A, B>(), new Set<B>()];
  // An export adds at the end, so the later of two equal candidates is the likelier.
  for (const { from, to } of scored.reverse().sort((a, b) => b.score - a.score)) {
    if (pairs.has(from) || taken.has(to)) continue;
    pairs.set(from, to);
    taken.add(to);
  }
  return pairs;
}

export const runsSameScript = (a: string, b: string) => a.slice(8, 12) === b.slice(8, 12);
