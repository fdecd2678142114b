import { expect, test } from 'vitest';
import { nextDue } from '../../electron/scheduler/timing.ts';
import { editorOn } from '../editing/support.ts';
import { each, inspect, invalid, listEntries, testCases } from '../support/resolution.ts';
import { agent, GLOBAL, LOCAL, server, skillIn, task } from '../support/samples.ts';
import { scratchWorld } from '../support/scratch.ts';

const EXAMPLES = [
  'Use this agent for reviews. Examples:',
  '',
  '<example>',
  'Context: The user wrote #12.',
  'user: "Review it"',
  'model: says hello',
  '<commentary>Since: it is code.</commentary>',
  '</example>',
  'Note: be kind.',
  '- Never push: ever',
].join('\n');
const DIALOGUE = 'Reviews.\nuser: "One"\nassistant: "Yes"\nuser: "Two"';
const LABELLED = 'Reviews.\nNEVER: push\nor merge.\nnote: it is slow\non Mondays.';
const indented = (text) => text.replace(/\n(?=.)/g, '\n  ');
const DESCRIPTIONS = {
  'not indented': [` ${EXAMPLES}`, EXAMPLES],
  indented: [indented(` ${EXAMPLES}`), EXAMPLES],
  'below its key': [indented(`\n${EXAMPLES}`), EXAMPLES],
  'after a bar, but not indented': [` |\n${EXAMPLES}`, EXAMPLES],
  'in quotes that it repeats': [` "${EXAMPLES}"`, EXAMPLES],
  'with labels': [` ${LABELLED}`, LABELLED],
  'with no tags': [` ${DIALOGUE}`, DIALOGUE],
};

testCases({
  ...each('a description of several lines', Object.keys(DESCRIPTIONS), (form) => ({
    files: agent(`name: scout\ndescription:${DESCRIPTIONS[form][0]}\nTools: Read\n# Why.\ndisallowedTools: Bash`),
    fields: { description: DESCRIPTIONS[form][1], tools: ['Read'], disallowedTools: ['Bash'], modelPreset: null },
    problems: ['warning frontmatter_not_yaml'],
  })),
  ...each('a broken limit never becomes part of it', ['  tools: Read', 'tools = Read', 'tools:Read'], (line) => ({
    files: agent(`description: Reviews.\nSecond line\n${line}`),
    ...invalid('parse_error'),
  })),
  'a tag that never closes hides no key': {
    files: agent('description: Reviews.\n<example>\ntools: Read'),
    fields: { description: 'Reviews.\n<example>', tools: ['Read'] },
    problems: ['warning frontmatter_not_yaml'],
  },

  ...each('a key with an invisible character', ['url\u200b', '\u200bu\u2060rl'], (key) => ({
    files: server({ [key]: 'https://docs.example' }),
    problems: ['error missing_field', 'warning unknown_field'],
    says: ['⟦U+200B⟧', 'Did you mean "url"?'],
  })),
  'a short key of an agent': {
    files: agent('tools\u200b: Read'),
    problems: ['warning unknown_field', 'warning invisible_text'],
    says: ['"tools⟦U+200B⟧"'],
  },
  'a key at the top of mcp.json': {
    files: { [`${LOCAL}/mcp.json`]: '{"mcpServers\u200b": {}}' },
    problems: ['warning nothing_loaded', 'warning unknown_field'],
    says: ['"mcpServers⟦U+200B⟧"'],
  },
  "a variable's name": {
    files: server({ command: 'docs', env: { 'HOME\u00a0': '/' } }),
    problems: ['warning invisible_text'],
    says: ['"HOME⟦U+00A0⟧"'],
  },
  ...each(
    'a no-break space in front matter',
    ['description:\u00a0Reviews.', 'description:\u00a0Use when: x', 'name: a\ntools:\n\u00a0\u00a0- Read'],
    (lines) => ({
      files: agent(lines),
      ...invalid('parse_error'),
      says: ['⟦U+00A0⟧'],
    }),
  ),
  'a no-break space in JSON': {
    files: { [`${LOCAL}/mcp.json`]: '{"mcpServers":\u00a0{}}' },
    problems: ['error parse_error'],
    says: ['⟦U+00A0⟧'],
  },
});

test.each(Object.keys(DESCRIPTIONS))('quoting a description %s changes nothing but the warning', async (form) => {
  const { make, resolution } = editorOn(agent(`description:${DESCRIPTIONS[form][0]}\ntools: Read`));
  const before = await resolution();
  await make({ type: 'fix', diagnostics: before.diagnostics });
  const after = await resolution();
  expect([after.diagnostics, after.entries[0].fields]).toEqual([[], before.entries[0].fields]);
});

test.each([
  ['@daily', '2026-03-05T00:00'],
  ['@HOURLY', '2026-03-04T11:00'],
  ['@weekly', '2026-03-08T00:00'],
  ['@monthly', '2026-04-01T00:00'],
  ['@annually', '2027-01-01T00:00'],
  ['5/15 * * * *', '2026-03-04T10:35'],
  ['0 1,3/4 * * *', '2026-03-04T11:00'],
  ['0 9 * * MON/2', '2026-03-06T09:00'],
  ['0 0 1 feb/3 *', '2026-05-01T00:00'],
  ['10-40/10 * * * *', '2026-03-04T10:30'],
])('the schedule %s is next due at %s', async (schedule, due) => {
  const { entries } = await inspect(task(`schedule: "${schedule}"\ntimezone: UTC`));
  expect(nextDue(entries[0].fields, Date.parse('2026-03-04T10:21Z'))).toBe(Date.parse(`${due}Z`));
});

test('--trusted-root admits a link, from any folder, and the problem says so', async () => {
  const world = scratchWorld({ ...skillIn('ws/skills/lint'), [`${LOCAL}/skills`]: { link: '../skills' } });
  const [refused, trusted, mistyped] = await Promise.all([
    world.run(['check']),
    world.run(['inspect', '--json', '-C', 'ws', '--trusted-root', 'ws/skills'], { cwd: '.' }),
    world.run(['check', '--trusted-root', 'skils']),
  ]);
  expect(refused).toMatchObject({ code: 1, stdout: expect.stringContaining('--trusted-root "skills"') });
  expect(listEntries(JSON.parse(trusted.stdout))).toEqual(['effective workspace skill lint']);
  expect(mistyped).toMatchObject({ code: 2, stderr: expect.stringContaining('skils does not exist') });
});

test('links into one place get one offer, which is never the home', async () => {
  const { diagnostics, roots } = await inspect({
    ...skillIn('home/dotfiles/agents/skills/a'),
    ...skillIn('home/dotfiles/agents/skills/b'),
    ...skillIn('home/other/c'),
    'home/dotfiles/agents/agents.md': 'Rules.',
    [`${GLOBAL}/agents.md`]: { link: '../dotfiles/agents/agents.md' },
    [`${GLOBAL}/skills/a`]: { link: '/home/dotfiles/agents/skills/a' },
    [`${GLOBAL}/skills/b`]: { link: '/home/dotfiles/agents/skills/b' },
    [`${GLOBAL}/skills/c`]: { link: '/home/other/c' },
  });
  const home = roots[1].path.replace('.agents', '');
  expect(diagnostics.map(({ trustRoot }) => trustRoot?.replace(home, ''))).toEqual([
    ...Array(3).fill('dotfiles/agents'),
    'other/c',
  ]);
  expect(diagnostics[0].message).toContain('all 3 links');
});
