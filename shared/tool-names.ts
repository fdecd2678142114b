// How allow lists and grants name tools.
import { FREE_TOOLS, GUARDED_TOOLS } from './vocabulary.ts';

/** Other tools' names for the built-in tools, in lower case, which allow lists accept too. */
export const TOOL_ALIASES: ReadonlyMap<string, string> = new Map([
  ['read', 'read_file'],
  ['glob', 'list_files'],
  ['grep', 'search_files'],
  ['write', 'write_file'],
  ['edit', 'edit_file'],
  ['bash', 'shell'],
  ['task', 'delegate'],
]);

/** The built-in tool that a name or an alias means, in any letter case. */
export function builtInNamed(name: string): string | undefined {
  const folded = name.trim().toLowerCase();
  return TOOL_ALIASES.get(folded) ?? [...FREE_TOOLS, ...GUARDED_TOOLS].find((tool) => tool === folded);
}

/** Splits `shell(git diff *)` into the name and what stands in the brackets. */
export function splitNarrowed(written: string): { name: string; commands: string | undefined } {
  const [, name = written, commands] = /^([^(]+)\((.*)\)$/s.exec(written.trim()) ?? [];
  return { name, commands };
}

export const namesServer = (name: string, id: string) => name.toLowerCase().normalize('NFC').startsWith(`${id}.`);

/** The names in an allow list that mean neither a built-in tool nor one of these servers' tools. */
export function unknownTools(names: readonly string[], serverIds: readonly string[]): string[] {
  return names.filter(
    (name) => !builtInNamed(splitNarrowed(name).name) && !serverIds.some((id) => namesServer(name, id)),
  );
}
