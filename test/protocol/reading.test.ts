import { linkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { each, invalid, listEntries, listProblems, manifestOf, testCases } from '../support/resolution.ts';
import { LOCAL, memory, skillFile, skillIn, skillWith, task } from '../support/samples.ts';
import { scratchWorld } from '../support/scratch.ts';
import { markdown, skill } from '../support/world.ts';

const CLEAN = '---\nname: Tidy\nintervalMinutes: 5\n---\nOne.\n\nTwo é.\n';
const SAVED_AS = {
  'a byte order mark': `\ufeff${CLEAN}`,
  CRLF: CLEAN.replaceAll('\n', '\r\n'),
  CR: CLEAN.replaceAll('\n', '\r'),
  'blank lines first': `\n  \n${CLEAN}`,
  'spaces after the fences': CLEAN.replaceAll('---', '---  '),
  'blank lines around the body': `${CLEAN.replace('One.', '\n\nOne.')}\n\n`,
};
const MIB = 1024 * 1024;
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
const aliasBomb = [
  'a0: &a0 [xxxxxxxx, xxxxxxxx]',
  ...Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`),
].join('\n');

testCases({
  ...each('reads the same with', Object.keys(SAVED_AS), (form) => ({
    files: { [`${LOCAL}/tasks/tidy/task.md`]: SAVED_AS[form] },
    fields: { name: 'Tidy', intervalMinutes: 5, prompt: 'One.\n\nTwo é.' },
  })),
  ...each('is not UTF-8', ['latin1', 'utf16le'] as const, (encoding) => ({
    files: skillFile(Buffer.from(`${encoding === 'utf16le' ? '\ufeff' : ''}${skill('Café')}`, encoding)),
    ...invalid('io_error'),
    says: ['UTF-8'],
  })),
  'front matter is optional': {
    files: { [`${LOCAL}/memories/a.md`]: 'One\n\n---\n\nTwo' },
    fields: { text: 'One\n\n---\n\nTwo' },
  },
  'front matter may be empty': { files: { [`${LOCAL}/memories/a.md`]: '---\n---\nText' }, fields: { text: 'Text' } },
  'the closing fence may end the file': { files: skillFile('---\ndescription: Lints.\n---'), status: 'effective' },
  'dashes inside a value close nothing': {
    files: skillFile(skill('|\n  a\n  ---\n  b')),
    fields: { description: expect.stringMatching(/^a\n---\nb\n?$/) },
  },
  ...each('no ordinary space after the colon', ['description:Lints.', 'description:\u00a0Lints.'], (line) => ({
    files: skillFile(markdown(`name: a\n${line}\nenabled: true`)),
    ...invalid('parse_error'),
    says: [line.includes('\u00a0') ? 'a no-break space here, ⟦U+00A0⟧' : 'an ordinary space after its colon'],
    at: 'SKILL.md:3:13',
  })),
  'a fence that never closes': { files: skillFile('---\ndescription: Lints.\n'), ...invalid('parse_error') },
  ...each('only YAML is read', ['js', 'javascript', ' js', 'coffee', 'json', 'toml'], (language) => ({
    files: skillFile(`---${language}\n{ description: "Lints." }\n---\n`),
    ...invalid('parse_error'),
  })),
  ...each(
    'is not a map of keys',
    ['- a\n- b', 'description: [a\nname: b', 'description: a\ndescription: b'],
    (block) => ({
      files: skillFile(markdown(block)),
      ...invalid('parse_error'),
    }),
  ),
  ...each(
    'a plain value that YAML rejects',
    ['Use when: asked', '`lint` the "code"', '@team only', '[beta] lints', 'Use for:', '*Bold* claim'],
    (description) => ({
      files: skillFile(markdown(`name: lint\ndescription: ${description}`)),
      fields: { name: 'lint', description },
      problems: ['warning frontmatter_not_yaml'],
      at: 'SKILL.md:3',
    }),
  ),
  'mending one value leaves the others as YAML reads them': {
    files: memory('title: Note: deploys\ntags: [ops, "a, b"]'),
    fields: { summary: 'Note: deploys', topics: ['ops', 'a, b'] },
    problems: ['warning frontmatter_not_yaml'],
  },
  'a comment cuts a description short': {
    files: skillFile(skill('Fixes issue #12')),
    fields: { description: 'Fixes issue' },
    problems: ['warning truncated_value'],
    at: 'SKILL.md:2',
  },
  'a comment cuts a title short': {
    files: memory('title: Rule #1'),
    fields: { summary: 'Rule' },
    problems: ['warning truncated_value'],
  },
  ...each('a hash that starts no comment', ['"C# and #12"', '>-\n  C# and #12'], (written) => ({
    files: skillFile(skill(written)),
    fields: { description: 'C# and #12' },
  })),
  'a comment after any other key is ordinary': { files: skillWith('enabled: true # for now'), status: 'effective' },
  ...each('keys match loosely', ['interval-minutes', 'INTERVAL_MINUTES', 'intervalminutes'], (key) => ({
    files: task(`${key}: 7`),
    fields: { intervalMinutes: 7 },
  })),
  'unknown keys are kept in silence': {
    files: skillWith('license: MIT\nnames: b'),
    manifest: { entries: [{ extra: { license: 'MIT', names: 'b' } }] },
  },
  ...each('one edit from a long key', ['runOnStartu', 'runOnStartups', 'runOnStertup'], (key) => ({
    files: task(`intervalMinutes: 5\n${key}: true`),
    fields: { runOnStartup: false },
    problems: ['warning unknown_field'],
    says: ['runOnStartup'],
    at: 'task.md:3:1',
  })),
  ...each('text stays as typed', ['010', '1.10', '1e3', '0x1F', 'true', '2026-01-02'], (name) => ({
    files: skillWith(`name: ${name}`),
    fields: { name },
  })),
  ...each('true', ['true', 'YES', 'On', '1', '"True"'], (value) => ({
    files: skillWith(`enabled: ${value}`),
    status: 'effective',
  })),
  ...each('false', ['FALSE', 'no', 'off', '0', "'No'"], (value) => ({
    files: skillWith(`enabled: ${value}`),
    status: 'disabled',
  })),
  ...each('absent', ['', 'null', '~'], (value) => ({
    files: skillWith(`enabled: ${value}\nname: ${value}`),
    status: 'effective',
    fields: { name: 'lint' },
  })),
  ...each(
    'never guessed',
    ['enabled: maybe', 'enabled: 2', 'enabled: [true]', 'name: [a]', 'name: {a: b}'],
    (line) => ({ files: skillWith(line), ...invalid('invalid_value'), at: 'SKILL.md:3' }),
  ),
  ...each('a list', ['[a, b]', '["a", "b"]', 'a, b', 'a,b,', '\n  - a\n  - b'], (list) => ({
    files: memory(`tags: ${list}`),
    fields: { topics: ['a', 'b'] },
  })),
  'a map is no list': { files: memory('tags: {a: b}'), ...invalid('invalid_value') },
  'lines count from the top of the file': {
    files: skillFile('\ufeff\r\n\r\n---\r\ndescription: a\r\nenabled: maybe\r\n---\r\n'),
    ...invalid('invalid_value'),
    at: 'SKILL.md:5',
  },
  'JSON may hold a mark, comments and trailing commas': {
    files: {
      [`${LOCAL}/mcp.json`]:
        '\ufeff// ours\r\n{"mcpServers": {/* one */ "docs": {"command": "a//b", "args": ["x",],},},}',
    },
    fields: { command: 'a//b', args: ['x'] },
  },
  ...each('holds no entries', ['', ' \n', '// later\n', '{}'], (text) => ({
    files: { [`${LOCAL}/mcp.json`]: text, [`${LOCAL}/models.json`]: text },
    entries: [],
  })),
  'a JSON error has its line and column': {
    files: { [`${LOCAL}/mcp.json`]: '{\n  "a": 1\n  "b": 2\n}' },
    problems: ['error parse_error'],
    at: 'mcp.json:3:3',
  },
  ...each('a name that objects inherit is an ordinary ID', ['__proto__', 'constructor'], (id) => ({
    files: {
      [`${LOCAL}/mcp.json`]: `{"mcpServers": {"${id}": {"command": "a"}}}`,
      ...skillWith(`id: ${id}\n${id}: x`),
    },
    entries: [`effective workspace mcp-server ${id}`, `effective workspace skill ${id}`],
  })),

  'a file of exactly 2 MiB': { files: skillFile(skill('Lints.').padEnd(2 * MIB, 'x')), status: 'effective' },
  'a file past 2 MiB': { files: skillFile(skill('Lints.').padEnd(2 * MIB + 1, 'x')), ...invalid('limit_exceeded') },
  'front matter under 64 KiB': { files: skillWith(`notes: ${'x'.repeat(60_000)}`), status: 'effective' },
  'front matter past 64 KiB, counted in bytes': {
    files: skillWith(`notes: ${'é'.repeat(33_000)}`),
    ...invalid('limit_exceeded'),
  },
  'a modest alias': { files: skillFile(markdown('name: &n Lint\ndescription: *n')), fields: { description: 'Lint' } },
  'aliases that expand past 64 KiB': { files: skillWith(aliasBomb), ...invalid('limit_exceeded') },
  'an alias that holds itself': { files: skillWith('a: &a [*a]'), ...invalid('limit_exceeded') },
  'YAML nested 50 deep': { files: skillWith(`a: ${nested(50)}`), status: 'effective' },
  ...each('YAML nested too deep', [70, 20_000], (depth) => ({
    files: skillWith(`a: ${nested(depth)}`),
    ...invalid('limit_exceeded'),
  })),
  ...each('JSON nested too deep', [70, 200_000], (depth) => ({
    files: { [`${LOCAL}/mcp.json`]: `{"a": ${nested(depth)}}` },
    entries: [],
    problems: ['error limit_exceeded'],
  })),
});

test('a folder of more than 50,000 names is refused, alone', async () => {
  const world = scratchWorld({ ...skillIn(`${LOCAL}/skills/lint`), ...memory('') });
  // Hard links are much quicker to make than files.
  const note = world.path(LOCAL, 'memories/deploys.md');
  for (let count = 0; count < 50_000; count++) linkSync(note, world.path(LOCAL, `memories/${count}.md`));
  const manifest = await manifestOf(world);
  expect(listProblems(manifest)).toEqual(['error limit_exceeded']);
  expect(listEntries(manifest)).toEqual(['effective workspace skill lint']);
});

testCases({
  'text on the closing fence is named at its line': {
    files: skillFile('---\ndescription: Lints.\n---# Lint\n'),
    ...invalid('parse_error'),
    at: 'SKILL.md:3:1',
  },
});
