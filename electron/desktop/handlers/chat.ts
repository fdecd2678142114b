import type { ItemOf, Verdict } from '../../../shared/chat.ts';
import { DotdeckError, messageOf } from '../../../shared/errors.ts';
import { grantOf } from '../../agent/permissions.ts';
import type { SendOptions } from '../../agent/sessions/chat.ts';
import { awaitAnswer } from '../elicitations.ts';
import type { Context, HandlersOf } from './context.ts';

interface OneSession {
  workspaceId: string;
  sessionId: string;
}

export function chatHandlers({ workspaces, send, shell }: Context): HandlersOf<'chat'> {
  /** By item ID. */
  const questions = new Map<number, { sessionId: string; call: ItemOf<'tool'>; answer(verdict: Verdict): void }>();
  const chatsOf = ({ workspaceId }: { workspaceId: string }) => workspaces.get(workspaceId).chats();
  const chatOf = async (input: OneSession) => (await chatsOf(input)).chat(input.sessionId);
  const watch = ({ result }: { result: Promise<unknown> }) =>
    void result.catch((error) => send('app.notice', { message: messageOf(error) }));

  const optionsFor = ({ workspaceId, sessionId }: OneSession): SendOptions => ({
    onEvent(event) {
      if (event.type === 'item' && event.item.type === 'tool' && event.item.state !== 'asking')
        questions.delete(event.item.id);
      send('chat.event', { workspaceId, sessionId, event });
    },
    ask: (call) => new Promise((answer) => questions.set(call.id, { sessionId, call, answer })),
    elicit: awaitAnswer,
  });

  const controls = {
    stop: async (input: OneSession) => (await chatOf(input)).stop(),
    retry: async (input: OneSession) => watch(await (await chatOf(input)).retry(optionsFor(input))),
    compact: async (input: OneSession) => (await chatOf(input)).compact(optionsFor(input)),
    refreshPrompt: async (input: OneSession) => (await chatsOf(input)).refreshPrompt(input.sessionId),
  };

  return {
    'chat.choices': async (input) => (await chatsOf(input)).choices(input.profileId),
    'chat.list': async (input) => (await chatsOf(input)).sessions.page(input.search),
    'chat.create': async (input) => (await chatsOf(input)).create(input.choice),
    'chat.open': async (input) => (await chatsOf(input)).open(input.sessionId),
    'chat.send': async (input) => watch(await (await chatOf(input)).send(input.text, optionsFor(input))),
    'chat.control': (input) => controls[input.action](input),
    'chat.decide'({ sessionId, itemId, verdict }) {
      const question = questions.get(itemId);
      if (question?.sessionId !== sessionId) throw new DotdeckError('stale', 'That question is no longer open here.');
      // A grant that is mistyped leaves the question open.
      grantOf(verdict, question.call);
      question.answer(verdict);
    },
    'chat.rename': async (input) => (await chatsOf(input)).rename(input.sessionId, input.title),
    'chat.switchModel': async (input) => (await chatsOf(input)).switchModel(input.sessionId, input.presetId),
    'chat.delete': async (input) => (await chatsOf(input)).delete(input.sessionId),
    async 'chat.context'(input) {
      const context = (await chatsOf(input)).sessions.contexts(input.sessionId, input.contextId)[input.contextId];
      if (!context)
        throw new DotdeckError('not_found', 'This session does not hold what the model received for that answer.');
      return context;
    },
    async 'chat.export'(input) {
      const chats = await chatsOf(input);
      const name = chats.sessions
        .get(input.sessionId)
        .title.replace(/[^\p{L}\p{N}]+/gu, '-')
        .slice(0, 60)
        .replace(/^-|-$/g, '');
      const file = await shell.chooseWhereToSave(`${name || 'session'}.json`);
      const { writeSessionFile } = await import('../../agent/sessions/session-file.ts');
      if (file) writeSessionFile(file, await chats.export(input.sessionId));
      return file !== undefined;
    },
    async 'chat.import'(input) {
      const [file, { readSessionFile }] = await Promise.all([
        shell.chooseJsonFile(),
        import('../../agent/sessions/session-file.ts'),
      ]);
      return file ? (await chatsOf(input)).import(readSessionFile(file)) : null;
    },
    'chat.grants': async (input) => (await chatsOf(input)).sessions.grantList(input.sessionId),
    'chat.revokeGrant': async (input) => void (await chatsOf(input)).sessions.revokeGrant(input.grant, input.sessionId),
    'chat.preview': async (input) => (await chatsOf(input)).preview(),
  };
}
