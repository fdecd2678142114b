import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { scratchWorld } from '../support/scratch.ts';
import { createWorld } from '../support/world.ts';
import { edit, GIT, SOURCE, sentTo, timesIn, track } from './instructions-support.ts';
import { EXPORTABLE, syncIn } from './support.ts';

const teamOf = (tools) => ({ 'ws/.agents/dotdeck.toml': `tools = ${JSON.stringify(tools)}\n` });

test('near copies are joined in their sections', async () => {
  const world = scratchWorld({
    ...GIT,
    'ws/AGENTS.md': '# App\n\n## Style\n\n- Use tabs.\n- Be brief.\n\n## Tests\n\nRun them.\n',
    'ws/CLAUDE.md':
      '# App\n\n## Style\n\n* Use tabs.\n* Name things well.\n\n## Git\n\nRebase.\n\n## Tests\n\nRun\nthem.\n',
  });
  await syncIn(world).adopt();
  expect(world.read(SOURCE)).toBe(
    '# App\n\n## Style\n\n- Use tabs.\n- Name things well.\n- Be brief.\n\n## Git\n\nRebase.\n\n## Tests\n\nRun them.\n',
  );
});

test.each([
  ['a link', { link: 'AGENTS.md' }],
  ['an import', '@AGENTS.md\n'],
  ['an import and lines of its own', '@AGENTS.md\n\nUse plan mode.\n'],
  ['a mention', '# Claude\n\nSee [AGENTS.md](AGENTS.md).\n'],
  ['a link checked out as text', 'AGENTS.md'],
])('AGENTS.md with %s in CLAUDE.md is one source already', async (_, claude) => {
  const world = scratchWorld({ ...GIT, 'ws/AGENTS.md': 'Use tabs.\n', 'ws/CLAUDE.md': claude });
  expect((await syncIn(world).adopt()).files).toEqual([]);
});

test('AGENTS.md is gathered for a tool that would lack it', async () => {
  const world = scratchWorld({ ...GIT, ...teamOf(['gemini']), 'ws/AGENTS.md': 'Use tabs.\n' });
  await syncIn(world).adopt();
  expect(sentTo(world, 'gemini')).toContain('Use tabs.');
  expect(world.read('ws/AGENTS.md')).toBe('Use tabs.\n');
});

test.each(['ws/AGENTS.md', 'ws/app/AGENTS.md'])('nothing in %s is pushed past the cut of Codex', async (file) => {
  const long = (word) => Array.from({ length: 900 }, (_, index) => `${word} rule ${index}.\n\n`).join('');
  const world = scratchWorld({ ...teamOf(['codex']), [file]: long('A shared'), 'ws/CLAUDE.md': long('Another') });
  track(world);
  const { files, notes } = await syncIn(world).adopt();
  expect(files.length).toBe(0);
  expect(notes.join()).toContain('Codex reads 32,768');
});

test('an adopt that Git has reverted gives the same result again', async () => {
  const files = { 'ws/CLAUDE.md': 'Use tabs.\n\nBe brief.\n', 'ws/GEMINI.md': 'Use tabs.\n\nBe kind.\n' };
  const world = scratchWorld({ ...GIT, ...files });
  const paths = async () => (await syncIn(world).adopt()).files.map(({ path }) => path).sort();
  const [first, source] = [await paths(), world.read(SOURCE)];
  world.remove('ws/.agents');
  world.write(files);
  expect([await paths(), world.read(SOURCE)]).toEqual([first, source]);
});

const PARAGRAPHS = [
  'Rule p0.',
  '- Item p1.\n  more',
  '- Item p2.',
  '```sh\n# p3\n\nmake\n```',
  '1. First p4.\n2. Second.',
  '| a | p5 |\n|---|---|',
];
const text = fc
  .array(fc.tuple(fc.constantFrom('', '', '## One\n\n', '## Two\n\n'), fc.boolean()), { minLength: 6, maxLength: 6 })
  .map((picks) =>
    picks.flatMap(([heading, isIn], index) => (isIn ? `${heading}${PARAGRAPHS[index]}\n` : [])).join('\n'),
  );
const maybe = (...kinds) => fc.oneof(fc.constant(undefined), text, text, ...kinds);
const led = (up = '') => [
  fc.constantFrom({ link: `${up}AGENTS.md` }, `@${up}AGENTS.md\n`, `See ${up}AGENTS.md.\n`),
  fc.constant('Rule p0.\n'),
];
const layout = fc.record({
  'ws/AGENTS.md': maybe(fc.constant('Rule p0.\n')),
  'ws/CLAUDE.md': maybe(...led()),
  'ws/.claude/CLAUDE.md': fc.oneof(fc.constant(undefined), maybe(...led('../'))),
  'ws/GEMINI.md': maybe(...led(), fc.constant('@CLAUDE.md\n')),
  'ws/.github/copilot-instructions.md': maybe(),
  'ws/.cursorrules': maybe(),
});

test('after adopt, each tool gets what it got and nothing twice, and one edit then reaches them all', async () => {
  let gathered = 0;
  const property = fc.asyncProperty(layout, fc.shuffledSubarray([...EXPORTABLE]), async (files, tools) => {
    const present = Object.entries(files).filter(([, content]) => content !== undefined);
    const world = createWorld({ ...GIT, ...teamOf(tools), ...Object.fromEntries(present) });
    try {
      const sync = syncIn(world);
      const before = Object.fromEntries(EXPORTABLE.map((id) => [id, sentTo(world, id)]));
      await sync.adopt();
      const team = EXPORTABLE.filter((id) => world.read('ws/.agents/dotdeck.toml').includes(id));
      for (const id of EXPORTABLE) {
        const after = sentTo(world, id);
        for (const paragraph of PARAGRAPHS) {
          if (before[id].includes(paragraph)) expect(after, id).toContain(paragraph);
          const most = world.exists(SOURCE) ? 1 : timesIn(before[id], paragraph);
          if (team.includes(id)) expect(timesIn(after, paragraph), `${id} ${paragraph}`).toBeLessThanOrEqual(most);
        }
      }
      expect((await sync.adopt()).files).toEqual([]);
      if (!world.exists(SOURCE)) return;
      gathered += 1;
      edit(world, SOURCE, /p\d/, 'edited');
      await sync.export(team);
      for (const id of team) {
        const sent = sentTo(world, id);
        expect(timesIn(sent, 'edited'), id).toBe(1);
        expect(sent.match(/p\d/g)?.sort(), id).toEqual(world.read(SOURCE).match(/p\d/g)?.sort());
      }
      expect((await sync.previewExport(team)).steps).toEqual([]);
    } finally {
      world.dispose();
    }
  });
  await fc.assert(property, { seed: 15, numRuns: 25 });
  expect(gathered).toBeGreaterThan(15);
}, 120_000);
