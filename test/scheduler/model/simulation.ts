import assert from 'node:assert/strict';
import { FOLDERS, idIn, MINUTE, Oracle } from './oracle.ts';

/** One sequence of events is played on two schedulers and on the oracle. The result is the number of runs. */
export async function simulate(rig, { start, files, approved, steps }) {
  const oracle = Object.assign(new Oracle(), { files: { ...files } });
  const processes = [];
  const [faults, ran] = [[], []];
  let [now, pids] = [start, 0];
  const live = () => processes.filter(Boolean);
  const everywhere = (work) => Promise.all(live().map(({ scheduler }) => work(scheduler)));
  const tick = () => everywhere((scheduler) => scheduler.tick());
  const notice = () => everywhere((scheduler) => scheduler.workspaces.refreshServed());

  async function launch(slot) {
    const own = { self: { pid: ++pids, started: '' }, runs: new Map() };
    const isAlive = ({ pid }) => live().some(({ self }) => self.pid === pid);
    own.scheduler = rig.scheduler(
      slot,
      oracle,
      { now: () => now, self: own.self, isAlive },
      (folder, prompt, run, end) => {
        try {
          oracle.witness(folder, prompt, run, now);
          assert(!live().some(({ runs }) => runs.has(run.taskKey)), `A task overlaps itself in ${folder}`);
        } catch (error) {
          faults.push(error);
        }
        own.runs.set(run.taskKey, end);
        if (run.trigger === 'schedule') ran.push(folder);
      },
    );
    own.scheduler.on('ended', ({ taskKey }) => own.runs.delete(taskKey));
    own.scheduler.on('problem', (message) => faults.push(new Error(message)));
    processes[slot] = own;
    await own.scheduler.start(false);
  }

  async function finish() {
    for (const { runs } of live()) for (const end of runs.values()) end();
    await everywhere((scheduler) => scheduler.activeRuns.idle());
  }

  async function decide(decision, { folder, isNoticed }) {
    if (folder === 'home' || (decision !== 'revoke' && !oracle.isDecidable(folder))) return;
    await rig.openAsUser(oracle, folder).approvals[decision]({ kind: 'task', id: idIn(folder) });
    oracle[decision](folder);
    if (isNoticed)
      await everywhere(({ workspaces }) =>
        Promise.all(workspaces.served().map(({ workspace }) => workspace.reactivate())),
      );
  }

  const events = {
    edit({ folder, version, isNoticed }) {
      oracle.files[folder] = version;
      return isNoticed && notice();
    },
    policy({ policy, isNoticed }) {
      oracle.policy = policy;
      return isNoticed && notice();
    },
    approve: (step) => decide('approve', step),
    deny: (step) => decide('deny', step),
    revoke: (step) => decide('revoke', step),
    sleep({ minutes }) {
      now += minutes * MINUTE;
    },
    clockBack({ minutes }) {
      now -= minutes * MINUTE;
      oracle.clockWentBack(minutes);
    },
    /**
     * The clock stops a second short of the next run, so that what follows lands just before it and no wake rereads the
     * files.
     */
    async approach() {
      const times = live().flatMap(({ scheduler }) => scheduler.list().flatMap(({ nextRunAt }) => nextRunAt ?? []));
      if (times.length === 0) return;
      now = Math.max(now, Math.min(...times) - 1000);
      await tick();
      now += 1000;
    },
    finish,
    crash({ slot }) {
      processes[slot] = undefined;
    },
    async restart({ slot }) {
      await processes[slot]?.scheduler.close();
      await launch(slot);
    },
  };

  /** With no restart and no help from the user, each task either runs in time or says why not. */
  async function assertNothingStuck() {
    if (live().length === 0) await launch(0);
    await notice();
    await finish();
    await tick();
    await finish();
    await tick();
    await finish();
    const listed = live()[0].scheduler.list();
    for (const { workspace, state, reason } of listed) {
      const folder = rig.folderOf(workspace);
      assert(
        oracle.mustRun(folder) ? state === 'scheduled' : state !== 'scheduled' && reason,
        `Stuck or unexplained: ${folder} is ${state}`,
      );
    }
    const expected = FOLDERS.filter(oracle.mustRun);
    for (const minutes of new Set(expected.map(oracle.longestWait).sort((a, b) => a - b))) {
      const before = ran.length;
      now += minutes * MINUTE;
      // Four tasks need two rounds of three slots.
      for (let round = 0; round < 2; round++) await tick().then(finish);
      for (const folder of expected.filter((each) => oracle.longestWait(each) === minutes))
        assert(ran.slice(before).includes(folder), `Stuck: ${folder} did not run`);
    }
  }

  rig.forget();
  for (const folder of approved) await decide('approve', { folder, isNoticed: false });
  await launch(0);
  for (const step of steps) {
    await events[step.event](step);
    if (step.ticks && step.event !== 'approach') await tick();
    if (faults.length > 0) throw faults[0];
  }
  await assertNothingStuck();
  if (faults.length > 0) throw faults[0];
  return ran.length;
}
