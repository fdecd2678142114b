import { builtInRunner } from './built-in/runner.ts';
import type { Runner } from './runner.ts';

/** Every session and every task gets its runner here. No other file outside a runner's folder names one. */
export function pickRunner(): Runner {
  return builtInRunner;
}
