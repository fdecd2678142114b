// Codex takes one instruction file from its home, and one from each folder between the project's root and the start.
import path from 'node:path';
import { count, withCommas } from '../../../../shared/count.ts';
import { listAt } from '../../formats/keys.ts';
import { isSampleFolderName } from '../agent-names.ts';
import { agentFoldersBelow, foldersDownTo, shownPath } from '../folders.ts';
import type { LoadedEntry, ToolFix } from '../loader.ts';
import { textAt } from '../values.ts';
import { type Config, type Context, fileToSet, isBlank, numberAt, resolveIn, setterOf } from './config.ts';

const USUAL_NAMES = ['AGENTS.override.md', 'AGENTS.md'];
export const FALLBACK_KEY = 'project_doc_fallback_filenames';
const LIMIT_KEY = 'project_doc_max_bytes';
export const DEFAULT_LIMIT = 32_768;

export const isBareName = (name: string) => !/[/\\]/.test(name) && !/^\.{0,2}$/.test(name);

/** The first of these that a folder of the project has is its instruction file. */
export function namesInOrder({ merged }: Config): string[] {
  const fallbacks = (listAt(merged, [FALLBACK_KEY]) ?? []).map((name) => name.trim());
  return [...new Set([...USUAL_NAMES, ...fallbacks.filter(isBareName)])];
}

export const byteLimit = ({ merged }: Config) => numberAt(merged, [LIMIT_KEY]) ?? DEFAULT_LIMIT;

const named = (file: string, { start }: Context) =>
  ({ kind: 'instructions', id: shownPath(file, start), path: file }) as const;

/** A project may add a name, but may not have Dotdeck open a file of that name above it. */
function read(file: string, { config, files }: Context, namedIn?: string) {
  const isUsual = USUAL_NAMES.includes(path.basename(file));
  return files.read(file, namedIn ?? (isUsual ? undefined : setterOf(config, FALLBACK_KEY)?.file));
}

const isEmpty = (file: string, context: Context) => isBlank(read(file, context).value ?? '.');

function addEmpty(file: string, context: Context): void {
  context.list.add({
    ...named(file, context),
    state: 'ignored',
    reason: 'This file is empty, so Codex sends nothing of it.',
  });
}

function addWhole(file: string, reason: string, context: Context, namedIn?: string): void {
  const { failure } = read(file, context, namedIn);
  const entry = { ...named(file, context), ...(namedIn && { related: [namedIn], sending: { isPrompt: true } }) };
  if (failure) context.list.addUnread(entry, failure);
  else context.list.add({ ...entry, state: 'loaded', reason });
}

function addHidden(file: string, winner: string, context: Context): void {
  const { files, list, start } = context;
  if (files.realPath(file) === files.realPath(winner)) return;
  const shown = shownPath(winner, start);
  const isVain = isEmpty(winner, context);
  list.add({
    ...named(file, context),
    state: path.basename(file) === 'AGENTS.md' ? 'shadowed' : 'ignored',
    reason: `Codex takes one instruction file from each folder, and ${shown} comes first${isVain ? ', although it is empty' : ''}.`,
    hiddenBy: winner,
    fix: isVain ? { type: 'delete', path: winner, title: `Delete the empty ${shown}` } : undefined,
  });
}

