import type { Diagnostic, Source } from '../../shared/diagnostics.ts';
import type { Entry, Manifest, Root } from '../../shared/manifest.ts';
import { copyMasker, mapStrings, maskParameters } from '../secrets/masking.ts';
import { maskFoundTokens, maskTokensInProse } from '../secrets/prose-tokens.ts';
import type { ResolvedEntry } from './entry.ts';
import { maskedFields } from './kinds/index.ts';
import { maskModel } from './kinds/model-preset.ts';
import { composePrompt } from './merge.ts';
import type { Resolution } from './resolve.ts';

/** A token in the user's own prose is not flagged, and a stored manifest must give their prompt back whole. */
const maskProse = <T>(value: T, { layer }: Source) =>
  layer === 'workspace' ? mapStrings(value, maskFoundTokens) : value;

/** Any diagnostic may quote a name or a value that holds a token, and may end in a public log. */
export function maskDiagnostic(diagnostic: Diagnostic): Diagnostic {
  const { message, fix, replace } = diagnostic;
  return {
    ...diagnostic,
    ...mapStrings({ message, ...(fix && { fix }), ...(replace && { replace }) }, maskTokensInProse),
  };
}

export function toEntry(entry: ResolvedEntry): Entry {
  const { kind, id, spelling, key, status, shadowedBy, disabledBy, source, extra } = entry;
  return {
    kind,
    id,
    spelling,
    key,
    status,
    shadowedBy,
    ...(disabledBy && { disabledBy }),
    source,
    fields: maskProse(maskedFields(entry), source),
    ...(extra && { extra: maskParameters(extra) }),
  } as Entry;
}

export function toRoots({ scan }: Resolution): Root[] {
  return scan.roots.map(({ layer, path, state }) => ({ layer, path, state }));
}

/** A manifest is the masked view of a resolution, which is safe to print. */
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
    prompt: maskCopies(
      composePrompt(promptParts.map((part) => ({ ...part, text: maskProse(part.text, part.source) }))),
    ),
    model: model && maskModel(model),
    delegation: config.delegation,
    delegates,
    diagnostics: diagnostics.map(maskDiagnostic),
  };
}
