// A loader lists only what its tool looks at. These functions add the rest, so that no agent file is absent from a view.
import path from 'node:path';
import { isInUse, TOOL_NAMES, type ViewedToolId } from '../../shared/loading.ts';
import { isInside } from '../fs/confinement.ts';
import { isInstructionsName, isSharedFolder, kindOfFolder } from '../tools/load/agent-names.ts';
import type { Files } from '../tools/load/files.ts';
import { shownPath } from '../tools/load/folders.ts';
import type { AgentFile, Loaded, LoadedEntry, Loader, Start } from '../tools/load/loader.ts';

type Named = Pick<LoadedEntry, 'kind' | 'id' | 'path'>;

/** A file is one entry, whatever each tool calls it. Only a settings file holds several. */
function keyOf({ kind, id, path: file }: Named): string {
  const sharesFile = kind === 'mcp-server' || (kind !== 'settings' && /\.jsonc?$|config\.toml$/.test(file));
  return sharesFile ? `${file}\0${kind}\0${id}` : file;
}

/** Some files are known only because one tool loads them, as an import is. A plugin's contents stay with their tool. */
export function knownFiles(found: readonly AgentFile[], entries: readonly LoadedEntry[], start: Start): AgentFile[] {
  const known = new Map(found.map((file) => [keyOf(file), file]));
  for (const entry of entries) {
    const { kind, id, path: file, line, plugin } = entry;
    // The start folder stands in for the file of an entry that a variable defines.
    if (file === start.cwd) continue;
    if (plugin !== undefined || kind === 'plugin' || known.has(keyOf(entry))) continue;
    const [folder, place] = [path.dirname(file), path.basename(file)];
    known.set(keyOf(entry), { kind, id, path: file, line, folder, place, owner: null });
  }
  return [...known.values()];
}

/** The tool would go on through a link that Dotdeck does not follow, so the link stands for whatever is behind it. */
export function unlistedEntries(tool: ViewedToolId, loaded: Loaded, files: Files, start: Start): LoadedEntry[] {
  const unlisted = [...files.unlisted];
  const isShown = (folder: string) =>
    loaded.entries.some((entry) => isInside(entry.path, folder)) ||
    unlisted.some((other) => other !== folder && isInside(folder, other));
  return unlisted.flatMap((folder) => {
    if (isShown(folder)) return [];
    const skill = path.join(folder, 'SKILL.md');
    return {
      kind: kindOfFolder(folder),
      ...(files.isFile(skill)
        ? { id: path.basename(folder), path: skill }
        : { id: shownPath(folder, start), path: folder }),
      state: loaded.trust.isTrusted === false ? 'untrusted' : 'loaded',
      reason: `${TOOL_NAMES[tool]} looks in this folder. It leads ${files.isAlone ? '' : `to ${files.realPath(folder)}, `}outside the repository, so Dotdeck did not open it.`,
      isUnopened: true,
    };
  });
}

interface Answer {
  tool: ViewedToolId;
  entries: readonly LoadedEntry[];
  whyIgnored?: Loader['whyIgnored'];
}

export function ignoredEntries(answer: Answer, known: readonly AgentFile[], files: Files, start: Start): LoadedEntry[] {
  const { tool, entries, whyIgnored } = answer;
  const name = TOOL_NAMES[tool];
  const listed = new Set(entries.map(keyOf));
  const byPath = new Map(entries.map((entry) => [entry.path, entry]));
  const inUse = entries.filter(({ state }) => isInUse(state));
  const byRealFile = new Map(inUse.map((entry) => [keyOf({ ...entry, path: files.realPath(entry.path) }), entry]));

  function explain(file: AgentFile): Pick<LoadedEntry, 'reason' | 'fix' | 'related' | 'twin'> {
    const realPath = files.realPath(file.path);
    if (files.typeOf(file.path) === 'broken')
      return { reason: `This link leads to ${shownPath(realPath, start)}, which is not there.` };
    const twin = byRealFile.get(keyOf({ ...file, path: realPath }));
    if (twin)
      return { reason: `${name} gets this same file as ${shownPath(twin.path, start)}.`, related: [twin.path], twin };
    if (file.isAbove && !byPath.has(file.path))
      return { reason: `${name} does not read ${file.place} in ${shownPath(file.folder, start)} when it starts here.` };
    if (isInstructionsName(file.path) && isSharedFolder(path.dirname(file.path)))
      return { reason: `${name} does not read ${shownPath(file.path, start)} at the start.` };
    const own = whyIgnored?.(file, files, start);
    if (own) return own;
    if (byPath.has(file.path)) return { reason: `${name} reads this file, but does not take this from it.` };
    const shown = shownPath(path.join(file.folder, file.place), start);
    // A folder with a name such as `skills` would read as a plain word.
    const place = /[/.]/.test(shown) || path.basename(file.path) === shown ? shown : `${shown}/`;
    // A tool may use a file in its own folder for something other than a session, such as a review on its server.
    if (file.owner === tool) return { reason: `By the rules that Dotdeck knows, ${name} does not load ${place} here.` };
    return { reason: `${name} does not read ${place}.` };
  }

  return known.flatMap((file): LoadedEntry[] => {
    const whole = byPath.get(file.path);
    // A file that the tool lists under another kind, or cannot use at all, has been accounted for.
    if (listed.has(keyOf(file)) || (whole && (file.kind === 'settings' || whole.isUnopened))) return [];
    const { kind, id, path: at, line } = file;
    if (whole?.state === 'rejected' && whole.kind === 'settings')
      return [{ kind, id, path: at, line, state: 'ignored', reason: whole.reason }];
    return [{ kind, id, path: at, line, state: 'ignored', ...explain(file) }];
  });
}
