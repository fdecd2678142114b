// Each sample is one small entry, in the workspace unless a root is given.
import { type Files, markdown, skill } from './world.ts';

export const GLOBAL = 'home/.agents';
export const LOCAL = 'ws/.agents';

export const skillIn = (folder: string, description = 'Checks spelling.'): Files => ({
  [`${folder}/SKILL.md`]: skill(description),
});

export const skillFile = (content: Files[string]): Files => ({ [`${LOCAL}/skills/lint/SKILL.md`]: content });

export const skillWith = (lines: string) => skillFile(markdown(`description: Lints.\n${lines}`));

export const server = (fields: object, root = LOCAL): Files => ({
  [`${root}/mcp.json`]: { json: { mcpServers: { docs: fields } } },
});

export const preset = (fields: object, root = LOCAL): Files => ({
  [`${root}/models.json`]: { json: { presets: { quick: fields } } },
});

export const agent = (lines: string, settings?: object, root = LOCAL): Files => ({
  [`${root}/agents/scout/agent.md`]: markdown(lines, 'Look around.'),
  ...(settings && { [`${root}/agents/scout/config.json`]: { json: settings } }),
});

export const task = (lines: string, body = 'Tidy up.', root = LOCAL): Files => ({
  [`${root}/tasks/tidy/task.md`]: markdown(lines, body),
});

export const memory = (lines: string, body = 'Deploys are on Tuesdays.'): Files => ({
  [`${LOCAL}/memories/deploys.md`]: markdown(lines, body),
});

export function everyKind(root: string): Files {
  return {
    [`${root}/system-prompt.md`]: `Prompt of ${root}.`,
    [`${root}/agents.md`]: `Rules of ${root}.`,
    [`${root}/memories/deploys.md`]: 'Deploys are on Tuesdays.',
    ...skillIn(`${root}/skills/lint`),
    ...server({ command: 'docs-server' }, root),
    ...preset({ provider: 'ollama', model: 'small' }, root),
    ...agent('description: Explores.', { tools: ['read'] }, root),
    ...task('intervalMinutes: 30', 'Tidy up.', root),
  };
}
