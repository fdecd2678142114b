import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { OutputTail } from './server-output.ts';
import type { McpServices } from './services.ts';

export interface LinkContext extends McpServices {
  id: string;
  output: OutputTail;
  /** The link cannot go on, for this reason. */
  onLost(reason: Error): void;
}

/** The way to one server. */
export interface Link {
  transport: Transport;
  /** Returns once nothing of it is left. It never rejects. */
  end(): Promise<void>;
}
