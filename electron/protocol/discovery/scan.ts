import type { Diagnostic } from '../../../shared/diagnostics.ts';
import type { Root } from '../../../shared/manifest.ts';
import { diagnostic } from '../../base/diagnostics.ts';
import type { Config } from '../../config/config.ts';
import { hasOwnText } from '../../formats/exported-block.ts';
import { CLAUDE_INSTRUCTIONS } from '../../tools/compatible-paths.ts';
import type { Disk } from '../disk.ts';
import type { ParsedEntry, ParseResult } from '../entry.ts';
import { prompt } from '../kinds/prompt.ts';
import { findSkills } from '../kinds/skill.ts';
import { scanAgentsFolder } from './agents-folder.ts';
import { findNamed, readIfUnique, rejectDuplicates } from './duplicates.ts';
import { explicitEntries } from './explicit.ts';
import { type CheckedPath, Explorer, type ScanContext } from './explorer.ts';
import { type Bounds, type LayerPlan, planLayers, type RootPlan } from './layer-plan.ts';
import { withTrustOffers } from './trust-offers.ts';

/** A scan holds everything that the layers hold, with no winner picked. */
export interface Scan extends ParseResult, Pick<ScanContext, 'teamSettings'> {
  config: Config;
  disk: Disk;
  roots: (Root & { realPath: string | null })[];
  /** Entries come or could come from these folders, which are given as named and need not exist. */
  sourceFolders: string[];
  /** These are the real paths of the folders that were read, and of whatever links led to. */
  realSources: string[];
}

type Progress = ScanContext & Pick<Scan, 'roots' | 'sourceFolders' | 'realSources'>;

/** A link that leads nowhere counts too, since that is an error where a missing folder is none. */
function isNamed({ fs }: Disk, folder: string): boolean {
  try {
    return Boolean(fs.lstatSync(folder));
  } catch {
    return false;
  }
}

function readRepoInstructions(explorer: Explorer, workspace: string): ParsedEntry[] {
  const folder: CheckedPath = { name: '', path: workspace, realPath: workspace, type: 'folder', isLink: false };
  const children = explorer.list(folder);
  const fallback = CLAUDE_INSTRUCTIONS.toLowerCase();
  explorer.context.disk.wantOnly(workspace, ['agents.md', fallback]);
  const read = (files: ReturnType<typeof findNamed>) =>
    readIfUnique(files, (file) => prompt('repo-instructions').readFile(explorer, file));
  const readFallback = () => read(findNamed(explorer, folder, children, fallback));
  const agentsFiles = findNamed(explorer, folder, children, 'agents.md');
  if (agentsFiles.length === 0) return readFallback();
  const found = read(agentsFiles);
  // An AGENTS.md that an export made must not hide what CLAUDE.md says.
  const bodyOf = ([entry]: ParsedEntry[]) => (entry?.kind === 'repo-instructions' ? entry.fields.body : '');
  if (!bodyOf(found) || hasOwnText(bodyOf(found))) return found;
  const other = readFallback();
  return hasOwnText(bodyOf(other).replace(/^@\S+$/gm, '')) ? other : found;
}

function explorerOf(progress: Progress, { layer, switchedOff }: LayerPlan, allowed: string[], priority = 0): Explorer {
  return new Explorer(progress, layer, { allowed, switchedOff }, priority);
}

/** A source's top folder must lie in its bounds. The result is undefined when there is nothing to read or report. */
function openSource(progress: Progress, plan: LayerPlan, folder: string, bounds: Bounds): CheckedPath | undefined {
  progress.sourceFolders.push(folder);
  if (!isNamed(progress.disk, folder)) return undefined;
  const checked = explorerOf(progress, plan, bounds ?? [progress.disk.realPath(folder) ?? folder]).follow(folder);
  if (checked && !checked.refusal) progress.realSources.push(checked.realPath);
  return checked;
}

