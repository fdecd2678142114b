// The window asks about a workspace's audit through this class, which tells it when the report would be another.
import { EventEmitter } from 'node:events';
import type { AuditReport, AuditScript } from '../../shared/audit.ts';
import { messageOf } from '../../shared/errors.ts';
import { warnOfFailure } from '../protocol/resolution-source.ts';
import type { Services } from './services.ts';
import type { WorkspaceTools } from './workspace-tools.ts';

/** Nothing is read or watched until the first report is asked for. */
export class WorkspaceAudit extends EventEmitter<{ change: [] }> {
  readonly #tools: WorkspaceTools;
  readonly #services: Services;
  /** The text stands for the last report, or for its failure. */
  #last: Promise<string> | undefined;

  constructor(tools: WorkspaceTools, services: Services) {
    super();
    this.#tools = tools;
    this.#services = services;
    tools.on('audited', () => this.compare());
  }

  /** The items are those of the last audit, and their states are read anew. */
  report(): Promise<AuditReport> {
    const report = this.#tools.audit().then((audit) => audit.report());
    this.#last ??= report.then(JSON.stringify, messageOf);
    return report;
  }

  async scripts(fingerprint: string): Promise<AuditScript[]> {
    return (await this.#tools.audit()).scripts(fingerprint);
  }

  /** The files are read again first, so that nothing is accepted which differs from what was shown. */
  async accept(fingerprints: readonly string[]): Promise<void> {
    (await this.#tools.audit({ fresh: true })).accept(fingerprints);
    await this.#services.onDecision();
  }

  async revoke(fingerprints: readonly string[]): Promise<void> {
    (await this.#tools.audit()).revoke(fingerprints);
    await this.#services.onDecision();
  }

  /** A report that has been given is compared with the present one, after any comparison that is under way. */
  compare(): void {
    const before = this.#last;
    if (!before) return;
    const after = before.then(() => this.report()).then(JSON.stringify, messageOf);
    this.#last = after;
    Promise.all([before, after])
      .then(([was, is]) => was !== is && this.emit('change'))
      .catch(warnOfFailure);
  }
}
