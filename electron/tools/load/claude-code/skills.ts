// Claude Code treats a command as a skill in one file. Both go into one list for the model, under one set of names.
import path from 'node:path';
import { isInUse } from '../../../../shared/loading.ts';
import { agentFoldersBelow, relativeName, walk } from '../folders.ts';
import { asMarkdown, isOff, isOn, type Markdown, patternsOf, textOf } from './front-matter.ts';
import { reportDottedPatterns } from './instruction-findings.ts';
import { projectFolders } from './places.ts';
import type { Session, Verdict } from './session.ts';
import { fitToBudget, type Listed } from './skill-budget.ts';

export interface SkillFile {
  kind: 'skill' | 'command';
  id: string;
  path: string;
  plugin?: string;
  /** This file's setting gave the path. */
  namedIn?: string;
  /** A plugin's manifest may describe a command. */
  description?: string;
  /** The skill serves this folder below the start folder. */
  below?: string;
}

export interface PluginSkills {
  commands: SkillFile[];
  skills: SkillFile[];
  /** A skill whose folder is also a plugin is switched off with it. */
  switchedOff: Map<string, Verdict>;
}

interface Found extends Listed {
  file: SkillFile;
}

const { compare } = new Intl.Collator('en');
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
  if (below)
    return { state: 'on-demand', reason: `Claude Code lists it once it reads a file in ${session.shown(below)}.` };
  if (globs) return { state: 'on-demand', reason: 'Claude Code lists it once it reads a file that matches its paths.' };
  if (override?.value === 'name-only')
    return {
      state: 'loaded',
      reason: `Claude Code lists it by name alone, as ${overriddenIn} asks in skillOverrides.`,
    };
  const how = isDescribed ? '' : ', with its first line in place of a description';
  return { state: 'loaded', reason: `Claude Code lists it to the model${how}.` };
}

function read(session: Session, file: SkillFile, switchedOff: Verdict | undefined): Found {
  const { kind, id, path: at, plugin, namedIn, below } = file;
  const name = { kind, id, path: at, ...(plugin && { plugin }) };
  const { value, failure } = session.files.parse(at, asMarkdown, namedIn);
  const markdown = value ?? { keys: {}, body: '', bodyLine: 1 };
  const { keys, fault } = markdown;
  const globs = kind === 'skill' && !plugin && !below ? patternsOf(keys.paths) : undefined;
  const verdict = switchedOff ?? verdictOf(session, file, markdown, globs);
  if (failure) {
    const entry = session.list.addUnread({ ...name, state: verdict.state }, failure);
    return { file, entry, text: '' };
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

function whyStronger(winner: SkillFile, loser: SkillFile): string {
  if (winner.plugin) return 'it has the same name, and is found first';
  if (winner.kind !== loser.kind) return 'a skill beats a command of the same name';
  return `of two ${winner.kind}s of one name, yours beats the project's, and the nearer beats the farther`;
}

/** The model and the user each get the first of a name that is open to them, so a hidden skill hides no listed one. */
function settleNames(session: Session, found: readonly Found[]): void {
  const usable = found.filter(({ entry }) => entry.state === 'loaded' || entry.state === 'on-demand');
  for (const [id, rivals] of Map.groupBy(usable, ({ file }) => file.id)) {
    if (rivals.length === 1) continue;
    const atStart = rivals.filter(({ file, entry }) => !file.below && !entry.globs);
    // Of several that wait for a path, the weakest is the one that stays.
    const waiting = atStart.length > 0 ? undefined : rivals.findLast(({ entry }) => entry.globs);
    const listed = atStart.find(({ entry }) => entry.state === 'loaded');
    const winner = listed ?? atStart[0] ?? waiting;
    for (const rival of rivals) {
      const { file, entry } = rival;
      if (file.below) entry.id = `${relativeName(file.below, session.start.cwd)}:${id}`;
      else if (winner && rival !== winner && rival !== atStart[0]) {
        const why = entry.globs ? 'it has the same name' : whyStronger(winner.file, file);
        Object.assign(entry, session.shadowedBy(winner.file.path, why));
      }
    }
    if (listed && atStart[0] && atStart[0] !== listed) {
      listed.entry.reason += ` But /${id} runs ${session.shown(atStart[0].file.path)}.`;
      listed.entry.related = [atStart[0].file.path];
    }
  }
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
