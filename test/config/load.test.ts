import { expect, test } from 'vitest';
import { ConfigError } from '../../electron/config/config.ts';
import { errorWithCode } from '../support/errors.ts';
import { config, each, inspect, testCases } from '../support/resolution.ts';
import { LOCAL, skillIn } from '../support/samples.ts';

const MODEL = ['[agent]', 'provider = "ollama"', 'model = "main"'];
const lint = skillIn(`${LOCAL}/skills/lint`);
const LINT = ['effective workspace skill lint'];

testCases({
  'with no file the protocol is on': { files: lint, entries: LINT, manifest: { protocolEnabled: true } },
  ...each('a file without the key leaves it off', ['', '[dotagents]'], (text) => ({
    problems: ['warning protocol_off'],
    files: { 'app/config.toml': text, ...lint, [`${LOCAL}/mcp.json`]: '{' },
    entries: [],
    manifest: { protocolEnabled: false },
  })),
  'a named file replaces the usual one': {
    files: { 'app/config.toml': 'not toml', 'ws/mine.toml': MODEL.join('\n') },
    flags: { configFile: 'mine.toml' },
    manifest: { model: { model: 'main' } },
  },
  'a byte order mark and CRLF': {
    files: { 'app/config.toml': `\ufeff${MODEL.join('\r\n')}\r\nsystem = """\r\na\r\nb"""` },
    manifest: { model: { model: 'main' }, prompt: 'a\nb' },
  },
  "paths start at the file's folder, or at home": {
    files: {
      ...config('global_root = "~/kit"', 'workspace = "project"'),
      ...skillIn('home/kit/skills/a'),
      ...skillIn('app/project/.agents/skills/b'),
      ...lint,
    },
    entries: ['effective global skill a', 'effective workspace skill b'],
  },
  'the workspace flag beats the key': {
    files: { ...config('workspace = "gone"'), ...lint },
    flags: { workspace: '.' },
    entries: LINT,
  },
  'a planner stands in for the agent': {
    files: config(
      '[quorum]',
      'max_parallel_delegations = 2',
      '[planner]',
      'provider = "ollama"',
      'model = "plan"',
      'system = "Plan."',
    ),
    manifest: { model: { model: 'plan' }, prompt: 'Plan.', delegation: true },
  },
  'every listed key is known': {
    files: config(
      'global_enabled = true\nworkspace_enabled = true\ntrusted_roots = []\nstrictness = "compatibility"\nworkspace_task_trust = "deny"\nglobal_task_trust = "allow"',
      ...MODEL,
      'api_key = "${KEY}"\ntools = []\nrepo_instructions = true\nparameters = { anything = 1 }',
      '[[delegates]]\nid = "a"\ndescription = "A."\ncapabilities = ["x"]\nprovider = "ollama"\nmodel = "m"\nsystem = "Do."\ntools = ["read"]',
      '[knowledge]\nenabled = false\n[profile]\nname = "Main"\ndescription = "Usual."\nlock_provider = false',
    ),
    fields: { description: 'A.', capabilities: ['x'], tools: ['read'], prompt: 'Do.' },
  },
  ...each(
    'an unknown key warns',
    [
      ['colour = 1'],
      ['[colour]'],
      ['[agent]', 'colour = 1'],
      ['[agent.skills]', 'colour = 1'],
      ['[[delegates]]', 'id = "a"', 'colour = 1'],
      ['[workspaces."/a"]', 'colour = 1'],
    ],
    (lines) => ({
      files: config(...lines),
      problems: ['warning unknown_field'],
      says: ['colour'],
      at: `config.toml:${lines.length + 2}`,
    }),
  ),
  'allowing workspace tasks warns': {
    files: config('workspace_task_trust = "allow"'),
    problems: ['warning unsafe_policy'],
    at: 'config.toml:3',
  },
  'a profile lies over the file key by key, and replaces lists': {
    files: {
      ...config(...MODEL, 'system = ["One.", "Two."]', 'parameters = { temperature = 1, seed = 7 }'),
      'app/profiles/work.toml': '[agent]\nmodel = "work"\nsystem = ["Three."]\nparameters = { temperature = 0 }',
      ...lint,
    },
    flags: { profile: 'Work' },
    entries: LINT,
    manifest: {
      prompt: 'Three.',
      model: { provider: 'ollama', model: 'work', parameters: { temperature: 0, seed: 7 } },
    },
  },
  "each file's paths start at its own folder": {
    files: {
      ...config('global_root = "kit"'),
      ...skillIn('app/kit/skills/a'),
      'app/profiles/work.toml': '[agent]\nsystem = [{ file = "work.md" }]',
      'app/profiles/work.md': 'Work.',
    },
    flags: { profile: 'work' },
    entries: ['effective global skill a'],
    manifest: { prompt: 'Work.' },
  },
  "a profile's warning points into the profile": {
    files: { ...config(), 'app/profiles/work.toml': '\ncolour = 1' },
    flags: { profile: 'work' },
    problems: ['warning unknown_field'],
    at: 'work.toml:2',
  },
  'a profile that is not chosen is not read': {
    files: { 'app/profiles/work.toml': 'not toml', ...lint },
    entries: LINT,
  },
});

