// This file lists what a tool would start for its servers and hooks. Its loader has decided which files are in use.
import path from 'node:path';
import { isInUse, type LoadingToolId } from '../../../shared/loading.ts';
import { isMap } from '../../formats/values.ts';
import { asMarkdownFile } from '../audit/markdown.ts';
import { ADDRESS_KEYS } from '../audit/servers.ts';
import { claudeDesktopFile } from '../claude-desktop.ts';
import { mergeDeeply, valueAt } from '../formats/keys.ts';
import { asJsonWithComments } from '../load/documents.ts';
import type { Failure, Files } from '../load/files.ts';
import type { LoadedEntry, Start } from '../load/loader.ts';
import { ENV_FILE_KEYS, HELPER_KEYS, partsOfServer } from '../load/started-server.ts';
import { isText, pairsAt, textAt, textsOf } from '../load/values.ts';
import { hooksOf } from './hooks.ts';
import { asLines, type Launch, type Loading, lineWith, programOf, UNKNOWN, variablesAt } from './launch.ts';
import { pluginVariables, type ToolVariables, VARIABLES } from './variables.ts';

/** A sub-agent's front matter has servers of its own under this key. */
const AGENT_KEYS: Partial<Record<LoadingToolId, string>> = { 'claude-code': 'mcpServers', gemini: 'mcp_servers' };
/** Codex gives a server these of the user's variables without being asked. */
const CODEX_PASSES = 'HOME LOGNAME PATH SHELL USER LANG LC_ALL TERM TMPDIR TZ'.split(' ');

/** Codex names its variables in keys of their own. One whose source is remote is another machine's. */
function codexNames(server: unknown): string[] {
  const passed = [valueAt(server, ['env_vars'])].flat().filter((each) => valueAt(each, ['source']) !== 'remote');
  const given = variablesAt(server, 'env');
  return [
    ...passed.flatMap((each) => textsOf(valueAt(each, ['name']) ?? each)).filter((name) => !(name in given)),
    ...textsOf(valueAt(server, ['bearer_token_env_var'])),
    ...Object.values(variablesAt(server, 'env_http_headers')),
  ];
}

function serverLaunches(loading: Loading, entry: LoadedEntry, variables: ToolVariables): Launch[] {
  const { tool, entries, files, start, sourceOf } = loading;
  const parts = partsOfServer(tool, entry, entries);
  const server = parts.map(({ definition }) => definition).reduce(mergeDeeply);
  const plugin = parts.find(({ fromPlugin }) => fromPlugin)?.fromPlugin?.folder;
  const isEditor = tool === 'cursor' || tool === 'vscode';
  const envFile = textsOf(valueAt(server, [ENV_FILE_KEYS[tool] ?? '']));
  const [command, args] = [valueAt(server, ['command']), tool === 'opencode' ? [] : valueAt(server, ['args'])];
  // Cursor takes a whole line for a command, and so does Gemini CLI for its `mcp.serverCommand`.
  const takesLine = tool === 'cursor' || (tool === 'gemini' && entry.id === 'mcp');
  const isLine = takesLine && isText(command) && /^[\w.-]+\s/.test(command);
  const cwd = tool === 'claude-code' ? undefined : textAt(server, ['cwd']);
  const common: Launch = {
    ...variables,
    tool,
    entry: { kind: 'mcp-server', id: entry.id },
    source: sourceOf(entry),
    locate(text) {
      const part = parts.findLast(({ definition }) => lineWith([JSON.stringify(definition)], text));
      const line = part?.line && lineWith(files.parse(part.path, asLines).value, text, part.line);
      return part && line ? sourceOf({ ...part, line }) : undefined;
    },
    // The editors do not say where a server of the user's own starts.
    folder:
      tool === 'codex' && plugin && cwd
        ? plugin
        : isEditor && sourceOf(entry).layer !== 'workspace'
          ? UNKNOWN
          : start.cwd,
    provided: { ...variables.provided, ...(plugin && pluginVariables(plugin, variables)) },
    // An extension's settings may be in the system's keychain.
    ...(tool === 'gemini' && plugin && { defaults: { ...extensionSettings(files, plugin), ...variables.defaults } }),
  };
  const helper = textAt(server, [HELPER_KEYS[tool] ?? '']);
  const names = tool === 'codex' ? codexNames(server) : [];
  const own: Launch = {
    ...common,
    run: programOf(isLine ? command.trim().split(/\s+/) : command, args),
    cwd,
    env: variablesAt(server, tool === 'opencode' ? 'environment' : 'env'),
    texts: [
      ...ADDRESS_KEYS.flatMap((key) => textAt(server, [key]) ?? []),
      ...['headers', 'oauth', 'auth'].flatMap((key) => Object.values(variablesAt(server, key))),
    ],
    names,
    ...(tool === 'codex' &&
      start.platform !== 'win32' && { passes: { names: [...CODEX_PASSES, ...names], key: 'env_vars' } }),
    files: envFile,
    hasMoreVariables: envFile.length > 0,
  };
  return helper ? [own, { ...common, run: helper, folder: plugin ?? start.cwd, hasMoreVariables: true }] : [own];
}

