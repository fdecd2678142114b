import { lstatSync, mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { DotdeckError } from '../../shared/errors.ts';
import { IS_PACKAGED, PACKAGE_ROOT } from '../base/package-root.ts';

const COMMAND = IS_PACKAGED
  ? path.join(PACKAGE_ROOT, '..', 'bin', 'dotdeck')
  : path.join(PACKAGE_ROOT, 'dist', 'cli.cjs');

/**
 * The `dotdeck` command is linked from `~/.local/bin`, which needs no password. The result is a message for the user.
 */
export function installCommand(userHome: string, searchPath: string): string {
  if (process.platform === 'win32')
    return IS_PACKAGED ? `Add ${path.dirname(COMMAND)} to your PATH.` : `Run "npm link" in ${PACKAGE_ROOT}.`;
  const folder = path.join(userHome, '.local', 'bin');
  const link = path.join(folder, 'dotdeck');
  const existing = lstatSync(link, { throwIfNoEntry: false });
  const isDotdecks =
    existing?.isSymbolicLink() && /\/(resources\/bin\/dotdeck|dist\/cli\.cjs)$/i.test(readlinkSync(link));
  if (existing && !isDotdecks) throw new DotdeckError('exists', `${link} is another program, so it was left as it is.`);
  mkdirSync(folder, { recursive: true });
  rmSync(link, { force: true });
  symlinkSync(COMMAND, link);
  const isOnPath = searchPath.split(path.delimiter).some((each) => path.resolve(each) === folder);
  return `The command is installed at ${link}.${isOnPath ? '' : ' Add that folder to your PATH.'}`;
}
