import fs from 'node:fs';
import path from 'node:path';
import type { WritableLayer } from '../../shared/editing.ts';
import { DotdeckError } from '../../shared/errors.ts';
import { OTHER_TOOL_IDS, OTHER_TOOL_NAMES, type OtherToolId } from '../../shared/other-tools.ts';
import type { Config } from '../config/config.ts';
import type { Plan } from '../editing/plan/plan.ts';
import { PlanBuilder } from '../editing/plan/plan-builder.ts';
import { scopeOf } from '../editing/plan/scope.ts';
import { type LookUp, SecretReferences, variablesInUse } from '../editing/secret-references.ts';
import type { Variables } from '../fs/paths.ts';
import type { ResolvedEntry } from '../protocol/entry.ts';
import { rank } from '../protocol/precedence.ts';
import type { Resolution } from '../protocol/resolve.ts';
import type { EntryApproval } from '../trust/activation.ts';
import type { Adapter, Places } from './adapter.ts';
import { entriesToExport } from './dotagents.ts';
import { ExportRecords } from './export-records.ts';
import { ADAPTERS } from './tools/index.ts';

export const SHARED_KINDS = ['instructions', 'skill', 'mcp-server', 'agent'] as const;
export type SharedKind = (typeof SHARED_KINDS)[number];
export type SyncedEntry<K extends SharedKind = SharedKind> = Extract<ResolvedEntry, { kind: K }>;

export interface Situation {
  resolution: Resolution;
  approvals: readonly EntryApproval[];
  /** The variables that a tool would be started with, some of which move its folder. */
  lookUp: LookUp;
  /** What a `${NAME}` would stand for, where that is more than `lookUp` knows. */
  lookUpReference?: LookUp;
}

export interface CodingTool extends Adapter {
  name: string;
  places: Places;
}

/** One scope, with all that a comparison or a plan in it works on. */
export interface SyncContext extends Situation {
  scope: WritableLayer;
  /** The workspace, or the user's home. */
  base: string;
  /** The scope's `.agents` folder, which need not exist. */
  folder: string;
  /** What this layer would put in effect by itself, and what it has disabled or broken. */
  entries: SyncedEntry[];
  tools: Record<OtherToolId, CodingTool>;
  draft: PlanBuilder;
  ledger: ExportRecords;
  /** For the servers that an import brings in. */
  secrets: SecretReferences;
  /** Edits that wait until the plan ends, so that a file is parsed once for all of them. */
  pending: Map<string, () => void>;
}

/** Each names a file or a folder that is one tool's own. */
const TOOL_VARIABLES = ['CLAUDE_CONFIG_DIR', 'CODEX_HOME', 'GEMINI_CLI_HOME', 'OPENCODE_CONFIG', 'OPENCODE_CONFIG_DIR'];
const FOLDER_VARIABLES = [...TOOL_VARIABLES, 'XDG_CONFIG_HOME', 'APPDATA', 'LOCALAPPDATA'];

const isShared = <E extends { kind: string }>(entry: E): entry is Extract<E, { kind: SharedKind }> =>
  SHARED_KINDS.some((kind) => kind === entry.kind);

/** None for the example, which has a home of its own and must not reach the user's real folders. */
const folderVariablesOf = ({ protocol, userHome }: Config, lookUp: LookUp): Variables =>
  Object.fromEntries(protocol.globalHome === userHome ? FOLDER_VARIABLES.map((name) => [name, lookUp(name)]) : []);

/** Where each tool keeps its files in one scope. */
export function placesOf(config: Config, scope: WritableLayer, lookUp: LookUp): Record<OtherToolId, Places> {
  const { globalHome } = config.protocol;
  const env = { ...folderVariablesOf(config, lookUp), HOME: globalHome, USERPROFILE: globalHome };
  const home = (...names: string[]) => path.join(globalHome, ...names);
  const inWorkspace = (...names: string[]) => path.join(config.workspace ?? '', ...names);
  const placesFor = (adapter: Adapter) =>
    scope === 'global' ? adapter.global(home, env) : adapter.workspace(inWorkspace, { home, env });
  return Object.fromEntries(OTHER_TOOL_IDS.map((id) => [id, placesFor(ADAPTERS[id])])) as Record<OtherToolId, Places>;
}

export function openSite(situation: Situation, scope: WritableLayer): SyncContext {
  const { resolution, lookUp } = situation;
  const { config, scan } = resolution;
  const userHome = config.protocol.globalHome;
  const root = scan.roots.find(({ layer }) => layer === scope);
  const base = scope === 'global' ? userHome : config.workspace;
  if (!root || !base) throw new DotdeckError('refused', 'No workspace is open.');
  if (scope === 'workspace' && base === PlanBuilder.targetOf(userHome))
    throw new DotdeckError(
      'refused',
      "This workspace is your home folder, so its files are the user's. Use the global scope.",
    );

  const places = placesOf(config, scope, lookUp);
  const tools = OTHER_TOOL_IDS.map(
    (id): CodingTool => ({ ...ADAPTERS[id], name: OTHER_TOOL_NAMES[id], places: places[id] }),
  );
  const ownFolders = tools.flatMap(({ places }) => [
    ...(places.home ? [places.home] : []),
    ...(places.servers ?? []).map((file) => path.dirname(file)),
  ]);
  const variables = folderVariablesOf(config, lookUp);
  const moved = TOOL_VARIABLES.flatMap((name) => variables[name] || []).map((at) => path.resolve(at));
  const userFolders = scope === 'global' ? [userHome, ...ownFolders, ...moved].map(PlanBuilder.targetOf) : [];

  const { entries } = rank(entriesToExport(resolution, scope));
  const own = scope === 'global' ? null : base;
  return {
    ...situation,
    scope,
    base,
    folder: root.path,
    entries: entries.filter(isShared).filter(({ status }) => status !== 'shadowed'),
    tools: Object.fromEntries(tools.map((tool) => [tool.id, tool])) as SyncContext['tools'],
    draft: new PlanBuilder({ ...scopeOf(resolution, [scope], userFolders), workspace: own }),
    ledger: new ExportRecords(config.home, own),
    secrets: new SecretReferences(variablesInUse(scan.entries), situation.lookUpReference ?? lookUp),
    pending: new Map(),
  };
}

/** Files that several tools read, such as a repository's `AGENTS.md`, show nothing about any one of them. */
export function isPresent({ places }: CodingTool, { base }: SyncContext): boolean {
  const { home, instructions = [], rules = [], servers = [], skills = [], agents = [] } = places;
  const own = [home, ...instructions, ...rules, ...servers, skills[0], ...agents];
  return own.some((at) => at && at !== path.join(base, 'AGENTS.md') && fs.existsSync(at));
}

export function finishPlan({ draft, ledger, pending, secrets }: SyncContext, title: string): Plan {
  for (const flush of pending.values()) flush();
  ledger.save(draft);
  draft.nameSecrets(secrets.variablesByValue);
  const plan = draft.toPlan(title);
  return { ...plan, notes: [...new Set(plan.notes)] };
}
