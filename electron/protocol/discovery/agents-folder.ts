import path from 'node:path';
import { KIND_IDS, topNameOf } from '../../../shared/kinds.ts';
import { quote, Report } from '../../base/diagnostics.ts';
import { parseJson } from '../../formats/json.ts';
import { changedSettings, listKeys } from '../dotagents/unsupported.ts';
import type { ParsedEntry } from '../entry.ts';
import { KIND_MODULES } from '../kinds/index.ts';
import type { FileReader, FolderReader } from '../kinds/kind-module.ts';
import { findNamed, readIfUnique, rejectDuplicates } from './duplicates.ts';
import type { CheckedPath, Explorer } from './explorer.ts';

const FILES: Record<string, FileReader> = {};
const FOLDERS: Record<string, FolderReader> = {};
const OTHER_FOLDERS: Record<string, FolderReader> = {};
for (const kind of KIND_IDS) {
  const [name, module] = [topNameOf(kind), KIND_MODULES[kind]];
  if (!name) continue;
  if ('readFile' in module) FILES[name] = module.readFile;
  else FOLDERS[name] = module.readFolder;
  if ('otherFolders' in module) Object.assign(OTHER_FOLDERS, module.otherFolders);
}
const KNOWN_NAMES = [FILES, FOLDERS, OTHER_FOLDERS].flatMap(Object.keys);
const UNSUPPORTED = ['speakmcp-settings.json', 'dotagents-settings.json', 'layouts', '.backups'];

/**
 * The sentence names the keys of DotAgents' settings that a user may expect to count. An unreadable file gives none.
 */
function describeSettings(explorer: Explorer, checked: CheckedPath | undefined): string {
  if (!checked || checked.refusal || checked.type !== 'file') return '';
  const { diagnostics } = explorer.context;
  const problemsBefore = diagnostics.length;
  const keys = explorer.read(checked, 'settings', '', (file, text) =>
    listKeys(changedSettings(new Report(file).attempt(() => parseJson(text ?? ''))?.members() ?? [])),
  );
  diagnostics.length = problemsBefore;
  return keys && ` That includes ${keys}.`;
}

/** The scan yields between files, so that its caller can stay responsive. */
export function* scanAgentsFolder(explorer: Explorer, root: CheckedPath): Generator<void, ParsedEntry[]> {
  const { diagnostics } = explorer.context;
  const children = explorer.list(root);
  const byKind: ParsedEntry[][] = [];

  for (const [name, read] of Object.entries(FILES)) {
    const entries = readIfUnique(findNamed(explorer, root, children, name), (checked) => read(explorer, checked));
    byKind.push(rejectDuplicates(entries, diagnostics));
  }
  for (const [name, find] of Object.entries({ ...FOLDERS, ...OTHER_FOLDERS })) {
    let entries: ParsedEntry[] = [];
    for (const folder of findNamed(explorer, root, children, name))
      entries = entries.concat(yield* find(explorer, folder));
    byKind.push(name in OTHER_FOLDERS ? entries : rejectDuplicates(entries, diagnostics));
  }
  for (const child of children) {
    const { name } = child;
    const lower = name.toLowerCase();
    const at = path.join(root.path, name);
    if (UNSUPPORTED.includes(lower)) {
      const keys = lower.endsWith('.json') ? describeSettings(explorer, explorer.locate(root, child)) : '';
      const message = `Dotdeck does not use DotAgents' ${name}, so nothing in it has any effect here.${keys}`;
      // Only a setting that the user changed is missed.
      explorer.note('warning', 'unsupported_artifact', message, at, keys ? undefined : { isMinor: true });
    } else if (!KNOWN_NAMES.includes(lower)) {
      const known = KNOWN_NAMES.join(', ');
      explorer.note(
        'info',
        'unknown_artifact',
        `${quote(name)} is not part of the protocol, so Dotdeck does not read it. The names read here are ${known}.`,
        at,
      );
    }
  }
  return ([] as ParsedEntry[]).concat(...byKind);
}
