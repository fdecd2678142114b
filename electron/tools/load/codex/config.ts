// This file reads Codex's config files, decides which of them count, and merges those key by key.
import path from 'node:path';
import { isMap } from '../../../formats/values.ts';
import { expandPath } from '../../../fs/paths.ts';
import { codex } from '../../codex.ts';
import { listAt, mergeDeeply, omit, valueAt } from '../../formats/keys.ts';
import { asToml, type SettingsFile } from '../documents.ts';
import type { EntryList } from '../entries.ts';
import type { Failure, Files } from '../files.ts';
import { shownPath } from '../folders.ts';
import type { Start } from '../loader.ts';
import { pairsAt, shownValue, textAt } from '../values.ts';
import { findProject, type Project, type TrustRecord, trustRecords } from './places.ts';
import { configFaults, describeFault, type KeyFault } from './schema.ts';

/** Codex drops these from a project's file, since they say where credentials go and what runs. */
export const USER_ONLY_KEYS = [
  'openai_base_url',
  'chatgpt_base_url',
  'apps_mcp_product_sku',
  'responses_api_metadata',
  'model_provider',
  'model_providers',
  'notify',
  'profile',
  'profiles',
  'experimental_realtime_webrtc_call_base_url',
  'experimental_realtime_ws_base_url',
  'otel',
];

/** A layer is one config file, which need not exist, and the folder beside it. */
export interface Layer {
  scope: 'system' | 'user' | 'project' | 'managed';
  folder: string;
  file: string;
  /** These are the keys that count. `written` has the file as it stands. */
  data: object;
  written?: SettingsFile;
  failure?: Failure;
  isTrusted: boolean;
  record?: TrustRecord;
}

/** Codex refuses to start with such a fault. */
export interface Stop {
  layer: Layer;
  at: string[];
  line?: number;
  text: string;
}

export interface Config {
  /** This is `CODEX_HOME`. */
  home: string;
  user: Layer;
  project: Project;
  /** The weakest comes first. */
  layers: Layer[];
  /** These are the trusted layers, and `merged` is their sum. */
  active: Layer[];
  merged: unknown;
  /** This decides whether the start folder counts as trusted. */
  record?: TrustRecord;
  /** This record keeps out the project's instructions too. */
  distrust?: TrustRecord;
  stops: Stop[];
}

export interface Context {
  files: Files;
  start: Start;
  config: Config;
  list: EntryList;
}

const mergeAll = (layers: Layer[]) => layers.reduce<unknown>((sum, { data }) => mergeDeeply(sum, data), {});

export function numberAt(data: unknown, at: string[]): number | undefined {
  const value = valueAt(data, at);
  return typeof value === 'number' && value >= 0 ? value : undefined;
}

/** The result is the layer whose value for this key counts. */
export function setterOf({ active }: Pick<Config, 'active'>, ...at: string[]): Layer | undefined {
  return active.findLast(({ data }) => valueAt(data, at) !== undefined);
}

/** The result is the layer that sets this key to false, if that is the value that counts. */
export function switchedOffBy(config: Config, ...at: string[]): Layer | undefined {
  return valueAt(config.merged, at) === false ? setterOf(config, ...at) : undefined;
}

/** A change to the key takes effect in this file. No file of the user's outranks a managed one. */
export function fileToSet(config: Config, key: string): string | undefined {
  const layer = setterOf(config, key);
  if (layer?.scope === 'managed') return undefined;
  return layer?.scope === 'project' ? layer.file : config.user.file;
}

/** A path in a config file starts at that file's folder, or with `~` at the home. */
export function resolveIn({ folder }: Layer, name: string, { home }: Start): string {
  return expandPath(name, folder, home);
}

/** Codex takes an address for a path too, and a reason must not show the key that one may hold. */
export function shownFile(written: string, file: string, start: Start): string {
  return written.includes('://') ? shownValue(written) : shownPath(file, start);
}

/** Codex counts as white space what Unicode does, so a byte order mark is text. */
export const isBlank = (text: string) => !/\P{White_Space}/u.test(text);

/** Codex too fails on such a file. The other failures come from Dotdeck's own limits. */
export const isFault = ({ code }: Failure) => code !== 'outside' && code !== 'limit_exceeded';

function readLayer(files: Files, scope: Layer['scope'], folder: string, name = 'config.toml'): Layer {
  const file = path.join(folder, name);
  const { value: written, failure } = files.exists(file) ? files.parse(file, asToml) : {};
  const data = isMap(written?.data) ? omit(written.data, scope === 'project' ? USER_ONLY_KEYS : []) : {};
  return { scope, folder, file, data, written, failure, isTrusted: true };
}

function stopAt(layer: Layer, fault: KeyFault): Stop {
  return { layer, at: fault.at, line: layer.written?.lineOf(...fault.at), text: describeFault(fault) };
}

