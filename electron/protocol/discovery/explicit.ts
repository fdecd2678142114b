import type { Diagnostic } from '../../../shared/diagnostics.ts';
import { Report } from '../../base/diagnostics.ts';
import type { Config } from '../../config/config.ts';
import { type EntryFile, makeEntry, type ParsedEntry } from '../entry.ts';
import { DELEGATION_ROLE, UNRESTRICTED } from '../kinds/agent.ts';
import { readServer } from '../kinds/mcp-server.ts';
import { rejectDuplicates, separateKeys } from './duplicates.ts';

function fileAt(path: string): EntryFile {
  return { layer: 'explicit', path, realPath: path, revision: '', priority: 0, fallbackId: '' };
}

/** The configuration's `[[mcp]]` servers and `[[delegates]]` become the entries of the explicit layer. */
export function explicitEntries(config: Config, diagnostics: Diagnostic[]): ParsedEntry[] {
  const servers = config.servers.map(({ path, item }) =>
    readServer(fileAt(path), item, new Report(fileAt(path), diagnostics)),
  );
  const delegates = config.delegates.map(({ spelling, source, description, capabilities, agent }) => ({
    ...makeEntry('agent', fileAt(source.path), spelling, 'usable', {
      name: spelling,
      description,
      capabilities,
      role: DELEGATION_ROLE,
      connection: 'internal',
      modelPreset: null,
      tools: agent.tools,
      mcpServers: null,
      skills: null,
      toolConfig: UNRESTRICTED,
      prompt: agent.system
        .map((part) => part.text)
        .filter(Boolean)
        .join('\n\n'),
    }),
    source,
  }));
  return [servers, delegates].flatMap((entries) => rejectDuplicates(separateKeys(entries), diagnostics));
}
