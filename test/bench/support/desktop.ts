import { hasDisplay, startXvfb } from '../../../scripts/setup/display.mjs';
import { installElectron } from '../../../scripts/setup/electron.mjs';
import type { OnEnd } from './measure.ts';

/** Electron and a display are set up as they are for the end-to-end tests. */
export async function prepareDesktop(onEnd: OnEnd): Promise<void> {
  process.env.DOTDECK_ELECTRON = installElectron();
  if (hasDisplay()) return;
  const stop = await startXvfb();
  onEnd(() => {
    stop();
    delete process.env.DISPLAY;
  });
}
