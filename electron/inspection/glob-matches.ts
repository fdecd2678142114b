import picomatch from 'picomatch';
import { isInside } from '../fs/confinement.ts';
import type { Files } from '../tools/load/files.ts';
import { relativeName } from '../tools/load/folders.ts';
import { patternFilter } from '../tools/load/patterns.ts';
import type { Inspection } from './inspect-tools.ts';

const GLOB_SYNTAX = /\{.*\}|\[.*\]|\(.*\)|[*?/\\!+@]+/;

/**
 * The tools differ over whether `*.ts` reaches into folders, and whether `src/api` stands for all that is in it. A
 * pattern is read in the widest way here, so that one which matches nothing does so in every tool.
 */
function matchesAnyName(written: string, names: readonly string[], files: Files, rule: string): boolean {
  const pattern = written.trim().replace(/^\.?\/+|\/+$/g, '');
  if (pattern === '' || pattern.startsWith('!')) return false;
  // A search for the pattern's longest plain part spares nearly every name the regular expression.
  const [plain = ''] = pattern.split(GLOB_SYNTAX).sort((a, b) => b.length - a.length);
  const compile = () => picomatch([`**/${pattern}`, `**/${pattern}/**`], { dot: true });
  const [matching, likely] = [
    patternFilter(files, rule, [pattern], compile),
    names.filter((name) => name.includes(plain)),
  ];
  // Most patterns match one of the first names that have their plain part.
  const isFound = matching(likely.slice(0, 100)).length > 0 || matching(likely.slice(100)).length > 0;
  return isFound || files.unreadable.has(rule);
}

/** The test says whether any file below a folder matches one of the patterns. It is true where that is not known. */
export function globMatcher({ files, examined: { root } }: Inspection) {
  const { repositoryFiles } = files;
  const answers = new Map<string, boolean>();
  return (globs: readonly string[], folder: string, rule: string): boolean => {
    if (repositoryFiles.length === 0 || !isInside(folder, root)) return true;
    const prefix = folder === root ? '' : `${relativeName(folder, root)}/`;
    return globs.some((glob) => {
      const key = `${prefix}\0${glob}`;
      const names = () => (prefix ? repositoryFiles.filter((name) => name.startsWith(prefix)) : repositoryFiles);
      const answer = answers.get(key) ?? matchesAnyName(glob, names(), files, rule);
      answers.set(key, answer);
      return answer;
    });
  };
}
