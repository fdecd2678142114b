// This file lists OpenCode's skills. OpenCode reads them all at once, so of two with one name, the last to be read wins.
import path from 'node:path';
import { quote } from '../../../base/diagnostics.ts';
import { isInside } from '../../../fs/confinement.ts';
import { expandHome } from '../../../fs/paths.ts';
import { listAt, valueAt } from '../../formats/keys.ts';
import { OPENCODE_SETTINGS } from '../../switches/opencode.ts';
import { addSkillNameFix, whyNotSkillFile } from '../fixes.ts';
import { walk } from '../folders.ts';
import { lineOfKey } from '../front-matter.ts';
import type { ToolFix, Verdict } from '../loader.ts';
import { nameSome, rivalsOf, sameFileAs } from '../names.ts';
import { shownValue } from '../values.ts';
import { type Config, fileToFix, strongestWith } from './config.ts';
import type { Context } from './context.ts';
import { asMarkdown, type Markdown } from './front-matter.ts';
import type { Keys } from './newer-forms.ts';
import { findDenial, type Rule } from './permissions.ts';

interface SkillFolder {
  folder: string;
  /** Only in the other tools' folders does OpenCode enter a folder whose name starts with a dot. */
  isShared?: boolean;
  namedIn?: string;
}

interface Skill {
  name: string;
  file: string;
  data: Keys;
}

function skillFolders(context: Context, configs: readonly Config[]): SkillFolder[] {
  const { files, start, places, list } = context;
  const readsClaude = !places.isSet('OPENCODE_DISABLE_CLAUDE_CODE', 'OPENCODE_DISABLE_CLAUDE_CODE_SKILLS');
  const shared = places.isSet('OPENCODE_DISABLE_EXTERNAL_SKILLS')
    ? []
    : [...(readsClaude ? ['.claude'] : []), '.agents'];
  const config = strongestWith(configs, 'skills', 'paths');
  const named = (listAt(config?.data, ['skills', 'paths']) ?? []).map((written, index) => {
    const folder = path.resolve(start.cwd, expandHome(written, start.home));
    const isForHere = !config?.isUsual || path.isAbsolute(expandHome(written, start.home));
    if (config?.file && isForHere && !files.isFolder(folder) && !files.isUnknown(folder)) {
      const from = path.isAbsolute(expandHome(written, start.home))
        ? ''
        : ' It looks from the folder in which it starts.';
      const message = `OpenCode finds no folder ${quote(shownValue(config.hide(written)))}, so it loads no skills from there.${from}`;
      list.find({ code: 'broken_import', message, ...config.locate('skills', 'paths', String(index)) });
    }
    return { folder, namedIn: config?.file };
  });
  return [
    ...[...new Set([...places.upwards, start.home])].flatMap((folder) =>
      shared.map((name) => ({ folder: path.join(folder, name, 'skills'), isShared: true })),
    ),
    ...places.own.flatMap((folder) => ['skills', 'skill'].map((name) => ({ folder: path.join(folder, name) }))),
    ...named,
  ];
}

function whyRejected({ data, fault, isRepaired }: Markdown): { why: string; key?: string } | undefined {
  if (fault && !isRepaired) return { why: `Line ${fault.line}: ${fault.message}` };
  if (data.name === undefined) return { why: 'Its front matter needs a "name".' };
  const key = ['name', 'description'].find((each) => data[each] !== undefined && typeof data[each] !== 'string');
  return key ? { why: `Its "${key}" must be text.`, key } : undefined;
}

function readSkill({ files, list }: Context, file: string, namedIn?: string): Skill | undefined {
  const { value, failure } = files.parse(file, asMarkdown, namedIn);
  const rejected = value && whyRejected(value);
  if (value && !rejected) return { name: String(value.data.name), file, data: value.data };
  const entry = { kind: 'skill', id: path.basename(path.dirname(file)), path: file } as const;
  if (failure) return void list.addUnread(entry, failure);
  const text = files.read(file, namedIn).value ?? '';
  const lacksOnlyName = !value.fault && value.data.name === undefined && typeof value.data.description === 'string';
  const fix = lacksOnlyName ? addSkillNameFix(file, entry.id) : undefined;
  const line = rejected?.key ? lineOfKey(text, rejected.key) : (value.fault?.line ?? 1);
  return void list.add({
    ...entry,
    state: 'rejected',
    reason: `OpenCode drops this skill. ${rejected?.why}`,
    line,
    fix,
  });
}

