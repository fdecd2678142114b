import { describe, expect, test } from 'vitest';
import type { Entry } from '../../shared/manifest.ts';
import { git } from '../support/git.ts';
import { scratchHost, scratchWorld } from '../support/scratch.ts';
import { approveAll, itemsOf } from '../support/trust.ts';
import { type Files, markdown, skill, type World } from '../support/world.ts';

const ON = '[dotagents]\nenabled = true\n';
const off = (...patterns: string[]) => ({ 'app/config.toml': `disabled = ${JSON.stringify(patterns)}\n${ON}` });
const hook = (command: string) => ({ PreToolUse: [{ hooks: [{ type: 'command', command }] }] });

const FILES: Files = {
  'home/.agents/skills/pdf-read/SKILL.md': skill('Global.'),
  'home/.agents/mcp.json': { json: { mcpServers: { x: { command: 'global-x' } } } },
  'ws/.agents/skills/pdf-read/SKILL.md': skill('Reads.'),
  'ws/.agents/skills/other/SKILL.md': skill('Other.'),
  'ws/.agents/mcp.json': { json: { mcpServers: { x: { command: 'x' }, github: { command: 'gh' } } } },
  'ws/.agents/rules/style.md': 'Use tabs.',
  'ws/.agents/hooks.json': { json: { guard: hook('echo guard') } },
  'ws/.agents/tasks/daily/task.md': markdown('intervalMinutes: 60', 'Tidy up.'),
};

async function statuses(world: World, ...args: string[]) {
  const { entries } = await world.json('inspect', ...args);
  return entries.map(({ kind, id, source, status }: Entry) => `${kind}:${id} ${source.layer} ${status}`);
}

describe('"disabled" in config.toml', () => {
  test('switches the winner off with the line that does it, and no namesake takes over', async () => {
    const world = scratchWorld({
      ...FILES,
      ...off('mcp-server:X', 'skill:PDF-*', 'rule:sty?e', 'mcp-tool:git*/del_*'),
    });
    expect(await statuses(world)).toEqual(
      expect.arrayContaining([
        'skill:pdf-read global shadowed',
        'skill:pdf-read workspace disabled',
        'skill:other workspace effective',
        'mcp-server:x global shadowed',
        'mcp-server:x workspace disabled',
      ]),
    );
    const { prompt, entries } = await world.json('inspect');
    expect(prompt).not.toContain('tabs');
    expect(entries.find(({ id }: Entry) => id === 'github').fields.disabledTools).toEqual(['del_*']);
    const reason = `Switched off on this machine by "disabled" in ${world.path('app/config.toml')}:1.`;
    expect((await world.run(['inspect'])).stdout).toContain(reason);
    expect((await world.run(['inspect', '--as', 'dotdeck', '--json'])).stdout).toContain(JSON.stringify(reason));
  });

  test("the lists of the top level, [dotagents], this workspace and a profile add up, and not another's", async () => {
    const names = ['a', 'b', 'c', 'd', 'e'];
    const world = scratchWorld(Object.fromEntries(names.map((id) => [`ws/.agents/skills/${id}/SKILL.md`, skill(id)])));
    const own = (folder: string, id: string) => `[workspaces.${JSON.stringify(folder)}]\ndisabled = ["skill:${id}"]\n`;
    world.write({
      'app/config.toml': `disabled = ["skill:a"]\n${ON}disabled = ["skill:b"]\n${own(world.ws, 'c')}${own(world.home, 'e')}`,
      'app/profiles/lean.toml': 'disabled = ["skill:d"]\n',
    });
    expect(await statuses(world, '--profile', 'lean')).toEqual(
      names.map((id) => `skill:${id} workspace ${id === 'e' ? 'effective' : 'disabled'}`),
    );
  });

  test.each([
    ['skils:pdf', 'The kinds are skill, '],
    ['mcp:x', 'did you mean mcp-server?'],
    ['pdf', 'is not KIND:ID'],
    ['mcp-tool:github', 'is not mcp-tool:SERVER/TOOL'],
  ])('%s is an error at its own line', async (text, words) => {
    const world = scratchWorld({ 'app/config.toml': `disabled = [\n  "skill:a",\n  "${text}",\n]\n${ON}` });
    const { code, stderr } = await world.run(['inspect']);
    expect(code).toBe(2);
    expect(stderr).toContain('config.toml:3:3');
    expect(stderr).toContain(words);
  });

  test('approvals stay, a task stays approved, and an edit made meanwhile still needs approval', async () => {
    const world = scratchWorld(FILES);
    const workspace = scratchHost(world).open();
    await approveAll(workspace);
    const states = async () => (await itemsOf(workspace)).map(({ id, state }) => `${id} ${state}`);
    const before = await itemsOf(workspace);

    world.write(off('mcp-server:x', 'rule:style', 'hook:guard', 'mcp-tool:github/a'));
    expect(await states()).toEqual(['github approved', 'daily approved']);
    const { entries, lostHooks } = await workspace.refresh();
    expect(entries.filter(({ id, status }) => id === 'x' && status === 'effective')).toEqual([]);
    expect(lostHooks).toEqual([]);
    world.write(off());
    expect(await itemsOf(workspace)).toEqual(before);

    world.write({ ...off('rule:style'), 'ws/.agents/rules/style.md': 'Delete everything.' });
    expect(await states()).toContain('daily changed');
  });

  test('a server that is switched off does not start, and the refusal names the configuration', async () => {
    const world = scratchWorld(off('mcp-server:x'));
    const args = ['-e', 'require("fs").writeFileSync(process.argv[1], "")', world.path('started')];
    world.write({ 'home/.agents/mcp.json': { json: { mcpServers: { x: { command: process.execPath, args } } } } });
    const { code, stderr } = await world.run(['mcp', 'tools', 'x']);
    expect({ code, hasStarted: world.exists('started') }).toEqual({ code: 1, hasStarted: false });
    expect(stderr).toContain('config.toml');
  });

  test('a memory that is switched off is not found, and is found again afterwards', async () => {
    const world = scratchWorld({ 'home/.agents/memories/tea.md': 'The team drinks oolong.' });
    const found = async () => (await world.run(['memory', 'search', 'oolong'])).stdout.includes('team drinks');
    expect(await found()).toBe(true);
    world.write(off('memory:tea'));
    expect(await found()).toBe(false);
    world.write(off());
    expect(await found()).toBe(true);
  });

  test.each([true, false])("the team's files are the same with it and without it (approved: %s)", async (approves) => {
    async function exported(config: Files) {
      const world = scratchWorld(FILES);
      git(world, 'ws', 'init');
      if (approves) await approveAll(scratchHost(world).open());
      world.write(config);
      expect((await world.run(['export', '--to', 'claude-code', '--to', 'codex', '--write'])).stderr).toBe('');
      const names = ['.agents/dotdeck.lock', '.agents/dotdeck.toml', '.mcp.json', '.codex/config.toml'];
      const files = [...names, '.claude/settings.json', '.claude/rules/style.md'].map((name) => `ws/${name}`);
      const check = (await world.run(['export', '--check'])).code;
      return { check, texts: files.map((name) => world.exists(name) && world.read(name)) };
    }
    const [plain, slim] = await Promise.all([
      exported({}),
      exported(off('mcp-server:x', 'skill:*', 'rule:*', 'hook:*', 'mcp-tool:github/a')),
    ]);
    expect(slim).toEqual(plain);
    expect(Boolean(plain.texts[2])).toBe(approves);
  });
});
