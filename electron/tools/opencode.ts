import path from 'node:path';
import {
  combineServerLimits,
  isUnknown,
  limitsOnServer,
  listedLimits,
  type Rule,
  sanitized,
  withoutMode,
} from '../../shared/tool-limits.ts';
import { OPENCODE_NAMES } from '../../shared/tool-names.ts';
import type { FrontMatterValue } from '../formats/front-matter-edit.ts';
import { isMap } from '../formats/values.ts';
import type { Variables } from '../fs/paths.ts';
import {
  allowedBesides,
  allowedName,
  deniedNames,
  isShell,
  type LimitFormat,
  type LimitKeys,
  namesOneServer,
  readLimits,
} from './formats/agent-limits.ts';
import { UntranslatableError } from './formats/errors.ts';
import { pick, valueAt } from './formats/keys.ts';
import { checkTransport, type ServerSwitches } from './formats/servers.ts';
import { ESCAPE, escapeReferences, reference, type VariableStyle, withoutDefaults } from './formats/variable-styles.ts';
import type { JoinPath, ToolDefinition } from './tool.ts';

const configsIn = (top: string) => [path.join(top, 'opencode.json'), path.join(top, 'opencode.jsonc')];
const agentsIn = (home: string) => [path.join(home, 'agents'), path.join(home, 'agent')];
const commandsIn = (home: string) => [path.join(home, 'commands'), path.join(home, 'command')];
const skillsIn = (home: string) => [path.join(home, 'skills'), path.join(home, 'skill')];

export const usualFolderOf = (inHome: (name: string) => string, env: Variables) =>
  path.resolve(env.XDG_CONFIG_HOME || inHome('.config'), 'opencode');

/** OpenCode reads what its variables name as well as its usual folder, and lets the former win. */
function userPaths(at: JoinPath, env: Variables) {
  const usual = usualFolderOf(at, env);
  const home = path.resolve(env.OPENCODE_CONFIG_DIR || usual);
  const homes = [...new Set([home, usual])];
  const named = env.OPENCODE_CONFIG ? [path.resolve(env.OPENCODE_CONFIG)] : [];
  const configs = [...new Set([...(home === usual ? [] : configsIn(home)), ...named, ...configsIn(usual)])];
  return {
    home,
    instructions: [path.join(home, 'AGENTS.md')],
    fallbackInstructions: [at('.claude/CLAUDE.md')],
    servers: named.length > 0 ? named : configsIn(home),
    moreServers: configs,
    settings: configs,
    skills: [path.join(home, 'skills')],
    moreSkills: [...new Set([...homes, at('.opencode')])].flatMap(skillsIn).slice(1),
    agents: homes.flatMap(agentsIn),
    inlineAgents: configs,
    commands: homes.flatMap(commandsIn),
  };
}

