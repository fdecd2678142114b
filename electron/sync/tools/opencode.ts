import path from 'node:path';
import { combineServerLimits, limitsOnServer, listedLimits } from '../../../shared/tool-limits.ts';
import { isMap } from '../../formats/values.ts';
import type { Variables } from '../../fs/paths.ts';
import type { Adapter, Switches } from '../adapter.ts';
import { opencodeLimits, readLimits } from '../agent-limits.ts';
import { pick } from '../keys.ts';
import { json, valueAt } from '../syntax.ts';
import { checkTransport } from '../translate-server.ts';
import { opencodeStyle } from '../variable-styles.ts';

const configsIn = (top: string) => [path.join(top, 'opencode.json'), path.join(top, 'opencode.jsonc')];
const agentsIn = (home: string) => [path.join(home, 'agents'), path.join(home, 'agent')];
const sharedSkills = (at: (name: string) => string) => [at('.agents/skills'), at('.claude/skills')];

/** It reads what its variables name as well as its usual folder, and lets the former win. */
function userPlaces(at: (name: string) => string, env: Variables) {
  const usual = path.resolve(env.XDG_CONFIG_HOME || at('.config'), 'opencode');
  const home = path.resolve(env.OPENCODE_CONFIG_DIR || usual);
  const homes = [...new Set([home, usual])];
  const named = env.OPENCODE_CONFIG ? [path.resolve(env.OPENCODE_CONFIG)] : [];
  const configs = [...new Set([...(home === usual ? [] : configsIn(home)), ...named, ...configsIn(usual)])];
  return {
    home,
    instructions: [path.join(home, 'AGENTS.md')],
    servers: named.length > 0 ? named : configsIn(home),
    moreServers: configs,
    settings: configs,
    skills: [...homes.map((each) => path.join(each, 'skills')), ...sharedSkills(at)],
    agents: homes.flatMap(agentsIn),
    inlineAgents: configs,
  };
}

function switches(settings: unknown[], name: string): Switches {
  const all = settings.map((data) => readLimits({}, pick(isMap(data) ? data : {}, opencodeLimits.keys)));
  return {
    isOff: settings.some(
      (data) => valueAt(data, ['mcp', name, 'enabled']) === false && !valueAt(data, ['mcp', name, 'type']),
    ),
    ...combineServerLimits(...all.map(({ lists }) => limitsOnServer(listedLimits(lists, [name]), name))),
  };
}

export const opencode: Adapter = {
  id: 'opencode',
  workspace: (at, { home, env }) => ({
    home: at('.opencode'),
    instructions: [at('AGENTS.md')],
    servers: configsIn(at()),
    moreServers: configsIn(at('.opencode')),
    settings: [...userPlaces(home, env).settings, ...configsIn(at()), ...configsIn(at('.opencode'))],
    skills: [at('.opencode/skills'), ...sharedSkills(at)],
    agents: agentsIn(at('.opencode')),
    inlineAgents: [...configsIn(at('.opencode')), ...configsIn(at())],
  }),
  global: userPlaces,
  servers: {
    syntax: json,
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
    neededKey: () => 'type',
  },
  agents: {
    suffix: '.md',
    fixed: { mode: 'subagent' },
    isNamedByFile: true,
    limits: opencodeLimits,
    adjustment: (settings, name) => valueAt(settings, ['agent', name]),
  },
  skillRules: ['named', 'described'],
};
