// Both editors keep their MCP servers in JSON files, under one key.
import { isMap } from '../../../formats/values.ts';
import { valueAt } from '../../formats/keys.ts';
import { asJsonWithComments, type SettingsFile } from '../documents.ts';
import { renameKeyFix } from '../fixes.ts';
import type { LoadedEntry } from '../loader.ts';
import { pairsAt } from '../values.ts';
import type { Context, Origin } from './context.ts';

export interface ServerFile extends Origin {
  path: string;
  root: 'mcpServers' | 'servers';
  /** This is said of each server that can start. */
  reason: string;
  /** The file is the editor's own, so servers under another editor's key are a slip. */
  isOwn?: boolean;
  fromPlugin?: LoadedEntry['fromPlugin'];
}

function serversAt({ data, lineOf }: SettingsFile, file: string, root: string) {
  return pairsAt(data, [root]).flatMap(([id, definition]) =>
    isMap(definition) ? { kind: 'mcp-server' as const, id, path: file, line: lineOf(root, id), definition } : [],
  );
}

/** The servers may also stand in a plugin's manifest. The result is how many the file defines. */
export function addServersIn(context: Context, parsed: SettingsFile, source: ServerFile): number {
  const servers = serversAt(parsed, source.path, source.root);
  for (const server of servers) {
    const canStart = ['command', 'url'].some((key) => typeof server.definition[key] === 'string');
    const fault = `${context.editor} cannot start this server, which has neither a "command" nor a "url".`;
    context.addFrom(source, {
      ...server,
      ...(source.fromPlugin && { fromPlugin: source.fromPlugin }),
      state: canStart ? 'loaded' : 'rejected',
      reason: canStart ? source.reason : fault,
    });
  }
  return servers.length;
}

function addMisplaced(context: Context, parsed: SettingsFile, { path, root }: ServerFile): number {
  const from = root === 'servers' ? 'mcpServers' : 'servers';
  const servers = serversAt(parsed, path, from);
  const reason = `${context.editor} takes servers from "${root}", and so starts none of those under "${from}".`;

  const fix = valueAt(parsed.data, [root]) === undefined && { fix: renameKeyFix(path, from, root) };
  for (const server of servers) context.add({ ...server, state: 'ignored', reason, ...fix });
  const lost = servers.filter(({ id }) => valueAt(parsed.data, [root, id]) === undefined);
  if (lost.length > 0) context.find({ code: 'ignored_key', message: reason, path, line: parsed.lineOf(from), ...fix });
  return servers.length;
}

export function addServers(context: Context, source: ServerFile): void {
  if (!context.takes(source.path)) return;
  const name = { kind: 'settings', id: context.shown(source.path), path: source.path } as const;
  const { value: parsed, failure } = context.files.parse(source.path, asJsonWithComments, source.namedIn);
  if (failure) {
    context.addFailed(source, name, failure);
    return;
  }
  const count = addServersIn(context, parsed, source) + (source.isOwn ? addMisplaced(context, parsed, source) : 0);
  const reason = `${context.editor} reads this file, which has no server under "${source.root}".`;
  if (count === 0) context.addFrom(source, { ...name, state: 'loaded', reason });
}
