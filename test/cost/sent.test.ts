import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { stringify } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { SENT_BY } from '../../electron/tools/cost/index.ts';
import { bodyOf, proseOfSize } from '../../electron/tools/cost/sender.ts';
import type { ServerListing } from '../../electron/tools/cost/sent.ts';
import { LOADING_TOOL_IDS, type LoadingToolId } from '../../shared/loading.ts';
import { repository } from '../agents/files.ts';
import { inspectWorld } from '../support/loading.ts';
import { scratchWorld } from '../support/scratch.ts';
import { type Files, markdown } from '../support/world.ts';

const SCHEMA = { type: 'object', properties: { default: { type: 'integer', minimum: 1 } } };
const LISTING: ServerListing = {
  listedAt: 7,
  instructions: 'Search first.\nThen link.',
  tools: ['find', 'drop'].map((name) => ({ name, description: `It can ${name}.`, inputSchema: SCHEMA })),
  hasResources: false,
};

/** The texts have `~` in place of the scratch folder. A listing of null stands for none. */
async function sentAs(tool: LoadingToolId, files: Files, env = {}, listing: ServerListing | null = LISTING) {
  const world = scratchWorld({ ...repository('ws'), ...files });
  const inspection = await inspectWorld(world, { env, assumeTrusted: true });
  const sent = SENT_BY[tool]({ ...inspection, ...inspection.tools[tool], listingOf: () => listing ?? undefined });
  const entries = sent.entries.map(({ entry: { kind, id }, ...texts }) => ({
    kind,
    id,
    ...JSON.parse(JSON.stringify(texts).replaceAll(world.root, '~')),
  }));
  const byId = Object.fromEntries(entries.map((each) => [each.id, each]));
  return { entries, byId, builtIn: sent.builtIn.map(({ id }) => id) };
}

const named = (name: string, description = 'Does a job.', more = '') =>
  markdown(`name: ${name}\ndescription: ${description}${more}`, 'The steps.');
const skillsIn = (folder: string, count: number, description?: string): Files =>
  Object.fromEntries(
    Array.from({ length: count }, (_, at) => [`${folder}/s${at}/SKILL.md`, named(`s${at}`, description)]),
  );
const codexConfig = (keys: object) => ({ 'home/.codex/config.toml': stringify(keys) });

const SERVER = { command: 'docs' };
const SERVER_FILES: Record<LoadingToolId, Files> = {
  'claude-code': { 'ws/.mcp.json': { json: { mcpServers: { docs: SERVER } } } },
  codex: codexConfig({ mcp_servers: { docs: SERVER } }),
  gemini: { 'ws/.gemini/settings.json': { json: { mcpServers: { docs: SERVER } } } },
  opencode: { 'ws/opencode.json': { json: { mcp: { docs: { type: 'local', command: ['docs'] } } } } },
  cursor: { 'ws/.cursor/mcp.json': { json: { mcpServers: { docs: SERVER } } } },
  vscode: { 'ws/.vscode/mcp.json': { json: { servers: { docs: SERVER } } } },
};

test("a tool's own prose counts as many tokens as it stands for", () => {
  expect(countTokens(proseOfSize(461))).toBe(461);
});

test.each(['---\na: b\n---\nBody\n', '\ufeff---\r\na: b\r\n---\r\nBody\r\n', '---\n---\nBody', 'Body'])(
  'the body of %j has no front matter',
  (saved) => expect(bodyOf(saved)).toBe('Body'),
);

describe.each(LOADING_TOOL_IDS)('%s', (tool) => {
  test('sends nothing for a user who has nothing', async () => {
    expect(await sentAs(tool, {})).toMatchObject({ entries: [], builtIn: [] });
  });

  test('has an unknown cost for a server that was never listed', async () => {
    const { entries } = await sentAs(tool, SERVER_FILES[tool], {}, null);
    expect(entries).toMatchObject([
      { always: null, onDemand: null, note: expect.stringContaining('not been measured') },
    ]);
  });

  test('has an unknown cost for a file that Dotdeck did not open', async () => {
    const name = { 'claude-code': 'CLAUDE.md', gemini: 'GEMINI.md' }[tool as string] ?? 'AGENTS.md';
    const { entries } = await sentAs(tool, { 'outside.md': 'Private.', [`ws/${name}`]: { link: '/outside.md' } });
    expect(entries).toMatchObject([{ always: null, onDemand: null, note: 'Dotdeck did not read this text.' }]);
  });
});

