import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { loadConfig } from '../../electron/config/load.ts';
import { WorkspaceFeed } from '../../electron/desktop/feed.ts';
import { Host } from '../../electron/host.ts';
import { resolve } from '../../electron/protocol/resolve.ts';
import { markdown } from '../support/world.ts';
import type { Benchmark } from './support/measure.ts';
import { generateSkills } from './support/skills.ts';

const COUNT = 10_000;
const FULL = 'A full resolution';
const IN_PLACE = 'A save in place';
const BY_RENAME = 'A save by rename';

export const oneSave: Benchmark = {
  title: 'one file saved among 10,000 skills',
  repeats: 15,
  async prepare(world, onEnd) {
    const folders = generateSkills(world, COUNT);
    const options = { env: world.env, cwd: world.ws };
    const config = await loadConfig(options);

    // The clock starts as the real watcher hands over the saved file's event, which may follow a temporary file's.
    let eventAt: number | undefined;
    const { watch } = fs;
    const timedWatch = (folder, settings, listener) =>
      watch(folder, settings, (type, name) => {
        if (name === 'SKILL.md') eventAt ??= performance.now();
        listener(type, name);
      });
    Object.assign(fs, { watch: timedWatch });
    onEnd(() => Object.assign(fs, { watch }));

    const host = new Host({ ...options, via: 'app' });
    onEnd(() => host.close());
    let sent = Promise.withResolvers();
    host.workspaces.open(world.ws);
    const feed = new WorkspaceFeed(host.workspaces.handleOf(world.ws), host.services.environment, (delta) =>
      sent.resolve({ delta, at: performance.now() }),
    );
    await host.scheduler().start();
    await feed.workspace.refresh();
    await feed.snapshot();

    let saves = 0;
    const timeSave = (write: (file: string, text: string) => void) => async () => {
      // Saves that follow each other closely would be read as one.
      await setTimeout(600);
      const description = `Saved ${++saves} times.`;
      const folder = folders[(saves * 613) % COUNT];
      [sent, eventAt] = [Promise.withResolvers(), undefined];
      const writtenAt = performance.now();
      write(
        world.path('ws', folder, 'SKILL.md'),
        markdown(`name: ${path.basename(folder)}\ndescription: ${description}`),
      );
      const { delta, at } = await sent.promise;
      const { sequence: _, changed, removedKeys, ...rest } = delta;
      const isAlone = changed.length === 1 && removedKeys.length + Object.keys(rest).length === 0;
      if (!isAlone || changed[0].fields.description !== description)
        throw new Error(`The delta is not that change alone: ${JSON.stringify(delta).slice(0, 500)}`);
      // If the watcher dropped the event, the whole wait counts.
      return { ms: at - (eventAt ?? writtenAt) };
    };
    return {
      [FULL]: () => {
        const start = performance.now();
        if (resolve(config).entries.length !== COUNT) throw new Error('The resolution lacks skills.');
        return { ms: performance.now() - start };
      },
      [IN_PLACE]: timeSave(fs.writeFileSync),
      [BY_RENAME]: timeSave((file, text) => {
        fs.writeFileSync(`${file}.tmp`, text);
        fs.renameSync(`${file}.tmp`, file);
      }),
    };
  },
  targets: (result) =>
    [IN_PLACE, BY_RENAME].map((name) => ({
      label: `${name}, as a share of a full resolution`,
      value: result[name].ms / result[FULL].ms,
      atMost: 0.1,
    })),
};
