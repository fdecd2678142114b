// A scope is a project's folder, or the user's own set-up, with what Claude Code would know if it started there.
import { Context } from '../../load/claude-code/context.ts';
import { managedFolder } from '../../load/claude-code/places.ts';
import type { Place } from '../item.ts';
import type { Search } from '../search.ts';
import { type Gates, OWN_GATES, PROJECT_GATES } from './gates.ts';
import { Switches } from './switches.ts';

export interface Scope {
  search: Search;
  place: Place;
  isHome: boolean;
  context: Context;
  gates: Gates;
  switches: Switches;
}

export function scopeOf(search: Search, place: Place, isHome: boolean): Scope {
  const start = { ...search.start, cwd: place.folder };
  const context = new Context(search.files, start, managedFolder(start.platform));
  const switches = new Switches(search, context, isHome);
  return { search, place, isHome, context, gates: isHome ? OWN_GATES : PROJECT_GATES, switches };
}
