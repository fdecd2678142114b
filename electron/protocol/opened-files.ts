// The window may see and edit only the files that resolution opened, or that an inspection of the other tools
// allows, since only those have been through confinement.
import { realpathSync } from 'node:fs';
import { DotdeckError, messageOf } from '../../shared/errors.ts';
import { ConfigError } from '../config/config.ts';
import { bodyOf } from '../formats/front-matter.ts';
import { readText, toReadError } from '../fs/read.ts';
import { isPrivateFile } from '../tools/sensitive-files.ts';
import type { Resolution } from './resolve.ts';

export const PRIVATE_REFUSAL =
  'This file can hold keys or sign-in tokens, so Dotdeck does not show it. Open it in your own editor.';

/** The inspection of the other tools answers for the files that are not Dotdeck's own. */
export interface ToolFiles {
  names(path: string): Promise<boolean>;
  /** The result is undefined for a file that it does not know. It throws for one that may not be shown. */
  realPathOf(path: string): Promise<string | undefined>;
}

/** A workspace that was read has a resolution, or else an error that may name the configuration file at fault. */
export interface LastRead {
  resolution: Resolution | undefined;
  error?: Error;
  tools?: ToolFiles;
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
  let realPath: string | undefined;
  try {
    realPath = openedPath(lastRead, path);
  } catch (error) {
    throw new DotdeckError('not_opened', toReadError(error).message);
  }
  if (!realPath) throw new DotdeckError('not_opened', 'Dotdeck did not open this, so there is no text to show.');
  // A link can give a credentials file the name of an agent file.
  if (isPrivateFile(realPath) && !isPrivateFile(path)) throw new DotdeckError('not_opened', PRIVATE_REFUSAL);
  return realPath;
}

export function readOpened(lastRead: LastRead, path: string): { text: string; body: string } {
  return readAt(() => requireOpened(lastRead, path));
}

function readAt(locate: () => string): { text: string; body: string } {
  try {
    const { text } = readText(locate());
    return { text, body: bodyOf(text) };
  } catch (error) {
    throw new DotdeckError('not_opened', messageOf(error));
  }
}

/** The result is undefined for one of Dotdeck's own files, which so never waits for an inspection. */
export async function toolFileAt(lastRead: LastRead, path: string): Promise<string | undefined> {
  const { resolution, tools } = lastRead;
  const isOwn = !resolution || resolution.config.files.includes(path) || resolution.scan.disk.files.has(path);
  return isOwn ? undefined : tools?.realPathOf(path);
}

/** The file is one of Dotdeck's own, or another tool's. */
export async function readShown(lastRead: LastRead, path: string): Promise<{ text: string; body: string }> {
  const realPath = await toolFileAt(lastRead, path);
  return realPath ? readAt(() => realPath) : readOpened(lastRead, path);
}

/** A path belongs to a workspace if it is the configuration file, or if resolution or an inspection names it. */
export async function assertInWorkspace(lastRead: LastRead & { configFile: string }, path: string): Promise<void> {
  const { resolution, configFile, tools } = lastRead;
  const sources = [resolution?.entries, resolution?.diagnostics].flatMap(
    (list) => list?.map(({ source }) => source) ?? [],
  );
  const isNamed = [...sources, ...(resolution?.scan.roots ?? [])].some((named) => named.path === path);
  if (path === configFile || isNamed || openedPath(lastRead, path)) return;
  if (!resolution || !(await tools?.names(path)))
    throw new DotdeckError('refused', 'That path is not part of this workspace.');
}
