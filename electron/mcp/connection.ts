// The SDK is slow to load, so nothing imports this file or `oauth.ts` before a server is needed.
import { setTimeout as delay } from 'node:timers/promises';
import { type CallToolResult, type Request, type Result, ResultSchema } from '@modelcontextprotocol/sdk/types.js';
import { systemCode } from '../../shared/errors.ts';
import { unlessAborted } from '../base/abort.ts';
import { type ActiveCall, ActiveCalls, type Caller } from './calls.ts';
import { pagesRequiredBy, readElicitation, replyTo } from './elicitation.ts';
import { SignInNeeded, serverError } from './errors.ts';
import type { Launch } from './launch.ts';
import { readError, statusOf, toServerError } from './sdk-errors.ts';
import { Session } from './session.ts';
import { type Listing, type ListName, readList } from './tool-lists.ts';
import { readCallResult, readResourceResult } from './tool-results.ts';
import type { TransportContext } from './transport.ts';

const LIST_NAMES: readonly ListName[] = ['tools', 'resources', 'prompts'];
/** A timer can be no longer than this. A call has a deadline of its own, in place of the SDK's. */
const NEVER_MS = 2 ** 31 - 1;
/** A call's result waits this long for the list of tools that follows it. */
const CHECK_TOOLS_MS = 2000;
const COALESCE_MS = 50;

export interface ConnectionContext extends TransportContext {
  workspace: string | null;
  /** The limit applies to a handshake, a page of a list or a ping. */
  limitMs: number;
  /** The signal aborts, with the reason, when the connection is over. */
  signal: AbortSignal;
  onList<Name extends ListName>(name: Name, listing: Listing<Name>): void;
  /** The server says that its tools have changed. `toolsRead` waits for the new list. */
  onToolsChanged(): void;
  /** Something went wrong that the server can run without. */
  onProblem(problem: Error): void;
}

/** A connection to one server outlasts an HTTP session that expires. */
export class Connection {
  readonly #launch: Launch;
  readonly #context: ConnectionContext;
  readonly #calls: ActiveCalls;
  readonly #readers = new Map(LIST_NAMES.map((name) => [name, coalesced(() => this.#fetchList(name))]));
  /** The map holds every session that has not ended, with the renewal that replaces it if it has expired. */
  readonly #sessions = new Map<Session, Promise<void> | undefined>();
  #session: Session;
  #toolsRead: Promise<unknown> = Promise.resolve();

  constructor(launch: Launch, context: ConnectionContext) {
    this.#launch = launch;
    this.#context = context;
    this.#calls = new ActiveCalls(context.environment.redactor, context.signal);
    this.#session = this.#newSession();
  }

  get identity(): string {
    const { name = '', version = '' } = this.#session.client.getServerVersion() ?? {};
    return `${name} ${version}`.trim();
  }

  get instructions(): string {
    return this.#session.client.getInstructions()?.trim() ?? '';
  }

  get hasResources(): boolean {
    return this.#session.client.getServerCapabilities()?.resources !== undefined;
  }

