// This table says how each tool spells a hook. Claude Code's spelling is also that of `.agents/hooks.json`.
import type { OtherToolId } from '../../../shared/other-tools.ts';

export interface HookFormat {
  name: string;
  /** Each of Claude Code's events that the tool has leads to the tool's name for it. */
  events: ReadonlyMap<string, string>;
  /** These events have no name in Claude Code. They keep the tool's, and go to no other tool. */
  ownEvents: readonly string[];
  /** Each of Claude Code's tools that the tool has leads to the names that a matcher sees. */
  tools: ReadonlyMap<string, readonly string[]>;
  /** These tools have no name in Claude Code, and keep their own. */
  ownTools: readonly string[];
  /** A matcher is a list of exact names if it has no other signs, always a pattern, or a pattern for the whole name. */
  matching: 'list' | 'pattern' | 'whole';
  /** An MCP tool is `mcp__server__tool`, `mcp_server_tool` or `MCP:tool`. Nothing is known of a tool without this key. */
  mcp?: 'double' | 'single' | 'tool';
  /** The tool tells these occasions of an event apart, or any for `true`. On other events it ignores a matcher. */
  occasions: Readonly<Record<string, readonly string[] | true>>;
  /** A matcher names one occasion, so a list needs a handler for each. */
  hasOneOccasion?: boolean;
  types: readonly string[];
  /** A handler may have these keys besides its type, command and time limit. */
  keys: readonly string[];
  /** Handlers stand right under their event, and the file has `version: 1`. */
  isFlat?: boolean;
  commandKey: string;
  timeoutKey: string;
  unitsPerSecond: number;
  /** A script that reads the event, or answers in JSON, must know this. */
  contract?: string;
}

const words = (text: string) => text.trim().split(/\s+/);

/** Each word is a name that both sides share, or `ours=theirs`. */
const pairs = (text: string) =>
  words(text).map((word): [string, string] => [word.replace(/=.*/, ''), word.replace(/.*=/, '')]);
const eventMap = (text: string) => new Map(pairs(text));
const toolMap = (text: string) => new Map(pairs(text).map(([ours, theirs]) => [ours, theirs.split(',')]));

export const TOOL_EVENTS = words('PreToolUse PostToolUse PostToolUseFailure PermissionRequest PermissionDenied');
/** Claude Code ignores a matcher on these events. */
export const PLAIN_EVENTS = words('UserPromptSubmit Stop');
/** These are the occasions of an event in Claude Code. */
export const OCCASIONS: Readonly<Record<string, readonly string[]>> = {
  SessionStart: words('startup resume clear compact'),
  SessionEnd: words('clear logout prompt_input_exit other'),
  PreCompact: words('manual auto'),
  PostCompact: words('manual auto'),
};

/** These keys only describe a handler. */
export const LABELS = words('name description statusMessage comment');
/** Without one of these keys, a handler would run something else, or more often. */
export const DECISIVE_KEYS = words('if once args exec env shell');

const SECONDS = { commandKey: 'command', timeoutKey: 'timeout', unitsPerSecond: 1 };

export const CLAUDE_HOOKS: HookFormat = {
  ...SECONDS,
  name: 'Claude Code',
  events: eventMap(`SessionStart SessionEnd Setup InstructionsLoaded UserPromptSubmit UserPromptExpansion PreToolUse
    PostToolUse PostToolUseFailure PostToolBatch PermissionRequest PermissionDenied Stop StopFailure SubagentStart
    SubagentStop PreCompact PostCompact Notification FileChanged ConfigChange CwdChanged DirectoryAdded PreModelSwitch
    PostModelSwitch MessageDisplay TaskCreated TaskCompleted TeammateIdle Elicitation ElicitationResult WorktreeCreate
    WorktreeRemove`),
  ownEvents: [],
  tools:
    toolMap(`Bash PowerShell Read Edit MultiEdit Write NotebookEdit Glob Grep LS WebFetch WebSearch Task Agent Skill
    TodoWrite AskUserQuestion EnterPlanMode ExitPlanMode`),
  ownTools: [],
  matching: 'list',
  mcp: 'double',
  occasions: {},
  types: words('command http mcp_tool prompt agent'),
  keys: words(`if once args shell async asyncRewake statusMessage url headers allowedEnvVars prompt model server tool
    input continueOnBlock`),
};

const codex: HookFormat = {
  ...SECONDS,
  name: 'Codex',
  events: eventMap(`SessionStart SessionEnd UserPromptSubmit PreToolUse PostToolUse PermissionRequest Stop SubagentStart
    SubagentStop PreCompact PostCompact`),
  ownEvents: words('Interrupt PreModelRequest PostModelRequest'),
  // Codex takes `Edit` and `Write` as other names of `apply_patch`.
  tools: toolMap(`Bash Edit=apply_patch,Edit,Write Write=apply_patch,Edit,Write MultiEdit=apply_patch,Edit,Write
    Agent=spawn_agent,Agent Task=spawn_agent,Agent`),
  ownTools: words('update_plan view_image'),
  matching: 'list',
  mcp: 'double',
  occasions: { ...OCCASIONS, SessionEnd: ['other'], SubagentStart: true, SubagentStop: true },
  types: ['command'],
  keys: words('statusMessage async commandWindows'),
  contract:
    'Codex sends an edit as apply_patch, with a patch and no file_path, and runs a call that a hook answers with "ask".',
};

