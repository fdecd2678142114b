// VS Code runs the hooks in its own folders. It runs those in Claude Code's settings only when it is told to.
import { valueAt } from '../../formats/keys.ts';
import type { Context, Origin } from '../editors/context.ts';
import { addSettings, hooksVerdict, isClaudeSettings } from '../editors/hooks.ts';
import { filesAt, locationsOf } from './places.ts';
import type { Settings } from './settings.ts';

export function addHookFile(context: Context, settings: Settings, origin: Origin, file: string): void {
  const forClaude = isClaudeSettings(file) ? settings.whyOff('chat.useClaudeHooks') : undefined;
  const off = settings.whyOff('chat.useHooks') ?? origin.off ?? forClaude;
  addSettings(context, { ...origin, off }, file, (data) =>
    valueAt(data, ['disableAllHooks']) === true
      ? { state: 'disabled', reason: 'VS Code runs no hook of this file, since "disableAllHooks" is true.' }
      : hooksVerdict(context, file, data, 'VS Code runs these hooks in a folder that you trust.'),
  );
}

export function loadHooks(context: Context, settings: Settings): void {
  for (const location of locationsOf('settings', context, settings))
    for (const file of filesAt(context, location))
      if (/\.json$/i.test(file)) addHookFile(context, settings, location, file);
}
