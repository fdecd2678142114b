// A session keeps its provider, model and address. Where the configuration no longer offers them, the user decides.

import type { SessionModel } from '../../../shared/chat.ts';
import { DotdeckError } from '../../../shared/errors.ts';
import type { Model } from '../../../shared/manifest.ts';
import { isLoopback } from '../../network/addresses.ts';
import { fingerprintOf } from '../../protocol/fingerprint.ts';
import { maskModel } from '../../protocol/kinds/model-preset.ts';
import type { Environment } from '../../secrets/environment.ts';
import type { ModelSelection, SessionHistory } from '../runner.ts';
import { baseUrlOf } from './model/endpoint.ts';

function toSessionModel(model: Model, environment: Environment): SessionModel {
  const url = baseUrlOf(model, environment);
  // The rest of an address can hold a secret, so only its digest is stored.
  const address = url && { host: environment.redactor.text(new URL(url).host), digest: fingerprintOf(url) };
  return { provider: model.provider, model: model.model, address: address || null };
}

const describe = ({ provider, model, address }: SessionModel) =>
  `${model} (${provider}${address ? ` at ${address.host}` : ''})`;

/**
 * The addresses are compared as they were written, which is all that a context holds. Any two on this machine count as
 * one.
 */
function isSameDestination(before: string | null | undefined, now: string | null): boolean {
  return (
    before === now || [before, now].every((address) => address && URL.canParse(address) && isLoopback(new URL(address)))
  );
}

/** `offered` is the model that the session's choice stands for now, which may not be the one that it has talked to. */
export function compareWithSession(
  offered: Model | null,
  history: SessionHistory | undefined,
  environment: Environment,
): Pick<ModelSelection, 'model' | 'change'> {
  const stored = history?.model;
  const requests = (history?.items ?? [])
    .filter((item) => item.type === 'answer')
    .filter(({ parentId, model }) => parentId === null && (!stored || model === `${stored.provider}/${stored.model}`));
  const answered = requests.findLast(({ usage, text }) => usage !== null || text !== '');
  // Version 0.1.0 stored no address, and no model until a turn had finished. Each request's context holds both.
  const contextId = stored?.address === undefined ? (answered ?? requests.at(-1))?.contextId : undefined;
  const traced = contextId ? history?.context(contextId)?.model : undefined;
  const previous: SessionModel | null = stored ?? (traced ? { provider: traced.provider, model: traced.model } : null);

  if (!previous) return { model: offered && toSessionModel(offered, environment), change: null };
  if (!offered)
    throw new DotdeckError('model_unusable', `${describe(previous)} is no longer configured. Pick another model.`);

  const now = toSessionModel(offered, environment);
  // Nothing has gone, or can go, to an address that cannot be worked out.
  const isSameAddress =
    previous.address === undefined
      ? isSameDestination(traced?.baseUrl, environment.redactor.value(maskModel(offered)).baseUrl)
      : !previous.address || !now.address || previous.address.digest === now.address.digest;
  // A name that has never answered may be a typo that the user has since fixed, so it is not kept unasked.
  if (previous.provider === now.provider && isSameAddress && (previous.model === now.model || answered)) {
    const address = now.address ?? previous.address;
    return { model: { ...previous, address }, change: null };
  }
  const [from, to] = [describe(previous), describe(now)];
  return { model: previous, change: { from, to: to === from ? `${to}, under another path` : to } };
}
