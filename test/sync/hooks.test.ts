import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import * as fc from 'fast-check';
import { afterEach, describe, expect, test } from 'vitest';
import { createWorld, type Files, type World } from '../support/world.ts';
import { syncIn } from './support.ts';

const FILES = {
  'claude-code': '.claude/settings.json',
  codex: '.codex/hooks.json',
  cursor: '.cursor/hooks.json',
  gemini: '.gemini/settings.json',
  vscode: '.github/hooks/dotdeck.json',
} as const;
type Tool = keyof typeof FILES;
const TOOLS = Object.keys(FILES) as Tool[];
const [OURS, CLAUDE, CURSOR] = ['ws/.agents/hooks.json', 'ws/.claude/settings.json', 'ws/.cursor/hooks.json'];
const TOKEN = `ghp_${'a1B2c3D4e5'.repeat(3)}f6G7h8`;

const on = (matcher: string | null, command: string, more = {}) => ({
  ...(matcher && { matcher }),
  hooks: [{ type: 'command', command, ...more }],
});
const GUARD = on('Bash', '"$CLAUDE_PROJECT_DIR"/scripts/block-rm.sh', { timeout: 10 });
const guard = { PreToolUse: [GUARD] };

const worlds: World[] = [];
afterEach(() => {
  for (const world of worlds.splice(0)) world.dispose();
});

function setUp(groups: object | null, files: Files = {}, scope: 'workspace' | 'global' = 'workspace') {
  const top = scope === 'global' ? 'home' : 'ws';
  const ours = `${top}/.agents/hooks.json`;
  const world = createWorld({
    [`${top}/.agents`]: { folder: true },
    ...(groups && { [ours]: { json: groups } }),
    ...files,
  });
  worlds.push(world);
  const sync = syncIn(world, scope);
  const json = (name: string) => JSON.parse(world.read(name));
  return {
    ...sync,
    world,
    json,
    hooksOf: (tool: Tool) => json(`${top}/${FILES[tool]}`).hooks,
    replace: (name: string, from: string, to: string) => {
      expect(world.read(name)).toContain(from);
      world.write({ [name]: world.read(name).replace(from, to) });
    },
    offered: async () => (await sync.matrix()).importable.filter(({ kind }) => kind === 'hook'),
  };
}

