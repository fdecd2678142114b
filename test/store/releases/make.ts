// Each release that adds a migration needs a database. After a build, run `npx node test/store/releases/make.ts` and
// commit the result.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { Host } from '../../../electron/host.ts';
import manifest from '../../../package.json' with { type: 'json' };
import { startModel } from '../../support/model.ts';
import { itemsOf } from '../../support/trust.ts';
import { createWorld } from '../../support/world.ts';
import { FILES, relocate, STORED_ROOT } from './contents.ts';

const model = await startModel();
model.answer('All tidy.');
const world = createWorld({ ...FILES, 'app/config.toml': model.config });

const host = new Host({ env: world.env, cwd: world.ws, via: 'app' });
const workspace = host.open();
for (const item of await itemsOf(workspace)) {
  if (item.kind === 'task') await workspace.approvals.approve(item, ['shell(git status)']);
  else await workspace.approvals.deny(item);
}
await host.scheduler({ paths: [world.ws], optionsOf: (workspace) => ({ workspace }) }).load();
const own = { name: 'Yearly review', prompt: 'Review the year.', intervalMinutes: 525_600, schedule: null };
await host.tasks().save(world.ws, null, { ...own, runOnStartup: false, profileId: null, timeoutMinutes: 30 }, []);
await host.close();

for (const command of [
  ['run', 'Is it tidy?'],
  ['tasks', 'run', 'tidy'],
  ['tasks', 'pause', 'tidy'],
  ['memory', 'add', '金曜日にはデプロイしない', '--topic', 'release'],
]) {
  const { code, stderr } = await world.run(command);
  assert.equal(code, 0, stderr);
}
await model.stop();

relocate(world.path('app/dotdeck.db'), world.root, STORED_ROOT);
fs.copyFileSync(world.path('app/dotdeck.db'), path.join(import.meta.dirname, `${manifest.version}.db`));
world.dispose();
