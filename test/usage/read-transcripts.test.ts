import fs from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { localDayOf } from '../../electron/base/local-day.ts';
import { Store } from '../../electron/store/store.ts';
import { claudeCodeTranscripts } from '../../electron/tools/usage/claude-code.ts';
import { TRANSCRIPT_FORMATS } from '../../electron/tools/usage/index.ts';
import { joinSessions } from '../../electron/usage/join-sessions.ts';
import { withShortStrings } from '../../electron/usage/long-strings.ts';
import { markFinder } from '../../electron/usage/marks.ts';
import { readTranscripts } from '../../electron/usage/read-transcripts.ts';
import type { ReadOptions, RecordedSessions } from '../../electron/usage/sessions.ts';
import { linesReader, noFacts } from '../../electron/usage/transcript-facts.ts';
import { MAX_LINE_BYTES, type TranscriptState, transcriptReader } from '../../electron/usage/transcript-file.ts';
import type { UsageProgress } from '../../shared/context.ts';
import { writeTranscripts } from '../bench/support/transcripts.ts';
import { scratchWorld } from '../support/scratch.ts';
import type { Files } from '../support/world.ts';

const FOLDER = 'home/.claude/projects/shop';
const ONE = `${FOLDER}/one.jsonl`;
const CACHE = 'app/usage/claude-code.jsonl';
const HOUR = 3_600_000;
const NOON = new Date(2026, 2, 10, 12).getTime();

function answer(content: object[], { at = NOON, ...more }: { at?: number; sessionId?: string; cwd?: string } = {}) {
  const about = { timestamp: new Date(at).toISOString(), cwd: '/shop', sessionId: 'one', ...more };
  return `${JSON.stringify({ message: { role: 'assistant', content }, type: 'assistant', ...about })}\n`;
}
const use = (skill: string, about?: Parameters<typeof answer>[1], id = `id-of-${skill}`) =>
  answer([{ type: 'tool_use', id, name: 'Skill', input: { skill } }], about);
const result = (content: string) =>
  `${JSON.stringify({ type: 'user', message: { role: 'user', content: [{ type: 'tool_result', content }] } })}\n`;

const namesIn = ({ sessions }: RecordedSessions) => sessions.flatMap(({ uses }) => uses.map(({ name }) => name)).sort();

function setUp(files?: Files) {
  const world = scratchWorld(files);
  const store = new Store(world.app);
  onTestFinished(() => store.close());
  async function look(options: Partial<ReadOptions> = {}) {
    const progress: UsageProgress[] = [];
    const found = await readTranscripts({
      ...{ tool: 'claude-code', home: world.home, env: {}, store, since: null, signal: new AbortController().signal },
      onProgress: (step) => progress.push(step),
      ...options,
    });
    return { ...found, names: namesIn(found), readBytes: progress.at(-1)?.readBytes ?? 0 };
  }
  return { world, store, look, append: (text: string) => fs.appendFileSync(world.path(ONE), text) };
}