function findSkills(context: Context, configs: readonly Config[]): Skill[] {
  const { files, places, list } = context;
  const seen = new Set<string>();
  return skillFolders(context, configs).flatMap(({ folder, isShared, namedIn }) => {
    const found = walk(files, folder, { namedIn, accepts: (name) => isShared || !name.startsWith('.') });
    return found.flatMap((file) => {
      const name = file.slice(-'/SKILL.md'.length);
      if (name.toLowerCase() !== `${path.sep}skill.md` || seen.has(file)) return [];
      seen.add(file);
      if (name.endsWith('SKILL.md')) return readSkill(context, file, namedIn) ?? [];
      if (files.list(path.dirname(file), namedIn).includes('SKILL.md')) return [];
      const { reason, fix } = whyNotSkillFile('OpenCode', files, file);
      list.add({ kind: 'skill', id: path.basename(path.dirname(file)), path: file, state: 'ignored', reason, fix });
      if (places.own.includes(path.dirname(folder)))
        list.find({ code: 'ignored_file', message: reason, path: file, fix });
      return [];
    });
  });
}

function denySkill(context: Context, configs: readonly Config[], { name, file }: Skill): ToolFix | undefined {
  const { start, places, shown } = context;
  const root = start.gitRoot ?? start.cwd;
  const isOfProject = isInside(file, root) && !isInside(start.home, root);
  const target = fileToFix(context, configs, isOfProject ? root : places.usual);
  const isWord = (...at: string[]) => typeof valueAt(target?.written, at) === 'string';
  if (!target || isWord('permission') || isWord('permission', 'skill') || /[*?]/.test(name)) return undefined;
  const title = `Deny the skill in ${shown(target.file)}`;
  const { at, value } = OPENCODE_SETTINGS.skill(name);
  return { type: 'setKey', title, path: target.file, at, value };
}

function reportIgnoredKey(context: Context, configs: readonly Config[], skill: Skill): void {
  const { data, file } = skill;
  const key =
    data['disable-model-invocation'] === true ? 'disable-model-invocation' : data.enabled === false && 'enabled';
  if (!key) return;
  context.list.find({
    code: 'ignored_key',
    message: `OpenCode ignores "${key}: ${data[key]}", and offers this skill to the model.`,
    path: file,
    line: lineOfKey(context.files.read(file).value ?? '', key),
    fix: denySkill(context, configs, skill),
  });
}

/** `commands` holds the names that a skill cannot have as a command. */
export function loadSkills(
  context: Context,
  configs: readonly Config[],
  rules: readonly Rule[],
  commands: Set<string>,
) {
  const { files, list, shown } = context;
  const undescribed: Skill[] = [];
  for (const [name, namesakes] of Map.groupBy(findSkills(context, configs), (skill) => skill.name)) {
    const denial = findDenial(rules, 'skill', name);
    const byFile = [...Map.groupBy(namesakes, ({ file }) => files.realPath(file))];
    // A file that is reached by several paths goes by the one that has no link in it.
    const distinct = byFile.map(([real, all]) => ({ all, main: all.find(({ file }) => file === real) ?? all[0] }));

    const mains = distinct.flatMap(({ main }) => (main ? { path: main.file } : []));

    function verdictOn(skill: Skill, main: Skill): Verdict {
      if (denial) {
        const reason = `A permission in ${denial.name} denies this skill, so OpenCode does not offer it to the model.`;
        return { state: 'disabled', reason, related: denial.file ? [denial.file] : undefined };
      }
      if (skill !== main) return sameFileAs('OpenCode', main.file, context.start);
      if (distinct.length > 1) {
        const related = rivalsOf({ path: skill.file }, mains);
        const reason = `This name is also that of ${nameSome(related.map(shown))}. OpenCode keeps one of them, and not the same one on every run.`;
        return { state: 'conflict', reason, related };
      }
      if (skill.data.description !== undefined)
        return { state: 'loaded', reason: 'OpenCode lists this skill to the model, with its description.' };
      const why = 'OpenCode does not offer a skill to the model unless it has a "description".';
      if (commands.has(name)) return { state: 'rejected', reason: why };
      undescribed.push(skill);
      return { state: 'on-demand', reason: `${why} You can still run it as a command.` };
    }

    for (const { all, main } of distinct) {
      for (const skill of all) {
        const description = skill.data.description as string | undefined;
        list.add({ kind: 'skill', id: name, path: skill.file, description, ...verdictOn(skill, main ?? skill) });
      }
      if (main && !denial && main.data.description !== undefined) reportIgnoredKey(context, configs, main);
    }
  }
  if (undescribed[0]) {
    const names = nameSome(undescribed.map(({ name }) => quote(name)));
    const message = `OpenCode does not offer ${names} to the model, since a skill needs a "description" for that.`;
    list.find({ code: 'skill_undescribed', message, path: undescribed[0].file });
  }
  const config = strongestWith(configs, 'skills', 'urls');
  if (!config) return;
  for (const [index, address] of (listAt(config.data, ['skills', 'urls']) ?? []).entries()) {
    const reason = 'OpenCode downloads skills from this address. Dotdeck did not fetch them.';
    const place = config.locate('skills', 'urls', String(index));
    const id = address.includes('://') ? shownValue(config.hide(address)) : '…';
    list.add({ kind: 'skill', id, ...place, state: 'loaded', reason, isUnopened: true });
  }
}
