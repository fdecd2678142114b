import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { scratchModel, scratchWorld } from '../support/scratch.ts';
import { FILES, relocate, STORED_ROOT } from './releases/contents.ts';

const FOLDER = path.join(import.meta.dirname, 'releases');

test.each(fs.globSync('*.db', { cwd: FOLDER }))('the database %s opens whole', async (name) => {
  const model = await scratchModel();
  model.answer('Still tidy.');
  const database = fs.readFileSync(path.join(FOLDER, name));
  const world = scratchWorld({ ...FILES, 'app/config.toml': model.config, 'app/dotdeck.db': database });
  relocate(world.path('app/dotdeck.db'), STORED_ROOT, world.root);
  // A session keeps to the address of its model, and the mock has another port each time.
  const [address] = /http:\/\/127\.0\.0\.1:\d+/.exec(database.toString('latin1'));
  relocate(world.path('app/dotdeck.db'), address, model.url);

  expect(await world.json('trust', 'list')).toMatchObject([
    { id: 'docs', state: 'denied' },
    { id: 'tidy', state: 'approved' },
  ]);
  expect(await world.json('trust', 'log')).toHaveLength(2);
  expect(await world.json('tasks', 'list')).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ id: 'tidy', heldBy: 'user', grants: ['shell(git status)'] }),
      expect.objectContaining({ name: 'Yearly review', origin: 'user', state: 'scheduled' }),
    ]),
  );
  const runs = await world.json('tasks', 'history');
  expect(runs).toMatchObject([{ taskId: 'tidy', status: 'succeeded' }]);
  expect((await world.run(['tasks', 'transcript', String(runs[0].id)])).stdout).toContain('All tidy.');
  expect(await world.json('memory', 'search', 'デプロイ')).toMatchObject([{ topics: ['release'] }]);
  expect(await world.json('memory', 'search', 'tuesdays')).toMatchObject([{ id: 'deploys' }]);

  const [{ id }] = await world.json('sessions', 'list');
  expect(await world.json('run', '--session', id, 'And now?')).toMatchObject({ text: 'Still tidy.' });
  expect(model.requests()[0].body.messages.map(({ content }) => content)).toEqual([
    expect.stringContaining('Answer briefly.'),
    'Is it tidy?',
    'All tidy.',
    'And now?',
  ]);
});
