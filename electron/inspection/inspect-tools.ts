// This file asks every tool's loader about one folder. It reads, and runs nothing but ripgrep.
import { setImmediate } from 'node:timers/promises';
import type { Examined, FolderTrust } from '../../shared/inspection.ts';
import { LOADING_TOOL_IDS, type LoadingToolId } from '../../shared/loading.ts';
import { findAgentFiles } from '../tools/load/agent-files.ts';
import { Files } from '../tools/load/files.ts';
import { foldersDownTo } from '../tools/load/folders.ts';
import { LOADERS } from '../tools/load/index.ts';
import type { AgentFile, Finding, LoadedEntry, Start } from '../tools/load/loader.ts';
import { ignoredEntries, knownFiles, unlistedEntries } from './ignored.ts';
import { listRepository, type RepositoryListing } from './list-repository.ts';
import { type InspectOptions, startOf } from './options.ts';
import { presentTools } from './presence.ts';
import { teamToolsIn } from './team-tools.ts';

export interface InspectedTool {
  tool: LoadingToolId;
  checkedAgainst: string;
  /** The user has the tool's folder, the repository has a file that was written for it, or the team names it. */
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
  limits: Pick<InspectOptions, 'trustedRoots' | 'within' | 'isAlone'>;
  /** Some tool reads each of these files, or was meant to. */
  agentFiles: AgentFile[];
  /** The team has said which tools it uses. */
  hasTeamTools: boolean;
  /** With `onlyPresent` or `only`, some tools are left out. */
  tools: Record<LoadingToolId, InspectedTool>;
}

const HOME_LISTING: RepositoryListing = {
  files: [],
  folders: [],
  agentFolders: [],
  gaps: ['The folders below the home were not searched.'],
};

export async function inspectTools(options: InspectOptions): Promise<Inspection> {
  const {
    within,
    isAlone,
    hides,
    overlay,
    earlier,
    shared,
    list = listRepository,
    signal = new AbortController().signal,
  } = options;
  const { start, root, repository, trustedRoots } = startOf(options);
  const { cwd, home } = start;
  const listing = repository ? await list(repository, home, signal) : HOME_LISTING;
  const files = new Files({ repository, trustedRoots, ...listing, within, isAlone, hides, overlay, earlier, shared });
  const onPath = foldersDownTo(cwd, root);
  const found = findAgentFiles(files, start, onPath);
  const teamTools = teamToolsIn(repository ? onPath : [], files);
  const present = new Set([...presentTools(found, files, start, root), ...(teamTools ?? [])]);

  const answers: InspectedTool[] = [];
  for (const tool of LOADING_TOOL_IDS) {
    if ((options.onlyPresent && !present.has(tool)) || options.only?.includes(tool) === false) continue;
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
    limits: { trustedRoots, within, isAlone },
    agentFiles,
    hasTeamTools: teamTools !== undefined,
    tools: Object.fromEntries(completed),
  };
}
