import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';
import { EXPORTABLE, servers, syncIn } from './support.ts';

const SOURCES = {
  'ws/.agents/agents.md': 'Be brief.\n',
  'ws/.agents/rules/style.md': markdown('description: Style.\nglobs: "src/**"', 'Use tabs.'),
  'ws/.agents/commands/ship.md': markdown('description: Ships.', 'Ship it.'),
  'ws/.agents/agents/critic/agent.md': markdown('description: Reviews.', 'Be fair.'),
  'ws/.agents/mcp.json': servers({ db: { command: 'db' } }),
};

test.each(['adopt', 'export'])(
  'new copies that a power cut left empty are no edits, and %s fills them',
  async (how) => {
    const world = scratchWorld(SOURCES);
    const sync = syncIn(world);
    const copies = (await sync.export(EXPORTABLE)).files.map(({ path }) => path);
    const read = () =>
      [...copies, ...Object.keys(SOURCES).map((name) => world.path(name))].map((file) => fs.readFileSync(file, 'utf8'));
    const before = read();
    for (const file of copies) fs.truncateSync(file);
    expect((await sync.check()).inSync).toBe(false);
    await sync[how]();
    expect(read()).toEqual(before);
    expect((await sync.check()).inSync).toBe(true);
  },
);

test('a copy is flushed to the disk only where it replaces something', async () => {
  const flushesFor = async (more) => {
    const sync = syncIn(scratchWorld({ 'ws/.agents/agents.md': 'Be brief.\n', ...more }));
    const plan = await sync.previewExport(['codex']);
    const flush = vi.spyOn(fs, 'fsyncSync');
    sync.apply(plan);
    const { length } = flush.mock.calls;
    flush.mockRestore();
    return length;
  };
  const ofNewCopy = await flushesFor({});
  expect(await flushesFor({ 'ws/.agents/commands/ship.md': markdown('description: Ships.', 'Go.') })).toBe(ofNewCopy);
  expect(await flushesFor({ 'ws/AGENTS.md': 'Mine.\n' })).toBe(ofNewCopy + 1);
});
