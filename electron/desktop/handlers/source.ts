import { realpathSync } from 'node:fs';
import { DotdeckError, messageOf } from '../../../shared/errors.ts';
import { ConfigError } from '../../config/config.ts';
import { bodyOf } from '../../formats/front-matter.ts';
import { readText, toReadError } from '../../fs/read.ts';
import type { WorkspaceState } from '../../workspaces/workspace.ts';
import type { Context, HandlersOf } from './context.ts';

/** The real path behind a file that resolution opened; undefined for any other. */
function openedPath({ activation, error }: WorkspaceState, path: string): string | undefined {
  const resolution = activation?.resolution;
  const configFiles = resolution?.config.files ?? (error instanceof ConfigError ? [error.source?.path] : []);
  if (configFiles.includes(path)) return realpathSync.native(path);
  const checked = resolution?.scan.disk.files.get(path)?.realPath;
  // A link put in its way since then has not been through confinement.
  return checked !== undefined && realpathSync.native(path) === checked ? checked : undefined;
}

function isNamed({ activation }: WorkspaceState, path: string): boolean {
  const resolution = activation?.resolution;
  const sources = [resolution?.entries, resolution?.diagnostics].flatMap(
    (list) => list?.map(({ source }) => source) ?? [],
  );
  return [...sources, ...(resolution?.scan.roots ?? [])].some((named) => named.path === path);
}

export function requireOpened(state: WorkspaceState, path: string): string {
  try {
    const realPath = openedPath(state, path);
    if (realPath) return realPath;
  } catch (error) {
    throw new DotdeckError('not_opened', toReadError(error).message);
  }
  throw new DotdeckError('not_opened', 'Dotdeck did not open this, so there is no text to show.');
}

function readOpened(state: WorkspaceState, path: string): string {
  try {
    return readText(requireOpened(state, path)).text;
  } catch (error) {
    throw new DotdeckError('not_opened', messageOf(error));
  }
}

export function sourceHandlers({ workspaces, shell, host }: Context): HandlersOf<'source'> {
  return {
    async 'source.read'({ workspaceId, path }) {
      const state = await workspaces.get(workspaceId).loaded();
      const text = readOpened(state, path);
      return { text, body: bodyOf(text) };
    },
    async 'source.compare'({ workspaceId, from, to }) {
      const { environment } = host.services;
      const [{ compareEntries }] = await Promise.all([import('../compare.ts'), environment.ready]);
      const state = await workspaces.get(workspaceId).loaded();
      const resolution = state.activation?.resolution;
      const [before, after] = [from, to].map((key) => resolution?.entries.find((entry) => entry.key === key));
      if (!resolution || !before || !after) throw new DotdeckError('stale', 'One of the two is no longer there.');
      const read = (path: string) => readOpened(state, path);
      return compareEntries(resolution, [before, after], read, environment.redactor);
    },
    async 'source.reveal'({ workspaceId, path }) {
      const state = await workspaces.get(workspaceId).loaded();
      if (path !== host.configFile && !isNamed(state, path) && !openedPath(state, path)) {
        throw new DotdeckError('refused', 'That path is not part of this workspace.');
      }
      shell.reveal(path);
    },
  };
}