describe('Claude Code', () => {
  test('wraps each file and import, and drops comments and front matter', async () => {
    const { byId, builtIn } = await sentAs('claude-code', {
      'ws/CLAUDE.md': 'One\n<!-- a\nb -->\n@more.md',
      'ws/more.md': markdown('title: x', 'Two'),
      'ws/.claude/rules/sql.md': markdown('paths: "*.sql"', 'Three'),
    });
    const origin = '(project instructions, checked into the codebase)';
    expect(byId['CLAUDE.md'].always).toBe(`Contents of ~/ws/CLAUDE.md ${origin}:\n\nOne\n@more.md\n\n`);
    expect(byId['more.md'].always).toBe(`Contents of ~/ws/more.md ${origin}:\n\nTwo\n\n`);
    expect(byId.sql).toMatchObject({ always: '', onDemand: expect.stringContaining('sql.md:\n\nThree') });
    expect(builtIn).toEqual(['Heading of instructions']);
  });

  test('quotes the first 200 lines of its own notes', async () => {
    const { entries, builtIn } = await sentAs('claude-code', {
      'home/.claude/settings.json': { json: { autoMemoryDirectory: '~/notes' } },
      'home/notes/MEMORY.md': 'Note\n'.repeat(250),
    });
    expect(entries[0].always.match(/^> Note$/gm)).toHaveLength(200);
    expect(builtIn).toEqual([]);
  });

  test('lists skills, commands and sub-agents, and keeps their texts for later', async () => {
    const { byId } = await sentAs('claude-code', {
      'ws/.claude/skills/a/SKILL.md': named('other', 'Does a job.', '\nwhen_to_use: Often.'),
      'ws/.claude/skills/hidden/SKILL.md': named('hidden', 'No.', '\ndisable-model-invocation: true'),
      'ws/.claude/commands/go.md': 'Go now.',
      'ws/.claude/agents/b.md': named('b', 'Helps.', '\ntools: Read, Write\ndisallowedTools: Write'),
    });
    expect(byId.a).toMatchObject({
      always: '- a (other): Does a job. - Often.\n',
      onDemand: 'Base directory for this skill: ~/ws/.claude/skills/a\n\nThe steps.\n',
    });
    expect(byId.hidden.always).toBe('');
    expect(byId.go).toMatchObject({ always: '- go: Go now.\n', onDemand: 'Go now.' });
    expect(byId.b).toMatchObject({ always: '- b: Helps. (Tools: Read)\n', onDemand: 'The steps.\n' });
  });

  test('cuts a long description, and lists bare names once the budget is spent', async () => {
    const files = skillsIn('ws/.claude/skills', 2, 'x'.repeat(2000));
    const { byId } = await sentAs('claude-code', files, { SLASH_COMMAND_TOOL_CHAR_BUDGET: '8000' });
    expect(byId.s0).toMatchObject({ always: `- s0: ${'x'.repeat(1536)}\n`, note: expect.stringContaining('is cut') });
    expect(byId.s1).toMatchObject({ always: '- s1\n', note: expect.stringContaining('by name alone') });
  });

  test("counts a plugin's contents, and not the plugin again", async () => {
    const { entries } = await sentAs('claude-code', {
      'home/.claude/skills/kit/.claude-plugin/plugin.json': { json: { name: 'kit' } },
      'home/.claude/skills/kit/skills/a/SKILL.md': named('a'),
    });
    expect(entries).toMatchObject([{ kind: 'skill', always: '- kit:a: Does a job.\n' }]);
  });

  const NAME = 'mcp__docs__find\n';
  const WHOLE = JSON.stringify({ name: 'mcp__docs__find', description: 'It can find.', input_schema: SCHEMA });
  test.each([
    [{}, {}, NAME, WHOLE],
    [{ ANTHROPIC_BASE_URL: 'https://gateway.example' }, {}, NAME, WHOLE],
    [{ ENABLE_TOOL_SEARCH: 'auto:0' }, {}, NAME, WHOLE],
    [{ ENABLE_TOOL_SEARCH: 'auto' }, {}, NAME + WHOLE, ''],
    [{ ENABLE_TOOL_SEARCH: 'auto:100' }, {}, WHOLE, ''],
    [{ CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS: '1' }, {}, WHOLE, ''],
    [{}, { env: { ENABLE_TOOL_SEARCH: 'false' } }, WHOLE, ''],
    [{}, { model: 'claude-3-5-haiku-20241022' }, WHOLE, ''],
    [{}, { permissions: { deny: ['ToolSearch'] } }, WHOLE, ''],
  ])('defers tools or not with the variables %j and the settings %j', async (env, json, always, onDemand) => {
    const files = { ...SERVER_FILES['claude-code'], 'home/.claude/settings.json': { json } };
    expect((await sentAs('claude-code', files, env)).byId.docs.tools[0]).toEqual({ id: 'find', always, onDemand });
  });

  test('defers tools that pass the share of auto, and cuts long instructions', async () => {
    const tools = Array.from({ length: 10 }, (_, at) => ({
      ...LISTING.tools[0],
      name: `t${at}`,
      description: 'x'.repeat(4000),
    }));
    const listing = { ...LISTING, tools, instructions: 'y'.repeat(5000), hasResources: true };
    const { byId, builtIn } = await sentAs(
      'claude-code',
      SERVER_FILES['claude-code'],
      { ENABLE_TOOL_SEARCH: 'auto:1' },
      listing,
    );
    expect(byId.docs).toMatchObject({ always: `## docs\n${'y'.repeat(4096)}… [truncated]\n\n`, listedAt: 7 });
    expect(byId.docs.tools[0].always).toBe('mcp__docs__t0\n');
    expect(builtIn).toEqual(['Heading of server instructions', 'Tools for resources']);
  });

  test('sends the schemas of a server that always loads, but for denied tools', async () => {
    const { byId } = await sentAs('claude-code', {
      'ws/.mcp.json': { json: { mcpServers: { docs: { ...SERVER, alwaysLoad: true } } } },
      'ws/.claude/settings.json': { json: { permissions: { deny: ['mcp__docs__dr*'] } } },
    });
    expect(byId.docs.tools).toEqual([{ id: 'find', always: WHOLE, onDemand: '' }]);
  });
});

