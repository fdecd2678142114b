import fs from 'node:fs';
import { auditHandlers } from '../../electron/desktop/handlers/audit.ts';
import { editHandlers } from '../../electron/desktop/handlers/edit.ts';
import { createEditingService } from '../../electron/desktop/handlers/edit-context.ts';
import { settingsHandlers } from '../../electron/desktop/handlers/settings.ts';
import { sourceHandlers } from '../../electron/desktop/handlers/source.ts';
import { toolHandlers } from '../../electron/desktop/handlers/tools.ts';
import { scratchHost, scratchWorld } from '../support/scratch.ts';

/** A snapshot holds every name under a folder with its bytes and mode, or its link's target. */
export function snapshotOf(folder) {
  return Object.fromEntries(
    fs.readdirSync(folder).map((name) => {
      const file = `${folder}/${name}`;
      const stats = fs.lstatSync(file);
      if (stats.isSymbolicLink()) return [name, fs.readlinkSync(file)];
      return [name, [stats.mode, stats.isDirectory() ? snapshotOf(file) : fs.readFileSync(file, 'latin1')]];
    }),
  );
}

/** The editor makes the window's editing requests on a scratch world. */
export function editorOn(files = {}) {
  const world = scratchWorld(files);
  const host = scratchHost(world, { servesManyWorkspaces: true });
  host.workspaces.open(world.ws);
  const revealed = [];
  const shell = { reveal: (file) => revealed.push(file) };
  const context = { host, workspaces: host.workspaces, userHome: world.home, shell };
  const editing = createEditingService(context);
  const handlers = {
    ...editHandlers(context, editing),
    ...settingsHandlers(context, editing),
    ...sourceHandlers(context),
    ...toolHandlers(context),
    ...auditHandlers(context),
  };
  const workspace = host.workspaces.get(world.ws);

  const ask = async (name, input = {}) => handlers[name]({ workspaceId: world.ws, ...input });
  const plan = (edit) => ask('edit.plan', { edit });
  const apply = ({ id }, create = false) => ask('plan.apply', { planId: id, create });
  const resolution = async () => (await workspace.refresh()).resolution;
  return {
    world,
    host,
    workspace,
    ask,
    revealed,
    plan,
    apply,
    resolution,
    /** The edit is planned and then applied. */
    async make(edit, create = false) {
      const view = await plan(edit);
      return { ...view, journalId: await apply(view, create) };
    },
    undo: async (journalId) => apply(await plan({ type: 'undo', journalId }), true),
    /** An entry is named as `layer kind id`. */
    keyOf: async (name) =>
      (await resolution()).entries.find(({ source, kind, id }) => `${source.layer} ${kind} ${id}` === name)?.key,
    entries: async () =>
      (await resolution()).entries.map(({ status, source, kind, id }) => `${status} ${source.layer} ${kind} ${id}`),
    snapshot: () => [world.home, world.ws].map(snapshotOf),
  };
}
