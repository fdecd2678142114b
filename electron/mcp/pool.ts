import { DotdeckError, messageOf, systemCode } from '../../shared/errors.ts';
import { READ_RESOURCE, type ServerDetail, type ServerStatus } from '../../shared/servers.ts';
import { serverOffers } from '../../shared/tool-limits.ts';
import { unlessAborted } from '../base/abort.ts';
import { truncate } from '../base/truncate.ts';
import { normalizeId } from '../formats/names.ts';
import { effective } from '../protocol/entry.ts';
import { memoryVault } from '../secrets/vault.ts';
import { type Activation, assertRunnable } from '../trust/activation.ts';
import type { Caller } from './calls.ts';
import type { Connection } from './connection.ts';
import { serverError, unavailableServerError } from './errors.ts';
import { accountOf, prepareLaunch, type ServerDefinition, settingsFingerprint } from './launch.ts';
import { listingKeyOf } from './listing-key.ts';
import { callResourceTool } from './resources.ts';
import { MAX_MESSAGE_CHARACTERS, ManagedServer } from './server.ts';
import type { McpServices } from './services.ts';
import type { CallResult } from './tool-results.ts';

const CALL_MS = 120_000;
const NOTIFY_MS = 100;
/** One sign-in is needed to connect, and one more if the call then needs further permissions. */
const MAX_SIGN_INS = 2;
/** A server's status shows these failures. It does not show others, such as a missing approval. */
const SHOWN_IN_STATUS = ['server', 'unreachable', 'stopped', 'replaced', 'needs_sign_in', 'missing_environment'];

export interface PoolDependencies extends McpServices {
  /**
   * A refresh reads the files and decisions again, which also calls `reconcile`. It throws if they cannot be resolved.
   */
  refresh(): Promise<Activation>;
  onChange(): void;
  /** An unused server keeps running for this long. */
  idleMs?: number;
}

export interface UseOptions extends Caller {
  /** The key names the entry that is meant, so that a lower layer's server with the same ID never stands in for it. */
  key?: string;
  /** A call returns only once it is known whether it has changed the server's tools. */
  checksTools?: boolean;
}

/** The list holds what a server has for an agent, as it was when asked. */
export interface ToolList extends Pick<ServerDetail, 'tools' | 'instructions' | 'readsResources' | 'warnings'> {
  /** A list is stale once the server's tools have changed. */
  isStale(): boolean;
}

const replaced = (why: string) => new DotdeckError('replaced', `It was stopped, because ${why}.`);

/** The pool runs one workspace's MCP servers. Whatever leaves it has been redacted. */
export class ServerPool {
  readonly #services: PoolDependencies;
  readonly #stopping = new Set<Promise<void>>();
  readonly #signIns = new Map<ManagedServer, AbortController>();
  /** These are other tools' servers, which run only while they are measured. */
  readonly #others = new Set<ManagedServer>();
  #servers = new Map<string, ManagedServer>();
  #activation: Activation | undefined;
  #notice: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(dependencies: PoolDependencies) {
    this.#services = dependencies;
    // The login shell may bring a variable that a server lacks.
    void dependencies.environment.ready.then(() => this.#servers.size > 0 && this.#notify());
  }

