// Gemini CLI's servers stand in settings, in extensions and in sub-agents. One that has `trust` is never asked about.
import { valueAt } from '../../formats/keys.ts';
import type { Adjustment } from '../item.ts';
import type { Document, Search } from '../search.ts';
import { addServers, type Server } from '../servers.ts';

/** Gemini CLI spreads a list into servers that are called `0`, `1` and so on. */
function withListAsMap(document: Document, at: readonly string[]): Document {
  const listed = valueAt(document.data, at);
  if (!Array.isArray(listed)) return document;
  return { ...document, data: at.reduceRight<object>((value, key) => ({ [key]: value }), { ...listed }) };
}

export function addTrustingServers(
  search: Search,
  document: Document,
  at: readonly string[],
  adjust: (id: string) => Adjustment,
): void {
  addServers(search, withListAsMap(document, at), at, ({ id, settings }: Server) => {
    const effect = settings.command ? 'Starts' : 'Connects to';
    const what = `${effect} an MCP server whose tools then run without a question`;
    return { ...(settings.trust ? { what } : {}), ...adjust(id) };
  });
}
