// Codex has no personal file for a project, and takes `[[skills.config]]` from the user's file alone.
import path from 'node:path';
import { isInside } from '../../fs/confinement.ts';
import { POLICY_MARK } from '../compatible-paths.ts';
import type { Setting, Switched, SwitchTable, Where } from './switch.ts';

export const CODEX_SETTINGS = {
  server: (name: string) => ({ at: ['mcp_servers', name, 'enabled'], value: false }),
  plugin: (id: string) => ({ at: ['plugins', id, 'enabled'], value: false, onValue: true }),
} satisfies Record<string, (name: string) => Setting>;

/** Codex does not start where a server's table has neither a command nor an address, as on a colleague's machine. */
function inServer({ name, path: definedIn, plugin }: Switched, { place, paths }: Where, setting: Setting) {
  const [file] = paths.servers ?? [];
  if (!file || place === 'personal') return undefined;
  if (plugin) return [{ ...setting, file, at: ['plugins', plugin, ...setting.at] }];
  if (definedIn === file) return [{ ...setting, file }];
  return `Codex has a switch for the server ${name} only in the file that defines it.`;
}

export const codexSwitches: SwitchTable = {
  skill({ name, path: skill, plugin }, { place, base, userPaths }) {
    const [file = ''] = userPaths.servers ?? [];
    const table = (key: Record<string, string>) => ({
      file,
      at: ['skills', 'config'],
      item: { ...key, enabled: false },
    });
    const byPath = skill ? [table({ path: skill })] : [];
    if (place === 'global') return [table({ name }), ...byPath];
    if (!skill || plugin || !isInside(skill, base))
      return 'Codex has no switch in a project for a skill from elsewhere.';
    if (place === 'personal') return byPath;
    // The skill's own policy takes it off the model's list, and travels with the repository.
    const policy = path.join(path.dirname(skill), 'agents', 'openai.yaml');
    const leaves = 'Codex no longer offers such a skill to the model, but still loads it when you write its $name.';
    return [{ file: policy, at: ['policy', 'allow_implicit_invocation'], value: false, leaves, mark: POLICY_MARK }];
  },
  'mcp-server': (thing, where) => inServer(thing, where, CODEX_SETTINGS.server(thing.name)),
  'mcp-tool': (thing, where) =>
    inServer(thing, where, { at: ['mcp_servers', thing.name, 'disabled_tools'], item: thing.tool ?? '' }),
  plugin: ({ name }, { place, paths }) =>
    place === 'personal' ? undefined : paths.servers?.map((file) => ({ ...CODEX_SETTINGS.plugin(name), file })),
};
