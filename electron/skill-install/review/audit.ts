// This file asks the audit what the skills would make any tool run, whether or not the user has that tool.
import path from 'node:path';
import type { AuditItem } from '../../../shared/audit.ts';
import { ABSENT } from '../../editing/plan/file-state.ts';
import type { Step } from '../../editing/plan/plan.ts';
import { overlayOf } from '../../editing/preview/overlay.ts';
import type { Inspection } from '../../inspection/inspect-tools.ts';
import { toolScopeOf, toolsIn } from '../../tools/registry.ts';
import { viewOf } from '../../trust/audit/audit.ts';
import { findItems } from '../../trust/audit/find-items.ts';
import { type Item, joinItems } from '../../trust/audit/items.ts';
import { compareParts, maskFor, partsOf } from '../../trust/audit/parts.ts';
import { LookUps } from '../../trust/file-hashes.ts';
import type { Side } from './sides.ts';

export interface SkillsAudit {
  /** Claude Code has a link to every skill here, and no tool has any other skill of that layer. */
  inspection: Inspection;
  /** The items are listed by their skill's path. */
  items: Map<string | undefined, Item[]>;
}

/** Claude Code runs the most of a skill, and one link is all that it lacks. So it is taken to have that link. */
function assumedLinks({ resolution, layer, options, files, folders }: Side): { holder: string; steps: Step[] } {
  const tools = toolsIn(toolScopeOf(resolution.config, layer, (name) => options.env[name]));
  const steps: Step[] = [];
  function folderAt(at: string): string {
    if (files.isFolder(at) && !files.leadsOutside(at)) return files.realPath(at);
    const made = path.join(folderAt(path.dirname(at)), path.basename(at));
    steps.push({ path: made, before: ABSENT, after: { type: 'folder' } });
    return made;
  }
  const holder = folderAt(tools['claude-code'].paths.skills?.[0] ?? options.home);
  for (const [target, skill] of folders) {
    const link = path.join(holder, path.basename(skill));
    if (files.realPath(link) !== target) steps.push({ path: link, before: ABSENT, after: { type: 'link', target } });
  }
  return { holder, steps };
}

export async function auditOf(side: Side): Promise<SkillsAudit> {
  const { options, layer, folders } = side;
  const links = assumedLinks(side);
  const steps = new Map([...side.steps, ...links.steps].map((step) => [step.path, step]));
  const overlay = overlayOf([...steps.values()], side.disk);
  const holders = new Set([links.holder, ...[...folders.keys()].map((folder) => path.dirname(folder))]);
  const names = new Set([...folders].flat().map((folder) => path.basename(folder)));
  const findings = await findItems({
    ...options,
    overlay,
    cwd: layer === 'global' ? options.home : options.cwd,
    // The user's other skills may be thousands, and have no say in what these run.
    hides: (at) => holders.has(path.dirname(at)) && !names.has(path.basename(at)),
  });
  const { inspection } = findings;
  const skillOf = ({ first }: Pick<Item, 'first'>) => side.skillOf(first.source.path, inspection.files);
  const own = findings.items.filter((first) => skillOf({ first }));
  return {
    inspection,
    items: Map.groupBy(await joinItems({ ...findings, items: own }, new LookUps(), overlay), skillOf),
  };
}

const maskOf = (item: Item) => maskFor(item, (text) => text);

/** A fingerprint covers an item's scripts, so a hook that is as it was is listed too once its script has changed. */
export function runsOf(skill: string, after: SkillsAudit, before?: SkillsAudit): AuditItem[] {
  const [was, is] = [before?.items.get(skill) ?? [], after.items.get(skill) ?? []];
  const notIn = (others: Item[]) => (item: Item) => others.every(({ fingerprint }) => fingerprint !== item.fingerprint);
  const gone = was.filter(notIn(is));
  return is.filter(notIn(was)).map((item) => {
    const mask = maskOf(item);
    const inSlot = gone.filter(({ slot }) => slot === item.slot);
    const earlier = inSlot.find(({ first }) => first.text === item.first.text) ?? inSlot[0];
    if (!earlier) return viewOf(item, mask);
    gone.splice(gone.indexOf(earlier), 1);
    const changes = compareParts(
      partsOf(earlier, maskOf(earlier)),
      partsOf(item, mask),
      mask(path.basename(item.path)),
    );
    return { ...viewOf(item, mask), state: 'changed', changes };
  });
}
