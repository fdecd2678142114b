// No import or export widens what an agent or a server may use. Each tool's rules are written out here from its own
// documentation, apart from the code under test.
import * as fc from 'fast-check';
import { dump, load } from 'js-yaml';
import { parse, stringify } from 'smol-toml';
import { expect, test } from 'vitest';
import { serverOffers } from '../../shared/tool-limits.ts';
import { createWorld } from '../support/world.ts';
import { EXPORTABLE, mayUse, servers, syncIn } from './support.ts';

/** Each call, with its tool's name in Claude Code, Gemini CLI and OpenCode, and the names that give it in VS Code. */
const CALLS = [
  ['read_file', 'Read', 'read_file', 'read', ['read']],
  ['list_files', 'Glob', 'glob', 'glob', ['search', 'search/fileSearch']],
  ['search_files', 'Grep', 'grep_search', 'grep', ['search', 'search/textSearch']],
  ['write_file', 'Write', 'write_file', 'edit', ['edit', 'edit/createFile']],
  ['edit_file', 'Edit', 'replace', 'edit', ['edit', 'edit/editFiles']],
  ...['git diff HEAD', 'rm x'].map((line) => [`$ ${line}`, 'Bash', 'run_shell_command', 'bash', ['execute']]),
  ...['docs.lookup', 'docs.drop', 'wiki.lookup'].map((call) => {
    const [server, tool] = call.split('.');
    const names = [`${server}/${tool}`, `${server}/*`];
    return [call, `mcp__${server}__${tool}`, `mcp_${server}_${tool}`, `${server}_${tool}`, names];
  }),
].map(([call, claude, gemini, opencode, vscode]) => ({ call, claude, gemini, opencode, vscode }));

const glob = (pattern, text) => new RegExp(`^${pattern.replaceAll('.', '\\.').replaceAll('*', '.*')}$`).test(text);
const writes = ({ call }) => /^(write|edit)_file$/.test(call);
// A read-only mode runs only the commands and the server's tools that change nothing, which these calls do not show.
const changes = (each) => writes(each) || each.call.startsWith('$') || each.call.includes('.');

