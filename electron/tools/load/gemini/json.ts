// These parsers are for `Files.parse`. Gemini CLI reads its JSON files with `JSON.parse`, and each must be one object.
import { visit } from 'jsonc-parser';
import { isMap } from '../../../formats/values.ts';
import { asJson, asJsonWithComments, hasByteOrderMark, refusal, type SettingsFile } from '../documents.ts';

function checked(saved: string, file: SettingsFile): SettingsFile {
  if (hasByteOrderMark(saved)) throw refusal('It starts with a byte order mark.');
  if (!isMap(file.data)) throw refusal('It must hold one JSON object, if only {}.');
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
      throw refusal('A comma stands before a closing bracket.', line);
    },
  });
  return file;
}
