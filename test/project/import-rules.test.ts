import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { scratchWorld } from '../support/scratch.ts';
import { PROJECT_ROOT } from '../support/world.ts';

/** By folder or file: the imports that the linter must refuse there, and some that it must allow. */
const RULES = {
  'renderer/views/a.ts': {
    refused: ['electron', 'electron/renderer', '../../electron/protocol/resolve.ts', 'node:fs', 'path'],
    allowed: ['react', '../../shared/ipc.ts'],
  },
  'shared/a.ts': {
    refused: ['electron', '../electron/host.ts', '../renderer/store.ts', 'node:path'],
    allowed: ['zod', './ipc.ts'],
  },
  'electron/agent/a.ts': {
    refused: ['electron', 'electron/main', '../desktop/menu.ts', '../cli/run.ts', '../host.ts', '../../renderer/a.ts'],
    allowed: ['node:child_process', '../store/open.ts', '../../shared/events.ts'],
  },
  'electron/protocol/kinds/a.ts': {
    refused: ['electron', '../../host.ts', '../../editing/a.ts', '../../store/a.ts', 'node:child_process'],
    allowed: ['node:fs', '../../config/load.ts'],
  },
  'electron/config/a.ts': {
    refused: ['../editing/deep/a.ts', '../store/a.ts', 'child_process', '../cli/a.ts'],
    allowed: ['../protocol/disk.ts'],
  },
  'electron/cli/a.ts': { refused: ['electron', '../desktop/window.ts'], allowed: ['../host.ts', '../editing/a.ts'] },
  'electron/trust/a.ts': { refused: ['../editing/a.ts', '../sync/a.ts'], allowed: ['../../shared/editing.ts'] },
  'electron/sync/a.ts': { refused: ['electron', '../host.ts'], allowed: ['../editing/a.ts'] },
  'electron/library/a.ts': { refused: ['../editing/a.ts', '../sync/a.ts', '../cli/a.ts'], allowed: ['../host.ts'] },
  'electron/host.ts': { refused: ['electron', './desktop/window.ts', './editing/a.ts'], allowed: ['./trust/a.ts'] },
  'electron/desktop/a.ts': { refused: ['../../renderer/store.ts'], allowed: ['electron', '../host.ts'] },
  'electron/desktop/main.ts': { refused: ['../renderer/store.ts'], allowed: ['electron', './desktop/window.ts'] },
  'electron/desktop/preload.ts': { refused: ['../renderer/store.ts'], allowed: ['electron'] },
};

test.each(Object.entries(RULES))('the linter holds the lines around %s', (file, { refused, allowed }) => {
  const imports = [...refused, ...allowed];
  const world = scratchWorld({
    'biome.json': readFileSync(path.join(PROJECT_ROOT, 'biome.json')),
    [file]: imports.map((name, index) => `export * as m${index} from '${name}';\n`).join(''),
  });

  const biome = path.join(PROJECT_ROOT, 'node_modules/@biomejs/biome/bin/biome');
  const args = [biome, 'lint', '--vcs-enabled=false', '--reporter=github', file];
  const { stdout } = spawnSync(process.execPath, args, { cwd: world.root, encoding: 'utf8' });

  const errors = stdout.matchAll(/^::error title=\S+(?:noRestrictedImports|noNodejsModules),.*?,line=(\d+)/gm);
  expect(new Set(Array.from(errors, ([, line]) => imports[Number(line) - 1]))).toEqual(new Set(refused));
});
