import type { Dirent } from 'node:fs';
import path from 'node:path';
import { KIND_IDS, type Kind, topNameOf } from '../../../shared/kinds.ts';
import { TEAM_SETTINGS_NAME } from '../../../shared/vocabulary.ts';
import { diagnostic, quote, Report } from '../../base/diagnostics.ts';
import { parseJson } from '../../formats/json.ts';
import { GLOBAL_SKILL_LOCK } from '../../tools/compatible-paths.ts';
import { changedSettings, listKeys } from '../dotagents/unsupported.ts';
import type { ParsedEntry } from '../entry.ts';
import { KIND_MODULES, otherFoldersOf } from '../kinds/index.ts';
import type { FileReader, FolderReader } from '../kinds/kind-module.ts';
import { withSeverityOf } from '../leniency.ts';
import { findNamed, readIfUnique, rejectDuplicates } from './duplicates.ts';
import type { CheckedPath, Explorer, TeamSettingsFile } from './explorer.ts';

/** A place is a name at the top of the folder. Only a kind's own place refuses an ID that it holds twice. */
type Place = { name: string; kind: Kind } & ({ readFile: FileReader } | { readFolder: FolderReader; mayRepeat?: true });

const OWN_PLACES = KIND_IDS.flatMap((kind): Place[] => {
  const name = topNameOf(kind);
  return name ? [{ name, kind, ...KIND_MODULES[kind] }] : [];
});
const PLACES = [
  ...OWN_PLACES.filter((place) => 'readFile' in place),
  ...OWN_PLACES.filter((place) => 'readFolder' in place),
  ...KIND_IDS.flatMap((kind) =>
    Object.entries(otherFoldersOf(kind)).map(
      ([name, readFolder]): Place => ({ name, kind, readFolder, mayRepeat: true }),
    ),
  ),
];
const KNOWN_NAMES = PLACES.map(({ name }) => name);
/** Sync keeps these files here, and resolution has no use for them. */
const SYNC_NAMES = ['dotdeck.toml', 'dotdeck.lock', '.gitattributes'];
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

function readTeamSettings(explorer: Explorer, root: CheckedPath, child: Dirent): TeamSettingsFile {
  const file = path.join(root.path, child.name);
  const checked = child.isSymbolicLink() ? undefined : explorer.locate(root, child);
  if (!checked) {
    const message = 'This is a link, so no finding is accepted. Replace it with the file itself.';
    const problem = diagnostic('warning', 'not_regular_file', message, { layer: explorer.layer, path: file });
    return { path: file, text: '', problem };
  }
  const text = explorer.read(checked, 'team settings', '', (_, read) => read);
  return { path: file, text: text ?? '', problem: text === null ? explorer.context.diagnostics.pop() : undefined };
}

/** The scan yields between files, so that its caller can stay responsive. */
export function* scanAgentsFolder(explorer: Explorer, root: CheckedPath): Generator<void, ParsedEntry[]> {
  const { diagnostics } = explorer.context;
  const children = explorer.list(root);
  const byKind: ParsedEntry[][] = [];

  for (const place of PLACES) {
    const problemsBefore = diagnostics.length;
    const found = findNamed(explorer, root, children, place.name);
    let entries: ParsedEntry[] = [];
    if ('readFile' in place) entries = readIfUnique(found, (checked) => place.readFile(explorer, checked));
    else for (const folder of found) entries = entries.concat(yield* place.readFolder(explorer, folder));
    byKind.push('mayRepeat' in place ? entries : rejectDuplicates(entries, diagnostics));
    for (const each of withSeverityOf(place.kind, diagnostics.splice(problemsBefore))) diagnostics.push(each);
  }
  for (const child of children) {
    const { name } = child;
    const lower = name.toLowerCase();
    const at = path.join(root.path, name);
    const isSkillLock = name === GLOBAL_SKILL_LOCK && explorer.layer === 'global';
    if (name === TEAM_SETTINGS_NAME && explorer.layer === 'workspace') {
      explorer.context.teamSettings = readTeamSettings(explorer, root, child);
    } else if (UNSUPPORTED.includes(lower)) {
      const keys = lower.endsWith('.json') ? describeSettings(explorer, explorer.locate(root, child)) : '';
      const message = `Dotdeck does not use DotAgents' ${name}, so nothing in it has any effect here.${keys}`;
      // Only a setting that the user changed is missed.
      explorer.note('warning', 'unsupported_artifact', message, at, keys ? undefined : { isMinor: true });
    } else if (!KNOWN_NAMES.includes(lower) && !SYNC_NAMES.includes(lower) && !isSkillLock) {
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
