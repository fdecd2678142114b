// This file counts what each skill costs, from the texts that `dotdeck context` counts.
import path from 'node:path';
import type { SkillFindings } from '../../../shared/skill-review.ts';
import { countTokens } from '../../cost/counter.ts';
import type { Inspection } from '../../inspection/inspect-tools.ts';
import { SENT_BY } from '../../tools/cost/index.ts';
import type { Side } from './sides.ts';

type Tokens = NonNullable<SkillFindings['tokens']['after']>;

/** The first tool of these inspections that sends a skill gives its figures. A skill that none sends has none. */
export async function tokensOf(side: Side, inspections: readonly Inspection[]): Promise<Map<string, Tokens>> {
  const sent = new Map<string, { tool: Tokens['tool']; texts: string[] }>();
  for (const { tools, files, start } of inspections)
    for (const { tool, entries: all } of Object.values(tools)) {
      if (sent.size === side.folders.size) break;
      const skillAt = (file: string) => side.folders.get(files.realPath(path.dirname(file)));
      const entries = all.filter(({ kind, path: file }) => kind === 'skill' && skillAt(file));
      for (const { entry, always, onDemand } of SENT_BY[tool]({ entries, files, start, listingOf: () => undefined })
        .entries) {
        const skill = skillAt(entry.path);
        if (skill && !sent.has(skill) && always !== null && onDemand)
          sent.set(skill, { tool, texts: [always, onDemand] });
      }
    }
  const counts = await countTokens([...sent.values()].flatMap(({ texts }) => texts));
  return new Map(
    [...sent].map(([skill, { tool }], at) => [
      skill,
      { tool, always: counts[2 * at] ?? 0, onDemand: counts[2 * at + 1] ?? 0 },
    ]),
  );
}
