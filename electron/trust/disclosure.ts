import type { Disclosure } from '../../shared/approvals.ts';
import { KINDS } from '../../shared/kinds.ts';
import type { OAuthSettings } from '../../shared/manifest.ts';
import { isProviderId, PROVIDERS } from '../../shared/providers.ts';
import { variablesIn } from '../formats/variables.ts';
import { expandableTexts } from '../protocol/kinds/index.ts';
import { overlayPreset } from '../protocol/model.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { modelTexts } from '../protocol/variable-uses.ts';
import type { Environment } from '../secrets/environment.ts';
import { maskText } from '../secrets/masking.ts';
import { type EntryApproval, toApprovalItem } from './activation.ts';
import { compareFacts, factsOf, type StoredFact } from './facts.ts';
import { displacedBy } from './items.ts';

/** What approving lets happen, and the texts whose variables it then receives. */
function effectOf(
  { entry }: EntryApproval,
  { config }: Resolution,
  environment: Environment,
): { effect: string; texts: (string | null)[] } {
  const texts = expandableTexts(entry);
  if (entry.kind === 'task')
    return { effect: 'The agent will run this prompt on its schedule, with nobody watching.', texts };
  if (entry.kind === 'mcp-server') {
    const effect =
      entry.fields.transport === 'stdio'
        ? "This command will run in the workspace, with all of your user's rights."
        : 'Dotdeck will connect to this address, and the agent can send it what it reads.';
    return { effect, texts };
  }
  const model = overlayPreset(config.lead.model, entry);
  const usual = model && isProviderId(model.provider) ? PROVIDERS[model.provider].baseUrl : null;
  // The workspace's own address is not masked, or what looks like a password could hide its host.
  const address = entry.fields.baseUrl ?? maskText(model?.baseUrl ?? usual ?? 'no address yet');
  const effect = `When this preset is used, your prompts and the files that the agent reads go to ${address}.`;
  // An address that the workspace chose gets only the key that the workspace names.
  return { effect, texts: model && entry.fields.baseUrl === null ? modelTexts(model, environment) : texts };
}

function notesOnOAuth({ clientSecret, privateKey, privateKeyFile, grantType, issuer }: OAuthSettings): string[] {
  if (!clientSecret && !privateKey && !privateKeyFile) return [];
  const proof = clientSecret ? 'the client secret' : 'a JWT that it signs with the private key';
  const where = issuer ? `the authorization server ${issuer}` : 'whichever authorization server this server names';
  return [`Dotdeck will send ${proof} to ${where}, ${grantType ? 'with no further question' : 'once you sign in'}.`];
}

function notesOn({ entry, scripts = [] }: EntryApproval, resolution: Resolution): string[] {
  const lower = displacedBy(entry, resolution);
  const notes: string[] = [];
  if (lower?.kind === 'task') notes.push('While this is approved, your global task with the same ID is paused.');
  else if (lower)
    notes.push(
      `It replaces your ${lower.state === 'disabled' ? 'disabled ' : ''}${lower.source.layer} ${KINDS[lower.kind].noun} with the same ID.`,
    );
  if (entry.kind === 'task' && entry.source.layer === 'workspace')
    notes.push(
      "A run loads the workspace's skills only as they are when you approve. An approval does not cover its memories and other files, or scripts that a command runs.",
    );
  if (entry.kind === 'mcp-server' && entry.fields.oauth) notes.push(...notesOnOAuth(entry.fields.oauth));
  if (entry.kind === 'mcp-server' && entry.fields.transport === 'stdio') {
    notes.push(
      scripts.length > 0
        ? 'An approval covers the scripts listed here, but not the files that they load, installed or downloaded packages, or anything outside the workspace. Those can change without a new question.'
        : 'No script of the workspace was found in this command line. An approval does not cover installed or downloaded packages, or the files that the command finds by itself.',
    );
    if (variablesIn([entry.fields.command, entry.fields.cwd, ...entry.fields.args]).length > 0)
      notes.push("Nor does it cover a script that only a variable's value names.");
  }
  return notes;
}

const SUMMARY_LENGTH = 280;

/** A task's prompt, or what a server or a preset is, on one line. It is never longer than `SUMMARY_LENGTH`. */
function summaryOf(item: EntryApproval, resolution: Resolution): string {
  const { entry } = item;
  const whole =
    entry.kind === 'task'
      ? entry.fields.prompt
      : factsOf(item, resolution, true)
          .map(({ label, text }) => `${label}: ${text}`)
          .join('; ');
  // White space goes first, or it could push the words out of the summary.
  const line = whole.replace(/\s+/g, ' ').trim();
  if (line.length <= SUMMARY_LENGTH) return line;
  return `${line.slice(0, SUMMARY_LENGTH - 1).replace(/\p{Surrogate}$/u, '')}…`;
}

function timingOf({ entry }: EntryApproval): Partial<Disclosure> {
  if (entry.kind !== 'task') return {};
  const { intervalMinutes, schedule, timezone, runOnStartup, profileId, timeoutMinutes } = entry.fields;
  return { intervalMinutes, schedule, timezone: timezone ?? null, runOnStartup, profileId, timeoutMinutes };
}

/** `approved` holds the facts of the item's last approval. */
export function disclose(
  item: EntryApproval,
  resolution: Resolution,
  approved: StoredFact[],
  environment: Environment,
): Omit<Disclosure, 'skills'> {
  const facts = factsOf(item, resolution);
  const { effect, texts } = effectOf(item, resolution, environment);
  return {
    ...toApprovalItem(item),
    scope: item.scope,
    effect,
    summary: summaryOf(item, resolution),
    ...timingOf(item),
    facts,
    changes: approved.length > 0 && item.state !== 'approved' ? compareFacts(approved, facts) : [],
    variables: variablesIn(texts).map((name) => ({ name, isSet: environment.get(name) !== undefined })),
    notes: notesOn(item, resolution),
    grants: item.entry.kind === 'task' ? (item.decision?.grants ?? []) : null,
  };
}
