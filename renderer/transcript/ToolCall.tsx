import type { ItemOf } from '../../shared/chat.ts';
import { type LineType, readStoredDiff } from '../../shared/diff.ts';
import { revealInvisible } from '../../shared/invisible.ts';
import { countOf } from '../text/format.ts';
import { Excerpt } from './Card.tsx';

const DIFF_TONES: Partial<Record<LineType, string>> = {
  added: 'good',
  removed: 'error',
  header: 'neutral',
  remark: 'neutral',
};

function Diff({ diff }: { diff: string }) {
  // Each run of like lines is one element, so that a whole new file is as quick to draw as one line.
  const runs = readStoredDiff(diff);
  const count = (wanted: LineType) =>
    runs.reduce((sum, { type, lines }) => sum + (type === wanted ? lines.length : 0), 0);
  return (
    <Excerpt label={`Changes · +${count('added')} −${count('removed')}`}>
      {runs.map(({ type, lines }, index) => (
        <span key={index} className="diff-lines" data-tone={DIFF_TONES[type]}>
          {`${revealInvisible(lines.join('\n'))}\n`}
        </span>
      ))}
    </Excerpt>
  );
}

/** The user sees all that a call would do, with nothing cut off or invisible. */
export function ToolCall({ item: { tool, input, diff } }: { item: ItemOf<'tool'> }) {
  if (diff) return <Diff diff={diff} />;
  const { command, ...rest } = input;
  const isCommand = tool === 'shell' && typeof command === 'string';
  const fields = isCommand ? rest : input;
  const lines = isCommand ? command.split('\n').length : 0;
  return (
    <>
      {isCommand && (
        <Excerpt label={lines > 1 ? `Command · ${countOf(lines, 'line')}` : 'Command'}>
          {revealInvisible(command)}
        </Excerpt>
      )}
      {Object.keys(fields).length > 0 && (
        <Excerpt label="Input">{revealInvisible(JSON.stringify(fields, null, 2))}</Excerpt>
      )}
    </>
  );
}
