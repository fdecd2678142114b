import { DotdeckError } from '../../../../shared/errors.ts';
import type { Model } from '../../../../shared/manifest.ts';
import {
  isProviderId,
  keyVariablesOf,
  PROVIDER_IDS,
  PROVIDERS,
  type Provider,
  type ProviderId,
} from '../../../../shared/providers.ts';
import type { ProviderOffer } from '../../../../shared/workspace.ts';
import type { Config } from '../../../config/config.ts';
import { unsupportedProviderMessage } from '../../../config/model-parameters.ts';
import { normalizeId } from '../../../formats/names.ts';
import { isHttpUrl } from '../../../formats/variables.ts';
import { isInTheClear, isLoopback } from '../../../network/addresses.ts';
import type { Network } from '../../../network/network.ts';
import { type Environment, MissingEnvironment } from '../../../secrets/environment.ts';
import { type Activation, assertRunnable, whyWithheld } from '../../../trust/activation.ts';

/** An endpoint is a model with its variables expanded, ready to call. */
export interface Endpoint {
  providerId: ProviderId;
  model: Model;
  baseUrl: string;
  /** The key is empty when none is to be sent. */
  apiKey: string;
  network: Network;
  /** The local server turned out to answer only under `/v1`. */
  lacksOwnApi?: boolean;
}

/** A local server says this much of one of its models. */
export interface ModelDescription {
  /** The length is in tokens, and null while the server has not loaded the model. */
  contextWindow: number | null;
  takesTools: boolean;
  takesImages: boolean;
}

export interface ClientSettings {
  baseURL: string;
  /** The key is given even when empty, or a client would look up its usual variable by itself. */
  apiKey: string;
  fetch: typeof fetch;
}

const unusable = (message: string) => new DotdeckError('model_unusable', message);

/** A provider is offered when its usual key variable is set. */
export function providerOffers(environment: Environment): ProviderOffer[] {
  return PROVIDER_IDS.flatMap((provider) => {
    const variable = keyVariablesOf(PROVIDERS[provider]).find((name) => environment.get(name));
    const model = PROVIDERS[provider].suggestedModel;
    return variable && model ? [{ provider, model, variable }] : [];
  });
}

function addressOf(model: Model, provider: Provider, environment: Environment): URL {
  const written = model.baseUrl ? environment.expand(model.baseUrl) : provider.baseUrl;
  if (!written)
    throw unusable(`The provider ${model.provider} has no address of its own. Set its base URL (parameters.base_url).`);
  if (!isHttpUrl(written))
    throw unusable("The model's base URL must be an http:// or https:// address once its variables expand.");
  const url = new URL(written);
  if (url.username || url.password)
    throw unusable("The model's base URL may not hold a user or password. Set its API key instead.");
  // People give only the host, as the providers' own clients expect.
  if (url.pathname === '/' && provider.baseUrl) url.pathname = new URL(provider.baseUrl).pathname;
  return url;
}

const hrefOf = (url: URL) => url.href.replace(/\/$/, '');

/** The result is null when the address cannot be worked out, in which case `endpointOf` says why. */
export function baseUrlOf(model: Model, environment: Environment): string | null {
  try {
    return isProviderId(model.provider) ? hrefOf(addressOf(model, PROVIDERS[model.provider], environment)) : null;
  } catch (error) {
    if (error instanceof DotdeckError) return null;
    throw error;
  }
}

function keyOf(model: Model, provider: Provider, url: URL, environment: Environment): string {
  const isWorkspaceEndpoint = model.origins.baseUrl?.layer === 'workspace';
  if (model.credential) {
    if (isWorkspaceEndpoint && isInTheClear(url)) {
      throw unusable(`The workspace's preset would send a key to ${url.host} over plain http. Use https.`);
    }
    return environment.expandCredential(model.credential);
  }
  if (isWorkspaceEndpoint) return '';
  const variable = keyVariablesOf(provider).find((name) => environment.get(name));
  if (variable) return environment.expandCredential(`\${${variable}}`);
  if (!provider.keyVariable || isLoopback(url)) return '';
  throw new MissingEnvironment([provider.keyVariable]);
}

export function prepareEndpoint(model: Model | null, environment: Environment, config: Config): Endpoint {
  if (!model) {
    const [offer] = providerOffers(environment);
    const example = offer
      ? ` ${offer.variable} is set, so provider = "${offer.provider}" and model = "${offer.model}" would work.`
      : '';
    // With no file the protocol is on, but a file that does not say so turns it off.
    const keepOn = config.fileExists
      ? ''
      : ' That file is new, so also give it enabled = true under [dotagents], or .agents folders are no longer read.';
    throw new DotdeckError(
      'no_model',
      `No model is set. Choose one in Settings, or set provider and model under [agent] in ${config.file}.${keepOn}${example}`,
    );
  }
  if (!isProviderId(model.provider)) throw unusable(unsupportedProviderMessage(model.provider));
  const provider: Provider = PROVIDERS[model.provider];
  try {
    const url = addressOf(model, provider, environment);
    const apiKey = keyOf(model, provider, url, environment);
    if (/[^\x20-\x7e]/.test(apiKey))
      throw unusable('The API key holds a line break or a character that no key has. Copy it again.');
    return { providerId: model.provider, model, baseUrl: hrefOf(url), apiKey, network: environment.network };
  } catch (error) {
    if (error instanceof MissingEnvironment)
      error.message += ` ${provider.label} needs it: export it in your shell, or save it in the app's Settings.`;
    throw error;
  }
}

/** A model that cannot answer here gives a `DotdeckError` that says why, and what to set. */
export function endpointOf(
  model: Model | null,
  { resolution, approvals }: Activation,
  environment: Environment,
): Endpoint {
  assertRunnable(resolution);
  const selected = resolution.config.protocol.selectedPreset?.id;
  if (!model && selected) {
    const rejection = resolution.diagnostics.find(({ code }) => code === 'preset_rejected')?.message;
    const item = approvals.find(({ entry }) => entry.kind === 'model-preset' && entry.id === normalizeId(selected));
    const why = item ? `${whyWithheld(item)} ` : '';
    throw unusable(
      rejection ??
        `The selected preset "${selected}" is not used. ${why}Review it in Approvals, or with "dotdeck trust list".`,
    );
  }
  return prepareEndpoint(model, environment, resolution.config);
}

/** The window shows this problem, which is null when the model can answer. */
export function problemWith(model: Model | null, activation: Activation, environment: Environment): string | null {
  try {
    endpointOf(model, activation, environment);
    return null;
  } catch (error) {
    if (!(error instanceof DotdeckError)) throw error;
    // The full message tells a terminal's user which file to edit; the window has Settings.
    return error.code === 'no_model' ? 'No model is set. Choose a provider and a model in Settings.' : error.message;
  }
}
