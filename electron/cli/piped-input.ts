// `dotdeck run` takes a prompt or an attachment from standard input.
import { fstatSync } from 'node:fs';
import { ConfigError } from '../config/config.ts';
import { encodingOf } from '../formats/text-encoding.ts';
import { note } from './terminal.ts';

const MAX_BYTES = 10 * 1024 * 1024;
/** Many programs that start a command leave its input open and never write to it. */
const FIRST_DATA_SECONDS = 3;
const NEXT_DATA_SECONDS = 30;
const HOW_TO_WAIT = 'To wait for it, end the command with "-".';

function decode(bytes: Buffer): string {
  const text = new TextDecoder(encodingOf(bytes)).decode(bytes);
  if (text.includes('\0')) throw new ConfigError('Standard input is not text, so nothing was sent.');
  if (text.includes('\ufffd') && !bytes.includes('\ufffd'))
    note('Standard input is not all UTF-8. The bytes that are not were replaced.');
  return text;
}

/**
 * With `waits`, the input is read to its end however long that takes. Otherwise a silent pipe is given up on, and a
 * note says so.
 */
export async function readPipedInput(waits: boolean): Promise<string> {
  const { stdin } = process;
  if (!waits && (stdin.isTTY || fstatSync(0).isDirectory())) return '';
  const chunks: Buffer[] = [];
  let size = 0;
  let timer: NodeJS.Timeout | undefined;
  const hasEnded = await new Promise<boolean>((resolve, reject) => {
    const giveUpIn = (seconds: number) => {
      clearTimeout(timer);
      // Data that came while this process was kept waiting is read before an immediate runs.
      const seen = size;
      if (!waits) timer = setTimeout(() => setImmediate(() => size === seen && resolve(false)), seconds * 1000);
    };
    giveUpIn(FIRST_DATA_SECONDS);
    stdin.on('error', reject).on('end', () => resolve(true));
    stdin.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_BYTES) reject(new ConfigError('Standard input is larger than 10 MiB, so nothing was sent.'));
      giveUpIn(NEXT_DATA_SECONDS);
    });
  }).finally(() => {
    clearTimeout(timer);
    stdin.destroy();
  });

  const text = decode(Buffer.concat(chunks));
  if (hasEnded) return text;
  if (size === 0) {
    note(`Nothing came on standard input in ${FIRST_DATA_SECONDS} s, so it is not read. ${HOW_TO_WAIT}`);
    return '';
  }
  note(`Standard input has been silent for ${NEXT_DATA_SECONDS} s, so the rest is not read. ${HOW_TO_WAIT}`);
  return `${text}\n[The input had not ended here.]`;
}
