import { expect, test } from 'vitest';
import { scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';
import { mayUse, syncIn } from './support.ts';

const AGENT = markdown('description: Looks.', 'Look.');
const NO_EDITS = { json: { agent: { a: { permission: { edit: 'deny' } } } } };

test.each(['ws/opencode.json', 'ws/.opencode/opencode.json', 'home/.config/opencode/opencode.json'])(
  'a limit in %s comes with the agent',
  async (file) => {
    const tools = syncIn(scratchWorld({ 'ws/.opencode/agents/a.md': AGENT, [file]: NO_EDITS }));
    await tools.import('opencode');
    const entry = (await tools.entries()).find((each) => each.kind === 'agent');
    expect(['read_file', 'edit_file'].filter((call) => entry && mayUse(entry.fields, call))).toEqual(['read_file']);
    // The user's own file limits nobody else's OpenCode.
    expect((await tools.cell('a', 'opencode'))?.state).toBe(file.startsWith('ws') ? 'in-sync' : 'drifted');
  },
);

test.each([
  ['opencode', '.opencode', 'home/.config/opencode/opencode.json', { agent: { a: { disable: true } } }],
  ['claude-code', '.claude', 'ws/.claude/settings.json', { permissions: { deny: ['Agent(a)'] } }],
  ['claude-code', '.claude', 'home/.claude/settings.json', { permissions: { deny: ['Task(a)'] } }],
  ['gemini', '.gemini', 'ws/.gemini/settings.json', { agents: { overrides: { a: { enabled: false } } } }],
] as const)('%s: an agent in %s that %s switches off stays off', async (tool, folder, file, json) => {
  const tools = syncIn(
    scratchWorld({ [`ws/${folder}/agents/a.md`]: AGENT, [`ws/${folder}/agents/b.md`]: AGENT, [file]: { json } }),
  );
  await tools.import(tool);
  expect((await tools.entries()).map(({ status }) => status)).toEqual(['disabled', 'effective']);
});

test('servers and agents in .opencode/opencode.json are imported, and are then in sync', async () => {
  const json = { mcp: { s: { type: 'local', command: ['x'] } }, agent: { a: { description: 'D.', prompt: 'P.' } } };
  const tools = syncIn(scratchWorld({ 'ws/.opencode/opencode.json': { json } }));
  await tools.import('opencode');
  expect((await tools.entries()).map(({ id }) => id).sort()).toEqual(['a', 's']);
  expect((await tools.export(['opencode'])).files).toEqual([]);
});
