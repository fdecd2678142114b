import fs from 'node:fs';
import { expect, test } from 'vitest';
import { applyPlan } from '../../electron/editing/plan/apply.ts';
import { Journal } from '../../electron/editing/plan/journal.ts';
import { PlanBuilder } from '../../electron/editing/plan/plan-builder.ts';
import { setSwitch } from '../../electron/editing/set-switch.ts';
import { inspectTools } from '../../electron/inspection/inspect-tools.ts';
import { switchFinder } from '../../electron/tools/switches/index.ts';
import type { Switched, SwitchPlace } from '../../electron/tools/switches/switch.ts';
import type { LoadingToolId } from '../../shared/loading.ts';
import { errorWithCode } from '../support/errors.ts';
import { scratchWorld } from '../support/scratch.ts';
import { type Files, markdown } from '../support/world.ts';

function switchesIn(files: Files) {
  const world = scratchWorld({ 'ws/.git/HEAD': 'ref: refs/heads/main\n', ...files });
  const find = switchFinder({ workspace: world.ws, userHome: world.home, lookUp: () => undefined }, fs.existsSync);
  function set(tool: LoadingToolId, place: SwitchPlace, thing: Switched, isOff: boolean) {
    const builder = new PlanBuilder({ roots: [world.ws, world.home], agentsFolders: [], workspace: world.ws });
    const { write, whyNone } = find(tool, place, thing);
    if (!write) throw new Error(whyNone);
    const isChanged = setSwitch(builder, write, isOff);
    applyPlan(builder.toPlan('Switch'), new Journal(world.app), { create: true });
    return isChanged;
  }
  return { world, find, set };
}

const X = markdown('name: x\ndescription: Does it.', 'Do it.');
const SERVERS = { json: { mcpServers: { x: { command: 'x' } } } };
const OPENCODE = { json: { mcp: { x: { type: 'local', command: ['x'] } } } };
const ALL = ['team', 'personal', 'global'] as const;
const SHARED = ['team', 'global'] as const;

test.each([
  ['claude-code', 'skill', 'ws/.claude/skills/x/SKILL.md', X, ALL],
  ['claude-code', 'command', 'home/.claude/commands/x.md', X, ALL],
  ['claude-code', 'agent', 'ws/.claude/agents/x.md', X, ALL],
  ['claude-code', 'rule', 'ws/.claude/rules/x (1).md', 'Do it.', ALL],
  ['claude-code', 'mcp-server', 'ws/.mcp.json', SERVERS, ALL],
  ['claude-code', 'mcp-server', 'home/.claude.json', SERVERS, ALL],
  ['codex', 'skill', 'ws/.agents/skills/x/SKILL.md', X, ALL],
  ['codex', 'mcp-server', 'ws/.codex/config.toml', '[mcp_servers.x]\ncommand = "x"\n', ['team']],
  ['codex', 'mcp-server', 'home/.codex/config.toml', '[mcp_servers.x]\ncommand = "x"\n', ['global']],
  ['gemini', 'skill', 'home/.agents/skills/x/SKILL.md', X, SHARED],
  ['gemini', 'agent', 'home/.gemini/agents/x.md', X, SHARED],
  ['gemini', 'mcp-server', 'home/.gemini/settings.json', SERVERS, SHARED],
  [
    'gemini',
    'plugin',
    'home/.gemini/extensions/x/gemini-extension.json',
    { json: { name: 'x', version: '1' } },
    ['personal', 'global'],
  ],
  ['opencode', 'skill', 'home/.agents/skills/x/SKILL.md', X, SHARED],
  ['opencode', 'agent', 'ws/.opencode/agents/x.md', X, SHARED],
  ['opencode', 'mcp-server', 'home/.config/opencode/opencode.json', OPENCODE, SHARED],
] as const)(
  '%s leaves out a %s in %s, and the switch goes without a trace',
  async (tool, kind, file, content, places) => {
    const { world, find, set } = switchesIn({ [file]: content });
    const thing = { kind, name: 'x', path: world.path(file) };
    const stateOf = async () => {
      const { tools } = await inspectTools({ cwd: world.ws, home: world.home, env: world.env, assumeTrusted: true });
      return tools[tool].entries.find((entry) => entry.kind === kind && entry.path === thing.path)?.state;
    };
    expect(ALL.filter((place) => find(tool, place, thing).write)).toEqual(places);
    for (const place of places) {
      const at = find(tool, place, thing).write?.file ?? '';
      const textOf = () => (fs.existsSync(at) ? fs.readFileSync(at, 'utf8') : null);
      const before = textOf();
      expect(await stateOf()).toBe('loaded');
      expect([set(tool, place, thing, true), set(tool, place, thing, true)]).toEqual([true, false]);
      const isPolicy = tool === 'codex' && kind === 'skill' && place === 'team';
      expect(await stateOf()).toBe(isPolicy ? 'on-demand' : 'disabled');
      if (place === 'team') expect(textOf()).not.toContain(world.root);
      set(tool, place, thing, false);
      expect(textOf()).toBe(before);
    }
  },
);

const POLICY = 'ws/.agents/skills/x/agents/openai.yaml';

test.each([
  ['gemini', 'team', 'ws/.gemini/settings.json', '\ufeff{\r\n\t// Mine.\r\n\t"skills": {"disabled": ["a",]},\r\n}\r\n'],
  [
    'gemini',
    'team',
    'ws/.gemini/settings.json',
    '{\n  "skills": {\n    "disabled": [\n      // None yet.\n    ]\n  }\n}\n',
  ],
  ['codex', 'global', 'home/.codex/config.toml', '# Mine.\r\n[[skills.config]]\r\nname = "a"\r\nenabled = false\r\n'],
  ['codex', 'global', 'home/.codex/config.toml', '\ufeffmodel = "m" # Mine.\n'],
  ['codex', 'team', POLICY, '# Mine.\r\ninterface:\r\n    display_name: X\r\n'],
  ['codex', 'team', POLICY, 'policy: # Mine.\n    products: [codex]\ninterface: {}\n'],
] as const)('%s keeps what the user wrote in the %s file %s', (tool, place, file, text) => {
  const { world, set } = switchesIn({ [file]: text });
  const thing = { kind: 'skill', name: 'x', path: world.path('ws/.agents/skills/x/SKILL.md') } as const;
  expect(set(tool, place, thing, true)).toBe(true);
  for (const word of text.match(/Mine|None yet|"a"/g) ?? []) expect(world.read(file)).toContain(word);
  set(tool, place, thing, false);
  expect(world.read(file)).toBe(text);
});

test("a word for all of OpenCode's skills still holds for the others", () => {
  const { world, set } = switchesIn({ 'ws/opencode.jsonc': '{ "permission": "ask" }' });
  set('opencode', 'team', { kind: 'skill', name: 'x' }, true);
  expect(JSON.parse(world.read('ws/opencode.jsonc'))).toEqual({ permission: { '*': 'ask', skill: { x: 'deny' } } });
});

test.each([
  ['{ "skills": ', 'parse_error'],
  ['{ "skills": { "disabled": "a" } }', 'invalid_value'],
  ['{ "skills": true }', 'invalid_value'],
] as const)('%s is left as it is', (text, code) => {
  const { set } = switchesIn({ 'ws/.gemini/settings.json': text });
  expect(() => set('gemini', 'team', { kind: 'skill', name: 'x' }, true)).toThrow(errorWithCode(code));
});

test('a tool with no switch says so', () => {
  const { find } = switchesIn({});
  expect(find('cursor', 'team', { kind: 'skill', name: 'x' }).whyNone).toBe('Cursor has no switch for a skill.');
});