/** Codex resolves a file's paths only if the file is valid on its own, and then fails on those that it left. */
function unresolvedPaths(layer: Layer): Stop[] {
  const [fault] = configFaults(layer.data);
  if (!fault) return [];
  const rules = valueAt(layer.data, ['skills', 'config']);
  const named = [
    ...['model_instructions_file', 'experimental_compact_prompt_file', 'model_catalog_json', 'log_dir'].map((key) => ({
      at: [key],
      name: textAt(layer.data, [key]),
    })),
    ...pairsAt(layer.data, ['agents']).map(([id, agent]) => ({
      at: ['agents', id, 'config_file'],
      name: textAt(agent, ['config_file']),
    })),
    ...(Array.isArray(rules) ? rules : []).map((rule) => ({ at: ['skills', 'config'], name: textAt(rule, ['path']) })),
  ];
  const text = `must have an absolute path, because ${fault.at.join('.')} is not complete in this file alone`;
  return named.flatMap(({ at, name }) =>
    name === undefined || path.isAbsolute(name) ? [] : stopAt(layer, { at, text }),
  );
}

function findStops(files: Files, start: Start, layers: Layer[], merged: unknown): Stop[] {
  const active = layers.filter(({ isTrusted }) => isTrusted);
  // Codex opens even an untrusted project's file, and forgives it only for not being TOML.
  const unread = layers.flatMap((layer): Stop[] => {
    const { failure, isTrusted } = layer;
    const stops = failure && isFault(failure) && (isTrusted || failure.code !== 'parse_error');
    return stops ? [{ layer, at: [], line: failure.line, text: failure.message }] : [];
  });
  if (unread.length > 0) return unread;

  const stopsAt = (fault: KeyFault): Stop[] => {
    const layer = setterOf({ active }, ...fault.at) ?? setterOf({ active }, ...fault.at.slice(0, -1));
    return layer ? [stopAt(layer, fault)] : [];
  };
  const stops = configFaults(merged).flatMap((fault) => stopsAt(fault));
  if (stops.length > 0) return stops;

  if (valueAt(merged, ['profile']) !== undefined) {
    const text = 'is no longer supported. A profile is now a file, NAME.config.toml, that --profile NAME chooses';
    stops.push(...stopsAt({ at: ['profile'], text }));
  }
  if (valueAt(merged, ['approval_policy']) === 'untrusted')
    stops.push(...stopsAt({ at: ['approval_policy'], text: 'may no longer be "untrusted"' }));
  for (const key of ['model_instructions_file', 'experimental_compact_prompt_file']) {
    const [layer, name] = [setterOf({ active }, key), textAt(merged, [key])];
    if (!layer || name === undefined) continue;
    const file = resolveIn(layer, name, start);
    if (files.isUnknown(file)) continue;
    const problem = files.isFile(file) ? isBlank(files.read(file, layer.file).value ?? '.') && 'empty' : 'not there';
    if (problem)
      stops.push(...stopsAt({ at: [key], text: `names ${shownFile(name, file, start)}, which is ${problem}` }));
  }
  // A path that a stronger layer replaces does no harm.
  const isInForce = ({ layer, at }: Stop) => setterOf({ active }, ...at) === layer;
  const unresolved = active.flatMap(unresolvedPaths).filter(isInForce);
  return unresolved.length > 0 ? unresolved : stops;
}

export function readConfig(files: Files, start: Start): Config {
  const { cwd, env, platform, assumeTrusted } = start;
  const moved = env.CODEX_HOME && files.realPath(path.resolve(cwd, env.CODEX_HOME));
  const { home = '' } = codex.globalPaths((...names) => path.join(start.home, ...names), { CODEX_HOME: moved });
  const isWindows = platform === 'win32';
  const system = isWindows ? path.join(env.ProgramData ?? 'C:\\ProgramData', 'OpenAI', 'Codex') : '/etc/codex';
  const user = readLayer(files, 'user', home);
  const below = [readLayer(files, 'system', system), user];
  const above = isWindows ? [] : [readLayer(files, 'managed', system, 'managed_config.toml')];

  // A project has no say in where it starts, or in whether its own config is trusted.
  const own = mergeAll([...below, ...above]);
  const project = findProject(files, start, listAt(own, ['project_root_markers']));
  const recordFor = (folder: string) =>
    trustRecords(own, [folder, project.configFolders[0], project.mainCheckout], start).find(({ level }) => level);
  const inProject = project.configFolders.flatMap((folder): Layer[] => {
    const at = path.join(folder, '.codex');
    if (!files.isFolder(at) || files.realPath(at) === files.realPath(home)) return [];
    const record = recordFor(folder);
    return [{ ...readLayer(files, 'project', at), record, isTrusted: assumeTrusted || record?.level === 'trusted' }];
  });

  const layers = [...below, ...inProject, ...above];
  const active = layers.filter(({ isTrusted }) => isTrusted);
  const merged = mergeAll(active);
  const [nearest] = trustRecords(merged, [cwd, project.mainCheckout], start);
  const distrust = !assumeTrusted && nearest?.level === 'untrusted' ? nearest : undefined;
  const stops = findStops(files, start, layers, merged);
  return { home, user, project, layers, active, merged, record: recordFor(cwd), distrust, stops };
}
