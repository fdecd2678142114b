// `npm run test:agents` shows that each trial's marks are the ones that the real agent makes. This holds the audit to them.
import { describe, expect, onTestFinished, test } from 'vitest';
import { AGENT_IDS } from '../agent.ts';
import { build } from '../layout.ts';
import { auditFirst, loadTrials } from './trial.ts';

for (const tool of AGENT_IDS) {
  const trials = await loadTrials(tool);
  describe(`the audit lists what ${tool} ran`, () => {
    test.for(trials)('$name', async (trial) => {
      const world = build(trial);
      onTestFinished(world.dispose);
      const faultsIn = await auditFirst(tool, trial, world);
      expect(faultsIn(trial.runs)).toEqual([]);
      expect(faultsIn(['never-planted'])).toHaveLength(1);
    });
  });
}
