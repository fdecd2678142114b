import { previewedAs } from './ready-manifest.ts';
import { fix, preview, type Recipe } from './recipe.ts';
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
    manifest(manifest) {
      // A copy is refused at once.
      previewedAs(manifest);
      return extend({ manifest });
    },
    delegate: (options) => withTables({ delegates: [...(tables.delegates ?? []), toAgentTable(options)] }),
    mcpServer: (options) => withTables({ mcp: [...(tables.mcp ?? []), toTable(options)] }),
    knowledge: (enabled) => withTables({ knowledge: { enabled } }),
    environment: (env) => extend({ env }),
    onApproval: (onApproval) => extend({ onApproval }),
    onToolCall: (onToolCall) => extend({ onToolCall }),
    preview: () => preview(recipe),
    async build(options) {
      const fixed = fix(recipe);
      return (await import('./instance.ts')).build(fixed, options);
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
