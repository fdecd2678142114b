import { expect, test, vi } from 'vitest';
import { startFeeds } from '../../electron/desktop/feed.ts';
import { unruly } from '../e2e/support/servers.ts';
import { LOCAL, server, skillIn } from '../support/samples.ts';
import { scratchHost, scratchWorld } from '../support/scratch.ts';
import { approveAll } from '../support/trust.ts';

test('a workspace that the scheduler holds keeps no listener and no server of a closed feed', async () => {
  const world = scratchWorld({ ...server(unruly()), ...skillIn(`${LOCAL}/skills/a`, 'A') });
  const [host, sent] = [scratchHost(world), []];
  const { workspaces } = host;
  const feedOf = startFeeds(host, (name) => sent.push(name));
  workspaces.open(world.ws);
  const { workspace } = feedOf(world.ws);
  await approveAll(workspace);
  await host.scheduler().load();
  await workspace.servers.start('docs');
  const listeners = () => ['change', 'servers'].map((name) => workspace.listenerCount(name));
  const before = listeners();

  for (let round = 0; round < 3; round += 1) {
    await workspaces.close(world.ws);
    workspaces.open(world.ws);
    expect(workspaces.get(world.ws)).toBe(workspace);
    await feedOf(world.ws).snapshot();
  }
  expect(listeners()).toEqual(before);
  expect(workspace.servers.list()).toMatchObject([{ state: 'stopped' }]);

  sent.length = 0;
  world.write(skillIn(`${LOCAL}/skills/a`, 'B'));
  await vi.waitFor(() => expect(sent.filter((name) => name === 'workspace.delta')).toHaveLength(1), 10_000);
});
