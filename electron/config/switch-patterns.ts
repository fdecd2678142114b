// A pattern such as `skill:pdf-*` names what to switch off, in the configuration and on the command line.
import { SWITCH_KIND_IDS, type SwitchKind } from '../../shared/context-words.ts';
import { normalizeId } from '../formats/names.ts';
import { suggestKey } from '../formats/typos.ts';
import { matchesWildcard } from '../formats/wildcard.ts';

export interface SwitchPattern {
  kind: SwitchKind;
  /** A server's tool is `SERVER/TOOL`. */
  id: string;
  /** The ID is a name, in which `*` and `?` stand for themselves. */
  isExact?: boolean;
}

export const textOfPattern = ({ kind, id }: SwitchPattern) => `${kind}:${id}`;

/** The result is the pattern, or else the end of a sentence that says what is wrong with the text. */
export function parsePattern(text: string): SwitchPattern | string {
  const [, written, id = ''] = /^([^:]*):(.*)$/s.exec(text.trim()) ?? [];
  if (written === undefined || !id.trim()) return 'is not KIND:ID, such as skill:pdf or mcp-server:*';
  const kind = SWITCH_KIND_IDS.find((each) => each === normalizeId(written));
  if (!kind) {
    const near = /^(mcp|servers?)$/i.test(written) ? 'mcp-server' : suggestKey(written, SWITCH_KIND_IDS);
    return `has no known kind${near ? ` (did you mean ${near}?)` : ''}. The kinds are ${SWITCH_KIND_IDS.join(', ')}`;
  }
  if (kind === 'mcp-tool' && !/.\/[^?]+$/.test(id))
    return 'is not mcp-tool:SERVER/TOOL, such as mcp-tool:github/delete_*. A tool may have * but not ?';
  return { kind, id: id.trim() };
}

export function matchesId({ id, isExact }: Omit<SwitchPattern, 'kind'>, name: string): boolean {
  const [wanted, given] = [normalizeId(id), normalizeId(name)];
  return isExact ? wanted === given : matchesWildcard([...wanted], [...given]);
}

/** The result is the part of an `mcp-tool` pattern that names this server's tools. Either name may hold a slash. */
export function toolsOfServer({ kind, id, isExact }: SwitchPattern, server: string): string | undefined {
  if (kind !== 'mcp-tool') return undefined;
  const slashes = Array.from(id.matchAll(/\/(?=.)/g), ({ index }) => index);
  const slash = slashes.findLast((index) => matchesId({ id: id.slice(0, index), isExact }, server));
  return slash === undefined ? undefined : id.slice(slash + 1).trim();
}

/** An item of `disabled` stands in a workspace's table, and so holds there alone. */
export const isForWorkspace = ({ at }: { at: readonly unknown[] }) => at[0] === 'workspaces';
