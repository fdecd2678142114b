// Only PowerShell tells when a process started on Windows, and it takes most of a second. So an identity holds a time
// at which its process was seen running: whatever gets the same id afterwards was created later than that.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Liveness, ProcessIdentity } from './liveness.ts';
import { systemProgram } from './windows-programs.ts';

/** A FILETIME counts from 1601, which is this long before 1970. */
const EPOCH_MS = 11_644_473_600_000;
const TICKS_PER_MS = 10_000n;
/** The system's clock and Node's differ by a few ticks of the timer. */
const CLOCK_SLACK_MS = 100;
/** A process is seen at once. The limit keeps an older one from passing for it after the clock was set back. */
const SEEN_WITHIN_MS = 300_000;
const ANSWER_HOLDS_MS = 60_000;

const toFileTime = (time: number) => String(BigInt(Math.ceil(time) + EPOCH_MS) * TICKS_PER_MS);

function couldBe(created: string, { started }: ProcessIdentity): boolean {
  const seenAfterMs = (Number(started) - Number(created)) / Number(TICKS_PER_MS);
  return seenAfterMs >= -CLOCK_SLACK_MS && seenAfterMs <= SEEN_WITHIN_MS;
}

/** Signal 0 only looks. Another user's process refuses it, and is there all the same. */
function isTaken(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}

/**
 * The result is the FILETIME of the process's creation, or empty if it has gone. The promise rejects if PowerShell
 * cannot say.
 */
async function askPowerShell(pid: number): Promise<string> {
  const query = `Get-CimInstance Win32_Process -Filter 'ProcessId=${Number(pid)}' -ErrorAction Stop`;
  const args = ['-NoProfile', '-NonInteractive', '-Command', `${query} | % { $_.CreationDate.ToFileTimeUtc() }`];
  const asking = promisify(execFile)(systemProgram('powershell.exe'), args, { windowsHide: true, timeout: 30_000 });
  asking.child.stdin?.end();
  return (await asking).stdout.trim();
}

export function windowsLiveness(readCreation = askPowerShell, now = Date.now): Liveness {
  const answers = new Map<string, { askedAt: number; answer: Promise<boolean>; isDead: boolean }>();

  function ask(identity: ProcessIdentity) {
    const key = `${identity.pid}/${identity.started}`;
    const last = answers.get(key);
    if (last && (last.isDead || Math.abs(now() - last.askedAt) < ANSWER_HOLDS_MS)) return last;
    const answer = readCreation(identity.pid).then((created) => created !== '' && couldBe(created, identity));
    const asked = { askedAt: now(), answer, isDead: false };
    answers.set(key, asked);
    // With no answer the process still counts as alive, so that nothing of its own is taken from it.
    answer.then((isAlive) => Object.assign(asked, { isDead: !isAlive })).catch(() => {});
    return asked;
  }

  return {
    identityOf: (pid) => ({ pid, started: toFileTime(pid === process.pid ? performance.timeOrigin : now()) }),
    isAlive: (identity) => isTaken(identity.pid) && !ask(identity).isDead,
    confirmAlive: async (identity) => isTaken(identity.pid) && ask(identity).answer,
  };
}
