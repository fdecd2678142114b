// This file asks every tool's loader about one folder. It reads, and runs nothing but ripgrep.
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Examined, FolderTrust } from '../../shared/inspection.ts';
import { LOADING_TOOL_IDS, type LoadingToolId } from '../../shared/loading.ts';
import { isInside } from '../fs/confinement.ts';
import { realPathOf } from '../fs/follow-links.ts';
import { repositoryOf } from '../fs/git-ignore.ts';
import type { Variables } from '../fs/paths.ts';
import { findAgentFiles } from '../tools/load/agent-files.ts';
import { Files, type FilesOptions } from '../tools/load/files.ts';
import { foldersDownTo } from '../tools/load/folders.ts';
import { LOADERS } from '../tools/load/index.ts';
import type { AgentFile, Finding, LoadedEntry, Start } from '../tools/load/loader.ts';
import { toolsIn } from '../tools/registry.ts';
import { ignoredEntries, knownFiles, unlistedEntries } from './ignored.ts';
import { listRepository, type RepositoryListing } from './list-repository.ts';

export interface InspectOptions extends Pick<FilesOptions, 'within' | 'overlay' | 'earlier'> {
  /** The tools would start in this folder. */
  cwd: string;
  home: string;
  env: Variables;
  assumeTrusted?: boolean;
  /** The repository's links and imports may also lead into these folders. */
  trustedRoots?: readonly string[];
  signal?: AbortSignal;
  /** A caller that keeps a repository's listing gives it through this function. */
  list?(...args: Parameters<typeof listRepository>): RepositoryListing | Promise<RepositoryListing>;
}

export interface InspectedTool {
  tool: LoadingToolId;
  checkedAgainst: string;
  /** The user has the tool's folder, or the repository has a file that was written for it. */
  isPresent: boolean;
  trust: FolderTrust;
  /** Every known agent file is here, as `ignored` if the tool does not read it. */
  entries: LoadedEntry[];
  findings: Finding[];
  whyStopped?: string;
}

/** An inspection holds servers' settings as written. Only `views.ts` makes a form of it that may be shown. */
export interface Inspection {
  start: Start;
  examined: Examined;
  files: Files;
  listing: RepositoryListing;
  /** The inspection was made with these options. Their folders are real. */
  limits: Pick<InspectOptions, 'trustedRoots' | 'within'>;
  /** The names start at `examined.root`. They are null where the root was not listed. */
  repositoryFiles: readonly string[] | null;
  /** Some tool reads each of these files, or was meant to. */
  agentFiles: AgentFile[];
  tools: Record<LoadingToolId, InspectedTool>;
}

const HOME_LISTING: RepositoryListing = {
  files: [],
  folders: [],
  agentFolders: [],
  gaps: ['The folders below the home were not searched.'],
};

function presentTools(found: readonly AgentFile[], files: Files, { home, env }: Start): Set<string | null> {
  const installed = Object.values(toolsIn({ workspace: null, userHome: home, lookUp: (name) => env[name] }));
  return new Set([
    ...found.map(({ owner }) => owner),
    ...installed.flatMap(({ id, paths }) => (paths.home && files.isFolder(paths.home) ? id : [])),
  ]);
}

/** The result says where the tools start, and which folders bound what may be read. All its paths are real. */
export function startOf(options: InspectOptions) {
  const { env, assumeTrusted = false, within } = options;
  const real = (folder: string) => realPathOf(path.resolve(folder)) ?? folder;
  const [cwd, home] = [real(options.cwd), real(options.home)];
  const nearest = repositoryOf(cwd);
  const gitRoot = nearest && isInside(nearest, within ?? nearest) ? nearest : null;
  const start: Start = { cwd, gitRoot, home, env, platform: process.platform, assumeTrusted };
  // A home that is itself a repository, as dotfiles make it, holds the user's files and not a project's.
  const root = gitRoot && !isInside(home, gitRoot) ? gitRoot : cwd;
  return { start, root, repository: isInside(home, root) ? null : root, trustedRoots: options.trustedRoots?.map(real) };
}

export async function inspectTools(options: InspectOptions): Promise<Inspection> {
  const { within, overlay, earlier, list = listRepository, signal = new AbortController().signal } = options;
  const { start, root, repository, trustedRoots } = startOf(options);
  const { cwd, home } = start;
  const listing = repository ? await list(repository, home, signal) : HOME_LISTING;
  const files = new Files({ repository, trustedRoots, ...listing, within, overlay, earlier });
  const found = findAgentFiles(files, start, foldersDownTo(cwd, root));
  const present = presentTools(found, files, start);

  const answers: InspectedTool[] = [];
  for (const tool of LOADING_TOOL_IDS) {
    // The app answers other work between two tools.
    await setImmediate();
    signal.throwIfAborted();
    files.unlisted.clear();
    const { checkedAgainst, load } = LOADERS[tool];
    const loaded = load(files, start);
    const entries = [...loaded.entries, ...unlistedEntries(tool, loaded, files, start)];
    answers.push({ ...loaded, entries, tool, checkedAgainst, isPresent: present.has(tool) });
  }

  const agentFiles = knownFiles(
    found,
    answers.flatMap(({ entries }) => entries),
    start,
  );
  const completed = answers.map((answer) => {
    const ignored = ignoredEntries(
      { ...answer, whyIgnored: LOADERS[answer.tool].whyIgnored },
      agentFiles,
      files,
      start,
    );
    return [answer.tool, { ...answer, entries: [...answer.entries, ...ignored] }];
  });
  const gaps = [...listing.gaps, ...[...files.unreadable].map(([folder, { message }]) => `${folder}: ${message}`)];
  return {
    start,
    examined: { start: cwd, root, home, fileCount: listing.files.length, gaps },
    files,
    listing,
    limits: { trustedRoots, within },
    repositoryFiles: listing.files.length > 0 ? listing.files : null,
    agentFiles,
    tools: Object.fromEntries(completed),
  };
}
