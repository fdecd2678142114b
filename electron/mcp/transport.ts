import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { ServerOutput } from './server-output.ts';
import type { McpServices } from './services.ts';

export interface TransportContext extends McpServices {
  id: string;
  output: ServerOutput;
  /** The transport calls this with the reason when it cannot go on. */
  onLost(reason: Error): void;
}

/** The SDK's transport to one server is paired with a way to end it completely. */
export interface ServerTransport {
  transport: Transport;
  /** The promise settles once no process or session is left. It never rejects. */
  end(): Promise<void>;
}
