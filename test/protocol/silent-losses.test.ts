// Files that would load as less than their author meant, with nothing to say so.
import { expect, test } from 'vitest';
import { loadConfig } from '../../electron/config/load.ts';
import { planFixes } from '../../electron/editing/fixes/plan-fixes.ts';
import { resolveAfter } from '../../electron/editing/preview/resolve-after.ts';
import { resolve } from '../../electron/protocol/resolve.ts';
import { readMarkdown } from '../../electron/tools/read/files.ts';
import { config, each, inspect, testCases } from '../support/resolution.ts';
import { LOCAL, skillIn } from '../support/samples.ts';
import { scratchWorld } from '../support/scratch.ts';
import { markdown, skill } from '../support/world.ts';

const QA = `${LOCAL}/skills/qa`;
const withPolicy = (content, name = 'agents/openai.yaml') => ({ ...skillIn(QA), [`${QA}/${name}`]: content });
const NOT_IMPLICIT = 'interface:\n  display_name: "QA"\npolicy:\n  allow_implicit_invocation: false\n';
const hidden = (disableModelInvocation) => ({ status: 'effective', fields: { disableModelInvocation } });
const memory = (lines) => ({ [`${LOCAL}/memories/a.md`]: markdown(lines, lines.includes('content') ? '' : 'Text.') });

testCases({
  ...each(
    "Codex's policy keeps a skill from the model",
    [
      NOT_IMPLICIT,
      'policy: {allow_implicit_invocation: false}',
      `\ufeff${NOT_IMPLICIT.replaceAll('\n', '\r\n')}`,
      '---\n# Ours.\npolicy:\n\n    allow_implicit_invocation: False # Only by name.\n',
    ],
    (text) => ({ files: withPolicy(text), ...hidden(true) }),
  ),
  'so it does under another spelling of its name': {
    files: withPolicy(NOT_IMPLICIT, 'Agents/OpenAI.yml'),
    ...hidden(true),
  },
  ...each(
    'a policy that forbids nothing changes nothing',
    ['', 'interface:\n  display_name: QA', 'policy:\n  allow_implicit_invocation: true'],
    (text) => ({ files: withPolicy(text), ...hidden(false) }),
  ),
  'nor does a file called agents': { files: withPolicy('Notes.', 'agents'), ...hidden(false) },
  ...each(
    'a policy that cannot be read keeps the skill from the model',
    [
      ['policy: [', 'warning parse_error'],
      ['a: b\n---\npolicy:\n  allow_implicit_invocation: false', 'warning parse_error'],
      ['policy:\n  allow_implicit_invocation: never', 'warning invalid_value'],
      ['policy: explicit', 'warning invalid_value'],
      [Uint8Array.of(0xff, 0xfe), 'error io_error'],
      [{ link: '/home' }, 'error path_escape'],
    ],
    ([content, problem]) => ({
      files: withPolicy(content),
      ...hidden(true),
      problems: [problem],
      at: 'openai.yaml',
      says: ['kept from the model'],
    }),
  ),

  ...each(
    'text that a # cuts is a warning',
    [
      'content: Use #ops-prod',
      'Content: Use # for comments',
      'content: Use\n  #ops-prod',
      'tags: ops, #prod',
      'tags: #prod',
      'tags:\n  - ops\n  - bug #7',
      'id: bug #7',
      'source: Issue #7',
    ],
    (lines) => ({ files: memory(lines), problems: ['warning truncated_value'], at: 'a.md:2' }),
  ),
  ...each(
    'a plain comment is none',
    [
      'enabled: true #for now',
      'id: a # Short.',
      'tags: # Ours.\n  - a # One.',
      'content: "Use #ops" #why',
      'title: C#\n#id: b',
    ],
    (lines) => ({ files: memory(lines) }),
  ),

  'a .agents folder that is not read is a warning': {
    files: { 'app/config.toml': '[agent]', [`${LOCAL}/mcp.json`]: '{' },
    problems: ['warning protocol_off'],
    says: ['.agents was not read', 'enabled = true'],
  },
  'but only a note, even under strictness, where the user switched the protocol off': {
    files: { 'app/config.toml': '[dotagents]\nenabled = false\nstrictness = "strict"', [`${LOCAL}/mcp.json`]: '{' },
    problems: ['info protocol_off'],
  },
  'and nothing where there is no such folder': { files: { 'app/config.toml': '[dotagents]\nstrictness = "strict"' } },
});

test('check names a layer that is switched off', async () => {
  const world = scratchWorld({
    'app/config.toml': '[dotagents]\nenabled = true\nworkspace_enabled = false',
    [`${LOCAL}/mcp.json`]: '{',
  });
  const { code, stdout } = await world.run(['check']);
  expect(code).toBe(0);
  expect(stdout).toBe('.agents was not checked, since workspace_enabled is false.\nNo problems in 0 entries.\n');
});

