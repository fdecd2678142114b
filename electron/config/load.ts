import { lstatSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { normalizeId } from '../formats/names.ts';
import { dotdeckHomeOf, expandPath, userHomeOf, type Variables } from '../fs/paths.ts';
import { toReadError } from '../fs/read.ts';
import { buildConfig, type ConfigLocations } from './build-config.ts';
import { type Config, ConfigError } from './config.ts';
import { type ConfigDocument, impliedDocument, readNamedFile } from './document.ts';
import type { Overrides } from './protocol-settings.ts';

export interface LoadOptions extends Overrides {
  env: Variables;
  configFile?: string;
  profile?: string;
}

export function configFileOf({ env, cwd, configFile }: Pick<LoadOptions, 'env' | 'cwd' | 'configFile'>): string {
  return configFile ? expandPath(configFile, cwd, userHomeOf(env)) : path.join(dotdeckHomeOf(env), 'config.toml');
}

/** A failed look at a path becomes a `ConfigError` that names the path. */
function lookAt<T>(target: string, look: () => T): T {
  try {
    return look();
  } catch (error) {
    throw new ConfigError(toReadError(error).message, { layer: 'explicit', path: target });
  }
}

const exists = (target: string) => lookAt(target, () => lstatSync(target, { throwIfNoEntry: false }) !== undefined);

/** The map gives each profile's file by its ID. */
export function listProfiles(home: string): Map<string, string> {
  const folder = path.join(home, 'profiles');
  const names = exists(folder) ? lookAt(folder, () => readdirSync(folder).sort()) : [];
  const files = names.filter((name) => /^[^.].*\.toml$/i.test(name));
  return new Map(files.map((name) => [normalizeId(name.slice(0, -'.toml'.length)), path.join(folder, name)]));
}

async function readDocument(file: string, what: string): Promise<ConfigDocument> {
  const { text } = readNamedFile(file, what);
  // The parsers and zod load only where there is a file to check.
  const { parseConfig } = await import('./parse.ts');
  return parseConfig(file, text);
}

/** The configuration file and the profile have been read, but not yet merged. */
export interface ConfigFiles {
  documents: ConfigDocument[];
  locations: ConfigLocations;
}

/** A file that is missing or wrong throws a `ConfigError`. */
export async function readConfigFiles(options: LoadOptions): Promise<ConfigFiles> {
  const home = dotdeckHomeOf(options.env);
  const file = configFileOf(options);
  const fileExists = Boolean(options.configFile) || exists(file);
  // With no file at all, starting Dotdeck is the opt-in.
  const documents = [
    fileExists
      ? await readDocument(file, 'The configuration file')
      : impliedDocument(file, { dotagents: { enabled: true } }),
  ];

  const profiles = listProfiles(home);
  const profileIds = [...profiles.keys()];
  const profileId = options.profile === undefined ? null : normalizeId(options.profile);
  if (profileId !== null) {
    const profileFile = profiles.get(profileId);
    const others = profileIds.length > 0 ? ` The profiles are: ${profileIds.join(', ')}.` : '';
    if (!profileFile)
      throw new ConfigError(
        `The profile "${profileId}" does not exist: there is no ${path.join(home, 'profiles', profileId)}.toml.${others}`,
      );
    documents.push(await readDocument(profileFile, 'The profile'));
  }
  return {
    documents,
    locations: { file, fileExists, home, userHome: userHomeOf(options.env), profileId, profileIds },
  };
}

/** A wrong configuration or option throws a `ConfigError`. */
export async function loadConfig(options: LoadOptions): Promise<Config> {
  const { documents, locations } = await readConfigFiles(options);
  return buildConfig(documents, locations, options);
}
