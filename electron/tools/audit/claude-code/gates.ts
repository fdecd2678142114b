// These gates say what Claude Code asks first. The report groups items by their sentences.
import type { Gate } from '../item.ts';

export const LOOSE: Gate = {
  asks: 'no',
  reason: 'Claude Code asks only whether you trust the folder, and claude -p asks nothing.',
};
export const STRICT: Gate = { asks: 'trust', reason: 'Claude Code asks only whether you trust the folder.' };
export const NEW_SERVER: Gate = {
  asks: 'no',
  reason: 'Claude Code asks you to approve each server, but claude -p asks nothing.',
};
export const APPROVED_SERVER: Gate = {
  asks: 'no',
  reason:
    'Its settings approve the server, so Claude Code asks only whether you trust the folder, and claude -p asks nothing.',
};
export const ENABLED: Gate = {
  asks: 'no',
  reason:
    'Claude Code loads a plugin that you have installed without asking, and fetches another only in a trusted folder.',
};
export const INSTALLED: Gate = { asks: 'no', reason: 'Claude Code does not ask once the plugin is installed.' };
export const UNDOCUMENTED: Gate = { asks: 'unknown', reason: "Claude Code's makers do not say whether it asks first." };
export const OLDER: Gate = {
  asks: 'unknown',
  reason: "Claude Code now ignores this mode in a project's file, but an older version may obey it.",
};
export const OWN: Gate = { asks: 'no', reason: 'Claude Code does not ask about your own set-up.' };

/** Some things in a project take effect in a folder that was never trusted, and the others wait for trust. */
export interface Gates {
  loose: Gate;
  strict: Gate;
}

export const PROJECT_GATES: Gates = { loose: LOOSE, strict: STRICT };
export const OWN_GATES: Gates = { loose: OWN, strict: OWN };
