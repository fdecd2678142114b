// This file picks the handlers for an event, checks that each is still trusted, runs them and records what they did.
import pLimit from 'p-limit';
import type { ApprovalRef } from '../../../shared/approvals.ts';
import type { ItemOf } from '../../../shared/chat.ts';
import { DotdeckError, messageOf } from '../../../shared/errors.ts';
import { type HookEvent, isToolEvent } from '../../../shared/hooks.ts';
import type { HookHandler } from '../../../shared/manifest.ts';
import { awaitsReview } from '../../../shared/task-rules.ts';
import { effective, type ResolvedEntryOf } from '../../protocol/entry.ts';
import { maskText } from '../../secrets/masking.ts';
import { type Activation, howToReview } from '../../trust/activation.ts';
import { isSent, lineOf, omissionsIn, whyNotRun } from '../../trust/hook-handlers.ts';
import { approvableHook } from '../../trust/kinds/hook.ts';
import { runShellLine, type ShellOptions } from '../run-shell-line.ts';
import type { Transcript } from '../sessions/transcript.ts';
import { type Answer, readAnswer } from './answers.ts';
import type { Subject } from './matching.ts';
import type { Input } from './tool-terms.ts';

type Hook = ResolvedEntryOf<'hook'>;

export interface HooksOptions extends Pick<ShellOptions, 'services' | 'folder' | 'signal'> {
  activation: Activation;
  transcript: Transcript;
  /** Its state has the latest decisions. */
  workspace: { readonly state: { activation?: Activation } };
  /** A hook may print a guarded file before any tool has had its values masked, so this runs before the first. */
  learnSecrets(words: string): Promise<void>;
  /** A hook can end the whole run through this, delegates included. */
  stop?(why: DotdeckError): void;
  /** Nobody reads a task's transcript as it comes, so a task is also told here of a hook that did not work. */
  onTrouble?(message: string): void;
}

export interface Occasion extends Subject {
  event: HookEvent;
  /** The parent is the `delegate` call under which it happens. */
  parentId: number | null;
  /** The handlers get these beside the fields that every event has. */
  fields?: Input;
  /** The hooks with these keys are left out. */
  except?: ReadonlySet<string>;
}

/** An outcome is one handler's answer. `forModel` has what the model is to be told of it, and may be empty. */
export type Outcome = Answer & { hook: Hook; forModel: string };

interface Match {
  hook: Hook;
  handler: HookHandler;
}

const DEFAULT_SECONDS = 600;
/** The user waits for these hooks before anything happens. */
const PROMPT_SECONDS = 30;
const MAX_SECONDS = 24 * 60 * 60;
const MAX_AT_ONCE = 8;

const isInBackground = ({ extra }: HookHandler) => extra?.async === true || extra?.asyncRewake === true;
const textOf = (handler: HookHandler) => [lineOf(handler)].flat().join(' ');
const nameOf = ({ id }: Hook) => `The hook "${id}"`;

function secondsOf({ timeout, event }: HookHandler): number {
  if (timeout !== null && timeout > 0) return Math.min(timeout, MAX_SECONDS);
  return event === 'UserPromptSubmit' ? PROMPT_SECONDS : DEFAULT_SECONDS;
}

function wordsForModel(hook: Hook, event: HookEvent, { objection, context }: Answer): string {
  const isForUser = event === 'UserPromptSubmit' || event === 'PreCompact';
  if (objection !== undefined && isForUser) return '';
  const does = event === 'PreToolUse' ? 'blocked this call' : isToolEvent(event) ? 'objects' : 'asks you to go on';
  return [objection && `${nameOf(hook)} ${does}: ${objection}`, context && `${nameOf(hook)} adds:\n${context}`]
    .filter(Boolean)
    .join('\n\n');
}

/** A handler in the background has nothing left to decide when it ends. */
function withoutDecisions({ failure, message, ...decisions }: Answer): Answer {
  const lost = decisions.objection ?? decisions.question ?? decisions.stop ?? decisions.context;
  return { message, failure: failure ?? (lost && `It ran in the background, so this was not acted on: ${lost}`) };
}

/** One run has one of these, for the lead and its delegates. */
export class Hooks {
  readonly #with: HooksOptions;
  readonly #hooks: Hook[];
  readonly #background: Promise<unknown>[] = [];
  readonly #limit = pLimit(MAX_AT_ONCE);
  #masking: Promise<void> | undefined;