const opencodeStyle: VariableStyle = {
  write(text) {
    if (/\{(?:env|file):/.test(text))
      throw new UntranslatableError(
        'It holds {env:…} or {file:…}, which is text to Dotdeck and a variable to this tool.',
      );
    return text
      .split(ESCAPE)
      .map(withoutDefaults((name) => `{env:${name}}`))
      .join('${');
  },
  read(text) {
    if (text.includes('{file:'))
      throw new UntranslatableError('It takes a value from a file, with {file:…}, which Dotdeck cannot.');
    return escapeReferences(text).replace(/(?<!\$)\{env:(\w+)\}/g, (_, name: string) => reference(name));
  },
};

/** An agent's rule overrides the user's own, so only what merely reads is allowed without a question. */
const OPENCODE_EFFECTS: Record<string, FrontMatterValue> = {
  read: { '*': 'allow', '*.env': 'ask', '*.env.*': 'ask' },
  glob: 'allow',
  list: 'allow',
  grep: 'allow',
  skill: 'allow',
  todowrite: 'allow',
};

const opencodeLimits: LimitFormat = {
  keys: ['permission', 'tools', 'permissions'],
  write(given, servers): LimitKeys {
    const limits = withoutMode(given);
    const onServer = ({ server = '', tool }: Rule) => `${sanitized(server)}_${sanitized(tool)}`;
    const unnamed = limits.deny.filter(({ server }) => server?.includes('*'));
    const allowed = limits.allow || unnamed.length > 0 ? allowedBesides(limits, unnamed, servers) : undefined;
    // The last rule that matches wins, so each key is put at the end.
    const permission = new Map<string, FrontMatterValue>(allowed && [['*', 'deny']]);
    const set = (name: string, effect: FrontMatterValue, only?: string) => {
      const before = permission.get(name);
      if (only !== undefined && before === effect) return;
      const patterns = typeof before === 'string' ? { '*': before } : (before as LimitKeys | undefined);
      permission.delete(name);
      permission.set(name, only === undefined ? effect : { ...patterns, [only]: effect });
    };
    for (const rule of allowed ?? []) {
      // `docs_*` would take in the tools of a server named `docs_admin`.
      const spills = servers.some((other) => sanitized(other).startsWith(onServer({ ...rule, tool: '' })));
      const name = namesOneServer(rule) && !spills ? onServer(rule) : allowedName(OPENCODE_NAMES, rule, allowed ?? []);
      if (name && (rule.only === undefined || isShell(rule))) set(name, OPENCODE_EFFECTS[name] ?? 'ask', rule.only);
    }
    for (const rule of limits.deny.filter((each) => !unnamed.includes(each))) {
      const own = isUnknown(rule) ? [rule.tool, `*_${rule.tool}`] : deniedNames(OPENCODE_NAMES, rule);
      for (const name of rule.server === undefined ? own : [onServer(rule)]) set(name, 'deny', rule.only);
    }
    return permission.size > 0 ? { permission: Object.fromEntries(permission) } : {};
  },
};

function switches(settings: unknown[], name: string): ServerSwitches {
  const all = settings.map((data) => readLimits({}, pick(isMap(data) ? data : {}, opencodeLimits.keys)));
  return {
    isOff: settings.some(
      (data) => valueAt(data, ['mcp', name, 'enabled']) === false && !valueAt(data, ['mcp', name, 'type']),
    ),
    ...combineServerLimits(...all.map(({ lists }) => limitsOnServer(listedLimits(lists, [name]), name))),
  };
}

export const opencode: ToolDefinition = {
  workspacePaths: (at, { inHome, env }) => ({
    home: at('.opencode'),
    instructions: [at('AGENTS.md')],
    fallbackInstructions: [at('CLAUDE.md'), at('CONTEXT.md')],
    servers: configsIn(at()),
    moreServers: configsIn(at('.opencode')),
    settings: [...userPaths(inHome, env).settings, ...configsIn(at()), ...configsIn(at('.opencode'))],
    skills: [at('.opencode/skills')],
    moreSkills: [at('.opencode/skill')],
    agents: agentsIn(at('.opencode')),
    commands: commandsIn(at('.opencode')),
    inlineAgents: [...configsIn(at('.opencode')), ...configsIn(at())],
  }),
  globalPaths: userPaths,
  pathVariables: ['OPENCODE_CONFIG', 'OPENCODE_CONFIG_DIR'],
  guarded: {
    configuration: ['.opencode', '.config/opencode', 'opencode.json', 'opencode.jsonc', 'tui.json', 'tui.jsonc'],
    serverSettings: ['opencode.json', 'opencode.jsonc'],
    credentials: ['opencode/auth.json'],
  },
  servers: {
    syntax: 'json',
    root: 'mcp',
    variables: opencodeStyle,
    read(keys) {
      checkTransport(keys);
      const [command, ...args] = keys.list('command') ?? [];
      return {
        command,
        args,
        env: keys.map('environment'),
        cwd: keys.text('cwd'),
        url: keys.text('url'),
        headers: keys.map('headers'),
        timeout: keys.number('timeout'),
        enabled: keys.flag('enabled') === false ? false : undefined,
      };
    },
    write: ({ command, args = [], env, cwd, url, headers, timeout }) => ({
      type: url ? 'remote' : 'local',
      command: command && [command, ...args],
      environment: env,
      cwd,
      url,
      headers,
      timeout,
    }),
    switches,
  },
  agents: {
    suffix: '.md',
    requiredKeys: { mode: 'subagent' },
    isNamedByFile: true,
    limits: opencodeLimits,
    overridesIn: (settings, name) => valueAt(settings, ['agent', name]),
  },
};
