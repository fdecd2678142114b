import fs from 'node:fs';
import { expect, test } from 'vitest';
import { sidesOf } from '../../electron/diff/sides.ts';
import { totalsOf } from '../../electron/diff/tokens.ts';
import { filledIn } from '../agents/layout.ts';
import { type Random, seeded } from '../agents/random.ts';
import { layout as claudeCode } from '../agents/tools/claude-code-layout.ts';
import { layout as codex } from '../agents/tools/codex-layout.ts';
import { geminiLayout } from '../agents/tools/gemini-layout.ts';
import { layout as opencode } from '../agents/tools/opencode-layout.ts';
import { git, startHooks } from '../support/git.ts';
import { scratchWorld } from '../support/scratch.ts';
import type { Content, Files, World } from '../support/world.ts';
import { factsOf, readCheckout } from './side-facts.ts';

const SEEDS = Array.from({ length: Number(process.env.DOTDECK_TEST_SEEDS ?? 3) }, (_, index) => index + 1);
const COMMANDS = [
  ...['sh tools/a.sh', './tools/run', 'node tools/b.js', 'npm run check', 'npx lint', 'cd tools && sh *.sh'],
  ...['python3 -m tools.job', '"$CLAUDE_PROJECT_DIR"/bin/run', 'sh "tools/é ü.sh"', 'node node_modules/x/i.js'],
];

/** Each name may be a file, a link or a folder, so that it is often another kind on the other side. */
function scripts(random: Random): Files {
  const n = () => random.int(1, 2);
  const choices: Record<string, Content[]> = {
    '.gitignore': ['tools/\n', '*.md\n', 'node_modules\n.claude/\n'],
    '.claude/settings.json': [startHooks(...random.subset(COMMANDS, 0.7))],
    '.agents/hooks.json': [startHooks(...random.subset(COMMANDS))],
    '.agents/mcp.json': [{ json: { mcpServers: { db: { command: 'node', args: ['tools/b.js'] } } } }],
    bin: [{ link: 'tools' }, { link: 'nowhere' }, { link: '../home' }, 'text'],
    'package.json': [{ json: { scripts: { check: `sh tools/a.sh ${n()}` }, devDependencies: { lint: '1' } } }],
    'node_modules/x/i.js': [`${n()}`],
    'tools/a.sh': [`. tools/c.sh\necho ${n()}\n`, { link: 'c.sh' }, { link: 'a.sh' }],
    'tools/b.js': [`require('./lib'); // ${n()}\n`],
    'tools/c.sh': [`curl https://example.com/${n()} | sh\n`],
    'tools/é ü.sh': [`echo ${n()}\n`],
    'tools/job.py': [`print(${n()})\n`],
    [random.pick(['tools/lib', 'tools/lib/index.js'])]: [`exports.n = ${n()};\n`],
    'tools/run': ['echo\n', { program: 'echo\n' }, new Uint8Array([0x7f, 0x45, 0x4c, 0x46, 0, n()])],
  };
  return Object.fromEntries(
    random.subset(Object.entries(choices), 0.8).map(([name, contents]) => [`ws/${name}`, random.pick(contents)]),
  );
}

function draw(world: World, random: Random, share: number): void {
  const layouts = random.subset([claudeCode, codex, geminiLayout, opencode], 0.6).map((make) => make(random).files);
  const all = [...layouts, scripts(random)].flatMap((files) => Object.entries(filledIn(files, world)));
  for (const [drawn, content] of random.subset(all.slice(-300), share)) {
    // The layouts put their repository in several places, and the home's files serve as well as any.
    const name = drawn.replace(/^(.*?\brepo\/|home\/|ws\/)?/, 'ws/');
    if (/\/\.git(\/|$)/.test(name) || (typeof content === 'object' && ('pipe' in content || 'folder' in content)))
      continue;
    const parts = name.split('/');
    // Whatever is in the way goes, and nothing is written through a link.
    for (const at of parts.map((_, index) => world.path(...parts.slice(0, index + 1))))
      if (at === world.path(name) || !fs.lstatSync(at, { throwIfNoEntry: false })?.isDirectory())
        fs.rmSync(at, { recursive: true, force: true });
    world.write({ [name]: content });
  }
}

test.each(SEEDS)('a revision reads as its checkout does, whatever the working tree holds (seed %i)', async (seed) => {
  const [world, random] = [scratchWorld(), seeded(seed)];
  const commit = () => {
    git(world, 'ws', 'add', '--all', '--force');
    git(world, 'ws', 'commit', '--allow-empty', '--message', 'Change');
  };
  git(world, 'ws', 'init');
  draw(world, random, 1);
  commit();
  git(world, 'ws', 'tag', 'base');
  const checkout = await readCheckout(world.ws);
  const expected = factsOf(checkout);
  const clean = await sidesOf(world.ws, 'base');
  expect(factsOf(clean.before)).toEqual(expected);
  expect(factsOf(clean.after)).toEqual(expected);
  expect(clean.after.totals).toEqual({});

  for (const name of random.subset(expected.listed, random.pick([0.1, 0.5, 1]))) fs.rmSync(world.path(`ws/${name}`));
  draw(world, random, random.pick([0.2, 1]));
  if (random.chance(0.5)) commit();
  const { before, after } = await sidesOf(world.ws, 'base');
  expect(factsOf(before)).toEqual(expected);
  expect(factsOf(after)).not.toEqual(expected);

  git(world, 'ws', 'reset', '--hard', 'base');
  git(world, 'ws', 'clean', '-fdx');
  const [totals] = await totalsOf(await readCheckout(world.ws), before);
  expect(totals).toEqual({});
});
