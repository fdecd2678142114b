// A side is held against what the same readers give for a real checkout, with no overlay between them and the disk.
import type { Side } from '../../electron/diff/sides.ts';
import { repositoryAlone } from '../../electron/inspection/repository-alone.ts';
import { resolve } from '../../electron/protocol/resolve.ts';
import { activate } from '../../electron/trust/activation.ts';
import { viewOf } from '../../electron/trust/audit/audit.ts';
import { findItems } from '../../electron/trust/audit/find-items.ts';
import { joinItems } from '../../electron/trust/audit/items.ts';
import { maskFor } from '../../electron/trust/audit/parts.ts';
import { LookUps } from '../../electron/trust/file-hashes.ts';

type Read = Pick<Side, 'resolution' | 'activation' | 'inspection' | 'audit'>;

/** A file's `revision` is made of its times, which no two checkouts share. */
export function factsOf({ resolution, activation, inspection, audit }: Read) {
  const { files, tools, agentFiles, listing } = inspection;
  const facts = {
    entries: resolution.entries,
    diagnostics: resolution.diagnostics,
    approvals: activation.approvals.map(({ entry, fingerprint, scripts }) => [entry.key, fingerprint, scripts]),
    tools,
    texts: agentFiles.map(({ path }) => [path, files.realPath(path), files.read(path)]),
    listed: listing.files,
    agentFolders: listing.agentFolders,
    items: audit.items.map((item) => viewOf(item, maskFor(item, String))),
    examined: audit.examined,
  };
  return JSON.parse(JSON.stringify(facts, (key, value) => (key === 'revision' ? undefined : value)));
}

export async function readCheckout(folder: string): Promise<Read> {
  const { config, fs, options } = repositoryAlone(folder);
  const resolution = resolve(config, { fs });
  const findings = await findItems(options);
  const items = await joinItems(findings, new LookUps());
  const activation = activate(resolution, { in: () => [] });
  return { resolution, activation, inspection: findings.inspection, audit: { examined: findings.examined, items } };
}
