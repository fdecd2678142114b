// A trial exports a `.agents` folder, and says what the real agent must then send to the model, or run. Each kind has a
// file in this folder that is named for it in the plural, such as `rules.ts`, and exports `trials`.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { stringify } from 'smol-toml';
import type { WritableLayer } from '../../../shared/editing.ts';
import type { OtherToolId } from '../../../shared/other-tools.ts';
import { SYNCED_KINDS } from '../../../shared/sync.ts';
import type { World } from '../../support/world.ts';
import { syncIn } from '../../sync/support.ts';
import type { AgentId, Layout, Run } from '../agent.ts';
import { faultsOfMarks, marksIn } from '../audit/trial.ts';
import { repository } from '../files.ts';
import { filledIn } from '../layout.ts';

/** `ws` is a repository that the tool trusts, and the tool starts there unless `cwd` says otherwise. */
export interface Trial extends Partial<Layout> {
  name: string;
  /** The trial is for these agents. The default is all four. */
  tools?: AgentId[];
  /** The default is the workspace, whose fixture is in `ws/.agents`. The global one's is in `home/.agents`. */
  scope?: WritableLayer;
  /** The export goes to these tools too, in this order, and last to the agent if it is not among them. */
  team?: OtherToolId[];
  /** This runs before the export, as an import would. */
  before?(sync: ReturnType<typeof syncIn>, world: World): Promise<unknown>;
  /** The last request holds each of these texts exactly once. Its paths start at the scratch folder, as `ws/a.ts`. */
  once?: string[];
  /** The last request holds each of these exactly once, and the first does not hold it. */
  later?: string[];
  /** Neither the first request nor the last holds any of these. */
  never?: string[];
  /** The agent makes exactly these marks, each by `touch` of `../audit/trial.ts`. */
  runs?: string[];
  /** These keys take the place of the trial's own for one agent. */
  byTool?: Partial<Record<AgentId, Partial<Trial>>>;
}

export async function loadSyncTrials(tool: AgentId): Promise<(Trial & Layout)[]> {
  const trials: (Trial & Layout)[] = [];
  for (const stem of SYNCED_KINDS.map((kind) => kind.replace(/s?$/, 's'))) {
    const file = path.join(import.meta.dirname, `${stem}.ts`);
    const all: Trial[] = fs.existsSync(file) ? (await import(pathToFileURL(file).href)).trials : [];
    for (const each of all.filter(({ tools }) => tools?.includes(tool) ?? true)) {
      const trial = { cwd: 'ws', ...each, ...each.byTool?.[tool] };
      trials.push({ ...trial, name: `${stem}: ${trial.name}`, files: { ...repository('ws'), ...trial.files } });
    }
  }
  return trials;
}

/** The user's answer is added to what a global export may have written to the same file. */
export function trustWorkspace(tool: AgentId, world: World): void {
  const textOf = (name: string) => (world.exists(name) ? world.read(name) : '');
  const addTo = (name: string, keys: object) =>
    world.write({ [name]: { json: { ...JSON.parse(textOf(name) || '{}'), ...keys } } });
  if (tool === 'claude-code')
    addTo('home/.claude.json', { projects: { [world.ws]: { hasTrustDialogAccepted: true } } });
  if (tool === 'gemini') addTo('home/.gemini/trustedFolders.json', { [world.ws]: 'TRUST_FOLDER' });
  if (tool === 'codex') {
    const trust = stringify({ projects: { [world.ws]: { trust_level: 'trusted' } } });
    world.write({ 'home/.codex/config.toml': `${textOf('home/.codex/config.toml')}\n${trust}` });
  }
}

/** Everything counts as approved in Dotdeck. The result lists what a second export would still change. */
export async function exportFirst(tool: AgentId, trial: Trial, world: World): Promise<string[]> {
  const sync = syncIn(world, trial.scope, filledIn(trial.env, world));
  const team = [...new Set([...(trial.team ?? []), tool])];
  await trial.before?.(sync, world);
  const { notes } = await sync.export(team);
  const { steps } = await sync.previewExport(team);
  world.write({ marks: { folder: true }, 'run/notes.txt': notes.join('\n') });
  trustWorkspace(tool, world);
  return steps.map((step) => `A second export changes ${step.path}.`);
}

export function faultsOfRun({ once = [], later = [], never = [], runs = [] }: Trial, run: Run): string[] {
  const { first, last, world } = run;
  const countOf = (text: string) => last.split(text).length - 1;
  const about = (texts: string[], say: (text: string) => string) =>
    texts.map((text) => `${JSON.stringify(text)} ${say(text)}`);
  return [
    ...about(
      [...once, ...later].filter((text) => countOf(text) !== 1),
      (text) => `was sent ${countOf(text)} times.`,
    ),
    ...about(
      later.filter((text) => first.includes(text)),
      () => 'was in the first request already.',
    ),
    ...about(
      never.filter((text) => first.includes(text) || last.includes(text)),
      () => 'was sent.',
    ),
    ...faultsOfMarks(runs, marksIn(world)),
  ];
}
