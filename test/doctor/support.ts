import { loadConfig } from '../../electron/config/load.ts';
import { examine } from '../../electron/doctor/doctor.ts';
import { inspectTools } from '../../electron/inspection/inspect-tools.ts';
import { inspectOptionsOf } from '../../electron/inspection/options.ts';
import { resolveOnce } from '../../electron/protocol/resolve.ts';
import { Environment } from '../../electron/secrets/environment.ts';
import type { DoctorReport } from '../../shared/doctor.ts';
import { scratchWorld } from '../support/scratch.ts';
import type { Files } from '../support/world.ts';

export const SCRIPT = { program: '#!/bin/sh\n' };
const INSTALLED = ['node', 'npx', 'uv', 'python3', 'bash', 'sh', 'jq', 'git', 'cat', 'docker', 'npm', 'env', 'xargs'];

/** The machine's PATH has only the programs above. */
export async function doctorOf(files: Files, variables: Record<string, string> = {}): Promise<DoctorReport> {
  const programs = Object.fromEntries(INSTALLED.map((name) => [`bin/${name}`, SCRIPT]));
  const world = scratchWorld({ 'ws/.git/HEAD': 'ref: refs/heads/main\n', ...programs, ...files });
  const given = Object.entries(variables).map(([name, value]) => [name, value.replace(/^\//, `${world.root}/`)]);
  const env = { ...world.env, PATH: world.path('bin'), ...Object.fromEntries(given) };
  const config = await loadConfig({ env, cwd: world.ws, workspace: world.ws });
  const inspection = await inspectTools({ ...inspectOptionsOf(config, env), assumeTrusted: true, onlyPresent: true });
  return examine({ resolution: resolveOnce(config), inspection, environment: new Environment(env) });
}

export const namesIn = ({ missing }: DoctorReport) => missing.map(({ kind, name }) => `${kind} ${name}`).sort();
export const servers = (mcpServers: object) => ({ json: { mcpServers } });
export const hooks = (event: string, ...commands: string[]) => ({
  [event]: [{ hooks: commands.map((command) => ({ type: 'command', command })) }],
});
