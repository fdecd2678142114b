// A session keeps its provider, model and address. Where the configuration no longer offers them, the user decides.
import type { Item, ModelChange, SessionModel } from '../../../shared/chat.ts';
import { DotdeckError } from '../../../shared/errors.ts';
import type { Model } from '../../../shared/manifest.ts';
import { isLoopback } from '../../network/addresses.ts';
import { fingerprintOf } from '../../protocol/fingerprint.ts';
import { maskModel } from '../../protocol/manifest.ts';
import type { Environment } from '../../secrets/environment.ts';
import type { Sessions } from '../sessions/sessions.ts';
import { baseUrlOf } from './model/endpoint.ts';

export interface ModelVerdict {
  /** What would answer. Nothing may be sent to it while there is a `change`. */
  model: Model | null;
  /** What the session is to remember. */
  kept: SessionModel | null;
  change: ModelChange | null;
}

export function toSessionModel(model: Model, environment: Environment): SessionModel {
  const url = baseUrlOf(model, environment);
  // The rest of an address can hold a secret, so only its digest is stored.
  const address = url && { host: environment.redactor.text(new URL(url).host), digest: fingerprintOf(url) };
  return { provider: model.provider, model: model.model, address: address || null };
}

const describe = ({ provider, model, address }: SessionModel) =>
  `${model} (${provider}${address ? ` at ${address.host}` : ''})`;

/** For addresses as they were written, which is all that a context holds. Any two on this machine count as one. */
function isSameDestination(before: string | null | undefined, now: string | null): boolean {
  return (
    before === now || [before, now].every((address) => address && URL.canParse(address) && isLoopback(new URL(address)))
  );
}

/** Compares what a session has talked to with `offered`, the model that its choice stands for now. */
export function checkModel(
  { sessions, sessionId, items }: { sessions: Sessions; sessionId: string; items: readonly Item[] },
  offered: Model | null,
  environment: Environment,
): ModelVerdict {
  const stored = sessions.get(sessionId).model;
  const requests = items
    .filter((item) => item.type === 'answer')
    .filter(({ parentId, model }) => parentId === null && (!stored || model === `${stored.provider}/${stored.model}`));
  const answered = requests.findLast(({ usage, text }) => usage !== null || text !== '');
  // Version 0.1.0 stored no address, and no model until a turn had finished. Each request's context holds both.
  const contextId = stored?.address === undefined ? (answered ?? requests.at(-1))?.contextId : undefined;
  const traced = contextId ? sessions.contexts(sessionId, contextId)[contextId]?.model : undefined;
  const kept: SessionModel | null = stored ?? (traced ? { provider: traced.provider, model: traced.model } : null);

  if (!kept) return { model: offered, kept: offered && toSessionModel(offered, environment), change: null };
  if (!offered)
    throw new DotdeckError('model_unusable', `${describe(kept)} is no longer configured. Pick another model.`);

  const now = toSessionModel(offered, environment);
  // Nothing has gone, or can go, to an address that cannot be worked out.
  const isSameAddress =
    kept.address === undefined
      ? isSameDestination(traced?.baseUrl, environment.redactor.value(maskModel(offered)).baseUrl)
      : !kept.address || !now.address || kept.address.digest === now.address.digest;
  // A name that has never answered may be a typo that the user has since mended, so it is not kept unasked.
  if (kept.provider === now.provider && isSameAddress && (kept.model === now.model || answered)) {
    const address = now.address ?? kept.address;
    return { model: { ...offered, model: kept.model }, kept: { ...kept, address }, change: null };
  }
  const [from, to] = [describe(kept), describe(now)];
  return { model: offered, kept, change: { from, to: to === from ? `${to}, under another path` : to } };
}
