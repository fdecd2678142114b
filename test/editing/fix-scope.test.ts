import { expect, test } from 'vitest';
import { LOCAL, server } from '../support/samples.ts';
import { scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';
import { editorOn, snapshotOf } from './support.ts';

const LOOSE = markdown('name: a\ndescription: Use when: asked');

test('check --fix keeps to the workspace unless --global, and check counts so', async () => {
  const world = scratchWorld({
    [`${LOCAL}/skills/a/SKILL.md`]: LOOSE,
    'home/.agents/skills/a/SKILL.md': LOOSE,
    'app/config.toml': '[dotagents]\nenabled = true\n[agent]\nprovidr = "ollama"\nmodel = "m"\n',
  });
  const { stdout } = await world.run(['check']);
  expect(stdout).toContain('"dotdeck check --fix" can fix 1.\n"dotdeck check --fix --global" can also fix 2 outside');
  const [home, config] = [snapshotOf(world.home), world.read('app/config.toml')];
  expect((await world.run(['check', '--fix'])).stdout).toContain('Changed 1 file.');
  expect([snapshotOf(world.home), world.read('app/config.toml')]).toEqual([home, config]);
  expect((await world.run(['check', '--fix', '--global'])).stdout).toContain('Changed 2 files.');
});

test("a workspace's link into the global folder does not bring that into --fix", async () => {
  const world = scratchWorld({
    'home/.agents/skills/a/SKILL.md': LOOSE,
    [`${LOCAL}/skills/a`]: { link: '/home/.agents/skills/a' },
  });
  world.write({ 'app/config.toml': `[dotagents]\nenabled = true\ntrusted_roots = [${JSON.stringify(world.home)}]\n` });
  await world.run(['check', '--fix']);
  expect(world.read('home/.agents/skills/a/SKILL.md')).toBe(LOOSE);
});

test('check --fix makes no fix that can change the meaning', async () => {
  const world = scratchWorld({
    [`${LOCAL}/mcp.json`]: {
      json: {
        mcpServers: {
          awk: { command: 'awk', args: ['{print $NF}'], env: { LOGIN: '$UPER_S3CRET!x' } },
          both: { command: 'x', url: 'http://a' },
          slip: { command: 'x', disable: true },
        },
      },
    },
    [`${LOCAL}/agents.md`]: 'ភាសា\u200bខ្មែរ\n',
    [`${LOCAL}/system-prompt.md`]: '\u2067שלום\u2069 and \u202bשלום\u202c\n',
    [`${LOCAL}/skills/a/SKILL.md`]: markdown('name: a\ndescription: Triage #7 first'),
  });
  const before = snapshotOf(world.ws);
  const { stdout } = await world.run(['check', '--fix']);
  expect(snapshotOf(world.ws)).toEqual(before);
  expect(stdout).toContain('must be chosen one at a time');
  expect(stdout).not.toContain('can fix');
});

test('the command that check prints makes that fix and no other', async () => {
  const world = scratchWorld({
    ...server({ command: 'awk', args: ['$HOME/a', '{print $NF}'] }),
    [`${LOCAL}/skills/a/SKILL.md`]: LOOSE,
  });
  const [, place] = /--only (\S+) +# Write \$\{HOME/.exec((await world.run(['check'])).stdout) ?? [];
  expect(await world.run(['check', '--only', place])).toMatchObject({ code: 2 });
  expect(await world.run(['check', '--fix', '--only', '.agents/mcp.json:99'])).toMatchObject({ code: 1 });
  await world.run(['check', '--fix', '--only', place]);
  expect(world.read(`${LOCAL}/mcp.json`)).toMatch(/\$\{HOME\}\/a.*print \$NF/s);
  expect(world.read(`${LOCAL}/skills/a/SKILL.md`)).toBe(LOOSE);
});

test('a key stays in a file that Git ignores, and the fix says why', async () => {
  const files = { ...server({ command: 'x', env: { API_KEY: 'weather-7Hq2Lm9x' } }), 'ws/.gitignore': 'mcp.json\n' };
  const { world, resolution, make } = editorOn({ ...files, 'ws/.git': { folder: true } });
  const { stdout } = await world.run(['check', '--fix']);
  expect(stdout).toContain('Git ignores .agents/mcp.json, so --fix leaves its secrets in it.');
  expect(stdout).not.toContain('can fix');

  world.write({ [`${LOCAL}/skills/a/SKILL.md`]: LOOSE });
  const { notes } = await make({ type: 'fix', diagnostics: (await resolution()).diagnostics.filter(({ fix }) => fix) });
  expect([notes, world.read(`${LOCAL}/mcp.json`)]).toEqual([
    [expect.stringContaining('Git ignores')],
    expect.stringContaining('weather-7Hq2Lm9x'),
  ]);
});
