// The `skills` command looks for the skills of a repository in these places, in this order.
import path from 'node:path';

const TOOL_HOMES = `agents claude cline codebuddy codex commandcode continue factory github goose grok iflow junie kilo
  kilocode kimchi kiro minimax mux neovate opencode openhands pi posit/assistant qoder roo trae windsurf zcode zencoder`;

/** A repository may keep its own skills here, or those that it has installed from elsewhere. */
export const TOOL_SKILL_FOLDERS = TOOL_HOMES.split(/\s+/).map((name) => `.${name}/skills`);
export const SKILL_FOLDERS = [
  'skills',
  'skills/.curated',
  'skills/.experimental',
  'skills/.system',
  ...TOOL_SKILL_FOLDERS,
];
export const PLUGIN_MANIFESTS = ['.claude-plugin/marketplace.json', '.claude-plugin/plugin.json'];

const isRelative = (value: unknown): value is string => typeof value === 'string' && value.startsWith('./');
const tableOf = (value: unknown) =>
  (typeof value === 'object' && value !== null ? value : {}) as Record<string, unknown>;
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

function foldersOfPlugin(base: string, skills: unknown): string[] {
  const named = listOf(skills).filter(isRelative);
  return [...named.map((each) => path.posix.dirname(path.posix.join(base, each))), path.posix.join(base, 'skills')];
}

/** The values are those of `PLUGIN_MANIFESTS`. Each folder holds skills, and may lie outside the repository. */
export function pluginSkillFolders(marketplace: unknown, plugin: unknown): string[] {
  const { metadata, plugins } = tableOf(marketplace);
  const { pluginRoot = './' } = tableOf(metadata);
  const listed = listOf(plugins).flatMap((each) => {
    const { source = './', skills } = tableOf(each);
    return isRelative(pluginRoot) && isRelative(source)
      ? foldersOfPlugin(path.posix.join(pluginRoot, source), skills)
      : [];
  });
  return [...listed, ...foldersOfPlugin('.', tableOf(plugin).skills)];
}
