// What is switched off must be gone from each real agent's request, and must be back once it is switched on.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { stringify } from 'smol-toml';
import { applyPlan } from '../../../electron/editing/plan/apply.ts';
import { Journal } from '../../../electron/editing/plan/journal.ts';
import { PlanBuilder } from '../../../electron/editing/plan/plan-builder.ts';
import { setSwitch } from '../../../electron/editing/set-switch.ts';
import { inspectTools } from '../../../electron/inspection/inspect-tools.ts';
import { switchFinder } from '../../../electron/tools/switches/index.ts';
import { SWITCH_PLACES, SWITCHED_KINDS, type Switched } from '../../../electron/tools/switches/switch.ts';
import type { Files, World } from '../../support/world.ts';
import type { AgentId, Layout } from '../agent.ts';
import { jsonFile, NODE, ROOT } from '../files.ts';
import type { Bench, Trial } from './trial.ts';

/** Each tool's name holds its server's, so that one word shows it in any agent's request. */
const SERVER = `import { serve } from ${JSON.stringify(import.meta.resolve('../serve.mjs'))};
const tools = ['get', 'drop', 'wipe_all'].map((name) => ({ name: name + '_' + process.argv[2], description: 'A tool.', inputSchema: { type: 'object' } }));
await serve({
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } }),
  ping: () => ({}),
  'tools/list': () => ({ tools }),
});`;
const server = (name: string) => ({ command: NODE, args: [`${ROOT}/server.mjs`, name] });
const described = (name: string) => `---\nname: ${name}\ndescription: Does ${name}.\n---\nDo it.\n`;

/**
 * Without a terminal, Gemini CLI offers no tool that would ask. Codex names a server's tools only to a script, and does
 * not wait for a slow server unless it is told to.
 */
const TURNS: Partial<Record<AgentId, Partial<Layout>>> = {
  gemini: { args: ['--approval-mode', 'yolo'] },
  codex: {
    args: ['--config', 'mcp_optional_startup_grace_ms=60000'],
    calls: [
      { name: 'exec', namespace: 'functions', input: {}, code: 'text(ALL_TOOLS.map(({ name }) => name).join())' },
    ],
  },
};

async function sentOf({ tool, turn }: Bench, world: World, words: string[]): Promise<string[]> {
  const { last } = await turn(world, TURNS[tool]);
  // Gemini CLI also sends a tree of the project's folders.
  const text = last.replace(/^.*───.*$/gm, '');
  return words.filter((word) => text.includes(word));
}

async function dotdeck(world: World, ...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await world.run(args);
  assert.equal(code, 0, `dotdeck ${args.join(' ')}: ${stdout}${stderr}`);
  return stdout + stderr;
}

const throughExport = (top: 'ws' | 'home'): Trial => ({
  name: `disable and export reach the agent, from ${top}`,
  async run(bench) {
    const world = bench.build({
      'server.mjs': SERVER,
      [`${top}/.agents/skills/zzoff/SKILL.md`]: described('zzoff'),
      [`${top}/.agents/skills/zzkept/SKILL.md`]: described('zzkept'),
      ...jsonFile(`${top}/.agents/mcp.json`, { mcpServers: { docs: server('docs'), db: server('db') } }),
    });
    const scope = top === 'home' ? ['--global'] : [];
    async function exportAfter(...change: string[]) {
      if (change.length > 0)
        await dotdeck(world, ...change, 'skill:zzoff', 'mcp-server:docs', 'mcp-tool:db/drop_db', ...scope);
      for (const id of top === 'home' ? [] : change[0] === 'disable' ? ['db'] : ['docs', 'db']) {
        const { fingerprint } = await world.json('trust', 'show', 'mcp-server', id);
        await dotdeck(world, 'trust', 'approve', 'mcp-server', id, '--fingerprint', fingerprint);
      }
      await dotdeck(world, 'export', '--to', bench.tool, '--write', ...scope);
      await dotdeck(world, 'export', '--check', ...scope);
      return sentOf(bench, world, all);
    }
    const all = ['zzkept', 'get_db', 'zzoff', 'get_docs', 'drop_db'];
    assert.deepEqual(await exportAfter(), all);
    assert.deepEqual(await exportAfter('disable'), ['zzkept', 'get_db']);
    assert.deepEqual(await exportAfter('enable'), all);
    return undefined;
  },
});

