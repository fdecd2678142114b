// Codex lists every skill that it finds, whatever its name, unless the user or the skill's own policy hides it.
import path from 'node:path';
import { quote } from '../../../base/diagnostics.ts';
import { valueAt } from '../../formats/keys.ts';
import { byteOrderMarkFix, whyNotSkillFile } from '../fixes.ts';
import { shownPath } from '../folders.ts';
import type { LoadedEntry, Verdict } from '../loader.ts';
import { rivalsOf } from '../names.ts';
import { textAt } from '../values.ts';
import { type Context, isFault, resolveIn, switchedOffBy } from './config.ts';
import { namespaceFinder } from './plugin-manifest.ts';
import { fitToBudget, type Listed } from './skill-budget.ts';
import { asSkillFile, asSkillPolicy, oneLine, type SkillFile, whyNameIsRefused } from './skill-file.ts';
import { findSkills, type SkillRoot } from './skill-folders.ts';

const folderName = (file: string) => path.basename(path.dirname(file));
const policyFileOf = (file: string) => path.join(path.dirname(file), 'agents', 'openai.yaml');

/** Only the user's own `[[skills.config]]` counts. The last table that names a skill, by path or by name, decides. */
function switchedOffTest({ config: { user }, files, start }: Context): (name: string, file: string) => boolean {
  const tables = valueAt(user.data, ['skills', 'config']);
  const rules = (Array.isArray(tables) ? tables : []).flatMap((table) => {
    const [file, name] = [textAt(table, ['path']), textAt(table, ['name'])?.trim()];
    if ((file === undefined) === (name === undefined)) return [];
    const realPath = file === undefined ? undefined : files.realPath(resolveIn(user, file, start));
    return { name, realPath, isOff: valueAt(table, ['enabled']) === false };
  });
  return (name, file) =>
    rules.findLast((rule) => rule.name === name || rule.realPath === files.realPath(file))?.isOff === true;
}

function readSkill(file: string, root: SkillRoot, { files, list }: Context): SkillFile | undefined {
  const { value: skill, failure } = files.parse(file, asSkillFile);
  const entry = { kind: 'skill', id: folderName(file), path: file, plugin: root.plugin?.id } as const;
  const name = skill?.name || oneLine(folderName(files.realPath(file)));
  const refused = skill && whyNameIsRefused(name);
  if (skill && !refused) return { ...skill, name };
  if (failure && !isFault(failure)) {
    list.addUnread(entry, failure);
    return undefined;
  }

  list.add({
    ...entry,
    state: 'rejected',
    reason: `Codex rejects this skill. ${refused ?? failure?.message}`,
    line: failure?.line,
    fix: byteOrderMarkFix(files, file),
  });
  return undefined;
}

