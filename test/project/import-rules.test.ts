import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { biomeImportRules, ORDER } from '../../scripts/import-rules.mjs';
import { scratchWorld } from '../support/scratch.ts';
import { PROJECT_ROOT } from '../support/world.ts';

const read = (name) => readFileSync(path.join(PROJECT_ROOT, name), 'utf8');

/** The result maps each file to the imports that the project's own rules refuse in it. */
function refusedImports(importsByFile, rule = /noRestrictedImports|noNodejsModules/, asLine = exportAll) {
  const files = Object.entries(importsByFile).map(([file, imports]) => [file, imports.map(asLine).join('')]);
  const config = ['biome.json', 'biome.imports.json'].map((name) => [name, read(name)]);
  const world = scratchWorld(Object.fromEntries([...files, ...config]));

  const biome = path.join(PROJECT_ROOT, 'node_modules/@biomejs/biome/bin/biome');
  const args = [biome, 'lint', '--vcs-enabled=false', '--reporter=github', '--max-diagnostics=none'];
  const { stdout } = spawnSync(process.execPath, args, { cwd: world.root, encoding: 'utf8' });

  const refused = Object.fromEntries(files.map(([file]) => [file, new Set()]));
  for (const [, title, reported, line] of stdout.matchAll(/^::error title=(\S+?),file=(.*?),line=(\d+)/gm)) {
    const file = path.relative(world.root, path.resolve(world.root, reported)).replaceAll(path.sep, '/');
    if (rule.test(title)) refused[file].add(importsByFile[file][line - 1]);
  }
  return refused;
}

const exportAll = (name, index) => `export * as m${index} from '${name}';\n`;

test('biome.imports.json is up to date; "npm run format" writes it', () => {
  expect(read('biome.imports.json')).toBe(biomeImportRules());
});

test.each(Object.keys(ORDER))('every folder that the rules guard in %s/ is there, and no other', (side) => {
  const sources = readdirSync(path.join(PROJECT_ROOT, side), { recursive: true }).filter((name) =>
    /\.tsx?$/.test(name),
  );
  expect(new Set(sources.map((name) => name.split(path.sep)[0]))).toEqual(new Set(ORDER[side].flat()));
});

test('no folder may import one above it or beside it, from any depth', () => {
  const upwards = {};
  for (const [side, rows] of Object.entries(ORDER)) {
    for (const [index, row] of rows.entries()) {
      for (const folder of row.filter((name) => !name.includes('.'))) {
        const others = rows.slice(0, index + 1).flatMap((each) => each.filter((name) => name !== folder));
        const targets = others.map((name) => (name.includes('.') ? name : `${name}/a.ts`));
        upwards[`${side}/${folder}/a.ts`] = targets.map((name) => `../${name}`);
        upwards[`${side}/${folder}/deep/a.ts`] = targets.map((name) => `../../${name}`);
      }
    }
  }
  const expected = Object.entries(upwards).map(([file, imports]) => [file, new Set(imports)]);
  expect(refusedImports(upwards)).toEqual(Object.fromEntries(expected));
});

/** These are written out, so that a slip in the order itself fails too. */
const CASES = {
  'renderer/layers/a.ts': {
    refused: ['electron', 'electron/renderer', '../../electron/protocol/resolve.ts', 'node:fs', 'path', '../chat/a.ts'],
    allowed: ['react', '../../shared/ipc.ts', '../components/a.tsx'],
  },
  'renderer/components/a.ts': { refused: ['../problems/a.ts', '../shell/a.ts'], allowed: ['../state/a.ts'] },
  'shared/a.ts': {
    refused: ['electron', '../electron/host.ts', '../renderer/store.ts', 'node:path'],
    allowed: ['zod', './ipc.ts'],
  },
  'electron/agent/a.ts': {
    refused: ['electron', 'electron/main', '../desktop/menu.ts', '../cli/run.ts', '../host.ts', '../../renderer/a.ts'],
    allowed: ['node:child_process', '../store/open.ts', '../../shared/events.ts'],
  },
  'electron/agent/sessions/a.ts': {
    refused: ['../built-in/runner.ts', '../built-in/model/endpoint.ts'],
    allowed: ['../runner.ts'],
  },
  'electron/scheduler/a.ts': { refused: ['../editing/a.ts', '../sync/a.ts'], allowed: ['../workspaces/a.ts'] },
  'electron/protocol/kinds/a.ts': {
    refused: ['electron', '../../host.ts', '../../editing/a.ts', '../../store/a.ts', 'node:child_process'],
    allowed: ['node:fs', '../../config/load.ts', '../../tools/a.ts'],
  },
  'electron/tools/a.ts': {
    refused: ['../sync/a.ts', '../editing/a.ts', '../protocol/a.ts', '../processes/a.ts', '../fs/atomic-write.ts'],
    allowed: ['../formats/a.ts', '../fs/read.ts'],
  },
  'electron/config/a.ts': {
    refused: ['../editing/deep/a.ts', '../store/a.ts', 'child_process', '../cli/a.ts', '../protocol/disk.ts'],
    allowed: ['../formats/a.ts'],
  },
  'electron/cli/a.ts': { refused: ['electron', '../desktop/window.ts'], allowed: ['../host.ts', '../editing/a.ts'] },
  'electron/trust/a.ts': { refused: ['../editing/a.ts', '../sync/a.ts'], allowed: ['../../shared/editing.ts'] },
  'electron/sync/a.ts': { refused: ['electron', '../host.ts'], allowed: ['../editing/a.ts'] },
  'electron/library/a.ts': { refused: ['../editing/a.ts', '../sync/a.ts', '../cli/a.ts'], allowed: ['../host.ts'] },
  'electron/host.ts': { refused: ['electron', './desktop/window.ts', './editing/a.ts'], allowed: ['./trust/a.ts'] },
  'electron/desktop/a.ts': { refused: ['../../renderer/store.ts'], allowed: ['electron', '../host.ts'] },
};

test('the linter refuses what crosses a line, and allows the rest', () => {
  const each = (pick) => Object.fromEntries(Object.entries(CASES).map(([file, lists]) => [file, pick(lists)]));
  const imports = each(({ refused, allowed }) => [...refused, ...allowed]);
  expect(refusedImports(imports)).toEqual(each(({ refused }) => new Set(refused)));
});

test('the linter refuses an import circle, even one of types alone', () => {
  const files = { 'shared/a.ts': ['./b.ts'], 'shared/b.ts': ['./a.ts'], 'shared/c.ts': ['./a.ts'] };
  const importType = (name) => `import type { T as Other } from '${name}';\nexport type T = Other[];\n`;
  expect(refusedImports(files, /noImportCycles/, importType)).toEqual({
    'shared/a.ts': new Set(['./b.ts']),
    'shared/b.ts': new Set(['./a.ts']),
    'shared/c.ts': new Set(),
  });
});
