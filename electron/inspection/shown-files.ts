// The window may see and edit only the files that an inspection names, and that lie where Dotdeck would open them.
import path from 'node:path';
import { isInside } from '../fs/confinement.ts';
import { PRIVATE_REFUSAL } from '../protocol/opened-files.ts';
import { isPrivateFile } from '../tools/sensitive-files.ts';
import type { Inspection } from './inspect-tools.ts';

/** The refusal says why the file's text is not shown. The file can be revealed all the same. */
export type NamedFile = { realPath: string; refusal?: undefined } | { realPath?: undefined; refusal: string };

const AGENT_TEXT = /\.(mdc?|markdown|txt|jsonc?|toml)$/i;

const OUTSIDE = 'This leads outside the repository, so Dotdeck did not open it.';

/** The result has every path that the tools' entries and findings name or, given `only`, those paths. */
export function namedFilesOf(
  { tools, files, examined: { root, home } }: Inspection,
  only?: readonly string[],
): Map<string, NamedFile> {
  const answers = Object.values(tools);
  const entries = answers.flatMap((answer) => answer.entries);
  const own = new Set(entries.map((entry) => entry.path));
  const mentioned = [
    ...entries.flatMap(({ related = [], hiddenBy }) => (hiddenBy ? [...related, hiddenBy] : related)),
    ...answers.flatMap(({ findings }) => findings.map((finding) => finding.path)),
  ];
  const unopened = new Set(
    entries.flatMap(({ path: file, isUnopened, importedBy }) =>
      isUnopened || (importedBy && files.leadsOutside(file, importedBy)) ? file : [],
    ),
  );
  const opened = new Set(files.opened());

  function judge(file: string): NamedFile {
    if (files.leadsOutside(file)) return { refusal: OUTSIDE };
    const realPath = files.realPath(file);
    if (isPrivateFile(file) || isPrivateFile(realPath)) return { refusal: PRIVATE_REFUSAL };
    if (path.relative(root, realPath).split(path.sep).includes('.git'))
      return { refusal: "This is Git's own data, which Dotdeck does not show." };
    if (opened.has(realPath) || (isInside(file, root) && !isInside(home, root))) return { realPath };
    // A repository can name any file of the user's, so one that no loader read must be plainly an agent file.
    if (unopened.has(file)) return { refusal: OUTSIDE };
    return own.has(file) && AGENT_TEXT.test(file)
      ? { realPath }
      : { refusal: 'Dotdeck did not open this, so there is no text to show.' };
  }

  return new Map([...new Set(only ?? [...own, ...mentioned])].map((file) => [file, judge(file)]));
}
