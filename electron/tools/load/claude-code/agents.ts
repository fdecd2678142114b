// This file decides which sub-agents Claude Code offers to the model.
import path from 'node:path';
import { walk } from '../folders.ts';
import { lineOfKey } from '../front-matter.ts';
import type { LoadedEntry } from '../loader.ts';
import { distinctFiles, rivalsOf } from '../names.ts';
import type { Context } from './context.ts';
import { asMarkdown, isTooLarge, type Markdown, textOf } from './front-matter.ts';
import { projectFolders } from './places.ts';
import { agentHooksFault } from './schema.ts';

export interface AgentFile {
  path: string;
  /** Files of one folder have no order among them. */
  folder: string;
  plugin?: string;
  /** A plugin's sub-agent has this before its name. */
  prefix?: string;
  namedIn?: string;
}

const MAX_NAME = 256;

export function agentFilesIn({ files }: Context, folder: string, namedIn?: string): AgentFile[] {
  return walk(files, folder, { namedIn }).flatMap((file) =>
    file.endsWith('.md') ? { path: file, folder, namedIn } : [],
  );
}

function faultOf(markdown: Markdown): { line: number; message: string } | undefined {
  const { keys, block, fault } = markdown;
  const { name, description } = keys;
  const at = (key: string, message: string) => ({ line: lineOfKey(block ?? '', key, 2), message });
  if (isTooLarge(markdown, 'agent')) return { line: 1, message: 'it is larger than 1 MB' };
  if (fault) return fault;
  if (block === undefined)
    return { line: 1, message: 'it does not start with front matter that has a name and a description' };
  if (typeof name !== 'string' || name === '') return at('name', 'its front matter has no name in words');
  if (/^-|:/.test(name)) return at('name', 'a name may not start with "-" or hold ":"');
  if (name.length > MAX_NAME) return at('name', `its name is longer than ${MAX_NAME} characters`);
  if (typeof description !== 'string' || description === '') return at('description', 'it has no description in words');
  const hooks = agentHooksFault(keys);
  return hooks && at('hooks', hooks.message);
}

function read(context: Context, file: AgentFile): LoadedEntry {
  const { path: at, folder, plugin, prefix = '', namedIn } = file;
  const stem = path.basename(at, '.md');
  const name = { kind: 'agent', id: prefix + stem, path: at, ...(plugin && { plugin }) } as const;
  const { value, failure } = context.files.parse(at, asMarkdown, namedIn);
  if (failure) return context.list.addUnread(name, failure);
  // A plugin's file needs no front matter.
  const fault = plugin ? undefined : faultOf(value);
  if (fault) {
    const isReading = /^readme$/i.test(stem) || stem === 'CLAUDE' || stem === 'AGENTS' || path.dirname(at) !== folder;
    if (isReading && !/^(name|description):/m.test(value.block ?? ''))
      return context.list.add({
        ...name,
        state: 'ignored',
        reason: 'Claude Code takes a file with no name for no sub-agent.',
      });
    const reason = `Claude Code skips this sub-agent, because ${fault.message}.`;
    return context.list.add({ ...name, state: 'rejected', reason, line: fault.line });
  }
  const id = prefix + (textOf(value.keys.name) ?? stem);
  // `Task` is the older name of the tool that starts a sub-agent.
  const denial = context.denial(['Agent', 'Task'], id);
  const verdict = denial
    ? context.disabledBy(denial.path, 'has a rule against it in permissions.deny')
    : ({ state: 'loaded', reason: 'Claude Code lists it to the model.' } as const);
  return context.list.add({ ...name, id, ...verdict, description: textOf(value.keys.description) });
}

export function loadAgents(context: Context, fromPlugins: readonly AgentFile[]): void {
  const { files, start, places } = context;
  const projects = projectFolders(files, start, places, 'agents');
  const folders = new Set([
    path.join(places.managed, '.claude', 'agents'),
    ...projects.filter((folder) => !context.isAboveTrust(folder)),
    path.join(places.user, 'agents'),
    ...projects,
  ]);
  const own = [...folders].flatMap((folder) => agentFilesIn(context, folder));
  const found = [...distinctFiles(files, own), ...fromPlugins].map((file) => ({ file, entry: read(context, file) }));

  const offered = found.filter(({ entry }) => entry.state === 'loaded');
  for (const [id, rivals] of Map.groupBy(offered, ({ entry }) => entry.id)) {
    const [first] = rivals;
    if (!first || rivals.length === 1) continue;
    const tied = rivals.filter(({ file }) => file.folder === first.file.folder).map(({ file }) => file);
    for (const { file, entry } of rivals) {
      if (file.folder !== first.file.folder) {
        const why = context.isAboveTrust(file.path)
          ? 'it has the same name, and this file lies above the folder that you trust'
          : "of two sub-agents of one name, the project's beats yours, and the nearer beats the farther";
        Object.assign(entry, context.shadowedBy(first.file.path, why));
      } else if (tied.length > 1) {
        const related = rivalsOf(file, tied);
        const reason = `${context.shown(related[0] ?? '')} is also named ${id}. Claude Code keeps one of them, by the order in which the disk lists them.`;
        Object.assign(entry, { state: 'conflict', reason, related });
      }
    }
  }
}
