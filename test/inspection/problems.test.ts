import path from 'node:path';
import { expect, test } from 'vitest';
import { findToolProblems } from '../../electron/inspection/problems.ts';
import { inspectWorld } from '../support/loading.ts';
import { scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';

const FOLDER = { folder: true };
const HOMES = {
  claude: { 'home/.claude': FOLDER },
  codex: { 'home/.codex': FOLDER },
  gemini: { 'home/.gemini': FOLDER },
  opencode: { 'home/.config/opencode': FOLDER },
};
const named = (name, body = 'Steps.') => markdown(`name: ${name}\ndescription: Does ${name}.`, body);
const lines = (count) => Array.from({ length: count }, (_, index) => `Rule ${index}.`.padEnd(99)).join('\n');
const servers = (server, root = 'mcpServers') => ({ json: { [root]: { db: server } } });

async function problemsIn(files, cwd?) {
  const world = scratchWorld({ 'ws/.git/HEAD': '', 'ws/src/app.ts': '', ...files });
  return findToolProblems(await inspectWorld(world, { cwd })).map(({ diagnostic: { source, ...rest } }) => ({
    ...rest,
    place: `${path.relative(world.ws, source.path)}:${source.line}`,
  }));
}

test.each([
  [
    'a local file hides AGENTS.md',
    { 'ws/AGENTS.md': 'Use tabs.', 'ws/CLAUDE.local.md': 'Mine.' },
    ['instructions_hidden', 'AGENTS.md:1', 'claude-code'],
  ],
  [
    "AGENTS.md hides a package's CLAUDE.md from OpenCode",
    {
      ...HOMES.opencode,
      'ws/AGENTS.md': 'Tabs.',
      'ws/CLAUDE.md': { link: 'AGENTS.md' },
      'ws/src/CLAUDE.md': 'Spaces.',
    },
    ['instructions_hidden', 'src/CLAUDE.md:1', 'opencode'],
    'ws/src',
  ],
  [
    'an empty override hides AGENTS.md',
    { 'ws/AGENTS.md': 'Use tabs.', 'ws/AGENTS.override.md': '' },
    ['instructions_hidden', 'AGENTS.md:1', 'codex'],
  ],
  [
    'a long file is cut',
    { ...HOMES.codex, 'ws/AGENTS.md': lines(400) },
    ['instructions_cut', 'AGENTS.md:328', 'codex'],
  ],
  [
    'an import leads nowhere',
    { 'ws/CLAUDE.md': 'Hi.\n@docs/style.md' },
    ['broken_import', 'CLAUDE.md:2', 'claude-code'],
  ],
  [
    "a start in a package loses the root's import",
    { 'ws/CLAUDE.md': '@AGENTS.md', 'ws/AGENTS.md': 'Use tabs.' },
    ['broken_import', 'CLAUDE.md:1', 'claude-code'],
    'ws/src',
  ],
  [
    "a start in a package would cut that package's file",
    { ...HOMES.codex, 'ws/AGENTS.md': lines(200), 'ws/src/AGENTS.md': lines(200) },
    ['instructions_cut', 'src/AGENTS.md:128', 'codex'],
  ],
  [
    'Codex has two skills of one name',
    { 'ws/.codex/skills/tidy/SKILL.md': named('tidy'), 'ws/.agents/skills/tidy/SKILL.md': named('tidy') },
    ['name_conflict', '.agents/skills/tidy/SKILL.md:2', 'codex'],
  ],
  [
    'a skill is switched off in a way that Claude Code ignores',
    { 'ws/.claude/skills/tidy/SKILL.md': markdown('description: Tidies.\nenabled: false') },
    ['ignored_key', '.claude/skills/tidy/SKILL.md:3', 'claude-code'],
  ],
  [
    "a skill's name is not its folder's",
    { 'home/.cursor': FOLDER, 'home/.config/Code': FOLDER, 'ws/.agents/skills/tidy/SKILL.md': named('clean') },
    ['rejected_by_tool', '.agents/skills/tidy/SKILL.md:2', 'cursor', 'vscode'],
  ],
  [
    'a file does not parse',
    { 'ws/.mcp.json': '{\n  "mcpServers": {}\n  "more": 1\n}' },
    ['rejected_by_tool', '.mcp.json:3', 'claude-code'],
  ],
  [
    'two tools reject one skill',
    { ...HOMES.gemini, ...HOMES.opencode, 'ws/.agents/skills/tidy/SKILL.md': markdown('description: Tidies.') },
    ['rejected_by_tool', '.agents/skills/tidy/SKILL.md:1', 'gemini', 'opencode'],
  ],
  [
    "a skill's file has its name in lower case",
    { ...HOMES.codex, ...HOMES.gemini, 'ws/.agents/skills/tidy/skill.md': named('tidy') },
    ['ignored_file', '.agents/skills/tidy/skill.md:1', 'codex', 'gemini'],
  ],
  [
    'two skills of one name differ',
    { 'ws/.opencode/skills/tidy/SKILL.md': named('tidy', 'One.'), 'ws/.agents/skills/tidy/SKILL.md': named('tidy') },
    ['name_conflict', '.opencode/skills/tidy/SKILL.md:2', 'opencode'],
  ],
  [
    "a rule's pattern matches nothing",
    { 'ws/.claude/rules/api.md': markdown('paths: ["api/**/*.{py,go}"]', 'Check input.') },
    ['unmatched_glob', '.claude/rules/api.md:2', 'claude-code'],
  ],
  [
    'one server has two addresses',
    {
      'ws/.mcp.json': servers({ type: 'http', url: 'https://db.example/mcp?key=first-secret' }),
      'ws/.cursor/mcp.json': servers({ url: 'https://db.example/mcp?key=second-secret' }),
    },
    ['server_differs', '.mcp.json:3', 'claude-code', 'cursor'],
  ],
])('there is one warning when %s', async (_, files, [code, place, ...tools], cwd?) => {
  const problems = await problemsIn(files, cwd);
  expect(problems).toMatchObject([{ severity: 'warning', code, place, tools }]);
  expect(JSON.stringify(problems)).not.toContain('-secret');
});

test.each([
  ['the tool is not present', { 'ws/AGENTS.md': lines(400), 'ws/.agents/skills/tidy/SKILL.md': 'No front matter.' }],
  ['CLAUDE.md imports AGENTS.md', { 'ws/AGENTS.md': 'Use tabs.', 'ws/CLAUDE.md': '@AGENTS.md' }],
  ['CLAUDE.md links to AGENTS.md', { 'ws/AGENTS.md': 'Use tabs.', 'ws/CLAUDE.md': { link: 'AGENTS.md' } }],
  [
    'CLAUDE.md is a copy under another title',
    { 'ws/AGENTS.md': `# A\n${lines(20)}`, 'ws/CLAUDE.md': `# C\n${lines(20)}` },
  ],
  ['AGENTS.md only points to CLAUDE.md', { 'ws/AGENTS.md': 'See CLAUDE.md.', 'ws/CLAUDE.md': 'Use tabs.' }],
  [
    "OpenCode prefers AGENTS.md to Claude Code's file",
    { ...HOMES.opencode, 'ws/AGENTS.md': 'Use tabs.', 'ws/CLAUDE.md': '@AGENTS.md\nAnd more.' },
  ],
  [
    'the skills of one name are equal',
    { 'ws/.opencode/skills/tidy/SKILL.md': named('tidy'), 'ws/.agents/skills/tidy/SKILL.md': named('tidy') },
  ],
  ...['*.ts', 'src', '/src/**', '**/*.{js,ts}', 'src/[a-c]*.ts'].map((glob) => [
    `a rule has the pattern ${glob}`,
    { 'ws/.claude/rules/code.md': markdown(`paths: ["api/**", "${glob}"]`, 'Check input.') },
  ]),
  [
    'a pattern takes too long to match',
    { 'ws/.cursor/rules/slow.mdc': markdown(`globs: ${'*a'.repeat(20)}[b]`, 'Slow.'), [`ws/${'a'.repeat(200)}`]: '' },
  ],
  ["the user's rule is for other repositories", { 'home/.claude/rules/go.md': markdown('paths: ["**/*.go"]', 'Go.') }],
  [
    "a server differs only in each tool's spelling",
    {
      'ws/.mcp.json': servers({ command: 'npx', args: ['-y', 'db'], env: { KEY: '${KEY}' } }),
      'ws/.vscode/mcp.json': servers({ command: 'npx', args: ['db'], env: { KEY: '${input:key}' } }, 'servers'),
      'ws/opencode.json': servers({ type: 'local', command: ['npx', 'db'] }, 'mcp'),
    },
  ],
])('there is no warning when %s', async (_, files) => {
  expect(await problemsIn(files)).toEqual([]);
});

test('a skill that tools reach through links has one problem, at its real place', async () => {
  const problems = await problemsIn({
    ...HOMES.codex,
    'ws/.agents/skills/tidy/SKILL.md': markdown('name: tidy'),
    'ws/.gemini/skills/tidy': { link: '../../.agents/skills/tidy' },
  });
  expect(problems).toMatchObject([{ place: '.agents/skills/tidy/SKILL.md:1', tools: ['codex', 'gemini'] }]);
});

test('a file that was not opened is a note', async () => {
  const problems = await problemsIn({ 'notes.md': 'Private.', 'ws/CLAUDE.md': { link: '/notes.md' } });
  expect(problems).toMatchObject([{ severity: 'info', code: 'not_examined', place: 'CLAUDE.md:1' }]);
});

test.each(['.agents/skills/react', 'test/fixtures/shop'])('a long AGENTS.md in %s is no warning', async (folder) => {
  const world = scratchWorld({
    ...HOMES.codex,
    'ws/.git/HEAD': 'ref: refs/heads/main\n',
    'ws/.agents/skills/react/SKILL.md': named('react'),
    [`ws/${folder}/AGENTS.md`]: lines(400),
    'ws/src/AGENTS.md': lines(400),
  });
  const cut = (await world.json('check')).filter(({ code }) => code === 'instructions_cut');
  expect(cut.map(({ source }) => source.path)).toEqual([world.path('ws/src/AGENTS.md')]);
});
