// This file finds what `dotdeck.toml` newly accepts: findings, and differences between the tools.
import path from 'node:path';
import { TEAM_SETTINGS_NAME } from '../../shared/vocabulary.ts';
import { parseAccepted } from '../inspection/accepted/file.ts';
import { parseTeamSettings } from '../inspection/team-settings.ts';
import { maskText } from '../secrets/masking.ts';
import { SHARED_FOLDER } from '../tools/load/agent-names.ts';
import { relativeName } from '../tools/load/folders.ts';
import { faultIn, isSameFile, readOr } from './compare-files.ts';
import type { Sides } from './sides.ts';

/** Each workspace is a folder that holds `.agents`. An acceptance whose reason alone changed is not new. */
export function newlyAccepted(sides: Sides, workspaces: readonly string[]) {
  const fileIn = (workspace: string) => path.join(workspace, SHARED_FOLDER, TEAM_SETTINGS_NAME);
  function added<T>(parse: (text: string, file: string) => T[], nameOf: (each: T) => string[]) {
    return workspaces.flatMap((workspace) => {
      const file = fileIn(workspace);
      if (isSameFile(sides, file)) return [];
      const known = new Set(readOr(sides.before, file, parse).map((each) => nameOf(each).join('\0')));
      const fresh = readOr(sides.after, file, parse).filter((each) => !known.has(nameOf(each).join('\0')));
      return fresh.map((each) => ({ ...each, workspace }));
    });
  }
  const findings = added(parseAccepted, ({ code, path: name, isLocal }) => [code, name, String(isLocal)]);
  const differences = added(
    (text, file) => parseTeamSettings(text, file).differences,
    ({ tool, entry }) => [tool, entry],
  );
  return {
    accepted: findings.map(({ code, path: name, reason, workspace }) => ({
      code,
      path: relativeName(path.join(workspace, name), sides.root) || '.',
      reason: maskText(reason),
    })),
    differences: differences.map(({ tool, entry, reason }) => ({ tool, entry, reason: maskText(reason) })),
    unread: workspaces.map(fileIn).flatMap((file) => {
      const fault = faultIn(sides.after, file);
      return fault ? `${file} cannot be read, so it accepts nothing. ${fault}` : [];
    }),
  };
}
