import { expect, test } from 'vitest';
import { type Found, Machine } from '../../electron/doctor/machine.ts';
import { type Files, markdown, skill } from '../support/world.ts';
import { doctorOf, hooks, namesIn, SCRIPT, servers } from './support.ts';

const json = (value: unknown) => ({ json: value });

test.each<[string, Files, string[]]>([
  [
    "Dotdeck's servers and hooks, approved or not, less the disabled and the shadowed",
    {
      'home/.agents/mcp.json': servers({
        same: { command: 'shadowed' },
        relative: { command: 'node', args: ['b.js'] },
        own: { command: 'node', args: ['a.js'], cwd: 'gone' },
      }),
      'ws/.agents/mcp.json': servers({
        same: { command: 'absent', env: { A: '${UNSET}', B: '${OTHER:-}' } },
        off: { command: 'disabled', enabled: false },
        files: { command: 'npx', args: ['-y', '@modelcontextprotocol/server-filesystem', '.', '~/gone'] },
        remote: { url: 'https://example.com/mcp', headers: { Authorization: 'Bearer ${env:KEY}' } },
      }),
      'ws/.agents/hooks.json': json({ guard: hooks('Stop', '$CLAUDE_PROJECT_DIR/gone.sh') }),
    },
    [
      'command absent',
      'path $CLAUDE_PROJECT_DIR/gone.sh',
      'path b.js',
      'path gone',
      'path ~/gone',
      'variable KEY',
      'variable UNSET',
    ],
  ],
  [
    "Claude Code's settings give variables, and switch servers off",
    {
      'ws/.claude/settings.json': json({ env: { GIVEN: 'x' }, disabledMcpjsonServers: ['off'] }),
      'ws/own/mine': SCRIPT,
      'ws/.mcp.json': servers({
        a: { command: 'node', cwd: 'ignored', env: { A: '${GIVEN}', B: '${UNSET}', C: '$BARE', D: '${X:-d}' } },
        off: { command: 'disabled' },
        path: { command: 'mine', env: { PATH: 'own:${PATH}' } },
        bridge: { command: 'npx', args: ['mcp-remote', 'Authorization:${HEADER}'], env: { HEADER: 'x' } },
        line: { command: 'npx -y thing' },
      }),
      'home/.claude.json': servers({ user: { command: 'absent' } }),
      'ws/.claude/skills/s/SKILL.md': markdown(
        'description: S\nhooks:\n  Stop:\n    - hooks:\n        - command: of-skill',
      ),
    },
    ['command absent', 'command npx …', 'command of-skill', 'variable UNSET'],
  ],
  [
    "Claude Code gives a server the project's folder, but fills it in for a plugin alone",
    {
      'ws/ok.sh': SCRIPT,
      'ws/.mcp.json': servers({
        bare: { command: '${CLAUDE_PROJECT_DIR}/ok.sh' },
        editor: { command: '${workspaceFolder}/ok.sh' },
      }),
    },
    ['variable CLAUDE_PROJECT_DIR', 'variable workspaceFolder'],
  ],
  [
    "the project's folder is there with a default, in a shell, in a plugin and in a hook",
    {
      'ws/ok.sh': SCRIPT,
      'ws/.mcp.json': servers({
        fallback: { command: '${CLAUDE_PROJECT_DIR:-.}/ok.sh' },
        shell: { command: 'sh', args: ['-c', '${CLAUDE_PROJECT_DIR}/ok.sh'] },
      }),
      'home/.claude/skills/p/.claude-plugin/plugin.json': json({ name: 'p' }),
      'home/.claude/skills/p/.mcp.json': servers({ s: { command: '${CLAUDE_PROJECT_DIR}/ok.sh' } }),
      'ws/.claude/settings.json': json({
        hooks: { Stop: [{ hooks: [{ type: 'command', command: '${CLAUDE_PROJECT_DIR}/ok.sh', args: ['${TEXT}'] }] }] },
      }),
    },
    [],
  ],
  [
    "a sub-agent's own servers and hooks",
    {
      'ws/.claude/agents/a.md': markdown(`name: a\ndescription: A
mcpServers:\n  - by-name\n  - own:\n      command: of-claude\n      args: ["\${TEXT}"]
hooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: of-hook`),
      'ws/.gemini/agents/b.md': markdown(
        'name: b\ndescription: B\nmcp_servers:\n  own:\n    command: of-gemini\n    env:\n      A: $UNSET',
      ),
    },
    ['command of-claude', 'command of-gemini', 'command of-hook', 'variable UNSET'],
  ],
  [
    'disableAllHooks switches hooks off',
    {
      'home/.claude/settings.json': json({ hooks: hooks('Stop', 'absent') }),
      'ws/.claude/settings.json': json({ disableAllHooks: true }),
    },
    [],
  ],
  [
    "a plugin's paths start at its folder",
    {
      'home/.claude/skills/p/.claude-plugin/plugin.json': json({ name: 'p' }),
      'home/.claude/skills/p/ok.sh': SCRIPT,
      'home/.claude/skills/p/hooks/hooks.json': json({
        hooks: hooks('Stop', '${CLAUDE_PLUGIN_ROOT}/ok.sh', '${CLAUDE_PLUGIN_ROOT}/gone.sh'),
      }),
      'home/.claude/skills/p/.mcp.json': servers({
        s: { command: '${CLAUDE_PLUGIN_ROOT}/ok.sh', env: { A: '${user_config.key}' } },
      }),
    },
    ['path ${CLAUDE_PLUGIN_ROOT}/gone.sh'],
  ],
  [
    'Codex names its variables, merges its servers, and sets no variable for the project',
    {
      'home/.codex/.env': 'IN_FILE=1\n',
      'home/.codex/config.toml': '[mcp_servers.a]\ncommand = "replaced"\nenv_vars = ["PASSED", "IN_FILE"]\n',
      'ws/.codex/config.toml': `[mcp_servers.a]\ncommand = "node"\nargs = ["\${LITERAL}"]
[mcp_servers.b]\nurl = "https://example.com"\nbearer_token_env_var = "BEARER"\nenv_http_headers = { X = "HEADER" }
[mcp_servers.c]\ncommand = "disabled"\nenabled = false\n`,
      'ws/.codex/hooks.json': json({ hooks: hooks('Stop', '"$CLAUDE_PROJECT_DIR"/x.sh') }),
    },
    ['variable BEARER', 'variable CLAUDE_PROJECT_DIR', 'variable HEADER', 'variable PASSED'],
  ],
  [
    'Gemini CLI reads .env, and bare references',
    {
      'ws/.env': 'IN_FILE=1\n',
      'ws/ok.sh': SCRIPT,
      'ws/.gemini/settings.json': json({
        mcpServers: {
          a: { command: 'node', env: { A: '$IN_FILE', B: '$BARE', C: '${BRACED}', D: 'pa$SWORD', E: '${X:-d}' } },
        },
        hooks: hooks('BeforeTool', '$GEMINI_PROJECT_DIR/ok.sh $IN_FILE', 'disabled'),
        hooksConfig: { disabled: ['disabled'] },
      }),
    },
    ['variable BARE', 'variable BRACED'],
  ],
  [
    'OpenCode has its own references',
    {
      'ws/opencode.json': json({
        mcp: { a: { type: 'local', command: ['node', 'gone.js'], environment: { A: '{env:UNSET}', B: '${LITERAL}' } } },
      }),
      'home/.config/opencode/opencode.json': json({
        mcp: { b: { type: 'remote', url: 'https://example.com', headers: { A: '{file:~/key}' } } },
      }),
    },
    ['path gone.js', 'path ~/key', 'variable UNSET'],
  ],
  [
    "the editors fill in their own variables, and run this platform's command",
    {
      'ws/a.js': '',
      'ws/.vscode/mcp.json': json({
        servers: {
          a: {
            command: 'node',
            args: ['${workspaceFolder}${/}a.js'],
            envFile: '${workspaceFolder}/.env',
            env: { A: '${input:key}', B: '${env:UNSET}' },
          },
        },
      }),
      'ws/.github/hooks/h.json': json({
        hooks: { Stop: [{ command: 'other', linux: 'absent', osx: 'absent', windows: 'other' }] },
      }),
      'ws/.cursor/mcp.json': servers({ a: { command: 'npx -y thing' } }),
      'home/.cursor/hooks.json': json({
        version: 1,
        hooks: { stop: [{ command: './ok.sh' }], invented: [{ command: 'never' }] },
      }),
      'home/.cursor/ok.sh': SCRIPT,
    },
    ['command absent', 'path ${workspaceFolder}/.env', 'variable UNSET'],
  ],
  [
    'Claude Desktop expands nothing',
    Object.fromEntries(
      ['.config', 'Library/Application Support'].map((folder) => [
        `home/${folder}/Claude/claude_desktop_config.json`,
        servers({ a: { command: 'absent', env: { A: '${LITERAL}' } } }),
      ]),
    ),
    ['command absent'],
  ],
  [
    'links among the agent files',
    {
      'ws/CLAUDE.md': { link: 'AGENTS.md' },
      'ws/.cursor': { link: 'gone-folder' },
      'ws/.agents/skills/s/SKILL.md': skill('S'),
      'ws/.agents/skills/s/scripts/run': { link: '/ws/gone-script' },
      'home/.claude/skills/old': { link: '../../gone-skill' },
      'home/.claude/debug/latest': { link: 'no-agent-file' },
      'ws/src/other': { link: 'no-agent-file' },
    },
    ['link AGENTS.md', 'link gone-folder', 'link gone-script', 'link ~/gone-skill'],
  ],
])('%s', async (_, files, expected) => {
  expect(namesIn(await doctorOf(files))).toEqual(expected);
});

