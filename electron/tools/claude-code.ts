import path from 'node:path';
import {
  covers,
  denyRules,
  EVERY_SERVER,
  isUnknown,
  limitsOnServer,
  NO_LIMITS,
  type Rule,
  sanitized,
  withoutMode,
} from '../../shared/tool-limits.ts';
import { CLAUDE_NAMES, splitNarrowed } from '../../shared/tool-names.ts';
import { unique } from '../base/collections.ts';
import type { Variables } from '../fs/paths.ts';
import { CLAUDE_INSTRUCTIONS, CLAUDE_SKILLS } from './compatible-paths.ts';
import {
  allowedBesides,
  allowedName,
  deniedNames,
  isShell,
  type LimitFormat,
  type LimitKeys,
  namesOneServer,
  ownName,
} from './formats/agent-limits.ts';
import { UntranslatableError } from './formats/errors.ts';
import { listAt, valueAt } from './formats/keys.ts';
import { readCommonKeys, type ServerSwitches, writeCommonKeys } from './formats/servers.ts';
import { braces, type VariableStyle } from './formats/variable-styles.ts';
import type { ToolDefinition } from './tool.ts';

/** These files lie in a project, and are meant to stay out of Git. */
export const PERSONAL_NAMES = ['CLAUDE.local.md', 'settings.local.json'];

export const stateFile = (home: string, env: Variables) => path.resolve(env.CLAUDE_CONFIG_DIR || home, '.claude.json');
export const ownFile = (home: string, env: Variables, name = '') =>
  path.resolve(env.CLAUDE_CONFIG_DIR || path.join(home, '.claude'), name);
const userSettings = (home: string, env: Variables) => [stateFile(home, env), ownFile(home, env, 'settings.json')];

function switches(settings: unknown[], name: string, workspace: string | null): ServerSwitches {
  const all = settings.flatMap((data) => [data, valueAt(data, ['projects', workspace ?? ''])]);
  const listed = (...at: string[]) => all.flatMap((data) => listAt(data, at) ?? []);
  const denied = all
    .flatMap((data) => valueAt(data, ['deniedMcpServers']))
    .map((item) => valueAt(item, ['serverName']));
  const rules = listed('permissions', 'deny').filter((rule) => rule.startsWith('mcp__'));
  return {
    isOff: [...listed('disabledMcpServers'), ...listed('disabledMcpjsonServers'), ...denied].includes(name),
    ...limitsOnServer({ ...NO_LIMITS, deny: denyRules(rules, [name]) }, name),
  };
}

const PROJECT_FOLDER = /\$\{CLAUDE_PROJECT_DIR(?::-[^${}]*)?\}|\$CLAUDE_PROJECT_DIR\b/g;

const bracesAndProject: VariableStyle = {
  write: braces.write,
  read(text, state) {
    if (!state.startsInWorkspace && text.search(PROJECT_FOLDER) >= 0)
      throw new UntranslatableError('It uses CLAUDE_PROJECT_DIR, and a global server has no project in Dotdeck.');
    return braces.read(text, state).replace(PROJECT_FOLDER, '.');
  },
};

function overridesIn(settings: unknown, name: string) {
  const denied = listAt(settings, ['permissions', 'deny']) ?? [];
  // `Task` is the older name of the tool that starts a sub-agent.
  return { disable: denied.includes(`Agent(${name})`) || denied.includes(`Task(${name})`) };
}

