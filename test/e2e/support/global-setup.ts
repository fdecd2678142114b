import { installElectron } from '../../../scripts/setup/electron.mjs';

/** Set-up throws with the cause when there can be no Electron, which fails the whole run. */
export default function globalSetup() {
  process.env.DOTDECK_ELECTRON = installElectron();
}
