// A source's names become files on every teammate's disk, so a name must mean the same on all of them.

/** macOS ignores these characters in a name, so they can hide `.git`. */
const IGNORED = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;
const UNSAFE = /^(?:\.{0,2}|\.git|git~1)[. ]*(?::|$)|[\p{Cc}\\\ufffd]/iu;
const NOT_ON_WINDOWS = /[<>:"|?*]|[. ]$|^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)/i;

export function isSafeName(name: string, platform = process.platform): boolean {
  if (UNSAFE.test(name.replace(IGNORED, '')) || Buffer.byteLength(name) > 255) return false;
  return platform !== 'win32' || !NOT_ON_WINDOWS.test(name);
}

/** Two names are one on a disk that ignores letter case and how an accent is encoded. */
export const foldedName = (name: string) => name.replace(IGNORED, '').normalize().toUpperCase().toLowerCase();
