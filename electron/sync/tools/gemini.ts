import path from 'node:path';
import { denyRules, limitsOnServer, NO_LIMITS } from '../../../shared/tool-limits.ts';
import type { Variables } from '../../fs/paths.ts';
import type { Adapter, Switches } from '../adapter.ts';
import { geminiLimits } from '../agent-limits.ts';
import { json, listAt, valueAt } from '../syntax.ts';
import { readCommonKeys } from '../translate-server.ts';
import { bracesOrBare } from '../variable-styles.ts';

const placesAt = (at: (name: string) => string) => ({
  home: at('.gemini'),
  instructionsSetting: { file: at('.gemini/settings.json'), at: ['context', 'fileName'] },
  servers: [at('.gemini/settings.json')],
  skills: [at('.gemini/skills'), at('.agents/skills')],
  agents: [at('.gemini/agents')],
});

/** `GEMINI_CLI_HOME` stands for the home folder, not for `.gemini`. */
const inHome = (home: string, env: Variables) => (name: string) => path.resolve(env.GEMINI_CLI_HOME || home, name);
const userSettings = (at: (name: string) => string) => [
  at('.gemini/settings.json'),
  at('.gemini/mcp-server-enablement.json'),
];

function switches(settings: unknown[], name: string): Switches {
  const id = name.trim().toLowerCase();
  // Its older settings have each of these keys at the top.
  const lists = (at: string[], older: string) =>
    settings.flatMap((data) => [listAt(data, at) ?? [], listAt(data, [older]) ?? []]);
  const names = (list: string[]) => list.some((each) => each.trim().toLowerCase() === id);
  const excluded = lists(['tools', 'exclude'], 'excludeTools').flat();
  return {
    isOff:
      lists(['mcp', 'excluded'], 'excludeMCPServers').some(names) ||
      lists(['mcp', 'allowed'], 'allowMCPServers').some((list) => list.length > 0 && !names(list)) ||
      settings.some((data) => valueAt(data, [id, 'enabled']) === false),
    ...limitsOnServer({ ...NO_LIMITS, deny: denyRules(excluded, [name]) }, name),
  };
}

export const gemini: Adapter = {
  id: 'gemini',
  workspace: (at, { home, env }) => ({
    ...placesAt(at),
    instructions: [at('GEMINI.md')],
    settings: [...userSettings(inHome(home(), env)), at('.gemini/settings.json')],
  }),
  global(home, env) {
    const at = inHome(home(), env);
    return { ...placesAt(at), instructions: [at('.gemini/GEMINI.md')], settings: userSettings(at) };
  },
  servers: {
    syntax: json,
    root: 'mcpServers',
    variables: bracesOrBare,
    read: (keys) => ({
      ...readCommonKeys(keys),
      url: keys.text('httpUrl') ?? keys.text('url'),
      cwd: keys.text('cwd'),
      timeout: keys.number('timeout'),
      description: keys.text('description'),
    }),
    write: ({ command, args, env, cwd, url, headers, timeout, description }) => ({
      type: url && 'http',
      ...{ command, args, env, cwd, url, headers, timeout, description },
    }),
    toolKeys: { enabledTools: 'includeTools', disabledTools: 'excludeTools' },
    switches,
  },
  agents: {
    suffix: '.md',
    needsSlug: true,
    limits: geminiLimits,
    adjustment: (settings, name) => ({
      disable: valueAt(settings, ['agents', 'overrides', name, 'enabled']) === false,
    }),
  },
  followsImports: true,
  skillRules: ['named', 'described'],
};
