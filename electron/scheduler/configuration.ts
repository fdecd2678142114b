import path from 'node:path';
import { realPathOf } from '../fs/follow-links.ts';

/**
 * A configuration file has one name, by whichever link it is reached. The home's own file keeps its name when it
 * becomes a link or its link moves, as happens under a dotfile manager.
 */
export function configurationName(file: string, home: string): string {
  const real = (name: string) => realPathOf(name) ?? name;
  const usual = path.join(real(home), 'config.toml');
  return real(file) === real(usual) ? usual : real(file);
}