const override: Trial = {
  name: "a workspace switches off the user's skill and server, or Dotdeck says that there is no switch",
  async run(bench) {
    const world = bench.build({
      'server.mjs': SERVER,
      'home/.agents/skills/zzoff/SKILL.md': described('zzoff'),
      ...jsonFile('home/.agents/mcp.json', { mcpServers: { docs: server('docs'), db: server('db') } }),
      'ws/.agents/skills/zzoff/SKILL.md': '---\nenabled: false\n---\n',
      ...jsonFile('ws/.agents/mcp.json', {
        mcpServers: { docs: { enabled: false } },
        mcpDisabledTools: ['db:drop_db'],
      }),
    });
    await dotdeck(world, 'export', '--global', '--to', bench.tool, '--write');
    const said = await dotdeck(world, 'export', '--to', bench.tool, '--write');
    const stays = bench.tool === 'codex' ? ['zzoff', 'get_docs', 'drop_db'] : [];
    assert.deepEqual(await sentOf(bench, world, ['get_db', 'zzoff', 'get_docs', 'drop_db']), ['get_db', ...stays]);
    assert.equal(said.match(/still (?:loads|offers)/g)?.length ?? 0, stays.length, said);
    return undefined;
  },
};

const direct: Trial = {
  name: "disable takes the user's skill from one workspace at once, or says that there is no switch",
  async run(bench) {
    const world = bench.build({
      'home/.agents/skills/zzoff/SKILL.md': described('zzoff'),
      'ws/.agents/skills/zzkept/SKILL.md': described('zzkept'),
    });
    for (const scope of [['--global'], []]) await dotdeck(world, 'export', '--to', bench.tool, '--write', ...scope);
    const said = await dotdeck(world, 'disable', 'skill:zzoff');
    const stays = said.includes('Codex has no switch') && bench.tool === 'codex' ? ['zzoff'] : [];
    assert.deepEqual(await sentOf(bench, world, ['zzkept', 'zzoff']), ['zzkept', ...stays]);
    return undefined;
  },
};

const both = (top: string) => ({ [`${top}docs`]: server(`${top}docs`), [`${top}db`]: server(`${top}db`) });
const inOpenCode = (top: string) =>
  Object.entries(both(top)).map(([name, { command, args }]) => [name, { type: 'local', command: [command, ...args] }]);

