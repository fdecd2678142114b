import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { ErrorCode, ListRootsRequestSchema, McpError, type Result } from '@modelcontextprotocol/sdk/types.js';
import manifest from '../../package.json' with { type: 'json' };
import { openHttpTransport } from './http-transport.ts';
import type { Launch } from './launch.ts';
import { readError, statusOf } from './sdk-errors.ts';
import { openStdioTransport } from './stdio-transport.ts';
import type { ServerTransport, TransportContext } from './transport.ts';

const CAPABILITIES = { roots: {}, elicitation: { form: {}, url: {} } };

export interface SessionContext extends TransportContext {
  workspace: string | null;
  onNotification(method: string): void;
  onElicitation(params: unknown, withdrawn: AbortSignal): Promise<Result>;
  /** The SDK leaves a call waiting when the stream that would bring its answer breaks. */
  onBrokenStream(): void;
}

/** A session is one handshake with a server, and the transport that it was made over. */
export class Session {
  readonly client = new Client({ name: 'dotdeck', version: manifest.version }, { capabilities: CAPABILITIES });
  readonly #transport: Promise<ServerTransport>;
  readonly #pending = new Set<Promise<unknown>>();
  /** The SDK overlooks the cancellation of request 0, which is the first that most servers send. */
  readonly #firstWithdrawn = new AbortController();

  constructor(launch: Launch, context: SessionContext) {
    this.#transport = (async () =>
      launch.transport === 'stdio' ? openStdioTransport(launch, context) : openHttpTransport(launch, context))();
    const { workspace } = context;
    this.client.setRequestHandler(ListRootsRequestSchema, () => ({
      roots: workspace ? [{ uri: pathToFileURL(workspace).href, name: path.basename(workspace) }] : [],
    }));
    this.client.fallbackRequestHandler = async ({ method, params }, { signal, requestId }) => {
      const withdrawn = requestId === 0 ? AbortSignal.any([signal, this.#firstWithdrawn.signal]) : signal;
      if (method === 'elicitation/create') return context.onElicitation(params, withdrawn);
      throw new McpError(ErrorCode.MethodNotFound, 'Method not found');
    };
    this.client.fallbackNotificationHandler = async ({ method }) => context.onNotification(method);
    this.client.onerror = ({ message }) => {
      if (/^(SSE stream disconnected|Maximum reconnection)/.test(message)) context.onBrokenStream();
    };
  }

  async open(timeout: number): Promise<void> {
    const { transport } = await this.#transport;
    // The SDK keeps this handler, and calls it before its own.
    transport.onmessage = (message) => {
      const isCancellation = 'method' in message && message.method === 'notifications/cancelled';
      if (isCancellation && message.params?.requestId === 0) this.#firstWithdrawn.abort();
    };
    await this.client.connect(transport, { timeout });
  }

  /** `retire` waits until `work` is done. */
  use<T>(work: (session: Session) => Promise<T>): Promise<T> {
    const done = work(this).finally(() => this.#pending.delete(done));
    this.#pending.add(done);
    return done;
  }

  /** A session has expired if the server refused a request because it has forgotten the session. */
  async hasExpired(error: unknown, timeout: number): Promise<boolean> {
    const isRefusal = (refusal: unknown) => [400, 404].includes(statusOf(refusal));
    if (!isRefusal(error) || !this.client.transport?.sessionId) return false;
    const { code, message } = readError(error);
    if (statusOf(error) === 404 && (code === undefined || /session/i.test(message))) return true;
    // Many servers say 400, as they do for a bad argument, and a tool that ran may pass on a 404. Then a ping is answered.
    return this.client.ping({ timeout }).then(() => false, isRefusal);
  }

  /** The session ends once the requests that were sent in it have their answers. */
  async retire(): Promise<void> {
    await Promise.allSettled(this.#pending);
    await this.end();
  }

  async end(): Promise<void> {
    const transport = await this.#transport.catch(() => undefined);
    await transport?.end();
    await this.client.close();
  }
}
