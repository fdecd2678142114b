// This file lists the entries of one side. A file is one entry, however many tools or links reach it, and so is each
// server, hook or preset in a file that holds several.

import path from 'node:path';
import type { ToolEntry } from '../../shared/inspection.ts';
import { isJsonKind } from '../../shared/kinds.ts';
import { isInUse, LOAD_STATES } from '../../shared/loading.ts';
import { LOCK_NAME, TEAM_SETTINGS_NAME } from '../../shared/vocabulary.ts';
import { isInside } from '../fs/confinement.ts';
import { dotdeckView, identityOf } from '../inspection/dotdeck-view.ts';
import type { Inspection } from '../inspection/inspect-tools.ts';
import type { ResolvedEntry } from '../protocol/entry.ts';
import { type Resolution, resolve } from '../protocol/resolve.ts';
import { valueAt } from '../tools/formats/keys.ts';
import { SHARED_FOLDER } from '../tools/load/agent-names.ts';
import { keysOfEntry, parserOf } from '../tools/load/entry-keys.ts';
import { relativeName } from '../tools/load/folders.ts';
import type { ChangeKind, ToolId } from './report.ts';
import type { Side } from './sides.ts';

export interface EntryName {
  kind: ChangeKind;
  id: string;
  /** The path is real, unless it is a link that leads nowhere or out of the repository. */
  file: string;
  /** The entry shares its file with others. */
  isInner: boolean;
}

export type Use = Pick<ToolEntry, 'state' | 'reason' | 'cut'>;

export interface SideEntry extends EntryName {
  /** The tools also reach the entry at these paths. */
  links: Set<string>;
  /** Only the audit knows this file, which is mostly for other things, as VS Code's tasks are. */
  isAuditOnly?: boolean;
  uses: Map<ToolId, Use>;
  /** These tools load an entry that the file holds. */
  readBy: Set<ToolId>;
  /** These settings are compared in place of the file. They are as written, so they are never shown. */
  value?: unknown;
  importedBy?: string;
}

/** These files guide Dotdeck's commands, and reach no agent. */
export const isTeamFile = (file: string) =>
  path.basename(path.dirname(file)) === SHARED_FOLDER &&
  [TEAM_SETTINGS_NAME, LOCK_NAME, '.gitattributes'].includes(path.basename(file));

export const keyOf = ({ kind, id, file, isInner }: EntryName) => (isInner ? [file, kind, id].join('\0') : file);

export function fileOf(name: string, { files, examined }: Inspection): string {
  const real = files.realPath(name);
  return files.exists(name) && isInside(real, examined.root) ? real : name;
}

/** Dotdeck would read a nested package's `.agents` if it started there, so each is resolved too. The first is the root's. */
export function resolutionsOf({ resolution, fs, inspection: { files } }: Side): Resolution[] {
  const { config } = resolution;
  const nested = files.agentFolders.filter(
    (folder) => folder !== config.workspace && files.isFolder(path.join(folder, SHARED_FOLDER)),
  );
  return [resolution, ...nested.map((workspace) => resolve({ ...config, workspace }, { fs }))];
}

export function nameOfOwn(entry: ResolvedEntry, inspection: Inspection): EntryName {
  const { kind, id, path: name } = identityOf(entry, inspection.start);
  const file = fileOf(name, inspection);
  return { kind: entry.kind === 'hook' ? 'hook' : kind, id, file, isInner: isJsonKind(entry.kind) };
}

/** Each event's handlers go under its name, so that a change names the event. */
function settingsOf(entry: ResolvedEntry): object {
  const state = entry.state === 'usable' ? {} : { [entry.state]: true };
  if (entry.kind === 'hook') return { ...Object.groupBy(entry.fields.handlers, ({ event }) => event), ...state };
  const fields = Object.entries(entry.fields).filter(([key, value]) => value !== null && key !== 'variables');
  return { ...entry.extra, ...Object.fromEntries(fields), ...state };
}

