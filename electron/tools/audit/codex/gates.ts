// These are the questions that Codex asks, and what the parts of its finder share.
import type { Config } from '../../load/codex/config.ts';
import type { Gate } from '../item.ts';
import type { Search } from '../search.ts';

export interface Scope {
  search: Search;
  /** The config is that of the audited folder, as if it were trusted. */
  config: Config;
  /** The files are in Codex's home, and not a project's. */
  isOwn: boolean;
}

/** The app server records the trust when a client starts a thread that may write, and the adapter always gives it. */
const TRUST: Gate = {
  asks: 'no',
  reason: 'Codex asks only whether you trust the folder, and its app server and ACP adapter can trust it unasked.',
};
const OWN: Gate = { asks: 'no', reason: 'Codex does not ask.' };

export const gateOf = ({ isOwn }: Scope) => (isOwn ? OWN : TRUST);

export const HOOK: Gate = {
  asks: 'yes',
  reason: 'Codex asks you to approve each hook, but not again when only its script changes.',
};
export const PLUGIN_HOOK: Gate = { asks: 'yes', reason: 'Codex asks you to approve each hook of a plugin.' };
export const INSTALLED: Gate = { asks: 'no', reason: 'Codex does not ask once the plugin is installed.' };
export const SWITCHED_OFF: Gate = { asks: 'no', reason: 'Your own settings for Codex switch this off.' };
export const SKILL_SERVER: Gate = {
  asks: 'no',
  reason: 'Codex asks before it adds the server, except in a session with full access and no approvals.',
};
export const DESKTOP_APP: Gate = {
  asks: 'unknown',
  reason: "Only Codex's desktop app runs this, and its makers do not say whether it asks.",
};
