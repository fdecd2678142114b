import type { DecisionRecord } from '../shared/approvals.ts';
import { EXAMPLE_ID } from '../shared/commands.ts';
import { DotdeckError } from '../shared/errors.ts';
import { removeLeftTranscripts } from './agent/hooks/transcript-file.ts';
import type { Config } from './config/config.ts';
import { configFileOf, type LoadOptions, loadConfig } from './config/load.ts';
import { dotdeckHomeOf } from './fs/paths.ts';
import { Knowledge } from './knowledge/knowledge.ts';
import { followListings } from './mcp/saved-listings.ts';
import type { SystemProxy } from './network/proxy.ts';
import { endOrphans } from './processes/orphans.ts';
import { readOnDemand } from './protocol/resolution-source.ts';
import { LiveResolution } from './protocol/watch/live-resolution.ts';
import { configurationName } from './scheduler/configuration.ts';
import { TaskControls } from './scheduler/controls.ts';
import { Scheduler, type SchedulerOptions } from './scheduler/scheduler.ts';
import { Environment } from './secrets/environment.ts';
import { readLoginShell } from './secrets/login-shell.ts';
import { memoryVault, type Vault } from './secrets/vault.ts';
import { Store } from './store/store.ts';
import { Decisions } from './trust/decisions.ts';
import { copyExample } from './workspaces/example.ts';
import type { KnownAudits, KnownAuditsOptions } from './workspaces/known-audits.ts';
import { type FileHistory, forgetWorkspace, relinkWorkspace } from './workspaces/relink.ts';
import type { Services } from './workspaces/services.ts';
import type { CreateSource, Workspace, WorkspaceOptions } from './workspaces/workspace.ts';
import { WorkspaceList } from './workspaces/workspace-list.ts';

export interface HostOptions extends LoadOptions, Pick<Services, 'openBrowser' | 'onListing'> {
  /** The log of decisions records each decision of this process under this name. */
  via: DecisionRecord['via'];
  /** A process that no terminal started sets this. Given a promise, the host asks once that has settled. */
  askLoginShell?: boolean | Promise<unknown>;
  vault?: Vault;
  systemProxy?: SystemProxy;
  /** A loader stands in for the configuration file. */
  load?: typeof loadConfig;
}

/** The poll comes well within the two seconds in which another process's decision must take effect. */
const POLL_MS = 500;

/** The host wires the features together. The desktop, the command line and the library all work through it. */
export class Host {
  readonly services: Services;
  readonly workspaces: WorkspaceList;
  readonly configFile: string;
  readonly #options: HostOptions;
  readonly #poll = setInterval(() => this.#followOthers(), POLL_MS).unref();
  readonly #tidied: Promise<unknown>;
  readonly #followListings: (() => void) | undefined;
  #scheduler: Scheduler | undefined;
  #knownAudits: Promise<KnownAudits> | undefined;
  #lastDecision: string | undefined;

