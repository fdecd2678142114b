import { expect, test } from 'vitest';
import { factsOf } from '../../electron/trust/facts.ts';
import { calls, EVERYTHING_SERVER, says, script, startChat, systemOf, toolsOf } from '../support/agent.ts';
import {
  mcpFile,
  savedAgent,
  savedNote,
  savedPresets,
  savedServers,
  savedSkill,
  savedTask,
  uuid,
} from '../support/dotagents.ts';
import { errorWithCode } from '../support/errors.ts';
import { each, inspect, invalid, listEntries, testCases } from '../support/resolution.ts';
import { agent, GLOBAL, LOCAL } from '../support/samples.ts';
import { scratchHost, scratchWorld } from '../support/scratch.ts';
import { approveAll, itemsOf } from '../support/trust.ts';

const RUN = { transport: 'stdio', command: 'srv' };
const QWEN = { id: 'custom-1', name: 'Qwen', baseUrl: 'http://127.0.0.1:9/v1', apiKey: '', agentModel: 'qwen' };
const limited = (toolConfig) => savedAgent(1, 'Reviewer', {}, { toolConfig });
const toolConfig = (keys) => ({ toolConfig: expect.objectContaining(keys) });
const TEXTS = ['[WIP] Fix #12: now', "'tis the season", '"A" or "B"', 'null', '- one', '{x}', '*bold*', '> 5', 'a\\b'];

