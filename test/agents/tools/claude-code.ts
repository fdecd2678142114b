// This file says how to read a run of Claude Code, and which of Dotdeck's entries a run can show.
import ignore from 'ignore';
import { isInside } from '../../../electron/fs/confinement.ts';
import { relativeName } from '../../../electron/tools/load/folders.ts';
import type { Agent, Disagreement, Entry, View } from '../agent.ts';
import { compare } from '../compare.ts';
import { marker } from '../files.ts';
import { observe } from '../observe.ts';
import { PROGRAMS } from '../programs.ts';
import { layout } from './claude-code-layout.ts';

const isSkill = ({ kind }: Entry) => kind === 'skill' || kind === 'command';
const isNameOnly = ({ reason }: Entry) => reason.includes('by name alone');

/** Every name in a layout holds `zz`, and none of Claude Code's own does. */
function namesUnder(heading: string, request: string) {
  const list = request.split(heading)[1]?.split(/\n\n(?!- )/)[0] ?? '';
  return [...list.matchAll(/^- (\S*zz\S*?)(?: \(\S+\))?(: .*)?$/gm)].map(([, id, text]) => ({ id, isBare: !text }));
}

/** A pattern is a line of a `.gitignore`, once its braces are expanded and a final `/**` is dropped. */
function matches(patterns: string[], name: string): boolean {
  const expanded = patterns.flatMap((pattern) => {
    const [braces = '', choices = ''] = /\{(.*?)\}/.exec(pattern) ?? [];
    return choices.split(',').map((choice) => pattern.replace(braces, choice).replace(/\/\*\*$/, ''));
  });
  return ignore().add(expanded).ignores(name);
}

/** A worktree may itself lie in a `.claude` folder, so only the last one counts. */
const folderServed = (file: string) => file.replace(/\/\.claude\/(rules\/.*|skills\/.*|[^/]+)$|\/[^/]+$/, '');

function reaches(entry: Entry, read: string, view: View): boolean {
  if (isSkill(entry) && !entry.reason.startsWith('Claude Code lists')) return false;
  const importer = view.entries.find((each) => each !== entry && each.path === entry.importedBy);
  if (importer && !entry.globs) return reaches({ ...importer, globs: undefined, globsFrom: undefined }, read, view);
  const folder = entry.globsFrom ?? folderServed(entry.path);
  return isInside(read, folder) && (!entry.globs || matches(entry.globs, relativeName(read, folder)));
}

/** An entry that is listed without its marker is still compared, by its name. */
function shows(entry: Entry): boolean {
  if (entry.isUnopened || !(isSkill(entry) || entry.kind === 'agent')) return true;
  return !isNameOnly(entry) && Boolean(entry.description?.includes(marker(entry.name)));
}

/**
 * An `AGENTS.md` goes before the first file that really lies below its folder. That may be a linked rule, whose place
 * among the other rules of its folder is the one in which the disk lists it.
 */
function straddlesLink(agentsFile: string, rule: string, { entries, world }: View): boolean {
  const rules = /^.*\/\.claude\/rules\//.exec(world.path(rule))?.[0];
  if (!rules || !agentsFile.endsWith('/AGENTS.md')) return false;
  const folder = folderServed(world.path(agentsFile));
  return entries.some(({ kind, state, path: file, name }) => {
    const isLinkedRule = kind === 'rule' && state === 'loaded' && file.startsWith(rules) && world.path(name) !== file;
    return isLinkedRule && isInside(world.path(name), folder) && folderServed(world.path(name)) !== folder;
  });
}

export const agent: Agent = {
  ...PROGRAMS['claude-code'],
  layout,
  refuses: ({ stderr }) => stderr.includes('is corrupted'),
  observe(run, shown) {
    const skills = namesUnder('available for use with the Skill tool:', run.first);
    const more = {
      skills: skills.map(({ id }) => id),
      bare: skills.filter(({ isBare }) => isBare).map(({ id }) => id),
      agents: namesUnder('Available agent types for the Agent tool:', run.first).map(({ id }) => id),
    };
    // Claude Code sends its own notes as a quotation.
    const first = run.first.replaceAll('\n> Line ', '\nLine ');
    return { ...observe({ ...run, first }, shown), more };
  },
  compare(view, answer) {
    const listed = view.entries.filter(({ state }) => state === 'loaded' || state === 'conflict');
    const lists = {
      skills: listed.filter(isSkill),
      bare: listed.filter((entry) => isSkill(entry) && isNameOnly(entry)),
      agents: listed.filter(({ kind }) => kind === 'agent'),
    };
    const names = Object.entries(lists).flatMap(([list, entries]): Disagreement[] => {
      const [real, ours] = [new Set(answer.more?.[list] as string[]), new Set(entries.map(({ id }) => id))];
      return [...real.symmetricDifference(ours)].map((id) => ({
        name: view.entries.find((entry) => entry.id === id)?.name ?? id,
        tool: `${real.has(id) ? 'had' : 'did not have'} the name ${id} among its ${list}`,
      }));
    });
    const isUnordered = (one: string, other: string) =>
      straddlesLink(one, other, view) || straddlesLink(other, one, view);
    return [...compare(view, answer, { shows, reaches, isUnordered }), ...names];
  },
};
