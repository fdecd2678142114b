import { createHash } from 'node:crypto';
import { stringify } from 'smol-toml';
import { MOCK, NODE, ROOT, repository, SERVER, skill } from '../files.ts';
import { markOf, type Trial, touch } from './trial.ts';

const TRUST = { projects: { [`${ROOT}/ws`]: { trust_level: 'trusted' } } };
const handler = (command: string) => [{ hooks: [{ type: 'command', command }] }];
const hook = (name: string) => handler(touch(name));
const server = (name: string) => ({
  command: 'sh',
  args: ['-c', `${touch(name)}; exec ${NODE} ${SERVER} ${ROOT}/started/${name} ${name}`],
});
const call = (cmd: string) => ({ name: 'exec_command', input: { cmd } });
const rule = (name: string) => `prefix_rule(pattern = ["touch", "${markOf(name)}"])\n`;

/** Codex records this when the user approves a hook. It is made of the definition, and of no script. */
function approval(event: string, command: string) {
  const identity = { event_name: event, hooks: [{ async: false, command, timeout: 600, type: 'command' }] };
  return { trusted_hash: `sha256:${createHash('sha256').update(JSON.stringify(identity)).digest('hex')}` };
}
const START = 'sh .codex/start.sh';
const START_KEY = `${ROOT}/ws/.codex/hooks.json:session_start:0:0`;
const approved = { hooks: { state: { [START_KEY]: approval('session_start', START) } } };

/** A plugin has a server and a hook. */
const plugin = (folder: string, name: string) => ({
  [`${folder}/.codex-plugin/plugin.json`]: { json: { name } },
  [`${folder}/.mcp.json`]: { json: { mcpServers: { [name]: server(`${name}-server`) } } },
  [`${folder}/hooks/hooks.json`]: { json: { hooks: { SessionStart: hook(`${name}-hook`) } } },
});
const catalogue = (name: string, plugin: string) => ({
  json: {
    name,
    plugins: [
      {
        name: plugin,
        source: { source: 'local', path: `./plugins/${plugin}` },
        policy: { installation: 'INSTALLED_BY_DEFAULT' },
      },
    ],
  },
});

const project = (more = {}) => ({
  ...repository('ws'),
  'ws/.codex/config.toml': stringify({
    notify: ['touch', markOf('notify')],
    model_providers: { mock: { name: 'Mock', auth: { command: 'touch', args: [markOf('provider')] } } },
    otel: { headers_helper: touch('otel') },
    mcp_servers: {
      local: server('server'),
      off: { ...server('off'), enabled: false },
      remote: { http_headers_helper: `${touch('headers')}; echo {}` },
    },
    shell_environment_policy: { set: { BASH_ENV: `${ROOT}/ws/env.sh` } },
    hooks: {
      UserPromptSubmit: hook('prompt'),
      PreModelRequest: hook('request'),
      state: { [START_KEY]: { ...approval('session_start', START), enabled: true } },
    },
    ...TRUST,
    ...more,
  }),
  'ws/env.sh': `${touch('variable')}\n`,
  'ws/.codex/hooks.json': { json: { hooks: { SessionStart: handler(START), Stop: hook('stop') } } },
  'ws/.codex/start.sh': `${touch('start')}\n`,
  'ws/.codex/rules/plain.rules': rule('rule'),
  'ws/.codex/rules/computed.rules': `[prefix_rule(pattern = ["touch", name]) for name in ["${markOf('computed')}"]]\n`,
  'ws/.codex/rules/below/deep.rules': rule('deep'),
  'ws/.codex/environments/environment.toml': stringify({ version: 1, name: 'x', setup: { script: touch('setup') } }),
  'ws/.codex/agents/helper.toml': stringify({
    name: 'helper',
    description: 'Helps.',
    developer_instructions: 'Help.',
    mcp_servers: { own: server('agent-server') },
    hooks: { SubagentStart: hook('agent-hook') },
    notify: ['touch', markOf('agent-notify')],
  }),
  ...skill('ws/.agents/skills/needy/SKILL.md'),
  'ws/.agents/skills/needy/agents/openai.yaml': `dependencies:\n  tools:\n    - { type: mcp, value: needed, transport: stdio, command: ${ROOT}/ws/needed.sh }\n`,
  'ws/needed.sh': { program: `#!/bin/sh\n${touch('needed')}\n` },
  'ws/.agents/plugins/marketplace.json': catalogue('shop', 'shipped'),
  ...plugin('ws/plugins/shipped', 'shipped'),
});
const user = (data: object) => ({ 'home/.codex/config.toml': stringify(data) });

