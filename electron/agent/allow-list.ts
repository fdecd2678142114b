// An agent's `tools` and `disallowedTools` become the restrictions that its calls are held to.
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

/** A restriction is one limit on an agent's tools. An agent is held to its own, and to all of its parent's. */
export interface Restriction {
  /** A tool that is not offered is hidden from the model altogether. */
  offers(use: ToolUse): boolean;
  /** A call of an offered tool may still be refused, since a list can narrow `shell` to some commands, or deny some. */
  allows(use: ToolUse): boolean;
  /**
   * A command that is on the list, but whose arguments go beyond it, asks the user whatever was granted. The result
   * says why.
   */
  caution(use: ToolUse): string | undefined;
  /** A server none of whose tools could be offered is never started. */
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
