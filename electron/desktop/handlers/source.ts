import { realpathSync } from 'node:fs';
import { ConfigError } from '../../config/config.ts';
import { DotdeckError, messageOf } from '../../errors.ts';
import { bodyOf } from '../../protocol/formats/front-matter.ts';
import { ioFault, readText } from '../../protocol/read.ts';
import type { Standing } from '../../workspace.ts';
import type { Context, HandlersOf } from './context.ts';

/** The real path behind a file that resolution opened; undefined for any other. */
function openedPath({ activation, error }: Standing, path: string): string | undefined {
  const resolution = activation?.resolution;
  const configFiles = resolution?.config.files ?? (error instanceof ConfigError ? [error.source?.path] : []);
  if (configFiles.includes(path)) return realpathSync.native(path);
  const checked = resolution?.scan.disk.files.get(path)?.realPath;
  // A link put in its way since then has not been through confinement.
  return checked !== undefined && realpathSync.native(path) === checked ? checked : undefined;
}

function isNamed({ activation }: Standing, path: string): boolean {
  const resolution = activation?.resolution;
  const sources = [resolution?.entries, resolution?.diagnostics].flatMap(
    (list) => list?.map(({ source }) => source) ?? [],
  );
  return [...sources, ...(resolution?.scan.roots ?? [])].some((named) => named.path === path);
}

export function requireOpened(standing: Standing, path: string): string {
  try {
    const realPath = openedPath(standing, path);
    if (realPath) return realPath;
  } catch (error) {
    throw new DotdeckError('not_opened', ioFault(error).message);
  }
  throw new DotdeckError('not_opened', 'Dotdeck did not open this, so there is no text to show.');
}

function readOpened(standing: Standing, path: string): string {
  try {
    return readText(requireOpened(standing, path)).text;
  } catch (error) {
    throw new DotdeckError('not_opened', messageOf(error));
  }
}

export function sourceHandlers({ feeds, shell, host }: Context): HandlersOf<'source'> {
  return {
    async 'source.read'({ workspaceId, path }) {
      const standing = await feeds.workspace(workspaceId).loaded();
      const text = readOpened(standing, path);
      return { text, body: bodyOf(text) };
    },
    async 'source.compare'({ workspaceId, from, to }) {
      const { environment } = host.services;
      const [{ compareEntries }] = await Promise.all([import('../compare.ts'), environment.ready]);
      const standing = await feeds.workspace(workspaceId).loaded();
      const resolution = standing.activation?.resolution;
      const [before, after] = [from, to].map((key) => resolution?.entries.find((entry) => entry.key === key));
      if (!resolution || !before || !after) throw new DotdeckError('stale', 'One of the two is no longer there.');
      const read = (path: string) => readOpened(standing, path);
      return compareEntries(resolution, [before, after], read, environment.redactor);
    },
    async 'source.reveal'({ workspaceId, path }) {
      const standing = await feeds.workspace(workspaceId).loaded();
      if (path !== host.configFile && !isNamed(standing, path) && !openedPath(standing, path)) {
        throw new DotdeckError('refused', 'That path is not part of this workspace.');
      }
      shell.reveal(path);
    },
  };
}