describe('Codex', () => {
  test('cuts instructions at its limit of bytes, and takes texts from its config', async () => {
    const { entries } = await sentAs('codex', {
      ...codexConfig({ project_doc_max_bytes: 10, developer_instructions: 'Mine.', model_instructions_file: 'p.md' }),
      'home/.codex/p.md': 'Prompt.',
      'ws/AGENTS.md': '<!--éé-->and the rest',
    });
    expect(entries).toMatchObject([
      { always: 'Prompt.', note: expect.stringContaining('takes the place') },
      { always: 'Mine.' },
      { always: '<!--éé--\n\n', note: expect.stringContaining('cuts it') },
    ]);
  });

  test('lists a skill by its name and short path, and drops those that do not fit', async () => {
    const files = { ...skillsIn('ws/.agents/skills', 9), ...codexConfig({ skills: { max_context_tokens: 100 } }) };
    const { byId, builtIn } = await sentAs('codex', files);
    expect(byId.s0.always).toMatch(/^- s0: \(file: r\d\/s0\/SKILL.md\)\n$/);
    expect(byId.s8).toMatchObject({ always: '', onDemand: expect.stringContaining('name: s8') });
    expect(builtIn).toEqual(['Table of skill folders']);
  });

  test('cuts only the longer descriptions, where it is asked for them', async () => {
    const { byId } = await sentAs('codex', {
      ...codexConfig({ features: { omit_skill_descriptions: false }, skills: { max_context_tokens: 200 } }),
      'ws/.agents/skills/long/SKILL.md': named('long', 'x'.repeat(900)),
      'ws/.agents/skills/short/SKILL.md': named('short'),
    });
    expect(byId.long.always).toMatch(/^- long: x{80,140} \(file/);
    expect(byId.short.always).toContain('- short: Does a job. (file');
  });

  test.each([
    [{}, String.raw`a: {\nHelps.\n}\n`, ['Its own sub-agents']],
    [{ model: 'gpt-5.5' }, '', []],
  ])('lists a sub-agent or not with %j', async (keys, always, builtIn) => {
    const agent = stringify({ name: 'a', description: 'Helps.', developer_instructions: 'Help.' });
    const sent = await sentAs('codex', { ...codexConfig(keys), 'ws/.codex/agents/a.toml': agent });
    expect(sent).toMatchObject({ entries: [{ always, onDemand: expect.stringContaining('Help.') }], builtIn });
  });

  test('sends one line for a server that two files make, and leaves out its disabled tools', async () => {
    const { entries } = await sentAs('codex', {
      ...codexConfig({ mcp_servers: { docs: { ...SERVER, disabled_tools: ['drop'] } } }),
      'ws/.codex/config.toml': stringify({ mcp_servers: { docs: { args: ['x'] } } }),
    });
    expect(entries).toMatchObject([
      { always: '', note: expect.stringContaining('counted at .codex/config.toml') },
      { always: '- mcp__docs: Search first.\n', tools: [{ id: 'find', always: '' }] },
    ]);
  });

  test('sends a model that it does not know every schema, without the keywords that it drops', async () => {
    const { byId, builtIn } = await sentAs('codex', codexConfig({ model: 'local', mcp_servers: { docs: SERVER } }));
    expect(JSON.parse(byId.docs.tools[0].always).parameters.properties).toEqual({ default: { type: 'integer' } });
    expect(builtIn).toEqual(['Tools for resources']);
  });
});

describe('Gemini CLI', () => {
  test('sends a file as often as it is imported, and an error for a name that is no file', async () => {
    const { byId, builtIn } = await sentAs('gemini', {
      'ws/GEMINI.md': 'Ask @alice and @a.md and @a.md',
      'ws/a.md': 'Shared',
      'ws/pkg/GEMINI.md': 'Lower',
    });
    expect(byId['GEMINI.md'].always).toMatch(/^--- Context from: ~\/ws\/GEMINI.md ---.*Import failed.*~\/ws\/alice/s);
    expect(byId['a.md'].always.match(/Shared/g)).toHaveLength(2);
    expect(byId['pkg/GEMINI.md']).toMatchObject({ always: '', onDemand: expect.stringContaining('Lower') });
    expect(builtIn).toEqual(['Heading of project instructions']);
    expect((await sentAs('gemini', { 'home/.gemini/GEMINI.md': 'Mine' })).builtIn).toEqual(['Heading of instructions']);
  });

  test("keeps only a skill's name under a system prompt that has no place for skills", async () => {
    const files = { ...skillsIn('ws/.agents/skills', 1), 'ws/.gemini/system.md': 'Be brief.' };
    expect((await sentAs('gemini', files)).byId.s0.always).toContain('<description>Does a job.</description>');
    const { entries } = await sentAs('gemini', files, { GEMINI_SYSTEM_MD: '1' });
    expect(entries.map(({ always }) => always)).toEqual(['Be brief.', ` 's0',"s0`]);
  });

  test('sends a command only when it is typed, even where two share a name', async () => {
    const command = stringify({ prompt: 'Go.' });
    const files = { 'ws/.gemini/commands/go.toml': command, 'home/.gemini/commands/go.toml': command };
    expect((await sentAs('gemini', files)).entries).toMatchObject(Array(2).fill({ always: '', onDemand: 'Go.' }));
  });

  test.each([
    { mcpServers: { docs: { ...SERVER, includeTools: ['find'] } } },
    { mcpServers: { docs: { ...SERVER, excludeTools: ['drop'] } } },
    { mcpServers: { docs: SERVER }, tools: { exclude: ['mcp_docs_drop'] } },
  ])('sends the tools that %j leaves', async (json) => {
    const { byId } = await sentAs('gemini', { 'ws/.gemini/settings.json': { json } });
    expect(byId.docs.tools).toMatchObject([{ id: 'find', always: expect.stringContaining('wait_for_previous') }]);
  });
});

describe('OpenCode', () => {
  test('counts one of the skills that share a name', async () => {
    const { entries } = await sentAs('opencode', {
      ...skillsIn('ws/.agents/skills', 1),
      ...skillsIn('ws/.claude/skills', 1),
    });
    expect(entries.map(({ always }) => always !== '')).toEqual([false, true]);
  });

  test("takes prompts from its settings, and sends the first agent's always", async () => {
    const agent = {
      build: { prompt: 'Lead.' },
      a: { description: 'Helps.', prompt: '{file:a.txt}' },
      explore: { model: 'x/y' },
    };
    const { byId } = await sentAs('opencode', {
      'ws/opencode.json': { json: { agent, command: { go: { template: 'Go.' } } } },
      'ws/a.txt': 'Help.',
      'ws/.opencode/tools/t.ts': 'export default {};',
    });
    expect(byId).toMatchObject({
      build: { always: 'Lead.' },
      a: { always: String.raw`- a: Helps.\n`, onDemand: '' },
      'a.txt': { always: '', onDemand: 'Help.' },
      explore: { always: '', onDemand: '' },
      go: { always: '', onDemand: 'Go.' },
      t: { always: null },
    });
  });

  test.each([
    ['docs_drop', ['find'], true],
    ['docs_*', [], false],
  ])('leaves out what a denial of %s covers', async (pattern, left, hasInstructions) => {
    const user = { 'home/.config/opencode/opencode.json': { json: { permission: { [pattern]: 'deny' } } } };
    const { byId } = await sentAs('opencode', { ...SERVER_FILES.opencode, ...user });
    expect(byId.docs.tools.map(({ id }) => id)).toEqual(left);
    expect(byId.docs.always.includes('Search first.')).toBe(hasInstructions);
  });
});

describe('the editors', () => {
  test("Cursor lists a described rule and its servers' tools by name, and says how that is known", async () => {
    const { byId, entries } = await sentAs('cursor', {
      ...SERVER_FILES.cursor,
      'ws/.cursor/rules/always.mdc': markdown('alwaysApply: true', 'One'),
      'ws/.cursor/rules/asked.mdc': markdown('description: For SQL.', 'Two'),
      'ws/.cursor/rules/matched.mdc': markdown('globs: *.sql', 'Three'),
    });
    expect(byId.always.always).toContain('\nOne\n');
    expect(byId.asked).toMatchObject({
      always: expect.stringContaining('For SQL.'),
      onDemand: expect.stringContaining('Two'),
    });
    expect(byId.matched.always).toBe('');
    expect(byId.docs.tools[0]).toMatchObject({ always: 'find\n', onDemand: expect.stringContaining('minimum') });
    for (const { note } of entries) expect(note).toContain('documentation of Cursor');
  });

  test('VS Code lists a rule that waits, and sends whole schemas', async () => {
    const rule = { 'ws/.github/instructions/sql.instructions.md': markdown('applyTo: "*.sql"', 'One') };
    const { byId } = await sentAs('vscode', { ...SERVER_FILES.vscode, ...rule });
    expect(byId.sql).toMatchObject({
      always: expect.stringContaining('*.sql'),
      onDemand: expect.stringContaining('One'),
    });
    expect(byId.docs.tools[0].always).toContain('minimum');
  });

  test('a skill that a link gives two paths counts once', async () => {
    const files = { ...skillsIn('ws/.agents/skills', 1), 'ws/.claude/skills': { link: '../.agents/skills' } };
    expect((await sentAs('cursor', files)).entries.filter(({ always }) => always)).toHaveLength(1);
  });
});
