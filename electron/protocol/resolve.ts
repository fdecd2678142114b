import { setImmediate } from 'node:timers/promises';
import { runInSlices, runToEnd } from '../base/slices.ts';
import type { Config } from '../config/config.ts';
import { type FileSystem, readText } from '../fs/read.ts';
import { type Scan, scan } from './discovery/scan.ts';
import { Disk, type PreviousScan, UncachedDisk } from './disk.ts';
import type { ParsedEntry } from './entry.ts';
import { fingerprintOf } from './fingerprint.ts';
import { type Merged, merge, sortDiagnostics } from './merge.ts';
import { findCollisions } from './precedence.ts';

/**
 * A resolution is what the files say, before any approval is considered. Only `toManifest`'s masked form may be shown.
 */
export interface Resolution extends Merged {
  config: Config;
  scan: Scan;
  /** Strictness is on and there is an error, so nothing may run. */
  strictFailure: boolean;
}

export interface ResolveOptions {
  fs?: FileSystem;
  earlier?: PreviousScan;
}

// Skill bodies are not kept, so two copies are read again to compare them, once for each version of a file.
const digests = new WeakMap<ParsedEntry['fields'], string>();

function digestOf(entry: ParsedEntry, disk: Disk): string {
  let digest = digests.get(entry.fields);
  try {
    digest ??= fingerprintOf(readText(entry.realPath, disk.fs).text.trim());
  } catch {
    return entry.key;
  }
  digests.set(entry.fields, digest);
  return digest;
}

export function mergeScan(found: Scan): Resolution {
  const { config, disk } = found;
  const merged = merge(found, config);
  const collisions = findCollisions(merged, (a, b) => digestOf(a, disk) === digestOf(b, disk));
  const diagnostics = sortDiagnostics([...merged.diagnostics, ...collisions]);
  const strictFailure = config.protocol.strict && diagnostics[0]?.severity === 'error';
  return { ...merged, diagnostics, config, scan: found, strictFailure };
}

/** Resolving reads the layers and picks the winners. It starts nothing, writes nothing and expands no variable. */
export function resolve(config: Config, { fs, earlier }: ResolveOptions = {}): Resolution {
  return resolveOn(config, new Disk(fs, earlier));
}

/** The result can only be shown, since it keeps nothing that a later scan or a tool could build on. */
export function resolveOnce(config: Config, disk = new UncachedDisk()): Resolution {
  return resolveOn(config, disk);
}

function resolveOn(config: Config, disk: Disk): Resolution {
  return mergeScan(runToEnd(scan(config, disk)));
}

/** The process can answer other work while this resolves. */
export async function resolveInSlices(config: Config, { fs, earlier }: ResolveOptions = {}): Promise<Resolution> {
  const found = await runInSlices(scan(config, new Disk(fs, earlier)));
  // Merging is a slice of its own.
  await setImmediate();
  return mergeScan(found);
}
