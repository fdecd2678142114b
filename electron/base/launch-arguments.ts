import { parseArgs } from 'node:util';

/** `dotdeck open` passes these to the app. */
export interface LaunchArguments {
  workspace?: string;
  config?: string;
  profile?: string;
}

const NAMES = ['workspace', 'config', 'profile'] as const;

export function toArgv(launch: LaunchArguments): string[] {
  return NAMES.flatMap((name) => (launch[name] ? [`--${name}=${launch[name]}`] : []));
}

/** Chromium refuses to sandbox itself as root. Everyone else keeps the sandbox, whatever fails. */
export function sandboxFlags(userId: number | undefined): string[] {
  return userId === 0 ? ['--no-sandbox'] : [];
}

export function fromArgv(argv: string[]): LaunchArguments {
  const options = Object.fromEntries(NAMES.map((name) => [name, { type: 'string' } as const]));
  // The parse is not strict, because Chromium's own switches stand among the arguments.
  const { values } = parseArgs({ args: argv, options, strict: false });
  return Object.fromEntries(NAMES.flatMap((name) => (typeof values[name] === 'string' ? [[name, values[name]]] : [])));
}