  /**
   * Servers that may no longer run are stopped, and those with old settings are restarted. The promise settles once the
   * old ones are gone.
   */
  async reconcile(activation: Activation | undefined): Promise<void> {
    this.#activation = this.#isClosed ? undefined : activation;
    const before = this.#servers;
    this.#servers = new Map();
    if (this.#activation && !this.#activation.resolution.strictFailure) {
      const { entries, resolution } = this.#activation;
      for (const entry of effective(entries, 'mcp-server')) {
        const definition = { entry, config: resolution.config };
        const known = before.get(entry.id);
        const server =
          known?.definition.entry.key === entry.key
            ? known
            : new ManagedServer(definition, {
                ...this.#services,
                recheck: () => this.#recheck(),
                onChange: () => this.#notify(),
              });
        const settings = settingsFingerprint(definition, this.#services.environment);
        const [hasChanged, wasActive] = [server.settings !== settings, server.isActive];
        server.definition = definition;
        server.settings = settings;
        this.#servers.set(entry.id, server);
        if (hasChanged) void this.#stop(server, replaced('its settings changed'));
        if (hasChanged && wasActive) void server.start();
      }
    }
    const why = this.#isClosed ? 'its workspace was closed' : 'it is no longer approved or in effect';
    for (const [id, server] of before) if (this.#servers.get(id) !== server) void this.#stop(server, replaced(why));
    if (before.size + this.#servers.size > 0) this.#notify();
    await Promise.all(this.#stopping);
  }

  get isStarting(): boolean {
    return [...this.#servers.values()].some((server) => server.isStarting);
  }

  list(): ServerStatus[] {
    return [...this.#servers.values()].map((server) => server.status);
  }

  detail(id: string): ServerDetail {
    return this.#find(id).detail;
  }

  /** Each notice names a server that is not approved. With `only`, there is one only if the user's own server stands in. */
  approvalNotices(only?: string): string[] {
    return (this.#activation?.approvals ?? []).flatMap(({ entry, state }) => {
      if (entry.kind !== 'mcp-server' || state === 'approved') return [];
      const hasStandIn = this.#servers.has(entry.id);
      if (only !== undefined && !(hasStandIn && entry.id === normalizeId(only))) return [];
      const { message } = unavailableServerError(this.#activation, entry.id);
      return hasStandIn ? `Using your own server, because the workspace's ${message}` : message;
    });
  }

  start(id: string): Promise<void> {
    return this.#use(id, {}, async () => {});
  }

  async stop(id: string): Promise<void> {
    await this.#stop(this.#find(id));
  }

  async restart(id: string): Promise<void> {
    const stopped = this.#stop(this.#find(id));
    await Promise.all([stopped, this.start(id)]);
  }

  /** Nothing but this method opens a browser, or registers Dotdeck with an authorization server. */
  async signIn(id: string): Promise<void> {
    await this.#recheck();
    const server = this.#find(id);
    // A server says where to sign in as it refuses a request.
    if (!server.challenge) await this.start(id).catch((error) => server.challenge ?? Promise.reject(error));
    const { signIn } = await import('./oauth.ts');
    this.#find(id, server.definition.entry.key);
    const flow = new AbortController();
    this.#signIns.get(server)?.abort(new DotdeckError('stopped', 'A new sign-in was started.'));
    this.#signIns.set(server, flow);
    try {
      const launch = prepareLaunch(server.definition, this.#services.environment, this.#services.home);
      if (launch.transport !== 'http') throw serverError('It runs as a command, and has no sign-in.');
      if (launch.oauth.grantType) throw serverError('It uses client credentials, and has no sign-in.');
      server.note('Finish signing in on the page that opened.');
      await signIn(launch, server.challenge ?? {}, this.#services, flow.signal);
    } catch (error) {
      const failure = error instanceof DotdeckError ? error : serverError(`Its sign-in failed: ${messageOf(error)}`);
      if (!flow.signal.aborted) server.note(failure);
      throw this.#errorFor(id, failure);
    }
    await this.restart(id);
  }

  async signOut(id: string): Promise<void> {
    const server = this.#find(id);
    this.#services.vault.set(accountOf(server.definition, this.#services.environment), null);
    await this.#stop(server);
  }

  /** A failure that the server's status shows is not thrown, so that a view of that status reports it only once. */
  async control(id: string, action: 'start' | 'stop' | 'restart' | 'signIn' | 'signOut'): Promise<void> {
    try {
      await this[action](id);
    } catch (error) {
      if (!SHOWN_IN_STATUS.includes(systemCode(error) ?? '')) throw error;
    }
  }

  /** When `work` needs a sign-in and somebody is there to give one, `onSignIn` is told why, and `work` is tried again. */
  async withSignIn<T>(
    id: string,
    work: () => Promise<T>,
    { signal, onSignIn }: { signal: AbortSignal; onSignIn(reason: string): void },
  ): Promise<T> {
    for (let signIns = 0; ; signIns += 1) {
      try {
        return await work();
      } catch (error) {
        const maySignIn = this.#services.openBrowser !== undefined && signIns < MAX_SIGN_INS;
        if (systemCode(error) !== 'needs_sign_in' || !maySignIn) throw error;
        onSignIn(messageOf(error));
        await unlessAborted(this.signIn(id), signal);
      }
    }
  }

  listTools(id: string, options: UseOptions = {}): Promise<ToolList> {
    return this.#use(id, options, async (connection, server) => {
      await connection.toolsRead();
      const { toolsVersion } = server.lists;
      return { ...server.detail, isStale: () => server.lists.toolsVersion !== toolsVersion };
    });
  }

  /** The server is listed for its cost. One that was started only for this stops again. */
  async measure(id: string, { key, signal }: { key: string; signal: AbortSignal }): Promise<void> {
    try {
      await this.#find(id, key).measure(signal);
    } catch (error) {
      // The check before the start found other files or decisions, which now apply.
      if (systemCode(error) !== 'replaced') throw error;
      await this.measure(id, { key, signal });
    }
  }

  /** The server is none of the pool's, and `recheck` throws if it may not start. It has gone when the promise settles. */
  async measureOther(
    definition: ServerDefinition,
    { recheck, signal }: { recheck(): Promise<void>; signal: AbortSignal },
  ): Promise<void> {
    if (this.#isClosed) throw replaced('its workspace was closed');
    const { environment } = this.#services;
    const server = new ManagedServer(definition, {
      ...this.#services,
      // Its own tool has none of Dotdeck's saved keys and sign-ins, and nobody has agreed to hand them over.
      environment: environment.withoutSavedKeys(),
      vault: memoryVault(),
      listingKey: listingKeyOf(definition, environment),
      recheck,
      onChange: () => {},
    });
    this.#others.add(server);
    await server.measure(signal).finally(() => this.#others.delete(server));
  }

  async call(id: string, tool: string, input: Record<string, unknown>, options: UseOptions = {}): Promise<CallResult> {
    const isOff = (server?: ManagedServer) => server && !serverOffers(server.definition.entry.fields, tool);
    const refusal = () => new DotdeckError('refused', `Its tool "${tool}" is switched off in its settings.`);
    // A call that will be refused starts nothing. The start reads the files again, so it is checked once more.
    if (isOff(this.#lookUp(id, options.key))) await this.#recheck();
    if (isOff(this.#lookUp(id, options.key))) throw this.#errorFor(id, refusal());
    return this.#use(id, options, async (connection, server) => {
      if (isOff(server)) throw refusal();
      const limitMs = server.definition.entry.fields.timeout ?? CALL_MS;
      const { lists } = server;
      const listResources = async () => {
        // The list is empty too when it could not be read, and then reading it again says why.
        if (lists.resources.length === 0) await connection.readList('resources');
        return lists.resources;
      };
      const result =
        tool === READ_RESOURCE && lists.readsResources
          ? await callResourceTool(input, listResources, (uri) => connection.read(uri, limitMs, options))
          : await connection.call(tool, input, limitMs, options);
      if (options.checksTools) await connection.checkTools();
      // That module needs the SDK, which the connection has loaded by now.
      const { toCallResult } = await import('./tool-results.ts');
      return toCallResult(result, this.#services.environment.redactor);
    });
  }

  close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#notice);
    for (const server of this.#others) void this.#stop(server, replaced('its workspace was closed'));
    return this.reconcile(undefined);
  }

  async #recheck(): Promise<void> {
    await this.#services.environment.ready;
    if (!this.#isClosed) await this.#services.refresh();
  }

  #lookUp(id: string, key?: string): ManagedServer | undefined {
    const server = this.#servers.get(normalizeId(id));
    return key === undefined || server?.definition.entry.key === key ? server : undefined;
  }

  #find(id: string, key?: string): ManagedServer {
    const server = this.#lookUp(id, key);
    if (server) return server;
    if (this.#activation) assertRunnable(this.#activation.resolution);
    throw unavailableServerError(this.#activation, normalizeId(id), key);
  }

  async #use<T>(
    id: string,
    options: UseOptions,
    work: (connection: Connection, server: ManagedServer) => Promise<T>,
  ): Promise<T> {
    if (!this.#lookUp(id, options.key)) await this.#recheck();
    const server = this.#find(id, options.key);
    let hasBegun = false;
    try {
      return await server.use((connection) => {
        hasBegun = true;
        return work(connection, server);
      }, options.signal);
    } catch (error) {
      if (options.signal?.aborted) throw new DotdeckError('cancelled', 'The call was cancelled.');
      // The check before the start found other files or decisions. Nothing was sent yet, so those now apply.
      if (!hasBegun && systemCode(error) === 'replaced') return this.#use(id, options, work);
      throw this.#errorFor(id, error);
    }
  }

  #errorFor(id: string, error: unknown): DotdeckError {
    const message = this.#services.environment.redactor.text(`MCP server "${id}": ${messageOf(error)}`);
    return new DotdeckError(
      error instanceof DotdeckError ? error.code : 'server',
      truncate(message, MAX_MESSAGE_CHARACTERS),
    );
  }

  #stop(server: ManagedServer, reason = new DotdeckError('stopped', 'It was stopped.')): Promise<void> {
    this.#signIns.get(server)?.abort(reason);
    this.#signIns.delete(server);
    server.challenge = undefined;
    const stopping = server.stop(reason).finally(() => this.#stopping.delete(stopping));
    this.#stopping.add(stopping);
    return stopping;
  }

  #notify(): void {
    if (this.#isClosed) return;
    this.#notice ??= setTimeout(() => {
      this.#notice = undefined;
      this.#services.onChange();
    }, NOTIFY_MS).unref();
  }
}
