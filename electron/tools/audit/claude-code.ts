// This finder lists what a repository, or the user's own set-up, can make Claude Code run.
import { ownFile } from '../claude-code.ts';
import { addHooks } from './hooks.ts';
import type { Gate } from './item.ts';
import { EACH_CALL } from './item.ts';
import type { Finder } from './search.ts';
import { addServers } from './servers.ts';
import { addSettings, addVariables } from './settings.ts';

const LOOSE: Gate = {
  asks: 'no',
  reason: 'Claude Code asks only whether you trust the folder, and claude -p asks nothing.',
};
const STRICT: Gate = { asks: 'trust', reason: 'Claude Code asks only whether you trust the folder.' };
const OWN: Gate = { asks: 'no', reason: 'Claude Code does not ask.' };

export const claudeCodeFinder: Finder = {
  inFolder(search, place) {
    for (const name of ['.claude/settings.json', '.claude/settings.local.json']) {
      const settings = search.settings(place, name);
      addHooks(search, settings, ['hooks'], LOOSE);
      addVariables(search, settings, ['env'], LOOSE);
      addSettings(search, settings, [
        { at: 'permissions.allow', kind: 'allow-rule', what: 'Skips the question', timing: EACH_CALL, gate: STRICT },
      ]);
    }
    addServers(search, search.settings(place, '.mcp.json'), ['mcpServers'], LOOSE);
  },
  inHome(search, place) {
    const { home, env } = search.start;
    addHooks(search, search.settings(place, `${ownFile(home, env)}/settings.json`), ['hooks'], OWN);
  },
};
