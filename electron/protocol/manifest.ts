import type { Entry, FieldsOf, Manifest, Model, OAuthSettings, Root } from '../../shared/manifest.ts';
import {
  copyMasker,
  mapStrings,
  maskArguments,
  maskParameters,
  maskText,
  maskValue,
  maskValues,
} from '../secrets/masking.ts';
import { secretsInSettings } from '../secrets/scanner.ts';
import type { ResolvedEntry } from './entry.ts';
import { composePrompt } from './merge.ts';
import type { Resolution } from './resolve.ts';

function maskOAuth({ clientSecret, privateKey, ...others }: OAuthSettings): OAuthSettings {
  const secrets = maskValues({ ...(clientSecret && { clientSecret }), ...(privateKey && { privateKey }) });
  return { ...mapStrings(others, maskText), ...secrets };
}

export function maskServer<
  Server extends Pick<FieldsOf<'mcp-server'>, 'command' | 'args' | 'env' | 'url' | 'headers' | 'oauth'>,
>(server: Server): Server {
  const { command, args, url } = server;
  const masked = { command: command && maskText(command), args: maskArguments(args), url: url && maskText(url) };
  return {
    ...server,
    ...copyMasker(secretsInSettings(server))(masked),
    env: maskValues(server.env),
    headers: maskValues(server.headers),
    ...(server.oauth && { oauth: maskOAuth(server.oauth) }),
  };
}

export function maskModel<Settings extends Pick<Model, 'baseUrl' | 'credential' | 'parameters'>>(
  model: Settings,
): Settings {
  return {
    ...model,
    baseUrl: model.baseUrl && maskText(model.baseUrl),
    credential: model.credential && maskValue(model.credential),
    parameters: maskParameters(model.parameters),
  };
}

export function toEntry(entry: ResolvedEntry): Entry {
  const { kind, id, spelling, key, status, shadowedBy, source, extra } = entry;
  const fields =
    entry.kind === 'mcp-server'
      ? maskServer(entry.fields)
      : entry.kind === 'model-preset'
        ? maskModel(entry.fields)
        : entry.fields;
  return {
    kind,
    id,
    spelling,
    key,
    status,
    shadowedBy,
    source,
    fields,
    ...(extra && { extra: maskParameters(extra) }),
  } as Entry;
}

export function toRoots({ scan }: Resolution): Root[] {
  return scan.roots.map(({ layer, path, state }) => ({ layer, path, state }));
}

/** The redacted view of a resolution, which is safe to print. */
export function toManifest(resolution: Resolution): Manifest {
  const { config, entries, promptParts, model, delegates, diagnostics } = resolution;
  // Only what reads like a key is looked for in other entries, so that no file can hide another's words.
  const keys = entries.flatMap(({ literalSecrets = [] }) =>
    literalSecrets.filter((it) => /^\S*$/.test(it) && /\d/.test(it)),
  );
  const maskCopies = copyMasker(keys);
  return {
    version: 1,
    workspace: config.workspace,
    protocolEnabled: config.protocol.enabled,
    roots: toRoots(resolution),
    entries: entries.map(toEntry).map((entry) => ({ ...entry, fields: maskCopies(entry.fields) }) as Entry),
    prompt: maskCopies(composePrompt(promptParts)),
    model: model && maskModel(model),
    delegation: config.delegation,
    delegates,
    diagnostics,
  };
}
