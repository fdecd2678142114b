// This file lists Gemini CLI's instruction files in the order in which the model gets them, each before its imports.
import path from 'node:path';
import ignore from 'ignore';
import { isInUse, type LoadState, TOOL_NAMES } from '../../../../shared/loading.ts';
import { compareText } from '../../../../shared/order.ts';
import { isInside } from '../../../fs/confinement.ts';
import { expandHome } from '../../../fs/paths.ts';
import { valueAt } from '../../formats/keys.ts';
import { isAgentName, isToolFolderName } from '../agent-names.ts';
import { EntryList, type EntryName } from '../entries.ts';
import type { Files } from '../files.ts';
import { foldersDownTo, relativeName } from '../folders.ts';
import type { Finding, LoadedEntry, Verdict } from '../loader.ts';
import { sameFileAs } from '../names.ts';
import { patternFilter } from '../patterns.ts';
import { textsOf } from '../values.ts';
import type { Context } from './context.ts';
import { findImports, type Import } from './imports.ts';
import { asJsonObject } from './json.ts';
import type { Extension } from './plugins.ts';
import type { Setting, Settings } from './settings.ts';

const DEFAULT_NAME = 'GEMINI.md';
export const MAX_IMPORT_DEPTH = 5;

/** Gemini CLI looks for an instruction file at this path. */
interface Candidate extends Verdict {
  path: string;
  /** The project's settings led here. */
  namedIn?: string;
  plugin?: string;
}

/** `context.fileName` adds names. It never takes `GEMINI.md` away. */
export function instructionNames(settings: Settings): string[] {
  const names = textsOf(settings.winner('context', 'fileName')?.value).map((name) => name.trim());
  return [...new Set([...names.filter(Boolean).map((name) => path.normalize(name)), DEFAULT_NAME])];
}

const projectFileOf = (setting?: Setting) => (setting?.layer.scope === 'project' ? setting.layer.path : undefined);

/** The result is the nearest folder, at or above this one, that holds `.git` or what the settings name instead. */
export function boundaryOf({ files, settings }: Pick<Context, 'files' | 'settings'>, folder: string): string {
  const markers = textsOf(settings.winner('context', 'memoryBoundaryMarkers')?.value ?? '.git').filter(
    (marker) => !path.isAbsolute(marker) && !marker.includes('..'),
  );
  const isMarked = (each: string) => markers.some((marker) => files.exists(path.resolve(each, marker)));
  return foldersDownTo(folder).findLast(isMarked) ?? folder;
}

/** The start folder comes first, and then those of `context.includeDirectories`. */
function workspaceFolders(context: Context): { folder: string; setting?: Setting }[] {
  const { files, start, settings, home } = context;
  const included = settings.items('context', 'includeDirectories').flatMap((setting) => {
    const written = setting.value.replace(/^(~(?=$|\/)|%userprofile%)/i, () => home);
    const folder = files.realPath(path.resolve(start.cwd, written));
    if (files.isFolder(folder)) return { folder, setting };
    context.stopAtSetting(setting, 'context.includeDirectories names a folder that is not there.');
    return [];
  });
  return [{ folder: start.cwd }, ...included];
}

function inFolder(context: Context, folder: string, verdict: Verdict, namedIn?: string): Candidate[] {
  const namesFile = projectFileOf(context.settings.winner('context', 'fileName'));
  return instructionNames(context.settings).flatMap((name) => {
    const file = path.resolve(path.join(folder, name));
    // A project may add a name such as AGENTS.md, but may not have Dotdeck open just any file of the user's.
    const isHarmless = isAgentName(name) || (folder === context.inUserFolder() && /^[\w.-]+\.md$/.test(name));
    const by = namedIn ?? (isHarmless && name.endsWith('.md') ? undefined : namesFile);
    return context.files.isFile(file) ? { ...verdict, path: file, namedIn: by } : [];
  });
}

/** Gemini CLI keeps notes of its own for each start folder. */
function privateMemory(context: Context): Candidate[] {
  const { files, start } = context;
  const projects = files.parse(context.inUserFolder('projects.json'), asJsonObject).value?.data;
  const id = valueAt(projects, ['projects', start.platform === 'win32' ? start.cwd.toLowerCase() : start.cwd]);
  if (typeof id !== 'string' || !/^[a-z0-9-]+$/.test(id)) return [];
  const folder = context.inUserFolder('tmp', id, 'memory');
  const verdict: Verdict = { state: 'loaded', reason: 'Gemini CLI keeps these private notes for this folder.' };
  const index = path.join(folder, 'MEMORY.md');
  return files.isFile(index) ? [{ ...verdict, path: index }] : inFolder(context, folder, verdict);
}

