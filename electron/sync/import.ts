import type { WritableLayer } from '../../shared/editing.ts';
import { DotdeckError } from '../../shared/errors.ts';
import type { OtherToolId } from '../../shared/other-tools.ts';
import { type Matrix, SYNCED_KINDS, type Transfer } from '../../shared/sync.ts';
import { flatMapInSlices, forEachInSlices } from '../base/slices.ts';
import type { Plan } from '../editing/plan/plan.ts';
import { agentsFolderOf } from '../editing/plan/scope.ts';
import { normalizeId } from '../formats/names.ts';
import { isInside } from '../fs/confinement.ts';
import { UntranslatableError } from '../tools/formats/errors.ts';
import { isPresent } from '../tools/registry.ts';
import type { CodingTool } from '../tools/tool.ts';
import { createSyncers, problemsOf, type Syncers } from './compare.ts';
import { createContext, finishPlan, type SyncContext, type SyncInput } from './context.ts';
import { assertFileName } from './edits.ts';
import { type EntryRef, keyOf, nameOf, type SyncedEntry } from './entries.ts';
import type { Copy, Importable } from './kinds/kind-syncer.ts';

type Import = Extract<Transfer, { type: 'import' }>;
type Choice = NonNullable<Import['items']>[number];
type ImportRow = Matrix['importable'][number];

/** A candidate is something that a tool has and the `.agents` folder lacks, or has in another form. */
interface Candidate extends ImportRow {
  importable?: Importable;
  /** This entry of the `.agents` folder has the same ID. */
  existing?: SyncedEntry;
}

function candidateOf(
  row: Omit<ImportRow, 'state' | 'detail' | 'dropped'>,
  copy: Copy,
  existing?: SyncedEntry,
): Candidate | undefined {
  try {
    const importable = copy.toImportable();
    if (!importable || (existing && importable.isSameAs(existing))) return undefined;
    const state = existing ? 'conflict' : 'addition';
    return { ...row, state, detail: importable.summary, dropped: importable.dropped, importable, existing };
  } catch (error) {
    if (!(error instanceof UntranslatableError || error instanceof DotdeckError)) throw error;
    return { ...row, state: 'impossible', detail: error.message, dropped: [] };
  }
}

function findCandidates(
  { entries, folder, records }: SyncContext,
  tool: CodingTool,
  syncers: Syncers,
  only: readonly EntryRef[] | null,
): Promise<Candidate[]> {
  const wanted = only && new Set(only.map(keyOf));
  const inFolder = entries.filter(({ source }) => isInside(source.path, folder));
  const entriesByKey = new Map(inFolder.map((entry) => [keyOf(entry), entry]));
  const seen = new Set<string>();
  const copies = SYNCED_KINDS.flatMap((kind) => syncers[kind].copies.map((copy) => ({ kind, copy })));
  return flatMapInSlices(copies, ({ kind, copy }) => {
    const row = { kind, id: copy.id, spelling: copy.spelling, path: copy.path, tool: tool.id };
    const key = keyOf(row);
    if ((wanted && !wanted.has(key)) || seen.has(key)) return [];
    const existing = entriesByKey.get(key);
    const isAsExported = existing && records.matches(row, copy.fingerprint());
    const candidate = isAsExported ? undefined : candidateOf(row, copy, existing);
    if (candidate) seen.add(key);
    return candidate ? [candidate] : [];
  });
}

export async function importableFrom(context: SyncContext, tool: CodingTool, syncers: Syncers): Promise<ImportRow[]> {
  const candidates = await findCandidates(context, tool, syncers, null);
  return candidates.map(({ importable: _, existing: __, ...row }) => row);
}

/** `problems` names the tools' files that cannot be read. */
export async function listImportable(
  input: SyncInput,
  scope: WritableLayer,
): Promise<{ importable: ImportRow[]; problems: string[] }> {
  const context = createContext(input, scope);
  const importable: ImportRow[][] = [];
  const problems: string[] = [];
  for (const tool of Object.values(context.tools)) {
    const syncers = createSyncers(context, tool);
    importable.push(await importableFrom(context, tool, syncers));
    problems.push(...problemsOf(syncers));
  }
  return { importable: importable.flat(), problems };
}

