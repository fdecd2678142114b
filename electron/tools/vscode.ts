import path from 'node:path';
import { VSCODE_NAMES } from '../../shared/tool-names.ts';
import { platformConfigFolder } from '../fs/paths.ts';
import { CLAUDE_SKILLS } from './compatible-paths.ts';
import { allowListWriter, type LimitFormat } from './formats/agent-limits.ts';
import { readCommonKeys, writeCommonKeys } from './formats/servers.ts';
import { editor } from './formats/variable-styles.ts';
import type { ToolDefinition } from './tool.ts';

const vscodeLimits: LimitFormat = {
  keys: ['tools'],
  meanings: { edit: ['write_file', 'edit_file'] },
  // A server with the name of one of VS Code's own sets of tools would stand for that set.
  write: allowListWriter(VSCODE_NAMES, (server, tool) =>
    Object.hasOwn(VSCODE_NAMES, server.toLowerCase()) ? undefined : `${server}/${tool}`,
  ),
};

export const vscode: ToolDefinition = {
  workspacePaths: (at) => ({
    instructions: [at('AGENTS.md')],
    moreInstructions: [at('.github/copilot-instructions.md')],
    sharedInstructions: [at('CLAUDE.md'), at('.claude/CLAUDE.md')],
    rules: [at('.github/instructions')],
    servers: [at('.vscode/mcp.json')],
    skills: [at('.github/skills'), at('.agents/skills'), at(CLAUDE_SKILLS)],
    agents: [at('.github/agents')],
    hooks: [at('.github/hooks/dotdeck.json'), at('.github/copilot/settings.json')],
    hookFolder: at('.github/hooks'),
    privateHooks: [at('.github/copilot/settings.local.json')],
    commands: [at('.github/prompts')],
  }),
  globalPaths: (at, env) => ({
    home: path.join(platformConfigFolder(env), 'Code'),
    instructions: [at('.copilot/instructions/agents.instructions.md')],
    sharedInstructions: [at('.claude/CLAUDE.md')],
    instructionsFrontMatter: { applyTo: '**' },
    rules: [at('.copilot/instructions')],
    servers: [path.join(platformConfigFolder(env), 'Code/User/mcp.json')],
    skills: [at('.copilot/skills'), at('.agents/skills'), at(CLAUDE_SKILLS)],
    agents: [at('.copilot/agents')],
    hooks: [at('.copilot/hooks/dotdeck.json'), at('.copilot/settings.json')],
    hookFolder: at('.copilot/hooks'),
    commands: [path.join(platformConfigFolder(env), 'Code/User/prompts')],
  }),
  guarded: {
    configuration: [
      ...['.vscode', 'Code/User/mcp.json', 'Code/User/settings.json', 'Code/User/profiles', '.copilot'],
      ...['.github/copilot-instructions.md', '.github/instructions', '.github/skills', '.github/agents'],
      ...['.github/prompts', 'Code/User/prompts'],
      ...['.github/hooks', '.github/copilot', '.github/extensions', '.github/mcp.json', '.github/lsp.json'],
    ],
    serverSettings: ['.vscode/mcp.json'],
  },
  servers: {
    syntax: 'json',
    root: 'servers',
    variables: editor,
    read: (keys) => ({ ...readCommonKeys(keys), cwd: keys.text('cwd') }),
    write: (server) => ({ type: server.url ? 'http' : 'stdio', ...writeCommonKeys(server), cwd: server.cwd }),
  },
  agents: { suffix: '.agent.md', limits: vscodeLimits },
};