/** The entries go by their keys. */
export class SideEntries extends Map<string, SideEntry> {
  /** These files of Dotdeck's own hold several entries each. */
  readonly ownFiles = new Set<string>();
  readonly #inspection: Inspection;

  constructor({ inspection, resolution }: Side, resolutions: readonly Resolution[], owners: readonly EntryName[]) {
    super();
    this.#inspection = inspection;
    const own = resolutions.flatMap(({ entries }) => entries);
    for (const entry of own) {
      const added = this.#add(nameOfOwn(entry, inspection));
      if (!added.isInner) continue;
      added.value = settingsOf(entry);
      this.ownFiles.add(added.file);
    }
    const views = [dotdeckView(inspection, resolution), ...Object.values(inspection.tools)];
    const all = views.flatMap(({ tool, entries }) => entries.map((entry) => ({ tool, entry })));
    // The first to name a file gives its kind, and a tool that ignores the file knows least about it.
    const { known = [], ignored = [] } = Object.groupBy(all, ({ entry }) =>
      entry.state === 'ignored' ? 'ignored' : 'known',
    );
    for (const { tool, entry } of [...known, ...ignored]) this.#addUse(tool, entry);
    for (const owner of owners) {
      if (this.has(keyOf(owner))) continue;
      const keys = owner.isInner ? this.keysOf(owner) : undefined;
      Object.assign(this.#add(owner), { isAuditOnly: !keys, value: keys && valueAt(this.dataOf(owner.file), keys) });
    }
    // A file of servers or presets may have other keys too, so it is also a settings file, of the tools that read those.
    for (const { file, uses } of [...this.values()].filter(({ isInner, file }) => isInner && parserOf(file))) {
      const { readBy } = this.#add({
        kind: 'settings',
        id: relativeName(file, inspection.examined.root),
        file,
        isInner: false,
      });
      for (const [tool, { state }] of uses) if (isInUse(state)) readBy.add(tool);
    }
  }

  /** An entry that is there already keeps its name. */
  #add(name: EntryName): SideEntry {
    const entry = this.get(keyOf(name)) ?? { ...name, links: new Set(), readBy: new Set(), uses: new Map() };
    this.set(keyOf(name), entry);
    return entry;
  }

  /** The result is undefined unless the file has the entry among its keys. */
  keysOf({ kind, id, file }: Omit<EntryName, 'isInner'>): string[] | undefined {
    const data = this.dataOf(file);
    return data ? keysOfEntry(data, file, kind, id) : undefined;
  }

  documentOf(file: string) {
    const parser = parserOf(file);
    return parser && this.#inspection.files.parse(file, parser).value;
  }

  dataOf(file: string): unknown {
    return this.documentOf(file)?.data;
  }

  #addUse(
    tool: ToolId,
    { kind, id, path: name, state, reason, cut, importedBy }: Omit<ToolEntry, 'layer' | 'fix'>,
  ): void {
    const { root } = this.#inspection.examined;
    if (name === root || !isInside(name, root) || isTeamFile(name)) return;
    const file = fileOf(name, this.#inspection);
    // Dotdeck's view lists a hook as settings.
    const hook =
      tool === 'dotdeck' && kind === 'settings' && this.get(keyOf({ kind: 'hook', id, file, isInner: true }));
    const keys = kind === 'settings' ? undefined : this.keysOf({ kind, id, file });
    const isInner =
      kind === 'mcp-server' || kind === 'model-preset' || keys !== undefined || (kind === 'plugin' && !!parserOf(file));
    // A file that goes by its path is named by its own, and not by a link's.
    const ownId = id === relativeName(name, root) ? relativeName(file, root) : id;
    const entry = hook || this.#add({ kind, id: ownId, file, isInner });
    if (keys) entry.value ??= valueAt(this.dataOf(file), keys);
    if (name !== file) entry.links.add(name);
    entry.importedBy ??= importedBy;
    const earlier = entry.uses.get(tool);
    if (!earlier || LOAD_STATES.indexOf(state) < LOAD_STATES.indexOf(earlier.state))
      entry.uses.set(tool, { state, reason, cut });
  }
}
