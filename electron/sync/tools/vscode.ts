import path from 'node:path';
import { platformConfigFolder } from '../../fs/paths.ts';
import type { Adapter } from '../adapter.ts';
import { vscodeLimits } from '../agent-limits.ts';
import { json } from '../syntax.ts';
import { readCommonKeys, writeCommonKeys } from '../translate-server.ts';
import { editor } from '../variable-styles.ts';

export const vscode: Adapter = {
  id: 'vscode',
  workspace: (at) => ({
    instructions: [at('AGENTS.md')],
    rules: [at('.github/copilot-instructions.md'), at('.github/instructions')],
    servers: [at('.vscode/mcp.json')],
    skills: [at('.github/skills'), at('.agents/skills'), at('.claude/skills')],
    agents: [at('.github/agents')],
  }),
  global: (at, env) => ({
    home: path.join(platformConfigFolder(env), 'Code'),
    instructions: [at('.copilot/instructions/agents.instructions.md')],
    instructionsHead: '---\napplyTo: "**"\n---\n',
    rules: [at('.copilot/instructions')],
    servers: [path.join(platformConfigFolder(env), 'Code/User/mcp.json')],
    skills: [at('.copilot/skills'), at('.agents/skills'), at('.claude/skills')],
    agents: [at('.copilot/agents')],
  }),
  servers: {
    syntax: json,
    root: 'servers',
    variables: editor,
    read: (keys) => ({ ...readCommonKeys(keys), cwd: keys.text('cwd') }),
    write: (server) => ({ type: server.url ? 'http' : 'stdio', ...writeCommonKeys(server), cwd: server.cwd }),
  },
  agents: { suffix: '.agent.md', limits: vscodeLimits },
  skillRules: ['named', 'described', 'standardName'],
};
