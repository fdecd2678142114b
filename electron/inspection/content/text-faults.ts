// These faults show in a file's text alone, whichever tool it was written for.
import type { Position } from '../../base/diagnostics.ts';
import { conflictLinesIn } from '../../formats/conflict-markers.ts';
import { positionsIn } from '../../formats/positions.ts';
import { describeHiddenText } from '../../protocol/checks/hidden-text.ts';
import { findTokensInProse } from '../../secrets/prose-tokens.ts';

export interface ContentFault extends Position {
  code: 'conflict_marker' | 'literal_secret' | 'invisible_text' | 'broken_link';
  message: string;
}

const CONFLICT =
  'Git left the markers of a merge conflict here, and a model reads them. Keep one version, and remove the markers.';
const TOKEN =
  'This text holds what looks like a secret, in a file that a repository shares and a model is sent. Name a variable instead. If the file was ever pushed, replace the secret too.';

/** More findings of one kind would say nothing new about a file. */
const MAX_OF_A_KIND = 100;

/** The text has `\n` line endings, and no byte order mark. */
export function faultsIn(text: string): ContentFault[] {
  const faults: ContentFault[] = [];
  for (const line of conflictLinesIn(text).slice(0, MAX_OF_A_KIND))
    faults.push({ code: 'conflict_marker', message: CONFLICT, line, column: 1 });
  const tokens = findTokensInProse(text, MAX_OF_A_KIND).map(({ start }) => start);
  for (const at of tokens.length > 0 ? tokens.map(positionsIn(text)) : [])
    faults.push({ code: 'literal_secret', message: TOKEN, ...at });
  const hidden = describeHiddenText(text);
  if (hidden) faults.push({ code: 'invisible_text', ...hidden });
  return faults;
}
