import { matcher } from '../text/search.ts';

interface Searchable {
  label: string;
  hint?: string;
  /** Only a command that changes something at once has a question. */
  question?: string;
}

const fold = (text: string) => text.normalize().trim().toLowerCase().replace(/…$/, '');

export const isExactMatch = ({ label }: Searchable, query: string) => fold(label) === fold(query);

/**
 * A lower rank is better. The exact name leads, then names that start with the query, shortest first, then the rest.
 */
function rankOf(command: Searchable, query: string, matches: (text: string) => boolean): number {
  if (isExactMatch(command, query)) return 0;
  const { label, question } = command;
  const tier = fold(label).startsWith(fold(query)) ? 0 : matches(label) ? 2 : 4;
  return tier + (question ? 1 : 0) + label.length / (label.length + 1);
}

/** The matches are grouped by heading. The best match is the first row, whatever its heading. */
export function searchCommands<Command extends Searchable>(
  commands: Record<string, Command[]>,
  query: string,
): { title: string; found: Command[] }[] {
  const matches = matcher(query);
  const ranked = Object.entries(commands).flatMap(([title, all]) =>
    all
      .filter(({ label, hint = '' }) => matches(`${label} ${hint}`))
      .map((command) => ({ title, command, rank: query.trim() ? rankOf(command, query, matches) : 0 })),
  );
  const groups = Map.groupBy(
    ranked.sort((a, b) => a.rank - b.rank),
    ({ title }) => title,
  );
  return [...groups].map(([title, rows]) => ({ title, found: rows.map(({ command }) => command) }));
}
