// An agent or a command may be defined in several files and settings, which OpenCode merges key by key.
import path from 'node:path';
import type { EntryName } from '../entries.ts';
import { relativeName, walk } from '../folders.ts';
import { lineOfKey } from '../front-matter.ts';
import type { Sending, Verdict } from '../loader.ts';
import { nameSome, rivalsOf } from '../names.ts';
import { pairsAt, textAt } from '../values.ts';
import { type Config, fileNamedBy, keysOf, type Layer } from './config.ts';
import { addFatal, type Context } from './context.ts';
import { asMarkdown } from './front-matter.ts';
import type { Keys } from './newer-forms.ts';
import type { Source } from './permissions.ts';
import { AGENT, COMMAND, describeMismatch } from './schema.ts';

type Key = 'agent' | 'mode' | 'command';

export interface Definition {
  /** Definitions are merged under this name. */
  name: string;
  data: Keys;
  entry: EntryName;
  source: Source;
  /** These files of the same folder have the name too. OpenCode keeps whichever the disk lists last. */
  rivals: string[];
  /** `{file:…}` takes the prompt from this file. */
  promptFile?: string;
  /** OpenCode cannot parse the front matter, and sends it as part of the prompt. */
  isPlainText?: boolean;
  /** A session starts with this agent. */
  isDefault?: boolean;
}

const kindOf = (key: Key) => (key === 'command' ? 'command' : 'agent');
const promptKeyOf = (key: Key) => (key === 'command' ? 'template' : 'prompt');

function readFile(context: Context, key: Key, file: string, folder: string, faulty: Set<string>): Definition[] {
  const { files, list, shown } = context;
  const entry: EntryName = { kind: kindOf(key), id: relativeName(file, folder).slice(0, -'.md'.length), path: file };
  const { value: text = '' } = files.read(file);
  const { value, failure } = files.parse(file, asMarkdown);
  // gray-matter remembers a text that it failed on as having no keys, so a second copy is not repaired.
  const isCopy = faulty.has(text);
  if (value?.fault || failure?.code === 'parse_error') faulty.add(text);
  if (failure && !isCopy) {
    list.addUnread(entry, failure);
    return [];
  }

  const fault = value?.fault ?? failure;
  const isPlainText = fault && (isCopy || !value?.isRepaired);
  const keys = isPlainText ? {} : value?.data;
  const data: Keys = { name: entry.id, ...keys, [promptKeyOf(key)]: '' };
  const mismatch = (key === 'command' ? COMMAND : AGENT)(data);
  if (mismatch) {
    const [message, line] = [describeMismatch(mismatch), lineOfKey(text, mismatch.at[0] ?? '')];
    if (key === 'mode') list.addUnread(entry, { code: 'parse_error', message, line });
    else addFatal(context, entry, { message, line });
    return [];
  }
  if (isPlainText) {
    const message = `OpenCode ignores all keys of this file, and sends them as part of its prompt. ${fault.message}`;
    list.find({ code: 'ignored_key', message, path: file, line: fault.line });
  }
  const name = typeof data.name === 'object' ? entry.id : String(data.name);
  const described = { ...entry, id: name, description: textAt(data, ['description']) };
  if (key === 'mode') data.mode = 'primary';
  return [{ name, data, entry: described, source: { file, name: shown(file) }, rivals: [], isPlainText }];
}

/** `faulty` gains the texts whose front matter is not YAML. */
function definitionsInFolder(context: Context, key: Key, parent: string, faulty: Set<string>): Definition[] {
  const found = [key, `${key}s`].flatMap((name) => {
    const folder = path.join(parent, name);
    const all = walk(context.files, folder, { depth: key === 'mode' ? 1 : undefined });
    return all.flatMap((file) => (file.endsWith('.md') ? readFile(context, key, file, folder, faulty) : []));
  });
  for (const namesakes of Map.groupBy(found, ({ name }) => name).values()) {
    const entries = namesakes.map(({ entry }) => entry);
    for (const each of namesakes) each.rivals = rivalsOf(each.entry, entries);
  }
  return found;
}

function definitionsInConfig(context: Context, key: Key, config: Config): Definition[] {
  return pairsAt(config.data[key]).map(([name, value]) => {
    const data: Keys = { ...Object(value), ...(key === 'mode' && { mode: 'primary' }) };
    const at = keysOf(config, key, name);
    const description = textAt(data, ['description']);
    const prompt = [promptKeyOf(key), 'system'].map((each) => textAt(config.written, [...at, each])).join();
    const token = /\{file:[^{}]+\}/.exec(prompt)?.[0];
    const entry: EntryName = {
      kind: kindOf(key),
      id: config.hide((key !== 'command' && textAt(data, ['name'])) || name),
      description: description && config.hide(description),
      ...config.locate(...at),
    };
    return {
      name,
      data,
      entry,
      source: config,
      rivals: [],
      promptFile: token && fileNamedBy(token, config.folder, context),
    };
  });
}

