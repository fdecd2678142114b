import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { mergeSkill } from '../../electron/skill-install/merge.ts';
import { markdown } from '../support/world.ts';

/** A name that ends in `*` is of an executable file. */
const filesOf = (texts) =>
  new Map(
    Object.entries(texts).map(([name, text]) => [
      name.replace(/\*$/, ''),
      { bytes: Buffer.from(text), isExecutable: name.endsWith('*') },
    ]),
  );

async function merge(base, mine, theirs, { choice, choices = {}, links, name = 'pdf' } = {}) {
  const merged = await mergeSkill({
    name,
    base: base && filesOf(base),
    mine: filesOf(mine),
    theirs: filesOf(theirs),
    links,
    choose: (id) => choices[id] ?? choice,
  });
  const texts = [...merged.files].map(([path, file]) => [path + (file.isExecutable ? '*' : ''), file.bytes.toString()]);
  return { ...merged, files: Object.fromEntries(texts) };
}

const lines = (words) => `${words.replaceAll(' ', '\n')}\n`;
const crlf = (words) => lines(words).replaceAll('\n', '\r\n');
const [OLD, MINE, THEIRS, BOTH] = ['a b c d e', 'M b c d e', 'a b c d T', 'M b c d T'].map(lines);

test.each([
  ['edits to different lines', { a: OLD }, { a: MINE }, { a: THEIRS }, { a: BOTH }],
  ['the same edit', { a: OLD }, { a: MINE }, { a: MINE }, { a: MINE }],
  ['files that each side added', {}, { m: 'm', same: 's' }, { t: 't', same: 's' }, { m: 'm', t: 't', same: 's' }],
  ['files that each side deleted', { a: '1', b: '2', c: '3' }, { b: '2' }, { a: '1' }, {}],
  [
    'a binary file that one side changed',
    { a: '\0a', b: '\0b' },
    { a: '\0m', b: '\0b' },
    { a: '\0a', b: '\0t' },
    { a: '\0m', b: '\0t' },
  ],
  ['a file that becomes a folder', { a: OLD }, { a: OLD }, { 'a/b': 'new' }, { 'a/b': 'new' }],
  ['a folder that becomes a file', { 'a/b': OLD }, { 'a/b': OLD }, { a: 'new' }, { a: 'new' }],
  ['a file that the user made a folder', { a: OLD }, { 'a/b': 'm' }, { a: OLD }, { 'a/b': 'm' }],
  ['a renamed file', { a: OLD }, { a: MINE }, { 'docs/b': OLD }, { 'docs/b': MINE }],
  ['a file that was renamed and changed', { a: OLD }, { a: MINE }, { b: THEIRS, c: 'x' }, { b: BOTH, c: 'x' }],
  ['a renamed file that the user made executable', { a: OLD }, { 'a*': OLD }, { b: OLD }, { 'b*': OLD }],
  ['a renamed file that the user deleted', { a: OLD }, {}, { b: OLD }, {}],
  ['a new letter case', { a: OLD, b: '1' }, { a: MINE, b: '1' }, { A: THEIRS, B: '2' }, { A: BOTH, B: '2' }],
  ["the user's executable bit", { a: OLD }, { 'a*': OLD }, { a: THEIRS }, { 'a*': THEIRS }],
  [
    "the source's executable bit",
    { a: OLD, 'b*': OLD },
    { a: MINE, 'b*': OLD },
    { 'a*': OLD, b: OLD },
    { 'a*': MINE, b: OLD },
  ],
  ['an executable bit on a deleted file', { a: '1', b: '2' }, { 'a*': '1' }, { 'b*': '2' }, {}],
  ['an edited copy with CRLF', { a: OLD }, { a: crlf('M b c d e') }, { a: THEIRS }, { a: crlf('M b c d T') }],
  ['a copy with a BOM', { a: OLD }, { a: `\ufeff${OLD}` }, { a: THEIRS }, { a: `\ufeff${THEIRS}` }],
  ['a deleted file whose copy has CRLF', { a: OLD }, { a: crlf('a b c d e') }, {}, {}],
  ['a source that drops CRLF', { a: crlf('a b c d e') }, { a: crlf('M b c d e') }, { a: THEIRS }, { a: BOTH }],
])('%s: no conflict', async (_name, base, mine, theirs, files) => {
  const merged = await merge(base, mine, theirs);
  expect([merged.conflicts, merged.files]).toEqual([[], files]);
});

const long = (first, last) => `${first}\n${'same\n'.repeat(30_000)}${last}\n`;