const claudeLimits: LimitFormat = {
  keys: ['tools', 'disallowedTools', 'permissionMode'],
  joinsNames: true,
  ownNames: /^(?:\*$|mcp__|[A-Z]\w*(?:\(|$))/,
  write(limits, servers): LimitKeys {
    const narrow = (name: string, { only, written = '' }: Rule) =>
      only === undefined ? name : `${name}(${splitNarrowed(written).commands ?? only})`;
    const otherName = (rule: Rule) => {
      if (namesOneServer(rule)) return `mcp__${sanitized(rule.server ?? '')}__${sanitized(rule.tool)}`;
      // Claude Code has more tools than Dotdeck knows of, and starts each name with a capital.
      return isUnknown(rule) && /^[A-Z]\w*$/.test(rule.tool) ? rule.tool : undefined;
    };
    const denials = (rule: Rule): string[] | undefined => {
      const own = ownName(CLAUDE_NAMES, rule);
      if (rule.server === undefined && !isUnknown(rule)) return own ? [own] : deniedNames(CLAUDE_NAMES, rule);
      const name = covers(rule, EVERY_SERVER) ? 'mcp__*' : otherName(rule);
      return name === undefined ? undefined : [name];
    };
    const unnamed = limits.deny.filter((rule) => !denials(rule));
    const allowed = limits.allow || unnamed.length > 0 ? allowedBesides(limits, unnamed, servers) : undefined;
    const tools = allowed?.flatMap((rule) => {
      const name = allowedName(CLAUDE_NAMES, rule, allowed) ?? otherName(rule);
      return name && (rule.only === undefined || isShell(rule)) ? narrow(name, rule) : [];
    });
    // In its plan mode an agent is still offered the tools that write, and its parent's mode can override its own.
    const byMode = withoutMode({ ...limits, deny: [] }).deny;
    const denied = [...limits.deny, ...byMode].flatMap(
      (rule) => denials(rule)?.map((name) => narrow(name, rule)) ?? [],
    );
    return {
      ...(tools && { tools: unique(tools).join(', ') || [] }),
      ...(denied.length > 0 && { disallowedTools: unique(denied).join(', ') }),
      ...(limits.isReadOnly && { permissionMode: 'plan' }),
    };
  },
};

export const claudeCode: ToolDefinition = {
  workspacePaths: (at, { inHome, env }) => ({
    home: at('.claude'),
    // A lone AGENTS.md is written to, since a new CLAUDE.md would hide it.
    instructions: [at(CLAUDE_INSTRUCTIONS), at('.claude/CLAUDE.md'), at('AGENTS.md')],
    rules: [at('.claude/rules')],
    servers: [at('.mcp.json')],
    settings: [...userSettings(inHome(), env), at('.claude/settings.json'), at('.claude/settings.local.json')],
    privateServers: { file: stateFile(inHome(), env), at: ['projects', at(), 'mcpServers'] },
    skills: [at(CLAUDE_SKILLS)],
    agents: [at('.claude/agents')],
    hooks: [at('.claude/settings.json')],
    privateHooks: [at('.claude/settings.local.json')],
    commands: [at('.claude/commands')],
  }),
  globalPaths(at, env) {
    const own = (name = '') => ownFile(at(), env, name);
    return {
      home: own(),
      instructions: [own(CLAUDE_INSTRUCTIONS)],
      rules: [own('rules')],
      servers: [stateFile(at(), env)],
      settings: userSettings(at(), env),
      skills: [own('skills')],
      agents: [own('agents')],
      hooks: [own('settings.json')],
      commands: [own('commands')],
    };
  },
  pathVariables: ['CLAUDE_CONFIG_DIR'],
  guarded: {
    configuration: ['.claude', '.claude.json', 'CLAUDE.local.md', '.mcp.json'],
    checkouts: ['.claude/worktrees'],
    serverSettings: ['.mcp.json', '.claude/settings.local.json'],
    credentials: ['.claude.json*'],
    editedCredentials: ['.claude.json'],
    userCredentials: ['.claude.json', '.claude/.credentials.json'],
  },
  servers: {
    syntax: 'json',
    root: 'mcpServers',
    variables: bracesAndProject,
    read: readCommonKeys,
    write: (server) => ({ type: server.url ? 'http' : 'stdio', ...writeCommonKeys(server) }),
    switches,
  },
  agents: { suffix: '.md', limits: claudeLimits, overridesIn },
};