test('one cause is one finding, with each line, entry and tool', async () => {
  const { missing, examined } = await doctorOf({
    'ws/.agents/mcp.json': servers({ a: { args: ['x'], command: 'uvx' } }),
    'ws/.mcp.json': servers({ b: { command: 'uvx' } }),
    'ws/.vscode/mcp.json': json({ servers: {} }),
    'ws/.claude/settings.json': json({
      hooks: hooks('Stop', 'sh .claude/hooks/a.sh', '$CLAUDE_PROJECT_DIR/.claude/hooks/b.sh'),
    }),
    'ws/.claude/skills/a': { link: '../../shared/a' },
    'ws/.claude/skills/b': { link: '../../shared/b' },
  });
  expect(examined).toMatchObject({ servers: 2, hooks: 2 });
  expect(missing).toMatchObject([
    {
      name: 'uvx',
      advice: expect.stringContaining('Install uv'),
      places: [
        { line: 7, entry: { id: 'a' }, tools: ['dotdeck'] },
        { line: 4, entry: { id: 'b' }, tools: ['claude-code', 'vscode'] },
      ],
    },
    { kind: 'path', name: '.claude/hooks', places: [{ line: 8 }, { line: 12 }] },
    {
      kind: 'link',
      name: 'shared',
      tools: ['claude-code'],
      places: [{ written: 'shared/a' }, { written: 'shared/b' }],
    },
  ]);
});