function projectFiles(context: Context, workspace: ReturnType<typeof workspaceFolders>): Candidate[] {
  return workspace.flatMap(({ folder, setting }) => {
    const reason = setting
      ? `Gemini CLI reads it at the start, for a folder in context.includeDirectories of ${context.shown(setting.layer.path)}.`
      : "Gemini CLI reads it at the start, as it does in each folder from the project's root to the start folder.";
    const folders = foldersDownTo(folder, boundaryOf(context, folder));
    return folders
      .slice(folders.indexOf(context.inUserFolder()) + 1)
      .flatMap((each) => inFolder(context, each, { state: 'loaded', reason }, projectFileOf(setting)));
  });
}

function ignoreFilter(files: Files, file: string) {
  const text = files.read(file).value ?? '';
  return patternFilter(files, file, text.split('\n'), () => {
    const rules = ignore().add(text);
    return (name) => rules.ignores(name);
  });
}

/** A file directly in a folder such as `.gemini` counts as ignored, since the model has no work to do there. */
function filesBelow(context: Context, workspace: ReturnType<typeof workspaceFolders>): Candidate[] {
  const { files, start, settings } = context;
  const ignoreFile = path.join(start.cwd, '.geminiignore');
  const isRespected = !settings.off('context', 'fileFiltering', 'respectGeminiIgnore');
  const ignored = isRespected && files.isFile(ignoreFile) ? ignoreFilter(files, ignoreFile) : undefined;
  const ownNames = instructionNames(context.settings).filter((name) => !isAgentName(name));
  const folders = [...files.agentFolders, ...ownNames.flatMap((name) => files.foldersHolding(name))];
  const isBelow = (folder: string) => workspace.some((each) => each.folder !== folder && isInside(folder, each.folder));
  return [...new Set(folders)].sort().flatMap((folder) => {
    if (!isBelow(folder) || isToolFolderName(path.basename(folder))) return [];
    if (isInside(folder, start.cwd) && folder !== start.cwd && ignored?.([`${relativeName(folder, start.cwd)}/`])[0]) {
      const reason = `Gemini CLI would add it when the model reads in ${context.shown(folder)}, which .geminiignore forbids.`;
      return inFolder(context, folder, { state: 'ignored', reason, related: [ignoreFile] });
    }
    const reason = `Gemini CLI adds it when the model opens something in ${context.shown(folder)}.`;
    return inFolder(context, folder, { state: 'on-demand', reason });
  });
}

/** A name in prose, such as `@alice` or `@types/node`, also fails as an import, and nobody misses it. */
const isMeantAsFile = (written: string) => /^\.\.?\/.|\.(md|mdc|markdown|txt)$/i.test(written);

class InstructionList {
  readonly #context: Context;
  /** A file is one entry, however many ways lead to it. */
  readonly #entries = new Map<string, LoadedEntry>();
  readonly #findings = new Map<string, { finding: Finding; target: string; state: LoadState }>();
  /** Each file has the names under which it is read. */
  readonly #names = new Map<string, Candidate[]>();

  constructor(context: Context) {
    this.#context = context;
  }

  /** Gemini CLI reads a file once, by the first of its names that it meets, and sorts by whole paths after that. */
  addSorted(candidates: Candidate[]): void {
    for (const candidate of candidates) if (isInUse(candidate.state)) this.#firstNameOf(candidate);
    this.add(candidates.toSorted((one, other) => compareText(one.path, other.path)));
  }

  add(candidates: Candidate[]): void {
    const context = this.#context;
    for (const { namedIn, ...candidate } of candidates) {
      const entry: LoadedEntry = { kind: 'instructions', id: context.shown(candidate.path), ...candidate };
      const first = isInUse(entry.state) ? this.#firstNameOf(entry) : entry.path;
      if (!isInUse(entry.state)) this.#keep(entry);
      else if (first !== entry.path)
        this.#keep({ ...entry, ...sameFileAs('Gemini CLI', first, context.start), state: 'ignored' });
      else if (context.files.read(entry.path, namedIn).value?.trim() === '')
        this.#keep({ ...entry, state: 'ignored', reason: 'This file is empty, so Gemini CLI sends nothing of it.' });
      else this.#addWithImports(entry, namedIn);
    }
  }

  finish(): void {
    for (const entry of this.#entries.values()) this.#context.list.add(entry);
    // An import that fails costs nothing if its file reaches the model in another way.
    for (const { finding, target, state } of this.#findings.values()) {
      const arrives = this.#entries.get(target)?.state;
      if (arrives !== 'loaded' && arrives !== state) this.#context.list.find(finding);
    }
  }

  /** Of two names in folders side by side, the model may come to either first, so both count. */
  #firstNameOf(candidate: Candidate): string {
    const stats = this.#context.files.stats(candidate.path);
    const identity = stats ? `${stats.dev}:${stats.ino}` : candidate.path;
    const names = this.#names.get(identity) ?? [];
    const first = names.find(
      ({ state, path: file }) => state === 'loaded' || isInside(candidate.path, path.dirname(file)),
    );
    if (!first) this.#names.set(identity, [...names, candidate]);
    return (first ?? candidate).path;
  }

