// Gemini CLI finds the front matter of skills and sub-agents in one way, and reads it with js-yaml 4.
import { CORE_SCHEMA, loadAll, mergeTag, timestampTag, YAMLException } from 'js-yaml';
import { ReadError } from '../../../base/diagnostics.ts';

const SCHEMA = CORE_SCHEMA.withTags(timestampTag, mergeTag);
const FIRST_LINE = 2;
const MAX_REINDENTED_LINES = 100;

/** The result is the text between the two lines of dashes. A file without them throws a `ReadError`. */
export function frontMatterOf(saved: string): string {
  const opening = /^\ufeff?---[ \t]*\r?\n/.exec(saved)?.[0];
  if (!opening)
    throw new ReadError('parse_error', 'It must start with front matter that has a name and a description.');
  const rest = saved.slice(opening.length);
  const end = rest.search(/\r?\n---[ \t]*(?:\r?\n|$)/);
  if (end < 0) throw new ReadError('parse_error', 'The front matter is empty, or no line of three dashes ends it.');
  return rest.slice(0, end);
}

/** Numbers, flags and dates have their types. A text that is not YAML throws a `ReadError`. */
export function parseYaml(block: string): unknown {
  const lines = block.split('\n');
  for (let tries = 0; ; tries++) {
    try {
      const documents = loadAll(lines.join('\n'), { schema: SCHEMA });
      if (documents.length > 1) throw new YAMLException('it holds several documents');
      return documents[0];
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      const index = error.mark?.line ?? 0;
      if (error.reason !== 'deficient indentation' || tries === MAX_REINDENTED_LINES) {
        const at = { line: FIRST_LINE + index, column: 1 };
        throw new ReadError('parse_error', `The front matter is not valid YAML: ${error.reason}.`, at);
      }
      // Version 4 lets a quotation or a bracket go on at the start of a line, which version 5 refuses.
      lines[index] = ' '.repeat(16) + lines[index];
    }
  }
}

/** The result is the file's line that has a top-level key. */
export function lineOfKey(block: string, key: string): number {
  const index = block.split('\n').findIndex((line) => line.startsWith(`${key}:`));
  return index < 0 ? 1 : FIRST_LINE + index;
}
