import type { ChatEvent, ItemOf, Verdict } from '../../../shared/chat.ts';
import { DotdeckError } from '../../../shared/errors.ts';
import { grantOf } from '../permissions.ts';

/** The window answers a question in a later request than the one that asked it, so the calls that ask wait here. */
export class OpenQuestions {
  readonly #byItemId = new Map<number, { sessionId: string; call: ItemOf<'tool'>; answer(verdict: Verdict): void }>();

  ask(sessionId: string, call: ItemOf<'tool'>): Promise<Verdict> {
    return new Promise((answer) => this.#byItemId.set(call.id, { sessionId, call, answer }));
  }

  /** A question is forgotten once its call has moved on, whether it was answered or stopped. */
  follow(event: ChatEvent): void {
    if (event.type === 'item' && event.item.type === 'tool' && event.item.state !== 'asking')
      this.#byItemId.delete(event.item.id);
  }

  answer(sessionId: string, itemId: number, verdict: Verdict): void {
    const question = this.#byItemId.get(itemId);
    if (question?.sessionId !== sessionId) throw new DotdeckError('stale', 'That question is no longer open here.');
    // A grant that is mistyped throws here, which leaves the question open.
    grantOf(verdict, question.call);
    question.answer(verdict);
  }
}
