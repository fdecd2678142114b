// A hook may be a guard, so one that the user counts on must not stop in silence.
import path from 'node:path';
import { type Activation, howToForget } from '../../trust/activation.ts';

/**
 * Each sentence names hooks that no longer load: the user's own, or a workspace's that was approved. A workspace's
 * other faults are left to Problems, since many repositories keep something else in that file.
 */
export function lossesIn({ lostHooks, resolution }: Activation): string[] {
  const lost = lostHooks.map(
    (id) =>
      `The workspace's hook "${id}", which you approved, is gone, disabled or invalid, so it does not run. ${howToForget('hook', id)}`,
  );
  const own = resolution.entries.filter(({ kind, source }) => kind === 'hook' && source.layer === 'global');
  const invalid = own.filter(({ status }) => status === 'invalid');
  const unread = resolution.diagnostics.find(
    ({ severity, source }) =>
      severity !== 'info' && source.layer === 'global' && path.basename(source.path).toLowerCase() === 'hooks.json',
  );
  const how = 'Problems or "dotdeck check" says why.';
  return [
    ...lost,
    ...invalid.map(({ id }) => `Your hook "${id}" is invalid, so it does not run. ${how}`),
    ...(unread && own.length === 0 ? [`No hook could be read from ${unread.source.path}. ${how}`] : []),
  ];
}