test('under strictness, check fails for a .agents folder that it did not read', async () => {
  const world = scratchWorld({ 'app/config.toml': '[dotagents]\nstrictness = "strict"', [`${LOCAL}/mcp.json`]: '{' });
  expect(await world.run(['check'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('.agents was not read'),
  });
  world.write({ 'app/config.toml': '' });
  expect((await world.run(['check', '--strict'])).code).toBe(1);
  world.write(config('strictness = "strict"'));
  expect((await world.run(['check'])).stdout).toContain('parse_error');
});

test.each([
  ...['SKILLS.md', 'SKILL.txt', 'skill.markdown', 'SKILL.md.txt', 'SKILL.md.md', 'SKIL.md', 'SKILL'].map((name) => [
    `skills/qa/${name}`,
    'SKILL.md',
  ]),
  ['skills/group/qa/SKILLS.md', 'SKILL.md'],
  ['agents/x/AGENTS.md', 'agent.md'],
  ['tasks/x/TASKS.md', 'task.md'],
])('%s is a warning, with the rename to %s as its fix', async (file, name) => {
  const folder = file.replace(/[^/]+$/, '');
  const { diagnostics } = await inspect({
    [`${LOCAL}/${file}`]: skill('QA'),
    [`${LOCAL}/${folder}scripts/run.sh`]: '',
  });
  expect(diagnostics).toMatchObject([{ severity: 'warning', fix: `Rename it to ${name}` }]);
  expect(diagnostics[0].source.path.replaceAll('\\', '/').endsWith(file)).toBe(true);
});

test.each(['skills/qa/SKILLS.md', 'agents/qa/AGENTS.md', 'tasks/qa/TASKS.md'])(
  'the fix for %s loads it',
  async (file) => {
    const world = scratchWorld({ [`${LOCAL}/${file}`]: markdown('description: QA\nintervalMinutes: 5', 'Test.') });
    const before = resolve(await loadConfig({ env: world.env, cwd: world.ws }));
    const { steps } = await planFixes(before, before.diagnostics);
    const after = await resolveAfter(before, steps, { cwd: world.ws });
    expect([before.entries, after.entries]).toMatchObject([[], [{ id: 'qa', status: 'effective' }]]);
  },
);

test('of two misnamed files neither is renamed, and the index of a group of skills is no slip', async () => {
  const { diagnostics } = await inspect({
    [`${QA}/SKILLS.md`]: 'One.',
    [`${QA}/SKILL.txt`]: 'Two.',
    [`${LOCAL}/skills/group/SKILLS.md`]: 'An index.',
    [`${LOCAL}/skills/group/a/SKILL.md`]: markdown('name: a\ndescription: A'),
  });
  expect(diagnostics.map(({ code, fix }) => [code, fix])).toEqual([
    ['skill_file_name', undefined],
    ['skill_file_name', undefined],
  ]);
});

test.each([
  ['description: Triage bug #7 first', 'Triage bug #7 first', []],
  ['description: #1 reviewer', '#1 reviewer', []],
  ['description: Triage\n  bug #7 first', 'Triage bug #7 first', []],
  ['description: Triage bug\n  #7 first', 'Triage bug #7 first', []],
  ['description: Use when: bug #7', 'Use when: bug #7', []],
  ['description: "Triage" #7', 'Triage', []],
  ['description: Triage bug # 7', 'Triage bug', ['the comment after description']],
])("in another tool's file, %j is kept whole, or the cut is named", (lines, description, cut) => {
  expect(readMarkdown(markdown(lines, 'Prompt.'))).toMatchObject({ keys: { description }, cutComments: cut });
});

test('an imported agent keeps the # in its description', async () => {
  const world = scratchWorld({
    'ws/.claude/agents/triage.md': markdown('name: triage\ndescription: Triage bug #7 first', 'Sort the bugs.'),
  });
  await world.run(['import', '--from', 'claude-code', '--write', '--create']);
  const { entries, diagnostics } = JSON.parse((await world.run(['inspect', '--json'])).stdout);
  expect([entries[0].fields.description, diagnostics]).toEqual(['Triage bug #7 first', []]);
});

test.each(['  name: triage\n  description: Old', 'Name: triage\nDescription: Old'])(
  'an import replaces the description in %j, and nothing else',
  async (lines) => {
    const file = `${LOCAL}/agents/triage/agent.md`;
    const ours = `---\n${lines}\n---\n\nSort the bugs.\n`;
    const world = scratchWorld({
      [file]: ours,
      'ws/.claude/agents/triage.md': markdown('name: triage\ndescription: New', 'Sort the bugs.'),
    });
    await world.run(['import', '--from', 'claude-code', '--on-conflict', 'replace', '--write']);
    expect(world.read(file)).toBe(ours.replace('Old', 'New'));
  },
);
