import { expect, test } from 'vitest';
import { skillFilesReadBy } from '../../electron/tools/usage/shell-reads.ts';
import { scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';
import { claude, codex, countsOf, daysAgo, lines, serversNamed, skillsIn, useIn } from './count-support.ts';

const agent = (name: string) => markdown(`name: ${name}\ndescription: Helps.`, 'Help.');
const tags = (name: string) => `<command-message>${name}</command-message>\n<command-name>/${name}</command-name>`;

test("Claude Code's calls and commands count once each, and mentions do not", async () => {
  const world = scratchWorld({
    ...skillsIn('ws/.claude/skills', 'deploy', 'idle', 'opened', 'forked'),
    'ws/.claude/skills/folder/SKILL.md': markdown('name: front\ndescription: Helps.'),
    'ws/.claude/skills/forked/SKILL.md': markdown('description: Helps.\ncontext: fork\nagent: runner'),
    'ws/.claude/commands/git/ship.md': 'Ship it.',
    'ws/.claude/agents/helper.md': agent('helper'),
    'ws/.claude/agents/runner.md': agent('runner'),
    'ws/.mcp.json': serversNamed('my.db', 'a', 'a__b', 'a-c', 'a_c'),
  });
  const load = claude.loads('deploy');
  world.write({
    ...claude.session(
      world.ws,
      [
        ...[load, load, { ...claude.loads('idle'), type: 'call-started' }, claude.loads('/front')],
        { type: 'attachment', attachment: { type: 'skill_listing', names: ['idle'] } },
        ...[claude.hears(tags('git:ship')), claude.loads('git:ship'), claude.hears('/forked now')],
        claude.hears(`Why is ${tags('idle')} here?`),
        claude.hears([{ type: 'tool_result', content: tags('idle') }]),
        claude.calls('Read', { file_path: world.path('ws/.claude/skills/opened/SKILL.md') }),
        claude.calls('Edit', { file_path: world.path('ws/.claude/skills/idle/SKILL.md') }),
        ...['Agent', 'Task'].map((name) => claude.calls(name, { subagent_type: 'helper' })),
        ...['mcp__my_db__query', 'mcp__a__b__c', 'mcp__a__x__y', 'mcp__a-c__z', 'mcp__ab__z'].map((name) =>
          claude.calls(name),
        ),
        claude.calls('ReadMcpResourceTool', { server: 'my.db' }),
      ],
      3,
    ),
    // A fork repeats the call under a session ID of its own.
    ...claude.session(world.ws, [load], 2),
  });
  const use = await useIn(world, 'claude-code');
  expect(countsOf(use)).toEqual({
    ...{ 'skill deploy': 1, 'skill idle': 0, 'skill opened': 1, 'skill folder': 1, 'skill forked': 1 },
    ...{ 'command git:ship': 2, 'agent helper': 2, 'agent runner': 1 },
    ...{ 'mcp-server my.db': 2, 'mcp-server my.db/query': 1, 'mcp-server a__b': 1, 'mcp-server a__b/c': 1 },
    ...{ 'mcp-server a': 1, 'mcp-server a/x__y': 1, 'mcp-server a-c': 1, 'mcp-server a-c/z': 1, 'mcp-server a_c': 0 },
  });
  expect(use.entries.find(({ id }) => id === 'deploy').lastUsedAt).toBe(daysAgo(3));
  expect(use.examined).toMatchObject({ sessions: 2, days: 2, gaps: [] });
});

test('records with few keys count, however they were saved, in the folder that a variable names', async () => {
  const world = scratchWorld(skillsIn('ws/.claude/skills', 'deploy'));
  const common = { cwd: world.ws, timestamp: new Date().toISOString() };
  const records = [
    { type: 'user', message: { content: '<command-name>/deploy</command-name>' }, ...common },
    {
      type: 'assistant',
      message: { content: [{ type: 'tool_use', name: 'Skill', input: { skill: 'deploy' } }] },
      ...common,
    },
  ];
  const spaced = records.map((each) => `${JSON.stringify(each, null, 1).replace(/\n */g, ' ')}\r\n`).join('');
  const odd = [
    null,
    7,
    { type: 'assistant', message: { content: [null, { type: 'tool_use', name: 'Skill', input: 1 }] } },
  ];
  world.write({
    'other/projects/p/one.jsonl': `\uFEFF${spaced}`,
    'other/projects/p/one/subagents/agent-a.jsonl': lines(records[1]),
    'other/projects/p/two.jsonl': lines(...odd, ...records),
    'other/projects/p/refused.jsonl': lines({ type: 'assistant', message: { model: '<synthetic>' }, ...common }),
  });
  world.write(skillsIn('other/skills', 'idle'));
  const use = await useIn(world, 'claude-code', { env: { CLAUDE_CONFIG_DIR: world.path('other') } });
  expect(countsOf(use)).toEqual({ 'skill deploy': 5, 'skill idle': 0 });
  expect(use.examined).toMatchObject({ sessions: 2, gaps: [] });
});

test("Codex's call and the event of its end are one use, and either counts alone", async () => {
  const world = scratchWorld({
    ...skillsIn('ws/.agents/skills', 'direct', 'scripted', 'ended', 'typed', 'idle'),
    ...skillsIn('shelf', 'linked'),
    'home/.agents/skills/linked': { link: '/shelf/linked' },
    'home/.codex/config.toml': '[mcp_servers.my-db]\ncommand = "serve"\n',
    'home/.codex/agents/helper.toml': 'name = "helper"\ndescription = "Helps."\ndeveloper_instructions = "Help."\n',
  });
  const file = (name: string) => `.agents/skills/${name}/SKILL.md`;
  const ran = (id: string, cmd: string) =>
    codex.ends({ type: 'CommandExecution', id, command: ['bash', '-lc', cmd], cwd: world.ws });
  const scripted = codex.runs(`await tools.exec_command({ cmd: "cat '${file('scripted')}'" })`);
  world.write({
    ...codex.session(world.ws, [
      codex.hears(`- idle: Helps. (file: ${world.path('ws', file('idle'))})`, 'developer'),
      codex.hears(`See $idle and <skill><name>idle</name></skill> in ${file('idle')}`),
      codex.hears(`<skill>\n<name>typed</name>\n<path>${world.path('ws', file('typed'))}</path>\nGo.</skill>`),
      ...[codex.calls('exec_command', { cmd: `cat ${file('direct')}` }, 'c1'), ran('c1', `cat ${file('direct')}`)],
      ...[scripted, ran('exec-1', `cat ${file('scripted')}`)],
      codex.ends({ type: 'CommandExecution', parsed_cmd: [{ type: 'read', path: file('ended') }] }),
      codex.calls('exec_command', { cmd: 'cat SKILL.md', workdir: '.agents/skills/direct' }),
      codex.calls('shell', { command: ['bash', '-lc', 'cat $HOME/.agents/skills/linked/SKILL.md'] }),
      codex.runs('for (const id of [1, 2]) await tools.mcp__my_db__get_row({ id })'),
      ...[2, 3].map((id) => codex.ends({ type: 'McpToolCall', id: `exec-${id}`, server: 'my-db', tool: 'get-row' })),
      codex.calls('spawn_agent', { agent_type: 'helper' }),
    ]),
    ...codex.session(world.ws, [codex.runs('await tools.mcp__my_db__get_row({})')], 2, 'home/.codex/archived_sessions'),
  });
  expect(countsOf(await useIn(world, 'codex'))).toEqual({
    ...{
      'skill direct': 2,
      'skill scripted': 1,
      'skill ended': 1,
      'skill typed': 1,
      'skill linked': 1,
      'skill idle': 0,
    },
    ...{ 'mcp-server my-db': 3, 'mcp-server my-db/get-row': 3, 'agent helper': 1 },
  });
});

test.each([
  ['cat a/SKILL.md b/SKILL.md a/SKILL.md', ['a/SKILL.md', 'b/SKILL.md']],
  ['cd "my skills" && sed -n 1,80p a/SKILL.md | head', ['my skills/a/SKILL.md']],
  ['bash -lc "cat ~/a/SKILL.md" 2>/dev/null', ['~/a/SKILL.md']],
  ['cat a/SKILL.md 2>&1', ['a/SKILL.md']],
  ['cat a/SKILL.md 2>/dev/null || true', ['a/SKILL.md']],
  ['Get-Content -Raw a/SKILL.md', ['a/SKILL.md']],
  ['ls a/SKILL.md; rg name a/SKILL.md; git add a/SKILL.md; echo cat a/SKILL.md # cat a/SKILL.md', []],
  ['sed -i s/a/b/ a/SKILL.md; cat a/SKILL.md > copy; cat > a/SKILL.md <<E\ncat b/SKILL.md\nE', []],
  ['cat a/SKILL.md.bak a/OLD-SKILL.md', []],
])('the command %j reads %j', (text, files) => {
  expect(skillFilesReadBy(text).map((file) => file.replaceAll('\\', '/'))).toEqual(files);
});

test("Gemini CLI's rewritten messages count once, and a sub-agent's belong to its session", async () => {
  const world = scratchWorld({
    ...skillsIn('ws/.gemini/skills', 'deploy', 'idle'),
    'ws/.gemini/commands/help.toml': 'prompt = "Help."\n',
    'ws/.gemini/agents/helper.md': agent('helper'),
    'ws/.gemini/settings.json': serversNamed('my', 'my db'),
  });
  const timestamp = new Date().toISOString();
  const calls = (id: string, name: string, args = {}, displayName?: string) => ({
    ...{ id, timestamp, type: 'gemini' },
    toolCalls: [{ id, name, args, displayName }],
  });
  const load = calls('1', 'activate_skill', { name: 'deploy' });
  world.write({
    'home/.gemini/tmp/ws/.project_root': world.ws,
    'home/.gemini/tmp/ws/chats/session-1.jsonl': lines(
      { sessionId: 'main', projectHash: 'h', kind: 'main' },
      {
        id: '0',
        timestamp,
        type: 'user',
        content: [{ text: 'Help.' }],
        displayContent: [{ text: '/workspace.help me' }],
      },
      ...[load, load, calls('2', 'invoke_agent', { agent_name: 'helper' })],
      calls('3', 'mcp_my_db_rows', {}, 'db_rows (my MCP Server)'),
    ),
    'home/.gemini/tmp/ws/chats/main/sub.jsonl': lines(
      { sessionId: 'sub', projectHash: 'h', kind: 'subagent' },
      calls('4', 'mcp_my_db_query'),
    ),
  });
  const use = await useIn(world, 'gemini');
  expect(countsOf(use)).toEqual({
    ...{ 'skill deploy': 1, 'skill idle': 0, 'command help': 1, 'agent helper': 1 },
    ...{ 'mcp-server my': 1, 'mcp-server my/db_rows': 1, 'mcp-server my db': 1, 'mcp-server my db/query': 1 },
  });
  expect(use.examined).toMatchObject({ sessions: 1, workspaceSessions: 1 });
});
