// VS Code runs the hooks in its own folders. It runs those in Claude Code's settings only when it is told to.
import { valueAt } from '../../formats/keys.ts';
import { addSettings, hooksVerdict, isClaudeSettings } from '../editors/hooks.ts';
import type { Origin, Search } from '../editors/search.ts';
import { filesAt, locationsOf } from './locations.ts';
import type { Settings } from './settings.ts';

export function addHookFile(search: Search, settings: Settings, origin: Origin, file: string): void {
  const forClaude = isClaudeSettings(file) ? settings.whyOff('chat.useClaudeHooks') : undefined;
  const off = settings.whyOff('chat.useHooks') ?? origin.off ?? forClaude;
  addSettings(search, { ...origin, off }, file, (data) =>
    valueAt(data, ['disableAllHooks']) === true
      ? { state: 'disabled', reason: 'VS Code runs no hook of this file, since "disableAllHooks" is true.' }
      : hooksVerdict(search, file, data, 'VS Code runs these hooks in a folder that you trust.'),
  );
}

export function addHooks(search: Search, settings: Settings): void {
  for (const location of locationsOf('settings', search, settings))
    for (const file of filesAt(search, location))
      if (/\.json$/i.test(file)) addHookFile(search, settings, location, file);
}