function verdictOnPolicy(entry: LoadedEntry, { files, list }: Context): Verdict | undefined {
  if (!files.list(path.dirname(entry.path)).includes('agents')) return undefined;
  const file = policyFileOf(entry.path);
  if (!files.isFile(file)) return undefined;
  const { value: policy, failure } = files.parse(file, asSkillPolicy);
  const meantToHide = /allow_implicit_invocation: *["']?(false|no)\b/i.test(files.read(file).value ?? '');
  if (meantToHide && policy?.isListed !== false && !entry.plugin) {
    const why = failure?.message ?? 'The key must stand under "policy", in a file with no byte order mark.';
    const message = `Codex ignores allow_implicit_invocation here, and offers the skill to the model. ${why}`;
    list.find({ code: 'ignored_key', message, path: file, line: failure?.line });
  }
  if (policy?.isForCodex === false)
    return {
      state: 'ignored',
      reason: 'Its agents/openai.yaml names products, and Codex is not one.',
      related: [file],
    };
  if (policy?.isListed !== false) return undefined;
  const reason = `Its agents/openai.yaml keeps it from the model. Codex loads it when you write $${entry.id}.`;
  return { state: 'on-demand', reason, related: [file] };
}

function reportHidingKey(
  { path: file }: LoadedEntry,
  { hidingKey }: SkillFile,
  { list, config, start }: Context,
): void {
  if (!hidingKey) return;
  const remedy =
    hidingKey.key === 'enabled'
      ? `switch it off under [[skills.config]] in ${shownPath(config.user.file, start)}`
      : 'set policy.allow_implicit_invocation to false in its agents/openai.yaml';
  const message = `Codex ignores "${hidingKey.key}", and offers this skill to the model. To stop that, ${remedy}.`;
  list.find({ code: 'ignored_key', message, path: file, line: hidingKey.line });
}

function reportLink(file: string, { list }: Context): void {
  const reason = 'Codex passes over a SKILL.md that is a link. Link the whole folder instead.';
  list.add({ kind: 'skill', id: folderName(file), path: file, state: 'ignored', reason });
  list.find({ code: 'ignored_file', message: reason, path: file });
}

function addUnopened(folder: string, root: SkillRoot, { files, list, start }: Context): void {
  const own = path.join(folder, 'SKILL.md');
  const isSkill = folder !== root.folder && files.isFile(own);
  const file = isSkill ? own : folder;
  const { failure } = files.read(file);
  const id = isSkill ? path.basename(folder) : shownPath(folder, start);
  if (failure) list.addUnread({ kind: 'skill', id, path: file }, failure);
}

function noteSameNames(usable: LoadedEntry[], { list }: Context): void {
  for (const [name, group] of Map.groupBy(usable, ({ id }) => id)) {
    const own = group.findLast(({ plugin }) => plugin === undefined);
    if (group.length === 1) continue;
    const message = `Codex has ${group.length} skills named ${quote(name)}. It lists them all, and typing $${name} loads none.`;
    if (own) list.find({ code: 'name_conflict', message, path: own.path, related: rivalsOf(own, group) });
    for (const entry of group) {
      const state = entry.state === 'loaded' ? entry.reason : 'Codex does not show this skill to the model.';
      entry.reason = `${state} Another has the same name, so typing $${name} loads neither.`;
      entry.related = rivalsOf(entry, group);
    }
  }
}

/** Codex marks the folder of its built-in skills, and replaces one that lacks the mark. */
function verdictOnRoot({ scope, folder }: SkillRoot, { config, files, start }: Context): Verdict | undefined {
  if (scope !== 'built-in') return undefined;
  const off = switchedOffBy(config, 'skills', 'bundled', 'enabled');
  if (off) {
    const reason = `${shownPath(off.file, start)} switches off Codex's built-in skills.`;
    return { state: 'disabled', reason, related: [off.file] };
  }
  if (files.isFile(path.join(folder, '.codex-system-skills.marker'))) return undefined;
  return { state: 'ignored', reason: 'Codex replaces this folder with its built-in skills when it starts.' };
}

export function loadSkills(roots: SkillRoot[], context: Context): void {
  const { config, files, list, start } = context;
  const isSwitchedOff = switchedOffTest(context);
  const namespaceOf = namespaceFinder(files);
  const userFile = config.user.file;
  const switchedOff: Verdict = {
    state: 'disabled',
    reason: `[[skills.config]] in ${shownPath(userFile, start)} switches this skill off for Codex.`,
    related: [userFile],
  };
  const hider = switchedOffBy(config, 'skills', 'include_instructions');
  const unlisted: Verdict | undefined = hider && {
    state: 'on-demand',
    reason: `${shownPath(hider.file, start)} tells Codex to list no skills to the model. You can still call one by its name.`,
    related: [hider.file],
  };

  const seen = new Set<string>();
  const isNew = (file: string) => seen.size < seen.add(files.realPath(file)).size;
  const listed: Listed[] = [];
  const usable: LoadedEntry[] = [];
  const linked: string[] = [];
  for (const root of roots) {
    const { skills, links, misnamed, unopened } = findSkills(files, root);
    const ofRoot = verdictOnRoot(root, context);
    const isUsersToFix = !root.plugin && root.scope !== 'built-in';
    for (const file of skills.filter(isNew)) {
      const skill = readSkill(file, root, context);
      if (!skill) continue;
      const namespace = root.plugin?.name ?? namespaceOf(path.dirname(files.realPath(file)));
      const id = namespace ? `${namespace}:${skill.name}` : skill.name;
      const { description } = skill;
      const entry = list.add({
        kind: 'skill',
        id,
        path: file,
        description,
        plugin: root.plugin?.id,
        state: 'loaded',
        reason: '',
      });
      Object.assign(
        entry,
        ofRoot ?? (isSwitchedOff(id, file) ? switchedOff : (verdictOnPolicy(entry, context) ?? unlisted)),
      );
      if (entry.state === 'loaded' || entry.state === 'on-demand') usable.push(entry);
      if (entry.state !== 'loaded') continue;
      listed.push({ entry, root });
      if (isUsersToFix) reportHidingKey(entry, skill, context);
    }
    if (isUsersToFix) {
      linked.push(...links);
      for (const file of misnamed) {
        const { reason, fix } = whyNotSkillFile('Codex', files, file);
        list.find({ code: 'ignored_file', message: reason, path: file, fix });
      }
    }
    for (const folder of unopened) if (isNew(path.join(folder, 'SKILL.md'))) addUnopened(folder, root, context);
  }
  // A link costs nothing if Codex finds its target elsewhere.
  for (const file of linked) if (!seen.has(files.realPath(file))) reportLink(file, context);

  const stateOfBuiltIn = roots.flatMap((root) => verdictOnRoot(root, context)?.state ?? [])[0];
  const inUse = roots.filter(({ scope }) => scope !== 'built-in' || stateOfBuiltIn !== 'disabled');
  fitToBudget(listed, inUse, stateOfBuiltIn === undefined, context);
  noteSameNames(usable, context);
}
