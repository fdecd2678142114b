import type { Source } from '../../shared/diagnostics.ts';
import { providerName } from '../../shared/providers.ts';
import { ReadError } from '../base/diagnostics.ts';
import { splitFrontMatter } from '../formats/front-matter.ts';
import { fold } from '../formats/names.ts';
import type { KeyPath } from '../formats/values.ts';
import { expandPath } from '../fs/paths.ts';
import { type AgentSettings, ConfigError, type ModelSettings } from './config.ts';
import { type ConfigDocument, folderOf, readNamedFile } from './document.ts';
import type { AgentTable } from './schema.ts';

/** A layer is an agent's table in one file. */
export interface AgentLayer {
  table: AgentTable;
  document: ConfigDocument;
  at: KeyPath;
}

const hostOf = (address: string) => URL.parse(address)?.host ?? address;

/**
 * Settings laid over `base` may inherit its key and its address only while they mean the same service.
 * `openai-compatible` names no service, so there the host does.
 */
export function isSameService(
  base: Pick<ModelSettings, 'provider' | 'baseUrl'>,
  { provider, baseUrl }: Pick<ModelSettings, 'provider' | 'baseUrl'>,
): boolean {
  if (provider !== null && provider !== base.provider) return false;
  if (base.provider !== 'openai-compatible' || !base.baseUrl || !baseUrl) return true;
  return hostOf(base.baseUrl) === hostOf(baseUrl);
}

function readModel(layers: readonly AgentLayer[]): ModelSettings {
  const settings: ModelSettings = {
    provider: null,
    model: null,
    baseUrl: null,
    credential: null,
    parameters: {},
    origins: {},
  };
  for (const { table, document, at } of layers) {
    const { base_url, ...parameters } = table.parameters ?? {};
    const provider = providerName(table.provider ?? '') || null;
    if (settings.provider && !isSameService(settings, { provider, baseUrl: base_url?.trim() || null })) {
      for (const key of ['baseUrl', 'credential'] as const) {
        settings[key] = null;
        delete settings.origins[key];
      }
    }
    const set = (
      key: 'provider' | 'model' | 'baseUrl' | 'credential',
      value: string | undefined,
      ...written: string[]
    ) => {
      if (!value?.trim()) return;
      settings[key] = value.trim();
      settings.origins[key] = document.sourceOf([...at, ...written]);
    };
    set('provider', provider ?? undefined, 'provider');
    set('model', table.model, 'model');
    set('credential', table.api_key, 'api_key');
    set('baseUrl', base_url, 'parameters', 'base_url');
    for (const [name, value] of Object.entries(parameters)) {
      if (fold(name) === 'baseurl') continue;
      settings.parameters[name] = value;
      settings.origins[`parameters.${name}`] = document.sourceOf([...at, 'parameters', name]);
    }
  }
  return settings;
}

function readSystemFile(file: string, namedAt: Source): AgentSettings['system'][number] {
  const { text, realPath } = readNamedFile(file, 'The system file', namedAt);
  const source = { layer: 'explicit', path: file } as const;
  try {
    return { text: splitFrontMatter(text).body, source, realPath };
  } catch (error) {
    throw error instanceof ReadError
      ? new ConfigError(`In this system file: ${error.message}`, { ...source, ...error.at })
      : error;
  }
}

/** An agent's tables are laid over each other key by key, and a list is replaced whole. */
export function readAgentSettings(layers: readonly AgentLayer[], userHome: string): AgentSettings {
  const expand = (written: string, { document }: AgentLayer) => expandPath(written, folderOf(document), userHome);
  const systemLayer = layers.findLast(({ table }) => table.system !== undefined);
  const toolsLayer = layers.findLast(({ table }) => table.tools);
  const skillsLayer = layers.findLast(({ table }) => table.skills?.paths);

  const system = !systemLayer
    ? []
    : [systemLayer.table.system ?? []].flat().map((part) => {
        const source = systemLayer.document.sourceOf([...systemLayer.at, 'system']);
        return typeof part === 'string'
          ? { text: part.trim(), source, realPath: null }
          : readSystemFile(expand(part.file, systemLayer), source);
      });
  return {
    model: readModel(layers),
    system,
    tools: toolsLayer?.table.tools ?? null,
    toolsAt: toolsLayer?.document.sourceOf([...toolsLayer.at, 'tools']),
    skillPaths: skillsLayer?.table.skills?.paths?.map((folder) => expand(folder, skillsLayer)) ?? [],
    repoInstructions:
      layers.findLast(({ table }) => table.repo_instructions !== undefined)?.table.repo_instructions ?? true,
  };
}
