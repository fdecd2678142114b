import { expect, test } from 'vitest';
import { findWindowsProgram, systemProgram } from '../../electron/processes/windows-programs.ts';

test.each([
  ['cmd.exe', { SystemRoot: 'D:\\Win' }, 'D:\\Win\\System32\\cmd.exe'],
  ['taskkill', { WINDIR: 'D:\\Win' }, 'D:\\Win\\System32\\taskkill.exe'],
  ['powershell.exe', {}, 'C:\\Windows\\System32\\WindowsPowerShell\\v1.0\\powershell.exe'],
  ['cmd.exe', { SYSTEMROOT: '.' }, 'C:\\Windows\\System32\\cmd.exe'],
  ['cmd.exe', { SYSTEMROOT: '\\Win' }, 'C:\\Windows\\System32\\cmd.exe'],
])('on Windows, %s with %j is %s', (name, env, expected) => {
  expect(systemProgram(name, env, 'win32')).toBe(expected);
});

test('a bare name is never found in the current folder, or through a relative folder in PATH', () => {
  const files = [
    'npx.CMD',
    'bin\\npx.CMD',
    'own.EXE',
    'C:\\Program Files\\node\\npx',
    'C:\\Program Files\\node\\npx.CMD',
  ];
  const find = (command) =>
    findWindowsProgram(command, { Path: '.;;bin;"C:\\Program Files\\node"' }, (file) => files.includes(file));
  expect(find('npx')).toBe('C:\\Program Files\\node\\npx.CMD');
  expect(find('npx.CMD')).toBe('C:\\Program Files\\node\\npx.CMD');
  expect(find('own')).toBeUndefined();
  expect(find('.\\own.exe')).toBe('.\\own.exe');
});
