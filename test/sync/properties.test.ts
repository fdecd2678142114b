import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createWorld } from '../support/world.ts';
import { EXPORTABLE, servers, syncIn } from './support.ts';

const name = fc.stringMatching(/^[A-Z][A-Z_]{0,2}$/);
const words = fc.string({ unit: fc.constantFrom(...'ab -=#:"\'\\[]é😀\n'), maxLength: 10 }).map((text) => `x${text}y`);
const text = fc.oneof({ arbitrary: words, weight: 5 }, { arbitrary: name.map((each) => `\${${each}}`), weight: 1 });
const map = fc.dictionary(name, text, { maxKeys: 2 });
const timeout = fc.option(fc.integer({ min: 1, max: 99_999 }), { nil: undefined });
const server = fc.oneof(
  fc.record({ command: words, args: fc.array(text, { maxLength: 3 }), env: map, timeout }),
  fc.record({ url: fc.constant('https://mcp.test/a?b=c'), headers: map, timeout }),
);
const setup = fc.record({
  all: fc.uniqueArray(fc.tuple(fc.stringMatching(/^[a-zA-Z][\w.-]{0,4}$/), server), {
    minLength: 8,
    maxLength: 8,
    selector: ([id]) => id.toLowerCase(),
  }),
  agents: fc.array(fc.record({ description: words, prompt: words }), { minLength: 4, maxLength: 4 }),
  instructions: words,
});

test.each(EXPORTABLE)(
  '%s: a second export changes nothing, and an import gives back what it can express',
  async (tool) => {
    let carriedServers = 0;
    const holdsIn = (scope) =>
      fc.asyncProperty(setup, async ({ all, agents, instructions }) => {
        const folder = `${scope === 'global' ? 'home' : 'ws'}/.agents`;
        const world = createWorld({
          [`${folder}/mcp.json`]: servers(Object.fromEntries(all)),
          [`${folder}/agents.md`]: instructions,
          ...Object.fromEntries(
            agents.map(({ description, prompt }, index) => [
              `${folder}/agents/a${index}/agent.md`,
              `---\ndescription: ${JSON.stringify(description)}\n---\n${prompt}`,
            ]),
          ),
        });
        try {
          const tools = syncIn(world, scope);
          const before = await tools.entries();
          await tools.export([tool]);
          expect((await tools.export([tool], true)).files).toEqual([]);

          const { rows, importable } = await tools.matrix();
          expect(importable.filter((item) => item.tool === tool)).toEqual([]);
          const expected = rows.flatMap(({ key, cells }) => {
            const { kind, spelling, fields } = before.find((entry) => entry.key === key) ?? {};
            expect(['in-sync', 'inexpressible']).toContain(cells[tool].state);
            const lost = Object.fromEntries(cells[tool].dropped.map((dropped) => [dropped, null]));
            return cells[tool].state === 'in-sync' ? [{ kind, spelling, fields: { ...fields, ...lost } }] : [];
          });
          carriedServers += expected.filter(({ kind }) => kind === 'mcp-server').length;

          world.remove(folder);
          await tools.import(tool);
          const after = (await tools.entries()).filter(({ kind }) => kind !== 'repo-instructions');
          // Codex does without a variable that is not set.
          const required = (fields) =>
            JSON.parse(JSON.stringify(fields).replaceAll(':-}', tool === 'codex' ? '}' : '$&'));
          expect(after.map(({ kind, spelling, fields }) => ({ kind, spelling, fields: required(fields) }))).toEqual(
            expected,
          );
        } finally {
          world.dispose();
        }
      });
    await fc.assert(holdsIn('workspace'), { seed: 6, numRuns: 2 });
    await fc.assert(holdsIn('global'), { seed: 7, numRuns: 2 });
    expect(carriedServers).toBeGreaterThan(10);
  },
);
