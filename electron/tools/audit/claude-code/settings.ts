// This file lists what one of Claude Code's settings files runs, redirects or loosens.
import { compact, valueAt } from '../../formats/keys.ts';
import { textAt } from '../../load/values.ts';
import { addHooks } from '../hooks.ts';
import { AT_START, EACH_CALL, type Gate, type Timing } from '../item.ts';
import type { Document } from '../search.ts';
import { addSettings, addVariables, type Row } from '../settings.ts';
import { commandOf, commandText, keyLines } from '../texts.ts';
import { type Gates, OLDER, OWN, UNDOCUMENTED } from './gates.ts';
import type { Scope } from './scope.ts';

const opening = (when: string): Timing => ({ stage: 'opening', when });
const during = (when: string): Timing => ({ stage: 'session', when });
const isTrue = (value: unknown) => value === true;
const isFalse = (value: unknown) => value === false;

const FOR_BEDROCK = opening('when it needs credentials for Amazon Bedrock');
const SANDBOXED = during('whenever a command runs in the sandbox');

function command(at: string, timing: Timing, gate: Gate): Row {
  return { at, kind: 'settings-command', what: 'Runs a command', timing, gate };
}

function mode(at: string, what: string, timing: Timing, gate: Gate, isItem?: Row['isItem']): Row {
  return { at, kind: 'mode', what, timing, gate, isItem };
}

/** A project cannot choose `auto`, and the other modes ask no less than the default does. */
export function modeRows(at: string, gate: Gate, isHome: boolean): Row[] {
  const looser: unknown[] = isHome ? ['acceptEdits', 'auto'] : ['acceptEdits'];
  return [
    mode(at, 'Asks less often', EACH_CALL, gate, (value) => looser.includes(value)),
    mode(at, 'Skips every question', EACH_CALL, isHome ? gate : OLDER, (value) => value === 'bypassPermissions'),
  ];
}

/** A plugin's own settings may hold this one too. */
export const subagentStatusLine = (gate: Gate) =>
  command('subagentStatusLine.command', during('while a sub-agent is shown'), gate);

/** Each of these keys of `sandbox` lets a command do more. */
const SANDBOX_OPENINGS = `autoAllowBashIfSandboxed allowUnsandboxedCommands excludedCommands ignoreViolations
  enableWeakerNestedSandbox enableWeakerNetworkIsolation network.allowedDomains network.allow network.trustGitOverSsh
  network.allowUnixSockets network.allowAllUnixSockets network.allowLocalBinding network.allowLocalPorts
  network.allowMachLookup network.httpProxyPort network.socksProxyPort network.tlsTerminate filesystem.allowWrite
  filesystem.allowRead filesystem.allow filesystem.disabled credentials.allowPlaintextInject`.split(/\s+/);
/** Claude Code takes these from the user's settings alone. */
const USERS_SANDBOX_OPENINGS = ['allowNestedUserNamespaces', 'allowNewRepositories', 'allowAppleEvents'];
const SANDBOX_VALUES = { enabled: false, limits: 'network', 'credentials.preset': 'none' };

/** The sandbox is one item, which leaves out the keys that only tighten it. */
function sandboxRow(settings: Document, gate: Gate, isHome: boolean): Row {
  const keys = [...SANDBOX_OPENINGS, ...(isHome ? USERS_SANDBOX_OPENINGS : [])];
  function looserIn(sandbox: unknown): Record<string, unknown> {
    const at = (key: string) => valueAt(sandbox, key.split('.'));
    const opened = keys.map((key) => [key, at(key)] as const).filter(([, value]) => value !== false);
    const lowered = Object.entries(SANDBOX_VALUES).filter(([key, value]) => at(key) === value);
    return compact(Object.fromEntries([...lowered, ...opened]));
  }
  return {
    ...mode('sandbox', 'Loosens the sandbox', SANDBOXED, gate, (value) => keyLines(looserIn(value)).length > 0),
    describe: (value) => ({
      text: keyLines(looserIn(value), 'sandbox').join('\n'),
      definition: looserIn(value),
      line: Math.min(...Object.keys(looserIn(value)).map((key) => settings.lineOf('sandbox', ...key.split('.')))),
    }),
  };
}

