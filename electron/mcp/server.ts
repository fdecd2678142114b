import { setMaxListeners } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { DotdeckError, messageOf, systemCode } from '../../shared/errors.ts';
import type { ServerDetail, ServerStatus } from '../../shared/servers.ts';
import { unlessAborted } from '../base/abort.ts';
import { truncate } from '../base/truncate.ts';
import type { Connection } from './connection.ts';
import { type Challenge, SignInNeeded, timeoutError } from './errors.ts';
import { accountOf, missingVariables, prepareLaunch, type ServerDefinition, settingsFingerprint } from './launch.ts';
import { type ListingKey, listingKeyOf } from './listing-key.ts';
import { saveListing } from './saved-listings.ts';
import { ServerOutput } from './server-output.ts';
import type { McpServices } from './services.ts';
import { ServerLists } from './tool-lists.ts';

const CONNECT_MS = 30_000;
const IDLE_MS = 10 * 60_000;
const BACK_OFF_MS = [250, 1000, 4000];
/** After this long, a crash counts as the first again. */
const STABLE_MS = 60_000;
export const MAX_MESSAGE_CHARACTERS = 4000;

export interface ServerDependencies extends McpServices {
  /** The files and decisions are checked again, which stops this server if it may not run as it is. */
  recheck(): Promise<void>;
  onChange(): void;
  idleMs?: number;
  /** The listing is remembered under this key, and not under the one that `environment` gives. */
  listingKey?: ListingKey;
}

/** A run is one attempt to keep the server going, from its start to its end. */
interface Run {
  lifetime: AbortController;
  ready: Promise<Connection>;
  connection?: Connection;
  runningSince?: number;
  /** The key is that of the settings with which this run started. */
  listingKey?: ListingKey;
  /** These are all the server's tools, whatever its settings switch off. */
  tools?: ServerDetail['tools'];
}

/** A managed server starts when it is needed, restarts after a crash, and stops when it is idle. */
export class ManagedServer {
  definition: ServerDefinition;
  /** The pool keeps the definition's `settingsFingerprint` here, with the variables as they were then. */
  settings: string;
  /** The server sent this challenge when it last asked for a sign-in. */
  challenge: Challenge | undefined;
  readonly lists = new ServerLists();
  readonly #services: ServerDependencies;
  readonly #output: ServerOutput;
  #state: ServerStatus['state'] = 'stopped';
  #message: string | null = null;
  #identity: string | null = null;
  #run: Run | undefined;
  #ended: Promise<unknown> = Promise.resolve();
  #crashes = 0;
  #users = 0;
  #isOnlyMeasured = false;
  #idle: NodeJS.Timeout | undefined;

  constructor(definition: ServerDefinition, dependencies: ServerDependencies) {
    this.definition = definition;
    this.settings = settingsFingerprint(definition, dependencies.environment);
    this.#services = dependencies;
    this.#output = new ServerOutput(dependencies.environment.redactor, () => this.#services.onChange());
  }

  get isActive(): boolean {
    return this.#run !== undefined;
  }

  get isStarting(): boolean {
    return this.#run !== undefined && this.#run.runningSince === undefined;
  }

