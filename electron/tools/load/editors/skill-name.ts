// Both editors document that a skill's name must be its folder's. Some versions are said to load it all the same, but
// nobody can rely on that, and the fix costs nothing.
import { quote } from '../../../base/diagnostics.ts';
import { isPortableName } from '../../skill-rules.ts';
import type { Verdict } from '../loader.ts';
import type { FrontMatter } from './front-matter.ts';

export function rejectedByDocumentation(editor: string, fault: string, line?: number): Verdict {
  return { state: 'rejected', reason: `By its documentation, ${editor} does not load a skill ${fault}.`, line };
}

/** The result is undefined for a skill that has its folder's name, or none. */
export function verdictOnName(
  editor: string,
  frontMatter: FrontMatter,
  folder: string,
  file: string,
): Verdict | undefined {
  if ((frontMatter.text('name') ?? folder) === folder) return undefined;
  const verdict = rejectedByDocumentation(
    editor,
    `whose "name" is not its folder's, ${quote(folder)}`,
    frontMatter.lineOf('name'),
  );
  if (!isPortableName(folder)) return verdict;
  return {
    ...verdict,
    fix: { type: 'setKey', title: `Set "name" to ${folder}`, path: file, at: ['name'], value: folder },
  };
}
