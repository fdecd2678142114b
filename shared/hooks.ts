// Hooks are written with Claude Code's names for events. This file loads no zod, so that `dotdeck check` starts quickly.

/** Dotdeck's own agent sends these events. A hook may name others, for the tools that have them. */
export const HOOK_EVENTS = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PostToolUse',
  'PostToolUseFailure',
  'Stop',
  'SubagentStart',
  'SubagentStop',
  'PreCompact',
] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

/** A file in Claude Code's shape names no hook, and reads as one hook with this ID. */
export const UNNAMED_HOOK = 'hooks';

/** These events are about one call of a tool, whose name their matchers test. */
export const isToolEvent = (event: string) => /^(PreToolUse|PostToolUse(Failure)?)$/.test(event);
