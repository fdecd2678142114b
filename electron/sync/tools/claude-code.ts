import path from 'node:path';
import { denyRules, limitsOnServer, NO_LIMITS } from '../../../shared/tool-limits.ts';
import type { Variables } from '../../fs/paths.ts';
import type { Adapter, Switches } from '../adapter.ts';
import { claudeLimits } from '../agent-limits.ts';
import { json, listAt, valueAt } from '../syntax.ts';
import { readCommonKeys, writeCommonKeys } from '../translate-server.ts';
import { braces } from '../variable-styles.ts';

const stateFile = (home: string, env: Variables) => path.resolve(env.CLAUDE_CONFIG_DIR || home, '.claude.json');
const ownFile = (home: string, env: Variables, name = '') =>
  path.resolve(env.CLAUDE_CONFIG_DIR || path.join(home, '.claude'), name);
const userSettings = (home: string, env: Variables) => [stateFile(home, env), ownFile(home, env, 'settings.json')];

function switches(settings: unknown[], name: string, workspace: string | null): Switches {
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

function adjustment(settings: unknown, name: string) {
  const denied = listAt(settings, ['permissions', 'deny']) ?? [];
  // `Task` is the older name of the tool that starts a sub-agent.
  return { disable: denied.includes(`Agent(${name})`) || denied.includes(`Task(${name})`) };
}

export const claudeCode: Adapter = {
  id: 'claude-code',
  workspace: (at, { home, env }) => ({
    home: at('.claude'),
    // AGENTS.md is read only while there is no CLAUDE.md, so making one would hide it.
    instructions: [at('CLAUDE.md'), at('.claude/CLAUDE.md'), at('AGENTS.md')],
    rules: [at('.claude/rules')],
    servers: [at('.mcp.json')],
    settings: [...userSettings(home(), env), at('.claude/settings.json'), at('.claude/settings.local.json')],
    privateServers: { file: stateFile(home(), env), at: ['projects', at(), 'mcpServers'] },
    skills: [at('.claude/skills')],
    agents: [at('.claude/agents')],
  }),
  global(at, env) {
    const own = (name = '') => ownFile(at(), env, name);
    return {
      home: own(),
      instructions: [own('CLAUDE.md')],
      rules: [own('rules')],
      servers: [stateFile(at(), env)],
      settings: userSettings(at(), env),
      skills: [own('skills')],
      agents: [own('agents')],
    };
  },
  servers: {
    syntax: json,
    root: 'mcpServers',
    variables: braces,
    read: readCommonKeys,
    write: (server) => ({ type: server.url ? 'http' : 'stdio', ...writeCommonKeys(server) }),
    switches,
    neededKey: (server) => server.url && 'type',
  },
  agents: { suffix: '.md', limits: claudeLimits, adjustment },
  followsImports: true,
};
