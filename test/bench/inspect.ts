import fs from 'node:fs';
import path from 'node:path';
import { CLI, type Files, markdown, type World } from '../support/world.ts';
import { type Benchmark, nodeProcess } from './support/measure.ts';

const DOTDECK = '`dotdeck inspect --as all --json`';
const AUDIT = '`dotdeck audit --json`';
const BARE = 'Bare listing and read';
const [AGENT_FILES, ALL_FILES, FILES_A_FOLDER, PACKAGES] = [500, 100_000, 10, 40];

const PARAGRAPH =
  'Read the files that the request names, and run `npm test` before you finish. Keep each change small, and ask @owners ' +
  'when a [public type](docs/types.md) has to change.\n\n- Prefer plain data.\n- Name things as the team does.\n\n' +
  '```sh\nnpm run lint -- --fix\n```\n\n';

/** Skills in public repositories have 9 KB on average, and the other files are shorter. */
const text = (kilobytes: number) => `# Notes\n\n${PARAGRAPH.repeat(Math.ceil((kilobytes * 1000) / PARAGRAPH.length))}`;
const about = (name: string) =>
  `description: Handles ${name} in the checklist. Use when asked to plan, run or review it.`;

function skill(name: string, index: number): string {
  // One skill in ten needs a full YAML parser, as some in real folders do.
  const more = index % 10 === 0 ? '\nallowed-tools: [Read, Grep]' : '';
  return markdown(`name: ${name}\n${about(name)}${more}`, text(3 + (index % 13)));
}

const scoped = (index: number) => `packages/package-${index % PACKAGES}/**/*.ts`;
const agent = (name: string) => markdown(`name: ${name}\n${about(name)}`, text(3));
const servers = { json: { mcpServers: { docs: { command: 'docs-server' }, search: { command: 'search-server' } } } };

/** Each row has a count, a path in which `#` stands for the number, and the content. The counts make up 500. */
const KINDS: [number, string, (name: string, index: number) => Files[string]][] = [
  [1, 'AGENTS.md', () => text(12)],
  [1, 'CLAUDE.md', () => '@AGENTS.md\n'],
  [1, 'GEMINI.md', () => text(4)],
  [1, '.mcp.json', () => servers],
  [1, '.cursor/mcp.json', () => servers],
  [1, '.claude/settings.json', () => ({ json: { permissions: { allow: ['Bash(npm test)'] } } })],
  [1, '.codex/config.toml', () => '[mcp_servers.docs]\ncommand = "docs-server"\n'],
  [PACKAGES, 'packages/package-#/AGENTS.md', () => text(3)],
  [PACKAGES, 'packages/package-#/CLAUDE.md', () => '@AGENTS.md\n'],
  [130, '.agents/skills/shared-#/SKILL.md', (_, index) => skill(`shared-${index}`, index)],
  [90, '.claude/skills/own-#/SKILL.md', (_, index) => skill(`own-${index}`, index)],
  [40, '.claude/rules/rule-#.md', (_, index) => markdown(`paths:\n  - "${scoped(index)}"`, text(2))],
  [40, '.cursor/rules/rule-#.mdc', (_, index) => markdown(`globs: ${scoped(index)}\nalwaysApply: false`, text(2))],
  [20, '.github/instructions/rule-#.instructions.md', (_, index) => markdown(`applyTo: "${scoped(index)}"`, text(2))],
  [53, '.claude/commands/command-#.md', (name) => markdown(about(name), text(2))],
  [30, '.claude/agents/agent-#.md', (_, index) => agent(`agent-${index}`)],
  [10, '.opencode/agents/agent-#.md', (_, index) => agent(`agent-${index}`)],
];

export function generateRepository(world: World, allFiles = ALL_FILES): void {
  world.write({ 'ws/.git/HEAD': '', 'ws/.gitignore': 'node_modules/\ndist/\nCLAUDE.local.md\n' });
  for (const [count, pattern, content] of KINDS) {
    for (let index = 0; index < count; index += 1)
      world.write({ [`ws/${pattern.replace('#', String(index))}`]: content(`job ${index}`, index) });
  }
  for (let index = 0; index < (allFiles - AGENT_FILES) / FILES_A_FOLDER; index += 1) {
    const folder = world.path(`ws/packages/package-${index % PACKAGES}/src/area-${index % 17}/part-${index}`);
    fs.mkdirSync(folder, { recursive: true });
    for (let file = 0; file < FILES_A_FOLDER; file += 1) fs.writeFileSync(`${folder}/file-${file}.ts`, '');
  }
}

export const inspectAll: Benchmark = {
  title: '500 agent files among 100,000, whole process',
  repeats: 15,
  prepare(world) {
    generateRepository(world);
    const pathsIn = (output: string) => new Set(JSON.parse(output)[0].entries.map((entry) => entry.path));
    return {
      [DOTDECK]: nodeProcess(
        world,
        [CLI, 'inspect', '--as', 'all', '--json'],
        (out) => pathsIn(out).size === AGENT_FILES,
      ),
      [AUDIT]: nodeProcess(
        world,
        [CLI, 'audit', '--json'],
        (out) => JSON.parse(out).examined.files.length === AGENT_FILES,
      ),
      [BARE]: nodeProcess(
        world,
        [path.join(import.meta.dirname, 'support/bare-list.mjs')],
        (out) => Number(out) === AGENT_FILES,
      ),
    };
  },
  targets: (result) => [
    { label: 'Times as long as a bare listing and read', value: result[DOTDECK].ms / result[BARE].ms, atMost: 3 },
  ],
};
