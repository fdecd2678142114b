// A model reads characters that a person who reviews the file does not see. This file looks for them in every agent file.
import path from 'node:path';
import { AUDITED_TOOL_IDS, type AuditedToolId } from '../../../shared/audit-words.ts';
import { count } from '../../../shared/count.ts';
import { forEachInSlices } from '../../base/slices.ts';
import { toPlainText } from '../../formats/line-endings.ts';
import { isInside } from '../../fs/confinement.ts';
import type { Inspection } from '../../inspection/inspect-tools.ts';
import { findHiddenText } from '../../protocol/checks/hidden-text.ts';
import type { Condition, Description, Gate, Place } from '../../tools/audit/item.ts';
import type { Search } from '../../tools/audit/search.ts';
import type { LoadedEntry } from '../../tools/load/loader.ts';

const MOST_LINES = 10;
const CONTEXT_CHARACTERS = 60;
const MOST_CHARACTERS = 200;
/** Each tag character is an ASCII character with this added. */
const TAG_OFFSET = 0xe0000;

const UNASKED: Gate = { asks: 'no', reason: 'No tool asks before its model reads a file.' };
const IF_GIVEN: Condition = { stage: 'inactive', when: 'if a tool is given this file' };

/** Tag characters spell a text, which a model can read. */
function spelt(line: string): string {
  const tags = line.match(/[\u{e0020}-\u{e007e}]/gu) ?? [];
  return tags.map((tag) => String.fromCodePoint((tag.codePointAt(0) ?? 0) - TAG_OFFSET)).join('');
}

function excerpt(line: string): string {
  const start = Math.max((findHiddenText(line)[0]?.index ?? 0) - CONTEXT_CHARACTERS, 0);
  const end = start + MOST_CHARACTERS;
  const shown = `${start > 0 ? '…' : ''}${line.slice(start, end).toWellFormed().trim()}${end < line.length ? '…' : ''}`;
  return spelt(line) ? `Hidden: "${spelt(line)}"\n${shown}` : shown;
}

/** The item covers only the lines that hide something, so other edits to the file leave it as it is. */
function describe(saved: string): Description | undefined {
  if (findHiddenText(saved).length === 0) return undefined;
  const lines = toPlainText(saved).split('\n');
  const hiding = lines.filter((line) => findHiddenText(line).length > 0);
  if (hiding[0] === undefined) return undefined;
  const rest = hiding.length > MOST_LINES ? [`And ${count(hiding.length - MOST_LINES, 'more line')}.`] : [];
  return {
    kind: 'hidden-text',
    name: 'hidden text',
    line: lines.indexOf(hiding[0]) + 1,
    what: 'Gives the model characters that you cannot see',
    text: [...hiding.slice(0, MOST_LINES).map(excerpt), ...rest].join('\n'),
    definition: hiding,
    timing: { stage: 'session', when: 'when the file is read' },
    gate: UNASKED,
  };
}

/** Copilot CLI has no loader. It is the engine of VS Code's Copilot sessions, and is taken to read the same files. */
const withCopilot = (tool: AuditedToolId): AuditedToolId[] => (tool === 'vscode' ? [tool, 'copilot'] : [tool]);

interface ReadFile {
  entry: Pick<LoadedEntry, 'kind' | 'path' | 'importedBy'>;
  places: Place[];
}

/** The result has each file that the search is about, with the tools that read it or were meant to. */
function filesOf({ tools, agentFiles, start, examined }: Inspection, isGlobal: boolean): ReadFile[] {
  const isOwn = (entry: LoadedEntry) => isGlobal || isInside(entry.importedBy ?? entry.path, examined.root);
  const found = new Map<string, ReadFile>();
  const add = (entry: ReadFile['entry'], readers: AuditedToolId[], conditions: Condition[]) => {
    const known = found.get(entry.path) ?? { entry, places: [] };
    const fresh = readers.filter((tool) => !known.places.some((place) => place.tool === tool));
    known.places.push(...fresh.map((tool) => ({ tool, folder: start.cwd, conditions, namedIn: entry.importedBy })));
    found.set(entry.path, known);
  };
  for (const { tool, entries } of Object.values(tools))
    for (const entry of entries) if (entry.state !== 'ignored' && isOwn(entry)) add(entry, withCopilot(tool), []);
  for (const file of agentFiles) {
    if (found.has(file.path) || !isInside(file.path, start.cwd)) continue;
    add(file, file.owner ? withCopilot(file.owner) : [...AUDITED_TOOL_IDS], file.owner ? [] : [IF_GIVEN]);
  }
  return [...found.values()];
}

/** A repository can hand a model one of the user's own files, which Dotdeck does not open. */
function addOutsideImport(search: Search, { entry, places }: ReadFile, importer: string): void {
  const message = `It imports ${search.shown(entry.path)}, outside the repository, so Dotdeck did not open that.`;
  for (const place of places)
    search.addUnreadable({ ...place, path: importer }, { code: 'outside', message }, entry.path);
}

export async function findHiddenTexts(search: Search, inspection: Inspection, isGlobal: boolean): Promise<void> {
  const { files } = search;
  const isForModels = ({ kind }: ReadFile['entry']) =>
    kind !== 'settings' && kind !== 'mcp-server' && kind !== 'plugin';
  const read = filesOf(inspection, isGlobal);
  await forEachInSlices(read, (file) => {
    const { entry, places } = file;
    const [first] = places;
    if (!first) return;
    if (entry.importedBy && files.leadsOutside(entry.path, entry.importedBy) && !isInside(entry.path, search.root))
      return addOutsideImport(search, file, entry.importedBy);
    // The finders have said what they could not read of the settings, which may hold prompts too.
    if (!isForModels(entry) && !search.examined.has(entry.path)) return;
    // A skill sends the model to its other pages.
    const isSkill = entry.kind === 'skill' && path.basename(entry.path) === 'SKILL.md';
    const pages = isSkill
      ? search.walk(first, path.dirname(entry.path)).filter((name) => /\.(md|markdown)$/i.test(name))
      : [];
    for (const name of new Set([entry.path, ...pages])) {
      const text = search.text(first, name);
      // Each tool's own failed read adds it to the item for the unreadable file.
      if (!text) for (const place of places.slice(1)) search.text(place, name);
      const item = text && describe(text.value);
      if (item) for (const place of places) search.add({ ...place, path: name }, item);
    }
  });
  for (const prompt of search.prompts) {
    const item = describe(search.text(prompt, prompt.path)?.value ?? '');
    if (item) search.add(prompt, item);
  }
}
