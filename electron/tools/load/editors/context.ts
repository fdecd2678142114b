// Cursor and VS Code look in different places, but treat what they find there alike. A context holds one's answer so far.
import path from 'node:path';
import { isInUse, type LoadedKind, TOOL_NAMES } from '../../../../shared/loading.ts';
import { quote } from '../../../base/diagnostics.ts';
import { EntryList, type EntryName } from '../entries.ts';
import type { Failure, Files } from '../files.ts';
import { renameFix } from '../fixes.ts';
import { shownPath } from '../folders.ts';
import type { LoadedEntry, Start, Verdict } from '../loader.ts';
import { nameSome, shadowedByName } from '../names.ts';
import { asFrontMatter, type FrontMatter } from './front-matter.ts';

/** An origin says how the editor came to look in a place. */
export interface Origin {
  /** This settings file or manifest gave the place. */
  namedIn?: string;
  plugin?: string;
  /** A setting switches off all that is there. */
  off?: Verdict;
}

export interface MisnamedRule {
  id: string;
  path: string;
  rightName: string;
}

export class Context extends EntryList {
  readonly editor: string;
  readonly files: Files;
  readonly start: Start;
  readonly #seen = new Set<string>();

  constructor(tool: 'cursor' | 'vscode', files: Files, start: Start) {
    super(TOOL_NAMES[tool]);
    this.editor = TOOL_NAMES[tool];
    this.files = files;
    this.start = start;
  }

  shown(file: string): string {
    return shownPath(file, this.start);
  }

  /** The result is true once for each file, since two places may be one, as they are when the editor opens the home. */
  takes(file: string): boolean {
    if (this.#seen.has(file) || !this.files.isFile(file)) return false;
    this.#seen.add(file);
    return true;
  }

  addFrom({ plugin, off }: Origin, entry: LoadedEntry): LoadedEntry {
    return this.add({ ...entry, ...(plugin && { plugin }), ...off });
  }

  addFailed(origin: Origin, name: EntryName, failure: Failure): LoadedEntry {
    if (origin.off) return this.addFrom(origin, { ...name, ...origin.off });
    return this.addUnread({ ...name, ...(origin.plugin && { plugin: origin.plugin }) }, failure);
  }

  /** `judge` gives a Markdown file its state from its front matter. A file that is not read keeps the one in `name`. */
  addDocument(origin: Origin, name: EntryName, judge: (frontMatter: FrontMatter) => Verdict): LoadedEntry | undefined {
    if (!this.takes(name.path)) return undefined;
    const { value: frontMatter, failure } = this.files.parse(name.path, asFrontMatter, origin.namedIn);
    if (failure) return this.addFailed(origin, name, failure);
    const description = name.kind === 'instructions' ? undefined : frontMatter.text('description');
    return this.addFrom(origin, { ...name, ...(description && { description }), ...judge(frontMatter) });
  }

  /** The first entry of each name wins. */
  shadowRepeats(kind: LoadedKind): void {
    for (const [winner, ...losers] of this.#repeats(kind)) {
      const verdict = shadowedByName(this.editor, kind, winner.path, this.start);
      for (const entry of losers) Object.assign(entry, verdict);
    }
  }

  /** No winner is documented, so the entries keep their states and name each other. */
  noteRepeats(kind: LoadedKind): void {
    const realPath = (entry: LoadedEntry) => this.files.realPath(entry.path);
    for (const group of this.#repeats(kind)) {
      const [first] = group;
      const second = group.find((entry) => realPath(entry) !== realPath(first));
      if (!second) continue;
      for (const entry of group) {
        const other = realPath(entry) === realPath(first) ? second : first;
        entry.reason += ` ${this.shown(other.path)} has the same name, and the documentation does not say which wins.`;
        entry.related = [other.path];
      }
    }
  }

  /** One finding names all the skills that lack a description. */
  reportUndescribed(skills: readonly LoadedEntry[], consequence: string): void {
    const own = skills.filter(({ state, plugin }) => isInUse(state) && plugin === undefined);
    if (!own[0]) return;
    const listed = nameSome(own.map(({ id }) => quote(id)));
    const subject = own.length === 1 ? `The skill ${listed} has` : `The skills ${listed} have`;
    this.find({
      code: 'skill_undescribed',
      message: `${subject} no description, so ${consequence}`,
      path: own[0].path,
    });
  }

  /** A rule has the wrong ending. That is no slip if the editor gets the same text anyway, or is sent to the file. */
  addMisnamedRules(misnamed: readonly MisnamedRule[], reason: string): void {
    if (misnamed.length === 0) return;
    const { files } = this;
    const used = this.entries.filter(({ kind, state }) => isInUse(state) && /^(rule|instructions)$/.test(kind));
    const text = used.flatMap((entry) => (entry.isUnopened ? [] : (files.read(entry.path).value ?? []))).join('\n');
    const realPaths = new Set(used.map((entry) => files.realPath(entry.path)));
    for (const { id, path: file, rightName } of misnamed) {
      if (realPaths.has(files.realPath(file)) || !this.takes(file)) continue;
      const [folder, name] = [path.dirname(file), path.basename(file)];
      const isMeant = files.exists(path.join(folder, rightName)) || text.includes(name);
      // Behind a link, the file may need its name for another tool.
      const mayRename = !isMeant && files.realPath(folder) === folder;
      const fix = mayRename && renameFix(files, file, rightName);
      this.add({ kind: 'rule', id, path: file, state: 'ignored', reason, ...(fix && { fix }) });
      if (!isMeant) this.find({ code: 'ignored_file', message: reason, path: file, ...(fix && { fix }) });
    }
  }

  #repeats(kind: LoadedKind): [LoadedEntry, ...LoadedEntry[]][] {
    const used = this.entries.filter((entry) => entry.kind === kind && isInUse(entry.state));
    const groups = [...Map.groupBy(used, ({ id }) => id).values()];
    return groups.filter((group): group is [LoadedEntry, ...LoadedEntry[]] => group.length > 1);
  }
}

/** Such a file tells people about its folder, and is meant for no agent. */
export const isReadme = (file: string) => /^(readme|license|changelog)\b/i.test(path.basename(file));

/** A long list would bury the rest of a reason. */
export function namePatterns(globs: readonly string[]): string {
  return globs.length > 3 ? `${globs.slice(0, 3).join(', ')} or its other patterns` : globs.join(' or ');
}
