import type { Finder } from './search.ts';

export const copilotFinder: Finder = { inFolder() {}, inHome() {} };
