// Cursor is built on VS Code, so both read its settings and workspace files. This file finds a setting however it is spelt.
import path from 'node:path';
import { isMap } from '../../../formats/values.ts';
import { isInside } from '../../../fs/confinement.ts';
import { valueAt } from '../../formats/keys.ts';
import { relativeName } from '../../load/folders.ts';
import { isText, pairsAt, textAt } from '../../load/values.ts';
import { type Gate, onlyIf, type Place, type Timing } from '../item.ts';
import { asDocument, eachOf, valueIn } from '../plugins.ts';
import type { Document, Search } from '../search.ts';
import { addSettings, addVariable, type Row } from '../settings.ts';
import { commandOf, keyLines } from '../texts.ts';

export const SYSTEMS = ['linux', 'osx', 'windows'];

/** No setting has a part that lies deeper than this. */
const MAX_DEPTH = 16;

function writingsIn(data: unknown, key: string, above: string[]): { at: string[]; value: unknown }[] {
  return pairsAt(data).flatMap(([name, value]) => {
    const at = [...above, name];
    if (name === key) return { at, value };
    if (key.startsWith(`${name}.`)) return writingsIn(value, key.slice(name.length + 1), at);
    if (!name.startsWith(`${key}.`)) return [];
    const deeper = name.slice(key.length + 1).split('.', MAX_DEPTH);
    return { at, value: deeper.reduceRight((inner, each) => ({ [each]: inner }), value) };
  });
}

/**
 * The editors split a key at its dots, so a setting may be flat, nested, partly both, or the start of a longer key. Each
 * document of the result holds one such writing, under the flat key.
 */
export function writingsOf(documents: readonly Document[], key: string): Document[] {
  return documents.flatMap((document) =>
    writingsIn(document.data, key, []).map(({ at, value }) => ({
      ...document,
      data: { [key]: value },
      lineOf: (...keys: string[]) => document.lineOf(...at, ...keys.slice(1)),
    })),
  );
}

export function valuesOf(documents: readonly Document[], key: string): unknown[] {
  return writingsOf(documents, key).map(({ data }) => valueAt(data, [key]));
}

export interface EditorRow extends Omit<Row, 'at'> {
  keys: readonly string[];
  /** Each entry of the setting is an item. */
  isEach?: boolean;
}

export function addEditorSettings(search: Search, documents: readonly Document[], rows: readonly EditorRow[]): void {
  for (const { keys, isEach, ...row } of rows)
    for (const key of keys)
      for (const writing of writingsOf(documents, key))
        addSettings(search, writing, [{ ...row, at: isEach ? [key, '*'] : [key] }]);
}

export const forEachSystem = (...keys: string[]) => keys.flatMap((key) => SYSTEMS.map((system) => `${key}.${system}`));

const IN_TERMINAL: Timing = { stage: 'session', when: 'when a terminal opens, for you or the agent' };

/** A profile's `path` may list several programs, of which the editor takes the first that it finds. */
export function profileRow(keys: readonly string[], gate: Gate): EditorRow {
  return {
    keys,
    kind: 'settings-command',
    what: 'Starts this shell',
    timing: IN_TERMINAL,
    gate,
    isItem: (profile) => ['path', 'args', 'env'].some((key) => valueAt(profile, [key])),
    describe(profile) {
      const { path: programs = 'sh', args, env } = isMap(profile) ? profile : {};
      const commands = [programs].flat().flatMap((each) => {
        const program = isText(each) ? each : textAt(each, ['path']);
        return commandOf([program], args, { env }) ?? [];
      });
      return { text: keyLines(profile).join('\n'), commands };
    },
  };
}

/** The agent's commands run in the editor's terminal, and so get its shell and its variables. */
export function addTerminalSettings(search: Search, documents: readonly Document[], gate: Gate): void {
  addEditorSettings(search, documents, [
    { ...profileRow(forEachSystem('terminal.integrated.profiles'), gate), isEach: true },
    profileRow(forEachSystem('terminal.integrated.automationProfile'), gate),
  ]);
  for (const key of forEachSystem('terminal.integrated.env'))
    for (const writing of writingsOf(documents, key))
      for (const [name, value] of pairsAt(writing.data, [key]))
        addVariable(search, writing, { name, value, line: writing.lineOf(key, name) }, gate, { timing: IN_TERMINAL });
}

/** These JSON files of the repository lie in the audited folder, below it, or in a folder that holds it. */
export function repositoryFilesLike(search: Search, pattern: RegExp): { file: string; folder: string }[] {
  const { cwd } = search.start;
  // A pattern is slow to try on all the names of a large repository.
  const candidates = search.files.repositoryFiles.filter((name) => /\.(jsonc?|code-workspace)$/i.test(name));
  return candidates.flatMap((name) => {
    const match = pattern.exec(name);
    if (!match) return [];
    const folder = path.resolve(search.root, name.slice(0, match.index));
    const isNear = isInside(folder, cwd) || isInside(cwd, folder);
    return isNear ? { file: path.resolve(search.root, name), folder } : [];
  });
}

/** What the editor opens has settings, and a workspace file also has its tasks and servers beside them. */
export interface Opened {
  place: Place;
  /** A relative path in a setting starts at each of these. */
  folders: string[];
  settings: Document[];
  workspace?: Document;
}

/** In a task, `cwd` is one more name for the folder. */
const withCwd = (place: Place): Place => ({ ...place, variables: { cwd: place.folder } });

function openWorkspaceFile(search: Search, place: Place, file: string): Opened[] {
  const condition = { stage: 'opening', when: `if you open ${relativeName(file, search.root)}` } as const;
  const read = search.settings(onlyIf(place, condition), file);
  if (!read) return [];
  const names = eachOf({ document: read, at: ['folders'] }).flatMap((part) => textAt(valueIn(part), ['path']) ?? []);
  const listed = new Set(names.map((name) => path.resolve(path.dirname(file), name)));
  const folders = [...listed].filter((folder) => isInside(folder, search.root) && search.files.isFolder(folder));
  // The file's tasks start in its first folder.
  const inner = withCwd({ ...onlyIf(place, condition), folder: folders[0] ?? path.dirname(file) });
  const workspace = { ...read, ...inner };
  return [{ place: inner, folders, workspace, settings: [asDocument({ document: workspace, at: ['settings'] })] }];
}

/** A workspace file may lie in any folder, so all of them are opened with the root. */
export function openedAt(search: Search, at: Place): Opened[] {
  const place = withCwd(at);
  const settings = search.settings(place, '.vscode/settings.json');
  const listed = at.folder === search.root ? repositoryFilesLike(search, /(?<=^|\/)[^/]*\.code-workspace$/i) : [];
  return [
    { place, folders: [place.folder], settings: settings ? [settings] : [] },
    ...listed.flatMap(({ file }) => openWorkspaceFile(search, at, file)),
  ];
}
