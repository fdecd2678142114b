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
}

/** The links of such a page are for the place to which it is copied. */
const TEMPLATE = /(?:^|[/_.-])(?:templates?|examples?|samples?|assets|fixtures|evals?|tests?|changelog)(?:[/_.-]|$)/i;
const OF_A_PROJECT =
  /^(?:(?:docs?|src|lib|apps?|packages|tests?|specs?|public|build|dist|out|output|node_modules|\.[^/]+)\/|(?:readme|agents|claude|gemini|contributing|changelog|licen[cs]e|security|code_of_conduct)\.md$|package\.json$)/i;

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

/** `onFound` hears of each file of the skill that a page names and that is there. */
export function brokenLinksOf(
  { folder, project, pages }: SkillPages,
  files: Files,
  onFound: (file: string) => void,
): BrokenLink[] {
  const above = project && isInside(folder, project) ? foldersDownTo(path.dirname(folder), project) : [];
  const keyOf = ({ target }: Mention) => path.posix.normalize(target);
  // A file that one sentence says to make is read in the next.
  const excused = new Set(pages.flatMap(({ mentions }) => mentions.filter((each) => each.isExcused).map(keyOf)));

  function isOwn(mention: Mention, page: string): boolean {
    const { form } = mention;
    const isMain = page === pages[0]?.path;
    const name = keyOf(mention).replace(/^(?:\.\.\/)+/, '');
    const [first = ''] = name.split('/');
    const hasFolder = files.isFolder(path.join(folder, first));
    if (form === 'variable') return true;
    if (form === 'command') return isMain && hasFolder;
    if (form === 'name') return /^references?$/i.test(first) || (isMain && (hasFolder || /^(?:scripts|assets)$/i.test(first)));
    if (hasFolder || RESOURCE_FOLDER.test(first)) return true;
    return !OF_A_PROJECT.test(name) && (isMain || /^[^/]+\.md$/i.test(name));
  }

  return pages.flatMap(({ path: page, mentions }) => {
    if (TEMPLATE.test(relativeName(page, folder))) return [];
    const reported = new Set<string>();
    return mentions.flatMap((mention): BrokenLink | [] => {
      const { target, form, line, column } = mention;
      const starts = form === 'variable' ? [folder] : form === 'link' ? [path.dirname(page), folder] : [folder, path.dirname(page)];
      const places = starts.map((start) => path.resolve(start, target));
      const [missing] = places.filter((place) => isInside(place, folder));
      if (!missing || (form === 'link' && missing !== places[0]) || reported.has(missing)) return [];
      const spellings = places.map((place) => (isInside(place, folder) ? spellingOf(place, folder, files) : undefined));
      const found = places.find((place, index) => spellings[index]?.normalize() === place.normalize());
      if (found) onFound(found);
      if (found || excused.has(keyOf(mention))) return [];
      const other = spellings.find(Boolean);
      if (!other && !isOwn(mention, page)) return [];
      const isProjects = form !== 'variable' && above.some((start) => isInside(path.resolve(start, target), project ?? start) && files.exists(path.resolve(start, target)));
      if (!other && isProjects) return [];
      reported.add(missing);
      const shown = (file: string) => quote(maskLiteralSecrets(relativeName(file, folder)));
      const message = other
        ? `The skill has no ${shown(missing)}. It has ${shown(other)}, which Linux takes for another name. Write it in those letters.`
        : `The skill has no ${shown(missing)}, so an agent that looks for it finds nothing. Restore the file, or correct the path.`;
      return { code: 'broken_link', message, line, column, page, missing };
    });
  });
}
