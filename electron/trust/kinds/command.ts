import { shellLinesOf } from '../../formats/shell-lines.ts';
import { effective, type ResolvedEntryOf } from '../../protocol/entry.ts';
import { fingerprintOf } from '../../protocol/fingerprint.ts';
import { maskText } from '../../secrets/masking.ts';
import { type ApprovableOf, type ApprovalRules, fact, noteOnReplaced } from './approval-rules.ts';

const linesOf = ({ fields }: ResolvedEntryOf<'command'>) => shellLinesOf(fields.body).map(({ command }) => command);

/** Only a command with shell lines needs an approval. */
export const commandRules: ApprovalRules<ApprovableOf<'command'>> = {
  findApprovable: ({ entries, config }) =>
    effective(entries, 'command')
      .filter((entry) => entry.source.layer === 'workspace' && linesOf(entry).length > 0)
      .map((entry) => ({
        entry,
        scope: config.workspace ?? '',
        policy: 'prompt',
        fingerprint: fingerprintOf(linesOf(entry)),
      })),

  facts: ({ entry }, _resolution, masked) =>
    linesOf(entry).flatMap((line, index) => fact(`Shell line ${index + 1}`, masked ? maskText(line) : line)),

  consequences: ({ entry }, resolution) => ({
    effect: "These shell lines will run in the workspace, with all of your user's rights, when the command is used.",
    texts: [],
    notes: noteOnReplaced(entry, resolution),
  }),
};
