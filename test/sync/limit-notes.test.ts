import { expect, test } from 'vitest';
import { scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';
import { servers, syncIn } from './support.ts';

const OWN = 'ws/.agents/agents/a/agent.md';
const agent = (lines = '') => markdown(`description: Looks.\n${lines}`.trim(), 'Look.');

test('a read-only mode that still runs commands and servers is not said to lack them', async () => {
  const files = {
    [OWN]: agent('disallowedTools: Write, Edit'),
    'ws/.agents/mcp.json': servers({ s: { command: 'x' } }),
  };
  expect((await syncIn(scratchWorld(files)).export(['codex', 'cursor'])).notes).toEqual([
    expect.stringContaining('not loaded yet'),
  ]);
});

test('an import says when a denial of some paths takes the whole tool', async () => {
  const world = scratchWorld({ 'ws/.opencode/agents/a.md': agent('permission: { edit: { "**/*.env": deny } }') });
  expect((await syncIn(world).import('opencode')).notes).toEqual([
    'The agent "a" may do less here. Only the shell can be narrowed, so it lacks write_file, edit_file altogether.',
  ]);
});

test('a copy without the limit, which Dotdeck did not write, is pointed out', async () => {
  const world = scratchWorld({ [OWN]: agent('tools: Read'), 'ws/.cursor/agents/a.md': agent() });
  expect(await syncIn(world).export(['cursor'])).toMatchObject({
    files: [],
    notes: [expect.stringContaining('Cursor has one by this name, which stays.')],
  });
});
