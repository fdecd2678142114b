// This file knows the settings with which a user switches things off in Claude Code, and whether they have.
import path from 'node:path';
import { isInside } from '../../../fs/confinement.ts';
import { listAt, valueAt } from '../../formats/keys.ts';
import type { Context, Settings } from '../../load/claude-code/context.ts';
import { normalised } from '../../load/claude-code/servers.ts';
import { relativeName } from '../../load/folders.ts';
import type { ToolFix } from '../../load/loader.ts';
import { textsOf } from '../../load/values.ts';
import { CLAUDE_SETTINGS } from '../../switches/claude-code.ts';
import type { ValueSetting } from '../../switches/switch.ts';
import type { FoundItem } from '../item.ts';
import type { Search } from '../search.ts';

/** A switch is either already off in a file, or can be offered, or neither. */
export interface Switch {
  offIn?: { path: string; key: string };
  fix?: ToolFix;
}

const tracked = new WeakMap<Search, Set<string>>();

/** Some disks ignore case, so the names are compared without it. */
function isCommitted(search: Search, file: string): boolean {
  if (!search.files.exists(file)) return false;
  const names = tracked.get(search) ?? new Set(search.files.tracked(search.root)?.map((name) => name.toLowerCase()));
  tracked.set(search, names);
  return names.has(relativeName(file, search.root).toLowerCase());
}

export class Switches {
  readonly #search: Search;
  readonly #context: Context;
  /** No shared file beats this one. A project has none where its repository has committed the file. */
  readonly #file: string | undefined;
  readonly #where: string;

  constructor(search: Search, context: Context, isHome: boolean) {
    this.#search = search;
    this.#context = context;
    const { places, start } = context;
    const usesRoot = start.platform !== 'win32' && isInside(places.project, search.root);
    const local = path.join(usesRoot ? places.project : start.cwd, '.claude', 'settings.local.json');
    const file = isHome ? path.join(places.user, 'settings.json') : local;
    // Claude Code skips a file with a fault, and any switch in it.
    const isObeyed = !search.files.exists(file) || context.settings.some((each) => each.path === file);
    this.#file = isObeyed && (isHome || this.isPersonal(file)) ? file : undefined;
    this.#where = isHome ? 'in every project that does not set otherwise' : 'in this project';
  }

  /** A repository could commit a switch in a file that Claude Code skips for a fault which Dotdeck does not know. */
  isPersonal(file: string): boolean {
    const { files } = this.#search;
    if (!isInside(file, this.#search.root)) return true;
    const isOwnName = path.basename(file) === 'settings.local.json' && files.realPath(file) === file;
    return isOwnName && !isCommitted(this.#search, file);
  }

  hooks(): Switch {
    return this.#key({ at: ['disableAllHooks'], value: true }, 'the status line and all hooks, even your own,');
  }

  shellLines(): Switch {
    return this.#key({ at: ['disableSkillShellExecution'], value: true }, 'the shell lines of every skill and command');
  }

  skill(name: string): Switch {
    return this.#key(CLAUDE_SETTINGS.skill(name), `/${name}`);
  }

  plugin(id: string): Switch {
    return this.#key(CLAUDE_SETTINGS.plugin(id), `the whole plugin ${id}`);
  }

  /** The lists of all the files are joined, so no file can take a name off another's. */
  server(id: string): Switch {
    const [key = ''] = CLAUDE_SETTINGS.projectServer(id).at;
    const context = this.#context;
    const lists = (names: unknown) => textsOf(names).some((name) => normalised(name) === normalised(id));
    const file = context.settings.find((each) => lists(listAt(each.data, [key])) && this.#isOwn(each));
    if (file) return { offIn: { path: file.path, key } };
    if (lists(context.recorded(key))) return { offIn: { path: context.places.state, key } };
    const listed = listAt(context.settings.find((each) => each.path === this.#file)?.data, [key]) ?? [];
    return { fix: this.#fix([key], [...listed, id], `the server ${id} of any .mcp.json`) };
  }

  /** The switch goes to the items that `find` adds, unless they already have a narrower one. */
  over(off: Switch, find: () => void): void {
    for (const item of this.#search.foundBy(find)) this.give(item, off);
  }

  give(item: FoundItem, { offIn, fix }: Switch): void {
    const isInactive = [item.condition, ...item.source.conditions].some((each) => each?.stage === 'inactive');
    if (item.kind === 'unreadable' || item.isOff || isInactive) return;
    item.offSwitch ??= fix;
    if (!offIn) return;
    const reason = `Claude Code leaves it out, because of ${offIn.key} in ${this.#search.shown(offIn.path)}.`;
    Object.assign(item, { isOff: true, offSwitch: undefined, gate: { ...item.gate, reason } });
  }

  #isOwn({ scope, path: file }: Settings): boolean {
    return scope === 'user' || scope === 'managed' || this.isPersonal(file);
  }

  #key({ at, value }: ValueSetting, what: string): Switch {
    const { settings } = this.#context;
    const strongest = settings.findLast(({ data }) => valueAt(data, at) !== undefined);
    if (strongest && valueAt(strongest.data, at) === value && this.#isOwn(strongest))
      return { offIn: { path: strongest.path, key: at[0] ?? '' } };
    const isStronger = (file: Settings) =>
      file.path !== this.#file &&
      (file.scope === 'managed' || (file.scope === 'local' && !isInside(file.path, this.#search.root)));
    return strongest && isStronger(strongest) ? {} : { fix: this.#fix(at, value, what) };
  }

  #fix(at: string[], value: string | boolean | string[], what: string): ToolFix | undefined {
    if (!this.#file) return undefined;
    return { title: `Switch off ${what} for Claude Code ${this.#where}`, path: this.#file, type: 'setKey', at, value };
  }
}