test.each([
  ['the same lines', { a: OLD }, { a: MINE }, { a: lines('T b c d e') }],
  ['each added', {}, { a: MINE }, { a: THEIRS }],
  ['the source deleted it', { a: OLD }, { a: MINE }, {}],
  ['You deleted', { a: OLD }, {}, { a: THEIRS }],
  ['not text', { a: '\0a' }, { a: '\0m' }, { a: '\0t' }],
  ['too large', { a: long('a', 'b') }, { a: long('M', 'b') }, { a: long('a', 'T') }],
  ['has a folder', { a: OLD }, { a: MINE }, { 'a/b': 'new' }],
  ['has a folder', { 'a/b': OLD }, { 'a/b': OLD, 'a/c': 'm' }, { a: 'new' }],
  ['letter case', {}, { notes: 'm' }, { Notes: 't' }],
  ['differs', null, { a: MINE, same: 's' }, { a: THEIRS, same: 's' }],
  ['you do not', null, {}, { a: THEIRS }],
])('a conflict that says "%s" is settled either way', async (words, base, mine, theirs) => {
  const { conflicts } = await merge(base, mine, theirs);
  expect(conflicts).toMatchObject([{ reason: expect.stringContaining(words), choice: null }]);
  const choose = async (choice) => (await merge(base, mine, theirs, { choices: { [conflicts[0].id]: choice } })).files;
  expect([await choose('keep'), await choose('replace')]).toEqual([mine, theirs]);
});

test('with no base, a file that only the user has stays', async () => {
  expect((await merge(null, { a: MINE, own: 'm' }, { a: THEIRS }, { choice: 'replace' })).files).toEqual({
    a: THEIRS,
    own: 'm',
  });
});

test('edits follow no rename that could be to either of two files', async () => {
  const { conflicts, renames } = await merge({ a: OLD }, { a: MINE }, { b: OLD, c: OLD });
  expect([conflicts.map(({ path }) => path), renames]).toEqual([['a'], []]);
});

test('each conflict in a file has its own lines and choice, and the rest merges', async () => {
  const sides = ['a b c d e f g h', 'M b c d M f g own', 'T b new d T f g h'].map((words) => ({ a: lines(words) }));
  const { conflicts } = await merge(...sides);
  expect(conflicts.map(({ hunks }) => hunks)).toEqual([
    [{ oldStart: 1, oldLines: 4, newStart: 1, newLines: 4, lines: ['-M', '+T', ' b', ' new', ' d'] }],
    [
      {
        oldStart: 2,
        oldLines: 7,
        newStart: 2,
        newLines: 7,
        lines: [' b', ' new', ' d', '-M', '+T', ' f', ' g', ' own'],
      },
    ],
  ]);
  const choices = { [conflicts[0].id]: 'keep', [conflicts[1].id]: 'replace' };
  expect((await merge(...sides, { choices })).files).toEqual({ a: lines('M b new d T f g own') });
});

test('a conflict at the end of a file shows no line beyond it', async () => {
  const { conflicts } = await merge({ a: 'a\n\nb\n' }, { a: 'a\n\nb\nM\n' }, { a: 'a\n' });
  expect(conflicts[0].hunks[0].lines).toEqual([' a', '-', '-b', '-M']);
});

test("a conflict's ID lasts through other edits, and ends when either side of it changes", async () => {
  const idOf = async (mine, theirs, name?) =>
    (await merge({ a: OLD }, { a: mine }, { a: theirs }, { name })).conflicts[0].id;
  const id = await idOf(lines('a b M d e'), lines('a b T d e'));
  expect(await idOf(crlf('top a b M d e'), lines('a b T d e end'))).toBe(id);
  expect(await idOf(lines('a b M d e'), lines('a b U d e'))).not.toBe(id);
  expect(await idOf(lines('a b M d e'), lines('a b T d e'), 'other')).not.toBe(id);
});

test('a link stays until the source changes what it stands for, and then only a choice replaces it', async () => {
  const [base, links] = [{ a: OLD, 'docs/b': OLD }, ['docs', 'own']];
  expect(await merge(base, { a: OLD }, { ...base, a: THEIRS }, { links })).toMatchObject({ links, conflicts: [] });
  const moved = await merge(base, { a: OLD }, { a: OLD, b: OLD }, { links });
  expect([moved.files, moved.renames]).toEqual([{ a: OLD, b: OLD }, []]);
  const update = (choice) => merge(base, { a: OLD }, { ...base, 'docs/b': THEIRS }, { links, choice });
  const [kept, replaced] = [await update('keep'), await update('replace')];
  expect([kept.conflicts.map(({ path }) => path), kept.links, kept.files]).toEqual([['docs'], links, { a: OLD }]);
  expect([replaced.links, replaced.files]).toEqual([['own'], { a: OLD, 'docs/b': THEIRS }]);
});

