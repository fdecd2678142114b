// This file reads one transcript from where the last look stopped, in a buffer of fixed size.
import fs from 'node:fs';
import { openUnlessDatabase } from '../fs/database-files.ts';
import type { TranscriptFormat } from '../tools/usage/transcript.ts';
import { isSkipped, linesReader, NEWLINE, noFacts, shortHash, type TranscriptFacts } from './transcript-facts.ts';

export const MAX_LINE_BYTES = 8 * 1024 * 1024;
/** A larger piece leaves the processor's cache, and a smaller one has more of its answers parsed. */
const PIECE_BYTES = 512 * 1024;
const SAMPLE_BYTES = 2048;

export type FileStats = Pick<fs.Stats, 'ino' | 'size' | 'ctimeMs'>;

/** `size` counts the bytes that were read, which are fewer than the file's if the look was cancelled. */
export interface TranscriptState extends FileStats {
  /** The next look starts here: after the last whole line, or inside a line that is too long. */
  offset: number;
  isInLongLine: boolean;
  /** This is a hash of the first bytes and of those before the offset, which tells an append from a rewrite. */
  sample: string;
  facts: TranscriptFacts;
  /** The last line has no end yet. It is read again when the file grows, so its facts are kept apart. */
  unfinished?: TranscriptFacts;
}

export interface ReadListener {
  /** The amount was read, and `more` is to be read beyond what `bytesToRead` said. */
  onBytes(amount: number, more?: number): void;
  isCancelled(): boolean;
}

export const isUpToDate = (known: TranscriptState | undefined, now: FileStats) =>
  known?.ino === now.ino && known.size === now.size && known.ctimeMs === now.ctimeMs;

const hasGrown = (known: TranscriptState | undefined, now: FileStats): known is TranscriptState =>
  known?.ino === now.ino && known.size < now.size;

export const bytesToRead = (known: TranscriptState | undefined, now: FileStats) =>
  now.size - (hasGrown(known, now) ? known.offset : 0);

function sampleOf(descriptor: number, offset: number): string {
  const length = Math.min(offset, SAMPLE_BYTES);
  const bytes = Buffer.alloc(2 * length);
  fs.readSync(descriptor, bytes, 0, length, 0);
  fs.readSync(descriptor, bytes, length, length, offset - length);
  return shortHash(bytes);
}

export function transcriptReader(format: TranscriptFormat, listener: ReadListener) {
  const readLines = linesReader(format);
  // The system gives memory only to the part that is written to.
  const buffer = Buffer.allocUnsafeSlow(MAX_LINE_BYTES + PIECE_BYTES);

  function readRest(descriptor: number, size: number, state: TranscriptState): void {
    // The buffer starts with this many bytes of a line whose end has not been met.
    let held = 0;
    while (state.offset + held < size && !listener.isCancelled()) {
      const position = state.offset + held;
      const amount = fs.readSync(descriptor, buffer, held, Math.min(PIECE_BYTES, size - position), position);
      if (amount === 0) break;
      listener.onBytes(amount);
      const filled = held + amount;
      const piece = buffer.subarray(held, filled);
      const newline = piece.indexOf(NEWLINE);
      if (!state.isInLongLine && (newline < 0 ? filled : held + newline) > MAX_LINE_BYTES) {
        state.isInLongLine = true;
        if (!isSkipped(format.marks.skip, buffer, 0, filled)) state.facts.longLines += 1;
      }
      let used = state.isInLongLine ? filled : 0;
      if (newline >= 0) {
        used = held + piece.lastIndexOf(NEWLINE) + 1;
        readLines(buffer.subarray(state.isInLongLine ? held + newline + 1 : 0, used), state.facts);
        state.isInLongLine = false;
      }
      if (used > 0) buffer.copyWithin(0, used, filled);
      state.offset += used;
      held = filled - used;
    }
    state.size = state.offset + held;
    state.unfinished = undefined;
    if (held === 0 || state.size < size) return;
    state.unfinished = { ...state.facts, ...noFacts() };
    readLines(buffer.subarray(0, held), state.unfinished);
  }

  /** `expected` is the number of bytes that progress has counted on for this file. */
  return (file: string, known: TranscriptState | undefined, expected: number): TranscriptState => {
    // Opening would wait for ever if a pipe had taken the file's place.
    const { descriptor, stats } = openUnlessDatabase(file, fs.constants.O_RDONLY | (fs.constants.O_NONBLOCK ?? 0));
    try {
      const { ino, size, ctimeMs } = stats;
      const state: TranscriptState =
        hasGrown(known, stats) && known.sample === sampleOf(descriptor, known.offset)
          ? { ...structuredClone(known), ctimeMs }
          : { ino, size, ctimeMs, offset: 0, isInLongLine: false, sample: '', facts: noFacts() };
      listener.onBytes(0, size - state.offset - expected);
      readRest(descriptor, size, state);
      state.sample = sampleOf(descriptor, state.offset);
      return state;
    } finally {
      fs.closeSync(descriptor);
    }
  };
}
