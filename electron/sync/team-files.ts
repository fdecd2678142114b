// The two files that a team commits, `dotdeck.toml` and `dotdeck.lock`, are read from and written into a plan here.
import path from 'node:path';
import type { WritableLayer } from '../../shared/editing.ts';
import { DotdeckError } from '../../shared/errors.ts';
import { LOCK_NAME, TEAM_SETTINGS_NAME } from '../../shared/vocabulary.ts';
import type { PlanBuilder } from '../editing/plan/plan-builder.ts';
import { toPlainText, withLineEndingsOf } from '../formats/line-endings.ts';
import { formatLock, type LockLine, parseLock } from '../formats/lock.ts';
import { parseTeamSettings, type TeamSettings } from '../inspection/team-settings.ts';
import { inFile } from '../tools/read/files.ts';

/** Git then keeps the lines of both sides, which is always a valid lock. */
const MERGE_ATTRIBUTE = `${LOCK_NAME} merge=union`;

interface AgentsFolder {
  builder: PlanBuilder;
  scope: WritableLayer;
  folder: string;
  /** A folder that is switched off or refused is not opened. */
  isRead?: boolean;
}

function read({ builder, scope, folder, isRead = true }: AgentsFolder, name: string): string | null {
  const file = path.join(folder, name);
  if (!isRead) return null;
  // Dotfiles are often linked one by one, but a clone's link would lead a write to a file of its choice.
  if (scope === 'workspace' && builder.isLink(file))
    throw new DotdeckError('path_escape', `${file} is a link. Replace it with the file itself.`);
  return builder.readText(file);
}

function edit(place: AgentsFolder, name: string, change: (text: string) => string): void {
  const file = path.join(place.folder, name);
  const saved = read(place, name) ?? '';
  const text = inFile(file, () => change(toPlainText(saved)));
  place.builder.writeText(file, withLineEndingsOf(saved, text));
}

export function readSettings(place: AgentsFolder): TeamSettings {
  return parseTeamSettings(read(place, TEAM_SETTINGS_NAME) ?? '', path.join(place.folder, TEAM_SETTINGS_NAME));
}

export function editSettings(place: AgentsFolder, change: (text: string) => string): void {
  edit(place, TEAM_SETTINGS_NAME, change);
}

export function readLock(place: AgentsFolder): LockLine[] | undefined {
  const text = read(place, LOCK_NAME);
  return text === null ? undefined : parseLock(text, path.join(place.folder, LOCK_NAME));
}

/** No `.agents` folder is made for the lock's sake. */
export function saveLock(place: AgentsFolder, lines: readonly LockLine[]): void {
  const { builder, folder } = place;
  const isNew = !builder.exists(path.join(folder, LOCK_NAME));
  if (!builder.exists(folder) || (isNew && lines.length === 0)) return;
  edit(place, LOCK_NAME, () => formatLock(lines));
  if (isNew && !builder.isLink(path.join(folder, '.gitattributes')))
    edit(place, '.gitattributes', (text) =>
      text.includes(LOCK_NAME) ? text : `${text}${text && !text.endsWith('\n') ? '\n' : ''}${MERGE_ATTRIBUTE}\n`,
    );
}
