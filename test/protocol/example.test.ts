import path from 'node:path';
import { expect, test } from 'vitest';
import { KIND_IDS } from '../../shared/kinds.ts';
import { config, inspect, listEntries, listProblems } from '../support/resolution.ts';
import { PROJECT_ROOT } from '../support/world.ts';

test('the example shows every kind, one override, one collision and one error', async () => {
  const example = path.join(PROJECT_ROOT, 'assets/example');
  const manifest = await inspect(config(`global_root = '${example}/global'`), { workspace: `${example}/workspace` });

  const inEffect = manifest.entries.filter(({ status }) => status === 'effective');
  expect(new Set(inEffect.map(({ kind }) => kind))).toEqual(new Set(KIND_IDS));
  expect(listEntries(manifest).filter((entry) => !entry.startsWith('effective'))).toEqual([
    'invalid workspace skill add-currency',
    'shadowed global skill code-review',
    'shadowed workspace skill release',
  ]);
  expect(listProblems(manifest)).toEqual(['error missing_field', 'info collision']);
});
