import { restrictionsOf } from '../../electron/agent/allow-list.ts';
import { loadConfig } from '../../electron/config/load.ts';
import { applyPlan } from '../../electron/editing/plan/apply.ts';
import { Journal } from '../../electron/editing/plan/journal.ts';
import type { Plan } from '../../electron/editing/plan/plan.ts';
import { viewOf } from '../../electron/editing/plan/view.ts';
import { resolve } from '../../electron/protocol/resolve.ts';
import { checkExport, matrixOf, planTransfer } from '../../electron/sync/index.ts';
import type { WritableLayer } from '../../shared/editing.ts';
import type { FieldsOf } from '../../shared/manifest.ts';
import type { OtherToolId } from '../../shared/other-tools.ts';
import type { ConflictChoice, Transfer } from '../../shared/sync.ts';
import type { World } from '../support/world.ts';

export const EXPORTABLE = ['claude-code', 'codex', 'cursor', 'gemini', 'vscode', 'opencode'] as const;

export const servers = (mcpServers: object) => ({ json: { mcpServers } });

/**
 * The result is true if Dotdeck lets an agent with these fields make a call, which is a built-in's name, `server.tool`
 * or `$ command`.
 */
export function mayUse(fields: FieldsOf<'agent'>, call: string): boolean {
  const use = call.startsWith('$ ')
    ? { tool: 'shell', command: call.slice(2) }
    : { tool: call, server: call.includes('.') ? call.split('.')[0] : undefined };
  return restrictionsOf(fields).every((each) => each.offers(use) && each.allows(use));
}

/** Most tests are about the tools' files, so `syncIn` leaves these out of a plan's list. */
export const isTeamFile = (file: string) => /(?:dotdeck\.(?:toml|lock)|\.gitattributes)$/.test(file);

/** A second person has a workspace, a home and a Dotdeck home of their own in the same world. */
export function personIn(world: World, name: string): World {
  const [ws, home, app] = ['ws', 'home', 'app'].map((folder) => world.path(`${name}-${folder}`));
  world.write({ [`${name}-home`]: { folder: true } });
  const env = { ...world.env, HOME: home, USERPROFILE: home, DOTDECK_HOME: app };
  const run: World['run'] = (args, options) =>
    world.run(args, { cwd: `${name}-ws`, ...options, env: { ...env, ...options?.env } });
  return { ...world, ws, home, app, env, run };
}

/** The result imports and exports in one scope of a world, with no server waiting for approval. */
export function syncIn(world: World, scope: WritableLayer = 'workspace', env: Record<string, string> = {}) {
  const input = async () => {
    const resolution = resolve(await loadConfig({ env: world.env, cwd: world.ws }));
    return { resolution, approvals: [], env, lookUp: (name: string) => env[name] };
  };
  const apply = (plan: Plan) => {
    const journalId = applyPlan(plan, new Journal(world.app), { create: true });
    const view = viewOf(plan, { masksSecrets: true });
    return { ...view, files: view.files.filter(({ path }) => !isTeamFile(path)), journalId };
  };
  const previewExport = async (tools: readonly OtherToolId[] | null = null, overwrite = false) =>
    planTransfer(await input(), { type: 'export', scope, tools: tools && [...tools], items: null, overwrite });
  const matrix = async () => matrixOf(await input(), scope);
  const entries = async () => (await input()).resolution.entries;
  return {
    apply,
    previewExport,
    matrix,
    entries,
    export: async (tools: readonly OtherToolId[] | null = null, overwrite = false) =>
      apply(await previewExport(tools, overwrite)),
    import: async (tool: OtherToolId, items: Extract<Transfer, { type: 'import' }>['items'] = null) =>
      apply(await planTransfer(await input(), { type: 'import', scope, tool, items })),
    adopt: async (onConflict?: ConflictChoice) =>
      apply(await planTransfer(await input(), { type: 'adopt', scope, onConflict })),
    check: async () => checkExport(await input(), { scope, tools: null, items: null }),
    cell: async (id: string, tool: OtherToolId) => (await matrix()).rows.find((row) => row.id === id)?.cells[tool],
  };
}