describe('sessions', () => {
  test('with no transcript there is no session, and nothing is written', async () => {
    const { world, look } = setUp();
    expect(await look()).toMatchObject({ sessions: [], gaps: [] });
    expect(world.exists('app')).toBe(false);
  });

  test('a session has its first folder, its days and its sub-agents, and needs an answer or a use with a time', async () => {
    const typed = { type: 'user', cwd: '/x', message: { content: '<command-name>/idle</command-name>' } };
    const { look } = setUp({
      [ONE]: answer([]) + use('a', { cwd: '/shop/api', at: NOON + 24 * HOUR }) + answer([], { at: NOON + 72 * HOUR }),
      [`${FOLDER}/one/subagents/agent-1.jsonl`]: use('b', { cwd: '/elsewhere', at: NOON + HOUR }),
      [`${FOLDER}/unanswered.jsonl`]: `${JSON.stringify(typed)}\n`,
    });
    const { sessions, names } = await look();
    expect(sessions).toMatchObject([{ cwd: '/shop', days: ['2026-03-10', '2026-03-11', '2026-03-13'] }]);
    expect(names).toEqual(['a', 'b']);
  });

  test('a use that a fork repeats counts once, also when its first copy is gone', async () => {
    const { world, look } = setUp({
      [ONE]: use('a') + use('own'),
      [`${FOLDER}/fork.jsonl`]: use('a', { sessionId: 'fork' }) + use('b', { sessionId: 'fork', at: NOON + HOUR }),
    });
    expect((await look()).sessions.map(({ uses }) => uses.length)).toEqual([2, 1]);
    world.remove(ONE);
    expect(await look()).toMatchObject({ names: ['a', 'b'], readBytes: 0 });
    expect(world.read(CACHE)).not.toContain('"own"');
  });

  test('a file untouched since the start of the period is read only for a wider one', async () => {
    const recent = use('early', { at: NOON - HOUR }) + use('late', { at: NOON + HOUR });
    const old = use('old', { sessionId: 'old', at: NOON - 48 * HOUR });
    const { world, look } = setUp({ [ONE]: recent, [`${FOLDER}/old.jsonl`]: old });
    fs.utimesSync(world.path(FOLDER, 'old.jsonl'), new Date(), new Date(NOON - 48 * HOUR));
    fs.utimesSync(world.path(ONE), new Date(), new Date(NOON + 3 * HOUR));
    expect(await look({ since: NOON })).toMatchObject({ names: ['late'], readBytes: recent.length });
    expect(await look()).toMatchObject({ names: ['early', 'late', 'old'], readBytes: old.length });
    expect((await look({ since: NOON + 2 * HOUR })).sessions).toEqual([]);
  });
});

describe('a second look', () => {
  test('reads only what is new, and counts a last line once when it is complete', async () => {
    const { look, append } = setUp({ [ONE]: use('a') });
    await look();
    expect(await look()).toMatchObject({ names: ['a'], readBytes: 0 });
    append(use('b').slice(0, -30));
    expect((await look()).names).toEqual(['a']);
    append(use('b').slice(-30, -1));
    expect(await look()).toMatchObject({ names: ['a', 'b'], gaps: [] });
    append(`\n${use('c')}`);
    expect(await look()).toMatchObject({ names: ['a', 'b', 'c'], readBytes: 2 * use('b').length });
  });

  test.each([
    ['shorter', use('x'), ['x']],
    ['as long', use('x') + use('y'), ['x', 'y']],
    ['longer', use('a') + use('y') + use('z'), ['a', 'y', 'z']],
  ])('reads again a file that was rewritten %s', async (_, text, names) => {
    const { world, look } = setUp({ [ONE]: use('a') + use('b') });
    await look();
    world.write({ [ONE]: text });
    expect(await look()).toMatchObject({ names, readBytes: text.length });
  });

  test('reads again when the cache is damaged, and says so, or is from other code', async () => {
    const { world, look } = setUp({ [ONE]: use('a') });
    await look();
    world.write({ [CACHE]: world.read(CACHE).replace('"name":"a"', '"name":"z"') });
    expect(await look()).toMatchObject({ names: ['a'], gaps: [expect.stringContaining('were damaged')] });
    world.write({ [CACHE]: world.read(CACHE).replace('"version":"', '"version":"old') });
    expect(await look()).toMatchObject({ names: ['a'], gaps: [], readBytes: use('a').length });
  });

  test('is only slower where the cache cannot be written', async () => {
    const { look } = setUp({ [ONE]: use('a'), app: 'A file is in the way.' });
    expect(await look()).toMatchObject({ names: ['a'], gaps: [expect.stringContaining('could not be saved')] });
  });

  test('counts nothing twice after two looks at once', async () => {
    const { look, append } = setUp({ [ONE]: use('a', {}, '') });
    await look();
    append(use('b', {}, ''));
    for (const { names } of [...(await Promise.all([look(), look()])), await look()]) expect(names).toEqual(['a', 'b']);
  });

  test('goes on from where a cancelled one stopped', async () => {
    const { world, look } = setUp({ [ONE]: use('a') + result('x'.repeat(1000)).repeat(3000) + use('b') });
    let readBytes = 0;
    const listener = { onBytes: (amount: number) => (readBytes += amount), isCancelled: () => readBytes > 0 };
    const stopped = transcriptReader(claudeCodeTranscripts, listener)(world.path(ONE), undefined, 0);
    expect(stopped.facts.uses).toHaveLength(1);
    readBytes = 0;
    const read = transcriptReader(claudeCodeTranscripts, { ...listener, isCancelled: () => false });
    const whole = read(world.path(ONE), stopped, 0);
    expect([whole.facts.uses.length, readBytes]).toEqual([2, whole.size - stopped.offset]);

    const controller = new AbortController();
    const cancelled = look({ signal: controller.signal });
    controller.abort();
    await expect(cancelled).rejects.toBe(controller.signal.reason);
    expect((await look()).names).toEqual(['a', 'b']);
  });
});

