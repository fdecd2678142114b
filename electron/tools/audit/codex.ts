import type { Finder } from './search.ts';

export const codexFinder: Finder = { inFolder() {}, inHome() {} };
