import type { HookHandler } from '../../../../shared/manifest.ts';
import { relativeWithSlashes } from '../../../fs/paths.ts';
import { startOf } from '../../../inspection/options.ts';
import { unlessUntranslatable } from '../../../tools/formats/errors.ts';
import type { HookPlace } from '../../../tools/formats/hook-commands.ts';
import { CLAUDE_HOOKS, CURSOR_IMPORTS, type HookFormat } from '../../../tools/formats/hook-formats.ts';
import { fromToolHandler, toToolHandlers } from '../../../tools/formats/translate-hook.ts';
import { ifReadable } from '../../../tools/read/files.ts';
import { readHookFiles } from '../../../tools/read/hooks.ts';
import type { CodingTool } from '../../../tools/tool.ts';
import type { SyncContext } from '../../context.ts';
import { findDifference } from '../../team-settings.ts';
import type { FoundHandler, Translation } from './groups.ts';
import { eventAndActionOf, hasSecret } from './signatures.ts';

export function placeOf({ scope, loadOptions }: SyncContext, tool: CodingTool): HookPlace {
  const inRepository = () => {
    const { root, start } = startOf(loadOptions);
    return relativeWithSlashes(root, start.cwd);
  };
  const isGlobal = scope === 'global';
  return { tool: tool.id, isGlobal, subfolder: isGlobal || tool.id !== 'codex' ? '' : inRepository() };
}

/** The returned function tells whether the tool gets a handler from Claude Code's settings, now or after this export. */
export function claudeSettingsTest(
  context: SyncContext,
  tool: CodingTool,
  format: HookFormat,
): (handler: HookHandler, id: string) => boolean {
  const { builder, scope, tools } = context;
  const claude = tools['claude-code'];
  const place = placeOf(context, claude);
  const [own = '', claudes = ''] = [tool.paths.hooks?.[0], claude.paths.hooks?.[0]];
  const isLinked = tool !== claude && ifReadable(() => builder.isSameFile(own, claudes));
  // Copilot reads a repository's settings for Claude Code, and not the user's.
  const readsThem = isLinked || tool.id === 'cursor' || (tool.id === 'vscode' && scope === 'workspace');
  let present: Set<string> | undefined;
  return (handler, id) => {
    const isAccepted = findDifference(context.settings, claude.id, { kind: 'hook', id });
    const { event, type } = handler;
    const isTaken = tool.id === 'cursor' ? CURSOR_IMPORTS.includes(event) : format.events.has(event);
    if (!readsThem || !isTaken || !format.types.includes(type)) return false;
    const isExported = context.team.includes(claude.id) && !isAccepted && !hasSecret(handler);
    if (isExported && unlessUntranslatable(() => toToolHandlers(CLAUDE_HOOKS, place, handler))) return true;
    present ??= new Set(
      readHookFiles(claude, context.files).found.flatMap(({ handlers, isPrivate }) =>
        isPrivate ? [] : handlers.map((each) => eventAndActionOf(fromToolHandler(CLAUDE_HOOKS, place, each).handler)),
      ),
    );
    return present.has(eventAndActionOf(handler));
  };
}

/** The result says what the tool would lose if it got this handler from Claude Code's settings instead. */
export function lossByMoving(tool: CodingTool, { handler }: FoundHandler): string | undefined {
  if (tool.id === 'vscode')
    return "Copilot would then run it from Claude Code's settings, which its cloud agent and, by default, VS Code's Local agent do not read.";
  const own = Object.keys(handler.extra ?? {}).find((key) => !CLAUDE_HOOKS.keys.includes(key));
  return own && `${tool.name} would then run it from Claude Code's settings, which have no "${own}".`;
}

/** A tool reads Claude Code's settings untranslated, and nothing in them can be kept from it. */
export function lossesOfShared(
  tool: CodingTool,
  format: HookFormat,
  { source, refusal, dropped }: Translation,
): string[] {
  if (refusal)
    return [`the limits of ${source.event} (${tool.name} reads it in Claude Code's settings, but ${refusal})`];
  const ownKeys = Object.keys(source.extra ?? {}).filter((key) => format.keys.includes(key));
  return [...dropped, ...ownKeys.filter((key) => !CLAUDE_HOOKS.keys.includes(key))];
}
