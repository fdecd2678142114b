import type { Diagnostic, Source } from '../../shared/diagnostics.ts';
import type { Kind } from '../../shared/kinds.ts';
import type { FieldsOf } from '../../shared/manifest.ts';
import type { Layer, Status } from '../../shared/vocabulary.ts';
import { normalizeId } from '../formats/names.ts';

/** What an entry's own file says of it, before any other is considered. */
export type ParsedState = 'usable' | 'disabled' | 'invalid' | 'unsupported';

/** An entry as read: unredacted, and not yet compared with any other. */
export interface ParsedEntryOf<K extends Kind> {
  kind: K;
  id: string;
  spelling: string;
  key: string;
  state: ParsedState;
  source: Source;
  fields: FieldsOf<K>;
  extra?: Record<string, unknown>;
  realPath: string;
  /** Changes whenever the file does. */
  revision: string;
  /** Orders the skill folders of one layer, and its notes; the higher wins. */
  strength: number;
  /** Where the entry names a preset or a profile, which only the merge can check. */
  referenceAt?: Source;
  /** Where an agent names tools, some of which are servers'. */
  toolsAt?: Source;
  /** Where a list of DotAgents' switches this server off. */
  switchedOffAt?: Required<Source>[];
  /** Whether such a list adds to its `disabledTools`. */
  hasListedTools?: boolean;
  /** What the global lists would switch off in a workspace's server, had the workspace none of its own. */
  switchedOn?: string[];
  /** The secrets that stand in a server's or a preset's text, even in a key that could not be read into `fields`. */
  literalSecrets?: string[];
}
export type ParsedEntry = { [K in Kind]: ParsedEntryOf<K> }[Kind];

export interface ResolvedEntryOf<K extends Kind> extends ParsedEntryOf<K> {
  status: Status;
  shadowedBy: string | null;
}
export type ResolvedEntry = { [K in Kind]: ResolvedEntryOf<K> }[Kind];

export interface NameList {
  at: Source;
  /** A server's name, or `server:tool`. */
  names: { name: string; at: Required<Source> }[];
}

/** What one `mcp.json` says of the other layer's servers too. A list is absent where the file lacks its key. */
export interface ServerSwitches {
  layer: Source['layer'];
  servers?: NameList;
  tools?: NameList;
  /** Where it has `mcpConfig`. */
  config?: Source;
}

export interface ParseResult {
  entries: ParsedEntry[];
  diagnostics: Diagnostic[];
  switches?: ServerSwitches[];
}

/** A file that a reader is given, or that discovery refused on its behalf. */
export interface EntryFile {
  layer: Layer;
  path: string;
  realPath: string;
  revision: string;
  strength: number;
  /** The ID that the entry has when it names none. */
  fallbackId: string;
}

export function makeEntry<K extends Kind>(
  kind: K,
  file: EntryFile,
  spelling: string,
  state: ParsedState,
  fields: FieldsOf<K>,
): ParsedEntryOf<K> {
  const { layer, path, realPath, revision, strength } = file;
  const id = normalizeId(spelling);
  const key = `${kind}:${layer}:${path}:${id}`;
  const source = { layer, path };
  return { kind, id, spelling: spelling.trim(), key, state, source, fields, realPath, revision, strength };
}

/** The entries of one kind that are in effect. */
export function effective<K extends Kind>(
  entries: readonly ResolvedEntry[],
  kind: K,
): Extract<ResolvedEntry, { kind: K }>[] {
  return entries.filter(
    (entry): entry is Extract<ResolvedEntry, { kind: K }> => entry.kind === kind && entry.status === 'effective',
  );
}
