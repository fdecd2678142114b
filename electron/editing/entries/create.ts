import path from 'node:path';
import type { Edit } from '../../../shared/editing.ts';
import { DotdeckError } from '../../../shared/errors.ts';
import type { Kind } from '../../../shared/kinds.ts';
import { isJsonKind, type JsonKind, KINDS } from '../../../shared/kinds.ts';
import type { Config } from '../../config/config.ts';
import { toList } from '../../formats/fields.ts';
import { editFrontMatter, type FrontMatterChanges } from '../../formats/front-matter-edit.ts';
import { setJsonValue } from '../../formats/json-edit.ts';
import { toPlainText } from '../../formats/line-endings.ts';
import { isPortableName } from '../../tools/skill-rules.ts';
import { nameOf } from '../preview/effects.ts';
import { splitCommandLine } from './command-line.ts';
import type { EntryEditor } from './entry-editor.ts';
import { addJsonEntry, referToSecrets } from './json-entries.ts';
import { assertFree, namesOf, writeNew } from './places.ts';

type Values = Partial<Record<string, string>>;

const refuse = (message: string) => new DotdeckError('invalid_value', message);

const linesOf = (text?: string) => text?.split('\n').flatMap((line) => line.trim() || []);

/** A fault names the line and never quotes it, since it may hold a secret. */
function pairsOf(label: string, separator: string, text?: string): Record<string, string> | undefined {
  const pairs = linesOf(text)?.map((line, index) => {
    const [name = '', ...value] = line.split(separator);
    if (value.length > 0 && /^[\w.-]+$/.test(name.trim())) return [name.trim(), value.join(separator).trim()] as const;
    throw refuse(`Line ${index + 1} of ${label} needs a name, then "${separator}", then a value.`);
  });
  return pairs && Object.fromEntries(pairs);
}

const OBJECTS: Record<JsonKind, (values: Values, config: Config) => object> = {
  'mcp-server'({ command, args, env, url, headers }, { workspace, userHome }) {
    if (!command === !url) throw refuse('Give a command or a URL, and not both.');
    if (command ? headers : (args ?? env))
      throw refuse('Arguments and an environment go with a command, and headers with a URL.');
    if (!command) return { type: 'http', url, headers: pairsOf('Headers', ':', headers) };
    const line = splitCommandLine(command, workspace ?? userHome, userHome);
    const allArgs = [...line.args, ...(linesOf(args) ?? [])];
    const allEnv = { ...line.env, ...pairsOf('Environment', '=', env) };
    return {
      command: line.command,
      args: allArgs.length > 0 ? allArgs : undefined,
      env: Object.keys(allEnv).length > 0 ? allEnv : undefined,
    };
  },
  'model-preset'({ provider, model, baseUrl, keyVariable }) {
    const name = keyVariable?.replace(/^\$\{?|\}$/g, '');
    if (name !== undefined && !/^[A-Z_][A-Z\d_]*$/.test(name))
      throw refuse("Key variable takes a variable's name, such as MY_API_KEY, and not the key itself.");
    return { provider, model, baseUrl, credential: name && `\${${name}}` };
  },
};

const FRONT_MATTER: Partial<Record<Kind, (values: Values) => FrontMatterChanges>> = {
  skill: ({ id, description }) => ({ name: id, description }),
  agent: ({ id, description, tools, model }) => ({ name: id, description, tools: tools && toList(tools), model }),
  task: ({ name, schedule = '' }) => ({
    kind: 'task',
    name,
    ...(/^\d+$/.test(schedule) ? { intervalMinutes: Number(schedule) } : { schedule }),
  }),
  memory: ({ title, tags, importance }) => ({ title, tags: tags && toList(tags), importance }),
};

function readForm(kind: Kind, given: Values): Values {
  const values: Values = {};
  for (const { name, label, control, isRequired } of KINDS[kind].form) {
    const text = toPlainText(given[name] ?? '').trim();
    if (text) values[name] = control === 'line' ? text.replace(/\s*\n\s*/g, ' ') : text;
    else if (isRequired) throw refuse(`${label} is needed.`);
  }
  if (values.id !== undefined && !isPortableName(values.id))
    throw refuse('An ID takes up to 64 lower-case letters and digits, with single hyphens between them.');
  return values;
}

/** Gives the plan's title. */
export function create(bench: EntryEditor, { kind, layer, values: given }: Extract<Edit, { type: 'create' }>): string {
  const values = readForm(kind, given);
  const { id = kind, body = '' } = values;
  const { workspace } = bench.resolution.config;
  assertFree(bench, layer, kind, id);
  if (isJsonKind(kind)) {
    const value = OBJECTS[kind](values, bench.resolution.config);
    addJsonEntry(bench, layer, { kind, spelling: id }, (text, at) =>
      referToSecrets(bench, id, setJsonValue(text, at, value), at),
    );
    bench.draft.nameSecrets(bench.secrets.variablesByValue, { areTyped: true });
  } else {
    const isAtTop = kind === 'repo-instructions' && layer === 'workspace' && workspace;
    const file = isAtTop ? path.join(workspace, 'AGENTS.md') : bench.placeIn(layer, ...namesOf(kind, id));
    writeNew(bench, file, editFrontMatter('', FRONT_MATTER[kind]?.(values) ?? {}, body));
  }
  return `Create the ${nameOf({ kind, id })}`;
}
