import type { Adapter } from '../adapter.ts';
import { cursorLimits } from '../agent-limits.ts';
import { json } from '../syntax.ts';
import { readCommonKeys, writeCommonKeys } from '../translate-server.ts';
import { editor } from '../variable-styles.ts';

const placesAt = (at: (name: string) => string) => ({
  home: at('.cursor'),
  servers: [at('.cursor/mcp.json')],
  skills: ['.cursor', '.agents', '.claude', '.codex'].map((folder) => at(`${folder}/skills`)),
  agents: [at('.cursor/agents')],
});

export const cursor: Adapter = {
  id: 'cursor',
  workspace: (at) => ({
    ...placesAt(at),
    instructions: [at('AGENTS.md')],
    rules: [at('.cursorrules'), at('.cursor/rules')],
  }),
  // The user's rules are kept in its settings window.
  global: placesAt,
  servers: { syntax: json, root: 'mcpServers', variables: editor, read: readCommonKeys, write: writeCommonKeys },
  agents: { suffix: '.md', limits: cursorLimits },
  skillRules: ['yaml', 'named', 'described', 'standardName'],
};