describe('export', () => {
  test('each tool gets its own events, names, units and shape', async () => {
    const sync = setUp({ guard });
    await sync.export(['codex', 'cursor', 'gemini', 'vscode']);
    expect(sync.hooksOf('gemini')).toEqual({
      BeforeTool: [on('^run_shell_command$', '"${GEMINI_PROJECT_DIR}"/scripts/block-rm.sh', { timeout: 10_000 })],
    });
    expect(sync.json(CURSOR)).toEqual({
      version: 1,
      hooks: { preToolUse: [{ matcher: '^Shell$', command: GUARD.hooks[0].command, timeout: 10 }] },
    });
    expect(sync.hooksOf('codex')).toMatchObject({ PreToolUse: [{ matcher: 'Bash', hooks: [{ timeout: 10 }] }] });
    expect(sync.hooksOf('vscode').PreToolUse).toEqual([
      { matcher: 'Bash', type: 'command', bash: expect.stringContaining('block-rm.sh'), timeoutSec: 10 },
    ]);
    expect(await sync.cell('guard', 'opencode')).toMatchObject({ state: 'inexpressible', detail: /JavaScript/ });
  });

  test.skipIf(process.platform === 'win32').each(['"$CLAUDE_PROJECT_DIR"/where.sh', 'sh where.sh', './where.sh'])(
    'Codex finds %s from a subfolder',
    async (command) => {
      const sync = setUp(
        { where: { Stop: [on(null, command)] } },
        { 'ws/where.sh': { program: '#!/bin/sh\necho "$CLAUDE_PROJECT_DIR"\n' }, 'ws/deep': { folder: true } },
      );
      spawnSync('git', ['init', '-q'], { cwd: sync.world.ws });
      await sync.export(['codex']);
      const line = sync.hooksOf('codex').Stop[0].hooks[0].command;
      const { stdout } = spawnSync('sh', ['-c', line], { cwd: sync.world.path('ws/deep'), encoding: 'utf8' });
      expect(stdout.trim()).toBe(fs.realpathSync(sync.world.ws));
    },
  );

  test.each([
    ['gemini', 'Edit|Write', '^(replace|write_file)$', ''],
    ['gemini', 'mcp__github__.*', 'mcp_github_.*', ''],
    ['gemini', '^mcp__git__(push|pull)$', '^(mcp_git_pull|mcp_git_push)$', ''],
    ['gemini', 'Bash|NotebookEdit', '^run_shell_command$', 'NotebookEdit'],
    ['codex', 'Read, Bash', 'Bash', 'Read'],
    ['cursor', 'Edit', '^Write$', 'also fires for Write'],
    ['cursor', 'mcp__.*', 'MCP:.*', ''],
  ] as const)('%s gets the matcher %s as %s', async (tool, matcher, written, reported) => {
    const sync = setUp({ guard: { PreToolUse: [on(matcher, 'check')] } });
    await sync.export([tool]);
    expect(Object.values(sync.hooksOf(tool))).toMatchObject([[{ matcher: written }]]);
    expect((await sync.cell('guard', tool))?.dropped).toEqual(reported ? [expect.stringContaining(reported)] : []);
  });

  test.each([
    ['gemini', { PreToolUse: [on('^(?!Read).*', 'check')] }, 'more than a choice of names'],
    ['cursor', { PreToolUse: [on('mcp__github__delete', 'check')] }, 'knows of nothing'],
    ['codex', { PreToolUse: [on('Bash', 'check', { if: 'Bash(git *)' })] }, 'no "if"'],
    ['vscode', { SessionStart: [on('compact', 'remind')] }, 'ignores a matcher'],
    ['gemini', { SubagentStop: [on(null, 'log')] }, 'no such event'],
    ['codex', { Stop: [{ type: 'prompt', prompt: 'Done?' }] }, 'no such type'],
    ['claude-code', { PreToolUse: [on('run_command', 'check')] }, 'knows of nothing'],
    ['claude-code', { Stop: [on(null, `notify --token ${TOKEN}`)] }, 'literal secret'],
  ] as const)('%s is refused %j', async (tool, events, why) => {
    const sync = setUp({ guard: events });
    expect((await sync.export([tool])).files).toEqual([]);
    expect(await sync.cell('guard', tool)).toMatchObject({
      state: 'inexpressible',
      detail: expect.stringContaining(why),
    });
  });

  test("a settings file keeps its keys, comments and the user's handlers, and is as before once the hook is deleted", async () => {
    const before = `\ufeff{\r\n\t// Mine.\r\n\t"model": "x",\r\n\t"hooks": {\r\n\t\t"PreToolUse": [\r\n\t\t\t${JSON.stringify(on('Bash', './mine.sh'))}\r\n\t\t]\r\n\t}\r\n}\r\n`;
    const sync = setUp({ guard: { ...guard, Stop: [on(null, 'bye')] } }, { [CLAUDE]: before });
    await sync.export(['claude-code', 'codex']);
    expect(sync.world.read(CLAUDE)).toMatch(/Mine.*mine\.sh.*block-rm.*bye/s);
    sync.world.write({ [OURS]: '{}' });
    await sync.export(['claude-code', 'codex']);
    expect(sync.world.read(CLAUDE)).toBe(before);
    expect(sync.world.exists('ws/.codex/hooks.json')).toBe(false);
  });

  test('two groups with an equal handler give the tool one, which stays until both are gone', async () => {
    const sync = setUp({ a: guard, b: guard });
    for (const groups of [{ a: guard, b: guard }, { b: guard }, { renamed: guard }]) {
      sync.world.write({ [OURS]: { json: groups } });
      await sync.export(['claude-code']);
      expect(sync.hooksOf('claude-code')).toEqual(guard);
    }
    sync.world.write({ [OURS]: '{}' });
    await sync.export(['claude-code']);
    expect(sync.world.exists(CLAUDE)).toBe(false);
  });

  test("Cursor and Copilot get a file only for what Claude Code's settings do not give them", async () => {
    const sync = setUp({ guard: { ...guard, SubagentStart: [on(null, 'log')], afterFileEdit: [on(null, 'tidy')] } });
    await sync.export(['cursor', 'vscode']);
    expect(Object.keys(sync.hooksOf('cursor'))).toContain('preToolUse');
    await sync.export(['cursor', 'vscode', 'claude-code']);
    expect(Object.keys(sync.hooksOf('cursor'))).toEqual(['subagentStart', 'afterFileEdit']);
    expect(Object.keys(sync.hooksOf('claude-code'))).toEqual(['PreToolUse', 'SubagentStart']);
    expect(sync.world.exists(`ws/${FILES.vscode}`)).toBe(false);
    expect((await sync.cell('guard', 'vscode'))?.detail).toContain('chat.useClaudeHooks');
    expect((await sync.export(['cursor', 'vscode', 'claude-code'])).files).toEqual([]);
  });

  test("Copilot does not read the user's settings for Claude Code, and so gets a file", async () => {
    const sync = setUp({ guard }, {}, 'global');
    await sync.export(['claude-code', 'cursor', 'vscode']);
    expect(['.copilot/hooks/dotdeck.json', FILES.cursor].map((name) => sync.world.exists(`home/${name}`))).toEqual([
      true,
      false,
    ]);
  });

  test("a hook in Codex's config.toml is not doubled", async () => {
    const toml = '[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = "bye"\n';
    const sync = setUp({ bye: { Stop: [on(null, 'bye')] } }, { 'ws/.codex/config.toml': toml });
    expect((await sync.export(['codex'])).files).toEqual([]);
    sync.world.write({ [OURS]: { json: { bye: { Stop: [on(null, 'bye', { timeout: 5 })] } } } });
    expect((await sync.export(['codex'], true)).files).toEqual([]);
    expect((await sync.cell('bye', 'codex'))?.detail).toContain('config.toml');
  });

  test('a handler in a shape that the tool does not run is not in sync, and overwriting fixes it', async () => {
    const sync = setUp(
      { bye: { Stop: [on(null, 'bye')] } },
      { [CLAUDE]: { json: { hooks: { Stop: [{ command: 'bye' }] } } } },
    );
    expect(await sync.cell('bye', 'claude-code')).toMatchObject({ state: 'drifted' });
    await sync.export(['claude-code'], true);
    expect(sync.hooksOf('claude-code')).toEqual({ Stop: [on(null, 'bye')] });
  });

  test("a tool's own wrapper of a command is another version, and the command is not added beside it", async () => {
    const hooks = { Stop: [on(null, '.codex/wrap.sh make check')] };
    const sync = setUp({ make: { Stop: [on(null, 'make check')] } }, { 'ws/.codex/hooks.json': { json: { hooks } } });
    await sync.adopt();
    expect(sync.hooksOf('codex')).toEqual(hooks);
    expect(await sync.offered()).toMatchObject([{ id: 'make', state: 'conflict' }]);
  });

  test('a file that links to hooks.json stays a link, and is not offered', async () => {
    const sync = setUp({ hooks: guard }, { 'ws/.codex/hooks.json': { link: '../.agents/hooks.json' } });
    expect((await sync.export(['codex'])).files).toEqual([]);
    expect(await sync.cell('hooks', 'codex')).toMatchObject({ state: 'native' });
    expect(await sync.offered()).toEqual([]);
  });

  test('the verdict says what a tool waits for, and what switches a hook off', async () => {
    const sync = setUp({ guard }, { 'ws/.claude/settings.local.json': { json: { disableAllHooks: true } } });
    await sync.export(['claude-code', 'codex', 'gemini']);
    for (const tool of ['claude-code', 'vscode'] as const)
      expect(await sync.cell('guard', tool)).toMatchObject({ state: 'not-loaded' });
    expect((await sync.cell('guard', 'codex'))?.waitsFor).toMatch(/trust.*\/hooks/s);
    expect((await sync.cell('guard', 'gemini'))?.waitsFor).toMatch(/trust/);
  });
});

