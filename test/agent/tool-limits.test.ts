import { describe, expect, test } from 'vitest';
import { editToml } from '../../electron/formats/toml-edit.ts';
import { couldRun } from '../../shared/tool-limits.ts';
import { calls, EVERYTHING_SERVER, says, script, startChat, toolsOf } from '../support/agent.ts';
import { errorWithCode } from '../support/errors.ts';
import { scratchHost, scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';
import { servers, syncIn } from '../sync/support.ts';

const READERS = ['read_file', 'list_files', 'search_files'];
const DOCS = { ...EVERYTHING_SERVER, enabledTools: ['echo', 'get-sum'] };
const SERVERS = { 'home/.agents/mcp.json': servers({ docs: DOCS, my_wiki: DOCS }) };

const withAgent = (lines, files = {}) =>
  startChat({ 'ws/.agents/agents/a.md': markdown(lines, 'Look.'), ...files }, { choice: { agentId: 'a' } });

async function offered({ model, send, requests }) {
  script(model, [says('Done.')]);
  await send();
  return toolsOf(requests()[0]).filter((name) => !name.startsWith('knowledge_'));
}

describe("an agent's limit, in any tool's spelling", () => {
  test.each([
    ['disallowedTools: Write, Edit, Bash', READERS],
    ['disallowed_tools: [write_file, replace, run_shell_command]', READERS],
    ['permissionMode: plan', READERS],
    ['readonly: true', READERS],
    ['sandbox_mode: read-only', READERS],
    ['permission:\n  edit: deny\n  bash: deny', READERS],
    ['tools:\n  write: false\n  bash: false', READERS],
    ["tools: ['read', 'search']", READERS],
    ['tools: [read_file, glob, grep_search]', READERS],
    ['allowed-tools: Read Glob Grep', READERS],
    ['tools: Read Grep', ['read_file', 'search_files']],
    ['tools: "*"', [...READERS, 'write_file', 'edit_file', 'shell']],
    ['disallowedTools: Read(.env), Edit(docs/**)', ['list_files', 'shell']],
    ['disallowedTools: "*"', []],
  ])('%j', async (lines, tools) => {
    expect((await offered(await withAgent(lines))).sort()).toEqual(tools.toSorted());
  });

  test.each([
    ['tools: Read, mcp__docs__echo, mcp__my_wiki__*', ['read_file', 'docs__echo', 'my_wiki__echo', 'my_wiki__get-sum']],
    ['tools: docs/*, mcp_my_wiki_echo\ndisallowedTools: docs_get*', ['docs__echo', 'my_wiki__echo']],
    ['tools: docs.echo, shell\nreadonly: true', ['docs__echo']],
    ['readonly: true', READERS],
  ])('%j, with servers', async (lines, tools) => {
    expect(await offered(await withAgent(lines, SERVERS))).toEqual(tools);
  });

  test('the configuration takes the same names', async () => {
    const chat = await startChat(SERVERS, { settings: 'tools = ["Read Grep", "mcp__docs__echo"]' });
    expect(await offered(chat)).toEqual(['read_file', 'search_files', 'docs__echo']);
  });

  test('a denied command is refused, whatever is granted', async () => {
    const { model, send, outcomes, world } = await withAgent('disallowedTools: Bash(rm *)', { 'ws/keep.txt': '' });
    const commands = ['rm keep.txt', 'cd . && /bin/rm keep.txt', 'echo fine'];
    script(model, [calls(...commands.map((command) => ['shell', { command }])), says('Done.')]);
    await send('Go.', { grants: ['shell'] });
    expect([outcomes(), world.exists('ws/keep.txt')]).toEqual([['shell denied', 'shell denied', 'shell done'], true]);
  });
});

test.each([
  [
    'rm *',
    ['rm', 'a; rm x', 'sudo rm x', "sh -c 'rm x'", 'echo $(rm x)', 'echo `rm x`', '\\rm x', 'r"m" x', 'X=rm; $X y'],
    ['rmdir x', 'npm run form', 'echo $HOME'],
  ],
  [
    'git push *',
    ['git push', 'git -C . push origin', 'git \\\n push', 'git $VERB', 'C:\\bin\\git.exe push'],
    ['git status; echo push', 'git pushed'],
  ],
  ['*--force*', ['git push --force-with-lease'], ['git push']],
])('a denial of %j', (pattern, denied, allowed) => {
  expect([...denied, ...allowed].filter((line) => couldRun(pattern, line))).toEqual(denied);
});

describe('a server', () => {
  const poolOf = (world, env = {}) => scratchHost(world, { env }).open().servers;

  test.each([
    [{ enabledTools: ['echo'] }],
    [{ include_tools: ['echo', 'get-sum'], excludeTools: ['get-sum'] }],
    [{ includeTools: ['echo', 'get-*'], disabled_tools: ['get-*'] }],
  ])('with %j neither lists nor calls its other tools', async (limits) => {
    const pool = poolOf(
      scratchWorld({ 'home/.agents/mcp.json': servers({ docs: { ...EVERYTHING_SERVER, ...limits } }) }),
    );
    await expect(pool.call('docs', 'get-sum', { a: 1, b: 2 })).rejects.toThrow(
      errorWithCode('refused', 'switched off'),
    );
    expect((await pool.listTools('docs')).tools.map(({ name }) => name)).toEqual(['echo']);
    expect(pool.detail('docs').tools).toHaveLength(1);
  });

  test('imported from Codex starts as it does there', async () => {
    const server = {
      command: 'sh',
      args: ['-c', 'f=$0; sleep 1.5; exec "${f}" "$1"', EVERYTHING_SERVER.command, ...EVERYTHING_SERVER.args],
      env_vars: ['COLOUR', 'NOT_SET'],
      env: { PATTERN: '${COLOUR}.txt' },
      startup_timeout_sec: 60,
      tool_timeout_sec: 1.4,
    };
    const world = scratchWorld({
      'home/.codex/config.toml': editToml('', [{ at: ['mcp_servers', 'a'], value: server }]),
    });
    await syncIn(world, 'global').import('codex');
    const env = JSON.parse((await poolOf(world, { COLOUR: 'red' }).call('a', 'get-env', {})).text);
    expect([env.COLOUR, env.PATTERN, env.NOT_SET]).toEqual(['red', '${COLOUR}.txt', undefined]);
  });
});
