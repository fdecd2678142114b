import { expect, test } from 'vitest';
import { Environment } from '../../electron/secrets/environment.ts';
import { readLoginShell } from '../../electron/secrets/login-shell.ts';
import { errorWithCode } from '../support/errors.ts';
import { scratchWorld } from '../support/scratch.ts';

test('the three forms expand, once', () => {
  const environment = new Environment({ A: '${B}$&', B: 'b', EMPTY: '' });
  expect(environment.expand('${A} ${env:B} ${C:-c} ${EMPTY:-e} ${B:-x} $B')).toBe('${B}$& b c e b $B');
});

test('every unset variable is named', () => {
  expect(() => new Environment({}).expand('${B} ${constructor}')).toThrow(
    errorWithCode('missing_environment', 'variables B, constructor are'),
  );
});

test('keys and header values are secrets; paths, ports and short values are not', () => {
  const values = {
    MY_TOKEN: 'token-value',
    TENANT: 'tenant-value',
    DIR: '/some/folder',
    KEY_FILE: '/keys/a.pem',
    KEY: 'short',
  };
  const environment = new Environment(values);
  const expanded = [
    environment.expand('${MY_TOKEN} ${DIR} ${KEY_FILE} ${KEY}'),
    environment.expand('${TENANT}', 'header'),
  ];
  expect(environment.redactor.text(expanded.join(' '))).toBe('*** /some/folder /keys/a.pem short ***');
});

test('a name that only hints at a secret counts when its value looks like one', () => {
  const settings = { API_AUTH: 'required', APP_CREDENTIALS: '/etc/app/account.json' };
  const environment = new Environment({ ...settings, GITHUB_PAT: 'canary-7f3a91c2', DB_PASS: 'canary-55e0d1b8' });
  expect(environment.withoutSecrets()).toEqual(settings);
  const expanded = environment.expand('${GITHUB_PAT} ${DB_PASS} ${API_AUTH} ${APP_CREDENTIALS}');
  expect(environment.redactor.text(expanded)).toBe('*** *** required /etc/app/account.json');
});

const shellWith = (profile) => ({ ...scratchWorld({ 'home/.bash_profile': profile }).env, SHELL: '/bin/bash' });

test('the login shell fills in what the process lacks, whatever its profile prints or asks', async () => {
  const env = shellWith('echo Welcome; read -p Name name\nexport BOTH=shell LINES_OF="a\nb=c" PATH=/opt/tools:$PATH');
  const environment = new Environment({ PATH: '/usr/bin', BOTH: 'process' }, readLoginShell(env));
  await environment.ready;
  expect(environment.expand('${BOTH} ${LINES_OF}')).toBe('process a\nb=c');
  expect(environment.get('PATH')).toMatch(/^\/opt\/tools:.*\/usr\/bin$/);
});

test('a shell that hangs or is missing gives nothing', async () => {
  expect(await readLoginShell(shellWith('sleep 600'), 200)).toEqual({});
  expect(await readLoginShell({ ...shellWith(''), SHELL: '/no/such/shell' })).toEqual({});
});