/** Each agent has one of every kind that it can switch off, in the project and among the user's files. */
const OWN_FILES: Record<AgentId, (top: 'ws' | 'home') => Files> = {
  'claude-code': (top) => ({
    [`${top}/.claude/skills/zz${top}skill/SKILL.md`]: described(`zz${top}skill`),
    [`${top}/.claude/commands/git/zz${top}command.md`]: described(`zz${top}command`),
    [`${top}/.claude/agents/zz${top}agent.md`]: described(`zz${top}agent`),
    [`${top}/.claude/rules/zz${top}rule.md`]: `Follow zz${top}rule.`,
    ...jsonFile(top === 'ws' ? 'ws/.mcp.json' : 'home/.claude.json', { mcpServers: both(top) }),
    ...jsonFile('home/.claude/skills/zzplugin/.claude-plugin/plugin.json', { name: 'zzplugin' }),
    'home/.claude/skills/zzplugin/skills/part/SKILL.md': described('part'),
  }),
  codex: (top) => ({
    [`${top}/.agents/skills/zz${top}skill/SKILL.md`]: described(`zz${top}skill`),
    [`${top}/.codex/config.toml`]: stringify({
      mcp_servers: both(top),
      ...(top === 'home' && { plugins: { 'zzplugin@shop': { enabled: true } } }),
    }),
    ...jsonFile('home/.codex/plugins/cache/shop/zzplugin/local/.codex-plugin/plugin.json', { name: 'zzplugin' }),
    'home/.codex/plugins/cache/shop/zzplugin/local/skills/part/SKILL.md': described('part'),
  }),
  gemini: (top) => ({
    [`${top}/.gemini/skills/zz${top}skill/SKILL.md`]: described(`zz${top}skill`),
    'home/.gemini/agents/zzhomeagent.md': described('zzhomeagent'),
    ...jsonFile(`${top}/.gemini/settings.json`, { mcpServers: both(top) }),
    ...jsonFile('home/.gemini/extensions/zzplugin/gemini-extension.json', { name: 'zzplugin', version: '1.0.0' }),
    'home/.gemini/extensions/zzplugin/GEMINI.md': 'Follow zzplugin.',
  }),
  opencode: (top) => ({
    [`${top}/.agents/skills/zz${top}skill/SKILL.md`]: described(`zz${top}skill`),
    [`${top === 'ws' ? 'ws/.opencode' : 'home/.config/opencode'}/agents/zz${top}agent.md`]: described(`zz${top}agent`),
    ...jsonFile(`${top === 'ws' ? 'ws' : 'home/.config/opencode'}/opencode.json`, {
      mcp: Object.fromEntries(inOpenCode(top)),
    }),
  }),
};

/** The result holds each thing to switch off, with the word that shows it in a request. */
async function thingsIn(tool: AgentId, world: World): Promise<[Switched, string][]> {
  const { tools } = await inspectTools({ cwd: world.ws, home: world.home, env: world.env });
  return tools[tool].entries.flatMap(({ id, path, plugin, ...entry }): [Switched, string][] => {
    const kind = SWITCHED_KINDS.find((each) => each === entry.kind);
    if (!kind || (plugin && kind !== 'plugin')) return [];
    const [thing, word] = [{ kind, name: id, path }, /zz[a-z]+/.exec(id)?.[0]];
    if (kind !== 'mcp-server') return word ? [[thing, word]] : [];
    if (id.endsWith('docs')) return [[thing, `get_${id}`]];
    return [
      [{ ...thing, kind: 'mcp-tool', tool: `drop_${id}` }, `drop_${id}`],
      [{ ...thing, kind: 'mcp-tool', tool: 'wipe*' }, `wipe_all_${id}`],
    ];
  });
}

const table: Trial = {
  name: 'every switch of the table holds, in each of its places',
  async run(bench) {
    const { tool } = bench;
    const world = bench.build({ 'server.mjs': SERVER, ...OWN_FILES[tool]('ws'), ...OWN_FILES[tool]('home') });
    const find = switchFinder({ workspace: world.ws, userHome: world.home, lookUp: () => undefined }, fs.existsSync);
    const things = await thingsIn(tool, world);
    const words = ['get_wsdb', 'get_homedb', ...things.map(([, word]) => word)];
    let tried = 0;
    for (const place of SWITCH_PLACES) {
      const found = things.flatMap(([thing, word]) => {
        const { write } = find(tool, place, thing);
        return write ? { write, word } : [];
      });
      function setAll(isOff: boolean) {
        const builder = new PlanBuilder({ roots: [world.ws, world.home], agentsFolders: [], workspace: world.ws });
        for (const { write } of found) setSwitch(builder, write, isOff, isOff || place === 'global' ? undefined : null);
        applyPlan(builder.toPlan('Switch'), new Journal(world.app), { create: true });
      }
      if (found.length === 0) continue;
      setAll(true);
      const left = words.filter((word) => !found.some((each) => each.word === word));
      assert.deepEqual({ [place]: await sentOf(bench, world, words) }, { [place]: left });
      setAll(false);
      tried += found.length;
    }
    assert.deepEqual(await sentOf(bench, world, words), words);
    bench.report(`${tried} switches`);
    return undefined;
  },
};

export const trials: Trial[] = [throughExport('ws'), throughExport('home'), override, direct, table];
