// This file works out what a tool starts for one of its servers, in Dotdeck's form.
import path from 'node:path';
import type { LoadingToolId } from '../../../shared/loading.ts';
import { isMap } from '../../formats/values.ts';
import { mapStrings } from '../../secrets/masking.ts';
import { UntranslatableError } from '../formats/errors.ts';
import { mergeDeeply, valueAt } from '../formats/keys.ts';
import { fromToolFormat } from '../formats/translate-server.ts';
import { TOOLS } from '../registry.ts';
import type { LoadedEntry } from './loader.ts';

/** Each tool has its own name for a plugin's folder, and most take Claude Code's too. */
export const PLUGIN_ROOTS = [
  'PLUGIN_ROOT',
  'CLAUDE_PLUGIN_ROOT',
  'CURSOR_PLUGIN_ROOT',
  'COPILOT_PLUGIN_ROOT',
  'extensionPath',
];
const PLUGIN_FOLDER = new RegExp(`\\$\\{(?:${PLUGIN_ROOTS.join('|')})\\}`, 'g');

type KeyByTool = Partial<Record<LoadingToolId, string>>;
/** A tool runs the command of this key to get a server's headers. */
export const HELPER_KEYS: KeyByTool = { 'claude-code': 'headersHelper', codex: 'http_headers_helper' };
export const ENV_FILE_KEYS: KeyByTool = { cursor: 'envFile', vscode: 'envFile' };
/** Dotdeck neither runs nor reads what these keys name, and without it the server would be another. */
const NEEDED_KEYS = [HELPER_KEYS, ENV_FILE_KEYS];

const isRead = ({ state }: LoadedEntry) => state !== 'ignored' && state !== 'rejected';

/** Of the entries that have one name, each function gives those that make up the server, the weakest first. */
const MERGED: Partial<Record<LoadingToolId, (named: LoadedEntry[], entry: LoadedEntry) => LoadedEntry[]>> = {
  codex: (named, entry) => (entry.plugin ? [entry] : named.filter(({ plugin }) => !plugin)),
  opencode: (named) => named,
  gemini: (named) =>
    [named.find(({ plugin }) => plugin), named.findLast(({ plugin }) => !plugin)].flatMap((it) => it ?? []),
};

/** The tool makes the server from these entries, since some tools merge those of one name key by key. */
export function partsOfServer(tool: LoadingToolId, entry: LoadedEntry, entries: readonly LoadedEntry[]): LoadedEntry[] {
  const named = entries.filter(
    (each) =>
      each.kind === 'mcp-server' &&
      each.id === entry.id &&
      isRead(each) &&
      (each.state !== 'untrusted' || entry.state === 'untrusted'),
  );
  const parts = MERGED[tool]?.(named, entry);
  return parts?.includes(entry) ? parts : [entry];
}

function filledIn(tool: LoadingToolId, { definition, fromPlugin }: LoadedEntry): unknown {
  const filled = mapStrings(definition, (text) => {
    const own = tool === 'gemini' ? text.replace(/\$\{(?:\/|pathSeparator)\}/g, path.sep) : text;
    return fromPlugin ? own.replace(PLUGIN_FOLDER, () => fromPlugin.folder) : own;
  });
  if (!fromPlugin || !isMap(filled)) return filled;
  // Codex finds the folder of a plugin's server from the plugin's own.
  if (tool === 'codex' && typeof filled.cwd === 'string')
    return { ...filled, cwd: path.resolve(fromPlugin.folder, filled.cwd) };
  // A plugin's own program may look for its folder in the environment too.
  const isOwnProgram = tool === 'claude-code' && filled !== definition && filled.command;
  return isOwnProgram ? mergeDeeply({ env: { CLAUDE_PLUGIN_ROOT: fromPlugin.folder } }, filled) : filled;
}

/**
 * A tool's variable for the project becomes `project`, or a dot if the server starts there. The function throws an
 * `UntranslatableError` where Dotdeck could not start the same server.
 */
export function startedServer(tool: LoadingToolId, parts: readonly LoadedEntry[], project: string | null) {
  const written = parts.map((part) => filledIn(tool, part)).reduce(mergeDeeply);
  const needed = NEEDED_KEYS.flatMap((keys) => keys[tool] ?? []).find((key) => valueAt(written, [key]));
  if (needed) throw new UntranslatableError(`It takes values from "${needed}", which Dotdeck does not use.`);
  const folder = project && valueAt(written, ['cwd']) ? project : '.';
  const value = mapStrings(written, (text) => text.replace(/\$\{workspace(?:Folder|Path)\}/g, () => folder));
  const { imported, prompted } = fromToolFormat(TOOLS[tool].servers, value, true);
  if (!imported.command && !imported.url) throw new UntranslatableError('It has neither a command nor an address.');
  return { server: imported, prompted: [...prompted] };
}