/** The config can replace Codex's built-in prompt, and add a text of its own after it. */
function addFromConfig(context: Context): void {
  const { config, files, list, start } = context;
  const key = 'model_instructions_file';
  const chooser = setterOf(config, key);
  const seen = new Set<string>();
  for (const layer of config.active.toReversed()) {
    const name = textAt(layer.data, [key]);
    const file = name === undefined ? undefined : resolveIn(layer, name, start);
    if (!chooser || !file || !files.isFile(file) || seen.has(file)) continue;
    seen.add(file);
    const by = shownPath(chooser.file, start);
    if (layer === chooser) {
      addWhole(file, `Codex sends this in place of its built-in prompt, as ${key} in ${by} says.`, context, layer.file);
    } else {
      const reason = `Codex takes ${key} from ${by}, which names another file.`;
      list.add({ ...named(file, context), state: 'shadowed', reason, related: [chooser.file] });
    }
  }

  const uses = { instructions: 'in place of its built-in prompt', developer_instructions: 'ahead of any AGENTS.md' };
  for (const [inline, use] of Object.entries(uses)) {
    const winner = (inline === 'instructions' && chooser) || setterOf(config, inline);
    for (const { file, data, written } of config.active) {
      if (!winner || isBlank(textAt(data, [inline]) ?? '')) continue;
      const entry = {
        ...named(file, context),
        id: `${shownPath(file, start)}#${inline}`,
        line: written?.lineOf(inline),
      };
      const winningKey = inline === 'instructions' && chooser ? key : inline;
      if (winningKey === inline && winner.file === file) {
        const sending = { text: textAt(data, [inline]), isPrompt: inline === 'instructions' };
        list.add({ ...entry, state: 'loaded', reason: `Codex sends the text of ${inline} ${use}.`, sending });
      } else {
        const reason = `Codex takes ${winningKey} from ${shownPath(winner.file, start)} instead.`;
        list.add({ ...entry, state: 'shadowed', reason, related: [winner.file] });
      }
    }
  }
}

/** In the home, unlike in a project, an empty override hides nothing. */
function addUsersOwn(context: Context): void {
  let winner: string | undefined;
  for (const file of USUAL_NAMES.map((name) => path.join(context.config.home, name))) {
    if (!context.files.isFile(file)) continue;
    if (winner) addHidden(file, winner, context);
    else if (isEmpty(file, context)) addEmpty(file, context);
    else {
      winner = file;
      addWhole(file, 'Codex sends your own instructions in every folder, and never cuts them.', context);
    }
  }
}

function raiseLimit(needed: number, { config, start }: Context): ToolFix | undefined {
  const file = fileToSet(config, LIMIT_KEY);
  const value = Math.ceil(needed / DEFAULT_LIMIT) * DEFAULT_LIMIT;
  if (file === undefined) return undefined;
  const title = `Set ${LIMIT_KEY} to ${value} in ${shownPath(file, start)}`;
  return { type: 'setKey', path: file, at: [LIMIT_KEY], value, title };
}

function whySent(file: string, { config, start }: Context): string {
  const setter = USUAL_NAMES.includes(path.basename(file)) ? undefined : setterOf(config, FALLBACK_KEY);
  if (setter) return `Codex falls back to this name, which ${FALLBACK_KEY} in ${shownPath(setter.file, start)} lists.`;
  return path.dirname(file) === start.cwd
    ? 'Codex sends the instructions of the folder in which it starts.'
    : "Codex sends the instructions of each folder from the project's root down to the one in which it starts.";
}

/** The project's files share one limit, which is spent from the root down. The result is what this file spends. */
function addWithinLimit(file: string, room: number, fix: ToolFix | undefined, context: Context): number {
  const { files, list, config } = context;
  const limit = byteLimit(config);
  const { value: text, failure } = read(file, context);
  const bytes = text === undefined ? undefined : Buffer.from(text);
  const totalBytes = bytes?.length ?? files.sizeOf(file);
  const [kept, lost] = [bytes?.subarray(0, room).toString(), bytes?.subarray(room).toString()];
  // Codex does not count a text that is only white space.
  const spent = kept !== undefined && isBlank(kept) ? 0 : Math.min(totalBytes, room);
  if (totalBytes <= room || (lost !== undefined && isBlank(lost))) {
    addWhole(file, whySent(file, context), context);
    return spent;
  }

  const rule = `It takes ${withCommas(limit)} bytes of a project's instructions in all (${LIMIT_KEY})`;
  const used = room < limit ? `, and the folders above use ${withCommas(limit - room)}` : '';
  const cutTo = (state: LoadedEntry['state'], what: string, line?: number) => {
    const cut = line === undefined ? undefined : { line, keptBytes: spent, totalBytes };
    const isUnopened = failure?.code === 'outside' || undefined;
    list.add({ ...named(file, context), state, reason: `${what}. ${rule}${used}.`, cut, fix, isUnopened });
  };
  if (spent === 0) cutTo('ignored', 'Codex sends none of this file', 1);
  else if (kept === undefined) cutTo('cut', `Codex cuts it after ${count(spent, 'byte')}`);
  else {
    const line = kept.split('\n').length;
    cutTo('cut', `Codex cuts it at line ${line}`, line);
  }
  return spent;
}

