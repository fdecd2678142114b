// The rig has real schedulers, approvals and SQLite connections, on a clock and a process table that the test controls.
import fs from 'node:fs';
import { loadConfig } from '../../../electron/config/load.ts';
import { resolve } from '../../../electron/protocol/resolve.ts';
import { NO_OUTCOME } from '../../../electron/scheduler/runs.ts';
import { Scheduler } from '../../../electron/scheduler/scheduler.ts';
import { Workspace } from '../../../electron/workspaces/workspace.ts';
import { WorkspaceList } from '../../../electron/workspaces/workspace-list.ts';
import { scratchHost, scratchWorld } from '../../support/scratch.ts';
import { markdown } from '../../support/world.ts';
import { idIn, OPEN, type Oracle, VERSIONS } from './oracle.ts';

const TABLES = ['runs', 'schedules', 'sessions', 'scheduler_facts', 'approvals', 'audit'];

export function createRig() {
  const world = scratchWorld({ a: { folder: true }, b: { folder: true }, c: { folder: true } });
  const [user, ...slots] = [0, 1, 2].map(() => scratchHost(world).services);
  const folderOf = (path) => (path === null ? 'home' : path.slice(world.root.length + 1));
  const resolutions = new Map();

  /** Each state of the files is written and read once, which is what makes hundreds of sequences quick. */
  function read({ files, policy }: Oracle, folder) {
    const state = [folder, policy, files.home, files[folder]].join();
    if (resolutions.has(state)) return resolutions.get(state);
    for (const each of new Set(['home', folder])) {
      const [version, root] = [files[each], `${each}/.agents`];
      fs.rmSync(world.path(root), { recursive: true, force: true });
      if (version !== 'unreachable') world.write({ [root]: { folder: true } });
      if (VERSIONS[version])
        world.write({ [`${root}/tasks/${idIn(each)}/task.md`]: markdown(VERSIONS[version], version) });
    }
    const settings = `[dotagents]\nenabled = true\nworkspace_task_trust = "${policy}"\n[agent]\nprovider = "ollama"\nmodel = "m"`;
    world.write({ 'app/config.toml': settings });
    const workspace = folder === 'home' ? null : world.path(folder);
    return loadConfig({ env: world.env, cwd: world.root, workspace }).then((config) => {
      resolutions.set(state, resolve(config));
      return resolutions.get(state);
    });
  }

  let reading = Promise.resolve();
  const sourceOf = (oracle, folder) => (onChange) => {
    const refresh = () => {
      reading = reading.then(async () => onChange({ resolution: { ...(await read(oracle, folder)) } }));
      return reading;
    };
    void refresh();
    return { refresh, close: async () => {} };
  };

  return {
    folderOf,
    forget: () => user.store.write(() => TABLES.map((table) => user.store.run(`DELETE FROM ${table}`))),
    openAsUser: (oracle, folder) => new Workspace(user, sourceOf(oracle, folder)),
    /** `onRun` gets the folder, the prompt, the run and a function that ends it. */
    scheduler: (slot, oracle, system, onRun) =>
      new Scheduler({
        ...{ services: slots[slot], configuration: 'model', system, servesKnownWorkspaces: true },
        workspaces: new WorkspaceList(slots[slot], ({ workspace }) => sourceOf(oracle, folderOf(workspace))),
        paths: OPEN.map((folder) => world.path(folder)),
        optionsOf: (workspace) => ({ workspace }),
        execute: ({ definition, activation }, run, _scheduleStore, signal) =>
          new Promise((settle) => {
            const end = (status = 'succeeded') => settle({ ...NO_OUTCOME, status });
            signal.addEventListener('abort', () => end('stopped'));
            onRun(folderOf(activation.resolution.config.workspace), definition.prompt, run, end);
          }),
      }),
  };
}
