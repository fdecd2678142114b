import path from 'node:path';
import { ConfigError } from '../config/config.ts';
import { loadConfig } from '../config/load.ts';
import { type CommonOptions, noteWhatIsNotRead, toLoadOptions } from './common-options.ts';
import { launchApp } from './launch-app.ts';

export async function open(options: CommonOptions, folder?: string): Promise<number> {
  const named = folder ?? options.workspace;
  const workspace = named && path.basename(named) === '.agents' ? path.dirname(named) : named;
  if (options.preset || options.strict || options.trustedRoot)
    throw new ConfigError('The app takes its preset, strictness and trusted roots from Settings, not from "open".');
  const config = await loadConfig(toLoadOptions({ ...options, workspace }));
  noteWhatIsNotRead(config);
  await launchApp({
    workspace: config.workspace ?? undefined,
    config: options.config && config.file,
    profile: options.profile,
  });
  return 0;
}
