// Gemini CLI joins these lists from the project's settings and the user's. It has no personal file for a project.
import path from 'node:path';
import { withSlashes } from '../../fs/paths.ts';
import { listAt } from '../formats/keys.ts';
import type { Setting, Switched, SwitchRule, SwitchTable } from './switch.ts';

export const GEMINI_SETTINGS = {
  server: (name: string) => ({ at: ['mcp', 'excluded'], item: name }),
} satisfies Record<string, (name: string) => Setting>;

const inSettings =
  (settingsOf: (thing: Switched, file: string) => Setting[]): SwitchRule =>
  (thing, { place, paths }) => {
    const [file] = paths.servers ?? [];
    if (!file || place === 'personal') return undefined;
    if (`${thing.name}${thing.tool}`.includes('$')) return 'Gemini CLI would take the $ in its name for a variable.';
    return settingsOf(thing, file).map((setting) => ({ ...setting, file }));
  };

const undoes = (data: unknown) =>
  listAt(data, ['mcp', 'excluded'])?.length
    ? "In a session of Gemini CLI that an editor starts, a project's mcp.excluded replaces your own."
    : undefined;

export const geminiSwitches: SwitchTable = {
  skill: inSettings(({ name }) => [{ at: ['skills', 'disabled'], item: name }]),
  agent: inSettings(({ name }) => [{ at: ['agents', 'overrides', name, 'enabled'], value: false }]),
  'mcp-server': inSettings(({ name }) => [{ ...GEMINI_SETTINGS.server(name), undoes }]),
  // A file's server replaces a weaker file's whole, so its own list can stand only where it is defined.
  'mcp-tool': inSettings(({ name, tool = '', path: definedIn }, file) => [
    ...(definedIn === file ? [{ at: ['mcpServers', name, 'excludeTools'], item: tool }] : []),
    { at: ['tools', 'exclude'], item: `mcp_${name}_${tool}` },
  ]),
  // The user's record names folders, as `gemini extensions disable` writes them.
  plugin({ name }, { place, base, userPaths }) {
    if (place === 'team') return undefined;
    const file = path.join(userPaths.home ?? '', 'extensions', 'extension-enablement.json');
    const below = (folder: string) => `!${`/${withSlashes(folder)}/`.replace(/^\/\/|\/\/$/g, '/')}*`;
    const rules = place === 'global' ? ['!/*', below(base)] : [below(base)];
    return rules.map((item) => ({ file, at: [name, 'overrides'], item }));
  },
};