describe('a hand edit', () => {
  const mine = on('Bash', './mine.sh');
  const exported = async () => {
    const groups = { guard: { ...guard, SubagentStop: [on(null, 'log')] } };
    const sync = setUp(groups, {
      'ws/.gemini/settings.json': { json: { hooks: { BeforeTool: [on('^run_shell_command$', './mine.sh')] } } },
    });
    await sync.export(['gemini']);
    return sync;
  };

  test.each([
    ['block-rm.sh', 'block-all.sh', on('Bash', '"${CLAUDE_PROJECT_DIR}"/scripts/block-all.sh', { timeout: 10 })],
    ['10000', '20000', { ...GUARD, hooks: [{ ...GUARD.hooks[0], timeout: 20 }] }],
    [
      '"matcher": "^run_shell_command$",\n',
      '"matcher": "run_shell_command|write_file",\n',
      { ...GUARD, matcher: 'Bash|Write' },
    ],
  ])('of %j is kept by an export, and taken back with what the tool never had', async (from, to, expected) => {
    const sync = await exported();
    const file = `ws/${FILES.gemini}`;
    const { hooks } = sync.json(file);
    hooks.BeforeTool[1] = JSON.parse(JSON.stringify(hooks.BeforeTool[1], null, 1).replace(from, () => to));
    sync.world.write({ [file]: { json: { hooks } } });
    expect(await sync.cell('guard', 'gemini')).toMatchObject({ state: 'drifted', changedIn: 'tool' });
    expect((await sync.export(['gemini'])).files).toEqual([]);
    await sync.import('gemini', [{ kind: 'hook', id: 'guard' }]);
    expect(sync.json(OURS)).toEqual({ guard: { PreToolUse: [expected], SubagentStop: [on(null, 'log')] } });
    expect((await sync.export(['gemini'])).files).toEqual([]);
    expect((await sync.offered()).map(({ id }) => id)).toEqual(['mine']);
  });

  test('of order, or a new handler beside it, is none', async () => {
    const sync = setUp({ guard: { PreToolUse: [GUARD, on('Edit|Write', 'lint')] } });
    await sync.export(['claude-code']);
    sync.world.write({ [CLAUDE]: { json: { hooks: { PreToolUse: [on('Write|Edit', 'lint'), mine, GUARD] } } } });
    expect(await sync.cell('guard', 'claude-code')).toMatchObject({ state: 'in-sync' });
    expect(await sync.offered()).toMatchObject([{ id: 'mine', state: 'addition' }]);
  });

  test('of a matcher keeps the names that the tool lacks', async () => {
    const sync = setUp({
      a: { PreToolUse: [on('Bash|Read', 'check')], SessionStart: [on('startup|compact', 'hello')] },
    });
    await sync.export(['codex']);
    sync.replace('ws/.codex/hooks.json', '"Bash"', '"Bash|apply_patch"');
    await sync.import('codex');
    expect(sync.json(OURS).a.PreToolUse).toEqual([on('Bash|Edit|Write|Read', 'check')]);
  });

  test('is replaced in place only by overwriting', async () => {
    const sync = setUp({ guard });
    await sync.export(['claude-code']);
    sync.replace(CLAUDE, 'block-rm.sh', 'other.sh');
    await sync.export(['claude-code'], true);
    expect(sync.hooksOf('claude-code')).toEqual(guard);
  });
});

