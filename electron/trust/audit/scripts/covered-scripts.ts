// This file finds the scripts that an item's fingerprint covers: those that it names, and those that they run in turn.
import { isUtf8 } from 'node:buffer';
import path from 'node:path';
import { compareText } from '../../../../shared/order.ts';
import { encodingOf } from '../../../formats/text-encoding.ts';
import { fingerprintOf } from '../../../protocol/fingerprint.ts';
import type { FoundItem, Source } from '../../../tools/audit/item.ts';
import { readStart } from '../../file-hashes.ts';
import type { FoundScript } from '../../found-scripts.ts';
import type { Code } from '../commands/programs.ts';
import { languageOf } from '../commands/source-code.ts';
import { CommittedFiles, INSTALLED } from './committed-files.ts';
import { ItemSearch } from './item-search.ts';
import { type Launch, MAX_COST, MAX_NAMED_FILES, NamedFiles } from './named-files.ts';
import type { SearchContext } from './word-expansion.ts';

export interface CoveredScript {
  /** The name is the path from the root, and for a package's script also the script's name. */
  name: string;
  hash: string;
  /** The real path is that of a file, which a package's script and a link are not. */
  realPath?: string;
  /** The text is as written, so it may hold secrets. A script whose text is not shown has none. */
  text?: string;
  /** The note describes the script where its text cannot. */
  note: string;
  /** Cautions are looked for in this. A script that is not UTF-8 has it too. */
  code?: Code;
}

export interface ScriptScope {
  /** Only the scripts in this real folder are covered. */
  root: string;
  home: string;
  /** The user's own set-up is audited. */
  isGlobal: boolean;
}

/** The search needs this much of an item. */
type SearchedItem = Pick<FoundItem, 'commands' | 'files'> & { source: Pick<Source, 'path' | 'folder' | 'variables'> };

const MAX_TEXT_BYTES = 256 * 1024;
/** Scripts are followed into each other until they have added this many. */
const MAX_INDIRECT = 200;
const MAX_ITEM_COST = MAX_COST * 4;

const LIMIT_REACHED: CoveredScript = {
  name: '(more scripts, which are not covered)',
  hash: fingerprintOf('not covered'),
  note:
    'The search reached a limit, so the item may run scripts that are not listed, and a change to those does not bring it back. ' +
    `It covers ${MAX_NAMED_FILES} named files, and ${MAX_INDIRECT} more that those run. A very long or deeply nested command also ends it.`,
};

interface NamedScript {
  found: FoundScript;
  /** A file that a command runs has this. */
  launch: Launch | undefined;
  isPrivate: boolean;
}

interface ReadScript {
  script: CoveredScript;
  /** This is searched for further scripts. */
  code?: Code;
}

interface SearchResult {
  named: NamedScript[];
  isTruncated: boolean;
  cost: number;
}

function readScript({ found, launch, isPrivate }: NamedScript): ReadScript {
  const { name, hash, text: about, file, link } = found;
  if (link)
    return {
      script: { name, hash, note: link === 'inside' ? about : `${about}, which lies outside and was not opened.` },
    };
  if (!file)
    return {
      script: { name, hash, text: about, note: "A package's script", code: { language: 'shell', text: about } },
    };
  const described = (...remarks: string[]) => ({
    name,
    hash,
    realPath: file.realPath,
    note: [about, ...remarks].join('. '),
  });
  const unread = 'and what it runs in turn is not covered.';
  if (file.stats.size > MAX_TEXT_BYTES) return { script: described(`It is too long to show, ${unread}`) };
  const bytes = readStart(file, MAX_TEXT_BYTES);
  if (bytes.length < file.stats.size) return { script: described(`It cannot be read, ${unread}`) };
  const text = new TextDecoder(encodingOf(bytes)).decode(bytes);
  // A shell refuses a file only if its first line is not text.
  if (/^[^\n]*\0/.test(text)) return { script: described(`It is not text, ${unread}`) };
  const language = launch?.language ?? languageOf(name, text, launch !== undefined);
  const code = language && { language, text };
  if (isPrivate) return { script: described('It may hold credentials, so it is not shown.'), code };
  if (!isUtf8(bytes) || bytes.includes(0))
    return { script: { ...described('It is not UTF-8 text, so it is not shown.'), code }, code };
  const shown = (...remarks: string[]) => ({ ...described(...remarks), text: bytes.toString(), code });
  if (INSTALLED.test(name) && !/(^|\/)\.?bin\/[^/]*$/.test(name))
    return { script: shown(`It is part of an installed package, ${unread}`) };
  const isForeign = language === 'other' || (launch !== undefined && language === undefined);
  return {
    script: isForeign
      ? shown('Dotdeck does not read its language, so what it runs in turn may not be covered.')
      : shown(),
    code,
  };
}

