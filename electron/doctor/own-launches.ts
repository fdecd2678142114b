// This file lists what Dotdeck would start for its own servers and hooks, once they are approved.
import path from 'node:path';
import { VARIABLE_REFERENCE } from '../formats/variables.ts';
import { readText } from '../fs/read.ts';
import { effective, type ResolvedEntry } from '../protocol/entry.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { asLines, type Launch, lineWith, UNKNOWN } from '../tools/launches/launch.ts';
import { isSent, lineOf, whyNotRun } from '../trust/hook-handlers.ts';

/** This stands for the folder that is made for a server when it starts. Nothing is in it. */
export const EMPTY_FOLDER = path.resolve('/dotdeck-empty-folder');

export function ownLaunches(resolution: Resolution): Launch[] {
  const { workspace } = resolution.config;
  const texts = new Map<string, string[]>();

  function placeOf({ source, realPath }: ResolvedEntry, text: string) {
    try {
      if (!texts.has(source.path)) texts.set(source.path, asLines(readText(realPath).text));
    } catch {
      // The file has changed since it was resolved, so the entry's own line must do.
    }
    const { layer, path, line } = source;
    return { layer, path, line: lineWith(texts.get(path), text, line) ?? line };
  }

  const servers = effective(resolution.entries, 'mcp-server').map((entry): Launch => {
    const { transport, command, args, cwd, env, url, headers, oauth = {} } = entry.fields;
    const inWorkspace = entry.source.layer === 'workspace' && workspace;
    return {
      tool: 'dotdeck',
      entry: { kind: 'mcp-server', id: entry.id },
      source: entry.source,
      locate: (text) => placeOf(entry, text),
      run: transport === 'stdio' && command ? [command, ...args] : undefined,
      // A server of the user's own starts in an empty folder, unless it names one.
      folder: inWorkspace || (cwd || oauth.privateKeyFile ? path.dirname(entry.source.path) : EMPTY_FOLDER),
      cwd: cwd ?? undefined,
      env,
      references: VARIABLE_REFERENCE,
      texts: [url ?? '', ...Object.values(headers), ...Object.values(oauth)],
      files: oauth.privateKeyFile ? [oauth.privateKeyFile] : [],
    };
  });

  const hooks = effective(resolution.entries, 'hook').flatMap((entry) =>
    entry.fields.handlers
      .filter((handler) => isSent(handler) && !whyNotRun(handler))
      .map(
        (handler): Launch => ({
          tool: 'dotdeck',
          entry: { kind: 'hook', id: entry.id },
          source: placeOf(entry, handler.command ?? ''),
          run: lineOf(handler) ?? undefined,
          folder: workspace ?? UNKNOWN,
          references: /\$\{(CLAUDE_PROJECT_DIR)\}/g,
          provided: { CLAUDE_PROJECT_DIR: workspace ?? UNKNOWN },
        }),
      ),
  );
  return [...servers, ...hooks];
}
