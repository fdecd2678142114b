// Each trial runs the real agent with and without the user's files, and holds Dotdeck's figure against the difference
// between the two first requests.
import assert from 'node:assert/strict';
import path from 'node:path';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import type { ToolCost } from '../../../shared/context.ts';
import { type Files, markdown, type World } from '../../support/world.ts';
import { AGENT_IDS, type AgentId } from '../agent.ts';
import { agents, commands, instructions, page, plugin, prose, server, settings, skills } from './cost-files.ts';
import type { Bench, Trial } from './trial.ts';

const MAX_ERROR = 0.15;

const PROMPT_KEYS = ['system', 'instructions', 'systemInstruction', 'messages', 'input', 'contents', 'tools'];
const TEXT_KEYS = ['system', 'instructions', 'text', 'content', 'output'];
/** Claude Code sends the state of the repository, and Gemini CLI a tree of its files, whatever the files are for. */
const ABOUT_THE_FOLDER = /^Status:\n(?:.+\n)+|^[│├└ ]*[├└]───.*\n/gm;

/** A message counts as its texts, and a tool as the compact JSON that the request has for it. */
function textsIn(value: unknown, key: string): string[] {
  if (typeof value === 'string') return TEXT_KEYS.includes(key) ? [value.replace(ABOUT_THE_FOLDER, '')] : [];
  if (Array.isArray(value)) return value.flatMap((each) => textsIn(each, key));
  if (!value || typeof value !== 'object') return [];
  if (key === 'tools') return [JSON.stringify(value)];
  return Object.entries(value).flatMap(([name, each]) => textsIn(each, name));
}

interface Case {
  name: string;
  tools?: AgentId[];
  files(tool: AgentId): Files;
  /** The run without the user's files still has these settings. */
  keys?: Record<string, unknown>;
  env?: Record<string, string>;
  /** These tools send nothing for the files. With any other, that would mean that the files were not found. */
  freeIn?: AgentId[];
}

/** The result holds the text of each request of one turn. */
async function requestsOf({ tool, turn }: Bench, world: World, given: Parameters<Bench['turn']>[1]): Promise<string[]> {
  // A headless Gemini CLI would leave out the tools that it has to ask about.
  const { requests } = await turn(world, { ...given, args: tool === 'gemini' ? ['--approval-mode=yolo'] : [] });
  return (requests as Record<string, unknown>[]).map((request) =>
    PROMPT_KEYS.flatMap((key) => textsIn(request[key], key)).join('\n'),
  );
}

/** Dotdeck must look before the tool does, since the tool writes to its home. */
async function askDotdeck(tool: AgentId, world: World, env?: Case['env']): Promise<ToolCost> {
  const { stdout, stderr, code } = await world.run(['context', '--as', tool, '--measure', '--json'], { env });
  assert.equal(code, 0, stderr);
  const cost: ToolCost = JSON.parse(stdout);
  assert.deepEqual(
    cost.entries.filter(({ tokens }) => tokens === null),
    [],
    stderr,
  );
  return cost;
}

function faultsOf({ report }: Bench, estimate: number, real: number): string[] {
  const error = real > 0 ? ` (${((100 * (estimate - real)) / real).toFixed(1)}%)` : '';
  report(`Dotdeck says ${estimate} tokens, and the request grew by ${real}${error}.`);
  return Math.abs(estimate - real) <= real * MAX_ERROR ? [] : ['That is too far apart.'];
}

/** Each scratch folder has a random name, which this stands for in a text that several trials share. */
const SCRATCH = '<<scratch>>';
const withoutFiles = new Map<string, Promise<string>>();

const trialOf = ({ name, tools, files, keys, env, freeIn = [] }: Case): Trial => ({
  name,
  tools,
  async run(bench) {
    const { tool, build } = bench;
    const own = keys ? settings(tool, keys) : {};
    async function runBare(): Promise<string> {
      const bare = build(own);
      const [first] = await requestsOf(bench, bare, { env });
      return first.replaceAll(new RegExp(path.basename(bare.root), 'gi'), SCRATCH);
    }
    const key = JSON.stringify([tool, keys, env]);
    if (!withoutFiles.has(key)) withoutFiles.set(key, runBare());
    const before = (await withoutFiles.get(key)) ?? '';

    const world = build({ ...own, ...files(tool) });
    const { tokens } = await askDotdeck(tool, world, env);
    assert.equal(tokens === 0, freeIn.includes(tool), `Dotdeck says ${tokens} tokens.`);
    const [after] = await requestsOf(bench, world, { env });
    const scratch = path.basename(world.root);
    const sizeOf = (text: string) => countTokens(text.replaceAll(new RegExp(`${SCRATCH}|${scratch}`, 'gi'), scratch));
    return faultsOf(bench, tokens, sizeOf(after) - sizeOf(before));
  },
});

