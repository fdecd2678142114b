import fs from 'node:fs';
import { expect, test } from 'vitest';
import { parseBudget, parseSince } from '../../electron/cli/option-values.ts';
import { scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';

const DAY = 86_400_000;
const SKILLS = ['ws/.claude/skills/release', 'ws/.claude/skills/idle', 'home/.claude/skills/notes'];

function setUp() {
  const world = scratchWorld({
    'ws/.git/HEAD': '',
    'ws/CLAUDE.md': 'Keep every change small, and test it before you commit it.\n'.repeat(40),
    'ws/.mcp.json': { json: { mcpServers: { docs: { command: 'touch', args: ['started'] } } } },
    ...Object.fromEntries(SKILLS.map((at) => [`${at}/SKILL.md`, markdown('description: Does one job.', 'Steps.')])),
  });
  const old = new Date(Date.now() - 90 * DAY);
  for (const at of SKILLS) fs.utimesSync(world.path(at, 'SKILL.md'), old, old);
  return world;
}

/** Each session lies so many days back, and by default loads the skill `release`. */
function addSessions(world, daysAgo: number[], call: object = { name: 'Skill', input: { skill: 'release' } }) {
  for (const days of daysAgo) {
    const use = { type: 'tool_use', id: `toolu_${days}`, ...call };
    const timestamp = new Date(Date.now() - days * DAY).toISOString();
    const record = { type: 'assistant', sessionId: `s${days}`, cwd: world.ws, timestamp, message: { content: [use] } };
    world.write({ [`home/.claude/projects/ws/s${days}.jsonl`]: `${JSON.stringify(record)}\n` });
  }
}

const AS_CLAUDE = ['context', '--as', 'claude-code'];
const entryOf = ({ entries }, id) => entries.find((entry) => entry.id === id);

test('with no transcript and no listing, use and a server’s cost are unknown, and nothing starts', async () => {
  const world = setUp();
  const [report, { stdout }] = await Promise.all([world.json(...AS_CLAUDE), world.run(AS_CLAUDE)]);
  expect(Object.keys(report)).toEqual(['tool', 'tokens', 'examined', 'entries']);
  expect(report.examined).toMatchObject({ sessions: 0, days: 0 });
  expect(entryOf(report, 'docs')).toMatchObject({ kind: 'mcp-server', tokens: null, uses: null, lastUsedAt: null });
  expect(entryOf(report, 'release')).toMatchObject({ path: world.path(SKILLS[0], 'SKILL.md'), uses: null });
  const known = report.entries.flatMap(({ tokens }) => tokens ?? []);
  expect(known).toEqual(known.toSorted((a, b) => b - a));
  expect(known.reduce((sum, tokens) => sum + tokens)).toBe(report.tokens);
  expect(stdout).toContain('1 server whose cost is unknown: docs');
  expect(stdout).toContain('so use is unknown');
  expect(stdout).not.toContain('dotdeck disable');
  expect(world.exists('ws/started')).toBe(false);
});

test('few sessions give counts and no advice; enough give a command that slims the context', async () => {
  const world = setUp();
  addSessions(world, [1, 2, 45]);
  const few = await world.json(...AS_CLAUDE);
  expect([few.examined.sessions, entryOf(few, 'release').uses, entryOf(few, 'idle').uses]).toEqual([2, 2, 0]);
  expect(Date.now() - Date.parse(entryOf(few, 'release').lastUsedAt)).toBeLessThan(1.5 * DAY);
  expect(entryOf(await world.json(...AS_CLAUDE, '--since', 'all'), 'release').uses).toBe(3);
  expect((await world.run(AS_CLAUDE)).stdout).not.toContain('dotdeck disable');

  addSessions(world, [3, 4, 5, 6, 7, 8, 9, 10]);
  const { stdout } = await world.run(AS_CLAUDE);
  expect(stdout).toContain('Examined 10 sessions of Claude Code on 10 days');
  const commands = [...stdout.matchAll(/^ {2}dotdeck (disable .*)$/gm)].map(([, words]) => words);
  expect(commands.toSorted()).toEqual(['disable --global skill:notes', 'disable mcp-server:docs skill:idle']);
  for (const words of commands) expect((await world.run(words.split(' '))).code).toBe(0);
  const after = await world.json(...AS_CLAUDE);
  expect(after.entries.flatMap(({ id, path }) => (path ? id : []))).toEqual(['CLAUDE.md', 'release']);
  expect(after.tokens).toBeLessThan(few.tokens);
});

test('the advice names an idle plugin whole, and of any other only the parts that have a switch', async () => {
  const names = ['idle', 'used', 'hooked'];
  const folder = (name) => `home/.claude/plugins/cache/m/${name}/1`;
  const byPlugin = (make) => Object.fromEntries(names.map((name) => [`${name}@m`, make(name)]));
  const parts = names.flatMap((name) => ['skills/a/SKILL.md', 'agents/b.md'].map((at) => `${folder(name)}/${at}`));
  const world = scratchWorld(
    Object.fromEntries(
      parts.map((at) => [at, markdown(`name: ${at.includes('agents') ? 'b' : 'a'}\ndescription: Helps.`, 'Go.')]),
    ),
  );
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: 'true' }] }] };
  const plugins = byPlugin((name) => [{ scope: 'user', installPath: world.path(folder(name)) }]);
  world.write({
    [`${folder('hooked')}/hooks/hooks.json`]: { json: { hooks } },
    'home/.claude/settings.json': { json: { enabledPlugins: byPlugin(() => true) } },
    'home/.claude/plugins/installed_plugins.json': { json: { version: 2, plugins } },
    'home/.claude/plugins/known_marketplaces.json': {
      json: { m: { source: { source: 'github', repo: 'a/b' }, installLocation: world.path('home/m') } },
    },
    'home/m/.claude-plugin/marketplace.json': {
      json: { name: 'm', plugins: names.map((name) => ({ name, source: `./${name}` })) },
    },
  });
  for (const at of parts) fs.utimesSync(world.path(at), 1, 1);
  addSessions(world, [1, 2, 3, 4, 5, 6, 7, 8, 9, 10], { name: 'Agent', input: { subagent_type: 'used:b' } });
  const [, words] = /^ {2}dotdeck (disable .*)$/m.exec((await world.run(AS_CLAUDE)).stdout);
  expect(words).toBe('disable --global plugin:idle@m agent:hooked:b');
  expect((await world.run(words.split(' '))).code).toBe(0);
  const after = await world.json(...AS_CLAUDE);
  expect(after.entries.flatMap(({ id, path }) => (path ? id : [])).sort()).toEqual(['hooked:a', 'used:a', 'used:b']);
});

