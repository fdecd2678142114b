// This file lists the hooks that a tool would run on this platform: in its settings, its plugins, and its skills and agents.
import path from 'node:path';
import type { LoadingToolId } from '../../../shared/loading.ts';
import { isMap } from '../../formats/values.ts';
import { isInside } from '../../fs/confinement.ts';
import { stateKeyOf } from '../audit/codex/hooks.ts';
import { type Hook, handlersIn, NOT_AN_EVENT } from '../audit/hooks.ts';
import { asMarkdownFile } from '../audit/markdown.ts';
import { CLAUDE_EVENTS } from '../audit/vscode.ts';
import { COPILOT_CAMEL_CASE, CURSOR_IMPORTS, HOOK_FORMATS } from '../formats/hook-formats.ts';
import { valueAt } from '../formats/keys.ts';
import { asJsonWithComments, asToml, type SettingsFile } from '../load/documents.ts';
import { isClaudeSettings } from '../load/editors/hooks.ts';
import type { Files } from '../load/files.ts';
import type { LoadedEntry } from '../load/loader.ts';
import { pairsAt, textAt, textsOf } from '../load/values.ts';
import { type Launch, type Loading, programOf, UNKNOWN, variablesAt } from './launch.ts';
import { claudeContextOf, geminiSettingsOf, inCodexHome, pluginVariables, type ToolVariables } from './variables.ts';

type IsOn = (hook: Hook, file: string) => boolean;

const MARKDOWN_KINDS: Partial<Record<LoadingToolId, string[]>> = {
  'claude-code': ['skill', 'command', 'agent'],
  vscode: ['agent'],
};

function read(files: Files, file: string): SettingsFile | undefined {
  if (!files.isFile(file)) return undefined;
  if (/\.jsonc?$/.test(file)) return files.parse(file, asJsonWithComments).value;
  if (file.endsWith('.toml')) return files.parse(file, asToml).value;
  const mayHaveHooks = /\.md$/i.test(file) && /^hooks:/m.test(files.read(file).value ?? '');
  return mayHaveHooks ? files.parse(file, asMarkdownFile).value : undefined;
}

/** These switches turn off some or all of the hooks in a file that the tool reads all the same. */
export const HOOK_SWITCHES: Partial<
  Record<LoadingToolId, (loading: Pick<Loading, 'files' | 'start' | 'entries'>) => IsOn>
> = {
  'claude-code'({ files, start }) {
    const context = claudeContextOf(files, start);
    const off = ['disableAllHooks', 'allowManagedHooksOnly'].some((key) => context.setting([key])?.value === true);
    return (_, file) => !off || isInside(file, context.places.managed);
  },
  codex({ files, start, entries }) {
    const configs = entries.filter(
      ({ kind, state, path }) => kind === 'settings' && state === 'loaded' && path.endsWith('.toml'),
    );
    const switches = configs.flatMap(({ path }) => valueAt(read(files, path)?.data, ['features', 'hooks']) ?? []);
    const own = read(files, inCodexHome(start, 'config.toml'))?.data;
    return (hook, file) =>
      switches.at(-1) !== false && valueAt(own, ['hooks', 'state', stateKeyOf(file, hook) ?? '', 'enabled']) !== false;
  },
  gemini({ files, start }) {
    const settings = geminiSettingsOf(files, start);
    const disabled = settings.items('hooksConfig', 'disabled').map(({ value }) => value);
    return ({ handler }) =>
      !settings.off('hooksConfig', 'enabled') &&
      !disabled.includes(textAt(handler, ['name']) || textAt(handler, ['command']) || '');
  },
  cursor: () => (hook, file) => !isClaudeSettings(file) || CURSOR_IMPORTS.includes(hook.event),
  vscode: () => (hook, file) => !isClaudeSettings(file) || CLAUDE_EVENTS.test(hook.event),
};

/** A handler may have a command for each system. The first of these keys that it has is the one that runs. */
function commandKeys(tool: LoadingToolId, platform: NodeJS.Platform): string[] {
  const isWindows = platform === 'win32';
  if (tool === 'codex' && isWindows) return ['commandWindows', 'command_windows', 'command'];
  if (tool !== 'vscode') return ['command'];
  return isWindows
    ? ['windows', 'powershell', 'command']
    : [platform === 'darwin' ? 'osx' : 'linux', 'bash', 'command'];
}

function knownTo(tool: LoadingToolId) {
  const formats = [HOOK_FORMATS[tool] ?? [], tool === 'vscode' ? COPILOT_CAMEL_CASE : []].flat();
  return {
    events: new Set(formats.flatMap(({ events, ownEvents }) => [...events.keys(), ...events.values(), ...ownEvents])),
    types: new Set(formats.flatMap(({ types }) => types)),
  };
}

