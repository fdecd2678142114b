import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { Services } from '../workspaces/services.ts';
import type { OutputTail } from './output-tail.ts';

export interface LinkContext extends Pick<Services, 'store' | 'environment' | 'vault'> {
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
