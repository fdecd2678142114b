// The user's own files can switch a server or a hook off. This file says which are off, and how to switch off a server.
import path from 'node:path';
import { isMap } from '../../../formats/values.ts';
import { valueAt } from '../../formats/keys.ts';
import { asJsonObject, asSettings } from '../../load/gemini/json.ts';
import { homeOf } from '../../load/gemini/settings.ts';
import { textAt, textsOf } from '../../load/values.ts';
import { GEMINI_SETTINGS } from '../../switches/gemini.ts';
import type { Hook } from '../hooks.ts';
import type { Adjustment, Gate } from '../item.ts';
import type { Search } from '../search.ts';

/** The project's value under this key replaces the user's. */
const discards = (project: unknown, key: string) => {
  const value = valueAt(project, [key]);
  return value !== undefined && !isMap(value);
};

export class Switches {
  readonly #search: Search;
  readonly #file: string;
  readonly #own: unknown;
  readonly #project: unknown;

  /** `project` is the data of a project's settings. The user's own set-up has none. */
  constructor(search: Search, project?: unknown) {
    this.#search = search;
    this.#file = path.join(homeOf(search.start), '.gemini/settings.json');
    this.#own = search.files.exists(this.#file) ? search.files.parse(this.#file, asSettings).value?.data : {};
    this.#project = project;
  }

  #offBy(what: string, file = this.#file): Adjustment {
    const reason = `${what} in ${this.#search.shown(file)} switches it off in Gemini CLI.`;
    return { isOff: true, gate: { asks: 'yes', reason } };
  }

  /** No switch is offered, since a project can discard the user's `hooksConfig`. */
  hook({ handler }: Hook, gate: Gate): Adjustment {
    if (discards(this.#project, 'hooksConfig')) return { gate };
    const enabled = ['hooksConfig', 'enabled'];
    if (valueAt(this.#own, enabled) === false && valueAt(this.#project, enabled) === undefined)
      return this.#offBy('hooksConfig.enabled');
    const name = textAt(handler, ['name']) || textAt(handler, ['command']) || '';
    const isListed = textsOf(valueAt(this.#own, ['hooksConfig', 'disabled'])).includes(name);
    return isListed ? this.#offBy('hooksConfig.disabled') : { gate };
  }

  server(id: string, gate: Gate): Adjustment {
    const { at } = GEMINI_SETTINGS.server(id);
    // In a terminal every file's list counts. In a session that an editor starts, the project's replaces the user's.
    const isReplaced = discards(this.#project, 'mcp') || valueAt(this.#project, at) !== undefined;
    // Gemini CLI would fill a variable into the list, and not into the server's name.
    if (isReplaced || id.includes('$') || this.#own === undefined) return { gate };
    const listed = valueAt(this.#own, at);
    if (Array.isArray(listed) && listed.includes(id)) return this.#offBy('mcp.excluded');
    // A project's `.env` can move the home, and with it this file.
    const enablement = path.join(path.dirname(this.#file), 'mcp-server-enablement.json');
    const states = this.#project === undefined ? this.#search.files.parse(enablement, asJsonObject).value : undefined;
    if (valueAt(states?.data, [id.trim().toLowerCase(), 'enabled']) === false)
      return this.#offBy('Its entry', enablement);
    const title = `Switch off every server called ${id} in Gemini CLI, in all folders, with mcp.excluded in ${this.#search.shown(this.#file)} (in an editor, a project's own mcp.excluded would replace it)`;
    return { gate, offSwitch: { type: 'setKey', path: this.#file, at, value: [...textsOf(listed), id], title } };
  }
}
