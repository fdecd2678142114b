import { vi } from 'vitest';

/** The check is repeated until it stops throwing, for as long as a busy machine may need to start a process. */
export const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 25 });
