// Each real agent makes a known number of uses of each kind, and Dotdeck must count those from what the agent wrote.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { stringify } from 'smol-toml';
import { count } from '../../../shared/count.ts';
import type { World } from '../../support/world.ts';
import { countsOf, useIn } from '../../usage/count-support.ts';
import { command, jsonFile, ROOT, server, skill, subAgent } from '../files.ts';
import type { Bench, Trial } from './trial.ts';

/** A real model never repeats an ID, which the mock would do in each turn. */
const call = (name: string, input: unknown = {}, more = {}) => ({ id: `call_${randomUUID()}`, name, input, ...more });
const script = (code: string) => call('exec', {}, { namespace: 'functions', code });

const skillsIn = (folder: string, ...names: string[]) =>
  Object.assign({}, ...names.map((name) => skill(`${folder}/${name}/SKILL.md`)));

async function expectCounts({ tool, report }: Bench, world: World, sessions: number, counts: object) {
  const use = await useIn(world, tool);
  // Codex unpacks skills of its own.
  const entries = use.entries.filter((entry) => !entry.path.includes('/.system/'));
  assert.deepEqual(countsOf({ ...use, entries }), counts);
  assert.deepEqual([use.examined.sessions, use.examined.workspaceSessions], [sessions, sessions]);
  report(`${entries.reduce((sum, { uses }) => sum + (uses ?? 0), 0)} uses in ${count(sessions, 'session')}`);
  return undefined;
}

async function claudeCode(bench: Bench) {
  const world = bench.build({
    ...skillsIn('ws/.claude/skills', 'loaded', 'preloaded', 'opened', 'idle'),
    ...skill('home/.claude/skills/folder/SKILL.md', { name: 'front' }),
    ...skill('ws/.claude/skills/forked/SKILL.md', { more: ['context: fork', 'agent: runner'] }),
    ...command('ws/.claude/commands/git/ship.md'),
    ...subAgent('ws/.claude/agents/helper.md', { more: ['skills: [preloaded]'] }),
    ...subAgent('ws/.claude/agents/runner.md'),
    ...subAgent('ws/.claude/agents/lead.md'),
    ...jsonFile('ws/.mcp.json', { mcpServers: { 'my.db__x': server('ws', 'x'), my: server('ws', 'my') } }),
    ...jsonFile('home/.claude/settings.json', {
      enableAllProjectMcpServers: true,
      extraKnownMarketplaces: { shop: { source: { source: 'directory', path: `${ROOT}/home/shop` } } },
      enabledPlugins: { 'kit@shop': true },
    }),
    ...jsonFile('home/.claude/plugins/known_marketplaces.json', {
      shop: {
        source: { source: 'directory', path: `${ROOT}/home/shop` },
        installLocation: `${ROOT}/home/shop`,
        lastUpdated: '2026-01-01T00:00:00.000Z',
      },
    }),
    ...jsonFile('home/shop/.claude-plugin/marketplace.json', {
      name: 'shop',
      owner: { name: 'Shop' },
      plugins: [{ name: 'kit', source: './kit' }],
    }),
    ...jsonFile('home/shop/kit/.claude-plugin/plugin.json', { name: 'kit' }),
    ...jsonFile('home/shop/kit/.mcp.json', { mcpServers: { web: server('kit', 'web') } }),
    ...skillsIn('home/shop/kit/skills', 'lint'),
    'ws/notes.txt': '<command-message>idle</command-message>\n<command-name>/idle</command-name>\n',
  });
  const run = await bench.turn(world, {
    prompt: '/git:ship now',
    args: ['--allowedTools', 'Skill,Agent,Read,mcp__my_db__x,mcp__plugin_kit_web'],
    calls: [
      call('Skill', { skill: 'loaded' }),
      call('Skill', { skill: 'front' }),
      call('Skill', { skill: 'kit:lint' }),
      call('Skill', { skill: 'missing' }),
      call('Read', { file_path: `${ROOT}/ws/.claude/skills/opened/SKILL.md` }),
      call('Read', { file_path: `${ROOT}/ws/notes.txt` }),
      call('mcp__my_db__x__nothing'),
      call('mcp__my_db__x__nothing', { fails: true }),
      call('mcp__plugin_kit_web__nothing'),
      call('Agent', { subagent_type: 'helper', description: 'Help', prompt: 'Help.', run_in_background: false }),
      // The sub-agent makes this one.
      call('Skill', { skill: 'loaded' }),
    ],
  });
  assert.doesNotMatch(run.last, /No such tool|Unknown skill: (?!missing)/);
  await bench.turn(world, { prompt: '/front', args: ['--continue'] });
  await bench.turn(world, {
    prompt: 'What is <command-name>/idle</command-name>?',
    args: ['--continue', '--fork-session'],
  });
  await bench.turn(world, { prompt: '/forked' });
  await bench.turn(world, { args: ['--agent', 'lead'] });
  return expectCounts(bench, world, 4, {
    ...{ 'skill loaded': 2, 'skill preloaded': 1, 'skill opened': 1, 'skill idle': 0, 'skill folder': 2 },
    ...{ 'skill forked': 1, 'skill kit:lint': 1, 'command git:ship': 1 },
    ...{ 'agent helper': 1, 'agent runner': 1, 'agent lead': 1 },
    ...{ 'mcp-server my.db__x': 2, 'mcp-server my.db__x/nothing': 2, 'mcp-server my': 0 },
    ...{ 'mcp-server plugin:kit:web': 1, 'mcp-server plugin:kit:web/nothing': 1 },
  });
}

