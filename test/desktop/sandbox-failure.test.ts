import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { sandboxFlags } from '../../electron/base/launch-arguments.ts';
import { explainSandboxFailure } from '../../electron/cli/sandbox-failure.ts';
import { scratchWorld } from '../support/scratch.ts';

const HELPER_WRONG =
  '[7:1229/215927.021295:FATAL:sandbox/linux/suid/client/setuid_sandbox_host.cc:166] The SUID sandbox helper binary was found, but is not configured correctly.';
const IN_CONTAINER =
  'Failed to move to new namespace: PID namespaces supported, Network namespace supported, but failed';
const UBUNTU = { 'kernel.apparmor_restrict_unprivileged_userns': '1', 'kernel.unprivileged_userns_clone': '1' };

const explain = (output, settings, more = {}) =>
  explainSandboxFailure(output, () => ({
    program: '/opt/app/electron',
    isHelperSetUp: false,
    setting: (name) => settings[name],
    ...more,
  }));

test.each([
  [UBUNTU, 'AppArmor restricts user namespaces', 'sudo apparmor_parser -r /etc/apparmor.d/dotdeck-'],
  [
    { ...UBUNTU, 'kernel.unprivileged_userns_clone': '0' },
    'switched off',
    'sysctl -w kernel.unprivileged_userns_clone=1',
  ],
  [{ 'user.max_user_namespaces': '0' }, 'switched off', 'sudo sysctl -w user.max_user_namespaces=15000'],
  [{ 'user.max_user_namespaces': '9000' }, 'could not use a user namespace', 'if this is a container'],
])('with %j, a sandbox failure has its cause and its remedies', (settings, cause, remedy) => {
  const text = explain(HELPER_WRONG, settings);
  const setUp = 'sudo chown root:root /opt/app/chrome-sandbox\n  sudo chmod 4755 /opt/app/chrome-sandbox';
  for (const part of [cause, setUp, remedy]) expect(text).toContain(part);
  expect(text).not.toContain('no-sandbox');
});

test('a helper that is set up already is not advised again', () => {
  const text = explain(IN_CONTAINER, UBUNTU, { isHelperSetUp: true });
  expect([text.includes('chmod'), text.includes('apparmor_parser')]).toEqual([false, true]);
});

test('the commands can be pasted, whatever the path holds', () => {
  const folder = "/home/o'neil/my $(apps) [2]";
  const lines = explain(HELPER_WRONG, UBUNTU, { program: `${folder}/electron` }).match(/^ {2}.*/gm);
  const sudo = 'sudo() { if [ "$1" = tee ]; then cat; else printf "%s\\n" "$3"; fi; }';
  const [owned, , profile] = execFileSync('sh', ['-c', [sudo, ...lines].join('\n')], { encoding: 'utf8' }).split('\n');
  expect(owned).toBe(`${folder}/chrome-sandbox`);
  expect(profile).toContain(String.raw`"/home/o'neil/my $(apps) \[2\]/electron" flags=(unconfined) { userns, }`);
});

test('only root goes without the sandbox', () => {
  expect([0, 1000, undefined].map(sandboxFlags)).toEqual([['--no-sandbox'], [], []]);
});

test.runIf(process.platform === 'linux').each([
  [HELPER_WRONG, /sandbox cannot start.*\n.*\n {2}sudo chown root:root \S+\/electron\/chrome-sandbox\n/],
  [
    'error while loading shared libraries: libnss3.so',
    /exited immediately \(exit code 127\)\.\n {2}error while loading/,
  ],
])('open explains an Electron that ends with "%s"', async (output, message) => {
  const world = scratchWorld({ 'electron/electron': `#!/bin/sh\necho '${output}' >&2\nexit 127\n` });
  fs.chmodSync(world.path('electron/electron'), 0o755);
  const env = { DISPLAY: ':0', ELECTRON_OVERRIDE_DIST_PATH: world.path('electron') };
  expect(await world.run(['open'], { env })).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
});
