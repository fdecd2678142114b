import path from 'node:path';
import { buildConfig } from '../../config/build-config.ts';
import { type AgentSettings, type Config, ConfigError } from '../../config/config.ts';
import { listProfiles } from '../../config/load.ts';
import { parseConfig } from '../../config/parse.ts';
import type { Overrides } from '../../config/protocol-settings.ts';
import { splitFrontMatter } from '../../formats/front-matter.ts';
import { type FileSystem, readText, toReadError } from '../../fs/read.ts';
import { type Resolution, resolveInSlices } from '../../protocol/resolve.ts';
import type { Step } from '../plan/plan.ts';
import { overlayOf } from './overlay.ts';

function realPathIn(fs: FileSystem, file: string): string | undefined {
  try {
    return fs.realpathSync(file);
  } catch {
    return undefined;
  }
}

function readConfigFile<T>(fs: FileSystem, file: string, parse: (text: string) => T): T {
  try {
    return parse(readText(fs.realpathSync(file), fs).text);
  } catch (error) {
    if (error instanceof ConfigError) throw error;
    const { message, at } = toReadError(error);
    throw new ConfigError(message, { layer: 'explicit', path: file, ...at });
  }
}

function configOver(fs: FileSystem, config: Config, overrides: Overrides): Config {
  const { file, home, userHome, profileId, profileIds } = config;
  const documentOf = (name: string) => readConfigFile(fs, name, (text) => parseConfig(name, text));
  const fileExists = realPathIn(fs, file) !== undefined;
  const profile = profileId === null ? undefined : listProfiles(home).get(profileId);
  const documents = [fileExists ? documentOf(file) : parseConfig(file, 'dotagents.enabled = true')];
  if (profile) documents.push(documentOf(profile));
  const next = buildConfig(documents, { file, fileExists, home, userHome, profileId, profileIds }, overrides);

  const reread = (part: AgentSettings['system'][number]) =>
    part.realPath ? { ...part, text: readConfigFile(fs, part.source.path, splitFrontMatter).body } : part;
  for (const agent of [next.lead, ...next.delegates.map((each) => each.agent)]) agent.system = agent.system.map(reread);
  return next;
}

/**
 * The workspace is resolved again as if these steps had been taken, and only what they touch is read again. A
 * configuration that would not load throws a `ConfigError`.
 */
export async function resolveAfter(
  { config, scan }: Resolution,
  steps: readonly Step[],
  overrides: Overrides,
): Promise<Resolution> {
  const fs = overlayOf(steps);
  const changed = new Set(steps.flatMap((step) => [step.path, path.dirname(step.path)]));
  const touchesConfig = [config.file, ...config.files].some((file) =>
    [scan.disk.realPath(file), realPathIn(fs, file)].some((real) => real && changed.has(real)),
  );
  const next = touchesConfig ? configOver(fs, config, { ...overrides, workspace: config.workspace }) : config;
  return resolveInSlices(next, { fs, earlier: { disk: scan.disk, changed } });
}
