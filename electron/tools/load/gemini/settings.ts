// Gemini CLI merges four settings files. This file finds them, and says which one gives a key its value.
import path from 'node:path';
import { parseEnv } from 'node:util';
import type { Variables } from '../../../fs/paths.ts';
import { valueAt } from '../../formats/keys.ts';
import { geminiHomeOf } from '../../gemini.ts';
import type { SettingsFile } from '../documents.ts';
import type { Failure, Files } from '../files.ts';
import { foldersDownTo } from '../folders.ts';
import type { Start } from '../loader.ts';
import { textsOf } from '../values.ts';
import { asSettings } from './json.ts';

export interface SettingsLayer {
  scope: 'defaults' | 'user' | 'project' | 'system';
  path: string;
  file?: SettingsFile;
  failure?: Failure;
  /** Gemini CLI skips a system file that someone other than root could change. */
  isInsecure?: boolean;
}

/** A setting is the value that one file gives a key. */
export interface Setting<Value = unknown> {
  value: Value;
  layer: SettingsLayer;
  line?: number;
}

const SYSTEM_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/GeminiCli',
  win32: 'C:\\ProgramData\\gemini-cli',
};

export const homeOf = ({ cwd, home, env }: Start) => path.resolve(cwd, geminiHomeOf(home, env));

/** There the user's `.gemini` is not read a second time as the project's. */
export const startsInHome = (files: Files, start: Start) => files.realPath(homeOf(start)) === start.cwd;

/** Windows has access lists in place of a mode, and Dotdeck does not read those. */
export function isOnlyRoots(files: Files, file: string, { platform }: Start): boolean {
  if (platform === 'win32') return true;
  return [...foldersDownTo(file), ...foldersDownTo(files.realPath(file))].every((each) => {
    const stats = files.stats(each);
    return stats?.uid === 0 && (stats.mode & 0o022) === 0;
  });
}

/** The result holds the files that are there, from the weakest to the strongest. */
export function findSettings(files: Files, start: Start): SettingsLayer[] {
  const { cwd, env, platform } = start;
  const inSystemFolder = path.join(SYSTEM_FOLDERS[platform] ?? '/etc/gemini-cli', 'settings.json');
  const system = path.resolve(cwd, env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || inSystemFolder);
  const defaults = env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || path.join(path.dirname(system), 'system-defaults.json');
  const layers: SettingsLayer[] = [
    { scope: 'defaults', path: path.resolve(cwd, defaults) },
    { scope: 'user', path: path.join(homeOf(start), '.gemini/settings.json') },
    { scope: 'project', path: path.join(cwd, '.gemini/settings.json') },
    { scope: 'system', path: system },
  ];
  return layers.flatMap((layer) => {
    if (!files.exists(layer.path) || (layer.scope === 'project' && startsInHome(files, start))) return [];
    const isSystems = layer.scope === 'defaults' || layer.scope === 'system';
    if (isSystems && !isOnlyRoots(files, layer.path, start)) return { ...layer, isInsecure: true };
    const { value: file, failure } = files.parse(layer.path, asSettings);
    return { ...layer, file, failure };
  });
}

/** A variable that is not set stays as it was written, unless it has a default. */
function expand(value: unknown, env: Variables): unknown {
  if (Array.isArray(value)) return value.map((item) => (typeof item === 'string' ? expand(item, env) : item));
  if (typeof value !== 'string') return value;
  return value.replace(/\$(\w+)|\$\{([^}$]+)\}/g, (written, bare?: string, braced?: string) => {
    const [name = '', ...rest] = (bare ?? braced ?? '').split(':-');
    const set = Object.hasOwn(env, name) ? env[name] : undefined;
    return rest.length > 0 ? set || rest.join(':-') : (set ?? written);
  });
}

export class Settings {
  readonly layers: readonly SettingsLayer[];
  readonly env: Variables;
  readonly #known = new Map<string, Setting[]>();

  constructor(layers: readonly SettingsLayer[], env: Variables) {
    this.layers = layers;
    this.env = env;
  }

  /** The weakest comes first. Variables are filled into a text, and into the texts of a list. */
  all(...at: string[]): readonly Setting[] {
    const key = at.join('\0');
    const all =
      this.#known.get(key) ??
      this.layers.flatMap((layer) => {
        const value = valueAt(layer.file?.data, at);
        return value === undefined ? [] : { value: expand(value, this.env), layer, line: layer.file?.lineOf(...at) };
      });
    this.#known.set(key, all);
    return all;
  }

  winner(...at: string[]): Setting | undefined {
    return this.all(...at).at(-1);
  }

  /** These are the items of a list to which every file adds. One text counts as a list of one. */
  items(...at: string[]): Setting<string>[] {
    return this.all(...at).flatMap((setting) => textsOf(setting.value).map((value) => ({ ...setting, value })));
  }

  /** The result is the setting that has a switch off, if one does. The text "false" serves as well. */
  off(...at: string[]): Setting | undefined {
    const setting = this.winner(...at);
    const value = setting?.value ?? true;
    return !value || (typeof value === 'string' && value.toLowerCase() === 'false') ? setting : undefined;
  }

  isOn(...at: string[]): boolean {
    return Boolean(this.winner(...at)?.value) && !this.off(...at);
  }
}

/** In a trusted folder, the nearest `.env` file adds variables. It replaces none that is set. */
export function withEnvFile(settings: Settings, files: Files, start: Start): Settings {
  const home = homeOf(start);
  const skipsPlain = settings.isOn('advanced', 'ignoreLocalEnv');
  const file = [...foldersDownTo(start.cwd).reverse(), home]
    .flatMap((folder) => [
      path.join(folder, '.gemini/.env'),
      ...(skipsPlain && folder !== home ? [] : [path.join(folder, '.env')]),
    ])
    .find((each) => files.exists(each));
  const added = file === undefined ? undefined : files.parse(file, parseEnv).value;
  return added ? new Settings(settings.layers, { ...added, ...settings.env }) : settings;
}
