// These types say what a tool's loader is given and what it answers. A loader is pure: it reads through `Files` alone,
// and what it finds never enters Dotdeck's own merge.
import type { FolderTrust, ToolEntry } from '../../../shared/inspection.ts';
import type { LoadedKind, LoadingToolId } from '../../../shared/loading.ts';
import type { DiagnosticCode } from '../../../shared/vocabulary.ts';
import type { Variables } from '../../fs/paths.ts';
import type { Files } from './files.ts';

/** A start says where, and as whom, the tool would be started. Its paths are real. */
export interface Start {
  cwd: string;
  /** The nearest folder at or above `cwd` that holds `.git`, if any does. */
  gitRoot: string | null;
  home: string;
  env: Variables;
  platform: NodeJS.Platform;
  /** The folder counts as trusted, whatever the tool has recorded. An approval that trust does not give is not assumed. */
  assumeTrusted: boolean;
  /** No answer may depend on where the repository lies, or on its folder's name. */
  isAlone?: boolean;
}

export interface Loader {
  /** `npm run test:agents` compares the loader with this version. The value is `FROM_DOCUMENTATION` where none runs. */
  checkedAgainst: string;
  load(files: Files, start: Start): Loaded;
  /** An agent file that `load` did not list is `ignored`. This may give a better reason than that it is not read. */
  whyIgnored?(file: AgentFile, files: Files, start: Start): Explanation | undefined;
}

export interface Loaded {
  /** Instructions come in the order in which the model gets them. */
  entries: LoadedEntry[];
  findings: Finding[];
  trust: FolderTrust;
  /**
   * The sentence names a fault that keeps the tool from answering at all. The other entries keep the states that they
   * will have once it is fixed, so that one broken file hides nothing else.
   */
  whyStopped?: string;
}

/** The fields that follow from the path alone are added afterwards. */
export interface LoadedEntry extends Omit<ToolEntry, 'layer' | 'realPath' | 'fix' | 'sameAs'> {
  /** The layer is set only where the path would mislead, as for a project's server in one of the user's files. */
  layer?: ToolEntry['layer'];
  fix?: ToolFix;
  /** The tool would load these instructions if this other file were not there. */
  hiddenBy?: string;
  /** The tool does not read this path, but gets the same file as this other entry, through a link. */
  twin?: LoadedEntry;
  /** The entry also answers to this name, which is in its front matter. */
  alias?: string;
  /** The skill runs in the sub-agent of this name. */
  runsIn?: string;
  /** The patterns in `globs` start at this folder. */
  globsFrom?: string;
  /** A server's settings are as its file has them. They may hold secrets, so they are compared and never shown. */
  definition?: unknown;
  /** A server's plugin lies in this folder, and that settings file switches it on. */
  fromPlugin?: { folder: string; enabledIn?: string };
  sending?: Sending;
}

/** A loader decides these facts in passing, and `tools/cost/` counts by them. They are never shown. */
export interface Sending {
  /** The tool's list has this line for the entry. An empty one means that it has none. */
  line?: string;
  /** The tool's list is full, and has no room for the entry, or for its description. */
  isCrowdedOut?: boolean;
  /** The line shortens a path, which this line of another list spells out. */
  folderLine?: string;
  /** The tool sends this text, and not the file's. */
  text?: string;
  /** The text is a system prompt, and takes the place of the tool's own. */
  isPrompt?: boolean;
  /** The settings let the model have the server's tool of this name. */
  offers?(tool: string): boolean;
}

/** A verdict is the part of an entry that says what becomes of it. */
export type Verdict = Pick<LoadedEntry, 'state' | 'reason'> & Partial<LoadedEntry>;

export type Explanation = Pick<LoadedEntry, 'reason' | 'fix'>;

/** An agent file is known by its name and place, whether or not any tool reads it there. */
export interface AgentFile {
  kind: LoadedKind;
  id: string;
  path: string;
  line?: number;
  /** A tool would have to start in, or reach, this folder to find the file. It is the home for the user's own. */
  folder: string;
  /** The place is the file's name or its collection's within that folder, such as `CLAUDE.md` or `.cursor/rules`. */
  place: string;
  /** The file was written for this tool, which is therefore in use. Many tools share `AGENTS.md`, so it has no owner. */
  owner: LoadingToolId | null;
  /** The file lies above the repository, or loose in the home. */
  isAbove?: boolean;
}

/** A finding is a fault that no entry's state shows, such as an import that leads nowhere. */
export interface Finding {
  code: DiagnosticCode;
  /** The message names the tool and the consequence. */
  message: string;
  path: string;
  line?: number;
  related?: string[];
  fix?: ToolFix;
}

/** A fix is data, which `editing/` turns into a plan. Its title reads like "Add @AGENTS.md to CLAUDE.md". */
export type ToolFix = { title: string; path: string } & FixAction;

type FixAction =
  /** The line becomes the first of the text, below any front matter. A missing file is made. */
  | { type: 'addLine'; line: string }
  | { type: 'rename'; name: string }
  | { type: 'delete' }
  /** A link to `target` is made at `path`. */
  | { type: 'link'; target: string }
  /** The key is in JSON, TOML or front matter, by the file's name. A missing file is made, and null removes the key. */
  | { type: 'setKey'; at: string[]; value: string | number | boolean | string[] | null }
  /** The key is a top-level one, in JSON or front matter. */
  | { type: 'renameKey'; from: string; to: string }
  | { type: 'removeByteOrderMark' }
  | { type: 'removeHiddenText' };
