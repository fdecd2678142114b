// OpenCode merges its files key by key, so a switch needs no definition beside it. It has no personal file for a project.
import path from 'node:path';
import { sanitized } from '../../../shared/tool-limits.ts';
import { valueAt } from '../formats/keys.ts';
import { findDenial, mergeRules } from '../load/opencode/permissions.ts';
import type { Setting, Switched, SwitchRule, SwitchTable } from './switch.ts';

const denial = (tool: string, name?: string) => ({
  at: ['permission', tool, ...(name === undefined ? [] : [name])],
  value: 'deny',
  spreadsWords: true,
  holdsIn(data: unknown) {
    const rules = mergeRules([{ value: valueAt(data, ['permission']), source: { name: '' } }]);
    return findDenial(rules, tool, name) !== undefined;
  },
  undoes(data: unknown) {
    const word = name === undefined ? undefined : valueAt(data, ['permission', tool]);
    return word === 'ask' || word === 'deny'
      ? `In OpenCode, a project's permission.${tool} replaces your own "${word}". Write yours as { "*": "${word}" } to keep it.`
      : undefined;
  },
});

export const OPENCODE_SETTINGS = {
  skill: (name: string) => denial('skill', name),
} satisfies Record<string, (name: string) => Setting>;

const inConfig =
  (settingsOf: (thing: Switched) => Setting[]): SwitchRule =>
  (thing, { place, base, paths: { servers = [], moreServers = [] }, exists }) => {
    if (place === 'personal') return undefined;
    if (/[*?]/.test(thing.name)) return 'OpenCode would take its name for a pattern.';
    // `docs_*` would take in the tools of a server named `docs_admin`.
    if (thing.tool?.startsWith('*'))
      return "OpenCode has no switch for a pattern that could match another server's tools.";
    const all = [...new Set([...servers, ...moreServers])];
    const first = all.find((file) => file === thing.path) ?? servers.findLast(exists) ?? servers[0];
    return [...new Set([first ?? [], all.filter(exists)].flat())].flatMap((file) =>
      settingsOf(thing).map((setting) => ({ ...setting, file, keepsFolder: path.dirname(file) === base })),
    );
  };

export const opencodeSwitches: SwitchTable = {
  skill: inConfig(({ name }) => [OPENCODE_SETTINGS.skill(name)]),
  agent: inConfig(({ name }) => [{ at: ['agent', name, 'disable'], value: true }, denial('task', name)]),
  'mcp-server': inConfig(({ name }) => [{ at: ['mcp', name, 'enabled'], value: false }]),
  'mcp-tool': inConfig(({ name, tool = '' }) => {
    const id = `${sanitized(name)}_${sanitized(tool)}`;
    return [denial(id), { at: ['tools', id], value: false }];
  }),
};
