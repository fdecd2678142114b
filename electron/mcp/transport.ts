import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { ServerOutput } from './server-output.ts';
import type { McpServices } from './services.ts';

export interface TransportContext extends McpServices {
  id: string;
  output: ServerOutput;
  /** The link cannot go on, for this reason. */
  onLost(reason: Error): void;
}

/** The way to one server. */
export interface ServerTransport {
  transport: Transport;
  /** Returns once nothing of it is left. It never rejects. */
  end(): Promise<void>;
}
