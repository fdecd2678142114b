// This script draws the tray's PNGs from the SVGs beside them: `node scripts/tray-icons.mjs`. It needs ImageMagick.
import { readdirSync } from 'node:fs';
import { inRoot, runOrFail } from './setup/process.mjs';

const cwd = inRoot('assets', 'tray');
const SIZES = { '': 16, '@2x': 32 };
/** macOS tints an image whose name ends in `Template`, and reads only its alpha: so what is white is cut out. */
const STYLES = { '': [], Template: ['-fuzz', '20%', '-transparent', 'white', '-fill', 'black', '-colorize', '100'] };

for (const source of readdirSync(cwd).filter((name) => name.endsWith('.svg'))) {
  for (const [style, steps] of Object.entries(STYLES)) {
    for (const [scale, size] of Object.entries(SIZES)) {
      const read = ['-background', 'none', '-density', '3072', source];
      const write = ['-scale', `${size}x${size}`, '-strip', `PNG32:${source.replace('.svg', `${style}${scale}.png`)}`];
      runOrFail('convert', [...read, ...steps, ...write], { cwd });
    }
  }
}