  constructor(options: HostOptions) {
    const { env, vault = memoryVault(), openBrowser, askLoginShell } = options;
    const home = dotdeckHomeOf(env);
    const store = new Store(home);
    const loginShell = askLoginShell ? Promise.resolve(askLoginShell).then(() => readLoginShell(env)) : undefined;
    const environment = new Environment(env, loginShell, vault, options.systemProxy);
    const decisions = new Decisions(store, options.via);
    const knowledge = new Knowledge(store, environment.redactor);
    this.#options = options;
    this.#followListings = options.onListing && followListings(store, options.onListing);
    this.configFile = configFileOf(options);
    this.services = {
      home,
      store,
      decisions,
      environment,
      vault,
      knowledge,
      openBrowser,
      onListing: options.onListing,
      onDecision: () => this.reactivate(),
    };
    this.workspaces = new WorkspaceList(this.services, (options) => this.#sourceOf(options));
    // A database that cannot be used is reported by whatever needs it.
    this.#tidied = Promise.allSettled([endOrphans(store), removeLeftTranscripts(home)]);
  }

  /** The workspace is the caller's own, and stays open until the host closes. */
  open(options: WorkspaceOptions = {}): Workspace {
    return this.workspaces.openUnshared(options);
  }

  /** A process has one scheduler, for which the first call's options hold. It runs nothing until it is started. */
  scheduler(options: Partial<SchedulerOptions> = {}): Scheduler {
    this.#scheduler ??= new Scheduler({
      services: this.services,
      workspaces: this.workspaces,
      configuration: configurationName(this.configFile, this.services.home),
      servesKnownWorkspaces: true,
      optionsOf: (workspace) => ({ workspace, watches: true }),
      ...options,
    });
    return this.#scheduler;
  }

  /** From the first call on, the folders in which the user has accepted items are followed. */
  knownAudits(options: Pick<KnownAuditsOptions, 'pauses' | 'system'> = {}): Promise<KnownAudits> {
    const { services, workspaces } = this;
    this.#knownAudits ??= import('./workspaces/known-audits.ts').then(
      ({ KnownAudits }) =>
        new KnownAudits({ services, workspaces, configOf: (each) => this.#configOf(each), ...options }),
    );
    return this.#knownAudits;
  }

  tasks(): TaskControls {
    return new TaskControls(this.scheduler());
  }

  /** Every open workspace applies the decisions again, without reading its files. */
  async reactivate(): Promise<void> {
    this.workspaces.noteDecision();
    await Promise.all(this.workspaces.all().map((workspace) => workspace.reactivate()));
  }

  /** Every open workspace reads its files again. One that fails says so in its state. */
  async refresh(): Promise<void> {
    await Promise.allSettled(this.workspaces.all().map((workspace) => workspace.refresh()));
  }

  /** What was stored for `from` moves to `folder`, which the window opens. The result is that workspace's ID. */
  async relinkWorkspace(history: FileHistory, from: string, folder: string): Promise<string> {
    const id = this.workspaces.idOfFolder(folder);
    relinkWorkspace(this.services, history, from, this.workspaces.pathOf(id) ?? id);
    this.workspaces.open(id);
    await this.#dropWorkspace(from);
    return id;
  }

  async forgetWorkspace(history: FileHistory, path: string): Promise<void> {
    forgetWorkspace(this.services, history, path);
    await this.#dropWorkspace(path);
  }

  async resetExample(): Promise<void> {
    await this.workspaces.get(EXAMPLE_ID).stopWork();
    copyExample(this.services.home);
    await this.refresh();
  }

  /** Closing ends every run, server and watcher, and closes the database. */
  async close(): Promise<void> {
    clearInterval(this.#poll);
    await this.#scheduler?.close();
    await (await this.#knownAudits)?.close();
    await Promise.all([this.#tidied, this.workspaces.closeAll()]);
    await this.services.knowledge.close();
    await this.services.environment.network.close();
    this.services.store.close();
  }

  /** A path that was re-linked or forgotten stands for nothing any more, so the window and the scheduler let go of it. */
  async #dropWorkspace(path: string): Promise<void> {
    await this.workspaces.close(this.workspaces.idOf(path), { staysRecent: false });
    await this.reactivate();
    await this.scheduler().reload();
  }

  #configOf(options: WorkspaceOptions): Promise<Config> {
    return (this.#options.load ?? loadConfig)({ ...this.#options, ...options });
  }

  #sourceOf({ source, watches, ...options }: WorkspaceOptions): CreateSource {
    if (source) return source;
    const fallbackNames = [this.configFile, ...(options.workspace ? [options.workspace] : [])];
    return (onChange, profileId) => {
      const load = () => this.#configOf({ ...options, ...(profileId && { profile: profileId }) });
      // Under another profile a workspace is read again whenever this one is, so it needs no watcher of its own.
      return watches && !profileId
        ? new LiveResolution({ load, fallbackNames, onChange })
        : readOnDemand(load, onChange);
    };
  }

  #followOthers(): void {
    // Decisions that cannot be read count as none, so losing the database is a change too.
    let sequence = 'unreadable';
    try {
      sequence = `${this.services.store.generation} ${this.services.decisions.sequence}`;
      this.#followListings?.();
    } catch (error) {
      if (!(error instanceof DotdeckError)) throw error;
    }
    if (sequence !== this.#lastDecision) void this.reactivate();
    this.#lastDecision = sequence;
  }
}
