import { DotdeckError } from '../../../shared/errors.ts';

export const SOURCE_LIMITS = {
  downloadBytes: 200 * 2 ** 20,
  installBytes: 64 * 2 ** 20,
  installFiles: 10_000,
  /** A fetch that brings nothing for this long is ended. */
  silenceMs: 60_000,
  /** A search goes this many commits back, and reads this many versions of a skill. */
  historyDepth: 1000,
  historyVersions: 100,
};
export type SourceLimits = typeof SOURCE_LIMITS;

export const inMebibytes = (bytes: number) => `${Number((bytes / 2 ** 20).toFixed(1))} MiB`;

/** This counts what is about to be read, and throws as soon as it is too much. */
export function sizeCounter({ installBytes, installFiles }: SourceLimits): (size: number) => void {
  let [bytes, files] = [0, 0];
  return (size) => {
    bytes += size;
    if (++files <= installFiles && bytes <= installBytes) return;
    const limit =
      bytes > installBytes ? inMebibytes(installBytes) : `${installFiles.toLocaleString('en')} files and folders`;
    throw new DotdeckError(
      'limit_exceeded',
      `The skills hold more than ${limit}, which is the most that Dotdeck installs at once. Choose fewer, or name a folder of the source.`,
    );
  };
}
