import { shellLinesOf } from '../../formats/shell-lines.ts';
import { effective, type ResolvedEntryOf } from '../../protocol/entry.ts';
import { fingerprintOf } from '../../protocol/fingerprint.ts';
import type { Resolution } from '../../protocol/resolve.ts';
import { maskText } from '../../secrets/masking.ts';
import { noteOnShellScripts, scriptFacts, scriptHashes, scriptsOfShellLines } from '../shell-scripts.ts';
import { type ApprovableOf, type ApprovalRules, fact, noteOnReplaced } from './approval-rules.ts';

type Command = ResolvedEntryOf<'command'>;

const linesOf = ({ fields }: Command) => shellLinesOf(fields.body).map(({ command }) => command);

/** The scripts are read as they are now. The prose is left out, since it can run nothing. */
export function approvableCommand(entry: Command, { config }: Resolution): ApprovableOf<'command'> {
  const lines = linesOf(entry);
  const scripts = scriptsOfShellLines(lines, config);
  const fingerprint = fingerprintOf({ lines, scripts: scriptHashes(scripts) });
  return { entry, scope: config.workspace ?? '', policy: 'prompt', scripts, fingerprint, part: 'shell lines' };
}

const COVERS_LINES =
  "The command's other text can change without a new question. Its arguments reach these lines as $ARGUMENTS, $1 and so on.";

/** Only a command with shell lines needs an approval, and only for those. */
export const commandRules: ApprovalRules<ApprovableOf<'command'>> = {
  findApprovable: (resolution) =>
    effective(resolution.entries, 'command')
      .filter((entry) => entry.source.layer === 'workspace' && linesOf(entry).length > 0)
      .map((entry) => approvableCommand(entry, resolution)),

  facts: ({ entry, scripts = [] }, _resolution, masked) => [
    ...linesOf(entry).flatMap((line, index) => fact(`Shell line ${index + 1}`, masked ? maskText(line) : line)),
    ...scriptFacts(scripts, masked),
  ],

  consequences: ({ entry, scripts = [] }, resolution) => ({
    effect:
      "These shell lines will run in the workspace, with all of your user's rights, whenever you or a task use the command.",
    texts: [],
    notes: [...noteOnReplaced(entry, resolution), COVERS_LINES, noteOnShellScripts(scripts)],
  }),
};
