import type { Dirent } from 'node:fs';
import path from 'node:path';
import type { Diagnostic } from '../../../shared/diagnostics.ts';
import type { Kind } from '../../../shared/kinds.ts';
import type { DiagnosticCode, Layer, Severity } from '../../../shared/vocabulary.ts';
import { diagnostic, type Fix, ReadError } from '../../base/diagnostics.ts';
import { type Confinement, isInsideAny } from '../../fs/confinement.ts';
import { notRegularFile, toReadError } from '../../fs/read.ts';
import { isPrivateFile } from '../../tools/sensitive-files.ts';
import type { Disk } from '../disk.ts';
import type { EntryFile, ParseResult, ServerSwitches } from '../entry.ts';

/** The real path behind this name has been through the confinement check. */
export interface CheckedPath {
  name: string;
  path: string;
  realPath: string;
  type: 'file' | 'folder' | 'other' | 'missing';
  isLink: boolean;
  /** A path that has a refusal may not be opened. */
  refusal?: Diagnostic;
}

/** The scan only keeps the text of a workspace's `dotdeck.toml`. Nothing in it, and no fault of it, reaches the merge. */
export interface TeamSettingsFile {
  path: string;
  text: string;
  /** The problem says why the file was not read. */
  problem?: Diagnostic;
}

/** All the sources of one scan share this state. */
export interface ScanContext {
  disk: Disk;
  diagnostics: Diagnostic[];
  switches: ServerSwitches[];
  /** The scan has read these real paths for each kind, and skips a second way to one. */
  seen: Partial<Record<Kind, Set<string>>>;
  /** The watcher needs to know where links led. */
  linkTargets: Set<string>;
  teamSettings?: TeamSettingsFile;
}

function typeOf(item: Pick<Dirent, 'isFile' | 'isDirectory'>): CheckedPath['type'] {
  return item.isFile() ? 'file' : item.isDirectory() ? 'folder' : 'other';
}

/** A clone's `AGENTS.md` could otherwise put the user's own `.env`, or the token in `.git/config`, into every prompt. */
function leadsToCredentials({ path: link, realPath, type }: CheckedPath): boolean {
  const isPrivate = (file: string) => isPrivateFile(file) || /[/\\]\.git[/\\]/i.test(file);
  return type === 'file' && realPath !== link && isPrivate(realPath) && !isPrivate(link);
}

/** An explorer walks one source's folders. Every file that resolution opens passes its confinement check first. */
export class Explorer {
  readonly context: ScanContext;
  readonly layer: Layer;
  readonly #confinement: Confinement;
  readonly #priority: number;

  constructor(context: ScanContext, layer: Layer, confinement: Confinement, priority = 0) {
    this.context = context;
    this.layer = layer;
    this.#confinement = confinement;
    this.#priority = priority;
  }

  seen(kind: Kind): Set<string> {
    this.context.seen[kind] ??= new Set();
    return this.context.seen[kind];
  }

  note(severity: Severity, code: DiagnosticCode, message: string, at: string, fix?: Fix): void {
    this.context.diagnostics.push({ ...diagnostic(severity, code, message, { layer: this.layer, path: at }), ...fix });
  }

  /** A folder that may not or cannot be listed is reported, and seems empty. */
  list(folder: CheckedPath): Dirent[] {
    if (folder.refusal) {
      this.context.diagnostics.push(folder.refusal);
      return [];
    }
    try {
      return this.context.disk.list(folder.realPath);
    } catch (error) {
      this.context.diagnostics.push(this.#describe(error, folder.path));
      return [];
    }
  }

  /** The result is undefined for a link into a folder that is switched off. */
  locate(folder: CheckedPath, child: Dirent): CheckedPath | undefined {
    const { name } = child;
    const found = folder.path + path.sep + name;
    if (child.isSymbolicLink()) return this.follow(found);
    const realPath = folder.realPath === folder.path ? found : folder.realPath + path.sep + name;
    return { name, path: found, realPath, type: typeOf(child), isLink: false };
  }

  /** Unlike `locate`, this method takes a path that may hold links anywhere. */
  follow(found: string): CheckedPath | undefined {
    const { fs } = this.context.disk;
    const checked: CheckedPath = {
      name: path.basename(found),
      path: found,
      realPath: found,
      type: 'missing',
      isLink: true,
    };
    try {
      checked.realPath = fs.realpathSync(found);
      checked.type = typeOf(fs.statSync(checked.realPath));
    } catch (error) {
      return { ...checked, refusal: this.#describe(toReadError(error), found) };
    }
    if (!isInsideAny(checked.realPath, this.#confinement.allowed))
      return { ...checked, refusal: this.#escape(checked) };
    if (isInsideAny(checked.realPath, this.#confinement.switchedOff)) return undefined;
    if (this.layer === 'workspace' && leadsToCredentials(checked)) {
      const message = `${found} leads to ${checked.realPath}, which can hold keys or sign-in tokens, so it is not read. Remove the link.`;
      return {
        ...checked,
        refusal: diagnostic('error', 'credentials_link', message, { layer: this.layer, path: found }),
      };
    }
    if (checked.realPath !== found) this.context.linkTargets.add(checked.realPath);
    return checked;
  }

  /** `read` gets the file's text. A file that may not or cannot be opened is reported, and `read` gets null. */
  read<T>(
    checked: CheckedPath,
    role: string,
    fallbackId: string,
    read: (file: EntryFile, text: string | null) => T,
  ): T {
    const { layer } = this;
    const { path, realPath } = checked;
    const fileAt = (revision: string) => ({ layer, path, realPath, revision, priority: this.#priority, fallbackId });
    let refusal = checked.refusal;
    try {
      if (!refusal && checked.type !== 'file') throw notRegularFile();
      const cacheRole = `${role} ${layer} ${this.#priority}`;
      if (!refusal)
        return this.context.disk.load(path, realPath, cacheRole, (text, revision) => read(fileAt(revision), text));
    } catch (error) {
      refusal = this.#describe(error, path);
    }
    this.context.diagnostics.push(refusal);
    return read(fileAt(''), null);
  }

  /** The scan keeps the diagnostics and switches, and the caller gets the entries. */
  collect({ entries, diagnostics, switches = [] }: ParseResult): ParseResult['entries'] {
    this.context.switches.push(...switches);
    for (const found of diagnostics) this.context.diagnostics.push(found);
    return entries;
  }

  #describe(error: unknown, at: string): Diagnostic {
    if (!(error instanceof ReadError)) throw error;
    return diagnostic('error', error.code, error.message, { layer: this.layer, path: at });
  }

  #escape({ path: link, realPath, type }: CheckedPath): Diagnostic {
    const trustRoot = type === 'folder' ? realPath : path.dirname(realPath);
    const message = `${link} leads to ${realPath}, outside the folders that it may lead into, so it is not read.`;
    return { ...diagnostic('error', 'path_escape', message, { layer: this.layer, path: link }), trustRoot };
  }
}
