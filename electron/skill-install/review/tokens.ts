// This file counts what each skill costs, from the texts that `dotdeck context` counts.
import path from 'node:path';
import type { SkillFindings } from '../../../shared/skill-review.ts';
import { countTokens } from '../../cost/counter.ts';
import type { Inspection } from '../../inspection/inspect-tools.ts';
import { SENT_BY } from '../../tools/cost/index.ts';
import type { Side } from './sides.ts';

type Tokens = NonNullable<SkillFindings['tokens']['after']>;

type Sent = Map<string, { tool: Tokens['tool']; texts: string[] }>;

function addSent(sent: Sent, { folders }: Side, { tools, files, start }: Inspection): void {
  const skillAt = (file: string) => folders.get(files.realPath(path.dirname(file)));
  for (const { tool, entries: all } of Object.values(tools)) {
    if (sent.size === folders.size) return;
    const entries = all.filter((entry) => entry.kind === 'skill' && skillAt(entry.path));
    const input = { entries, files, start, listingOf: () => undefined };
    for (const { entry, always, onDemand } of SENT_BY[tool](input).entries) {
      const skill = skillAt(entry.path);
      if (skill && !sent.has(skill) && always !== null && onDemand !== null)
        sent.set(skill, { tool, texts: [always, onDemand] });
    }
  }
}

/** The first of the present tools that sends a skill gives its figures, or else the first of all. */
export async function tokensOf(
  side: Side,
  ofPresent: Inspection,
  ofAll: () => Promise<Inspection>,
): Promise<Map<string, Tokens>> {
  const sent: Sent = new Map();
  addSent(sent, side, ofPresent);
  if (sent.size < side.folders.size) addSent(sent, side, await ofAll());
  const counts = await countTokens([...sent.values()].flatMap(({ texts }) => texts));
  return new Map(
    [...sent].map(([skill, { tool }], at) => [
      skill,
      { tool, always: counts[2 * at] ?? 0, onDemand: counts[2 * at + 1] ?? 0 },
    ]),
  );
}
