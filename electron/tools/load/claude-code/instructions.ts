// This file decides which instructions and rules Claude Code reads, and in which order.
import path from 'node:path';
import { isInside } from '../../../fs/confinement.ts';
import { isToolFolderName } from '../agent-names.ts';
import { agentFoldersBelow, foldersDownTo, relativeName } from '../folders.ts';
import type { LoadedEntry, ToolFix, Verdict } from '../loader.ts';
import type { Context, Scope } from './context.ts';
import { InstructionReader, type Source, type Taken } from './instruction-reader.ts';
import { autoMemory } from './memory.ts';

const CLAUDE_FILES = ['CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md'];
const AGENTS_FILES = ['AGENTS.md', '.claude/AGENTS.md'];

/** A built-in plugin reads `AGENTS.md`. Its settings go by its present name or by its first. */
const AGENTS_PLUGINS = ['cc-plugin-agents-md@builtin', 'agents-md@builtin'];
const [FALLBACK, BOTH] = ['claude-md-or-agents-md', 'claude-md-and-agents-md'];
const MODES = [FALLBACK, BOTH, 'claude-md', 'managed-only'];
const OLDER_MODES = new Map<unknown, string>([
  ['agents-fallback', FALLBACK],
  ['both', BOTH],
  ['none', 'managed-only'],
]);

interface Mode {
  name: string;
  /** The mode gives this to the files that it leaves out. */
  verdict?: Verdict;
}

function modeOf(context: Context): Mode {
  const first = (at: (id: string) => string[], scopes?: Scope[]) =>
    AGENTS_PLUGINS.flatMap((id) => context.setting(at(id), scopes) ?? [])[0];
  const enabled = first((id) => ['enabledPlugins', id]);
  if (enabled?.value === false)
    return {
      name: 'claude-md',
      verdict: context.disabledBy(enabled.file.path, 'switches off the reading of AGENTS.md'),
    };
  const option = (key: string) => first((id) => ['pluginConfigs', id, 'options', key], ['user', 'managed']);
  const [chosen, older] = [option('instructionFiles'), option('projectInstructions')];
  const named = MODES.find((mode) => mode === chosen?.value && mode !== FALLBACK);
  const [name, from] = named ? [named, chosen] : [OLDER_MODES.get(older?.value) ?? 'claude-md', older];
  return from
    ? { name, verdict: context.disabledBy(from.file.path, `sets instructionFiles to ${name}`) }
    : { name: FALLBACK };
}

/** A worktree within its main checkout has its own copy of that checkout's shared files. */
function isMainCheckout({ start: { gitRoot }, places: { project } }: Context, folder: string): boolean {
  return gitRoot !== null && isInside(gitRoot, project) && isInside(folder, project) && !isInside(folder, gitRoot);
}

/** A file is known by the folder that holds it or its `.claude`. A linked rule goes by where it really is. */
function folderOf({ files }: Context, source: Source): string {
  const file = source.kind === 'rule' ? files.realPath(source.path) : source.path;
  const own = file.lastIndexOf(`${path.sep}.claude${path.sep}`);
  return own === -1 ? path.dirname(file) : file.slice(0, own);
}

/** An `AGENTS.md` is left out if the model has its text by then, from this other file of the project. */
function repeats(agentsFile: Source, { entry, source }: Taken): boolean {
  if (source.scope !== 'project') return false;
  if (entry.state === 'loaded') return agentsFile.isBelow || !source.isAgentsFile;
  return source.kind !== 'rule' && !source.isAgentsFile && isInside(agentsFile.folder, source.folder);
}

class Instructions {
  readonly #context: Context;
  readonly #reader: InstructionReader;
  readonly #mode: Mode;
  readonly #seen = new Set<string>();
  readonly #above: string[];
  readonly #below: string[];
  readonly #taken: Taken[] = [];

