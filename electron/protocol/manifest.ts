import type { Entry, FieldsOf, Manifest, Model, Root } from '../../shared/manifest.ts';
import { maskArguments, maskParameters, maskText, maskValue, maskValues } from '../secrets/masking.ts';
import { isDistinctive, maskSpans, secretsInSettings } from '../secrets/scanner.ts';
import { StringSet } from '../secrets/string-set.ts';
import type { Ranked } from './entry.ts';
import { composePrompt } from './merge.ts';
import type { Resolution } from './resolve.ts';

export function maskServer<Server extends Pick<FieldsOf<'mcp-server'>, 'command' | 'args' | 'env' | 'url' | 'headers'>>(
  server: Server,
): Server {
  // A secret that is known by its name in one place may stand again, with no name, in another.
  const secrets = new StringSet(secretsInSettings(server).filter(isDistinctive));
  const maskCopies = (text: string) => maskSpans(text, secrets.findIn(text));
  return {
    ...server,
    command: server.command && maskCopies(maskText(server.command)),
    args: maskArguments(server.args).map(maskCopies),
    env: maskValues(server.env),
    url: server.url && maskCopies(maskText(server.url)),
    headers: maskValues(server.headers),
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

export function toEntry(entry: Ranked): Entry {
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
  return {
    version: 1,
    workspace: config.workspace,
    protocolEnabled: config.protocol.enabled,
    roots: toRoots(resolution),
    entries: entries.map(toEntry),
    prompt: composePrompt(promptParts),
    model: model && maskModel(model),
    delegation: config.delegation,
    delegates,
    diagnostics,
  };
}
