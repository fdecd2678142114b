import { Button } from '../components/Button.tsx';
import { Notice } from '../components/Feedback.tsx';
import { activateWorkspace, useApp } from '../state/app.ts';
import { showView, useNavigation } from '../state/navigation.ts';
import { useQuestions } from './questions.ts';
import { selectSession, useChatState } from './store.ts';

/** A toast points to the oldest question that is not on the screen. */
export function WaitingQuestions() {
  const activeId = useApp((app) => app.activeId);
  const inChat = useNavigation(({ view }) => view === 'chat');
  const shownId = useChatState(activeId, (chat) => chat.sessionId);
  const [first, ...more] = useQuestions().filter(({ sessionId }) => !inChat || sessionId !== shownId);
  if (!first) return null;

  const review = async () => {
    selectSession(first.workspaceId, first.sessionId);
    if (first.workspaceId !== activeId) await activateWorkspace(first.workspaceId);
    showView('chat');
  };
  return (
    <Notice severity="warning" actions={<Button onClick={review}>Review</Button>}>
      <strong>A chat is waiting for you.</strong> {first.item.elicitation ? 'It needs input for' : 'It asks to use'}{' '}
      <code>{first.item.tool}</code>
      {more.length > 0 && `, and ${more.length} more`}.
    </Notice>
  );
}
