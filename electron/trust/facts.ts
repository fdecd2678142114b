// What an approval covers, as lines that a person can read and that can be compared with an earlier approval's.
import type { Disclosure } from '../../shared/approvals.ts';
import { KINDS, type Kind } from '../../shared/kinds.ts';
import type { FieldsOf } from '../../shared/manifest.ts';
import { compareText } from '../../shared/order.ts';
import { describeSchedule } from '../../shared/schedule.ts';
import type { ResolvedEntryOf } from '../protocol/entry.ts';
import { agentLimits, fingerprintOf } from '../protocol/fingerprint.ts';
import { maskServer } from '../protocol/kinds/mcp-server.ts';
import { maskModel } from '../protocol/kinds/model-preset.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { agentsOfTasks, taskSubstance } from '../protocol/tasks.ts';
import { maskText } from '../secrets/masking.ts';
import type { ApprovableEntry } from './items.ts';

export type Fact = Disclosure['facts'][number];

/** `text` has its literal secrets masked; `digest` is of the real text, so that a change under a mask still shows. */
export interface StoredFact {
  label: string;
  text: string;
  digest: string;
}

const fact = (label: string, text: string | null, prose = false): Fact[] =>
  text === null ? [] : [{ label, text, prose }];
/** Quoted wherever a space or a line break could make one argument look like two. */
const quoteIfUnclear = (text: string) => (/^[^\s"]+$/.test(text) ? text : JSON.stringify(text));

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

function presetFacts({ provider, baseUrl, credential }: FieldsOf<'model-preset'>): Fact[] {
  return [...fact('Provider', provider), ...fact('Base URL', baseUrl), ...fact('Credential', credential)];
}

function taskFacts(entry: ResolvedEntryOf<'task'>, { entries, config }: Resolution): Fact[] {
  const task = taskSubstance(entry, entries, config);
  return [
    ...fact('Name', task.name),
    ...fact('Schedule', describeSchedule(task)),
    ...fact('Time zone', entry.fields.timezone ?? null),
    ...fact('At start-up', task.runOnStartup ? 'Runs' : 'Does not run'),
    ...fact('Profile', task.profileId ?? 'The default'),
    ...fact('Time limit', `${task.timeoutMinutes} min`),
    ...fact('Prompt', task.prompt, true),
    ...Object.entries(task.prompts).flatMap(([kind, body]) =>
      fact(`Workspace ${KINDS[kind as Kind].noun}`, body, true),
    ),
    ...Object.entries(task.agents).flatMap(([id, { prompt, ...settings }]) => [
      ...fact(`Agent ${id}: prompt`, prompt, true),
      ...fact(`Agent ${id}: settings`, JSON.stringify(settings, null, 2), true),
    ]),
    ...agentsOfTasks(
      entries,
      config,
    )(entry).flatMap(({ id, fields }) => {
      const limits = agentLimits(fields);
      return fact(`Agent ${id}: limits`, limits ? JSON.stringify(limits) : null);
    }),
  ];
}

export function factsOf({ entry, scripts = [] }: ApprovableEntry, resolution: Resolution, masked = false): Fact[] {
  if (entry.kind === 'mcp-server')
    return [
      ...serverFacts(masked ? maskServer(entry.fields) : entry.fields),
      ...fact('Switches on what you switched off', entry.switchedOn?.join(', ') ?? null),
      ...scripts.flatMap(({ name, text }) => fact(`Script ${name}`, masked ? maskText(text) : text)),
    ];
  if (entry.kind === 'model-preset') return presetFacts(masked ? maskModel(entry.fields) : entry.fields);
  const facts = taskFacts(entry, resolution);
  return masked ? facts.map((each) => ({ ...each, text: maskText(each.text) })) : facts;
}

export function factsToStore(item: ApprovableEntry, resolution: Resolution): StoredFact[] {
  const real = new Map(factsOf(item, resolution).map(({ label, text }) => [label, text]));
  return factsOf(item, resolution, true).map(({ label, text }) => ({
    label,
    text,
    digest: fingerprintOf([label, real.get(label)]),
  }));
}

export function compareFacts(approved: readonly StoredFact[], current: readonly Fact[]): Disclosure['changes'] {
  const [was, is] = [
    new Map(approved.map((each) => [each.label, each])),
    new Map(current.map((each) => [each.label, each])),
  ];
  return [...new Set([...is.keys(), ...was.keys()])].flatMap((label) => {
    const [before, after] = [was.get(label), is.get(label)];
    return before?.digest === fingerprintOf([label, after?.text])
      ? []
      : [{ label, before: before?.text ?? null, after: after?.text ?? null }];
  });
}
