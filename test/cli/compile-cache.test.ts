import fs from 'node:fs';
import { expect, test } from 'vitest';
import { scratchWorld } from '../support/scratch.ts';

test('compiled code is kept in a private folder, and the command runs where there can be none', async () => {
  const world = scratchWorld({ temporary: { folder: true }, file: '' });
  const runIn = (name: string) => {
    const folder = world.path(name);
    return world.run(['check'], { env: { TMPDIR: folder, TEMP: folder, NODE_COMPILE_CACHE: undefined } });
  };
  expect(await Promise.all([runIn('temporary'), runIn('file')])).toMatchObject([{ code: 0 }, { code: 0, stderr: '' }]);
  const [cache] = fs.readdirSync(world.path('temporary'));
  expect(fs.readdirSync(world.path('temporary', cache), { recursive: true }).length).toBeGreaterThan(1);
  if (process.getuid) expect(fs.statSync(world.path('temporary', cache)).mode & 0o777).toBe(0o700);
});
