// These types are the answer of `dotdeck diff`, and its JSON. Every text is masked, and every path starts at the
// repository's root.
import type { Caution } from '../../shared/audit.ts';
import {
  type Asks,
  AUDITED_TOOL_IDS,
  type AuditedToolId,
  type AuditKind,
  auditedToolName,
} from '../../shared/audit-words.ts';
import { type LoadedKind, TOOL_NAMES, type ViewedToolId } from '../../shared/loading.ts';

export type ChangeKind = LoadedKind | 'hook';
export type ToolId = ViewedToolId | AuditedToolId;

/** The result holds each of the tools once, and always in the same order. */
export const inToolOrder = (tools: readonly ToolId[]) =>
  [...AUDITED_TOOL_IDS, 'dotdeck' as const].filter((tool) => tools.includes(tool));

export const toolName = (tool: ToolId) => (tool === 'copilot' ? auditedToolName(tool) : TOOL_NAMES[tool]);

/** The two parts are kept apart, so that a format can quote all that a repository wrote. */
export interface Detail {
  /** These are Dotdeck's own words. */
  summary: string;
  /** These are keys, files, commands or reasons, which hold the repository's text. */
  subjects: string[];
}

export const detail = (summary: string, ...subjects: string[]): Detail => ({ summary, subjects });

/** The list is empty where there is no subject. The summary reads like "keys added". */
export function detailOn(noun: string, how: string, subjects: string[]): Detail[] {
  return subjects.length > 0 ? [{ summary: `${noun}${subjects.length > 1 ? 's' : ''} ${how}`, subjects }] : [];
}

export const HOWS = ['added', 'changed', 'removed'] as const;
export type How = (typeof HOWS)[number];

export const howOf = (wasThere: boolean, isThere: boolean): How =>
  wasThere ? (isThere ? 'changed' : 'removed') : 'added';

export interface Change {
  kind: ChangeKind;
  id: string;
  path: string;
  change: How;
  /** These tools load or run the entry, on either side. */
  tools: ToolId[];
  details: Detail[];
  /** The lock lists this as an exported copy of an entry that changed too. */
  copyOf?: Pick<Change, 'kind' | 'id' | 'path'>;
  /** An added entry has the name of one that was removed at this path, and its details compare the two. */
  movedFrom?: string;
}

/** A run is something that a tool newly runs or obeys, or that it runs differently. */
export interface Run {
  kind: AuditKind;
  name: string;
  path: string;
  line: number;
  change: 'added' | 'changed';
  what: string;
  when: string;
  /** The text is the command or the setting. Of a changed list of rules, it has the new ones alone. */
  text: string;
  /** Each says whether one tool asks before it takes effect. */
  gates: { tool: ToolId; asks: Asks }[];
  cautions: Caution[];
  details: Detail[];
}

export interface Report {
  ref: string;
  commit: string;
  changes: Change[];
  /** The figures are estimates of what is sent with every request, without the servers' tools. */
  tokens: { tool: ViewedToolId; before: number; after: number }[];
  runs: Run[];
  accepted: { code: string; path: string; reason: string }[];
  differences: { tool: string; entry: string; reason: string }[];
  examined: {
    /** These tools are present on either side. Only of them is it told that an entry starts or stops loading. */
    tools: ViewedToolId[];
    /** The working tree has this many entries. */
    entryCount: number;
    /** These files of the tools' folders changed, and belong to no entry. */
    otherFiles: string[];
    /** Each sentence names something that was not examined. */
    gaps: string[];
  };
}
