import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { fromToolFormat } from '../../electron/tools/formats/translate-server.ts';
import { readAgentSettings, readAgents } from '../../electron/tools/read/agents.ts';
import { listInstructions, readInstructions } from '../../electron/tools/read/instructions.ts';
import { readServerSettings, readServers } from '../../electron/tools/read/servers.ts';
import { listSkills, readSkill } from '../../electron/tools/read/skills.ts';
import { toolsIn } from '../../electron/tools/registry.ts';
import { errorWithCode } from '../support/errors.ts';
import { scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';

const statOf = (file) => fs.statSync(file, { throwIfNoEntry: false });
const disk = {
  readText: (file) => (statOf(file) ? fs.readFileSync(file, 'utf8') : null),
  list: (folder) => (statOf(folder)?.isDirectory() ? fs.readdirSync(folder).sort() : []),
  isFile: (file) => statOf(file)?.isFile() ?? false,
};

function toolsWith(files) {
  const world = scratchWorld(files);
  return { world, tools: toolsIn({ workspace: world.ws, userHome: world.path('home'), lookUp: () => undefined }) };
}

test("a tool's servers are read from the disk alone, with what the user's settings say of them", () => {
  const { world, tools } = toolsWith({
    'ws/.mcp.json': { json: { mcpServers: { docs: { command: 'docs' } } } },
    'home/.claude/settings.json': { json: { permissions: { deny: ['mcp__docs__write'] } } },
    'ws/.codex/config.toml': '[mcp_servers.web]\nurl = "https://example.com/mcp"\nbearer_token_env_var = "TOKEN"\n',
  });
  const claude = readServers(tools['claude-code'], disk);
  expect(claude.found).toMatchObject([{ name: 'docs', path: world.path('ws/.mcp.json') }]);
  expect(readServerSettings(tools['claude-code'], disk).switchesOf('docs', world.ws)).toEqual({
    isOff: false,
    disabledTools: ['write'],
  });

  const [web] = readServers(tools.codex, disk).found;
  expect(fromToolFormat(tools.codex.servers, web.value, true).server).toEqual({
    url: 'https://example.com/mcp',
    headers: { Authorization: 'Bearer ${TOKEN}' },
  });
});

test('agents are read in each of their forms, and a file that does not parse costs only itself', () => {
  const { world, tools } = toolsWith({
    'ws/.opencode/agents/review.md': markdown('description: Reviews.', 'Review.'),
    'ws/opencode.json': { json: { agent: { plan: { prompt: 'Plan.' }, review: { disable: true } } } },
    'ws/.codex/agents/broken.toml': 'name = ',
    'ws/.codex/agents/file.toml': 'name = "scout"\ndeveloper_instructions = "Look."\nsandbox_mode = "read-only"\n',
  });
  const opencode = readAgents(tools.opencode, disk);
  expect(opencode.found.map(({ name, text }) => [name, text.prompt])).toEqual([
    ['review', 'Review.'],
    ['plan', 'Plan.'],
  ]);
  expect(readAgentSettings(tools.opencode, disk).overridesOf('review')).toEqual([{ disable: true }]);

  const codex = readAgents(tools.codex, disk);
  expect(codex.found).toMatchObject([{ name: 'scout', otherKeys: { sandbox_mode: 'read-only' } }]);
  expect([...codex.failures]).toEqual([[world.path('ws/.codex/agents/broken.toml'), errorWithCode('parse_error')]]);
});

test("skills are read from the tool's own folders alone", () => {
  const { tools } = toolsWith({
    'ws/.opencode/skills/own/SKILL.md': markdown('description: Own.'),
    'ws/.opencode/skill/more/skill.md': markdown('description: More.'),
    'ws/.claude/skills/shared/skill.md': markdown('description: Shared.'),
  });
  const skills = listSkills(tools.opencode, disk).found.flatMap(({ folder, names }) =>
    names.map((name) => readSkill(path.join(folder, name), disk)),
  );
  expect(skills.map(({ keys }) => keys.description)).toEqual(['Own.', 'More.']);
});

test('instructions are read without the rules', () => {
  const { tools } = toolsWith({
    'ws/CLAUDE.md': '\ufeffBe brief.\r\n@docs/style.md\r\n',
    'ws/.claude/rules/api/errors.md': 'Use codes.',
  });
  const tool = tools['claude-code'];
  const files = listInstructions(tool, disk).found;
  const texts = files.flatMap((file) => readInstructions(file, disk) ?? []);
  expect(texts).toEqual(['Be brief.\n@docs/style.md\n']);
});
