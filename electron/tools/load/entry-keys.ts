// A settings file can hold other entries. This file finds the keys at which one stands, in any tool's shape.
import path from 'node:path';
import type { LoadedKind } from '../../../shared/loading.ts';
import { asJsonWithComments, asToml, type SettingsFile } from './documents.ts';
import { pairsAt } from './values.ts';

/** An entry of the kind stands in a table of such a name. */
const TABLES: Partial<Record<LoadedKind | 'hook', RegExp>> = {
  'mcp-server': /^(mcp|mcp[-_]?servers|servers)$/i,
  plugin: /^(enabledPlugins|plugins)$/,
  agent: /^(agents?|mode)$/,
  command: /^commands?$/,
  hook: /^hooks$/,
  'model-preset': /^(presets|models|modelpresets)$/i,
};

/** The result is undefined for a file that holds no keys. */
export function parserOf(file: string): ((saved: string) => SettingsFile) | undefined {
  return /\.jsonc?$/i.test(file) ? asJsonWithComments : /\.toml$/i.test(file) ? asToml : undefined;
}

/** A hook goes by its event. A file that is named after the kind may have its entries at the top. */
export function keysOfEntry(data: unknown, file: string, kind: LoadedKind | 'hook', id: string): string[] | undefined {
  const tables = pairsAt(data).flatMap(([outer, value]) => [
    [outer],
    ...pairsAt(value).map(([inner]) => [outer, inner]),
  ]);
  const named = tables.filter((at) => TABLES[kind]?.test(at.at(-1) ?? '')).sort((a, b) => a.length - b.length);
  const top = path.basename(file).includes(kind === 'mcp-server' ? 'mcp' : kind) ? [[]] : [];
  const found = [...named, ...top].find((at) => pairsAt(data, at).some(([key]) => key === id));
  return found && [...found, id];
}

/** VS Code's settings are mostly the editor's own. In any other file, every key counts. */
export function isKeyForAgents(file: string, key: string): boolean {
  return !/(^|[/\\])\.vscode[/\\]settings\.json$/.test(file) || /^(chat|github\.copilot|mcp)\b/.test(key);
}

/** What a rule of permission can decide comes in this order, the loosest first. */
export const PERMISSION_ACTIONS = ['allow', 'ask', 'deny'];

/** These patterns match the dotted keys, in any tool's settings or front matter, that hold an agent back. */
export const LIMITING_KEYS = {
  /** The list names what is refused, or asked about. */
  refusing: /(^|\.)(permissions\.(deny|ask)|tools\.exclude|(disallowed|disabled|exclude)[-_]?tools|deny(Read|Write))$/i,
  /** The list names all that may be used. */
  exhaustive: /^tools$|(^|\.)(tools\.core|(core|include|enabled)[-_]?tools)$/i,
  /** The limit holds while the key is set. The audit knows the values that loosen it. */
  switches:
    /(^|\.)(disable(BypassPermissionsMode|SkillShellExecution)|sandbox(\.enabled|_mode)?|approval_policy|readonly)$/,
  /** OpenCode maps tools and patterns to actions here, and the last rule that matches decides. */
  actions: /(^|\.)permission(\.|$)|^tools(\.[^.]+)?$/,
};

/** A switch with this value limits nothing. */
export const isLoosest = (value: unknown) => [false, 'never', 'danger-full-access'].some((each) => each === value);