describe('bad input costs only itself', () => {
  test('a line that is too long, also while it grows', async () => {
    const long = answer([{ type: 'text', text: 'x'.repeat(2 * MAX_LINE_BYTES) }]);
    const { look, append } = setUp({ [ONE]: use('a') + result('x'.repeat(MAX_LINE_BYTES)) + long.slice(0, -1000) });
    // A tool's result records no use, so nothing is lost with it.
    const gaps = ['Dotdeck skipped 1 line of over 8 MB in the transcripts.'];
    expect(await look()).toMatchObject({ names: ['a'], gaps });
    const rest = long.slice(-1000) + use('b').replace('{', `{"note":"${'x'.repeat(MAX_LINE_BYTES - 1000)}",`);
    append(rest);
    expect(await look()).toMatchObject({ names: ['a', 'b'], gaps, readBytes: rest.length });
  });

  test('a byte order mark, CRLF, invalid UTF-8 and bad JSON', async () => {
    const { look } = setUp({
      [ONE]: Buffer.concat([
        Buffer.from(`\ufeff${use('a').replace('\n', '\r\n')}\n\n["Skill"]\n${use('cut').slice(0, -20)}\n\0\0\n`),
        Buffer.from(use('b').replace('{', '{"note":"\xff\xc3",'), 'latin1'),
        Buffer.from(use('日本語')),
      ]),
    });
    expect(await look()).toMatchObject({
      names: ['a', 'b', '日本語'],
      gaps: ['Dotdeck skipped 1 line that could not be understood in the transcripts.'],
    });
  });

  test('a pipe, a compressed file, links that lead nowhere or in a circle, and a link to the database', async () => {
    const { store, look } = setUp({
      [ONE]: use('a'),
      [`${FOLDER}/a-pipe.jsonl`]: { pipe: true },
      [`${FOLDER}/dangling.jsonl`]: { link: 'nowhere' },
      [`${FOLDER}/loop.jsonl`]: { link: 'loop.jsonl' },
      [`${FOLDER}/database.jsonl`]: { link: '/app/dotdeck.db' },
      [`${FOLDER}/old.jsonl.zst`]: use('packed'),
      [`${FOLDER}/up`]: { link: '..' },
      [`${FOLDER}/moved`]: { link: '/disk' },
      'disk/two.jsonl': use('b', { sessionId: 'two' }),
    });
    store.get('SELECT 1');
    expect(await look()).toMatchObject({
      names: ['a', 'b'],
      gaps: [expect.stringMatching(/a-pipe.jsonl could not be read \(not a file\), nor could 4 others\.$/)],
    });
  });
});

test('the cache holds no text, secret or ID, and is for the user alone', async () => {
  const token = `ghp_${'Zx81Kq0Lm3'.repeat(4).slice(0, 36)}`;
  const notNames = [token, 'please tell me about the merger', 'merger\nplans', 'merger'.repeat(40)];
  const { world, look } = setUp({
    [ONE]: [...notNames, 'Code Reviewer'].map((name) => use(name, { sessionId: 'merger' })).join('') + result('merger'),
  });
  expect(await look()).toMatchObject({ names: ['Code Reviewer'], gaps: [expect.stringContaining('4 lines')] });
  expect(world.read(CACHE)).not.toMatch(/merger|ghp_|id-of/);
  if (process.platform !== 'win32') expect(fs.statSync(world.path(CACHE)).mode & 0o777).toBe(0o600);
});

test('two threads read a large set of transcripts whole', async () => {
  const { world, look } = setUp();
  const { files, bytes, skillUses } = writeTranscripts(world, 'claude-code', 70e6);
  const { sessions, names, readBytes } = await look();
  expect([sessions.length, readBytes]).toEqual([files.length, bytes]);
  expect(names.filter((name) => name.startsWith('skill-'))).toHaveLength(skillUses);
});