const cursor: HookFormat = {
  ...SECONDS,
  name: 'Cursor',
  events: eventMap(`SessionStart=sessionStart SessionEnd=sessionEnd UserPromptSubmit=beforeSubmitPrompt
    PreToolUse=preToolUse PostToolUse=postToolUse PostToolUseFailure=postToolUseFailure Stop=stop
    SubagentStart=subagentStart SubagentStop=subagentStop PreCompact=preCompact`),
  ownEvents: words(`beforeShellExecution afterShellExecution beforeMCPExecution afterMCPExecution beforeReadFile
    afterFileEdit beforeTabFileRead afterTabFileEdit afterAgentResponse afterAgentThought workspaceOpen`),
  tools: toolMap('Bash=Shell Read Edit=Write Write MultiEdit=Write Grep Task Agent=Task'),
  ownTools: ['Delete'],
  matching: 'pattern',
  mcp: 'tool',
  occasions: { SubagentStart: true, SubagentStop: true },
  types: words('command prompt'),
  keys: words('failClosed loop_limit prompt model'),
  isFlat: true,
  contract: "Cursor sends its own tools' names, such as Shell.",
};

const gemini: HookFormat = {
  ...SECONDS,
  name: 'Gemini CLI',
  events: eventMap(`SessionStart SessionEnd UserPromptSubmit=BeforeAgent PreToolUse=BeforeTool PostToolUse=AfterTool
    Stop=AfterAgent PreCompact=PreCompress Notification`),
  ownEvents: words('BeforeModel AfterModel BeforeToolSelection'),
  tools: toolMap(`Bash=run_shell_command Read=read_file,read_many_files Edit=replace MultiEdit=replace Write=write_file
    Glob=glob Grep=grep_search LS=list_directory WebFetch=web_fetch WebSearch=google_web_search Skill=activate_skill
    TodoWrite=write_todos AskUserQuestion=ask_user EnterPlanMode=enter_plan_mode ExitPlanMode=exit_plan_mode`),
  ownTools: ['save_memory'],
  matching: 'pattern',
  mcp: 'single',
  occasions: {
    SessionStart: words('startup resume clear'),
    SessionEnd: words('exit clear logout prompt_input_exit other'),
    PreCompact: words('manual auto'),
  },
  hasOneOccasion: true,
  types: ['command'],
  keys: words('name description env'),
  unitsPerSecond: 1000,
  contract: `Gemini CLI sends its own tools' names, such as run_shell_command, and takes a JSON denial as "decision".`,
};

/** Under an event that starts with a capital, Copilot uses Claude Code's fields and tools' names. */
const copilot: HookFormat = {
  name: 'Copilot',
  events: eventMap(`SessionStart SessionEnd UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure PermissionRequest
    Stop SubagentStart SubagentStop PreCompact Notification`),
  ownEvents: words('errorOccurred ErrorOccurred userPromptTransformed preMcpToolCall'),
  tools: toolMap(
    'Bash Read Edit MultiEdit=Edit Write Glob Grep WebFetch Task=Task,Agent Agent=Task,Agent AskUserQuestion',
  ),
  ownTools: [],
  matching: 'whole',
  occasions: {
    PreCompact: words('manual auto'),
    Notification: words(
      'permission_prompt elicitation_dialog shell_completed shell_detached_completed agent_completed agent_idle',
    ),
    SubagentStart: true,
  },
  types: words('command http'),
  keys: words('powershell windows osx env url headers allowedEnvVars comment'),
  isFlat: true,
  commandKey: 'bash',
  timeoutKey: 'timeoutSec',
  unitsPerSecond: 1,
  contract: 'Copilot denies a call when a PreToolUse hook fails in any way.',
};

/** Under these names, Copilot sends `toolName` and `toolArgs`. */
export const COPILOT_CAMEL_CASE: HookFormat = {
  ...copilot,
  events: eventMap(`SessionStart=sessionStart SessionEnd=sessionEnd UserPromptSubmit=userPromptSubmitted
    PreToolUse=preToolUse PostToolUse=postToolUse PostToolUseFailure=postToolUseFailure
    PermissionRequest=permissionRequest Stop=agentStop SubagentStart=subagentStart SubagentStop=subagentStop
    PreCompact=preCompact Notification=notification`),
  tools:
    toolMap(`Bash=bash Read=view Edit=edit MultiEdit=edit Write=create Glob=glob Grep=grep WebFetch=web_fetch Task=task
    Agent=task AskUserQuestion=ask_user`),
  ownTools: ['powershell'],
};

export const HOOK_FORMATS: Partial<Record<OtherToolId, HookFormat>> = {
  'claude-code': CLAUDE_HOOKS,
  codex,
  cursor,
  gemini,
  vscode: copilot,
};

/** Cursor takes only these events from Claude Code's settings. */
export const CURSOR_IMPORTS = words(
  'SessionStart SessionEnd UserPromptSubmit PreToolUse PostToolUse Stop SubagentStop PreCompact',
);
