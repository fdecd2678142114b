import fs from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadAs } from '../support/loading.ts';
import { createWorld } from '../support/world.ts';
import { EXPORTABLE, syncIn } from './support.ts';

const RUNS = { seed: 15, numRuns: Number(process.env.RULE_RUNS ?? 15) };

const glob = fc.constantFrom(
  '*.ts',
  '**/*.{c,h}',
  'src/**',
  './lib/',
  '/a.js',
  '!b/**',
  '{a/**,*.py}',
  '**/*',
  '**',
  'a b/[x,y]',
);
const words = fc.string({ unit: fc.constantFrom(...'ab -#:"\'é`,'), maxLength: 8 }).map((text) => `x${text}y`);
const body = fc.constantFrom('Text.', '---\nText.', '# A\n\n\n[b](../../../c.md)  \n```\n@../d\n```');
const PLACES = {
  'claude-code': ['.claude/rules', '.md', 'paths'],
  cursor: ['.cursor/rules', '.mdc', 'globs'],
  vscode: ['.github/instructions', '.instructions.md', 'applyTo'],
};
const SPELLINGS = [
  (globs) => globs.join(', '),
  (globs) => JSON.stringify(globs),
  (globs) => JSON.stringify(globs.join(',')),
  (globs) => globs.map((each) => `\n  - '${each}'`).join(''),
];

async function inWorld(files, check) {
  const world = createWorld(files);
  try {
    return await check(world, syncIn(world));
  } finally {
    fs.rmSync(world.root, { recursive: true });
  }
}

test.each(Object.keys(PLACES))('what is imported from %s is the same when it is exported', async (tool) => {
  const [folder, suffix, key] = PLACES[tool];
  const file = fc.record({
    globs: fc.array(glob, { maxLength: 3 }),
    spell: fc.constantFrom(...SPELLINGS),
    description: fc.option(words),
    more: fc.constantFrom('', 'alwaysApply: true\n', 'alwaysApply: false\n', 'owner: me\n'),
    body,
    below: fc.constantFrom('', 'Deep/'),
    ending: fc.constantFrom('\n', '\r\n'),
  });
  const textOf = ({ globs, spell, description, more, body, ending }) =>
    `---\n${description ? `description: ${JSON.stringify(description)}\n` : ''}${key}: ${spell(globs)}\n${more}---\n${body}`.replaceAll(
      '\n',
      ending,
    );
  const holds = fc.asyncProperty(fc.array(file, { minLength: 4, maxLength: 8 }), (all) =>
    inWorld(
      Object.fromEntries(all.map((each, index) => [`ws/${folder}/${each.below}r${index}${suffix}`, textOf(each)])),
      async (_, sync) => {
        await sync.import(tool);
        expect((await sync.export([tool])).files).toEqual([]);
        const { rows, importable } = await sync.matrix();
        expect(rows.map(({ cells }) => cells[tool].state)).toEqual(all.map(() => 'in-sync'));
        expect(importable).toEqual([]);
      },
    ),
  );
  await fc.assert(holds, { ...RUNS, numRuns: Math.ceil(RUNS.numRuns / 3) });
});

function textsOf(written, world) {
  const paths = written.map(({ path }) => path).filter((path) => /\.mdc?$/.test(path));
  return Object.fromEntries(paths.map((path) => [path.replace(world.root, ''), fs.readFileSync(path, 'utf8')]));
}

test('in any team and any order, each tool gets a rule once, and one export is enough', async () => {
  const setup = fc.record({
    team: fc.shuffledSubarray([...EXPORTABLE], { minLength: 1 }),
    globs: fc.array(
      glob.filter((each) => !/^\*\*(\/\*)?$/.test(each)),
      { minLength: 1, maxLength: 2 },
    ),
    description: words,
    others: fc.subarray([
      ['.agents/agents.md', 'Be brief.'],
      ['AGENTS.md', 'Be kind.'],
      ['CLAUDE.md', 'Be calm.'],
      ['.claude/CLAUDE.md', '@../AGENTS.md'],
      ['.cursor/rules/always.mdc', '---\nalwaysApply: true\n---\nZZ always.'],
      ['.github/instructions/always.instructions.md', '---\napplyTo: "**"\n---\nZZ always.'],
      ['opencode.json', '{ "instructions": [".cursor/rules/always.mdc"] }'],
    ]),
  });
  const holds = fc.asyncProperty(setup, async ({ team, globs, description, others }) => {
    const keys = `description: ${JSON.stringify(description)}\n`;
    const files = {
      'ws/.git': { folder: true },
      'ws/.agents/rules/always.md': 'ZZ always.',
      'ws/.agents/rules/scoped.md': `---\n${keys}globs: ${JSON.stringify(globs)}\n---\nZZ scoped.`,
      'ws/.agents/rules/sub/chosen.md': `---\n${keys}trigger: model_decision\n---\nZZ chosen.`,
      ...Object.fromEntries(others.map(([file, text]) => [`ws/${file}`, text])),
    };
    const forwards = await inWorld(files, async (world, sync) => {
      const written = (await sync.export(team)).files;
      expect((await sync.previewExport(team)).steps.map(({ path }) => path)).toEqual([]);
      const { rows, importable } = await sync.matrix();
      expect(importable.filter(({ kind }) => kind === 'rule')).toEqual([]);
      for (const tool of team) {
        const { entries } = await loadAs(tool, world, { assumeTrusted: true });
        const textOf = (...states) =>
          entries.flatMap(({ state, path }) => (states.includes(state) ? fs.readFileSync(path, 'utf8') : [])).join();
        expect(textOf('loaded'), tool).not.toMatch(/ZZ (scoped|chosen)/);
        const text = textOf('loaded', 'on-demand');
        for (const { id, cells } of rows.filter(({ kind }) => kind === 'rule')) {
          const name = id.replace('sub-', '');
          const times = text.split(`ZZ ${name}`).length - 1;
          expect(times, `${tool} ${id}`).toBeLessThanOrEqual(1);
          if (/would hide/.test(cells[tool].detail)) continue;
          expect(cells[tool].state, `${tool} ${id}: ${cells[tool].detail}`).toBe('in-sync');
          expect(times === 1 || text.includes(`/${name}.md\``), `${tool} ${id}`).toBe(true);
        }
      }
      return textsOf(written, world);
    });
    const backwards = await inWorld(files, async (world, sync) =>
      textsOf((await sync.export(team.toReversed())).files, world),
    );
    expect(backwards).toEqual(forwards);
  });
  await fc.assert(holds, RUNS);
});
