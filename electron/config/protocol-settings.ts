import path from 'node:path';
import type { Source } from '../../shared/diagnostics.ts';
import { expandPath } from '../fs/paths.ts';
import { type Config, ConfigError } from './config.ts';
import { type ConfigDocument, folderOf } from './document.ts';
import { realFolder } from './find-workspace.ts';
import type { ConfigTables } from './schema.ts';

/** A command line, or the app, sets these on top of the files. */
export interface Overrides {
  cwd: string;
  /**
   * Null means the global layer alone. When this is absent, the configured workspace is used, or else
   * `defaultWorkspace`.
   */
  workspace?: string | null;
  /** The default is `cwd`. */
  defaultWorkspace?: string;
  preset?: string;
  strict?: boolean;
  /** These roots add to the configured ones, and may be relative to `cwd`. */
  trustedRoots?: string[];
  /**
   * This folder stands in for the global `.agents` folder, and its parent for the home that holds it, as in the
   * example.
   */
  globalRoot?: string;
  /** One process serves many workspaces, so `workspace_root` is for the configured one alone. */
  servesManyWorkspaces?: boolean;
}

type Dotagents = NonNullable<ConfigTables['dotagents']>;

/** Several keys of a file's `[workspaces]` table may stand for one workspace, since each is a path. */
export function workspaceKeys(
  { path: file, tables }: ConfigDocument,
  workspace: string | null,
  userHome: string,
): string[] {
  const keys = Object.keys(tables.workspaces ?? {});
  return keys.filter(
    (key) => workspace !== null && realFolder(expandPath(key, path.dirname(file), userHome)) === workspace,
  );
}

export function readProtocolSettings(
  documents: readonly ConfigDocument[],
  overrides: Overrides,
  userHome: string,
): Pick<Config, 'workspace' | 'protocol'> {
  const lastDocumentWith = (key: keyof Dotagents) =>
    documents.findLast(({ tables }) => tables.dotagents?.[key] !== undefined);
  const settingOf = <Key extends keyof Dotagents>(key: Key) => lastDocumentWith(key)?.tables.dotagents?.[key];
  const expand = (written: string, document?: ConfigDocument) =>
    expandPath(written, document ? folderOf(document) : '.', userHome);
  const pathOf = (key: 'workspace' | 'global_root' | 'workspace_root') => {
    const written = settingOf(key);
    return written ? expand(written, lastDocumentWith(key)) : undefined;
  };

  const configured = pathOf('workspace');
  const named = overrides.workspace
    ? expandPath(overrides.workspace, overrides.cwd, userHome)
    : (configured ?? overrides.defaultWorkspace ?? overrides.cwd);
  const workspace = overrides.workspace === null ? null : realFolder(named);
  if (workspace === null && overrides.workspace !== null) {
    const source = overrides.workspace
      ? undefined
      : lastDocumentWith('workspace')?.sourceOf(['dotagents', 'workspace']);
    throw new ConfigError(`The workspace ${named} does not exist or is not a folder.`, source);
  }

  const trustedRoots = settingOf('trusted_roots')?.map((root) => expand(root, lastDocumentWith('trusted_roots'))) ?? [];
  const namedRoots = overrides.trustedRoots?.map((root) => expandPath(root, overrides.cwd, userHome)) ?? [];
  const absent = namedRoots.find((root) => realFolder(root) === null);
  if (absent) throw new ConfigError(`The trusted root ${absent} does not exist or is not a folder.`);
  let ownRoots: string[] = [];
  let selectedPreset: { id: string; source: Source } | null = null;
  // A workspace's own choice beats its file's general one, and a profile beats both.
  for (const document of documents) {
    const select = (id: string | undefined, ...table: string[]) => {
      if (id !== undefined)
        selectedPreset = id.trim() ? { id, source: document.sourceOf([...table, 'selected_model_preset']) } : null;
    };
    select(document.tables.dotagents?.selected_model_preset, 'dotagents');
    for (const key of workspaceKeys(document, workspace, userHome)) {
      const own = document.tables.workspaces?.[key];
      select(own?.selected_model_preset, 'workspaces', key);
      ownRoots = own?.trusted_roots?.map((root) => expand(root, document)) ?? ownRoots;
    }
  }
  if (overrides.preset)
    selectedPreset = { id: overrides.preset, source: { layer: 'explicit', path: documents[0]?.path ?? '' } };

  const rootApplies =
    !overrides.servesManyWorkspaces || (configured !== undefined && realFolder(configured) === workspace);
  return {
    workspace,
    protocol: {
      enabled: settingOf('enabled') ?? false,
      isOffByDefault: settingOf('enabled') === undefined,
      globalEnabled: settingOf('global_enabled') ?? true,
      workspaceEnabled: settingOf('workspace_enabled') ?? true,
      globalRoot: overrides.globalRoot ?? pathOf('global_root') ?? path.join(userHome, '.agents'),
      globalHome: overrides.globalRoot ? path.dirname(overrides.globalRoot) : userHome,
      workspaceRoot: (rootApplies && pathOf('workspace_root')) || null,
      trustedRoots: [...trustedRoots, ...ownRoots, ...namedRoots],
      selectedPreset,
      strict: overrides.strict || settingOf('strictness') === 'strict',
      workspaceTaskTrust: settingOf('workspace_task_trust') ?? 'prompt',
      globalTaskTrust: settingOf('global_task_trust') ?? 'allow',
    },
  };
}
