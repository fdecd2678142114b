// `check` looks at each text while the scan has it in hand, so that no skill is listed or read for a second time.
import type { Dirent } from 'node:fs';
import { UncachedDisk } from '../../protocol/disk.ts';
import { type Mention, mentionsIn } from './mentions.ts';
import { type ContentFault, faultsIn } from './text-faults.ts';

export interface Reading {
  faults: readonly ContentFault[];
  mentions: readonly Mention[];
}

export const NOTHING: Reading = { faults: [], mentions: [] };

/** Only a skill's pages have links to check. */
export function readingOf(text: string, isOfSkill: boolean): Reading {
  const [faults, mentions] = [faultsIn(text), isOfSkill ? mentionsIn(text) : []];
  return faults.length + mentions.length > 0 ? { faults, mentions } : NOTHING;
}

export class NotingDisk extends UncachedDisk {
  /** The keys are real paths. */
  readonly readings = new Map<string, Reading>();
  /** These real folders hold one name alone. */
  readonly lone = new Set<string>();

  override list(realPath: string): Dirent[] {
    const children = super.list(realPath);
    if (children.length === 1) this.lone.add(realPath);
    return children;
  }

  override load<T>(path: string, realPath: string, role: string, parse: (text: string, revision: string) => T): T {
    return super.load(path, realPath, role, (text, revision) => {
      if (/\.md$/i.test(path)) this.readings.set(realPath, readingOf(text, /skill\.md$/i.test(path)));
      return parse(text, revision);
    });
  }
}
