import path from 'node:path';
import { denyRules, limitsOnServer, NO_LIMITS } from '../../shared/tool-limits.ts';
import { GEMINI_NAMES } from '../../shared/tool-names.ts';
import type { Variables } from '../fs/paths.ts';
import { allowListWriter, type LimitFormat } from './formats/agent-limits.ts';
import { UntranslatableError } from './formats/errors.ts';
import { listAt, valueAt } from './formats/keys.ts';
import { readCommonKeys, type ServerSwitches } from './formats/servers.ts';
import { braces, reference, type VariableStyle } from './formats/variable-styles.ts';
import type { JoinPath, ToolDefinition } from './tool.ts';

const pathsAt = (at: JoinPath) => ({
  home: at('.gemini'),
  instructionsSetting: { file: at('.gemini/settings.json'), at: ['context', 'fileName'] },
  servers: [at('.gemini/settings.json')],
  skills: [at('.gemini/skills'), at('.agents/skills')],
  agents: [at('.gemini/agents')],
  hooks: [at('.gemini/settings.json')],
  commands: [at('.gemini/commands')],
});

/** `GEMINI_CLI_HOME` stands for the home folder, not for `.gemini`. */
export const geminiHomeOf = (home: string, env: Variables) => env.GEMINI_CLI_HOME || home;
const inGeminiHome = (home: string, env: Variables) => (name: string) => path.resolve(geminiHomeOf(home, env), name);
const userSettings = (at: JoinPath) => [at('.gemini/settings.json'), at('.gemini/mcp-server-enablement.json')];

/**
 * Import errs on the side of keeping a server off. Gemini CLI 0.72 no longer reads the older keys, and compares the
 * names in `mcp.excluded` by letter case, but whoever wrote such a list meant the server not to run.
 */
function switches(settings: unknown[], name: string): ServerSwitches {
  const id = name.trim().toLowerCase();
  // Older versions had each of these keys at the top.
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

const BARE = /\$([A-Za-z_]\w*)/g;

const bracesOrBare: VariableStyle = {
  write(text) {
    if (text.search(BARE) < 0) return text;
    throw new UntranslatableError('It holds a bare $NAME, which is text to Dotdeck and a variable to this tool.');
  },
  read: (text, state) => braces.read(text, state).replace(BARE, (_, name: string) => reference(name)),
};

const geminiLimits: LimitFormat = {
  keys: ['tools'],
  // Gemini CLI cuts a server's name at the first `_`, and refuses an agent that has a name which it cannot read.
  write: allowListWriter(GEMINI_NAMES, (server, tool) =>
    /^[a-z\d.:-]+$/i.test(server) && /^(?:\*|[\w.:-]+)$/.test(tool) ? `mcp_${server}_${tool}` : undefined,
  ),
};

export const gemini: ToolDefinition = {
  workspacePaths: (at, { inHome, env }) => ({
    ...pathsAt(at),
    instructions: [at('GEMINI.md')],
    settings: [...userSettings(inGeminiHome(inHome(), env)), at('.gemini/settings.json')],
  }),
  globalPaths(inHome, env) {
    const at = inGeminiHome(inHome(), env);
    return { ...pathsAt(at), instructions: [at('.gemini/GEMINI.md')], settings: userSettings(at) };
  },
  pathVariables: ['GEMINI_CLI_HOME'],
  guarded: { configuration: ['.gemini', 'GEMINI.md'], serverSettings: ['.gemini/settings.json'] },
  servers: {
    syntax: 'json',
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
    overridesIn: (settings, name) => ({
      disable: valueAt(settings, ['agents', 'overrides', name, 'enabled']) === false,
    }),
  },
};
