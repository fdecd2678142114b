// This file finds the scripts that an item's fingerprint covers.
import { isUtf8 } from 'node:buffer';
import path from 'node:path';
import { compareText } from '../../../shared/order.ts';
import type { FoundItem } from '../../tools/audit/item.ts';
import { isPrivateFile } from '../../tools/sensitive-files.ts';
import { readStart } from '../file-hashes.ts';
import type { FoundScript } from '../found-scripts.ts';
import { ScriptSearch } from '../script-search.ts';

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

const MAX_TEXT_BYTES = 256 * 1024;

class ItemSearch extends ScriptSearch {
  #variables = new Map<string, string>();

  item({ source, commands = [], files = [] }: FoundItem): void {
    this.#variables = new Map(Object.entries(source.variables ?? {}));
    for (const name of ['CLAUDE_PROJECT_DIR', 'GEMINI_PROJECT_DIR', 'CURSOR_PROJECT_DIR', 'workspaceFolder'])
      this.#variables.set(name, source.folder);
    for (const file of files) {
      if (file.endsWith(path.sep)) this.found.addFolder(file, /\./, true);
      else this.found.add(file);
    }
    for (const { run, cwd, env = {} } of commands) {
      this.folders = [source.folder];
      if (cwd) this.folders = this.paths(cwd);
      for (const [name, value] of Object.entries(env)) this.variable(name, value, 0);
      if (typeof run === 'string') this.shell(run, 0);
      else this.command([...run], 0);
    }
  }

  protected override expand(text: string): string {
    return super.expand(text.replace(/\$\{?(\w+)\}?/g, (all, name: string) => this.#variables.get(name) ?? all));
  }
}

function toCovered({ name, hash, text: note, file }: FoundScript): CoveredScript {
  if (!file) return { name, hash, note, ...(!note.startsWith('A link to ') && { text: note }) };
  const { realPath, stats } = file;
  const bytes = stats.size > MAX_TEXT_BYTES || isPrivateFile(realPath) ? undefined : readStart(file, MAX_TEXT_BYTES);
  return {
    name,
    hash,
    realPath,
    note,
    ...(bytes && isUtf8(bytes) && !bytes.includes(0) && { text: bytes.toString() }),
  };
}

/** The items are the same one, as several tools read it. The result is sorted by name. */
export function scriptsOf(items: readonly FoundItem[], { root, home }: ScriptScope): CoveredScript[] {
  const search = new ItemSearch(root, home);
  for (const item of items) search.item(item);
  return [...search.found.values()].map(toCovered).sort((a, b) => compareText(a.name, b.name));
}
