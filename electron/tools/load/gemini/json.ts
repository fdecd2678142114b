// These parsers are for `Files.parse`. Gemini CLI reads its JSON files with `JSON.parse`, and each must be one object.
import { visit } from 'jsonc-parser';
import { ReadError } from '../../../base/diagnostics.ts';
import { isMap } from '../../../formats/values.ts';
import { asJson, asJsonWithComments, type SettingsFile } from '../documents.ts';

const BYTE_ORDER_MARK = '\ufeff';

export const hasByteOrderMark = (saved = '') => saved.startsWith(BYTE_ORDER_MARK);

function checked(saved: string, file: SettingsFile): SettingsFile {
  if (hasByteOrderMark(saved)) throw new ReadError('parse_error', 'It starts with a byte order mark.');
  if (!isMap(file.data)) throw new ReadError('parse_error', 'It must hold one JSON object, if only {}.');
  return file;
}

export function asJsonObject(saved: string): SettingsFile {
  return checked(saved, asJson(saved));
}

/** Settings and recorded trust may have comments, but no comma before a closing bracket. */
export function asSettings(saved: string): SettingsFile {
  const file = checked(saved, asJsonWithComments(saved));
  let line = 1;
  visit(saved, {
    onSeparator(_character, _offset, _length, startLine) {
      line = startLine + 1;
    },
    onError() {
      throw new ReadError('parse_error', 'A comma stands before a closing bracket.', { line, column: 1 });
    },
  });
  return file;
}
