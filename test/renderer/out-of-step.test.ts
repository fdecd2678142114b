import { expect, test } from 'vitest';
import { outOfStep } from '../../renderer/sync/out-of-step.ts';
import { pairLines } from '../../renderer/text/diff-lines.ts';
import { scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';
import { syncIn } from '../sync/support.ts';

test('what Sync promises to fix is gone after one adopt, and the rest is sorted by what it needs', async () => {
  const world = scratchWorld({
    'ws/.agents/agents.md': 'Be brief.',
    ...Object.fromEntries(['gone', 'edited', 'both'].map((id) => [`ws/.agents/commands/${id}.md`, 'Do it.'])),
  });
  const sync = syncIn(world);
  await sync.export(['claude-code', 'codex']);
  world.remove('ws/.agents/commands/gone.md');
  world.write({
    'ws/.agents/commands/both.md': 'Mine.',
    'ws/.claude/commands/both.md': 'Theirs.',
    'ws/.claude/commands/edited.md': 'Do it now.',
    'ws/.claude/commands/new.md': 'Start.',
    'ws/.claude/commands/private.md': 'Mine alone.',
    'ws/.claude/agents/bare.md': markdown('name: bare'),
    'ws/.gitignore': 'private.md\n',
  });
  const before = outOfStep(await sync.matrix());
  expect(Object.fromEntries(before.fixable.map(({ id, text }) => [id, text]))).toEqual({
    both: 'Out of date in Codex.',
    edited: 'Edited in Claude Code.',
    gone: 'Left over in Claude Code and Codex.',
    new: 'Only in Claude Code.',
  });
  await sync.adopt();
  expect(outOfStep(await sync.matrix())).toMatchObject({
    fixable: [],
    conflicts: [{ id: 'both', tool: 'claude-code', canImport: true }],
    leftBehind: [{ id: 'private' }, { id: 'bare' }],
  });
});

test('a changed line stands beside the one that it replaces', () => {
  const lines = [' same', '-old', '+new', '+more', ' end', '-gone'];
  const rows = pairLines([{ oldStart: 1, oldLines: 4, newStart: 1, newLines: 4, lines }]);
  expect(rows.map((row) => row.map((line) => line?.text ?? '').join('|'))).toEqual([
    'same|same',
    'old|new',
    '|more',
    'end|end',
    'gone|',
  ]);
});
