// An extension may bring servers, hooks, commands and sub-agents. Gemini CLI ignores its allow rules and a server's `trust`.
import path from 'node:path';
import { listAt, valueAt } from '../../formats/keys.ts';
import { asJsonWithComments } from '../../load/documents.ts';
import { folderOfExtension, INSTALL_RECORD, MANIFEST } from '../../load/gemini/plugins.ts';
import { textAt } from '../../load/values.ts';
import { addHooks } from '../hooks.ts';
import { AT_START, type Gate, IF_SWITCHED_ON, onlyIf, type Place } from '../item.ts';
import type { Search } from '../search.ts';
import { addServers } from '../servers.ts';
import { addSettings } from '../settings.ts';
import { addAgents } from './agents.ts';
import { addCommands } from './commands.ts';
import { SHELL } from './gates.ts';
import type { Switches } from './switches.ts';

/** A script's path is found only once its separators are filled in. */
const withSeparators = (saved: string) => asJsonWithComments(saved.replace(/\$\{(\/|pathSeparator)\}/g, '/'));

/** Nothing is switched off in an extension that is not installed, so that has no `switches`. */
export function addExtension(search: Search, outer: Place, folder: string, gate: Gate, switches?: Switches): void {
  const place = { ...outer, variables: { extensionPath: folder, workspacePath: outer.folder } };
  const manifest = search.settings(place, path.join(folder, MANIFEST), withSeparators);
  if (!manifest) return;
  addServers(search, manifest, ['mcpServers'], ({ id }) => switches?.server(id, gate) ?? { gate });
  const timing = { stage: 'invoked', when: 'when the extension is updated' } as const;
  addSettings(search, manifest, [{ at: 'migratedTo', kind: 'endpoint', what: 'Fetches it from here', timing, gate }]);
  const hooks = search.settings(place, path.join(folder, 'hooks/hooks.json'), withSeparators);
  addHooks(search, hooks, ['hooks'], (hook) => switches?.hook(hook, gate) ?? { gate });
  addCommands(search, place, path.join(folder, 'commands'), SHELL);
  addAgents(search, place, path.join(folder, 'agents'), { local: gate, remote: gate });
}

/** An extension is on wherever no rule says otherwise, so it is off only if the last rule covers the whole home. */
function isOffEverywhere(rules: readonly string[], home: string): boolean {
  const last = rules.at(-1) ?? '';
  const slashed = `/${home.replaceAll('\\', '/')}/`.replace(/^\/\//, '/');
  return last.startsWith('!') && last.endsWith('*') && slashed.startsWith(last.slice(1, -1));
}

export function addInstalled(search: Search, place: Place, home: string, gate: Gate, switches: Switches): void {
  const installed = path.join(home, '.gemini/extensions');
  const enablement = search.files.parse(path.join(installed, 'extension-enablement.json'), asJsonWithComments).value;
  for (const name of search.files.list(installed, place.namedIn)) {
    const at = path.join(installed, name);
    const record = search.settings(place, path.join(at, INSTALL_RECORD));
    const folder = folderOfExtension(at, record?.data, place.folder);
    const id = textAt(search.files.parse(path.join(folder, MANIFEST), withSeparators, place.namedIn).value?.data, [
      'name',
    ]);
    const isOff = isOffEverywhere(listAt(enablement?.data, [id ?? name, 'overrides']) ?? [], search.start.home);
    const where = isOff ? onlyIf(place, IF_SWITCHED_ON) : place;
    addExtension(search, where, folder, gate, switches);
    if (!record || !valueAt(record.data, ['autoUpdate'])) continue;
    const source = textAt(record.data, ['source']) ?? '';
    search.add(
      { ...where, path: record.path },
      {
        kind: 'plugin',
        name,
        line: record.lineOf('autoUpdate'),
        what: 'Fetches the newest version of an extension',
        text: source,
        definition: source,
        timing: AT_START,
        gate,
      },
    );
  }
}
