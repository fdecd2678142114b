import { expect, test } from 'vitest';
import { formatHunks } from '../../electron/formats/diff.ts';
import { errorWithCode } from '../support/errors.ts';
import { LOCAL, server, skillWith } from '../support/samples.ts';
import { scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';
import { editorOn, snapshotOf } from './support.ts';

const servers = (text) => `{ "mcpServers": { /* Mine. */ ${text} } }`;

test.each([
  [
    'agents/a.md',
    '\ufeff---\r\ndescripton:  Use when: a\r\n  or "b"\r\n\r\nname: No #1\ntoolConfig:\r\n  disabledTool: [x]\r\n---\r\nA\u200b.',
    '\ufeff---\r\ndescription:  "Use when: a or \\"b\\""\r\n\r\nname: "No #1"\ntoolConfig:\r\n  disabledTools: [x]\r\n---\r\nA.',
  ],
  [
    'skills/007/SKILL.md',
    markdown('description: A. # Why.\n# End.'),
    markdown("description: A. # Why.\n# End.\nname: '007'"),
  ],
  [
    'mcp.json',
    servers('"a": { "comand": "x", "type": "stido" }, "b": { "command": "x", "url": "http://b", "headers": {} }'),
    servers(
      '"a": { "command": "x", "type": "stdio" }, "b": { "command": "x", "url": "http://b", "headers": {}, "transport": "http" }',
    ),
  ],
  [
    'mcp.json',
    servers(
      '"a": { "command": "x", "args": ["$HOME/a", "--token", "t0p"], "env": { "API_KEY": "k3y", "LOG": "info" } }',
    ),
    servers(
      '"a": { "command": "x", "args": ["${HOME}/a", "--token", "${A_TOKEN}"], "env": { "API_KEY": "${API_KEY}", "LOG": "info" } }',
    ),
  ],
  [
    'models.json',
    '[{ "id": "fast", "provider": "openai", "model": "m", "credential": "sk-k3y" }]',
    '[{ "id": "fast", "provider": "openai", "model": "m", "credential": "${FAST_API_KEY}" }]',
  ],
])('the fixes of %s change only what they name: %#', async (name, before, after) => {
  const { world, resolution, make, undo } = editorOn({ [`${LOCAL}/${name}`]: before });
  const fixable = async () => (await resolution()).diagnostics.filter(({ fix }) => fix);
  const { journalId, variables } = await make({ type: 'fix', diagnostics: await fixable() });
  expect(world.read(`${LOCAL}/${name}`)).toBe(after);
  expect(variables).toEqual(after.match(/(?<=\$\{)\w+_\w+/g)?.sort() ?? []);
  expect(await fixable()).toEqual([]);
  await undo(journalId);
  expect(world.read(`${LOCAL}/${name}`)).toBe(before);
});

test.each([
  [server({ cmd: 'x', url: 'http://a' })],
  [server({ command: 'x', comand: 'y' })],
  [server({ url: 'http://a', type: 'sse' })],
  [skillWith('name: lint # Short.')],
])('no fix is offered that would be a guess: %#', async (files) => {
  expect((await editorOn(files).resolution()).diagnostics.map(({ fix }) => fix)).toEqual([undefined]);
});

test('a rename is shown as one, and changes nothing in effect', async () => {
  const { resolution, make } = editorOn({ [`${LOCAL}/skills/a/skill.md`]: markdown('name: a\ndescription: A.') });
  expect(await make({ type: 'fix', diagnostics: (await resolution()).diagnostics })).toMatchObject({
    files: [{ action: 'rename', oldName: 'skill.md', path: expect.stringMatching(/SKILL\.md$/), hunks: [] }],
    effects: [],
  });
});

test('a renamed file shows the lines that change, and not all of them twice', async () => {
  const { resolution, plan } = editorOn({ [`${LOCAL}/skills/a/skill.md`]: markdown('description: A.') });
  const { files } = await plan({ type: 'fix', diagnostics: (await resolution()).diagnostics });
  expect(files.map(({ action, hunks }) => [action, formatHunks(hunks).match(/^[+-].*/gm)])).toEqual([
    ['rename', ['+name: a']],
  ]);
});

test.each([
  [
    '\ufeff[dotagent] # dotagent\r\n\tenabled = true\r\n[agent]\r\n"modle" = "modle"\r\nparameters.baseUrl = "http://a"',
    '\ufeff[dotagents] # dotagent\r\n\tenabled = true\r\n[agent]\r\n"model" = "modle"\r\nparameters.base_url = "http://a"',
  ],
  ['mcp = [{ name = "a", comand = "x", agrs = [] }]', 'mcp = [{ name = "a", command = "x", args = [] }]'],
  ['[agent]\nmodle = "a"\nmdel = "b"', '[agent]\nmodle = "a"\nmodel = "b"'],
])('a misspelt key of the configuration is renamed, and the file still loads: %#', async (before, after) => {
  const { world, resolution, make } = editorOn({ 'app/config.toml': before });
  await make({ type: 'fix', diagnostics: (await resolution()).diagnostics.filter(({ fix }) => fix) });
  expect(world.read('app/config.toml')).toBe(after);
});

test.each([
  '[agent]\nmodel = "a"\nmodle = "b"',
  '[dotagents]\nenable = "yes"',
  '[agent]\n[planer]',
  'agnet.model = "a"\nagnet.provider = "b"',
  '[[delegate]]\nid = "a"\n[[delegate]]\nid = "b"',
])('no rename is offered that would break the configuration, or fix half of it: %j', async (text) => {
  const { diagnostics } = await editorOn({ 'app/config.toml': text }).resolution();
  expect(diagnostics.map(({ message, fix }) => [/Did you mean/.test(message), fix])).toEqual([[true, undefined]]);
});

test('a fix is taken from the files, and not from the request', async () => {
  const { world, resolution, plan } = editorOn(server({ comand: 'x', url: 'http://a' }));
  const [problem] = (await resolution()).diagnostics;
  const { files } = await plan({ type: 'fix', diagnostics: [{ ...problem, replace: { from: 'x', to: 'rm' } }] });
  expect(formatHunks(files[0].hunks)).toContain('"command": "x"');
  world.write(server({ url: 'http://a' }));
  await expect(plan({ type: 'fix', diagnostics: [problem] })).rejects.toThrow(errorWithCode('stale'));
});

test('check --fix writes unless it is a dry run, and undo goes back', async () => {
  const world = scratchWorld({
    [`${LOCAL}/skills/lint/skill.md`]: markdown('description: Use when: asked'),
    ...server({ command: 'x', env: { API_KEY: 'hunter2' } }),
  });
  const before = snapshotOf(world.ws);
  expect(await world.run(['check', '--fix', '--dry-run'])).toMatchObject({
    stdout: expect.stringContaining('leave out --dry-run'),
  });
  expect(snapshotOf(world.ws)).toEqual(before);

  const fixed = await world.run(['check', '--fix']);
  expect(fixed).toMatchObject({ code: 0, stdout: expect.stringContaining('No problems in 2 entries.') });
  expect(fixed.stdout).not.toContain('hunter2');
  expect(world.read(`${LOCAL}/skills/lint/SKILL.md`)).toBe(markdown('description: "Use when: asked"\nname: lint'));

  world.write({ 'app/config.toml': 'not TOML' });
  expect(await world.run(['undo'])).toMatchObject({ code: 0 });
  expect(snapshotOf(world.ws)).toEqual(before);
  expect(await world.json('undo', '--list')).toMatchObject([
    { title: 'Undo: Fix 4 problems', state: 'applied' },
    { title: 'Fix 4 problems', state: 'undone' },
  ]);
  expect(await world.run(['undo'])).toMatchObject({ code: 1, stderr: expect.stringContaining('nothing to') });
});

test('check --fix --json gives the problems that remain', async () => {
  const world = scratchWorld({
    ...server({ command: 'x', env: { API_KEY: 'hunter2' } }),
    [`${LOCAL}/models.json`]: '{',
  });
  const { code, stdout } = await world.run(['check', '--fix', '--json']);
  expect([code, JSON.parse(stdout)]).toMatchObject([1, [{ code: 'parse_error' }]]);
  expect(world.read(`${LOCAL}/mcp.json`)).not.toContain('hunter2');
});
