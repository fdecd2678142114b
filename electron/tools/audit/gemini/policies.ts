// A policy file's rules may let the model call a tool without a question.
import path from 'node:path';
import { isMap } from '../../../formats/values.ts';
import { omit, valueAt } from '../../formats/keys.ts';
import { asToml } from '../../load/documents.ts';
import { textsOf } from '../../load/values.ts';
import { EACH_CALL, type Gate, type Place } from '../item.ts';
import type { Search } from '../search.ts';
import { addSettings } from '../settings.ts';
import { keyLines } from '../texts.ts';

const ruleText = (rule: object) => keyLines(omit(rule, ['decision', 'priority', 'name', 'description'])).join(', ');

function addPolicy(search: Search, place: Place, file: string, gate: Gate): void {
  const document = search.settings(place, file, asToml);
  const rules = [valueAt(document?.data, ['rule'])].flat().filter(isMap);
  const allowing = rules.filter((rule) => valueAt(rule, ['decision']) === 'allow');
  const [first] = allowing;
  if (document && first) {
    const prefixes = allowing.flatMap((rule) => textsOf(valueAt(rule, ['commandPrefix'])));
    search.add(document, {
      kind: 'allow-rule',
      name: 'rule',
      line: document.lineOf('rule', String(rules.indexOf(first))),
      what: 'Skips the question',
      text: allowing.map(ruleText).join('\n'),
      definition: allowing,
      commands: prefixes.filter((run) => run.includes('/')).map((run) => ({ run })),
      timing: EACH_CALL,
      gate,
    });
  }
  if (path.basename(file) !== 'sandbox.toml') return;
  const what = 'Lets these commands reach out of the sandbox';
  addSettings(search, document, [{ at: 'commands', kind: 'mode', what, timing: EACH_CALL, gate }]);
}

/** The name is that of one file, or of a folder whose own files count. */
export function addPolicies(search: Search, place: Place, name: string, gate: Gate): void {
  const at = path.resolve(place.folder, name);
  const files = search.files.isFolder(at) ? search.walk(place, at, { depth: 1 }) : [at];
  for (const file of files) if (file.endsWith('.toml')) addPolicy(search, place, file, gate);
}
