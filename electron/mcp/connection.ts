// The SDK is slow to load, so nothing imports this file or `oauth.ts` before a server is needed.
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import {
  type CallToolResult,
  CallToolResultSchema,
  ErrorCode,
  ListRootsRequestSchema,
  McpError,
} from '@modelcontextprotocol/sdk/types.js';
import manifest from '../../package.json' with { type: 'json' };
import { DotdeckError, messageOf, systemCode } from '../errors.ts';
import { unlessAborted } from './abort.ts';
import { SignInNeeded, serverFailure, timedOut } from './failures.ts';
import { openHttpLink } from './http-link.ts';
import type { Launch } from './launch.ts';
import type { Link, LinkContext } from './link.ts';
import { coalesced, type ListName, type Lists, readList } from './lists.ts';
import { openStdioLink } from './stdio-link.ts';

const LIST_NAMES: readonly ListName[] = ['tools', 'resources', 'prompts'];

export interface ConnectionContext extends LinkContext {
  workspace: string | null;
  /** Aborts, with the reason, when the connection is over. */
  signal: AbortSignal;
  onLists(lists: Partial<Lists>): void;
  /** It says that its tools have changed. `toolsRead` waits for the new list. */
  onToolsChanged(): void;
  /** Something went wrong that the server can run without. */
  onProblem(problem: Error): void;
}

/** Whether an HTTP server has gone, or has forgotten the session. */
const isGone = (error: unknown) =>
  systemCode(error) === 'unreachable' || (error instanceof StreamableHTTPError && [400, 404].includes(error.code ?? 0));

function explain(error: unknown, what: string, limitMs: number): Error {
  if (error instanceof DotdeckError) return error;
  if (error instanceof McpError && error.code === ErrorCode.RequestTimeout) return timedOut(what, limitMs);
  const status = error instanceof StreamableHTTPError && Number(error.code) > 0 ? ` (HTTP ${error.code})` : '';
  return serverFailure(`It could not ${what}${status}: ${messageOf(error)}`);
}

/** One session with one server. */
export class Connection {
  readonly #client = new Client({ name: 'dotdeck', version: manifest.version }, { capabilities: { roots: {} } });
  readonly #context: ConnectionContext;
  readonly #link: Promise<Link>;
  #toolsRead: Promise<unknown> = Promise.resolve();

  constructor(launch: Launch, context: ConnectionContext) {
    this.#context = context;
    this.#link = (async () =>
      launch.transport === 'stdio' ? openStdioLink(launch, context) : openHttpLink(launch, context))();
    const { workspace } = context;
    this.#client.setRequestHandler(ListRootsRequestSchema, () => ({
      roots: workspace ? [{ uri: pathToFileURL(workspace).href, name: path.basename(workspace) }] : [],
    }));
  }

  get identity(): string {
    const { name = '', version = '' } = this.#client.getServerVersion() ?? {};
    return `${name} ${version}`.trim();
  }

  get instructions(): string {
    return this.#client.getInstructions()?.trim() ?? '';
  }

  /** Shakes hands and reads the lists. */
  async open(timeout: number): Promise<void> {
    const { transport } = await this.#link;
    const { onLists, onProblem } = this.#context;
    await this.#ask('start', timeout, this.#client.connect(transport, { timeout }));

    const lists = LIST_NAMES.map((name) => {
      const read = async () =>
        onLists({
          [name]: await this.#ask(
            `list its ${name}`,
            timeout,
            readList(this.#client, name, { timeout }),
            name === 'tools',
          ),
        });
      return { name, reread: coalesced(read) };
    });
    this.#client.fallbackNotificationHandler = async ({ method }) => {
      const list = lists.find(({ name }) => method === `notifications/${name}/list_changed`);
      const read = list?.reread().catch(onProblem);
      if (!read || list?.name !== 'tools') return;
      this.#toolsRead = read;
      this.#context.onToolsChanged();
    };
    // The SDK leaves a call waiting when the stream that would bring its answer breaks, so ask if anyone is there.
    const probe = coalesced(async () => void (await this.#ask('answer', timeout, this.#client.ping({ timeout }))));
    this.#client.onerror = ({ message }) => {
      if (/^(SSE stream disconnected|Maximum reconnection)/.test(message)) probe().catch(() => {});
    };
    // Tools are what a server is for; it is still of use without its other lists.
    await Promise.all(lists.map(({ name, reread }) => (name === 'tools' ? reread() : reread().catch(onProblem))));
  }

  /** Waits until the latest notice of changed tools has been followed. */
  async toolsRead(): Promise<void> {
    await this.#toolsRead;
  }

  async call(
    name: string,
    input: Record<string, unknown>,
    timeout: number,
    signal?: AbortSignal,
  ): Promise<CallToolResult> {
    signal?.throwIfAborted();
    // The SDK never stops listening to a signal, and would cancel a call that is long over.
    const cancel = new AbortController();
    const abort = () => cancel.abort('Cancelled.');
    const signals = [this.#context.signal, ...(signal ? [signal] : [])];
    for (const each of signals) each.addEventListener('abort', abort);
    try {
      const request = { method: 'tools/call', params: { name, arguments: input } } as const;
      const answer = this.#client.request(request, CallToolResultSchema, { timeout, signal: cancel.signal });
      return await this.#ask(`finish the call of "${name}"`, timeout, answer);
    } finally {
      for (const each of signals) each.removeEventListener('abort', abort);
    }
  }

  async end(): Promise<void> {
    const link = await this.#link.catch(() => undefined);
    await link?.end();
    await this.#client.close();
  }

  async #ask<T>(what: string, limitMs: number, answer: Promise<T>, isVital = true): Promise<T> {
    const { signal, onLost } = this.#context;
    try {
      return await unlessAborted(answer, signal);
    } catch (error) {
      signal.throwIfAborted();
      const failure = explain(error, what, limitMs);
      if (isVital && (error instanceof SignInNeeded || isGone(error))) onLost(failure);
      throw failure;
    }
  }
}
