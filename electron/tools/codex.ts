import path from 'node:path';
import { quote } from '../base/diagnostics.ts';
import { variablesIn } from '../formats/variables.ts';
import type { Variables } from '../fs/paths.ts';
import { readOnlyFormat } from './formats/agent-limits.ts';
import { UntranslatableError } from './formats/errors.ts';
import { type KeyReader, valueAt } from './formats/keys.ts';
import { mapTexts, mapValues, type Server } from './formats/servers.ts';
import {
  escapeReferences,
  reference,
  unchanged,
  unescapeReferences,
  withoutEscapes,
} from './formats/variable-styles.ts';
import type { ToolDefinition } from './tool.ts';

const hasVariable = (text = '') => variablesIn([withoutEscapes(text)]).length > 0;

/** Dotdeck waits this long for a start that nothing limits, which is no less than Codex does. */
const START_MS = 30_000;

/** An item of `env_vars` is a name, or a table with `name` and `source`. */
function passedName(item: unknown): unknown {
  if (valueAt(item, ['source']) === 'remote')
    throw new UntranslatableError('It takes a variable from a remote machine, which Dotdeck cannot.');
  return valueAt(item, ['name']) ?? item;
}

function read(keys: KeyReader): Server {
  const token = keys.text('bearer_token_env_var');
  const passed = (keys.list('env_vars', passedName) ?? []).map((name) => [name, reference(name)]);
  const { env, headers, ...texts } = mapTexts(
    {
      command: keys.text('command'),
      args: keys.list('args'),
      env: keys.map('env'),
      cwd: keys.text('cwd'),
      url: keys.text('url'),
      headers: keys.map('http_headers'),
    },
    escapeReferences,
  );
  const milliseconds = (key: string) => Math.round((keys.number(key) ?? 0) * 1000) || undefined;
  const [timeout, older] = [milliseconds('tool_timeout_sec'), keys.number('startup_timeout_ms')];
  const startupTimeout = milliseconds('startup_timeout_sec') ?? (older || undefined);
  return {
    ...texts,
    env: { ...Object.fromEntries(passed), ...env },
    headers: {
      ...headers,
      ...mapValues(keys.map('env_http_headers'), reference),
      ...(token && { Authorization: `Bearer ${reference(token)}` }),
    },
    timeout,
    startupTimeout: startupTimeout === timeout ? undefined : startupTimeout,
    enabled: keys.flag('enabled') === false ? false : undefined,
  };
}

/** Codex does without a variable that is not set, and a short limit for calls does not cut the start short. */
function withDefaults(server: Server, value: unknown): Server {
  const optional = (text: string) => text.replace(/^\$\{(\w+)\}$/, '${$1:-}');
  const hasOwnStart = ['startup_timeout_sec', 'startup_timeout_ms'].some((key) => valueAt(value, [key]) !== undefined);
  return {
    ...server,
    ...(server.env && { env: mapValues(server.env, optional) }),
    ...(server.headers && { headers: mapValues(server.headers, optional) }),
    ...(!hasOwnStart && (server.timeout ?? START_MS) < START_MS && { startupTimeout: START_MS }),
  };
}

/** Codex expands nothing. It has a key for each of three uses of a variable, and no others are possible. */
function write(server: Server, name: string) {
  const { command, args = [], env = {}, cwd, url, headers = {}, timeout, startupTimeout = timeout } = server;
  for (const [key, text] of Object.entries({ command, args: args.join(' '), cwd, url }))
    if (hasVariable(text)) throw new UntranslatableError(`Codex cannot expand the variable in its "${key}".`);
  if (!/^[\w:@/.-]+$/.test(name))
    throw new UntranslatableError(`Codex does not take ${quote(name)} as a server's name.`);

  const passed = Object.keys(env).filter((key) => hasVariable(env[key]));
  const renamed = passed.find((key) => env[key] !== reference(key) && env[key] !== reference(`${key}:-`));
  if (renamed)
    throw new UntranslatableError(
      `Codex can pass a variable on only whole and under its own name, unlike ${quote(renamed)}.`,
    );

  let token: string | undefined;
  const fromVariables = Object.entries(headers).flatMap(([header, text]) => {
    if (!hasVariable(text)) return [];
    const [, bearer, variable] = /^(Bearer )?\$\{(\w+)(?::-)?\}$/i.exec(text) ?? [];
    if (!variable || (bearer && !/^authorization$/i.test(header)))
      throw new UntranslatableError(`Codex can take the header ${quote(header)} only whole from one variable.`);
    if (bearer) token = variable;
    return bearer ? [] : [[header, variable]];
  });
  const literals = (map: Record<string, string>) =>
    Object.fromEntries(Object.entries(map).filter(([, text]) => !hasVariable(text)));
  const texts = mapTexts(
    { command, args, cwd, env: literals(env), url, headers: literals(headers) },
    unescapeReferences,
  );
  return {
    command: texts.command,
    args: texts.args,
    cwd: texts.cwd,
    env_vars: passed,
    env: texts.env,
    url: texts.url,
    bearer_token_env_var: token,
    http_headers: texts.headers,
    env_http_headers: Object.fromEntries(fromVariables),
    startup_timeout_sec: startupTimeout && startupTimeout / 1000,
    tool_timeout_sec: timeout && timeout / 1000,
  };
}

const pathsIn = (home: string, instructions: string, sharedSkills: string) => ({
  home,
  instructions: [path.join(instructions, 'AGENTS.md')],
  overridingInstructions: path.join(instructions, 'AGENTS.override.md'),
  servers: [path.join(home, 'config.toml')],
  skills: [path.join(home, 'skills'), sharedSkills],
  agents: [path.join(home, 'agents')],
  hooks: [path.join(home, 'hooks.json'), path.join(home, 'config.toml')],
  // Codex no longer reads its prompts, so a command goes to it as a skill.
  commands: [path.join(home, 'skills'), path.join(home, 'prompts')],
});

export const codexHomeOf = (inHome: (name: string) => string, env: Variables) =>
  path.resolve(env.CODEX_HOME || inHome('.codex'));

export const codex: ToolDefinition = {
  workspacePaths: (at) => pathsIn(at('.codex'), at(), at('.agents/skills')),
  globalPaths(at, env) {
    const home = codexHomeOf(at, env);
    return pathsIn(home, home, at('.agents/skills'));
  },
  pathVariables: ['CODEX_HOME'],
  guarded: {
    configuration: ['.codex', 'AGENTS.override.md'],
    serverSettings: ['.codex/config.toml'],
    credentials: ['.codex/auth.json'],
    userCredentials: ['.codex/auth.json'],
  },
  servers: {
    syntax: 'toml',
    root: 'mcp_servers',
    variables: unchanged,
    read,
    write,
    withDefaults,
    toolKeys: { enabledTools: 'enabled_tools', disabledTools: 'disabled_tools' },
  },
  agents: { suffix: '.toml', limits: readOnlyFormat('Codex', 'sandbox_mode', 'read-only') },
};
