import { ConfigError } from '../config/config.ts';
import type { Recipe } from './builder-config.ts';
import { fix, preview } from './preview.ts';
import type { AgentOptions, Builder, QuorumOptions } from './types.ts';

/** The same options in the configuration file's spelling, less those that are not set. */
function toTable(options: object): Record<string, unknown> {
  const pairs = Object.entries(options).filter(([, value]) => value !== undefined);
  return Object.fromEntries(
    pairs.map(([key, value]) => [key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`), value]),
  );
}

function toAgentTable({ baseUrl, parameters, skillPaths, ...rest }: AgentOptions): Record<string, unknown> {
  return toTable({
    ...rest,
    parameters: { ...parameters, ...toTable({ baseUrl }) },
    skills: skillPaths && { paths: skillPaths },
  });
}

function builderOf(recipe: Recipe): Builder {
  const { tables } = recipe;
  const extend = (more: Partial<Recipe>) => builderOf({ ...recipe, ...more });
  const withTables = (more: Recipe['tables']) => extend({ tables: { ...tables, ...more } });
  return {
    workspace: (workspace) => extend({ workspace }),
    protocol: (options) => withTables({ dotagents: { ...Object(tables.dotagents), ...toTable(options) } }),
    config: (configFile) => extend({ files: { ...recipe.files, configFile } }),
    profile: (profile) => extend({ files: { ...recipe.files, profile } }),
    manifest: (manifest) => extend({ manifest }),
    delegate: (options) => withTables({ delegates: [...(tables.delegates ?? []), toAgentTable(options)] }),
    mcpServer: (options) => withTables({ mcp: [...(tables.mcp ?? []), toTable(options)] }),
    knowledge: (enabled) => withTables({ knowledge: { enabled } }),
    environment: (env) => extend({ env }),
    onApproval: (onApproval) => extend({ onApproval }),
    onToolCall: (onToolCall) => extend({ onToolCall }),
    onElicitation: (onElicitation) => extend({ onElicitation }),
    preview: (options) => preview(recipe, options?.home),
    async build(options) {
      if (!options?.home) throw new ConfigError('build() needs { home }, the folder for the database.');
      const fixed = await fix(recipe, options.home);
      return (await import('./build.ts')).build(fixed);
    },
  };
}

/** Starts building a single agent. */
export function agent(options: AgentOptions = {}): Builder {
  return builderOf({ tables: { agent: toAgentTable(options) }, cwd: process.cwd(), env: process.env });
}

/** Starts building a planner with delegates. */
export function quorum({ maxParallelDelegations, ...planner }: QuorumOptions = {}): Builder {
  const tables = { planner: toAgentTable(planner), quorum: toTable({ maxParallelDelegations }) };
  return builderOf({ tables, cwd: process.cwd(), env: process.env });
}
