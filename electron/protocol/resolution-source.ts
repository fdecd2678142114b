import type { Config } from '../config/config.ts';
import { rescanSavedFiles } from './discovery/rescan.ts';
import { mergeScan, type Resolution, resolveInSlices } from './resolve.ts';

export type ResolveResult = { resolution: Resolution; error?: undefined } | { resolution?: undefined; error: Error };

/** A source gives a workspace its resolutions. It reports each one through a callback, and the first one unasked. */
export interface ResolutionSource {
  /** A refresh looks at every file again, and returns once the outcome has been reported. */
  refresh(): Promise<unknown>;
  close(): Promise<void>;
}

/** Only what changed is read again. `changed` holds real paths, and is null when anything may have changed. */
export async function resolveAgain(
  load: () => Promise<Config>,
  previous: Resolution | undefined,
  changed: ReadonlySet<string> | null,
): Promise<ResolveResult> {
  try {
    const rescanned = changed && previous && rescanSavedFiles(previous.scan, changed);
    if (rescanned) return { resolution: mergeScan(rescanned) };
    const config = changed && previous ? previous.config : await load();
    return {
      resolution: await resolveInSlices(config, { earlier: previous && { disk: previous.scan.disk, changed } }),
    };
  } catch (error) {
    return { error: error instanceof Error ? error : new Error(String(error)) };
  }
}

/** A listener that throws is a bug, which must be seen even where nobody waits for the refresh. */
export function warnOfFailure(error: unknown): void {
  process.emitWarning(error instanceof Error ? error : String(error));
}

/** A command or a single run needs no watcher, so this source reads the files only when asked. */
export function readOnDemand(
  load: () => Promise<Config>,
  onChange: (outcome: ResolveResult) => void,
): ResolutionSource {
  let resolution: Resolution | undefined;
  // It never rejects, so that one failure does not stop the refreshes after it.
  let latest = Promise.resolve();
  const refresh = () => {
    const done = latest.then(async () => {
      const outcome = await resolveAgain(load, resolution, null);
      resolution = outcome.resolution;
      onChange(outcome);
    });
    latest = done.catch(warnOfFailure);
    return done;
  };
  void refresh();
  return { refresh, close: () => latest };
}