  constructor(options: HooksOptions) {
    this.#with = options;
    this.#hooks = effective(options.activation.entries, 'hook');
  }

  has(event: HookEvent): boolean {
    return this.#hooks.some(({ fields }) => fields.handlers.some((handler) => handler.event === event));
  }

  /** The user is told which hooks wait for approval, and what is left out of the others. */
  tellOmissions(): void {
    for (const { entry, state, fingerprint } of this.#with.activation.approvals.filter(awaitsReview))
      if (entry.kind === 'hook' && entry.fields.handlers.some(isSent))
        this.#tellWaiting(entry, fingerprint, state === 'changed');
    for (const hook of this.#hooks) {
      const omissions = omissionsIn(hook.fields.handlers);
      if (omissions.length > 0) this.#tell(`${nameOf(hook)} is not used in full. ${omissions.join(' ')}`);
    }
  }

  /** The handlers run side by side, and the outcomes are in the order of the files. It throws once the run is stopped. */
  async fire(occasion: Occasion): Promise<Outcome[]> {
    if (!this.has(occasion.event)) return [];
    const matches = await this.#matches(occasion);
    if (matches.length === 0) return [];
    this.#masking ??= this.#with.learnSecrets(
      this.#hooks.flatMap(({ fields }) => fields.handlers.map(textOf)).join('\n'),
    );
    await this.#masking;

    const hooks = [...new Set(matches.map(({ hook }) => hook))];
    const refusals = hooks.flatMap((hook) => this.#refusal(hook, occasion) ?? []);
    const trusted = matches.filter((match) => !refusals.some(({ hook }) => hook === match.hook));
    const byLine = Map.groupBy(trusted, ({ handler }) => JSON.stringify([lineOf(handler), isInBackground(handler)]));
    const awaited: Promise<Outcome>[] = [];
    for (const [match] of byLine.values()) {
      if (!match) continue;
      // A script can change while its handler waits for a place.
      const mustWait = this.#limit.activeCount + this.#limit.pendingCount >= MAX_AT_ONCE;
      const start = () => (mustWait && this.#refusal(match.hook, occasion)) || this.#run(match, occasion);
      if (isInBackground(match.handler)) this.#background.push(this.#run(match, occasion).catch(() => {}));
      else awaited.push(this.#limit(start));
    }
    // No process may outlast a stop, so all are awaited before one's error is thrown.
    await Promise.allSettled(awaited);
    const outcomes = await Promise.all(awaited);

    const stopping = outcomes.find(({ stop }) => stop !== undefined);
    // At its own end the lead stops anyway, with a whole answer.
    if (stopping && occasion.event !== 'Stop') {
      const why = new DotdeckError('stopped', `${nameOf(stopping.hook)} stopped the agent: ${stopping.stop}`);
      this.#with.stop?.(why);
      if (!occasion.event.startsWith('PostToolUse')) throw why;
    }
    return [...refusals, ...outcomes];
  }

  /** The promise settles once the handlers in the background have ended. */
  async ended(): Promise<void> {
    await Promise.all(this.#background);
  }

  async #matches(occasion: Occasion): Promise<Match[]> {
    const { isMeantFor } = await import('./matching.ts');
    const { folder, activation } = this.#with;
    const isMatch = ({ hook, handler }: Match) => {
      try {
        return isMeantFor(handler, occasion, folder, activation.resolution.config.userHome);
      } catch (error) {
        this.#tell(
          `${nameOf(hook)} has a handler for ${handler.event} that does not run, since ${messageOf(error)}.`,
          true,
        );
        return false;
      }
    };
    return this.#hooks
      .filter(({ key }) => !occasion.except?.has(key))
      .flatMap((hook) => hook.fields.handlers.map((handler) => ({ hook, handler })))
      .filter(({ handler }) => handler.event === occasion.event && whyNotRun(handler) === null)
      .filter(isMatch);
  }

  /** The result is undefined while the hook, with its scripts as they are at this moment, may run. */
  #refusal(hook: Hook, { event }: Occasion): Outcome | undefined {
    const { activation, workspace } = this.#with;
    const now = approvableHook(hook, activation.resolution);
    if (!now) return undefined;
    const decisionIn = ({ approvals }: Activation) => approvals.find(({ entry }) => entry.key === hook.key);
    // The user can approve or revoke while the agent works.
    const latest = decisionIn(workspace.state.activation ?? activation) ?? decisionIn(activation);
    const { approvedFingerprint, deniedFingerprint } = latest?.decision ?? {};
    if (approvedFingerprint === now.fingerprint && deniedFingerprint !== now.fingerprint) return undefined;

    const hasChanged = Boolean(approvedFingerprint) && deniedFingerprint !== now.fingerprint;
    if (deniedFingerprint !== now.fingerprint) this.#tellWaiting(hook, now.fingerprint, hasChanged);
    // The agent must not get past a guard by editing its script.
    const question =
      hasChanged && event === 'PreToolUse' ? 'It has changed, so it could not check the call.' : undefined;
    return { hook, forModel: '', question };
  }

  #tellWaiting(hook: Hook, fingerprint: string, hasChanged: boolean): void {
    const name =
      hook.source.layer === 'workspace'
        ? `The workspace's hook "${hook.id}"`
        : `Your hook "${hook.id}" names a script of this workspace. It`;
    const how = howToReview('hook', hook.id);
    const state = hasChanged ? 'has changed and waits for approval' : 'waits for approval';
    this.#tell(`${name} ${state}, so it does not run. ${how}`, hasChanged, { kind: 'hook', id: hook.id, fingerprint });
  }

