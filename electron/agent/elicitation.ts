import type { ItemOf } from '../../shared/chat.ts';
import { describeDeclined } from '../../shared/servers.ts';
import { unlessAborted } from '../base/abort.ts';
import type { Elicitor } from './built-in/tools/tool.ts';
import type { Run } from './run.ts';

/** How the server behind one call reaches the user. Where nobody can be asked, the run needs attention. */
export function elicitorFor(run: Run, call: ItemOf<'tool'>): Elicitor {
  const { elicit } = run.permissions;
  if (!elicit)
    return {
      onDeclined: (request) => run.reasons.push({ code: 'input_declined', message: describeDeclined(request) }),
    };
  return {
    elicit: (elicitation, signal) =>
      run.oneQuestionAtATime(async () => {
        signal.throwIfAborted();
        const close = () => call.elicitation && run.transcript.update(call, { elicitation: undefined });
        run.transcript.update(call, { elicitation });
        return unlessAborted(elicit(elicitation, signal), signal).finally(close);
      }),
  };
}
