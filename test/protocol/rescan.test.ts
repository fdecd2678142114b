import path from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadConfig } from '../../electron/config/load.ts';
import { toManifest } from '../../electron/protocol/manifest.ts';
import { resolveAgain } from '../../electron/protocol/resolution-source.ts';
import { resolve } from '../../electron/protocol/resolve.ts';
import { GLOBAL, LOCAL } from '../support/samples.ts';
import { scratchWorld } from '../support/scratch.ts';
import { markdown } from '../support/world.ts';

const MARKDOWN_FILES = [
  `${GLOBAL}/skills/a/SKILL.md`,
  `${LOCAL}/skills/a/SKILL.md`,
  `${LOCAL}/skills/b/SKILL.md`,
  'ws/.claude/skills/b/SKILL.md',
  `${LOCAL}/memories/a.md`,
  `${LOCAL}/agents/a/agent.md`,
  `${LOCAL}/tasks/a/task.md`,
  `${LOCAL}/agents.md`,
];
const TEXTS = [
  'description: One',
  'description: Two\nintervalMinutes: 5',
  'description: One\nid: a',
  'description: One\nenabled: false',
  'description: One\nenabeld: no',
  'name: [',
].map((lines) => markdown(lines, 'Body.'));
const SERVERS = ['{"a":{"command":"x"}}', '{"a":{"command":"y"}}', '{"a":{"url":"x"},"A":{"command":"y"}}', '{}', '{'];

const save = fc.oneof(
  fc.tuple(fc.constantFrom(...MARKDOWN_FILES), fc.constantFrom(...TEXTS, new Uint8Array([255]), null)),
  fc.tuple(fc.constant(`${LOCAL}/mcp.json`), fc.constantFrom(...SERVERS.map((each) => `{"mcpServers":${each}}`))),
);

async function start() {
  const world = scratchWorld(Object.fromEntries(MARKDOWN_FILES.map((file) => [file, TEXTS[0]])));
  const config = await loadConfig({ env: world.env, cwd: world.ws });
  const after = async (previous, ...files) =>
    (await resolveAgain(async () => config, previous, new Set(files.map((file) => world.path(file))))).resolution;
  return { world, config, after };
}

test('after any saves, reading the saved files alone gives what a full resolution gives', async () => {
  const { world, config, after } = await start();
  let resolution = resolve(config);
  for (const [file, content] of await fc.sample(save, { seed: 20_261_225, numRuns: 400 })) {
    if (content !== null) world.write({ [file]: content });
    else if (world.exists(file)) world.remove(file);
    resolution = await after(resolution, file, path.dirname(file));
    expect(toManifest(resolution), file).toEqual(toManifest(resolve(config)));
  }
});

test('a save through a temporary file walks no folder, and a new name does', async () => {
  const { world, config, after } = await start();
  const first = resolve(config);
  const folder = `${LOCAL}/skills/a`;
  world.write({ [`${folder}/SKILL.md`]: TEXTS[1] });
  const saved = await after(first, folder, `${folder}/SKILL.md`, `${folder}/.SKILL.md.tmp`);
  expect(saved.scan.disk).toBe(first.scan.disk);
  world.write({ [`${folder}/skill.md`]: TEXTS[1] });
  expect((await after(saved, folder, `${folder}/skill.md`)).scan.disk).not.toBe(first.scan.disk);
});