const ALLOWS = {
  'claude-code'({ tools, disallowedTools, permissionMode }, each) {
    const lists = (names) =>
      (Array.isArray(names) ? names : names.split(', ')).some((name) => {
        const [, tool, only] = /^([^(]+)(?:\((.*)\))?$/.exec(name);
        return glob(tool, each.claude) && (!only || glob(only, each.call.slice(2)));
      });
    const isNamed = tools && each.call.includes('.');
    return (!tools || lists(tools)) && !lists(disallowedTools ?? []) && !(permissionMode && changes(each) && !isNamed);
  },
  codex: ({ sandbox_mode }, each) => !(sandbox_mode === 'read-only' && changes(each)),
  cursor: ({ readonly }, each) => !(readonly === true && changes(each)),
  gemini: ({ tools }, each) => !tools || tools.some((name) => glob(name, each.gemini)),
  vscode: ({ tools }, each) => !tools || tools.some((name) => each.vscode.includes(name)),
  opencode({ permission = {} }, each) {
    const effects = Object.entries(permission).flatMap(([name, rules]) =>
      Object.entries(typeof rules === 'string' ? { '*': rules } : rules).flatMap(([pattern, effect]) =>
        glob(name, each.opencode) && glob(pattern, each.call.slice(2)) ? [effect] : [],
      ),
    );
    return effects.at(-1) !== 'deny';
  },
};

const FILES = {
  'claude-code': '.claude/agents/N.md',
  codex: '.codex/agents/N.toml',
  cursor: '.cursor/agents/N.md',
  gemini: '.gemini/agents/N.md',
  vscode: '.github/agents/N.agent.md',
  opencode: '.opencode/agents/N.md',
};
const fileOf = (tool, index) => `ws/${FILES[tool].replace('N', `a${index}`)}`;
const agentText = (keys) => `---\n${dump({ description: 'Looks.', ...keys })}---\nLook.\n`;

const some = (names) => fc.shuffledSubarray([...new Set(names)], { maxLength: 4 });
const sparse = (shape) =>
  fc
    .subarray(Object.keys(shape), { maxLength: Math.min(3, Object.keys(shape).length) })
    .chain((keys) => fc.record(Object.fromEntries(keys.map((key) => [key, shape[key]]))));
const CLAUDE = [...CALLS.map(({ claude }) => claude), 'Bash(git diff *)', 'Bash(rm *)', 'mcp__docs__*'];
const GEMINI = [...CALLS.map(({ gemini }) => gemini), 'mcp_docs_*', 'mcp_*'];
const VSCODE = CALLS.flatMap(({ vscode }) => vscode);
const effect = fc.constantFrom('allow', 'ask', 'deny', 'deny');
const ordered = (keys, value) =>
  fc
    .uniqueArray(fc.tuple(fc.constantFrom(...keys), value), { selector: ([key]) => key, maxLength: 4 })
    .map(Object.fromEntries);
const permission = fc
  .tuple(
    ordered(['*', 'docs_*', '*_drop', ...CALLS.map(({ opencode }) => opencode)], effect),
    fc.option(ordered(['*', 'git *', 'git diff *', 'rm *'], effect)),
  )
  .map(([rules, bash]) => (bash ? { ...rules, bash } : rules));

const THEIRS = {
  'claude-code': sparse({ tools: some(CLAUDE), disallowedTools: some(CLAUDE), permissionMode: fc.constant('plan') }),
  codex: sparse({ sandbox_mode: fc.constantFrom('read-only', 'workspace-write') }),
  cursor: sparse({ readonly: fc.boolean() }),
  gemini: sparse({ tools: some(GEMINI) }),
  vscode: sparse({ tools: some(VSCODE) }),
  opencode: fc.record({ permission }),
};
const names = some([...CLAUDE, ...GEMINI, ...VSCODE, 'docs.*', 'docs.drop', 'docs_*', 'drop', 'shell(git *)', '*']);
const OURS = sparse({
  tools: names,
  disallowedTools: names,
  readonly: fc.boolean(),
  permission,
  mcpServers: fc.subarray(['docs', 'wiki']),
  toolConfig: sparse({ disabledTools: names, disabledServers: fc.subarray(['docs']), enabledBuiltinTools: names }),
});
const WRITES = sparse({ readonly: fc.boolean(), disallowedTools: fc.subarray(['Write', 'Edit', 'Bash']) });
const SERVERS = { 'ws/.agents/mcp.json': servers({ docs: { command: 'x' }, wiki: { command: 'x' } }) };
// A world costs more than an entry in it, so each holds many.
const batch = (item) => fc.array(item, { minLength: 35, maxLength: 35 });

async function inWorld(files, work) {
  const world = createWorld(files);
  try {
    await work(world, syncIn(world));
  } finally {
    world.dispose();
  }
}

test.each(EXPORTABLE)('an agent exported to %s may use no more than here', async (tool) => {
  let limited = 0;
  const property = fc.asyncProperty(batch(fc.oneof(OURS, OURS, WRITES)), (all) => {
    const files = all.map((keys, index) => [`ws/.agents/agents/a${index}.md`, agentText(keys)]);
    return inWorld({ ...SERVERS, ...Object.fromEntries(files) }, async (world, tools) => {
      await tools.export([tool]);
      for (const { kind, id, fields, status } of await tools.entries()) {
        expect(status).toBe('effective');
        if (kind !== 'agent' || !world.exists(fileOf(tool, id.slice(1)))) continue;
        const text = world.read(fileOf(tool, id.slice(1)));
        const keys = tool === 'codex' ? parse(text) : load(text.split('---')[1]);
        const denied = CALLS.filter(({ call }) => !mayUse(fields, call));
        expect(
          denied.filter((each) => ALLOWS[tool](keys, each)),
          text,
        ).toEqual([]);
        limited += Number(denied.length > 0);
      }
      expect((await tools.export([tool], true)).files).toEqual([]);
    });
  });
  await fc.assert(property, { seed: 10, numRuns: 4 });
  expect(limited).toBeGreaterThan(3);
});

test.each(EXPORTABLE)('an agent imported from %s may use no more than there', async (tool) => {
  let limited = 0;
  const property = fc.asyncProperty(batch(THEIRS[tool]), (all) => {
    const text = (keys) =>
      tool === 'codex' ? stringify({ developer_instructions: 'Look.', ...keys }) : agentText(keys);
    const files = all.map((keys, index) => [fileOf(tool, index), text(keys)]);
    return inWorld({ ...SERVERS, ...Object.fromEntries(files) }, async (_world, tools) => {
      await tools.import(tool);
      const agents = (await tools.entries()).filter(({ kind }) => kind === 'agent');
      expect(agents).toHaveLength(all.length);
      for (const { id, fields } of agents.filter(({ status }) => status !== 'disabled')) {
        const denied = CALLS.filter((each) => !ALLOWS[tool](all[id.slice(1)], each));
        expect(denied.filter(({ call }) => mayUse(fields, call))).toEqual([]);
        limited += Number(denied.length > 0);
      }
    });
  });
  await fc.assert(property, { seed: 10, numRuns: 2 });
  expect(limited).toBeGreaterThan(3);
});

const SERVER_FILES = {
  'claude-code': ['.mcp.json', 'mcpServers'],
  codex: ['.codex/config.toml', 'mcp_servers', 'enabled_tools', 'disabled_tools'],
  cursor: ['.cursor/mcp.json', 'mcpServers'],
  gemini: ['.gemini/settings.json', 'mcpServers', 'includeTools', 'excludeTools'],
  vscode: ['.vscode/mcp.json', 'servers'],
  opencode: ['opencode.json', 'mcp'],
};

test.each(EXPORTABLE)('a server exported to %s, and imported again, offers no more than at first', async (tool) => {
  const TOOLS = ['get', 'get_all', 'drop'];
  const list = fc.subarray([...TOOLS, 'get*', '*']);
  const limits = sparse({ enabledTools: list, include_tools: list, disabled_tools: list, excludeTools: list });
  let exported = 0;
  const property = fc.asyncProperty(batch(limits), (all) => {
    const own = Object.fromEntries(all.map((keys, index) => [`s${index}`, { command: 'x', ...keys }]));
    const withheld = (id) =>
      TOOLS.filter((name) =>
        Object.entries(all[id.slice(1)]).some(
          ([key, patterns]) => patterns.some((each) => glob(each, name)) === /^(dis|ex)/.test(key),
        ),
      );
    return inWorld({ 'ws/.agents/mcp.json': servers(own) }, async (world, tools) => {
      await tools.export([tool]);
      const [file, root, allow, deny] = SERVER_FILES[tool];
      const written = world.exists(`ws/${file}`)
        ? (tool === 'codex' ? parse : JSON.parse)(world.read(`ws/${file}`))[root]
        : {};
      const settings = (name) => (world.exists(`ws/${name}`) ? JSON.parse(world.read(`ws/${name}`)) : {});
      const isDenied = (id, name) =>
        (settings('.claude/settings.json').permissions?.deny ?? []).some((rule) => glob(rule, `mcp__${id}__${name}`)) ||
        Object.keys(settings('opencode.json').permission ?? {}).some((rule) => glob(rule, `${id}_${name}`));
      for (const [id, server] of Object.entries(written)) {
        const isOffered = (name) =>
          (server[allow]?.includes(name) ?? true) && !server[deny]?.includes(name) && !isDenied(id, name);
        expect(withheld(id).filter(isOffered)).toEqual([]);
        exported += 1;
      }
      world.remove('ws/.agents');
      await tools.import(tool);
      for (const { id, fields } of (await tools.entries()).filter(({ status }) => status !== 'disabled'))
        expect(withheld(id).filter((name) => serverOffers(fields, name))).toEqual([]);
    });
  });
  await fc.assert(property, { seed: 10, numRuns: 2 });
  expect(exported).toBeGreaterThan(3);
});
