// A folder below the workspace may have instructions of its own. The scan leaves them out, since finding them all means
// walking the whole repository, so they are read when they are needed.
import path from 'node:path';
import type { Diagnostic } from '../../../shared/diagnostics.ts';
import { ReadError } from '../../base/diagnostics.ts';
import { DEPENDENCY_FOLDERS } from '../../base/limits.ts';
import type { Config } from '../../config/config.ts';
import { CLAUDE_INSTRUCTIONS } from '../../tools/compatible-paths.ts';
import { UncachedDisk } from '../disk.ts';
import type { ParsedEntryOf } from '../entry.ts';
import { prompt } from '../kinds/prompt.ts';
import { type CheckedPath, Explorer } from './explorer.ts';
import { planLayers } from './layer-plan.ts';

export interface PackageInstructions {
  /** Each file's ID is its path from the workspace. */
  files: ParsedEntryOf<'repo-instructions'>[];
  /** These files are there, but could not be read. */
  errors: Diagnostic[];
}

/** Only these spellings count, since `docs/agents.md` is a page about agents. The first that is there wins. */
const NAMES = ['AGENTS.md', CLAUDE_INSTRUCTIONS];
/** An installed package's instructions are for its own contributors. */
const LEFT_OUT = new Set(['.git', '.agents', ...DEPENDENCY_FOLDERS]);
const MAX_WALKED_FOLDERS = 20_000;

/** The reader takes folders by their real paths, and gathers what they hold. */
function startReading(config: Config, workspace: string) {
  const disk = new UncachedDisk();
  const { layers, trusted } = planLayers(config, disk);
  const switchedOff = layers.find(({ layer }) => layer === 'workspace')?.switchedOff ?? [];
  const context = { disk, diagnostics: [] as Diagnostic[], switches: [], seen: {}, linkTargets: new Set<string>() };
  const explorer = new Explorer(context, 'workspace', { allowed: [workspace, ...trusted], switchedOff });
  const files: PackageInstructions['files'] = [];

  function list(folder: string) {
    try {
      return disk.list(folder);
    } catch (error) {
      // The folder of a new file may not be there yet.
      if (error instanceof ReadError) return [];
      throw error;
    }
  }

  function read(folder: string, children = list(folder)): void {
    const at: CheckedPath = { name: '', path: folder, realPath: folder, type: 'folder', isLink: false };
    const [child] = NAMES.flatMap((wanted) => children.filter(({ name }) => name === wanted));
    const checked = child && explorer.locate(at, child);
    if (!checked) return;
    const id = path.relative(workspace, checked.path).replaceAll(path.sep, '/');
    for (const entry of prompt('repo-instructions').readFile(explorer, checked))
      if (entry.kind === 'repo-instructions' && entry.state === 'usable' && entry.fields.body)
        files.push({ ...entry, id });
  }

  const result = () => ({ files, errors: context.diagnostics.filter(({ severity }) => severity === 'error') });
  return { list, read, result };
}

/** `name` is a file's real path from the workspace, with slashes. The outermost folder's instructions come first. */
export function packageInstructionsFor(name: string, config: Config): PackageInstructions {
  if (!config.workspace || !config.lead.repoInstructions) return { files: [], errors: [] };
  const reader = startReading(config, config.workspace);
  let folder = config.workspace;
  for (const part of name.split('/').slice(0, -1)) {
    if (LEFT_OUT.has(part)) break;
    folder = path.join(folder, part);
    reader.read(folder);
  }
  return reader.result();
}

/** The walk covers the shallowest folders, follows no link, and yields after each folder. */
export function* allPackageInstructions(config: Config): Generator<void, PackageInstructions['files']> {
  if (!config.workspace || !config.lead.repoInstructions) return [];
  const reader = startReading(config, config.workspace);
  const folders = [config.workspace];
  for (const folder of folders) {
    const children = reader.list(folder);
    if (folder !== config.workspace) reader.read(folder, children);
    for (const child of children)
      if (child.isDirectory() && !LEFT_OUT.has(child.name) && folders.length < MAX_WALKED_FOLDERS)
        folders.push(path.join(folder, child.name));
    yield;
  }
  return reader.result().files;
}
