// A tool's commands are read here from each form that it may keep them in: Markdown, TOML, a skill and a map in JSON.
import path from 'node:path';
import { MAX_TREE_DEPTH } from '../../base/limits.ts';
import { quoteArgumentHint } from '../../formats/argument-hint.ts';
import { readJson } from '../../formats/json.ts';
import { toPlainText } from '../../formats/line-endings.ts';
import { fold, valueByFoldedKey } from '../../formats/names.ts';
import { readToml } from '../../formats/toml.ts';
import { isMap } from '../../formats/values.ts';
import { COMMAND_MARK, type CommandFormat } from '../formats/command-files.ts';
import type { CommandText } from '../formats/command-text.ts';
import { valueAt } from '../formats/keys.ts';
import type { CodingTool } from '../tool.ts';
import { type FileReader, hasComments, ifReadable, type ReadResult, readEach, readMarkdown } from './files.ts';

export interface ToolCommand {
  file: string;
  /** A command in a JSON file stands at these keys. Any other has its file to itself. */
  at?: string[];
  /** A colon stands for each subfolder. */
  name: string;
  /** The text is in the tool's own spelling. It has every key that the file has, whether or not the tool reads it. */
  text: CommandText;
  otherKeys: Record<string, unknown>;
  /** Each phrase names a comment, or something else beside the keys, that an import does not take. */
  extras: string[];
  /** The tool no longer reads the file's folder. */
  isRetired?: boolean;
}

const textOf = (value: unknown) =>
  [value]
    .flat()
    .filter((each) => typeof each === 'string')
    .join(' ')
    .trim();

function commandOf(file: string, name: string, keys: object, body: unknown, ...taken: string[]): ToolCommand {
  const known = new Set(['description', 'argument-hint', ...taken].map(fold));
  const keyed = (key: string) => textOf(valueByFoldedKey({ ...keys }, key));
  return {
    file,
    name: name.replace(/[/\\]/g, ':'),
    text: { description: keyed('description'), argumentHint: keyed('argumenthint'), body: toPlainText(textOf(body)) },
    otherKeys: Object.fromEntries(Object.entries(keys).filter(([key]) => !known.has(fold(key)))),
    extras: [],
  };
}

const commentsIn = (content: string, values: unknown) => (hasComments(content, values) ? ['its comments'] : []);

/** The result is the name of the command that a skill with these keys stands for. */
export function commandOfSkill(keys: unknown): string | undefined {
  return textOf(valueAt(keys, ['metadata', COMMAND_MARK])) || undefined;
}

function inMarkdown(file: string, stem: string, content: string, { isNamedByKey }: CommandFormat): ToolCommand {
  const { keys, body } = readMarkdown(content, quoteArgumentHint);
  // A name with a space is a title, which nobody can type.
  const given = isNamedByKey && /^\S+$/.test(textOf(keys.name)) ? textOf(keys.name) : undefined;
  const command = commandOf(file, given ?? stem, keys, body, ...(given ? ['name'] : []));
  return { ...command, extras: commentsIn(content, [keys, body]) };
}

/** The content is that of a command in `.agents`. */
export function readOwnCommand(content: string): ToolCommand {
  const { keys, body } = readMarkdown(content, quoteArgumentHint);
  return commandOf('', '', keys, body);
}

function inToml(file: string, stem: string, content: string): ToolCommand {
  const keys = Object(readToml(content));
  return { ...commandOf(file, stem, keys, keys.prompt, 'prompt'), extras: commentsIn(content, keys) };
}

function inSkill(folder: string, files: FileReader): ToolCommand[] {
  const file = path.join(folder, 'SKILL.md');
  // A skill that cannot be read is reported as a skill.
  const content = ifReadable(() => files.readText(file));
  if (!content?.includes(COMMAND_MARK)) return [];
  const { keys, body } = readMarkdown(content);
  const name = commandOfSkill(keys);
  if (!name) return [];
  const command = commandOf(file, name, keys, body, 'name', 'metadata', 'disable-model-invocation');
  return [{ ...command, extras: commentsIn(content, [keys, body]) }];
}

function inSettings(file: string, content: string): ToolCommand[] {
  const map = content.includes('command') ? valueAt(readJson(content), ['command']) : undefined;
  return Object.entries(isMap(map) ? map : {}).flatMap(([name, keys]) =>
    isMap(keys) ? { ...commandOf(file, name, keys, keys.template, 'template'), at: ['command', name] } : [],
  );
}

/** Claude Code takes a folder that has a `SKILL.md` for one command, and the files beside that one for its own. */
function filesIn(files: FileReader, folder: string, suffix: string, tool: CodingTool, depth = 0): string[] {
  const names = files.list(folder).filter((name) => !/^(?:\.|readme\.)/i.test(name));
  const whole = tool.id === 'claude-code' && depth > 0 && names.find((name) => name.toLowerCase() === 'skill.md');
  const goesDeeper = depth < MAX_TREE_DEPTH && tool.id !== 'vscode';
  return names.flatMap((name) => {
    const at = path.join(folder, name);
    if (name.endsWith(suffix) || name === whole) return whole && name !== whole ? [] : at;
    return goesDeeper ? readEach([at], () => filesIn(files, at, suffix, tool, depth + 1)).found : [];
  });
}

/** Of two commands with one name, the one that the tool uses comes first. */
export function readCommands(tool: CodingTool, format: CommandFormat, files: FileReader): ReadResult<ToolCommand> {
  const { commands: folders = [], inlineAgents: settings = [] } = tool.paths;
  const skills = tool.id === 'codex' ? folders[0] : undefined;
  const listing = readEach(folders, (folder) => {
    const found =
      folder === skills
        ? files.list(folder).map((name) => path.join(folder, name))
        : filesIn(files, folder, format.suffix, tool);
    return found.map((file) => [file, folder] as const);
  });
  const folderOf = new Map(listing.found);

  function commandsAt(file: string): ToolCommand[] {
    const folder = folderOf.get(file);
    if (folder && folder === skills) return inSkill(file, files);
    const content = files.readText(file);
    if (content === null) return [];
    if (!folder) return inSettings(file, content);
    const stem = file.slice(folder.length + 1, -format.suffix.length);
    if (format.suffix === '.toml') return [inToml(file, stem, content)];
    const isWhole = tool.id === 'claude-code' && /[/\\]skill$/i.test(stem);
    const command = inMarkdown(file, isWhole ? path.dirname(stem) : stem, content, format);
    if (isWhole && files.list(path.dirname(file)).length > 1) command.extras.push('the files beside it');
    return [{ ...command, isRetired: Boolean(skills) }];
  }

  const read = readEach([...folderOf.keys(), ...settings], commandsAt);
  return {
    found: read.found,
    failures: new Map([...listing.failures, ...read.failures]),
    problems: [...listing.problems, ...read.problems],
  };
}
