import type { Finder } from './search.ts';

export const geminiFinder: Finder = { inFolder() {}, inHome() {} };
