import { onTestFinished } from 'vitest';
import { agent } from '../../electron/library/index.ts';
import { scratchModel, scratchWorld } from '../support/scratch.ts';

export async function setUp(files = {}, start = agent) {
  const [model, world] = [await scratchModel(), scratchWorld(files)];
  const builder = start({ provider: 'ollama', model: 'm', baseUrl: model.url })
    .workspace(world.ws)
    .environment(world.env);
  const build = async (from) => {
    const dotdeck = await from.build({ home: world.app });
    onTestFinished(dotdeck.close);
    return dotdeck;
  };
  return { model, world, builder, build };
}