async function codex(bench: Bench) {
  const approved = (id: string) => ({ ...server('home', id), default_tools_approval_mode: 'approve' });
  const role = (name: string) => stringify({ name, description: 'Helps.', developer_instructions: 'Help.' });
  const world = bench.build({
    ...skillsIn('ws/.agents/skills', 'read', 'idle'),
    ...skill('home/.agents/skills/folder/SKILL.md', { name: 'front' }),
    'home/.codex/agents/helper.toml': role('helper'),
    'home/.codex/agents/spare.toml': role('spare'),
    'home/.codex/config.toml': stringify({
      sandbox_mode: 'danger-full-access',
      mcp_servers: { 'my-db__x': approved('x'), my: approved('my') },
    }),
  });
  const collaboration = { namespace: 'collaboration' };
  await bench.turn(world, {
    prompt: 'Use $front.',
    calls: [
      call('exec_command', { cmd: 'cat .agents/skills/read/SKILL.md' }),
      call('exec_command', { cmd: `cd .agents/skills && head -n 50 '${ROOT}/ws/.agents/skills/read/SKILL.md'` }),
      script(
        `text(await tools.exec_command({cmd: "sed -n '1,99p' SKILL.md", workdir: "${ROOT}/ws/.agents/skills/read"}))`,
      ),
      call('exec_command', { cmd: 'ls .agents/skills/idle/SKILL.md; echo cat .agents/skills/idle/SKILL.md' }),
      script('for (const fails of [false, true]) text(await tools.mcp__my_db__x__nothing({ fails }))'),
      call('nothing', {}, { namespace: 'mcp__my_db__x' }),
      call(
        'spawn_agent',
        { agent_type: 'helper', task_name: 'help', message: 'Help.', fork_turns: 'none' },
        collaboration,
      ),
    ],
  });
  await bench.turn(world, { prompt: 'resume', args: ['--last', 'Use $front again.'] });
  const first = await bench.turn(world, {
    calls: [call('exec_command', { cmd: 'cat ~/.agents/skills/folder/SKILL.md' })],
  });
  // This sub-agent's transcript repeats all that went before.
  await bench.turn(world, {
    prompt: 'fork',
    args: [/"thread_id":"(.+?)"/.exec(first.stdout)?.[1] ?? '', 'Go on.'],
    calls: [call('spawn_agent', { task_name: 'copy', message: 'Help.' }, collaboration)],
  });
  return expectCounts(bench, world, 3, {
    ...{ 'skill read': 3, 'skill idle': 0, 'skill front': 3, 'agent helper': 1, 'agent spare': 0 },
    ...{ 'mcp-server my-db__x': 3, 'mcp-server my-db__x/nothing': 3, 'mcp-server my': 0 },
  });
}

