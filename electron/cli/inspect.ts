import { labelOf } from '../../shared/agent-names.ts';
import { count } from '../../shared/count.ts';
import { messageOf } from '../../shared/errors.ts';
import { explainEntry } from '../../shared/explain.ts';
import { KIND_IDS, KINDS, summarizeEntry } from '../../shared/kinds.ts';
import type { Entry, Manifest, Root } from '../../shared/manifest.ts';
import type { Status } from '../../shared/vocabulary.ts';
import { ConfigError } from '../config/config.ts';
import { toManifest } from '../protocol/manifest.ts';
import type { Resolution } from '../protocol/resolve.ts';
import { resolveFor } from './common-options.ts';
import { formatProblems, tally } from './diagnostics.ts';
import { describeOtherTools, type InspectAsOptions, inspectAs } from './inspect-as.ts';
import { inspectFor } from './other-tools.ts';
import { heading, note, oneLine, paint, print, printJson, shortPath } from './terminal.ts';

const MARKS = {
  effective: ['●', 'green'],
  shadowed: ['○', 'dim'],
  disabled: ['–', 'dim'],
  invalid: ['✕', 'red'],
  unsupported: ['!', 'yellow'],
} as const satisfies Record<Status, unknown>;

const ROOT_STATES: Record<Root['state'], string> = {
  read: '',
  missing: 'not there',
  off: 'off',
  refused: 'not read; see Problems',
  'same-as-global': 'the global folder, read once',
};

const MAX_ID_COLUMN = 32;

function clip(text: string, width: number): string {
  const points = Array.from(text);
  return points.length > width ? `${points.slice(0, width - 1).join('')}…` : text;
}

function entryLines({ entries, delegation }: Manifest, userHome: string): string[] {
  const byKey = new Map(entries.map((entry) => [entry.key, entry]));
  const losersByKey = Map.groupBy(entries, (entry) => entry.shadowedBy);
  const idWidth = entries.reduce((width, entry) => Math.max(width, Math.min(labelOf(entry).length, MAX_ID_COLUMN)), 0);

  const describe = (entry: Entry) => {
    const [mark, colour] = MARKS[entry.status];
    const losers = losersByKey.get(entry.key) ?? [];
    const start = `  ${paint(colour, mark)} ${oneLine(labelOf(entry)).padEnd(idWidth)}  ${entry.source.layer.padEnd(9)}  `;
    if (entry.status === 'effective' && losers.length === 0) {
      return (
        start +
        paint('dim', clip(oneLine(summarizeEntry(entry)), Math.max(30, (process.stdout.columns ?? 120) - idWidth - 18)))
      );
    }
    const why = explainEntry(entry, { winner: byKey.get(entry.shadowedBy ?? ''), losers, delegation });
    return `${start}${paint(colour, entry.status)}: ${why} ${paint('dim', shortPath(entry.source.path, userHome))}`;
  };

  return KIND_IDS.flatMap((kind) => {
    const ofKind = entries.filter((entry) => entry.kind === kind);
    return ofKind.length === 0 ? [] : [heading(KINDS[kind].heading)].concat(ofKind.map(describe));
  });
}

function outcomeLines(
  { model, delegation, delegates, entries }: Manifest,
  { promptParts, config }: Resolution,
): string[] {
  const where = (path: string | undefined) => (path ? paint('dim', `  ${shortPath(path, config.userHome)}`) : '');
  const modelValues = model && {
    provider: model.provider,
    model: model.model,
    baseUrl: model.baseUrl,
    credential: model.credential,
  };
  const parameters = Object.entries(model?.parameters ?? {}).map(([name, value]) => [
    `parameters.${name}`,
    JSON.stringify(value),
  ]);
  const modelLines = [...Object.entries(modelValues ?? {}), ...parameters].flatMap(([name, value]) =>
    name && value ? [`  ${oneLine(`${name} = ${value}`)}${where(model?.origins[name]?.path)}`] : [],
  );
  const isDelegate = ({ kind, id, status }: Entry) =>
    kind === 'agent' && status === 'effective' && delegates.includes(id);
  const promptLines = promptParts.map(
    ({ kind, source, text }, index) =>
      `  ${index + 1}. ${kind}, ${count(text.length, 'character')}${where(source.path)}`,
  );
  return [
    heading(model?.preset ? `Model (preset ${oneLine(model.preset)})` : 'Model'),
    ...(model
      ? modelLines
      : [
          `  None. Set provider and model under [agent] in ${shortPath(config.file, config.userHome)}, or pass --preset.`,
        ]),
    heading('Composed prompt'),
    ...(promptLines.length > 0 ? promptLines : ['  Empty.']),
    heading('Delegation'),
    delegation
      ? `  On, to: ${oneLine(entries.filter(isDelegate).map(labelOf).join(', ')) || 'no agent yet'}`
      : '  Off, so no work is handed to any agent. Set delegation = true under [agent].',
  ];
}

export async function inspect(options: InspectAsOptions): Promise<number> {
  if (options.as) return inspectAs(options.as, options);
  if (options.assumeTrusted) throw new ConfigError('--assume-trusted goes with --as TOOL or --as all.');
  const resolution = await resolveFor(options);
  const manifest = toManifest(resolution);
  const { userHome } = resolution.config;
  if (options.json) {
    printJson(manifest);
  } else {
    const roots = manifest.roots.map(({ layer, path, state }) =>
      `  ${layer.padEnd(9)}  ${shortPath(path, userHome)}  ${paint('dim', ROOT_STATES[state])}`.trimEnd(),
    );
    const problems = formatProblems(manifest.diagnostics, userHome).map((line) => `  ${line}`);
    const sections = [
      [paint('bold', 'Layers, weakest first')],
      roots,
      entryLines(manifest, userHome),
      outcomeLines(manifest, resolution),
      [heading(tally(manifest.diagnostics))],
      problems,
      await inspectFor(resolution.config, options, { onlyPresent: true }).then(
        (inspection) => describeOtherTools(inspection, options),
        (error) => [heading('Other tools'), `  Not examined. ${oneLine(messageOf(error))}`],
      ),
    ];
    print(sections.flat().join('\n'));
  }
  if (resolution.strictFailure) note('Strict resolution failed, because there is an error.');
  return resolution.strictFailure ? 1 : 0;
}