  get status(): ServerStatus {
    const { environment, vault } = this.#services;
    const { id, key, fields } = this.definition.entry;
    const missing = missingVariables(this.definition, environment);
    const isWaiting = missing && !this.isActive;
    const shown = (text: string | null) => text && truncate(environment.redactor.text(text), MAX_MESSAGE_CHARACTERS);
    return {
      id,
      key,
      state: isWaiting ? 'missing-environment' : this.#state,
      message: shown(isWaiting ? missing.message : this.#message),
      identity: shown(this.#identity),
      isSignedIn: !missing && fields.url !== null && vault.names().includes(accountOf(this.definition, environment)),
    };
  }

  get detail(): ServerDetail {
    return { ...this.lists.show(this.#services.environment.redactor), stderr: this.#output.text };
  }

  /** The server starts if need be, and does not count as idle until `work` is done. */
  use<T>(work: (connection: Connection) => Promise<T>, signal?: AbortSignal): Promise<T> {
    this.#isOnlyMeasured = false;
    return this.#use(work, signal);
  }

  /** The server is listed, and the listing remembered. It then stops, unless something else has used it. */
  async measure(signal: AbortSignal): Promise<void> {
    const wasRunning = this.#run?.runningSince !== undefined;
    if (!this.isActive) this.#isOnlyMeasured = true;
    try {
      await this.#use(async (connection) => {
        if (wasRunning) await unlessAborted(connection.readList('tools'), signal);
        if (this.#run) this.#remember(this.#run);
      }, signal);
    } finally {
      // One that failed keeps its state and message.
      if (this.#isOnlyMeasured && this.#users === 0) await (this.isActive ? this.stop() : this.#ended);
    }
  }

  async #use<T>(work: (connection: Connection) => Promise<T>, signal?: AbortSignal): Promise<T> {
    signal?.throwIfAborted();
    this.#users += 1;
    clearTimeout(this.#idle);
    try {
      return await work(await unlessAborted(this.start(), signal));
    } finally {
      this.#users -= 1;
      this.#restartIdleTimer();
    }
  }

  start(): Promise<Connection> {
    if (this.#run) return this.#run.ready;
    this.#crashes = 0;
    this.#set('starting', null);
    return this.#begin(0).ready;
  }

  /** Calls that are under way fail with `reason`. The promise settles once nothing of the server is left. */
  async stop(reason = new DotdeckError('stopped', 'It was stopped.')): Promise<void> {
    this.#end(reason);
    this.#set('stopped', null);
    await this.#ended;
  }

  /** A note shows a problem, or a hint, that does not change the server's state. */
  note(problem: unknown): void {
    this.#set(this.#state, messageOf(problem));
  }

  #begin(pauseMs: number): Run {
    const lifetime = new AbortController();
    // Every call listens to this signal.
    setMaxListeners(0, lifetime.signal);
    const { promise: ready, resolve, reject } = Promise.withResolvers<Connection>();
    const run: Run = { lifetime, ready };
    this.#run = run;
    // A restart may have nobody waiting for it.
    ready.catch(() => {});
    lifetime.signal.addEventListener('abort', () => reject(lifetime.signal.reason));
    this.#connect(run, pauseMs).then(resolve, (error) => this.#fail(run, error));
    return run;
  }

  async #connect(run: Run, pauseMs: number): Promise<Connection> {
    const { signal } = run.lifetime;
    const [{ Connection }] = await Promise.all([import('./connection.ts'), this.#ended, delay(pauseMs, 0, { signal })]);
    await this.#services.recheck();
    signal.throwIfAborted();

    const { entry, config } = this.definition;
    const launch = prepareLaunch(this.definition, this.#services.environment, this.#services.home);
    if (this.#crashes === 0) this.#output.clear();
    const limitMs = entry.fields.startupTimeout ?? entry.fields.timeout ?? CONNECT_MS;
    const connection = new Connection(launch, {
      ...this.#services,
      id: entry.id,
      workspace: config.workspace,
      output: this.#output,
      limitMs,
      signal,
      onLost: (reason) => this.#fail(run, reason),
      onProblem: (problem) => this.#run === run && this.note(problem),
      onList: (name, listing) => {
        this.lists.setList(name, listing, entry.fields);
        if (name === 'tools') this.#noteTools(run, listing.items as ServerDetail['tools']);
        this.#services.onChange();
      },
      onToolsChanged: () => {
        this.lists.toolsVersion += 1;
      },
    });
    run.connection = connection;
    run.listingKey = this.#services.listingKey ?? listingKeyOf(this.definition, this.#services.environment);
    const key = entry.fields.startupTimeout === undefined ? 'timeout' : 'startupTimeout';
    const limit = setTimeout(() => this.#fail(run, timeoutError('start', limitMs, key)), limitMs);
    await connection.open().finally(() => clearTimeout(limit));
    signal.throwIfAborted();

    run.runningSince = performance.now();
    this.#identity = connection.identity;
    this.lists.setHandshake(connection, entry.fields);
    this.#set('running', this.#crashes > 0 ? `Restarted. ${this.#message}` : this.#message);
    this.#restartIdleTimer();
    return connection;
  }

  /** A server that can change its tools is asked for them after every call, and mostly gives the same. */
  #noteTools(run: Run, tools: ServerDetail['tools']): void {
    if (isDeepStrictEqual(run.tools, tools)) return;
    run.tools = tools;
    try {
      this.#remember(run);
    } catch {
      // The server is of use all the same. Measuring it says what went wrong.
    }
  }

  #remember({ connection, listingKey, tools }: Run): void {
    if (!connection || !listingKey || !tools) return;
    const { store, environment, onListing } = this.#services;
    const { instructions, hasResources } = connection;
    const listing = environment.redactor.results.value({ instructions, tools, hasResources });
    saveListing(store, listingKey, { ...listing, listedAt: Date.now() }, onListing);
  }

  #fail(run: Run, error: unknown): void {
    if (this.#run !== run) return;
    const code = error instanceof DotdeckError ? error.code : 'server';
    const lastOutput = run.connection && this.#output.summary;
    const message = messageOf(error) + (lastOutput ? `\nIts last output:\n${lastOutput}` : '');
    this.#end(new DotdeckError(code, message));

    if (error instanceof SignInNeeded) {
      this.challenge = error.challenge;
      this.#set('needs-sign-in', message);
      return;
    }
    if (performance.now() - (run.runningSince ?? Infinity) > STABLE_MS) this.#crashes = 0;
    // What never came up would fail in the same way again.
    const pauseMs = run.runningSince !== undefined || this.#crashes > 0 ? BACK_OFF_MS[this.#crashes] : undefined;
    if (systemCode(error) === 'missing_environment') this.#set('stopped', null);
    else if (pauseMs === undefined)
      this.#set('failed', this.#crashes > 0 ? `Dotdeck gave up after ${this.#crashes} restarts. ${message}` : message);
    else {
      this.#crashes += 1;
      this.#set('restarting', message);
      this.#begin(pauseMs);
    }
  }

  #end(reason: Error): void {
    const run = this.#run;
    this.#run = undefined;
    clearTimeout(this.#idle);
    run?.lifetime.abort(reason);
    if (run?.connection) this.#ended = Promise.allSettled([this.#ended, run.connection.end()]).then(() => {});
  }

  #restartIdleTimer(): void {
    clearTimeout(this.#idle);
    if (this.#users === 0 && this.#run)
      this.#idle = setTimeout(() => this.stop(), this.#services.idleMs ?? IDLE_MS).unref();
  }

  #set(state: ServerStatus['state'], message: string | null): void {
    this.#state = state;
    this.#message = message;
    this.#services.onChange();
  }
}
