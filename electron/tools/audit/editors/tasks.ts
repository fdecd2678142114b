// A task of VS Code's can run when its folder is opened, and first runs every task that it depends on.
import { isMap } from '../../../formats/values.ts';
import { compact, omit, pick, valueAt } from '../../formats/keys.ts';
import { isText, pairsAt, textAt } from '../../load/values.ts';
import { type Adjustment, type Command, ON_OPENING } from '../item.ts';
import { asDocument, eachOf, type Part, valueIn } from '../plugins.ts';
import type { Document, Search } from '../search.ts';
import { commandOf, commandText, joinWords, keyLines } from '../texts.ts';
import { type Opened, SYSTEMS, writingsOf } from './settings.ts';

type Keys = Record<string, unknown>;

interface Task {
  part: Part;
  keys: Keys;
  name: string;
}

/** A task takes these keys from the top of its file, and from the part for each system. */
const RUNNING_KEYS = ['command', 'args', 'options'];
/** The fingerprint covers these keys, but they do not bear on what runs. */
const QUIET_KEYS = [
  ...['label', 'taskName', 'detail', 'group', 'icon', 'hide', 'presentation', 'problemMatcher', 'runOptions'],
  ...['isBackground', 'promptOnClose', 'dependsOrder'],
];

const keysOf = (value: unknown): Keys => (isMap(value) ? value : {});

/** An argument may be a text, or a text with the way to quote it. */
const wordsOf = (value: unknown) =>
  [value ?? []].flat().flatMap((word) => [isMap(word) ? (word.value ?? []) : word].flat().filter(isText));

/** The editor names a script of `package.json` `npm: build`, or `npm: build - app` in a lower folder. */
function nameOf(task: unknown): string {
  if (isText(task)) return task;
  const [script, folder] = [textAt(task, ['script']), textAt(task, ['path'])];
  const provided = script && `npm: ${script}${folder ? ` - ${folder}` : ''}`;
  return textAt(task, ['label']) ?? textAt(task, ['taskName']) ?? provided ?? textAt(task, ['type']) ?? 'task';
}

function scriptCommand(name: string): Command[] {
  const [script, cwd] = name.startsWith('npm: ') ? name.slice('npm: '.length).split(' - ', 2) : [];
  return script ? [{ run: script === 'install' ? ['npm', script] : ['npm', 'run', script], cwd }] : [];
}

/** A later layer replaces a command or its arguments, and adds to the options. */
function commandsOf(layers: readonly unknown[]): Command[] {
  const { command, args, type }: Keys = Object.assign({}, ...layers.map(keysOf));
  const { cwd, shell }: Keys = Object.assign({}, ...layers.map((layer) => keysOf(valueAt(layer, ['options']))));
  const variables = layers.flatMap((layer) => pairsAt(layer, ['options', 'env']));
  const env = Object.fromEntries(variables.flatMap(([name, value]) => (isText(value) ? [[name, value]] : [])));
  const program = wordsOf(command).join(' ');
  const line = type === 'process' ? [program, ...wordsOf(args)] : `${program} ${joinWords(wordsOf(args))}`.trim();
  return [
    // A variable can name a script where there is no command.
    commandOf(line, undefined, { cwd, env }) ?? { run: [], env },
    commandOf(textAt(shell, ['executable']), valueAt(shell, ['args']), { cwd, env }) ?? [],
  ].flat();
}

/** Each system's keys replace the common ones there. */
function commandsOnAll(keys: Keys, above: Keys = {}): Command[] {
  const systems = SYSTEMS.filter((system) => system in keys);
  return [commandsOf([above, keys]), ...systems.map((system) => commandsOf([above, keys, keys[system]]))].flat();
}

const dependenciesOf = (keys: Keys) => [keys.dependsOn ?? []].flat().map(nameOf);

