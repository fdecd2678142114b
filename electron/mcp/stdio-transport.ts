// The SDK's own stdio transport ends only the process that it started, which orphans a server behind `npx`.
import type { Readable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { DEFAULT_INHERITED_ENV_VARS } from '@modelcontextprotocol/sdk/client/stdio.js';
import { serializeMessage } from '@modelcontextprotocol/sdk/shared/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { type JSONRPCMessage, JSONRPCMessageSchema } from '@modelcontextprotocol/sdk/types.js';
import { DotdeckError, messageOf, systemCode } from '../../shared/errors.ts';
import { type OwnedProcess, spawnOwned } from '../processes/spawn.ts';
import { MAX_MESSAGE_BYTES, serverError, tooLargeError } from './errors.ts';
import { parseMessages } from './json-rpc.ts';
import type { StdioLaunch } from './launch.ts';
import type { ServerTransport, TransportContext } from './transport.ts';

const LAST_OUTPUT_MS = 250;
/** The end of its input asks a server to finish. It gets this long before it is sent a signal. */
const FLUSH_MS = 1000;

async function start({ command, args, env: own, cwd }: StdioLaunch, context: TransportContext): Promise<OwnedProcess> {
  const inherited = DEFAULT_INHERITED_ENV_VARS.map((name) => [name, context.environment.get(name)]);
  const forNetwork = await context.environment.network.variables(own);
  const env: Record<string, string | undefined> = { ...Object.fromEntries(inherited), ...forNetwork, ...own };
  try {
    return await spawnOwned(context.store, command, args, { cwd, env, label: `MCP server ${context.id}` });
  } catch (error) {
    if (error instanceof DotdeckError) throw error;
    if (systemCode(error) !== 'ENOENT') throw serverError(`Its command cannot be run: ${messageOf(error)}.`);
    const hint = /\s/.test(command) ? ' Arguments belong in "args".' : '';
    const searched = /[/\\]/.test(command) ? `It was to run in ${cwd}` : `The PATH searched: ${env.PATH}`;
    throw serverError(`Its command "${command}" was not found.${hint} ${searched}`);
  }
}

/** The pause after each chunk makes a flooding server wait, instead of everything else. */
async function readThrottled(stream: Readable, take: (chunk: string) => void): Promise<void> {
  try {
    for await (const chunk of stream.setEncoding('utf8')) {
      take(chunk);
      await delay(1);
    }
  } catch {
    // The stream was destroyed as the transport ended.
  }
}

function parse(line: string): JSONRPCMessage[] {
  const messages = /^(\[\s*)?\{/.test(line) ? parseMessages(line) : [];
  return messages.flatMap((message) => JSONRPCMessageSchema.safeParse(message).data ?? []);
}

export async function openStdioTransport(launch: StdioLaunch, context: TransportContext): Promise<ServerTransport> {
  const { child, exited, end } = await start(launch, context);
  const [stderr, strays] = [context.output.writer(), context.output.writer()];
  const transport: Transport = {
    start: async () => {},
    send: async (message) => void child.stdin.write(serializeMessage(message)),
    close: async () => transport.onclose?.(),
  };

  /** A server that asks something once its input has ended would wait in vain. */
  let onRequest = () => {};
  let [unfinished, unfinishedBytes] = ['', 0];
  function takeOutput(chunk: string): void {
    const lines = chunk.split('\n');
    unfinishedBytes += Buffer.byteLength(lines[0] ?? '');
    if (unfinishedBytes > MAX_MESSAGE_BYTES) {
      unfinished = '';
      context.onLost(tooLargeError());
      return;
    }
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    if (lines.length > 0) unfinishedBytes = Buffer.byteLength(unfinished);
    let stray = '';
    for (const line of lines.map((each) => each.trim()).filter(Boolean)) {
      const messages = parse(line);
      if (messages.length === 0) stray += `[stdout, not JSON-RPC] ${line}\n`;
      for (const message of messages) {
        if ('method' in message && 'id' in message) onRequest();
        transport.onmessage?.(message);
      }
    }
    strays.push(stray);
  }

  const read = Promise.all([readThrottled(child.stdout, takeOutput), readThrottled(child.stderr, stderr.push)]).then(
    () => {
      takeOutput('\n');
      stderr.flush();
      strays.flush();
    },
  );
  void exited.then(async ({ code, signal }) => {
    // A descendant may hold the pipes open.
    await Promise.race([read, delay(LAST_OUTPUT_MS, undefined, { ref: false })]);
    context.onLost(serverError(signal ? `It was ended by ${signal}.` : `It exited with code ${code}.`));
  });

  return {
    transport,
    async end() {
      child.stdin.end();
      const asked = new Promise<void>((resolve) => {
        onRequest = resolve;
      });
      await Promise.race([exited, asked, delay(FLUSH_MS, undefined, { ref: false })]);
      await end();
      for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
      await read;
    },
  };
}
