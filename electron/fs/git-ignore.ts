// This file works out from the rules alone whether Git ignores a path. Git itself is not asked, since a clone's
// settings can make it run programs.
import fs from 'node:fs';
import path from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { openUnlessDatabase } from './database-files.ts';

const MAX_RULE_BYTES = 1024 * 1024;

const newRules = () => ignore({ ignorecase: false, allowRelativePaths: true });

/** A file that is missing or cannot be read has no rules, since Git passes over it too. */
function readRules(file: string): string {
  // Most folders have no such file, and an error costs more than a look.
  if (!fs.existsSync(file)) return '';
  try {
    const { descriptor, stats } = openUnlessDatabase(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    try {
      return stats.isFile() && stats.size <= MAX_RULE_BYTES
        ? new TextDecoder().decode(fs.readFileSync(descriptor))
        : '';
    } finally {
      fs.closeSync(descriptor);
    }
  } catch {
    return '';
  }
}

/** The repository is the nearest folder at or above this one that holds `.git`. */
export function repositoryOf(folder: string): string | undefined {
  if (fs.existsSync(path.join(folder, '.git'))) return folder;
  return path.dirname(folder) === folder ? undefined : repositoryOf(path.dirname(folder));
}

/** The user's own rules hold in every repository. */
function userRules(userHome: string): string {
  const configs = ['.config/git/config', '.gitconfig'].map((name) => readRules(path.join(userHome, name))).join('\n');
  const named = [...configs.matchAll(/^\s*excludesfile\s*=\s*"?([^"\r\n]+?)"?\s*$/gim)].at(-1)?.[1];
  return readRules(path.resolve(userHome, named?.replace(/^~[/\\]/, '') ?? '.config/git/ignore'));
}

/** The library also ignores a path for its folder's sake, though a nearer file may have taken that folder back in. */
function testOwnName(rules: Ignore, names: string[], isFolder: boolean): ReturnType<Ignore['test']> {
  const name = names.join('/') + (isFolder ? '/' : '');
  const folders = names.slice(0, -1).map((_, index) => `${names.slice(0, index + 1).join('/')}/`);
  if (!folders.some((folder) => rules.ignores(folder))) return rules.test(name);
  const exceptions = folders.map((folder) => `!/${folder.replace(/[\\*?[\]]/g, '\\$&')}`);
  return newRules().add(rules).add(exceptions).test(name);
}

/**
 * The test takes real paths in the repository that holds `folder` or, outside Git, in `folder` itself. It reads each
 * `.gitignore` once. Given `top`, only the rules at and below that folder count. With no `userHome`, only those
 * that a clone has do.
 */
export function gitIgnoreTest(
  folder: string,
  userHome: string | null,
  top = repositoryOf(folder) ?? folder,
): (file: string, isFolder?: boolean) => boolean {
  const general =
    userHome !== null && repositoryOf(top) === top
      ? [userRules(userHome), readRules(path.join(top, '.git/info/exclude'))]
      : [];
  const known = new Map<string, Ignore | null>();
  /** Most folders have no rules, and get null. */
  function rulesIn(at: string): Ignore | null {
    if (!known.has(at)) {
      const text = [...(at === top ? general : []), readRules(path.join(at, '.gitignore'))].join('\n');
      known.set(at, text.trim() ? newRules().add(text) : null);
    }
    return known.get(at) ?? null;
  }
  const below = path.join(top, path.sep);

  return function isIgnored(file, isFolder = false): boolean {
    if (file === top || !file.startsWith(below)) return false;
    if (isIgnored(path.dirname(file), true)) return true;
    // The nearest file that has a word on the path decides.
    for (let at = path.dirname(file); ; at = path.dirname(at)) {
      const rules = rulesIn(at);
      const word = rules && testOwnName(rules, path.relative(at, file).split(path.sep), isFolder);
      if (word?.ignored || word?.unignored || at === top) return word?.ignored ?? false;
    }
  };
}
