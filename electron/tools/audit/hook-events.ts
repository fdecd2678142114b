// This file says when each tool's hook events come. The tools spell one event in several ways.
import { AT_START, ON_OPENING, type Timing } from './item.ts';

const events = (names: string, timing: Timing) => names.split(' ').map((name) => [name.toLowerCase(), timing] as const);
const during = (names: string, when: string) => events(names, { stage: 'session', when });

const EVENTS = new Map([
  ...events('SessionStart', AT_START),
  ...events('workspaceOpen', ON_OPENING),
  ...events('InstructionsLoaded', { stage: 'opening', when: 'when instructions are loaded' }),
  ...events('Setup', { stage: 'invoked', when: 'when the tool is started for set-up or maintenance' }),
  ...during('SessionEnd', 'when a session ends'),
  ...during(
    'UserPromptSubmit userPromptSubmitted userPromptTransformed beforeSubmitPrompt BeforeAgent',
    'on each prompt',
  ),
  ...during('UserPromptExpansion', 'when a command is expanded'),
  ...during('PreToolUse BeforeTool', 'before each tool call'),
  ...during('PostToolUse AfterTool', 'after each tool call'),
  ...during('PostToolUseFailure', 'after a tool call fails'),
  ...during('PostToolBatch', 'after each batch of tool calls'),
  ...during('PermissionRequest', 'when a permission is asked for'),
  ...during('PermissionDenied', 'when a permission is denied'),
  ...during('Stop agentStop AfterAgent', 'when the agent finishes a turn'),
  ...during('StopFailure errorOccurred', 'when a turn fails'),
  ...during('Interrupt', 'when you interrupt a turn'),
  ...during('SubagentStart', 'when a sub-agent starts'),
  ...during('SubagentStop', 'when a sub-agent finishes'),
  ...during('PreCompact PreCompress', 'before the conversation is compacted'),
  ...during('PostCompact', 'after the conversation is compacted'),
  ...during('Notification', 'on each notification'),
  ...during('BeforeModel BeforeToolSelection PreModelRequest', 'before each request to the model'),
  ...during('AfterModel PostModelRequest afterAgentResponse afterAgentThought', 'after each answer of the model'),
  ...during('beforeShellExecution', 'before each shell command'),
  ...during('afterShellExecution', 'after each shell command'),
  ...during('beforeMCPExecution preMcpToolCall', 'before each MCP call'),
  ...during('afterMCPExecution', 'after each MCP call'),
  ...during('beforeReadFile beforeTabFileRead', 'before a file is read'),
  ...during('afterFileEdit afterTabFileEdit', 'after a file is edited'),
  ...during('FileChanged', 'when a watched file changes'),
  ...during('ConfigChange', 'when the settings change'),
  ...during('CwdChanged', 'when the working folder changes'),
  ...during('PreModelSwitch', 'before the model is switched'),
  ...during('PostModelSwitch', 'after the model is switched'),
  ...during('DirectoryAdded', 'when a working folder is added'),
  ...during('MessageDisplay', 'when a message is shown'),
  ...during('PreSkillShellCommand', 'before a shell line of a skill runs'),
  ...during('TaskCreated', 'when a task is created'),
  ...during('TaskCompleted', 'when a task is completed'),
  ...during('TeammateIdle', 'when a teammate goes idle'),
  ...during('Elicitation ElicitationResult', 'when a server asks for input'),
  ...events('WorktreeCreate', { stage: 'invoked', when: 'when a worktree is made' }),
  ...events('WorktreeRemove', { stage: 'invoked', when: 'when a worktree is removed' }),
]);

/** A newer tool may send an event that is unknown here at any time, so it counts with what runs on opening. */
export function timingOfHook(event: string, matcher: string | undefined): Timing {
  const { stage, when } = EVENTS.get(event.toLowerCase()) ?? {
    stage: 'opening',
    when: `on ${event}, an event that Dotdeck does not know`,
  };
  return { stage, when: matcher && !/^\.?\*$/.test(matcher) ? `${when} (matching ${matcher})` : when };
}
