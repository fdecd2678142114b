// This file decides whether a server that only another tool's files define may be started in order to measure it.
import { SHORT_FINGERPRINT } from '../../shared/audit-words.ts';
import { TOOL_NAMES } from '../../shared/loading.ts';
import type { Inspection } from '../inspection/inspect-tools.ts';
import { isFromWorkspace, resolvePath } from '../mcp/launch.ts';
import { fingerprintOf } from '../protocol/fingerprint.ts';
import { shownPath } from '../tools/load/folders.ts';
import type { LoadedEntry } from '../tools/load/loader.ts';
import type { Audit } from '../trust/audit/audit.ts';
import { scriptsOfServer } from '../trust/script-search.ts';
import { isProjectFile, type ToolServer } from './tool-server.ts';

const ONLY_AS_OWN = 'To measure it, add it to .agents/mcp.json and approve it there.';

/** An item has the bare name, where a tool may put its plugin's before it. */
const isNamed = (id: string, name: string) => id === name || id.endsWith(`:${name}`);

/** The result is undefined if the server may start, and otherwise says what to do. Only a project's files need the audit. */
export async function whyNotAdmitted(
  server: ToolServer,
  inspection: Inspection,
  freshAudit: () => Promise<Audit>,
): Promise<string | undefined> {
  const { tool, parts, entry, prompted } = server;
  const { start } = inspection;
  const switches = parts.flatMap(({ plugin = '', fromPlugin: { enabledIn } = {} }) =>
    enabledIn && isProjectFile(enabledIn, inspection) ? { plugin, file: enabledIn } : [],
  );
  const isWorkspaces = isFromWorkspace(server);
  if (!isWorkspaces && switches.length === 0) return undefined;
  // The audit shows a question, where Dotdeck would hand over one of the user's variables.
  if (isWorkspaces && prompted.length > 0) return `${TOOL_NAMES[tool]} asks you for its values. ${ONLY_AS_OWN}`;

  const audit = await freshAudit();
  // The settings must be the very ones that would start, since the file may have changed in between.
  const itemsOf = ({ id, path, definition }: LoadedEntry) =>
    audit
      .itemsIn(path, tool, 'mcp-server')
      .filter((item) => isNamed(id, item.name) && fingerprintOf([item.definition]) === fingerprintOf([definition]));
  const needed = [
    ...parts.flatMap((part) => (isProjectFile(part.path, inspection) ? { file: part.path, items: itemsOf(part) } : [])),
    ...switches.map(({ plugin, file }) => {
      const all = audit.itemsIn(file, tool, 'plugin');
      const named = all.filter(({ name }) => name === plugin || name.endsWith(`.${plugin}`));
      return { file, items: named.length > 0 ? named : all };
    }),
  ];
  const unlisted = needed.find(({ items }) => items.length === 0);
  if (unlisted)
    return `The audit has no item for it as it stands in ${shownPath(unlisted.file, start)}. ${ONLY_AS_OWN}`;

  const items = needed.flatMap((each) => each.items);
  const covered = new Set(items.flatMap(({ scripts }) => scripts));
  // Merged keys, or another start folder, can lead to a script that no single file's item names.
  const started = { ...entry.fields, cwd: resolvePath(server, entry.fields.cwd ?? '.') };
  const scripts = isWorkspaces ? scriptsOfServer(started, inspection.examined.root, start.home) : [];
  const uncovered = scripts.find(({ name }) => !covered.has(name));
  if (uncovered) return `It runs this workspace's ${uncovered.name}, which no item of the audit covers. ${ONLY_AS_OWN}`;
  if (items.length === 0) return `It starts in a folder of this workspace. ${ONLY_AS_OWN}`;

  const unread = items.flatMap(({ isAccepted, fingerprint }) =>
    isAccepted ? [] : fingerprint.slice(0, SHORT_FINGERPRINT),
  );
  if (unread.length === 0) return undefined;
  const commands = `"dotdeck audit show ${unread[0]}" and "dotdeck audit accept ${unread.join(' ')}"`;
  return `You have not accepted it as it is now. Review it under Run by other tools in Approvals, or with ${commands}.`;
}
