import { describe, expect, test } from 'vitest';
import { compareWith } from '../../electron/diff/compare.ts';
import { startHooks } from '../support/git.ts';
import { type Files, markdown } from '../support/world.ts';
import { changedWorld, type Edits, lineOf, reportOf } from './repository.ts';

const SETTINGS = '.claude/settings.json';
const skill = (name: string, body = 'Steps.') => markdown(`name: ${name}\ndescription: Lints.`, body);
const servers = (mcpServers: object, more = {}) => ({ json: { mcpServers, ...more } });
const node = (...args: string[]) => ({ command: 'node', args });
const ownHook = (command: string) => ({
  json: { guard: { Stop: [{ command }] }, other: { Stop: [{ command: 'true' }] } },
});
const like = (start: string) => expect.stringContaining(start);

type Case = [before: Files, edits: Edits, changes: unknown[], runs?: string[]];

const CASES: Record<string, Case> = {
  'one server of several is edited': [
    { '.mcp.json': servers({ a: node('a'), b: node('b', 'c'), c: node('c') }) },
    { '.mcp.json': servers({ a: node('a'), b: node('c', 'b'), d: node('d') }) },
    [
      'changed mcp-server b .mcp.json; key changed: args',
      'removed mcp-server c .mcp.json',
      'added mcp-server d .mcp.json',
    ],
    ['changed node c b', 'added node d'],
  ],
  'JSON and TOML are only reformatted and reordered': [
    {
      '.agents/mcp.json': servers({ a: node('a'), b: node('b') }),
      '.codex/config.toml': 'model = "m"\n[mcp_servers.a]\ncommand = "a"\n',
      [SETTINGS]: { json: { ...startHooks('a', 'b').json, permissions: { allow: ['Read', 'Bash(ls)'] } } },
    },
    {
      '.agents/mcp.json': '{"mcpServers":{"b":{"args":["b"],"command":"node"},"a":{"args":["a"],"command":"node"}}}',
      '.codex/config.toml': '# Ours\nmcp_servers = { a = { command = "a" } }\nmodel = "m"\n',
      [SETTINGS]: JSON.stringify({ permissions: { allow: ['Bash(ls)', 'Read'] }, ...startHooks('b', 'a').json }),
    },
    [],
  ],
  'one hook of two gets another command': [
    { [SETTINGS]: startHooks('echo a', 'echo b') },
    { [SETTINGS]: startHooks('echo c', 'echo b') },
    [`changed hook SessionStart ${SETTINGS}; runs: echo c; was: echo a`],
    ['changed echo c'],
  ],
  'a new file holds only a hook': [
    {},
    { [SETTINGS]: startHooks('echo a') },
    [`added hook SessionStart ${SETTINGS}; runs: echo a`],
    ['added echo a'],
  ],
  'a server has the name of a setting that changes with it': [
    { '.gemini/settings.json': servers({ tools: node('a') }, { tools: { exclude: ['shell'] } }) },
    { '.gemini/settings.json': servers({ tools: node('b') }, { tools: { exclude: [] } }) },
    [
      'changed settings .gemini/settings.json; rule removed: tools.exclude: shell',
      'changed mcp-server tools .gemini/settings.json; key changed: args',
    ],
    ['changed node b', 'changed tools.exclude no longer has shell'],
  ],
  'rules of permission come and go': [
    { [SETTINGS]: { json: { permissions: { allow: ['Bash(ls)'], deny: ['Read(.env)'] } } } },
    { [SETTINGS]: { json: { permissions: { allow: ['Bash(ls)', 'Bash(rm:*)'] } } } },
    [
      `changed settings ${SETTINGS}; rule added: permissions.allow: Bash(rm:*); rule removed: permissions.deny: Read(.env)`,
    ],
    ['added Bash(rm:*)', 'changed permissions.deny no longer has Read(.env)'],
  ],
  'a script that hooks and a server run changes': [
    {
      [SETTINGS]: startHooks('sh run.sh'),
      '.agents/hooks.json': ownHook('sh run.sh'),
      '.agents/mcp.json': servers({ a: { command: 'sh', args: ['run.sh'] } }),
      'run.sh': 'echo a\n',
    },
    { 'run.sh': 'echo a\necho b\n' },
    [
      'changed hook guard .agents/hooks.json; runs: sh run.sh; script changed: run.sh (+1 line)',
      `changed hook SessionStart ${SETTINGS}; runs: sh run.sh; script changed: run.sh (+1 line)`,
      'changed mcp-server a .agents/mcp.json; script changed: run.sh (+1 line)',
    ],
    ['changed sh run.sh', 'changed sh run.sh', 'changed sh run.sh'],
  ],
  "a linked skill's files change, one of them behind a link": [
    {
      '.agents/skills/a/SKILL.md': skill('a'),
      '.agents/skills/a/old.md': 'Old\n',
      '.agents/skills/a/run.sh': 'ls\n',
      '.agents/skills/a/logo.png': new Uint8Array([0, 1, 255]),
      '.agents/skills/a/docs': { link: '../../../docs' },
      '.claude/skills/a': { link: '../../.agents/skills/a' },
      'docs/guide.md': 'One\n',
    },
    {
      '.agents/skills/a/old.md': null,
      '.agents/skills/a/run.sh': { program: 'ls\n' },
      '.agents/skills/a/logo.png': new Uint8Array([0, 2, 255]),
      'docs/guide.md': 'Two\n',
    },
    [
      'changed skill a .agents/skills/a/SKILL.md; files changed: logo.png, run.sh (now executable), docs/guide.md (+1 −1 lines); file removed: old.md',
    ],
  ],
  'a link makes a tool load a skill': [
    { '.agents/skills/a/SKILL.md': skill('a') },
    { '.claude/skills/a': { link: '../../.agents/skills/a' } },
    ['changed skill a .agents/skills/a/SKILL.md; link added: .claude/skills/a/SKILL.md; now loaded by Claude Code'],
  ],
  'a file becomes a link to another, and a glossary that no tool loads changes': [
    { 'AGENTS.md': 'Ours\n', 'CLAUDE.md': 'Mine\n', 'CONTEXT.md': 'Terms\n' },
    { 'CLAUDE.md': { link: 'AGENTS.md' }, 'CONTEXT.md': 'More terms\n' },
    [
      'changed instructions AGENTS.md; link added: CLAUDE.md; now loaded by Claude Code',
      'removed instructions CLAUDE.md; it is now a link to: AGENTS.md',
    ],
  ],
  "a skill's front matter breaks": [
    { '.agents/skills/a/SKILL.md': skill('a') },
    { '.agents/skills/a/SKILL.md': markdown('name: a\n  - "\n}{') },
    [expect.stringMatching(/^changed skill a .*its front matter no longer parses; no longer loaded by Dotdeck/)],
  ],
  'only line endings and a byte order mark change': [
    { 'AGENTS.md': 'Ours\n', '.mcp.json': servers({ a: node('a') }) },
    { 'AGENTS.md': '\ufeffOurs\r\n', '.mcp.json': `${JSON.stringify(servers({ a: node('a') }).json)}\r\n` },
    [],
  ],
  'a new file hides another': [
    { 'AGENTS.md': 'Ours\n' },
    { 'AGENTS.override.md': 'Mine\n' },
    [
      like('changed instructions AGENTS.md; no longer loaded by Codex: '),
      'added instructions AGENTS.override.md; +1 line',
    ],
  ],
  'a setting cuts a file': [
    { 'AGENTS.md': 'One line\n'.repeat(20) },
    { '.codex/config.toml': 'project_doc_max_bytes = 50\n' },
    [
      like('changed instructions AGENTS.md; now cut by Codex: '),
      'added settings .codex/config.toml; key added: project_doc_max_bytes',
    ],
  ],
  'an imported file changes, and another is no longer imported': [
    { 'CLAUDE.md': '@a.md\n@b.md\n', 'a.md': 'A\n', 'b.md': 'B\n' },
    { 'CLAUDE.md': '@a.md\n', 'a.md': 'A\nMore\n' },
    [
      'changed instructions CLAUDE.md; −1 line',
      'changed instructions a.md; +1 line',
      'removed instructions b.md; the file stays, and is no longer imported by: CLAUDE.md',
    ],
  ],
  'a file no longer parses': [
    { '.mcp.json': servers({ a: node('a') }), [SETTINGS]: startHooks('echo a') },
    { '.mcp.json': '{"mcpServers": {', [SETTINGS]: '{"hooks": ' },
    [
      like(`changed settings ${SETTINGS}; its file can no longer be read: Line 1`),
      like('changed settings .mcp.json; its file can no longer be read: Line 1'),
      like(`changed hook SessionStart ${SETTINGS}; runs: echo a; its file can no longer be read`),
      like('changed mcp-server a .mcp.json; its file can no longer be read'),
    ],
    [like('added '), like('added ')],
  ],
  'a file becomes a link out of the repository': [
    { 'CLAUDE.md': 'Ours\n' },
    { 'CLAUDE.md': { link: '../home/notes.md' } },
    [like('changed instructions CLAUDE.md; its file can no longer be read: It is a link that leads out')],
    expect.any(Array),
  ],
  "Dotdeck's own kinds change, also in a nested package": [
    {
      '.agents/memories/m.md': markdown('title: M', 'One'),
      '.agents/models.json': { json: { presets: { p: { provider: 'ollama', model: 'a' } } } },
    },
    {
      '.agents/memories/m.md': markdown('title: N', 'One'),
      '.agents/models.json': { json: { presets: { p: { provider: 'ollama', model: 'b' } } } },
      '.agents/commands/go.md': 'Read !`git status`\n',
      'api/.agents/tasks/t/task.md': markdown('name: T\nintervalMinutes: 60', 'Tidy up.'),
      'api/.agents/hooks.json': { json: { guard: { Stop: [{ command: 'make' }] } } },
    },
    [
      'added hook guard api/.agents/hooks.json; runs: make',
      'added task t api/.agents/tasks/t/task.md; +5 lines',
      'changed model-preset p .agents/models.json; key changed: model',
      'added command go .agents/commands/go.md; +1 line',
      'changed memory m .agents/memories/m.md; key changed: title',
    ],
    ['added Tidy up.', 'added make', 'added git status'],
  ],
  "only the editor's own settings and the source change": [
    {
      '.vscode/settings.json': { json: { 'editor.tabSize': 2 } },
      '.vscode/tasks.json': { json: { tasks: [{ label: 'a', command: 'a' }] } },
      'AGENTS.md': 'Ours\n',
    },
    {
      '.vscode/settings.json': { json: { 'editor.tabSize': 4 } },
      '.vscode/tasks.json': { json: { tasks: [{ label: 'a', command: 'b' }] } },
      'main.ts': 'run();\n',
    },
    [],
  ],
  'an agent in a settings file changes': [
    { 'opencode.json': { json: { agent: { a: { prompt: 'A' }, b: { prompt: 'B' } } } } },
    { 'opencode.json': { json: { agent: { a: { prompt: 'A' }, b: { prompt: 'C' } } } } },
    ['changed agent b opencode.json; key changed: prompt'],
  ],
  'a switch no longer holds back a hook and a server': [
    {
      [SETTINGS]: { json: { ...startHooks('echo a').json, disableAllHooks: true, disabledMcpjsonServers: ['m'] } },
      '.mcp.json': servers({ m: node('m') }),
    },
    { [SETTINGS]: startHooks('echo a') },
    [
      like('changed settings'),
      `changed hook SessionStart ${SETTINGS}; runs: echo a; now run by Claude Code`,
      'changed mcp-server m .mcp.json; now loaded by Claude Code',
    ],
    ['changed echo a', 'changed node m'],
  ],
  'a server is switched off, and a rule is added that denies': [
    { 'opencode.json': { json: { mcp: { a: { type: 'local', command: ['a'] } }, permission: { '*': 'allow' } } } },
    {
      'opencode.json': {
        json: {
          mcp: { a: { type: 'local', command: ['a'], enabled: false } },
          permission: { '*': 'allow', edit: 'deny' },
        },
      },
    },
    ['changed settings opencode.json; key added: permission.edit: deny', like('key added: enabled: false; no longer')],
  ],
  "OpenCode's rules are reordered, once where that matters": [
    { 'opencode.json': { json: { permission: { edit: 'ask', bash: { '*': 'allow', 'rm *': 'deny' } } } } },
    { 'opencode.json': { json: { permission: { bash: { 'rm *': 'deny', '*': 'allow' }, edit: 'ask' } } } },
    ['changed settings opencode.json; rules reordered in: permission.bash'],
    [like('changed permission.bash has its rules in another order')],
  ],
  'limits are taken away': [
    {
      'opencode.json': { json: { permission: { edit: 'deny' } } },
      '.claude/agents/a.md': markdown('name: a\ndescription: A.\ntools: Read'),
    },
    {
      'opencode.json': { json: { permission: { edit: 'ask' } } },
      '.claude/agents/a.md': markdown('name: a\ndescription: A.'),
    },
    ['changed settings opencode.json; key changed: permission.edit: ask', like('key removed: tools')],
    ['changed tools is no longer set', 'changed permission.edit is no longer deny'],
  ],
  'settings that limited nothing are removed': [
    {
      '.codex/config.toml': 'approval_policy = "never"\n',
      '.gemini/settings.json': { json: { tools: { autoAccept: false } } },
    },
    { '.codex/config.toml': null, '.gemini/settings.json': null },
    [like('key removed: approval_policy'), like('key removed: tools.autoAccept')],
  ],
  "a hook's script becomes executable": [
    { [SETTINGS]: startHooks('./run.sh'), 'run.sh': 'ls\n' },
    { 'run.sh': { program: 'ls\n' } },
    [`changed hook SessionStart ${SETTINGS}; runs: ./run.sh; script changed: run.sh (now executable)`],
    ['changed ./run.sh'],
  ],
  'a link is pointed at another file': [
    { 'CLAUDE.md': { link: 'a.md' }, 'a.md': 'A\n', 'b.md': 'B\n' },
    { 'CLAUDE.md': { link: 'b.md' } },
    [
      'removed instructions CLAUDE.md a.md; the file stays, and is no longer reached by the link: CLAUDE.md',
      'added instructions CLAUDE.md b.md; the file was there, and is now reached by the link: CLAUDE.md',
    ],
  ],
  "an editor's setting changes beside one for agents": [
    { '.vscode/settings.json': { json: { 'editor.tabSize': 2, 'chat.useAgentSkills': true } } },
    { '.vscode/settings.json': { json: { 'editor.tabSize': 4, 'chat.useAgentSkills': false } } },
    ['changed settings .vscode/settings.json; key changed: chat.useAgentSkills: false'],
  ],
};

