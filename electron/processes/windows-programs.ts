// Windows looks for a bare name in the current folder first, where a clone could keep a program of that name.
import path from 'node:path';
import type { Variables } from '../fs/paths.ts';

const IN_SYSTEM32 = {
  'cmd.exe': 'cmd.exe',
  'powershell.exe': 'WindowsPowerShell\\v1.0\\powershell.exe',
  taskkill: 'taskkill.exe',
};

/** The names of variables have no case on Windows, but a copy of `process.env` does not know that. */
function variable(env: Variables, name: string): string | undefined {
  return Object.entries(env).findLast(([key]) => key.toUpperCase() === name)?.[1];
}

/** `\tools` and `C:tools` both depend on the current folder. */
const isFullPath = (file: string) => /^([a-z]:[\\/]|\\\\)/i.test(file);

/**
 * One of Windows' own programs is named by its absolute path. Other platforms have none of them, and get the name back.
 */
export function systemProgram(
  name: keyof typeof IN_SYSTEM32,
  env: Variables = process.env,
  platform: NodeJS.Platform = process.platform,
): string {
  if (platform !== 'win32') return name;
  const root = [variable(env, 'SYSTEMROOT'), variable(env, 'WINDIR')].find((each) => each && isFullPath(each));
  return path.win32.join(root ?? 'C:\\Windows', 'System32', IN_SYSTEM32[name]);
}

/**
 * A bare name is found as Windows would find it, but in the absolute folders of `PATH` alone. A path stays as it is.
 */
export function findWindowsProgram(
  command: string,
  env: Variables,
  isFile: (file: string) => boolean,
): string | undefined {
  if (/[\\/]/.test(command)) return command;
  const extensions = (variable(env, 'PATHEXT') ?? '.COM;.EXE;.BAT;.CMD').split(';').filter(Boolean);
  const names = [...(command.includes('.') ? [command] : []), ...extensions.map((extension) => command + extension)];
  return (variable(env, 'PATH') ?? '')
    .split(';')
    .map((folder) => folder.replaceAll('"', ''))
    .filter(isFullPath)
    .flatMap((folder) => names.map((name) => path.win32.join(folder, name)))
    .find(isFile);
}
