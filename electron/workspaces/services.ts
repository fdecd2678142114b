import type { Knowledge } from '../knowledge/knowledge.ts';
import type { Environment } from '../secrets/environment.ts';
import type { Vault } from '../secrets/vault.ts';
import type { Store } from '../store/store.ts';
import type { Decisions } from '../trust/decisions.ts';

/** All the workspaces of one process share these services. */
export interface Services {
  /** The home is Dotdeck's own folder. */
  home: string;
  store: Store;
  decisions: Decisions;
  environment: Environment;
  vault: Vault;
  knowledge: Knowledge;
  /** The browser shows a sign-in page. There is none where nobody is there to see it. */
  openBrowser?: (url: string) => Promise<void>;
  /** This is called when a server's remembered listing changes. */
  onListing?: () => void;
  /** A decision calls this to take effect in every open workspace. */
  onDecision(): Promise<void>;
}
