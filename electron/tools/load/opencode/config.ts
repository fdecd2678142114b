// This file reads OpenCode's settings, from the weakest source to the strongest.
import path from 'node:path';
import { toPlainText } from '../../../formats/line-endings.ts';
import { isMap } from '../../../formats/values.ts';
import { expandHome } from '../../../fs/paths.ts';
import { listAt, valueAt } from '../../formats/keys.ts';
import { asJsonWithComments, asToml, refusal, type SettingsFile } from '../documents.ts';
import type { EntryName } from '../entries.ts';
import { attempt } from '../files.ts';
import type { ToolFix } from '../loader.ts';
import { addFatal, type Context } from './context.ts';
import { type Converted, convertNewerForms, findNewerPermissions } from './newer-forms.ts';
import type { Source } from './permissions.ts';
import { CONFIG_NAMES } from './places.ts';
import { CONFIG, describeMismatch } from './schema.ts';

const CONTENT = 'OPENCODE_CONFIG_CONTENT';
/** A shorter value is no secret, and would be found all over a text. */
export const MIN_HIDDEN_LENGTH = 6;

export interface Config extends Converted, Source {
  /** Relative paths of plugins and of `{file:…}` start here. */
  folder: string;
  /** The values are those in the file, with `{env:…}` and `{file:…}` still in them, if it parses so. */
  written: unknown;
  /** The files of the user's usual folder are merged among themselves first, so their lists replace each other. */
  isUsual: boolean;
  /** The result is the place of an entry that stands at these keys. */
  locate(...at: string[]): Pick<EntryName, 'path' | 'line' | 'isUnopened' | 'layer'>;
  /** The text gets `{env:…}` and `{file:…}` back in place of their values, which may be secrets. */
  hide(text: string): string;
}

/** A folder stands for the agents and commands in it. */
export type Layer = Config | string;

export function fileNamedBy(token: string, folder: string, { start }: Context): string {
  return path.resolve(folder, expandHome(token.slice('{file:'.length, -1), start.home));
}

/** OpenCode puts the values into the text before it parses that. `values` gains each one, with what stood for it. */
function substitute(context: Context, text: string, source: Source, folder: string, values: Map<string, string>) {
  const { files, start } = context;
  const hideValues = (token: string) => [...values].reduce((all, [value, name]) => all.replaceAll(value, name), token);
  const keep = (value: string, token: string) => {
    if (value.length >= MIN_HIDDEN_LENGTH) values.set(value, hideValues(token));
    return value;
  };
  const withVariables = text.replace(/\{env:([^}]{1,1000})\}/g, (token, name: string) =>
    // The repository alone cannot tell what a variable holds, and it need not be empty.
    files.isAlone ? token : keep(typeof start.env[name] === 'string' ? start.env[name] : '', token),
  );
  const lines = withVariables.split('\n').map((line, index) => {
    if (line.trimStart().startsWith('//')) return line;
    return line.replace(/\{file:[^}]{1,4096}\}/g, (token) => {
      const file = fileNamedBy(token, folder, context);
      if (!files.isFile(file) && !files.isUnknown(file))
        throw refusal(`There is no file for ${hideValues(token)}.`, index + 1);
      const { value } = files.read(file, source.file);
      return JSON.stringify(value === undefined ? hideValues(token) : keep(value.trim(), token)).slice(1, -1);
    });
  });
  return lines.join('\n');
}

function check({ data, lineOf }: SettingsFile): Converted {
  if (data === undefined) throw refusal('The file holds no JSON. Write {} in it, or delete it.');
  if (!isMap(data)) throw refusal('The settings must be a set of keys and values.');
  const refused = findNewerPermissions(data);
  if (refused) throw refusal('This version takes the key "permission", and refuses "permissions".', lineOf(...refused));
  const converted = convertNewerForms(data);
  const mismatch = CONFIG(converted.data);
  if (mismatch) throw refusal(describeMismatch(mismatch), lineOf(...mismatch.at));
  return converted;
}

