// Windows lets only an administrator, or Developer Mode, make a symbolic link. Anyone can make a junction, which is a
// link to a folder by its full path on a drive.
import fs from 'node:fs';
import path from 'node:path';

const isOnDrive = (file: string) => /^[a-z]:\\/i.test(file);

/** A link in the real folder `from` holds this target to lead to the real folder `to`. */
export function folderLinkTarget(from: string, to: string, platform = process.platform): string {
  if (platform !== 'win32') return path.posix.relative(from, to);
  return isOnDrive(from) && isOnDrive(to) ? to : path.win32.relative(from, to);
}

/** A relative target stays a symbolic link, since a junction would not read back as it was written. */
export function linkType(link: string, target: string, isFile: boolean, platform = process.platform): fs.symlink.Type {
  if (isFile) return 'file';
  return platform === 'win32' && isOnDrive(link) && isOnDrive(target) ? 'junction' : 'dir';
}

/** Some programs, older Nodes among them, end a junction's target with a backslash. */
export function asWritten(target: string, platform = process.platform): string {
  return platform === 'win32' ? target.replace(/(?<=[^:])\\$/, '') : target;
}

export const readLink = (link: string) => asWritten(fs.readlinkSync(link));

export function makeLink(link: string, target: string): void {
  // Only Windows cares what a link leads to. A target that cannot be reached, as in a circle, is no file.
  const leadsTo = path.resolve(path.dirname(link), target);
  const isFile = fs.existsSync(leadsTo) && fs.statSync(leadsTo).isFile();
  fs.symlinkSync(target, link, linkType(link, target, isFile));
}
