// This file gives the two sides of a diff: the repository alone as a revision has it, and as the working tree has it.
import fs from 'node:fs';
import path from 'node:path';
import type { AuditExamined } from '../../shared/audit.ts';
import { DotdeckError } from '../../shared/errors.ts';
import { readPlainFile } from '../fs/plain-file.ts';
import type { FileSystem, Overlay } from '../fs/read.ts';
import type { Inspection } from '../inspection/inspect-tools.ts';
import type { InspectOptions } from '../inspection/options.ts';
import { confinedDisk, type RepositoryAlone, repositoryAlone } from '../inspection/repository-alone.ts';
import { type Resolution, resolve } from '../protocol/resolve.ts';
import { type Activation, activate } from '../trust/activation.ts';
import { findItems } from '../trust/audit/find-items.ts';
import { type Item, joinItems } from '../trust/audit/items.ts';
import { LookUps, seenThrough } from '../trust/file-hashes.ts';
import { joinListings, listingOf, revisionDisk, workingDisk } from './revision-disk.ts';
import { findCommit } from './revision-name.ts';
import { readTrees } from './revision-tree.ts';
import { type Totals, totalsOf } from './tokens.ts';

/** Both sides have the same absolute paths. A side holds secrets as written. */
export interface Side {
  resolution: Resolution;
  /** Nothing is approved, and each of `approvals` has the fingerprint and scripts of an entry that Dotdeck would run. */
  activation: Activation;
  inspection: Inspection;
  audit: { examined: AuditExamined; items: Item[] };
  /** Only the tools whose sent text differs between the sides are counted. */
  totals: Totals;
  /** The disk ends at the repository's root. */
  fs: FileSystem;
  /** This is the same disk without that limit, as `seenThrough` takes it. */
  overlay: Overlay;
  /** Links are followed. The result is undefined for anything but a readable file of at most 256 MiB. */
  bytesOf(file: string): Buffer | undefined;
}

export interface Sides {
  root: string;
  commit: string;
  before: Side;
  after: Side;
  /** Each sentence names a part that may have changed, and was not compared. */
  gaps: string[];
  /** These submodules have another commit, and were not compared. */
  unseen: string[];
  /** A reader may take a file that Git cannot give for one that is not there, so call this after the last read. */
  assertRead(): void;
}

type Disk = Required<Pick<InspectOptions, 'hides' | 'list'>> & { overlay: Overlay };

/** What `earlier` has parsed is used again for each file that is the same on both sides. */
async function sideOf({ root, config, options }: RepositoryAlone, disk: Disk, earlier?: Side): Promise<Side> {
  const { overlay, hides } = disk;
  const fs = confinedDisk(root, hides, overlay);
  const resolution = resolve(config, { fs, earlier: earlier && { disk: earlier.resolution.scan.disk, changed: null } });
  const findings = await findItems({ ...options, ...disk, earlier: earlier?.inspection.files });
  const items = await joinItems(findings, new LookUps(), overlay);
  return {
    resolution,
    activation: seenThrough(overlay, () => activate(resolution, { in: () => [] })),
    inspection: findings.inspection,
    audit: { examined: findings.examined, items },
    totals: {},
    fs,
    overlay,
    bytesOf(file) {
      const { files } = findings.inspection;
      if (!files.isFile(file) || files.leadsOutside(file, root)) return undefined;
      const unsaved = overlay.unsavedBytes(files.realPath(file));
      return unsaved ? Buffer.from(unsaved) : readPlainFile(files.realPath(file));
    },
  };
}

async function readSides(alone: RepositoryAlone, commit: string): Promise<Sides> {
  const { root, options } = alone;
  const trees = await readTrees(root, commit);
  // A workspace that is newer than the revision was empty then, which is no fault.
  if (!trees.revision.entries.has(options.cwd)) trees.revision.folderAt(options.cwd);
  const { hides = () => false, list } = options;
  const leftOut = listingOf(trees.leftOut);
  const after = await sideOf(alone, {
    ...workingDisk(trees, hides),
    list: async (...args) => (list ? joinListings(await list(...args), leftOut) : leftOut),
  });
  const disk = { overlay: revisionDisk(trees), hides: () => false, list: () => listingOf(trees.revision) };
  const before = await sideOf(alone, disk, after);
  [before.totals, after.totals] = await totalsOf(before, after);
  trees.assertRead();
  return { root, commit, before, after, gaps: trees.gaps, unseen: trees.unseen, assertRead: trees.assertRead };
}

/** A folder or a revision that cannot be read throws an error with the code `config`. Nothing is written or run. */
export async function sidesOf(
  folder: string,
  ref: string,
  choices?: Parameters<typeof repositoryAlone>[1],
): Promise<Sides> {
  const alone = repositoryAlone(folder, choices);
  if (!fs.existsSync(path.join(alone.root, '.git')))
    throw new DotdeckError('config', `${alone.root} is in no Git repository, so it has no revision to compare with.`);
  return readSides(alone, await findCommit(alone.root, ref));
}
