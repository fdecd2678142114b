import type { Trial } from './trial.ts';

export const trials: Trial[] = [{ name: 'an empty folder', cwd: 'ws', files: {}, runs: [] }];
