// A manifest that was copied, or stored and read back. Its secrets are masked, and anyone may have edited it.
import * as z from 'zod';
import { type Manifest, manifestSchema } from '../../shared/manifest.ts';
import { type Config, ConfigError } from '../config/config.ts';
import { isLoopback } from '../network/addresses.ts';
import { toManifest } from '../protocol/manifest.ts';
import { mergeScan, resolveInSlices } from '../protocol/resolve.ts';
import { Environment } from '../secrets/environment.ts';
import { isOnlyReferences } from '../secrets/scanner.ts';
import { configOf, documentOf, type Recipe, type Settings } from './builder-config.ts';
import { assertSameDiscovery, type Previewed, refuse } from './narrow-manifest.ts';
import { checksumOf, DERIVED, STORED, type StoredSettings, storedSettingsSchema } from './store-manifest.ts';
import { holdsMask, restoreEntries } from './stored-entries.ts';

const schema = manifestSchema.extend({ workspace: z.string(), settings: storedSettingsSchema.optional() });

function parse(manifest: unknown): z.infer<typeof schema> {
  const { data, error } = schema.safeParse(manifest);
  if (data) return data;
  const [issue] = error.issues;
  const where = issue?.path.length ? `${z.core.toDotPath(issue.path)}: ` : '';
  throw new ConfigError(`This is not a manifest that this Dotdeck can use: ${where}${issue?.message}.`);
}

/** For a manifest with no settings, such as `inspect --json` prints. A preset hides the model that is under it. */
function impliedSettings({ model, protocolEnabled, delegation }: Manifest): StoredSettings {
  const own = model?.preset === null && {
    provider: model.provider,
    model: model.model,
    api_key: model.credential ?? undefined,
    parameters: { ...model.parameters, ...(model.baseUrl && { base_url: model.baseUrl }) },
  };
  return {
    agent: { ...own, delegation },
    dotagents: { enabled: protocolEnabled, selected_model_preset: model?.preset ?? undefined },
  };
}

/** Throws unless the builder has set what a copy cannot hold, or must not decide. */
function checkSettings({ lead: { model, system } }: Config, { env }: Recipe, { entries }: Manifest): void {
  const needs = (option: string, why: string) =>
    new ConfigError(`The stored manifest ${why}. Set "${option}" on the builder, or load it with config().`);
  // `preview()` stores no literal key, and someone else's would put the prompts in their account.
  if (model.credential && model.origins.credential?.path === STORED && !isOnlyReferences(model.credential))
    throw needs('apiKey', 'can hold a key only as a ${NAME} reference');
  const values = {
    baseUrl: model.baseUrl,
    ...Object.fromEntries(Object.entries(model.parameters).map(([name, value]) => [`parameters.${name}`, value])),
  };
  for (const [key, value] of Object.entries(values))
    if (model.origins[key]?.path === STORED && holdsMask(value))
      throw needs(key, "has a masked secret in its model's settings");

  if (model.baseUrl && model.origins.baseUrl?.path === STORED) {
    const environment = new Environment(env);
    const url = environment.missing([model.baseUrl]).length === 0 && URL.parse(environment.expand(model.baseUrl));
    if (!url || !isLoopback(url)) throw needs('baseUrl', `cannot by itself send prompts to ${model.baseUrl}`);
  }
  // A task's approval does not cover the explicit prompt, which is taken to be the user's own.
  if (system.some(({ source }) => source.path === STORED) && entries.some(({ kind }) => kind === 'task'))
    throw needs('system', 'cannot by itself give a system prompt to tasks');
}

/** What a copy stands for under a builder's own `settings`. It reads the folders, but adds no entry from them. */
export async function restore(copy: unknown, recipe: Recipe, own: Settings): Promise<Previewed> {
  const { settings: carried, ...manifest } = parse(copy);
  const { explicit, checksums, agent, ...tables } = carried ?? impliedSettings(manifest);
  const document = documentOf(STORED, { ...tables, [tables.quorum ? 'planner' : 'agent']: agent }, recipe.cwd);
  const kept = new Set(
    manifest.entries.flatMap(({ kind, id, source, status }) =>
      source.layer === 'explicit' && status !== 'disabled' ? `${kind}:${id}` : [],
    ),
  );
  const settings: Settings = {
    ...own,
    stored: { document, explicit: explicit ?? [], check: (config) => checkSettings(config, recipe, manifest) },
    workspace: own.workspace ?? manifest.workspace,
    isDropped: (kind, id) => !kept.has(`${kind}:${id}`) && (explicit?.includes(`${kind}:${id}`) ?? true),
  };
  const config = configOf(recipe, settings);
  assertSameDiscovery(configOf(recipe, { builders: [document], workspace: manifest.workspace }), config);

  const now = await resolveInSlices(config);
  const roots = now.scan.roots.map((root) => {
    const stored = manifest.roots.find(({ layer }) => layer === root.layer);
    if (root.layer !== 'workspace' || stored?.state !== 'read') return root;
    if (stored.path !== root.path)
      throw new ConfigError(`This manifest was made for ${stored.path}. Set that as "workspaceRoot" on the builder.`);
    return root.state === 'missing' ? { ...root, state: stored.state, realPath: root.realPath ?? root.path } : root;
  });
  const diagnostics = [
    ...now.scan.diagnostics.filter(({ source }) => source.layer === 'explicit'),
    ...manifest.diagnostics.filter(({ source }) => source.layer !== 'explicit'),
  ];
  const resolution = mergeScan({ ...now.scan, roots, diagnostics, entries: restoreEntries(manifest.entries, now) });

  const result = toManifest(resolution);
  for (const key of checksums ? DERIVED : [])
    if (![checksums?.[key], checksumOf(result[key])].includes(checksumOf(manifest[key])))
      throw refuse(`The manifest's "${key}" was changed.`);
  return { resolution, settings };
}
