import { appendFileSync, existsSync, readFileSync, renameSync, statSync } from 'node:fs';
import path from 'node:path';
import { revealInvisible } from '../../../shared/invisible.ts';
import { maskText } from '../../secrets/masking.ts';
import type { Redactor } from '../../secrets/redactor.ts';

const MAX_FILE_BYTES = 1024 * 1024;
const MAX_MESSAGE_LENGTH = 4000;

/** The app's log records what started, ended or failed. No prompt, answer or file's text belongs in it. */
export class Log {
  readonly file: string;
  readonly #redactor: Redactor;

  constructor(home: string, redactor: Redactor) {
    this.file = path.join(home, 'dotdeck.log');
    this.#redactor = redactor.results;
  }

  write(level: 'info' | 'error', message: string): void {
    const safe = maskText(this.#redactor.text(message).slice(0, MAX_MESSAGE_LENGTH));
    // Further lines are indented, so that no name can pass for a record of its own.
    const record = `${new Date().toISOString()} ${level} ${revealInvisible(safe).replace(/\r\n?|\n/g, '\n  ')}\n`;
    try {
      const size = statSync(this.file, { throwIfNoEntry: false })?.size ?? 0;
      if (size > MAX_FILE_BYTES) renameSync(this.file, `${this.file}.old`);
      appendFileSync(this.file, record, { mode: 0o600 });
    } catch {
      // A full disk must not turn one failure into another.
    }
  }

  lastLines(count: number): string[] {
    return existsSync(this.file) ? readFileSync(this.file, 'utf8').trimEnd().split('\n').slice(-count) : [];
  }
}