describe('import', () => {
  test('groups are named for their scripts, and equal hooks in two tools are one entry', async () => {
    const format = '$CLAUDE_PROJECT_DIR/.claude/hooks/format.sh';
    const hooks = {
      PreToolUse: [GUARD],
      PostToolUse: [
        on('Edit|Write', `bash ${format}`),
        on('Write', "jq -r '.tool_input.file_path' | xargs npx prettier -w"),
      ],
      Stop: [on(null, `${format} --all`)],
    };
    const gemini = {
      BeforeTool: [
        on('run_shell_command', '"$GEMINI_PROJECT_DIR"/scripts/block-rm.sh', { timeout: 10_000, name: 'g' }),
      ],
    };
    const sync = setUp(null, {
      [CLAUDE]: { json: { hooks } },
      'ws/.gemini/settings.json': { json: { hooks: gemini } },
    });
    await sync.adopt();
    expect(Object.keys(sync.json(OURS)).sort()).toEqual(['block-rm', 'format', 'prettier']);
    expect(Object.keys(sync.json(OURS).format)).toEqual(['PostToolUse', 'Stop']);
    expect(sync.hooksOf('claude-code')).toEqual(hooks);
    expect(sync.hooksOf('gemini').BeforeTool).toEqual(gemini.BeforeTool);
    expect((await sync.adopt()).files).toEqual([]);
  });

  test('a handler that a Claude-shaped hooks.json has is not offered', async () => {
    const sync = setUp({ hooks: guard }, { [CLAUDE]: { json: { hooks: guard } } });
    expect(await sync.offered()).toEqual([]);
  });

  test("adopt moves Cursor's hook to Claude Code's settings, and leaves what would lose by that", async () => {
    const staying = {
      preToolUse: [{ command: './strict.sh', failClosed: true }],
      afterFileEdit: [{ command: './tidy.sh' }],
    };
    const sync = setUp(null, {
      [CLAUDE]: '{ "model": "x" }',
      [CURSOR]: { json: { version: 1, hooks: { ...staying, stop: [{ command: './bye.sh' }] } } },
      'ws/.github/hooks/own.json': {
        json: { version: 1, hooks: { sessionStart: [{ type: 'command', bash: './hi.sh' }] } },
      },
      'ws/.claude/settings.local.json': { json: { hooks: { Stop: [on(null, './private.sh')] } } },
    });
    const { notes } = await sync.adopt();
    expect(Object.keys(sync.json(OURS))).toEqual(['bye', 'tidy']);
    expect(sync.hooksOf('claude-code')).toEqual({ Stop: [on(null, './bye.sh')] });
    expect(sync.hooksOf('cursor')).toEqual(staying);
    for (const why of ['failClosed', 'private to you', 'cloud agent']) expect(notes.join()).toContain(why);
    expect((await sync.adopt()).files).toEqual([]);
  });

  test("Copilot's own spelling of an event stays when its hook is updated", async () => {
    const file = 'ws/.github/hooks/own.json';
    const handler = { type: 'command', matcher: 'bash', bash: './check.sh', powershell: './check.ps1', timeoutSec: 5 };
    const sync = setUp(null, { [file]: { json: { version: 1, hooks: { preToolUse: [handler] } } } });
    await sync.import('vscode');
    expect(sync.json(OURS).check.PreToolUse).toEqual([
      on('Bash', './check.sh', { timeout: 5, powershell: './check.ps1' }),
    ]);
    sync.replace(OURS, '"timeout": 5', '"timeout": 9');
    await sync.export(['vscode']);
    expect(sync.json(file).hooks).toEqual({ preToolUse: [{ ...handler, timeoutSec: 9 }] });
  });

  test("a relative script of the user's Cursor hook stays the user's", async () => {
    const hooks = { stop: [{ command: './hooks/bye.sh' }] };
    const sync = setUp(null, { 'home/.cursor/hooks.json': { json: { version: 1, hooks } } }, 'global');
    await sync.import('cursor');
    await sync.export(['cursor', 'gemini']);
    expect(sync.hooksOf('cursor')).toEqual(hooks);
    expect(sync.hooksOf('gemini').AfterAgent[0].hooks[0].command).toMatch(/^cd "\$HOME\/\.cursor"/);
  });

  test('a literal secret is not imported, counts as in sync with a variable, and is never replaced', async () => {
    const call = (token: string, more = {}) => ({
      Stop: [on(null, `curl -H "Authorization: Bearer ${token}" x.test`, more)],
    });
    const sync = setUp(null, { [CLAUDE]: { json: { hooks: call(TOKEN) } } });
    expect(await sync.offered()).toMatchObject([{ state: 'impossible' }]);
    expect(JSON.stringify(await sync.adopt())).not.toContain(TOKEN);
    sync.world.write({ [OURS]: { json: { curl: call('$TOKEN') } } });
    expect(await sync.cell('curl', 'claude-code')).toMatchObject({ state: 'in-sync' });
    for (const groups of [{ curl: call('$TOKEN') }, { curl: call('$TOKEN', { timeout: 3 }) }, {}]) {
      sync.world.write({ [OURS]: { json: groups } });
      expect((await sync.export(['claude-code'], true)).files).toEqual([]);
    }
  });

  test('a time limit that is no number, and a matcher that picks nothing, are named', async () => {
    const hooks = { AfterAgent: [on(null, './a.sh', { timeout: '5000' })], BeforeTool: [on('REPLACE', './b.sh')] };
    const sync = setUp(null, { 'ws/.gemini/settings.json': { json: { hooks } } });
    expect(await sync.offered()).toMatchObject([
      { id: 'a', dropped: [expect.stringContaining('time limit')] },
      { id: 'b', state: 'impossible', detail: expect.stringContaining('REPLACE') },
    ]);
  });

  test('a file that cannot be read is named, and nothing is written over it', async () => {
    const sync = setUp({ guard }, { [CLAUDE]: '{ "hooks": "none" }' });
    await expect(sync.export(['claude-code'])).rejects.toThrow(/settings\.json.*"hooks" must be/);
  });
});

