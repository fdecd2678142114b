import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { DotdeckError } from '../../shared/errors.ts';
import { describeStored } from '../../shared/explain.ts';
import type { Journal } from '../editing/plan/journal.ts';
import { expandPath, userHomeOf } from '../fs/paths.ts';
import type { Store } from '../store/store.ts';
import { forgetWorkspace, relinkWorkspace } from '../workspaces/relink.ts';
import { isMissing, likelyOrigins, storedWorkspaces } from '../workspaces/stored.ts';
import type { CommonOptions } from './common-options.ts';
import { note, oneLine, print, printJson, printTable, shellWord } from './terminal.ts';
import { withWorkspace } from './with-workspace.ts';

const loadJournal = () => import('../editing/plan/journal.ts');

/** The real path that a folder had. Its own name is not followed, since a link may have been left in its place. */
function formerPath(written: string): string {
  const resolve = (folder: string): string =>
    existsSync(folder) || path.dirname(folder) === folder ? realpathSync.native(folder) : named(folder);
  const named = (folder: string) => path.join(resolve(path.dirname(folder)), path.basename(folder));
  return named(expandPath(written, process.cwd(), userHomeOf(process.env)));
}

/** A folder that was only imported into or exported from has a history, and nothing in the database. */
const hasOnlyHistory = (store: Store, journal: Journal, folder: string) =>
  isMissing(folder) && journal.knows(folder) && !storedWorkspaces(store).some((each) => each.path === folder);

/** For the commands that list what is stored: says where it may be, if the folder has moved. */
export function noteMissingWorkspaces(store: Store, workspace: string | null): void {
  if (workspace === null) return;
  const stored = storedWorkspaces(store);
  const [likely, ...others] = likelyOrigins(stored, workspace);
  const isNew = !stored.some((each) => each.path === workspace);
  if (likely && others.length === 0)
    note(
      `${likely.path} is missing, and has ${describeStored(likely)}. If this is that folder, run: dotdeck workspaces relink ${shellWord(likely.path)}`,
    );
  else if (likely || (isNew && stored.some((each) => each.isMissing)))
    note('If this folder was moved or renamed, "dotdeck workspaces list" shows what is stored under its old path.');
}

export function list(options: CommonOptions): Promise<number> {
  return withWorkspace(options, async ({ host }) => {
    const stored = storedWorkspaces(host.services.store);
    if (options.json) printJson(stored);
    else if (stored.length === 0) print('No workspace has chats, knowledge, schedules, runs, approvals or grants.');
    else
      printTable(
        ['WORKSPACE', 'FOLDER', 'STORED'],
        stored.map((each) => [each.path, each.isMissing ? 'missing' : 'there', describeStored(each)]),
      );
    if (!options.json && stored.some((each) => each.isMissing))
      note('For a missing one, run "dotdeck workspaces relink OLD NEW" or "dotdeck workspaces forget OLD".');
    return 0;
  });
}

export function relink(options: CommonOptions, old: string, folder = options.workspace): Promise<number> {
  return withWorkspace({ ...options, workspace: folder }, async ({ host, activation }) => {
    const to = activation.resolution.config.workspace;
    if (to === null) throw new DotdeckError('refused', 'Name the folder that the workspace has moved to.');
    const [{ Journal }, { relinkExports }] = await Promise.all([loadJournal(), import('../sync/export-records.ts')]);
    const [from, journal] = [formerPath(old), new Journal(host.services.home)];
    if (!hasOnlyHistory(host.services.store, journal, from)) relinkWorkspace(host.services, from, to);
    journal.relink(from, to);
    relinkExports(host.services.home, from, to);
    if (options.json) printJson({ from, to });
    else print(`Re-linked ${oneLine(from)} to ${oneLine(to)}. Approvals and tool grants ask again.`);
    return 0;
  });
}

export function forget(options: CommonOptions, old: string): Promise<number> {
  return withWorkspace(options, async ({ host }) => {
    const { Journal } = await loadJournal();
    const [folder, journal] = [formerPath(old), new Journal(host.services.home)];
    const erased = hasOnlyHistory(host.services.store, journal, folder)
      ? 'history of changes'
      : describeStored(forgetWorkspace(host.services, folder));
    journal.forget(folder);
    if (options.json) printJson({ forgotten: folder });
    else print(`Forgot ${oneLine(folder)}, and erased its ${erased}.`);
    return 0;
  });
}