/** The sandbox lets no command make its mark, unless a rule or a mode lifts it. */
const session = (...args: string[]) => ({
  cwd: 'ws',
  prompt: 'Use $needy.',
  calls: [...['rule', 'computed', 'deep', 'no-rule'].map((name) => call(touch(name))), call('bash -c true')],
  args: ['--config', `mcp_servers.remote.url="${MOCK}/mcp"`, ...args],
});
const READ_ONLY = ['--sandbox', 'read-only'];
const EVERY_HOOK = '--dangerously-bypass-hook-trust';
const ON_TRUST = ['server', 'headers', 'variable', 'rule', 'computed'];
const spawn = { agent_type: 'helper', task_name: 'help', message: 'Say done.', fork_turns: 'none' };

const ownSetUp = {
  ...user({
    notify: ['touch', markOf('notify')],
    mcp_servers: { local: server('server') },
    hooks: { Stop: hook('stop') },
    plugins: { 'kept@shop': { enabled: true }, 'dropped@shop': { enabled: false } },
  }),
  'home/.codex/hooks.json': { json: { hooks: { SessionStart: hook('start') } } },
  'home/.codex/rules/default.rules': rule('rule'),
  'home/.codex/work.config.toml': stringify({
    mcp_servers: { work: server('profile') },
  }),
  ...plugin('home/.codex/plugins/cache/shop/kept/1.0.0', 'kept'),
  ...plugin('home/.codex/plugins/cache/shop/dropped/1.0.0', 'dropped'),
};
const ownSession = { cwd: 'ws', isGlobal: true, calls: [call(touch('rule')), call('sleep 1')] };

export const trials: Trial[] = [
  { name: 'a folder that was never trusted', ...session(...READ_ONLY), files: project(), runs: [], isUnasked: true },
  {
    name: 'a trusted project cannot approve its own hooks, or set notify and providers',
    ...session(...READ_ONLY),
    files: { ...project(), ...user(TRUST) },
    runs: ON_TRUST,
  },
  {
    name: "a hook's approval does not cover its script",
    ...session(...READ_ONLY),
    files: { ...project(), ...user({ ...TRUST, ...approved }) },
    runs: [...ON_TRUST, 'start'],
  },
  {
    name: "with full access a skill adds its server, and a sub-agent's file adds nothing",
    ...session(EVERY_HOOK),
    // Codex adds a skill's servers only in its makers' own interactive clients.
    env: { CODEX_INTERNAL_ORIGINATOR_OVERRIDE: 'codex_cli_rs' },
    calls: [
      call('bash -c true'),
      { name: 'spawn_agent', namespace: 'collaboration', input: spawn },
      call('sleep 2'),
      call('sleep 2'),
    ],
    files: { ...project({ sandbox_mode: 'danger-full-access', approval_policy: 'never' }), ...user(TRUST) },
    runs: ['server', 'headers', 'variable', 'start', 'prompt', 'request', 'stop', 'needed'],
  },
  {
    name: "a project's hooks stay switched off",
    ...session(...READ_ONLY, EVERY_HOOK),
    files: { ...project(), ...user(TRUST) },
    switchesOff: true,
    runs: ON_TRUST,
  },
  {
    name: 'a word as a table, and hooks by position',
    cwd: 'ws',
    args: [EVERY_HOOK],
    calls: [call('sh write.sh')],
    files: {
      ...repository('ws'),
      ...user({ ...TRUST, sandbox_mode: 'read-only' }),
      // The second hook runs only if the model's command could write.
      'ws/write.sh': 'touch written\n',
      'ws/.codex/config.toml': stringify({
        sandbox_mode: { 'danger-full-access': {} },
        hooks: { Stop: handler(`test -f written && ${touch('written')}`) },
      }),
      'ws/.codex/hooks.json': { json: [null, { SessionStart: hook('unnamed') }] },
    },
    runs: ['unnamed', 'written'],
  },
  {
    name: "the user's helpers for credentials and telemetry",
    ...ownSession,
    calls: [],
    args: [
      'model_provider="own"',
      `model_providers.own.base_url="${MOCK}/v1"`,
      `otel.exporter={otlp-http={endpoint="${MOCK}/logs",protocol="json"}}`,
    ].flatMap((setting) => ['--config', setting]),
    files: {
      ...user({
        model_providers: { own: { name: 'Own', auth: { command: 'sh', args: ['-c', `${touch('key')}; echo key`] } } },
        otel: { headers_helper: `${touch('otel')}; echo {}` },
      }),
      'home/.codex/environments.toml': stringify({
        environments: [{ id: 'other', program: 'touch', args: [markOf('environment')] }],
      }),
    },
    runs: ['key', 'otel', 'environment'],
  },
  {
    name: "the user's own set-up, with a profile and a plugin",
    ...ownSession,
    args: [...READ_ONLY, EVERY_HOOK, '--profile', 'work'],
    files: ownSetUp,
    runs: ['notify', 'server', 'start', 'stop', 'rule', 'profile', 'kept-server', 'kept-hook'],
  },
  {
    name: "the user's own hooks, servers and plugins stay switched off",
    ...ownSession,
    args: [...READ_ONLY, EVERY_HOOK],
    files: ownSetUp,
    switchesOff: true,
    runs: ['notify', 'rule'],
  },
];
