import { type Command, InvalidArgumentError, Option } from 'commander';
import { OTHER_TOOL_IDS } from '../../shared/other-tools.ts';
import { add, collect } from './command.ts';

function addSharedOptions(command: Command): Command {
  return command
    .option('--global', "use the user's files and ~/.agents, not the workspace's")
    .option('--only <kind:id>', 'only this item, as in mcp-server:github; may be repeated', collect)
    .option('--write', 'write the changes; without it they are only shown');
}

/** Commander's own check of choices keeps only the last value. */
function collectTool(name: string, earlier?: string[]): string[] {
  if (OTHER_TOOL_IDS.some((id) => id === name)) return collect(name, earlier);
  throw new InvalidArgumentError(`Allowed choices are ${OTHER_TOOL_IDS.join(', ')}.`);
}

export function addInteropCommands(program: Command): void {
  const importing = "bring another tool's setup into .agents; with no tool, list what there is";
  addSharedOptions(add(program, 'import', importing, async () => (await import('./import.ts')).importFrom))
    .addOption(new Option('--from <tool>', 'the tool to import from').choices(OTHER_TOOL_IDS))
    .addOption(
      new Option('--on-conflict <choice>', 'what to do where .agents has another by that name')
        .choices(['keep', 'replace', 'rename'])
        .default('keep'),
    )
    .option('--create', 'create the .agents folder if there is none');

  const exporting = 'write .agents out for other tools; with none named, for those in use';
  addSharedOptions(add(program, 'export', exporting, async () => (await import('./export.ts')).exportTo))
    .addOption(
      new Option('--to <tool>', 'a tool to export to; may be repeated').choices(OTHER_TOOL_IDS).argParser(collectTool),
    )
    .option('--overwrite', 'also replace what Dotdeck did not write')
    .addOption(new Option('--check', 'write nothing; exit 1 if a tool has drifted').conflicts(['write', 'overwrite']));
}
