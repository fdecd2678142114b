import type { Finder } from './search.ts';

export const vscodeFinder: Finder = { inFolder() {}, inHome() {} };