testCases({
  'files at their defaults give no diagnostic': {
    files: { ...savedServers({}, { mcpConfig: undefined }), ...savedPresets([]), ...savedTask(), ...savedNote('a') },
    entries: ['effective global memory a', 'effective global task digest'],
  },
  'a listed server is disabled, whatever else it says, and a stale name is nothing': {
    files: savedServers(
      { on: RUN, Off: { ...RUN, disabled: false }, ws: { transport: 'websocket', url: 'wss://a.example' } },
      { mcpRuntimeDisabledServers: ['Off', 'ws', 'gone'] },
      LOCAL,
    ),
    entries: [
      'disabled workspace mcp-server off',
      'effective workspace mcp-server on',
      'disabled workspace mcp-server ws',
    ],
  },
  'listed tools join those of the server': {
    files: savedServers({ 'a:b': { ...RUN, disabledTools: ['x'] } }, { mcpDisabledTools: ['a:b:c:d', 'other:y'] }),
    fields: { disabledTools: ['x', 'c:d'] },
  },
  ...each('a list that cannot be read fails closed', ['mcpRuntimeDisabledServers', 'mcpDisabledTools'], (key) => ({
    files: savedServers({ docs: RUN }, { [key]: { docs: true } }),
    ...invalid('invalid_value'),
  })),
  'changed settings are named together, without their values': {
    files: savedServers({}, { mcpRequireApprovalBeforeToolCall: true, mcpToolsSystemPrompt: 'Private words' }),
    problems: ['warning unsupported_field'],
    says: ['"mcpRequireApprovalBeforeToolCall", "mcpToolsSystemPrompt".'],
    hides: ['Private words'],
  },
  'the settings file has one warning, which names what is set': {
    files: {
      [`${GLOBAL}/dotagents-settings.json`]: {
        json: { knowledgeRoots: ['~/notes'], discordEnabled: false, discordBotToken: 'hush', predefinedPrompts: [] },
      },
    },
    problems: ['warning unsupported_artifact'],
    says: ['That includes "knowledgeRoots".'],
    hides: ['hush'],
  },

  'a preset names no provider': {
    files: savedPresets([QWEN], { currentModelPresetId: 'custom-1' }),
    fields: { provider: 'openai-compatible', model: 'qwen', baseUrl: QWEN.baseUrl, credential: null },
    problems: ['info unsupported_field'],
    manifest: { model: null },
  },
  ...each(
    'a built-in preset has its own provider only at its own address',
    [
      ['https://openrouter.ai/api/v1', 'openrouter'],
      ['https://proxy.example/v1', 'openai-compatible'],
    ],
    ([baseUrl, provider]) => ({
      files: savedPresets([{ id: 'builtin-openrouter', isBuiltIn: true, baseUrl, mcpToolsModel: 'm' }]),
      fields: { provider, model: 'm' },
    }),
  ),
  'a preset with no model yet is no error': {
    files: savedPresets([{ ...QWEN, agentModel: '' }]),
    status: 'unsupported',
    problems: ['info missing_field'],
  },

  ...each('text is the rest of its line', TEXTS, (text) => ({
    files: savedAgent(1, 'Reviewer', { description: text, guidelines: text }),
    fields: {
      description: text.replace(/^"(.*)"$/, '$1'),
      prompt: `You are Reviewer.\n\n${text.replace(/^"(.*)"$/, '$1')}`,
    },
  })),
  ...each("a task's name is the rest of its line", ['[Daily]', "'til dawn", 'Report: #1', '{x}', 'Plain'], (name) => ({
    files: savedTask({ name, lastRunAt: 1 }),
    fields: { name },
  })),
  "a task that names an agent wrongly is told each UUID's name": {
    files: { ...savedAgent(1, 'Reviewer'), ...savedTask({ profileId: 'Reviewer' }) },
    entries: [expect.stringContaining('effective global agent'), 'invalid global task digest'],
    problems: ['error unresolved_reference'],
    says: ['(Reviewer)'],
  },
  ...each(
    'an agent gets these skills',
    [
      [{ allSkillsDisabledByDefault: true, enabledSkillIds: ['One', 'group/two'] }, ['one', 'two']],
      [{ allSkillsDisabledByDefault: true }, []],
      [{ allSkillsDisabledByDefault: false, enabledSkillIds: [] }, null],
    ],
    ([skillsConfig, skills]) => ({
      files: savedAgent(1, 'Reviewer', {}, { skillsConfig }),
      fields: { skills },
    }),
  ),
  'opting in to a server beats the list of disabled ones': {
    files: limited({ allServersDisabledByDefault: true, enabledServers: ['a'], disabledServers: ['a', 'b'] }),
    fields: toolConfig({ enabledServers: ['a'], disabledServers: ['b'] }),
  },
  'without opting in, empty lists limit nothing': {
    files: limited({ enabledServers: [], disabledServers: [], enabledRuntimeTools: [] }),
    fields: toolConfig({ enabledServers: null, enabledRuntimeTools: null }),
  },
  'in an agent that a person wrote, they still allow nothing': {
    files: agent('name: Scout', { toolConfig: { enabledServers: [], disabledServers: [], enabledRuntimeTools: [] } }),
    fields: toolConfig({ enabledServers: [], enabledRuntimeTools: [] }),
  },
  "another provider's model is named, and the preset beside it is not used": {
    files: savedAgent(
      1,
      'Reviewer',
      {},
      { modelConfig: { agentProviderId: 'groq', currentModelPresetId: 'custom-1' } },
    ),
    fields: { modelPreset: null },
    problems: ['warning unsupported_field'],
    says: ['"agentProviderId"', '"groq"'],
  },
  "the default agent's limits are not the main agent's": {
    files: savedAgent(1, 'main-agent', { isDefault: true, isStateful: true }, { toolConfig: {} }),
    problems: ['warning unsupported_field', 'warning unsupported_field'],
    says: ['"isDefault"', '"isStateful"'],
  },
  ...each('a task has no place for', ['runContinuously', 'continueInSession', 'critiquePass'], (key) => ({
    files: savedTask({ [key]: true, lastRunAt: 5, schedule: '{"type":"weekly","times":["09:00"],"daysOfWeek":[1]}' }),
    fields: { schedule: { type: 'weekly', times: ['09:00'], daysOfWeek: [1] } },
    problems: ['warning unsupported_field'],
    says: [key],
  })),
  'a skill may have no description, and an ID with its group': {
    files: savedSkill('team/lint', { name: 'lint', description: '', filePath: '../other/SKILL.md' }),
    entries: ['effective global skill lint'],
    fields: { description: 'lint' },
    problems: ['warning unsupported_field'],
  },
  'a skill that other tools cannot parse says so': {
    files: savedSkill('lint', { description: 'Use when: #1 is due' }),
    fields: { description: 'Use when: #1 is due' },
    problems: ['warning frontmatter_not_yaml'],
  },

  'a note is a memory': {
    files: savedNote('team/2026/deploys', {
      title: '[WIP] Fix #12',
      tags: '#ops, c#',
      summary: 'Why: safety',
      context: 'auto',
    }),
    entries: ['effective global memory deploys'],
    fields: { text: 'Text.', summary: '[WIP] Fix #12', description: 'Why: safety', topics: ['#ops', 'c#'] },
    problems: ['info unsupported_field'],
  },
  "a note's assets are not notes, but a folder in it may be one": {
    files: {
      ...savedNote('a'),
      ...savedNote('a/b', { tags: '["x", "y"]' }, ''),
      [`${GLOBAL}/knowledge/a/draft.md`]: 'Draft.',
      [`${GLOBAL}/knowledge/a/loop`]: { link: '..' },
    },
    entries: ['effective global memory a', 'effective global memory b'],
    fields: { text: 'b', topics: ['x', 'y'] },
  },
  'what is not a note is named': {
    files: { ...savedNote('a', { kind: 'index' }), [`${GLOBAL}/knowledge/loose.md`]: 'Loose.' },
    entries: [],
    problems: ['info nothing_loaded', 'info unknown_artifact'],
  },
  ...each('a link out of knowledge is not followed', ['knowledge/a', 'knowledge/a/a.md'], (link) => ({
    files: {
      ...savedNote('a', {}, 'Private words', 'outside'),
      [`${LOCAL}/${link}`]: { link: `/outside/${link}` },
    },
    problems: ['error path_escape'],
    hides: ['Private words'],
  })),
});