/** The result is the name that the candidate gets. `taken` holds the key of every entry, and gains a new name's. */
function writeCandidate(candidate: Candidate, { onConflict, renameTo }: Choice, taken: Set<string>): string {
  const { kind, spelling, tool, importable, existing } = candidate;
  if (!existing || onConflict === 'replace') {
    const name = existing && kind !== 'skill' ? existing.spelling : spelling;
    importable?.write(name, existing);
    return name;
  }
  if (kind === 'instructions') throw new UntranslatableError('There is only one agents.md, so keep it or replace it.');
  const name = renameTo?.trim() ?? `${spelling}-${tool}`;
  if (kind !== 'mcp-server') assertFileName(name);
  const key = keyOf({ kind, id: normalizeId(name) });
  if (taken.has(key)) throw new UntranslatableError(`There is already a ${nameOf({ ...candidate, spelling: name })}.`);
  taken.add(key);
  importable?.write(name);
  return name;
}

/** The import asks this before any part of a candidate is in the plan, so that one that fails costs no other. */
function whyNotImportable({ state, detail, importable }: Candidate): string | undefined {
  if (state === 'impossible') return detail;
  try {
    importable?.assertCopyable?.();
    return undefined;
  } catch (error) {
    if (!(error instanceof DotdeckError)) throw error;
    return error.message;
  }
}

export async function planImport(input: SyncInput, { scope, tool: id, items }: Import): Promise<Plan> {
  agentsFolderOf(input.resolution, scope);
  const mayTakeServers = !items || items.some(({ kind }) => kind === 'mcp-server');
  const context = createContext(input, scope, mayTakeServers ? await input.loadReferenceLookUp?.() : undefined);
  const tool = context.tools[id];
  const syncers = createSyncers(context, tool);
  const { notes } = context.builder;
  const problems = problemsOf(syncers);
  notes.push(...problems);

  const candidates = await findCandidates(context, tool, syncers, items);
  const choices = new Map(items?.map((item) => [keyOf(item), item]));
  const found = new Set(candidates.map(keyOf));
  const unknown = items?.find((item) => !found.has(keyOf(item)));
  if (unknown) {
    const missing = `${tool.name} has no ${nameOf({ ...unknown, spelling: unknown.id })} that .agents lacks.`;
    throw new DotdeckError('not_found', [missing, ...problems].join(' '));
  }
  const taken = new Set([...context.entries, ...candidates].map(keyOf));
  await forEachInSlices(candidates, (candidate) => {
    const choice: Choice = choices.get(keyOf(candidate)) ?? candidate;
    let { spelling } = candidate;
    const note = (text: string) => notes.push(`The ${nameOf({ ...candidate, spelling })} ${text}`);
    const why = whyNotImportable(candidate);
    if (why !== undefined) note(`cannot be imported. ${why}`);
    else if (candidate.state === 'conflict' && (choice.onConflict ?? 'keep') === 'keep')
      note(`differs in ${tool.name}. The one in .agents is kept.`);
    else {
      try {
        spelling = writeCandidate(candidate, choice, taken);
      } catch (error) {
        if (!(error instanceof UntranslatableError)) throw error;
        throw new DotdeckError('refused', `The ${nameOf(candidate)} cannot be imported. ${error.message}`);
      }
      if (candidate.dropped.length > 0) note(`is imported without: ${candidate.dropped.join(', ')}.`);
      if (candidate.kind === 'mcp-server' && scope === 'workspace') note('will not run until you approve it.');
    }
  });
  return finishPlan(context, `Import from ${tool.name}`);
}

export interface ToolImport {
  plan: Plan;
  /** Each message names one of the tool's files that cannot be read. */
  problems: string[];
  /** The tool has no files in this scope, and nothing was chosen. */
  isEmpty: boolean;
  hasConflicts: boolean;
}

/** This import takes the `items`, or all that the tool has for null, and makes the same choice for every conflict. */
export async function planToolImport(
  input: SyncInput,
  request: { scope: WritableLayer; tool: OtherToolId; items: EntryRef[] | null; onConflict: Choice['onConflict'] },
): Promise<ToolImport> {
  const { scope, tool, onConflict } = request;
  const context = createContext(input, scope);
  const source = context.tools[tool];
  const syncers = createSyncers(context, source);
  const importable = await importableFrom(context, source, syncers);
  const items = (request.items ?? importable).map(({ kind, id }) => ({ kind, id, onConflict }));
  return {
    plan: await planImport(input, { type: 'import', scope, tool, items }),
    problems: problemsOf(syncers),
    isEmpty: items.length === 0 && !isPresent(source, context.base),
    hasConflicts: importable.some(({ state }) => state === 'conflict'),
  };
}
