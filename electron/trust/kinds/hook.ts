import { effective } from '../../protocol/entry.ts';
import { fingerprintOf } from '../../protocol/fingerprint.ts';
import { hook } from '../../protocol/kinds/hook.ts';
import { type ApprovableOf, type ApprovalRules, fact, noteOnReplaced } from './approval-rules.ts';

export const hookRules: ApprovalRules<ApprovableOf<'hook'>> = {
  findApprovable: ({ entries, config }) =>
    effective(entries, 'hook')
      .filter(({ source }) => source.layer === 'workspace')
      .map((entry) => ({
        entry,
        scope: config.workspace ?? '',
        policy: 'prompt',
        fingerprint: fingerprintOf(entry.fields),
      })),

  facts: ({ entry: { fields } }, _resolution, masked) =>
    (masked ? hook.mask(fields) : fields).handlers.flatMap(({ event, command }) => fact(event, command)),

  consequences: ({ entry }, resolution) => ({
    effect: "These commands will run in the workspace, with all of your user's rights.",
    texts: [],
    notes: noteOnReplaced(entry, resolution),
  }),
};