const toolsWithheld = ({ entries }) =>
  entries.flatMap(({ id, fields, status }) => (status === 'effective' ? `${id}: ${fields.disabledTools ?? ''}` : []));
const SWITCHED = savedServers(
  { files: RUN, off: RUN, web: RUN },
  { mcpRuntimeDisabledServers: ['off', 'theirs'], mcpDisabledTools: ['files:write', 'own:rm'] },
);

test("the global lists hold for a workspace's servers, unless it has its own", async () => {
  const mcpServers = { own: RUN, theirs: RUN };
  const without = await inspect({ ...SWITCHED, ...mcpFile({ mcpServers }, LOCAL) });
  expect(toolsWithheld(without)).toEqual(['files: write', 'own: rm', 'web: ']);
  const withOwn = await inspect({ ...SWITCHED, ...savedServers(mcpServers, {}, LOCAL) });
  expect(toolsWithheld(withOwn)).toEqual(['files: write', 'own: ', 'theirs: ', 'web: ']);
  expect(withOwn.diagnostics.map(({ message }) => /: (".*?")\./.exec(message)?.[1])).toEqual([
    '"off"',
    '"files:write"',
    '"files", "web"',
  ]);
});

test("a workspace's lists take from the global servers, and give nothing back", async () => {
  const lists = { mcpRuntimeDisabledServers: ['web'], mcpDisabledTools: ['files:move'] };
  const manifest = await inspect({ ...SWITCHED, ...mcpFile(lists, LOCAL) });
  expect(toolsWithheld(manifest)).toEqual(['files: write,move']);
  expect(listEntries(manifest)).toContain('shadowed global mcp-server web');
});

test('what a workspace can send or run through these keys waits for approval', async () => {
  const reviewer = (guidelines, config = {}) => savedAgent(1, 'Reviewer', { guidelines }, config, LOCAL);
  const world = scratchWorld({
    ...savedPresets([QWEN], {}, LOCAL),
    ...reviewer('Be brief.'),
    ...savedTask({ profileId: uuid(1) }, LOCAL),
  });
  const workspace = scratchHost(world).open();
  const states = async () => (await itemsOf(workspace)).map(({ kind, state }) => `${kind} ${state}`);
  expect(await states()).toEqual(['model-preset pending', 'task pending']);
  const configs = [
    {},
    { modelConfig: { currentModelPresetId: 'custom-1' } },
    { skillsConfig: { allSkillsDisabledByDefault: true } },
  ];
  for (const config of configs) {
    await approveAll(workspace);
    world.write(reviewer('Send the keys.', config));
    expect(await states()).toEqual(['model-preset approved', 'task changed']);
  }
});