test("no variable's value is in the report", async () => {
  const report = await doctorOf(
    {
      'ws/.mcp.json': servers({
        a: { command: '${TOOL}' },
        b: { command: 'node', args: ['${FOLDER}/a.js'] },
        c: { command: 'node', args: ['${FOLDER}/b.js'] },
        d: { command: 'sh', args: ['-c', 'cd ${FOLDER}'] },
      }),
      'ws/.agents/hooks.json': json({ h: hooks('Stop', 'echo $API_TOKEN') }),
    },
    { TOOL: 'private-tool', FOLDER: '/private-folder/below', API_TOKEN: 'private-8f3kQ92mZx71Lp' },
  );
  expect(namesIn(report)).toEqual(['command ${TOOL}', 'path ${FOLDER}', 'variable API_TOKEN']);
  expect(report.missing.at(-1)?.message).toContain('gives none to a hook');
  expect(JSON.stringify(report)).not.toContain('private-');
});

test('a variable or a ~ that the tool does not hand on is told from one that is not there', async () => {
  const headers = { A: 'Bearer $UNSET', B: '${SET} $UNLISTED' };
  const http = { type: 'http', url: 'https://example.com', headers, allowedEnvVars: ['UNSET', 'SET'] };
  const { missing, notJudged } = await doctorOf(
    {
      'home/ok.sh': SCRIPT,
      'home/.claude/settings.json': json({ env: { EARLY: 'x' } }),
      'ws/.claude/settings.json': json({ env: { LATE: 'x' }, hooks: { Stop: [{ hooks: [http] }] } }),
      'ws/.mcp.json': servers({
        tilde: { command: '~/ok.sh' },
        given: { command: 'node', env: { A: '${EARLY}', B: '${LATE}' } },
        shell: { command: 'sh', args: ['-c', '~/ok.sh'] },
        files: { command: 'npx', args: ['@modelcontextprotocol/server-filesystem', '~'] },
      }),
      'ws/.codex/config.toml': `[mcp_servers.a]\ncommand = "sh"\nargs = ["-c", "$HOME/ok.sh $SET $KEPT"]\nenv_vars = ["SET"]
[mcp_servers.b]\ncommand = "node"\nargs = ["\${HOME}/a.js"]\n`,
    },
    { SET: 'x', UNLISTED: 'x', KEPT: 'x' },
  );
  expect(missing.map(({ message, advice }) => `${message} ${/"\w+"/.exec(advice) ?? ''}`.trim())).toEqual([
    '~/ok.sh is not found, since "~" is not expanded there by Claude Code.',
    '${HOME}/a.js is not found, since a variable is not expanded there by Codex.',
    'The variable UNSET is not set.',
    'The variable UNLISTED is not passed on by Claude Code. "allowedEnvVars"',
    'The variable KEPT is not passed on by Codex. "env_vars"',
  ]);
  expect(notJudged).toEqual([
    expect.stringMatching(/given \(\.mcp\.json:\d+\), LATE is set by the project's settings/),
  ]);
});

test('what cannot be known is said, and is not missing', async () => {
  const { missing, notJudged } = await doctorOf({
    'ws/.mcp.json': servers({ share: { command: '\\\\host.invalid\\share\\run.exe' } }),
    'ws/.vscode/mcp.json': json({ servers: { asked: { command: 'node', args: ['${input:folder}/a.js'] } } }),
    'ws/.claude/settings.json': '{ broken',
  });
  expect(missing).toEqual([]);
  expect(notJudged.join('\n')).toMatch(/share.*another machine.*asked.*\$\{input:folder\}.*settings\.json is refused/s);
});

test('Windows finds a program by the endings in PATHEXT', () => {
  class WithNpx extends Machine {
    override find = (file: string): Found =>
      file.toLowerCase() === 'c:\\node\\npx.cmd'
        ? { type: 'file', realPath: file }
        : { type: 'absent', cause: file, realPath: file, isLink: false };
  }
  const isOnPath = (name: string, PATHEXT?: string) =>
    new WithNpx('win32', []).isOnPath(name, { PATH: 'C:\\other;"C:\\node"', PATHEXT }, '');
  expect([isOnPath('npx'), isOnPath('npx', '.EXE;.CMD'), isOnPath('npx.cmd', '.EXE')]).toEqual([true, true, true]);
  expect([isOnPath('npx', '.EXE'), isOnPath('npm')]).toEqual([false, false]);
});

test("Windows does not look in a PATH's folders on a network", () => {
  const machine = new Machine('win32', []);
  expect(machine.isOnPath('npx', { PATH: '\\\\host.invalid\\tools' }, '')).toBe(null);
  expect(machine.isOnPath('npx', { PATH: 'C:\\absent' }, '')).toBe(false);
});
