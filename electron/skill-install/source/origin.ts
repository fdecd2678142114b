import type { Address } from './address.ts';
import type { Revision } from './repository.ts';
import type { Snapshot } from './snapshot.ts';

/** An origin is one URL or one local folder, whatever refs are asked of it. */
export interface Origin {
  latest(address: Address): Promise<Snapshot>;
  /** The result is undefined where the source does not have the commit. */
  find(address: Address, commit: string): Promise<Revision | undefined>;
  /** The result is true if the commit is known to be in the history of the address's branch. */
  vouchesFor(address: Address, commit: string): Promise<boolean>;
  /** The repository of the result also has the commits before it. A folder that is not in Git has none. */
  history(address: Address): Promise<Revision | undefined>;
}