/** A check at the root must also tell of a package whose instructions do not fit once Codex starts there. */
function reportCutsBelow(room: number, context: Context): void {
  const { files, list, config, start } = context;
  const names = namesInOrder(config);
  const fileIn = (folder: string) => names.map((name) => path.join(folder, name)).find((file) => files.isFile(file));
  const bytesOf = (file?: string) => Buffer.from((file && read(file, context).value) ?? '');
  for (const folder of start.gitRoot ? agentFoldersBelow(files, start.cwd) : []) {
    const [file, between] = [fileIn(folder), foldersDownTo(folder, start.cwd).slice(1)];
    // A repository or a config of its own on the way may give the package another limit.
    const isApart = between.some((each) =>
      ['.git', '.codex/config.toml'].some((name) => files.exists(path.join(each, name))),
    );
    // Nobody works in an installed skill or a sample, though such a folder may hold a long AGENTS.md.
    const isNoPackage = between.some(
      (each) => isSampleFolderName(path.basename(each)) || files.isFile(path.join(each, 'SKILL.md')),
    );
    if (!file || isApart || isNoPackage) continue;
    const left = between.slice(0, -1).reduce((sum, each) => sum - bytesOf(fileIn(each)).length, room);
    const bytes = bytesOf(file);
    if (left <= 0 || isBlank(bytes.subarray(left).toString())) continue;
    const [line, limit] = [bytes.subarray(0, left).toString().split('\n').length, byteLimit(config)];
    const message = `When Codex starts in ${shownPath(folder, start)}, it cuts this file at line ${line}. It takes ${withCommas(limit)} bytes of a project's instructions in all (${LIMIT_KEY}), and the folders above use ${withCommas(limit - left)}.`;
    list.find({
      code: 'instructions_cut',
      message,
      path: file,
      line,
      fix: raiseLimit(limit - left + bytes.length, context),
    });
  }
}

function addProjects(context: Context): void {
  const { files, list, config, start } = context;
  const names = namesInOrder(config);
  const found = config.project.folders.map((folder) =>
    names.map((name) => path.join(folder, name)).filter((file) => files.isFile(file)),
  );
  const sizeOf = (file: string) => Buffer.byteLength(read(file, context).value ?? '') || files.sizeOf(file);
  const needed = found.reduce((sum, [first]) => sum + (first ? sizeOf(first) : 0), 0);
  const fix = raiseLimit(needed, context);
  let room = byteLimit(config);
  const stopper = room === 0 ? setterOf(config, LIMIT_KEY) : undefined;
  if (stopper) {
    const reason = `Codex sends no project's instructions, because ${LIMIT_KEY} is 0 in ${shownPath(stopper.file, start)}.`;
    for (const file of found.flat())
      list.add({ ...named(file, context), state: 'disabled', reason, related: [stopper.file] });
    return;
  }
  for (const [first, ...rest] of found) {
    if (first === undefined) continue;
    if (isEmpty(first, context)) addEmpty(first, context);
    else room -= addWithinLimit(first, room, fix, context);
    for (const file of rest) addHidden(file, first, context);
  }
  if (room > 0) reportCutsBelow(room, context);
}

export function loadInstructions(context: Context): void {
  addFromConfig(context);
  addUsersOwn(context);
  if (!context.config.distrust) addProjects(context);
}
