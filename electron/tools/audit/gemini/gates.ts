// These sentences say what Gemini CLI asks first.
import type { Gate } from '../item.ts';

/** `gemini -p` refuses to start in a folder that is not trusted. */
export const TRUST: Gate = { asks: 'trust', reason: 'Gemini CLI asks only whether you trust the folder.' };
export const OWN: Gate = { asks: 'no', reason: 'Gemini CLI does not ask about your own set-up.' };
export const UNTRUSTED_TOO: Gate = {
  asks: 'no',
  reason: 'Gemini CLI takes it even in a folder that you do not trust, unless your shell has set it.',
};
export const INSTALLING: Gate = { asks: 'yes', reason: 'Gemini CLI asks when you install the extension.' };
export const SHELL: Gate = { asks: 'yes', reason: 'Gemini CLI asks first, unless a rule allows the command.' };
export const SHELL_WITH_RULES: Gate = {
  asks: 'trust',
  reason: 'Gemini CLI does not ask about a command that a rule allows, and this project brings such rules.',
};
export const NEW_AGENT: Gate = {
  asks: 'yes',
  reason: 'Gemini CLI asks you to acknowledge a new or changed sub-agent.',
};
export const NEW_REMOTE_AGENT: Gate = {
  asks: 'yes',
  reason: 'Gemini CLI asks you to acknowledge the sub-agent, and asks again only if its card changes.',
};
