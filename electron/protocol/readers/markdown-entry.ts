import type { Source } from '../../../shared/diagnostics.ts';
import type { Kind } from '../../../shared/kinds.ts';
import type { FieldsOf } from '../../../shared/manifest.ts';
import { diagnostic, quote, Report } from '../../base/diagnostics.ts';
import { Fields } from '../../formats/fields.ts';
import { parseDocument, type Repair } from '../../formats/front-matter.ts';
import { normalizeId } from '../../formats/names.ts';
import { checkHiddenText } from '../checks/hidden-text.ts';
import { isSavedByDotAgents } from '../dotagents/detect.ts';
import { type EntryFile, makeEntry, type ParsedEntry, type ParseResult } from '../entry.ts';
import { withSeverityOf } from '../leniency.ts';

export interface MarkdownInput {
  id: string;
  /** This is the name of the entry's folder, or its file's stem. */
  fallbackId: string;
  fields: Fields;
  body: string;
  /** A disabled entry needs no other field. */
  enabled: boolean;
}

export interface EntryContent<K extends Kind> {
  fields: FieldsOf<K>;
  unsupported?: boolean;
  /** Another tool's key switches it off. */
  disabled?: boolean;
  referenceAt?: Source;
  toolsAt?: Source;
  /** This adds to the priority of the entry's file. */
  priority?: number;
  /** The file is something else, so that nothing in it is a fault. */
  whyNoEntry?: string;
}

/** A reader adds one kind's rules to those that all Markdown kinds share. */
export interface MarkdownReader<K extends Kind> {
  kind: K;
  /** The kind knows these front matter keys. Without `id` among them, it has one fixed ID. */
  keys: readonly string[];
  /** A typo is pointed out only in a key of at least this many letters. */
  minTypoLength?: number;
  repair?: Repair;
  read(input: MarkdownInput): EntryContent<K>;
}

function readSpelling(fields: Fields, fallback: string): string {
  const declared = fields.text('id');
  const id = (declared ?? fallback).trim();
  if (id && !/[/\\\p{Cc}]|^\.\.?$/u.test(id)) return id;
  // DotAgents calls what it finds in a group's folder `group/name`.
  if (id.endsWith(`/${fallback}`) && isSavedByDotAgents(fields)) return fallback;
  const message = `${quote(id)} cannot be an ID. Set "id" to a name with no slash or control character, other than "." and "..".`;
  fields.fail('invalid_value', message, fields.find('id'));
  return fallback;
}

/** A null `text` means that the file could not be opened, and gives an invalid entry. */
export function readMarkdownEntry<K extends Kind>(
  reader: MarkdownReader<K>,
  file: EntryFile,
  text: string | null,
): ParseResult {
  const report = new Report(file);
  const document = text === null ? undefined : report.attempt(() => parseDocument(text, report, reader.repair));
  const fields = new Fields(document?.fields ?? [], report);
  const spelling = reader.keys.includes('id') ? readSpelling(fields, file.fallbackId) : file.fallbackId;
  const enabled = document !== undefined && (fields.flag('enabled') ?? true);
  const { fallbackId } = file;
  const content = reader.read({ id: normalizeId(spelling), fallbackId, fields, body: document?.body ?? '', enabled });
  if (content.whyNoEntry)
    return { entries: [], diagnostics: [diagnostic('info', 'nothing_loaded', content.whyNoEntry, file)] };
  if (text !== null && enabled) checkHiddenText(text, report);

  const working = content.unsupported ? 'unsupported' : 'usable';
  const state = !document || fields.failed ? 'invalid' : enabled && !content.disabled ? working : 'disabled';
  const entry = makeEntry(reader.kind, file, spelling, state, content.fields);
  if (content.referenceAt) entry.referenceAt = content.referenceAt;
  entry.priority += content.priority ?? 0;
  if (content.toolsAt) entry.toolsAt = content.toolsAt;
  const unknown = fields.unknown(reader.keys, reader.minTypoLength);
  if (unknown.length > 0) entry.extra = Object.fromEntries(unknown.map(({ field }) => [field.key, field.value]));
  return { entries: [entry as ParsedEntry], diagnostics: withSeverityOf(reader.kind, report.diagnostics) };
}
