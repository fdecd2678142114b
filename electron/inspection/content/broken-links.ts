// This file decides which of the paths that a skill's text names are missing files of that skill.
import path from 'node:path';
import { quote } from '../../base/diagnostics.ts';
import { isInside } from '../../fs/confinement.ts';
import { maskLiteralSecrets } from '../../secrets/masking.ts';
import type { Files } from '../../tools/load/files.ts';
import { foldersDownTo, relativeName } from '../../tools/load/folders.ts';
import { type Mention, RESOURCE_FOLDER } from './mentions.ts';
import type { ContentFault } from './text-faults.ts';

export interface SkillPages {
  folder: string;
  /** A path may also start at the root of the project that holds the skill, or at a folder on the way down. */
  project: string | null;
  /** The skill's own file comes first. */
  pages: { path: string; mentions: readonly Mention[] }[];
}

export interface BrokenLink extends ContentFault {
  page: string;
  /** The finding ends when a file comes to this path. */
  missing: string;
  /** The file is there in other letters, so some disks answer to the path all the same. */
  isMisspelt: boolean;
}

/** The links of such a page are for the place to which it is copied. */
const TEMPLATE = /(?:^|[/_.-])(?:templates?|examples?|samples?|assets|fixtures|evals?|tests?|changelog)(?:[/_.-]|$)/i;
const OF_A_PROJECT =
  /^(?:(?:docs?|src|lib|apps?|packages|tests?|specs?|public|build|dist|out|output|node_modules|\.[^/]+)\/|(?:readme(?:[._-][a-z-]{2,5})?|agents|claude|gemini|contributing|changelog|licen[cs]e|security|code_of_conduct)\.md$|package\.json$)/i;

/** The result is the path as the disk spells it. Names are compared, since some disks answer to any spelling. */
function spellingOf(file: string, top: string, files: Files): string | undefined {
  let at = top;
  for (const name of relativeName(file, top).split('/').filter(Boolean)) {
    // What lies behind a link that is not followed is not known to be missing.
    if (files.leadsOutside(at)) return file;
    const names = files.list(at);
    if (files.unreadable.has(at)) return file;
    const fold = (each: string) => each.normalize().toLowerCase();
    const found = names.includes(name) ? name : names.find((each) => fold(each) === fold(name));
    if (found === undefined) return undefined;
    at = path.join(at, found);
  }
  return files.exists(at) ? at : undefined;
}

/** The mention is of a file that the skill should hold, and not of one in the project that it works on. */
function isOwn({ form, target }: Mention, isMain: boolean, { folder, project }: SkillPages, files: Files): boolean {
  const name = path.posix.normalize(target).replace(/^(?:\.\.\/)+/, '');
  const [first = ''] = name.split('/');
  const hasFolder = files.isFolder(path.join(folder, first));
  switch (form) {
    case 'variable':
      return true;
    case 'rooted':
      return isMain;
    case 'page':
      return isMain && hasFolder && !OF_A_PROJECT.test(name);
    case 'command':
      return isMain && hasFolder;
    case 'name':
      return (
        /^references?$/i.test(first) ||
        (isMain && (hasFolder || /^(?:scripts|assets)\/|^resources\/.*\.md$/i.test(name)))
      );
    case 'link':
      if (hasFolder || RESOURCE_FOLDER.test(first)) return true;
      // A project's own docs are looked for next, but those that a global skill means cannot be.
      if (isMain && project !== null && /^docs?$/i.test(first)) return true;
      return !OF_A_PROJECT.test(name) && (isMain || /\.md$/i.test(name));
  }
}

const NEARBY_LINES = 12;
const LONGEST_LINE = 1000;
/** A skill that names this file so often teaches how to write skills, and its paths are those of imagined ones. */
const teachesSkills = (text: string) => (text.match(/(?<![/\w])SKILL\.md/g)?.length ?? 0) >= 4;

/** `Files` keeps this for each page, however many of its paths are missing. */
const aboutPage = (text: string) => ({
  lines: text.split('\n'),
  clones: /\b(?:git clone|clone of)\b/.test(text),
  teachesSkills: teachesSkills(text),
});