  /** A notice is given once, and one about a hook that waits is given again if the hook has changed or run since. */
  #tell(written: string, isTrouble = false, review?: ApprovalRef): void {
    const { transcript, services, onTrouble } = this.#with;
    const text = services.environment.redactor.text(written);
    const last = transcript.items.findLast((item) =>
      item.type === 'hook'
        ? item.hookId === review?.id
        : item.type === 'notice' && item.text === text && item.review?.fingerprint === review?.fingerprint,
    );
    if (last?.type === 'notice') return;
    transcript.add({
      type: 'notice',
      parentId: null,
      level: 'info',
      text,
      ...(review && { review }),
    });
    if (isTrouble) onTrouble?.(text);
  }

  async #run({ hook, handler }: Match, occasion: Occasion): Promise<Outcome> {
    const { transcript, signal, onTrouble } = this.#with;
    const { event, parentId, names } = occasion;
    signal.throwIfAborted();
    const status = handler.extra?.statusMessage;
    const item = transcript.add({
      type: 'hook',
      parentId,
      hookId: hook.id,
      source: hook.source,
      event,
      subject: names?.[0] ?? '',
      command: maskText(textOf(handler)),
      state: 'running',
      text: typeof status === 'string' ? status : '',
      sent: '',
    });
    const given = await this.#answerOf(handler, occasion);
    const answer = isInBackground(handler) ? withoutDecisions(given) : given;
    const { objection, question, stop, failure, message } = answer;
    const state: ItemOf<'hook'>['state'] = (objection ?? stop) ? 'blocked' : failure ? 'failed' : 'done';
    const text = [objection, question, stop, failure, message].filter(Boolean).join('\n');
    transcript.update(item, { state, text, sent: wordsForModel(hook, event, answer) });
    if (failure) onTrouble?.(`${nameOf(hook)} failed at ${event}. ${failure}`);
    return { ...answer, hook, forModel: item.sent };
  }

  async #answerOf(handler: HookHandler, { event, fields }: Occasion): Promise<Answer> {
    const { services, transcript, folder, signal } = this.#with;
    // Dotdeck keeps no file of the transcript, but some scripts fail if the key is missing.
    const common = { session_id: transcript.sessionId, transcript_path: '', cwd: folder, permission_mode: 'default' };
    const written = lineOf(handler) ?? '';
    const line =
      typeof written === 'string'
        ? written
        : written.map((word) => word.replace(/\$\{CLAUDE_PROJECT_DIR\}/g, () => folder));
    const seconds = secondsOf(handler);
    try {
      const result = await runShellLine(line, {
        ...{ services, folder, signal, seconds },
        label: 'hook',
        input: `${JSON.stringify({ ...common, hook_event_name: event, ...fields })}\n`,
        variables: { CLAUDE_PROJECT_DIR: folder },
      });
      return readAnswer(result, event, seconds);
    } catch (error) {
      signal.throwIfAborted();
      return { failure: messageOf(error) };
    }
  }
}
