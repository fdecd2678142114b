import { isDeepStrictEqual } from 'node:util';
import type { Diagnostic } from '../../shared/diagnostics.ts';
import { DotdeckError } from '../../shared/errors.ts';
import type { Send } from '../../shared/ipc.ts';
import type { Entry } from '../../shared/manifest.ts';
import type { Delta, Failure, Snapshot } from '../../shared/workspace.ts';
import { ConfigError } from '../config/config.ts';
import type { Host } from '../host.ts';
import { LiveAccepted } from '../inspection/accepted/live.ts';
import type { ResolvedEntry } from '../protocol/entry.ts';
import { toEntry } from '../protocol/manifest.ts';
import { sortDiagnostics } from '../protocol/merge.ts';
import type { Environment } from '../secrets/environment.ts';
import type { Workspace } from '../workspaces/workspace.ts';
import type { WorkspaceHandle } from '../workspaces/workspace-list.ts';
import type { WorkspaceTools } from '../workspaces/workspace-tools.ts';
import { summarize } from './summary.ts';

const PAGE_SIZE = 500;

type Sent = Omit<Snapshot, 'entries'> & { entries: ResolvedEntry[] };

function isSame(a: ResolvedEntry, b: ResolvedEntry): boolean {
  const sameStatus = a.revision === b.revision && a.status === b.status && a.shadowedBy === b.shadowedBy;
  return sameStatus && (a.fields === b.fields || isDeepStrictEqual([a.fields, a.source], [b.fields, b.source]));
}

function diffEntries(before: ResolvedEntry[], after: ResolvedEntry[]): Pick<Delta, 'changed' | 'removedKeys'> {
  // Both lists are sorted, and most saves add and remove nothing.
  if (before.length === after.length && after.every((entry, index) => entry.key === before[index]?.key)) {
    return {
      changed: after.filter((entry, index) => !isSame(entry, before[index] ?? entry)).map(toEntry),
      removedKeys: [],
    };
  }
  const left = new Map(before.map((entry) => [entry.key, entry]));
  const changed = after.filter((entry) => {
    const old = left.get(entry.key);
    left.delete(entry.key);
    return !old || !isSame(old, entry);
  });
  return { changed: changed.map(toEntry), removedKeys: [...left.keys()] };
}

/** Diagnostics are sorted by file, so one file's lie together. */
function diffDiagnostics(before: Diagnostic[], after: Diagnostic[]): Delta['diagnostics'] {
  const shorter = Math.min(before.length, after.length);
  let [start, fromEnd] = [0, 0];
  while (start < shorter && isDeepStrictEqual(before[start], after[start])) start += 1;
  while (start + fromEnd < shorter && isDeepStrictEqual(before.at(-1 - fromEnd), after.at(-1 - fromEnd))) fromEnd += 1;
  const [removed, added] = [before.length - fromEnd - start, after.slice(start, after.length - fromEnd)];
  return removed + added.length > 0 ? { start, removed, added } : undefined;
}

function toFailure(error: Error): Failure {
  const source = error instanceof ConfigError ? error.source : undefined;
  return { message: error.message, source: source ? { path: source.path, line: source.line ?? 1 } : null };
}

/** A feed is one open workspace as the window sees it: a snapshot, then numbered deltas. */
export class WorkspaceFeed {
  readonly workspace: Workspace;
  readonly #tools: WorkspaceTools;
  readonly #environment: Environment;
  readonly #send: (delta: Omit<Delta, 'workspaceId'>) => void;
  readonly #accepted = new LiveAccepted(() => this.#publish());
  /** Nothing is sent until the window has asked for a snapshot. */
  #sent: Sent | undefined;
  /** The latest snapshot is kept, so that its pages stay as they were while deltas go on. */
  #given: Sent | undefined;

  constructor(handle: WorkspaceHandle, environment: Environment, send: (delta: Omit<Delta, 'workspaceId'>) => void) {
    this.workspace = handle.workspace;
    this.#tools = handle.tools;
    this.#environment = environment;
    this.#send = send;
    handle.listen('change', () => this.#publish());
    handle.tools.on('problems', () => this.#publish());
  }

  async snapshot(): Promise<Snapshot & { entryCount: number }> {
    await this.workspace.loaded();
    await this.#accepted.prepare(this.workspace.state.activation?.resolution);
    this.#sent ??= { ...this.#describe(), sequence: 0 };
    this.#given = this.#sent;
    // The other tools' problems come by a later delta.
    this.#tools.follow();
    return { ...this.#sent, entries: this.entries(this.#sent.sequence, 0), entryCount: this.#sent.entries.length };
  }

  entries(sequence: number, from: number): Entry[] {
    if (this.#given?.sequence !== sequence) throw new DotdeckError('stale', 'A later snapshot has been given.');
    return this.#given.entries.slice(from, from + PAGE_SIZE).map(toEntry);
  }

  /** A delta holds whatever differs from what was last sent. */
  #publish(): void {
    if (!this.#sent) return;
    const [before, after] = [this.#sent, this.#describe()];
    const entries = diffEntries(before.entries, after.entries);
    const diagnostics = diffDiagnostics(before.diagnostics, after.diagnostics);
    const parts = (['accepted', 'summary', 'failure'] as const).filter(
      (part) => !isDeepStrictEqual(before[part], after[part]),
    );
    const isNews = diagnostics !== undefined || parts.length + entries.changed.length + entries.removedKeys.length > 0;
    this.#sent = { ...after, sequence: before.sequence + Number(isNews) };
    if (isNews)
      this.#send({
        sequence: this.#sent.sequence,
        ...entries,
        ...(diagnostics && { diagnostics }),
        ...Object.fromEntries(parts.map((part) => [part, after[part]])),
      });
  }

  #describe(): Omit<Sent, 'sequence'> {
    const { activation, error } = this.workspace.state;
    if (!activation) return { entries: [], diagnostics: [], accepted: [], summary: null, failure: toFailure(error) };
    const { entries, diagnostics: own } = activation.resolution;
    const ofTools = this.#tools.diagnostics;
    const all = ofTools.length > 0 ? sortDiagnostics([...own, ...ofTools]) : own;
    const findings = this.#accepted.sortOut(all, activation.resolution, this.#tools.latest !== undefined);
    return { entries, ...findings, summary: summarize(activation, this.#environment), failure: null };
  }
}

/** Each workspace that the window holds tells the page of its changes. A feed lasts as long as that hold. */
export function startFeeds({ workspaces, services }: Host, send: Send): (workspaceId: string) => WorkspaceFeed {
  const feeds = new WeakMap<WorkspaceHandle, WorkspaceFeed>();
  workspaces.on('shown', ({ path, listen, tools, audit }) => {
    listen('servers', () => send('mcp.changed', undefined));
    tools.on('change', () => send('tools.changed', { workspaceId: workspaces.idOf(path) }));
    audit.on('change', () => send('audit.changed', { workspaceId: workspaces.idOf(path) }));
  });
  return (workspaceId) => {
    const handle = workspaces.handleOf(workspaceId);
    const feed =
      feeds.get(handle) ??
      new WorkspaceFeed(handle, services.environment, (delta) => send('workspace.delta', { workspaceId, ...delta }));
    feeds.set(handle, feed);
    return feed;
  };
}
