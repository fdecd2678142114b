// `GEMINI_SYSTEM_MD` replaces Gemini CLI's own system prompt, which is where it lists skills and sub-agents.
import path from 'node:path';
import type { Context } from './context.ts';

export interface SystemPrompt {
  path: string;
  hasSkills: boolean;
  hasAgents: boolean;
}

/** The result is undefined where the built-in prompt stands, or where Dotdeck cannot tell what replaces it. */
export function loadSystemPrompt(context: Context): SystemPrompt | undefined {
  const { files, start, settings, list } = context;
  const value = settings.env.GEMINI_SYSTEM_MD?.trim() ?? '';
  if (/^(0|false|)$/i.test(value)) return undefined;
  const written = /^(1|true)$/i.test(value) ? '.gemini/system.md' : value.replace(/^~(?=$|\/)/, () => context.home);
  const file = path.resolve(start.cwd, written);
  if (!files.isFile(file)) {
    context.whyStopped ??= 'Gemini CLI does not start here until the file for GEMINI_SYSTEM_MD is there.';
    return undefined;
  }
  const entry = { kind: 'instructions', id: context.shown(file), path: file } as const;
  // A value from a `.env` file may be the repository's.
  const { value: text, failure } = files.read(file, start.env.GEMINI_SYSTEM_MD ? file : start.cwd);
  if (failure) {
    list.addUnread(entry, failure);
    return undefined;
  }
  list.add({
    ...entry,
    state: 'loaded',
    reason: "GEMINI_SYSTEM_MD puts it in place of Gemini CLI's own system prompt.",
    sending: { isPrompt: true },
  });
  return { path: file, hasSkills: /\$\{AgentSkills\}/.test(text), hasAgents: /\$\{SubAgents\}/.test(text) };
}
