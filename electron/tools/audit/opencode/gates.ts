// OpenCode has no trust and approves nothing, so these few sentences serve for all of its items.
import type { Condition, Gate, Timing } from '../item.ts';

export const UNASKED: Gate = { asks: 'no', reason: 'OpenCode asks nothing, not even whether you trust the folder.' };
export const NEWER: Gate = {
  asks: 'unknown',
  reason: 'This setting is written for OpenCode 2, and Dotdeck does not know whether that asks.',
};

export const IN_VERSION_2: Condition = { stage: 'inactive', when: 'if you run OpenCode 2' };
export const AT_LAUNCH: Timing = { stage: 'opening', when: 'when OpenCode starts' };
