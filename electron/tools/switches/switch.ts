// These types say how a setting of another tool switches one thing off, and the functions read such a setting.
import { isDeepStrictEqual } from 'node:util';
import { load } from 'js-yaml';
import { DotdeckError } from '../../../shared/errors.ts';
import { readJson } from '../../formats/json.ts';
import { readToml } from '../../formats/toml.ts';
import { isMap } from '../../formats/values.ts';
import type { Variables } from '../../fs/paths.ts';
import { valueAt } from '../formats/keys.ts';
import type { ToolPaths } from '../tool.ts';

export const SWITCHED_KINDS = ['skill', 'command', 'rule', 'agent', 'mcp-server', 'mcp-tool', 'plugin'] as const;
export type SwitchedKind = (typeof SWITCHED_KINDS)[number];

/** A switch holds for everyone in a project, for this user in a project, or for this user everywhere. */
export const SWITCH_PLACES = ['team', 'personal', 'global'] as const;
export type SwitchPlace = (typeof SWITCH_PLACES)[number];

/** This is the thing to switch off, as the tool knows it. */
export interface Switched {
  kind: SwitchedKind;
  /** The name is spelt as in the tool. For one of a server's tools, it is the server's. */
  name: string;
  /** This names one of the server's tools. */
  tool?: string;
  /** The tool has the thing from this file. Without one, there is only a switch that goes by name. */
  path?: string;
  /** The thing is a part of this plugin. */
  plugin?: string;
}

export type SwitchValue = string | boolean;

export interface ValueSetting {
  at: string[];
  value: SwitchValue;
  /** The thing is on only while the key has this value. Without one, it is on once the key is gone. */
  onValue?: SwitchValue;
  /** A word in the place of an object on the way stands for `{"*": word}`. */
  spreadsWords?: boolean;
}

/** The list has this item among any others. */
export interface ItemSetting {
  at: string[];
  item: string | Record<string, SwitchValue>;
}

export type Setting = ValueSetting | ItemSetting;

/** The file is JSON, TOML or YAML, by its name. */
export type OffSwitch = Setting & {
  file: string;
  /** The file's folder is more than a place for this tool's settings. */
  keepsFolder?: boolean;
  /** The sentence says what the tool still has of the thing. */
  leaves?: string;
  /** Without this comment the setting is the author's own choice, and enabling leaves it. */
  mark?: string;
  /** The result is false if another setting in the file's data overrides the switch. */
  holdsIn?(data: unknown): boolean;
  /** The sentence says what a project's switch undoes of the user's own settings, which hold this data. */
  undoes?(data: unknown): string | undefined;
};

export interface Where {
  place: SwitchPlace;
  /** The base is the workspace, or the user's home for the global place. */
  base: string;
  userHome: string;
  env: Variables;
  /** These are the tool's paths in the base, and in the user's home. */
  paths: ToolPaths;
  userPaths: ToolPaths;
  exists(file: string): boolean;
}

/** The first switch is the one to write, and the others do the same. A sentence says why there is none. */
export type SwitchRule = (thing: Switched, where: Where) => OffSwitch[] | string | undefined;
export type SwitchTable = Partial<Record<SwitchedKind, SwitchRule>>;

export const syntaxOf = (file: string) => (/\.toml$/i.test(file) ? 'toml' : /\.ya?ml$/i.test(file) ? 'yaml' : 'json');

function readYaml(text: string): unknown {
  try {
    return /^\s*[^\s#]/m.test(text) ? load(text) : undefined;
  } catch {
    throw new DotdeckError('parse_error', 'This file is not valid YAML.');
  }
}

/** A text that does not parse throws a `DotdeckError`. */
export function readSwitchFile(file: string, text: string | null): unknown {
  return { json: readJson, toml: readToml, yaml: readYaml }[syntaxOf(file)](text ?? '');
}

/** A table counts with further keys too. */
export function isItem({ item }: ItemSetting, each: unknown): boolean {
  if (typeof item === 'string' || !isMap(each)) return each === item;
  return Object.entries(item).every(([key, value]) => isDeepStrictEqual(each[key], value));
}

/** `data` is what the switch's file holds. */
export function isSwitchedOff(setting: Setting, data: unknown): boolean {
  const held = valueAt(data, setting.at);
  return 'item' in setting ? Array.isArray(held) && held.some((each) => isItem(setting, each)) : held === setting.value;
}

/** A message names a switch so, as in `skills.disabled`. */
export const switchNameOf = ({ at }: Setting) => at.join('.');