/** An HTTP hook's headers get only the variables that it allows. */
function headerVariables(handler: Hook['handler']): Pick<Launch, 'names' | 'passes'> {
  const headers = Object.values(variablesAt(handler, 'headers')).join('\n');
  return {
    names: headers.match(/(?<=\$\{?)[A-Z_][A-Z\d_]*/g) ?? [],
    passes: { names: textsOf(handler.allowedEnvVars), key: 'allowedEnvVars' },
  };
}

function rootOfManifest(file: string): string | undefined {
  if (!/^(plugin|gemini-extension)\.json$/.test(path.basename(file))) return undefined;
  const folder = path.dirname(file);
  return /^\.(\w+-)?plugin$/.test(path.basename(folder)) ? path.dirname(folder) : folder;
}

/** A plugin need not have a manifest, and its usual file of hooks then shows where it lies. */
function pluginFolderOf(entry: LoadedEntry, plugins: readonly LoadedEntry[]): string | undefined {
  if (entry.kind === 'plugin') return rootOfManifest(entry.path) ?? UNKNOWN;
  if (!entry.plugin) return undefined;
  const root = rootOfManifest(plugins.find(({ id }) => id === entry.plugin)?.path ?? '');
  return root ?? (path.basename(entry.path) === 'hooks.json' ? path.join(entry.path, '../..') : UNKNOWN);
}

/** A manifest holds its hooks, or names their files. The other loaders list those files themselves. */
function filesOfPlugin({ tool, files }: Loading, manifest: string): string[] {
  const root = rootOfManifest(manifest);
  if (!root || tool === 'gemini') return [];
  const declared = valueAt(read(files, manifest)?.data, ['hooks']);
  const names = tool === 'codex' ? (declared ?? 'hooks/hooks.json') : tool === 'claude-code' ? declared : [];
  const named = textsOf(names).map((name) => path.resolve(root, name));
  return [...(isMap(declared) ? [manifest] : []), ...named.filter((file) => isInside(file, root))];
}

function hooksIn({ data }: SettingsFile): Hook[] {
  const at = isMap(valueAt(data, ['hooks', 'hooks'])) ? ['hooks', 'hooks'] : ['hooks'];
  return pairsAt(data, at).flatMap(([event, value]) =>
    (NOT_AN_EVENT.test(event) ? [] : handlersIn(value, [...at, event])).map(({ at, handler }) => {
      return { event, type: textAt(handler, ['type']) ?? 'command', handler, at };
    }),
  );
}

export function* hooksOf(loading: Loading, variables: ToolVariables): Generator<Launch[]> {
  const { tool, entries, files, inspected, start, sourceOf } = loading;
  const isOn = HOOK_SWITCHES[tool]?.(loading) ?? (() => true);
  const plugins = entries.filter(({ kind }) => kind === 'plugin');
  const { events, types } = knownTo(tool);
  const seen = new Set<string>();

  function launchesIn(file: string, entry: LoadedEntry): Launch[] {
    const document = seen.has(file) ? undefined : read(/\.md$/i.test(file) ? inspected : files, file);
    seen.add(file);
    if (!document) return [];
    const plugin = pluginFolderOf(entry, plugins);
    const isCursorsOwn = tool === 'cursor' && !isClaudeSettings(file) && sourceOf(entry).layer !== 'workspace';
    const provided = {
      ...variables.provided,
      ...variables.late,
      ...variables.forHooks,
      ...(isClaudeSettings(file) && { CLAUDE_PROJECT_DIR: start.cwd }),
      ...(entry.kind === 'skill' && {
        ...pluginVariables(path.dirname(file), variables),
        CLAUDE_SKILL_DIR: path.dirname(file),
      }),
      ...(plugin && pluginVariables(plugin, variables)),
    };
    return hooksIn(document).flatMap((hook): Launch[] => {
      const { event, type, handler, at } = hook;
      const isHttp = type === 'http' && types.has(type);
      const key = (isHttp ? ['url'] : commandKeys(tool, start.platform)).find((each) => textAt(handler, [each]));
      // A lone text is no handler to any tool.
      const isWritten = typeof at.reduce<unknown>((value, name) => Object(value)[name], document.data) === 'object';
      if ((type !== 'command' && !isHttp) || !key || !isWritten || !isOn(hook, file)) return [];
      const takesArguments = tool === 'claude-code' && Array.isArray(handler.args);
      const common: Launch = {
        ...variables,
        tool,
        entry: { kind: 'hook', id: event },
        source: sourceOf({ ...entry, path: file, line: document.lineOf(...at, key) }),
        folder: isCursorsOwn ? (plugin ?? path.dirname(file)) : start.cwd,
        provided,
        isUnsent: !events.has(event),
      };
      if (isHttp) return [{ ...common, ...headerVariables(handler) }];
      return [
        {
          ...common,
          run: takesArguments ? programOf(handler[key], handler.args) : textAt(handler, [key]),
          cwd: tool === 'vscode' ? textAt(handler, ['cwd']) : undefined,
          env: variablesAt(handler, 'env'),
          // With no shell, Claude Code fills in its own folders alone.
          ...(takesArguments && { references: /\$\{(CLAUDE_\w+|user_config\.\w+)\}/g }),
          // A plugin's options reach its hooks as variables.
          hasMoreVariables: plugin !== undefined,
          ...(handler.shell === 'powershell' &&
            start.platform !== 'win32' && { run: ['pwsh', '-Command', textAt(handler, [key]) ?? ''] }),
        },
      ];
    });
  }

  for (const entry of entries) {
    const mayHold = entry.kind === 'settings' || MARKDOWN_KINDS[tool]?.includes(entry.kind);
    // A plugin's agents lose their hooks, and what Dotdeck did not open stays unopened.
    if (entry.isUnopened || (entry.kind === 'agent' && entry.plugin)) continue;
    const holders = entry.kind === 'plugin' ? filesOfPlugin(loading, entry.path) : mayHold ? [entry.path] : [];
    yield holders.flatMap((file) => launchesIn(file, entry));
  }
}
