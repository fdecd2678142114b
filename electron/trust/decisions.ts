import type { DecisionRecord } from '../../shared/approvals.ts';
import { count } from '../../shared/count.ts';
import type { ApprovalKind } from '../../shared/kinds.ts';
import type { Layer } from '../../shared/vocabulary.ts';
import type { Store } from '../store/store.ts';
import type { StoredFact } from './facts.ts';
import type { ApprovableEntry } from './kinds/approval-rules.ts';
import type { SkillRecord } from './task-skills.ts';

/** The database holds one decision for each item. */
export interface Decision {
  kind: ApprovalKind;
  id: string;
  layer: Layer;
  approvedFingerprint: string | null;
  /** Only a task has this, and not one that was approved before settings were recorded. */
  approvedSettings: string | null;
  deniedFingerprint: string | null;
  grants: string[];
}

type WithJsonGrants<T> = Omit<T, 'grants'> & { grants: string };
const parseGrants = <T extends { grants: string }>(row: T) => ({ ...row, grants: JSON.parse(row.grants) as string[] });

export const LOG_PAGE = 500;

/** This class stores the user's decisions and the log of them. */
export class Decisions {
  readonly #store: Store;
  readonly #via: DecisionRecord['via'];
  readonly #now: () => number;

  constructor(store: Store, via: DecisionRecord['via'], now = Date.now) {
    this.#store = store;
    this.#via = via;
    this.#now = now;
  }

  /** The number goes up with every decision of any process. */
  get sequence(): number {
    return this.#store.exists
      ? (this.#store.get<{ last: number | null }>('SELECT max(sequence) AS last FROM audit')?.last ?? 0)
      : 0;
  }

  in(scope: string): Decision[] {
    if (!this.#store.exists) return [];
    const sql = `SELECT kind, id, layer, approved_fingerprint AS approvedFingerprint, approved_settings AS approvedSettings,
      denied_fingerprint AS deniedFingerprint, grants FROM approvals WHERE scope = ?`;
    return this.#store.all<WithJsonGrants<Decision>>(sql, scope).map(parseGrants);
  }

  approvedFacts({ scope, entry }: ApprovableEntry): StoredFact[] {
    const sql = 'SELECT approved_facts AS facts FROM approvals WHERE scope = ? AND kind = ? AND id = ?';
    return JSON.parse(this.#store.get<{ facts: string | null }>(sql, scope, entry.kind, entry.id)?.facts ?? '[]');
  }

  skills({ scope, entry }: ApprovableEntry): SkillRecord {
    const sql = 'SELECT skills FROM approvals WHERE scope = ? AND kind = ? AND id = ?';
    return JSON.parse(this.#store.get<{ skills: string | null }>(sql, scope, entry.kind, entry.id)?.skills ?? '{}');
  }

  setSkills({ scope, entry }: ApprovableEntry, record: SkillRecord): void {
    const sql = 'UPDATE approvals SET skills = ? WHERE scope = ? AND kind = ? AND id = ?';
    this.#store.run(sql, JSON.stringify(record), scope, entry.kind, entry.id);
  }

  approve(
    { scope, entry, fingerprint, settings }: ApprovableEntry,
    facts: StoredFact[],
    grants: string[],
    skills?: SkillRecord,
  ): void {
    this.#store.writeDurably(() => {
      const sql = 'INSERT OR REPLACE INTO approvals VALUES (?, ?, ?, ?, ?, ?, ?, NULL, ?, ?)';
      this.#store.run(
        sql,
        scope,
        entry.source.layer,
        entry.kind,
        entry.id,
        fingerprint,
        JSON.stringify(facts),
        JSON.stringify(grants),
        settings ?? null,
        skills ? JSON.stringify(skills) : null,
      );
      this.log({ action: 'approve', scope, kind: entry.kind, id: entry.id, fingerprint, grants });
    });
  }

  /** The grants change only if the approval is still for this version. */
  setGrants({ scope, entry, fingerprint }: ApprovableEntry, grants: string[]): void {
    const sql = 'UPDATE approvals SET grants = ? WHERE scope = ? AND kind = ? AND id = ? AND approved_fingerprint = ?';
    this.#store.run(sql, JSON.stringify(grants), scope, entry.kind, entry.id, fingerprint);
  }

  /** An approval of another version stays, and holds again if the file returns to it. */
  deny({ scope, entry, fingerprint }: ApprovableEntry): void {
    this.#store.writeDurably(() => {
      const key = [scope, entry.kind, entry.id];
      this.#store.run(
        'DELETE FROM approvals WHERE scope = ? AND kind = ? AND id = ? AND approved_fingerprint = ?',
        ...key,
        fingerprint,
      );
      const sql = `INSERT INTO approvals (scope, kind, id, layer, denied_fingerprint) VALUES (?, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET denied_fingerprint = excluded.denied_fingerprint`;
      this.#store.run(sql, ...key, entry.source.layer, fingerprint);
      this.log({ action: 'deny', scope, kind: entry.kind, id: entry.id, fingerprint, grants: [] });
    });
  }

  /** Without `only`, all decisions in the scope go, also those whose file is gone and the audit's acceptances. The result counts them. */
  revoke(scope: string, only?: { kind: ApprovalKind; id: string }): number {
    return this.#store.writeDurably(() => {
      const revoked = this.in(scope).filter(({ kind, id }) => !only || (kind === only.kind && id === only.id));
      for (const { kind, id, approvedFingerprint, deniedFingerprint } of revoked) {
        this.#store.run('DELETE FROM approvals WHERE scope = ? AND kind = ? AND id = ?', scope, kind, id);
        this.log({
          action: 'revoke',
          scope,
          kind,
          id,
          fingerprint: approvedFingerprint ?? deniedFingerprint,
          grants: [],
        });
      }
      return revoked.length + (only ? 0 : this.#revokeAccepted(scope));
    });
  }

  #revokeAccepted(scope: string): number {
    const revoked = this.#store.run('DELETE FROM accepted_items WHERE scope = ?', scope);
    this.#store.run('DELETE FROM audit_news WHERE scope = ?', scope);
    if (revoked > 0) this.logAudit('revoke', scope, revoked);
    return revoked;
  }

  /** Hundreds of the audit's items can be accepted at once, so they share one record. */
  logAudit(action: 'accept' | 'revoke', scope: string, items: number, fingerprint: string | null = null): void {
    this.log({ action, scope, kind: 'audit', id: count(items, 'item'), fingerprint, grants: [] });
  }

  /** The latest record comes first. */
  logIn(scopes: string[]): DecisionRecord[] {
    if (!this.#store.exists) return [];
    const sql = `SELECT at, action, scope, kind, id, fingerprint, grants, via FROM audit
      WHERE scope IN (SELECT value FROM json_each(?)) ORDER BY sequence DESC LIMIT ?`;
    return this.#store.all<WithJsonGrants<DecisionRecord>>(sql, JSON.stringify(scopes), LOG_PAGE).map(parseGrants);
  }

  log({ action, scope, kind, id, fingerprint, grants }: Omit<DecisionRecord, 'at' | 'via'>): void {
    const sql =
      'INSERT INTO audit (at, action, scope, kind, id, fingerprint, grants, via) VALUES (?, ?, ?, ?, ?, ?, ?, ?)';
    this.#store.run(sql, this.#now(), action, scope, kind, id, fingerprint, JSON.stringify(grants), this.#via);
  }
}
