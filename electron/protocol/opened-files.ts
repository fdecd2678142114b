// The window may see and edit only the files that resolution opened, since only those have been through confinement.
import { realpathSync } from 'node:fs';
import { DotdeckError, messageOf } from '../../shared/errors.ts';
import { ConfigError } from '../config/config.ts';
import { bodyOf } from '../formats/front-matter.ts';
import { readText, toReadError } from '../fs/read.ts';
import type { Resolution } from './resolve.ts';

/** A workspace that was read has a resolution, or else an error that may name the configuration file at fault. */
export interface LastRead {
  resolution: Resolution | undefined;
  error?: Error;
}

/** The result is the real path behind a file that resolution opened, and undefined for any other. */
function openedPath({ resolution, error }: LastRead, path: string): string | undefined {
  const configFiles = resolution?.config.files ?? (error instanceof ConfigError ? [error.source?.path] : []);
  if (configFiles.includes(path)) return realpathSync.native(path);
  const checked = resolution?.scan.disk.files.get(path)?.realPath;
  // A link that was put in its way since then has not been through confinement.
  return checked !== undefined && realpathSync.native(path) === checked ? checked : undefined;
}

export function requireOpened(lastRead: LastRead, path: string): string {
  try {
    const realPath = openedPath(lastRead, path);
    if (realPath) return realPath;
  } catch (error) {
    throw new DotdeckError('not_opened', toReadError(error).message);
  }
  throw new DotdeckError('not_opened', 'Dotdeck did not open this, so there is no text to show.');
}

export function readOpened(lastRead: LastRead, path: string): { text: string; body: string } {
  try {
    const { text } = readText(requireOpened(lastRead, path));
    return { text, body: bodyOf(text) };
  } catch (error) {
    throw new DotdeckError('not_opened', messageOf(error));
  }
}

/** A path belongs to a workspace if it is the configuration file, or if resolution opened or names it. */
export function assertInWorkspace(lastRead: LastRead & { configFile: string }, path: string): void {
  const { resolution, configFile } = lastRead;
  const sources = [resolution?.entries, resolution?.diagnostics].flatMap(
    (list) => list?.map(({ source }) => source) ?? [],
  );
  const isNamed = [...sources, ...(resolution?.scan.roots ?? [])].some((named) => named.path === path);
  if (path !== configFile && !isNamed && !openedPath(lastRead, path))
    throw new DotdeckError('refused', 'That path is not part of this workspace.');
}
