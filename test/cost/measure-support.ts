// These helpers measure a world's servers, and read what is then remembered of them.
import { listingsOf } from '../../electron/cost/listings.ts';
import { inspectTools } from '../../electron/inspection/inspect-tools.ts';
import { measureServers } from '../../electron/workspaces/measure-servers.ts';
import { VIEWED_TOOL_IDS } from '../../shared/loading.ts';
import { worldWith } from '../mcp/support.ts';
import { scratchHost } from '../support/scratch.ts';

export const mcpJson = (mcpServers: object) => ({ json: { mcpServers } });

/** Codex reads a JSON string or list as TOML. */
export function codexServer(name: string, { env = {}, ...keys }) {
  const lines = (map: object) => Object.entries(map).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  return [`[mcp_servers.${name}]`, ...lines(keys), `[mcp_servers.${name}.env]`, ...lines(env), ''].join('\n');
}

const isInEffect = ({ state }) => state === 'usable' || state === 'loaded';

export function measuring(world = worldWith({}), { folder = 'ws', startIn = undefined, ...options } = {}) {
  const host = scratchHost(world, options);
  const workspace = host.open({ workspace: world.path(folder) });
  const { services } = host;
  const inspect = () =>
    inspectTools({ cwd: world.path(startIn ?? folder), home: world.home, env: world.env, assumeTrusted: true });

  /** The result is the listing of the server as the tool has it. */
  async function listing(tool: string, id: string) {
    const [inspection, activation] = [await inspect(), await workspace.refresh()];
    const listings = listingsOf(services, inspection, activation);
    const entries = tool === 'dotdeck' ? activation.resolution.entries : inspection.tools[tool].entries;
    const entry = entries.findLast((each) => each.kind === 'mcp-server' && each.id === id && isInEffect(each));
    return tool === 'dotdeck' ? listings.ofOwn(entry) : listings.ofTool(tool, entry);
  }
  async function measure(input = {}) {
    const signal = new AbortController().signal;
    return measureServers({
      tools: VIEWED_TOOL_IDS,
      inspection: await inspect(),
      workspace,
      services,
      signal,
      ...input,
    });
  }
  return {
    host,
    workspace,
    inspect,
    listing,
    measure,
    toolsOf: async (tool: string, id: string) => (await listing(tool, id))?.tools.map(({ name }) => name),
    outcomes: async (input = {}) => Object.fromEntries((await measure(input)).map(({ id, outcome }) => [id, outcome])),
  };
}
