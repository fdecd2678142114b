import { EventEmitter } from 'node:events';
import type { AuditRecord } from '../shared/approvals.ts';
import { DotdeckError } from '../shared/errors.ts';
import type { Config } from './config/config.ts';
import { configFileOf, type LoadOptions, loadConfig } from './config/load.ts';
import { dotdeckHomeOf } from './fs/paths.ts';
import { Knowledge } from './knowledge/knowledge.ts';
import type { SystemProxy } from './network/proxy.ts';
import { endOrphans } from './processes/orphans.ts';
import { readOnDemand } from './protocol/source.ts';
import { LiveResolution } from './protocol/watch/live-resolution.ts';
import { configurationName } from './scheduler/configuration.ts';
import { TaskControls } from './scheduler/controls.ts';
import { Scheduler, type SchedulerOptions } from './scheduler/scheduler.ts';
import { Environment } from './secrets/environment.ts';
import { readLoginShell } from './secrets/login-shell.ts';
import { memoryVault, type Vault } from './secrets/vault.ts';
import { Store } from './store/store.ts';
import { Decisions } from './trust/decisions.ts';
import type { Services } from './workspaces/services.ts';
import { type CreateSource, Workspace } from './workspaces/workspace.ts';

export interface HostOptions extends LoadOptions, Pick<Services, 'openBrowser'> {
  /** How the audit log names this process. */
  via: AuditRecord['via'];
  /** For a process that no terminal started. Given a promise, it asks once that has settled. */
  askLoginShell?: boolean | Promise<unknown>;
  vault?: Vault;
  systemProxy?: SystemProxy;
  /** Stands in for the configuration file. */
  load?: typeof loadConfig;
}

export type WorkspaceOptions = Partial<
  Pick<LoadOptions, 'workspace' | 'globalRoot' | 'profile' | 'preset' | 'servesManyWorkspaces'>
>;

/** Well within the two seconds in which another process's decision must take effect. */
const POLL_MS = 500;

/** Wires the features together. The desktop, the command line and the library all work through it. */
export class Host extends EventEmitter<{ follow: [workspace: Workspace, options: WorkspaceOptions] }> {
  readonly services: Services;
  readonly configFile: string;
  readonly #options: HostOptions;
  readonly #workspaces = new Set<Workspace>();
  readonly #poll = setInterval(() => this.#followOthers(), POLL_MS).unref();
  readonly #tidied: Promise<void>;
  /** The followed workspaces, which the window and the scheduler share. */
  readonly #followed = new Map<string, { workspace: Workspace; users: number }>();
  #scheduler: Scheduler | undefined;
  #lastDecision: string | undefined;

  constructor(options: HostOptions) {
    super();
    const { env, vault = memoryVault(), openBrowser, askLoginShell } = options;
    const home = dotdeckHomeOf(env);
    const store = new Store(home);
    const loginShell = askLoginShell ? Promise.resolve(askLoginShell).then(() => readLoginShell(env)) : undefined;
    const environment = new Environment(env, loginShell, vault, options.systemProxy);
    const decisions = new Decisions(store, options.via);
    const knowledge = new Knowledge(store, environment.redactor);
    this.#options = options;
    this.configFile = configFileOf(options);
    this.services = {
      home,
      store,
      decisions,
      environment,
      vault,
      knowledge,
      openBrowser,
      onDecision: () => this.reactivate(),
    };
    // A database that cannot be used is reported by whatever needs it.
    this.#tidied = endOrphans(store).catch(() => {});
  }

  /** A workspace whose files are read when they are needed. Give it back with `release`. */
  open(options: WorkspaceOptions = {}): Workspace {
    return this.adopt((onChange, profileId) => readOnDemand(this.#loader(options, profileId), onChange));
  }

  /** A workspace that follows its files as they change. Give it back with `release`. */
  follow(options: WorkspaceOptions): Workspace {
    const key = JSON.stringify([options.workspace, options.globalRoot]);
    const shared = this.#followed.get(key) ?? { workspace: this.#startFollowing(options), users: 0 };
    this.#followed.set(key, shared);
    shared.users += 1;
    return shared.workspace;
  }

  #startFollowing(options: WorkspaceOptions): Workspace {
    const fallbackNames = [this.configFile, ...(options.workspace ? [options.workspace] : [])];
    const workspace = this.adopt((onChange, profileId) => {
      const load = this.#loader(options, profileId);
      // Under another profile it is read again whenever this one is, so it needs no watcher of its own.
      return profileId ? readOnDemand(load, onChange) : new LiveResolution({ load, fallbackNames, onChange });
    });
    this.emit('follow', workspace, options);
    return workspace.on('change', () => this.importMemories(workspace));
  }

  /** The process's one scheduler. The first call's options hold. It runs nothing until it is started. */
  scheduler({ watches = true, ...options }: Partial<SchedulerOptions> & { watches?: boolean } = {}): Scheduler {
    this.#scheduler ??= new Scheduler({
      services: this.services,
      configuration: configurationName(this.configFile, this.services.home),
      servesKnownWorkspaces: true,
      open: (workspace) =>
        watches ? this.follow({ workspace }) : this.open({ workspace, servesManyWorkspaces: true }),
      release: (workspace) => this.release(workspace),
      ...options,
    });
    return this.#scheduler;
  }

  tasks(): TaskControls {
    return new TaskControls(this.scheduler());
  }

  adopt(createSource: CreateSource): Workspace {
    const workspace = new Workspace(this.services, createSource);
    this.#workspaces.add(workspace);
    return workspace;
  }

  importMemories({ state: { activation } }: Workspace): void {
    try {
      if (activation) this.services.knowledge.import(activation.resolution);
    } catch (error) {
      // A search imports again, and has someone to tell.
      if (!(error instanceof DotdeckError)) throw error;
    }
  }

  async release(workspace: Workspace): Promise<void> {
    for (const [key, shared] of this.#followed) {
      if (shared.workspace === workspace && --shared.users > 0) return;
      if (shared.workspace === workspace) this.#followed.delete(key);
    }
    await workspace.close();
    this.#workspaces.delete(workspace);
  }

  /** Judges every open workspace again. */
  async reactivate(): Promise<void> {
    await Promise.all([...this.#workspaces].map((workspace) => workspace.reactivate()));
  }

  /** Reads every open workspace again. One that fails says so in its standing. */
  async refresh(): Promise<void> {
    await Promise.allSettled([...this.#workspaces].map((workspace) => workspace.refresh()));
  }

  /** Ends every run, server and watcher, and closes the database. */
  async close(): Promise<void> {
    clearInterval(this.#poll);
    await this.#scheduler?.close();
    this.#followed.clear();
    await Promise.all([this.#tidied, ...[...this.#workspaces].map((workspace) => this.release(workspace))]);
    await this.services.knowledge.close();
    await this.services.environment.network.close();
    this.services.store.close();
  }

  #loader(options: WorkspaceOptions, profileId: string | undefined): () => Promise<Config> {
    const load = this.#options.load ?? loadConfig;
    return () => load({ ...this.#options, ...options, ...(profileId && { profile: profileId }) });
  }

  #followOthers(): void {
    // Decisions that cannot be read count as none, so losing the database is a change too.
    let sequence = 'unreadable';
    try {
      sequence = `${this.services.store.generation} ${this.services.decisions.sequence}`;
    } catch (error) {
      if (!(error instanceof DotdeckError)) throw error;
    }
    if (sequence !== this.#lastDecision) void this.reactivate();
    this.#lastDecision = sequence;
  }
}
