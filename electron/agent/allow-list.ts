import type { FieldsOf } from '../../shared/manifest.ts';
import {
  agentLimits,
  couldRun,
  type Limits,
  listedLimits,
  mayUseServer,
  offers,
  type Rule,
  withoutMode,
} from '../../shared/tool-limits.ts';
import { grantCovers, type ToolUse } from '../trust/grants.ts';

/** One limit on an agent's tools. An agent is held to its own, and to all of its parent's. */
export interface Restriction {
  /** Whether the tool is offered at all. */
  offers(use: ToolUse): boolean;
  /** Whether this very call is allowed: a list can narrow `shell` to some commands, or deny some. */
  allows(use: ToolUse): boolean;
  /** Whether any tool of this server could be offered, so that one that could not is never started. */
  mayUseServer(id: string): boolean;
}

const isShell = ({ server, tool }: Rule) => server === undefined && tool === 'shell';

/** `read` is given the server in question, since a name such as `docs_lookup` means something only beside one. */
function restriction(read: (servers: string[]) => Limits): Restriction {
  const known = new Map<string | undefined, Limits>();
  const limitsFor = (server: string | undefined) => {
    const limits = known.get(server) ?? withoutMode(read(server === undefined ? [] : [server]));
    known.set(server, limits);
    return limits;
  };
  const isOffered = ({ server, tool }: ToolUse) =>
    offers(limitsFor(server), { server, tool: server === undefined ? tool : tool.slice(server.length + 1) });
  return {
    offers: isOffered,
    allows(use) {
      if (!isOffered(use) || !isShell(use)) return isOffered(use);
      const { allow, deny } = limitsFor(undefined);
      // OpenCode writes a prefix as `git diff*`.
      const permits = ({ only }: Rule) => !only || grantCovers(`shell(${only.replace(/\s*\*$/, ' *')})`, use);
      const forbids = ({ only = '*' }: Rule) => couldRun(only, use.command ?? '');
      return (allow?.filter(isShell).some(permits) ?? true) && !deny.filter(isShell).some(forbids);
    },
    mayUseServer: (id) => mayUseServer(limitsFor(id), id),
  };
}

export function toolList(tools: string[] | null): Restriction[] {
  return tools === null ? [] : [restriction((servers) => listedLimits({ tools }, servers))];
}

export function restrictionsOf(fields: FieldsOf<'agent'>): Restriction[] {
  return [restriction((servers) => agentLimits(fields, servers))];
}