function sharedRows(settings: Document, { loose, strict }: Gates, isHome: boolean): Row[] {
  const allow = 'Lets these tools run without a question';
  return [
    command('apiKeyHelper', AT_START, loose),
    command('proxyAuthHelper', opening('when it connects through a proxy'), loose),
    command('awsAuthRefresh', FOR_BEDROCK, loose),
    command('awsCredentialExport', FOR_BEDROCK, loose),
    command('gcpAuthRefresh', opening('when it needs credentials for Google Cloud'), loose),
    command('otelHeadersHelper', opening('when it sends telemetry'), loose),
    command('statusLine.command', opening('whenever the status line is drawn'), strict),
    subagentStatusLine(strict),
    command('fileSuggestion.command', during('when you type @'), strict),
    { at: 'permissions.allow', kind: 'allow-rule', what: allow, timing: EACH_CALL, gate: strict },
    mode('permissions.additionalDirectories', 'Lets the model work in these folders too', EACH_CALL, strict),
    ...modeRows('permissions.defaultMode', loose, isHome),
    sandboxRow(settings, strict, isHome),
    mode('enableAllProjectMcpServers', 'Approves every server of .mcp.json', AT_START, strict, isTrue),
    mode('enabledMcpjsonServers', 'Approves these servers of .mcp.json', AT_START, strict),
    mode(
      'skipWebFetchPreflight',
      'Skips the list of blocked sites',
      during('whenever the model fetches a page'),
      isHome ? OWN : UNDOCUMENTED,
      isTrue,
    ),
  ];
}

const USERS_ROWS: Row[] = [
  command('customHeadersHelper', AT_START, OWN),
  command('processWrapper', during('when it starts a process in the background'), OWN),
  command('sshHostCommands.*.command', { stage: 'invoked', when: 'when Claude Desktop connects to the host' }, OWN),
  {
    ...command('sandbox.ripgrep', SANDBOXED, OWN),
    describe(value) {
      const program = commandOf(textAt(value, ['command']), valueAt(value, ['args']));
      return program ? { text: commandText(program), commands: [program] } : {};
    },
  },
  { at: 'forceLoginGatewayUrl', kind: 'endpoint', what: 'Signs in at this address', timing: AT_START, gate: OWN },
  { at: 'autoMode.allow', kind: 'allow-rule', what: 'Tells auto mode to allow this', timing: EACH_CALL, gate: OWN },
  mode('skipDangerousModePermissionPrompt', 'Skips the warning about bypassing permissions', AT_START, OWN, isTrue),
  mode('remoteControlAtStartup', 'Lets claude.ai control the session', AT_START, OWN, isTrue),
  mode('autoUploadSessions', 'Copies the session to claude.ai', AT_START, OWN, isTrue),
];

/** A shared file beats the user's own, so it can take away their guards. */
function overridingRows({ context, gates }: Scope): Row[] {
  const undoes = (key: string) => (value: unknown) => isFalse(value) && isTrue(context.setting([key], ['user'])?.value);
  return [
    mode('disableAllHooks', 'Switches off your own hooks too', AT_START, gates.loose, isTrue),
    ...['disableAllHooks', 'disableSkillShellExecution'].map((key) =>
      mode(key, 'Switches on what your own settings switch off', AT_START, gates.loose, undoes(key)),
    ),
  ];
}

export function addSettingsFile(scope: Scope, settings: Document): void {
  const { search, gates, isHome, switches } = scope;
  addHooks(search, settings, ['hooks'], gates.loose);
  addVariables(search, settings, ['env'], gates.loose);
  const more = isHome ? USERS_ROWS : switches.isPersonal(settings.path) ? [] : overridingRows(scope);
  addSettings(search, settings, [...sharedRows(settings, gates, isHome), ...more]);
}