/** The model reads a file in a lower folder and loads a skill, or for Codex the user names one. */
const ON_DEMAND: Trial = {
  name: 'what comes on demand',
  async run(bench) {
    const { tool, build } = bench;
    const name = 'review-0';
    const uses = {
      'claude-code': { reads: ['ws/pkg/a.sql'], calls: [{ name: 'Skill', input: { skill: name } }] },
      codex: { prompt: `$${name}` },
      gemini: { reads: ['ws/pkg/a.sql'], calls: [{ name: 'activate_skill', input: { name } }] },
      // OpenCode would download ripgrep to load a skill.
      opencode: { reads: ['ws/pkg/a.sql'] },
    };
    const world = build({ ...instructions(tool), ...(tool !== 'opencode' && skills(tool, 1)), 'ws/pkg/a.sql': '' });
    const { entries } = await askDotdeck(tool, world);
    const [before] = await requestsOf(bench, world, {});
    const after = (await requestsOf(bench, world, uses[tool])).at(-1) ?? '';
    const estimate = entries.reduce((sum, { onDemandTokens }) => sum + (onDemandTokens ?? 0), 0);
    return faultsOf(bench, estimate, countTokens(after) - countTokens(before));
  },
};

const UNDEFERRED = { ENABLE_TOOL_SEARCH: 'false' };
const OTHER_MODEL = { model: 'local-model' };
const DESCRIBED = { features: { omit_skill_descriptions: false } };
const OFF = ['list_issue', 'get_issue', 'update_issue', 'delete_issue'];

const FILTERED: Record<AgentId, Files> = {
  'claude-code': server(
    'claude-code',
    ['8'],
    {},
    { permissions: { deny: OFF.map((name) => `mcp__tracker__${name}`) } },
  ),
  codex: server('codex', ['8'], { disabled_tools: OFF }, OTHER_MODEL),
  gemini: server('gemini', ['8'], { includeTools: OFF, excludeTools: ['get_issue'] }),
  opencode: server('opencode', ['8'], {}, { permission: { 'tracker_*_issue': 'deny', tracker_get_issue: 'allow' } }),
};

const mixed = (tool: AgentId) => ({
  ...instructions(tool),
  ...skills(tool, 12),
  ...agents(tool, 4),
  ...commands(tool, 5),
  ...server(tool, ['25', 'resources']),
});

const CASES: Case[] = [
  { name: 'a mixed set-up', files: mixed },
  { name: 'instructions', files: instructions },
  { name: '20 skills', files: (tool) => skills(tool, 20) },
  { name: '300 skills', files: (tool) => skills(tool, 300) },
  { name: '10 sub-agents', files: (tool) => agents(tool, 10) },
  { name: '10 commands', files: (tool) => commands(tool, 10), freeIn: ['codex', 'gemini', 'opencode'] },
  { name: 'a server of 60 tools', files: (tool) => server(tool, ['60']) },
  { name: 'a wordy server', files: (tool) => server(tool, ['3', 'wordy', 'resources']) },
  ...(['claude-code', 'codex', 'gemini'] as const).map((tool) => ({
    name: 'a plugin',
    tools: [tool],
    files: () => plugin(tool),
  })),
  ...AGENT_IDS.map((tool) => ({
    name: 'a server with tools switched off',
    tools: [tool],
    files: () => FILTERED[tool],
    ...(tool === 'claude-code' && { env: UNDEFERRED }),
    ...(tool === 'codex' && { keys: OTHER_MODEL }),
  })),
  ...[
    { name: 'a mixed set-up with no tool search', files: mixed, env: UNDEFERRED },
    { name: 'a mixed set-up below the share for tool search', files: mixed, env: { ENABLE_TOOL_SEARCH: 'auto' } },
    { name: 'a server that always loads', files: () => server('claude-code', ['10'], { alwaysLoad: true }) },
    {
      name: '300 skills with a small model',
      files: () => skills('claude-code', 300),
      keys: { model: 'claude-sonnet-4-5' },
    },
    {
      name: 'notes that are cut',
      keys: { autoMemoryDirectory: '~/notes' },
      files: () => ({ 'home/notes/MEMORY.md': page('Notes', 250) }),
    },
  ].map((each) => ({ ...each, tools: ['claude-code' as const] })),
  ...[
    { name: 'instructions that are cut', files: () => ({ 'ws/AGENTS.md': page('Project', 900) }) },
    { name: '20 described skills', files: () => skills('codex', 20), keys: DESCRIBED },
    { name: '150 described skills', files: () => skills('codex', 150), keys: DESCRIBED },
    ...[OTHER_MODEL, { model: 'gpt-5.5' }].map((keys) => ({
      name: `a mixed set-up with ${keys.model}`,
      files: () => ({ ...mixed('codex'), ...server('codex', ['25'], {}, keys) }),
      keys,
    })),
  ].map((each) => ({ ...each, tools: ['codex' as const] })),
  {
    name: 'imports that repeat or fail',
    tools: ['gemini'],
    files: () => ({
      'ws/GEMINI.md': 'Ask @alice or @bob first.\n\n@a.md\n\n@b.md\n',
      'ws/a.md': `${page('A', 3)}@b.md\n`,
      'ws/b.md': page('B', 10),
    }),
  },
  {
    name: 'skills of one name',
    tools: ['opencode'],
    files: () =>
      Object.fromEntries(
        ['.agents', '.claude', '.opencode'].map((folder) => [
          `ws/${folder}/skills/review/SKILL.md`,
          markdown(`name: review\ndescription: ${prose(20)}`),
        ]),
      ),
  },
];

export const trials = [...CASES.map(trialOf), ON_DEMAND];
