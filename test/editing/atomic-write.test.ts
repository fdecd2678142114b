import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { readState } from '../../electron/editing/plan/file-state.ts';
import { writeAtomically } from '../../electron/fs/atomic-write.ts';
import { reserveDatabase } from '../../electron/fs/database-files.ts';
import { errorWithCode } from '../support/errors.ts';
import { scratchWorld } from '../support/scratch.ts';
import { skill } from '../support/world.ts';
import { syncIn } from '../sync/support.ts';

const isRoot = process.geteuid?.() === 0;
const MODULE = new URL('../../electron/fs/atomic-write.ts', import.meta.url).href;
const ownerOf = (file) => [fs.lstatSync(file).uid, fs.lstatSync(file).gid];

/** Runs a script that has `writeAtomically` and `file`. */
function runWith(file, script) {
  const code = `import { writeAtomically } from '${MODULE}'; const file = ${JSON.stringify(file)}; ${script}`;
  execFileSync(process.execPath, ['--input-type=module', '-e', code], { stdio: 'pipe' });
}

test.each(['', 'Short.', 'Much longer than before.'])('both names of a hard link get %j', (text) => {
  const world = scratchWorld({ 'ws/AGENTS.md': 'The old text.' });
  fs.linkSync(world.path('ws/AGENTS.md'), world.path('ws/CLAUDE.md'));
  writeAtomically(world.path('ws/AGENTS.md'), text);
  expect([world.read('ws/CLAUDE.md'), fs.readdirSync(world.ws)]).toEqual([text, ['AGENTS.md', 'CLAUDE.md']]);
});

test('an export to two tools whose files are one writes it once, and its undo keeps the link', async () => {
  const world = scratchWorld({ 'ws/AGENTS.md': 'Ours.\n', 'ws/.agents/agents.md': 'Be brief.\n' });
  fs.linkSync(world.path('ws/AGENTS.md'), world.path('ws/CLAUDE.md'));
  await syncIn(world).export(['claude-code', 'codex']);
  expect(world.read('ws/AGENTS.md').match(/Be brief/g)).toHaveLength(1);
  await world.run(['undo']);
  expect([world.read('ws/CLAUDE.md'), fs.statSync(world.path('ws/CLAUDE.md')).nlink]).toEqual(['Ours.\n', 2]);
});

test("a tool's file that is a hard link to agents.md is not exported to", async () => {
  const world = scratchWorld({ 'ws/.agents/agents.md': 'Be brief.\n' });
  fs.linkSync(world.path('ws/.agents/agents.md'), world.path('ws/CLAUDE.md'));
  expect((await syncIn(world).cell('instructions', 'claude-code'))?.state).toBe('native');
});

test.runIf(isRoot)("as root, a user's file stays theirs, and what is new in their folder becomes theirs", async () => {
  const world = scratchWorld({
    'ws/CLAUDE.md': 'Ours.\n',
    'ws/.agents/agents.md': 'Be brief.\n',
    'ws/.agents/skills/a/SKILL.md': skill('Does it.'),
    'ws/.agents/agents/b/agent.md': skill('Does it.'),
  });
  fs.chownSync(world.ws, 4001, 4002);
  fs.chownSync(world.path('ws/CLAUDE.md'), 4003, 4004);
  await syncIn(world).export(['claude-code']);
  expect([world.read('ws/CLAUDE.md'), ownerOf(world.path('ws/CLAUDE.md'))]).toEqual([
    expect.stringContaining('brief'),
    [4003, 4004],
  ]);
  for (const name of ['.claude', '.claude/skills/a', '.claude/agents/b.md'])
    expect(ownerOf(world.path('ws', name))).toEqual([4001, 4002]);
});

test.runIf(isRoot)("a write to a group member's file leaves it theirs", () => {
  const world = scratchWorld({ 'ws/notes': 'Old.' });
  const file = world.path('ws/notes');
  for (const folder of [world.root, world.ws]) fs.chmodSync(folder, 0o777);
  fs.chownSync(file, 4001, 4010);
  fs.chmodSync(file, 0o660);
  runWith(
    file,
    'process.setgroups([4010]); process.setgid(4002); process.setuid(4002); writeAtomically(file, "New text.");',
  );
  expect([world.read('ws/notes'), ownerOf(file), fs.statSync(file).mode & 0o777]).toEqual([
    'New text.',
    [4001, 4010],
    0o660,
  ]);
});

test.runIf(process.platform === 'linux')('a write in place that runs out of room leaves the old text', () => {
  const world = scratchWorld({ 'ws/a': 'Old.' });
  fs.linkSync(world.path('ws/a'), world.path('ws/b'));
  const script = `const { execFileSync } = await import('node:child_process');
    writeAtomically(file, 'New.'.repeat(5000), () => execFileSync('prlimit', ['--pid=' + process.pid, '--fsize=8192']));`;
  expect(() => runWith(world.path('ws/a'), script)).toThrow(/EFBIG\), and is unchanged/);
  expect(world.read('ws/b')).toBe('Old.');
});

test('the database is neither read nor written, under any name', () => {
  const world = scratchWorld({ 'app/dotdeck.db': 'Pages.' });
  onTestFinished(reserveDatabase({ file: world.path('app/dotdeck.db') }));
  fs.linkSync(world.path('app/dotdeck.db'), world.path('ws/notes.md'));
  expect(() => readState(world.path('ws/notes.md'))).toThrow(errorWithCode('database_file'));
  expect(() => writeAtomically(world.path('ws/notes.md'), '')).toThrow(errorWithCode('database_file'));
});