  /** Opening makes the handshake and reads the server's lists. */
  async open(): Promise<void> {
    await this.#waitFor('start', this.#session.open(this.#context.limitMs));
    // Tools are what a server is for; it is still of use without its other lists.
    await Promise.all(
      [...this.#readers].map(([name, read]) => (name === 'tools' ? read() : read().catch(this.#context.onProblem))),
    );
  }

  /** The promise settles once the tools have been read again after the latest notice that they changed. */
  async toolsRead(): Promise<void> {
    await this.#toolsRead;
  }

  /** The notice that a call has changed the tools can come after its result, and over HTTP it mostly does. */
  async checkTools(): Promise<void> {
    if (!this.#session.client.getServerCapabilities()?.tools?.listChanged) return;
    const read = this.readList('tools').catch(this.#context.onProblem);
    await Promise.race([read, delay(CHECK_TOOLS_MS, undefined, { ref: false })]);
  }

  async readList(name: ListName): Promise<void> {
    await this.#readers.get(name)?.();
  }

  async call(name: string, input: Record<string, unknown>, limitMs: number, caller: Caller): Promise<CallToolResult> {
    const request = { method: 'tools/call', params: { name, arguments: input } };
    return readCallResult(await this.#perform(`finish the call of "${name}"`, request, limitMs, caller));
  }

  async read(uri: string, limitMs: number, caller: Caller): Promise<CallToolResult> {
    const request = { method: 'resources/read', params: { uri } };
    return readResourceResult(await this.#perform('read the resource', request, limitMs, caller));
  }

  async end(): Promise<void> {
    await Promise.all([...this.#sessions.keys()].map((session) => session.end()));
  }

  #newSession(): Session {
    const probe = coalesced(() => this.#probe(session));
    const session: Session = new Session(this.#launch, {
      ...this.#context,
      onNotification: (method) => {
        const name = LIST_NAMES.find((each) => method === `notifications/${each}/list_changed`);
        if (name) this.#readAgain(name);
      },
      onElicitation: (params, withdrawn) => this.#elicit(params, withdrawn),
      onBrokenStream: () => void probe().catch(() => {}),
    });
    this.#sessions.set(session, undefined);
    return session;
  }

  async #fetchList(name: ListName): Promise<void> {
    const { limitMs, onList } = this.#context;
    const session = this.#session;
    const { client } = session;
    const requestPage = (cursor: unknown) =>
      client.request({ method: `${name}/list`, params: { cursor } }, ResultSchema, { timeout: limitMs });
    const listing = readList(name, client.getServerCapabilities()?.[name] && requestPage);
    try {
      onList(name, await this.#waitFor(`list its ${name}`, listing, name === 'tools'));
    } catch (error) {
      // A session that is being replaced may refuse the request, and the new one reads every list again.
      if (session === this.#session && !this.#sessions.get(session)) throw error;
    }
  }

  #readAgain(name: ListName): void {
    const read = this.readList(name).catch(this.#context.onProblem);
    if (name !== 'tools') return;
    this.#toolsRead = read;
    this.#context.onToolsChanged();
  }

  /** A ping tells whether the session has gone, so that its calls do not wait for their time limit. */
  async #probe(session: Session): Promise<void> {
    try {
      await session.client.ping({ timeout: this.#context.limitMs });
    } catch (error) {
      if (session !== this.#session || this.#sessions.get(session)) return session.end();
      if (isFatal(error) || [400, 404].includes(statusOf(error))) this.#context.onLost(toServerError(error, 'answer'));
    }
  }

  async #elicit(params: unknown, withdrawn: AbortSignal): Promise<Result> {
    const request = readElicitation(params, this.#context.id);
    const call = this.#calls.likelySource;
    if (call) return replyTo(request, await call.ask(request, withdrawn));
    this.#context.onProblem(serverError(`It asked for input outside any call, and was declined: ${request.message}`));
    return { action: 'decline' };
  }

  #perform(what: string, request: Request, limitMs: number, caller: Caller): Promise<Result> {
    const work = async (call: ActiveCall) => {
      try {
        return await this.#send(request, call);
      } catch (error) {
        const pages = pagesRequiredBy(readError(error), this.#context.id);
        if (pages.length === 0) throw error;
        for (const page of pages) if ((await call.ask(page)).action !== 'accept') throw error;
        return this.#send(request, call);
      }
    };
    return this.#waitFor(what, this.#calls.run(what, limitMs, caller, work));
  }

  /** A request that an expired session refused has had no effect, so it is sent once more in a new one. */
  #send(request: Request, { signal, onProgress }: ActiveCall): Promise<Result> {
    const sendIn = ({ client }: Session) =>
      client.request(request, ResultSchema, { timeout: NEVER_MS, signal, onprogress: onProgress });
    return this.#session.use(async (session) => {
      try {
        return await sendIn(session);
      } catch (error) {
        if (!(await session.hasExpired(error, this.#context.limitMs))) throw error;
        const renewal = this.#sessions.get(session) ?? this.#renew(session);
        this.#sessions.set(session, renewal);
        await renewal;
        return this.#session.use(sendIn);
      }
    });
  }

  async #renew(expired: Session): Promise<void> {
    const { signal, limitMs, onLost } = this.#context;
    signal.throwIfAborted();
    const session = this.#newSession();
    try {
      await session.open(limitMs);
    } catch (error) {
      onLost(toServerError(error, 'start a new session', limitMs));
      throw error;
    }
    this.#session = session;
    void expired.retire().then(() => this.#sessions.delete(expired));
    for (const name of LIST_NAMES) this.#readAgain(name);
  }

  async #waitFor<T>(what: string, answer: Promise<T>, isRequired = true): Promise<T> {
    const { signal, limitMs, onLost } = this.#context;
    try {
      return await unlessAborted(answer, signal);
    } catch (error) {
      signal.throwIfAborted();
      const failure = toServerError(error, what, limitMs);
      if (isRequired && isFatal(error)) onLost(failure);
      throw failure;
    }
  }
}

function isFatal(error: unknown): boolean {
  return error instanceof SignInNeeded || systemCode(error) === 'unreachable';
}

/** However often it is asked for, `work` runs once at a time, and once more for all who asked meanwhile. */
function coalesced(work: () => Promise<void>): () => Promise<void> {
  let rested: Promise<unknown> = Promise.resolve();
  let next: Promise<void> | undefined;
  return () => {
    if (next) return next;
    next = rested.then(() => {
      next = undefined;
      return work();
    });
    rested = next.catch(() => {}).then(() => delay(COALESCE_MS));
    return next;
  };
}
