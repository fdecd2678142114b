import fs from 'node:fs';
import { Ajv } from 'ajv';
import addFormats from 'ajv-formats';
import { expect, test } from 'vitest';
import { scratchWorld } from '../support/scratch.ts';
import { markdown, skill } from '../support/world.ts';

const NOTE = { 'ws/.agents/skills/plain/SKILL.md': skill('Has no name.') };
const MINOR = { 'ws/.agents/skills/colon/SKILL.md': markdown('name: colon\ndescription: Use: always', 'Do it.') };
const WARNING = { 'ws/.agents/mcp.json': { json: { mcpServers: { docs: { command: 'docs', timeout: 30 } } } } };
const ERROR = { 'ws/.agents/skills/50% a,b#ü/SKILL.md': markdown('name: odd', 'Do it.') };
const ACCEPTED = {
  'ws/.agents/dotdeck.toml': '[accepted.short_timeout]\n".agents/mcp.json" = "It is local"\n',
};

/** The schema is of draft 4, which differs from the draft that Ajv knows only in the name of its ID. */
function sarifValidator() {
  const text = fs.readFileSync(new URL('sarif/sarif-schema-2.1.0.json', import.meta.url), 'utf8');
  const { $schema: _, id, ...schema } = JSON.parse(text);
  return addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile({ $id: id, ...schema });
}

test.each([
  ['a note, a minor warning and an accepted one', 'warning', 0, { ...NOTE, ...MINOR, ...WARNING, ...ACCEPTED }],
  ['a warning', 'error', 0, WARNING],
  ['a warning', 'warning', 1, WARNING],
  ['an error', 'warning', 1, ERROR],
])('with %s, --fail-on %s exits %i', async (_, level, code, files) => {
  expect((await scratchWorld(files).run(['check', '--fail-on', level])).code).toBe(code);
});

test('notes and accepted findings are counted, and listed only with --verbose', async () => {
  const world = scratchWorld({ ...NOTE, ...WARNING, ...ACCEPTED });
  const calls = [[], ['--verbose'], ['--format', 'github'], ['--format', 'github', '--verbose']];
  const runs = await Promise.all(calls.map((args) => world.run(['check', ...args])));
  const [text, verbose, github, verboseGithub] = runs.map(({ stdout }) => stdout);
  expect(text).toMatch(/--verbose lists the notes and what is accepted.\n1 note in 2 entries. 1 accepted finding.\n$/);
  expect(text).not.toMatch(/skill_not_portable|short_timeout/);
  expect(verbose).toContain('.agents/skills/plain/SKILL.md:1:1: info skill_not_portable');
  expect(verbose).toContain('.agents/mcp.json:5:7: accepted short_timeout: It is local\n');
  expect(github).toBe('');
  expect(verboseGithub).toMatch(/^::notice .*title=skill_not_portable::.*\n::notice .* Accepted: It is local\n$/);
});

test('paths start at the root or the home, in messages too, and a printed fix works from a subfolder', async () => {
  const world = scratchWorld({
    'ws/.git': { folder: true },
    'ws/src': { folder: true },
    'ws/.agents/skills/out': { link: '/home/skills/out' },
    'home/skills/out/SKILL.md': skill('Lies outside.'),
    'home/.agents/mcp.json': '{',
    ...WARNING,
  });
  const { stdout } = await world.run(['check'], { cwd: 'ws/src' });
  expect(stdout).toMatch(/^~\/.agents\/mcp.json:1:2: error/m);
  expect(stdout).toContain('.agents/skills/out:1:1: error path_escape: .agents/skills/out leads to ~/skills/out, ');
  await world.run(['check', '--fix', '--only', '.agents/mcp.json:5:7'], { cwd: 'ws/src' });
  expect(world.read('ws/.agents/mcp.json')).toContain('30000');
});

test('an annotation has its properties escaped, and errors come first', async () => {
  const { stdout } = await scratchWorld({ ...WARNING, ...ERROR }).run(['check', '--format', 'github']);
  expect(stdout.split('\n').map((line) => line.split('::')[1])).toEqual([
    'error file=.agents/skills/50%25 a%2Cb#ü/SKILL.md,line=1,col=1,title=missing_field',
    'warning file=.agents/mcp.json,line=5,col=7,title=short_timeout',
    undefined,
  ]);
});