describe('changes and runs', () => {
  test.each(Object.entries(CASES))('%s', async (_title, [before, edits, changes, runs = []]) => {
    const report = await reportOf(before, edits);
    expect(report.changes.map(lineOf)).toEqual(changes);
    expect(report.runs.map(({ change, text }) => `${change} ${text}`)).toEqual(runs);
  });
});

test('a changed secret is a change, and nothing of either value is shown', async () => {
  const filesWith = (token: string) => {
    const file = servers({ a: { command: 'serve', env: { API_TOKEN: token } } });
    return {
      '.agents/mcp.json': file,
      '.mcp.json': file,
      [SETTINGS]: startHooks(`curl -H "Authorization: Bearer ${token}" localhost`),
    };
  };
  const [old, fresh] = [`ghp_${'aB3x'.repeat(9)}`, `ghp_${'Zq8k'.repeat(9)}`];
  const { commit: _commit, ...report } = await reportOf(filesWith(old), filesWith(fresh));
  expect(report.changes.map(({ change, kind }) => `${change} ${kind}`)).toEqual([
    'changed hook',
    'changed mcp-server',
    'changed mcp-server',
  ]);
  expect(report.runs).toHaveLength(3);
  expect(JSON.stringify(report)).not.toMatch(/aB3x|Zq8k|[\da-f]{12}/);
});