test('a key that both sides added is a conflict of the front matter alone', async () => {
  const skill = (before, after, body) => ({
    'SKILL.md': markdown(`${before}name: pdf\ndescription: Reads.${after}`, body),
  });
  const sides = [skill('', '', OLD), skill('license: MIT\n', '', MINE), skill('', '\nlicense: ISC', THEIRS)];
  expect((await merge(...sides)).conflicts).toMatchObject([{ reason: expect.stringContaining('front matter') }]);
  expect((await merge(...sides, { choice: 'keep' })).files).toEqual(skill('license: MIT\n', '', BOTH));
  expect((await merge(...sides, { choice: 'replace' })).files).toEqual(skill('', '\nlicense: ISC', BOTH));
});

test('a conflict in the body of SKILL.md is numbered from the top of the file', async () => {
  const sides = ['a b c d e', 'a b c d M', 'a b c d T'].map((words) => ({
    'SKILL.md': markdown('name: pdf', lines(words).trim()),
  }));
  expect((await merge(...sides)).conflicts[0].hunks).toMatchObject([
    { oldStart: 5, lines: [' b', ' c', ' d', '-M', '+T'] },
  ]);
});

test('a conflict shows no secret, and the merged file keeps it', async () => {
  const token = `ghp_${'aB3dE5fG7hJ9'.repeat(3)}`;
  const sides = ['', token, 'changeme'].map((value) => ({
    'run.sh': `TOKEN=${value}\n`,
    '.env': `WORD=x${value.slice(4, 9)}\n`,
  }));
  const { conflicts, files } = await merge(...sides, { choice: 'keep' });
  expect(conflicts.map(({ path, hunks }) => [path, hunks.length])).toEqual([
    ['.env', 0],
    ['run.sh', 1],
  ]);
  expect(JSON.stringify(conflicts)).not.toContain(token.slice(4, 20));
  expect(files).toEqual(sides[1]);
});

test('random edits on both sides lose no line that the user wrote, and leave no marker', async () => {
  const NAMES = ['SKILL.md', 'a.md', 'docs/b.txt'];
  const edit = fc.record({
    file: fc.constantFrom(...NAMES),
    at: fc.nat(12),
    removes: fc.nat(2),
    adds: fc.nat(2),
    drops: fc.nat(9),
  });
  const body = (name) => Array.from({ length: 12 }, (_, index) => (index % 3 === 2 ? '' : `${name} ${index}`));
  const versionOf = (side, edits, ending = '\n') => {
    const bodies = new Map(NAMES.map((name) => [name, body(name)]));
    for (const [index, { file, at, removes, adds, drops }] of edits.entries()) {
      if (drops === 9 && file !== 'SKILL.md') bodies.delete(file);
      bodies.get(file)?.splice(at, removes, ...Array.from({ length: adds }, (_, line) => `${side} ${index} ${line}`));
    }
    return Object.fromEntries(
      [...bodies].map(([name, text]) => [name, markdown('name: pdf', text.join('\n')).replaceAll('\n', ending)]),
    );
  };
  const linesIn = (files) => Object.values(files).flatMap((text) => text.split(/\r?\n/));
  const edits = fc.array(edit, { maxLength: 5 });

  await fc.assert(
    fc.asyncProperty(edits, edits, fc.constantFrom('\n', '\r\n'), async (own, other, ending) => {
      const [base, mine, theirs] = [versionOf('', []), versionOf('mine', own, ending), versionOf('theirs', other)];
      const [kept, replaced] = [
        await merge(base, mine, theirs, { choice: 'keep' }),
        await merge(base, mine, theirs, { choice: 'replace' }),
      ];
      const known = new Set([...linesIn(mine), ...linesIn(theirs)]);
      for (const [{ files }, side] of [
        [kept, mine],
        [replaced, theirs],
      ]) {
        const result = linesIn(files);
        expect(result.filter((line) => !known.has(line))).toEqual([]);
        expect(result).toEqual(expect.arrayContaining(linesIn(side).filter((line) => /^(mine|theirs)/.test(line))));
        expect(
          result.filter((line) => line !== '' && linesIn(base).includes(line) && !linesIn(side).includes(line)),
        ).toEqual([]);
      }
      if (kept.conflicts.length === 0) expect(kept.files).toEqual(replaced.files);
      expect(await merge(theirs, kept.files, theirs)).toMatchObject({ conflicts: [], files: kept.files });
    }),
    { seed: 19, numRuns: 200 },
  );
});