function readConfig(context: Context, file: string | undefined, isUsual = false): Config | undefined {
  const { files, start, list, shown } = context;
  const source: Source = { file, name: file ? shown(file) : CONTENT };
  const folder = file ? path.dirname(file) : start.cwd;
  // What a variable defines has no file, so the start folder stands in for one.
  const place = file ? { path: file } : { path: start.cwd, isUnopened: true, layer: 'global' as const };
  const entry: EntryName = { kind: 'settings', id: source.name, ...place };
  const { value: saved, failure: unread } = file ? files.read(file) : { value: start.env[CONTENT] ?? '' };
  if (unread?.code === 'not_regular_file') return void addFatal(context, entry, unread);
  if (unread) return void list.addUnread(entry, unread);

  const values = new Map<string, string>();
  const hide = (text: string) => [...values].reduceRight((all, [value, token]) => all.replaceAll(value, token), text);
  const { value: config, failure } = attempt((): Config => {
    const text = toPlainText(saved) || '{}';
    const isToml = isUsual && path.basename(file ?? '') === 'config';
    const parse = isToml ? asToml : asJsonWithComments;
    const written = file && saved ? files.parse(file, parse).value : attempt(() => parse(text)).value;
    const filled = isToml || !/\{(env|file):/.test(text) ? text : substitute(context, text, source, folder, values);
    const parsed = (filled === text && written) || parse(filled);
    const locate = (...at: string[]) => (file ? { ...place, line: (written ?? parsed).lineOf(...at) } : place);
    const converted = isToml ? convertNewerForms(Object(parsed.data)) : check(parsed);
    return { ...source, ...converted, folder, written: written?.data, isUsual, locate, hide };
  });
  if (failure?.code === 'parse_error') addFatal(context, entry, { ...failure, message: hide(failure.message) });
  else if (failure) list.addUnread(entry, failure);
  else if (file) list.add({ ...entry, state: 'loaded', reason: 'OpenCode merges this file into its settings.' });
  return config;
}

/** The layers come weakest first. A file that OpenCode reads twice is there twice. */
export function readLayers(context: Context): Layer[] {
  const { files, start, places } = context;
  const known = new Map<string, Config | undefined>();
  const read = (file: string, isUsual = false): Config[] => {
    if (!known.has(file)) known.set(file, files.exists(file) ? readConfig(context, file, isUsual) : undefined);
    const config = known.get(file);
    return config ? [{ ...config, isUsual }] : [];
  };
  const readIn = (folder: string) => CONFIG_NAMES.flatMap((name) => read(path.join(folder, name)));
  const older = files.isFile(path.join(places.usual, 'config')) ? ['config'] : [];
  const { OPENCODE_CONFIG: named, [CONTENT]: content } = start.env;
  return [
    ...['config.json', ...CONFIG_NAMES, ...older].flatMap((name) => read(path.join(places.usual, name), true)),
    ...(named ? read(path.resolve(start.cwd, named)) : []),
    ...(places.isSet('OPENCODE_DISABLE_PROJECT_CONFIG') ? [] : places.upwards.toReversed().flatMap(readIn)),
    ...places.own.flatMap((folder) => [
      ...(folder.endsWith('.opencode') || folder === places.named ? readIn(folder) : []),
      folder,
    ]),
    ...(content ? [readConfig(context, undefined) ?? []].flat() : []),
    ...readIn(places.managed),
  ];
}

/** The lists of `instructions` and `plugin` add up, except among the files of the user's usual folder. */
export function configsWithList(configs: readonly Config[], key: 'instructions' | 'plugin'): Config[] {
  const all = configs.filter(({ data }) => Array.isArray(data[key]));
  const lastUsual = all.findLast(({ isUsual }) => isUsual);
  return all.filter((config) => !config.isUsual || config === lastUsual);
}

/** A file that is read twice counts where it is strongest. */
export function withoutRepeats(configs: readonly Config[]): Config[] {
  return configs.filter((config) => configs.findLast(({ file }) => file === config.file) === config);
}

/** The result says where an agent, a command or a server is written. */
export function keysOf(config: Config, key: string, name: string): string[] {
  return config.moved.get(`${key}/${name}`) ?? [key, name];
}

/** A fix goes into the strongest settings file of this folder, or into a new one. */
export function fileToFix({ files }: Context, configs: readonly Config[], folder: string) {
  const candidates = CONFIG_NAMES.map((name) => path.join(folder, name));
  const file = candidates.findLast((each) => files.exists(each)) ?? path.join(folder, 'opencode.json');
  const written = files.exists(file) ? configs.find((config) => config.file === file)?.written : {};
  return written === undefined ? undefined : { file, written };
}

export function addToInstructions(context: Context, configs: readonly Config[], file: string): ToolFix | undefined {
  const target = fileToFix(context, configs, path.dirname(file));
  if (!target) return undefined;
  const value = [...(listAt(target.written, ['instructions']) ?? []), path.basename(file)];
  const title = `Add ${path.basename(file)} to "instructions" in ${context.shown(target.file)}`;
  return { type: 'setKey', title, path: target.file, at: ['instructions'], value };
}

/** The result is the strongest of the settings that have a value at these keys. */
export function strongestWith(configs: readonly Config[], ...at: string[]): Config | undefined {
  return configs.findLast(({ data }) => valueAt(data, at) !== undefined);
}
