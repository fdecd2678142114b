import type { Kind } from '../../../shared/kinds.ts';
import { quote, type Report } from '../../base/diagnostics.ts';
import { Fields } from '../../formats/fields.ts';
import type { KeyedItem } from '../../formats/values.ts';
import { checkConnectionValues } from '../checks/connection-values.ts';
import { type EntryFile, makeEntry, type ParsedEntryOf } from '../entry.ts';
import type { EntryContent } from './markdown-entry.ts';

function readEnabled(fields: Fields): boolean {
  const [enabled, disabled] = [fields.flag('enabled'), fields.flag('disabled')];
  if (enabled !== undefined && enabled === disabled) {
    fields.fail(
      'conflicting_fields',
      '"enabled" and "disabled" contradict each other. Keep one.',
      fields.find('disabled'),
    );
  }
  return enabled ?? !disabled;
}

export function readKeyedEntry<K extends Kind>(
  kind: K,
  file: EntryFile,
  item: KeyedItem,
  report: Report,
  read: (fields: Fields, enabled: boolean) => EntryContent<K>,
): ParsedEntryOf<K> {
  const { spelling, line, column } = item;
  const fields = new Fields(item.fields ?? [], report, item);
  if (!item.fields) fields.fail('invalid_value', `${quote(spelling)} must be an object, in { and }.`);
  // Registries name servers `owner/name`, so a key may hold a slash, but never one that climbs.
  if (/^\s*$|\p{Cc}|\\|(^|\/)\s*\.\.?\s*(\/|$)/u.test(spelling)) {
    fields.fail(
      'invalid_value',
      `${quote(spelling)} cannot be an ID. Use a name with no backslash, control character or "..".`,
    );
  }
  const enabled = item.fields !== null && readEnabled(fields);
  const content = read(fields, enabled);
  const literalSecrets = checkConnectionValues(spelling, item.fields ?? [], report);
  const working = content.unsupported ? 'unsupported' : 'usable';
  const entry = makeEntry(
    kind,
    file,
    spelling,
    fields.failed ? 'invalid' : enabled ? working : 'disabled',
    content.fields,
  );
  return { ...entry, source: { ...entry.source, line, column }, literalSecrets };
}