const handler = fc.record({
  event: fc.constantFrom('PreToolUse', 'PostToolUse', 'SessionStart', 'Stop', 'PreCompact', 'afterFileEdit'),
  matcher: fc.constantFrom(
    null,
    '*',
    'Bash',
    'Edit',
    'Write|Read',
    'mcp__a__.*',
    'Web.*',
    'startup|clear',
    'auto',
    '(a)+',
  ),
  command: fc.constantFrom(
    './a.sh',
    './a.sh --b',
    'echo "é"',
    '$CLAUDE_PROJECT_DIR/b.py',
    'sh "${CLAUDE_PROJECT_DIR}/c"',
  ),
  more: fc.constantFrom({}, { timeout: 5 }, { timeout: 1.5 }, { statusMessage: 'Wait' }, { async: true }),
});
const toEvents = (handlers) =>
  Object.fromEntries(
    [...Map.groupBy(handlers, ({ event }) => event)].map(([event, each]) => [
      event,
      each.map(({ matcher, command, more }) => on(matcher, command, more)),
    ]),
  );
const groups = fc.dictionary(
  fc.constantFrom('a', 'b', 'c'),
  fc.array(handler, { minLength: 1, maxLength: 4 }).map(toEvents),
  {
    minKeys: 1,
  },
);

test.each(TOOLS)('%s: an export is stable and offers nothing, and an import of it rewrites nothing', async (tool) => {
  let imports = 0;
  const property = fc.asyncProperty(
    groups,
    groups,
    fc.constantFrom('workspace', 'global'),
    async (first, second, scope) => {
      const sync = setUp(first, {}, scope);
      const top = scope === 'global' ? 'home' : 'ws';
      await sync.export([tool]);
      sync.world.write({ [`${top}/.agents/hooks.json`]: { json: second } });
      await sync.export([tool]);
      expect((await sync.export([tool], true)).files).toEqual([]);
      expect(await sync.offered()).toEqual([]);

      const name = `${top}/${scope === 'global' ? FILES[tool].replace('.github', '.copilot') : FILES[tool]}`;
      if (!sync.world.exists(name)) return;
      const other = setUp(null, { [name]: sync.world.read(name) }, scope);
      await other.import(tool);
      imports++;
      expect(await other.offered()).toEqual([]);
      expect((await other.export([tool], true)).files).toEqual([]);
    },
  );
  await fc.assert(property, { seed: 15, numRuns: 6 });
  expect(imports).toBeGreaterThan(1);
});
