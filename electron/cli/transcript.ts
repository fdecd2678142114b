import { stripVTControlCharacters } from 'node:util';
import { type ChatEvent, describeArrival, describeHook, type Item, type ItemOf } from '../../shared/chat.ts';
import { oneLine, paint, plain, write } from './terminal.ts';

const MARKS = { done: '✓', failed: '✕', denied: '✕', interrupted: '✕', postponed: '·' } as const;
const MAX_DETAIL = 160;
const MAX_HOOK_DETAIL = 500;

const NOTICE_COLOURS = { info: 'dim', warning: 'yellow', error: 'red', stopped: 'dim' } as const;

const titleOf = ({ tool, subject }: ItemOf<'tool'>) => oneLine(`${tool} ${subject}`).slice(0, MAX_DETAIL);

/**
 * A command's output goes behind a bar, so that it cannot pass for Dotdeck's own words. A redrawn line becomes a new
 * one.
 */
function quoteOutput(text: string, startsLine = true): string {
  const lines = plain(stripVTControlCharacters(text).replace(/\r+\n?/g, '\n'));
  return (startsLine ? `  │ ${lines}` : lines).replace(/\n(?!$)/g, '\n  │ ');
}

function hookLine(item: ItemOf<'hook'>): string | undefined {
  const { state, text, sent } = item;
  if (state === 'running') return undefined;
  const said = oneLine(text || (sent && 'It added to the context.')).slice(0, MAX_HOOK_DETAIL);
  const title = oneLine(`hook ${describeHook(item)}`);
  return `${state === 'done' ? '✓' : '✕'} ${title}${state === 'done' ? '' : ` ${state}`}${said && `: ${said}`}`;
}

/** What happened beside the answer gets one line, and so does each rule that it brought. Any other item gives undefined. */
function asideOf(item: Item): string | undefined {
  if (item.type === 'notice') return oneLine(item.text);
  if (item.type === 'hook') return hookLine(item);
  if (item.type === 'summary') return 'The earlier conversation was compacted into a summary.';
  if (item.type !== 'tool' || item.state === 'waiting' || item.state === 'asking' || item.state === 'running')
    return undefined;
  // A command's last line says how it ended.
  const detail =
    item.tool === 'shell' && item.output.endsWith(']')
      ? item.output.slice(item.output.lastIndexOf('\n') + 1)
      : item.output;
  const why = item.state === 'postponed' ? 'put off until the model has read the rules for it' : detail;
  return [
    `${MARKS[item.state]} ${titleOf(item)}${item.state === 'done' ? '' : `: ${oneLine(why).slice(0, MAX_DETAIL)}`}`,
    ...(item.arrivals ?? []).map((arrival) => `  ${oneLine(describeArrival(arrival))}`),
  ].join('\n');
}

/** What a command or a rule sent in a message's place follows the message. */
function typedAndSent({ text, invoked }: ItemOf<'user'>): string {
  const sent = invoked?.kind ? `\n  Sent in its place:\n${quoteOutput(invoked.text)}` : '';
  return text.replace(/^/gm, '> ') + sent;
}

export function formatTranscript(items: readonly Item[]): string {
  const blocks = items.flatMap((item) => {
    const isSaid = item.type === 'user' || (item.type === 'answer' && item.state !== 'replaced');
    const text = isSaid
      ? item.text && plain(item.type === 'user' ? typedAndSent(item) : item.text)
      : asideOf(item)?.concat(
          item.type === 'tool' && item.state === 'interrupted' && item.output.includes('\n')
            ? `\n${quoteOutput(item.output.slice(0, item.output.lastIndexOf('\n')))}`
            : '',
        );
    return text ? [item.parentId === null ? text : text.replace(/^/gm, '    ')] : [];
  });
  return blocks.join('\n\n');
}

/** A turn is printed as it happens. The lead's words go to stdout, unless `quiet`, and all else goes to stderr. */
export function createPrinter(quiet: boolean): (event: ChatEvent) => void {
  let leadAnswer: number | undefined;
  /** This stream was left in the middle of a line. */
  let midLine: NodeJS.WriteStream | undefined;
  let printing: number | undefined;
  const titles = new Map<number, string>();
  const endLine = () => {
    if (midLine) write('\n', midLine);
    midLine = undefined;
  };
  const aside = (text: string, colour: Parameters<typeof paint>[0] = 'dim') =>
    write(paint(colour, text, process.stderr), process.stderr);

  return (event) => {
    if (event.type === 'text' && event.itemId === leadAnswer && !quiet) {
      write(plain(event.text));
      midLine = event.text.endsWith('\n') ? undefined : process.stdout;
    }
    if (event.type === 'output') {
      // Delegates can run commands side by side, so each stretch of output is named.
      if (printing !== event.itemId) {
        endLine();
        aside(`▸ ${titles.get(event.itemId)}\n`);
      }
      printing = event.itemId;
      const text = quoteOutput(event.text, !midLine);
      aside(text);
      midLine = text.endsWith('\n') ? undefined : process.stderr;
    }
    if (event.type !== 'item') return;
    const { item } = event;
    if (item.type === 'answer' && item.parentId === null) leadAnswer = item.id;
    if (item.type === 'tool') titles.set(item.id, titleOf(item));
    endLine();
    printing = undefined;
    const line = asideOf(item);
    const isWarning = item.type === 'hook' && item.text !== '';
    const colour = item.type === 'notice' ? NOTICE_COLOURS[item.level] : isWarning ? 'yellow' : 'dim';
    if (line)
      write(
        `${paint(colour, line.replace(/^/gm, item.parentId === null ? '' : '    '), process.stderr)}\n`,
        process.stderr,
      );
  };
}
