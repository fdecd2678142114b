// This file reads what a handler's exit code and output mean, by Claude Code's contract.
import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import type { HookEvent } from '../../../shared/hooks.ts';
import type { ShellResult } from '../run-shell-line.ts';
import type { Input } from './tool-terms.ts';

export interface Answer {
  /** The hook objects, for this reason. What that prevents depends on the event. */
  objection?: string;
  /** The user must be asked about the call, for this reason. */
  question?: string;
  /** The whole run must end, for this reason. */
  stop?: string;
  /** The model is to read this. */
  context?: string;
  /** The user is to read this. */
  message?: string;
  /** The hook did not work, which prevents nothing. */
  failure?: string;
  updatedInput?: Input;
  updatedOutput?: unknown;
}

/** Claude Code has the same limit on each text. */
const MAX_CHARACTERS = 10_000;
const NO_REASON = 'It gave no reason.';
const PRINTS_CONTEXT: readonly HookEvent[] = ['SessionStart', 'UserPromptSubmit'];
const CANNOT_OBJECT: readonly HookEvent[] = ['SessionStart', 'SubagentStart'];

const text = z.string().nullish();
const outputSchema = z.object({
  continue: z.boolean().nullish(),
  stopReason: text,
  systemMessage: text,
  decision: z.enum(['block', 'deny', 'approve', 'allow']).nullish(),
  reason: text,
  hookSpecificOutput: z
    .object({
      permissionDecision: z.enum(['allow', 'deny', 'ask', 'defer']).nullish(),
      permissionDecisionReason: text,
      additionalContext: text,
      updatedInput: z.record(z.string(), z.unknown()).nullish(),
      updatedToolOutput: z.unknown().optional(),
      updatedMCPToolOutput: z.unknown().optional(),
    })
    .nullish(),
});

function tidy(written: string | null | undefined): string | undefined {
  const plain = stripVTControlCharacters(written ?? '').trim();
  if (plain.length <= MAX_CHARACTERS) return plain || undefined;
  return `${plain.slice(0, MAX_CHARACTERS).toWellFormed()}\n[Cut after ${MAX_CHARACTERS} characters.]`;
}

function fromJson(output: z.infer<typeof outputSchema>, event: HookEvent, stderr: string | undefined): Answer {
  const own = output.hookSpecificOutput ?? {};
  const decision = event === 'PreToolUse' ? own.permissionDecision : undefined;
  const reason = tidy(own.permissionDecisionReason) ?? tidy(output.reason) ?? stderr ?? NO_REASON;
  const objects = decision === 'deny' || output.decision === 'block' || output.decision === 'deny';
  return {
    objection: objects ? reason : undefined,
    // A call cannot be put off here, and asking is nearest to that. An `allow` changes nothing.
    question: decision === 'ask' || decision === 'defer' ? reason : undefined,
    stop: output.continue === false ? (tidy(output.stopReason) ?? NO_REASON) : undefined,
    context: event === 'PreCompact' ? undefined : tidy(own.additionalContext),
    message: tidy(output.systemMessage),
    updatedInput: (event === 'PreToolUse' && own.updatedInput) || undefined,
    updatedOutput: event === 'PostToolUse' ? (own.updatedToolOutput ?? own.updatedMCPToolOutput) : undefined,
  };
}

/** The result is undefined for plain text. */
function readJson({ stdout, stderr, isCut }: ShellResult, event: HookEvent): Answer | undefined {
  const written = stdout.trim();
  if (!written.startsWith('{')) return undefined;
  try {
    const checked = outputSchema.safeParse(JSON.parse(written));
    if (checked.success) return fromJson(checked.data, event, tidy(stderr));
    const [issue] = checked.error.issues;
    return { failure: `Its JSON was not used, since ${issue?.path.join('.')} is wrong: ${issue?.message}` };
  } catch {
    if (PRINTS_CONTEXT.includes(event)) return undefined;
    return { failure: `Its output was not used, since it is ${isCut ? 'too long' : 'not valid JSON'}.` };
  }
}

export function readAnswer(result: ShellResult, event: HookEvent, seconds: number): Answer {
  const { code, signal, timedOut, stdout } = result;
  if (timedOut) return { failure: `It was ended at its time limit of ${seconds} s.` };
  const stderr = tidy(result.stderr);
  const json = readJson(result, event);
  const ending = [signal ? `It was ended by the signal ${signal}.` : `It exited with the code ${code}.`, stderr ?? []];
  const plain: Answer =
    code === 0
      ? { context: PRINTS_CONTEXT.includes(event) ? tidy(stdout) : undefined }
      : { failure: ending.flat().join('\n') };
  const answer: Answer =
    code === 2 ? { ...json, failure: undefined, objection: json?.objection ?? stderr ?? NO_REASON } : (json ?? plain);
  if (answer.objection === undefined || !CANNOT_OBJECT.includes(event)) return answer;
  return { ...answer, objection: undefined, failure: `${event} cannot be blocked. ${answer.objection}` };
}