test.each([
  ['text that is not TOML', config('a = = 1'), {}, ['config.toml']],
  ['bytes that are not UTF-8', { 'app/config.toml': Buffer.from('# café', 'latin1') }, {}, ['config.toml', 'UTF-8']],
  ['a pipe', { 'app/config.toml': { pipe: true } }, {}, ['config.toml']],
  ['a link that leads nowhere', { 'app/config.toml': { link: 'gone.toml' } }, {}, ['config.toml']],
  ['text for a boolean', config('global_enabled = "yes"'), {}, ['config.toml', 'global_enabled']],
  ['text for a list', config('trusted_roots = "a"'), {}, ['trusted_roots']],
  ['a word that is not a choice', config('strictness = "loose"'), {}, ['strictness', 'compatibility']],
  [
    'a count of zero',
    config('[quorum]', 'max_parallel_delegations = 0', '[planner]'),
    {},
    ['max_parallel_delegations'],
  ],
  [
    'an unknown transport',
    config('[[mcp]]', 'name = "a"', 'transport = "sse"', 'url = "https://a.example"'),
    {},
    ['transport'],
  ],
  ['a delegate without an ID', config('[[delegates]]', 'description = "A."'), {}, ['id']],
  ['an agent beside a planner', config('[agent]', '[planner]'), {}, ['config.toml', 'agent', 'planner']],
  ['a missing named file', {}, { configFile: 'gone.toml' }, ['gone.toml']],
  ['a file in place of the profiles', { 'app/profiles': '' }, {}, ['profiles']],
  ['a missing profile', {}, { profile: 'gone' }, ['gone']],
  ['a profile that is a path', config(), { profile: '../config' }, ['../config']],
  [
    'a wrong value in a profile',
    { 'app/profiles/work.toml': '[agent]\nmodel = 4' },
    { profile: 'work' },
    ['work.toml', 'model'],
  ],
  ['a missing system file', config('[agent]', 'system = [{ file = "gone.md" }]'), {}, ['gone.md', 'system']],
  ['a missing configured workspace', config('workspace = "gone"'), {}, ['config.toml', 'workspace', 'gone']],
  ['a workspace that is a file', { 'ws/a.txt': '' }, { workspace: 'a.txt' }, ['a.txt']],
])('%s stops the command and is named', async (_, files, flags, names) => {
  const error = await inspect(files, flags).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ConfigError);
  for (const name of names) expect(error.message).toContain(name);
});

test.each(['api_key = "hunter2', 'api_key = hunter2', 'api_key = ["hunter2"]'])(
  'the error for %s quotes no secret',
  async (line) => {
    const error = await inspect(config('[agent]', line)).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ConfigError);
    expect(error.message).not.toContain('hunter2');
  },
);

testCases({
  'another spelling of base_url is reported, and is not sent as a parameter': {
    files: config(...MODEL, 'parameters = { baseUrl = "http://localhost:1", top_k = 3 }'),
    problems: ['warning unknown_field'],
    says: ['Did you mean "base_url"?'],
    hides: ['localhost'],
    manifest: { model: { baseUrl: null, parameters: { top_k: 3 } } },
  },
  'an unknown key in a system part': {
    files: { ...config(...MODEL, 'system = ["a", { file = "b.md", optional = true }]'), 'app/b.md': 'b' },
    problems: ['warning unknown_field'],
    says: ['agent.system[1].optional'],
  },
});

test('a file where the profiles belong stops the command', async () => {
  await expect(inspect({ 'app/profiles': 'notes' })).rejects.toThrow(
    errorWithCode('config', /profiles: .*there is a file where a folder should be/),
  );
});
