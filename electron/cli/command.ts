import type { Command } from 'commander';
import type { CommonOptions } from './common-options.ts';

/** A command's work, which gives its exit code. */
type Work<Options extends CommonOptions> = (options: Options, ...args: string[]) => Promise<number>;

/** `load` imports the command's code, so that each pays only for its own. */
export function add<Options extends CommonOptions>(
  parent: Command,
  usage: string,
  description: string,
  load: () => Promise<Work<Options>>,
): Command {
  const command = parent.command(usage).description(description);
  return command.action(async () => {
    process.exitCode = await (await load())(command.optsWithGlobals(), ...command.args);
  });
}

/** Parses an option that may be repeated. */
export const collect = (value: string, earlier: string[] = []) => [...earlier, value];