/** The path is there, if it is read as the project's, or as that of another skill which the text has just named. */
function isElsewhere(
  { target, form, line }: Mention,
  { lines, clones }: ReturnType<typeof aboutPage>,
  { folder, project }: SkillPages,
  files: Files,
): boolean {
  // A skill with no scripts of its own may run those of a repository that it has the agent clone.
  if (clones && target.startsWith('scripts/') && !files.exists(path.join(folder, 'scripts'))) return true;
  const above = project && isInside(folder, project) ? foldersDownTo(folder, project).slice(0, -1) : [];
  const near = form === 'link' ? [] : lines.slice(Math.max(0, line - NEARBY_LINES), line + 1);
  const words = near.map((each) => each.slice(0, LONGEST_LINE)).join(' ');
  const named = new Set(words.match(/(?<=`)[\w-]+|\b\w+(?:-\w+)+|\b\w+(?=\W+skill)/g));
  const siblings = named.size === 0 ? [] : files.list(path.dirname(folder)).filter((name) => named.has(name));
  return [...above, ...siblings.map((name) => path.join(folder, '..', name))].some((start) => {
    const file = path.resolve(start, target);
    return isInside(file, start) && files.exists(file);
  });
}

function describe(missing: string, other: string | undefined, folder: string): string {
  const shown = (file: string) => quote(maskLiteralSecrets(relativeName(file, folder)));
  return other
    ? `The skill has no ${shown(missing)}. It has ${shown(other)}, which Linux takes for another name. Write it in those letters.`
    : `The skill has no ${shown(missing)}, so an agent that looks for it finds nothing. Restore the file, or correct the path.`;
}

/** A page has one finding for each missing file. `onFound` hears of each file that a page names and that is there. */
export function brokenLinksOf(skill: SkillPages, files: Files, onFound: (file: string) => void): BrokenLink[] {
  const { folder, pages } = skill;
  const keyOf = ({ target }: Mention) => path.posix.normalize(target);
  // A file that one sentence says to make is read in the next.
  const made = new Set(pages.flatMap(({ mentions }) => mentions.filter(({ excuse }) => excuse === 'made').map(keyOf)));
  // Only a path that is not there calls for the text again.
  const about = (page = '') => files.parse(page, aboutPage).value ?? aboutPage('');

  return pages.flatMap(({ path: page, mentions }, index) => {
    if (mentions.length === 0 || TEMPLATE.test(relativeName(page, folder))) return [];
    const reported = new Set<string>();
    return mentions.flatMap((mention): BrokenLink | [] => {
      const { target, form, excuse, line, column } = mention;
      if (mention.skill !== undefined && mention.skill !== path.basename(folder)) return [];
      // A link starts at its page and a name at the skill's folder, but an agent finds either from the other too.
      const starts = form === 'link' ? [path.dirname(page), folder] : [folder, path.dirname(page)];
      const written = (form === 'variable' ? [folder] : starts).map((start) => path.resolve(start, target));
      const places = [...new Set(written)].filter((place) => isInside(place, folder));
      const [missing] = places;
      if (!missing || (form === 'link' && missing !== written[0]) || reported.has(missing)) return [];
      const spellings = places.map((place) => spellingOf(place, folder, files));
      const found = places.find((place, at) => spellings[at]?.normalize() === place.normalize());
      if (found) onFound(found);
      if (found || excuse || made.has(keyOf(mention))) return [];
      const other = spellings.find(Boolean);
      if (!other) {
        if (!isOwn(mention, index === 0, skill, files)) return [];
        if (form !== 'variable' && form !== 'rooted' && isElsewhere(mention, about(page), skill, files)) return [];
        if (form !== 'link' && !mention.isPointedAt && about(pages[0]?.path).teachesSkills) return [];
      }
      reported.add(missing);
      const message = describe(missing, other, folder);
      return { code: 'broken_link', message, line, column, page, missing, isMisspelt: other !== undefined };
    });
  });
}
