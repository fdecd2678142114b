import type { Diagnostic, Source } from '../../shared/diagnostics.ts';
import type { Kind } from '../../shared/kinds.ts';
import type { FieldsOf } from '../../shared/manifest.ts';
import type { Layer, Status } from '../../shared/vocabulary.ts';
import { normalizeId } from '../formats/names.ts';

/** An entry's own file gives it this state, before any other entry is considered. */
export type ParsedState = 'usable' | 'disabled' | 'invalid' | 'unsupported';

/** A parsed entry is not masked, and has not yet been compared with any other. */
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
  /** The revision changes whenever the file does. */
  revision: string;
  /** Among the skill folders or the notes of one layer, the higher priority wins. */
  priority: number;
  /** The entry names a preset or a profile here, which only the merge can check. */
  referenceAt?: Source;
  /** An agent names its tools here, some of which are servers'. */
  toolsAt?: Source;
  /** A list of DotAgents switches this server off at these places. */
  switchedOffAt?: Required<Source>[];
  /** Such a list adds to the server's `disabledTools`. */
  hasListedTools?: boolean;
  /** The global lists would switch these off in a workspace's server, if the workspace had no list of its own. */
  switchedOn?: string[];
  /** These secrets stand in a server's or a preset's text, perhaps in a key that could not be read into `fields`. */
  literalSecrets?: string[];
}
export type ParsedEntry = { [K in Kind]: ParsedEntryOf<K> }[Kind];

export interface ResolvedEntryOf<K extends Kind> extends ParsedEntryOf<K> {
  status: Status;
  shadowedBy: string | null;
  /** The entry is on in its files, and the configuration's `disabled` list switches it off at this place. */
  disabledBy?: Source;
  /** Where that list changed the entry, or a server's tools, this is the entry without it. */
  inFiles?: ResolvedEntry;
}
export type ResolvedEntry = { [K in Kind]: ResolvedEntryOf<K> }[Kind];

export interface NameList {
  at: Source;
  /** Each name is a server's, or `server:tool`. */
  names: { name: string; at: Required<Source> }[];
}

/** The lists in one `mcp.json` reach the other layer's servers too. A list is absent where the file lacks its key. */
export interface ServerSwitches {
  layer: Source['layer'];
  servers?: NameList;
  tools?: NameList;
  /** The file has its `mcpConfig` here. */
  config?: Source;
}

export interface ParseResult {
  entries: ParsedEntry[];
  diagnostics: Diagnostic[];
  switches?: ServerSwitches[];
}

/** A reader gets this description of its file, even when discovery has refused to open it. */
export interface EntryFile {
  layer: Layer;
  path: string;
  realPath: string;
  revision: string;
  priority: number;
  /** An entry that names no ID gets this one. */
  fallbackId: string;
}

export function makeEntry<K extends Kind>(
  kind: K,
  file: EntryFile,
  spelling: string,
  state: ParsedState,
  fields: FieldsOf<K>,
): ParsedEntryOf<K> {
  const { layer, path, realPath, revision, priority } = file;
  const id = normalizeId(spelling);
  const key = `${kind}:${layer}:${path}:${id}`;
  const source = { layer, path };
  return { kind, id, spelling: spelling.trim(), key, state, source, fields, realPath, revision, priority };
}

export function effective<K extends Kind>(
  entries: readonly ResolvedEntry[],
  kind: K,
): Extract<ResolvedEntry, { kind: K }>[] {
  return entries.filter(
    (entry): entry is Extract<ResolvedEntry, { kind: K }> => entry.kind === kind && entry.status === 'effective',
  );
}