  #keep(entry: LoadedEntry): void {
    const known = this.#entries.get(entry.path);
    if (known && (isInUse(known.state) || !isInUse(entry.state))) return;
    this.#entries.delete(entry.path);
    this.#entries.set(entry.path, entry);
  }

  #addWithImports(top: LoadedEntry, topNamedIn?: string): void {
    const context = this.#context;
    const { files } = context;
    // The flat format has no limit of depth, and takes a file's last import first. It does not apply on demand.
    const isFlat = top.state === 'loaded' && context.settings.winner('context', 'importFormat')?.value === 'flat';
    const depths = new Map<string, number>();
    const pending = [{ entry: top, depth: 0 }];
    let root: string | undefined;
    for (let next = pending.pop(); next; next = pending.pop()) {
      const { entry, depth } = next;
      const key = path.join(files.realPath(path.dirname(entry.path)), path.basename(entry.path));
      if ((depths.get(key) ?? Infinity) <= depth) continue;
      // The top file does not count as seen, so a circle brings it in a second time.
      if (entry !== top) depths.set(key, depth);
      const { value: imports = [], failure } = files.parse(entry.path, findImports, entry.importedBy ?? topNamedIn);
      this.#keep(failure ? new EntryList(TOOL_NAMES.gemini).addUnread(entry, failure) : entry);
      const imported = imports.flatMap((each) => {
        root ??= boundaryOf(context, path.dirname(top.path));
        return this.#follow(entry, each, root, depth === MAX_IMPORT_DEPTH) ?? [];
      });
      for (const each of isFlat ? imported : imported.reverse())
        pending.push({ entry: each, depth: isFlat ? 1 : depth + 1 });
    }
  }

  /** The result is the entry of the file that the import brings in, if it brings one. */
  #follow(importer: LoadedEntry, { written, line }: Import, root: string, isTooDeep: boolean): LoadedEntry | undefined {
    const context = this.#context;
    const { files } = context;
    const resolve = (name: string) => path.resolve(importer.path, '..', expandHome(name, context.start.home));
    const bare = written.slice(0, written.search(/[.,;:!?)\]*"']{0,8}$/));
    const exact = resolve(written);
    const target = files.isFile(exact) ? exact : resolve(bare);
    const { state, plugin, path: importedBy } = importer;
    const name: EntryName = { kind: 'instructions', id: context.shown(target), path: target, importedBy, plugin };

    let fault: string | undefined;
    if (files.isUnknown(target) && !written.startsWith('~/')) fault = 'the file lies outside the repository';
    else if (!files.isFile(target) && !files.isUnknown(target))
      fault = files.isFolder(target) ? 'it is a folder' : 'there is no such file';
    else if (written.startsWith('~/')) fault = 'it does not take ~ for the home in an import';
    else if (target !== exact) fault = 'it takes the punctuation for part of the name';
    else if (isTooDeep) fault = `it follows imports only ${MAX_IMPORT_DEPTH} deep`;
    else if (!isInside(files.realPath(target), files.realPath(root)))
      fault = `the file lies outside ${context.shown(root)}`;
    if (!fault) return { ...name, state, reason: `${importer.id} imports it, and Gemini CLI follows that import.` };

    const message = `Gemini CLI does not import @${written} into ${importer.id}: ${fault}.`;
    if (files.isFile(target)) this.#keep({ ...name, state: 'ignored', reason: message });
    if (!plugin && (files.isFile(target) || isMeantAsFile(bare))) {
      const finding: Finding = { code: 'broken_import', message, path: importedBy, line };
      this.#findings.set(`${importedBy}\0${written}`, { finding, target, state });
    }
    return undefined;
  }
}

export function loadInstructions(context: Context, extensions: readonly Extension[]): void {
  const names = context.settings.winner('context', 'fileName');
  if (names?.value && [names.value].flat().some((name) => typeof name !== 'string'))
    context.stopAtSetting(names, 'context.fileName must be a name or a list of names.');
  const workspace = workspaceFolders(context);
  const list = new InstructionList(context);
  const reason = "Gemini CLI reads the user's instructions wherever it starts.";
  list.add(inFolder(context, context.inUserFolder(), { state: 'loaded', reason }));
  list.add(privateMemory(context));
  const fromExtensions = extensions.flatMap(({ name: plugin, instructions, off }) => {
    const verdict: Verdict = off ?? { state: 'loaded', reason: `Gemini CLI reads it with the extension ${plugin}.` };
    return instructions.map((file) => ({ ...verdict, path: file, plugin }));
  });
  list.addSorted(fromExtensions);
  if (context.isTrusted) {
    list.addSorted(projectFiles(context, workspace));
    list.add(filesBelow(context, workspace));
  }
  list.finish();
}