  constructor(context: Context) {
    this.#context = context;
    this.#reader = new InstructionReader(context);
    this.#mode = modeOf(context);
    this.#above = foldersDownTo(context.start.cwd);
    // A `.claude` folder is read with the folder that holds it.
    this.#below = agentFoldersBelow(context.files, context.start.cwd).filter(
      (each) => path.basename(each) !== '.claude',
    );
  }

  entries(): LoadedEntry[] {
    const { files, places, start } = this.#context;
    const own = (scope: Scope, folder: string, rules: string): Source[] => [
      this.#source(path.join(folder, 'CLAUDE.md'), start.cwd, scope),
      ...this.#reader.rulesIn(path.join(folder, rules), { scope, folder: start.cwd, isBelow: false }),
    ];
    const sources = [
      ...own('managed', places.managed, '.claude/rules'),
      ...own('user', places.user, 'rules'),
      ...[...this.#above, ...this.#below].flatMap((folder) => this.#claudeSources(folder)),
    ];
    for (const source of sources) this.#taken.push(...this.#reader.read(source, this.#seen));
    this.#addAgentsFiles();

    const isDropped = ({ entry, source }: Taken) =>
      this.#mode.name === 'managed-only' && source.scope !== 'managed' && entry.state === 'loaded';
    const used = this.#taken.map((each) => (isDropped(each) ? { ...each.entry, ...this.#mode.verdict } : each.entry));
    const usedFiles = new Set(used.map((entry) => files.realPath(entry.path)));
    const rest = [...this.#reader.passedOver.values()].filter((entry) => !usedFiles.has(files.realPath(entry.path)));
    return [...used, ...rest];
  }

  #source(file: string, folder: string, scope: Scope = 'project'): Source {
    const isBelow = !isInside(this.#context.start.cwd, folder);
    return { path: file, kind: 'instructions', id: this.#context.shown(file), scope, folder, isBelow };
  }

  /** Where a variable has moved the user's folder, the one left in the home is not taken for a project's. */
  #namesIn(folder: string, names: readonly string[]): string[] {
    const { start, places } = this.#context;
    const isLeftBehind =
      folder === start.home &&
      folder !== start.cwd &&
      folder !== start.gitRoot &&
      places.user !== path.join(folder, '.claude');
    const isCopied = isMainCheckout(this.#context, folder);
    return names
      .filter((name) => !(isLeftBehind && name.startsWith('.claude')) && (!isCopied || name === 'CLAUDE.local.md'))
      .map((name) => path.join(folder, name));
  }

  #claudeSources(folder: string): Source[] {
    const names = ['CLAUDE.md', '.claude/CLAUDE.md', '.claude/rules', 'CLAUDE.local.md'];
    return this.#namesIn(folder, names).flatMap((file) => {
      const source = this.#source(file, folder);
      return file.endsWith('rules') ? this.#reader.rulesIn(file, source) : source;
    });
  }

  #claudeFilesIn(folder: string): string[] {
    const usersOwn = path.join(this.#context.places.user, 'CLAUDE.md');
    return this.#namesIn(folder, CLAUDE_FILES).filter((file) => file !== usersOwn && this.#reader.hasText(file));
  }

  #addAgentsFiles(): void {
    const context = this.#context;
    const { files } = context;
    const onPath = this.#above.toReversed().flatMap((folder) => this.#claudeFilesIn(folder));
    const byText = Map.groupBy(this.#taken, ({ text }) => text);
    const paths = new Set(this.#taken.flatMap(({ entry }) => (entry.globs ? [] : entry.path)));
    const seen = new Set<string>();

    for (const folder of [...this.#above, ...this.#below]) {
      const sources = this.#namesIn(folder, AGENTS_FILES)
        .filter((file) => files.isFile(file))
        .map((file) => ({ ...this.#source(file, folder), isAgentsFile: true }));
      if (sources.length === 0) continue;
      const beside = this.#claudeFilesIn(folder);
      const hider = this.#mode.name === FALLBACK ? (beside[0] ?? onPath[0]) : undefined;
      for (const source of sources) {
        const { kind, id, path: file } = source;
        if (this.#mode.verdict && ![FALLBACK, BOTH].includes(this.#mode.name)) {
          this.#reader.passOver({ kind, id, path: file }, this.#mode.verdict);
        } else if (hider && this.#reader.hasText(file)) {
          this.#reader.passOver({ kind, id, path: file }, this.#hidden(source, hider, beside));
        } else {
          const fresh = this.#reader.read(source, seen).filter(({ entry, text }) => {
            // What a `CLAUDE.md` below the start imports counts as sent, even where it was dropped.
            const wasImported = source.isBelow && this.#reader.passedOver.get(entry.path)?.importedBy !== undefined;
            if (paths.has(entry.path) || wasImported) return false;
            const twin = text === undefined ? undefined : byText.get(text)?.find((each) => repeats(source, each));
            if (twin) this.#reader.passOver(entry, context.shadowedBy(twin.entry.path, 'it has the same text'));
            return !twin;
          });
          for (const each of fresh) byText.set(each.text, [...(byText.get(each.text) ?? []), each]);
          this.#insert(fresh, source);
        }
      }
    }
  }

  /** A folder's `AGENTS.md` follows its other files, and comes before those of the folders below it. */
  #insert(added: Taken[], agentsFile: Source): void {
    const folder = folderOf(this.#context, agentsFile);
    const isDeeper = ({ entry, source }: Taken) => {
      if (source.scope !== 'project' || entry.state !== 'loaded') return false;
      const own = folderOf(this.#context, source);
      return own !== folder && isInside(own, folder);
    };
    const at = agentsFile.isBelow ? -1 : this.#taken.findIndex(isDeeper);
    this.#taken.splice(at === -1 ? this.#taken.length : at, 0, ...added);
  }

  #hidden(source: Source, hider: string, beside: string[]): Verdict {
    const { cwd } = this.#context.start;
    const reason = `Claude Code reads AGENTS.md only where there is no CLAUDE.md or CLAUDE.local.md, so ${this.#context.shown(hider)} hides this file.`;
    // An `AGENTS.md` within a skill's folder is that skill's reading, and was never meant to load by itself.
    const isInToolFolder = source.isBelow && relativeName(source.folder, cwd).split('/').some(isToolFolderName);
    if (isInToolFolder) return { state: 'ignored', reason, related: [hider] };
    return { state: 'ignored', reason, related: [hider], hiddenBy: hider, fix: this.#fixFor(source, beside) };
  }

  /** An import works only from within the start folder, and a link's target may be shared with other folders. */
  #fixFor({ path: hidden, folder, isBelow }: Source, beside: string[]): ToolFix {
    const { files, places, start } = this.#context;
    const importer = beside[0] ?? path.join(folder, 'CLAUDE.md');
    const isOwn =
      files.realPath(importer) === importer && !files.isFolder(importer) && !this.#reader.isExcluded(importer);
    const isReached = isBelow ? isInside(files.realPath(hidden), start.cwd) : this.#reader.mayImport(hidden);
    if (isOwn && isReached) {
      const line = `@${relativeName(hidden, path.dirname(importer))}`;
      return { title: `Add ${line} to ${this.#context.shown(importer)}`, path: importer, type: 'addLine', line };
    }
    const file = path.join(places.user, 'settings.json');
    const at = ['pluginConfigs', AGENTS_PLUGINS[0] ?? '', 'options', 'instructionFiles'];
    const title = `Have Claude Code read both files, in ${this.#context.shown(file)}`;
    return { title, path: file, type: 'setKey', at, value: BOTH };
  }
}

export function loadInstructions(context: Context): void {
  const all = context.switchedOffBy('CLAUDE_CODE_DISABLE_CLAUDE_MDS', 'loads no instructions');
  const later = all ?? context.switchedOffBy('CLAUDE_CODE_DISABLE_ATTACHMENTS', 'adds nothing when it reads a file');
  for (const entry of [...new Instructions(context).entries(), ...autoMemory(context)]) {
    const verdict = entry.state === 'on-demand' ? later : all;
    context.list.add(verdict ? { ...entry, ...verdict, hiddenBy: undefined, fix: undefined, cut: undefined } : entry);
  }
}