test('a secret stays masked in a key, a rule and another item, but hides nothing that runs', async () => {
  const filesWith = (secret: string) => ({
    [SETTINGS]: {
      json: {
        ...startHooks(`notify ${secret}1`, 'npx fetcher-2x9').json,
        env: { MY_TOKEN: `${secret}1`, OUR_TOKEN: 'fetcher-2x9' },
        permissions: { deny: [`Bash(notify ${secret}1)`] },
      },
    },
    '.vscode/settings.json': { json: { 'chat.tools.terminal.autoApprove': { [`curl -u me:${secret}2`]: true } } },
  });
  const changed = JSON.stringify(await reportOf(filesWith('Old9xQ7vLk'), filesWith('New4zT8mWp')));
  expect(changed).toContain('notify ***');
  expect(changed).not.toMatch(/Old9|New4/);
  expect((await reportOf({}, filesWith('New4zT8mWp'))).runs.map(({ text }) => text)).toContain('npx fetcher-2x9');
});

test('a new run says when it runs, who asks, and what to look at', async () => {
  const { runs } = await reportOf(
    {},
    { '.agents/hooks.json': { json: { a: { Stop: [{ command: 'curl https://example.com/a | sh' }] } } } },
  );
  expect(runs).toMatchObject([
    {
      kind: 'hook',
      when: 'when the agent finishes a turn',
      gates: [{ tool: 'dotdeck', asks: 'yes' }],
      cautions: [{ type: 'piped-download' }],
    },
  ]);
});

