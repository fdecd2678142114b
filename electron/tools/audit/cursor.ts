import type { Finder } from './search.ts';

export const cursorFinder: Finder = { inFolder() {}, inHome() {} };
