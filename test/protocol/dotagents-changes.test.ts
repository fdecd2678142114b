// Editing and exporting what DotAgents wrote.
import { expect, test } from 'vitest';
import { editorOn } from '../editing/support.ts';
import { mcpFile, savedAgent, savedNote, savedServers } from '../support/dotagents.ts';
import { GLOBAL, LOCAL } from '../support/samples.ts';
import { scratchWorld } from '../support/scratch.ts';
import { syncIn } from '../sync/support.ts';

const RUN = { command: 'srv' };

test('a server is switched on by leaving its list, and off by the key that DotAgents knows', async () => {
  const { make, keyOf, world, entries } = editorOn({
    ...savedServers({ a: RUN, b: RUN, c: RUN }, { mcpRuntimeDisabledServers: ['a', 'gone', 'b'] }),
    ...mcpFile({ mcpRuntimeDisabledServers: ['c'] }, LOCAL),
  });
  const keysOf = (...names) => Promise.all(names.map(keyOf));
  await make({ type: 'create', kind: 'mcp-server', layer: 'workspace', values: { id: 'new', command: 'srv' } });
  const keys = await keysOf('global mcp-server a', 'global mcp-server b', 'workspace mcp-server c');
  await make({ type: 'setEnabled', keys, enabled: true });
  expect(await entries()).toEqual([
    ...['a', 'b', 'c'].map((id) => `effective global mcp-server ${id}`),
    'effective workspace mcp-server new',
  ]);
  await make({ type: 'setEnabled', keys: await keysOf('global mcp-server a'), enabled: false });
  const { mcpConfig, mcpRuntimeDisabledServers } = JSON.parse(world.read(`${GLOBAL}/mcp.json`));
  expect([mcpConfig.mcpServers.a, mcpRuntimeDisabledServers]).toEqual([{ ...RUN, disabled: true }, ['gone']]);
});

test('a copy of a server keeps what the lists withheld', async () => {
  const { make, keyOf, world } = editorOn({
    ...savedServers({ a: RUN }, { mcpRuntimeDisabledServers: ['a'], mcpDisabledTools: ['a:rm'] }),
    ...savedServers({}, {}, LOCAL),
  });
  await make({ type: 'override', key: await keyOf('global mcp-server a') });
  expect(JSON.parse(world.read(`${LOCAL}/mcp.json`)).mcpConfig.mcpServers).toEqual({
    a: { ...RUN, disabledTools: ['rm'], disabled: true },
  });
});

test('a note keeps its bytes, its place and its assets through every edit', async () => {
  const note = savedNote('team/deploys', { title: '[WIP] Fix #12: "now"', tags: '#ops' });
  const [[file, text]] = Object.entries(note);
  const { make, keyOf, world, entries } = editorOn({ ...note, [`${GLOBAL}/knowledge/team/deploys/plan.png`]: 'PNG' });
  const key = await keyOf('global memory deploys');
  const { notes } = await make({ type: 'setEnabled', keys: [key], enabled: false });
  expect([await entries(), notes]).toEqual([
    ['disabled global memory deploys'],
    [expect.stringContaining('DotAgents')],
  ]);
  await make({ type: 'setEnabled', keys: [key], enabled: true });
  expect(world.read(file)).toBe(text);

  await make({ type: 'override', key }, true);
  expect(['deploys.md', 'plan.png'].map((name) => world.read(`${LOCAL}/knowledge/team/deploys/${name}`))).toEqual([
    text,
    'PNG',
  ]);
  await make({ type: 'delete', keys: [key] });
  expect(world.exists(`${GLOBAL}/knowledge/team/deploys`)).toBe(false);
});

test('deleting a note leaves the notes in its folder', async () => {
  const { make, keyOf, entries } = editorOn({ ...savedNote('a'), ...savedNote('a/b') });
  await make({ type: 'delete', keys: [await keyOf('global memory a')] });
  expect(await entries()).toEqual(['effective global memory b']);
});

test('what is switched off stays off in an export, or is named', async () => {
  const lists = { mcpRuntimeDisabledServers: ['off', 'theirs'], mcpDisabledTools: ['files:write', 'own:rm'] };
  const world = scratchWorld({
    ...savedServers({ files: RUN, off: RUN }, lists),
    ...mcpFile({ mcpServers: { own: RUN, theirs: RUN } }, LOCAL),
    ...savedAgent(
      1,
      'Code Reviewer',
      { guidelines: 'Be brief.' },
      { toolConfig: { disabledTools: ['execute_command'] } },
    ),
  });
  await syncIn(world, 'global').export(['gemini', 'claude-code']);
  expect(JSON.parse(world.read('home/.gemini/settings.json')).mcpServers).toEqual({
    files: { ...RUN, excludeTools: ['write'] },
  });
  expect(world.read('home/.claude/agents/code-reviewer.md')).toMatch(
    /name: code-reviewer\n.*disallowedTools: Bash.*Be brief\./s,
  );

  const { notes } = await syncIn(world).export(['gemini']);
  expect(JSON.parse(world.read('ws/.gemini/settings.json')).mcpServers).toEqual({ own: RUN });
  expect(notes.join('\n')).toContain('withholds "rm" from the workspace server "own"');
});
