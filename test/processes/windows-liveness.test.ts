import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { confirmOwners } from '../../electron/processes/orphans.ts';
import { windowsLiveness } from '../../electron/processes/windows-liveness.ts';
import { Store } from '../../electron/store/store.ts';
import { scratchWorld } from '../support/scratch.ts';

/** 1 January 2026, as JavaScript and as a FILETIME count it. */
const [NOW, FILETIME] = [1_767_225_600_000, 134_116_992_000_000_000n];
const createdAt = (ms) => String(FILETIME + BigInt(ms) * 10_000n);
const OTHER = process.ppid;

function onWindows(answer) {
  const [asked, clock] = [[], { now: NOW }];
  const ask = async (pid) => {
    asked.push(pid);
    return answer();
  };
  return { asked, clock, ...windowsLiveness(ask, () => clock.now) };
}

test('naming a process, or checking one that has gone, starts no PowerShell', async () => {
  const { asked, clock, identityOf, isAlive, confirmAlive } = onWindows(() => '');
  const child = spawn(process.execPath, ['--version']);
  const [gone, own] = [identityOf(child.pid), identityOf(process.pid)];
  await once(child, 'exit');
  clock.now += 1000;
  expect([gone.started, identityOf(process.pid)]).toEqual([createdAt(0), own]);
  expect([isAlive(gone), await confirmAlive(gone), asked]).toEqual([false, false, []]);
});

test.each([
  ['was created just before it was seen', createdAt(-40), true],
  ['has the exact time that 0.1.0 stored', createdAt(0), true],
  ['took its id later', createdAt(2000), false],
  ['seems far older, after the clock was set back', createdAt(-3_600_000), false],
  ['ended while PowerShell started', '', false],
])('a process that %s counts as alive until one question settles it', async (_title, created, isSame) => {
  const { asked, identityOf, isAlive, confirmAlive } = onWindows(() => created);
  const identity = identityOf(OTHER);
  expect([isAlive(identity), isAlive(identity)]).toEqual([true, true]);
  expect([await confirmAlive(identity), isAlive(identity), asked]).toEqual([isSame, isSame, [OTHER]]);
});

test('with no answer a process is neither taken for dead nor confirmed, and is asked about later', async () => {
  const answers = [() => Promise.reject(new Error('blocked')), () => createdAt(5000)];
  const { clock, identityOf, isAlive, confirmAlive } = onWindows(() => answers.shift()());
  const identity = identityOf(OTHER);
  await expect(confirmAlive(identity)).rejects.toThrow('blocked');
  expect(isAlive(identity)).toBe(true);
  clock.now += 60_000;
  expect(await confirmAlive(identity)).toBe(false);
});

test.each([
  ['win32', false],
  ['linux', true],
])("on %s, a command knows at its start whether a chat's owner is a stranger", async (platform, seemsAlive) => {
  const store = new Store(scratchWorld().app);
  onTestFinished(() => store.close());
  const { identityOf, isAlive, confirmAlive } = onWindows(() => createdAt(5000));
  const owner = identityOf(OTHER);
  const sql =
    "INSERT INTO sessions (id, workspace, kind, title, prompt, owner, created_at, updated_at) VALUES ('a', '', 'chat', '', '', ?, 0, 0)";
  store.run(sql, JSON.stringify(owner));
  await confirmOwners(store, platform, confirmAlive);
  expect(isAlive(owner)).toBe(seemsAlive);
});
