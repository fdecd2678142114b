import { config, each, invalid, testCases } from '../support/resolution.ts';
import { agent, LOCAL } from '../support/samples.ts';

const DOCS = { [`${LOCAL}/mcp.json`]: { json: { mcpServers: { docs: { command: 'x' } } } } };
const warns = (code, ...says) => ({ problems: [`warning ${code}`], says });

testCases({
  ...each(
    'names that all match',
    [
      'tools: Read Grep, mcp__docs__lookup, docs/*, Bash(git log --format=a,b)',
      'tools: "*"',
      'disallowedTools: WebFetch',
    ],
    (line) => ({ files: { ...DOCS, ...agent(line) }, problems: [] }),
  ),
  ...each(
    'a name that matches nothing',
    [
      ['tools: Read, Grpe', '"Grpe"'],
      ['tools: mcp__wiki__*', '"mcp__wiki__*"'],
      ['disallowedTools: Wirte', '"Wirte"'],
      ['disallowedTools: Read(.env)', 'the whole tool is withheld'],
    ],
    ([line, says]) => ({
      files: { ...DOCS, ...agent(line) },
      ...warns('unresolved_reference', says),
      at: 'agent.md:2',
    }),
  ),
  'a name in the configuration that matches nothing': {
    files: config('[agent]', 'tools = ["Read", "mcp__wiki__*"]'),
    ...warns('unresolved_reference', '"mcp__wiki__*"'),
  },
  'a limit that Dotdeck cannot enforce': {
    files: agent('hooks: { PreToolUse: [] }'),
    ...warns('unknown_field', 'cannot enforce'),
  },
  'an exception to a denial': {
    files: agent('permission: { bash: { "git *": deny, "git status": allow } }'),
    ...warns('conflicting_fields', 'stays denied'),
  },
  "OpenCode's switch": { files: agent('disable: true'), status: 'disabled' },
  'the limits of both files hold': {
    files: agent('disallowedTools: Write', { disallowedTools: ['Bash'], readonly: true }),
    fields: { tools: null, disallowedTools: ['Write', 'Bash'], readOnly: true },
  },
  ...each(
    'a limit that cannot be understood fails closed',
    ['readonly: mostly', 'permissionMode: plann', 'disallowedTools: Bash(rm *, Write', 'permission: { bash: never }'],
    (line) => ({ files: agent(line), ...invalid('invalid_value') }),
  ),
  "a server's list that cannot be understood fails closed": {
    files: {
      [`${LOCAL}/mcp.json`]: { json: { mcpServers: { docs: { command: 'x', excludeTools: { drop: true } } } } },
    },
    ...invalid('invalid_value'),
  },
});
