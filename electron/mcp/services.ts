import type { Environment } from '../secrets/environment.ts';
import type { Vault } from '../secrets/vault.ts';
import type { Store } from '../store/store.ts';

/** MCP servers need these parts of the process that runs them. */
export interface McpServices {
  /** The home is Dotdeck's own folder. */
  home: string;
  store: Store;
  environment: Environment;
  vault: Vault;
  /** The function shows a sign-in page. It is absent where nobody is there to see one. */
  openBrowser?: (url: string) => Promise<void>;
  /** This is called when a server's remembered listing changes. */
  onListing?: () => void;
}