function addTask(search: Search, { part, keys, name }: Task, unlisted: string[], adjustment: Adjustment): void {
  const { document, at } = part;
  const [script] = keys.type === 'npm' ? scriptCommand(nameOf(pick(keys, ['script', 'path']))) : [];
  const commands = commandsOnAll(keys, { options: { cwd: valueAt(document.data, ['options', 'cwd']) } });
  const first = script ?? (wordsOf(keys.command).length > 0 ? commands[0] : undefined);
  const shown = first ? ['type', ...(script ? ['script'] : ['command', 'args'])] : [];
  const lines = [first ? commandText(first) : [], keyLines(omit(keys, [...shown, ...QUIET_KEYS]))].flat();
  search.add(document, {
    kind: 'task',
    name,
    line: document.lineOf(...at, script ? 'script' : 'command'),
    what: 'Runs a task',
    text: lines.join('\n') || name,
    definition: keys,
    commands: [script ?? [], commands, unlisted.flatMap(scriptCommand)].flat(),
    timing: ON_OPENING,
    ...adjustment,
  });
}

/** The top of a file can give every task a command, a shell or variables. An input can run a command of the editor's. */
function addDefaults(search: Search, document: Document, adjustment: Adjustment): void {
  const top = keysOf(document.data);
  const systems = SYSTEMS.map((system) => [system, pick(keysOf(top[system]), RUNNING_KEYS)]);
  const inputs = [top.inputs].flat().filter((input) => valueAt(input, ['type']) === 'command');
  const defaults: Keys = compact({ ...pick(top, RUNNING_KEYS), ...Object.fromEntries(systems), inputs });
  const [first] = Object.keys(defaults);
  if (first === undefined) return;
  search.add(document, {
    kind: 'task',
    name: 'every task',
    line: document.lineOf(first),
    what: 'Applies to every task',
    text: keyLines(defaults).join('\n'),
    definition: defaults,
    commands: commandsOnAll(defaults),
    timing: ON_OPENING,
    ...adjustment,
  });
}

/** The document has the shape of `tasks.json`, where each system may also have a list of its own. */
export function addAutomaticTasks(search: Search, document: Document, adjustment: Adjustment): void {
  const parts = [[], ...SYSTEMS.map((system) => [system])].flatMap((at) => eachOf({ document, at: [...at, 'tasks'] }));
  const tasks = parts.map((part): Task => ({ part, keys: keysOf(valueIn(part)), name: nameOf(valueIn(part)) }));
  const namesOf = ({ name, keys }: Task) => [name, textAt(keys, ['identifier']), nameOf(omit(keys, ['label']))];
  const named = Map.groupBy(
    tasks.flatMap((task) => namesOf(task).map((name) => ({ name, task }))),
    ({ name }) => name,
  );
  const running = new Set(
    tasks.filter(({ keys }) => /^folderopen$/i.test(textAt(keys, ['runOptions', 'runOn']) ?? '')),
  );
  const followed = new Set<string>();
  // A set's loop also visits what is added during it.
  for (const task of running) {
    const dependencies = dependenciesOf(task.keys);
    for (const name of dependencies) {
      if (!followed.has(name)) for (const each of named.get(name) ?? []) running.add(each.task);
      followed.add(name);
    }
    const unlisted = dependencies.filter((name) => !named.has(name));
    addTask(search, task, unlisted, adjustment);
  }
  if (running.size > 0) addDefaults(search, document, adjustment);
}

/** Tasks stand in their own file, in a workspace file, or under `tasks` in the settings. */
export function addTasksOf(search: Search, { place, settings, workspace }: Opened, adjustment: Adjustment): void {
  const file = workspace ? undefined : search.settings(place, '.vscode/tasks.json');
  const holders = writingsOf(workspace ? [workspace, ...settings] : settings, 'tasks');
  for (const document of [
    ...(file ? [file] : []),
    ...holders.map((document) => asDocument({ document, at: ['tasks'] })),
  ])
    addAutomaticTasks(search, document, adjustment);
}
