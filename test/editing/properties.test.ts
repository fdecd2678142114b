import fs from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyPlan } from '../../electron/editing/plan/apply.ts';
import { Journal } from '../../electron/editing/plan/journal.ts';
import { PlanBuilder } from '../../electron/editing/plan/plan-builder.ts';
import { overlayOf } from '../../electron/editing/preview/overlay.ts';
import { planUndo } from '../../electron/editing/undo.ts';
import { toPlainText, withLineEndingsOf } from '../../electron/formats/line-endings.ts';
import { realFileSystem } from '../../electron/fs/read.ts';
import { DotdeckError } from '../../shared/errors.ts';
import { scratchWorld } from '../support/scratch.ts';
import { snapshotOf } from './support.ts';

const RUNS = { seed: 20_260_302, numRuns: 300 };

test('a text keeps its form: unchanged it is the same bytes, and changed it reads back', async () => {
  const text = (...units) => fc.string({ unit: fc.constantFrom('a', 'b', '\n', ...units) });
  await fc.assert(
    fc.property(text('\r', '\r\n'), text(), (saved, edited) => {
      expect(withLineEndingsOf(saved, toPlainText(saved))).toBe(saved);
      expect(toPlainText(withLineEndingsOf(saved, edited))).toBe(edited);
    }),
    RUNS,
  );
});

const TREE = { 'ws/a': Uint8Array.of(0xff, 0), 'ws/b/a': 'x\r\n', 'ws/b/b/a': '', 'ws/c': { link: 'b' } };
const name = fc.array(fc.constantFrom('a', 'b', 'c'), { minLength: 1, maxLength: 3 }).map((names) => names.join('/'));
const operation = fc.tuple(fc.constantFrom('writeText', 'remove', 'copy', 'link'), name, name);

function listWith(disk, folder) {
  const children = disk.readdirSync(folder, { withFileTypes: true });
  const describe = (child) => (child.isDirectory() ? listWith(disk, `${folder}/${child.name}`) : child.isFile());
  return Object.fromEntries(children.map((child) => [child.name, describe(child)]));
}

test('any plan does what its overlay showed, and undo restores bytes, modes and links', () =>
  fc.assert(
    fc.property(fc.array(operation, { minLength: 2, maxLength: 6 }), (operations) => {
      const world = scratchWorld(TREE);
      fs.chmodSync(world.path('ws/b/a'), 0o751);
      fs.chmodSync(world.path('ws/b/b'), 0o700);
      const before = snapshotOf(world.ws);
      const builder = new PlanBuilder({ roots: [world.ws], agentsFolders: [], workspace: null });
      for (const [method, first, second] of operations) {
        try {
          builder[method](world.path('ws', first), method === 'copy' ? world.path('ws', second) : second);
        } catch (error) {
          if (!(error instanceof DotdeckError)) throw error;
        }
      }
      const plan = builder.toPlan('Any');
      const shown = listWith(overlayOf(plan.steps), world.ws);
      const journal = new Journal(world.app);
      const id = applyPlan(plan, journal);
      expect(listWith(realFileSystem, world.ws)).toEqual(shown);
      if (id) applyPlan(planUndo(journal, id), journal);
      expect(snapshotOf(world.ws)).toEqual(before);
    }),
    { ...RUNS, numRuns: 60 },
  ));
