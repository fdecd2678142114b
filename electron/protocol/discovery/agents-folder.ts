import path from 'node:path';
import { Report } from '../../base/diagnostics.ts';
import { parseJson } from '../../formats/json.ts';
import { changedSettings, listKeys } from '../dotagents/unsupported.ts';
import type { EntryFile, ParsedEntry, ParseResult } from '../entry.ts';
import { readMcpFile } from '../kinds/mcp-servers.ts';
import { readModelsFile } from '../kinds/model-presets.ts';
import { type PromptKind, promptKind } from '../kinds/prompt.ts';
import { findAgents, findMemories, findTasks, readMarkdownFile } from './collections.ts';
import { findNamed, readSpellings, rejectDuplicates, separateKeys } from './duplicates.ts';
import type { CheckedPath, Explorer } from './explorer.ts';
import { findNotes } from './notes.ts';
import { findSkills } from './skills.ts';

export function promptFile(kind: PromptKind) {
  return (explorer: Explorer, place: CheckedPath) => readMarkdownFile(explorer, promptKind(kind), place, kind);
}

function jsonFile(read: (file: EntryFile, text: string) => ParseResult) {
  return (explorer: Explorer, place: CheckedPath) => {
    const findings = explorer.read(place, place.name, '', (file, text) => read(file, text ?? ''));
    return separateKeys(explorer.collect(findings));
  };
}

const FILES = {
  'system-prompt.md': promptFile('system-prompt'),
  'agents.md': promptFile('instructions'),
  'mcp.json': jsonFile(readMcpFile),
  'models.json': jsonFile(readModelsFile),
};
const FOLDERS = {
  skills: findSkills,
  agents: findAgents,
  tasks: findTasks,
  memories: findMemories,
  knowledge: findNotes,
};
const UNSUPPORTED = ['speakmcp-settings.json', 'dotagents-settings.json', 'layouts', '.backups'];

/** The keys of DotAgents' settings that a user may expect to count. A file that cannot be read has none to name. */
function describeSettings(explorer: Explorer, place: CheckedPath | undefined): string {
  if (!place || place.refusal || place.type !== 'file') return '';
  const { diagnostics } = explorer.context;
  const problemsBefore = diagnostics.length;
  const keys = explorer.read(place, 'settings', '', (file, text) =>
    listKeys(changedSettings(new Report(file).attempt(() => parseJson(text ?? ''))?.members() ?? [])),
  );
  diagnostics.length = problemsBefore;
  return keys && ` That includes ${keys}.`;
}

/** Reads one `.agents` folder, pausing between files. */
export function* scanAgentsFolder(explorer: Explorer, root: CheckedPath): Generator<void, ParsedEntry[]> {
  const { diagnostics } = explorer.context;
  const children = explorer.list(root);
  const byKind: ParsedEntry[][] = [];

  for (const [name, read] of Object.entries(FILES)) {
    const entries = readSpellings(findNamed(explorer, root, children, name), (place) => read(explorer, place));
    byKind.push(rejectDuplicates(entries, diagnostics));
  }
  for (const [name, find] of Object.entries(FOLDERS)) {
    let entries: ParsedEntry[] = [];
    for (const folder of findNamed(explorer, root, children, name))
      entries = entries.concat(yield* find(explorer, folder));
    // Of notes with one ID, the newest wins.
    byKind.push(find === findNotes ? entries : rejectDuplicates(entries, diagnostics));
  }
  for (const child of children) {
    const { name } = child;
    const lower = name.toLowerCase();
    const at = path.join(root.path, name);
    if (UNSUPPORTED.includes(lower)) {
      const keys = lower.endsWith('.json') ? describeSettings(explorer, explorer.locate(root, child)) : '';
      const message = `Dotdeck does not use DotAgents' ${name}, so nothing in it has any effect here.${keys}`;
      explorer.note('warning', 'unsupported_artifact', message, at);
    } else if (!Object.hasOwn(FILES, lower) && !Object.hasOwn(FOLDERS, lower)) {
      const known = [...Object.keys(FILES), ...Object.keys(FOLDERS)].join(', ');
      explorer.note(
        'info',
        'unknown_artifact',
        `${name} is not part of the protocol and is not read. The names read here are ${known}.`,
        at,
      );
    }
  }
  return ([] as ParsedEntry[]).concat(...byKind);
}