export const isConfig = (layer: Layer): layer is Config => typeof layer !== 'string';

/** The definitions of one name come weakest first. Each gets an entry, and `verdict` is that of the merged whole. */
export function addDefinitions(context: Context, all: readonly Definition[], verdict: Verdict, id?: string): void {
  const { files, list, shown } = context;
  const strongestWith = (key: string) => all.findLast(({ data }) => data[key] !== undefined);
  const prompter = strongestWith('prompt') ?? strongestWith('template');
  // The model gets an agent's description, and never a command's.
  const describer = prompter?.entry.kind === 'command' ? prompter : strongestWith('description');
  const isOfFolder = (winner: Definition | undefined, { entry }: Definition) => winner?.rivals.includes(entry.path);
  // A file that is read twice has one entry.
  const distinct = new Map(all.map((each) => [`${each.entry.path}\0${each.entry.line}`, each]));

  function verdictOn(definition: Definition): Verdict {
    const { data, rivals, entry } = definition;
    if (verdict.state === 'disabled') return verdict;
    const winner = prompter ?? describer;
    const hasText = ['description', 'prompt', 'template'].some((key) => data[key] !== undefined);
    const counts = [prompter, describer].some((each) => each === definition || isOfFolder(each, definition));
    if (counts && rivals.length > 0) {
      const reason = `This name is also that of ${nameSome(rivals.map(shown))}. OpenCode keeps whichever the disk lists last.`;
      return { state: 'conflict', reason, related: rivals };
    }
    if (!winner || definition === winner) return verdict;
    const related = winner.source.file ? [winner.source.file] : undefined;
    if (hasText && !counts) {
      const reason = `OpenCode takes this ${entry.kind} from ${winner.source.name}, and from here only the keys that are missing there.`;
      return { state: 'shadowed', reason, related };
    }
    const part = hasText ? 'the description' : 'some settings';
    return {
      ...verdict,
      reason: `OpenCode takes ${part} from here, and the rest from ${winner.source.name}.`,
      related,
    };
  }

  /** A Markdown file's prompt is its body, and a file that `{file:…}` names has an entry of its own. */
  function sendingOf(definition: Definition): Sending {
    const { data, entry, promptFile, isPlainText, isDefault } = definition;
    const gives = (winner?: Definition) => winner === definition || isOfFolder(winner, definition);
    const written = isPlainText ? files.read(entry.path).value : textAt(data, [data.template ? 'template' : 'prompt']);
    return {
      line: gives(describer ?? prompter) && !isDefault ? undefined : '',
      text: gives(prompter) && !promptFile ? written || undefined : '',
      isPrompt: isDefault,
    };
  }

  for (const definition of distinct.values()) {
    const { entry, promptFile, source, isPlainText } = definition;
    const added = list.add({ ...entry, id: id ?? entry.id, ...verdictOn(definition), sending: sendingOf(definition) });
    if (isPlainText) added.reason += ' It cannot parse the front matter, and ignores every key.';
    if (!promptFile || definition !== prompter || files.leadsOutside(promptFile, source.file)) continue;
    if (list.entries.some((each) => each.path === promptFile)) continue;
    list.add({
      kind: 'instructions',
      id: shown(promptFile),
      path: promptFile,
      importedBy: source.file,
      state:
        added.state === 'loaded' && definition.isDefault
          ? 'loaded'
          : added.state === 'disabled'
            ? 'disabled'
            : 'on-demand',
      reason: `${source.name} makes this file the prompt of ${added.id}.`,
      sending: { isPrompt: true },
    });
  }
}

/** The result has the definitions of agents and of commands, each weakest first. */
export function readDefinitions(
  context: Context,
  layers: readonly Layer[],
): Record<'agents' | 'commands', Definition[]> {
  const faulty = new Set<string>();
  const [agents, commands]: [Definition[][], Definition[][]] = [[], []];
  for (const layer of layers) {
    const read = (key: Key) =>
      isConfig(layer) ? definitionsInConfig(context, key, layer) : definitionsInFolder(context, key, layer, faulty);
    commands.push(read('command'));
    agents.push(read('agent'), isConfig(layer) ? [] : read('mode'));
  }
  // The older key `mode` is applied last of all.
  agents.push(...layers.filter(isConfig).map((config) => definitionsInConfig(context, 'mode', config)));
  return { agents: agents.flat(), commands: commands.flat() };
}
