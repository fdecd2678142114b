// Claude Code treats a command as a skill in one file. Both go into one list for the model, under one set of names.
import path from 'node:path';
import { isInUse } from '../../../../shared/loading.ts';
import { compareText } from '../../../../shared/order.ts';
import { agentFoldersBelow, relativeName, walk } from '../folders.ts';
import type { Verdict } from '../loader.ts';
import { distinctFiles } from '../names.ts';
import type { Context } from './context.ts';
import { asMarkdown, isOff, isOn, isTooLarge, type Markdown, patternsOf, textOf } from './front-matter.ts';
import { reportDottedPatterns } from './instruction-findings.ts';
import { projectFolders } from './places.ts';
import { fitToBudget } from './skill-budget.ts';
import { type Found, isBuiltIn, type SkillFile, settleNames } from './skill-names.ts';

export interface PluginSkills {
  commands: SkillFile[];
  skills: SkillFile[];
  /** A skill whose folder is also a plugin is switched off with it. */
  switchedOff: Map<string, Verdict>;
}

const BAD_NAME = /[<>"]|^\s|\s$/;
const isReserved = (name: string) => /^(synced$|anthropic-skills(:|$))/i.test(name);
const isSkillFile = (file: string) => path.basename(file).toLowerCase() === 'skill.md';

/** Claude Code sorts as English does. The usual names have that order by code unit too, which needs no slow collator. */
function sortedByName(found: SkillFile[]): SkillFile[] {
  const compare = found.every(({ id }) => /^[a-z\d-]*$/.test(id)) ? compareText : new Intl.Collator('en').compare;
  return found.sort((one, other) => compare(one.id, other.id));
}

export function skillsIn({ files }: Context, folder: string, namedIn?: string): SkillFile[] {
  const found = files
    .list(folder, namedIn)
    .map((id): SkillFile => ({ kind: 'skill', id, path: `${folder}${path.sep}${id}${path.sep}SKILL.md`, namedIn }))
    .filter((skill) => files.isFile(skill.path));
  return sortedByName(found);
}

/** A folder with a `SKILL.md` is one command, and the files beside that one are its own. */
export function commandsIn({ files }: Context, folder: string, namedIn?: string): SkillFile[] {
  const found = walk(files, folder, { namedIn }).filter((file) => file.endsWith('.md'));
  const skillFolders = new Set(found.filter(isSkillFile).map((file) => path.dirname(file)));
  return found.flatMap((file): SkillFile | [] => {
    if (skillFolders.has(path.dirname(file)) && !isSkillFile(file)) return [];
    const name = isSkillFile(file) ? relativeName(path.dirname(file), folder) : relativeName(file, folder).slice(0, -3);
    return { kind: 'command', id: name.replaceAll('/', ':') || path.basename(folder), path: file, namedIn };
  });
}

/** The strongest comes first. */
function ownFiles(context: Context): SkillFile[] {
  const { files, start, places } = context;
  const skipsManaged = isOn(context.variable('CLAUDE_CODE_DISABLE_POLICY_SKILLS').value);
  const folders = (kind: string) => [
    ...new Set([
      ...(skipsManaged && kind === 'skills' ? [] : [path.join(places.managed, '.claude', kind)]),
      path.join(places.user, kind),
      ...projectFolders(files, start, places, kind),
    ]),
  ];
  return [
    ...folders('skills').flatMap((folder) => skillsIn(context, folder)),
    ...sortedByName(folders('commands').flatMap((folder) => commandsIn(context, folder))),
  ];
}

function filesBelow(context: Context): SkillFile[] {
  return agentFoldersBelow(context.files, context.start.cwd).flatMap((below) =>
    skillsIn(context, path.join(below, '.claude', 'skills')).map((skill) => ({ ...skill, below })),
  );
}

/** With no description, the first line of the text stands in. */
function firstLineOf({ body }: Markdown): string | undefined {
  const line = /\S.*/
    .exec(body)?.[0]
    .trim()
    .replace(/^#+\s+/, '');
  return line && line.length > 100 ? `${line.slice(0, 97)}...` : line;
}

function verdictOn(context: Context, file: SkillFile, markdown: Markdown, globs: string[] | undefined): Verdict {
  const { keys } = markdown;
  const { id, plugin, below } = file;
  if (file.kind === 'skill' && isReserved(id))
    return {
      state: 'rejected',
      reason: `Claude Code keeps the name "${id}" for skills from claude.ai. Rename the folder.`,
    };
  const fault = isTooLarge(markdown, file.kind)
    ? 'it is larger than 1 MB'
    : BAD_NAME.test(id) && 'its name holds <, > or ", or starts or ends with a space';
  if (fault) return { state: 'rejected', reason: `Claude Code skips this ${file.kind}, because ${fault}.` };
  if (globs && isBuiltIn(id))
    return {
      state: 'rejected',
      reason: `Claude Code never lists this skill: one with paths cannot take the name of its own /${id}.`,
    };
  const override = plugin ? undefined : context.setting(['skillOverrides', id]);
  if (override?.value === 'off') return context.disabledBy(override.file.path, 'switches it off in skillOverrides');

  const overriddenIn = override && context.shown(override.file.path);
  const isDescribed = file.description ?? textOf(keys.description) ?? textOf(keys.when_to_use);
  const hidden =
    (isOn(keys['disable-model-invocation']) && 'it sets disable-model-invocation') ||
    (override?.value === 'user-invocable-only' && `${overriddenIn} hides it in skillOverrides`) ||
    (plugin && !isDescribed && 'it comes from a plugin and has no description');
  if (hidden) {
    if (isOff(keys['user-invocable']))
      return { state: 'disabled', reason: `Nobody can run it in Claude Code: ${hidden}, and user-invocable is false.` };
    return {
      state: 'on-demand',
      reason: `Claude Code does not list it to the model, because ${hidden}. You can run it as /${id}.`,
    };
  }
  const how =
    override?.value === 'name-only'
      ? `, by name alone, as ${overriddenIn} asks in skillOverrides`
      : isDescribed
        ? ''
        : ', with its first line in place of a description';
  const awaited = below ? `a file in ${context.shown(below)}` : globs && 'a file that matches its paths';
  if (awaited) return { state: 'on-demand', reason: `Claude Code lists it once it reads ${awaited}${how}.` };
  return { state: 'loaded', reason: `Claude Code lists it to the model${how}.` };
}

function read(context: Context, file: SkillFile, switchedOff: Verdict | undefined): Found {
  const { kind, id, path: at, plugin, namedIn, below } = file;
  const name = { kind, id, path: at, ...(plugin && { plugin }) };
  const { value, failure } = context.files.parse(at, asMarkdown, namedIn);
  // A file that Dotdeck cannot read is taken to be an ordinary one, with a description.
  const markdown: Markdown = value ?? { keys: { description: id }, body: '', bodyLine: 1, bytes: 0 };
  const { keys, fault } = markdown;
  const globs = kind === 'skill' && !plugin && !below ? patternsOf(keys.paths) : undefined;
  const verdict = switchedOff ?? verdictOn(context, file, markdown, globs);
  if (failure) {
    const why = failure.code === 'outside' ? '' : 'Dotdeck cannot tell what it holds. ';
    const reason = `${verdict.reason} ${why}${failure.message}`;
    return { file, entry: context.list.add({ ...name, ...verdict, reason, isUnopened: true }), text: '' };
  }
  if (fault && !plugin) {
    const message = `Claude Code ignores the description and every other key of this ${kind}, because ${fault.message}.`;
    context.list.find({ code: 'ignored_key', message, path: at, line: fault.line });
  }
  if (isOff(keys.enabled) && verdict.state === 'loaded' && !plugin) {
    const message = `Claude Code ignores "enabled", and offers this ${kind} to the model. To stop that, set it to "off" in skillOverrides.`;
    context.list.find({ code: 'ignored_key', message, path: at });
  }
  if (globs) reportDottedPatterns(context, at, markdown);
  const description = file.description ?? textOf(keys.description) ?? firstLineOf(markdown);
  const alias = kind === 'skill' || plugin ? textOf(keys.name) : undefined;
  const entry = context.list.add({
    ...name,
    ...verdict,
    description,
    ...(alias && alias !== id && { alias }),
    ...(keys.context === 'fork' && { runsIn: textOf(keys.agent) }),
    ...(globs && { globs, globsFrom: context.start.cwd }),
  });
  const text = [description ?? (kind === 'skill' ? 'Skill' : 'Custom command'), textOf(keys.when_to_use)];
  const isNameOnly = !plugin && context.setting(['skillOverrides', id])?.value === 'name-only';
  return { file, entry, alias, text: isNameOnly ? '' : text.filter(Boolean).join(' - ') };
}

/** Two things take the list away from the model, and leave the user able to run what is in it. */
function withoutList(context: Context): string | undefined {
  const denial = context.denial(['Skill']);
  if (denial) return `${context.shown(denial.path)} denies the Skill tool, so Claude Code lists no skill to the model.`;
  return context.switchedOffBy('CLAUDE_CODE_DISABLE_ATTACHMENTS', 'lists no skill to the model')?.reason;
}

export function loadSkills(context: Context, plugins: PluginSkills): void {
  const files = [
    ...distinctFiles(context.files, ownFiles(context)),
    ...plugins.commands,
    ...plugins.skills,
    ...filesBelow(context),
  ];
  const found = files.map((file) => read(context, file, plugins.switchedOff.get(file.path)));
  settleNames(context, found);

  const unlisted = withoutList(context);
  if (!unlisted) {
    const listed = found.filter(({ entry }) => entry.state === 'loaded');
    fitToBudget(context, listed);
    return;
  }
  for (const { entry } of found.filter(({ entry }) => isInUse(entry.state)))
    Object.assign(entry, { state: 'on-demand', reason: `${unlisted} You can run it as /${entry.id}.` });
}
