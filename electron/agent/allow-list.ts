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
import { grantCovers, type ToolUse, whyNotCovered } from '../trust/grants.ts';

/** One limit on an agent's tools. An agent is held to its own, and to all of its parent's. */
export interface Restriction {
  /** Whether the tool is offered at all. */
  offers(use: ToolUse): boolean;
  /** Whether this very call is allowed: a list can narrow `shell` to some commands, or deny some. */
  allows(use: ToolUse): boolean;
  /** Why the user is asked, whatever was granted: the command is on the list, but its arguments go beyond it. */
  caution(use: ToolUse): string | undefined;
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
  // OpenCode writes a prefix as `git diff*`.
  const shellGrants = () =>
    (limitsFor(undefined).allow ?? [{ tool: 'shell' }])
      .filter(isShell)
      .map(({ only }) => (only ? `shell(${only.replace(/\s*\*$/, ' *')})` : 'shell'));
  const isListed = (use: ToolUse) => shellGrants().some((grant) => grantCovers(grant, use));
  const caution = (use: ToolUse) => (isShell(use) && !isListed(use) ? whyNotCovered(shellGrants(), use) : undefined);
  return {
    offers: isOffered,
    caution,
    allows(use) {
      if (!isOffered(use) || !isShell(use)) return isOffered(use);
      const forbids = ({ only = '*' }: Rule) => couldRun(only, use.command ?? '');
      return (isListed(use) || caution(use) !== undefined) && !limitsFor(undefined).deny.filter(isShell).some(forbids);
    },
    mayUseServer: (id) => mayUseServer(limitsFor(id), id),
  };
}

export function restrictionsOfList(tools: string[] | null): Restriction[] {
  return tools === null ? [] : [restriction((servers) => listedLimits({ tools }, servers))];
}

export function restrictionsOf(fields: FieldsOf<'agent'>): Restriction[] {
  return [restriction((servers) => agentLimits(fields, servers))];
}