test('the text explains a cut, points to the other tools, and claims no search that was not made', async () => {
  const world = setUp();
  world.write({ 'ws/.agents/skills/x/SKILL.md': markdown('name: x\ndescription: Helps.', 'Go.') });
  const [own, codex, cursor] = await Promise.all(
    ['dotdeck', 'codex', 'cursor'].map(async (tool) => (await world.run(['context', '--as', tool])).stdout),
  );
  expect(own).toContain('For Claude Code, run "dotdeck context --as claude-code".');
  expect(codex).toContain('x: Codex lists this skill to the model by its name and path alone.');
  expect(cursor).toContain("does not read Cursor's record of its sessions, so use is unknown");
  expect(cursor).not.toContain('No session');
});

test('the budget decides the exit code, and the default is Dotdeck’s agent with its built-in tools', async () => {
  const world = setUp();
  const [own, all] = await Promise.all([world.json('context'), world.json('context', '--as', 'all')]);
  expect(all.map(({ tool }) => tool)).toEqual(expect.arrayContaining(['claude-code', 'dotdeck']));
  expect(own.tool).toBe('dotdeck');
  expect(own.entries).toContainEqual(expect.objectContaining({ kind: 'built-in', path: null }));
  const [within, over] = await Promise.all(
    [own.tokens, own.tokens - 1].map((budget) => world.run(['context', '--json', '--budget', String(budget)])),
  );
  expect([within.code, over.code, JSON.parse(over.stdout).tokens]).toEqual([0, 1, own.tokens]);
  expect(over.stderr).toContain('over the budget');
  expect((await world.run(['context', '--since', 'lately'])).code).toBe(2);
});

test('periods and budgets are read as people type them', () => {
  const daysBack = (text) => Math.round((Date.now() - Number(parseSince(text))) / DAY);
  expect(['30d', '30 days', '2W', '48h'].map(daysBack)).toEqual([30, 30, 14, 2]);
  expect(parseSince('2026-01-31')).toBe(new Date(2026, 0, 31).getTime());
  expect(['8000', '8,000', '8k', '1.5K', '0'].map(parseBudget)).toEqual([8000, 8000, 8000, 1500, 0]);
  for (const text of ['', '30', '0d', '-1d', '3m', '2026-02-31']) expect(() => parseSince(text)).toThrow('such as');
  for (const text of ['', '-1', '8.5', '8,00', 'many']) expect(() => parseBudget(text)).toThrow('such as');
});
