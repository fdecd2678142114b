import type { FieldsOf, OAuthSettings } from '../../../shared/manifest.ts';
import { compareText } from '../../../shared/order.ts';
import { quoteIfUnclear } from '../../formats/values.ts';
import { variablesIn } from '../../formats/variables.ts';
import { effective, type ResolvedEntryOf } from '../../protocol/entry.ts';
import { fingerprintOf, serverInputs } from '../../protocol/fingerprint.ts';
import { expandableTexts } from '../../protocol/kinds/index.ts';
import { maskServer } from '../../protocol/kinds/mcp-server.ts';
import type { Resolution } from '../../protocol/resolve.ts';
import { maskText } from '../../secrets/masking.ts';
import { scriptsOfServer } from '../script-search.ts';
import { type ApprovableOf, type ApprovalRules, type Fact, fact, noteOnReplaced } from './approval-rules.ts';

/**
 * The server's scripts are read as they are now. A server that names none has the fingerprint of its settings alone.
 */
export function approvableServer(
  entry: ResolvedEntryOf<'mcp-server'>,
  { config }: Resolution,
): ApprovableOf<'mcp-server'> {
  const scope = config.workspace ?? '';
  const scripts = scriptsOfServer(entry.fields, scope, config.userHome);
  const hashes = scripts.length > 0 && { scripts: scripts.map(({ name, hash }) => [name, hash]) };
  const fingerprint = fingerprintOf({ ...serverInputs(entry.fields), ...hashes, switchedOn: entry.switchedOn });
  return { entry, scope, policy: 'prompt', scripts, fingerprint };
}

function serverFacts({ transport, command, args, cwd, env, url, headers, oauth = {} }: FieldsOf<'mcp-server'>): Fact[] {
  const each = (label: string, map: Record<string, string>) =>
    Object.entries(map)
      .sort(([a], [b]) => compareText(a, b))
      .flatMap(([name, value]) => fact(`${label} ${quoteIfUnclear(name)}`, value));
  return [
    ...fact('Transport', transport),
    ...fact('Command', command),
    ...fact('Arguments', args.length > 0 ? args.map(quoteIfUnclear).join(' ') : null),
    ...fact('Working folder', cwd),
    ...each('Environment', env),
    ...fact('URL', url),
    ...each('Header', headers),
    ...each('OAuth', oauth),
  ];
}

function notesOnOAuth({ clientSecret, privateKey, privateKeyFile, grantType, issuer }: OAuthSettings): string[] {
  if (!clientSecret && !privateKey && !privateKeyFile) return [];
  const proof = clientSecret ? 'the client secret' : 'a JWT that it signs with the private key';
  const where = issuer ? `the authorization server ${issuer}` : 'whichever authorization server this server names';
  return [`Dotdeck will send ${proof} to ${where}, ${grantType ? 'with no further question' : 'once you sign in'}.`];
}

function notesOnScripts({ entry: { fields }, scripts = [] }: ApprovableOf<'mcp-server'>): string[] {
  const covered =
    scripts.length > 0
      ? 'An approval covers the scripts listed here, but not the files that they load, installed or downloaded packages, or anything outside the workspace. Those can change without a new question.'
      : 'No script of the workspace was found in this command line. An approval does not cover installed or downloaded packages, or the files that the command finds by itself.';
  const hasVariables = variablesIn([fields.command, fields.cwd, ...fields.args]).length > 0;
  return hasVariables ? [covered, "Nor does it cover a script that only a variable's value names."] : [covered];
}

export const serverRules: ApprovalRules<ApprovableOf<'mcp-server'>> = {
  findApprovable: (resolution) =>
    effective(resolution.entries, 'mcp-server')
      .filter(({ source }) => source.layer === 'workspace')
      .map((entry) => approvableServer(entry, resolution)),

  facts: ({ entry, scripts = [] }, _resolution, masked) => [
    ...serverFacts(masked ? maskServer(entry.fields) : entry.fields),
    ...fact('Switches on what you switched off', entry.switchedOn?.join(', ') ?? null),
    ...scripts.flatMap(({ name, text }) => fact(`Script ${name}`, masked ? maskText(text) : text)),
  ],

  consequences(item, resolution) {
    const { entry } = item;
    const isCommand = entry.fields.transport === 'stdio';
    return {
      effect: isCommand
        ? "This command will run in the workspace, with all of your user's rights."
        : 'Dotdeck will connect to this address, and the agent can send it what it reads.',
      texts: expandableTexts(entry),
      notes: [
        ...noteOnReplaced(entry, resolution),
        ...notesOnOAuth(entry.fields.oauth ?? {}),
        ...(isCommand ? notesOnScripts(item) : []),
      ],
    };
  },
};