async function gemini(bench: Bench) {
  const world = bench.build({
    ...skillsIn('ws/.agents/skills', 'loaded', 'idle'),
    ...subAgent('home/.gemini/agents/helper.md'),
    'ws/.gemini/commands/git/ship.toml': 'prompt = "Ship it."\n',
    ...jsonFile('home/.gemini/settings.json', {
      mcpServers: { 'my db_x': server('home', 'x'), my: server('home', 'my') },
    }),
  });
  await bench.turn(world, {
    prompt: '/git:ship now',
    args: ['--yolo'],
    calls: [
      call('activate_skill', { name: 'loaded' }),
      call('mcp_my_db_x_nothing', { fails: true }),
      call('invoke_agent', { agent_name: 'helper', prompt: 'Help.' }),
      // The sub-agent makes these.
      call('mcp_my_db_x_nothing'),
      call('complete_task', { result: 'Done.' }),
    ],
  });
  await bench.turn(world, {
    args: ['--yolo', '--resume', 'latest'],
    calls: [call('activate_skill', { name: 'loaded' })],
  });
  return expectCounts(bench, world, 1, {
    ...{ 'skill loaded': 2, 'skill idle': 0, 'command git:ship': 1, 'agent helper': 1 },
    ...{ 'mcp-server my db_x': 2, 'mcp-server my db_x/nothing': 2, 'mcp-server my': 0 },
  });
}

async function openCode(bench: Bench) {
  const local = (id: string) => ({ type: 'local', command: Object.values(server('ws', id)).flat() });
  const world = bench.build({
    ...skillsIn('ws/.agents/skills', 'loaded', 'typed', 'idle'),
    ...subAgent('ws/.opencode/agents/helper.md', { more: ['mode: subagent'] }),
    ...subAgent('ws/.opencode/agents/lead.md', { more: ['mode: primary'] }),
    ...command('ws/.opencode/commands/ship.md'),
    ...jsonFile('ws/opencode.json', { mcp: { 'my.db_x': local('x'), my: local('my') } }),
  });
  // OpenCode lists a skill's files with ripgrep, which it would otherwise download.
  const { rgPath } = await import('@vscode/ripgrep');
  const env = { PATH: [path.dirname(rgPath), '/usr/bin', '/bin'].join(path.delimiter) };
  await bench.turn(world, {
    prompt: '/typed',
    env,
    calls: [
      call('skill', { name: 'loaded' }),
      call('my_db_x_nothing'),
      call('my_db_x_nothing', { fails: true }),
      call('task', { subagent_type: 'helper', description: 'Help', prompt: 'Help.' }),
      // The sub-agent makes this one.
      call('skill', { name: 'loaded' }),
    ],
  });
  await bench.turn(world, { prompt: '/ship', args: ['--continue', '--fork', '--agent', 'lead'] });
  return expectCounts(bench, world, 2, {
    ...{
      'skill loaded': 2,
      'skill typed': 1,
      'skill idle': 0,
      'command ship': null,
      'agent helper': 1,
      'agent lead': 1,
    },
    ...{ 'mcp-server my.db_x': 2, 'mcp-server my.db_x/nothing': 2, 'mcp-server my': 0 },
  });
}

const RUNS = { 'claude-code': claudeCode, codex, gemini, opencode: openCode };

export const trials: Trial[] = [
  { name: 'the counts match what the agent did', run: (bench) => RUNS[bench.tool](bench) },
];
