import path from 'node:path';
import { expect, test } from 'vitest';
import { runToEnd } from '../../electron/base/slices.ts';
import { findContentProblems } from '../../electron/inspection/content/problems.ts';
import { faultsIn } from '../../electron/inspection/content/text-faults.ts';
import { inspectTools } from '../../electron/inspection/inspect-tools.ts';
import { eventually } from '../support/eventually.ts';
import { git } from '../support/git.ts';
import { scratchHost, scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';

const GIT = { 'ws/.git/HEAD': 'ref: refs/heads/main\n' };
const SKILL = 'ws/.agents/skills/tidy';
const TOKEN = `ghp_${'R8kq2VzX7mWn4TbY9cLd'}${'3HfJ6sPa1GeU5oNi'}`;
const conflict = (label = 'HEAD') =>
  `${'<'.repeat(7)} ${label}\nOurs\n${'='.repeat(7)}\nTheirs\n${'>'.repeat(7)} topic\n`;
const fenced = (text, language = '') => `\`\`\`${language}\n${text}\n\`\`\``;
/** The body starts on line 5. */
const tidy = (body = '') => markdown('name: tidy\ndescription: Tidies up', body);
const CODES = ['conflict_marker', 'literal_secret', 'invisible_text', 'broken_link'];

const placesOf = (diagnostics, world) =>
  diagnostics
    .filter(({ code }) => CODES.includes(code))
    .map(
      ({ code, source }) => `${code} ${path.relative(world.root, path.resolve(world.ws, source.path))}:${source.line}`,
    )
    .sort();

async function searchIn(world) {
  const list = () => ({ files: [], folders: [''], agentFolders: [world.ws], gaps: [] });
  return findContentProblems(await inspectTools({ cwd: world.ws, home: world.home, env: {}, only: [], list }));
}

async function problemsIn(files) {
  return runToEnd(await searchIn(scratchWorld({ ...GIT, ...files }))).problems.map(({ diagnostic }) => diagnostic);
}

test.each([
  [`Intro\n${conflict()}\n${conflict()}`, [2, 8]],
  [`Left over\n${'>'.repeat(7)} topic\n`, [2]],
  [`Build:\n${fenced(conflict(), 'sh')}`, [3]],
  ['Heading\n=======\n', []],
  [`A merge conflict looks so:\n${fenced(conflict())}`, []],
  [`${'<'.repeat(7)} SEARCH\nOld\n${'='.repeat(7)}\nNew\n${'>'.repeat(7)} REPLACE\n`, []],
  [`Search for \`${'<'.repeat(7)}\`.`, []],
])('the conflicts of %j start on lines %j', (text, lines) => {
  expect(faultsIn(text).map(({ code, line }) => [code, line])).toEqual(lines.map((line) => ['conflict_marker', line]));
});

const TYPED = `ghp_${'a1B2c3D4e5F6g7H8i9J0'}${'k1L2m3N4o5P6q7R8'}`;
const KEY = ['-----BEGIN PRIVATE', 'KEY-----'].join(' ');
test.each([
  [`Sign in.\nUse ${TOKEN}.`, [2]],
  [fenced(`export GITHUB_TOKEN=${TOKEN}`, 'sh'), [2]],
  [`${KEY}\n${'MIIEvQIBADANBgkqhkiG9w0BAQEFAASC'.repeat(2)}\nQk9X7mWn4TbY9cLd3HfJ6sPa1GeU5oNiR8kq2VzX\n`, [1]],
  ['Connect to postgres://app:x7Kq2VzX9mWn4TbY1cLd@db.internal/shop', [1]],
  [`${KEY}\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSj...\n`, []],
  ['AKIAIOSFODNN7EXAMPLE, sk-1234567890abcdef1234, ghp_xxxxxxxxxxxxxxxxxxxx and ghp_your_token_goes_here', []],
  [`Never share ${TYPED}.\ncurl -H "Authorization: Bearer ${TYPED}" https://api.example.com`, [1, 2]],
  [`***${TOKEN}***\n_${TOKEN}_\nIt is ${TOKEN}...`, [1, 2, 3]],
  [
    `AKIA${'1234567890ABCDEF'}\nxoxb-${'1234567890-abcdefghijkl'}\nsk-ant-${'api03-a1B2c3D4e5F6g7H8i9J0k1L2'}`,
    [1, 2, 3],
  ],
  [`Bearer ${'A'.repeat(21)}${TOKEN.slice(4)}`, [1]],
  [`${TOKEN.slice(0, 30)}... and ${TOKEN.slice(0, 30)}***`, []],
  ['postgres://app:hunter2@localhost/shop', []],
  [`A token looks like ghp_${'abcdefghijklmnopqrstuvwxyz0123456789'}.`, []],
])('the tokens of %j are on lines %j', (text, lines) => {
  expect(faultsIn(text).map(({ code, line }) => [code, line])).toEqual(lines.map((line) => ['literal_secret', line]));
});

test('a file has at most a hundred findings of a kind', () => {
  const codes = faultsIn(`${TOKEN}\n${conflict()}`.repeat(150)).map(({ code }) => code);
  expect(codes).toEqual([...Array(100).fill('conflict_marker'), ...Array(100).fill('literal_secret')]);
});

test('a token is found wherever it stands among words', () => {
  for (let length = 0; length < 40; length += 1)
    expect(faultsIn(`${'a few words é '.repeat(3).slice(0, length)} ${TOKEN}`)).toMatchObject([{ column: length + 2 }]);
});

test.each([
  ['See [the forms](references/forms.md#top "Forms").', 'references/forms.md'],
  ['See [the forms](<references/tax forms.md>).', 'references/tax forms.md'],
  ['See [the forms](./references/tax%20forms.md).', 'references/tax forms.md'],
  ['[forms]: references/forms.md', 'references/forms.md'],
  ['![A chart](assets/chart.png)', 'assets/chart.png'],
  ['Read [`FORMS.md`](FORMS.md).', 'FORMS.md'],
  ['Details are in references/forms.md.', 'references/forms.md'],
  ['Run `python scripts/fill.py --all`.', 'scripts/fill.py'],
  ['Run `${CLAUDE_SKILL_DIR}/fill.py`.', 'fill.py'],
  ['Run `node .agents/skills/tidy/scripts/fill.js`.', 'scripts/fill.js'],
  ['To create a form, see `references/forms.md`.', 'references/forms.md'],
  ['- **Writing forms**: [the guide](references/forms.md)', 'references/forms.md'],
  ['Write the report as described in `references/forms.md`.', 'references/forms.md'],
  ['See [the guide](references/foo.md).', 'references/foo.md'],
  ['- Examples: [examples](examples.md)', 'examples.md'],
  ['The steps are written in [steps](steps.md).', 'steps.md'],
  ['Write it according to [the style](style.md).', 'style.md'],
  ['Read [the design](docs/design.md).', 'docs/design.md'],
  ['Create a page with [the layout](layout.md).', 'layout.md'],
  [`### scripts/fill.py\n\n${fenced('fill --all', 'bash')}`, 'scripts/fill.py'],
  ['Copy `assets/form.txt` to the project.', 'assets/form.txt'],
])('%j needs %s', async (line, name) => {
  const files = { [`${SKILL}/SKILL.md`]: tidy(line) };
  expect(await problemsIn(files)).toMatchObject([
    { code: 'broken_link', severity: 'warning', source: { line: 5 }, message: expect.stringContaining(`"${name}"`) },
  ]);
  expect(await problemsIn({ ...files, [`${SKILL}/${name}`]: '' })).toEqual([]);
});

test.each([
  'Create `references/notes.md`.\n\nLater, read references/notes.md.',
  'Save your findings to [the notes](references/notes.md).',
  'Write the result to `${CLAUDE_SKILL_DIR}/result.json`.',
  'Write the result to `.agents/skills/tidy/references/result.md`.',
  'Create these files:\n\n- `references/one.md`\n- `scripts/two.py`',
  'Create a changelog: [log](log.md)',
  'Create [notes](notes.md) and [a plan](plan.md).',
  'Create a helper script `scripts/gen.py`.',
  'Save the results from the run to [a page](results.md).',
  'When done, write the\nresult to [the report](report.md).',
  'Write the results to:\n\n`references/results.md`',
  'Document the findings in [a page](findings.md).',
  'Show references/cases.md (create this reference).',
  `### Set-up script (scripts/setup.ps1)\n\n${fenced('winrm quickconfig', 'powershell')}`,
  'Also in [French](README-fr.md).',
  'Read `references/notes.md` if it exists.',
  '`references/notes.md` will be generated by the first run.',
  '[a](https://example.com/references/a.md), [b](#top), [c](mailto:a@example.com), [d](/references/d.md), [e](url)',
  '`references/<topic>.md`, `references/*.md`, `references/{name}.md` and [a](references/${NAME}.md)',
  'Name it well, e.g. `references/billing.md`.',
  'A link is written `[text](references/page.md)`.',
  '<!-- See references/old.md -->',
  fenced('See [the forms](references/forms.md).', 'markdown'),
  fenced('python scripts/deploy.py', 'bash'),
  'Run `scripts/build.sh`, and read [the manual](docs/manual.md), [the source](src/main.ts) and [this](../../../NOTES.md).',
  "The `other` skill's `references/shared.md` has the list.",
  'Read `references/local.md`.',
])('%j is no broken link', async (body) => {
  const files = {
    'ws/.gitignore': 'local.md\n',
    'ws/scripts/build.sh': '',
    'ws/docs/manual.md': '',
    'ws/.agents/skills/other/SKILL.md': tidy(),
    'ws/.agents/skills/other/references/shared.md': '',
    [`${SKILL}/SKILL.md`]: tidy(body),
    [`${SKILL}/templates/readme.md`]: 'See [the set-up](references/setup.md).',
  };
  expect(await problemsIn(files)).toEqual([]);
});

test.each(['markdown', ''])('a block inside a block of %j hides nothing after it', async (language) => {
  const body = `${fenced(fenced('See references/a.md.', 'text'), language)}\nSee references/b.md.`;
  expect(await problemsIn({ [`${SKILL}/SKILL.md`]: tidy(body) })).toMatchObject([{ source: { line: 10 } }]);
});

test("a path from the skill's folder does not start at the page that names it", async () => {
  const page = 'Run `${SKILL_DIR}/../other/scripts/main.ts`.';
  expect(await problemsIn({ [`${SKILL}/SKILL.md`]: tidy(), [`${SKILL}/references/page.md`]: page })).toEqual([]);
});

test('a file that comes while its skill is searched is not left as missing', async () => {
  const world = scratchWorld({
    ...GIT,
    [`${SKILL}/SKILL.md`]: tidy('Run `scripts/fill.py`.'),
    [`${SKILL}/scripts/notes.md`]: '',
  });
  const search = await searchIn(world);
  // The second step has listed the scripts.
  search.next();
  search.next();
  world.write({ [`${SKILL}/scripts/fill.py`]: '' });
  expect(runToEnd(search).problems).toEqual([]);
});

test('a path in other letters is broken, and the message gives the right ones', async () => {
  const files = { [`${SKILL}/SKILL.md`]: tidy('See [it](references/forms.md).'), [`${SKILL}/References/Forms.md`]: '' };
  expect(await problemsIn(files)).toMatchObject([{ message: expect.stringContaining('It has "References/Forms.md"') }]);
});

test('nothing is opened that a link reaches outside the repository, or that holds credentials', async () => {
  const files = {
    'outside/notes.md': conflict(),
    'ws/.env': `TOKEN=${TOKEN}`,
    'ws/GEMINI.md': { link: '.env' },
    [`${SKILL}/SKILL.md`]: tidy('See references/other.md.'),
    [`${SKILL}/references`]: { link: '/outside' },
    [`${SKILL}/notes.md`]: { link: '/outside/notes.md' },
    [`${SKILL}/keys.md`]: { link: '/ws/.env' },
    [`${SKILL}/loop`]: { link: '.' },
    [`${SKILL}/large.md`]: conflict().repeat(60_000),
  };
  expect(await problemsIn(files)).toEqual([]);
});

test.each([[[]], [['--scope', 'workspace']]])("check %j reports each tool's real files once", async (flags) => {
  const world = scratchWorld({
    'ws/AGENTS.md': `\ufeffIntro\r\n\r\n${conflict().replaceAll('\n', '\r\n')}`,
    'ws/CLAUDE.md': { link: 'AGENTS.md' },
    'ws/CLAUDE.local.md': TOKEN,
    'ws/.gitignore': 'private.md\n',
    'ws/.claude/rules/private.md': TOKEN,
    'ws/.claude/agents/invalid.md': `---\nname: [\n---\n${TOKEN}`,
    'ws/.claude/skills': { link: '../.agents/skills' },
    'ws/.gemini/commands/ship.toml': `prompt = """\nUse ${TOKEN}\n"""\n`,
    'ws/pkg/.cursor/rules/style.mdc': 'One\nTw\u200bo',
    'ws/test/fixtures/a/AGENTS.md': conflict(),
    [`${SKILL}/SKILL.md`]: tidy('See references/gone.md.\nHid\u200bden'),
    [`${SKILL}/references/deep/page.md`]: `[Up](../lost.md)\n${TOKEN}`,
    'home/.claude/CLAUDE.md': TOKEN,
  });
  git(world, 'ws', 'init');
  const { stdout, code } = await world.run(['check', '--json', ...flags]);
  expect(placesOf(JSON.parse(stdout), world)).toEqual([
    `broken_link ${SKILL}/SKILL.md:5`,
    `broken_link ${SKILL}/references/deep/page.md:1`,
    'conflict_marker ws/AGENTS.md:3',
    `invisible_text ${SKILL}/SKILL.md:6`,
    'invisible_text ws/pkg/.cursor/rules/style.mdc:2',
    `literal_secret ${SKILL}/references/deep/page.md:2`,
    'literal_secret ws/.claude/agents/invalid.md:4',
    'literal_secret ws/.gemini/commands/ship.toml:2',
  ]);
  expect([code, stdout.includes(TOKEN)]).toEqual([0, false]);
});

test.each([
  'ws/AGENTS.md',
  'ws/pkg/AGENTS.md',
  'ws/.agents/prompts/ship.md',
  'ws/pkg/.agents/rules/style.md',
  'ws/.windsurf/rules/style.md',
  'ws/skills/shipped/SKILL.md',
  `${SKILL}/notes.md`,
  'home/.agents/agents.md',
])('with no tool present, check finds a conflict in %s', async (name) => {
  const world = scratchWorld({ ...GIT, [`${SKILL}/SKILL.md`]: tidy(), [name]: conflict() });
  expect(placesOf(await world.json('check'), world)).toEqual([`conflict_marker ${name}:1`]);
});

test.each(['--json', '--format=text', '--format=github', '--format=sarif'])(
  'check %s masks a token that another finding quotes',
  async (flag) => {
    const world = scratchWorld({
      ...GIT,
      'ws/CLAUDE.md': `@docs/${TOKEN}.md`,
      'ws/.agents/agents/helper/agent.md': markdown(`description: Helps\nmodel: ${TOKEN}`),
      [`${SKILL}/SKILL.md`]: markdown(`name: ${TOKEN}\ndescription: Tidies up`),
    });
    const { stdout, stderr } = await world.run(['check', '--verbose', flag]);
    expect(stdout).toContain('broken_import');
    expect((stdout + stderr).toLowerCase()).not.toContain(TOKEN.slice(4).toLowerCase());
  },
);

test.each([[[]], [['--json']]])('inspect %s masks the tokens that check flags, and leaves examples', async (flags) => {
  const world = scratchWorld({
    ...GIT,
    'ws/.agents/agents.md': `Use ${TOKEN} here. A key looks like AKIAIOSFODNN7EXAMPLE.`,
    'ws/.agents/agents/helper/agent.md': markdown(`description: Helps\nmodel: ${TOKEN}`, `Send ${TOKEN}.`),
    [`${SKILL}/SKILL.md`]: markdown(`name: tidy\ndescription: Tidies up with ${TOKEN}`),
  });
  const { stdout } = await world.run(['inspect', ...flags]);
  expect(stdout).toContain('Use *** here. A key looks like AKIAIOSFODNN7EXAMPLE.');
  expect(stdout.toLowerCase()).not.toContain(TOKEN.slice(4).toLowerCase());
});

test("the invisible characters of a skill's page are removed, and its other bytes stay", async () => {
  const world = scratchWorld({
    ...GIT,
    [`${SKILL}/SKILL.md`]: tidy(),
    [`${SKILL}/a.md`]: '\ufeffOne\r\nT\u200bwo\r\n',
  });
  expect((await world.run(['check'])).stdout).toContain('--fix --only .agents/skills/tidy/a.md:2:2');
  await world.run(['check', '--fix', '--only', '.agents/skills/tidy/a.md:2:2']);
  expect(world.read(`${SKILL}/a.md`)).toBe('\ufeffOne\r\nTwo\r\n');
});

test('the window follows a finding, also in the home, and does not depend on a page that has none', async () => {
  const folder = 'home/.claude/skills/tidy';
  const world = scratchWorld({
    ...GIT,
    [`${folder}/SKILL.md`]: tidy('See references/deep/gone.md.'),
    [`${folder}/references/page.md`]: conflict(),
    [`${folder}/assets/fine.md`]: 'Fine.',
    [`${SKILL}/SKILL.md`]: tidy('Run `scripts/fill.py`.'),
    [`${SKILL}/scripts/fill.py`]: '',
  });
  const host = scratchHost(world);
  host.workspaces.open(world.ws);
  const { tools } = host.workspaces.handleOf(world.ws);
  const shows = (...expected) => eventually(() => expect(placesOf(tools.diagnostics, world)).toEqual(expected));
  await tools.view();
  await shows(`broken_link ${folder}/SKILL.md:5`, `conflict_marker ${folder}/references/page.md:1`);
  const page = world.path(folder, 'references/page.md');
  expect(await tools.realPathOf(page)).toBe(page);
  expect(tools.latest.files.opened()).not.toContain(world.path(folder, 'assets/fine.md'));

  await tools.refresh().then(() => tools.refresh());
  world.write({ [`${folder}/references/page.md`]: 'Ours' });
  await shows(`broken_link ${folder}/SKILL.md:5`);
  world.write({ [`${folder}/references/deep/gone.md`]: 'Back' });
  await shows();
  world.remove(`${SKILL}/scripts/fill.py`);
  await shows(`broken_link ${SKILL}/SKILL.md:5`);
});
