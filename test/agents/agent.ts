// These types say what the comparison needs to know of a real agent. Each `tools/<tool>.ts` exports one as `agent`.
// Every name of a file starts at the scratch folder, as `ws/AGENTS.md` and `home/.codex/config.toml` do.
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { LoadedEntry } from '../../electron/tools/load/loader.ts';
import type { Files, World } from '../support/world.ts';
import type { Random } from './random.ts';

export const AGENT_IDS = ['claude-code', 'codex', 'gemini', 'opencode'] as const;
export type AgentId = (typeof AGENT_IDS)[number];

/** A layout is plain data that follows from its seed alone. `ROOT` in any of its texts stands for the scratch folder. */
export interface Layout {
  files: Files;
  /** The tool starts in this folder, which is made if it is missing. */
  cwd: string;
  /** Both the tool and Dotdeck get these variables. */
  env?: Record<string, string>;
  /** The model reads these files in turn. A missing one is made, and none should carry a marker. */
  reads?: string[];
  /** After the reads, the model makes these calls. */
  calls?: { name: string; namespace?: string; input: unknown }[];
  /** The tool gets these further arguments. */
  args?: string[];
  /** The user's message is this, such as `/deploy`. */
  prompt?: string;
  /** Dotdeck is asked with `--assume-trusted`. */
  assumeTrusted?: boolean;
  /** Dotdeck need not list these marked files, which are agent files only if something imports or names them. */
  mayBeAbsent?: string[];
}

/** A program is what it takes to run one headless turn against the mock. `programs.ts` has one for each tool. */
export interface Program {
  package: string;
  /** The package is installed in the cache's folder of this name. */
  folder: string;
  /** The path starts at `node_modules`, and works without the package's install script. */
  program: string;
  /** This runs after Dotdeck has looked, so what it writes is no part of the layout. */
  connect(url: string, world: World, env: Record<string, string>): { env: Record<string, string>; args?: string[] };
  turn(prompt: string): string[];
  /** The model makes this call to read the file at an absolute path. */
  read(file: string): { name: string; input: unknown };
}

export interface Run {
  world: World;
  /** These are the bodies of the turn's requests. Those for a title and the like are left out. */
  requests: unknown[];
  /** Each text joins all the strings of a request, with the scratch folder's path taken off every path. */
  first: string;
  last: string;
  /** These servers started. */
  servers: string[];
  exit: number | string;
  stdout: string;
  stderr: string;
}

/** An answer is recorded, so it is small and holds nothing of the machine. A file goes by its real name. */
export interface Answer {
  /** The first request holds the text of these files, in this order and this often. */
  instructions: string[];
  /** Only this many bytes of a file's text arrived, not counting white space at the end. */
  cut: Record<string, number>;
  /** The first request lists these skills, commands and sub-agents. */
  listed: string[];
  /** These files arrived only after the reads. */
  later: string[];
  /** Each is `file#id`. */
  servers: string[];
  /** The tool would not start, and so the lists are empty. */
  isRefused?: boolean;
  /** A tool's own `observe` may keep more here, for its own `compare`. */
  more?: Record<string, unknown>;
}

export interface Entry extends LoadedEntry {
  /** An answer has the entry under this name: its real file's, or `file#id` for a server. */
  name: string;
  /** The entry would be in use but for a fault that stops the tool, and counts as ignored. */
  isHeldUp?: boolean;
}

/** This is Dotdeck's side of a comparison. The paths in its entries are absolute. */
export interface View {
  entries: Entry[];
  layout: Layout;
  world: World;
  /** Dotdeck searched this folder, and the home. */
  root: string;
  findings: { code: string; path: string; message: string }[];
  isTrusted: boolean | null;
}

export interface Disagreement {
  name: string;
  /** The text says what the tool did, such as "did not send it". */
  tool: string;
}

/** The optional parts have defaults in `observe.ts` and `compare.ts`, which a tool's own version can call. */
export interface Agent extends Program {
  layout(random: Random): Layout;
  /** A run that never reaches the model is an error, unless this knows it for the tool's refusal to start. */
  refuses?(run: Run): boolean;
  observe?(run: Run, layout: Layout): Answer;
  /** An entry for which this is false shows in no request even when it is loaded. */
  shows?(entry: Entry, view: View): boolean;
  /** Reading the file at this absolute path brings in this `on-demand` entry. */
  reaches?(entry: Entry, read: string, view: View): boolean;
  /** The tool uses this many of the rivals in a `conflict`. The default is one. */
  winners?(entry: Entry): 'one' | 'all' | 'none';
  compare?(view: View, answer: Answer): Disagreement[];
}

export async function loadAgent(tool: AgentId): Promise<Agent> {
  return (await import(pathToFileURL(path.join(import.meta.dirname, 'tools', `${tool}.ts`)).href)).agent;
}
