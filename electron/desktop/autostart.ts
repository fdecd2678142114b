import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { writeAtomically } from '../fs/atomic-write.ts';
import type { LoginItem } from './handlers/context.ts';

/** The Desktop Entry Specification escapes twice: inside an argument's quotes, and then as any string value. */
function quote(argument: string): string {
  const quoted = `"${argument.replace(/["`$\\]/g, '\\$&').replaceAll('%', '%%')}"`;
  return quoted.replaceAll('\\', '\\\\').replaceAll('\n', '\\n').replaceAll('\r', '\\r');
}

function desktopEntry(command: readonly string[]): string {
  return `[Desktop Entry]
Type=Application
Name=Dotdeck
Comment=Runs your scheduled tasks from the tray
Exec=${command.map(quote).join(' ')}
Terminal=false
`;
}

/** How a desktop's own settings switch an entry off. */
const SWITCHED_OFF = /^(Hidden *= *true|X-GNOME-Autostart-enabled *= *false)\s*$/m;

/** Linux starts what has a file in `autostart`. */
export function autostartFile(configFolder: string, command: readonly string[]): LoginItem {
  const file = path.join(configFolder, 'autostart', 'dotdeck.desktop');
  return {
    isOn: () => existsSync(file) && !SWITCHED_OFF.test(readFileSync(file, 'utf8')),
    set(on) {
      if (!on) return rmSync(file, { force: true });
      mkdirSync(path.dirname(file), { recursive: true });
      writeAtomically(file, desktopEntry(command));
    },
  };
}
