// This file turns a transcript's lines into the little that is kept of them: names, times, a folder and hashed IDs.
import { hash } from 'node:crypto';
import path from 'node:path';
import { memoize } from '../base/collections.ts';
import { localDayOf } from '../base/local-day.ts';
import { findShapes } from '../secrets/token-shapes.ts';
import type { RecordFacts, TranscriptFormat } from '../tools/usage/transcript.ts';
import { withShortStrings } from './long-strings.ts';
import { type FindMark, markFinder } from './marks.ts';

export interface TranscriptFacts {
  session?: string;
  cwd?: string;
  firstAnswerAt?: number;
  /** Each local day has the time of its last answer. */
  answers: Record<string, number>;
  uses: NonNullable<RecordFacts['uses']>;
  /** These lines may have recorded a use, but are not JSON, or have something else in the place of a name. */
  badLines: number;
  longLines: number;
}

export const NEWLINE = 10;
const HEAD_BYTES = 640;
const MAX_PATH_LENGTH = 1024;
/** A name is at most five words on one line. */
const NAME = /^(?=.{1,200}$)[^\s\p{Cc}]+(?: [^\s\p{Cc}]+){0,4}$/u;
const MARKDOWN_PATH = /^(?=.{1,1024}$)\P{Cc}*[\\/][^\s\p{Cc}]+\.md$/u;

export const noFacts = (): TranscriptFacts => ({ answers: {}, uses: [], badLines: 0, longLines: 0 });

export const shortHash = (data: string | Buffer) => hash('sha256', data, 'base64url').slice(0, 16);

export const isPath = (text: string) =>
  text.length <= MAX_PATH_LENGTH && path.isAbsolute(text) && !/\p{Cc}/u.test(text);
const isTime = (time: number | undefined): time is number => !Number.isNaN(new Date(time ?? Number.NaN).getTime());
const hasShapeOfName = (text: string) => NAME.test(text) || MARKDOWN_PATH.test(text);
/** The name is copied, because a part of a text keeps the whole text in memory. */
const checkedName = memoize((text: string) =>
  hasShapeOfName(text) && findShapes(text).length === 0 ? Buffer.from(text).toString() : undefined,
);

const startOfLine = (bytes: Buffer, at: number) => bytes.lastIndexOf(NEWLINE, at) + 1;

/** The lines that hold one of the marks are given in order, each once, by their starts and ends. */
function* markedLines(bytes: Buffer, finders: FindMark[], from = 0): Generator<[number, number]> {
  const places = finders.map((find) => find(bytes, from));
  for (;;) {
    let first = bytes.length;
    for (const at of places) if (at >= 0 && at < first) first = at;
    if (first === bytes.length) return;
    const newline = bytes.indexOf(NEWLINE, first);
    const end = newline < 0 ? bytes.length : newline;
    yield [startOfLine(bytes, first), end];
    for (const [index, find] of finders.entries()) {
      const at = places[index] ?? -1;
      if (at >= 0 && at < end) places[index] = find(bytes, end);
    }
  }
}

export const isSkipped = (skip: RegExp | undefined, bytes: Buffer, start: number, end: number) =>
  skip?.test(bytes.toString('latin1', start, Math.min(end, start + HEAD_BYTES))) ?? false;

/** The other lines are moved together in place, so that each mark is looked for in far fewer bytes. */
function withoutSkipped(bytes: Buffer, skip: RegExp): Buffer {
  let kept = 0;
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    end = bytes.indexOf(NEWLINE, start) + 1 || bytes.length;
    if (isSkipped(skip, bytes, start, end)) continue;
    if (kept < start) bytes.copyWithin(kept, start, end);
    kept += end - start;
  }
  return bytes.subarray(0, kept);
}

function addAnswer(facts: TranscriptFacts, at: number | undefined): void {
  if (!isTime(at)) return;
  const day = localDayOf(at);
  facts.answers[day] = Math.max(at, facts.answers[day] ?? at);
  facts.firstAnswerAt ??= at;
}

function addUses(facts: TranscriptFacts, uses: TranscriptFacts['uses']): void {
  for (const { kind, half, id, at, ...use } of uses) {
    const [name, tool] = [checkedName(use.name), use.tool && checkedName(use.tool)];
    if (name === undefined) facts.badLines += 1;
    else facts.uses.push({ kind, name, tool, half, id: id ? shortHash(id) : undefined, at });
  }
}

/** The returned function adds what some whole lines say to the facts of the lines before them. It spoils the bytes. */
export function linesReader(format: TranscriptFormat): (bytes: Buffer, facts: TranscriptFacts) => void {
  const useMarks = format.marks.use.map(markFinder);
  const sessionMarks = format.marks.session.map(markFinder);
  const allMarks = [...useMarks, ...sessionMarks];

  /** The result is null for a line that is not JSON. */
  function read(bytes: Buffer, start: number, end: number): RecordFacts | undefined | null {
    try {
      // A byte order mark is white space to `trimStart`.
      return format.read(JSON.parse(withShortStrings(bytes.subarray(start, end)).trimStart()));
    } catch {
      return null;
    }
  }

  /** The search starts with the last few lines, and looks further back only while it finds no answer. */
  function lastAnswer(bytes: Buffer): number | undefined {
    for (let end = bytes.length, span = 4096; end > 0; span *= 2) {
      const start = end > span ? startOfLine(bytes, end - span) : 0;
      for (const line of [...markedLines(bytes.subarray(0, end), sessionMarks, start)].reverse()) {
        const answeredAt = read(bytes, ...line)?.answeredAt;
        if (isTime(answeredAt)) return answeredAt;
      }
      end = start;
    }
    return undefined;
  }

  /** The session and its folder are named no later than by the first answer. */
  function readStart(bytes: Buffer, facts: TranscriptFacts): void {
    for (const line of markedLines(bytes, allMarks)) {
      const { sessionId, cwd, answeredAt } = read(bytes, ...line) ?? {};
      if (sessionId) facts.session ??= shortHash(sessionId);
      if (cwd && isPath(cwd)) facts.cwd ??= cwd;
      addAnswer(facts, answeredAt);
      if (facts.firstAnswerAt !== undefined) return;
    }
  }

  /** Records are in the order of time. So where the first and last answer share a day, those between add nothing. */
  function readAnswers(bytes: Buffer, facts: TranscriptFacts): void {
    const last = lastAnswer(bytes);
    if (last === undefined) return;
    addAnswer(facts, last);
    let isFirst = true;
    for (const line of markedLines(bytes, sessionMarks)) {
      const at = read(bytes, ...line)?.answeredAt;
      if (!isTime(at)) continue;
      addAnswer(facts, at);
      if (isFirst && localDayOf(at) === localDayOf(last)) return;
      isFirst = false;
    }
  }

  return (lines, facts) => {
    const bytes = format.marks.skip ? withoutSkipped(lines, format.marks.skip) : lines;
    if (facts.firstAnswerAt === undefined) readStart(bytes, facts);
    if (facts.firstAnswerAt !== undefined) readAnswers(bytes, facts);
    for (const line of markedLines(bytes, useMarks)) {
      const record = read(bytes, ...line);
      if (record === null) facts.badLines += 1;
      addAnswer(facts, record?.answeredAt);
      addUses(facts, record?.uses ?? []);
    }
  };
}
