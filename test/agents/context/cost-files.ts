// These builders write what a user might have gathered, in each agent's own places and forms.
import path from 'node:path';
import { stringify } from 'smol-toml';
import { type Files, markdown } from '../../support/world.ts';
import type { AgentId } from '../agent.ts';
import { ROOT } from '../files.ts';

const SENTENCES = [
  'Run `npm test` before every commit, and fix whatever fails.',
  'Prefer small functions with plain names to clever ones.',
  'Database migrations are never edited once they are released.',
  "Use it when the user asks for a review, a summary or the week's changelog.",
  'Keep secrets out of logs, fixtures & error messages.',
  'Check the staging deployment (see docs/deploy.md) for HTTP 500 responses.',
  'It handles PDF, DOCX and spreadsheet files of up to 20 MB.',
];
const TOPICS = ['review', 'deploy', 'release-notes', 'pdf', 'migrate-db', 'triage', 'api-docs'];

const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));
const joined = (all: Files[]): Files => Object.assign({}, ...all);
const nameAt = (index: number) => `${TOPICS[index % TOPICS.length]}-${index}`;

export const prose = (count: number, from = 0, between = ' ') =>
  times(count, (index) => SENTENCES[(from + index) % SENTENCES.length]).join(between);
export const page = (title: string, lines: number) => `# ${title}\n\n- ${prose(lines, title.length, '\n- ')}\n`;

export const PLACES = {
  'claude-code': { user: 'home/.claude', project: 'ws/.claude', instructions: 'CLAUDE.md' },
  codex: { user: 'home/.codex', project: 'ws/.codex', instructions: 'AGENTS.md' },
  gemini: { user: 'home/.gemini', project: 'ws/.gemini', instructions: 'GEMINI.md' },
  opencode: { user: 'home/.config/opencode', project: 'ws/.opencode', instructions: 'AGENTS.md' },
};

export function instructions(tool: AgentId): Files {
  const { user, instructions: name } = PLACES[tool];
  return {
    [`${user}/${name}`]: page('Mine', 8),
    [`ws/${name}`]: `${page('Project', 20)}\n<!-- ${prose(6)} -->\n\nSee @docs/style.md too.\n`,
    'ws/docs/style.md': markdown('title: Style', page('Style', 10)),
    [`ws/pkg/${name}`]: page('Package', 30),
    'ws/.claude/rules/tests.md': markdown('description: How to test.', page('Tests', 6)),
    'ws/.claude/rules/sql.md': markdown('paths: ["**/*.sql"]', page('SQL', 30)),
  };
}

export function skills(tool: AgentId, count: number): Files {
  const own = tool === 'claude-code' ? '.claude' : '.agents';
  return joined(
    times(count, (index) => ({
      [`${index % 2 ? 'home' : 'ws'}/${own}/skills/${nameAt(index)}/SKILL.md`]: markdown(
        `name: ${nameAt(index)}\ndescription: ${prose(2 + (index % 4), index)}`,
        page('Steps', 25),
      ),
    })),
  );
}

export function agents(tool: AgentId, count: number): Files {
  const fixed = { model: 'gpt-6-sol', model_reasoning_effort: 'high' };
  const more = { 'claude-code': '\ntools: Read, Grep', gemini: '', opencode: '\nmode: subagent' };
  return joined(
    times(count, (index) => {
      const [name, description, prompt] = [`${nameAt(index)}-agent`, prose(2, index), page('Role', 15)];
      const file = `${PLACES[tool].user}/agents/${name}`;
      return tool === 'codex'
        ? {
            [`${file}.toml`]: stringify({ name, description, developer_instructions: prompt, ...(index % 2 && fixed) }),
          }
        : {
            [`${file}.md`]: markdown(
              `name: ${name}\ndescription: ${description}${index % 2 ? more[tool] : ''}`,
              prompt,
            ),
          };
    }),
  );
}

export function commands(tool: AgentId, count: number): Files {
  const { user, project } = PLACES[tool];
  return joined(
    times(count, (index) => {
      const [description, prompt] = [prose(1, index), page('Task', 10)];
      const file = `${tool === 'codex' ? `${user}/prompts` : `${project}/commands`}/do-${nameAt(index)}`;
      return tool === 'gemini'
        ? { [`${file}.toml`]: stringify({ description, prompt }) }
        : { [`${file}.md`]: markdown(`description: ${description}`, prompt) };
    }),
  );
}

/** The keys are added to the user's settings file. */
export function settings(tool: AgentId, keys: Record<string, unknown>): Files {
  const { user } = PLACES[tool];
  if (tool === 'codex') return { [`${user}/config.toml`]: stringify(keys) };
  return { [`${user}/${tool === 'opencode' ? 'opencode' : 'settings'}.json`]: { json: keys } };
}

/** `args` are those of `cost-server.mjs`. `own` has further keys of the server, and `keys` of the settings. */
export function server(tool: AgentId, args: string[], own = {}, keys = {}): Files {
  const line = [path.join(import.meta.dirname, 'cost-server.mjs'), ...args];
  const tracker = { command: process.execPath, args: line, ...own };
  if (tool === 'claude-code')
    return { 'home/.claude.json': { json: { mcpServers: { tracker } } }, ...settings(tool, keys) };
  const servers = {
    codex: { mcp_servers: { tracker } },
    gemini: { mcpServers: { tracker } },
    opencode: { mcp: { tracker: { type: 'local', command: [process.execPath, ...line], ...own } } },
  };
  return settings(tool, { ...servers[tool], ...keys });
}

/** The plugin brings skills, and for all but Codex a sub-agent. OpenCode's plugins are code, and bring neither. */
export function plugin(tool: Exclude<AgentId, 'opencode'>): Files {
  const manifest = { json: { name: 'kit', version: '1.0.0' } };
  const { user } = PLACES[tool];
  const folder = `${user}/${tool === 'gemini' ? 'extensions/kit' : 'plugins/cache/shop/kit/1.0.0'}`;
  const installed = { version: 2, plugins: { 'kit@shop': [{ scope: 'user', installPath: `${ROOT}/${folder}` }] } };
  const shelf = `${user}/plugins/marketplaces/shop`;
  const shop = { name: 'shop', owner: { name: 'Shop' }, plugins: [{ name: 'kit', source: './kit' }] };
  const source = { source: 'github', repo: 'example/shop' };
  const known = { shop: { source, installLocation: `${ROOT}/${shelf}`, lastUpdated: '2026-01-01T00:00:00.000Z' } };
  const own = {
    'claude-code': {
      [`${shelf}/.claude-plugin/marketplace.json`]: { json: shop },
      [`${user}/plugins/known_marketplaces.json`]: { json: known },
      [`${folder}/.claude-plugin/plugin.json`]: manifest,
      [`${user}/plugins/installed_plugins.json`]: { json: installed },
      ...settings(tool, { enabledPlugins: { 'kit@shop': true } }),
    },
    codex: {
      [`${folder}/.codex-plugin/plugin.json`]: manifest,
      ...settings(tool, { plugins: { 'kit@shop': { enabled: true } } }),
    },
    gemini: { [`${folder}/gemini-extension.json`]: manifest, [`${folder}/GEMINI.md`]: page('Kit', 10) },
  };
  const described = (name: string) => markdown(`name: ${name}\ndescription: ${prose(3)}`, page('Steps', 5));
  return joined([
    own[tool],
    ...times(8, (index) => ({ [`${folder}/skills/${nameAt(index)}/SKILL.md`]: described(nameAt(index)) })),
    { [`${folder}/agents/helper.md`]: described('helper') },
  ]);
}
