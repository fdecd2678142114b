import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { test } from 'vitest';
import { PROJECT_ROOT } from '../support/world.ts';
import { installed, ON_LOOPBACK } from './support.ts';

// Each takes two processes, so these stand for the rest. docs/mcp.md has the command for them all.
const AUTH = ['metadata-default', 'metadata-var3', 'pre-registration', 'client-credentials-jwt'];
const SCENARIOS = [
  'tools_call',
  'sse-retry',
  'elicitation-sep1034-client-defaults',
  ...AUTH.map((name) => `auth/${name}`),
];

test.for(SCENARIOS)('conformance: %s', async (scenario, { expect }) => {
  const command = `"${process.execPath}" test/mcp/conformance-client.ts`;
  const args = [...ON_LOOPBACK, installed('conformance'), 'client', '--command', command, '--scenario', scenario];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args, { cwd: PROJECT_ROOT }).catch(
    (failure) => failure,
  );
  expect(stdout + stderr).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed/);
  expect(stdout + stderr).not.toContain('Client exited with code');
});
