// Users' databases hold these values, which release 0.1.0 computed. If one changes, their approvals are lost.
import { expect, test } from 'vitest';
import { config } from '../support/resolution.ts';
import { agent, GLOBAL, LOCAL, preset, server, skillFile, task } from '../support/samples.ts';
import { scratchHost, scratchWorld } from '../support/scratch.ts';
import { itemsOf } from '../support/trust.ts';
import { markdown, skill } from '../support/world.ts';

const AS_SCOUT = task('intervalMinutes: 30\nprofileId: scout');
const DELEGATION = { 'app/config.toml': '[dotagents]\nenabled = true\n[agent]\ndelegation = true\n' };
const TEAM = {
  ...agent('description: Explores.'),
  [`${LOCAL}/agents/10/agent.md`]: markdown('description: Ten.', 'Count.'),
  [`${LOCAL}/agents/9/agent.md`]: markdown('description: Nine.', 'Count.'),
  [`${LOCAL}/agents/host/agent.md`]: markdown('description: Chats.\nrole: chat-agent', 'Chat.'),
};

const CASES = {
  'a command': [
    server({ command: 'npx', args: ['-y', 'docs'], cwd: '.', env: { B: '2', A: '${A}' }, timeout: 5000 }),
    'cd3e6e13f3daddfa0c70646b616e7a2749263456611c6792f25fbd892bb30213',
  ],
  'a command that names data files and folders': [
    { ...server({ command: 'npx', args: ['db-server', 'data.json', 'src'] }), 'ws/data.json': '{}', 'ws/src/a.js': '' },
    'bda60bdd5c70ebb80a60ca94841fcf382a8218ff80a9056b041c4fe59d770228',
  ],
  'a command with limits on its tools': [
    server({ command: 'docs', enabledTools: ['a'], disabledTools: ['b'], includeTools: ['a'], excludeTools: ['c'] }),
    'bd82cf137f00bb6d556dfaa8f202e951133fefeaed39d77f619bf01fd547ed25',
  ],
  'an address': [
    server({ url: 'https://example.com/mcp', headers: { Authorization: 'Bearer ${T}' } }),
    'bc045b902ac198f4899fb8f938c37f1fc1454ccc05e2cdf3c46eaab2bfe5759a',
  ],
  'a preset': [
    preset({ provider: 'openai', model: 'm', baseUrl: 'https://example.com/v1', apiKey: '${K}' }),
    'be6055aeecb9d56b2c80ffb27844ac116d66f8c60dfa4e24b0041a5ba37038ed',
  ],
  'a task at an interval': [
    task('intervalMinutes: 30\nname: Tidy é\nrunOnStartup: true\ntimeoutMinutes: 5'),
    '8e6589fa3a48fc4e10ab1720cc0d8b2e086240ea7e05a623e3d0eceeb27f78b7',
  ],
  'a task with a cron expression': [
    task('schedule: "0 9 * * 1-5"'),
    '4d799120f7bc0a62be4884daf8ecce122f3298c7c9fd29a5584314391ae8f467',
  ],
  'a task with a time zone': [
    task('schedule: "0 9 * * 1-5"\ntimezone: Asia/Tokyo'),
    '4d799120f7bc0a62be4884daf8ecce122f3298c7c9fd29a5584314391ae8f467',
  ],
  'a weekly task': [
    task('schedule: {type: weekly, times: ["9:00"], daysOfWeek: [5, 1]}'),
    '21364f056da655398eceb196754fb34842c85369f8caf2780f43de945029c2c1',
  ],
  'a global task': [
    { ...config('global_task_trust = "prompt"'), ...task('intervalMinutes: 5', 'Go.', GLOBAL) },
    'f18a404eb08b34fcda64e3834dc28da1e1ee667ac14b311b9e9a6ba5e9df4948',
  ],
  'a task beside prompts and a skill': [
    {
      ...task('intervalMinutes: 30'),
      ...skillFile(skill('Lints.')),
      [`${LOCAL}/system-prompt.md`]: 'Be brief.',
      [`${LOCAL}/agents.md`]: 'Use tabs.',
      'ws/AGENTS.md': 'Run the tests.',
    },
    '4a0792e8087aab08e43ccfafc37723a8f196696cd8d73128071c2f3d9dff6944',
  ],
  'a task that runs as an agent': [
    {
      ...AS_SCOUT,
      ...agent('description: Explores.\ncapabilities: [maps]\nskills: [Lint]', {
        tools: ['read', 'shell(git log *)'],
        mcpServers: ['Docs'],
        toolConfig: { disabledTools: ['docs.x'], enabledServers: ['docs'], allServersDisabledByDefault: true },
      }),
    },
    '0903422ce6383e1355934fd2ebb7ee8a092dce797c07f5d4416197a8505aca1d',
  ],
  'a task whose agent has a deny list': [
    { ...AS_SCOUT, ...agent('description: Explores.\ndisallowedTools: Write, Edit, Bash\npermissionMode: plan') },
    'd35d2335f427237d28a292b5093f7763a746f1eb094914195b4bdd08bb3a03af',
  ],
  'a task whose agent parts its tools by spaces': [
    { ...AS_SCOUT, ...agent('description: Explores.\ntools: Read Grep mcp__docs__lookup') },
    '1e24d1c57d20b0569a4ffec5f0fe00bbf668fa4654e393d4ad183498b7dadb7c',
  ],
  'a task whose agent has every tool': [
    { ...AS_SCOUT, ...agent('description: Explores.\ntools: "*"') },
    'b9c1d1937ac9f9cb0e9db2da200e8484ec3d7ab87dcfe0def79f89907120bf12',
  ],
  'a task that can delegate': [
    { ...DELEGATION, ...TEAM, ...task('intervalMinutes: 30') },
    '54c2412fd91900831cc06474e0145d4e6c1fd974cc838b37e6dbb29ad3cf64e6',
  ],
  'a task that runs as an agent and can delegate': [
    { ...DELEGATION, ...TEAM, ...task('intervalMinutes: 30\nprofileId: host') },
    '7a0589b65dc19d0311da9049b90a0a195412495032a358a0c028d73d410676a6',
  ],
};

test.each(Object.entries(CASES))('%s keeps its fingerprint', async (_name, [files, fingerprint]) => {
  const items = await itemsOf(scratchHost(scratchWorld(files)).open());
  expect(items.map((item) => item.fingerprint)).toEqual([fingerprint]);
});
