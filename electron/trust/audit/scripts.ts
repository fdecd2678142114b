// This file finds the scripts that an item's fingerprint covers.
import type { FoundItem } from '../../tools/audit/item.ts';
import { FoundScripts } from '../found-scripts.ts';

export interface CoveredScript {
  /** The name is the path from the root, and for a package's script also the script's name. */
  name: string;
  hash: string;
  /** The real path is that of a file, which a package's script and a link to the outside are not. */
  realPath?: string;
  /** The text is as written, so it may hold secrets. A script whose text is not shown has none. */
  text?: string;
  /** The note describes the script where its text cannot. */
  note: string;
}

export interface ScriptScope {
  /** Only the scripts in this real folder are covered. */
  root: string;
  home: string;
}

/** The items are the same one, as several tools read it. The result is sorted by name. */
export function scriptsOf(items: readonly FoundItem[], { root }: ScriptScope): CoveredScript[] {
  const found = new FoundScripts(root);
  for (const { files = [] } of items) for (const file of files) found.add(file);
  return found.sorted().map(({ name, hash, text }) => ({ name, hash, note: text }));
}