test.each(['claude-code', 'codex'] as const)('the lines of %s that are skipped say nothing', (tool) => {
  const format = TRANSCRIPT_FORMATS[tool];
  if (!format) throw new Error(`${tool} has no format.`);
  const { files } = writeTranscripts(scratchWorld(), tool, 8e6);
  const [skipping, thorough] = [format.marks.skip, undefined].map((skip) => {
    const facts = noFacts();
    for (const file of files)
      linesReader({ ...format, marks: { ...format.marks, skip } })(fs.readFileSync(file), facts);
    return facts;
  });
  expect(skipping.uses).not.toEqual([]);
  expect(skipping).toEqual(thorough);
});

test('a mark is found where indexOf finds it', () => {
  const text = (minLength: number, maxLength: number) =>
    fc.string({ unit: fc.constantFrom('a', 'a', '_', 'K'), minLength, maxLength, size: 'max' });
  fc.assert(
    fc.property(text(1, 10), text(0, 30), text(0, 30), fc.nat(40), (mark, before, after, from) => {
      const whole = before + mark + after;
      expect(markFinder(mark)(Buffer.from(whole), from)).toBe(whole.indexOf(mark, from));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('JSON whose long strings are cut is still JSON, and keeps the start of each', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'b', 'c', '"', '\\', '\n', '\0'), maxLength: 40, size: 'max' });
  fc.assert(
    fc.property(fc.array(text), (texts) => {
      const kept: string[] = JSON.parse(withShortStrings(Buffer.from(JSON.stringify(texts)), 20));
      expect(kept).toEqual(
        texts.map((each, at) =>
          JSON.stringify(each).length <= 21 ? each : each.slice(0, Math.min(20, kept[at].length)),
        ),
      );
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('any way of cutting a transcript into appends gives the counts of reading it once', () => {
  const file = scratchWorld().path('one.jsonl');
  const read = transcriptReader(claudeCodeTranscripts, { onBytes() {}, isCancelled: () => false });
  const summary = (state: TranscriptState) => ({
    sessions: joinSessions([{ file, state }], claudeCodeTranscripts, null),
    badLines: state.facts.badLines + (state.unfinished?.badLines ?? 0),
  });
  const step = fc.record({
    kind: fc.constantFrom('answer', 'use', 'use without ID', 'result', 'cut off', 'no newline', 'CRLF'),
    name: fc.constantFrom('a', 'b', 'é日'),
    hours: fc.nat(20),
  });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 20 }), fc.array(fc.nat()), (steps, places) => {
      let at = NOON;
      const lines = steps.map(({ kind, name, hours }) => {
        at += hours * HOUR;
        const about = { at, cwd: `/${name}` };
        const line = use(name, about);
        return {
          answer: answer([], about),
          use: line,
          'use without ID': use(name, about, ''),
          result: result(line.repeat(hours)),
          'cut off': `${line.slice(0, -2 - 5 * hours)}\n`,
          'no newline': line.trimEnd(),
          CRLF: line.replace('\n', '\r\n'),
        }[kind];
      });
      const bytes = Buffer.from(lines.join(''));
      // Half of the cuts fall at the end of a record, where most can go wrong.
      const cuts = places.map((place) =>
        place % 2 ? place % (bytes.length + 1) : bytes.indexOf('"one"}', place % (bytes.length + 1)) + 6,
      );
      fs.writeFileSync(file, '');
      let state = read(file, undefined, 0);
      for (const end of [...cuts.sort((a, b) => a - b), bytes.length]) {
        fs.appendFileSync(file, bytes.subarray(state.size, end));
        state = read(file, state, 0);
      }
      expect(summary(state)).toEqual(summary(read(file, undefined, 0)));
      const answered = bytes
        .toString()
        .split('\n')
        .filter((line) => /^\{"message"(?!.*"one"\}.*\S).*"one"\}\r?$/.test(line));
      const days = new Set(answered.map((line) => localDayOf(Date.parse(JSON.parse(line).timestamp))));
      expect(summary(state).sessions.flatMap((session) => session.days)).toEqual([...days]);
    }),
    { seed: 1, numRuns: 150 },
  );
});
