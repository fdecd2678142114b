// Gemini CLI finds the front matter of skills and sub-agents in one way, and reads it with js-yaml 4.
import { loadAll } from 'js-yaml';
import { refusal } from '../documents.ts';
import { OLDER_SCHEMA, parseForgiving, withinLimits } from '../front-matter.ts';

/** The front matter starts on this line of the file. */
export const FIRST_LINE = 2;

/** The result is the text between the two lines of dashes. A file without them throws a `ReadError`. */
export function frontMatterOf(saved: string): string {
  const opening = /^\ufeff?---[ \t]*\r?\n/.exec(saved)?.[0];
  if (!opening) throw refusal('It must start with front matter that has a name and a description.');
  const rest = saved.slice(opening.length);
  const end = rest.search(/\r?\n---[ \t]*(?:\r?\n|$)/);
  if (end < 0) throw refusal('The front matter is empty, or no line of three dashes ends it.');
  return rest.slice(0, end);
}

/** Numbers, flags and dates have their types. A text that is not YAML throws a `ReadError`. */
export function parseYaml(block: string): unknown {
  const { data, fault } = parseForgiving(block, (source) => loadAll(source, { schema: OLDER_SCHEMA }));
  if (fault) throw refusal(`The front matter is not valid YAML: ${fault.reason}.`, FIRST_LINE + fault.index);
  if (data.length > 1) throw refusal('The front matter holds more than one YAML document.', FIRST_LINE);
  return withinLimits(block, data[0]);
}