test("a repository's text forms no workflow command in any format", async () => {
  const name = '::error::a\n::stop-commands::b ##[error]c';
  const world = scratchWorld({
    [`ws/${name}/.agents/mcp.json`]: { json: { mcpServers: { a: { command: 'a', transport: '%0A::d ##[group]' } } } },
  });
  const [text, github, sarif] = await Promise.all(
    ['text', 'github', 'sarif'].map(
      async (format) => (await world.run(['check', '--scope', 'workspace', '--format', format])).stdout,
    ),
  );
  expect(text).toContain('unsupported_transport');
  expect(`${text}${sarif}`).not.toMatch(/^\s*::|##\[/m);
  expect(github).toMatch(/^::error file=%3A%3Aerror%3A%3Aa%0A%3A%3Astop[^:\n]*::[^\n]*%250A[^\n]*\n$/);
  expect(JSON.parse(sarif ?? '').runs[0].results[0].message.text).toContain('##[group]');
});

test('the SARIF passes the schema, and has what code scanning needs', async () => {
  const twin = { 'ws/.claude/skills/plain/SKILL.md': skill('Differs.'), 'home/.agents/models.json': '{' };
  const world = scratchWorld({ ...NOTE, ...WARNING, ...ERROR, ...ACCEPTED, ...twin });
  const runs = await Promise.all([
    world.run(['check', '--format', 'sarif', '--verbose']),
    scratchWorld({ ...MINOR, ...ERROR }).run(['check', '--format', 'sarif', '--fix']),
    scratchWorld().run(['check', '--format', 'sarif']),
  ]);
  const [full, brief, clean] = runs.map(({ stdout }) => JSON.parse(stdout));
  const validate = sarifValidator();
  for (const log of [full, brief, clean]) expect(validate(log) ? [] : validate.errors).toEqual([]);
  expect(validate({ ...clean, runs: [{ results: [] }] })).toBe(false);
  expect(clean.runs[0].results).toEqual([]);
  expect(brief.runs[0].results.map(({ level }: { level: string }) => level)).toEqual(['error']);

  const { results, tool } = full.runs[0];
  const resultOf = (code: string) => results.find(({ ruleId }: { ruleId: string }) => ruleId === code);
  const placeOf = (code: string) => resultOf(code).locations[0].physicalLocation;
  expect(placeOf('missing_field').artifactLocation).toEqual({
    uri: '.agents/skills/50%25%20a%2Cb%23%C3%BC/SKILL.md',
    uriBaseId: '%SRCROOT%',
  });
  expect(placeOf('parse_error').artifactLocation).toEqual({ uri: '~/.agents/models.json' });
  expect(placeOf('short_timeout').region).toMatchObject({ startLine: 5, startColumn: 7 });
  expect(resultOf('short_timeout').suppressions).toMatchObject([{ kind: 'external', justification: 'It is local' }]);
  expect(resultOf('collision')).toMatchObject({ level: 'note', relatedLocations: [{ id: 0 }] });
  for (const { ruleId, ruleIndex } of results) expect(tool.driver.rules[ruleIndex].id).toBe(ruleId);
  expect(tool.driver.rules[resultOf('parse_error').ruleIndex]).toMatchObject({
    shortDescription: { text: 'Syntax error' },
    fullDescription: { text: 'Syntax error. Fix the syntax at that line.' },
    help: { text: 'Fix the syntax at that line.\n\nSeverity: Error.' },
  });
});

test("a tool's finding about a key is on that key's line", async () => {
  const world = scratchWorld({
    'ws/.claude/skills/off/SKILL.md': markdown('name: off\ndescription: Off.\nenabled: false', 'Do it.'),
    'ws/.codex/skills/long/SKILL.md': markdown(`description: Long.\nname: ${'a'.repeat(70)}`, 'Do it.'),
  });
  const { stdout } = await world.run(['check']);
  expect(stdout).toContain('.claude/skills/off/SKILL.md:4:1: warning ignored_key');
  expect(stdout).toContain('.codex/skills/long/SKILL.md:3:1: warning rejected_by_tool');
});
