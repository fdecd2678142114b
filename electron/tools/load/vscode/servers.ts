// VS Code has two files of servers of its own, reads the project's `.mcp.json`, and can take other programs' servers.
import path from 'node:path';
import { claudeDesktopFile } from '../../claude-desktop.ts';
import type { Context } from '../editors/context.ts';
import { addServers } from '../editors/servers.ts';
import type { Start } from '../loader.ts';
import type { Settings } from './settings.ts';

export const DISCOVERY = 'chat.mcp.discovery.enabled';
export const PROJECT_SERVER_FILES = ['.vscode/mcp.json', '.mcp.json'] as const;

/** Each key is the source's name in the setting. */
export function discoverableFiles({ cwd, home, env, platform }: Start): Record<string, string> {
  return {
    'cursor-workspace': path.join(cwd, '.cursor/mcp.json'),
    copilot: path.resolve(cwd, env.COPILOT_HOME || path.join(home, '.copilot'), 'mcp-config.json'),
    'claude-desktop': claudeDesktopFile({ ...env, HOME: home, USERPROFILE: home }, platform),
    'cursor-global': path.join(home, '.cursor/mcp.json'),
    windsurf: path.join(home, '.codeium/windsurf/mcp_config.json'),
  };
}

/** The strongest file comes first. */
export function loadServers(context: Context, settings: Settings): void {
  const { start } = context;
  const [own, portable] = PROJECT_SERVER_FILES;
  const trusted = 'VS Code starts this server in a folder that you trust, unless you switched it off there.';
  const reason = 'VS Code starts this server, unless you switched it off there.';
  addServers(context, { path: path.join(start.cwd, own), root: 'servers', reason: trusted, isOwn: true });
  addServers(context, { path: path.join(start.cwd, portable), root: 'mcpServers', reason: trusted });
  addServers(context, { path: path.join(settings.userFolder, 'mcp.json'), root: 'servers', reason, isOwn: true });

  const sources = settings.map(DISCOVERY, ['copilot']);
  // The setting was once a single switch for all sources.
  const all = settings.get(DISCOVERY)?.value;
  for (const [source, file] of Object.entries(discoverableFiles(start))) {
    if ((typeof all === 'boolean' ? all : sources.get(source)?.value) !== true) continue;
    const found = `VS Code takes this server from another program's file, by "${source}" in ${DISCOVERY}.`;
    addServers(context, { path: file, root: 'mcpServers', reason: found });
  }
}

/** This runs once the plugins have added their servers too. */
export function settleServers(context: Context, settings: Settings): void {
  const access = settings.get('chat.mcp.access');
  for (const entry of context.entries) {
    if (entry.kind !== 'mcp-server' || entry.state !== 'loaded') continue;
    if (access?.value === 'none') Object.assign(entry, settings.switchedOff('chat.mcp.access', access.file));
    if (access?.value === 'registry')
      entry.reason += ' With your chat.mcp.access, it must also come from the registry.';
  }
  if (settings.get('chat.mcp.collisionBehavior')?.value !== 'suffix') context.shadowRepeats('mcp-server');
}
