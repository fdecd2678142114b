// Dotdeck's loaders must agree with what the real agents were recorded to do. `npm run test:agents` records it.
import { describe, expect, test } from 'vitest';
import { LOADERS } from '../../electron/tools/load/index.ts';
import { AGENT_IDS, loadAgent } from './agent.ts';
import { disagreements } from './compare.ts';
import { build, hashOf, viewOf } from './layout.ts';
import { seeded } from './random.ts';
import { LEAST_SEEDS, readRecording, recordingOf } from './recordings.ts';

// The layouts were recorded on Linux, and need its links and its names that differ only in letter case.
describe.runIf(process.platform === 'linux').each(AGENT_IDS)('%s', (tool) => {
  const recorded = readRecording(recordingOf(tool));

  test('enough layouts are recorded, with the version that the loader names', () => {
    expect(new Set(recorded.map(({ layout }) => layout)).size).toBeGreaterThanOrEqual(LEAST_SEEDS);
    expect(new Set(recorded.map(({ version }) => version))).toEqual(new Set([LOADERS[tool].checkedAgainst]));
  });

  // Much of a test's time is a wait for ripgrep.
  test.concurrent.for(recorded)('seed $seed', async ({ seed, layout: hash, answer }, { onTestFinished }) => {
    const agent = await loadAgent(tool);
    const layout = agent.layout(seeded(seed));
    expect(hashOf(layout), `The layout has changed. Run: npm run test:agents -- ${tool} --record`).toBe(hash);
    const world = build(layout);
    onTestFinished(world.dispose);
    expect(disagreements(agent, await viewOf(tool, layout, world), answer).join('\n')).toBe('');
  });
});