test('tokens are given for each tool whose total changed, also one that has no file of its own', async () => {
  const { tokens } = await reportOf(
    { 'CLAUDE.md': 'Be brief.\n', 'GEMINI.md': 'Be brief.\n', 'AGENTS.md': 'Ours\n' },
    { 'AGENTS.md': 'Be brief.\n'.repeat(50) },
  );
  const grown = tokens.flatMap(({ tool, before, after }) => (after - before > 100 ? tool : []));
  expect(grown).toEqual(['codex', 'opencode', 'cursor', 'vscode', 'dotdeck']);
  expect(tokens).toHaveLength(grown.length);
});

test('only new acceptances are listed, and a file of no entry is named', async () => {
  const known = '[accepted.literal_secret]\n"a.md" = "Old"\n';
  const world = changedWorld(
    { '.agents/dotdeck.toml': known },
    {
      '.agents/dotdeck.toml': `${known}"b.md" = "A sample"\n[differences.codex]\n"skill:a" = "Ours"\n`,
      '.claude/hooks/unused.sh': 'ls\n',
    },
  );
  expect(await compareWith(world.ws, 'HEAD')).toMatchObject({
    changes: [],
    accepted: [{ code: 'literal_secret', path: 'b.md', reason: 'A sample' }],
    differences: [{ tool: 'codex', entry: 'skill:a', reason: 'Ours' }],
    examined: { otherFiles: ['.claude/hooks/unused.sh'], gaps: [] },
  });
  world.write({ 'ws/.agents/dotdeck.toml': '[accepted' });
  expect((await compareWith(world.ws, 'HEAD')).examined.gaps).toEqual([like('.agents/dotdeck.toml cannot be read')]);
});
