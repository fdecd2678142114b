import { Ban, CircleStop, CircleX, LoaderCircle, type LucideIcon, Webhook } from 'lucide-react';
import { describeHook, type ItemOf } from '../../shared/chat.ts';
import { revealInvisible } from '../../shared/invisible.ts';
import { SourceLink } from '../components/SourceLink.tsx';
import { Card, Excerpt } from './Card.tsx';

const BADGES: Partial<Record<ItemOf<'hook'>['state'], { label: string; icon: LucideIcon; tone: string }>> = {
  blocked: { label: 'Blocked', icon: Ban, tone: 'warning' },
  failed: { label: 'Failed', icon: CircleX, tone: 'error' },
  interrupted: { label: 'Interrupted', icon: CircleStop, tone: 'warning' },
};

/** A hook with nothing to say is one faint line. Any other is a card, which starts open if it has words for the user. */
export function HookRow({ item }: { item: ItemOf<'hook'> }) {
  const { id, state, command, source, text, sent } = item;
  const subject = revealInvisible(describeHook(item));
  if (state === 'running' || (state === 'done' && !text && !sent)) {
    return (
      <p className="inline quiet-hook" title={revealInvisible(command)}>
        {state === 'running' ? <LoaderCircle className="spinning" /> : <Webhook />}
        <span className="truncate">{[`Hook ${subject}`, text].filter(Boolean).join(' · ')}</span>
      </p>
    );
  }
  const badge = BADGES[state];
  const aside = badge && (
    <span className="tag toned" data-tone={badge.tone}>
      <badge.icon />
      {badge.label}
    </span>
  );
  return (
    <Card id={id} icon={Webhook} title="hook" subject={subject} aside={aside} startsOpen={text !== ''}>
      <SourceLink source={source} />
      <Excerpt label="Command">{revealInvisible(command)}</Excerpt>
      {text && !sent.includes(text) && <Excerpt label="Output">{text}</Excerpt>}
      {sent && <Excerpt label="Sent to the model">{sent}</Excerpt>}
    </Card>
  );
}
