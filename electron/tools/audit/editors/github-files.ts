// VS Code and Copilot CLI read the same hooks, agents and servers. This file reads them once, so that their items join.
import path from 'node:path';
import { isMap } from '../../../formats/values.ts';
import { valueAt } from '../../formats/keys.ts';
import { pairsAt, textAt } from '../../load/values.ts';
import { addHooks } from '../hooks.ts';
import { type Adjustment, AT_START, type Gate, IF_SWITCHED_ON, onlyIf, type Place } from '../item.ts';
import type { Document, Search } from '../search.ts';
import { addServers, type Server } from '../servers.ts';
import { addSettings } from '../settings.ts';
import { keyLines } from '../texts.ts';

export const COPILOT_SETTINGS = ['.github/copilot/settings.json', '.github/copilot/settings.local.json'];
export const CLAUDE_SETTINGS = ['.claude/settings.json', '.claude/settings.local.json'];

export function addHookFiles(search: Search, place: Place, files: readonly string[], gate: Gate): void {
  for (const file of files) {
    const document = /\.json$/i.test(file) ? search.settings(place, file) : undefined;
    const isOff = valueAt(document?.data, ['disableAllHooks']) === true;
    addHooks(search, document && isOff ? onlyIf(document, IF_SWITCHED_ON) : document, ['hooks'], gate);
  }
}

/** The result lists the agents as they were read, each with its condition. */
export function addAgentHooks(search: Search, place: Place, files: readonly string[], gate: Gate): Document[] {
  return files.flatMap((file) => {
    const name = path.basename(file).replace(/(\.(agent|chatmode))?\.md$/i, '');
    const agent =
      /\.md$/i.test(file) &&
      search.markdown(onlyIf(place, { stage: 'invoked', when: `while the agent ${name} runs` }), file);
    if (!agent) return [];
    // Some agents have plain texts there for other programs. Copilot CLI refuses those, and VS Code passes over them.
    const events = pairsAt(agent.data, ['hooks']).filter(([, handlers]) => [handlers].flat().some(isMap));
    addHooks(search, { ...agent, data: { hooks: Object.fromEntries(events) } }, ['hooks'], gate);
    return agent;
  });
}

/** Such a file may leave out the key `mcpServers`, and list its servers at the top. */
export function addPortableServers(
  search: Search,
  document: Document | undefined,
  adjust: (server: Server) => Adjustment,
): void {
  addServers(search, document, ['mcpServers'], adjust);
  addServers(search, document, [], (server) =>
    ['command', 'url'].some((key) => textAt(server.settings, [key])) ? adjust(server) : undefined,
  );
}

/** Claude Code reads the same two keys, so the names and definitions are as its finder gives them. */
export function addPluginSettings(search: Search, document: Document | undefined, gate: Gate): void {
  const common = { kind: 'plugin', timing: AT_START, gate } as const;
  addSettings(search, document, [
    {
      ...common,
      at: 'enabledPlugins.*',
      what: 'Switches on a plugin',
      describe: (_, [, id]) => ({ name: id, text: id }),
    },
    {
      ...common,
      at: 'extraKnownMarketplaces.*',
      what: 'Adds a marketplace of plugins',
      describe: (entry, [, name]) => ({ text: keyLines(entry, name).join('\n') }),
    },
  ]);
}
