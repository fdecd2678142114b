import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { platformConfigFolder, userHomeOf, type Variables } from '../fs/paths.ts';
import { readCommonKeys, writeCommonKeys } from './formats/servers.ts';
import { literal } from './formats/variable-styles.ts';
import type { ToolDefinition } from './tool.ts';

const FILE_NAME = 'claude_desktop_config.json';
const FILE = `Claude/${FILE_NAME}`;

function packagedFiles(env: Variables): string[] {
  const packages = path.join(env.LOCALAPPDATA || path.join(userHomeOf(env), 'AppData', 'Local'), 'Packages');
  try {
    const names = readdirSync(packages).filter((name) => /^Claude_/i.test(name));
    return names.sort().map((name) => path.join(packages, name, 'LocalCache/Roaming', FILE));
  } catch {
    return [];
  }
}

/** Windows gives an MSIX package a private `%APPDATA%`, where a file hides the usual one of its name. */
export function claudeDesktopFile(env: Variables, platform = process.platform): string {
  const packaged = platform === 'win32' ? packagedFiles(env).find((file) => existsSync(file)) : undefined;
  return packaged ?? path.join(platformConfigFolder(env, platform), FILE);
}

export const claudeDesktop: ToolDefinition = {
  importOnly: 'Claude Desktop expands no variables, so an export would put secrets on disk.',
  workspacePaths: () => ({}),
  globalPaths: (_at, env) => ({ servers: [claudeDesktopFile(env)] }),
  guarded: { configuration: [FILE_NAME], serverSettings: [FILE_NAME] },
  servers: { syntax: 'json', root: 'mcpServers', variables: literal, read: readCommonKeys, write: writeCommonKeys },
};
