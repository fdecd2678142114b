// `dotdeck.toml` names the team's tools, some of which need no file of their own in the repository.
import path from 'node:path';
import { OTHER_TOOL_IDS, type OtherToolId } from '../../shared/other-tools.ts';
import { TEAM_SETTINGS_NAME } from '../../shared/vocabulary.ts';
import { quote } from '../base/diagnostics.ts';
import { valueAt } from '../tools/formats/keys.ts';
import { SHARED_FOLDER } from '../tools/load/agent-names.ts';
import { asToml } from '../tools/load/documents.ts';
import type { Files } from '../tools/load/files.ts';

export const toolIdOf = (name: unknown) => OTHER_TOOL_IDS.find((id) => id === String(name).trim().toLowerCase());

export const notATool = (name: unknown) =>
  `${quote(String(name))} is not a tool. The tools are ${OTHER_TOOL_IDS.join(', ')}.`;

/** The result is undefined where none of these folders has a list. `check` reports a fault of the file elsewhere. */
export function teamToolsIn(folders: readonly string[], files: Files): OtherToolId[] | undefined {
  const lists = folders
    .map((folder) => path.join(folder, SHARED_FOLDER, TEAM_SETTINGS_NAME))
    .filter((file) => files.isFile(file))
    .map((file) => valueAt(files.parse(file, asToml).value?.data, ['tools']))
    .filter((list) => list !== undefined);
  return lists.length > 0 ? lists.flat().flatMap((name) => toolIdOf(name) ?? []) : undefined;
}
