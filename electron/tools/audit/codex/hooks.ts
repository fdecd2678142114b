// Codex runs a hook only once the user has approved it, and keeps that answer under the hook's file and position.
import { valueAt } from '../../formats/keys.ts';
import { addHooks, type Hook } from '../hooks.ts';
import type { Adjustment, Condition, Gate } from '../item.ts';
import type { Document } from '../search.ts';
import { HOOK, type Scope, SWITCHED_OFF } from './gates.ts';

const IF_SUPPORTED: Condition = { stage: 'inactive', when: 'if a later Codex runs hooks of this type' };

export function hookWith(gate: Gate, { type }: Hook): Adjustment {
  return ['prompt', 'agent', 'http'].includes(type) ? { gate, condition: IF_SUPPORTED } : { gate };
}

/** A hook that is not written as `hooks.EVENT[group].hooks[index]` has no key. */
export function stateKeyOf(file: string, { event, at }: Pick<Hook, 'event' | 'at'>): string | undefined {
  const [, group, index] = /^(\d+)\.hooks\.(\d+)$/.exec(at.slice(2).join('.')) ?? [];
  return index && [file, event.replace(/(?<=.)[A-Z]/g, '_$&').toLowerCase(), group, index].join(':');
}

export function addCodexHooks({ search, config, isOwn }: Scope, document: Document | undefined): void {
  if (!document) return;
  const { user, project } = config;
  // A linked worktree gets the hooks of its main checkout, under that folder's keys.
  const hasKeys = isOwn || project.checkout === project.mainCheckout;
  addHooks(search, document, ['hooks'], (hook) => {
    const adjusted = hookWith(HOOK, hook);
    const key = stateKeyOf(document.path, hook);
    if (!key || !hasKeys || adjusted.condition || document.conditions.some(({ stage }) => stage === 'inactive'))
      return adjusted;
    const at = ['hooks', 'state', key, 'enabled'];
    if (valueAt(user.data, at) === false) return { gate: SWITCHED_OFF, isOff: true };
    const title = `Switch off the ${hook.event} hook at this position for Codex, in ${search.shown(user.file)}`;
    return { ...adjusted, offSwitch: { type: 'setKey', path: user.file, at, value: false, title } };
  });
}
