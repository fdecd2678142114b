// Claude Code takes the same switches in each of its three files of settings.
import path from 'node:path';
import { sanitized } from '../../../shared/tool-limits.ts';
import { isInside } from '../../fs/confinement.ts';
import { relativeWithSlashes, withSlashes } from '../../fs/paths.ts';
import { ownFile, stateFile } from '../claude-code.ts';
import type { OffSwitch, Setting, SwitchRule, SwitchTable, Where } from './switch.ts';

export const CLAUDE_SETTINGS = {
  skill: (name: string) => ({ at: ['skillOverrides', name], value: 'off' }),
  plugin: (id: string) => ({ at: ['enabledPlugins', id], value: false, onValue: true }),
  projectServer: (name: string) => ({ at: ['disabledMcpjsonServers'], item: name }),
} satisfies Record<string, (name: string) => Setting>;

const denial = (rule: string) => ({ at: ['permissions', 'deny'], item: rule });

function inSettings({ place, base, userHome, env }: Where, ...settings: Setting[]): OffSwitch[] {
  const name = place === 'team' ? 'settings.json' : 'settings.local.json';
  const file = place === 'global' ? ownFile(userHome, env, 'settings.json') : path.join(base, '.claude', name);
  return settings.map((setting) => ({ ...setting, file }));
}

const skill: SwitchRule = ({ kind, name, plugin }, where) =>
  plugin
    ? `Claude Code has no switch for one ${kind} of a plugin, only for the whole plugin ${plugin}.`
    : inSettings(where, CLAUDE_SETTINGS.skill(name));

const asPattern = (file: string) => file.replace(/[*?[\]{}()!+@|]/g, '[$&]');

export const claudeCodeSwitches: SwitchTable = {
  skill,
  command: skill,
  agent: ({ name }, where) => inSettings(where, denial(`Agent(${name})`), denial(`Task(${name})`)),
  plugin: ({ name }, where) => inSettings(where, CLAUDE_SETTINGS.plugin(name)),
  // A pattern is matched against the whole path, which differs by machine.
  rule({ path: file }, where) {
    if (!file) return undefined;
    const exclusion = (item: string) => inSettings(where, { at: ['claudeMdExcludes'], item });
    if (where.place !== 'team') return exclusion(asPattern(withSlashes(file)));
    const top = [where.base, where.userHome].find((folder) => isInside(file, path.join(folder, '.claude')));
    return top ? exclusion(`**/${asPattern(relativeWithSlashes(top, file))}`) : undefined;
  },
  'mcp-server'({ name, path: file }, where) {
    const { place, base, userHome, env } = where;
    const isProjects = file !== undefined && path.basename(file) === '.mcp.json' && isInside(file, base);
    const inProject = inSettings(where, CLAUDE_SETTINGS.projectServer(name));
    // Claude Code skips a whole file in which this list has any other name.
    const denied = /^[\w-]+$/.test(name) ? [{ at: ['deniedMcpServers'], item: { serverName: name } }] : [];
    const anywhere = inSettings(where, ...denied, denial(`mcp__${sanitized(name)}`));
    // Its /mcp menu keeps the user's choice here.
    const inMenu = { file: stateFile(userHome, env), at: ['projects', base, 'disabledMcpServers'], item: name };
    return [
      ...(isProjects && place !== 'global' ? [...inProject, ...anywhere] : [...anywhere, ...inProject]),
      ...(place === 'personal' ? [{ ...inMenu, keepsFolder: true }] : []),
    ];
  },
  'mcp-tool': ({ name, tool = '' }, where) => inSettings(where, denial(`mcp__${sanitized(name)}__${sanitized(tool)}`)),
};
