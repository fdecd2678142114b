// These commands list what a folder can make other tools run, and record what the user has read.
import { isUnread } from '../../shared/audit-words.ts';
import { count } from '../../shared/count.ts';
import { type Config, ConfigError } from '../config/config.ts';
import { loadConfig } from '../config/load.ts';
import { inspectOptionsOf } from '../inspection/options.ts';
import { Environment } from '../secrets/environment.ts';
import { Store } from '../store/store.ts';
import { Audit, type AuditServices } from '../trust/audit/audit.ts';
import { Decisions } from '../trust/decisions.ts';
import { commandFor, describeItem, describeReport } from './audit-report.ts';
import { type CommonOptions, toLoadOptions } from './common-options.ts';
import { print, printJson } from './terminal.ts';

export interface AuditOptions extends CommonOptions {
  global?: boolean;
  check?: boolean;
  verbose?: boolean;
  all?: boolean;
}

/** The workspace's `.agents` is not resolved, so no fault in it can keep the audit from answering. */
async function withAudit(options: AuditOptions, work: (audit: Audit) => Promise<number>): Promise<number> {
  const config = await loadConfig(toLoadOptions(options));
  const store = new Store(config.home);
  const services = {
    store,
    decisions: new Decisions(store, 'command line'),
    environment: new Environment(process.env),
  };
  try {
    const inspect = inspectOptionsOf(config, process.env);
    return await work(await Audit.of(options.global ? { ...inspect, cwd: inspect.home } : inspect, services));
  } finally {
    store.close();
  }
}

/** An empty list of approvals would be false comfort, so it ends with this line. */
export async function aboutOtherTools(
  config: Config,
  services: AuditServices,
  options: CommonOptions,
): Promise<string> {
  const { items } = await (await Audit.of(inspectOptionsOf(config, process.env), services)).report();
  const unread = count(items.filter(isUnread).length, 'item');
  return `Approvals do not stop other tools. "${commandFor(options, '')}" lists what those can run here: ${unread} that you have not accepted.`;
}

export function list(options: AuditOptions): Promise<number> {
  return withAudit(options, async (audit) => {
    const report = await audit.report();
    if (options.json) printJson(report);
    else print(describeReport(report, options).join('\n'));
    return options.check && report.items.some(isUnread) ? 1 : 0;
  });
}

export function show(options: AuditOptions, fingerprint: string): Promise<number> {
  return withAudit(options, async (audit) => {
    const [item, scripts] = [audit.item(fingerprint), audit.scripts(fingerprint)];
    if (options.json) printJson({ ...item, scripts });
    else print(describeItem(item, scripts, options).join('\n'));
    return 0;
  });
}

function requireChoice({ all }: AuditOptions, fingerprints: string[]): void {
  if (Boolean(all) === fingerprints.length > 0)
    throw new ConfigError('Give either the fingerprints that "dotdeck audit" printed, or --all.');
}

export function accept(options: AuditOptions, ...fingerprints: string[]): Promise<number> {
  requireChoice(options, fingerprints);
  return withAudit(options, async (audit) => {
    const accepted = audit.accept(options.all ? audit.fingerprints : fingerprints);
    const left = (await audit.report()).items.filter(isUnread).length;
    const rest = left > 0 ? ` ${count(left, 'item is', 'items are')} still new or changed.` : '';
    if (options.json) printJson({ accepted, left });
    else print(`${accepted > 0 ? `Accepted ${count(accepted, 'item')}.` : 'There was nothing new to accept.'}${rest}`);
    return 0;
  });
}

export function revoke(options: AuditOptions, ...fingerprints: string[]): Promise<number> {
  requireChoice(options, fingerprints);
  return withAudit(options, async (audit) => {
    const revoked = audit.revoke(options.all ? undefined : fingerprints);
    if (options.json) printJson({ revoked });
    else
      print(
        revoked > 0 ? `${count(revoked, 'item counts', 'items count')} as new again.` : 'There was nothing to revoke.',
      );
    return 0;
  });
}
