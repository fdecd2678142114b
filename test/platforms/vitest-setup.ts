import { beforeEach } from 'vitest';
import { whySkipped } from './needs.ts';

beforeEach(({ task, skip }) => {
  const reason = whySkipped(task.file.filepath, task.location?.line ?? 1);
  if (reason) skip(reason);
});
