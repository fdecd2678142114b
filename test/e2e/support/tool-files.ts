import { type Files, markdown } from '../../support/world.ts';

const skillFile = (name: string, description: string, body = 'Follow these steps.') =>
  markdown(`name: ${name}\ndescription: ${description}`, body);

/** Each line has 64 bytes, so Codex's 32 KiB end with line 512. */
export const LONG_INSTRUCTIONS = Array.from(
  { length: 600 },
  (_, index) => `${`Rule ${index + 1}: keep each change small, and run the tests.`.padEnd(63)}\n`,
).join('');

/** The repository has files for Claude Code alone, and no `.agents` folder. */
export const CLAUDE_ONLY: Files = {
  'ws/.git/HEAD': 'ref: refs/heads/main\n',
  'ws/AGENTS.md': '# Shop\n\nPrices are whole cents.\n',
  'ws/CLAUDE.md': '# Claude\n\nRun `npm test` before you commit.\n',
  'ws/.mcp.json': {
    json: { mcpServers: { docs: { command: 'docs-server' }, tickets: { command: 'tickets-server' } } },
  },
  'ws/.claude/commands/changelog.md': markdown('description: Drafts the changelog', 'List the merged changes.'),
  'ws/.claude/rules/api.md': markdown('paths: ["api/**"]', 'Validate every input.'),
  'ws/api/server.js': '',
};

/** The repository has files for Claude Code, Codex, Gemini CLI and Cursor. */
export const FOUR_TOOLS: Files = {
  ...CLAUDE_ONLY,
  'ws/AGENTS.md': LONG_INSTRUCTIONS,
  'ws/GEMINI.md': { link: 'CLAUDE.md' },
  'ws/api/CLAUDE.md': 'Handlers return JSON.\n',
  'ws/.agents/skills/release/SKILL.md': skillFile('release', 'Prepares a release of the shop'),
  'ws/.claude/skills/release': { link: '../../.agents/skills/release' },
  'ws/.agents/skills/pdf-forms/SKILL.md': skillFile('pdf-forms', 'Fills in PDF forms'),
  'ws/.claude/skills/migrate/SKILL.md': skillFile('migrate', 'Writes a database migration', 'Add a down step.'),
  'ws/.cursor/skills/migrate/SKILL.md': skillFile('migrate', 'Writes a database migration', 'Add an up step.'),
  'ws/.claude/agents/reviewer.md': skillFile('reviewer', 'Reviews a change for bugs'),
  'ws/.cursor/rules/api.mdc': markdown('globs: api/**', 'Validate every input.'),
  'ws/.cursor/rules/style.md': 'Use tabs.\n',
  'ws/.codex/config.toml': '[mcp_servers.docs]\ncommand = "docs-server"\n',
  'home/.claude/CLAUDE.md': 'Answer in British English.\n',
  'home/.claude/skills/commit/SKILL.md': skillFile('commit', 'Writes a commit message'),
};
