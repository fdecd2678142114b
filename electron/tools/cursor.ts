import { readOnlyFormat } from './formats/agent-limits.ts';
import { readCommonKeys, writeCommonKeys } from './formats/servers.ts';
import { editor } from './formats/variable-styles.ts';
import type { JoinPath, ToolDefinition } from './tool.ts';

const pathsAt = (at: JoinPath) => ({
  home: at('.cursor'),
  servers: [at('.cursor/mcp.json')],
  skills: ['.cursor', '.agents', '.claude', '.codex'].map((folder) => at(`${folder}/skills`)),
  agents: [at('.cursor/agents')],
  hooks: [at('.cursor/hooks.json')],
  commands: [at('.cursor/commands')],
});

export const cursor: ToolDefinition = {
  workspacePaths: (at) => ({
    ...pathsAt(at),
    instructions: [at('AGENTS.md')],
    moreInstructions: [at('.cursorrules')],
    sharedInstructions: [at('CLAUDE.md')],
    rules: [at('.cursor/rules')],
  }),
  // Cursor keeps the user's rules in its settings window.
  globalPaths: pathsAt,
  guarded: { configuration: ['.cursor', '.cursorrules'], serverSettings: ['.cursor/mcp.json'] },
  servers: { syntax: 'json', root: 'mcpServers', variables: editor, read: readCommonKeys, write: writeCommonKeys },
  agents: { suffix: '.md', limits: readOnlyFormat('Cursor', 'readonly', true) },
};
