// Gemini CLI takes skills from extensions, the home and the start folder. A later one replaces an earlier of its name.
import path from 'node:path';
import { valueAt } from '../../formats/keys.ts';
import { refusal } from '../documents.ts';
import { attempt } from '../files.ts';
import { addSkillNameFix } from '../fixes.ts';
import { readPlainKeys } from '../front-matter.ts';
import type { LoadedEntry } from '../loader.ts';
import { distinctFiles, rivalsOf, sameFileAs, shadowedByName } from '../names.ts';
import type { Context } from './context.ts';
import { frontMatterOf, parseYaml } from './front-matter.ts';
import type { Extension } from './plugins.ts';
import type { SystemPrompt } from './system-prompt.ts';

interface Skill {
  name: string;
  description: string;
  /** With this line the author meant to keep the skill from the model. */
  hiding?: { written: string; line: number };
}

type Described = Partial<Pick<Skill, 'name' | 'description'>>;

const HIDING = /^(disable-model-invocation: *true|enabled: *false)[ \t]*(?:#.*)?$/m;
const unquoted = (text: string) => /^(["'])(.*)\1$/s.exec(text)?.[2] ?? text;

/** Where YAML gives no two texts, Gemini CLI looks for the two keys line by line, at any depth and in any letter case. */
function readLoosely(block: string): Described {
  let name: string | undefined;
  let parts: string[] | undefined;
  /** The description that is being read has this indentation. */
  let openAt: number | undefined;
  for (const line of block.split(/\r?\n/)) {
    const [, indent = '', key = '', rest = ''] = /^([ \t]*)(?:([\w-]+)[ \t]*:)?(.*)$/s.exec(line) ?? [];
    if (key.toLowerCase() === 'name') [name, openAt] = [unquoted(rest.trim()), undefined];
    else if (key.toLowerCase() === 'description')
      [parts, openAt] = [[rest.trim().replace(/^[>|][-+]?$/, '')], indent.length];
    else if (openAt !== undefined && (key ? indent.length > openAt : /^[^#]/.test(rest))) parts?.push(line.trim());
    else openAt = undefined;
  }
  return { name, description: parts && unquoted(parts.filter(Boolean).join(' ')) };
}

function readAsYaml(saved: string, block: string): Described | undefined {
  const data = readPlainKeys(saved, ['name', 'description'])?.keys ?? attempt(() => parseYaml(block)).value;
  const [name, description] = [valueAt(data, ['name']), valueAt(data, ['description'])];
  return typeof name === 'string' && typeof description === 'string' ? { name, description } : undefined;
}

function asSkill(saved: string): Skill {
  const block = frontMatterOf(saved);
  const { name, description } = readAsYaml(saved, block) ?? readLoosely(block);
  if (name === undefined || description === undefined)
    throw refusal(`The front matter has no ${name === undefined ? 'name' : 'description'}.`);
  const match = HIDING.exec(block);
  const hiding = match?.[1]
    ? { written: match[1], line: block.slice(0, match.index).split('\n').length + 1 }
    : undefined;
  return { name: name.replace(/[:\\/<>*?"|]/g, '-'), description, hiding };
}

/** A skill lies one folder deep, or is the folder of skills itself. */
function skillFiles({ files }: Context, folder: string): string[] {
  const names = files.list(folder).filter((name) => !name.startsWith('.') && name !== 'node_modules');
  const folders = names.length > 0 ? [folder, ...names.map((name) => folder + path.sep + name)] : [];
  return folders.map((each) => `${each}${path.sep}SKILL.md`).filter((file) => files.isFile(file));
}

function addSkill(context: Context, file: string, extension?: Extension): LoadedEntry {
  const { files, list } = context;
  const { value: skill, failure } = files.parse(file, asSkill);
  const id = skill?.name ?? path.basename(path.dirname(file));
  const name = { kind: 'skill', id, path: file, description: skill?.description, plugin: extension?.name } as const;
  if (extension?.off) return list.add({ ...name, ...extension.off });
  if (!failure) return list.add({ ...name, state: 'loaded', reason: 'Gemini CLI lists it to the model.' });
  const entry = list.addUnread(name, failure);
  if (failure.message.endsWith('has no name.') && /^description:/m.test(files.read(file).value ?? ''))
    entry.fix = addSkillNameFix(file, id);
  return entry;
}

/** `groups` has the skills of one name, folder by folder. The result holds those that can win. */
function settle(context: Context, groups: LoadedEntry[][]): LoadedEntry[] {
  const { files, start } = context;
  const rivals = distinctFiles(files, groups.at(-1) ?? []);
  const [[winner], canWin] = [rivals, new Set(rivals)];
  for (const entry of groups.flat()) {
    if (!winner || canWin.has(entry)) continue;
    const isSameFile = files.realPath(entry.path) === files.realPath(winner.path);
    const verdict = isSameFile
      ? sameFileAs('Gemini CLI', winner.path, start)
      : shadowedByName('Gemini CLI', 'skill', winner.path, start);
    Object.assign(entry, verdict);
  }
  for (const entry of rivals.length > 1 ? rivals : []) {
    const related = rivalsOf(entry, rivals);
    const reason = `${context.shown(related[0] ?? '')} has the same name. Gemini CLI lists whichever it happens to find last.`;
    Object.assign(entry, { state: 'conflict', reason, related });
  }
  return rivals;
}

export function loadSkills(context: Context, extensions: readonly Extension[], prompt?: SystemPrompt): void {
  const { files, settings, start, list } = context;
  const bases = new Set([context.home, ...(context.isTrusted && context.inProjectFolder('skills') ? [start.cwd] : [])]);
  const places: { folder: string; extension?: Extension }[] = [
    ...extensions.map((extension) => ({ folder: path.join(extension.folder, 'skills'), extension })),
    ...[...bases].flatMap((base) =>
      ['.gemini', '.agents'].map((name) => ({ folder: path.join(base, name, 'skills') })),
    ),
  ];
  const byName = new Map<string, LoadedEntry[][]>();
  for (const { folder, extension } of places) {
    const entries = skillFiles(context, folder).map((file) => addSkill(context, file, extension));
    const usable = entries.filter(({ state }) => state === 'loaded');
    for (const [name, group] of Map.groupBy(usable, ({ id }) => id))
      byName.set(name, [...(byName.get(name) ?? []), group]);
  }

  const allOff = settings.off('skills', 'enabled');
  const disabled = new Map(settings.items('skills', 'disabled').map((item) => [item.value.toLowerCase(), item]));
  let isAnyListed = false;
  for (const [name, groups] of byName) {
    const named = disabled.get(name.toLowerCase());
    const off = allOff
      ? context.disabledBy('skills.enabled', allOff)
      : named && context.disabledBy('skills.disabled', named);
    if (off) {
      for (const entry of groups.flat()) Object.assign(entry, off);
      continue;
    }
    isAnyListed = true;
    const winners = groups.length === 1 && groups[0]?.length === 1 ? groups[0] : settle(context, groups);
    if (prompt && !prompt.hasSkills) for (const entry of winners) entry.sending = { line: '' };
    for (const { path: file, plugin } of winners) {
      const hiding = files.parse(file, asSkill).value?.hiding;
      if (!hiding || plugin) continue;
      const message = `Gemini CLI ignores "${hiding.written}", and offers this skill to the model. Only skills.disabled in its settings hides one.`;
      list.find({ code: 'ignored_key', message, path: file, line: hiding.line });
    }
  }
  if (isAnyListed && prompt && !prompt.hasSkills) {
    const message = `This system prompt has no \${AgentSkills}, so Gemini CLI gives the model the skills' names without their descriptions.`;
    list.find({ code: 'skill_undescribed', message, path: prompt.path });
  }
}
