// This file runs the shell lines of the command that a message invokes, as far as they are approved.
import type { ItemOf, Reason } from '../../shared/chat.ts';
import { messageOf } from '../../shared/errors.ts';
import { awaitsReview } from '../../shared/task-rules.ts';
import { summarize } from '../base/summarize.ts';
import { parseInvocation } from '../formats/invocation.ts';
import { shellLinesOf } from '../formats/shell-lines.ts';
import type { ResolvedEntryOf } from '../protocol/entry.ts';
import { maskText } from '../secrets/masking.ts';
import { howToReview, whyWithheld } from '../trust/activation.ts';
import { approvableCommand } from '../trust/kinds/command.ts';
import { expandCommand, invokedCommand } from './invocation.ts';
import type { Run, RunWorkspace } from './run.ts';
import type { Conversation } from './runner.ts';
import { splitArguments } from './skill-placeholders.ts';

type Command = ResolvedEntryOf<'command'>;

export interface LineOptions {
  workspace: RunWorkspace;
  conversation: Conversation;
  effort?: string;
}

const SECONDS = 60;

/** The files and the decision are read again, so that what runs is what is approved now. Null lets a line run. */
async function whyWaiting(command: Command, run: Run, workspace: RunWorkspace): Promise<Reason | null> {
  const { id, key, source } = command;
  if (source.layer !== 'workspace') return null;
  const { approvals, storeProblem } = await workspace.refresh();
  const approval = approvals.find(({ entry }) => entry.key === key);
  const { fingerprint } = approvableCommand(command, run.activation.resolution);
  const isSame = approval?.fingerprint === fingerprint;
  if (isSame && approval.state === 'approved') return null;
  const why = storeProblem ?? (isSame ? whyWithheld(approval) : 'It has changed since this run began.');
  return {
    code: 'command_waiting',
    message: `/${id} was sent with shell lines that did not run. ${why} ${howToReview('command', id)}`,
    ...(isSame && awaitsReview(approval) && { review: { kind: 'command', id, fingerprint } }),
  };
}

/**
 * The arguments travel in variables, whose values a POSIX shell never reads as code. cmd.exe does, so a line gets none
 * on Windows.
 */
function withArguments(line: string, typed: string): { line: string; variables: Record<string, string> } {
  if (process.platform === 'win32') return { line, variables: {} };
  const words = splitArguments(typed).map((word, index) => [`DOTDECK_ARGUMENT_${index + 1}`, word]);
  return {
    line: `set -- ${words.map(([name]) => `"$${name}"`).join(' ')}; ${line}`,
    variables: { ARGUMENTS: typed, ...Object.fromEntries(words) },
  };
}

async function runLine(
  written: string,
  typed: string,
  run: Run,
  conversation: Conversation,
): Promise<{ output: string; failure?: string }> {
  const { line, variables } = withArguments(written, typed);
  try {
    const { output, ...ending } = await conversation.runLine(run, {
      line,
      words: `${written} ${typed}`,
      variables: { ...variables, CLAUDE_PROJECT_DIR: run.folder },
      seconds: SECONDS,
    });
    if (ending.timedOut) return { output, failure: `was stopped at the time limit of ${SECONDS} s.` };
    if (ending.signal) return { output, failure: `was ended by the signal ${ending.signal}.` };
    return ending.code === 0 ? { output } : { output, failure: `ended with exit code ${ending.code}.` };
  } catch (error) {
    run.signal.throwIfAborted();
    return { output: '', failure: `failed. ${messageOf(error)}` };
  }
}

/** The message gets each line's output in place of its mark. What did not run, or failed, makes the run need attention. */
export async function runCommandLines(
  message: ItemOf<'user'>,
  run: Run,
  { workspace, conversation, effort }: LineOptions,
): Promise<void> {
  if (!message.invoked) return;
  const { unrun: text = '', ...invoked } = message.invoked;
  const command = invokedCommand(text, run.activation);
  if (!command || !message.text.startsWith(text)) return;
  const typed = parseInvocation(text)?.rest.trim() ?? '';
  const context = { folder: run.folder, sessionId: run.transcript.sessionId, effort };
  const attachment = message.text.slice(text.length);
  const results: string[] = [];
  const show = () =>
    run.transcript.update(message, {
      invoked: {
        ...invoked,
        source: command.source,
        text: expandCommand(command, text, context, results) + attachment,
      },
    });

  for (const [index, { command: line }] of shellLinesOf(command.fields.body).entries()) {
    const reason = await whyWaiting(command, run, workspace);
    if (reason) return void run.reasons.push(reason);
    run.signal.throwIfAborted();
    const shown = run.services.environment.redactor.text(maskText(line));
    // A stop or a crash leaves this text, and a retry does not repeat a line that may have had its effect.
    results[index] = `[This shell line was interrupted: ${shown}]`;
    show();
    const { output, failure } = await runLine(line, typed, run, conversation);
    results[index] = failure ? `${output}\n[The shell line \`${shown}\` ${failure}]`.trimStart() : output;
    show();
    if (failure)
      run.reasons.push({ code: 'shell_line_failed', message: `In /${command.id}, "${summarize(shown)}" ${failure}` });
  }
}
