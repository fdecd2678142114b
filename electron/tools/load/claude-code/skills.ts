// Claude Code treats a command as a skill in one file. Both go into one list for the model, under one set of names.
import path from 'node:path';
import { isInUse } from '../../../../shared/loading.ts';
import { agentFoldersBelow, relativeName, walk } from '../folders.ts';
import { asMarkdown, isOff, isOn, isTooLarge, type Markdown, patternsOf, textOf } from './front-matter.ts';
import { reportDottedPatterns } from './instruction-findings.ts';
import { projectFolders } from './places.ts';
import type { Session, Verdict } from './session.ts';
import { fitToBudget } from './skill-budget.ts';
import { type Found, isBuiltIn, type SkillFile, settleNames } from './skill-names.ts';

export interface PluginSkills {
  commands: SkillFile[];
  skills: SkillFile[];
  /** A skill whose folder is also a plugin is switched off with it. */
  switchedOff: Map<string, Verdict>;
}

const { compare } = new Intl.Collator('en');
const BAD_NAME = /[<>"]|^\s|\s$/;
const isReserved = (name: string) => /^(synced$|anthropic-skills(:|$))/i.test(name);
const isSkillFile = (file: string) => path.basename(file).toLowerCase() === 'skill.md';

export function skillsIn({ files }: Session, folder: string, namedIn?: string): SkillFile[] {
  return files
    .list(folder, namedIn)
    .toSorted(compare)
    .map((id): SkillFile => ({ kind: 'skill', id, path: `${folder}${path.sep}${id}${path.sep}SKILL.md`, namedIn }))
    .filter((skill) => files.isFile(skill.path));
}

/** A folder with a `SKILL.md` is one command, and the files beside that one are its own. */
export function commandsIn({ files }: Session, folder: string, namedIn?: string): SkillFile[] {
  const found = walk(files, folder, { namedIn }).filter((file) => file.endsWith('.md'));
  const skillFolders = new Set(found.filter(isSkillFile).map((file) => path.dirname(file)));
  return found.flatMap((file): SkillFile | [] => {
    if (skillFolders.has(path.dirname(file)) && !isSkillFile(file)) return [];
    const name = isSkillFile(file) ? relativeName(path.dirname(file), folder) : relativeName(file, folder).slice(0, -3);
    return { kind: 'command', id: name.replaceAll('/', ':') || path.basename(folder), path: file, namedIn };
  });
}

/** The strongest comes first. */
function ownFiles(session: Session): SkillFile[] {
  const { files, start, places } = session;
  const skipsManaged = isOn(session.variable('CLAUDE_CODE_DISABLE_POLICY_SKILLS').value);
  const folders = (kind: string) => [
    ...new Set([
      ...(skipsManaged && kind === 'skills' ? [] : [path.join(places.managed, '.claude', kind)]),
      path.join(places.user, kind),
      ...projectFolders(files, start, places, kind),
    ]),
  ];
  return [
    ...folders('skills').flatMap((folder) => skillsIn(session, folder)),
    ...folders('commands')
      .flatMap((folder) => commandsIn(session, folder))
      .sort((one, other) => compare(one.id, other.id)),
  ];
}

function filesBelow(session: Session): SkillFile[] {
  return agentFoldersBelow(session.files, session.start.cwd).flatMap((below) =>
    skillsIn(session, path.join(below, '.claude', 'skills')).map((skill) => ({ ...skill, below })),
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

function verdictOf(session: Session, file: SkillFile, markdown: Markdown, globs: string[] | undefined): Verdict {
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
  const override = plugin ? undefined : session.setting(['skillOverrides', id]);
  if (override?.value === 'off') return session.disabledBy(override.file.path, 'switches it off in skillOverrides');

  const overriddenIn = override && session.shown(override.file.path);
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
  const awaited = below ? `a file in ${session.shown(below)}` : globs && 'a file that matches its paths';
  if (awaited) return { state: 'on-demand', reason: `Claude Code lists it once it reads ${awaited}${how}.` };
  return { state: 'loaded', reason: `Claude Code lists it to the model${how}.` };
}

function read(session: Session, file: SkillFile, switchedOff: Verdict | undefined): Found {
  const { kind, id, path: at, plugin, namedIn, below } = file;
  const name = { kind, id, path: at, ...(plugin && { plugin }) };
  const { value, failure } = session.files.parse(at, asMarkdown, namedIn);
  // A file that Dotdeck cannot read is taken to be an ordinary one, with a description.
  const markdown: Markdown = value ?? { keys: { description: id }, body: '', bodyLine: 1, bytes: 0 };
  const { keys, fault } = markdown;
  const globs = kind === 'skill' && !plugin && !below ? patternsOf(keys.paths) : undefined;
  const verdict = switchedOff ?? verdictOf(session, file, markdown, globs);
  if (failure) {
    const why = failure.code === 'outside' ? '' : 'Dotdeck cannot tell what it holds. ';
    const reason = `${verdict.reason} ${why}${failure.message}`;
    return { file, entry: session.list.add({ ...name, ...verdict, reason, isUnopened: true }), text: '' };
  }
  if (fault && !plugin) {
    const message = `Claude Code ignores the description and every other key of this ${kind}, because ${fault.message}.`;
    session.list.find({ code: 'ignored_key', message, path: at, line: fault.line });
  }
  if (globs) reportDottedPatterns(session, at, markdown);
  const description = file.description ?? textOf(keys.description) ?? firstLineOf(markdown);
  const entry = session.list.add({
    ...name,
    ...verdict,
    description,
    ...(globs && { globs, globsFrom: session.start.cwd }),
  });
  const text = [description ?? (kind === 'skill' ? 'Skill' : 'Custom command'), textOf(keys.when_to_use)];
  const isNameOnly = !plugin && session.setting(['skillOverrides', id])?.value === 'name-only';
  const alias = kind === 'skill' || plugin ? textOf(keys.name) : undefined;
  return { file, entry, alias, text: isNameOnly ? '' : text.filter(Boolean).join(' - ') };
}

/** Two things take the list away from the model, and leave the user able to run what is in it. */
function withoutList(session: Session): string | undefined {
  const denial = session.denial(['Skill']);
  if (denial) return `${session.shown(denial.path)} denies the Skill tool, so Claude Code lists no skill to the model.`;
  return session.switchedOffBy('CLAUDE_CODE_DISABLE_ATTACHMENTS', 'lists no skill to the model')?.reason;
}

export function loadSkills(session: Session, plugins: PluginSkills): void {
  const seen = new Set<string>();
  const isFirstLink = (file: SkillFile) => {
    const realPath = session.files.realPath(file.path);
    return !seen.has(realPath) && seen.add(realPath);
  };
  const files = [
    ...ownFiles(session).filter(isFirstLink),
    ...plugins.commands,
    ...plugins.skills,
    ...filesBelow(session),
  ];
  const found = files.map((file) => read(session, file, plugins.switchedOff.get(file.path)));
  settleNames(session, found);

  const unlisted = withoutList(session);
  if (!unlisted) {
    const listed = found.filter(({ entry }) => entry.state === 'loaded');
    fitToBudget(session, listed);
    return;
  }
  for (const { entry } of found.filter(({ entry }) => isInUse(entry.state)))
    Object.assign(entry, { state: 'on-demand', reason: `${unlisted} You can run it as /${entry.id}.` });
}
