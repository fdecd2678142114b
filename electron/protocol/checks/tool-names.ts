import type { Diagnostic, Source } from '../../../shared/diagnostics.ts';
import { isUnknown, namesIn, rulesOf, unknownTools } from '../../../shared/tool-limits.ts';
import { BUILT_IN_TOOLS } from '../../../shared/tool-names.ts';
import { diagnostic, quote } from '../../base/diagnostics.ts';
import type { Config } from '../../config/config.ts';
import { effective, type ResolvedEntry } from '../entry.ts';

const ADVICE = `Dotdeck has ${BUILT_IN_TOOLS.join(', ')}, and a server's tools as server.tool or server.*.`;

/** A name in an allow list or a deny list gets a warning if it does not do what it seems to. */
export function checkToolNames(entries: readonly ResolvedEntry[], config: Config): Diagnostic[] {
  const servers = entries.flatMap(({ kind, id }) => (kind === 'mcp-server' ? id : []));

  function check(who: string, at: Source, allowed: string[], denied: string[] = []): Diagnostic[] {
    // To deny a tool that only other tools have is harmless here, and matters in an export.
    const isOthers = (name: string) => rulesOf([name]).every((rule) => rule.server === undefined && !isUnknown(rule));
    const unmatched = unknownTools(allowed, servers);
    // An agent's file is exported too, so it has reason to allow what only other tools have.
    const lacking = at.layer === 'explicit' ? [] : unmatched.filter(isOthers);
    const unknown = [
      ...unmatched.filter((name) => !lacking.includes(name)),
      ...unknownTools(denied, servers).filter((name) => !isOthers(name)),
    ];
    const narrowed = namesIn([...allowed, ...denied], servers).filter((name) =>
      rulesOf([name], servers).some(({ tool, only }) => only !== undefined && tool !== 'shell' && tool !== 'delegate'),
    );
    const list = (names: string[]) => [...new Set(names)].map(quote).join(', ');
    const warn = (names: string[], outcome: string, more = {}) =>
      names.length > 0
        ? [{ ...diagnostic('warning', 'unresolved_reference', `${who} names ${list(names)}${outcome}`, at), ...more }]
        : [];
    return [
      ...warn(unknown, `, but no built-in tool or server matches. ${ADVICE}`),
      ...warn(lacking, ', which only other tools have. In Dotdeck the agent runs without.', { isMinor: true }),
      ...warn(narrowed, '. Only shell can be narrowed, so the whole tool is withheld.'),
    ];
  }

  return [
    ...check('"tools"', config.lead.toolsAt ?? { layer: 'explicit', path: config.file }, config.lead.tools ?? []),
    ...effective(entries, 'agent').flatMap(({ id, fields, source, toolsAt }) =>
      check(
        `Agent ${quote(id)}`,
        toolsAt ?? source,
        [...(fields.tools ?? []), ...(fields.allowedTools ?? [])],
        fields.disallowedTools,
      ),
    ),
  ];
}