function cached<T>(cache: Map<string, T>, key: unknown[], make: () => T): T {
  const text = JSON.stringify(key);
  const value = cache.get(text) ?? make();
  cache.set(text, value);
  return value;
}

/** Many items name the same scripts, so one audit reads and searches each once. */
export class CoveredScripts {
  readonly #scope: ScriptScope;
  readonly #committed: CommittedFiles;
  readonly #searches = new Map<string, SearchResult>();
  readonly #read = new Map<string, ReadScript>();

  constructor(scope: ScriptScope) {
    this.#scope = scope;
    this.#committed = new CommittedFiles(scope.root);
  }

  /** The items are the same one, as several tools read it. The result is sorted by name. */
  of(items: readonly SearchedItem[]): CoveredScript[] {
    const covered = new Map<string, CoveredScript>();
    let isTruncated = false;
    for (const item of items) {
      const context = this.#contextOf(item);
      const followed = new Set<string>();
      let [indirect, cost] = [0, 0];
      // The queue grows while it is read, so the nearest scripts come first.
      const queue = [{ ...this.#namedByItem(item, context), isDirect: true }];
      for (const { named: all, isDirect, isTruncated: wasTruncated } of queue) {
        isTruncated ||= wasTruncated;
        for (const named of all) {
          const { name } = named.found;
          // A file is private if any of the names that lead to it is.
          if (named.isPrivate && covered.has(name)) covered.set(name, this.#readOnce(named).script);
          // A script names other files when it is started in another folder.
          const visit = JSON.stringify([name, named.launch?.folders]);
          if (followed.has(visit)) continue;
          const isWithin = isDirect || indirect < MAX_INDIRECT;
          isTruncated ||= !isWithin || cost > MAX_ITEM_COST;
          if (!isWithin) continue;
          followed.add(visit);
          indirect += Number(!isDirect);
          const { script } = this.#readOnce(named);
          if (!covered.has(name)) covered.set(name, cost > MAX_ITEM_COST ? { ...script, code: undefined } : script);
          if (cost > MAX_ITEM_COST) continue;
          const next = this.#namedByScript(named, context);
          cost += next.cost;
          queue.push({ ...next, isDirect: false });
        }
      }
    }
    return [...covered.values(), ...(isTruncated ? [LIMIT_REACHED] : [])].sort((a, b) => compareText(a.name, b.name));
  }

  #contextOf({ source }: SearchedItem): SearchContext {
    const { root, home, isGlobal } = this.#scope;
    const project = isGlobal ? undefined : source.folder;
    return { root, home, project, variables: source.variables ?? {}, file: source.path };
  }

  #search(
    key: unknown[],
    context: SearchContext,
    work: (files: NamedFiles, search: () => ItemSearch) => void,
  ): SearchResult {
    return cached(this.#searches, [key, context], () => {
      const files = new NamedFiles(context.root, this.#committed);
      work(files, () => new ItemSearch(context, files));
      const named = [...files.values()].map((found) => {
        const realPath = found.file?.realPath ?? '';
        return { found, launch: files.launches.get(realPath), isPrivate: files.private.has(realPath) };
      });
      return { named, isTruncated: files.isTruncated, cost: files.cost };
    });
  }

  #namedByItem({ source, commands = [], files: listed = [] }: SearchedItem, context: SearchContext): SearchResult {
    // A hook of the user's own starts in whichever project is open, unless its tool gives it a folder.
    const start = this.#scope.isGlobal && source.folder === context.home ? [] : [source.folder];
    return this.#search([commands, listed, start], context, (files, search) => {
      for (const file of listed) {
        if (/[/\\]$/.test(file)) files.addAll(path.resolve(file));
        else files.add(file);
      }
      for (const command of commands) search().run(command, start);
    });
  }

  #namedByScript(named: NamedScript, context: SearchContext): SearchResult {
    const [{ code }, file] = [this.#readOnce(named), named.found.file?.realPath];
    if (!code || !file) return { named: [], isTruncated: false, cost: 0 };
    const launch = named.launch ?? { folders: context.project ? [context.project] : [], names: [file] };
    return this.#search([launch], { ...context, file }, (_files, search) =>
      search().script(code.text, code.language, launch),
    );
  }

  #readOnce(named: NamedScript): ReadScript {
    const { found, launch, isPrivate } = named;
    const key = [found.name, found.hash, isPrivate, launch !== undefined, launch?.language];
    return cached(this.#read, key, () => readScript(named));
  }
}