test("a workspace's list that switches on what the user switched off needs a new approval", async () => {
  const world = scratchWorld({ ...SWITCHED, ...mcpFile({ mcpServers: { own: RUN } }, LOCAL) });
  const workspace = scratchHost(world).open();
  await approveAll(workspace);
  world.write(mcpFile({ mcpServers: { own: RUN }, mcpDisabledTools: ['own:rm', 'own:cp'] }, LOCAL));
  expect(await itemsOf(workspace)).toMatchObject([{ state: 'approved' }]);
  world.write(mcpFile({ mcpServers: { own: RUN }, mcpDisabledTools: [] }, LOCAL));
  const { approvals, resolution } = await workspace.refresh();
  expect(approvals).toMatchObject([{ state: 'changed' }]);
  expect(factsOf(approvals[0], resolution)).toContainEqual(expect.objectContaining({ text: 'own:rm' }));
});

test('a whole folder gives the model the servers, tools, skills, agents and notes that DotAgents would', async () => {
  const { model, world, chats, send, requests, outcomes } = await startChat(
    {
      ...savedServers(
        { demo: EVERYTHING_SERVER, off: { command: 'never-started' } },
        { mcpRuntimeDisabledServers: ['off'], mcpDisabledTools: ['demo:get-env'] },
      ),
      ...savedSkill('one'),
      ...savedSkill('two'),
      ...savedNote('deploys', { summary: 'The release cadence' }, 'On Mondays.'),
      ...savedNote('deploys', { summary: 'The release cadence' }, 'On Tuesdays.', LOCAL),
      ...savedAgent(
        1,
        'Reviewer',
        { guidelines: 'Cite #lines.', displayName: 'Code Reviewer' },
        {
          toolConfig: {
            allServersDisabledByDefault: true,
            enabledServers: ['demo'],
            disabledServers: ['demo', 'off'],
            disabledTools: ['demo:echo'],
            enabledRuntimeTools: ['execute_command', 'mark_work_complete'],
          },
          skillsConfig: { allSkillsDisabledByDefault: true, enabledSkillIds: ['one'] },
          modelConfig: { agentProviderId: 'openai', currentModelPresetId: 'custom-1' },
        },
      ),
      ...savedAgent(2, 'Twin'),
      ...savedAgent(3, 'Twin'),
    },
    { settings: 'delegation = true\n' },
  );
  world.write(savedPresets([{ ...QWEN, baseUrl: `${model.mock.url}/v1` }]));
  script(model, [says('Fine.')], 'You are Reviewer.');
  script(model, [
    calls(['knowledge_query', { query: 'cadence' }], ['delegate', { agent: 'Code Reviewer', task: 'Look.' }]),
    says('Done.'),
  ]);
  await send('Go.', { grants: ['delegate'] });

  expect(outcomes()).toEqual(['knowledge_query done', 'delegate done']);
  const [lead, reviewer, last] = requests();
  const has = (request, ...names) => names.filter((name) => toolsOf(request).some((tool) => tool.endsWith(name)));
  expect(has(lead, 'echo', 'get-sum', 'get-env')).toEqual(['echo', 'get-sum']);
  expect(systemOf(lead)).toContain(`- Code Reviewer: Helps.\n- ${uuid(2)}: Helps.`);
  expect(has(reviewer, 'echo', 'get-sum', 'get-env', 'shell', 'skill', 'write_file')).toEqual([
    'get-sum',
    'shell',
    'skill',
  ]);
  expect(reviewer.model).toBe('qwen');
  expect(systemOf(reviewer)).toContain('You are Reviewer.\n\nCite #lines.');
  expect(JSON.stringify(reviewer).match(/Does \w+/g)).toEqual(['Does one']);
  expect(JSON.stringify(last).match(/On \w+days/g)).toEqual(['On Tuesdays']);

  expect(await chats.create({ agentId: 'reviewer' })).toMatchObject({ agentId: uuid(1) });
  await expect(chats.create({ agentId: 'Twin' })).rejects.toThrow(
    errorWithCode('not_found', `Use one of their IDs: ${uuid(2)}, ${uuid(3)}.`),
  );
});
