import type { Finder } from './search.ts';

export const opencodeFinder: Finder = { inFolder() {}, inHome() {} };
