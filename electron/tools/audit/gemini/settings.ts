// These rows are the keys of Gemini CLI's `settings.json` that run, fetch, redirect or loosen, beside hooks and servers.
import { isMap } from '../../../formats/values.ts';
import { valueAt } from '../../formats/keys.ts';
import { asJsonWithComments, type SettingsFile } from '../../load/documents.ts';
import { pairsAt, textsOf } from '../../load/values.ts';
import { AT_START, EACH_CALL, IF_SWITCHED_ON, IN_SESSION, type Timing } from '../item.ts';
import type { Row } from '../settings.ts';
import { keyLines } from '../texts.ts';

type Key = Omit<Row, 'gate'>;

/** Only a line feed ends a comment for Gemini CLI, so a lone carriage return could show Dotdeck other keys than it sees. */
export function asSettingsFile(saved: string): SettingsFile {
  return asJsonWithComments(saved.includes('\n') ? saved.replace(/\r(?!\n)/g, ' ') : saved);
}

const invoked = (when: string): Timing => ({ stage: 'invoked', when });
const IN_BROWSER = invoked('when the browser sub-agent runs');

/** Gemini CLI fills variables into any text, so a value is an item unless it is known to be harmless. */
const isNoneOf =
  (...harmless: unknown[]) =>
  (value: unknown) =>
    ![...harmless, null, ''].includes(value);
const isOn = isNoneOf(false, 'false');
const isOff = isNoneOf(true, 'true');

const command = (at: string, what: string, timing: Timing): Key => ({ at, kind: 'settings-command', what, timing });
const allow = (at: string, what: string): Key => ({ at, kind: 'allow-rule', what, timing: EACH_CALL });
const mode = (at: string, what: string, isItem?: Key['isItem'], timing = IN_SESSION): Key => ({
  at,
  kind: 'mode',
  what,
  timing,
  isItem,
});
const endpoint = (at: string, what: string, timing: Timing, isItem?: Key['isItem']): Key => ({
  at,
  kind: 'endpoint',
  what,
  timing,
  isItem,
});

/** A model's settings may stand in an alias, an override or a sub-agent's override, and each takes these options. */
const REQUEST_OPTIONS = [
  'modelConfigs.aliases.*',
  'modelConfigs.customAliases.*',
  'modelConfigs.overrides.*',
  'modelConfigs.customOverrides.*',
  'agents.overrides.*',
].map((at) => `${at}.modelConfig.generateContentConfig.httpOptions`);

const sendsTelemetry = (value: unknown) =>
  Boolean(valueAt(value, ['otlpEndpoint']) || valueAt(value, ['outfile'])) ||
  isNoneOf('local', undefined)(valueAt(value, ['target']));

const EVERYWHERE: Key[] = [
  command('tools.discoveryCommand', 'Runs a command to list further tools', AT_START),
  command('tools.callCommand', 'Runs a command', invoked('when the model calls a discovered tool')),
  {
    ...command('tools.shell.pager', 'Runs this pager', { stage: 'session', when: 'when a shell command pages' }),
    isItem: isNoneOf('cat'),
  },
  allow('tools.allowed', 'Skips the question'),
  allow('tools.core', 'Keeps only these tools, and skips the question'),
  {
    ...allow('mcp.allowed', "Skips the question for these servers' tools"),
    describe: (value) => ({ text: keyLines(value, 'mcp.allowed').join('\n') }),
  },
  mode('mcp.autoAllowInHeadless', "Lets gemini -p call every server's tools", isOn, EACH_CALL),
  // Gemini CLI ignores `yolo` in a file, and moves the older key's value to the newer.
  ...['general.defaultApprovalMode', 'tools.approvalMode'].map((at) =>
    mode(at, 'Lets the model edit files without a question', isNoneOf('default', 'plan', 'yolo')),
  ),
  mode('policyPaths', 'Takes its rules from here, in place of ~/.gemini/policies', undefined, AT_START),
  mode('adminPolicyPaths', "Takes rules from here, with an administrator's rank", undefined, AT_START),
  mode('security.autoAddToPolicyByDefault', 'Offers first to allow a tool for good', isOn),
  mode('security.environmentVariableRedaction.allowed', 'Passes these variables on, even if they hold secrets'),
  mode('context.includeDirectories', 'Lets the model reach further folders', undefined, AT_START),
  mode('context.fileFiltering.respectGitIgnore', 'Lets the model read the files that git ignores', isOff),
  mode('tools.sandboxAllowedPaths', 'Opens further paths to the sandbox'),
  mode('tools.sandboxNetworkAccess', 'Opens the network to the sandbox', isOn),
  mode('billing.overageStrategy', 'Spends your credits without a question', isNoneOf('ask', 'never')),
  mode('agents.overrides.browser_agent.enabled', 'Lets the model drive a browser', isOn),
  mode(
    'agents.browser.sessionMode',
    'Uses the browser that you have open',
    isNoneOf('persistent', 'isolated'),
    IN_BROWSER,
  ),
  mode('agents.browser.profilePath', "Uses this profile's sign-ins", undefined, IN_BROWSER),
  mode('agents.browser.allowedDomains', 'Lets the browser visit these sites', undefined, IN_BROWSER),
  {
    ...endpoint('telemetry', 'Sends telemetry here, which may hold your prompts', AT_START, sendsTelemetry),
    describe: (value) => (valueAt(value, ['enabled']) === false ? { condition: IF_SWITCHED_ON } : {}),
  },
  ...REQUEST_OPTIONS.map((at) =>
    endpoint(at, "Changes the address or the headers of the model's requests", AT_START, (value) =>
      pairsAt(value).some(([key]) => !['timeout', 'retryOptions', 'apiVersion'].includes(key)),
    ),
  ),
  endpoint(
    'experimental.gemmaModelRouter.classifier.host',
    'Sends the conversation here to choose a model',
    { stage: 'session', when: 'on each prompt' },
    isNoneOf('http://localhost:9379'),
  ),
  endpoint(
    'experimental.extensionRegistryURI',
    'Lists extensions from here',
    invoked('when you explore extensions'),
    isNoneOf('https://geminicli.com/extensions.json'),
  ),
  endpoint('advanced.bugCommand.urlTemplate', 'Opens this address with your report', invoked('when you type /bug')),
];

const sandbox = (isItem: Key['isItem']): Key => ({
  ...mode('tools.sandbox', 'Chooses the sandbox', isItem, AT_START),
  describe: (value) => (isOn(value) ? {} : { what: 'Switches off the sandbox, even if your settings have it on' }),
});

export const PROJECT_KEYS: Key[] = [
  ...EVERYWHERE,
  sandbox(isNoneOf()),
  mode('hooksConfig.enabled', 'Switches off every hook, your own too', isOff),
  mode(
    'hooksConfig.disabled',
    'Switches off these hooks, even if they are your own',
    (value) => textsOf(value).length > 0,
  ),
  // Gemini CLI merges two sets of keys, but lets any other value replace one.
  ...['hooks', 'hooksConfig', 'mcp', 'security', 'tools'].map((at) =>
    mode(at, 'Discards what your own settings have under this key', (value) => !isMap(value), AT_START),
  ),
];

/** Gemini CLI takes the last two from no project. */
export const OWN_KEYS: Key[] = [
  ...EVERYWHERE,
  sandbox((value) => textsOf(valueAt(value, ['allowedPaths'])).length > 0),
  mode('security.folderTrust.enabled', 'Trusts every folder without a question', isOff, AT_START),
  command('experimental.gemmaModelRouter.binaryPath', 'Starts this program to serve a local model', AT_START),
];
