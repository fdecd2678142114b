// The tools give a hook no name, so a handler is known by a mark: short hashes of all that it says, of its script, and of
// when it runs. The last two still lead to a handler that has been edited. A copy's fingerprint lists its marks.
import { hash } from 'node:crypto';
import type { HookHandler } from '../../../shared/manifest.ts';
import { fingerprintOf } from '../../protocol/fingerprint.ts';
import { mapStrings } from '../../secrets/masking.ts';
import { findLiteralSecrets } from '../../secrets/scanner.ts';
import { plainCommand, subjectOf } from '../../tools/formats/hook-commands.ts';
import { LABELS } from '../../tools/formats/hook-formats.ts';
import { plainMatcher } from '../../tools/formats/hook-matchers.ts';
import { omit } from '../../tools/formats/keys.ts';

const HIDDEN = '***';
const MARK = /^[\w-]{16}$/;

function secretsIn({ command, extra = {} }: HookHandler): string[] {
  const texts = Object.values(extra).filter((value) => typeof value === 'string');
  return [{ ...extra, command }, ...texts.map((text) => ({ command: text }))]
    .flatMap(findLiteralSecrets)
    .map(({ text, start, end }) => text.slice(start, end));
}

export const hasSecret = (handler: HookHandler) => secretsIn(handler).length > 0;

export function withoutSecrets(handler: HookHandler): HookHandler {
  const secrets = secretsIn(handler);
  return mapStrings(handler, (text) => secrets.reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text));
}

/** This is what a handler of any type runs, or is sent to. */
export function actionOf({ command, extra = {} }: HookHandler): string {
  const parts = [command ?? extra.url ?? extra.prompt ?? extra.tool ?? extra.exec ?? '', extra.args ?? []];
  return plainCommand(parts.flat().join(' '));
}

function meaningOf(handler: HookHandler): HookHandler {
  const { matcher, command, extra = {}, ...rest } = withoutSecrets(handler);
  return { ...rest, matcher: plainMatcher(matcher), command: command && plainCommand(command), extra };
}

export function markOf(handler: HookHandler): string {
  const meaning = meaningOf(handler);
  const short = (text: string, length: number) => hash('sha256', text, 'base64url').slice(0, length);
  const [script, when] = [subjectOf(actionOf(meaning)), `${meaning.event} ${meaning.matcher}`];
  return short(fingerprintOf(meaning), 8) + short(script, 4) + short(when, 4);
}

export const withoutLabels = (handler: HookHandler) => ({ ...handler, extra: omit(handler.extra ?? {}, LABELS) });

/** A variable that starts a path holds no secret. */
const withoutVariables = (text: string) => text.replace(/\$(?:\w+\b|\{\w+\})(?!"?\/)/g, HIDDEN);

/** A handler with a literal secret has the outline of one with a variable in that place. */
export const outlineOf = (handler: HookHandler) => fingerprintOf(mapStrings(meaningOf(handler), withoutVariables));

/** Two versions of a handler run the same command at the same event. */
export const runOf = (handler: HookHandler) =>
  `${handler.event} ${withoutVariables(actionOf(withoutSecrets(handler)))}`;

export const toFingerprint = (marks: Iterable<string>) => [...new Set(marks)].sort().join('.');
export const marksIn = (fingerprint: string) => fingerprint.split('.').filter((mark) => MARK.test(mark));

interface Marked {
  mark: string;
  /** This is missing for a handler that only a record remembers. */
  handler?: HookHandler;
}

function sharedWords(a: HookHandler | undefined, b: HookHandler | undefined): number {
  const [first, second] = [a, b].map((each) => new Set(each ? actionOf(each).split(/\W+/) : []));
  return [...(first ?? [])].filter((word) => second?.has(word)).length / ((first?.size ?? 0) + (second?.size ?? 0) + 1);
}

/**
 * The result leads from each of `before` to the one of `after` that it most likely became. The two run the same script,
 * or run at the same time. The closest are paired first, so that a neighbour is not taken for an edit.
 */
export function pairEdits<A extends Marked, B extends Marked>(before: readonly A[], after: readonly B[]): Map<A, B> {
  const scored = before.flatMap((from) =>
    after.flatMap((to) => {
      const agrees = (start: number) => from.mark.slice(start, start + 4) === to.mark.slice(start, start + 4);
      const score = (agrees(8) ? 2 : 0) + (agrees(12) ? 1 : 0);
      return score > 0 ? { from, to, score: score + sharedWords(from.handler, to.handler) } : [];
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