/** Claude Code fills in no variable here, and leaves out the servers of a plugin's sub-agents. */
function agentLaunches(loading: Loading, agent: LoadedEntry, variables: ToolVariables): Launch[] {
  const { tool, inspected } = loading;
  const [key, isClaude] = [AGENT_KEYS[tool], tool === 'claude-code'];
  if (!key || agent.isUnopened || (isClaude && agent.plugin) || !inspected.isFile(agent.path)) return [];
  if (!inspected.read(agent.path).value?.includes(key)) return [];
  const document = inspected.parse(agent.path, asMarkdownFile).value;
  const written = valueAt(document?.data, [key]);
  const own = isClaude ? { ...variables, references: undefined } : variables;
  // In a list, a lone name stands for a server that is defined elsewhere.
  return [written].flat().flatMap((servers, index) =>
    pairsAt(servers).flatMap(([id, definition]) => {
      const line = document?.lineOf(key, ...(Array.isArray(written) ? [String(index)] : []), id);
      const entry: LoadedEntry = { ...agent, kind: 'mcp-server', id, line, definition };
      return isMap(definition) ? serverLaunches({ ...loading, entries: [] }, entry, own) : [];
    }),
  );
}

function extensionSettings(files: Files, folder: string): Record<string, string> {
  const { value } = files.parse(path.join(folder, 'gemini-extension.json'), asJsonWithComments);
  const names = [valueAt(value?.data, ['settings'])].flat().flatMap((each) => textAt(each, ['envVar']) ?? []);
  return Object.fromEntries(names.map((name) => [name, UNKNOWN]));
}

/** OpenCode does not start at all while a `{file:…}` is missing, so its loader then lists no server to ask. */
function opencodeFiles({ entries, files, sourceOf }: Loading, variables: ToolVariables): Launch[] {
  const settings = entries.filter(({ kind, state }) => kind === 'settings' && state === 'rejected');
  return settings.flatMap((entry) =>
    (files.parse(entry.path, asLines).value ?? []).flatMap((text, index): Launch[] => {
      const named = [...text.matchAll(/\{file:((?:\{env:\w+\}|[^{}]){1,4096})\}/g)].flatMap(([, name]) => name ?? []);
      if (named.length === 0 || text.trimStart().startsWith('//')) return [];
      const [source, folder] = [sourceOf({ ...entry, line: index + 1 }), path.dirname(entry.path)];
      const id = path.basename(entry.path);
      return [{ ...variables, tool: 'opencode', entry: { kind: 'settings', id }, source, folder, files: named }];
    }),
  );
}

export function* launchesOf(loading: Loading): Generator<Launch[]> {
  const { tool, entries, files, start } = loading;
  const variables = VARIABLES[tool](files, start);
  const inUse = entries.filter(({ state }) => isInUse(state));
  const servers = inUse.filter(({ kind, definition }) => kind === 'mcp-server' && isMap(definition));
  const byName = Map.groupBy(entries, ({ id }) => id);
  // The entries of one name that a tool merges are one server, which the strongest stands for.
  const keyOf = (entry: LoadedEntry) => (tool === 'vscode' ? entry : entry.id);
  for (const entry of new Map(servers.map((each) => [keyOf(each), each])).values())
    yield serverLaunches({ ...loading, entries: byName.get(entry.id) ?? [] }, entry, variables);
  // Gemini CLI asks about each of a project's sub-agents, even in a folder that it trusts.
  for (const entry of entries)
    if (entry.kind === 'agent' && (isInUse(entry.state) || entry.state === 'untrusted'))
      yield agentLaunches(loading, entry, variables);
  if (tool === 'opencode') yield opencodeFiles(loading, variables);
  else yield* hooksOf({ ...loading, entries: inUse }, variables);
}

/** Claude Desktop has no loader, since it starts in no folder. The result is undefined where the user has no such file. */
export function desktopLaunches(
  files: Files,
  { env, home, platform }: Start,
): { path: string; launches: Launch[]; failure?: Failure } | undefined {
  const file = claudeDesktopFile({ ...env, HOME: home, USERPROFILE: home }, platform);
  if (!files.isFile(file)) return undefined;
  const { value, failure } = files.parse(file, asJsonWithComments);
  const launches = pairsAt(value?.data, ['mcpServers']).map(([id, server]): Launch => {
    const source = { layer: 'global', path: file, line: value?.lineOf('mcpServers', id) } as const;
    return {
      tool: 'claude-desktop',
      entry: { kind: 'mcp-server', id },
      source,
      locate: (text) => ({
        ...source,
        line: lineWith(files.parse(file, asLines).value, text, source.line) ?? source.line,
      }),
      run: programOf(valueAt(server, ['command']), valueAt(server, ['args'])),
      folder: UNKNOWN,
      keepsTilde: true,
      env: variablesAt(server, 'env'),
    };
  });
  return { path: file, launches, failure };
}
