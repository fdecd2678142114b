import { expect, test } from 'vitest';
import { splitFrontMatter, withFrontMatter } from '../../electron/formats/front-matter.ts';
import { editFrontMatter } from '../../electron/formats/front-matter-edit.ts';
import { errorWithCode } from '../support/errors.ts';
import { scratchWorld } from '../support/scratch.ts';

test.each([
  ['Hi\n---\n', '', 1, 'Hi\n---'],
  ['----\na: b\n----\n', '', 1, '----\na: b\n----'],
  ['---\n---\nHi', '', 2, 'Hi'],
  ['---\na: b\n---', 'a: b', 2, ''],
  ['\n \n--- YAML \na: b\n---\n- item\n', 'a: b', 4, '- item'],
  ['---\n# Why.\n\n----- \t\n\nA\n---\nB\n', '# Why.\n', 2, 'A\n---\nB'],
])('%j is split', (text, block, firstLine, body) => {
  expect(splitFrontMatter(text)).toEqual({ block, firstLine, body });
});

test.each([
  ['---', 'never closes', 1],
  ['\n---\na: b\n', 'never closes', 2],
  [`---\na: ${'b'.repeat(2000)}`, 'never closes', 1],
  ['---\na: b\n--- Hi\n---\n', 'Move the text after it', 3],
])('broken fences are named with their line: %#', (text, detail, line) => {
  expect(() => splitFrontMatter(text)).toThrow(errorWithCode('parse_error', detail));
  expect(() => splitFrontMatter(text)).toThrow(expect.objectContaining({ at: { line, column: 1 } }));
});

test('the split is the same wherever the fence falls about the end of the first kilobyte', () => {
  for (let length = 1005; length < 1030; length++) {
    const block = `a: ${'b'.repeat(length)}`;
    for (const closing of ['---', '----  '])
      expect(splitFrontMatter(`---\n${block}\n${closing}\n- item`)).toEqual({ block, firstLine: 2, body: '- item' });
  }
});

test('a million blank lines, which gray-matter alone would search for an hour, are split as they stand', () => {
  const blanks = '\n'.repeat(500_000);
  const split = splitFrontMatter(`---\na: b${blanks}c: d\n---\nA${blanks}B`);
  expect(split).toEqual({ block: `a: b${blanks}c: d`, firstLine: 2, body: `A${blanks}B` });
});

test.each([
  [{ applyTo: '**', gone: undefined }, '', '---\napplyTo: "**"\n---\n'],
  [{ a: 'b\n---\n', c: [1, null] }, '#\n---\n', '---\na: "b\\n---\\n"\nc: [1,null]\n---\n#\n---\n'],
  [{}, 'Hi', '---\n---\nHi'],
])('%j is written above %j', (keys, body, expected) => {
  expect(withFrontMatter(keys, body)).toBe(expected);
});

test('a new block keeps a value that ends in a wide space', () => {
  expect(editFrontMatter('Hi', { name: '名前\u3000' })).toBe('---\nname: 名前\u3000\n---\nHi');
});

// gray-matter trims the name of a language, and to it a line goes on past a line separator.
const LANGUAGES = ['js', 'javascript', 'JS', ' js ', '\u2028js', 'coffee', 'cson', 'json', 'toml', 'constructor'];

/** If it ran, this front matter would make the file and give a valid skill. */
function codeIn(language, file) {
  const write = `process.getBuiltinModule('fs').writeFileSync(${JSON.stringify(file)}, '')`;
  return `---${language}\n{ description: String(${write}) }\n---\nHi\n`;
}

test.each(LANGUAGES)('front matter in %j is neither run nor read, nor run when it is written as a body', (language) => {
  const world = scratchWorld();
  const text = codeIn(language, world.path('ran'));
  const refusal = errorWithCode('parse_error', 'Only YAML');
  expect(() => splitFrontMatter(text)).toThrow(refusal);
  expect(() => editFrontMatter(text, { name: 'a' })).toThrow(refusal);
  expect(withFrontMatter({ name: 'a' }, text)).toBe(`---\nname: "a"\n---\n${text}`);
  expect(editFrontMatter('', { name: 'a' }, text)).toBe(`---\nname: a\n---\n\n${text}`);
  expect(editFrontMatter('', {}, text)).toBe(`---\n---\n\n${text}`);
  expect(splitFrontMatter(`---\nname: a\n---\n${text}`)).toEqual({ block: 'name: a', firstLine: 2, body: text.trim() });
  expect(world.exists('ran')).toBe(false);
});

test('the built command neither runs nor reads such front matter, and writes it as a body', async () => {
  const world = scratchWorld();
  const textIn = (language) => codeIn(language, world.path('ran'));
  for (const [index, language] of LANGUAGES.entries())
    world.write({ [`ws/.agents/skills/s${index}/SKILL.md`]: textIn(language) });
  const { diagnostics } = await world.json('inspect');
  expect(diagnostics.map(({ code, source }) => [code, source.line])).toEqual(LANGUAGES.map(() => ['parse_error', 1]));

  world.remove('ws/.agents/skills');
  world.write({ 'ws/.agents/agents/a/agent.md': `---\ndescription: A\n---\n${textIn('js')}` });
  expect((await world.run(['export', '--to', 'claude-code', '--write'])).code).toBe(0);
  expect(world.read('ws/.claude/agents/a.md')).toBe(`---\nname: a\ndescription: A\n---\n\n${textIn('js')}`);
  expect(world.exists('ran')).toBe(false);
});
