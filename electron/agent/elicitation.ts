import type { ItemOf } from '../../shared/chat.ts';
import { describeDeclined } from '../../shared/servers.ts';
import { unlessAborted } from '../base/abort.ts';
import type { Asking } from './built-in/tools/tool.ts';
import type { Run } from './run.ts';

/** How the server behind one call reaches the user. Where nobody can be asked, the run needs attention. */
export function askingFor(run: Run, call: ItemOf<'tool'>): Asking {
  const { elicit } = run.permissions;
  if (!elicit)
    return {
      onDeclined: (request) => run.reasons.push({ code: 'input_declined', message: describeDeclined(request) }),
    };
  return {
    elicit: (elicitation, signal) =>
      run.askInTurn(async () => {
        signal.throwIfAborted();
        const close = () => call.elicitation && run.transcript.update(call, { elicitation: undefined });
        run.transcript.update(call, { elicitation });
        return unlessAborted(elicit(elicitation, signal), signal).finally(close);
      }),
  };
}
