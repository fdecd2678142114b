import { once } from 'node:events';
import type { ItemOf, Verdict } from '../../shared/chat.ts';
import { DotdeckError } from '../../shared/errors.ts';
import { FREE_TOOLS } from '../../shared/vocabulary.ts';
import { grantCovers, isSimpleCommand, parseGrant, type ToolUse, whyNotCovered } from '../trust/grants.ts';
import type { Run } from './run.ts';

/** Narrowest first. */
function grantsFor({ tool, server, command }: ToolUse): string[] {
  if (server !== undefined) return [tool, `${server}.*`];
  const simple = command?.trim() ?? '';
  if (!isSimpleCommand(simple)) return [tool];
  // A program and its sub-command, as in `git diff`.
  const prefix = /^[\w./-]+( [a-z][\w-]*(?= |$))?(?= |$)/.exec(simple)?.[0];
  return [...(simple.includes('*') ? [] : [`shell(${simple})`]), ...(prefix ? [`shell(${prefix} *)`] : []), tool];
}

/** The grant that a verdict asks to keep, checked against its call. Throws if it is not one that the call may earn. */
export function grantOf(verdict: Verdict, { question, tool, input }: ItemOf<'tool'>): string | undefined {
  if (verdict.allow !== 'session' && verdict.allow !== 'workspace') return undefined;
  const offered = question?.grants ?? [];
  const grant = verdict.grant ?? offered[0];
  if (grant === undefined || question?.caution)
    throw new DotdeckError('refused', 'This call can only be allowed once.');
  if (offered.includes(grant)) return grant;
  if (grantCovers(parseGrant(grant), { tool, command: String(input.command) })) return parseGrant(grant);
  throw new DotdeckError('refused', `"${grant}" does not cover this call.`);
}

/** Null when the call may run; else what to tell the model. */
export async function findRefusal(
  run: Run,
  call: ItemOf<'tool'>,
  use: ToolUse,
  caution: string | undefined,
): Promise<string | null> {
  const { permissions, transcript, signal } = run;
  const isFree = use.server === undefined && FREE_TOOLS.some((name) => name === use.tool);
  const isAllowed = () => !caution && (isFree || permissions.grants().some((grant) => grantCovers(grant, use)));
  if (isAllowed()) return null;

  const { ask } = permissions;
  const { redactor } = run.services.environment;
  const grants = caution
    ? []
    : grantsFor(use).filter((grant) => grantCovers(grant, use) && !redactor.holdsSecret(grant));
  const reason = caution ? undefined : whyNotCovered(permissions.grants(), use);
  if (!ask) {
    run.refused.add(grants[0] ?? '');
    const why = caution
      ? `${caution} That always needs a person's approval`
      : `${reason ? `${reason} ` : ''}This call has not been granted`;
    return `Refused. ${why}, and nobody is here to ask. Go on without it, and say what you could not do.`;
  }

  return run.oneQuestionAtATime(async () => {
    signal.throwIfAborted();
    // The answer to a question before this one may have covered it.
    if (isAllowed()) return null;
    transcript.update(call, {
      state: 'asking',
      question: { caution: caution ?? null, grants, ...(reason && { reason }) },
    });
    const answered = new AbortController();
    const stopped = once(signal, 'abort', { signal: answered.signal }).then((): Verdict => ({ allow: 'never' }));
    const verdict = await Promise.race([ask({ ...call }, signal), stopped]).finally(() => answered.abort());
    signal.throwIfAborted();
    const grant = grantOf(verdict, call);
    if (grant) permissions.remember?.(grant, verdict.allow === 'session' ? 'session' : 'workspace');
    return verdict.allow === 'never'
      ? 'The user denied this call. Do not repeat it or reach the same end another way; ask what they want instead.'
      : null;
  });
}
