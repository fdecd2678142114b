// This file makes an audit that a `LiveInspection` can follow. It loads the finders, so it is imported when first needed.
import path from 'node:path';
import { forEachInSlices } from '../base/slices.ts';
import { isInside } from '../fs/confinement.ts';
import type { Study } from '../inspection/live-inspection.ts';
import type { InspectOptions } from '../inspection/options.ts';
import { namedFilesOf } from '../inspection/shown-files.ts';
import { Audit, type AuditServices } from '../trust/audit/audit.ts';

export interface AuditStudy extends Study {
  audit: Audit;
}

export async function auditStudyOf(options: InspectOptions, services: AuditServices): Promise<AuditStudy> {
  const audit = await Audit.of(options, services);
  const { inspection, lookUps, examined, itemFiles } = audit;
  const { files } = inspection;
  // No fingerprint covers what lies outside the root, and `Files` takes only normal paths.
  const own = (names: Iterable<string>) =>
    [...names].map((name) => path.resolve(name)).filter((name) => isInside(name, examined.root));
  // What `Files` is asked becomes a dependency, with the links and the missing folders on the way to it.
  await forEachInSlices(own([...lookUps.names, ...lookUps.texts]), (name) => files.typeOf(name));
  await forEachInSlices(own(lookUps.folders), (folder) => files.list(folder));
  return { audit, inspection, texts: own(lookUps.texts), named: namedFilesOf(inspection, itemFiles) };
}
