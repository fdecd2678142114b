import type { Knowledge } from '../knowledge/knowledge.ts';
import type { Environment } from '../secrets/environment.ts';
import type { Vault } from '../secrets/vault.ts';
import type { Store } from '../store/store.ts';
import type { Decisions } from '../trust/decisions.ts';

/** What all the workspaces of one process share. */
export interface Services {
  /** Dotdeck's own folder. */
  home: string;
  store: Store;
  decisions: Decisions;
  environment: Environment;
  vault: Vault;
  knowledge: Knowledge;
  /** Shows a sign-in page; absent where nobody is there to see it. */
  openBrowser?: (url: string) => Promise<void>;
  /** Puts a decision into effect in every open workspace. */
  onDecision(): Promise<void>;
}
