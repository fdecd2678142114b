import { Host, type HostOptions } from '../host.ts';
import { confirmOwners } from '../processes/orphans.ts';
import type { Activation } from '../trust/activation.ts';
import type { Workspace } from '../workspaces/workspace.ts';
import { type CommonOptions, noteWhatIsNotRead, toLoadOptions } from './common-options.ts';
import { interruptibly } from './interrupt.ts';
import { redactOutputWith } from './terminal.ts';

export interface CommandContext {
  host: Host;
  workspace: Workspace;
  activation: Activation;
  /** The signal aborts when the user, or the system, asks the command to end. */
  signal: AbortSignal;
}

/** A command that may start something runs inside this function, which ends all of it, however the command ends. */
export async function withHost(
  options: CommonOptions,
  work: (context: Pick<CommandContext, 'host' | 'signal'>) => Promise<number>,
  more: Partial<HostOptions> = {},
): Promise<number> {
  const host = new Host({ ...toLoadOptions(options), via: 'command line', ...more });
  redactOutputWith(host.services.environment.redactor);
  return interruptibly(async (signal) => {
    try {
      await confirmOwners(host.services.store);
      return await work({ host, signal });
    } finally {
      await host.close();
    }
  });
}

/** The command works in the one workspace that its options name. */
export function withWorkspace(
  options: CommonOptions,
  work: (context: CommandContext) => Promise<number>,
  more: Partial<HostOptions> = {},
): Promise<number> {
  const inWorkspace: Parameters<typeof withHost>[1] = async ({ host, signal }) => {
    const workspace = host.open();
    const { activation, error } = await workspace.loaded();
    if (!activation) throw error;
    noteWhatIsNotRead(activation.resolution.config);
    return work({ host, workspace, activation, signal });
  };
  return withHost(options, inWorkspace, more);
}
