// A tool that has a hook may still not run it. This file says what each waits for, and what switches its hooks off.
import path from 'node:path';
import { isInUse } from '../../../../shared/loading.ts';
import { readToml } from '../../../formats/toml.ts';
import { codex } from '../../../tools/codex.ts';
import { HOOK_FORMATS } from '../../../tools/formats/hook-formats.ts';
import { listAt, valueAt } from '../../../tools/formats/keys.ts';
import type { ToolHandler } from '../../../tools/formats/translate-hook.ts';
import { keysAt } from '../../../tools/load/values.ts';
import { readEach, readSettings } from '../../../tools/read/files.ts';
import { readHookFiles } from '../../../tools/read/hooks.ts';
import type { CodingTool } from '../../../tools/tool.ts';
import type { SyncContext } from '../../context.ts';
import type { Verdict } from '../../loading.ts';

/** The result names the setting that switches the handler off. Of several `settings`, the last that has a key wins. */
export function switchedOffBy(settings: readonly unknown[], { keys }: ToolHandler): string | undefined {
  const last = (...at: string[]) => settings.map((data) => valueAt(data, at)).findLast((value) => value !== undefined);
  if (last('disableAllHooks') === true) return 'disableAllHooks';
  if (last('hooksConfig', 'enabled') === false) return 'hooksConfig.enabled';
  const listed: unknown[] = settings.flatMap((data) => listAt(data, ['hooksConfig', 'disabled']) ?? []);
  return listed.includes(keys.name ?? keys.command) ? 'hooksConfig.disabled' : undefined;
}

/** Codex keeps each approval under the file's path, with a hash that Dotdeck does not check. */
function codexApprovalsOf({ userFiles, loadOptions: { home, env } }: SyncContext): string[] {
  const [config = ''] = codex.globalPaths((...names) => path.join(home, ...names), env).servers ?? [];
  return readEach([config], () => keysAt(readToml(userFiles.readText(config) ?? ''), ['hooks', 'state'])).found;
}

export interface Exported {
  file: string;
  handlers: readonly ToolHandler[];
  /** These are the values of the tool's own files that bear on `file`. */
  settings: readonly unknown[];
  /** The tool takes some of the handlers from Claude Code's settings. */
  isShared: boolean;
}

function remarksOn({ id }: CodingTool, { handlers, isShared }: Exported): string[] {
  const remarks = {
    codex: 'Codex runs a hook only as it was when you approved it in /hooks.',
    cursor: isShared && "Cursor runs Claude Code's hooks unless Third-Party Imports is off in its settings.",
    vscode: isShared
      ? "Copilot runs Claude Code's hooks in a folder that you trust. VS Code's Local agent does so only with chat.useClaudeHooks, which is off by default, and the cloud agent never does."
      : 'Copilot runs the hooks of a repository in a folder that you trust, and a "bash" command only outside Windows.',
  };
  const isOnTools = handlers.some(({ event }) => /tool|permission/i.test(event));
  const isFiltered = id === 'vscode' && handlers.some(({ matcher }) => matcher !== null);
  return [
    valueAt(remarks, [id]),
    isFiltered && "The Local agent ignores matchers, and sends its own tools' names.",
    isOnTools && HOOK_FORMATS[id]?.contract,
  ].filter((remark) => typeof remark === 'string');
}

/** The returned function reads the user's settings once. */
export function hookVerdicts(context: SyncContext, tool: CodingTool): (exported: Exported) => Verdict | undefined {
  let userSettings: unknown[] | undefined;
  let claudeSettings: unknown[] | undefined;
  let approvals: string[] | undefined;
  function lacksApproval(file: string): boolean {
    approvals ??= codexApprovalsOf(context);
    return !approvals.some((key) => key.startsWith(`${file}:`));
  }
  return (exported) => {
    const { file, handlers, settings } = exported;
    const { loading, loadOptions } = context;
    userSettings ??= readSettings(tool, context.userFiles).found;
    // Copilot also obeys the switch in the settings that it shares with Claude Code.
    const isFromClaude = tool.id === 'vscode' && exported.isShared;
    if (isFromClaude)
      claudeSettings ??= readHookFiles(context.tools['claude-code'], context.files).found.map(({ data }) => data);
    const layers = [...userSettings, ...settings, ...(isFromClaude ? (claudeSettings ?? []) : [])];
    const off = handlers.map((handler) => switchedOffBy(layers, handler)).find(Boolean);
    if (off)
      return { state: 'not-loaded', reason: `"${off}" in the settings that ${tool.name} reads switches it off.` };

    const [trusted] = loading.entriesAt(tool, file, 'settings');
    // VS Code's loader speaks for its Local agent alone.
    if (trusted && !isInUse(trusted.state) && trusted.state !== 'untrusted' && !isFromClaude)
      return { state: 'not-loaded', reason: trusted.reason };
    const [actual] = loadOptions.assumeTrusted ? [] : loading.entriesAt(tool, file, 'settings', false);
    const waits = [
      ...(actual?.state === 'untrusted' ? [actual.reason] : []),
      ...(tool.id === 'codex' && lacksApproval(file) ? ['Codex has no approval of it yet.'] : []),
    ];
    const reason = [...waits, ...remarksOn(tool, exported)].join(' ');
    return reason ? { state: waits.length > 0 ? 'waiting' : 'partial', reason } : undefined;
  };
}