function stateOf(root: RootPlan, checked: CheckedPath | undefined): Root['state'] {
  if (root.isGlobalAgain) return 'same-as-global';
  if (!root.on) return 'off';
  if (!checked) return 'missing';
  return checked.refusal || checked.type !== 'folder' ? 'refused' : 'read';
}

/** Without this, a check of a `.agents` folder that nobody read would find no problem in it. */
function checkProtocolIsOn({ protocol, file }: Config, layers: LayerPlan[], disk: Disk): Diagnostic[] {
  if (protocol.enabled) return [];
  const unread = layers.flatMap(({ root }) =>
    root && !root.isGlobalAgain && isNamed(disk, root.path) ? root.path : [],
  );
  if (unread.length === 0) return [];
  const severity = !protocol.isOffByDefault ? 'info' : protocol.strict ? 'error' : 'warning';
  const cause = protocol.isOffByDefault ? 'the configuration does not turn the protocol on' : 'the protocol is off';
  const message = `${unread.join(' and ')} ${unread.length > 1 ? 'were' : 'was'} not read, since ${cause}. To turn it on, set enabled = true under [dotagents].`;
  return [diagnostic(severity, 'protocol_off', message, { layer: 'explicit', path: file })];
}

function* scanRoot(progress: Progress, plan: LayerPlan, root: RootPlan): Generator<void, ParsedEntry[]> {
  const checked = root.on && !root.isGlobalAgain ? openSource(progress, plan, root.path, root.bounds) : undefined;
  progress.roots.push({ layer: plan.layer, path: root.path, realPath: root.realPath, state: stateOf(root, checked) });
  const strongest = plan.skillFolders.length;
  return checked ? yield* scanAgentsFolder(explorerOf(progress, plan, plan.admitted, strongest), checked) : [];
}

function* scanLayer(progress: Progress, plan: LayerPlan): Generator<void, ParsedEntry[]> {
  let entries = plan.root ? yield* scanRoot(progress, plan, plan.root) : [];
  for (const [priority, folder] of [...plan.skillFolders.entries()].reverse()) {
    const checked = openSource(progress, plan, folder, plan.skillBounds);
    if (!checked) continue;
    const skills = yield* findSkills(
      explorerOf(progress, plan, [checked.realPath, ...plan.admitted], priority),
      checked,
    );
    entries = entries.concat(rejectDuplicates(skills, progress.diagnostics));
  }
  return entries;
}

/**
 * The scan yields between files, so that its caller can stay responsive. Layers go weakest first and a layer's sources
 * strongest first, because a file reached twice is credited to the first way there.
 */
export function* scan(config: Config, disk: Disk): Generator<void, Scan> {
  const { layers, trusted } = planLayers(config, disk);
  const progress: Progress = {
    disk,
    diagnostics: [...config.diagnostics, ...checkProtocolIsOn(config, layers, disk)],
    switches: [],
    seen: {},
    linkTargets: new Set(),
    roots: [{ layer: 'explicit', path: config.file, realPath: null, state: config.fileExists ? 'read' : 'missing' }],
    sourceFolders: [],
    realSources: [],
  };

  let entries = explicitEntries(config, progress.diagnostics);
  for (const plan of layers) {
    entries = entries.concat(yield* scanLayer(progress, plan));
    if (plan.layer === 'workspace' && config.workspace && config.lead.repoInstructions) {
      const explorer = explorerOf(progress, plan, [config.workspace, ...trusted]);
      entries = entries.concat(readRepoInstructions(explorer, config.workspace));
    }
  }
  disk.finish();
  const realHome = () => disk.realPath(config.userHome) ?? config.userHome;
  const diagnostics = withTrustOffers(progress.diagnostics, config, realHome);
  const { switches, roots, sourceFolders, linkTargets, teamSettings } = progress;
  const realSources = [...progress.realSources, ...linkTargets];
  return { config, disk, entries, diagnostics, switches, roots, sourceFolders, realSources, teamSettings };
}
