// Some keys change what DotAgents does, and Dotdeck has no place for them. Each is reported only where it is not at
// that app's default. Its other keys are honoured elsewhere, or are about its windows, shortcuts and speech.
import type { Severity } from '../../../shared/vocabulary.ts';
import { quote, type Report } from '../../base/diagnostics.ts';
import type { Fields } from '../../formats/fields.ts';
import { type Field, isMap } from '../../formats/values.ts';

/** Each key has a severity, and words for what happens here instead. */
type Switches = Record<string, [Severity, instead: string]>;

export const AGENT_SWITCHES: Switches = {
  isStateful: ['warning', 'the agent remembers nothing from one delegation to the next'],
};

export const TASK_SWITCHES: Switches = {
  runContinuously: ['warning', 'the task runs only by its "schedule" or "intervalMinutes"'],
  continueInSession: ['warning', 'each run starts a new session'],
  critiquePass: ['warning', 'no second agent reviews a run'],
  speakOnTrigger: ['info', 'the result is not read aloud'],
};

export const isOn = ({ value }: Field) => /^(1|true|yes|y|on)$/i.test(String(value).trim());

export function reportUnsupported(fields: Fields, field: Field, severity: Severity, instead: string): void {
  const message = `DotAgents' ${quote(field.key)} is not supported, so ${instead}.`;
  fields.report.add(severity, 'unsupported_field', message, field);
}

export function checkSwitches(fields: Fields, switches: Switches): void {
  for (const [key, [severity, instead]] of Object.entries(switches)) {
    for (const field of fields.all(key).filter(isOn)) reportUnsupported(fields, field, severity, instead);
  }
}

/** Each value is the key's default as text, or null for none. DotAgents takes these keys from any of its JSON files. */
const SETTINGS: Record<string, string | null> = {
  mcpRequireApprovalBeforeToolCall: 'false',
  mcpUnlimitedIterations: 'true',
  mcpMaxIterations: '10',
  mcpParallelToolExecution: 'true',
  mcpCurrentProfileId: null,
  mcpToolsSystemPrompt: null,
  mcpCustomSystemPrompt: null,
  agentSystemPrompt: null,
  mcpMaxContextTokensOverride: null,
  mcpContextReductionEnabled: 'true',
  mcpContextTargetRatio: '0.4',
  mcpContextLastNMessages: '3',
  mcpContextSummarizeCharThreshold: '2000',
  mcpToolResponseProcessingEnabled: 'true',
  mcpToolResponseLargeThreshold: '20000',
  mcpToolResponseCriticalThreshold: '50000',
  mcpToolResponseChunkSize: '15000',
  mcpVerifyCompletionEnabled: 'true',
  mcpVerifyContextMaxItems: '10',
  mcpVerifyRetryCount: '1',
  mcpFinalSummaryEnabled: 'false',
  mcpToolsProviderId: 'openai',
  agentProviderId: 'openai',
  groqApiKey: null,
  geminiApiKey: null,
  chatgptWebAccessToken: null,
  chatgptWebSessionToken: null,
  openaiReasoningEffort: null,
  openaiCompatiblePromptCaching: null,
  codexTextVerbosity: 'medium',
  codexServiceTier: 'standard',
  apiRetryCount: '3',
  apiRetryBaseDelay: '1000',
  apiRetryMaxDelay: '30000',
  knowledgeRoots: null,
  predefinedPrompts: null,
  mainAgentMode: 'api',
  acpAgents: null,
  agentProfiles: null,
  dualModelEnabled: 'false',
  conversationsEnabled: 'true',
  autoSaveConversations: 'true',
  maxConversationsToKeep: '100',
  remoteServerEnabled: 'false',
  cloudflareTunnelAutoStart: 'false',
  whatsappEnabled: 'false',
  discordEnabled: 'false',
  langfuseEnabled: 'false',
  localTraceLoggingEnabled: 'false',
};
/** A user who has set one of these counts on being held back. */
const LIMITS = ['mcpRequireApprovalBeforeToolCall', 'mcpUnlimitedIterations'];

const isEmpty = ({ value }: Field) => !value || ((Array.isArray(value) || isMap(value)) && !Object.keys(value).length);

/** These top-level keys of a JSON file change what DotAgents does, and nothing here. */
export function changedSettings(members: readonly Field[]): Field[] {
  return members.filter(
    (field) => Object.hasOwn(SETTINGS, field.key) && !isEmpty(field) && field.value !== SETTINGS[field.key],
  );
}

export const listKeys = (fields: readonly Field[]) => fields.map(({ key }) => quote(key)).join(', ');

/** A whole file gets one diagnostic, which never quotes a value. */
export function checkSettings(members: readonly Field[], report: Report): void {
  const changed = changedSettings(members);
  if (!changed[0]) return;
  const severity = changed.some(({ key }) => LIMITS.includes(key)) ? 'warning' : 'info';
  const message = `These settings of DotAgents are not supported, and have no effect here: ${listKeys(changed)}.`;
  report.add(severity, 'unsupported_field', message, changed[0]);
}
