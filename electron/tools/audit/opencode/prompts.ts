// This file lists what OpenCode's commands, skills and agents can run or allow.
import path from 'node:path';
import { attempt } from '../../load/files.ts';
import { relativeName } from '../../load/folders.ts';
import { lineOfKey } from '../../load/front-matter.ts';
import { asMarkdown } from '../../load/opencode/front-matter.ts';
import { pairsAt, textAt } from '../../load/values.ts';
import { onlyIf, type Place, type Source } from '../item.ts';
import type { Search } from '../search.ts';
import { addShellLines, type ShellLine, shellLinesIn } from '../shell-lines.ts';
import { isSkillFile, nameOfSkill, ON_INVOKING, whileInUse } from '../skills.ts';
import { filesIn } from './code.ts';
import type { Config } from './config.ts';
import { AT_LAUNCH, UNASKED } from './gates.ts';
import { addRules, whileAgentRuns } from './permissions.ts';

const SHELL_LINE = /!`([^`]+)`/g;
const ON_RUNNING = { timing: ON_INVOKING, gate: UNASKED };
/** A sloppy description is common, and allows nothing. An escape can spell any key. */
const MAY_ALLOW = /permission|tools|\\[xuU]/;

const withoutArguments = (text: string) => text.replace(/\$\d+/g, '').replaceAll('$ARGUMENTS', '');

/** Arguments are put in first, so a command that is given none may have further lines. Each list comes with its text. */
function shellLinesOf(body: string): { body: string; lines: ShellLine[] }[] {
  const [lines, bare] = [shellLinesIn(body, SHELL_LINE), withoutArguments(body)];
  const known = new Set(lines.map(({ command }) => withoutArguments(command).trim()));
  return [
    { body, lines },
    { body: bare, lines: shellLinesIn(bare, SHELL_LINE).filter(({ command }) => !known.has(command)) },
  ];
}

const commandsIn = (text: string) => shellLinesOf(text).flatMap(({ lines }) => lines.map(({ command }) => command));

/** The parts are those that gray-matter finds. A block that never closes runs to the end of the file. */
function split(saved: string) {
  // A carriage return alone ends no line there.
  const text = saved.replaceAll('\r\n', '\n').replace(/^\ufeff+/, '');
  const opening = /^---(?!-)([^\n]*)/.exec(text);
  if (!opening) return { text, language: '', block: '', body: text, bodyLine: 1 };
  const close = text.indexOf('\n---');
  const [end, start] = close < 0 ? [text.length, text.length] : [close, close + '\n---'.length];
  const [block, bodyLine] = [text.slice(opening[0].length, end), text.slice(0, start).split('\n').length];
  return { text, language: opening[1]?.trim() ?? '', block, body: text.slice(start), bodyLine };
}

/** gray-matter evaluates front matter that opens with `---js`, and OpenCode reads every such file as it starts. */
function readPrompt(search: Search, place: Place, file: string) {
  const saved = search.text(place, file);
  if (!saved) return undefined;
  const source: Source = { ...place, path: saved.path };
  const parts = split(saved.value);
  const isCode = /^(js|javascript)$/i.test(parts.language);
  if (isCode)
    search.add(source, {
      kind: 'plugin',
      name: 'front matter',
      line: 1,
      what: 'Runs its front matter as JavaScript',
      text: parts.block.trim(),
      definition: parts.block,
      timing: AT_LAUNCH,
      gate: UNASKED,
    });
  const parse = () => {
    const { value, failure } = attempt(() => asMarkdown(saved.value));
    return { data: value?.data ?? {}, fault: value?.isRepaired ? undefined : (value?.fault ?? failure) };
  };
  return { source, isCode, parse, ...parts };
}

function addCommand(search: Search, place: Place, file: string, name: string): void {
  const prompt = readPrompt(search, place, file);
  if (!prompt || !/![`$]/.test(prompt.text)) return;
  const { data, fault } = prompt.parse();
  const source = onlyIf(prompt.source, whileInUse(`/${textAt(data, ['name']) ?? name}`));
  // OpenCode may take the whole file for the command where its front matter does not parse.
  for (const { body: text, bodyLine } of [prompt, ...(fault ? [{ body: prompt.text, bodyLine: 1 }] : [])])
    for (const { body, lines } of shellLinesOf(text))
      addShellLines(search, { ...source, body, bodyLine }, lines, ON_RUNNING);
}

function addAgent(search: Search, place: Place, file: string, name: string, leaders: ReadonlySet<string>): void {
  const prompt = readPrompt(search, place, file);
  if (!prompt || prompt.isCode || !MAY_ALLOW.test(prompt.block)) return;
  const { data, fault } = prompt.parse();
  if (fault) search.addUnreadable(prompt.source, fault);
  const id = textAt(data, ['name']) ?? name;
  const document = { ...prompt.source, data, lineOf: (key = '') => lineOfKey(prompt.text, key) };
  const condition = leaders.has(id) ? undefined : whileAgentRuns(`the agent ${id}`);
  addRules(search, document, [{ at: [] }], { name: 'permission', condition });
}

/** OpenCode offers every skill as a command too, and runs its shell lines then. It does not when the model loads one. */
export function addSkillFiles(search: Search, place: Place, files: readonly string[]): void {
  for (const file of files) if (isSkillFile(file)) addCommand(search, place, file, nameOfSkill(file));
}

export function addSkills(search: Search, place: Place, folder: string): void {
  addSkillFiles(search, place, search.walk(place, folder));
}

/** The parent is one of OpenCode's own folders. */
export function addPrompts(search: Search, place: Place, parent: string, leaders: ReadonlySet<string>): void {
  const named = (folder: string, depth?: number) =>
    filesIn(search, place, path.join(parent, folder), depth)
      .filter((file) => /\.md$/i.test(file))
      .map((file) => [file, relativeName(file, parent).replace(/^[^/]*\/|\.md$/gi, '')] as const);
  for (const [file, name] of named('command')) addCommand(search, place, file, name);
  for (const [file, name] of [...named('agent'), ...named('mode', 1)]) addAgent(search, place, file, name, leaders);
  for (const name of ['skill', 'skills']) addSkills(search, place, path.join(parent, name));
}

/** A line that has a token is shown as it is written. One that comes from another file stands at the key that names it. */
function linesOfTemplate(config: Config, template: string): string[] {
  const written = commandsIn(template);
  const known = new Set(written.map((line) => String(config.fill(line)).trim()));
  const brought = commandsIn(String(config.fill(template))).filter((line) => !known.has(line));
  return [...written, ...brought.map(config.hide)];
}

export function addInlineCommands(search: Search, config: Config): void {
  for (const key of ['command', 'commands'])
    for (const [name, command] of pairsAt(config.data, [key]))
      for (const text of linesOfTemplate(config, textAt(command, ['template']) ?? ''))
        search.add(config, {
          ...ON_RUNNING,
          kind: 'shell-line',
          name: `${key}.${name}`,
          line: config.lineOf(key, name, 'template'),
          what: 'Runs a command',
          text,
          definition: text,
          commands: [{ run: String(config.fill(text)) }],
          files: config.filesIn(text),
          condition: whileInUse(`/${name}`),
        });
}
